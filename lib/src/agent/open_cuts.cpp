#include "agent/open_cuts.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "agent/cut_marks.h"
#include "policy/policy_rules.h"

namespace topicconf::agent {
namespace {

using std::chrono::milliseconds;
using Words = std::vector<std::string>;

constexpr std::size_t kMostOpen = 10'000;
constexpr std::chrono::hours kWithNoTrash{24};

OpenCuts::Clock::time_point to_time(std::int64_t ms) { return OpenCuts::Clock::time_point(milliseconds(ms)); }

OpenCuts::Clock::time_point began(const model::TrashSummary::Held& held) {
  return to_time(held.first_ms > 0 ? held.first_ms : held.latest_ms);
}

/// With `=`, as the name may begin like a flag.
std::string topic_flag(const std::string& topic) { return "--topic=" + topic; }

std::string to_config_list(const Settings& values) {
  Words parts;
  for (const auto& [key, value] : values)
    parts.push_back(value.find(',') == std::string::npos ? fmt::format("{}={}", key, value)
                                                         : fmt::format("{}=[{}]", key, value));
  return fmt::to_string(fmt::join(parts, ","));
}

Words put_defaults_back(const RecentCut& cut, const model::Catalogue& catalogue) {
  Words words = {"--alter", "--entity-type", "brokers"};
  cut.broker ? void(words.insert(words.end(), {"--entity-name", std::to_string(*cut.broker)}))
             : void(words.emplace_back("--entity-default"));
  words.insert(words.end(), {"--add-config", to_config_list(model::to_broker_settings(
                                                 catalogue, model::to_layer(catalogue, cut.cut.before)))});
  return words;
}

/// Where there are many, the next ones are named once these are back.
Words bring_records_back(const std::map<std::string, model::TrashSummary::Topic>& held) {
  constexpr std::size_t kMostWords = 20;
  Words words = {"restore", "--yes"};
  for (const auto& [topic, there] : held) {
    if (there.cut.first_ms == 0) continue;
    if (there.is_compacted) {
      words = model::restore_arguments(topic, true);
      words.emplace_back("--from=cut");
      break;
    }
    if (words.size() < kMostWords) words.push_back(topic_flag(topic));
  }
  return words;
}

}  // namespace

void OpenCuts::add(const HistoryEntry& entry, Clock::time_point noticed) {
  const std::lock_guard lock(mutex_);
  if (entry.subject == HistorySubject::kTopic) return add_change(entry, noticed);
  if (!entry.topic.empty() || entry.subject == HistorySubject::kPolicy) return;
  if (entry.cut) begin({fmt::format("<{}>", to_string(entry.subject)), false}, entry, noticed);
  for (auto& [key, open] : open_) {
    const model::ImagePtr image = table_.find(open.cut.topic);
    if (!open.cut.is_deletion)
      check_force(open, image ? TopicSnapshot(image, false).overrides() : Settings(), noticed);
  }
}

void OpenCuts::add_change(const HistoryEntry& entry, Clock::time_point noticed) {
  const bool is_deletion = entry.kind == ChangeKind::kDeleted;
  if (is_deletion) open_.erase({entry.topic, false});
  if (const auto gone = open_.find({entry.topic, true}); gone != open_.end() && !is_deletion) {
    gone->second.cut.in_force = false;
    gone->second.ended = std::min(gone->second.ended, noticed);
    if (entry.kind == ChangeKind::kCreated && entry.consented && !has_trash_) open_.erase(gone);
  }
  if (entry.cut && !entry.consented) return begin({entry.topic, is_deletion}, entry, noticed);
  const auto found = open_.find({entry.topic, false});
  if (found == open_.end()) return;
  found->second.first_id.reset();
  check_force(found->second, entry.after, noticed);
  if (!found->second.cut.in_force && !has_trash_) open_.erase(found);
}

void OpenCuts::begin(const Key& key, const HistoryEntry& entry, Clock::time_point noticed) {
  Open next{{entry.topic, entry.subject, entry.broker, entry.kind == ChangeKind::kDeleted, entry.time,
             entry.origin, entry.cut.value_or(Cut())},
            noticed,
            entry.skipped == 0 ? std::optional(entry.id) : std::nullopt};
  const auto earlier = open_.find(key);
  if (earlier != open_.end() && earlier->second.cut.in_force && !is_over(earlier->second, noticed)) {
    // Going back means going back to before the first.
    Cut& sum = earlier->second.cut.cut;
    sum.before.merge(next.cut.cut.before);
    next.cut.cut.before = std::move(sum.before);
    next.cut.cut.after.merge(sum.after);
    next.cut.cut.is_assumed = next.cut.cut.is_assumed || sum.is_assumed;
    for (Cut::Share& share : next.cut.cut.shares) {
      // The first may have been carried out before the second was measured.
      if (!sum.shares.empty()) share.bytes = std::max(share.bytes, sum.shares.front().bytes);
    }
    next.first_id = earlier->second.first_id;
  }
  open_.insert_or_assign(key, std::move(next));
  if (open_.size() <= kMostOpen) return;
  std::erase_if(open_,
                [&](const auto& open) { return is_over(open.second, noticed) || !open.second.cut.in_force; });
  if (open_.size() > kMostOpen) open_.erase(key);
}

void OpenCuts::check_force(Open& open, const Settings& overrides, Clock::time_point noticed) const {
  RecentCut& cut = open.cut;
  const auto defaults = table_.defaults();
  if (cut.in_force)
    cut.in_force = keeps_less_than(cut.cut.before, overrides, defaults) ||
                   (cut.topic.empty() && !cut.cut.before.contains("cleanup.policy") &&
                    keeps_less_than(cut.cut.before, {{"cleanup.policy", "compact,delete"}}, defaults));
  // A recalled cut meets today's defaults, which some later entry has put back.
  if (!cut.in_force && noticed > open.noticed) open.ended = std::min(open.ended, noticed);
}

void OpenCuts::set_accepted(model::AcceptedCuts accepted) {
  const std::lock_guard lock(mutex_);
  accepted_ = std::move(accepted);
  std::erase_if(open_, [this](const auto& open) { return accepted_.covers(open.second.cut); });
}

void OpenCuts::set_trash(model::TrashSummary trash) {
  const std::lock_guard lock(mutex_);
  trash_ = std::move(trash);
  const Clock::time_point now = Clock::now();
  std::erase_if(open_, [&](const auto& open) { return is_over(open.second, now); });
}

bool OpenCuts::is_over(const Open& open, Clock::time_point now) const {
  return accepted_.covers(open.cut) ||
         now >= open.noticed + (trash_.keep.count() > 0 ? trash_.keep : kWithNoTrash);
}

bool OpenCuts::holds_for(const Open& open, const std::string& topic,
                         const model::TrashSummary::Topic& held) const {
  if (open.cut.is_deletion) return held.deleted.latest_ms > 0 && to_time(held.deleted.first_ms) <= open.ended;
  const Clock::time_point since = began(held.cut);
  // Any later ones are those of a later cut.
  if (held.cut.latest_ms == 0 || since > open.ended) return false;
  if (!open.cut.topic.empty()) return true;
  if (const auto own = open_.find({topic, false}); own != open_.end() && since <= own->second.ended)
    return false;
  const model::ImagePtr image = table_.find(topic);
  const Settings own = image ? TopicSnapshot(image, false).overrides() : Settings();
  const auto is_inherited = [&](const auto& setting) { return !own.contains(setting.first); };
  // A guard dates a hold by its own clock.
  return to_time(held.cut.latest_ms) > open.cut.time - std::chrono::minutes(1) && image &&
         std::ranges::any_of(open.cut.cut.before, is_inherited);
}

OpenCuts::Held OpenCuts::find_held(const Open& open) const {
  const auto [first, last] = open.cut.topic.empty() ? std::pair(trash_.topics.begin(), trash_.topics.end())
                                                    : trash_.topics.equal_range(open.cut.topic);
  Held held;
  for (const auto& [topic, there] : std::ranges::subrange(first, last)) {
    if (holds_for(open, topic, there)) held.emplace(topic, there);
  }
  return held;
}

bool OpenCuts::is_listed(const Open& open, bool has_guards) const {
  if (open.cut.cut.is_assumed && has_guards) return false;  // They know the defaults.
  const bool is_deletion = open.cut.is_deletion;
  const auto has_records = [&](const auto& held) {
    return (is_deletion ? held.second.deleted : held.second.cut).first_ms > 0;
  };
  // A producer may make the topic anew before anybody has seen that it was gone.
  return open.cut.in_force || (is_deletion && !has_trash_ && !has_guards) ||
         std::ranges::any_of(find_held(open), has_records);
}

RecentCut OpenCuts::complete(const Open& open) const {
  RecentCut cut = open.cut;
  const auto held = find_held(open);
  for (const auto& [topic, there] : held) {
    const Clock::time_point end = began(cut.is_deletion ? there.deleted : there.cut) + trash_.keep;
    cut.until = std::min(cut.until.value_or(end), end);
  }
  if (cut.is_deletion) {
    cut.in_force = table_.find(cut.topic) == nullptr;  // The topic that took its name may have gone too.
    if (cut.in_force || cut.until) cut.undo = model::restore_arguments(cut.topic, !cut.in_force);
  } else if (!cut.in_force) {
    cut.undo = bring_records_back(held);
  } else if (cut.topic.empty()) {
    cut.undo = put_defaults_back(cut, *table_.defaults()->catalogue);
  } else if (open.first_id && !agent_.empty() && !cut.topic.starts_with('-')) {
    cut.undo = {"rollback", cut.topic, "--before", fmt::format("{}:{}", agent_, *open.first_id)};
  } else {
    cut.undo = {"configs", "--alter", topic_flag(cut.topic), "--add-config", to_config_list(cut.cut.before)};
  }
  return cut;
}

RecentCuts OpenCuts::list(const Policy& policy, bool has_guards) const {
  const std::lock_guard lock(mutex_);
  const Clock::time_point now = Clock::now();
  std::vector<const Open*> found;
  for (const auto& [key, open] : open_) {
    if (is_over(open, now) || !is_listed(open, has_guards)) continue;
    const std::string& name = key.first;
    if (policy.rules().data_loss.covers(name) || policy.protects(name)) found.push_back(&open);
  }
  RecentCuts cuts{.total = found.size()};
  const auto last = std::ranges::next(found.begin(), RecentCuts::kMostListed, found.end());
  std::ranges::partial_sort(found, last, std::greater(),
                            [](const Open* open) { return std::tie(open->cut.time, open->cut.topic); });
  for (const Open* open : std::ranges::subrange(found.begin(), last)) cuts.listed.push_back(complete(*open));
  return cuts;
}

}  // namespace topicconf::agent
