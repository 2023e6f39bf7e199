
#include <algorithm>

#include <topicconf/trash.h>

namespace topicconf {

std::vector<TrashSum> TrashReport::sums() const {
  std::vector<TrashSum> found;
  for (const TrashEntry& entry : entries) {
    if (found.empty() || found.back().all.topic != entry.topic || found.back().all.id != entry.id) {
      found.push_back({entry, {entry.broker}});
      continue;
    }
    auto& [all, holders] = found.back();
    if (!std::ranges::binary_search(holders, entry.broker))
      holders.insert(std::ranges::upper_bound(holders, entry.broker), entry.broker);
    all.cause = std::max(all.cause, entry.cause);
    all.since = std::min(all.since, entry.since);
    all.until = std::min(all.until, entry.until);
    all.bytes += entry.bytes;
    all.dropped_bytes += entry.dropped_bytes;
    all.is_cutting = all.is_cutting || entry.is_cutting;
  }
  return found;
}

std::string_view to_string(TrashEntry::Cause cause) noexcept {
  if (cause == TrashEntry::Cause::kDeletion) return "deletion";
  return cause == TrashEntry::Cause::kCut ? "cut" : "compaction";
}

bool RecordsPlan::confirmed() const {
  return std::ranges::all_of(partitions, [](const Partition& one) {
    return std::ranges::all_of(one.replicas, &Replica::confirmed);
  });
}

}  // namespace topicconf
