// topicctl's topic file.
#include <algorithm>
#include <limits>

#include <topicconf/keys.h>

#include "base/text.h"
#include "manifest/forms.h"

namespace topicconf::manifest {
namespace {

constexpr std::int64_t kMinuteMs = 60'000;

/// topicctl expands `$NAME` and `${NAME}`, and makes an unset one empty. Here that is an error.
void expand_text(Node& node, const ManifestOptions& options) {
  constexpr std::string_view kWord = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  std::string& text = node.text;
  for (std::size_t at = text.find('$'); at != std::string::npos; at = text.find('$', at)) {
    const bool braced = text.compare(at, 2, "${") == 0;
    const std::size_t start = at + (braced ? 2 : 1);
    const std::size_t end = std::min(text.find_first_not_of(kWord, start), text.size());
    const std::string name = text.substr(start, end - start);
    const std::optional<std::string> value = options.variable ? options.variable(name) : std::nullopt;
    if (!value || (braced && text[end] != '}'))
      node.refuse("the variable " + quote(name) + " is not set", "export it, or write its value");
    text.replace(at, end + (braced ? 1 : 0) - at, *value);
    at += value->size();
  }
}

/// Only in what is acted on: a description may well mention dollars.
void expand_variables(Node& node, const Collection& collection) {
  if (node.kind == Node::Kind::kText) return expand_text(node, collection.options());
  constexpr std::array<std::string_view, 6> kNotes = {"description", "labels", "consumers",
                                                      "environment", "region", "migration"};
  for (Node& child : node.children) {
    const bool used = node.key == "settings" ? collection.find_key(child.key) != nullptr
                                             : std::ranges::count(kNotes, child.key) == 0;
    if (used) expand_variables(child, collection);
  }
}

void read_settings(const Node& spec, Collection& collection, DesiredTopic& topic) {
  if (const Node* given = spec.find("settings")) {
    Node settings = *given;
    for (Node& setting : settings.children) {
      if (setting.kind == Node::Kind::kText && setting.text.empty()) setting.kind = Node::Kind::kNull;
    }
    collection.read_config(settings, topic);
  }
  const Node* minutes = spec.find("retentionMinutes");
  const std::int64_t retention =
      minutes == nullptr
          ? 0
          : minutes->as_integer(0, std::numeric_limits<std::int64_t>::max() / kMinuteMs) * kMinuteMs;
  if (retention == 0) return;
  const std::string key(keys::kRetentionTime.name);
  if (topic.config.contains(key) || std::ranges::count(topic.unset, key) > 0)
    minutes->refuse("settings has retention.ms too", "keep one");
  topic.config[key] = std::to_string(retention);
}

void read_placement(const Node& placement, Collection& into, DesiredTopic& topic) {
  const Node& strategy = placement.at("strategy");
  if (strategy.as_text() == "static") {
    read_assignment(placement.at("staticAssignments"), topic);
    return into.pass_over_rest(&placement, "spec.placement.", {"strategy", "staticAssignments"});
  }
  if (strategy.text != "any")
    into.pass_over(strategy, "replicas are placed as Kafka does it, so the strategy " + quote(strategy.text));
  into.pass_over_rest(&placement, "spec.placement.", {"strategy"});
}

}  // namespace

void read_topicctl(const Node& root, Collection& into) {
  Node expanded = root;
  expand_variables(expanded, into);
  const Node& meta = expanded.at("meta");
  Node spec = expanded.at("spec");
  if (!into.is_wanted(root, meta.find("cluster"))) return;

  DesiredTopic topic{.name = meta.at("name").as_text()};
  into.type_bare_values(spec);
  into.read_counts(spec.find("partitions"), spec.find("replicationFactor"), topic);
  into.attempt([&] { read_settings(spec, into, topic); });
  if (const Node* placement = spec.find("placement"))
    into.attempt([&] { read_placement(*placement, into, topic); });
  into.add(std::move(topic), meta.at("name"));

  into.pass_over_rest(&root, "", {"meta", "spec"});
  into.pass_over_rest(&meta, "meta.", {"name", "cluster"});
  into.pass_over_rest(&spec, "spec.",
                      {"partitions", "replicationFactor", "retentionMinutes", "settings", "placement"});
}

Node to_topicctl(const DesiredTopic& topic, const ManifestNames& names) {
  Node root = Node::map();
  Node& meta = root.add("meta", Node::map());
  meta.add("name", Node::of(topic.name));
  meta.add("cluster", Node::of(names.cluster));
  meta.add("environment", Node::of(names.environment));
  meta.add("region", Node::of(names.region));

  Node& spec = root.add("spec", Node::map());
  if (topic.partitions) spec.add("partitions", Node::of(*topic.partitions));
  if (topic.replication_factor) spec.add("replicationFactor", Node::of(*topic.replication_factor));
  spec.add("placement", Node::map()).add("strategy", Node::of("any"));
  if (topic.config.empty()) return root;
  for (Node& setting : spec.add("settings", plain_config(topic.config)).children) {
    if (setting.text.empty()) setting.kind = Node::Kind::kList;  // Empty text would delete the key.
  }
  return root;
}

}  // namespace topicconf::manifest
