#include "support/replicated.h"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace topicconf::testing {
namespace {

template <class Condition>
void await(const std::string& what, Condition condition) {
  if (!eventually(condition)) throw std::runtime_error("this did not come about: " + what);
}

}  // namespace

void Replicated::start_brokers(const Lines& releases, const Settings& more) {
  for (const std::string& release : releases) {
    const std::string id = std::to_string(brokers.size());
    Settings settings = more;
    settings.merge(guard_settings());
    settings.insert({{"log.dirs", fmt::format("{0}/a{1},{0}/b{1}", dir.path(), id)},
                     {"auto.leader.rebalance.enable", "false"},
                     {"log.cleaner.backoff.ms", "100"},
                     {"replica.fetch.wait.max.ms", "100"},
                     {"replica.fetch.backoff.ms", "50"},
                     {"transaction.state.log.num.partitions", "1"}});
    brokers.emplace_back(release, ensemble, std::stoi(id), settings);
  }
  // Two that make the cluster's id at once may fail.
  tree.put("/cluster", "");
  tree.put("/cluster/id", R"({"version":"1","id":"cmVwbGljYXRlZC10ZXN0cw"})");
  for (KafkaBroker& each : brokers) each.launch();
  for (KafkaBroker& each : brokers) {
    if (!each.await_start()) throw std::runtime_error("a broker did not start: " + each.log());
  }
  await_guards();
}

void Replicated::restart(int id) {
  broker(id).kill();
  // As the end of its sessions would, later.
  const std::string registration = "/brokers/ids/" + std::to_string(id);
  const zk::Reply controller = tree.send(zk::get("/controller"));
  if (controller.ok() && controller.stat.owner == tree.send(zk::stat(registration)).stat.owner)
    tree.send(zk::remove("/controller"));
  tree.send(zk::remove(registration));
  const std::string agent = "/topicconf/agents/kafka-" + std::to_string(id);
  for (const std::string& child : tree.children(agent))
    tree.send(zk::remove(fmt::format("{}/{}", agent, child)));
  if (!broker(id).start()) throw std::runtime_error("the broker did not start: " + broker(id).log());
}

void Replicated::await_guards() {
  await("every guard is on the roster", [&] {
    const Roster roster = must(admin.roster());
    return std::ranges::count_if(roster.agents, [](const RosterAgent& agent) {
             return agent.guard && agent.lag == 0;
           }) == std::ssize(brokers);
  });
}

void Replicated::await_in_sync() {
  for (const TopicListing& topic : must(admin.list_topics())) {
    await(topic.name + " is in sync", [&] {
      const TopicDescription now = describe(topic.name);
      return std::ranges::equal(now.states, now.assignment,
                                [](const PartitionState& state, const auto& replicas) {
                                  return state.leader && state.isr.size() == replicas.size();
                                });
    });
  }
}

void Replicated::create(const std::string& topic, const Lines& config, const std::string& replicas) {
  Words command = {"topics", "--create", "--topic",           topic, "--replica-assignment",
                   replicas, "--config", "segment.bytes=2000"};
  for (const std::string& setting : config) command = command + Words{"--config", setting};
  if (const Outcome made = cli(command); made.exit != 0) throw std::runtime_error(made.err);
  const Assignment assignment = must(parse_assignment(replicas));
  for (int partition = 0; partition < std::ssize(assignment); ++partition) {
    for (const BrokerId id : assignment[static_cast<std::size_t>(partition)])
      await("a log of " + topic, [&] { return !span(id, topic, partition).folder.empty(); });
  }
}

void Replicated::produce(const std::string& topic, int count, int partition) {
  brokers.back().ask({"number", topic, std::to_string(partition), std::to_string(count), "5"});
}

std::string Replicated::read(const std::string& topic, int partition) {
  return brokers.back().ask({"digest", topic, std::to_string(partition), std::to_string(fetch_bytes)});
}

Replicated::Span Replicated::span(int id, const std::string& topic, int partition) {
  Span found;
  std::istringstream(broker(id).ask({"span", topic, std::to_string(partition)})) >> found.start >>
      found.end >> found.folder;
  return found;
}

void Replicated::await_deletion(const std::string& topic, std::int64_t start) {
  const Assignment assignment = describe(topic).assignment;
  for (const BrokerId id : assignment.at(0)) {
    await(fmt::format("broker {} deletes from {}", id, topic), [&] {
      for (KafkaBroker& each : brokers) each.ask({"clean"});
      return span(id, topic).start == start;
    });
  }
  for (KafkaBroker& each : brokers) each.ask({"clean"});
}

void Replicated::delete_topic(const std::string& topic) {
  brokers.back().ask({"delete", topic});
  await(topic + " is gone", [&] {
    return !tree.exists("/admin/delete_topics/" + topic) && !tree.exists("/config/topics/" + topic) &&
           !tree.exists("/brokers/topics/" + topic);
  });
}

void Replicated::reassign(const std::map<std::string, Assignment>& topics) {
  nlohmann::json partitions = nlohmann::json::array();
  for (const auto& [topic, assignment] : topics) {
    for (std::size_t i = 0; i < assignment.size(); ++i)
      partitions.push_back({{"topic", topic}, {"partition", i}, {"replicas", assignment[i]}});
  }
  tree.put("/admin/reassign_partitions", nlohmann::json{{"version", 1}, {"partitions", partitions}}.dump());
  await("the reassignment ends", [&] { return !tree.exists("/admin/reassign_partitions"); });
}

void Replicated::lead(int id, const Lines& topics) {
  std::map<std::string, Assignment> reordered;
  nlohmann::json partitions = nlohmann::json::array();
  for (const std::string& topic : topics) {
    for (std::vector<BrokerId>& replicas : reordered[topic] = describe(topic).assignment) {
      std::ranges::stable_partition(replicas, [&](BrokerId one) { return one == id; });
      partitions.push_back({{"topic", topic}, {"partition", &replicas - reordered[topic].data()}});
    }
  }
  reassign(reordered);
  const auto all_lead = [&] {
    return std::ranges::all_of(topics, [&](const std::string& topic) {
      const TopicDescription now = describe(topic);
      return std::ranges::equal(
          now.states, now.assignment,
          [](const PartitionState& state, const auto& replicas) { return state.leader == replicas.front(); });
    });
  };
  await(fmt::format("broker {} leads", id), [&] {
    if (tree.exists("/admin/preferred_replica_election")) return false;
    if (all_lead()) return true;
    tree.put("/admin/preferred_replica_election",
             nlohmann::json{{"version", 1}, {"partitions", partitions}}.dump());
    return false;
  });
}

TopicDescription Replicated::describe(const std::string& topic) {
  return must(admin.describe_topics({topic})).at(0);
}

}  // namespace topicconf::testing
