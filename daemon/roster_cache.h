// The roster is the one thing for which routes ask ZooKeeper at length, so their clients share the answers.
#pragma once

#include <chrono>

#include <topicconf/agent.h>

namespace topicconf::daemon {

/// Reads only when asked, and at most once a second. One thread at a time may call it, and may wait for
/// ZooKeeper.
class RosterCache {
 public:
  explicit RosterCache(const Agent& agent) : agent_(agent) {}

  const Result<Roster>& whole() { return renewed(whole_, &Agent::roster); }
  const Result<RosterSummary>& summary() { return renewed(summary_, &Agent::roster_summary); }

 private:
  using Clock = std::chrono::steady_clock;
  template <class T>
  struct Last {
    Result<T> answer = T();
    Clock::time_point read = Clock::time_point::min();
  };

  template <class T, class Read>
  const Result<T>& renewed(Last<T>& last, Read read) {
    if (Clock::now() < last.read + std::chrono::seconds(1)) return last.answer;
    last.answer = (agent_.*read)(std::chrono::seconds(3));
    last.read = Clock::now();  // After a failure too, or each client in the queue would wait in turn.
    return last.answer;
  }

  const Agent& agent_;
  Last<Roster> whole_;
  Last<RosterSummary> summary_;
};

}  // namespace topicconf::daemon
