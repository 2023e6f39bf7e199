#include "fleet/losses.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "fleet/usage.h"

namespace topicconf::fleet {
namespace {

/// Null if nobody has measured it.
const BrokerUsage* find_broker(const ClusterUsage& usage, std::optional<BrokerId> id) {
  const auto found = std::ranges::find(usage.brokers, id, &BrokerUsage::broker);
  return found == usage.brokers.end() ? nullptr : &*found;
}

async::Task<Result<ClusterUsage>> measure_cluster(const tree::Context& context, const UsageQuery& query,
                                                  const OwnBroker& own) {
  Result<ClusterUsage> usage = co_await gather_usage(context, query, context.timeout);
  if (usage && own.measure && find_broker(*usage, context.setup.server.broker_id) == nullptr)
    add_own_usage(own.measure(query), *usage);
  co_return usage;
}

std::vector<judge::Restart> foresee_restarts(const tree::Context& context, const judge::Topics& topics,
                                             const OwnBroker& own, const ClusterUsage& overview) {
  std::vector<judge::Restart> restarts;
  if (own.foresee_restart) {
    if (auto restart = own.foresee_restart(find_broker(overview, context.setup.server.broker_id)))
      restarts.push_back(std::move(*restart));
  }
  for (const BrokerUsage& broker : overview.brokers) {
    if (!broker.next_start || std::ranges::count(restarts, broker.broker, &judge::Restart::broker) > 0)
      continue;
    std::vector<std::string> hosted;
    std::ranges::copy(std::views::keys(broker.topics), std::back_inserter(hosted));
    restarts.push_back(judge::foresee_restart(topics, broker.broker, *broker.next_start, hosted));
  }
  return restarts;
}

void name_gaps(const ClusterUsage& usage, LossesUnderWay& found) {
  const auto add = [&](const char* checks, const std::vector<Unmeasured>& gaps) {
    for (const std::string& gap : to_lines(gaps)) {
      std::string line = fmt::format("{}, for {}", checks, gap);
      if (std::ranges::count(found.unchecked, line) == 0) found.unchecked.push_back(std::move(line));
    }
  };
  add("records that arrive expired, and cuts at a restart", usage.unmeasured);
  add("consumer groups, and replicas that start late", usage.unknown_groups);
}

/// What takes an agent that knows its broker's defaults.
void name_unforeseen(const ClusterUsage& usage, const std::vector<judge::Restart>& restarts,
                     LossesUnderWay& found) {
  std::vector<Unmeasured> gaps;
  for (const BrokerUsage& broker : usage.brokers) {
    const auto restart = std::ranges::find(restarts, broker.broker, &judge::Restart::broker);
    if (restart != restarts.end() && restart->is_compared) continue;
    gaps.push_back(
        {broker.broker, broker.agent,
         restart == restarts.end()
             ? "its agent cannot find or read its server.properties; give that as --server-properties"
             : "no agent tells what it runs now, so only a shorter retention time was looked for"});
  }
  for (const std::string& gap : to_lines(gaps)) found.unchecked.push_back("cuts at a restart, for " + gap);
  const auto is_agents = [](const auto& one) { return one.broker && !one.agent.empty(); };
  if (std::ranges::none_of(usage.brokers, is_agents) && std::ranges::none_of(usage.unmeasured, is_agents))
    found.unchecked.emplace_back("some or all cuts by other tools, as no broker has a guard or a service");
}

}  // namespace

async::Task<Result<LossesUnderWay>> find_losses_under_way(const tree::Context& context,
                                                          const judge::Topics& topics, const OwnBroker& own) {
  LossesUnderWay found;
  judge::check_state_topics(topics, found);
  UsageQuery query{.in_depth = true};
  const Result<ClusterUsage> overview = co_await measure_cluster(context, query, own);
  if (!overview) co_return overview.error();
  name_gaps(*overview, found);
  judge::check_arrivals(topics, *overview, found);

  const std::vector<judge::Restart> restarts = foresee_restarts(context, topics, own, *overview);
  name_unforeseen(*overview, restarts, found);

  std::set<std::string> suspects;
  judge::suspect_short_replicas(*overview, suspects);
  judge::suspect_outrun_groups(topics, *overview, suspects);
  for (const judge::Restart& restart : restarts)
    suspects.insert(restart.topics.begin(), restart.topics.end());
  if (!suspects.empty()) {
    query = {{suspects.begin(), suspects.end()}};
    const Result<ClusterUsage> detail = co_await measure_cluster(context, query, own);
    if (!detail) co_return detail.error();
    name_gaps(*detail, found);
    judge::check_short_replicas(topics, *overview, *detail, found);
    judge::check_outrun_groups(topics, *detail, found);
    for (const judge::Restart& restart : restarts) {
      if (auto problem = judge::describe_restart(topics, restart, find_broker(*detail, restart.broker)))
        found.problems.push_back(std::move(*problem));
    }
  }
  std::ranges::stable_sort(found.problems, std::greater(), &Problem::level);
  co_return found;
}

}  // namespace topicconf::fleet
