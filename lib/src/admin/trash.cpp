#include "admin/trash.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "admin/recover.h"
#include "admin/write.h"
#include "async/wait.h"
#include "fleet/trash.h"
#include "plan/records_progress.h"
#include "tree/retry.h"
#include "tree/view.h"
#include "znode/paths.h"

namespace topicconf::admin {
namespace {

using Order = model::TrashOrder;

constexpr async::Duration kPause = std::chrono::milliseconds(50);
const std::set<BrokerId> kEveryGuard;

/// So that a guard which hangs elsewhere holds up nothing.
std::set<BrokerId> guards_in(const plan::Records& records) {
  std::set<BrokerId> brokers;
  for (const RecordsPlan::Partition& partition : records.plan.partitions) {
    for (const RecordsPlan::Replica& replica : partition.replicas) {
      if (records.answered.contains(replica.broker)) brokers.insert(replica.broker);
    }
  }
  return brokers;
}

/// The judge of a new topic's name, replicas and config. It writes nothing.
async::Task<Result<void>> check_new_topic(const tree::Context& context, const TopicOutcome& change,
                                          WriteOptions options) {
  const std::vector<NewTopic> topics(1, NewTopic{.name = change.topic,
                                                 .assignment = change.assignment_after,
                                                 .config = change.config_after,
                                                 .take_defaults = false});
  options.dry_run = options.allow_unknown = true;  // The topic that they come from has held these keys.
  const Write write = create_write(topics, options);
  const Result<WriteReport> report = co_await commit(context, write);
  co_return report ? Result<void>() : report.error();
}

async::Task<Result<plan::Records>> find_records(const tree::Context& context, const RecordsRequest& request,
                                                const WriteOptions& options) {
  std::vector<std::string> names(1, request.topic);
  if (!request.as.empty() && request.as != request.topic) names.push_back(request.as);
  const Result<void> begun = co_await tree::begin_read(context.client, names);
  if (!begun) co_return begun.error();
  const Result<znode::Topics> topics =
      co_await tree::read_topics(context.client, *context.setup.catalogue, names);
  if (!topics) co_return topics.error();
  const std::vector<Order> none;
  const Result<plan::ClusterTrash> trash =
      co_await fleet::ask_guards(context.client, names, none, context.timeout, kEveryGuard);
  if (!trash) co_return trash.error();
  Result<plan::Records> records = plan::plan_records(context.site, request, *topics, *trash);
  if (!records || !records->plan.creates) co_return records;
  records->topic.config_zxid = topics->at(records->plan.target).config.znode.stat.mzxid;
  // No rule stands in the way of undoing a deletion.
  if (names.size() == 1) co_return records;
  const Result<void> allowed = co_await check_new_topic(context, records->topic.change, options);
  if (!allowed) co_return allowed.error();
  co_return records;
}

Result<void> check_staged(const plan::Records& records, const Result<plan::ClusterTrash>& trash) {
  if (!trash) return trash.error();
  for (const Order& order : records.staging) {
    const BrokerId broker = order.broker.value_or(-1);
    std::string cause = trash->why_absent(broker);
    if (cause.empty() && !trash->brokers.at(broker).failures.empty())
      cause = trash->brokers.at(broker).failures.front().cause;
    if (!cause.empty())
      return Error(ErrorCode::kRefused,
                   fmt::format("topic {} was not made, as broker {} could not prepare its logs: {}",
                               records.plan.target, broker, cause),
                   "the trash still holds the records, so mend that and run this again");
  }
  return {};
}

/// The logs are there before the topic is, so no client ever finds it empty.
async::Task<Result<void>> make_topic(const tree::Context& context, const plan::Records& records,
                                     const WriteOptions& options, async::Duration patience) {
  const std::vector<std::string> names(1, records.plan.target);
  const std::set<BrokerId> guards = guards_in(records);
  const Result<plan::ClusterTrash> staged =
      co_await fleet::ask_guards(context.client, names, records.staging, patience, guards);
  Result<void> done = check_staged(records, staged);
  if (done) {
    RecoveryPlan znodes;
    znodes.topics.push_back(records.topic);
    const Progress unwatched;
    const Result<WriteReport> written = co_await recover(context, znodes, options, unwatched);
    if (!written) done = written.error();
  }
  if (done || done.error().code() == ErrorCode::kOutcomeUnknown) co_return done;
  // Another run of this may have made the topic from the same folders.
  const zk::Reply made = co_await context.client.send(zk::stat(znode::assignment_path(records.plan.target)));
  if (!made.missing()) co_return done;
  std::vector<Order> undo = records.staging;
  for (Order& order : undo) order.kind = Order::Kind::kUnstage;
  std::ignore = co_await fleet::ask_guards(context.client, names, undo, context.timeout, guards);
  co_return done;
}

async::Task<RecordsPlan> put_back(const tree::Context& context, plan::Records records,
                                  async::Duration patience) {
  async::Loop& loop = context.client.loop();
  const async::Instant deadline = loop.now() + patience;
  const std::vector<std::string> names(1, records.plan.target);
  const std::set<BrokerId> guards = guards_in(records);
  plan::RecordsProgress progress(std::move(records));
  // It ends on a look that came with no order, as a follower may yet act on an older word of its leader's.
  std::vector<Order> orders;
  for (bool is_settled = false; !is_settled && loop.now() < deadline;) {
    const async::Duration limit =
        orders.empty() ? context.timeout : std::max(context.timeout, deadline - loop.now());
    const auto ask = [&] { return fleet::ask_guards(context.client, names, orders, limit, guards); };
    const Result<plan::ClusterTrash> trash = co_await tree::retry(context.client, context.timeout, ask);
    plan::ClusterTrash unheard;
    for (const BrokerId broker : guards) unheard.silent[broker] = trash ? "" : trash.error().cause();
    const std::optional<std::vector<Order>> next = progress.advance(trash ? *trash : unheard);
    is_settled = !next && orders.empty();
    orders = next.value_or(std::vector<Order>());
    if (!is_settled) co_await async::sleep(loop, kPause);
  }
  // What this misses goes when its time is up.
  orders = progress.releases();
  if (!orders.empty())
    std::ignore = co_await fleet::ask_guards(context.client, names, orders, context.timeout, guards);
  co_return progress.plan();
}

/// Gives one of `topics` that Kafka is still deleting after the timeout; empty if there is none.
async::Task<Result<std::string>> wait_for_deletions(const tree::Context& context,
                                                    const std::vector<std::string>& topics) {
  async::Loop& loop = context.client.loop();
  const async::Instant deadline = loop.now() + context.timeout;
  const Result<void> begun = co_await tree::begin_read(context.client);
  if (!begun) co_return begun.error();
  while (true) {
    const Result<znode::Topics> stored =
        co_await tree::read_topics(context.client, *context.setup.catalogue, topics);
    if (!stored) co_return stored.error();
    const auto marked =
        std::ranges::find_if(topics, [&](const std::string& name) { return stored->at(name).marked; });
    if (marked == topics.end()) co_return std::string();
    if (loop.now() >= deadline) co_return *marked;
    co_await async::sleep(loop, kPause);
  }
}

bool loses_more(const RecordsPlan& now, const RecordsPlan& shown) {
  const auto losses = [](const RecordsPlan& plan) {
    return std::ranges::count(plan.left_out, Problem::Level::kWarning, &Problem::level);
  };
  return now.creates && (!shown.creates || losses(now) > losses(shown));
}

}  // namespace

async::Task<Result<TrashReport>> list_trash(const tree::Context& context, const TopicSelector& topics) {
  const std::vector<std::string> all;
  const std::vector<Order> none;
  const Result<plan::ClusterTrash> trash =
      co_await fleet::ask_guards(context.client, all, none, context.timeout, kEveryGuard);
  if (!trash) co_return trash.error();
  co_return plan::report_trash(*trash, topics);
}

async::Task<Result<TrashReport>> empty_trash(const tree::Context& context,
                                             const std::vector<std::string>& topics) {
  const Result<void> legal = plan::check_names(topics);
  if (!legal) co_return legal.error();
  const Result<std::string> undeleted = co_await wait_for_deletions(context, topics);
  if (!undeleted) co_return undeleted.error();
  const std::vector<std::string> all;
  std::vector<Order> orders;
  orders.reserve(topics.size());
  for (const std::string& topic : topics) orders.push_back({Order::Kind::kEmpty, topic});
  const Result<plan::ClusterTrash> trash =
      co_await fleet::ask_guards(context.client, all, orders, context.timeout, kEveryGuard);
  if (!trash) co_return trash.error();
  if (!undeleted->empty())
    co_return Error(
        ErrorCode::kOutcomeUnknown,
        fmt::format("Kafka is still deleting topic {}, and the trash will hold what it has yet to delete",
                    *undeleted),
        "run this again once the topic is gone, which needs all of its brokers");
  TrashReport left = plan::report_trash(*trash, TopicSelector());
  std::erase_if(left.entries,
                [&](const TrashEntry& entry) { return std::ranges::count(topics, entry.topic) == 0; });
  co_return left;
}

async::Task<Result<RecordsPlan>> plan_records(const tree::Context& context, const RecordsRequest& request,
                                              const WriteOptions& options) {
  Result<plan::Records> records = co_await find_records(context, request, options);
  if (!records) co_return records.error();
  co_return std::move(records->plan);
}

async::Task<Result<RecordsPlan>> restore_records(const tree::Context& context, const RecordsPlan& shown,
                                                 const WriteOptions& options, async::Duration patience) {
  RecordsRequest request = shown.request;
  request.config_will_keep = false;
  const auto find = [&] { return find_records(context, request, options); };
  Result<plan::Records> records = co_await tree::retry(context.client, context.timeout, find);
  if (!records) co_return records.error();
  if (loses_more(records->plan, shown))
    co_return Error(
        ErrorCode::kRefused,
        fmt::format("conflict: the trash of {} has changed since it was planned, and nothing was written",
                    request.topic),
        "restore again");
  if (options.dry_run || records->plan.partitions.empty()) co_return std::move(records->plan);
  if (records->plan.creates) {
    const Result<void> made = co_await make_topic(context, *records, options, patience);
    if (!made) co_return made.error();
  }
  co_return co_await put_back(context, std::move(*records), patience);
}

}  // namespace topicconf::admin
