#include "daemon/api.h"

#include <algorithm>
#include <charconv>
#include <limits>

#include <fmt/format.h>

#include <topicconf/report.h>
#include <topicconf/units.h>

#include "daemon/metrics.h"

namespace topicconf::daemon {
namespace {

constexpr std::string_view kOpenApi =
#include "openapi.json.inc"
    ;
constexpr std::string_view kTopicPrefix = "/v1/topics/";
constexpr std::size_t kDefaultPage = 1000;
constexpr std::size_t kLargestPage = 10'000;

Response plain(unsigned status, std::string text) {
  return {.status = status, .content_type = "text/plain; charset=utf-8", .body = std::move(text) + "\n"};
}

/// An empty list, or "not found", would be a lie until the first load.
Response not_loaded() {
  return error_response(503, "the agent has not loaded the topics yet; see /v1/status");
}

/// A query parameter from `least` to `most`, or `absent`.
Result<std::uint64_t> number(const Request& request, std::string_view name, std::uint64_t least,
                             std::uint64_t most, std::uint64_t absent) {
  const std::string_view text = request.parameter(name);
  if (text.empty()) return absent;
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc() && end == text.end() && value >= least && value <= most) return value;
  return Error(ErrorCode::kInvalidArgument, fmt::format("{} is not valid", name),
               fmt::format("use a number from {} to {}", least, most));
}

/// Milliseconds since 1970, or a time back from now.
Result<std::chrono::system_clock::time_point> moment(const Request& request, std::string_view name) {
  using std::chrono::milliseconds;
  constexpr milliseconds kSpan = std::chrono::years(200);
  if (const Result<std::uint64_t> absolute = number(request, name, 0, kSpan.count(), 0)) {
    return std::chrono::system_clock::time_point(milliseconds(*absolute));
  }
  const Result<milliseconds> ago = parse_duration(request.parameter(name));
  if (!ago) return ago.error().at(std::string(name));
  return std::chrono::system_clock::now() - std::min(*ago, kSpan);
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
  if (path.starts_with(kTopicPrefix)) return topic(path.substr(kTopicPrefix.size()));
  return error_response(404, "there is no such route; /v1/openapi.json lists them");
}

Response Api::readiness() const {
  const AgentStatus status = agent_.status();
  if (status.in_sync) return plain(200, "ready");
  return plain(503, fmt::format("not in sync{}{}", status.problems.empty() ? "" : "\n",
                                fmt::join(status.problems, "\n")));
}

Response Api::topics(const Request& request) const {
  const Result<std::uint64_t> limit = number(request, "limit", 1, kLargestPage, kDefaultPage);
  if (!limit) return error_response(400, limit.error().message());
  if (!agent_.status().loaded) return not_loaded();

  const std::vector<TopicSnapshot> all = agent_.topics();
  auto at = std::ranges::upper_bound(all, request.parameter("after"), {}, &TopicSnapshot::name);
  std::vector<std::string> page;
  for (; at != all.end() && page.size() < *limit; ++at)
    page.push_back(to_json(TopicReport::of(*at, TopicReport::Detail::kOverrides)));
  const std::string next =
      at == all.end() ? "null" : fmt::format(R"("{}")", std::prev(at)->name());  // Names need no escaping.
  return {.body = fmt::format(R"({{"topics":[{}],"total":{},"next":{}}})"
                              "\n",
                              fmt::join(page, ","), all.size(), next)};
}

Response Api::topic(std::string_view name) const {
  if (const std::optional<TopicSnapshot> found = agent_.find(name))
    return {.body = to_json(TopicReport::of(*found)) + "\n"};
  if (!agent_.status().loaded) return not_loaded();
  return error_response(404, fmt::format("Topic '{}' does not exist{}", name,
                                         agent_.in_sync() ? "" : ", as far as this stale agent knows"));
}

Response Api::history(const Request& request) const {
  constexpr std::uint64_t kLast = std::numeric_limits<std::uint64_t>::max();
  const Result<std::uint64_t> limit = number(request, "limit", 1, 1000, HistoryQuery().limit);
  if (!limit) return error_response(400, limit.error().message());
  const Result<std::uint64_t> before = number(request, "before", 0, kLast, kLast);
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
