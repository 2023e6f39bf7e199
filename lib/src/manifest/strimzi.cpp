// Strimzi's KafkaTopic resource.
#include <algorithm>

#include <boost/crc.hpp>
#include <fmt/format.h>

#include "base/text.h"
#include "manifest/forms.h"

namespace topicconf::manifest {
namespace {

constexpr std::string_view kClusterLabel = "strimzi.io/cluster";
constexpr std::string_view kManaged = "strimzi.io/managed";
constexpr std::string_view kPaused = "strimzi.io/pause-reconciliation";

const Node* member_of(const Node* map, std::string_view name) {
  return map == nullptr ? nullptr : map->find(name);
}

/// A Kubernetes name is lower-case labels with dots between them. Any other gets a checksum, which keeps
/// `Orders` apart from `orders`.
std::string resource_name(const std::string& topic) {
  const auto is_plain = [](char c) { return is_digit(c) || (c >= 'a' && c <= 'z'); };
  const auto is_label = [&](std::string_view label) {
    return !label.empty() && is_plain(label.front()) && is_plain(label.back()) &&
           std::ranges::all_of(label, [&](char c) { return is_plain(c) || c == '-'; });
  };
  if (topic.size() <= 253 && std::ranges::all_of(split(topic, '.'), is_label)) return topic;

  std::string name = to_lower(topic.substr(0, 200));
  std::ranges::replace_if(name, std::not_fn(is_plain), '-');
  name.erase(0, name.find_first_not_of('-'));
  boost::crc_32_type checksum;
  checksum.process_bytes(topic.data(), topic.size());
  return fmt::format("{}---{:08x}", name.empty() ? "topic" : name, checksum.checksum());
}

}  // namespace

void read_strimzi(const Node& root, Collection& into) {
  const Node& version = root.at("apiVersion");
  if (!version.as_text().starts_with("kafka.strimzi.io/"))
    return into.pass_over(root, "a KafkaTopic of " + quote(version.text));
  if (version.text != "kafka.strimzi.io/v1" && version.text != "kafka.strimzi.io/v1alpha1" &&
      !version.text.starts_with("kafka.strimzi.io/v1beta"))
    version.refuse(quote(version.text) + " is not a version that this topicconf knows",
                   "use kafka.strimzi.io/v1beta2 or v1");

  const Node& metadata = root.at("metadata");
  const Node* labels = metadata.find("labels");
  const Node* annotations = metadata.find("annotations");
  Node typed = root.find("spec") == nullptr ? Node() : root.at("spec");
  const Node* spec = &typed;
  if (!into.is_wanted(root, member_of(labels, kClusterLabel))) return;
  if (const Node* managed = member_of(annotations, kManaged); managed != nullptr && !managed->as_boolean())
    return into.pass_over(root, "a topic with strimzi.io/managed: false");
  if (const Node* paused = member_of(annotations, kPaused); paused != nullptr && paused->as_boolean())
    return into.pass_over(root, "a topic whose reconciliation is paused");

  const Node* topic_name = member_of(spec, "topicName");
  const Node& name = topic_name != nullptr ? *topic_name : metadata.at("name");
  into.type_bare_values(typed);
  DesiredTopic topic{.name = name.as_text(), .take_broker_counts = true};
  into.read_counts(member_of(spec, "partitions"), member_of(spec, "replicas"), topic);
  if (const Node* config = member_of(spec, "config")) into.read_config(*config, topic);
  into.add(std::move(topic), name);

  into.pass_over_rest(&root, "", {"apiVersion", "kind", "metadata", "spec"});
  into.pass_over_rest(&metadata, "metadata.", {"name", "labels", "annotations"});
  into.pass_over_rest(labels, "metadata.labels.", {kClusterLabel});
  into.pass_over_rest(annotations, "metadata.annotations.", {kManaged, kPaused});
  into.pass_over_rest(spec, "spec.", {"topicName", "partitions", "replicas", "config"});
}

Node to_strimzi(const DesiredTopic& topic, const ManifestNames& names) {
  Node root = Node::map();
  root.add("apiVersion",
           Node::of("kafka.strimzi.io/v1beta2"));  // The releases that can run ZooKeeper know no v1.
  root.add("kind", Node::of("KafkaTopic"));
  const std::string name = resource_name(topic.name);
  Node& metadata = root.add("metadata", Node::map());
  metadata.add("name", Node::of(name));
  if (!names.cluster.empty()) metadata.add("labels", Node::map()).add(kClusterLabel, Node::of(names.cluster));

  Node& spec = root.add("spec", Node::map());
  if (name != topic.name) spec.add("topicName", Node::of(topic.name));
  if (topic.partitions) spec.add("partitions", Node::of(*topic.partitions));
  if (topic.replication_factor) spec.add("replicas", Node::of(*topic.replication_factor));
  if (!topic.config.empty()) spec.add("config", plain_config(topic.config));
  return root;
}

}  // namespace topicconf::manifest
