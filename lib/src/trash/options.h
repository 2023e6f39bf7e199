// The trash's settings in server.properties.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include <topicconf/result.h>
#include <topicconf/settings.h>

namespace topicconf::trash {

struct Options {
  std::vector<std::filesystem::path> directories{};
  /// With 0 it holds nothing, and frees what it finds.
  std::chrono::milliseconds keep = std::chrono::hours(24);
  std::int64_t min_free_percent = 20;
  std::optional<std::int64_t> min_free_bytes{};  ///< In place of that.
  /// A folder that was made for a new topic is abandoned if there is no such topic after this long.
  std::chrono::milliseconds longest_load = std::chrono::minutes(30);
  std::filesystem::path map_limit_file = "/proc/sys/vm/max_map_count";
};

/// Those that a user can set.
Result<Options> read_options(const Settings& properties);

}  // namespace topicconf::trash
