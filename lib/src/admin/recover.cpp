#include "admin/recover.h"

#include <algorithm>

#include <fmt/format.h>

#include "admin/batches.h"
#include "admin/handover.h"
#include "admin/recovery_plan.h"
#include "admin/write.h"
#include "judge/losses.h"
#include "plan/recovery.h"
#include "plan/recovery_steps.h"
#include "tree/counters.h"
#include "tree/failure.h"
#include "tree/multi.h"
#include "tree/retry.h"
#include "znode/paths.h"

namespace topicconf::admin {
namespace {

async::Task<Result<WriteReport>> recover_batch(const tree::Context& context,
                                               std::span<const RecoveryPlan::Topic> topics, bool elects,
                                               const WriteOptions& options) {
  Write write{.terms = {options, judge::Binding::kNothing}};
  for (const RecoveryPlan::Topic& topic : topics) write.topics.push_back(topic.change.topic);
  write.plan = [&](const plan::ClusterView& view) { return plan::plan_recovery_batch(view, topics, elects); };
  co_return co_await commit(context, write);
}

/// For a state whose version did not fit in the transaction that made it. The controller in office may have
/// written it since, and told the brokers, who then heed the new version only with a new epoch.
async::Task<Result<void>> finish_version(zk::Client& client, const std::string& path, std::int32_t version) {
  constexpr std::int32_t kMostSteps = 1000;
  for (;;) {
    const zk::Reply znode = co_await client.send(zk::get(path));
    if (!znode.ok()) co_return tree::failure(client, znode, "read", path);
    Result<znode::StateNode> state = znode::decode_state(znode.data);
    if (!state) co_return state.error().at(client.full_path(path));
    if (znode.stat.version >= version) co_return Result<void>();
    ++state->leader_epoch;
    znode::Transaction transaction;
    plan::raise_version(path, znode::encode_state(*state), znode.stat.version,
                        std::min(version, znode.stat.version + kMostSteps), transaction);
    const Result<void> raised = co_await tree::commit_upkeep(client, transaction);
    if (!raised) co_return raised;
  }
}

async::Task<Result<void>> finish_versions(const tree::Context& context, const RecoveryPlan& plan) {
  for (const RecoveryPlan::Topic& topic : plan.topics) {
    for (std::size_t i = plan::has_versions_left(topic) ? topic.partitions.size() : 0; i-- > 0;) {
      const std::string path = znode::state_path(topic.change.topic, i);
      const auto attempt = [&] { return finish_version(context.client, path, topic.partitions[i].version); };
      const Result<void> done = co_await tree::retry(context.client, context.timeout, attempt);
      if (!done) co_return done;
    }
  }
  co_return Result<void>();
}

/// A plan may have waited at a prompt, while replicas moved on and brokers started.
async::Task<Result<void>> ask_again(const tree::Context& context, const RecoveryPlan& plan) {
  const WriteOptions options{.force = plan.forced};
  const Result<RecoveryPlan> fresh = co_await plan_recovery(context, *plan.source, options);
  if (!fresh) co_return fresh.error();
  std::map<std::string, const RecoveryPlan::Topic*> now;
  for (const RecoveryPlan::Topic& topic : fresh->topics) now[topic.change.topic] = &topic;
  const auto still_holds = [](const RecoveryPlan::Partition& planned, const RecoveryPlan::Partition& found) {
    return planned.state == found.state && planned.leader_epoch >= found.leader_epoch &&
           planned.version >= found.version;
  };
  for (const RecoveryPlan::Topic& topic : plan.topics) {
    const RecoveryPlan::Topic* found = now[topic.change.topic];
    if (topic.partitions.empty()) continue;
    if (found == nullptr) co_return plan::changed_since_plan(topic.change.topic);
    if (found->change.assignment_after != topic.change.assignment_after ||
        found->change.problems.size() > topic.change.problems.size() ||
        !std::ranges::equal(topic.partitions, found->partitions, still_holds))
      co_return Error(ErrorCode::kRefused,
                      fmt::format("conflict: the replicas of topic {} have moved on since it was planned, "
                                  "and nothing was written",
                                  topic.change.topic),
                      "restore again");
  }
  co_return Result<void>();
}

async::Task<Result<void>> elect_controller(zk::Client& client) {
  const Result<znode::Fence> fence = co_await tree::read_fence(client);
  if (!fence) co_return fence.error();
  if (!fence->has_controller) co_return Result<void>();
  znode::Transaction transaction;
  transaction.remove(znode::kController);
  const tree::Signature nobody;
  co_return co_await tree::commit(client, transaction, *fence, nobody);
}

/// With no entry: running brokers still have these, and one would make them drop their other dynamic
/// settings.
async::Task<Result<void>> recover_defaults(zk::Client& client, const RecoveryPlan::Defaults& layer,
                                           bool dry_run) {
  const Result<znode::Fence> fence = co_await tree::read_fence(client);
  if (!fence) co_return fence.error();
  const zk::Reply now = co_await client.send(zk::get(layer.path));
  if (!now.answered()) co_return client.unreachable();
  const std::string data = znode::encode_config(layer.values);
  if (now.ok() && now.data == data) co_return Result<void>();
  if (!now.missing())
    co_return Error(ErrorCode::kRefused,
                    fmt::format("conflict: {} was made after it was planned", client.full_path(layer.path)),
                    "look at the plan again");
  znode::Transaction transaction;
  transaction.create(layer.path, data);
  const tree::Signature nobody;
  co_return co_await tree::commit(client, transaction, *fence, nobody, tree::run_of(dry_run));
}

/// A config that may be out of date may keep less than the one that was lost. `force` has accepted that.
Result<void> check_consent(const RecoveryPlan& plan, const WriteOptions& options) {
  for (const RecoveryPlan::Topic& topic : plan.topics) {
    if (options.dry_run || plan.forced || !topic.change.deletes_data ||
        judge::has_consent(options, topic.change))
      continue;
    return Error(ErrorCode::kPolicyViolation,
                 fmt::format("this needs consent: the last known config of topic {} may keep less than the "
                             "one that was lost",
                             topic.change.topic),
                 "nothing was written");
  }
  return {};
}

/// All that must be so before the first topic is back.
async::Task<Result<void>> prepare_recovery(const tree::Context& context, const RecoveryPlan& plan,
                                           bool dry_run) {
  Result<void> done;
  if (!dry_run && plan.source && !plan.topics.empty() && !plan.topics.back().partitions.empty())
    done = co_await ask_again(context, plan);
  if (done && !dry_run) done = co_await tree::raise_counters(context.client, plan.counters);
  for (const RecoveryPlan::Defaults& layer : plan.defaults) {
    if (done) done = co_await recover_defaults(context.client, layer, dry_run);
  }
  co_return done;
}

async::Task<Result<WriteReport>> recover_topics(const tree::Context& context, const RecoveryPlan& plan,
                                                const WriteOptions& options, const Progress& progress) {
  const bool elects_later = !options.dry_run && std::ranges::any_of(plan.topics, plan::has_versions_left);
  const auto weigh = [&](std::size_t i) { return plan::weigh_recovery(plan.topics[i]); };
  const auto write = [&](std::size_t first, std::size_t count) {
    return recover_batch(context, std::span(plan.topics).subspan(first, count),
                         !elects_later && first + count == plan.topics.size(), options);
  };
  bool has_states = false;
  const Progress follow = [&](std::size_t done, std::size_t total) {
    has_states = !options.dry_run && !plan.topics[done - 1].partitions.empty();
    if (progress) progress(done, total);
  };
  const Batching batching{.total = plan.topics.size(), .weigh = weigh, .write = write, .progress = follow};
  Result<WriteReport> report = co_await commit_batches(options, batching);
  if (!has_states || (report && !elects_later)) co_return report;
  const Result<void> finished = co_await finish_versions(context, plan);
  if (report && !finished) report = finished.error();
  const auto elect = [&] { return elect_controller(context.client); };
  const Result<void> elected = co_await tree::retry(context.client, context.timeout, elect);
  if (report && elected) co_return report;
  if (report) report = elected.error();
  co_return Error(report.error().code(), report.error().cause(),
                  report.error().remedy() + (elected ? "; then restart the brokers, one at a time"
                                                     : "; then restart the brokers, the controller first"));
}

}  // namespace

async::Task<Result<WriteReport>> recover(const tree::Context& context, const RecoveryPlan& plan,
                                         const WriteOptions& options, const Progress& progress) {
  if (const Result<void> agreed = check_consent(plan, options); !agreed) co_return agreed.error();
  const auto prepare = [&] { return prepare_recovery(context, plan, options.dry_run); };
  const Result<void> prepared = co_await tree::retry(context.client, context.timeout, prepare);
  if (!prepared) co_return prepared.error();
  WriteOptions signed_options = options;
  signed_options.reason = options.reason.empty() ? "restored" : "restored: " + options.reason;
  Result<WriteReport> report = co_await recover_topics(context, plan, signed_options, progress);
  if (!report || options.dry_run || !plan.has_more_than_topics()) co_return report;
  const auto finish = [&] { return hand_over(context, plan, signed_options); };
  const Result<void> finished = co_await tree::retry(context.client, context.timeout, finish);
  if (!finished) co_return finished.error().at("the topics are back, and the same command takes up the rest");
  report->written = true;
  std::optional<std::string> doubt;
  if (plan.hands_over) doubt = co_await await_handover(context, plan);
  report->unconfirmed = doubt.value_or("");
  co_return report;
}

}  // namespace topicconf::admin
