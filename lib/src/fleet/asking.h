// Asking every agent for its history, or for what its broker holds.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <topicconf/history.h>

#include "async/task.h"
#include "model/replicas.h"
#include "plan/recovery_bars.h"
#include "tree/context.h"

namespace topicconf::fleet {

async::Task<Result<ClusterHistory>> gather_history(const tree::Context& context, const HistoryQuery& query);

/// As Admin::agent_history.
async::Task<Result<ClusterHistory>> ask_for_one_history(const tree::Context& context, HistoryQuery query,
                                                        const std::string& wanted);

/// Of `topics`, or with none of all.
async::Task<Result<plan::ClusterReplicas>> gather_replicas(const tree::Context& context,
                                                           const std::vector<std::string>& topics,
                                                           const std::vector<BrokerId>& expected);

}  // namespace topicconf::fleet
