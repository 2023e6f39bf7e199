// The newest changes, in memory, as encoded records. The cache file only mirrors them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <topicconf/history.h>

namespace topicconf::store {

/// Any thread may call it.
class History {
 public:
  static constexpr std::size_t kMostBytes = std::size_t{16} << 20U;
  using Rows = std::vector<std::pair<std::uint64_t, std::string>>;

  explicit History(std::size_t limit) : limit_(limit) {}

  [[nodiscard]] bool enabled() const { return limit_ > 0; }
  /// Gives it the next id, unless it has one from the cache file.
  void add(HistoryEntry entry);
  /// Newest first.
  [[nodiscard]] std::vector<HistoryEntry> find(const HistoryQuery& query) const;

  /// The records after `id`, oldest first. `oldest` becomes the id of the oldest that is kept.
  Rows rows_after(std::uint64_t id, std::uint64_t& oldest) const;

 private:
  struct Kept {
    std::uint64_t id;
    std::string topic;
    std::string record;
  };

  const std::size_t limit_;
  mutable std::mutex mutex_;
  std::deque<Kept> kept_;
  std::size_t bytes_ = 0;
  std::uint64_t last_id_ = 0;
};

}  // namespace topicconf::store
