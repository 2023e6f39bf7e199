// What a Policy holds, and its form as a document.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/policy.h>
#include <topicconf/topic_selector.h>

#include "base/document.h"
#include "model/catalogue.h"

namespace re2 {
class RE2;
}

namespace topicconf {
namespace policy {

/// Names and patterns, as they were typed. Unlike a TopicSelector, none matches nothing.
struct Topics {
  std::vector<std::string> terms{};
  TopicSelector selector{};

  [[nodiscard]] bool contains(std::string_view topic) const {
    return !terms.empty() && selector.matches(topic);
  }
};

struct Rule {
  std::string name{};
  Severity severity = Severity::kWarning;
  Topics exempt{};
  std::int64_t limit = 0;  ///< In milliseconds, bytes or partitions.

  [[nodiscard]] bool covers(std::string_view topic) const {
    return severity != Severity::kOff && !exempt.contains(topic);
  }
};

/// Values are in their stored form.
struct KeyRule : Rule {
  std::optional<Topics> scope{};  ///< If absent, every topic.
  bool required = false;
  std::optional<std::string> min{};
  std::optional<std::string> max{};
  std::vector<std::string> one_of{};
};

/// Topics whose records are a program's state, and the overrides that keep it.
struct StateTopics {
  std::string holds{};  ///< In words.
  Topics topics{};
  Settings config{};
};

}  // namespace policy

struct detail::PolicyRules {
  policy::Rule name{"name"};
  policy::Rule retention{"retention"};
  policy::Rule repartition_retention{"repartition-retention"};
  policy::Rule partitions_advised{"partitions-advised"};
  policy::Rule partitions{"partitions"};
  policy::Rule cluster_partitions{"cluster-partitions"};  ///< With no limit of its own, `per_broker` counts.
  policy::Rule partition_size{"partition-size"};
  policy::Rule topic_size{"topic-size"};
  policy::Rule data_loss{std::string(kDataLossRule)};
  policy::Rule replication_factor{"replication-factor"};  ///< Its limit is the least; 0 for none.

  std::shared_ptr<const re2::RE2> name_pattern;
  std::int64_t standard_retention = 0;
  std::int64_t per_broker = 0;
  std::multimap<std::string, policy::KeyRule> keys;
  policy::Topics protect;
  std::vector<policy::StateTopics> state_topics;  ///< Those that it adds to the built-in ones.
  TopicDefaults defaults;
  std::vector<std::pair<policy::Topics, Workload>> workloads;  ///< The first that matches counts.
};

namespace policy {

/// Null if the topic is none. A policy's own come before the built-in ones.
const StateTopics* find_state_topic(const detail::PolicyRules& policy, std::string_view topic);

/// A stored number on a scale where unlimited is the largest; NaN for other text. Exact for 64-bit integers.
long double magnitude(const KeySpec* key, const std::string& value);

/// What `root` leaves out stays as it is built in. A key that `catalogue` lacks is refused. With no catalogue
/// it is taken on trust, as it must be in a stored policy, whose writer may have known more keys. Nor do
/// its patterns have a limit then.
Policy read_policy(const document::Node& root, const model::Catalogue* catalogue);
document::Node to_document(const Policy& policy);
/// A topic's name, or a pattern for whole names.
std::string read_pattern(const document::Node& term, model::PatternCompiler& compiler);
/// A blank one is most often a variable that was not set.
void refuse_blank_pattern(const document::Node& term);

}  // namespace policy
}  // namespace topicconf
