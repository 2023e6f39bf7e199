#include "admin/write.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <topicconf/topic_name.h>
#include <topicconf/units.h>

#include "admin/forecaster.h"
#include "admin/growth.h"
#include "fleet/reverter_search.h"
#include "plan/approval.h"
#include "plan/undo.h"
#include "tree/commit.h"
#include "tree/entries.h"
#include "tree/failure.h"
#include "tree/lost_reply.h"
#include "tree/retry.h"
#include "tree/room.h"
#include "znode/codec/change_entry.h"
#include "znode/paths.h"

namespace topicconf::admin {
namespace {

Result<void> check_request(const Write& write) {
  if (Result<void> sound = plan::check_names(write.topics); !sound) return sound;
  const WriteOptions& options = write.terms.options;
  if (options.revert_after && !write.may_be_temporary)
    return Error(ErrorCode::kInvalidArgument, "only an alter can be temporary", "leave out revert_after");
  if (options.revert_after &&
      (options.revert_after->count() <= 0 || *options.revert_after > kLongestRevert)) {
    return Error(ErrorCode::kInvalidArgument,
                 "a temporary change must last more than 0, and at most 365 days",
                 "give --for a time such as 6h");
  }
  return znode::check_remarks(options.author, tree::recorded_reason(options.override_policy, options));
}

/// Somebody who may not write can still learn what the write would do.
Error with_forecasts(const Error& failure, const std::vector<TopicOutcome>& outcomes) {
  std::string cause = failure.cause();
  for (const TopicOutcome& outcome : outcomes) {
    if (failure.code() == ErrorCode::kPermissionDenied && outcome.forecast)
      cause += fmt::format(" (if it were written to topic {}: {})", outcome.topic,
                           fmt::join(outcome.forecast->sentences, "; "));
  }
  return {failure.code(), cause, failure.remedy()};
}

async::Task<Result<WriteReport>> try_once(const tree::Context& context, const Write& write,
                                          Forecaster& forecaster) {
  Result<plan::ClusterView> view = co_await tree::read_cluster(context, write.topics, write.list_all);
  if (!view) co_return view.error();
  if (const Result<void> chosen = judge::choose_policy(write.terms, *view); !chosen) co_return chosen.error();
  Result<plan::Plan> plan = write.plan(*view);
  if (plan && write.terms.options.ensure_announced &&
      plan->transaction.announced().size() < write.topics.size()) {
    const Result<tree::EntriesByTopic> entries = co_await tree::find_entries(context.client, view->topics);
    if (!entries) co_return entries.error();
    for (const std::string& topic : write.topics) {
      if (!entries->contains(topic)) view->unannounced.insert(topic);
    }
    // An entry that was found may be newer than the view, and agents must be waited for until they have it.
    const zk::Reply log = co_await context.client.send(zk::get_acl(znode::kChanges));
    if (!log.ok()) co_return tree::failure(context.client, log, "read", znode::kChanges);
    view->parents[znode::kChanges] = log;
    plan = write.plan(*view);
  }
  if (!plan) co_return plan.error();

  if (!write.is_batch && write.terms.binding != judge::Binding::kNothing) {
    co_await forecaster.add_to(*view, plan->report.topics);
    plan::add_undo_terms(*view, plan->report.topics);
    Result<std::vector<Problem>> growth =
        co_await judge_growth(context, *view, plan->report.topics, plan->report.warnings);
    if (!growth) co_return growth.error();
    plan->report.findings = std::move(*growth);
  }
  Result<plan::Approved> approved = plan::Approved::of(*view, write.terms, std::move(*plan));
  if (!approved) co_return approved.error();
  const Result<void> undoable = co_await fleet::find_reverter(context, write.terms.options, approved->plan);
  if (!undoable) co_return undoable.error();
  const Result<WriteReport> report = co_await tree::commit(context, *view, *approved);
  co_return report ? report : with_forecasts(report.error(), approved->plan.report.topics);
}

}  // namespace

Write create_write(const std::vector<NewTopic>& topics, const WriteOptions& options) {
  return {.topics = plan::names_of(topics),
          .list_all = std::ranges::any_of(topics, plan::may_collide, &NewTopic::name),
          .plan = [&](const plan::ClusterView& view) { return plan::plan_create(view, topics, options); },
          .terms = {options}};
}

Write alter_write(const std::vector<TopicEdit>& edits, const WriteOptions& options) {
  return {.topics = plan::names_of(edits),
          .plan = [&](const plan::ClusterView& view) { return plan::plan_alter(view, edits, options); },
          .terms = {options},
          .may_be_temporary = true};
}

Write delete_write(const std::vector<std::string>& topics, const WriteOptions& options) {
  return {.topics = topics,
          .plan = [&](const plan::ClusterView& view) { return plan::plan_delete(view, topics, options); },
          .terms = {options}};
}

async::Task<Result<WriteReport>> commit(const tree::Context& context, const Write& write) {
  if (const Result<void> sound = check_request(write); !sound) co_return sound.error();
  Forecaster forecaster(context, write.terms.options);
  const auto attempt = [&] { return try_once(context, write, forecaster); };
  co_return co_await tree::retry(context.client, context.timeout, attempt);
}

}  // namespace topicconf::admin
