#include "cli/output/guards.h"

#include <map>

#include <fmt/format.h>

#include "cli/command.h"

namespace topicconf::cli {
namespace {

void warn_of_trash_obstacles(const Roster& roster) {
  std::map<std::string, std::vector<BrokerId>> brokers;
  for (const RosterAgent& agent : roster.agents) {
    if (!agent.guard || !agent.record.broker_id) continue;
    for (const auto& [directory, obstacle] : agent.guard->trash.obstacles)
      brokers[obstacle].push_back(*agent.record.broker_id);
  }
  for (const auto& [obstacle, ids] : brokers)
    warn(fmt::format("a cut or a deletion cannot be undone on {}: {}", name_brokers(ids), obstacle));
}

}  // namespace

std::string name_brokers(const std::vector<BrokerId>& ids) {
  return fmt::format("{} {}", ids.size() == 1 ? "broker" : "brokers", fmt::join(ids, ", "));
}

void note_cannot_acknowledge(const std::vector<BrokerId>& silent) {
  if (silent.empty()) return;
  note(fmt::format(
      "a Kafka broker with no guard cannot acknowledge a change, so this says nothing of what {} {}",
      name_brokers(silent), silent.size() == 1 ? "runs" : "run"));
}

void note_coverage(const Roster& roster) {
  std::vector<BrokerId> observed;
  std::vector<BrokerId> late;
  for (const RosterAgent& agent : roster.agents) {
    if (!agent.guard || !agent.record.broker_id) continue;
    if (!agent.guard->enforces) observed.push_back(*agent.record.broker_id);
    if (agent.guard->enforces && !agent.guard->starts_early) late.push_back(*agent.record.broker_id);
  }
  if (!roster.coverage.guarded.empty())
    note("the guard protects Kafka " + name_brokers(roster.coverage.guarded));
  if (!observed.empty())
    note("the guard only observes Kafka " + name_brokers(observed) + ", and protects nothing there");
  if (!late.empty()) {
    note(fmt::format(
        "Kafka {} {} only partly guarded: the guard starts after the logs are loaded, so damage can cost "
        "records at a restart; add topicconf.kafka.Guard to kafka.metrics.reporters there",
        name_brokers(late), late.size() == 1 ? "is" : "are"));
  }
  warn_of_trash_obstacles(roster);
  note_cannot_acknowledge(roster.silent_brokers);
}

}  // namespace topicconf::cli
