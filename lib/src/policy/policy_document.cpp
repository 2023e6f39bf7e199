// A policy from a document, and back.
#include <limits>

#include <fmt/format.h>
#include <re2/re2.h>

#include <topicconf/presets.h>
#include <topicconf/topic_name.h>
#include <topicconf/units.h>
#include <topicconf/write.h>

#include "base/text.h"
#include "model/pattern.h"
#include "policy/config_document.h"
#include "policy/policy_rules.h"

namespace topicconf {
namespace policy {
namespace {

using detail::PolicyRules;
using document::Node;

constexpr std::string_view kBuiltinPolicyJson =
#include "default-policy.json.inc"
    ;
constexpr std::string_view kStateTopicsJson =
#include "state-topics.json.inc"
    ;

constexpr std::int64_t kLargestCount = std::numeric_limits<std::int32_t>::max();
constexpr std::size_t kMostPatterns = 1000;

enum class LimitKind { kNone, kCount, kTime, kSize };

struct RuleSpec {
  Rule PolicyRules::* rule;
  LimitKind limit;
  std::string_view extra_field{};
  std::string_view limit_field = "limit";
};

constexpr std::array<RuleSpec, 10> kRuleSpecs = {{
    {&PolicyRules::name, LimitKind::kNone, "pattern"},
    {&PolicyRules::retention, LimitKind::kTime, "standard"},
    {&PolicyRules::repartition_retention, LimitKind::kNone},
    {&PolicyRules::partitions_advised, LimitKind::kCount},
    {&PolicyRules::partitions, LimitKind::kCount},
    {&PolicyRules::cluster_partitions, LimitKind::kCount, "per-broker"},
    {&PolicyRules::partition_size, LimitKind::kSize},
    {&PolicyRules::topic_size, LimitKind::kSize},
    {&PolicyRules::data_loss, LimitKind::kNone, "", ""},
    {&PolicyRules::replication_factor, LimitKind::kCount, "", "min"},
}};

std::int64_t read_limit(const Node& node, LimitKind kind) {
  if (kind == LimitKind::kCount) return node.as_integer(1, kLargestCount);
  const std::int64_t limit = kind == LimitKind::kSize ? node.take(parse_size(node.as_text()))
                                                      : node.take(parse_duration(node.as_text())).count();
  if (limit == 0) node.refuse("0 is no limit", "to do without the rule, write 'severity: off'");
  return limit;
}

Node limit_document(std::int64_t limit, LimitKind kind) {
  if (kind == LimitKind::kCount) return Node::of(limit);
  return Node::of(kind == LimitKind::kSize ? format_size(limit)
                                           : format_duration(std::chrono::milliseconds(limit)));
}

Severity read_severity(const Node& node) {
  for (const Severity severity : {Severity::kOff, Severity::kAdvice, Severity::kWarning, Severity::kError}) {
    if (to_lower(node.as_text()) == to_string(severity)) return severity;
  }
  node.refuse(quote(node.text) + " is not a severity", "use error, warning, advice or off");
}

/// `logs-*` is a valid pattern, but not the one that was meant.
void refuse_glob(const Node& node) {
  std::string name = node.as_text();
  std::erase(name, '*');
  const std::size_t star = node.text.find('*');
  if (star != std::string::npos && is_topic_name(name) && (star == 0 || node.text[star - 1] != '.'))
    node.refuse(quote(node.text) + " looks like a shell pattern",
                "use a regular expression, with .* for any text");
}

/// A blank `severity:` must not quietly mean "warning".
void allow_fields(const Node& node, std::string_view what, const std::vector<std::string_view>& names) {
  node.allow_only(what, names);
  for (const Node& field : node.members()) {
    if (field.kind == Node::Kind::kNull) field.refuse("it has no value", "give one, or leave it out");
  }
}

class PolicyReader {
 public:
  PolicyReader(PolicyRules base, const model::Catalogue* catalogue)
      : policy_(std::move(base)),
        catalogue_(catalogue),
        compiler_(catalogue == nullptr ? model::PatternCompiler::with_no_limit() : model::PatternCompiler()) {
  }

  Policy read(const Node& root) {
    root.check_version("3");
    root.allow_only("section of a policy",
                    {"version", "protect", "state-topics", "rules", "keys", "defaults", "workloads"});
    if (root.children.empty())
      root.refuse("the policy is empty", "write 'version: 1' for the built-in rules alone");
    for (const Node& section : root.children) {
      if (section.key != "protect") continue;
      // A blank one is more often a variable that was not set than a wish to protect nothing.
      if (section.kind == Node::Kind::kNull)
        section.refuse("it has no value", "list the topics, or leave it out");
      std::ranges::for_each(section.items(), refuse_blank_pattern);
      policy_.protect = read_topics(section);
    }
    if (const Node* list = root.find("state-topics")) policy_.state_topics = read_state_topics(*list);
    if (const Node* rules = root.find("rules")) read_rules(*rules);
    if (const Node* keys = root.find("keys")) {
      for (const Node& key : keys->members()) {
        const bool several = key.kind == Node::Kind::kList && !key.children.empty();
        for (const Node& rule : several ? key.items() : std::span(&key, 1))
          policy_.keys.emplace(key.key, read_key_rule(key, rule));
      }
    }
    if (const Node* defaults = root.find("defaults")) read_defaults(*defaults);
    if (const Node* workloads = root.find("workloads")) {
      for (const Node& workload : workloads->items()) read_workload(workload);
    }
    return Policy(std::make_shared<const PolicyRules>(std::move(policy_)));
  }

  std::vector<StateTopics> read_state_topics(const Node& list) {
    std::vector<StateTopics> all;
    for (const Node& node : list.items()) {
      allow_fields(node, "field of state topics", {"topics", "config", "holds"});
      const Node* holds = node.find("holds");
      StateTopics& state = all.emplace_back(
          StateTopics{holds == nullptr ? "state" : holds->as_text(), read_scope(node.at("topics"))});
      for (const Node& setting : node.at("config").members())
        state.config[setting.key] = read_value(setting, spec_of(setting));
      if (!state.config.contains("cleanup.policy"))
        node.refuse("its config lacks cleanup.policy", "give the one that keeps its state, such as compact");
    }
    return all;
  }

 private:
  void read_rules(const Node& rules) {
    std::vector<std::string_view> names(kRuleSpecs.size());
    std::ranges::transform(kRuleSpecs, names.begin(),
                           [&](const RuleSpec& spec) { return std::string_view((policy_.*spec.rule).name); });
    rules.allow_only("rule", names);
    for (const RuleSpec& spec : kRuleSpecs) {
      if (const Node* node = rules.find((policy_.*spec.rule).name)) read_rule(*node, spec);
    }
  }

  void read_rule(const Node& node, const RuleSpec& spec) {
    std::vector<std::string_view> fields = {"severity", "exempt"};
    if (spec.limit != LimitKind::kNone) fields.push_back(spec.limit_field);
    if (!spec.extra_field.empty()) fields.push_back(spec.extra_field);
    allow_fields(node, "field of this rule", fields);

    Rule& rule = policy_.*spec.rule;
    read_common(node, rule);
    if (const Node* limit = node.find(spec.limit_field)) rule.limit = read_limit(*limit, spec.limit);
    if (&rule == &policy_.replication_factor && rule.limit == 0 && rule.severity == Severity::kError)
      node.refuse("this rule asks for nothing", "add min");
    if (const Node* standard = node.find("standard"))
      policy_.standard_retention = read_limit(*standard, spec.limit);
    if (const Node* factor = node.find("per-broker")) {
      if (node.find("limit") != nullptr) factor->refuse("it excludes 'limit'", "keep one");
      policy_.per_broker = read_limit(*factor, spec.limit);
    }
    if (const Node* pattern = node.find("pattern")) {
      refuse_glob(*pattern);
      Result<std::shared_ptr<const RE2>> compiled = compiler_.compile(pattern->text);
      if (pattern->text.empty() || (!compiled && compiled.error().code() == ErrorCode::kBadData)) {
        pattern->refuse(
            fmt::format("{} is not a valid pattern ({})", quote(pattern->text),
                        compiled ? "it is empty" : compiled.error().cause()),
            "write a regular expression for the whole name, in single quotes, without look-around");
      }
      policy_.name_pattern = pattern->take(std::move(compiled));
    }
  }

  void read_common(const Node& node, Rule& rule) {
    if (const Node* severity = node.find("severity")) rule.severity = read_severity(*severity);
    if (const Node* exempt = node.find("exempt")) rule.exempt = read_topics(*exempt);
  }

  Topics read_topics(const Node& list) {
    Topics topics;
    for (const Node& term : list.items()) {
      if (++patterns_ > kMostPatterns)
        term.refuse(fmt::format("the policy passes the limit of {} patterns", kMostPatterns), "join some");
      topics.terms.push_back(read_pattern(term, compiler_));
    }
    model::PatternCompiler again = model::PatternCompiler::with_no_limit();
    topics.selector = list.take(TopicSelector::parse(topics.terms, again));
    return topics;
  }

  Topics read_scope(const Node& list) {
    std::ranges::for_each(list.items(), refuse_blank_pattern);
    if (list.items().empty()) list.refuse("it names no topic", "list some, or leave it out");
    return read_topics(list);
  }

  /// Of the key that `node` stands under.
  [[nodiscard]] const KeySpec* spec_of(const Node& node) const {
    if (catalogue_ == nullptr) {
      if (!is_topic_name(node.key)) node.refuse("this is not the name of a key", "check its spelling");
      return find_builtin_key(node.key);
    }
    const std::optional<std::size_t> index = catalogue_->find(node.key);
    if (!index)
      node.refuse("this is not a topic config key",
                  catalogue_->suggestion(node.key).value_or("declare it with --keys FILE"));
    return &catalogue_->key(*index);
  }

  KeyRule read_key_rule(const Node& named, const Node& node) {
    const KeySpec* key = spec_of(named);
    allow_fields(node, "field of a key's rule",
                 {"required", "min", "max", "one-of", "severity", "topics", "exempt"});
    KeyRule rule{{.name = "key:" + named.key}};
    if (const Node* topics = node.find("topics")) rule.scope = read_scope(*topics);
    read_common(node, rule);
    if (const Node* required = node.find("required")) rule.required = required->as_boolean();
    for (const auto& [field, bound] : {std::pair("min", &rule.min), std::pair("max", &rule.max)}) {
      const Node* value = node.find(field);
      if (value == nullptr) continue;
      if (key != nullptr && key->type != ValueType::kInt && key->type != ValueType::kLong &&
          key->type != ValueType::kDouble)
        value->refuse(named.key + " is not a number", "use 'one-of'");
      *bound = read_value(*value, key);
    }
    if (rule.min && rule.max && magnitude(key, *rule.min) > magnitude(key, *rule.max))
      node.refuse("'min' is above 'max'", "swap them");
    if (const Node* choices = node.find("one-of")) {
      for (const Node& choice : choices->items()) rule.one_of.push_back(read_value(choice, key));
    }
    if (node.find("required") == nullptr && !rule.min && !rule.max && rule.one_of.empty())
      node.refuse("this rule asks for nothing", "add required, min, max or one-of");
    return rule;
  }

  void read_defaults(const Node& node) {
    allow_fields(node, "default", {"partitions", "replication-factor", "preset", "config"});
    TopicDefaults& defaults = policy_.defaults;
    if (const Node* count = node.find("partitions"))
      defaults.partitions = count->as_integer(1, kMaxPartitions);
    if (const Node* count = node.find("replication-factor"))
      defaults.replication_factor = count->as_integer(1, kMaxReplicas);
    if (const Node* preset = node.find("preset"))
      defaults.config = preset->take(preset_config(preset->as_text()));
    if (const Node* config = node.find("config")) {
      for (const Node& setting : config->members())
        defaults.config[setting.key] = read_value(setting, spec_of(setting));
    }
  }

  void read_workload(const Node& node) {
    allow_fields(node, "field of a workload", {"topics", "message-bytes", "messages-per-day", "skew"});
    const Node* skew = node.find("skew");
    const Workload workload{
        .message_bytes = read_limit(node.at("message-bytes"), LimitKind::kSize),
        .messages_per_day =
            node.at("messages-per-day").as_integer(1, std::numeric_limits<std::int64_t>::max()),
        .skew = skew == nullptr ? 1 : skew->as_real()};
    node.take(check_workload(workload));
    policy_.workloads.emplace_back(read_topics(node.at("topics")), workload);
  }

  PolicyRules policy_;
  const model::Catalogue* catalogue_;
  std::size_t patterns_ = 0;
  model::PatternCompiler compiler_;
};

Node rule_document(const Rule& rule) {
  Node node = Node::map();
  node.add("severity", Node::of(to_string(rule.severity)));
  if (!rule.exempt.terms.empty()) node.add("exempt", Node::list_of(rule.exempt.terms));
  return node;
}

Node rules_document(const PolicyRules& policy) {
  Node rules = Node::map();
  for (const RuleSpec& spec : kRuleSpecs) {
    const Rule& rule = policy.*spec.rule;
    Node& node = rules.add(rule.name, rule_document(rule));
    if (rule.limit != 0) node.add(spec.limit_field, limit_document(rule.limit, spec.limit));
    if (spec.rule == &PolicyRules::name && policy.name_pattern)
      node.add(spec.extra_field, Node::of(policy.name_pattern->pattern()));
    if (spec.rule == &PolicyRules::retention)
      node.add(spec.extra_field, limit_document(policy.standard_retention, spec.limit));
    if (spec.rule == &PolicyRules::cluster_partitions && rule.limit == 0)
      node.add(spec.extra_field, Node::of(policy.per_broker));
  }
  return rules;
}

Node keys_document(const PolicyRules& policy) {
  Node keys = Node::map();
  for (const auto& [key, rule] : policy.keys) {
    const bool several = policy.keys.count(key) > 1;
    if (several && keys.find(key) == nullptr) keys.add(key, Node::list());
    Node& node =
        several ? keys.children.back().add("", rule_document(rule)) : keys.add(key, rule_document(rule));
    if (rule.scope) node.add("topics", Node::list_of(rule.scope->terms));
    node.add("required", Node::literal(rule.required ? "true" : "false"));
    if (rule.min) node.add("min", to_document(key, *rule.min));
    if (rule.max) node.add("max", to_document(key, *rule.max));
    if (!rule.one_of.empty()) node.add("one-of", Node::list_of(rule.one_of));
  }
  return keys;
}

}  // namespace

const StateTopics* find_state_topic(const PolicyRules& policy, std::string_view topic) {
  static const auto* const kBuiltin = new auto(  // Never destroyed, like the keys.
      PolicyReader({}, nullptr)
          .read_state_topics(document::parse_json(kStateTopicsJson, "state-topics.json")));
  // Streams names its topics after the user's stores, and its reset tool deletes them.
  const bool is_of_streams = topic.ends_with("-changelog") || is_repartition_topic(topic);
  for (const std::vector<StateTopics>* list : {&policy.state_topics, kBuiltin}) {
    if (list == kBuiltin && is_of_streams) break;
    for (const StateTopics& state : *list) {
      if (state.topics.contains(topic)) return &state;
    }
  }
  return nullptr;
}

void refuse_blank_pattern(const Node& term) {
  if (term.as_text().find_first_not_of(" \t\r\n,\"'") == std::string::npos)
    term.refuse("this name is blank, and matches no topic", "give a name or a pattern, or leave it out");
}

std::string read_pattern(const Node& term, model::PatternCompiler& compiler) {
  refuse_glob(term);
  term.take(TopicSelector::parse({term.text}, compiler));
  return term.text;
}

Policy read_policy(const Node& root, const model::Catalogue* catalogue) {
  return PolicyReader(Policy().rules(), catalogue).read(root);
}

Node to_document(const Policy& policy) {
  const PolicyRules& rules = policy.rules();
  Node root = Node::map();
  root.add("version", Node::of(rules.state_topics.empty() ? 2 : 3));
  root.add("protect", Node::list_of(rules.protect.terms));
  Node& states = root.add("state-topics", Node::list());
  for (const StateTopics& state : rules.state_topics) {
    Node& node = states.add("", Node::map());
    node.add("topics", Node::list_of(state.topics.terms));
    node.add("holds", Node::of(state.holds));
    node.add("config", to_document(state.config));
  }
  root.add("rules", rules_document(rules));
  root.add("keys", keys_document(rules));

  Node& defaults = root.add("defaults", Node::map());
  if (rules.defaults.partitions) defaults.add("partitions", Node::of(*rules.defaults.partitions));
  if (rules.defaults.replication_factor)
    defaults.add("replication-factor", Node::of(*rules.defaults.replication_factor));
  if (!rules.defaults.config.empty()) defaults.add("config", to_document(rules.defaults.config));

  Node& workloads = root.add("workloads", Node::list());
  for (const auto& [topics, workload] : rules.workloads) {
    Node& node = workloads.add("", Node::map());
    node.add("topics", Node::list_of(topics.terms));
    node.add("message-bytes", Node::of(workload.message_bytes));
    node.add("messages-per-day", Node::of(workload.messages_per_day));
    node.add("skew", Node::literal(fmt::to_string(workload.skew)));
  }
  std::erase_if(root.children, [](const Node& section) {
    return section.kind != Node::Kind::kText && section.children.empty();
  });
  return root;
}

}  // namespace policy

Policy::Policy() {
  static const auto* const kBuiltin =  // Never destroyed, like the keys.
      new Policy(policy::PolicyReader({}, nullptr)
                     .read(document::parse_json(policy::kBuiltinPolicyJson, "default-policy.json")));
  rules_ = kBuiltin->rules_;
}

Result<Policy> Policy::from_json(std::string_view text, std::string_view origin) {
  return document::catching([&] { return policy::read_policy(document::parse_json(text, origin), nullptr); });
}

std::string Policy::to_json() const { return document::to_json(policy::to_document(*this)); }

bool Policy::enforces() const noexcept {
  return guards_data() ||
         std::ranges::any_of(
             policy::kRuleSpecs,
             [this](const auto& spec) { return (rules().*spec.rule).severity == Severity::kError; }) ||
         std::ranges::any_of(rules_->keys,
                             [](const auto& key) { return key.second.severity == Severity::kError; });
}

}  // namespace topicconf
