#include "admin/handover.h"

#include <set>

#include <fmt/format.h>

#include "admin/own_znode.h"
#include "tree/failure.h"
#include "tree/identity.h"
#include "tree/multi.h"
#include "tree/retry.h"
#include "tree/roster.h"
#include "tree/upkeep.h"
#include "znode/acl.h"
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

/// Those that were made to ask the agents, before it was known that the tree had an ACL, may have been left.
async::Task<Result<void>> close_own_parents(zk::Client& client) {
  const zk::Reply model = co_await client.send(zk::get_acl(znode::kConfigTopics));
  if (!model.ok()) co_return tree::failure(client, model, "read", znode::kConfigTopics);
  std::vector<std::string> paths;
  for (const char* path : {znode::kQuestions, znode::kAnswers, znode::kOwnRoot}) paths.emplace_back(path);
  if (!client.ensemble().chroot.empty()) paths.emplace_back("/");
  for (const std::string& path : paths) {
    const zk::Reply own = co_await client.send(zk::get_acl(path));
    if (!own.answered()) co_return client.unreachable();
    if (znode::is_masked(model.acl) || znode::excess_rights(own.acl, model.acl) == 0) continue;
    const Result<void> closed = co_await tree::commit_acl(client, path, model.acl);
    if (!closed) co_return closed;
  }
  co_return Result<void>();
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
  if (done && (plan.hands_over || !plan.cluster_id.empty())) done = co_await close_own_parents(client);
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

async::Task<std::optional<std::string>> await_handover(const tree::Context& context,
                                                       const RecoveryPlan& plan) {
  constexpr async::Duration kPatience = std::chrono::seconds(10);
  const auto look = [&]() -> async::Task<Result<void>> {
    const Result<Roster> roster = co_await tree::read_roster(context.client);
    if (!roster) co_return roster.error();
    std::set<std::string> awaited;
    for (const BrokerId id : plan.searched_brokers) awaited.insert(fmt::format("the agent of broker {}", id));
    if (plan.source && !plan.source->agent.empty()) awaited.insert("agent " + plan.source->agent);
    for (const RosterAgent& agent : roster->agents) {
      if (!agent.is_running() || !agent.lag || (agent.guard && agent.guard->refuses_tree)) continue;
      awaited.erase("agent " + agent.id);
      awaited.erase(fmt::format("the agent of broker {}", agent.record.broker_id.value_or(-1)));
    }
    if (awaited.empty()) co_return Result<void>();
    co_return Error(ErrorCode::kUnavailable,
                    fmt::format("it is not confirmed by {}", fmt::join(awaited, ", ")));
  };
  const Result<void> taken = co_await tree::retry(context.client, std::min(context.timeout, kPatience), look);
  if (taken) co_return std::nullopt;
  co_return fmt::format("the agents should take the tree up by themselves, but {}", taken.error().cause());
}

}  // namespace topicconf::admin
