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
};

/// The one that has followed `tree`, or what was there before it, for longest. It fails with kNotFound if
/// none answers.
async::Task<Result<Source>> choose_source(const tree::Context& context, const ClusterIdentity& tree);
/// Of `topics`, or with none of all.
async::Task<Result<Recovery>> read_memory(const tree::Context& context, const Source& source,
                                          const std::vector<std::string>& topics);

}  // namespace topicconf::fleet
