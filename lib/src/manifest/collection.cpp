#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include <topicconf/properties.h>
#include <topicconf/topic_name.h>

#include "base/text.h"
#include "manifest/forms.h"
#include "manifest/yaml.h"
#include "model/input.h"
#include "model/placement.h"
#include "policy/config_document.h"
#include "policy/policy_rules.h"

namespace topicconf::manifest {
namespace {

std::string text_of(const Node& map, std::string_view name) {
  const Node* member = map.find(name);
  return member == nullptr ? "" : member->text;
}

bool is_topicctl_topic(const Node& root) {
  const Node* spec = root.find("spec");
  if (root.find("meta") == nullptr) return false;
  const auto has = [&](std::string_view name) { return spec != nullptr && spec->find(name) != nullptr; };
  return !has("bootstrapAddrs") && !has("zkAddrs") && !has("acls") &&
         !has("authentication");  // Its other files.
}

/// Nothing unless `text` has a template's braces outside a comment.
std::optional<Error> find_template(const std::string& file, std::string_view text) {
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    const std::string_view code = line.substr(0, line.find('#'));
    if (code.find("{{") == std::string_view::npos && !trim(code).starts_with("{%")) continue;
    return Error(ErrorCode::kInvalidArgument,
                 fmt::format("{}:{}: this is a template that has not been rendered", file, number),
                 "render it first, as in `helm template CHART | topicconf plan -f -`");
  }
  return std::nullopt;
}

}  // namespace

void Collection::read_file(const std::filesystem::path& file) {
  const Result<std::string> text = read_text_file(file, kMaxYamlBytes);
  if (!text) return faults_.push_back(text.error());
  const std::size_t before = faults_.size();
  attempt([&] {
    for (const Node& root : parse_yaml(*text, file.string())) attempt([&] { read(root); });
  });
  if (faults_.size() == before) return;
  // A template's faults are many, and none of them is the cause.
  if (std::optional<Error> cause = find_template(file.string(), *text)) {
    faults_.erase(faults_.begin() + static_cast<std::ptrdiff_t>(before), faults_.end());
    faults_.push_back(std::move(*cause));
  }
}

void Collection::read(const Node& root) {
  const std::string kind = text_of(root, "kind");
  if (kind == kPlanKind) {
    plan_ = read_plan(root);
    documents_.insert(documents_.begin(), root.place());
    return;
  }
  documents_.push_back(root.place());
  const bool is_list = kind.ends_with("List") && root.find("items") != nullptr;
  // Other tools' files have an `ignore` section too.
  const bool only_ignores = std::ranges::all_of(root.children, [](const Node& section) {
    return section.key == "ignore" || section.key == "version" || section.key == "cluster-id";
  });
  const auto is_ours = [&](const Node& section) {
    return to_lower(section.key) == "topics" || section.key == "topic" ||
           (section.key == "ignore" && only_ignores);
  };
  // Two documents with no `---` between them make one, whose second half must not be lost.
  const bool joined = std::ranges::count(root.children, "kind", &Node::key) > 1 ||
                      std::ranges::count(root.children, "items", &Node::key) > 1;
  if (joined || kind == "KafkaTopic" ||
      (kind.empty() && (root.find("meta") != nullptr || std::ranges::any_of(root.children, is_ours))))
    root.check_unique();

  if (kind == "KafkaTopic") return read_strimzi(root, *this);
  if (is_list) {  // As kubectl prints them.
    for (const Node& item : root.at("items").items()) attempt([&] { read(item); });
    return;
  }
  if (!kind.empty()) return pass_over(root, "a document of kind " + quote(kind));
  if (is_topicctl_topic(root)) return read_topicctl(root, *this);
  if (std::ranges::any_of(root.children, is_ours)) return read_own(root, *this);  // It refuses the slips.
  pass_over(root, "a document that declares no topics");
}

void Collection::ignore(const Node& term) {
  constexpr std::size_t kMostIgnored = 1000;
  if (ignored_.size() == kMostIgnored)
    term.refuse(fmt::format("the files pass the limit of {} patterns to ignore", kMostIgnored), "join some");
  policy::refuse_blank_pattern(term);
  ignored_.push_back(policy::read_pattern(term, compiler_));
}

Result<Manifest> Collection::finish() && {
  if (plan_ && documents_.size() > 1) {
    faults_.emplace_back(
        ErrorCode::kInvalidArgument,
        fmt::format("{} is a saved plan, and cannot be joined with {}", documents_[0], documents_[1]),
        "give the plan by itself, and keep it out of the folder of topic files");
  }
  if (!faults_.empty()) {
    std::ranges::move(unknown_keys_, std::back_inserter(faults_));
    if (options_.on_fault) std::ranges::for_each(faults_, options_.on_fault);
    return faults_.front();
  }
  if (!options_.cluster.empty() && !clusters_.contains(quote(options_.cluster))) {
    return Error(
        ErrorCode::kInvalidArgument, "no topic in the files is of the cluster " + quote(options_.cluster),
        clusters_.empty() ? "leave out --cluster, as they name none"
                          : fmt::format("give --cluster one that they name: {}", fmt::join(clusters_, ", ")));
  }
  Manifest manifest{.topics = std::move(topics_), .ignore = std::move(ignored_), .plan = std::move(plan_)};
  for (const auto& [what, seen] : passed_over_) {
    const auto& [place, count] = seen;
    manifest.notes.push_back(fmt::format("{}: {} is not acted on{}", place, what,
                                         count > 1 ? fmt::format(" (here, and {} more)", count - 1) : ""));
  }
  return manifest;
}

void Collection::add(DesiredTopic topic, const Node& name) {
  name.take(check_topic_name(topic.name));
  topic.place = name.place();
  if (const auto [first, fresh] = places_.emplace(topic.name, topic.place); !fresh)
    name.refuse(fmt::format("the topic {} is declared twice, first at {}", topic.name, first->second),
                "keep one");
  topics_.push_back(std::move(topic));
}

void Collection::pass_over(const Node& node, const std::string& what) {
  auto& [place, count] = passed_over_[what];
  if (count++ == 0) place = node.place();
}

void Collection::pass_over_rest(const Node* map, const std::string& prefix,
                                std::initializer_list<std::string_view> used) {
  if (map == nullptr) return;
  for (const Node& member : map->members()) {
    if (std::ranges::find(used, member.key) == used.end()) pass_over(member, quote(prefix + member.key));
  }
}

bool Collection::is_wanted(const Node& topic, const Node* cluster) {
  const std::string name = cluster == nullptr ? "" : cluster->as_text();
  if (cluster != nullptr) clusters_.insert(quote(name));
  if (!options_.cluster.empty()) {
    if (name == options_.cluster) return true;
    pass_over(topic,
              name.empty() ? "a topic that names no cluster" : "a topic of the cluster " + quote(name));

    return false;
  }
  if (cluster == nullptr) return true;
  if (clusters_.size() > 1)
    cluster->refuse(fmt::format("the files name several clusters, {}", fmt::join(clusters_, " and ")),
                    "choose one with --cluster");
  pass_over(*cluster, "without --cluster, the name of the cluster");
  return true;
}

const KeySpec* Collection::find_key(const std::string& name) const {
  const std::optional<std::size_t> index = catalogue_.find(name);
  return index ? &catalogue_.key(*index) : nullptr;
}

void Collection::read_config(const Node& map, DesiredTopic& topic) {
  map.take(model::check_key_count(map.members().size()));
  for (const Node& setting : map.members()) attempt([&] { read_setting(setting, topic); });
}

void Collection::read_setting(const Node& setting, DesiredTopic& topic) {
  const KeySpec* key = find_key(setting.key);
  std::erase(topic.unset, setting.key);
  if (setting.kind == Node::Kind::kNull) {
    // With no space after the colon, YAML takes a whole line for a key.
    if (key == nullptr && !is_topic_name(setting.key))
      setting.refuse("this is no key", "write 'key: value', with a space after the colon");
    topic.config.erase(setting.key);
    topic.unset.push_back(setting.key);
    return;
  }
  const std::string text = policy::read_value(setting, nullptr);
  topic.config[setting.key] =
      key == nullptr ? text : setting.take(model::normalise_for_any_release(*key, text));
  constexpr std::size_t kMostUnknownTold = 100;
  if (key != nullptr || !vendor_of_key(setting.key).empty() || unknown_keys_.size() == kMostUnknownTold)
    return;
  unknown_keys_.emplace_back(
      ErrorCode::kInvalidArgument,
      fmt::format("{}: {} is not a topic config key", setting.place(), quote(setting.key)),
      catalogue_.suggestion(setting.key).value_or("check its spelling"));
}

void Collection::allow_only(const Node& map, std::string_view what,
                            const std::vector<std::string_view>& names) {
  for (const Node& member : map.members()) attempt([&] { member.check_key(what, names); });
}

void Collection::read_counts(const Node* partitions, const Node* replicas, DesiredTopic& topic) {
  if (partitions != nullptr) attempt([&] { topic.partitions = partitions->as_integer(1, kMaxPartitions); });
  if (replicas != nullptr) attempt([&] { topic.replication_factor = replicas->as_integer(1, kMaxReplicas); });
}

void read_assignment(const Node& rows, DesiredTopic& topic) {
  for (const Node& row : rows.items()) {
    if (row.kind != Node::Kind::kList)
      row.refuse("each partition needs a list of brokers", "write [[1, 2], [2, 3]]");
    std::vector<BrokerId>& replicas = topic.assignment.emplace_back();
    for (const Node& id : row.items())
      replicas.push_back(static_cast<BrokerId>(id.as_integer(0, std::numeric_limits<BrokerId>::max())));
  }
  rows.take(model::check_assignment(topic.assignment));
  const auto partitions = static_cast<std::int32_t>(topic.assignment.size());
  const auto replicas = static_cast<std::int32_t>(topic.assignment.front().size());
  if (topic.partitions.value_or(partitions) != partitions ||
      topic.replication_factor.value_or(replicas) != replicas)
    rows.refuse(
        fmt::format("it has {} partitions of {} replicas, unlike the counts beside it", partitions, replicas),
        "make them agree");
  topic.partitions = partitions;
  topic.replication_factor = replicas;
}

Node plain_config(const Settings& config) {
  Node node = Node::map();
  for (const auto& [key, value] : config) node.add(key, Node::of(value));
  return node;
}

}  // namespace topicconf::manifest
