// Sessions with a real ensemble. Name lookups and closes block, so they happen on other threads.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <topicconf/credentials.h>
#include <topicconf/ensemble.h>

#include "async/loop.h"
#include "zk/resolve.h"
#include "zk/session.h"

namespace topicconf::zk {

struct DialOptions {
  std::vector<Endpoint> servers;
  std::chrono::milliseconds session_timeout{};
  Credentials credentials;  ///< With kAuto, sessions are the C client's until `take_quicker`.
  /// Called afresh for each session.
  std::function<Result<std::vector<Address>>(const std::vector<Endpoint>&)> resolver = resolve;
};

/// Destroying the dialer waits until its sessions have closed. `loop` must outlive it.
std::unique_ptr<Dialer> make_dialer(async::Loop& loop, DialOptions options);

}  // namespace topicconf::zk
