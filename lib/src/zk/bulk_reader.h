// Reads many znodes: in multi-reads where the connection has them, and otherwise in a pipeline of gets.
//
// A server builds the whole reply to a multi-read in memory, however large, and a few hundred znodes of a
// megabyte would exhaust its heap. So the znodes are read in a scattered order, which makes those read so far
// a fair sample, and a request names no more of them than that sample can speak for.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

#include "async/task.h"
#include "zk/client.h"

namespace topicconf::zk {

/// So many znodes are safe in one multi-read, whatever their sizes.
inline constexpr std::size_t kBlindBatch = 8;

/// It remembers the sizes that it has seen, so use one for znodes of one kind.
class BulkReader {
 public:
  using PathOf = std::function<std::string(std::size_t index)>;
  using Take = std::function<void(std::size_t index, Reply reply)>;

  explicit BulkReader(Client& client) : client_(client) {}

  /// Hands each of `count` answers to `take` the moment that it arrives. False if some did not.
  async::Task<bool> read(std::size_t count, PathOf path_of, Take take);

 private:
  [[nodiscard]] std::size_t batch_size() const;
  async::Task<bool> read_batch(std::span<const std::size_t> indexes, const PathOf& path_of, const Take& take);
  async::Task<bool> read_singly(std::span<const std::size_t> indexes, const PathOf& path_of,
                                const Take& take);

  Client& client_;
  std::size_t znodes_seen_ = 0;
  std::size_t bytes_seen_ = 0;
};

}  // namespace topicconf::zk
