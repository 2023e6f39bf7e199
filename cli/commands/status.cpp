#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <topicconf/damage.h>
#include <topicconf/report.h>
#include <topicconf/text.h>
#include <topicconf/topic_name.h>
#include <topicconf/units.h>

#include "api/programs/cluster_json.h"
#include "cli/command.h"
#include "cli/output/guards.h"
#include "cli/output/reverts.h"
#include "cli/output/table.h"

namespace topicconf::cli {
namespace {

template <class T>
std::string or_dash(const std::optional<T>& value) {
  return value ? std::to_string(*value) : "-";
}

void print_agent(const AgentStatus& status) {
  print(fmt::format("Agent {} on {}: {}", status.id.empty() ? "(unnamed)" : status.id, status.ensemble,
                    status.stale_since ? "stale since " + format_time(*status.stale_since) : "in sync"));
  print(fmt::format("  {} topics, {} entries behind, cache {}", status.topics, status.lag,
                    status.durable ? "on disk" : "in memory only"));
  if (status.kafka_version) print("  judges configs for Kafka " + status.kafka_version->to_string());
  for (const auto& [topic, state] : status.invalid_topics)
    print(fmt::format("  {} topic: {}", to_string(state), topic));
  for (const Problem& damage : status.damage)
    print(fmt::format("  {}: {}", to_string(damage.level), printable(damage.message())));
  for (const std::string& problem : status.problems) print("  problem: " + printable(problem));
  for (const Problem& finding : status.policy.findings)
    print(fmt::format("  policy {}: {}", to_string(severity_of(finding)),
                      printable(describe_finding(finding))));
  if (status.policy.topics > PolicyStatus::kMostListed)
    print(fmt::format("  {} topics break the policy in all; `topicconf lint` lists them",
                      status.policy.topics));
}

std::string first_few(const std::vector<std::string>& topics, std::size_t total) {
  constexpr std::size_t kShown = 3;
  const std::size_t shown = std::min(topics.size(), kShown);
  if (shown == 0) return "-";
  return fmt::format("{}{}", fmt::join(std::span(topics).first(shown), ","),
                     total > shown ? fmt::format(" and {} more", total - shown) : "");
}

std::string guard_mode(const std::optional<GuardRecord>& guard) {
  if (!guard) return "-";
  if (!guard->enforces) return "observe";
  return guard->protects() ? "enforce" : "partly";
}

void print_roster(const Roster& roster) {
  print(fmt::format("Change log: {} entries retained, next is {}", roster.backlog, roster.end.next));
  std::vector<Row> rows = {
      {"AGENT", "STATE", "LAG", "BROKER", "HOST", "CACHE", "REPORTED", "REJECTED", "GUARD"}};
  for (const RosterAgent& agent : roster.agents) {
    rows.push_back({agent.id, std::string(to_string(agent.state)), or_dash(agent.lag),
                    or_dash(agent.record.broker_id), agent.record.host,
                    agent.record.durable ? "disk" : "memory", format_time(agent.reported),
                    first_few(agent.record.rejected, agent.record.rejected_total), guard_mode(agent.guard)});
  }
  roster.agents.empty() ? print("No agent is on the roster.") : print_table(rows);
  if (!roster.brokers_without_agent.empty()) {
    print(fmt::format("Registered brokers with no agent: {}", fmt::join(roster.brokers_without_agent, ", ")));
  }
  for (const RosterAgent& agent : roster.agents) {
    const GuardRecord guard = agent.guard.value_or(GuardRecord());
    for (const Problem& problem : guard.problems)
      print(printable(fmt::format("Problem on {}: {}", agent.id, problem.message())));
    if (agent.state == RosterAgent::State::kLive && !agent.record.position && !guard.refuses_tree)
      print(printable(fmt::format(
          "Not following: {} is still loading, or refuses this tree; its log says which", agent.id)));
    for (const OutputFailure& failure : agent.outputs.failures)
      print(printable(fmt::format("Failing on {}: {}", agent.id,
                                  Error(ErrorCode::kInternal, failure.cause, failure.remedy).message())));
    if (agent.outputs.vanished_topics > 0)
      print(
          printable(fmt::format("Seen by {}: {} topics have vanished with no deletion marker; restart no "
                                "broker, and run `topicconf restore --all` beside a service",
                                agent.id, agent.outputs.vanished_topics)));
    if (guard.trash_dropped_bytes > 0)
      print(printable(
          fmt::format("Dropped early on {}: the trash had no room for {}; `topicconf trash` names the topics",
                      agent.id, approximate_size(guard.trash_dropped_bytes))));
    if (guard.differing_total == 0) continue;
    print(printable(fmt::format("Logs that differ from ZooKeeper on broker {}: {}",
                                or_dash(agent.record.broker_id),
                                first_few(guard.differing, guard.differing_total))));
  }
  note_coverage(roster);
}

/// With no agent to ask, this reads the few topics that the roster names.
void report_rejected(Invocation& call, const Roster& roster) {
  constexpr std::size_t kMostRead = 100;
  std::set<std::string> topics;
  for (const RosterAgent& agent : roster.agents) {
    for (const std::string& topic : agent.record.rejected) {
      if (topics.size() < kMostRead && is_topic_name(topic)) topics.insert(topic);
    }
  }
  if (topics.empty()) return;
  const Result<Agent> reader = call.open_agent({.only_topics = {topics.begin(), topics.end()}});
  if (!reader) return warn("the rejected topics could not be read: " + reader.error().message());
  for (const TopicSnapshot& topic : reader->topics()) {
    if (const std::optional<Problem> damage =
            describe_damage(topic, roster.coverage, reader->status().ensemble))
      report_problem(*damage);
  }
}

void print_cuts(const Invocation& call, const RecentCuts& cuts, const std::vector<BrokerInfo>& brokers) {
  for (const RecentCut& cut : cuts.listed) {
    const Problem problem = describe_cut(cut, call.command_flags(), brokers);
    print(fmt::format("{}\n  {}\n  {}", danger("RECORDS AT RISK: " + problem.cause), problem.consequence,
                      printable(problem.remedy)));
  }
  if (cuts.total > cuts.listed.size())
    print(fmt::format("At least {} earlier cuts are open too; `topicconf history --keeps-less` lists them.",
                      cuts.total - cuts.listed.size()));
}

Result<Exit> forget(Invocation& call, const std::string& id, bool dry_run) {
  Result<Admin> admin = call.open_admin();
  if (!admin) return admin.error();
  if (const Result<void> forgotten = admin->forget_agent(id, dry_run); !forgotten) return forgotten.error();
  call.name_cluster();
  call.json() ? call.print_write({{"dry_run", dry_run}, {"forgotten", id}})
              : print(fmt::format("{} agent {}.", dry_run ? "Would forget" : "Forgot", id));
  return Exit::kDone;
}

}  // namespace

Result<Exit> run_status(Arguments arguments) {
  Flags flags("topicconf status",
              "Show every agent on the roster and how far it lags, and the state of one agent.",
              "  topicconf status --zookeeper localhost:2181\n  topicconf status --forget old-host");
  std::string retired;
  bool dry_run = false;
  flags.text("--forget", "ID", retired, "Take an agent that is gone for good off the roster");
  flags.toggle("--dry-run", dry_run, "With --forget: check, and write nothing");
  Invocation call;
  if (const auto ended = call.parse(flags, arguments)) return *ended;
  if (flags.given("--forget")) return forget(call, retired, dry_run);

  api::Json json;
  std::vector<Revert> reverts;
  RecentCuts cuts;
  std::vector<BrokerInfo> brokers;
  bool wants_roster = true;
  if (call.has_agent()) {
    const Result<RemoteAgent> agent = call.open_remote();
    const Result<AgentStatus> status = agent ? agent->status() : agent.error();
    if (!status) return status.error();
    call.json() ? json.set("agent", api::json_of(*status)) : print_agent(*status);
    reverts = status->reverts.next;
    cuts = status->recent_cuts;
    // An agent's own state matters most during an outage, when asking for the roster would only fail.
    wants_roster = status->in_sync || call.named_zookeeper();
  }
  if (wants_roster) {
    Result<Admin> admin = call.open_admin();
    const Result<Roster> roster = admin ? admin->roster() : admin.error();
    if (!roster) return roster.error();
    call.json() ? json.update(api::json_of(*roster)) : print_roster(*roster);
    cuts.add(roster->recent_cuts());
    brokers = roster->brokers;
    Result<std::vector<Revert>> pending = admin->reverts();
    if (!pending) return pending.error();
    reverts = std::move(*pending);
    if (!call.has_agent()) report_rejected(call, *roster);
  } else {
    note("the roster is left out, as this agent is not in sync with its ZooKeeper");
  }
  if (call.json()) {
    json.set("reverts", api::json_of(reverts));
    json.set("recent_cuts", api::cuts_json(cuts, call.command_flags(), brokers));
    call.print_result(json);
    return Exit::kDone;
  }
  if (!reverts.empty()) {
    print("Temporary changes, and their reverts:");
    print_reverts(reverts);
  }
  print_cuts(call, cuts, brokers);
  return Exit::kDone;
}

}  // namespace topicconf::cli
