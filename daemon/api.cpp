#include "daemon/api.h"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include <topicconf/report.h>

namespace topicconf::daemon {
namespace {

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
  if (path == "/v1/topics") return topics(request);
  if (path.starts_with(kTopicPrefix)) return topic(path.substr(kTopicPrefix.size()));
  return error_response(404, "there is no such route; try /v1/status or /v1/topics");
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

}  // namespace topicconf::daemon
