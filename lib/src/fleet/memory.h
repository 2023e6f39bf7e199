// Asking the agents what they remember, which works on a tree that they no longer follow too.
#pragma once

#include <string>
#include <vector>

#include <topicconf/recovery.h>

#include "async/task.h"
#include "tree/context.h"

namespace topicconf::fleet {

/// An agent whose memory is to be read.
struct Source {
  std::string agent;
  std::size_t weight = 0;  ///< As in znode::MemoryAnswer.
  bool was_closed = false;
  std::vector<BrokerId> witnesses{};  ///< As in Recovery.
  std::int64_t changes = 0;           ///< How far it has seen /config/changes count.
  std::chrono::milliseconds stale_for{};
};

/// The one that has followed `tree`, or what was there before it, for longest. It fails with kNotFound if
/// none answers.
async::Task<Result<Source>> choose_source(const tree::Context& context, const ClusterIdentity& tree);
/// Fails if an agent has followed the lost tree for longer than the one of `memory`, which was not chosen so.
async::Task<Result<void>> check_is_latest(const tree::Context& context, const Recovery& memory,
                                          const ClusterIdentity& tree);
/// Of `topics`, or with none of all.
async::Task<Result<Recovery>> read_memory(const tree::Context& context, const Source& source,
                                          const std::vector<std::string>& topics);

}  // namespace topicconf::fleet
