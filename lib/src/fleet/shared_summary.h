// What every agent wants of the roster at once. If each read all the records, a fleet's work would grow with
// its square. So the first to find /topicconf/summary too old reads them, and stores the result for the rest.
#pragma once

#include <optional>

#include <topicconf/roster.h>

#include "tree/server_clock.h"

namespace topicconf::fleet {

class SharedSummary {
 public:
  /// An agent that is not on the roster writes nothing, and so reads by itself.
  SharedSummary(zk::Client& client, bool is_member)
      : client_(client), clock_(client), is_member_(is_member) {}

  async::Task<Result<RosterSummary>> read();
  /// For a new session.
  void forget() {
    clock_.forget();
    own_.reset();
  }

 private:
  /// Nothing if this agent cannot take part.
  async::Task<std::optional<Result<RosterSummary>>> read_shared(async::Duration lifetime);
  async::Task<Result<RosterSummary>> read_alone();

  zk::Client& client_;
  tree::ServerClock clock_;
  const bool is_member_;
  /// The last that this agent read from the records, and when.
  std::optional<std::pair<RosterSummary, async::Instant>> own_;
};

}  // namespace topicconf::fleet
