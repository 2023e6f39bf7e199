#include "trash/transactions.h"

#include <algorithm>
#include <map>
#include <stdexcept>

#include <boost/crc.hpp>
#include <boost/endian/conversion.hpp>

#include "base/read_file.h"
#include "trash/big_endian.h"
#include "trash/files.h"
#include "usage/segment_files.h"

namespace topicconf::trash {
namespace {

using Outcome = Transaction::Outcome;
using Part = usage::Batch::Part;

/// A version, the producer, the first offset, the marker's, and the first that was still open then.
constexpr std::size_t kIndexEntryBytes = 34;

/// Kafka stops its search at an entry whose last number is past what it reads, so ours must never stop it.
constexpr std::int64_t kNeverStable = -1;

std::string index_entry(const Transaction& aborted) {
  return big_endian(std::int16_t{0}, aborted.producer, aborted.first, aborted.marker, kNeverStable);
}

std::string read_index(const SegmentPlace& segment) {
  constexpr std::size_t kMostBytes = std::size_t{1} << 30U;
  const std::string file = segment.stem + ".txnindex";
  const Result<std::string> bytes =
      std::filesystem::exists(file) ? read_bytes(file, kMostBytes) : std::string();
  if (!bytes) throw std::runtime_error(bytes.error().cause());
  return *bytes;
}

/// A batch of the second format, with one control record.
std::string marker_batch(const Transaction& ended, std::int32_t leader_epoch, std::int64_t time_ms) {
  constexpr std::int16_t kTransactionalControl = 0x30;
  const std::int16_t type = ended.outcome == Outcome::kCommitted ? 1 : 0;
  // Its lengths are zigzag varints, and so twice what they stand for.
  const std::string record = big_endian(std::int8_t{32}, std::int8_t{0}, std::int8_t{0}, std::int8_t{0},
                                        std::int8_t{8}, std::int16_t{0}, type, std::int8_t{12},
                                        std::int16_t{0}, ended.coordinator_epoch, std::int8_t{0});
  const std::string checked =
      big_endian(kTransactionalControl, std::int32_t{0}, time_ms, time_ms, ended.producer,
                 ended.producer_epoch, std::int32_t{-1}, std::int32_t{1}) +
      record;
  boost::crc_optimal<32, 0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true> crc32c;
  crc32c.process_bytes(checked.data(), checked.size());
  const std::string rest =
      big_endian(leader_epoch, std::int8_t{2}, static_cast<std::uint32_t>(crc32c.checksum())) + checked;
  return big_endian(ended.marker, static_cast<std::int32_t>(rest.size())) + rest;
}

}  // namespace

std::vector<Transaction> find_transactions(std::span<const SegmentPlace> segments, std::int64_t end) {
  std::vector<Transaction> found;
  std::map<std::int64_t, Transaction> open;
  std::map<std::int64_t, std::int32_t> coordinators;
  const auto take = [&](const usage::Batch& batch) {
    if (batch.part == Part::kNone) return;
    if (batch.part == Part::kRecords) {
      if (batch.first_offset < end)
        open.try_emplace(batch.producer, Transaction{batch.producer, batch.producer_epoch,
                                                     coordinators[batch.producer], batch.first_offset});
      return;
    }
    coordinators[batch.producer] = batch.coordinator_epoch;
    auto ended = open.extract(batch.producer);
    if (ended.empty() || (batch.part == Part::kCommit && batch.first_offset < end)) return;
    ended.mapped().marker = batch.first_offset;
    ended.mapped().outcome = batch.part == Part::kAbort ? Outcome::kAborted : Outcome::kCommitted;
    found.push_back(ended.mapped());
  };
  for (const SegmentPlace& segment : segments) {
    if (segment.base >= end && open.empty()) break;
    if (const Result<void> read = usage::read_batches(segment.stem, segment.bytes, take); !read)
      throw std::runtime_error(read.error().cause());
  }
  for (const auto& [producer, transaction] : open) found.push_back(transaction);
  return found;
}

bool index_aborts(std::span<const SegmentPlace> segments, const std::vector<Transaction>& found,
                  std::int64_t end) {
  std::map<std::int64_t, std::int64_t> first_by_marker;
  for (const SegmentPlace& segment : segments) {
    const std::string index = read_index(segment);
    const auto* bytes = reinterpret_cast<const unsigned char*>(index.data());
    for (std::size_t at = 0; at + kIndexEntryBytes <= index.size(); at += kIndexEntryBytes) {
      // Those that we added lie before the marker's segment, and speak only for their own.
      if (segment.is_held && boost::endian::load_big_s64(bytes + at + 26) == kNeverStable) continue;
      first_by_marker[boost::endian::load_big_s64(bytes + at + 18)] =
          boost::endian::load_big_s64(bytes + at + 10);
    }
  }
  for (const Transaction& aborted : found) {
    const auto indexed = first_by_marker.find(aborted.marker);
    if (aborted.outcome != Outcome::kAborted ||
        (indexed != first_by_marker.end() && indexed->second <= aborted.first))
      continue;
    const auto after_first = std::ranges::upper_bound(segments, aborted.first, {}, &SegmentPlace::base);
    for (const SegmentPlace& segment : std::span(after_first - 1, segments.end())) {
      if (segment.base >= std::min(aborted.marker, end)) break;
      if (!segment.is_held) return false;
      const std::string index = read_index(segment);
      if (index.find(index_entry(aborted)) == std::string::npos)
        replace_file(segment.stem + ".txnindex", index_entry(aborted) + index);
    }
  }
  return true;
}

std::int64_t write_last_segments(const std::filesystem::path& folder, std::int64_t end,
                                 const std::vector<Transaction>& found, std::int32_t leader_epoch,
                                 std::int64_t time_ms) {
  std::string batches;
  std::string aborts;
  std::int64_t next = end;
  for (Transaction unfinished : found) {
    if (unfinished.outcome != Outcome::kOpen && unfinished.marker < end) continue;
    unfinished.marker = next++;
    batches += marker_batch(unfinished, leader_epoch, time_ms);
    if (unfinished.outcome != Outcome::kCommitted) aborts += index_entry(unfinished);
  }
  const auto write = [&](std::int64_t base, const std::string& log) {
    const std::string stem = live_stem(folder, base);
    // With no indexes, Kafka would read the whole log to make them.
    replace_file(stem + ".index", "");
    replace_file(stem + ".timeindex", "");
    replace_file(stem + ".log", log);
  };
  if (!aborts.empty()) replace_file(live_stem(folder, end) + ".txnindex", aborts);
  if (next > end) write(end, batches);
  // After a crash Kafka indexes the last segment anew, and would not know where these transactions began.
  write(next, "");
  return next;
}

}  // namespace topicconf::trash
