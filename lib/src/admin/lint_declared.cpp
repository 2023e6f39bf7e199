// Judging topic files with no cluster, through the planner of any other write.
#include <algorithm>

#include <fmt/core.h>

#include <topicconf/admin.h>

#include "base/guard.h"
#include "files/setup.h"
#include "model/image.h"
#include "plan/config.h"
#include "plan/new_names.h"
#include "plan/plan.h"

namespace topicconf {
namespace {

Result<plan::ClusterView> suppose_empty_cluster(const AdminOptions& brokers) {
  files::SetupOptions options = files::SetupOptions::of(brokers);
  options.ensemble = "unused";
  const Result<files::Setup> setup = files::make_setup(options);
  if (!setup) return setup.error();
  ClusterInfo info;
  if (const std::optional<KafkaRelease>& release = brokers.kafka_version) {
    const KnownRelease stated{{*release, *release}, "a broker", "--kafka-version", true};
    info.releases = {stated, stated};
  }
  if (setup->traits) info.defaults.push_back({.traits = setup->traits});
  const model::BrokerLayer none{.known = true};
  plan::ClusterView view;
  static_cast<judge::KnownBrokers&>(view) = judge::KnownBrokers::alike(
      info, model::make_defaults(setup->catalogue->for_releases(info.releases), setup->file, none, none));
  return view;
}

void lint_one(const plan::ClusterView& view, const DesiredTopic& topic, const WriteOptions& options,
              plan::NewNames& names, LintReport& report) {
  const plan::Counts counts =
      plan::counts_of(view, {.partitions = topic.partitions.value_or(0),
                             .replication_factor = topic.replication_factor.value_or(0),
                             .take_broker_counts = topic.take_broker_counts});
  TopicEdit edit{.name = topic.name, .set = topic.config};
  if (topic.take_defaults) edit.set.merge(view.policy.default_config(topic.name));
  for (const std::string& key : topic.unset) edit.set.erase(key);

  TopicOutcome outcome{.topic = topic.name, .action = TopicOutcome::Action::kCreated};
  const std::string place = topic.place.empty() ? "" : " (" + topic.place + ")";
  Result<void> sound = names.claim(topic.name);
  if (sound)
    sound = plan::plan_config(view, options, edit, Settings(),
                              static_cast<std::size_t>(counts.replication_factor.value_or(0)), outcome);
  if (!sound)
    return report.problems.push_back(
        fmt::format("topic {}{}: {}", topic.name, place, sound.error().message()));
  std::vector<Problem> found =
      view.policy.judge(TopicFacts{model::layered(topic.name, outcome.config_after, true, view.defaults),
                                   counts.partitions, std::nullopt, counts.replication_factor});
  // Whoever has declared a key of their own needs no word about it in each review.
  std::ranges::copy_if(outcome.problems, std::back_inserter(found),
                       [](const Problem& problem) { return problem.code != "unknown-key"; });
  for (Problem& finding : found) {
    finding.subject = topic.name;
    finding.cause += place;
    report.findings.push_back(std::move(finding));
  }
}

}  // namespace

Result<LintReport> lint_declared(const std::vector<DesiredTopic>& topics, const WriteOptions& options,
                                 const AdminOptions& brokers) {
  return guarded([&]() -> Result<LintReport> {
    Result<plan::ClusterView> view = suppose_empty_cluster(brokers);
    if (!view) return view.error();
    view->policy = options.policy.value_or(Policy());
    plan::NewNames names({});
    LintReport report{.topics = topics.size()};
    for (const DesiredTopic& topic : topics) lint_one(*view, topic, options, names, report);
    std::ranges::stable_sort(report.findings, std::greater(), &Problem::level);
    return report;
  });
}

}  // namespace topicconf
