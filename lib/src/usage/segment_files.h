// One partition's directory, as Kafka lays it out. Only names, sizes, indexes, the headers of batches and
// transactions' markers are read, never a client's key or value, and nothing is written.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/result.h>

namespace topicconf::usage {

/// Times are in milliseconds since 1970.
struct SegmentFile {
  std::int64_t base_offset = 0;
  std::int64_t bytes = 0;
  std::int64_t modified_ns = 0;
  std::int64_t newest = 0;              ///< The time by which retention judges it.
  std::optional<std::int64_t> first{};  ///< Of its first record; read only for the first that has any.
};

struct Batch {
  enum class Part { kNone, kRecords, kCommit, kAbort };

  std::int64_t bytes = 0;  ///< 0 if there is none.
  std::int64_t first = 0;  ///< A time; 0 or less in the format that has none, like the next.
  std::int64_t newest = 0;
  std::int64_t last_offset = 0;
  std::int64_t first_offset = 0;
  std::int32_t leader_epoch = -1;
  Part part = Part::kNone;  ///< Of a transaction. The rest is set only if it is one.
  std::int64_t producer = -1;
  std::int16_t producer_epoch = 0;
  std::int32_t coordinator_epoch = 0;
};

/// How the names of a guard's trash begin, in a log directory.
inline constexpr std::string_view kTrashPrefix = "topicconf-trash.";

struct LogName {
  std::string topic;
  std::int32_t partition = 0;
  bool live = true;  ///< False for one that ends in `-delete`, `-future` or `-stray`.
};

/// Nothing if a child of a log directory with this name holds no log.
std::optional<LogName> parse_log_name(std::string_view name);

/// By offset; none if the directory has gone. A file that is as it was in `known` is not opened again.
Result<std::vector<SegmentFile>> read_segments(const std::filesystem::path& directory,
                                               const std::vector<SegmentFile>& known);

/// The offset that the next record would get.
Result<std::int64_t> read_end_offset(const std::filesystem::path& directory);

// For these two, `stem` is the path of a segment's files without their endings.
Result<Batch> read_last_batch(const std::string& stem, const SegmentFile& segment);
/// Those that are whole within its first `bytes`.
Result<void> read_batches(const std::string& stem, std::int64_t bytes,
                          const std::function<void(const Batch&)>& take);

Error cannot_read(const std::filesystem::path& path, std::error_code cause);

}  // namespace topicconf::usage
