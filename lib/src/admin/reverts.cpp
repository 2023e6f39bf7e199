#include "admin/reverts.h"

#include <fmt/core.h>

#include <topicconf/topic_name.h>

#include "base/text.h"
#include "plan/revert.h"
#include "plan/rollback.h"
#include "plan/temporary.h"
#include "tree/entries.h"
#include "tree/retry.h"
#include "tree/reverts.h"
#include "tree/upkeep.h"
#include "znode/paths.h"

namespace topicconf::admin {
namespace {

Error no_revert(const tree::Context& context, const std::string& topic) {
  return {ErrorCode::kNotFound, fmt::format("no revert is pending for {}", quote(topic)),
          "it may have been carried out; see " + context.site.cite(ShellCommand("topicconf reverts"))};
}

std::chrono::milliseconds time_here() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch());
}

}  // namespace

async::Task<Result<std::vector<Revert>>> list_reverts(const tree::Context& context) {
  const Result<void> begun = co_await tree::begin_read(context.client);
  if (!begun) co_return begun.error();
  const Result<znode::StoredReverts> records = co_await tree::read_reverts(context.client);
  if (!records) co_return records.error();
  std::vector<std::string> names;
  for (const auto& [name, stored] : *records) {
    if (stored.record) names.push_back(name);
  }
  const Result<znode::Topics> topics =
      co_await tree::read_topics(context.client, *context.setup.catalogue, names);
  if (!topics) co_return topics.error();
  std::vector<Revert> reverts;
  for (const auto& [name, stored] : *records)
    reverts.push_back(stored.describe(time_here(), stored.record ? &topics->at(name) : nullptr));
  co_return reverts;
}

Write revert_write(const tree::Context& context, const std::string& topic, const WriteOptions& options) {
  Write write{.topics = {topic}, .terms = {options, judge::Binding::kLosses}};
  write.terms.options.is_rollback = true;
  write.terms.options.reason =
      "revert of a temporary change, hastened" + (options.reason.empty() ? "" : ": " + options.reason);
  write.plan = [&context, &topic,
                force = options.force](const plan::ClusterView& view) -> Result<plan::Plan> {
    if (!view.reverts.contains(topic)) return no_revert(context, topic);
    const znode::StoredRevert& stored = view.reverts.at(topic);
    if (!stored.record) {
      const Problem damage = znode::describe_trouble(context.site, stored.describe({}));
      return Error(ErrorCode::kBadData, damage.cause, damage.remedy);
    }
    if (view.topics.at(topic).marked) return plan::pending_deletion(view, topic);
    Result<plan::Plan> plan = plan::plan_revert(view, topic, *stored.record, force);
    if (!plan) return plan.error().at("topic " + topic);
    return plan;
  };
  return write;
}

async::Task<Result<Revert>> cancel_revert(const tree::Context& context, const std::string& topic,
                                          bool dry_run) {
  zk::Client& client = context.client;
  // A damaged record may have any name.
  const std::string path = znode::child_path(znode::kReverts, topic);
  if (!zk::is_valid_path(path) || znode::parent_of(path) != znode::kReverts)
    co_return no_revert(context, topic);
  const auto attempt = [&]() -> async::Task<Result<Revert>> {
    const Result<void> begun = co_await tree::begin_read(client);
    if (!begun) co_return begun.error();
    const zk::Reply found = co_await client.send(zk::get(path));
    if (!found.answered()) co_return client.unreachable();
    if (found.missing()) co_return no_revert(context, topic);
    znode::Transaction transaction;
    znode::put_revert(transaction, {topic, found}, {});
    const Result<void> removed = co_await tree::commit_upkeep(client, transaction, tree::run_of(dry_run));
    if (removed) co_return znode::StoredRevert::decode(topic, found).describe(time_here());
    if (removed.error().code() != ErrorCode::kUnavailable) co_return removed.error();
    // If the record is gone at the next try, an agent may have carried it out instead.
    co_return Error(ErrorCode::kOutcomeUnknown, "outcome unknown: " + removed.error().cause(),
                    "look at `topicconf reverts`, and at the topic");
  };
  co_return co_await tree::retry(client, context.timeout, attempt);
}

async::Task<Result<RollbackPlan>> plan_rollback(const tree::Context& context, const Rollback& rollback,
                                                const WriteOptions& options) {
  const std::vector<std::string> names(1, rollback.topic);
  const Result<void> begun = co_await tree::begin_read(context.client, names);
  if (!begun) co_return begun.error();
  // Not through the fence: on a cluster that is migrating, the plan still tells what to do through a broker.
  const Result<judge::KnownBrokers> known = co_await tree::read_known_brokers(context);
  if (!known) co_return known.error();
  Result<znode::Topics> topics = co_await tree::read_topics(context.client, known->catalogue(), names);
  if (!topics) co_return topics.error();
  const Result<tree::EntriesByTopic> entries = co_await tree::find_entries(context.client, *topics);
  if (!entries) co_return entries.error();

  Result<RollbackPlan> plan =
      plan::plan_rollback(context.site, rollback, topics->at(rollback.topic).config,
                          entries->empty() ? znode::Announcement() : entries->begin()->second, options);
  if (plan) plan->undoes_cut = plan::undoes_cut(*known, rollback, plan->edit.set);
  co_return plan;
}

}  // namespace topicconf::admin
