#include "admin/handover.h"

#include "admin/own_znode.h"
#include "tree/failure.h"
#include "tree/identity.h"
#include "tree/multi.h"
#include "tree/upkeep.h"
#include "znode/codec/cluster_payloads.h"
#include "znode/codec/config_payload.h"
#include "znode/codec/memory.h"
#include "znode/paths.h"
#include "znode/reverts.h"

namespace topicconf::admin {
namespace {

/// It is for the topic's new znode, and for those of its keys that still have their temporary values.
async::Task<Result<void>> recover_revert(zk::Client& client, const std::string& topic,
                                         const std::string& text) {
  Result<znode::RevertRecord> record = znode::decode_revert(topic, text, 0);
  if (!record) co_return record.error();
  const zk::Reply stored = co_await client.send(zk::get(znode::child_path(znode::kReverts, topic)));
  const zk::Reply config = co_await client.send(zk::get(znode::config_path(topic)));
  const zk::Reply assignment = co_await client.send(zk::stat(znode::assignment_path(topic)));
  if (!config.ok()) co_return tree::failure(client, config, "read", znode::config_path(topic));
  if (!assignment.ok()) co_return tree::failure(client, assignment, "read", znode::assignment_path(topic));
  const znode::StoredRevert seen = znode::StoredRevert::decode(topic, stored);
  if (seen.record && seen.record->topic_czxid == assignment.stat.czxid) co_return Result<void>();
  const Settings overrides = znode::plain_config(config.data).value_or(Settings());
  std::erase_if(record->keys, [&](const auto& key) {
    return znode::find_override(overrides, key.first) != key.second.temporary;
  });
  record->topic_czxid = assignment.stat.czxid;
  record->config_only = false;
  znode::Transaction transaction;
  transaction.require(znode::config_path(topic), config.stat.version);
  znode::put_revert(transaction, seen, *record);
  co_return co_await tree::commit_upkeep(client, transaction);
}

async::Task<Result<void>> name_tree(zk::Client& client, const RecoveryPlan& plan) {
  const Result<znode::Fence> fence = co_await tree::read_fence(client);
  if (!fence) co_return fence.error();
  std::optional<tree::TreeStat> seen = co_await tree::look_at_tree(client);
  const std::string parent(znode::parent_of(znode::kClusterId));
  const zk::Reply cluster = co_await client.send(zk::stat(parent));
  const zk::Reply mark = co_await client.send(zk::stat(znode::kRestored));
  if (!seen || !cluster.answered() || !mark.answered()) co_return client.unreachable();
  znode::Transaction transaction;
  if (!plan.cluster_id.empty()) {
    // The root may be open to all where Kafka's znodes are not.
    if (cluster.missing())
      transaction.create(parent, std::nullopt, zk::Mode::kPersistent,
                         fence->parents.at(znode::kConfigTopics).acl);
    const std::string id = znode::encode_cluster_id(seen->identity.cluster_id = plan.cluster_id);
    seen->id.missing() ? transaction.create(znode::kClusterId, id, zk::Mode::kPersistent,
                                            fence->parents.at(znode::kConfigTopics).acl)
                       : transaction.set(znode::kClusterId, id, seen->id.stat.version);
  }
  if (plan.hands_over && plan.source)
    transaction.put(znode::kRestored, mark, znode::encode_handover({plan.source->cluster, seen->identity}));
  const tree::Signature nobody;
  co_return co_await tree::commit(client, transaction, *fence, nobody);
}

}  // namespace

async::Task<Result<void>> hand_over(const tree::Context& context, const RecoveryPlan& plan,
                                    const WriteOptions& options) {
  zk::Client& client = context.client;
  Result<void> done;
  if (!plan.reverts.empty() || plan.hands_over) done = co_await tree::ensure_shared_parents(client);
  for (const auto& [topic, record] : plan.reverts) {
    if (done) done = co_await recover_revert(client, topic, record);
  }
  if (!done) co_return done;
  const zk::Reply policy = co_await client.send(zk::stat(znode::kPolicy));
  if (!policy.answered()) co_return client.unreachable();
  if (!plan.policy.empty() && policy.missing()) {
    const OwnZnode wanted{znode::kPolicy, plan.policy, model::PolicyAuthor{options.author, options.reason}};
    const Result<PolicyChange> stored = co_await replace_own_znode(context, wanted, false);
    if (!stored) co_return stored.error();
  }
  if (plan.cluster_id.empty() && !plan.hands_over) co_return done;
  co_return co_await name_tree(client, plan);
}

}  // namespace topicconf::admin
