#include "daemon/options.h"

#include "common/connection.h"

namespace topicconf::daemon {
namespace {

/// As Endpoint::parse, but port 0 lets the system choose.
Result<Endpoint> parse_listen(std::string_view text) {
  if (!text.ends_with(":0")) return Endpoint::parse(text);
  Result<Endpoint> endpoint = Endpoint::parse(text.substr(0, text.size() - 2), 1);
  if (endpoint) endpoint->port = 0;
  return endpoint;
}

void declare_following(common::Flags& flags, AgentOptions& agent, bool& no_gc) {
  flags.number("--broker-id", agent.broker_id,
               "Whose defaults under /config/brokers apply (default: broker.id)");
  flags.duration("--session-timeout", agent.session_timeout, "The ZooKeeper session timeout");
  flags.duration("--change-expiry", agent.change_expiry,
                 "The age at which change entries are deleted; use 15m beside Kafka");
  flags.duration("--gc-interval", agent.collect_interval, "How often to look for such entries");
  flags.toggle("--no-gc", no_gc, "Never delete change entries");
  flags.duration("--sweep-interval", agent.sweep_interval,
                 "The pause between looks for edits that nobody announced; 0 for none");
}

void declare_serving(common::Flags& flags, Options& options) {
  const auto set_listen = [&options](const std::string& text) -> Result<void> {
    Result<Endpoint> endpoint = parse_listen(text);
    if (!endpoint) return endpoint.error();
    options.listen = std::move(*endpoint);
    return {};
  };
  flags.text("--socket", "PATH", options.socket, "Serve HTTP on this Unix socket");
  flags.value("--listen", "HOST:PORT", set_listen, "Serve HTTP on TCP too");
  flags.duration("--http-timeout", options.http_timeout,
                 "How long a client may take to send a request or take a response");
}

}  // namespace

Result<std::optional<Options>> parse_options(common::Arguments arguments) {
  common::Flags flags("topicconfd", "Follow topic configs in ZooKeeper, and serve them to this host.",
                      "  topicconfd --zookeeper localhost:2181 --listen 127.0.0.1:9308\n"
                      "  topicconfd --config /etc/topicconf/topicconfd.conf");
  Options options;
  common::Connection connection;
  std::string config_file;
  bool no_gc = false;
  connection.declare(flags);
  flags.text("--config", "FILE", config_file,
             "A file of name=value lines for any of these flags; the command line wins");
  declare_following(flags, options.agent, no_gc);
  declare_serving(flags, options);

  const Result<bool> proceed = flags.parse(arguments);
  if (!proceed) return proceed.error();
  if (!*proceed) return std::nullopt;
  if (!config_file.empty()) {
    if (const Result<void> filled = flags.fill_from(config_file, common::Flags::Unknown::kRefuse); !filled)
      return filled.error();
  }
  if (const Result<void> complete = connection.complete(); !complete) return complete.error();
  for (const auto& [name, time] : {std::pair("--session-timeout", options.agent.session_timeout),
                                   std::pair("--change-expiry", options.agent.change_expiry),
                                   std::pair("--gc-interval", options.agent.collect_interval),
                                   std::pair("--http-timeout", options.http_timeout)}) {
    if (time.count() == 0) return flags.misuse(std::string(name) + " must be more than 0");
  }

  connection.apply_to(options.agent);
  options.agent.collect = !no_gc;
  options.agent.ready_timeout = {};  // An outage is no reason to stop.
  return options;
}

}  // namespace topicconf::daemon
