// A client of a real ensemble.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include <topicconf/ensemble.h>
#include <topicconf/result.h>

#include "async/loop.h"
#include "zk/client.h"

namespace topicconf::zk {

/// Checks the last two arguments of `connect`. The error never quotes the credentials.
Result<void> check_session(std::chrono::milliseconds session_timeout, std::string_view digest);

/// Returns at once; the client connects as `loop` runs. `digest` is `user:password`, or empty.
std::unique_ptr<Client> connect(async::Loop& loop, const Ensemble& ensemble,
                                std::chrono::milliseconds session_timeout, const std::string& digest);

}  // namespace topicconf::zk
