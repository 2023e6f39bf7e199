#include "daemon/api.h"

#include <algorithm>
#include <iterator>
#include <limits>

#include <fmt/format.h>

#include <topicconf/report.h>
#include <topicconf/units.h>

#include "common/json.h"
#include "daemon/console/assets.h"
#include "daemon/metrics.h"
#include "daemon/topic_query.h"

namespace topicconf::daemon {
namespace {

constexpr std::string_view kOpenApi =
#include "openapi.json.inc"
    ;
constexpr std::string_view kTopicPrefix = "/v1/topics/";
constexpr std::string_view kFindingsSuffix = "/findings";

Response plain(unsigned status, std::string text) {
  return {.status = status, .content_type = "text/plain; charset=utf-8", .body = std::move(text) + "\n"};
}

/// An empty list, or "not found", would be a lie until the first load.
Response not_loaded() {
  return error_response(503, "the agent has not loaded the topics yet; see /v1/status");
}

/// Milliseconds since 1970, or a time back from now.
Result<std::chrono::system_clock::time_point> moment(const Request& request, std::string_view name) {
  using std::chrono::milliseconds;
  constexpr milliseconds kSpan = std::chrono::years(200);
  if (const Result<std::uint64_t> absolute = request.number(name, 0, kSpan.count(), 0)) {
    return std::chrono::system_clock::time_point(milliseconds(*absolute));
  }
  const Result<milliseconds> ago = parse_duration(request.parameter(name));
  if (!ago) return ago.error().at(std::string(name));
  return std::chrono::system_clock::now() - std::min(*ago, kSpan);
}

Response key_catalogue(const TopicSnapshot& defaults) {
  common::Json keys = common::Json::array();
  for (const EffectiveValue& declared : defaults.effective()) {
    const KeySpec& key = *declared.key;
    keys.push_back({{"name", key.name},
                    {"type", to_string(key.type)},
                    {"unit", to_string(key.unit)},
                    {"default", key.default_value},
                    {"accepts", accepted_values(key)},
                    {"since", key.since},
                    {"doc", key.doc}});
  }
  return {.body = common::to_line({{"keys", keys}}) + "\n"};
}

std::string listed_topic(const TopicSnapshot& topic, const std::vector<const KeySpec*>& values) {
  TopicReport report = TopicReport::of(topic, TopicReport::Detail::kOverrides);
  for (const KeySpec* key : values) {
    const EffectiveValue effective = topic.find(key->name).value();
    report.effective[key->name] = {effective.value, effective.source};
  }
  return to_json(report);
}

}  // namespace

Response Api::handle(const Request& request) const {
  if (request.method != "GET" && request.method != "HEAD") {
    Response response = error_response(405, "this API is read-only; write with the topicconf command");
    response.headers["Allow"] = "GET, HEAD";
    return response;
  }
  const std::string_view path = request.path;
  if (path == "/healthz") return plain(200, "ok");
  if (path == "/readyz") return readiness();
  if (path == "/v1/status") return {.body = to_json(agent_.status()) + "\n"};
  if (path == "/metrics")
    return {.content_type = "text/plain; version=0.0.4", .body = to_metrics(agent_.status())};
  if (path == "/v1/openapi.json") return {.body = std::string(kOpenApi)};
  if (path == "/v1/defaults")
    return agent_.status().loaded ? Response{.body = to_json(TopicReport::of(agent_.defaults())) + "\n"}
                                  : not_loaded();
  if (path == "/v1/history") return history(request);
  if (path == "/v1/watch") return watch(request);
  if (path == "/v1/topics") return topics(request);
  if (path == "/v1/keys") return key_catalogue(agent_.defaults());
  if (path == "/v1/agents") return {.deferred = [this] { return roster_.get(); }};
  if (path.starts_with(kTopicPrefix)) {
    const std::string_view rest = path.substr(kTopicPrefix.size());
    return rest.ends_with(kFindingsSuffix) ? findings(rest.substr(0, rest.size() - kFindingsSuffix.size()))
                                           : topic(rest);
  }
  if (std::optional<Response> asset = console_asset(path)) return std::move(*asset);
  return error_response(404, "there is no such route; /v1/openapi.json lists them");
}

Response Api::readiness() const {
  const AgentStatus status = agent_.status();
  if (status.in_sync) return plain(200, "ready");
  return plain(503, fmt::format("not in sync{}{}", status.problems.empty() ? "" : "\n",
                                fmt::join(status.problems, "\n")));
}

Response Api::topics(const Request& request) const {
  const Result<TopicQuery> query = TopicQuery::parse(request, agent_.defaults());
  if (!query) return error_response(400, query.error().message());
  if (!agent_.status().loaded) return not_loaded();
  const Result<Policy> policy = agent_.policy();
  if (!policy && (query->with_findings || query->filter == TopicQuery::Filter::kFindings))
    return error_response(503, policy.error().message());

  const std::vector<TopicSnapshot> all = agent_.unsorted_topics();
  const TopicPage page = select_page(all, *query, policy ? *policy : Policy());
  std::vector<std::string> listed;
  std::vector<Finding> found;
  for (const TopicSnapshot& snapshot : page.topics) {
    listed.push_back(listed_topic(snapshot, query->values));
    if (query->with_findings)
      std::ranges::move(policy->judge(TopicFacts{snapshot}), std::back_inserter(found));
  }
  const bool has_next = page.more && query->sort == TopicQuery::Sort::kName;
  return {.body = fmt::format(R"({{"topics":[{}],"total":{},"matched":{},"next":{}{}}})",
                              fmt::join(listed, ","), all.size(), page.matched,
                              has_next ? common::to_line(page.topics.back().name()) : "null",
                              query->with_findings ? R"(,"findings":)" + to_json(found) : "") +
                  "\n"};
}

Response Api::topic(std::string_view name) const {
  if (const std::optional<TopicSnapshot> found = agent_.find(name))
    return {.body = to_json(TopicReport::of(*found)) + "\n"};
  return no_such_topic(name);
}

Response Api::findings(std::string_view name) const {
  const std::optional<TopicSnapshot> found = agent_.find(name);
  if (!found) return no_such_topic(name);
  const Result<Policy> policy = agent_.policy();
  if (!policy) return error_response(503, policy.error().message());
  return {.body = fmt::format(R"({{"findings":{}}})", to_json(policy->judge(TopicFacts{*found}))) + "\n"};
}

Response Api::no_such_topic(std::string_view name) const {
  if (!agent_.status().loaded) return not_loaded();
  return error_response(404, fmt::format("Topic '{}' does not exist{}", name,
                                         agent_.in_sync() ? "" : ", as far as this stale agent knows"));
}

Response Api::history(const Request& request) const {
  constexpr std::uint64_t kLast = std::numeric_limits<std::uint64_t>::max();
  const Result<std::uint64_t> limit = request.number("limit", 1, 1000, HistoryQuery().limit);
  if (!limit) return error_response(400, limit.error().message());
  const Result<std::uint64_t> before = request.number("before", 0, kLast, kLast);
  if (!before) return error_response(400, before.error().message());
  HistoryQuery query{
      .topic = std::string(request.parameter("topic")), .before_id = *before, .limit = *limit + 1};
  if (!request.parameter("since").empty()) {
    const auto since = moment(request, "since");
    if (!since) return error_response(400, since.error().message());
    query.since = *since;
  }

  const std::vector<HistoryEntry> entries = agent_.history(query);
  std::vector<std::string> page;
  while (page.size() < std::min(entries.size(), *limit)) page.push_back(to_json(entries[page.size()]));
  const std::string next = entries.size() > *limit ? std::to_string(entries[*limit - 1].id) : "null";
  return {.body = fmt::format(R"({{"history":[{}],"next":{}}})", fmt::join(page, ","), next) + "\n"};
}

Response Api::watch(const Request& request) const {
  if (!agent_.status().loaded) return not_loaded();  // The first load sends no events.
  const std::string_view resumed = request.header("last-event-id");
  return {.content_type = "text/event-stream",
          .stream = feed_.open(resumed.empty() ? request.parameter("after") : resumed)};
}

}  // namespace topicconf::daemon
