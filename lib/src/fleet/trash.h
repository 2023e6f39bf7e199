// Talking to the guards about their trash.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "async/task.h"
#include "model/trash.h"
#include "plan/trash.h"
#include "zk/client.h"

namespace topicconf::fleet {

/// Has every running guard carry out its share of `orders`, and say what it then holds of `topics`, or with
/// none of all. Whoever does not answer within `patience` is named. Unless `only` is empty, it waits for no
/// others.
async::Task<Result<plan::ClusterTrash>> ask_guards(zk::Client& client, const std::vector<std::string>& topics,
                                                   const std::vector<model::TrashOrder>& orders,
                                                   async::Duration patience, const std::set<BrokerId>& only);

// For a guard's own agent; see GuardLink.
async::Task<std::optional<model::TopicFate>> read_fate(zk::Client& client, std::string topic);
async::Task<> tell_guards(zk::Client& client, std::vector<model::TrashOrder> orders);

}  // namespace topicconf::fleet
