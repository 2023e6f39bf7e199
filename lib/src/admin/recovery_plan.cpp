#include "admin/recovery_plan.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include <topicconf/topic_name.h>

#include "fleet/asking.h"
#include "plan/handover.h"
#include "plan/recovery.h"
#include "tree/brokers.h"
#include "tree/counts.h"
#include "tree/failure.h"
#include "tree/identity.h"
#include "tree/view.h"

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

/// The reverts of topics that have lost nothing else. An agent that was merely cut off may have missed their
/// cancellation.
async::Task<Result<void>> add_missing_reverts(zk::Client& client, const Recovery& recovery,
                                              RecoveryPlan& plan) {
  if (recovery.stale_since && !plan.hands_over) co_return Result<void>();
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
    return !candidate.second.has_returned && std::ranges::binary_search(configs.names, candidate.first) &&
           std::ranges::binary_search(assignments.names, candidate.first);
  });
  co_return Result<void>();
}

}  // namespace

async::Task<Result<RecoveryPlan>> plan_recovery(const tree::Context& context, const Recovery& recovery,
                                                const WriteOptions& options) {
  zk::Client& client = context.client;
  const Result<plan::FoundTree> found = co_await find_tree(client, recovery);
  const Result<void> ours = found ? plan::check_cluster(context.site, recovery, *found) : found.error();
  if (!ours) co_return ours.error();
  Result<plan::CounterEvidence> counters =
      co_await tree::read_counter_evidence(client, recovery.remains.counts);
  if (!counters) co_return counters.error();
  if (recovery.cluster && !recovery.cluster->cluster_id.empty()) counters->kafka_has_run = true;
  const Result<void> begun = co_await tree::begin_read(client);
  if (!begun) co_return begun.error();
  std::map<std::string, plan::Candidate> candidates = plan::find_candidates(recovery);
  Result<void> done;
  if (!recovery.topics) done = co_await drop_whole_topics(client, candidates);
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
    return !view->topics.at(name).assignment.missing() && !candidates.at(name).has_returned;
  });
  const bool needs_agents =
      !names.empty() || !recovery.topics;  // For the logs, or for their brokers' defaults.
  if (names.size() > kMostNamedInQuestion) names.clear();
  Result<plan::ClusterReplicas> replicas = plan::ClusterReplicas();
  if (needs_agents) replicas = co_await fleet::gather_replicas(context, names, recovery.remains.brokers_seen);
  if (!replicas) co_return replicas.error();

  RecoveryPlan plan = plan::plan_recovery(*view, candidates, *replicas, *counters,
                                          recovery.topics.has_value(), options.force);
  plan.source = std::make_shared<const Recovery>(recovery);
  if (recovery.topics) co_return plan;
  if (view->policy_znode.missing()) plan.policy = recovery.remains.policy;
  done = co_await add_missing_defaults(client, recovery, *replicas, plan);
  plan::plan_handover(context.site, recovery, *found, plan);
  if (done) done = co_await add_missing_reverts(client, recovery, plan);
  if (!done) co_return done.error();
  co_return plan;
}

}  // namespace topicconf::admin
