#include "admin/plan.h"

#include <set>

#include <fmt/core.h>

#include <topicconf/topic_name.h>

#include "wire/cluster_payloads.h"
#include "wire/paths.h"

namespace topicconf {

std::string_view to_string(TopicOutcome::Action action) noexcept {
  switch (action) {
    case TopicOutcome::Action::kCreated:
      return "created";
    case TopicOutcome::Action::kAltered:
      return "altered";
    case TopicOutcome::Action::kMarkedForDeletion:
      return "marked_for_deletion";
    case TopicOutcome::Action::kSkipped:
      return "skipped";
    case TopicOutcome::Action::kUnchanged:
      break;
  }
  return "unchanged";
}

namespace admin {

Result<void> check_names(const std::vector<std::string>& topics) {
  std::set<std::string_view> seen;
  for (const std::string& topic : topics) {
    if (Result<void> legal = check_topic_name(topic); !legal) return legal;
    if (!seen.insert(topic).second)
      return Error(ErrorCode::kInvalidArgument, "the topic " + topic + " is named twice", "name it once");
  }
  return {};
}

bool is_reassigning(const ClusterView& view, const std::string& topic) {
  // Since Kafka 2.4 a reassignment may show only in the topic's own znode.
  const Result<wire::TopicNode> node = wire::decode_topic(view.topics.at(topic).assignment.data);
  if (node && node->reassigning) return true;
  if (view.reassignment.missing()) return false;
  const Result<std::set<std::string>> moving = wire::decode_reassignment(view.reassignment.data);
  return !moving || moving->contains(topic);
}

Result<void> skip(TopicOutcome& outcome, const WriteOptions& options, const Error& absence) {
  if (!options.if_exists) return absence;
  outcome.action = TopicOutcome::Action::kSkipped;
  outcome.warnings.push_back("skipped: " + absence.cause());
  return {};
}

Error no_such_topic(const std::string& topic) {
  return {ErrorCode::kNotFound, fmt::format("Topic '{}' does not exist", topic),
          "check the name with `topicconf topics --list`"};
}

Error pending_deletion(const Context& context, const std::string& topic) {
  return {ErrorCode::kRefused,
          fmt::format("Topic '{}' is marked for deletion, at {}", topic,
                      context.client.full_path(wire::child_path(wire::kDeleteTopics, topic))),
          "wait until it is gone; a deletion waits for every broker that holds a replica"};
}

}  // namespace admin
}  // namespace topicconf
