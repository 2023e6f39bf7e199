#include "daemon/cluster_api.h"

#include <algorithm>
#include <array>
#include <limits>

#include <fmt/core.h>

#include "api/programs/cluster_json.h"
#include "api/programs/command_json.h"
#include "base/shell.h"
#include "daemon/parameters.h"

namespace topicconf::daemon {
namespace {

using Patience = std::chrono::milliseconds;
using Answer = Result<api::Json>;

Answer ask_usage(const Request& request, const Agent& agent, Patience patience) {
  const Result<std::uint64_t> top = request.number("top", 1, 1'000'000, 10);
  const Result<ClusterUsage> usage = top ? agent.cluster_usage({}, patience) : top.error();
  return usage ? Answer(api::usage_json(*usage, *top)) : usage.error();
}

Answer ask_logs(const Request& request, const Agent& agent, Patience patience) {
  const Result<std::vector<std::string>> topics = read_topic_names(request);
  const Result<bool> in_depth = topics ? read_switch(request, "in_depth") : topics.error();
  const Result<ClusterUsage> usage =
      in_depth ? agent.cluster_usage({*topics, *in_depth}, patience) : in_depth.error();
  return usage ? Answer(api::json_of(*usage)) : usage.error();
}

Answer ask_forecast(const Request& request, const Agent& agent, Patience patience) {
  const std::string topic(request.parameter("topic"));
  const Result<std::uint64_t> given =
      request.number("retention_ms", 1, std::numeric_limits<std::int64_t>::max(), 0);
  if (!given) return given.error();
  if (*given == 0) return Error(ErrorCode::kInvalidArgument, "retention_ms is missing");
  const std::string retention = std::to_string(*given);
  const Result<DeletionForecast> forecast = agent.forecast(topic, {{"retention.ms", retention}}, patience);
  if (!forecast) return forecast.error();
  api::Json json = api::forecast_json(*forecast);
  json.set("command", ShellCommand("topicconf configs --alter")
                          .option("--topic", topic)
                          .option("--add-config", "retention.ms=" + retention)
                          .words(agent.command_flags())
                          .text());
  return json;
}

Answer ask_history(const Request& request, const Agent& agent, Patience patience) {
  Result<HistoryQuery> query = read_history_query(request, 10'001);
  if (query) query->before_id.reset();  // An id belongs to one agent.
  const Result<ClusterHistory> history = query ? agent.cluster_history(*query, patience) : query.error();
  return history ? Answer(api::json_of(*history)) : history.error();
}

Answer ask_trash(const Request& /*request*/, const Agent& agent, Patience patience) {
  const Result<TrashReport> report = agent.cluster_trash(patience);
  if (!report) return report.error();
  RecentCuts cuts = agent.status().recent_cuts;
  if (const Result<Roster> roster = agent.roster(patience)) cuts.add(roster->recent_cuts());
  return api::trash_sums_json(*report, cuts, agent.command_flags(),
                              [&](const std::string& topic) { return agent.find(topic).has_value(); });
}

Answer ask_losses(const Request& /*request*/, const Agent& agent, Patience patience) {
  const Result<LossesUnderWay> losses = agent.losses_under_way(patience);
  return losses ? Answer(api::losses_json(*losses)) : losses.error();
}

struct Route {
  std::string_view path;
  Answer (*ask)(const Request&, const Agent&, Patience);
};
constexpr std::array kRoutes = {
    Route{"/v1/cluster/usage", ask_usage},       Route{"/v1/cluster/logs", ask_logs},
    Route{"/v1/cluster/forecast", ask_forecast}, Route{"/v1/cluster/history", ask_history},
    Route{"/v1/cluster/trash", ask_trash},       Route{"/v1/cluster/losses", ask_losses}};

Response respond(const Route& route, const Request& request, const Agent& agent) {
  constexpr std::uint64_t kMostPatienceMs = 3000;
  constexpr Patience kLeastPatience{500};  // Or a client could have questions pile up at the brokers.
  const Result<std::uint64_t> patience = request.number("patience_ms", 1, kMostPatienceMs, kMostPatienceMs);
  const Answer answer =
      patience ? route.ask(request, agent, std::max(Patience(*patience), kLeastPatience)) : patience.error();
  if (answer) return json_response(*answer);
  const ErrorCode code = answer.error().code();
  if (code == ErrorCode::kNotFound) return error_response(404, answer.error().message());
  return error_response(code == ErrorCode::kInvalidArgument ? 400 : 503, answer.error().message());
}

}  // namespace

std::optional<Response> route_cluster(const Request& request, const Agent& agent) {
  const auto* route = std::ranges::find(kRoutes, request.path, &Route::path);
  if (route == kRoutes.end()) return std::nullopt;
  return Response{.deferred = [route, request, &agent] { return respond(*route, request, agent); },
                  .is_slow = true};
}

}  // namespace topicconf::daemon
