#include "plan/handover.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/shell.h"
#include "plan/lost_topics.h"

namespace topicconf::plan {
namespace {

/// A broker that starts on a lost tree makes up an id. From Kafka 2.4 it then stops, and before that it
/// joins.
bool has_made_up_id(const Recovery& recovery, const FoundTree& tree) {
  if (!tree.registered.empty()) {
    return std::ranges::all_of(tree.registered, [&](BrokerId id) {
      return std::ranges::count(recovery.witnesses, id) > 0 && std::ranges::count(tree.silent, id) == 0;
    });
  }
  std::set<std::string_view> known;
  for (const TopicReport& topic : recovery.cached) known.insert(topic.topic);
  for (const DeletedTopic& topic : recovery.remains.topics) known.insert(topic.topic);
  return std::ranges::all_of(tree.topics, [&](const std::string& topic) { return known.contains(topic); });
}

std::string remembered_id(const Recovery& recovery) {
  return recovery.cluster.value_or(ClusterIdentity()).cluster_id;
}

}  // namespace

Result<void> check_cluster(const znode::Site& site, const Recovery& recovery, const FoundTree& tree) {
  const std::string wanted = remembered_id(recovery);
  const std::string& id = tree.identity.cluster_id;
  if (wanted.empty() || id == wanted) return {};
  if (!id.empty() && !has_made_up_id(recovery, tree)) {
    return Error(ErrorCode::kWrongCluster,
                 fmt::format("ZooKeeper holds cluster {}, but the agent's topics are from {}", id, wanted),
                 "check the address, and cluster.id in the brokers' meta.properties. Only if those have the "
                 "agent's id, delete /cluster/id with a ZooKeeper client, and restore again");
  }
  if (!recovery.topics) return {};
  return Error(ErrorCode::kRefused, "/cluster/id was lost too, and the brokers would not start without it",
               "first run " + site.cite(ShellCommand("topicconf restore --all")));
}

void plan_handover(const znode::Site& site, const Recovery& recovery, const FoundTree& tree, bool gives_up,
                   RecoveryPlan& plan) {
  // An agent that takes the tree up drops the topics that are not in it.
  const bool is_whole = gives_up || std::ranges::none_of(plan.left_out, [](const Problem& problem) {
                          return problem.level >= Problem::Level::kSerious;
                        });
  const bool is_lost = has_lost_tree(recovery, tree.identity);
  plan.hands_over = is_whole && is_lost;
  std::vector<BrokerId> unguarded = recovery.remains.brokers_seen;
  std::erase_if(unguarded,
                [&](BrokerId id) { return std::ranges::count(recovery.remains.guarded_brokers, id) > 0; });
  if (is_lost && !is_whole) {
    // A broker that is silent now may remember newer ones. Meanwhile each guard holds its own defaults.
    plan.policy.clear();
    plan.reverts.clear();
    if (unguarded.empty()) plan.defaults.clear();
    plan.left_out.push_back({"no-handover", Problem::Level::kSerious, "",
                             "the agents keep their memory, and take this tree up only once it is whole",
                             "restore again; or, to give up what is missing, add --force --allow-data-loss"});
  }
  const std::string wanted = remembered_id(recovery);
  if (wanted.empty() || wanted == tree.identity.cluster_id) return;
  if (is_whole || unguarded.empty()) {
    plan.cluster_id = wanted;
    plan.made_up_id = tree.identity.cluster_id;
    return;
  }
  plan.left_out.push_back(
      {"no-cluster-id", Problem::Level::kSerious, "",
       fmt::format(
           "/cluster/id comes back last: it lets broker {} start, which is not known to have the guard, "
           "and would run the missing topics on its defaults",
           fmt::join(unguarded, ", ")),
       "restore again; or, to start a broker all the same, run " +
           site.cite(ShellCommand("topicconf init").option("--cluster-id", wanted))});
}

}  // namespace topicconf::plan
