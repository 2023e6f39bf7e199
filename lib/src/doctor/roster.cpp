// The agents, and what the guards say of their brokers' logs.
#include "tree/roster.h"

#include <algorithm>

#include <fmt/format.h>

#include <topicconf/topic_name.h>
#include <topicconf/units.h>

#include "async/wait.h"
#include "doctor/doctor.h"
#include "znode/codec/agent_record.h"
#include "znode/codec/change_entry.h"
#include "znode/paths.h"

namespace topicconf::doctor {
namespace {

/// An agent reports four times a second, and a guard looks once, so what is still behind after this is
/// lagging.
constexpr async::Duration kLagPatience = std::chrono::seconds(2);

bool lags(const RosterAgent& agent, const Position& goal) {
  const std::optional<Position>& at = agent.record.position;
  return agent.state == RosterAgent::State::kLive && (!at || at->log != goal.log || at->next < goal.next);
}

bool has_differing_logs(const RosterAgent& agent) { return agent.guard && agent.guard->differing_total > 0; }

Problem lagging(const Context& context, const RosterAgent& agent) {
  const std::string behind =
      agent.lag.value_or(0) > 0 ? fmt::format(", and {} entries behind", *agent.lag) : "";
  return {.code = "lagging-agent",
          .cause = fmt::format(
              "the agent is {}{}",
              agent.state == RosterAgent::State::kLive ? "not keeping up" : to_string(agent.state), behind),
          .remedy = is_topic_name(agent.id)
                        ? "see its log; if it is gone for good, run " +
                              context.site.cite(ShellCommand("topicconf status").option("--forget", agent.id))
                        : delete_by_hand(context, znode::child_path(znode::kAgents, agent.id),
                                         {.stat = {.children = 1}}),
          .consequence = "its broker may run on older configs, and --wait cannot succeed"};
}

Problem not_following() {
  return {
      .code = "lagging-agent",
      .cause = "the agent is connected, but does not follow this tree: it is still loading, or refuses it",
      .remedy =
          "see its log; if znodes were deleted, follow runbook-znodes.md in the manual before you restart "
          "any broker",
      .consequence = "its broker may run on older configs, and --wait cannot succeed"};
}

Problem differing_logs(const Context& context, const RosterAgent& agent, const GuardRecord& guard) {
  constexpr std::size_t kNamed = 10;
  const std::size_t named = std::min(guard.differing.size(), kNamed);
  return {
      .code = "differing-logs",
      .level = Level::kSerious,
      .cause = fmt::format(
          "broker {} runs another config than ZooKeeper's on {}{}", agent.record.broker_id.value_or(-1),
          fmt::join(std::span(guard.differing).first(named), ", "),
          guard.differing_total > named ? fmt::format(" and {} more", guard.differing_total - named) : ""),
      .remedy = guard.enforces ? "see that broker's log for why it did not take the config"
                               : "mend any damaged config, then run " +
                                     context.site.cite(ShellCommand("topicconf doctor --reannounce")) +
                                     ", or set topicconf.guard.mode=enforce",
      .consequence = "it may delete records that ZooKeeper's config would keep"};
}

/// A guard lives and ends with its broker's process.
bool is_in_unregistered_broker(const RosterAgent& agent, const Roster& roster) {
  return agent.guard && !agent.guard->refuses_tree && agent.state == RosterAgent::State::kLive &&
         std::ranges::count(roster.brokers, agent.record.broker_id.value_or(-1), &BrokerInfo::id) == 0;
}

Problem unregistered_broker(BrokerId broker) {
  return {
      .code = "unregistered-broker",
      .level = Level::kSerious,
      .cause = fmt::format("broker {} is running, but is not registered under /brokers/ids", broker),
      .remedy = "wait, if it is still starting or stopping; otherwise its znode was deleted, so restart it",
      .consequence = "the controller takes it for dead, and so for no partition's leader"};
}

Problem failing_output(const OutputFailure& failure) {
  return {.code = "failing-output",
          .level = Level::kSerious,
          .cause = failure.cause,
          .remedy = failure.remedy.empty() ? "see the agent's log" : failure.remedy,
          .consequence = failure.output == "cache"
                             ? "if it restarts during an outage, it serves old configs or none"
                             : "what depends on that does not follow the configs"};
}

Problem vanished_topics(const Context& context, std::size_t count) {
  return {.code = "vanished-topics",
          .level = Level::kCritical,
          .cause = fmt::format("the agent has seen {} topics vanish with no deletion marker", count),
          .remedy = "restart no broker, and run " +
                    context.site.cite(ShellCommand("topicconf restore --all")) + " where an agent runs",
          .consequence =
              "a broker that starts without their configs deletes their records by the default retention"};
}

Problem short_expiry(std::chrono::milliseconds expiry) {
  return {.code = "short-expiry",
          .cause = "the agent deletes change entries after " + format_duration(expiry),
          .remedy = "start it with --change-expiry 15m",
          .consequence =
              "Kafka's brokers count on 15m, and one that is cut off for longer misses changes for good"};
}

Problem dropped_trash(const Context& context, const RosterAgent& agent, const GuardRecord& guard) {
  return {
      .code = "trash-dropped",
      .cause = fmt::format("the trash on broker {} had no room for {}", agent.record.broker_id.value_or(-1),
                           approximate_size(guard.trash_dropped_bytes)),
      .remedy = context.site.cite(ShellCommand("topicconf trash")) +
                " names the topics; restore what you need of them now, and free some space",
      .consequence = "those records cannot come back there, and more go while the disk fills"};
}

void add_recent_cuts(const Context& context, const Roster& roster, Cases& found) {
  const RecentCuts cuts = roster.recent_cuts();
  for (const RecentCut& cut : cuts.listed) {
    Problem& problem =
        found.emplace_back(Case{describe_cut(cut, context.site.command_flags, roster.brokers)}).problem;
    if (problem.subject.empty()) problem.subject = "defaults";
  }
  if (cuts.total > cuts.listed.size())
    found.push_back({{"recent-cut", Level::kSerious, "more",
                      fmt::format("at least {} earlier cuts are open too", cuts.total - cuts.listed.size()),
                      context.site.cite(ShellCommand("topicconf history --keeps-less")) + " lists them"}});
}

Problem unguarded(const zk::Client& client, const GuardCoverage& coverage) {
  std::vector<BrokerId> ids = coverage.unguarded;
  ids.insert(ids.end(), coverage.partly_guarded.begin(), coverage.partly_guarded.end());
  return {"unguarded",
          Level::kSerious,
          client.full_path(znode::kBrokerIds),
          ids.empty()
              ? "no Kafka broker is registered"
              : fmt::format("broker {} has no guard, or is only partly guarded", fmt::join(ids, ", ")),
          "add topicconf.kafka.Guard to kafka.metrics.reporters, and restart it",
          "an accident there may be neither refused nor undone"};
}

void examine_agent(const Context& context, const Roster& roster, const RosterAgent& agent, Cases& found) {
  const auto add = [&](Problem problem) {
    problem.subject = context.client.full_path(znode::child_path(znode::kAgents, agent.id));
    found.emplace_back().problem = std::move(problem);
  };
  const GuardRecord guard = agent.guard.value_or(GuardRecord());
  for (const Problem& problem : guard.problems) add(problem);
  if (agent.state == RosterAgent::State::kLive && !agent.record.position) {
    if (!guard.refuses_tree) add(not_following());
  } else if (lags(agent, roster.end) || agent.state != RosterAgent::State::kLive) {
    add(lagging(context, agent));
  }
  if (is_in_unregistered_broker(agent, roster)) add(unregistered_broker(agent.record.broker_id.value_or(-1)));
  if (guard.trash_dropped_bytes > 0) add(dropped_trash(context, agent, guard));
  if (has_differing_logs(agent)) add(differing_logs(context, agent, guard));
  for (const OutputFailure& failure : agent.outputs.failures) add(failing_output(failure));
  if (agent.outputs.vanished_topics > 0) add(vanished_topics(context, agent.outputs.vanished_topics));
  const bool has_kafka = std::ranges::any_of(roster.brokers, &BrokerInfo::is_kafka);
  if (const auto expiry = agent.record.change_expiry;
      has_kafka && expiry && *expiry < znode::kKafkaChangeExpiry)
    add(short_expiry(*expiry));
}

}  // namespace

async::Task<Result<Roster>> examine_roster(const Context& context, bool require_guards, Cases& found) {
  zk::Client& client = context.client;
  Result<Roster> roster = co_await tree::read_roster(client);
  if (!roster) co_return roster;
  const Position goal = roster->end;
  const auto unsettled = [&](const RosterAgent& agent) {
    return lags(agent, goal) || has_differing_logs(agent);
  };
  for (const async::Instant deadline = client.loop().now() + kLagPatience;
       std::ranges::any_of(roster->agents, unsettled) && client.loop().now() < deadline;) {
    co_await async::sleep(client.loop(), kLagPatience / 10);
    roster = co_await tree::read_roster(client);
    if (!roster) co_return roster;
  }

  for (const RosterAgent& agent : roster->agents) {
    if (agent.state != RosterAgent::State::kStopped) examine_agent(context, *roster, agent, found);
  }
  add_recent_cuts(context, *roster, found);
  if (require_guards && !roster->coverage.all_guarded())
    found.push_back({unguarded(client, roster->coverage)});
  co_return roster;
}

}  // namespace topicconf::doctor
