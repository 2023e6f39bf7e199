// How much room the trash has in each log directory.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "trash/options.h"

namespace topicconf::trash {

/// Any thread may call any method.
class Disks {
 public:
  explicit Disks(const Options& options);

  [[nodiscard]] const std::vector<std::filesystem::path>& directories() const { return options_.directories; }
  /// That log directory in which `folder` lies, as it was configured. Nothing if it is none of this broker's.
  [[nodiscard]] std::optional<std::filesystem::path> directory_of(const std::filesystem::path& folder) const;
  /// How many bytes may still be written there before the trash gives way. It is negative if it must.
  [[nodiscard]] std::int64_t room(const std::filesystem::path& directory) const;
  /// How many of those it has yet to drop.
  std::int64_t shortfall(const std::filesystem::path& directory);
  /// The trash has dropped these, but Kafka has yet to remove its own names for them.
  void expect_freed(const std::filesystem::path& directory, std::int64_t bytes);

  /// Why nothing would be held there now; empty if it would.
  [[nodiscard]] std::string obstacle(const std::filesystem::path& directory) const;

 private:
  using Clock = std::chrono::steady_clock;

  const Options options_;
  std::map<std::filesystem::path, std::string> link_faults_;  ///< It does not change.
  std::mutex mutex_;
  std::map<std::filesystem::path, std::deque<std::pair<Clock::time_point, std::int64_t>>> expected_;
};

}  // namespace topicconf::trash
