#include "daemon/topics_request.h"

#include <algorithm>
#include <limits>
#include <ranges>

#include <fmt/format.h>

namespace topicconf::daemon {
namespace {

constexpr std::size_t kLargestPage = 10'000;

/// The index of the parameter's value among `choices`. The first is the default.
Result<std::size_t> choice(const Request& request, std::string_view name,
                           const std::vector<std::string_view>& choices) {
  if (request.parameter(name).empty()) return std::size_t{0};
  const auto found = std::ranges::find(choices, request.parameter(name));
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  return Error(ErrorCode::kInvalidArgument, fmt::format("{} is not valid", name),
               fmt::format("use {}", fmt::join(choices, " or ")));
}

const KeySpec* declared_key(const TopicSnapshot& defaults, std::string_view name) {
  const std::optional<EffectiveValue> declared = defaults.find(name);
  return declared ? declared->key : nullptr;
}

Result<void> parse_sort(const Request& request, const TopicSnapshot& defaults, TopicsRequest& query) {
  const std::string_view sort = request.parameter("sort");
  if (sort.empty() || sort == "name") return {};
  query.sort_key = declared_key(defaults, sort);
  query.sort = query.sort_key == nullptr ? TopicQuery::Sort::kState : TopicQuery::Sort::kKey;
  if (sort == "gravity") query.sort = TopicQuery::Sort::kGravity;
  if (query.sort == TopicQuery::Sort::kState && sort != "state")
    return Error(ErrorCode::kInvalidArgument, "sort is not valid",
                 "use name, state, gravity or a key from /v1/keys");
  if (!query.after.empty())
    return Error(ErrorCode::kInvalidArgument, "after needs sort=name", "page with offset");
  return {};
}

Result<void> parse_values(const Request& request, const TopicSnapshot& defaults, TopicsRequest& query) {
  for (const auto name : std::views::split(request.parameter("values"), ',')) {
    const KeySpec* key = declared_key(defaults, std::string_view(name.begin(), name.end()));
    if (key == nullptr)
      return Error(ErrorCode::kInvalidArgument, "values is not valid",
                   "list keys from /v1/keys, with commas");
    if (std::ranges::count(query.values, key) == 0) query.values.push_back(key);
  }
  return {};
}

}  // namespace

Result<TopicsRequest> TopicsRequest::parse(const Request& request, const TopicSnapshot& defaults) {
  const Result<std::uint64_t> limit = request.number("limit", 1, kLargestPage, TopicQuery().limit);
  if (!limit) return limit.error();
  const Result<std::uint64_t> offset =
      request.number("offset", 0, std::numeric_limits<std::uint32_t>::max(), 0);
  if (!offset) return offset.error();
  const Result<std::size_t> filter = choice(request, "filter", {"all", "invalid", "findings"});
  if (!filter) return filter.error();
  const Result<std::size_t> order = choice(request, "order", {"asc", "desc"});
  if (!order) return order.error();
  const Result<std::size_t> findings = choice(request, "findings", {"false", "true"});
  if (!findings) return findings.error();

  TopicsRequest query{{.search = std::string(request.parameter("search")),
                       .filter = static_cast<Filter>(*filter),
                       .descending = *order == 1,
                       .after = std::string(request.parameter("after")),
                       .offset = *offset,
                       .limit = *limit,
                       .rule = std::string(request.parameter("rule"))}};
  query.with_findings = *findings == 1;
  if (const Result<void> parsed = parse_sort(request, defaults, query); !parsed) return parsed.error();
  if (const Result<void> parsed = parse_values(request, defaults, query); !parsed) return parsed.error();
  return query;
}

}  // namespace topicconf::daemon
