#include "tree/roster.h"

#include <algorithm>
#include <set>

#include "async/wait.h"
#include "tree/brokers.h"
#include "tree/failure.h"
#include "znode/codec/agent_record.h"
#include "znode/paths.h"

namespace topicconf::tree {
namespace {

using State = RosterAgent::State;

struct AgentZnodes {
  zk::Reply record;
  zk::Reply guard;
  zk::Reply outputs;
};

RosterAgent to_agent(const std::string& id, const AgentZnodes& znodes, const Position& end) {
  const auto& [node, guard, outputs] = znodes;
  RosterAgent agent{
      .id = id,
      .reported = std::chrono::system_clock::time_point(std::chrono::milliseconds(node.stat.mtime))};
  agent.is_guard = guard.stat.czxid != 0;
  std::optional<AgentRecord> record = znode::decode_record(node.data);
  if (!record) {
    agent.state = State::kUnreadable;
    return agent;
  }
  agent.record = std::move(*record);
  if (node.stat.children > 1) agent.state = State::kDuplicate;
  if (node.stat.children == 0) agent.state = agent.record.stopped ? State::kStopped : State::kOffline;
  // A guard writes both in one multi, so an older one was left by an earlier holder of this id.
  if (agent.state == State::kLive && guard.stat.mzxid >= node.stat.mzxid)
    agent.guard = znode::decode_guard(guard.data);
  if (agent.state == State::kLive && outputs.stat.mzxid >= node.stat.mzxid) {
    agent.outputs =
        znode::decode_outputs(outputs.data)
            .value_or(OutputRecord{
                {{"unknown", "its record under " + std::string(znode::kOutputs) + " cannot be read",
                  "upgrade this command"}}});
  }
  const std::optional<Position>& at = agent.record.position;
  if (at && at->log == end.log && at->next <= end.next) agent.lag = end.next - at->next;
  return agent;
}

void sort_brokers(Roster& roster) {
  for (const BrokerInfo& broker : roster.brokers) {
    bool served = false;
    const GuardRecord* guard = nullptr;
    for (const RosterAgent& agent : roster.agents) {
      if (agent.record.broker_id != broker.id) continue;
      served = served || agent.state != State::kStopped;
      if (agent.guard) guard = &*agent.guard;
    }
    if (!served) roster.brokers_without_agent.push_back(broker.id);
    if (!broker.is_kafka) continue;
    if (guard == nullptr) roster.silent_brokers.push_back(broker.id);
    GuardCoverage& coverage = roster.coverage;
    if (guard == nullptr || !guard->enforces) {
      coverage.unguarded.push_back(broker.id);
    } else {
      (guard->protects() ? coverage.guarded : coverage.partly_guarded).push_back(broker.id);
    }
  }
}

}  // namespace

async::Task<Result<Roster>> read_roster(zk::Client& client) {
  std::ignore = client.send(zk::sync());
  const auto guards_reply = client.send(zk::list(znode::kGuards));

  zk::Reply ids = co_await client.send(zk::list(znode::kAgents));
  const zk::Reply guard_ids = co_await guards_reply;
  if (!guard_ids.answered()) co_return client.unreachable();
  const std::set<std::string> has_guard(guard_ids.names.begin(), guard_ids.names.end());
  if (!ids.ok() && !ids.missing()) co_return failure(client, ids, "read", znode::kAgents);
  std::ranges::sort(ids.names);
  std::vector<AgentZnodes> nodes(ids.names.size());
  const auto read = [&](std::size_t i) -> async::Task<bool> {
    AgentZnodes& agent = nodes[i];
    const auto record = client.send(zk::get(znode::child_path(znode::kAgents, ids.names[i])));
    const auto outputs = client.send(zk::get(znode::child_path(znode::kOutputs, ids.names[i])));
    agent.record = co_await record;
    agent.outputs = co_await outputs;
    if (has_guard.contains(ids.names[i]))
      agent.guard = co_await client.send(zk::get(znode::child_path(znode::kGuards, ids.names[i])));

    co_return agent.record.answered() && agent.guard.answered() && agent.outputs.answered();
  };
  const bool answered = co_await async::pipeline(client.loop(), nodes.size(), read);
  if (!answered) co_return client.unreachable();
  const zk::Reply log =
      co_await client.send(zk::stat(znode::kChanges));  // After the records, so none is ahead of it.
  if (!log.ok()) co_return failure(client, log, "read", znode::kChanges);
  Result<std::vector<BrokerInfo>> brokers = co_await read_brokers(client);
  if (!brokers) co_return brokers.error();

  Roster roster{.end = {.log = log.stat.czxid, .next = log.stat.creates()},
                .backlog = log.stat.children,
                .brokers = std::move(*brokers)};
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (!nodes[i].record.missing()) roster.agents.push_back(to_agent(ids.names[i], nodes[i], roster.end));
  }
  sort_brokers(roster);
  co_return roster;
}

}  // namespace topicconf::tree

const topicconf::RosterAgent* topicconf::Roster::find_rejecter(std::string_view topic) const {
  const auto found = std::ranges::find_if(agents, [&](const RosterAgent& agent) {
    return std::ranges::binary_search(agent.record.rejected, topic);
  });
  return found == agents.end() ? nullptr : &*found;
}

topicconf::RosterSummary topicconf::RosterSummary::of(const Roster& roster) {
  RosterSummary summary{
      .coverage = roster.coverage, .silent_brokers = roster.silent_brokers, .cuts = roster.recent_cuts()};
  std::set<BrokerId> known;
  for (const BrokerInfo& broker : roster.brokers) known.insert(broker.id);
  for (const RosterAgent& agent : roster.agents) {
    if (!agent.record.broker_id) continue;
    if (agent.is_guard) known.insert(*agent.record.broker_id);
    if (const std::optional<GuardRecord>& guard = agent.guard)
      summary.guards.push_back(
          {*agent.record.broker_id, guard->differing_total, guard->trash_bytes, guard->trash_dropped_bytes});
  }
  summary.known_brokers.assign(known.begin(), known.end());
  return summary;
}
