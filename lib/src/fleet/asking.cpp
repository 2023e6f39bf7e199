#include "fleet/asking.h"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include <topicconf/topic_name.h>
#include <topicconf/units.h>

#include "base/text.h"
#include "fleet/questions.h"
#include "tree/roster.h"
#include "tree/upkeep.h"
#include "znode/paths.h"

namespace topicconf::fleet {
namespace {

/// Gives why a running agent did not answer. `on_answer` is as for tree::ask_agents.
async::Task<Result<std::string>> poll_agents(const tree::Context& context, const znode::Question& question,
                                             const OnAnswer& on_answer) {
  const Result<void> asked = co_await ask_agents(context.client, question, context.timeout, on_answer);
  if (!asked && asked.error().code() == ErrorCode::kUnavailable) co_return asked.error();
  if (!asked) co_return "it cannot be asked: " + asked.error().cause();
  co_return fmt::format("it did not answer within {}; it may be down",
                        format_duration(std::chrono::ceil<std::chrono::milliseconds>(context.timeout)));
}

std::string excuse(const RosterAgent& agent, const std::string& silence) {
  return agent.is_running() ? silence : fmt::format("it is {}", to_string(agent.state));
}

void take_history(const std::string& agent, const std::string& text, const HistoryQuery& query,
                  ClusterHistory& history) {
  Result<znode::HistoryAnswer> answer = znode::decode_entries(text);
  if (!answer) return history.silent.push_back({agent, answer.error().cause()});
  const auto is_unwanted = [&](const HistoryEntry& entry) {
    return !query.admits(entry) || (query.before_id && entry.id >= *query.before_id);
  };
  if (std::erase_if(answer->entries, is_unwanted) > 0)
    history.partial.push_back({agent, "it does not know this filter; upgrade it"});
  history.add(agent, std::move(answer->entries));
  if (!answer->in_sync) history.partial.push_back({agent, "it is not in sync"});
  if (answer->dropped > 0)
    history.partial.push_back(
        {agent, fmt::format("to stay within its limits, it has dropped {} older ones", answer->dropped)});
}

void take_replicas(const std::string& text, plan::ClusterReplicas& found) {
  Result<model::HeldReplicas> held = znode::decode_replicas(text);
  if (!held || !held->broker) return;
  const BrokerId id = *held->broker;
  if (found.brokers.contains(id) && !found.silent.contains(id))
    return;  // Another agent beside it has read all.
  held->problem.empty() ? void(found.silent.erase(id)) : void(found.silent[id] = held->problem);
  found.brokers[id] = std::move(*held);
}

/// Unless `enough` is empty, it ends once those have answered.
async::Task<Result<plan::ClusterReplicas>> ask_for_replicas(const tree::Context& context,
                                                            const std::vector<std::string>& topics,
                                                            const std::vector<BrokerId>& expected,
                                                            const std::vector<BrokerId>& enough) {
  const Result<Roster> roster = co_await tree::read_roster(context.client);
  if (!roster) co_return roster.error();
  plan::ClusterReplicas found;
  for (const BrokerId id : expected)
    found.silent[id] = "it was registered lately, and no agent answered for it";
  for (const BrokerInfo& broker : roster->brokers) found.silent[broker.id] = "no agent runs there";
  for (const RosterAgent& agent : roster->agents) {
    if (agent.record.broker_id) found.silent.try_emplace(*agent.record.broker_id);
  }
  // Beside a damaged tree, an agent answers although the roster does not show it running, or at all.
  const zk::Reply configs = co_await context.client.send(zk::stat(znode::kConfigTopics));
  const zk::Reply assignments = co_await context.client.send(zk::stat(znode::kBrokerTopics));
  const bool roster_is_current = std::ranges::any_of(roster->agents, [&](const RosterAgent& agent) {
    return agent.is_running() && agent.record.listed >= std::max(configs.stat.czxid, assignments.stat.czxid);
  });
  std::vector<RosterAgent> unheard = roster->agents;
  const auto has_all = [&] {
    if (!enough.empty() && std::ranges::none_of(enough, [&](BrokerId id) {
          return found.silent.contains(id) || !found.brokers.contains(id);
        }))
      return true;
    return std::ranges::none_of(unheard, &RosterAgent::is_running) &&
           (roster_is_current || found.silent.empty());
  };
  const OnAnswer take = [&](const std::string& agent, const std::string& text) {
    std::erase_if(unheard, [&](const RosterAgent& one) { return one.id == agent; });
    take_replicas(text, found);
    return has_all();
  };
  const znode::Question question{znode::Question::kReplicas, topics};
  Result<std::string> silence = std::string();
  // The parents of questions may have gone with the tree. If they cannot be made, the asking says why.
  if (!has_all() && !roster_is_current) std::ignore = co_await tree::ensure_shared_parents(context.client);
  if (!has_all()) silence = co_await poll_agents(context, question, take);
  if (!silence) co_return silence.error();
  for (const RosterAgent& agent : roster->agents) {
    const std::optional<BrokerId> id = agent.record.broker_id;
    if (id && found.silent.contains(*id) && !found.brokers.contains(*id))
      found.silent[*id] = fmt::format("agent {}: {}", agent.id, excuse(agent, *silence));
  }
  co_return found;
}

}  // namespace

async::Task<Result<ClusterHistory>> gather_history(const tree::Context& context, const HistoryQuery& query) {
  if (const Result<void> legal = query.topic.empty() ? Result<void>() : check_topic_name(query.topic); !legal)
    co_return legal.error();
  if (query.limit > znode::Question::kMostEntries)
    co_return Error(ErrorCode::kInvalidArgument, "every agent can be asked for 10,000 entries at most",
                    "narrow the times, and ask again");
  const Result<Roster> roster = co_await tree::read_roster(context.client);
  if (!roster) co_return roster.error();
  ClusterHistory history;
  std::vector<RosterAgent> unheard = roster->agents;
  const OnAnswer take = [&](const std::string& agent, const std::string& text) {
    std::erase_if(unheard, [&](const RosterAgent& one) { return one.id == agent; });
    take_history(agent, text, query, history);
    return std::ranges::none_of(unheard, &RosterAgent::is_running);
  };
  const znode::Question question{znode::Question::kHistory, {}, query};
  Result<std::string> silence = std::string();
  if (std::ranges::any_of(unheard, &RosterAgent::is_running))
    silence = co_await poll_agents(context, question, take);
  if (!silence) co_return silence.error();
  for (const RosterAgent& agent : unheard) history.silent.push_back({agent.id, excuse(agent, *silence)});
  if (history.entries.size() > query.limit) history.entries.resize(query.limit);
  co_return history;
}

async::Task<Result<ClusterHistory>> ask_for_one_history(const tree::Context& context, HistoryQuery query,
                                                        const std::string& wanted) {
  if (const Result<void> legal = query.topic.empty() ? Result<void>() : check_topic_name(query.topic); !legal)
    co_return legal.error();
  const Result<Roster> roster = co_await tree::read_roster(context.client);
  if (!roster) co_return roster.error();
  std::map<std::string, ClusterHistory> by_agent;
  for (const RosterAgent& agent : roster->agents) {
    if (agent.is_running() && (wanted.empty() || agent.id == wanted)) by_agent.try_emplace(agent.id);
  }
  if (by_agent.empty())
    co_return Error(ErrorCode::kNotFound,
                    wanted.empty() ? "this needs a running agent, and no guard or service is running"
                                   : fmt::format("no agent {} is running", quote(wanted)),
                    "see `topicconf status`, or name a service with --agent");
  std::size_t unheard = by_agent.size();
  query.limit = std::min(query.limit, znode::Question::kMostEntries);
  const OnAnswer take = [&](const std::string& agent, const std::string& text) {
    if (!by_agent.contains(agent)) return false;
    ClusterHistory& history = by_agent.at(agent);
    take_history(agent, text, query, history);
    std::ranges::sort(history.entries, std::greater(), &HistoryEntry::id);
    return --unheard == 0;
  };
  const znode::Question question{.kind = znode::Question::kHistory, .history = query, .agent = wanted};
  const Result<std::string> silence = co_await poll_agents(context, question, take);
  if (!silence) co_return silence.error();
  const auto best = std::ranges::max_element(by_agent, {}, [](const auto& agent) {
    const ClusterHistory& history = agent.second;
    const std::vector<HistoryEntry>& entries = history.entries;
    return std::tuple(!history.agents.empty(), !entries.empty(), history.partial.empty(),
                      std::ranges::count(entries, HistorySubject::kTopic, &HistoryEntry::subject),
                      std::ranges::count_if(entries, &Origin::names_anybody, &HistoryEntry::origin));
  });
  if (best->second.agents.empty())
    co_return Error(ErrorCode::kRefused,
                    fmt::format("no agent gave its history; for {}, {}", best->first,
                                best->second.silent.empty() ? *silence : best->second.silent.front().reason),
                    "see `topicconf status`");
  co_return std::move(best->second);
}

async::Task<Result<plan::ClusterReplicas>> gather_replicas(const tree::Context& context,
                                                           const std::vector<std::string>& topics,
                                                           const std::vector<BrokerId>& expected) {
  std::vector<BrokerId> heard;
  Result<plan::ClusterReplicas> first = co_await ask_for_replicas(context, topics, expected, heard);
  const auto may_grow = [](const auto& broker) {
    return broker.second.running && !broker.second.topics.empty();
  };
  if (!first || std::ranges::none_of(first->brokers, may_grow)) co_return first;
  // Those that were silent are not waited for twice.
  for (const auto& [id, held] : first->brokers) heard.push_back(id);
  Result<plan::ClusterReplicas> second = co_await ask_for_replicas(context, topics, expected, heard);
  if (second) second->before = std::move(first->brokers);
  co_return second;
}

}  // namespace topicconf::fleet
