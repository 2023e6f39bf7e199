#include "store/history.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "store/history_record.h"

namespace topicconf::store {
namespace {

/// A topic's share is this part of the entries, and of the bytes.
constexpr std::size_t kEntryShares = 100;
constexpr std::size_t kByteShares = 8;
/// A smaller record is not worth writing a second time.
constexpr std::size_t kLargeRecord = 4096;

/// Follows one topic back through time, to tell which changes of the whole cluster reached it.
class Reach {
 public:
  explicit Reach(std::optional<Settings> now) : overrides_(std::move(now)) {}

  /// Leaves in `entry` only the keys that reached the topic. False if none did.
  bool narrow(HistoryEntry& entry) {
    if (entry.subject == HistorySubject::kGap || entry.subject == HistorySubject::kAssignment) return true;
    if (entry.subject == HistorySubject::kTopic) {
      overrides_ = entry.before;
      if (entry.kind == ChangeKind::kCreated) overrides_.reset();
      return true;
    }
    if (!overrides_ || entry.subject == HistorySubject::kPolicy) return overrides_.has_value();
    const auto is_hidden = [&](const auto& setting) {
      return overrides_->contains(setting.first) || std::ranges::count(entry.shadowed, setting.first) > 0;
    };
    std::erase_if(entry.before, is_hidden);
    std::erase_if(entry.after, is_hidden);
    entry.shadowed.clear();
    return entry.before != entry.after;
  }

 private:
  std::optional<Settings> overrides_;
};

}  // namespace

void History::recall(std::string record, Rows& changes) {
  const HistoryEntry entry = decode_history(record).value();
  const std::lock_guard lock(mutex_);
  keep(entry, std::move(record), changes);
}

void History::add(HistoryEntry& entry, Rows& changes) {
  const std::lock_guard lock(mutex_);
  entry.id = last_id_ + 1;
  if (entry.subject == HistorySubject::kTopic) shrink_previous(entry, changes);
  keep(entry, encode(entry), changes);
  if (kept_.contains(entry.id)) changes.history[entry.id] = kept_.at(entry.id).record;
}

void History::shrink_previous(const HistoryEntry& entry, Rows& changes) {
  const auto share = shares_.find(entry.topic);
  const auto previous = share == shares_.end() ? kept_.end() : kept_.find(share->second.last_change);
  if (previous == kept_.end() || previous->second.record->size() < kLargeRecord) return;
  Record& record = previous->second.record;
  const Record smaller =
      std::make_shared<const std::string>(encode(decode_history(*record).value(), &entry.before));
  if (smaller->size() >= record->size()) return;
  bytes_ -= record->size() - smaller->size();
  share->second.bytes -= record->size() - smaller->size();
  changes.history[previous->first] = record = smaller;
}

void History::keep(const HistoryEntry& entry, std::string record, Rows& changes) {
  record.shrink_to_fit();
  last_id_ = entry.id;
  const Shares::iterator share = shares_.try_emplace(entry.topic).first;
  bool is_needed = false;
  if (entry.subject == HistorySubject::kTopic) {
    const auto previous = kept_.find(std::exchange(share->second.last_change, entry.id));
    is_needed = previous != kept_.end() && needs_next(*previous->second.record);
  }
  share->second.ids.push_back(entry.id);
  share->second.bytes += record.size();
  bytes_ += record.size();
  record.shrink_to_fit();
  kept_.emplace(entry.id, Kept{std::make_shared<const std::string>(std::move(record)), share, is_needed});
  note_size(share);
  while (kept_.size() > limit_ || bytes_ > kMostBytes) drop_one(changes);
}

void History::note_size(Shares::iterator share) {
  const std::size_t entries = share->second.ids.size();
  if (entries > 1 && (entries > std::max<std::size_t>(limit_ / kEntryShares, 2) ||
                      share->second.bytes > kMostBytes / kByteShares)) {
    noisy_.insert(share->first);
  } else {
    noisy_.erase(share->first);
  }
  if (entries == 0) shares_.erase(share);
}

void History::drop_one(Rows& changes) {
  const auto weight = [this](const std::string& topic) {
    return bytes_ > kMostBytes ? shares_.at(topic).bytes : shares_.at(topic).ids.size();
  };
  const auto noisiest = std::ranges::max_element(noisy_, {}, weight);
  const auto oldest =
      noisiest == noisy_.end() ? kept_.begin() : kept_.find(shares_.at(*noisiest).ids.front());
  const Shares::iterator share = oldest->second.share;
  share->second.ids.erase(share->second.ids.begin());
  share->second.bytes -= oldest->second.record->size();
  bytes_ -= oldest->second.record->size();
  changes.history[oldest->first] = nullptr;
  kept_.erase(oldest);
  note_size(share);
}

std::vector<History::Row> History::rows_for(const HistoryQuery& query) const {
  const std::lock_guard lock(mutex_);
  std::vector<Row> rows;
  for (const auto& [id, kept] : std::views::reverse(kept_)) {
    const std::string& topic = kept.share->first;
    if (query.topic.empty() || topic == query.topic || (topic.empty() && query.everything))
      rows.push_back({id, kept.record, kept.is_needed});
  }
  return rows;
}

std::vector<HistoryEntry> History::find(const HistoryQuery& query, std::optional<Settings> overrides) const {
  std::vector<HistoryEntry> found;
  std::map<std::string, Settings> next;
  Reach reach(std::move(overrides));
  for (const Row& row : rows_for(query)) {
    if (found.size() >= query.limit) break;
    const bool on_page = !query.before_id || row.id < *query.before_id;
    if (!on_page && !row.is_needed && query.topic.empty()) continue;
    HistoryEntry entry = decode_history(*row.record).value();
    if (needs_next(*row.record)) {
      entry = decode_history(*row.record, next[entry.topic]).value();
      next.erase(entry.topic);
    }
    if (row.is_needed) next[entry.topic] = entry.before;
    const bool wanted = query.everything ? query.topic.empty() || reach.narrow(entry)
                                         : entry.subject == HistorySubject::kTopic;
    if (wanted && on_page && query.admits(entry)) found.push_back(std::move(entry));
  }
  return found;
}

std::vector<std::string> History::uids(const std::string& topic) const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> found;
  const auto share = shares_.find(topic);
  if (share == shares_.end()) return found;
  found.reserve(share->second.ids.size());
  for (const std::uint64_t id : std::views::reverse(share->second.ids))
    found.push_back(decode_history(*kept_.at(id).record).value().uid);
  return found;
}

std::uint64_t History::dropped() const {
  const std::lock_guard lock(mutex_);
  return last_id_ - kept_.size();
}

void History::copy_to(Rows& rows) const {
  const std::lock_guard lock(mutex_);
  for (const auto& [id, kept] : kept_) rows.history.emplace_hint(rows.history.end(), id, kept.record);
}

}  // namespace topicconf::store
