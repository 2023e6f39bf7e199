#include "daemon/api.h"

#include <algorithm>
#include <iterator>
#include <tuple>

#include <fmt/format.h>

#include <topicconf/report.h>
#include <topicconf/topic_name.h>

#include "api/programs/cluster_json.h"
#include "api/programs/daemon_json.h"
#include "daemon/cluster_api.h"
#include "daemon/console/assets.h"
#include "daemon/metrics.h"
#include "daemon/parameters.h"
#include "daemon/topics_request.h"

namespace topicconf::daemon {
namespace {

constexpr std::string_view kOpenApi =
#include "openapi.json.inc"
    ;
constexpr std::chrono::seconds kRefreshPatience{3};
constexpr std::chrono::milliseconds kExportPatience{250};
constexpr std::string_view kTopicPrefix = "/v1/topics/";
constexpr std::string_view kFindingsSuffix = "/findings";

Response plain(unsigned status, std::string text) {
  return {.status = status, .content_type = "text/plain; charset=utf-8", .body = std::move(text) + "\n"};
}

/// An empty list, or "not found", would be a lie until the first load.
Response not_loaded() {
  return error_response(503, "the agent has not loaded the topics yet; see /v1/status");
}

Response get_readiness(const Agent& agent, Exporter* exporter) {
  // Programs that read the exported files ask here whether to believe them.
  const bool ready = exporter == nullptr || (agent.in_sync() && exporter->is_current(kExportPatience));
  const AgentStatus status = agent.status();
  if (status.in_sync) {
    std::string text = ready ? "ready" : "the exported files are out of date";
    for (const OutputFailure& failure : status.failures) text += "\n" + failure.cause;
    return plain(ready ? 200 : 503, text);
  }
  return plain(503, fmt::format("not in sync{}{}", status.problems.empty() ? "" : "\n",
                                fmt::join(status.problems, "\n")));
}

Response get_topics(const Agent& agent, const Request& request) {
  const Result<TopicsRequest> query = TopicsRequest::parse(request, agent.defaults());
  if (!query) return error_response(400, query.error().message());
  if (!agent.status().loaded) return not_loaded();
  const Result<Policy> policy = agent.policy();
  if (!policy && (query->with_findings || query->filter == TopicQuery::Filter::kFindings))
    return error_response(503, policy.error().message());

  const std::vector<TopicSnapshot> all = agent.unsorted_topics();
  const TopicPage page = select_page(all, *query, policy ? *policy : Policy());
  const bool has_next = page.more && query->sort == TopicQuery::Sort::kName;
  api::Json json = api::page_json(page, query->values, all.size(), has_next ? page.topics.back().name() : "");
  if (!query->with_findings) return json_response(json);
  std::vector<Problem> found;
  for (const TopicSnapshot& snapshot : page.topics)
    std::ranges::move(policy->monitor(snapshot), std::back_inserter(found));
  json.update({{"findings", api::json_of_findings(found)}});
  return json_response(json);
}

Response get_metrics(const Agent& agent, RosterCache& cache) {
  const auto scrape = [&agent](const RosterSummary* roster) {
    return Response{.content_type = "text/plain; version=0.0.4", .body = to_metrics(agent.status(), roster)};
  };
  if (!agent.in_sync()) return scrape(nullptr);
  return {.deferred = [&cache, scrape] {
    const Result<RosterSummary>& roster = cache.summary();
    return scrape(roster ? &*roster : nullptr);
  }};
}

Response get_agents(RosterCache& cache) {
  const Result<Roster>& roster = cache.whole();
  return roster ? Response{.body = to_json(*roster) + "\n"} : error_response(503, roster.error().message());
}

Response no_such_topic(const Agent& agent, std::string_view name) {
  if (!agent.status().loaded) return not_loaded();
  return error_response(404, fmt::format("Topic '{}' does not exist{}", name,
                                         agent.in_sync() ? "" : ", as far as this stale agent knows"));
}

Response topic_report(const Agent& agent, std::string_view name) {
  const std::optional<TopicSnapshot> found = agent.find(name);
  if (!found) return no_such_topic(agent, name);
  TopicReport topic = TopicReport::of(*found);
  topic.damage = agent.damage(*found);
  return {.body = to_json(topic) + "\n"};
}

Response get_topic(Agent& agent, const Request& request, std::string_view name) {
  const std::string_view refresh = request.parameter("refresh");
  if (refresh.empty() || refresh == "false" || !is_topic_name(name)) return topic_report(agent, name);
  if (refresh != "true") return error_response(400, "refresh: use true or false");
  if (!agent.in_sync())
    return error_response(503, "the agent is not in sync, so it cannot read the topic; see /v1/status");
  return {.deferred = [&agent, topic = std::string(name)] {
    const Result<TopicSnapshot> read = agent.refresh(topic, kRefreshPatience);
    return read ? topic_report(agent, topic) : error_response(503, read.error().message());
  }};
}

Response get_findings(const Agent& agent, std::string_view name) {
  const std::optional<TopicSnapshot> found = agent.find(name);
  if (!found) return no_such_topic(agent, name);
  const Result<Policy> policy = agent.policy();
  if (!policy) return error_response(503, policy.error().message());
  return json_response({{"findings", api::json_of_findings(policy->monitor(*found))}});
}

Response get_history(const Agent& agent, const Request& request) {
  Result<HistoryQuery> query = read_history_query(request, 1000);
  if (!query) return error_response(400, query.error().message());
  const std::size_t limit = query->limit++;
  return json_response(api::history_json(agent.history(*query), limit));
}

Response get_deleted(const Agent& agent, const Request& request) {
  const Result<std::uint64_t> limit = request.number("limit", 0, 1'000'000, 1000);
  const Result<bool> layouts = limit ? read_switch(request, "layouts") : limit.error();
  const Result<bool> gravest_first = layouts ? read_switch(request, "gravest_first") : layouts;
  if (!gravest_first) return error_response(400, gravest_first.error().message());
  AgentMemory remains = agent.remains(*layouts);
  if (*gravest_first) {
    std::ranges::stable_sort(remains.topics, {}, [](const DeletedTopic& gone) {
      return std::tuple(gone.replaced, gone.deletion == Deletion::kRequested,
                        gone.deletion == Deletion::kUnknown);
    });
  }
  return json_response(api::deleted_json(std::move(remains), *limit, agent.command_flags()));
}

Response get_usage(const Agent& agent, const Request& request) {
  const Result<std::uint64_t> top = request.number("top", 1, 1'000'000, 1'000'000);
  const Result<std::vector<std::string>> names = top ? read_topic_names(request) : top.error();
  if (!names) return error_response(400, names.error().message());
  return {.deferred = [&agent, topics = *names, most = *top] {
    const Result<BrokerUsage> measured = agent.usage(topics, kRefreshPatience);
    return measured ? Response{.body = api::usage_text(*measured, most) + "\n"}
                    : error_response(503, measured.error().message());
  }};
}

Response get_cuts(const Agent& agent, RosterCache& cache) {
  const Result<Roster> roster = agent.in_sync() ? cache.whole() : Error(ErrorCode::kUnavailable, "");
  RecentCuts cuts = agent.status().recent_cuts;
  if (roster) cuts.add(roster->recent_cuts());
  api::Json json = api::cuts_json(cuts, agent.command_flags(), roster.value_or({}).brokers);
  json.set("complete", roster.has_value());
  return json_response(json);
}

Response get_watch(const Agent& agent, Feed& feed, const Request& request) {
  if (!agent.status().loaded) return not_loaded();  // The first load sends no events.
  const std::string_view resumed = request.header("last-event-id");
  return {.content_type = "text/event-stream",
          .headers = {{"X-Accel-Buffering", "no"}},  // Or nginx holds the events back.
          .stream = feed.open(resumed.empty() ? request.parameter("after") : resumed)};
}

}  // namespace

Response route(const Request& request, Agent& agent, Feed& feed, RosterCache& roster, Exporter* exporter) {
  if (request.method != "GET" && request.method != "HEAD") {
    Response response = error_response(405, "this API is read-only; write with the topicconf command");
    response.headers["Allow"] = "GET, HEAD";
    return response;
  }
  const std::string_view path = request.path;
  if (path == "/healthz") return plain(200, "ok");
  if (path == "/readyz") {
    const auto readiness = [&agent, exporter] { return get_readiness(agent, exporter); };
    return exporter != nullptr ? Response{.deferred = readiness} : readiness();
  }
  if (path == "/v1/status") return {.body = to_json(agent.status()) + "\n"};
  if (path == "/metrics") return get_metrics(agent, roster);
  if (path == "/v1/openapi.json") return {.body = std::string(kOpenApi)};
  if (path == "/v1/defaults")
    return agent.status().loaded ? Response{.body = to_json(TopicReport::of(agent.defaults())) + "\n"}
                                 : not_loaded();
  if (path == "/v1/history") return get_history(agent, request);
  if (path == "/v1/deleted") return get_deleted(agent, request);
  if (path == "/v1/usage") return get_usage(agent, request);
  if (path == "/v1/watch") return get_watch(agent, feed, request);
  if (path == "/v1/topics") return get_topics(agent, request);
  if (path == "/v1/keys") return json_response(api::keys_json(agent.defaults()));
  if (path == "/v1/agents") return {.deferred = [&roster] { return get_agents(roster); }};
  if (path == "/v1/cuts") return {.deferred = [&agent, &roster] { return get_cuts(agent, roster); }};
  if (std::optional<Response> response = route_cluster(request, agent)) return std::move(*response);
  if (path.starts_with(kTopicPrefix)) {
    const std::string_view rest = path.substr(kTopicPrefix.size());
    return rest.ends_with(kFindingsSuffix)
               ? get_findings(agent, rest.substr(0, rest.size() - kFindingsSuffix.size()))
               : get_topic(agent, request, rest);
  }
  if (std::optional<Response> asset = console_asset(path)) return std::move(*asset);
  return error_response(404, "there is no such route; /v1/openapi.json lists them");
}

}  // namespace topicconf::daemon
