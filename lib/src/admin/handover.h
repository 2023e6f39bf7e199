// What a recovery writes once the topics are back.
#pragma once

#include <topicconf/recovery.h>

#include "async/task.h"
#include "tree/context.h"

namespace topicconf::admin {

/// The reverts and the policy; and last the cluster's id, which lets brokers start, together with the word on
/// which the agents take the tree up. It is safe to repeat.
async::Task<Result<void>> hand_over(const tree::Context& context, const RecoveryPlan& plan,
                                    const WriteOptions& options);

/// Waits a little for the agents that the plan has heard from. Says so if some do not follow the tree by
/// then.
async::Task<std::optional<std::string>> await_handover(const tree::Context& context,
                                                       const RecoveryPlan& plan);

}  // namespace topicconf::admin
