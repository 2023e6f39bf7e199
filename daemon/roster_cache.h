// /v1/agents: the one route that asks ZooKeeper, so its clients share the answers.
#pragma once

#include <chrono>

#include <topicconf/agent.h>
#include <topicconf/report.h>

#include "daemon/http.h"

namespace topicconf::daemon {

/// Reads only when asked, and at most once in kLifetime however many ask. One thread at a time may call it.
class RosterCache {
 public:
  explicit RosterCache(const Agent& agent) : agent_(agent) {}

  /// May wait for ZooKeeper.
  Response get() {
    if (Clock::now() < expiry_) return last_;
    const Result<Roster> roster = agent_.roster(kTimeout);
    last_ =
        roster ? Response{.body = to_json(*roster) + "\n"} : error_response(503, roster.error().message());
    expiry_ = Clock::now() + kLifetime;  // Of a failure too, or each client in the queue would wait in turn.
    return last_;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds kLifetime{1};
  static constexpr std::chrono::seconds kTimeout{3};

  const Agent& agent_;
  Response last_;
  Clock::time_point expiry_ = Clock::time_point::min();
};

}  // namespace topicconf::daemon
