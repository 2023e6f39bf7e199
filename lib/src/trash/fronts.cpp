#include "trash/fronts.h"

#include <algorithm>
#include <fstream>
#include <functional>
#include <stdexcept>
#include <utility>

#include "trash/big_endian.h"
#include "usage/segment_files.h"

namespace topicconf::trash {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kBlockBytes = 1 << 20;

void for_each_batch(const Segment& segment, const std::function<void(const usage::Batch&)>& take) {
  if (const Result<void> read = usage::read_batches(segment.stem(), segment.bytes, take); !read)
    throw std::runtime_error(read.error().cause());
}

struct Indexes {
  std::string offsets;
  std::string times;
};

Indexes make_indexes(const Segment& front) {
  constexpr std::int64_t kIntervalBytes = 4096;
  Indexes indexes;
  std::int64_t position = 0;
  std::int64_t indexed = 0;
  std::int64_t newest = 0;
  std::string newest_entry;
  for_each_batch(front, [&](const usage::Batch& batch) {
    const auto offset = static_cast<std::int32_t>(batch.last_offset - front.base);
    if (batch.newest > newest) newest_entry = big_endian(newest = batch.newest, offset);
    if (position - indexed > kIntervalBytes) {
      indexes.offsets += big_endian(offset, static_cast<std::int32_t>(indexed = position));
      indexes.times += std::exchange(newest_entry, {});
    }
    position += batch.bytes;
  });
  indexes.times += newest_entry;  // Kafka takes the last entry for the segment's newest time.
  return indexes;
}

}  // namespace

Segment front_of(Segment segment, std::int64_t end) {
  if (end >= segment.end) return segment;
  std::int64_t bytes = 0;
  for_each_batch(segment,
                 [&](const usage::Batch& batch) { bytes += batch.last_offset < end ? batch.bytes : 0; });
  segment.whole_end = std::exchange(segment.end, end);
  segment.bytes = bytes;
  return segment;
}

void write_front(const Segment& front, const std::string& ending, const fs::path& file) {
  if (ending == ".index") return replace_file(file, make_indexes(front).offsets);
  if (ending == ".timeindex") return replace_file(file, make_indexes(front).times);
  if (ending != ".log") return void(fs::copy_file(front.stem() + ending, file));
  // The disk may have room for the front alone, so the rest is never copied.
  std::ifstream whole(front.stem() + ending, std::ios::binary);
  std::ofstream out(file, std::ios::binary);
  std::string block(kBlockBytes, '\0');
  for (std::int64_t left = front.bytes; left > 0 && whole && out; left -= kBlockBytes)
    out.write(block.data(), whole.read(block.data(), std::min(left, kBlockBytes)).gcount());
  out.close();
  if (!whole || !out)
    throw fs::filesystem_error("cannot copy", front.stem() + ending, file,
                               std::error_code(errno, std::generic_category()));
}

}  // namespace topicconf::trash
