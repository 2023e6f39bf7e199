#include <algorithm>
#include <span>

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <fmt/format.h>

#include <topicconf/remote.h>
#include <topicconf/topic_name.h>

#include "api/http_get.h"
#include "api/json.h"
#include "async/loop.h"
#include "base/text.h"

namespace topicconf {
namespace {

Error refusal(const RemoteOptions& options, const api::HttpResult& result) {
  const std::string cause = json::string_member(json::parse(result.body).value_or(json::Value()), "error")
                                .value_or(fmt::format("HTTP status {}", result.status));
  if (result.status == 404) return {ErrorCode::kNotFound, cause};
  const std::string answer = fmt::format("the agent at {} answered: {}", options.address, cause);
  if (result.status == 401) return {ErrorCode::kPermissionDenied, answer, "give its token with --token-file"};
  return {result.status == 503 ? ErrorCode::kUnavailable : ErrorCode::kRefused, answer};
}

template <class T>
Result<T> fetch(const RemoteOptions& options, const std::string& target,
                std::optional<T> (*parse)(std::string_view)) {
  const Result<api::HttpResult> result = api::http_get(options, target);
  if (!result) return result.error();
  if (result->status != 200) return refusal(options, *result);
  if (std::optional<T> value = parse(result->body)) return std::move(*value);
  return Error(ErrorCode::kBadData, fmt::format("the answer from {} cannot be read", options.address),
               "check that it is a topicconfd of this version");
}

/// All but its limit and its place, each after an `&`.
Result<std::string> to_parameters(const HistoryQuery& query) {
  std::string filter;
  if (!query.topic.empty()) {
    if (const Result<void> legal = check_topic_name(query.topic); !legal) return legal.error();
    filter += "&topic=" + query.topic;
  }
  for (const auto& [name, time] : {std::pair("since", query.since), std::pair("until", query.until)}) {
    if (time)
      filter += fmt::format(
          "&{}={}", name, std::max<std::int64_t>(time->time_since_epoch() / std::chrono::milliseconds(1), 0));
  }
  if (!query.key.empty()) filter += "&key=" + boost::urls::encode(query.key, boost::urls::unreserved_chars);
  if (!query.author.empty())
    filter += "&author=" + boost::urls::encode(query.author, boost::urls::unreserved_chars);
  if (query.keeps_less) filter += "&keeps_less=true";
  if (query.everything) filter += "&everything=true";
  return filter;
}

/// Asks for a few of `topics` at a time, or once for all, within one timeout. `route` ends with their
/// parameter.
template <class T>
Result<T> fetch_in_parts(RemoteOptions options, const std::string& route,
                         const std::vector<std::string>& topics, std::optional<T> (*parse)(std::string_view),
                         void (*merge)(T& all, T part)) {
  constexpr std::size_t kPerRequest = 25;  // The longest names still fit in one.
  for (const std::string& topic : topics) {
    if (const Result<void> legal = check_topic_name(topic); !legal) return legal.error();
  }
  const auto deadline = std::chrono::steady_clock::now() + async::bounded(options.timeout);
  T all;
  for (std::size_t first = 0; first == 0 || first < topics.size(); first += kPerRequest) {
    const auto some = std::span(topics).subspan(first, std::min(kPerRequest, topics.size() - first));
    Result<T> part = fetch(options, fmt::format("{}{}", route, fmt::join(some, ",")), parse);
    if (!part) return part;
    first == 0 ? void(all = std::move(*part)) : merge(all, std::move(*part));
    options.timeout =
        std::max(std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now()),
                 std::chrono::milliseconds(1));
  }
  return all;
}

void merge_broker(BrokerUsage& all, BrokerUsage part) { all.topics.merge(part.topics); }

void merge_cluster(ClusterUsage& all, ClusterUsage part) {
  for (BrokerUsage& broker : part.brokers) {
    const auto same = std::ranges::find(all.brokers, broker.name(), &BrokerUsage::name);
    if (same != all.brokers.end()) merge_broker(*same, std::move(broker));
  }
  std::ranges::move(part.groups, std::back_inserter(all.groups));
  for (const auto gaps : {&ClusterUsage::unmeasured, &ClusterUsage::unknown_groups}) {
    for (const Unmeasured& gap : part.*gaps) {
      if (std::ranges::count(all.*gaps, gap.broker, &Unmeasured::broker) == 0) (all.*gaps).push_back(gap);
    }
  }
}

/// Removes one server-sent event from the front of `stream`, as its fields.
std::optional<Settings> take_event(std::string& stream) {
  const std::size_t end = stream.find("\n\n");
  if (end == std::string::npos) return std::nullopt;
  Settings fields;
  for (const std::string_view line : split(std::string_view(stream).substr(0, end), '\n')) {
    if (const std::size_t colon = line.find(": "); colon != std::string::npos)
      fields[std::string(line.substr(0, colon))] = line.substr(colon + 2);
  }
  stream.erase(0, end + 2);
  return fields;
}

}  // namespace

Result<RemoteAgent> RemoteAgent::open(RemoteOptions options) {
  if (const Result<void> sound = api::check_address(options.address); !sound) return sound.error();
  if (options.token.find_first_of("\r\n") != std::string::npos)
    return Error(ErrorCode::kInvalidArgument, "the token has a line break", "remove it");
  return RemoteAgent(std::move(options));
}

Result<AgentStatus> RemoteAgent::status() const {
  return fetch(options_, "/v1/status", api::parse<AgentStatus>);
}

Result<TopicReport> RemoteAgent::topic(std::string_view name) const {
  if (const Result<void> legal = check_topic_name(name); !legal) return legal.error();
  return fetch(options_, fmt::format("/v1/topics/{}", name), api::parse<TopicReport>);
}

Result<TopicReport> RemoteAgent::refresh(std::string_view name) const {
  if (const Result<void> legal = check_topic_name(name); !legal) return legal.error();
  return fetch(options_, fmt::format("/v1/topics/{}?refresh=true", name), api::parse<TopicReport>);
}

Result<std::vector<TopicReport>> RemoteAgent::topics() const {
  std::vector<TopicReport> topics;
  for (std::string after;;) {
    Result<api::ReportPage> page =
        fetch(options_, "/v1/topics?limit=10000&after=" + after, api::parse<api::ReportPage>);
    if (!page) return page.error();
    std::ranges::move(page->topics, std::back_inserter(topics));
    if (!page->next || !is_topic_name(*page->next) || *page->next <= after) return topics;
    after = *page->next;
  }
}

Result<TopicReport> RemoteAgent::defaults() const {
  return fetch(options_, "/v1/defaults", api::parse<TopicReport>);
}

Result<std::vector<HistoryEntry>> RemoteAgent::history(const HistoryQuery& query) const {
  constexpr std::size_t kPage = 1000;
  const Result<std::string> filter = to_parameters(query);
  if (!filter) return filter.error();
  std::vector<HistoryEntry> entries;
  for (std::optional<std::uint64_t> before = query.before_id; entries.size() < query.limit;) {
    const std::size_t wanted = std::min(query.limit - entries.size(), kPage);
    Result<std::vector<HistoryEntry>> page =
        fetch(options_,
              fmt::format("/v1/history?limit={}{}{}", wanted, *filter,
                          before ? fmt::format("&before={}", *before) : ""),
              api::parse_history);
    if (!page) return page.error();
    // An older service passes over the filters that it lacks.
    std::ranges::copy_if(*page, std::back_inserter(entries), [&](const HistoryEntry& entry) {
      return HistoryQuery{.author = query.author, .keeps_less = query.keeps_less}.admits(entry);
    });
    if (page->size() < wanted) break;
    before = page->back().id;
  }
  return entries;
}

Result<AgentMemory> RemoteAgent::remains(std::size_t limit, bool with_layouts) const {
  return fetch(options_, fmt::format("/v1/deleted?limit={}&layouts={}", limit, with_layouts),
               api::parse<AgentMemory>);
}

Result<BrokerUsage> RemoteAgent::usage(const std::vector<std::string>& topics) const {
  return fetch_in_parts(options_, "/v1/usage?topics=", topics, api::parse_usage, merge_broker);
}

Result<ClusterUsage> RemoteAgent::cluster_usage(const UsageQuery& query) const {
  // The service must have given up on a silent agent before we give up on the service.
  const std::string route = fmt::format("/v1/cluster/logs?in_depth={}&patience_ms={}&topics=", query.in_depth,
                                        std::clamp<std::int64_t>(options_.timeout.count() / 4 * 3, 1, 3000));
  return fetch_in_parts(options_, route, query.topics, api::parse<ClusterUsage>, merge_cluster);
}

Result<ClusterHistory> RemoteAgent::cluster_history(const HistoryQuery& query) const {
  const Result<std::string> filter = to_parameters(query);
  if (!filter) return filter.error();
  return fetch(options_, fmt::format("/v1/cluster/history?limit={}{}", query.limit, *filter),
               api::parse<ClusterHistory>);
}

Result<void> RemoteAgent::watch(std::string& last_id, const Watcher& watcher) const {
  const auto read = [&](std::string& stream) {
    while (std::optional<Settings> event = take_event(stream)) {
      const std::string& kind = (*event)["event"];
      if (kind == "ready" || kind == "reset") {
        watcher.ready(kind == "reset");
      } else if (const std::optional<ChangeReport> change = api::parse<ChangeReport>((*event)["data"])) {
        watcher.changed(*change);
      } else if (event->contains("id")) {
        watcher.ready(true);  // An event that cannot be read is one that was missed.
      }
      if (event->contains("id")) last_id = (*event)["id"];
    }
    return !watcher.stop();
  };
  const Result<api::HttpResult> result = api::http_get(
      options_, "/v1/watch", last_id.empty() ? Settings() : Settings{{"Last-Event-ID", last_id}}, read);
  if (!result) return result.error();
  return result->status == 200 ? Result<void>() : refusal(options_, *result);
}

}  // namespace topicconf
