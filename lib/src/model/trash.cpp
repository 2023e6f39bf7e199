
#include <algorithm>

#include <topicconf/trash.h>

namespace topicconf {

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
