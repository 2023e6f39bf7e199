// All that the trash needs of the Kafka broker that it runs in, and what that broker tells it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/settings.h>

namespace topicconf::trash {

/// One log, as the broker has it now.
struct LogFacts {
  std::string topic{};
  std::int32_t partition = 0;
  std::filesystem::path folder{};
  std::int64_t start = 0;
  std::int64_t first_base = 0;  ///< Of its first segment.
  std::int64_t end = 0;
  std::int64_t bytes = 0;
  bool leads = false;
  bool transactional = false;  ///< Told only of a log that is being deleted.
  Settings config{};           ///< The effective values of those keys in limits.h that its release has.
  Settings overrides{};
};

/// A segment that is about to leave its log. Its files still have their names.
struct LeavingSegment {
  std::int64_t base = 0;
  std::int64_t end = 0;  ///< The next one's base.
  std::int64_t newest_ms = 0;
  bool by_cleaner = false;
  bool transactional = false;  ///< Whether its log knows a producer of transactions.
  std::int64_t written_ms = 0;
};

/// Any call may throw. None may be made with a lock held that the broker's calls to the trash need.
class LiveLogs {
 public:
  virtual ~LiveLogs() = default;

  /// Nothing if there is no such log. With `settled` it waits for the log's lock, so that no segment is half
  /// gone, and first tells the trash of any change to the log.
  virtual std::optional<LogFacts> facts(const std::string& topic, std::int32_t partition, bool settled) = 0;
  /// Opens the segments with these bases, which have been linked into the log's folder, and makes the log
  /// begin at `start`, all at once. One that begins before `start` has the ending kProvisional, until that
  /// start is on disk. False, with nothing changed, if the log's front is no longer as in `seen`.
  virtual bool put_back(const LogFacts& seen, const std::vector<std::int64_t>& bases, std::int64_t start) = 0;
  /// Has the broker make that log in `directory`, when it comes to.
  virtual void prefer_directory(const std::string& topic, std::int32_t partition,
                                const std::filesystem::path& directory) = 0;
};

/// Kafka removes files with this ending as it starts.
inline constexpr const char* kProvisional = ".cleaned";

}  // namespace topicconf::trash
