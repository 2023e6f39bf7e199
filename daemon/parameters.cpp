#include "daemon/parameters.h"

#include <limits>

#include <topicconf/report.h>
#include <topicconf/topic_name.h>

#include "base/text.h"

namespace topicconf::daemon {
namespace {

/// Milliseconds since 1970, or what parse_time reads.
Result<std::chrono::system_clock::time_point> moment(const Request& request, std::string_view name) {
  using std::chrono::milliseconds;
  constexpr milliseconds kSpan = std::chrono::years(200);
  if (const Result<std::uint64_t> absolute = request.number(name, 0, kSpan.count(), 0)) {
    return std::chrono::system_clock::time_point(milliseconds(*absolute));
  }
  const auto time = parse_time(request.parameter(name));
  return time ? time : time.error().at(std::string(name));
}

}  // namespace

Result<bool> read_switch(const Request& request, std::string_view name) {
  const std::string_view given = request.parameter(name);
  if (given.empty() || given == "true" || given == "false") return given == "true";
  return Error(ErrorCode::kInvalidArgument, std::string(name) + ": use true or false");
}

Result<std::vector<std::string>> read_topic_names(const Request& request) {
  std::vector<std::string> names;
  if (request.parameter("topics").empty()) return names;
  for (const std::string_view name : split(request.parameter("topics"), ',')) {
    if (const Result<void> legal = check_topic_name(name); !legal) return legal.error();
    names.emplace_back(name);
  }
  return names;
}

Result<HistoryQuery> read_history_query(const Request& request, std::size_t highest_limit) {
  constexpr std::uint64_t kLast = std::numeric_limits<std::uint64_t>::max();
  const Result<std::uint64_t> limit = request.number("limit", 1, highest_limit, HistoryQuery().limit);
  const Result<std::uint64_t> before = limit ? request.number("before", 0, kLast, kLast) : limit;
  if (!before) return before.error();
  HistoryQuery query{.topic = std::string(request.parameter("topic")),
                     .limit = *limit,
                     .key = std::string(request.parameter("key")),
                     .author = std::string(request.parameter("author"))};
  if (*before != kLast) query.before_id = *before;
  for (const auto& [name, target] : {std::pair("since", &query.since), std::pair("until", &query.until)}) {
    if (request.parameter(name).empty()) continue;
    const auto time = moment(request, name);
    if (!time) return time.error();
    *target = *time;
  }
  for (const auto& [name, target] :
       {std::pair("everything", &query.everything), std::pair("keeps_less", &query.keeps_less)}) {
    const Result<bool> given = read_switch(request, name);
    if (!given) return given.error();
    *target = *given;
  }
  return query;
}

}  // namespace topicconf::daemon
