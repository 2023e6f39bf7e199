#include "admin/recovery_plan.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include <topicconf/topic_name.h>

#include "admin/init.h"
#include "async/wait.h"
#include "fleet/asking.h"
#include "fleet/memory.h"
#include "plan/handover.h"
#include "plan/recovery.h"
#include "tree/brokers.h"
#include "tree/counts.h"
#include "tree/failure.h"
#include "tree/identity.h"
#include "tree/view.h"
#include "znode/policy.h"

namespace topicconf::admin {
namespace {

/// A longer list of topics costs more to send than every broker's whole answer.
constexpr std::size_t kMostNamedInQuestion = 100;

async::Task<Result<plan::FoundTree>> find_tree(zk::Client& client, const Recovery& recovery) {
  const std::optional<tree::TreeStat> seen = co_await tree::look_at_tree(client);
  if (!seen) co_return client.unreachable();
  plan::FoundTree found{seen->identity};
  if (!recovery.cluster || recovery.cluster->cluster_id == found.identity.cluster_id) co_return found;
  const Result<std::vector<BrokerInfo>> brokers = co_await tree::read_brokers(client);
  if (!brokers) co_return brokers.error();
  for (const BrokerInfo& broker : *brokers) found.registered.push_back(broker.id);
  zk::Reply topics = co_await client.send(zk::list(znode::kBrokerTopics));
  if (!topics.ok()) co_return tree::failure(client, topics, "read", znode::kBrokerTopics);
  found.topics = std::move(topics.names);
  co_return found;
}

/// The policy, and the reverts of topics that have lost nothing else.
async::Task<Result<void>> add_own_znodes(zk::Client& client, const Recovery& recovery, RecoveryPlan& plan) {
  const zk::Reply policy = co_await client.send(zk::stat(znode::kPolicy));
  const zk::Reply author = co_await client.send(zk::get(znode::kPolicyAuthor));
  if (!policy.answered() || !author.answered()) co_return client.unreachable();
  if (policy.missing() && znode::decode_policy_author(author).removed == 0)
    plan.policy = recovery.remains.policy;
  for (const auto& [topic, record] : recovery.remains.reverts) {
    if (!is_topic_name(topic)) continue;
    const zk::Reply stored = co_await client.send(zk::stat(znode::child_path(znode::kReverts, topic)));
    const zk::Reply assignment = co_await client.send(zk::stat(znode::assignment_path(topic)));
    if (!stored.answered() || !assignment.answered()) co_return client.unreachable();
    if (stored.missing() && assignment.ok()) plan.reverts.emplace(topic, record);
  }
  co_return Result<void>();
}

async::Task<Result<void>> add_missing_defaults(zk::Client& client, const Recovery& recovery,
                                               const plan::ClusterReplicas& replicas, RecoveryPlan& plan) {
  const AgentMemory& remains = recovery.remains;
  std::map<std::string, Settings> layers;
  for (const auto& [id, held] : replicas.brokers) layers[std::to_string(id)] = held.defaults;
  layers[znode::kDefaultEntity] = remains.cluster_defaults;
  if (remains.broker && !remains.broker_defaults.empty())
    layers[std::to_string(*remains.broker)] = remains.broker_defaults;
  const zk::Reply parent = co_await client.send(zk::stat(znode::kConfigBrokers));
  for (const auto& [id, reason] : replicas.silent) {
    // The parent is empty, and the agent out of sync, after a recursive delete.
    if (parent.stat.children > 0 || layers.contains(std::to_string(id)) ||
        std::ranges::none_of(recovery.cached, &TopicReport::stale))
      continue;
    plan.left_out.push_back(
        {"unknown-defaults", Problem::Level::kWarning, "",
         fmt::format("whether broker {} had defaults of its own is not known: {}", id, reason),
         "check its retention before it restarts"});
  }
  for (auto& [entity, values] : layers) {
    RecoveryPlan::Defaults layer{znode::child_path(znode::kConfigBrokers, entity), std::move(values)};
    const zk::Reply now = co_await client.send(zk::stat(layer.path));
    if (!now.answered()) co_return client.unreachable();
    if (now.missing() && !layer.values.empty()) plan.defaults.push_back(std::move(layer));
  }
  co_return Result<void>();
}

/// Somebody may have made the tree anew without the brokers' settings.
async::Task<Result<void>> note_lost_acl(zk::Client& client, RecoveryPlan& plan) {
  const Result<bool> open = co_await is_open(client);
  if (!open) co_return open.error();
  if (*open)
    plan.not_kept.emplace_back(
        "the znodes' own ACLs, as the new tree is open to all; run Kafka's zookeeper-security-migration.sh, "
        "and then `topicconf doctor --repair`");
  co_return Result<void>();
}

async::Task<Result<void>> add_all_but_topics(zk::Client& client, const Recovery& recovery,
                                             const plan::ClusterReplicas& replicas, bool is_lost,
                                             RecoveryPlan& plan) {
  Result<void> done = co_await add_missing_defaults(client, recovery, replicas, plan);
  // An agent that was merely cut off may have missed their removal.
  if (done && (!recovery.stale_since || is_lost)) done = co_await add_own_znodes(client, recovery, plan);
  if (done && is_lost && recovery.remains.is_closed) done = co_await note_lost_acl(client, plan);
  co_return done;
}

/// A recursive delete takes the partitions' states first, and may stop there.
async::Task<bool> find_lost_states(zk::Client& client, const std::string& topic, plan::Candidate& candidate) {
  if (candidate.layouts.empty()) co_return true;
  const TopicLayout& layout = candidate.layouts.back();
  const zk::Reply assignment = co_await client.send(zk::stat(znode::assignment_path(topic)));
  if (!assignment.ok() || assignment.stat.czxid != layout.czxid) co_return assignment.answered();
  std::set<std::string> lost;
  const auto look = [&](std::size_t i) -> async::Task<bool> {
    if (layout.partitions[i].leader_epoch < 0) co_return true;  // It may never have had one.
    for (std::string path = znode::state_path(topic, i); path != znode::assignment_path(topic);
         path = std::string(znode::parent_of(path))) {
      const zk::Reply znode = co_await client.send(zk::stat(path));
      if (!znode.missing()) co_return znode.answered();
      lost.insert(path);
    }
    co_return true;
  };
  const bool answered = co_await async::pipeline(client.loop(), layout.partitions.size(), look);
  candidate.lost_states.assign(lost.begin(), lost.end());
  co_return answered;
}

async::Task<Result<void>> find_lost_states(zk::Client& client,
                                           std::map<std::string, plan::Candidate>& candidates) {
  std::vector<std::pair<const std::string, plan::Candidate>*> all;
  all.reserve(candidates.size());
  for (auto& candidate : candidates) all.push_back(&candidate);
  const auto look = [&](std::size_t i) { return find_lost_states(client, all[i]->first, all[i]->second); };
  const bool answered = co_await async::pipeline(client.loop(), all.size(), look);
  co_return answered ? Result<void>() : client.unreachable();
}

/// Whether its logs matter, although it has an assignment.
bool is_in_doubt(const plan::Candidate& candidate) {
  return candidate.has_returned || candidate.in_lost_tree || !candidate.lost_states.empty();
}

/// Leaves out those that have both znodes, unless something is to be said of them, so that they are not read.
async::Task<Result<void>> drop_whole_topics(zk::Client& client,
                                            std::map<std::string, plan::Candidate>& candidates) {
  zk::Reply configs = co_await client.send(zk::list(znode::kConfigTopics));
  zk::Reply assignments = co_await client.send(zk::list(znode::kBrokerTopics));
  if (!configs.ok()) co_return tree::failure(client, configs, "read", znode::kConfigTopics);
  if (!assignments.ok()) co_return tree::failure(client, assignments, "read", znode::kBrokerTopics);
  std::ranges::sort(configs.names);
  std::ranges::sort(assignments.names);
  std::erase_if(candidates, [&](const auto& candidate) {
    return !is_in_doubt(candidate.second) && std::ranges::binary_search(configs.names, candidate.first) &&
           std::ranges::binary_search(assignments.names, candidate.first);
  });
  co_return Result<void>();
}

}  // namespace

async::Task<Result<RecoveryPlan>> plan_recovery(const tree::Context& context, const Recovery& recovery,
                                                const WriteOptions& options) {
  zk::Client& client = context.client;
  Result<plan::FoundTree> found = co_await find_tree(client, recovery);
  const Result<void> ours = found ? plan::check_cluster(context.site, recovery, *found) : found.error();
  if (!ours) co_return ours.error();
  const bool is_lost = plan::has_lost_tree(recovery, found->identity);
  if (is_lost && recovery.witnesses.empty()) {
    const Result<void> latest = co_await fleet::check_is_latest(context, recovery, found->identity);
    if (!latest) co_return latest.error();
  }
  Result<plan::CounterEvidence> counters =
      co_await tree::read_counter_evidence(client, recovery.remains.counts);
  if (!counters) co_return counters.error();
  if (recovery.cluster && !recovery.cluster->cluster_id.empty()) counters->kafka_has_run = true;
  const Result<void> begun = co_await tree::begin_read(client);
  if (!begun) co_return begun.error();
  std::map<std::string, plan::Candidate> candidates = plan::find_candidates(recovery, found->identity);
  Result<void> done = co_await find_lost_states(client, candidates);
  if (done && !recovery.topics) done = co_await drop_whole_topics(client, candidates);
  if (!done) co_return done.error();
  std::vector<std::string> names;
  names.reserve(candidates.size());
  for (const auto& [name, candidate] : candidates) names.push_back(name);
  if (const std::vector<std::string> idle = recovery.topics.value_or(TopicSelector()).unmatched(names);
      !idle.empty()) {
    co_return Error(ErrorCode::kNotFound, fmt::format("the agent remembers no topic '{}'", idle.front()),
                    "see `topicconf restore --list`, or ask another agent with --agent");
  }

  const Result<plan::ClusterView> view = co_await tree::read_cluster(context, names, false);
  if (!view) co_return view.error();
  std::erase_if(names, [&](const std::string& name) {
    return !view->topics.at(name).assignment.missing() && !is_in_doubt(candidates.at(name));
  });
  const bool needs_agents =
      !names.empty() || !recovery.topics;  // For the logs, or for their brokers' defaults.
  if (names.size() > kMostNamedInQuestion) names.clear();
  Result<plan::ClusterReplicas> replicas = plan::ClusterReplicas();
  if (needs_agents) replicas = co_await fleet::gather_replicas(context, names, recovery.remains.brokers_seen);
  if (!replicas) co_return replicas.error();
  for (const auto& [id, reason] : replicas->silent) found->silent.push_back(id);
  if (const Result<void> still = plan::check_cluster(context.site, recovery, *found); !still)
    co_return still.error();

  RecoveryPlan plan = plan::plan_recovery(*view, candidates, *replicas, *counters,
                                          recovery.topics.has_value(), options.force);
  plan.source = std::make_shared<const Recovery>(recovery);
  if (recovery.topics) co_return plan;
  done = co_await add_all_but_topics(client, recovery, *replicas, is_lost, plan);
  if (!done) co_return done.error();
  plan::plan_handover(context.site, recovery, *found, options.force && options.allow_data_loss, plan);
  co_return plan;
}

}  // namespace topicconf::admin
