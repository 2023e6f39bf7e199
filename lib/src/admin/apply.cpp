#include "admin/apply.h"

#include <fmt/format.h>

#include "admin/batches.h"
#include "admin/transaction.h"
#include "wire/cluster_payloads.h"
#include "wire/config_payload.h"

namespace topicconf::admin {
namespace {

/// The writes that make planned changes come true, exactly as they were shown.
struct Requests {
  void add(const TopicOutcome& change, const ApplyPlan::Basis& basis) {
    names.push_back(change.topic);
    if (change.action == TopicOutcome::Action::kCreated) {
      NewTopic& topic = creates.emplace_back(NewTopic{
          .name = change.topic, .assignment = change.assignment_after, .config = change.config_after});
      topic.take_defaults = false;
      return;
    }
    TopicEdit& edit = edits.emplace_back(TopicEdit{.name = change.topic,
                                                   .replace = change.overwritten.has_value(),
                                                   .config_only = basis == ApplyPlan::Basis()});
    for (const Difference& step : differences(change.config_before, change.config_after)) {
      step.after ? void(edit.set.emplace(step.key, *step.after)) : edit.remove.push_back(step.key);
    }
    if (change.config_before == change.config_after)
      edit.set = change.config_after;  // Only its form changes.
    if (change.assignment_after != change.assignment_before) edit.assignment = change.assignment_after;
  }

  std::vector<std::string> names;
  std::vector<NewTopic> creates;
  std::vector<TopicEdit> edits;
};

Result<void> check_unchanged(const ApplyPlan& plan, const TopicOutcome& change, const TopicView& now) {
  const ApplyPlan::Basis& then = plan.bases.at(change.topic);
  const ApplyPlan::Basis basis = basis_of(now);
  // The assignment is compared by content, as Kafka's controller rewrites it to add an id.
  const Result<wire::TopicNode> node = wire::decode_topic(now.assignment.data);
  if (basis == then && (!node || node->assignment == change.assignment_before)) return {};
  return Error(
      ErrorCode::kRefused,
      fmt::format("conflict: topic {} was {} after it was planned", change.topic,
                  basis.topic_created == then.topic_created ? "changed" : "created, deleted or re-created"),
      "look at the plan again");
}

async::Task<Result<WriteReport>> apply_batch(const Context& context, const ApplyPlan& plan,
                                             std::span<const TopicOutcome> changes,
                                             const WriteOptions& options) {
  Requests requests;
  for (const TopicOutcome& change : changes) requests.add(change, plan.bases.at(change.topic));

  Write write{.topics = requests.names,
              .list_all = std::ranges::any_of(requests.creates, may_collide, &NewTopic::name),
              .judging = Judging::kTopics,
              .options = options};
  write.plan = [&](const ClusterView& view) -> Result<Plan> {
    for (const TopicOutcome& change : changes) {
      if (const Result<void> same = check_unchanged(plan, change, view.topics.at(change.topic)); !same)
        return same.error();
    }
    Result<Plan> both = plan_create(context, view, requests.creates, options);
    Result<Plan> altered = both ? plan_alter(context, view, requests.edits, options) : both.error();
    if (!altered) return altered;
    std::ranges::move(altered->report.topics, std::back_inserter(both->report.topics));
    std::ranges::move(altered->steps, std::back_inserter(both->steps));
    std::ranges::move(altered->announced, std::back_inserter(both->announced));
    return both;
  };
  co_return co_await commit(context, write);
}

}  // namespace

async::Task<Result<WriteReport>> apply(const Context& context, const ApplyPlan& plan,
                                       const WriteOptions& options, const Progress& progress) {
  if (!plan.obstacles.empty()) co_return plan.obstacles.front();
  if (const Result<void> allowed = check_findings(plan.findings); !allowed && options.override_policy.empty())
    co_return allowed.error();

  const auto weigh = [&](std::size_t i) {
    return wire::encode_config(plan.changes[i].config_after).size() +
           wire::encode_topic(plan.changes[i].assignment_after).size();
  };
  const auto write = [&](std::size_t first, std::size_t count) {
    return apply_batch(context, plan, std::span(plan.changes).subspan(first, count), options);
  };
  const Batching batching{.total = plan.changes.size(), .weigh = weigh, .write = write, .progress = progress};
  Result<WriteReport> report = co_await commit_batches(options, batching);
  if (!report) co_return report;
  report->findings = plan.findings;
  if (plan.changes.empty()) report->position = plan.position;
  co_return report;
}

}  // namespace topicconf::admin
