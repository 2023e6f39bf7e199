#include "cli/output/recovery.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <topicconf/text.h>
#include <topicconf/units.h>

#include "cli/command.h"
#include "cli/output/author.h"
#include "cli/output/outcome.h"
#include "cli/output/table.h"

namespace topicconf::cli {
namespace {

void print_recovered_topic(const RecoveryPlan::Topic& topic) {
  const TopicOutcome& change = topic.change;
  std::string what = "its config";
  if (change.action == Action::kCreated)
    what += " and " + counted(change.assignment_after.size(), "partition");
  if (!topic.lost_states.empty()) what = "the lost states of its partitions";
  if (!topic.partitions.empty()) what += ", from the brokers' logs";
  if (!topic.topic_id.empty()) what += ", with the id " + topic.topic_id;
  print(printable(fmt::format("+ {}: {}", change.topic, what)) +
        danger(change.may_delete_data || change.deletes_data ? "  MAY DELETE DATA" : ""));
  if (holds_results() && (change.may_delete_data || change.deletes_data))
    shout("warning", fmt::format("topic {}: its restored config may delete data", change.topic));
  print_config_diff(change);
  constexpr std::size_t kMostShown = 10;
  const std::size_t partitions = change.assignment_after.size();
  for (std::size_t i = 0; i < std::min(partitions, kMostShown); ++i) {
    print(fmt::format("  + partition {} on {}{}", i, fmt::join(change.assignment_after[i], ","),
                      topic.partitions.empty() ? ""
                                               : fmt::format("; the newest records are on {}",
                                                             fmt::join(topic.partitions[i].state.isr, ","))));
  }
  if (partitions > kMostShown)
    print(fmt::format("  + and {} more, which --output json lists", partitions - kMostShown));
  for (const Problem& problem : change.problems) print("  ! " + printable(problem.message()));
}

}  // namespace

void print_deleted(const AgentMemory& remains) {
  std::vector<Row> rows = {{"TOPIC", "TIME", "DELETION", "AUTHOR", "SAYS", "NOW", "OVERRIDES"}};
  for (const DeletedTopic& gone : remains.topics) {
    const Origin origin{.author = gone.author, .requester = gone.requester};
    rows.push_back({gone.topic, format_time(gone.time), std::string(to_string(gone.deletion)),
                    author_cell(origin), witness_cell(origin), gone.replaced ? "exists" : "gone",
                    gone.overrides ? api::to_line(*gone.overrides) : "-"});
  }
  remains.topics.empty() ? print("The agent remembers no deleted topic.") : print_table(rows);
  note("it remembers each for " + format_duration(remains.kept_for));
}

void print_lost_tree(const Recovery& memory, const std::vector<std::string>& missing) {
  std::set<std::string> topics;
  for (const TopicReport& topic : memory.cached) topics.insert(topic.topic);
  for (const DeletedTopic& gone : memory.remains.topics) {
    if (gone.deletion != Deletion::kRequested) topics.insert(gone.topic);
  }
  const std::string id = memory.cluster.value_or(ClusterIdentity()).cluster_id;
  print(printable(fmt::format(
      "ZooKeeper has lost {}{}.", missing.front(),
      missing.size() > 1 ? fmt::format(" and {} more of the tree's main znodes", missing.size() - 1) : "")));
  print(printable(fmt::format(
      "The agent remembers {}, with {}, {} and {}.", id.empty() ? "a cluster with no id" : "cluster " + id,
      counted(topics.size(), "topic"), memory.remains.policy.empty() ? "no policy" : "a policy",
      counted(memory.remains.reverts.size(), "pending revert"))));
  for (const std::string& topic : topics) print("  " + printable(topic));
}

std::string count_topics(const RecoveryPlan& plan) {
  const auto whole = std::ranges::count_if(plan.topics, [](const RecoveryPlan::Topic& topic) {
    return topic.change.action == Action::kCreated || !topic.lost_states.empty();
  });
  return fmt::format("{} with partitions, and {} with only a config",
                     counted(static_cast<std::size_t>(whole), "topic"), std::ssize(plan.topics) - whole);
}

void print_recovery(const ClusterInfo& cluster, const RecoveryPlan& plan) {
  print(printable("For " + cluster.name() + ":"));
  for (const RecoveryPlan::Counter& counter : plan.counters)
    print(fmt::format("+ {}: Kafka's counter resumes at {}", counter.path, counter.value));
  for (const RecoveryPlan::Defaults& layer : plan.defaults) {
    print("+ " + layer.path + ": its topic defaults; an agent keeps none of its other settings");
    print_config_diff({.config_after = layer.values});
  }
  for (const RecoveryPlan::Topic& topic : plan.topics) print_recovered_topic(topic);
  for (const auto& [topic, record] : plan.reverts)
    print(fmt::format("+ {}: the revert of its temporary change, at its old time", topic));
  if (!plan.policy.empty()) print("+ the policy, as it was last stored");
  if (!plan.cluster_id.empty()) {
    print(printable(fmt::format(
        "+ /cluster/id: {}{}", plan.cluster_id,
        plan.made_up_id.empty() ? ""
                                : fmt::format(", in place of {}, which a broker made up", plan.made_up_id))));
  }
  if (plan.hands_over) print("+ the word on which every agent takes this tree up");
  if (!plan.searched_brokers.empty())
    print(fmt::format("Logs were looked for on broker {}, and on no other.",
                      fmt::join(plan.searched_brokers, ", ")));
  if (!plan.not_kept.empty()) print("It cannot bring back:");
  for (const std::string& lost : plan.not_kept) print("  - " + lost);
  print("Plan: " + count_topics(plan) + ".");
}

}  // namespace topicconf::cli
