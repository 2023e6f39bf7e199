// Walks a broker's log directories, and remembers enough to make the next walk cheap and to tell growth.
#pragma once

#include <chrono>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <topicconf/usage.h>

#include "usage/log_directory.h"
#include "usage/segment_files.h"

namespace topicconf::usage {

/// For one thread.
class Scanner {
 public:
  /// Called after each partition, and may itself call `scan`. False gives the walk up.
  using Pause = std::function<bool()>;

  BrokerUsage scan(const LogOwner& owner, const UsageQuery& query, const Pause& pause);

 private:
  using Clock = std::chrono::steady_clock;
  struct Sample {
    Clock::time_point taken;
    std::map<std::string, std::int64_t> bytes;
    std::set<std::string> unknown;
    std::size_t directories = 0;
  };
  struct Walk;

  void scan_directory(const std::filesystem::path& directory, Walk& walk);
  void scan_log(const std::filesystem::path& path, const LogName& name, Walk& walk);
  void add_growth(Walk& walk);

  std::map<std::string, std::vector<SegmentFile>> known_;  ///< By the partition's path.
  std::deque<Sample> samples_;
};

inline constexpr std::chrono::minutes kSampleInterval{5};

}  // namespace topicconf::usage
