// The text of `topicconf restore`, as far as it is about lost znodes.
#pragma once

#include <string>
#include <vector>

#include <topicconf/cluster_info.h>
#include <topicconf/recovery.h>

namespace topicconf::cli {

void print_deleted(const AgentMemory& remains);
/// What a lost tree held, before there is a tree to plan on.
void print_lost_tree(const Recovery& memory, const std::vector<std::string>& missing);
void print_recovery(const ClusterInfo& cluster, const RecoveryPlan& plan);
std::string count_topics(const RecoveryPlan& plan);

}  // namespace topicconf::cli
