// Which consumer groups have not read what a change will delete.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <topicconf/usage.h>

namespace topicconf::judge {

/// The offsets that go, by partition.
struct LeavingOffsets {
  struct Range {
    std::int64_t start = 0;
    std::int64_t end = 0;
  };

  /// `kept_from` has one offset for each of the logs; if it is empty, any of their records may go. Any
  /// replica may come to lead, so the one that loses most counts.
  void add(const TopicLogs& logs, const std::vector<std::int64_t>& kept_from);

  std::map<std::int32_t, Range> partitions{};
  bool is_complete = true;  ///< False if an agent has told no offsets.
};

/// Whether it has had no member and no commit for a week, or was a console consumer's.
bool is_abandoned(const GroupProgress& progress);

/// Fills in `readers` and `unknown_groups`.
void foresee_readers(const ClusterUsage& usage, const std::string& topic, const LeavingOffsets& leaving,
                     DeletionForecast& forecast);
std::vector<std::string> describe_readers(const DeletionForecast& forecast);

}  // namespace topicconf::judge
