#include "plan/recovery_steps.h"

#include <algorithm>

#include <fmt/core.h>

#include "znode/codec/cluster_payloads.h"

namespace topicconf::plan {
namespace {

/// Each version of a state takes one more step of a transaction, of about this size besides the topic's name.
constexpr std::size_t kStepBytes = 100;
constexpr std::size_t kLargestTopic = znode::kMaxRequestBytes * 9 / 10;

/// Without the steps that raise the states' versions.
std::size_t weigh_znodes(const RecoveryPlan::Topic& topic) {
  constexpr std::size_t kPerPartition = 400;  // Two znodes' ACLs, the rest of their paths, and a state.
  return znode::encode_config(topic.change.config_after).size() +
         znode::encode_topic(topic.change.assignment_after).size() +
         topic.partitions.size() * (kPerPartition + 2 * topic.change.topic.size());
}

/// The highest version that the transaction which makes its states has room to give them.
std::int32_t highest_first_version(const RecoveryPlan::Topic& topic) {
  const std::size_t steps = (kLargestTopic - std::min(weigh_znodes(topic), kLargestTopic)) / 2 /
                            (kStepBytes + topic.change.topic.size());
  return static_cast<std::int32_t>(steps / std::max<std::size_t>(topic.partitions.size(), 1));
}

/// Left to itself, the controller would take every replica for in sync, and begin again at epoch 0.
void write_partitions(const RecoveryPlan::Topic& topic, znode::Transaction& transaction) {
  const std::string& name = topic.change.topic;
  const auto is_lost = [&](const std::string& path) {
    return topic.lost_states.empty() || std::ranges::binary_search(topic.lost_states, path);
  };
  const auto create = [&](const std::string& path) {
    if (is_lost(path)) transaction.create(path, std::nullopt);
  };
  if (topic.lost_states.empty()) {
    transaction.create(znode::assignment_path(name),
                       znode::encode_topic(topic.change.assignment_after, topic.topic_id));
    transaction.raise_fence();
  }
  if (!topic.partitions.empty()) create(znode::child_path(znode::assignment_path(name), "partitions"));
  const std::int32_t most = highest_first_version(topic);
  for (std::size_t i = 0; i < topic.partitions.size(); ++i) {
    const std::string path = znode::state_path(name, i);
    if (!is_lost(path)) continue;
    create(std::string(znode::parent_of(path)));
    const RecoveryPlan::Partition& partition = topic.partitions[i];
    const std::string state = znode::encode_state({partition.state, partition.leader_epoch});
    transaction.create(path, state);
    raise_version(path, state, 0, std::min(partition.version, most), transaction);
  }
}

}  // namespace

bool fits_one_transaction(const RecoveryPlan::Topic& topic) { return weigh_znodes(topic) <= kLargestTopic; }

std::size_t weigh_recovery(const RecoveryPlan::Topic& topic) {
  std::size_t bytes = weigh_znodes(topic);
  const std::int32_t most = highest_first_version(topic);
  for (const RecoveryPlan::Partition& partition : topic.partitions)
    bytes += static_cast<std::size_t>(std::min(partition.version, most)) *
             (kStepBytes + topic.change.topic.size());
  return bytes;
}

bool has_versions_left(const RecoveryPlan::Topic& topic) {
  return std::ranges::any_of(topic.partitions,
                             [most = highest_first_version(topic)](const RecoveryPlan::Partition& partition) {
                               return partition.version > most;
                             });
}

Result<Plan> plan_recovery_batch(const ClusterView& view, std::span<const RecoveryPlan::Topic> topics,
                                 bool elects) {
  Plan plan;
  for (const RecoveryPlan::Topic& topic : topics) {
    const std::string& name = topic.change.topic;
    const znode::Topic& now = view.topics.at(name);
    if (now.marked || now.config.znode.stat.mzxid != topic.config_zxid ||
        now.assignment.stat.czxid != topic.assignment_zxid)
      return changed_since_plan(name);
    plan.transaction.write_config(name, now.config.znode, znode::encode_config(topic.change.config_after));
    if (topic.change.action == TopicOutcome::Action::kCreated || !topic.lost_states.empty()) {
      write_partitions(topic, plan.transaction);
    } else if (now.assignment.ok()) {
      plan.transaction.require(znode::assignment_path(name));
    }
    plan.report.topics.push_back(topic.change);
  }
  // A controller reads states that it has not written only as it takes office.
  if (elects && !topics.back().partitions.empty() && view.has_controller)
    plan.transaction.remove(znode::kController);
  return plan;
}

void raise_version(const std::string& path, const std::string& state, std::int32_t from, std::int32_t to,
                   znode::Transaction& transaction) {
  for (std::int32_t version = from; version < to; ++version)
    transaction.set(path, version + 1 == to ? std::optional(state) : std::nullopt, version);
}

Error changed_since_plan(const std::string& topic) {
  return {ErrorCode::kRefused, fmt::format("conflict: topic {} was changed after it was planned", topic),
          "look at the plan again"};
}

}  // namespace topicconf::plan
