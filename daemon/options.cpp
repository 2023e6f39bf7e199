#include "daemon/options.h"

#include <unistd.h>

#include <array>
#include <filesystem>

#include <topicconf/topic_name.h>
#include <topicconf/units.h>

#include "base/text.h"
#include "common/connection.h"
#include "daemon/access.h"
#include "files/setup.h"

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
  flags.section("Following");
  flags.number("--broker-id", agent.broker_id,
               "Whose defaults under /config/brokers apply (default: broker.id)");
  const auto set_timeout = [&agent](const std::string& text) -> Result<void> {
    const Result<std::chrono::milliseconds> time = parse_duration(text);
    if (!time) return time.error();
    agent.session_timeout = *time;
    agent.keep_session_timeout = true;
    return {};
  };
  flags.value("--session-timeout", "TIME", set_timeout,
              "The ZooKeeper session timeout (default: zookeeper.session.timeout.ms, or 18s)");
  const auto set_directories = [&agent](const std::string& text) -> Result<void> {
    agent.log_dirs.clear();
    for (const std::string_view directory : split(text, ',')) {
      if (trim(directory).empty())
        return Error(ErrorCode::kInvalidArgument, "a directory's name is empty",
                     "part the names with one comma");
      agent.log_dirs.emplace_back(trim(directory));
    }
    return {};
  };
  flags.value("--log-dirs", "DIR,DIR", set_directories,
              "Where to measure the broker's logs (default: log.dirs)");
  flags.parsed(
      "--change-expiry", "TIME", agent.change_expiry, parse_duration,
      "The age at which change entries are deleted (default: 10m, or 15m while a Kafka broker has no guard)");
  flags.duration("--gc-interval", agent.collect_interval, "How often to look for such entries");
  flags.toggle("--no-gc", no_gc, "Never delete change entries");
  flags.duration("--sweep-interval", agent.sweep_interval,
                 "The pause between looks for edits that nobody announced; 0 for none");
}

void declare_keeping(common::Flags& flags, AgentOptions& agent, std::optional<std::string>& id,
                     std::string& state_dir, std::optional<std::int32_t>& history) {
  flags.section("Keeping and repairing");
  const auto set_id = [&id](const std::string& text) {
    id = text;
    return Result<void>();
  };
  flags.value("--id", "NAME", set_id,
              "This agent's name on the roster (default: HOST or HOST-BROKERID); empty to stay off it");
  flags.text("--state-dir", "DIR", state_dir, "Keep the last good configs and the history here");
  flags.number("--history-limit", history, "How many changes to remember (default 10000)");
  flags.duration("--keep-deleted", agent.keep_deleted,
                 "How long to remember a deleted topic, for `topicconf restore`");
  flags.toggle("--accept-cluster", agent.accept_cluster,
               "Follow the tree found at start-up, even if the cache came from another");
  flags.toggle("--announce-drift", agent.announce_drift,
               "Write a change entry for a valid edit that nobody announced");
  agent.restore_invalid = true;
  flags.toggle("--restore-invalid", agent.restore_invalid,
               "Write the last good config back over damage (default; --restore-invalid=false turns it off)");
}

void declare_neighbours(common::Flags& flags, Options& options) {
  flags.section("Files, hooks and logs");
  flags.text("--export-dir", "DIR", options.export_dir, "Keep one .properties file for each topic here");
  flags.text("--on-change", "PROGRAM", options.on_change,
             "Run this file, with no shell, with the changes as JSON lines on its input");
  flags.duration("--on-change-debounce", options.on_change_debounce,
                 "How long to gather changes for one run");
  flags.duration("--on-change-timeout", options.on_change_timeout, "When to kill that program");
  flags.text("--audit-log", "FILE", options.audit_log,
             "Append each entry of the history to this file, as a JSON line");
  flags.choice("--log-format", {"auto", "text", "journal", "json"}, options.log_format,
               "The form of the log (default: journal under systemd)");
}

/// A file that a setting names may be half written, or not mounted yet.
Error of_another_file(const Error& error) { return {ErrorCode::kUnavailable, error.cause(), error.remedy()}; }

/// Several brokers may share a host.
Result<std::string> default_id(const AgentOptions& agent) {
  files::SetupOptions wanted = files::SetupOptions::of(agent);
  wanted.has_session_timeout = agent.keep_session_timeout;
  const Result<files::Setup> setup = files::make_setup(wanted);
  if (!setup) return setup.error();
  const std::optional<BrokerId> broker = setup->server.broker_id;
  return common::host_name() + (broker ? "-" + std::to_string(*broker) : "");
}

std::string default_socket(const std::string& state_dir) {
  const std::filesystem::path service = common::kServiceSocket;
  if (common::environment("RUNTIME_DIRECTORY") == service.parent_path()) return service;
  if (!state_dir.empty()) return state_dir + "/agent.sock";
  if (access(service.parent_path().c_str(), W_OK) == 0) return service;
  const std::string runtime = common::environment("XDG_RUNTIME_DIR");
  return runtime.empty() ? "" : runtime + "/topicconf.sock";
}

Result<void> check(const common::Flags& flags, const Options& options) {
  for (const auto& [name, time] :
       {std::pair("--session-timeout", options.agent.session_timeout),
        std::pair("--gc-interval", options.agent.collect_interval),
        std::pair("--change-expiry", options.agent.change_expiry.value_or(options.agent.collect_interval)),
        std::pair("--http-timeout", options.http_timeout),
        std::pair("--on-change-debounce", options.on_change_debounce),
        std::pair("--on-change-timeout", options.on_change_timeout)}) {
    if (time.count() <= 0 || time > std::chrono::years(10))
      return flags.misuse(std::string(name) + " must be more than 0, and less than ten years");
  }
  if (const Result<void> sound = check_session_timeout(options.agent.session_timeout); !sound)
    return sound.error().at("--session-timeout");
  if (!options.agent.id.empty() && !is_topic_name(options.agent.id))
    return flags.misuse("--id may hold only ASCII letters, digits, '.', '_' and '-'");
  if (options.listen && options.token.empty() && !is_loopback(options.listen->host)) {
    return Error(ErrorCode::kInvalidArgument,
                 "--listen: " + options.listen->host + " is not a loopback address, so it needs a token",
                 "give --token-file FILE, or listen on 127.0.0.1");
  }
  if (std::error_code unknown;
      !options.on_change.empty() && (!std::filesystem::is_regular_file(options.on_change, unknown) ||
                                     access(options.on_change.c_str(), X_OK) != 0)) {
    return Error(ErrorCode::kNotFound, "--on-change: " + options.on_change + " is not an executable file",
                 "give its path alone; it runs with no shell, so put any arguments in a script");
  }
  return {};
}

std::vector<std::string> find_unused_variables(const common::Flags& flags,
                                               const common::Connection& connection) {
  std::vector<std::string> warnings;
  for (const std::string& name : flags.unknown_variables()) {
    if (name == "TOPICCONF_AGENT" || name == "TOPICCONF_TIMEOUT") continue;  // The command's.
    warnings.push_back(
        name + " is not a setting, and is ignored; the settings are the flags in `topicconfd --help`");
  }
  const std::string variable = common::environment("TOPICCONF_ZOOKEEPER");
  if (!variable.empty() && variable != connection.zookeeper && !flags.given("--zookeeper"))
    warnings.emplace_back("TOPICCONF_ZOOKEEPER is ignored, as the config file names another ensemble");
  return warnings;
}

void declare_serving(common::Flags& flags, Options& options, std::string& token_file) {
  flags.section("Serving");
  flags.text("--socket", "PATH", options.socket,
             "Serve HTTP on this Unix socket (default: agent.sock in /run/topicconf or the state directory)");
  flags.parsed("--listen", "HOST:PORT", options.listen, parse_listen, "Serve HTTP on TCP too");
  flags.text("--token-file", "FILE", token_file,
             "A file with the token that TCP clients must send; needed off loopback");
  flags.duration("--http-timeout", options.http_timeout,
                 "How long a client may take to send a request or take a response");
}

Result<std::optional<Options>> read_options(common::Flags& flags, common::Arguments arguments) {
  Options options;
  common::Connection connection;
  std::string config_file;
  std::string state_dir;
  std::string token_file;
  std::optional<std::int32_t> history;
  bool no_gc = false;
  std::optional<std::string> id;
  flags.text("--config", "FILE", config_file,
             "A file of name=value lines for any of these flags. A variable such as TOPICCONF_STATE_DIR "
             "beats its line, and the flag beats both");
  declare_following(flags, options.agent, no_gc);
  declare_keeping(flags, options.agent, id, state_dir, history);
  declare_serving(flags, options, token_file);
  declare_neighbours(flags, options);
  connection.declare(flags);

  const Result<bool> proceed = flags.parse(arguments);
  if (!proceed) return proceed.error();
  if (!*proceed) return std::nullopt;
  // In a shell, $TOPICCONF_CONFIG is there for the command, and a second daemon must not take the service's
  // files.
  if (arguments.empty()) config_file = common::environment("TOPICCONF_CONFIG");
  // $TOPICCONF_ZOOKEEPER counts only if the file names no ensemble.
  const auto is_setting = [](const std::string& name) { return name != "--config" && name != "--zookeeper"; };
  if (const Result<void> filled = flags.fill_from_environment(is_setting); !filled) return filled.error();
  if (!config_file.empty()) {
    if (const Result<void> filled = flags.fill_from(config_file, common::Flags::Unknown::kRefuse); !filled)
      return filled.error();
  }
  if (const Result<void> named = connection.take_zookeeper_variable(); !named) return named.error();
  if (const Result<void> complete = connection.complete(); !complete)
    return of_another_file(complete.error());
  if (connection.zookeeper.empty() && connection.server_properties.empty()) return common::no_zookeeper();
  options.warnings = find_unused_variables(flags, connection);
  if (const std::optional<std::string> why = connection.say_why_no_login()) options.warnings.push_back(*why);
  if (history.value_or(0) < 0) return flags.misuse("--history-limit must be 0 or more");

  connection.apply_to(options.agent);
  common::Connection rest = connection;
  rest.zookeeper.clear();
  // Its commands are pasted in other directories than its own.
  for (std::string* file : {&rest.server_properties, &rest.digest_file, &rest.jaas_file, &rest.tls_ca,
                            &rest.tls_certificate, &rest.tls_key, &rest.tls_config_file, &rest.keys_file}) {
    if (!file->empty()) *file = std::filesystem::absolute(*file);
  }
  options.agent.command_flags = rest.words();
  options.agent.collect = !no_gc;
  options.agent.remember_layouts = true;
  options.agent.state_dir = state_dir;
  if (history) options.agent.history_limit = static_cast<std::size_t>(*history);
  if (options.socket.empty()) options.socket = default_socket(state_dir);
  const Result<std::string> name = id ? *id : default_id(options.agent);
  if (!name) return of_another_file(name.error());
  options.agent.id = *name;
  const Result<std::string> token = token_file.empty() ? std::string() : read_secret_file(token_file);
  if (!token) return of_another_file(token.error().at("--token-file"));
  options.token = *token;
  if (const Result<void> sound = check(flags, options); !sound) return sound.error();
  return options;
}

}  // namespace

Result<std::optional<Options>> parse_options(common::Arguments arguments) {
  common::Flags flags("topicconfd", "Follow topic configs in ZooKeeper, and serve them to this host.",
                      "  topicconfd --zookeeper localhost:2181 --listen 127.0.0.1:9308\n"
                      "  topicconfd --config /etc/topicconf/topicconfd.conf");
  const Result<std::optional<Options>> options = read_options(flags, arguments);
  return options ? options : flags.locate(options.error());
}

}  // namespace topicconf::daemon
