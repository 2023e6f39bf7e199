// One of a broker's `log.dirs`.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/cluster.h>
#include <topicconf/result.h>

namespace topicconf::usage {

/// Whose logs to read.
struct LogOwner {
  std::vector<std::filesystem::path> directories{};
  std::optional<BrokerId> broker{};
  std::optional<std::chrono::milliseconds> retention_check{};
  std::string agent{};
  std::string cluster_id{};      ///< Empty if it is not known.
  bool is_this_process = false;  ///< Whether the agent runs inside the broker.
  bool cleans = true;
};

inline constexpr const char* kNoDirectories =
    "its agent knows no log directories; give it --server-properties or --log-dirs";

/// From the first meta.properties that has one; else empty.
std::string read_cluster_id(const LogOwner& owner);

/// Its children, sorted. It fails if meta.properties shows that they are somebody else's, and fills in a
/// missing `broker` from there.
Result<std::vector<std::string>> list_logs(const std::filesystem::path& directory,
                                           const std::string& cluster_id, std::optional<BrokerId>& broker);

}  // namespace topicconf::usage
