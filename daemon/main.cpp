#include <cstdio>
#include <exception>

#include <fmt/core.h>

#include <topicconf/version.h>

#include "common/signals.h"
#include "daemon/api.h"
#include "daemon/change_log.h"
#include "daemon/http_server.h"
#include "daemon/log.h"
#include "daemon/options.h"

namespace topicconf::daemon {
namespace {

Result<void> serve(Options options, const LogSink& log) {
  const common::Signals signals{SIGTERM, SIGINT};
  std::ignore = std::signal(SIGPIPE, SIG_IGN);

  options.agent.log = log;
  Result<Agent> agent = Agent::open(options.agent);
  if (!agent) return agent.error();
  ChangeLog changes(log);
  const Subscription subscription = agent->subscribe(
      [&](const Change& change) { changes.add(ChangeReport::of(change)); }, Replay::kNothing);

  const Api api(*agent);
  HttpServer server([&api](const Request& request) { return api.handle(request); }, options.http_timeout);
  if (!options.socket.empty()) {
    if (const Result<void> bound = server.listen(options.socket); !bound) return bound.error().at("--socket");
  }
  if (options.listen) {
    const Result<Endpoint> bound = server.listen(*options.listen);
    if (!bound) return bound.error().at("--listen");
    log(LogLevel::kInfo, "listening on http://" + bound->to_string());
  }
  server.start();
  log(LogLevel::kInfo,
      fmt::format("topicconfd {} is following {}", kLibraryVersion, agent->status().ensemble));

  while (!signals.wait(std::chrono::hours(1))) {
  }
  log(LogLevel::kInfo, "stopping");
  return {};
}

int run(common::Arguments arguments) {
  const LogSink log = open_log();
  const Result<std::optional<Options>> options = parse_options(arguments);
  Result<void> result = options ? Result<void>() : options.error();
  if (options && *options) result = serve(**options, log);
  if (!result) log(LogLevel::kError, result.error().message());
  return result ? 0 : 1;
}

}  // namespace
}  // namespace topicconf::daemon

int main(int argc, char** argv) {
  try {
    return topicconf::daemon::run({argv + 1, argv + argc});
  } catch (const std::exception& failure) {
    std::ignore = std::fprintf(stderr, "error: %s\n", failure.what());
    return 1;
  }
}
