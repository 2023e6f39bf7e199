// Whether the broker can open more segments. Kafka keeps every segment's log open and maps its indexes, and
// it stops if it runs out of files. This code runs in the broker, so the limits are this process's own.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <set>

#include <topicconf/result.h>

#include "trash/files.h"

namespace topicconf::trash {

/// What some segments take of a process once they are open and read.
struct Handles {
  std::int64_t files = 0;
  std::int64_t maps = 0;

  Handles& operator+=(const Handles& more);
};

/// An index of aborts takes one more file.
inline constexpr Handles kSegmentHandles{.files = 1, .maps = 2};

Handles count_handles(const Segments& segments);

/// For one thread.
class OpenFiles {
 public:
  /// `promised` gives what the broker has been handed, and has yet to open.
  OpenFiles(std::filesystem::path map_limit_file, std::function<Handles()> promised);

  /// Counts them as open from now on, in the log of that folder, if that leaves some to spare. It fails with
  /// kConflict if it would once Kafka has closed what it has deleted. It throws if it cannot tell.
  Result<void> take(const std::filesystem::path& folder, const Handles& wanted);

 private:
  using Clock = std::chrono::steady_clock;

  void measure();
  [[nodiscard]] Result<void> check(const Handles& wanted) const;

  const std::filesystem::path map_limit_file_;
  /// A raise since then does not count: Java 8 cannot use it, and the next start must open the same files.
  const std::int64_t file_limit_at_start_;
  const std::function<Handles()> promised_;
  /// The names of the folders that have taken segments. Kafka may map an index only when it is first read, so
  /// theirs count from the start.
  std::set<std::filesystem::path> refilled_;
  // Measuring is slow in a large broker, so the logs of one restore share a measure.
  Clock::time_point measure_ends_{};
  bool has_taken_ = false;  ///< Since the measure.
  Handles used_;
  Handles closing_;  ///< Of those, what belongs to deleted segments and logs.
};

}  // namespace topicconf::trash
