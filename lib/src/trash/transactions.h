// Keeps aborted and unfinished transactions hidden from `read_committed` in segments that come back. Kafka
// hides only what its indexes of aborts name. Before 2.4 it forgets a transaction whose records it deletes,
// and leaves it out of those. These functions read the header of every batch, and throw if they cannot.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace topicconf::trash {

/// A segment's files, in the trash or in a live log.
struct SegmentPlace {
  std::string stem{};
  std::int64_t base = 0;
  std::int64_t bytes = 0;
  bool is_held = false;
};

struct Transaction {
  enum class Outcome { kOpen, kCommitted, kAborted };

  std::int64_t producer = 0;
  std::int16_t producer_epoch = 0;
  std::int32_t coordinator_epoch = 0;
  std::int64_t first = 0;
  std::int64_t marker = 0;  ///< The offset of what ended it.
  Outcome outcome = Outcome::kOpen;
};

/// Those that begin before `end`, and are aborted or reach past it. `segments` are in order.
std::vector<Transaction> find_transactions(std::span<const SegmentPlace> segments, std::int64_t end);

/// Adds to the indexes of the held segments any abort that Kafka has left out. False if records of one lie in
/// a live segment before `end`, whose index is Kafka's to write.
bool index_aborts(std::span<const SegmentPlace> segments, const std::vector<Transaction>& found,
                  std::int64_t end);

/// Ends a new log at `end`, with a marker for each transaction that reaches past there, so that
/// none stays open. One that never ended is aborted. Returns the offset after those.
std::int64_t write_last_segments(const std::filesystem::path& folder, std::int64_t end,
                                 const std::vector<Transaction>& found, std::int32_t leader_epoch,
                                 std::int64_t time_ms);

}  // namespace topicconf::trash
