#pragma once

#include <chrono>

#include <topicconf/result.h>

#include "async/task.h"
#include "async/wait.h"
#include "zk/client.h"

namespace topicconf::tree {

/// Whether trying again may cure it.
inline bool is_passing(const Error& error) {
  return error.code() == ErrorCode::kUnavailable || error.code() == ErrorCode::kConflict;
}

/// Awaits `attempt()`, which gives a Result, again and again while it fails so and `timeout` has not passed.
template <class Attempt>
auto retry(zk::Client& client, async::Duration timeout, Attempt attempt) -> decltype(attempt()) {
  constexpr async::Duration kLongestPause = std::chrono::milliseconds(200);
  async::Loop& loop = client.loop();
  async::Instant deadline = loop.now() + timeout;
  for (async::Duration pause = std::chrono::milliseconds(2);; pause = std::min(pause * 2, kLongestPause)) {
    const bool connected = co_await client.wait_connected(deadline - loop.now());
    if (!connected) co_return client.unreachable();
    const bool could_restart = client.may_restart_to_read();
    auto result = co_await attempt();
    // That is no fault, so it takes nothing from the time.
    if (could_restart && !client.may_restart_to_read()) deadline = loop.now() + timeout;
    if (result || !is_passing(result.error()) || loop.now() >= deadline) co_return result;
    co_await async::sleep(loop, loop.jittered(pause));
  }
}

}  // namespace topicconf::tree
