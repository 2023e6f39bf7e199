#include "fleet/trash.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include <topicconf/units.h>

#include "fleet/questions.h"
#include "tree/retry.h"
#include "tree/roster.h"
#include "tree/view.h"
#include "znode/paths.h"

namespace topicconf::fleet {
namespace {

/// A question is one znode, so longer lists of orders take several.
constexpr std::size_t kMostOrders = 2000;

/// Returns the guards that can be asked, by id.
std::map<std::string, BrokerId> take_roster(const Roster& roster, const std::set<BrokerId>& only,
                                            plan::ClusterTrash& found) {
  std::map<std::string, BrokerId> guards;
  for (const BrokerInfo& broker : roster.brokers) found.unguarded.insert(broker.id);
  for (const RosterAgent& agent : roster.agents) {
    if (!agent.is_guard || !agent.record.broker_id) continue;
    const BrokerId broker = *agent.record.broker_id;
    found.unguarded.erase(broker);
    found.silent[broker] = agent.state == RosterAgent::State::kLive
                               ? "its guard is starting"
                               : fmt::format("its guard is {}", to_string(agent.state));
    if (!agent.guard || !(only.empty() || only.contains(broker))) continue;
    guards[agent.id] = broker;
    found.terms[broker] = agent.guard->trash;
  }
  return guards;
}

/// Those that stay silent are taken out of `guards`.
async::Task<Result<void>> ask_once(zk::Client& client, const znode::Question& question,
                                   async::Duration patience, std::map<std::string, BrokerId>& guards,
                                   plan::ClusterTrash& found) {
  std::map<std::string, BrokerId> unheard = std::exchange(guards, {});
  const OnAnswer take = [&](const std::string& agent, const std::string& text) {
    const auto guard = unheard.extract(agent);
    if (guard.empty()) return false;
    Result<model::BrokerTrash> answer = znode::decode_trash(text);
    if (answer) {
      model::BrokerTrash& trash = found.brokers[guard.mapped()];
      answer->failures.insert(answer->failures.end(), trash.failures.begin(), trash.failures.end());
      trash = std::move(*answer);
      found.silent.erase(guard.mapped());
      guards[agent] = guard.mapped();
    } else {
      found.brokers.erase(guard.mapped());
      found.silent[guard.mapped()] = answer.error().cause();
    }
    return unheard.empty();
  };
  const Result<void> asked = co_await ask_agents(client, question, patience, take);
  for (const auto& [agent, broker] : unheard) {
    found.brokers.erase(broker);
    found.silent[broker] = "its guard did not answer within " +
                           format_duration(std::chrono::ceil<std::chrono::milliseconds>(patience));
  }
  co_return asked;
}

/// There is always one.
std::vector<znode::Question> to_questions(const char* kind, const std::vector<std::string>& topics,
                                          const std::vector<model::TrashOrder>& orders) {
  std::vector<znode::Question> questions(1, znode::Question{kind, topics});
  for (const model::TrashOrder& order : orders) {
    if (questions.back().orders.size() == kMostOrders) questions.push_back({kind, topics});
    questions.back().orders.push_back(order);
  }
  return questions;
}

}  // namespace

async::Task<Result<plan::ClusterTrash>> ask_guards(zk::Client& client, const std::vector<std::string>& topics,
                                                   const std::vector<model::TrashOrder>& orders,
                                                   async::Duration patience, const std::set<BrokerId>& only) {
  const Result<Roster> roster = co_await tree::read_roster(client);
  if (!roster) co_return roster.error();
  plan::ClusterTrash found;
  std::map<std::string, BrokerId> guards = take_roster(*roster, only, found);
  const std::vector<znode::Question> questions = to_questions(znode::Question::kTrash, topics, orders);
  for (const znode::Question& question : questions) {
    if (guards.empty()) break;
    const Result<void> asked = co_await ask_once(client, question, patience, guards, found);
    if (!asked) co_return asked.error().at("the guards cannot be asked");
  }
  co_return found;
}

async::Task<std::optional<model::TopicFate>> read_fate(zk::Client& client, std::string topic) {
  const Result<void> begun = co_await tree::begin_read(client);
  if (!begun) co_return std::nullopt;
  const zk::Reply marker = co_await client.send(zk::stat(znode::child_path(znode::kDeleteTopics, topic)));
  znode::Topic stored;
  stored.set_assignment(co_await client.send(zk::get(znode::assignment_path(topic))));
  co_return model::TopicFate{!marker.missing(), stored.assignment.stat.czxid, stored.partitions(),
                             stored.assignment.missing()};
}

async::Task<> tell_guards(zk::Client& client, std::vector<model::TrashOrder> orders) {
  constexpr async::Duration kOutage = std::chrono::minutes(10);
  constexpr async::Duration kOnShow = std::chrono::seconds(5);
  const OnAnswer nobody = [](const std::string& /*agent*/, const std::string& /*answer*/) { return false; };
  const std::vector<znode::Question> questions = to_questions(znode::Question::kTrashNews, {}, orders);
  for (const znode::Question& news : questions) {
    const auto show = [&] { return ask_agents(client, news, kOnShow, nobody); };
    std::ignore = co_await tree::retry(client, kOutage, show);
  }
}

}  // namespace topicconf::fleet
