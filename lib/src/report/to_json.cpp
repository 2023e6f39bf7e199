#include <nlohmann/json.hpp>

#include <topicconf/report.h>

namespace topicconf {
namespace {

using Json = nlohmann::ordered_json;

std::string line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json describe(const TopicReport& topic) {
  Json json = {{"topic", topic.topic},     {"state", to_string(topic.state)}, {"stale", topic.stale},
               {"version", topic.version}, {"problems", topic.problems},      {"overrides", topic.overrides}};
  if (!topic.defaults_known) json["defaults_known"] = false;
  for (const auto& [key, effective] : topic.effective) {
    json["effective"][key] = {{"value", effective.value}, {"source", to_string(effective.source)}};
  }
  return json;
}

Json describe(const std::vector<Difference>& differences) {
  Json json = Json::array();
  for (const Difference& step : differences) {
    json.push_back({{"key", step.key}, {"old", or_null(step.before)}, {"new", or_null(step.after)}});
  }
  return json;
}

Json describe(const std::vector<Finding>& findings) {
  Json json = Json::array();
  for (const Finding& finding : findings) {
    json.push_back({{"topic", finding.topic.empty() ? Json() : Json(finding.topic)},
                    {"rule", finding.rule},
                    {"severity", to_string(finding.severity)},
                    {"cause", finding.cause},
                    {"remedy", finding.remedy}});
    if (finding.no_worse) json.back()["no_worse"] = true;
  }
  return json;
}

Json describe(const PolicyStatus& policy) {
  Json counts = Json::array();
  for (const PolicyStatus::Count& count : policy.counts)
    counts.push_back(
        {{"rule", count.rule}, {"severity", to_string(count.severity)}, {"findings", count.findings}});
  return {{"state", to_string(policy.state)},
          {"topics", policy.topics},
          {"counts", counts},
          {"findings", describe(policy.findings)}};
}

Json describe(const Origin& origin) {
  Json json = {{"cause", to_string(origin.cause)}};
  if (!origin.author.empty()) json["author"] = origin.author;
  if (!origin.reason.empty()) json["reason"] = origin.reason;
  return json;
}

}  // namespace

std::string to_json(const TopicReport& topic) { return line(describe(topic)); }

std::string to_json(const ChangeReport& change) {
  Json json = {{"event", to_string(change.kind)}};
  json.update(describe(change.after));
  json["changes"] = describe(change.differences);
  json.update(describe(change.origin));
  return line(json);
}

std::string to_json(const HistoryEntry& entry) {
  Json json = {{"id", entry.id},
               {"time", format_time(entry.time)},
               {"topic", entry.topic},
               {"event", to_string(entry.kind)},
               {"version", entry.version},
               {"skipped", entry.skipped},
               {"before", entry.before},
               {"after", entry.after},
               {"restorable", entry.restorable},
               {"changes", describe(differences(entry.before, entry.after))}};
  json.update(describe(entry.origin));
  if (!entry.problem.empty()) json["problem"] = entry.problem;
  return line(json);
}

std::string to_json(const std::vector<Finding>& findings) { return line(describe(findings)); }

std::string to_json(const Roster& roster) {
  Json agents = Json::array();
  for (const RosterAgent& agent : roster.agents) {
    agents.push_back({{"id", agent.id},
                      {"state", to_string(agent.state)},
                      {"lag", or_null(agent.lag)},
                      {"broker_id", or_null(agent.record.broker_id)},
                      {"host", agent.record.host},
                      {"durable", agent.record.durable},
                      {"reported", format_time(agent.reported)},
                      {"rejected", agent.record.rejected},
                      {"rejected_total", agent.record.rejected_total}});
  }
  std::vector<BrokerId> kafka_brokers;
  for (const BrokerInfo& broker : roster.brokers) {
    if (broker.is_kafka) kafka_brokers.push_back(broker.id);
  }
  return line({{"backlog", roster.backlog},
               {"next", roster.end.next},
               {"agents", agents},
               {"brokers_without_agent", roster.brokers_without_agent},
               {"kafka_brokers", kafka_brokers}});
}

std::string to_json(const AgentStatus& status) {
  Json invalid = Json::object();
  for (const auto& [topic, state] : status.invalid_topics)
    invalid.get_ref<Json::object_t&>().emplace_back(topic, to_string(state));
  Json resyncs = Json::object();
  for (const auto& [cause, count] : status.resyncs) resyncs[std::string(to_string(cause))] = count;
  return line({
      {"id", status.id},
      {"broker_id", or_null(status.broker_id)},
      {"ensemble", status.ensemble},
      {"cluster_id",
       status.cluster && !status.cluster->cluster_id.empty() ? Json(status.cluster->cluster_id) : Json()},
      {"tree", status.cluster
                   ? Json{{"czxid", std::to_string(status.cluster->czxid)}, {"ctime", status.cluster->ctime}}
                   : Json()},
      {"connected", status.connected},
      {"loaded", status.loaded},
      {"in_sync", status.in_sync},
      {"stale_since", status.stale_since ? Json(format_time(*status.stale_since)) : Json()},
      {"durable", status.durable},
      {"defaults_assumed", status.defaults_assumed},
      {"topics", status.topics},
      {"invalid_topics", invalid},
      {"problems", status.problems},
      {"position", status.position
                       ? Json{{"log", std::to_string(status.position->log)}, {"next", status.position->next}}
                       : Json()},
      {"backlog", status.backlog},
      {"lag", status.lag},
      {"resyncs", resyncs},
      {"changes_applied", status.changes_applied},
      {"entries_read", status.entries_read},
      {"entries_unreadable", status.entries_unreadable},
      {"entries_collected", status.entries_collected},
      {"drift_announced", status.drift_announced},
      {"sweeps", status.sweeps},
      {"subscriber_failures", status.subscriber_failures},
      {"policy", describe(status.policy)},
  });
}

}  // namespace topicconf
