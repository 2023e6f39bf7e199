#include "store/history_entries.h"

#include <algorithm>
#include <charconv>
#include <span>
#include <utility>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "base/text.h"

namespace topicconf::store {
namespace {

using model::ConfigWrite;
using model::EntryRead;
using Time = std::chrono::system_clock::time_point;

constexpr std::string_view kVanishedUid = "vanished";
constexpr std::string_view kDeletedUid = "deleted";

Time to_time_point(std::int64_t milliseconds) { return Time(std::chrono::milliseconds(milliseconds)); }

Settings with_change(Settings config, const Settings& from, const Settings& to) {
  for (const auto& [key, value] : from) config.erase(key);
  for (const auto& [key, value] : to) config[key] = value;
  return config;
}

std::string list_entries(const std::vector<const EntryRead*>& entries) {
  constexpr std::size_t kMostListed = 10;
  if (entries.empty()) return "no change entry remains";
  std::vector<std::string> parts;
  for (const EntryRead* entry : std::span(entries).last(std::min(entries.size(), kMostListed))) {
    std::string& part = parts.emplace_back(fmt::format("{:%FT%TZ}", fmt::gmtime(entry->time / 1000)));
    if (!entry->author.empty()) part += " by " + quote(entry->author);
    if (entry->requester) part += " by " + to_text(*entry->requester);
    if (!entry->reason.empty()) part += " for " + quote(entry->reason);
  }
  return fmt::format(
      "change entries remain from {}{}", fmt::join(parts, ", "),
      entries.size() > kMostListed ? fmt::format(", and {} earlier", entries.size() - kMostListed) : "");
}

/// The topic at one moment.
struct Moment {
  static Moment of(const model::Image& image) {
    const model::Revision& at = image.revision;
    return {.exists = image.exists,
            .config = image.overrides.stored(image.catalogue()),
            .trusted = image.exists && image.state != TopicState::kUntrusted,
            .problem = image.faults.empty() ? "" : image.faults.front(),
            .stamp = {at.config_czxid, at.config_czxid == 0 ? 0 : at.config_mzxid, 0, at.version}};
  }

  bool exists = false;
  Settings config{};  ///< The last good one.
  bool trusted = false;
  std::string problem{};
  model::Stamp stamp{};
};

class Narrator {
 public:
  Narrator(const TopicStep& step, const std::vector<std::string>& known_uids)
      : step_(step),
        after_(*step.after),
        now_(Moment::of(*step.before)),
        is_last_topic_(now_.exists && after_.exists &&
                       step.before->revision.topic_epoch == after_.revision.topic_epoch),
        last_czxid_(now_.stamp.czxid) {
    const auto vanished = std::ranges::find_if(
        known_uids, [](const std::string& uid) { return uid.ends_with(':' + std::string(kVanishedUid)); });
    if (last_czxid_ == 0 && now_.exists && vanished != known_uids.end())
      std::from_chars(vanished->data(), vanished->data() + vanished->size(), last_czxid_, 16);
  }

  Narration tell(const std::vector<EntryRead>& entries) && {
    const EntryRead* last = nullptr;
    for (const EntryRead& entry : entries) {
      if (entry.deletes) {
        request_ = &entry;
      } else if (after_.exists && after_.revision.config_czxid != 0 && entry.zxid == step_.zxid) {
        last = &entry;
      } else if (!replay(entry)) {
        unexplained_.push_back(&entry);
      }
    }
    if (after_.exists) {
      arrive(last);
    } else if (now_.exists || request_ != nullptr) {
      close_topic(step_.time);
    } else if (!unexplained_.empty()) {
      add_gap(unexplained_.back()->zxid, to_time_point(unexplained_.back()->time),
              "there may have been a topic of this name");
    }
    return std::move(narration_);
  }

 private:
  [[nodiscard]] bool follows_directly(const ConfigWrite& write) const {
    const bool same_values =
        !write.before || write.partial || !now_.problem.empty() || write.before == now_.config;
    return now_.exists && write.replaced.mzxid == now_.stamp.mzxid && same_values;
  }

  /// `config`, if it is valid; otherwise the last good one, as an agent would have kept it.
  [[nodiscard]] Moment judged(const std::optional<Settings>& config, const model::Stamp& stamp) const {
    std::vector<std::string> faults;
    if (config) model::Overrides::parse(after_.catalogue(), *config, faults);
    if (config && faults.empty()) return {true, *config, true, "", stamp};
    return {true, now_.config, now_.trusted,
            config ? faults.front() : "the next writer found no usable config", stamp};
  }

  /// A write of ours that the agent never read.
  bool replay(const EntryRead& entry) {
    if (!entry.write || !entry.write->after) return false;
    const ConfigWrite& write = *entry.write;
    // It was to another znode than the one that stood at its zxid, so a restore of ZooKeeper has undone it.
    const std::int64_t czxid = after_.revision.config_czxid;
    if (czxid != 0 && czxid < entry.zxid && write.replaced.czxid != czxid) return false;
    if (write.partial && (!follows_directly(write) || !now_.problem.empty())) return false;
    const std::optional<Settings> before = write.partial ? now_.config : write.before;
    const Settings after =
        write.partial ? with_change(*before, write.before.value_or(Settings()), *write.after) : *write.after;
    lead_up_to(entry, before);
    const model::Stamp& old = write.replaced;
    move_to(judged(after, {old.czxid == 0 ? entry.zxid : old.czxid, entry.zxid, entry.time, old.version + 1}),
            to_time_point(entry.time), &entry);
    return true;
  }

  /// Tells of what others did before a write of ours, which found `before`.
  void lead_up_to(const EntryRead& entry, const std::optional<Settings>& before) {
    const ConfigWrite& write = entry.write.value();
    const bool on_last_topic = after_.exists && entry.zxid >= after_.revision.topic_epoch;
    const bool other_topic = !is_last_topic_ && (on_last_topic || write.replaced.czxid != now_.stamp.czxid);
    const bool makes_topic =
        write.replaced.czxid == 0 || (after_.exists && entry.zxid == after_.revision.topic_epoch);
    const Time written = to_time_point(makes_topic ? entry.time : write.replaced.mtime);
    if (now_.exists ? other_topic : request_ != nullptr) close_topic(written);
    is_last_topic_ = is_last_topic_ || on_last_topic;
    request_ = nullptr;  // No write of ours goes to a topic that is marked, so any request was declined.
    if (now_.exists ? !follows_directly(write) : !makes_topic)
      move_to(judged(before, write.replaced), written, nullptr);
    if (!now_.exists) now_.stamp = write.replaced;
  }

  /// For an entry that holds no values: whether its writer replaced the config that is known.
  [[nodiscard]] bool is_next_version(const model::Stamp& stamp) const {
    if (stamp.czxid == stamp.mzxid) return now_.stamp.czxid == 0;
    return now_.exists && stamp.czxid == now_.stamp.czxid && stamp.version == now_.stamp.version + 1;
  }

  /// The last step, to what the agent has read. `entry` was written together with that.
  void arrive(const EntryRead* entry) {
    Moment end = Moment::of(after_);
    const bool has_values = entry != nullptr && entry->write && entry->write->after &&
                            (!entry->write->partial || end.problem.empty());
    if (has_values) {
      const ConfigWrite& write = *entry->write;
      lead_up_to(*entry, write.partial
                             ? with_change(end.config, *write.after, write.before.value_or(Settings()))
                             : write.before);
    } else if (!is_last_topic_ && (now_.exists || request_ != nullptr)) {
      close_topic(step_.time);
    }
    if (entry != nullptr && !has_values && !is_next_version(end.stamp))
      unexplained_.push_back(std::exchange(entry, nullptr));
    if (!end.problem.empty()) end.problem += step_.damage;
    const bool told_nothing = narration_.entries.empty();
    const bool judged_anew = told_nothing && now_.exists && end.stamp.mzxid == now_.stamp.mzxid;
    if (told_nothing && step_.before->reads_like(after_)) now_.problem = end.problem;
    move_to(end, step_.time, entry, told_nothing && !step_.before->reads_like(after_));
    if (judged_anew && !narration_.entries.empty())
      narration_.entries.back().uid += fmt::format(":{}", to_string(after_.state));
    if (is_last_topic_ && after_.revision.assignment_zxid == model::Revision::kGone &&
        step_.before->revision.assignment_zxid != model::Revision::kGone)
      lose_assignment();
  }

  void lose_assignment() {
    const DeletedTopic& gone = add_loss();
    if (gone.deletion == Deletion::kRequested) return;  // Its config goes next.
    narration_.entries.push_back(
        {.time = gone.time,
         .topic = after_.name,
         .origin = {step_.cause},
         .problem = "its znode under /brokers/topics has gone, and no deletion marker was seen",
         .uid = make_uid(last_czxid_, after_.name, "assignment"),
         .subject = HistorySubject::kAssignment});
  }

  void move_to(const Moment& next, Time time, const EntryRead* by, bool is_news = false) {
    const bool same_znode = now_.stamp.czxid == next.stamp.czxid;
    const std::int32_t skipped = std::max(next.stamp.version - (same_znode ? now_.stamp.version : -1) - 1, 0);
    is_news = is_news || !now_.exists || next.config != now_.config || next.problem != now_.problem;
    const bool has_author = std::ranges::any_of(
        unexplained_, [](const EntryRead* entry) { return !entry->author.empty() || entry->requester; });
    if (skipped > 0 && (!is_news || has_author)) {
      add_gap(next.stamp.mzxid, time,
              fmt::format("the agent read only the last of {} writes{}", skipped + 1,
                          is_news ? "" : ", which left the config as it was"));
    }
    unexplained_.clear();
    if (is_news) {
      HistoryEntry entry{.time = time,
                         .topic = after_.name,
                         .kind = now_.exists ? ChangeKind::kChanged : ChangeKind::kCreated,
                         .before = now_.config,
                         .after = next.config,
                         .restorable = now_.exists && now_.trusted,
                         .version = next.stamp.version,
                         .skipped = skipped,
                         .origin = by == nullptr
                                       ? Origin{step_.cause}
                                       : Origin{Cause::kEntry, by->author, by->reason, by->requester},
                         .problem = next.problem,
                         .uid = next.stamp.czxid == 0 ? make_uid(last_czxid_, after_.name, kVanishedUid)
                                                      : make_uid(next.stamp.mzxid, after_.name),
                         .consented = by != nullptr && by->consented && skipped == 0};
      if (!next.problem.empty()) entry.kind = ChangeKind::kInvalid;
      narration_.entries.push_back(std::move(entry));
    }
    now_ = next;
    if (next.stamp.czxid != 0) last_czxid_ = next.stamp.czxid;
  }

  /// The topic went by `time`.
  void close_topic(Time time) {
    if (request_ != nullptr) {
      time = to_time_point(request_->time);
      last_czxid_ = request_->deletes.value();
    }
    if (last_czxid_ == 0) last_czxid_ = step_.before->revision.topic_epoch;
    const bool consented =
        request_ != nullptr ? request_->consented : narration_.losses.empty() && step_.removal.consented;
    const DeletedTopic& gone = add_loss();
    if (!unexplained_.empty())
      add_gap(unexplained_.back()->zxid, time, "its config may have changed again before it was deleted");
    narration_.entries.push_back({.time = time,
                                  .topic = after_.name,
                                  .kind = ChangeKind::kDeleted,
                                  .before = now_.config,
                                  .origin = {step_.cause, gone.author, gone.reason, gone.requester},
                                  .uid = make_uid(last_czxid_, after_.name, kDeletedUid),
                                  .deletion = gone.deletion,
                                  .consented = consented});
    now_ = {};
    last_czxid_ = 0;
    request_ = nullptr;
  }

  const DeletedTopic& add_loss() {
    // What the follower saw is about the topic that it knew.
    const bool is_known = step_.before->exists && narration_.losses.empty();
    const model::Removal removal = is_known ? step_.removal : model::Removal();
    DeletedTopic gone{.topic = after_.name,
                      .time = std::chrono::system_clock::now(),
                      .deletion = removal.deletion,
                      .author = removal.author,
                      .reason = removal.reason,
                      .may_be_outdated = !unexplained_.empty() || step_.cause == Cause::kResync,
                      .assignment = removal.assignment,
                      .requester = removal.requester};
    if (now_.trusted) gone.overrides = now_.config;
    if (request_ != nullptr) {
      gone.deletion = Deletion::kRequested;
      gone.author = request_->author;
      gone.reason = request_->reason;
      gone.requester = request_->requester;
    }
    const bool alarming = removal.alarming && request_ == nullptr;
    return narration_.losses
        .emplace_back(Loss{std::move(gone), is_known ? step_.before->revision.topic_epoch : last_czxid_,
                           alarming, !is_known || step_.before->revision.assignment_zxid != 0})
        .topic;
  }

  void add_gap(std::int64_t zxid, Time time, const std::string& what) {
    narration_.entries.push_back({.time = time,
                                  .topic = after_.name,
                                  .origin = {step_.cause},
                                  .problem = what + "; " + list_entries(unexplained_),
                                  .uid = make_uid(zxid, after_.name, "gap"),
                                  .subject = HistorySubject::kGap});
    unexplained_.clear();
  }

  const TopicStep& step_;
  const model::Image& after_;
  Moment now_;
  bool is_last_topic_;       ///< Whether `now_` is of the topic that `after_` is, and not an earlier one.
  std::int64_t last_czxid_;  ///< Of the last config znode that the topic is known to have had.
  const EntryRead* request_ = nullptr;  ///< For the topic's deletion.
  std::vector<const EntryRead*> unexplained_;
  Narration narration_;
};

}  // namespace

std::string make_uid(std::int64_t zxid, std::string_view subject, std::string_view event) {
  return fmt::format("{:x}:{}{}{}", zxid, subject, event.empty() ? "" : ":", event);
}

Narration narrate(const TopicStep& step, std::vector<EntryRead> entries,
                  const std::vector<std::string>& known_uids) {
  // A restart reads some entries a second time.
  const model::Image& before = *step.before;
  std::int64_t told = before.revision.config_mzxid;
  for (const EntryRead& entry : entries) {
    const std::string uid =
        make_uid(entry.deletes.value_or(entry.zxid), before.name, entry.deletes ? kDeletedUid : "");
    if (!before.exists && std::ranges::count(known_uids, uid) > 0) told = entry.zxid;
  }
  std::erase_if(entries, [&](const EntryRead& entry) { return entry.zxid <= told; });
  return Narrator(step, known_uids).tell(entries);
}

}  // namespace topicconf::store
