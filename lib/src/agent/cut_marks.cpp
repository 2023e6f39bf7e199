#include "agent/cut_marks.h"

#include <algorithm>
#include <map>

#include "judge/consequences.h"
#include "judge/deletion.h"
#include "judge/losses.h"

namespace topicconf::agent {
namespace {

using Defaults = std::shared_ptr<const model::Defaults>;

Cut compare_limits(const TopicSnapshot& before, const TopicSnapshot& after, const model::Defaults& defaults) {
  Cut cut;
  for (const std::string_view key : judge::kDeletingKeys) {
    const EffectiveValue was = before.find(key).value();
    const EffectiveValue now = after.find(key).value();
    if (was.value == now.value) continue;
    cut.before.emplace(key, was.value);
    cut.after.emplace(key, now.value);
    if (defaults.assumed && std::max(was.source, now.source) == Source::kDefault) cut.is_assumed = true;
  }
  return cut;
}

/// `higher` beats `lower`, and both beat the defaults.
TopicSnapshot stacked(Settings higher, Settings lower, const Defaults& defaults) {
  higher.merge(lower);
  return model::layered("", higher, true, defaults);
}

Defaults only_lower_layers(const DefaultsStep& step, const model::Defaults& now) {
  const model::BrokerLayer none{.known = true};
  const std::shared_ptr<model::Defaults> lower =
      model::make_defaults(now.catalogue, model::to_layer(*now.catalogue, step.below), none, none);
  lower->assumed = now.assumed;
  return lower;
}

/// For a topic that follows every default, and for one that has only a cleanup policy of its own.
std::optional<bool> judge_defaults(const DefaultsStep& step, const model::Defaults& now) {
  const Defaults lower = only_lower_layers(step, now);
  std::optional<bool> verdict = false;
  for (const Settings& own : {Settings(), Settings{{"cleanup.policy", "compact,delete"}}}) {
    const std::optional<bool> found =
        judge::keeps_less(stacked(own, step.before, lower), stacked(own, step.after, lower));
    if (found == true) return true;
    if (!found) verdict.reset();
  }
  return verdict;
}

Cut compare_defaults(const DefaultsStep& step, const model::Defaults& now) {
  const Defaults lower = only_lower_layers(step, now);
  Cut cut = compare_limits(stacked({}, step.before, lower), stacked({}, step.after, lower), now);
  for (const std::string& key : step.shadowed) {
    cut.before.erase(key);
    cut.after.erase(key);
  }
  return cut;
}

Settings own_limits(const model::Image& image) {
  Settings own = image.overrides.stored(image.catalogue());
  std::erase_if(
      own, [](const auto& setting) { return std::ranges::count(judge::kDeletingKeys, setting.first) == 0; });
  return own;
}

/// A broker with no such log has no share.
std::optional<std::int64_t> count_bytes(const BrokerUsage& logs, const std::string& topic,
                                        const TopicSnapshot& before, const TopicSnapshot& after) {
  const auto found = logs.topics.find(topic);
  return found == logs.topics.end() ? std::nullopt : judge::count_deleted(logs, found->second, before, after);
}

bool is_whole(const BrokerUsage* logs) { return logs != nullptr && logs->broker && logs->problems.empty(); }

}  // namespace

bool is_loss(const store::TopicStep& step) {
  if (!step.before->exists) return false;
  if (!step.after->exists || step.before->revision.topic_epoch != step.after->revision.topic_epoch)
    return true;
  return step.after->state == TopicState::kOk &&
         judge::keeps_less(stacked(own_limits(*step.before), {}, step.after->defaults),
                           {step.after, false}) == true;
}

void mark_topic_entry(HistoryEntry& entry, const Defaults& defaults, const BrokerUsage* logs) {
  if (entry.subject == HistorySubject::kGap) return;
  if (entry.subject != HistorySubject::kTopic || entry.kind == ChangeKind::kCreated) {
    entry.keeps_less = false;
    return;
  }
  std::optional<std::int64_t> bytes;
  if (entry.kind == ChangeKind::kDeleted) {
    entry.keeps_less = true;
    entry.cut = Cut();
    if (is_whole(logs) && logs->just_deleted.contains(entry.topic))
      bytes = logs->just_deleted.at(entry.topic);
  } else if (entry.kind != ChangeKind::kInvalid &&
             entry.restorable) {  // What damage does depends on the guard.
    const TopicSnapshot before = model::layered(entry.topic, entry.before, true, defaults);
    const TopicSnapshot after = model::layered(entry.topic, entry.after, true, defaults);
    entry.keeps_less = judge::keeps_less(before, after);
    if (entry.keeps_less == true) entry.cut = compare_limits(before, after, *defaults);
    if (entry.cut && is_whole(logs)) bytes = count_bytes(*logs, entry.topic, before, after);
  }
  if (entry.cut && bytes) entry.cut->shares = {{logs->broker.value_or(-1), *bytes}};
}

std::vector<std::string> find_cut_topics(const DefaultsStep& step, const cache::Table& table) {
  const Defaults defaults = table.defaults();
  if (step.before == step.after || judge_defaults(step, *defaults) != true) return {};
  const Cut cut = compare_defaults(step, *defaults);
  std::map<Settings, bool> verdicts;  // Most topics are alike in these.
  std::vector<std::string> topics;
  for (const model::ImagePtr& image : table.all()) {
    const auto [verdict, is_new] = verdicts.try_emplace(own_limits(*image));
    if (is_new)
      verdict->second = judge::keeps_less(stacked(verdict->first, cut.before, defaults),
                                          stacked(verdict->first, cut.after, defaults)) == true;
    if (verdict->second) topics.push_back(image->name);
  }
  return topics;
}

void mark_defaults_entry(HistoryEntry& entry, const DefaultsStep& step, const cache::Table& table,
                         const BrokerUsage* logs) {
  const Defaults defaults = table.defaults();
  entry.keeps_less = judge_defaults(step, *defaults);
  const std::vector<std::string> topics = find_cut_topics(step, table);
  if (topics.empty()) return;
  Cut& cut = entry.cut.emplace(compare_defaults(step, *defaults));
  cut.topics = topics.size();
  if (!is_whole(logs)) return;
  std::int64_t sum = 0;
  for (const std::string& topic : topics) {
    if (!logs->topics.contains(topic)) continue;
    const Settings own = own_limits(*table.find(topic));
    const std::optional<std::int64_t> bytes =
        count_bytes(*logs, topic, stacked(own, cut.before, defaults), stacked(own, cut.after, defaults));
    if (!bytes) return;
    sum += *bytes;
  }
  cut.shares = {{logs->broker.value_or(-1), sum}};
}

bool keeps_less_than(const Settings& earlier, const Settings& overrides, const Defaults& defaults) {
  return judge::keeps_less(stacked(earlier, overrides, defaults), stacked(overrides, {}, defaults)) == true;
}

}  // namespace topicconf::agent
