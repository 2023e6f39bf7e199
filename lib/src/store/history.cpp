#include "store/history.h"

#include <algorithm>

#include "store/record.h"

namespace topicconf::store {

void History::add(HistoryEntry entry) {
  const std::lock_guard lock(mutex_);
  if (entry.id == 0) entry.id = last_id_ + 1;
  last_id_ = entry.id;
  bytes_ += kept_.emplace_back(Kept{entry.id, entry.topic, encode(entry)}).record.size();
  for (; kept_.size() > limit_ || bytes_ > kMostBytes; kept_.pop_front())
    bytes_ -= kept_.front().record.size();
}

std::vector<HistoryEntry> History::find(const HistoryQuery& query) const {
  std::vector<std::string> records;  // Decoded without the lock, which the follower needs.
  {
    const std::lock_guard lock(mutex_);
    for (auto kept = kept_.rbegin(); kept != kept_.rend() && (query.since || records.size() < query.limit);
         ++kept) {
      if ((!query.before_id || kept->id < *query.before_id) &&
          (query.topic.empty() || kept->topic == query.topic)) {
        records.push_back(kept->record);
      }
    }
  }
  std::vector<HistoryEntry> found;
  for (const std::string& record : records) {
    if (found.size() == query.limit) break;
    HistoryEntry entry = decode_history(record).value();
    if (!query.since || entry.time >= *query.since) found.push_back(std::move(entry));
  }
  return found;
}

History::Rows History::rows_after(std::uint64_t id, std::uint64_t& oldest) const {
  const std::lock_guard lock(mutex_);
  oldest = kept_.empty() ? last_id_ + 1 : kept_.front().id;
  Rows rows;
  for (auto kept = std::ranges::upper_bound(kept_, id, {}, &Kept::id); kept != kept_.end(); ++kept)
    rows.emplace_back(kept->id, kept->record);
  return rows;
}

}  // namespace topicconf::store
