#include "usage/segment_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include <boost/endian/conversion.hpp>
#include <fmt/format.h>

#include <topicconf/topic_name.h>

#include "base/text.h"

namespace topicconf::usage {
namespace {

namespace fs = std::filesystem;
using boost::endian::load_big_s16;
using boost::endian::load_big_s32;
using boost::endian::load_big_s64;

constexpr std::size_t kOffsetDigits = 20;
/// An index has an entry for every 4 kB, unless index.interval.bytes is raised.
constexpr int kMostUnindexedBatches = 4096;

class File {
 public:
  explicit File(const fs::path& path)
      : fd_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)), error_(fd_ < 0 ? errno : 0) {}
  ~File() {
    if (fd_ >= 0) close(fd_);
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  [[nodiscard]] bool missing() const { return error_ == ENOENT; }
  /// Of the opening, or of any read since. A missing file reads as an empty one.
  [[nodiscard]] std::error_code failure() const { return {missing() ? 0 : error_, std::generic_category()}; }

  /// What lies past the end reads as zeros.
  template <std::size_t Size>
  std::array<unsigned char, Size> read(std::int64_t position) {
    std::array<unsigned char, Size> bytes{};
    if (fd_ >= 0 && pread(fd_, bytes.data(), Size, position) < 0) error_ = errno;
    return bytes;
  }

  /// Of an index. That of an active segment is filled up with zeros.
  template <std::size_t Size>
  std::int64_t count_entries() {
    constexpr auto kStep = static_cast<std::int64_t>(Size);
    std::int64_t used = 0;
    std::int64_t unused = std::max<std::int64_t>(lseek(fd_, 0, SEEK_END), 0) / kStep;
    for (std::int64_t probe = unused - 1; used < unused; probe = (used + unused) / 2) {
      if (read<Size>(probe * kStep) == std::array<unsigned char, Size>{}) {
        unused = probe;
      } else {
        used = probe + 1;
      }
    }
    return used;
  }

 private:
  int fd_;
  int error_;
};

/// Every format begins with an offset and a length, and has its number at byte 16.
Batch read_batch(File& log, std::int64_t position) {
  const std::array<unsigned char, 61> header = log.read<61>(position);
  const std::int64_t length = load_big_s32(&header[8]);
  if (length <= 0 || header[16] > 2) return {};
  const std::int64_t offset = load_big_s64(header.data());
  if (header[16] < 2) {
    const std::int64_t time = header[16] == 1 ? load_big_s64(&header[18]) : 0;
    return {length + 12, time, time, offset, offset};
  }
  const bool stamped_by_broker = (header[22] & 8U) != 0;
  const bool cleaned = (header[22] & 64U) != 0;  // The first time is then that at which its tombstones go.
  const std::int64_t newest = load_big_s64(&header[35]);
  Batch batch{length + 12, stamped_by_broker || cleaned ? newest : load_big_s64(&header[27]),
              newest,      offset + load_big_s32(&header[23]),
              offset,      load_big_s32(&header[12])};
  if ((header[22] & 16U) == 0) return batch;
  batch.part = Batch::Part::kRecords;
  batch.producer = load_big_s64(&header[43]);
  batch.producer_epoch = load_big_s16(&header[51]);
  if ((header[22] & 32U) == 0) return batch;
  // A marker's one record ends with its type, a length, a version, the coordinator's epoch and a count. The
  // cleaner takes it out only when nothing of the transaction is left.
  const std::array<unsigned char, 10> marker = log.read<10>(position + batch.bytes - 10);
  const bool has_record = load_big_s32(&header[57]) > 0;
  batch.part = has_record && load_big_s16(marker.data()) == 0 ? Batch::Part::kAbort : Batch::Part::kCommit;
  if (has_record) batch.coordinator_epoch = load_big_s32(&marker[5]);
  return batch;
}

/// Those that are whole before `end`.
void walk_batches(File& log, std::int64_t position, std::int64_t end,
                  const std::function<void(const Batch&)>& take) {
  for (Batch batch = read_batch(log, position); batch.bytes > 0 && position + batch.bytes <= end;
       batch = read_batch(log, position)) {
    take(batch);
    position += batch.bytes;
  }
}

/// An entry names the start of one append, and the last offset of a batch in it. Old brokers name its first
/// offset instead.
bool is_true_entry(File& log, const SegmentFile& segment, std::int64_t offset, std::int64_t position) {
  for (std::int64_t last = segment.base_offset - 1; position >= 0 && last < offset;) {
    const Batch batch = read_batch(log, position);
    if (batch.bytes == 0 || position + batch.bytes > segment.bytes || batch.last_offset <= last) return false;
    const bool is_first = last < segment.base_offset;
    if (batch.last_offset == offset ||
        (is_first && batch.last_offset > offset && batch.last_offset - offset < batch.bytes))
      return true;
    last = batch.last_offset;
    position += batch.bytes;
  }
  return false;
}

/// The start of a batch near the segment's end. Kafka leaves the entries of truncated records in the index
/// of an active segment, so only one that the log bears out is believed.
std::int64_t find_late_batch(File& log, File& offsets, const SegmentFile& segment) {
  const std::int64_t count = offsets.count_entries<8>();
  for (std::int64_t back = 1; back <= count; back *= 2) {
    const std::array<unsigned char, 8> entry = offsets.read<8>((count - back) * 8);
    const std::int64_t position = load_big_s32(&entry[4]);
    if (is_true_entry(log, segment, segment.base_offset + load_big_s32(entry.data()), position))
      return position;
  }
  return 0;
}

Result<void> read_times(const fs::path& directory, bool is_active, bool is_first, SegmentFile& segment) {
  const auto path = [&](std::string_view ending) {
    return directory / fmt::format("{:020}.{}", segment.base_offset, ending);
  };
  File times(path("timeindex"));
  File log(path("log"));
  const std::int64_t entries = times.count_entries<12>();
  std::int64_t newest = entries == 0 ? 0 : load_big_s64(times.read<8>((entries - 1) * 12).data());
  // Before 0.10.1 there is no such index, and Kafka goes by the file's time whatever the records say.
  if (!times.missing() && (is_active || newest <= 0)) {
    File offsets(path("index"));
    std::int64_t position = find_late_batch(log, offsets, segment);
    if (offsets.failure()) return cannot_read(path("index"), offsets.failure());
    for (int i = 0; i < kMostUnindexedBatches && position < segment.bytes; ++i) {
      const Batch batch = read_batch(log, position);
      if (batch.bytes == 0) break;
      newest = std::max(newest, batch.newest);
      position += batch.bytes;
    }
  }
  segment.newest = newest > 0 ? newest : segment.modified_ns / 1'000'000;
  if (is_first) {
    std::int64_t first = read_batch(log, 0).first;
    if (first <= 0) first = load_big_s64(times.read<8>(0).data());
    segment.first = first > 0 ? first : segment.newest;
  }
  if (times.failure()) return cannot_read(path("timeindex"), times.failure());
  if (log.failure()) return cannot_read(path("log"), log.failure());
  return {};
}

Result<std::vector<SegmentFile>> list_segments(const fs::path& directory) {
  std::vector<SegmentFile> segments;
  std::error_code failure;
  for (fs::directory_iterator entry(directory, failure); !failure && entry != end(entry);
       entry.increment(failure)) {
    const std::string_view path = entry->path().native();
    const std::string_view name = path.substr(path.rfind('/') + 1);
    if (name.size() != kOffsetDigits + 4 || !name.ends_with(".log")) continue;
    const std::optional<std::int64_t> offset = to_integer<std::int64_t>(name.substr(0, kOffsetDigits));
    struct stat file{};
    if (!offset) continue;
    if (stat(entry->path().c_str(), &file) == 0) {
      segments.push_back({*offset, file.st_size, file.st_mtim.tv_sec * 1'000'000'000 + file.st_mtim.tv_nsec});
    } else if (errno != ENOENT) {
      return cannot_read(entry->path(), {errno, std::generic_category()});
    }
  }
  if (failure && failure != std::errc::no_such_file_or_directory && failure != std::errc::not_a_directory)
    return cannot_read(directory, failure);
  std::ranges::sort(segments, {}, &SegmentFile::base_offset);
  return segments;
}

}  // namespace

Error cannot_read(const fs::path& path, std::error_code cause) {
  return {ErrorCode::kPermissionDenied, fmt::format("cannot read {}: {}", path.string(), cause.message()),
          cause == std::errc::permission_denied ? "let the agent's user read the log directories"
                                                : "check log.dirs, and that the agent sees that disk"};
}

Result<std::int64_t> read_end_offset(const fs::path& directory) {
  const Result<std::vector<SegmentFile>> segments = list_segments(directory);
  if (!segments) return segments.error();
  if (segments->empty()) return std::int64_t{0};
  const SegmentFile& last = segments->back();
  const Result<Batch> batch = read_last_batch(directory / fmt::format("{:020}", last.base_offset), last);
  if (!batch) return batch.error();
  return batch->bytes == 0 ? last.base_offset : batch->last_offset + 1;
}

Result<Batch> read_last_batch(const std::string& stem, const SegmentFile& segment) {
  File log(stem + ".log");
  File offsets(stem + ".index");
  Batch last;
  walk_batches(log, find_late_batch(log, offsets, segment), segment.bytes,
               [&](const Batch& batch) { last = batch; });
  if (log.failure()) return cannot_read(stem + ".log", log.failure());
  return last;
}

Result<void> read_batches(const std::string& stem, std::int64_t bytes,
                          const std::function<void(const Batch&)>& take) {
  File log(stem + ".log");
  if (log.missing())
    return cannot_read(stem + ".log", std::make_error_code(std::errc::no_such_file_or_directory));
  walk_batches(log, 0, bytes, take);
  if (log.failure()) return cannot_read(stem + ".log", log.failure());
  return {};
}

std::optional<LogName> parse_log_name(std::string_view name) {
  const bool live = !name.ends_with("-delete") && !name.ends_with("-future") && !name.ends_with("-stray");
  if (!live) name = name.substr(0, name.rfind('.'));
  const std::size_t dash = name.rfind('-');
  if (dash == std::string_view::npos || !is_topic_name(name.substr(0, dash))) return std::nullopt;
  const std::optional<std::int32_t> partition = to_integer<std::int32_t>(name.substr(dash + 1));
  if (!partition) return std::nullopt;
  return LogName{std::string(name.substr(0, dash)), *partition, live};
}

Result<std::vector<SegmentFile>> read_segments(const fs::path& directory,
                                               const std::vector<SegmentFile>& known) {
  Result<std::vector<SegmentFile>> segments = list_segments(directory);
  if (!segments) return segments;
  bool seen_data = false;
  for (SegmentFile& segment : *segments) {
    if (segment.bytes == 0) {
      segment.newest = segment.modified_ns / 1'000'000;
      continue;
    }
    const bool is_first = !std::exchange(seen_data, true);
    const auto old = std::ranges::lower_bound(known, segment.base_offset, {}, &SegmentFile::base_offset);
    // One that was the last has gained its final index entry since.
    const bool is_active = &segment == &segments->back();
    if (old != known.end() && old->base_offset == segment.base_offset && old->bytes == segment.bytes &&
        old->modified_ns == segment.modified_ns && old->first.has_value() == is_first &&
        (old + 1 == known.end()) == is_active) {
      segment = *old;
    } else if (const Result<void> read = read_times(directory, is_active, is_first, segment); !read) {
      return read.error();
    }
  }
  return segments;
}

}  // namespace topicconf::usage
