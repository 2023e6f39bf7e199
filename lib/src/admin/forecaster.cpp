#include "admin/forecaster.h"

#include <algorithm>

#include "admin/usage.h"
#include "fleet/usage.h"
#include "judge/consequences.h"
#include "model/image.h"

namespace topicconf::admin {
namespace {

bool needs_forecast(const TopicOutcome& outcome) {
  if (outcome.action == TopicOutcome::Action::kMarkedForDeletion) return true;
  // No file shows what an election will lose.
  return outcome.action == TopicOutcome::Action::kAltered &&
         std::ranges::any_of(outcome.problems, [](const Problem& problem) {
           return problem.code == judge::kRetentionCut ||
                  (problem.deletes_data && problem.code != judge::kUncleanElection);
         });
}

/// A guess at a broker's defaults is no ground for a figure.
void leave_out_guesses(const judge::ConfigOn& config, const TopicOutcome& outcome, ClusterUsage& usage) {
  if (!outcome.may_delete_data) return;
  std::erase_if(usage.brokers, [&](const BrokerUsage& broker) {
    const TopicSnapshot there = config(broker.broker);
    const model::Defaults& defaults = *there.image()->defaults;
    if (defaults.known && !defaults.assumed) return false;
    usage.unmeasured.push_back({broker.broker, broker.agent, "its defaults are not known"});
    return true;
  });
}

}  // namespace

async::Task<> Forecaster::add_to(const plan::ClusterView& view, std::vector<TopicOutcome>& outcomes) {
  std::vector<std::string> topics;
  for (const TopicOutcome& outcome : outcomes) {
    if (needs_forecast(outcome)) topics.push_back(outcome.topic);
  }
  if (topics.empty() || patience_ <= async::Duration()) co_return;
  if (!usage_) {
    const UsageQuery query{topics};
    Result<ClusterUsage> gathered = co_await fleet::gather_usage(context_, query, patience_);
    usage_ =
        gathered ? std::move(*gathered) : ClusterUsage{.unmeasured = {{.reason = gathered.error().cause()}}};
    asked_.insert(topics.begin(), topics.end());
  }
  for (TopicOutcome& outcome : outcomes) {
    if (!needs_forecast(outcome)) continue;
    ClusterUsage usage{.unmeasured = {{.reason = "another writer changed the topic meanwhile"}}};
    if (asked_.contains(outcome.topic))
      usage = fleet::narrow_usage(usage_.value(), outcome.topic, view.topics.at(outcome.topic).partitions());
    if (outcome.action == TopicOutcome::Action::kMarkedForDeletion) {
      outcome.forecast = judge::forecast_removal(
          usage, outcome.topic,
          judge::config_on(view, outcome.topic, view.topics.at(outcome.topic).config.settings));
      continue;
    }
    const judge::ConfigOn after = judge::config_on(view, outcome.topic, outcome.config_after);
    leave_out_guesses(after, outcome, usage);
    outcome.forecast = judge::forecast_deletion(
        usage, outcome.topic, judge::config_on(view, outcome.topic, outcome.config_before), after);
  }
}

}  // namespace topicconf::admin
