// Our own form. docs/files.md describes it.
#include <topicconf/presets.h>

#include "manifest/forms.h"
#include "rules/config_document.h"

namespace topicconf::manifest {
namespace {

/// Lays `node` over what `topic` holds.
void read_own_fields(const Node& node, const Collection& collection, DesiredTopic& topic) {
  const Node* rows = node.find("assignment");
  if (rows != nullptr) topic.partitions = topic.replication_factor = std::nullopt;
  read_counts(node.find("partitions"), node.find("replication-factor"), topic);
  if (rows != nullptr) read_assignment(*rows, topic);
  if (const Node* flag = node.find("config-only")) topic.config_only = flag->as_boolean();
  if (const Node* preset = node.find("preset")) {
    for (const auto& [key, value] : preset->take(preset_config(preset->as_text()))) {
      topic.config[key] = value;
      std::erase(topic.unset, key);
    }
  }
  if (const Node* config = node.find("config")) collection.read_config(*config, topic);
}

}  // namespace

void read_own(const Node& root, Collection& into) {
  root.check_version();
  root.allow_only("section of a topic file", {"version", "defaults", "topics"});
  std::vector<std::string_view> fields = {"partitions", "replication-factor", "preset", "config",
                                          "config-only"};
  DesiredTopic defaults;
  if (const Node* node = root.find("defaults")) {
    node->allow_only("default", fields);
    read_own_fields(*node, into, defaults);
  }

  fields.emplace_back("assignment");
  const Node* topics = root.find("topics");
  for (const Node& node : topics == nullptr ? std::span<const Node>() : topics->members()) {
    node.allow_only("field of a topic", fields);
    DesiredTopic topic = defaults;
    topic.name = node.key;
    read_own_fields(node, into, topic);
    into.add(std::move(topic), node);
  }
}

Node to_own(const std::vector<DesiredTopic>& topics) {
  Node root = Node::map();
  root.add("version", Node::of(1));
  Node& all = root.add("topics", Node::map());
  for (const DesiredTopic& topic : topics) {
    Node& node = all.add(topic.name, Node::map());
    if (topic.partitions) node.add("partitions", Node::of(*topic.partitions));
    if (topic.replication_factor) node.add("replication-factor", Node::of(*topic.replication_factor));
    if (!topic.assignment.empty()) {
      Node& rows = node.add("assignment", Node::list());
      for (const std::vector<BrokerId>& replicas : topic.assignment) rows.add("", Node::list_of(replicas));
    }
    if (topic.config_only) node.add("config-only", Node::literal("true"));
    if (topic.config.empty() && topic.unset.empty()) continue;
    Node& config = node.add("config", rules::to_document(topic.config));
    for (const std::string& key : topic.unset) config.add(key, {});
  }
  return root;
}

}  // namespace topicconf::manifest
