#include "admin/reverts.h"

#include <fmt/core.h>

#include <topicconf/topic_name.h>

#include "admin/plan/temporary.h"
#include "base/text.h"
#include "tree/paths.h"
#include "tree/retry.h"
#include "tree/upkeep.h"

namespace topicconf::admin {
namespace {

Error no_revert(const Context& context, const std::string& topic) {
  return {ErrorCode::kNotFound, fmt::format("no revert is pending for {}", quote(topic)),
          "it may have been carried out; see " + context.cite(ShellCommand("topicconf reverts"))};
}

std::chrono::milliseconds time_here() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch());
}

}  // namespace

async::Task<Result<std::vector<Revert>>> list_reverts(const Context& context) {
  const Result<void> begun = co_await begin_read(context.client);
  if (!begun) co_return begun.error();
  const Result<tree::StoredReverts> records = co_await tree::read_reverts(context.client);
  if (!records) co_return records.error();
  std::vector<std::string> names;
  for (const auto& [name, stored] : *records) {
    if (stored.record) names.push_back(name);
  }
  const Result<tree::Topics> topics = co_await read_topics(context.client, *context.setup.catalogue, names);
  if (!topics) co_return topics.error();
  std::vector<Revert> reverts;
  for (const auto& [name, stored] : *records)
    reverts.push_back(stored.describe(time_here(), stored.record ? &topics->at(name) : nullptr));
  co_return reverts;
}

Write revert_write(const Context& context, const std::string& topic, const WriteOptions& options) {
  Write write{.topics = {topic}, .is_revert = true, .options = options};
  write.options.allow_unknown = write.options.is_rollback = true;
  write.options.reason =
      "revert of a temporary change, hastened" + (options.reason.empty() ? "" : ": " + options.reason);
  write.plan = [&context, &topic, used = write.options](const ClusterView& view) -> Result<Plan> {
    if (!view.reverts.contains(topic)) return no_revert(context, topic);
    const tree::StoredRevert& stored = view.reverts.at(topic);
    const tree::Topic& now = view.topics.at(topic);
    if (!stored.record) {
      const Problem damage =
          tree::describe_trouble(context.client, stored.describe({}), context.command_flags);
      return Error(ErrorCode::kBadData, damage.cause, damage.remedy);
    }
    Result<Plan> plan = Plan{.report = {.topics = {{.topic = topic}}}};
    if (stored.is_of(now)) {
      if (now.config.form != tree::ConfigForm::kJson)
        return Error(ErrorCode::kBadData, fmt::format("topic {}: its config is damaged or gone", topic),
                     "mend it first; see `topicconf doctor`");
      ClusterView without = view;
      without.reverts.clear();
      plan = plan_alter(context, without, {reverting_edit(topic, *stored.record, now.config.settings)}, used);
      if (!plan) return plan;
      if (plan->transaction.size() == 0)
        plan->transaction.require(tree::config_path(topic), now.config.znode.stat.version);
    }
    if (plan->transaction.announced().empty())
      warn(plan->report.topics.front(), "superseded",
           "nothing is put back, as the values or the topic have changed since");
    tree::put_revert(plan->transaction, stored, {});
    return plan;
  };
  return write;
}

async::Task<Result<Revert>> cancel_revert(const Context& context, const std::string& topic, bool dry_run) {
  zk::Client& client = context.client;
  // A damaged record may have any name.
  const std::string path = tree::child_path(tree::kReverts, topic);
  if (!zk::is_valid_path(path) || zk::parent_of(path) != tree::kReverts) co_return no_revert(context, topic);
  const auto attempt = [&]() -> async::Task<Result<Revert>> {
    const Result<void> begun = co_await begin_read(client);
    if (!begun) co_return begun.error();
    const zk::Reply found = co_await client.send(zk::get(path));
    if (!found.answered()) co_return client.unreachable();
    if (found.missing()) co_return no_revert(context, topic);
    tree::Transaction transaction;
    transaction.remove(path, found.ok() ? found.stat.version : zk::kAnyVersion);
    const Result<void> removed = co_await tree::commit_upkeep(client, transaction, tree::run_of(dry_run));
    if (removed) co_return tree::StoredRevert::decode(topic, found).describe(time_here());
    if (removed.error().code() != ErrorCode::kUnavailable) co_return removed.error();
    // If the record is gone at the next try, an agent may have carried it out instead.
    co_return Error(ErrorCode::kOutcomeUnknown, "outcome unknown: " + removed.error().cause(),
                    "look at `topicconf reverts`, and at the topic");
  };
  co_return co_await tree::retry(client, context.timeout, attempt);
}

}  // namespace topicconf::admin
