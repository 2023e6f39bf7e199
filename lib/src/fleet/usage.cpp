#include "fleet/usage.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include <topicconf/units.h>

#include "fleet/questions.h"
#include "tree/roster.h"

namespace topicconf::fleet {
namespace {

constexpr const char* kNoAgent = "no agent is running";

struct Measurements {
  bool hear(const std::string& agent, const std::string& text) {
    heard.insert(agent);
    Result<BrokerUsage> answer = znode::decode_usage(text);
    const auto listed = std::ranges::find(roster.agents, agent, &RosterAgent::id);
    if (answer && answer->groups && answer->broker) told_groups.insert(*answer->broker);
    if (answer && answer->broker && !answer->why_no_groups.empty())
      why_no_groups[*answer->broker] = answer->why_no_groups;
    usage.add(answer ? std::move(*answer)
                     : BrokerUsage{
                           .agent = agent,
                           .broker = listed == roster.agents.end() ? std::nullopt : listed->record.broker_id,
                           .problems = {answer.error().cause()}});
    return std::ranges::none_of(roster.agents, [this](const RosterAgent& one) {
      return one.is_running() && (is_missed(one) || (wants_groups && one.guard && !heard.contains(one.id)));
    });
  }

  /// A broker that is down coordinates none.
  void name_unknown_groups(const std::string& silence) {
    for (const BrokerInfo& broker : roster.brokers) {
      if (!wants_groups || !broker.is_kafka || told_groups.contains(broker.id)) continue;
      std::string reason = "no guard runs there";
      for (const RosterAgent& agent : roster.agents) {
        if (agent.guard && agent.record.broker_id == broker.id)
          reason = heard.contains(agent.id) ? "its guard did not tell them; see its log, or upgrade it"
                                            : "its guard " + silence;
      }
      usage.unknown_groups.push_back(
          {broker.id, "", why_no_groups.contains(broker.id) ? why_no_groups.at(broker.id) : reason});
    }
    if (wants_groups && told_groups.empty() && usage.unknown_groups.empty())
      usage.unknown_groups.push_back({.reason = "no guard is running"});
  }

  [[nodiscard]] bool is_missed(const RosterAgent& agent) const {
    return !heard.contains(agent.id) && std::ranges::none_of(usage.brokers, [&](const BrokerUsage& broker) {
      return broker.broker && broker.broker == agent.record.broker_id && broker.problems.empty();
    });
  }

  void name_the_rest(const std::string& silence) {
    std::vector<Unmeasured>& gaps = usage.unmeasured;
    for (const RosterAgent& agent : roster.agents) {
      if (!is_missed(agent) || (agent.state == RosterAgent::State::kStopped && !agent.record.broker_id))
        continue;
      const std::string what = agent.is_running() ? silence : fmt::format("is {}", to_string(agent.state));
      gaps.push_back({agent.record.broker_id, agent.id,
                      fmt::format("{} {}", agent.record.broker_id ? "its agent " + agent.id : "it", what)});
    }
    const auto is_named = [&](BrokerId id) {
      return std::ranges::count(usage.brokers, id, &BrokerUsage::broker) > 0 ||
             std::ranges::count(gaps, id, &Unmeasured::broker) > 0;
    };
    for (const BrokerInfo& broker : roster.brokers) {
      if (!is_named(broker.id)) gaps.push_back({broker.id, "", "no agent runs there"});
    }
    // An agent that serves no broker, such as one for the console, leaves nothing unknown.
    if (!roster.brokers.empty() && std::ranges::all_of(roster.brokers, [&](const BrokerInfo& broker) {
          return std::ranges::count(usage.brokers, broker.id, &BrokerUsage::broker) > 0;
        })) {
      std::erase_if(gaps, [this](const Unmeasured& gap) {
        return !gap.broker && std::ranges::count(usage.brokers, gap.agent, &BrokerUsage::agent) == 0;
      });
    }
    if (gaps.empty() && usage.brokers.empty()) gaps.push_back({.reason = kNoAgent});
    std::ranges::stable_sort(gaps, {}, &Unmeasured::broker);
  }

  const Roster& roster;
  bool wants_groups;
  ClusterUsage usage{};
  std::set<std::string> heard{};
  std::set<BrokerId> told_groups{};
  std::map<BrokerId, std::string> why_no_groups{};
};

}  // namespace

async::Task<Result<ClusterUsage>> gather_usage(const tree::Context& context, const UsageQuery& query,
                                               async::Duration patience) {
  const Result<Roster> roster = co_await tree::read_roster(context.client);
  if (!roster) co_return roster.error();
  Measurements found{*roster, query.in_depth || !query.topics.empty()};
  const async::Instant deadline = context.client.loop().now() + patience;
  const auto whole_patience = std::chrono::ceil<std::chrono::milliseconds>(patience);
  std::string silence = "did not answer within " + format_duration(whole_patience) + "; it may be down";
  bool asked = false;
  if (std::ranges::any_of(roster->agents, &RosterAgent::is_running)) {
    const znode::Question question{
        .kind = znode::Question::kUsage, .topics = query.topics, .in_depth = query.in_depth};
    const OnAnswer take = std::bind_front(&Measurements::hear, &found);
    const Result<void> done = co_await ask_agents(context.client, question, patience, take);
    asked = done.has_value();
    if (!done) silence = "cannot be asked: " + done.error().cause();
  }
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - context.client.loop().now());
  if (!asked && context.usage_relay && left.count() > 0) {
    if (Result<ClusterUsage> relayed = context.usage_relay(query, left)) co_return relayed;
  }
  found.name_the_rest(silence);
  found.name_unknown_groups(silence);
  for (BrokerUsage& broker : found.usage.brokers) {
    for (const RosterAgent& agent : roster->agents) {
      if (agent.guard && agent.is_running() && agent.record.broker_id == broker.broker)
        broker.trash = agent.guard->trash;
    }
  }
  co_return std::move(found.usage);
}

void add_own_usage(BrokerUsage own, ClusterUsage& usage) {
  std::erase_if(usage.unmeasured, [](const Unmeasured& gap) { return gap.reason == kNoAgent; });
  usage.add(std::move(own));
}

ClusterUsage narrow_usage(const ClusterUsage& usage, const std::string& topic, const Assignment& assignment) {
  std::map<BrokerId, std::size_t> expected;
  for (const std::vector<BrokerId>& replicas : assignment) {
    for (const BrokerId id : replicas) ++expected[id];
  }
  ClusterUsage narrowed{.unknown_groups = usage.unknown_groups};
  std::ranges::copy_if(usage.groups, std::back_inserter(narrowed.groups),
                       [&](const GroupProgress& progress) { return progress.topic == topic; });
  for (const BrokerUsage& broker : usage.brokers) {
    const auto logs = broker.topics.find(topic);
    if (logs == broker.topics.end()) continue;
    BrokerUsage& copy = narrowed.brokers.emplace_back(BrokerUsage{broker.agent,
                                                                  broker.broker,
                                                                  broker.retention_check,
                                                                  broker.growth_window,
                                                                  broker.directories,
                                                                  {*logs}});
    copy.problems = broker.problems;
    copy.trash = broker.trash;
    copy.cleans = broker.cleans;
  }
  const auto held_on = [&](BrokerId id) {
    const auto found = std::ranges::find(narrowed.brokers, id, &BrokerUsage::broker);
    return found == narrowed.brokers.end() ? 0 : found->topics.at(topic).partitions.size();
  };
  std::erase_if(expected, [&](const auto& replicas) { return held_on(replicas.first) >= replicas.second; });
  for (const Unmeasured& gap : usage.unmeasured) {
    const bool about_all = !gap.broker && gap.agent.empty();
    if (about_all) return {.unmeasured = {gap}};
    if (assignment.empty() || (gap.broker && expected.contains(*gap.broker)))
      narrowed.unmeasured.push_back(gap);
  }
  for (const auto& [id, replicas] : expected) {
    if (std::ranges::count(narrowed.unmeasured, id, &Unmeasured::broker) > 0) continue;
    narrowed.unmeasured.push_back(
        {id, "",
         std::ranges::count(usage.brokers, id, &BrokerUsage::broker) == 0
             ? "no agent runs there"
             : fmt::format("its log directories show {} of the {} replicas that it should hold", held_on(id),
                           replicas)});
  }
  return narrowed;
}

void name_absent_brokers(const znode::Topics& topics, ClusterUsage& usage) {
  std::set<BrokerId> holders;
  for (const auto& [name, topic] : topics) {
    for (const std::vector<BrokerId>& replicas : topic.partitions())
      holders.insert(replicas.begin(), replicas.end());
  }
  for (const BrokerId id : holders) {
    if (std::ranges::count(usage.brokers, id, &BrokerUsage::broker) == 0 &&
        std::ranges::count(usage.unmeasured, id, &Unmeasured::broker) == 0)
      usage.unmeasured.push_back({id, "", "it holds replicas, but is not registered and has no agent"});
  }
}

}  // namespace topicconf::fleet
