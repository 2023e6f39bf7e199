#include "report/from_json.h"

#include <ctime>
#include <stdexcept>

#include "wire/json.h"

namespace topicconf::report {
namespace {

using wire::Json;

/// The enumerator, up to `last`, that to_string calls `name`.
template <class Enum>
Enum named(const std::string& name, Enum last) {
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    if (to_string(static_cast<Enum>(value)) == name) return static_cast<Enum>(value);
  }
  throw std::invalid_argument(name);
}

template <class T>
std::optional<T> nullable(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(json.get<T>());
}

std::chrono::system_clock::time_point to_time(const std::string& text) {
  std::tm parts{};
  const char* rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S.", &parts);
  if (rest == nullptr) throw std::invalid_argument(text);
  return std::chrono::system_clock::from_time_t(timegm(&parts)) + std::chrono::milliseconds(std::stoi(rest));
}

Origin to_origin(const Json& json) {
  return {.cause = named(json.at("cause"), Cause::kDefaults),
          .author = json.value("author", ""),
          .reason = json.value("reason", "")};
}

TopicReport to_topic(const Json& json) {
  TopicReport topic{.topic = json.value("topic", ""),
                    .state = named(json.at("state"), TopicState::kUntrusted),
                    .stale = json.at("stale"),
                    .defaults_known = json.value("defaults_known", true),
                    .version = json.at("version"),
                    .problems = json.at("problems"),
                    .overrides = json.at("overrides")};
  const Json effective = json.value("effective", Json::object());
  for (const auto& [key, entry] : effective.items())
    topic.effective[key] = {entry.at("value"), named(entry.at("source"), Source::kDefault)};
  return topic;
}

ChangeReport to_change(const Json& json) {
  ChangeReport change{.kind = named(json.at("event"), ChangeKind::kInvalid),
                      .after = to_topic(json),
                      .origin = to_origin(json)};
  for (const Json& step : json.at("changes")) {
    change.differences.push_back(
        {step.at("key"), nullable<std::string>(step.at("old")), nullable<std::string>(step.at("new"))});
  }
  return change;
}

PolicyStatus to_policy_status(const Json& json) {
  PolicyStatus policy{.state = named(json.at("state"), PolicyStatus::State::kUnreadable),
                      .topics = json.at("topics")};
  for (const Json& count : json.at("counts"))
    policy.counts.push_back(
        {count.at("rule"), named(count.at("severity"), Severity::kError), count.at("findings")});
  for (const Json& finding : json.at("findings")) {
    policy.findings.push_back({finding.at("rule"), named(finding.at("severity"), Severity::kError),
                               finding.at("topic"), finding.at("cause"), finding.at("remedy")});
  }
  return policy;
}

TopicPage to_topic_page(const Json& json) {
  TopicPage page{.next = nullable<std::string>(json.at("next"))};
  for (const Json& topic : json.at("topics")) page.topics.push_back(to_topic(topic));
  return page;
}

AgentStatus to_status(const Json& json) {
  AgentStatus status{.id = json.at("id"),
                     .broker_id = nullable<std::int32_t>(json.at("broker_id")),
                     .ensemble = json.at("ensemble"),

                     .connected = json.at("connected"),
                     .loaded = json.at("loaded"),
                     .in_sync = json.at("in_sync"),
                     .durable = json.at("durable"),
                     .defaults_assumed = json.value("defaults_assumed", false),
                     .topics = json.at("topics"),
                     .problems = json.at("problems"),
                     .backlog = json.at("backlog"),
                     .lag = json.at("lag"),
                     .changes_applied = json.at("changes_applied"),
                     .entries_read = json.at("entries_read"),
                     .entries_unreadable = json.at("entries_unreadable"),
                     .entries_collected = json.at("entries_collected"),
                     .drift_announced = json.at("drift_announced"),
                     .sweeps = json.at("sweeps"),
                     .subscriber_failures = json.at("subscriber_failures")};
  if (const Json& tree = json.at("tree"); !tree.is_null()) {
    status.cluster = {.cluster_id = nullable<std::string>(json.at("cluster_id")).value_or(""),
                      .czxid = std::stoll(tree.at("czxid").get<std::string>()),
                      .ctime = tree.at("ctime")};
  }
  if (const Json& since = json.at("stale_since"); !since.is_null()) status.stale_since = to_time(since);
  if (const Json& at = json.at("position"); !at.is_null())
    status.position = {std::stoll(at.at("log").get<std::string>()), at.at("next")};
  for (const auto& [topic, state] : json.at("invalid_topics").items())
    status.invalid_topics[topic] = named(state, TopicState::kUntrusted);
  for (const auto& [cause, count] : json.at("resyncs").items())
    status.resyncs[named(cause, ResyncCause::kRollback)] = count;
  if (json.contains("policy")) status.policy = to_policy_status(json.at("policy"));
  return status;
}

std::vector<HistoryEntry> to_history(const Json& page) {
  std::vector<HistoryEntry> entries;
  for (const Json& json : page.at("history")) {
    entries.push_back({.id = json.at("id"),
                       .time = to_time(json.at("time")),
                       .topic = json.at("topic"),
                       .kind = named(json.at("event"), ChangeKind::kInvalid),
                       .before = json.at("before"),
                       .after = json.at("after"),
                       .restorable = json.at("restorable"),
                       .version = json.at("version"),
                       .skipped = json.at("skipped"),
                       .origin = to_origin(json),
                       .problem = json.value("problem", "")});
  }
  return entries;
}

template <class T>
std::optional<T> parse(std::string_view text, T (*convert)(const Json&)) {
  const Result<Json> json = wire::parse_json(text);
  if (!json) return std::nullopt;
  try {
    return convert(*json);
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace

std::optional<TopicReport> parse_topic(std::string_view text) { return parse(text, to_topic); }
std::optional<TopicPage> parse_topics(std::string_view text) { return parse(text, to_topic_page); }
std::optional<ChangeReport> parse_change(std::string_view text) { return parse(text, to_change); }
std::optional<AgentStatus> parse_status(std::string_view text) { return parse(text, to_status); }
std::optional<std::vector<HistoryEntry>> parse_history(std::string_view text) {
  return parse(text, to_history);
}

std::optional<std::string> parse_error(std::string_view text) {
  const Result<Json> json = wire::parse_json(text);
  return json ? wire::string_member(*json, "error") : std::nullopt;
}

}  // namespace topicconf::report
