// The time on ZooKeeper's leader, which is the one clock that all agents share.
#pragma once

#include <chrono>
#include <optional>

#include "tree/upkeep.h"

namespace topicconf::tree {

class ServerClock {
 public:
  explicit ServerClock(zk::Client& client) : client_(client) {}

  /// The server's clock shows at least this. Until that has been read, it is this host's.
  [[nodiscard]] std::chrono::milliseconds now() const {
    using std::chrono::floor, std::chrono::milliseconds;
    if (!last_) return floor<milliseconds>(std::chrono::system_clock::now().time_since_epoch());
    return last_->time + floor<milliseconds>(client_.loop().now() - last_->seen);
  }

  async::Task<Result<void>> read() {
    const Result<std::chrono::milliseconds> time = co_await read_server_time(client_);
    if (!time) co_return time.error();
    last_ = {*time, client_.loop().now()};
    co_return Result<void>();
  }
  async::Task<Result<void>> read_if_old() {
    if (last_ && client_.loop().now() - last_->seen <= std::chrono::minutes(10)) co_return Result<void>();
    co_return co_await read();
  }
  /// A new session may be on another ensemble.
  void forget() { last_.reset(); }

 private:
  struct Reading {
    std::chrono::milliseconds time;
    async::Instant seen;
  };

  zk::Client& client_;
  std::optional<Reading> last_;
};

}  // namespace topicconf::tree
