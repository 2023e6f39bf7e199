// A client of a real ensemble.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include <topicconf/credentials.h>
#include <topicconf/ensemble.h>
#include <topicconf/result.h>

#include "async/loop.h"
#include "zk/client.h"

namespace topicconf::zk {

/// Checks the last two arguments of `connect`. The error never quotes the credentials.
Result<void> check_session(std::chrono::milliseconds session_timeout, const Credentials& credentials);

/// Returns at once; the client connects as `loop` runs.
std::unique_ptr<Client> connect(async::Loop& loop, const Ensemble& ensemble,
                                std::chrono::milliseconds session_timeout, const Credentials& credentials,
                                Work work = Work::kFewZnodes);

}  // namespace topicconf::zk
