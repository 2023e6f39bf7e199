#include "admin/policy.h"

#include <algorithm>

#include <fmt/format.h>

#include "admin/describe.h"
#include "admin/own_znode.h"
#include "admin/usage.h"
#include "base/text.h"
#include "fleet/usage.h"
#include "model/image.h"
#include "policy/policy_rules.h"
#include "tree/failure.h"
#include "tree/survey.h"
#include "znode/paths.h"
#include "znode/policy.h"

namespace topicconf::admin {
namespace {

void lint_topic(const Policy& policy, const TopicDescription& topic, const tree::Survey& survey,
                const TopicUsage* measured, LintReport& report) {
  TopicFacts facts{model::layered(topic.name, topic.config.overrides, true, survey.defaults)};
  if (!topic.assignment.empty()) facts.partitions = topic.assignment.size();
  facts.replication_factor = judge::fewest_replicas(topic.assignment);
  if (measured != nullptr) facts.measured = {measured->largest_partition, measured->bytes_of_one_copy};
  if (topic.error) report.problems.push_back(topic.error->message());
  if (!topic.config.problems.empty()) {
    report.problems.push_back(
        fmt::format("topic {}: its config is not judged: {}", topic.name, topic.config.problems.front()));
    const model::Image unknown{
        .name = topic.name, .defaults = survey.defaults, .state = TopicState::kUntrusted, .exists = true};
    facts.config = TopicSnapshot(std::make_shared<const model::Image>(unknown), false);
  }
  std::ranges::move(policy.judge(facts), std::back_inserter(report.findings));
}

}  // namespace

async::Task<Result<std::optional<Policy>>> read_policy(zk::Client& client) {
  const Result<void> begun = co_await tree::begin_read(client);
  if (!begun) co_return begun.error();
  const zk::Reply reply = co_await client.send(zk::get(znode::kPolicy));
  if (!reply.answered()) co_return client.unreachable();
  if (reply.missing()) co_return std::nullopt;
  const Result<Policy> policy = znode::decode_policy(client.site(), reply);
  if (!policy) co_return policy.error();
  co_return *policy;
}

std::vector<std::string> find_protection_gaps(const Policy& policy, const ClusterInfo& cluster,
                                              const std::vector<std::string>& topics) {
  std::vector<std::string> gaps;
  for (const std::string& term : policy.rules().protect.selector.unmatched(topics))
    gaps.push_back(fmt::format("{} under protect matches no topic yet", quote(term)));
  std::vector<BrokerId> unhooked;
  for (const KnownBroker& broker : cluster.brokers) {
    const auto is_hooked = [&](const BrokerDefaults& file) {
      return file.broker == broker.id && file.traits && file.traits->judges_alters;
    };
    if (broker.id && std::ranges::none_of(cluster.defaults, is_hooked)) unhooked.push_back(*broker.id);
  }
  if (policy.guards_data() && !unhooked.empty()) {
    gaps.push_back(
        fmt::format("the Admin API may still cut what the policy guards, as neither the guard nor the "
                    "plug-in is known to "
                    "see every alter on broker {}; see guard.md in the manual for how to install the guard",
                    fmt::join(unhooked, ", broker ")));
  }
  return gaps;
}

async::Task<Result<PolicyChange>> set_policy(const tree::Context& context,
                                             const std::optional<Policy>& policy, bool dry_run,
                                             const model::PolicyAuthor& author) {
  std::vector<std::string> gaps;
  if (policy && policy->guards_data()) {
    const Result<void> begun = co_await tree::begin_read(context.client);
    if (!begun) co_return begun.error();
    const Result<judge::KnownBrokers> known = co_await tree::read_known_brokers(context);
    if (!known) co_return known.error();
    const zk::Reply topics = co_await context.client.send(zk::list(znode::kConfigTopics));
    if (!topics.ok()) co_return tree::failure(context.client, topics, "read", znode::kConfigTopics);
    gaps = find_protection_gaps(*policy, known->info, topics.names);
  }
  OwnZnode wanted{znode::kPolicy, std::nullopt, author};
  if (policy) wanted.data = policy->to_json();
  Result<PolicyChange> change = co_await replace_own_znode(context, wanted, dry_run);
  if (change) change->warnings = std::move(gaps);
  co_return change;
}

async::Task<Result<LintReport>> lint(const tree::Context& context, const std::optional<Policy>& local) {
  const Result<tree::Survey> survey = co_await tree::survey_cluster(context);
  if (!survey) co_return survey.error();
  const Result<Policy> policy = local ? *local : survey->stored_policy;
  if (!policy) co_return policy.error();

  LintReport report{.findings = policy->judge(tree::to_facts(survey->brokers, survey->topics)),
                    .problems = survey->defaults->problems};
  std::map<std::string, TopicUsage> measured;
  if (policy->judges_size()) {
    const UsageQuery all;
    Result<ClusterUsage> usage = co_await fleet::gather_usage(context, all, context.timeout / 2);
    if (!usage) co_return usage.error();
    fleet::name_absent_brokers(survey->topics, *usage);
    for (const TopicUsage& topic : usage->topics()) measured[topic.topic] = topic;
    report.unmeasured = usage->unmeasured;
  }
  for (const auto& [name, view] : survey->topics) {
    if (view.marked) continue;
    ++report.topics;
    lint_topic(*policy, to_description(context, name, view, survey->defaults), *survey,
               measured.contains(name) ? &measured.at(name) : nullptr, report);
  }
  std::ranges::stable_sort(report.findings, std::greater(), &Problem::level);
  co_return report;
}

}  // namespace topicconf::admin
