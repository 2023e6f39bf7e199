#include "cli/invocation.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include <topicconf/ensemble.h>
#include <topicconf/manifest.h>
#include <topicconf/server_properties.h>

#include "cli/command.h"
#include "files/setup.h"

namespace topicconf::cli {
namespace {

bool may_read(const std::string& file) { return access(file.c_str(), R_OK) == 0; }

/// The settings of this host's topicconfd.
struct Service {
  common::Connection connection;
  std::string socket;  ///< Empty if it is not there.
};

Result<Service> read_service() {
  std::string config = common::environment("TOPICCONF_CONFIG");
  if (config.empty() && may_read(common::kServiceConfig)) config = common::kServiceConfig;
  Service service;
  std::string socket;
  std::string state_dir;
  common::Flags settings("topicconfd", "", "");
  service.connection.declare(settings);
  settings.text("--socket", "PATH", socket, "");
  settings.text("--state-dir", "DIR", state_dir, "");
  Result<void> read = settings.fill_from_environment(
      [](const std::string& name) { return name == "--socket" || name == "--state-dir"; });
  if (read && !config.empty()) read = settings.fill_from(config, common::Flags::Unknown::kSkip);
  if (!read) return read.error();

  const auto is_socket = [](const std::string& path) {
    std::error_code unknown;
    return std::filesystem::is_socket(path, unknown);
  };
  if (socket.empty()) {
    socket = state_dir + "/agent.sock";
    if (state_dir.empty() || !is_socket(socket)) socket = common::kServiceSocket;
  }
  if (is_socket(socket)) service.socket = socket;
  return service;
}

/// The address may be in server.properties, and may name only some of the servers.
bool has_address(const AdminOptions& options, const std::string& ensemble) {
  const Result<files::Setup> setup = files::make_setup(files::SetupOptions::of(options));
  const Result<Ensemble> other = Ensemble::parse(ensemble);
  return setup && other && files::overlap(setup->ensemble, *other);
}

/// Whether the variables name one cluster, and the command line sends this command to another.
bool leaves_variables_cluster(const common::Flags& flags, const common::Connection& connection,
                              const std::string& agent) {
  const std::string ensemble = common::environment("TOPICCONF_ZOOKEEPER");
  const std::string own_agent = common::environment("TOPICCONF_AGENT");
  const std::string properties = common::environment("TOPICCONF_SERVER_PROPERTIES");
  if ((ensemble + own_agent + properties).empty()) return false;
  if (flags.given("--zookeeper")) return connection.zookeeper != ensemble;
  if (flags.given("--server-properties"))
    return ensemble.empty() && connection.server_properties != properties;
  return flags.given("--agent") && agent != own_agent;
}

/// As in a sidecar, where the variables name the cluster, and the service's socket too.
bool shares_variables_with_service(const common::Flags& flags) {
  return !flags.given("--zookeeper") && !flags.given("--server-properties") &&
         !(common::environment("TOPICCONF_SOCKET") + common::environment("TOPICCONF_STATE_DIR")).empty();
}

/// Only what says how to reach a cluster comes from the environment, and never what allows a write. That
/// cluster's defaults and credentials must not follow a command `elsewhere`.
Result<void> fill_connection_from_environment(common::Flags& flags, bool elsewhere) {
  common::Flags shared("", "", "");
  common::Connection unused;
  unused.declare(shared);
  return flags.fill_from_environment([&](const std::string& name) {
    // Connection::complete takes $TOPICCONF_ZOOKEEPER, and the library $TOPICCONF_ZOOKEEPER_CLIENT.
    const bool is_clusters =
        name == "--agent" || name == "--token-file" || (shared.has(name) && !name.starts_with("--zookeeper"));
    if (!is_clusters || !elsewhere) return is_clusters || name == "--timeout";
    if (const std::string variable = common::Flags::variable_for(name);
        !common::environment(variable.c_str()).empty())
      note(variable + " is left out, as the command line may name another cluster; to use it, give " + name);
    return false;
  });
}

}  // namespace

std::optional<Result<Exit>> Invocation::parse(common::Flags& flags, common::Arguments arguments) {
  flags.section("Output");
  flags.choice("--output", {"text", "json"}, output_, "The form of the result");
  flags.toggle("--quiet,-q", quiet_, "Print no notes, and of a write only its warnings and errors");
  connection_.declare(flags);
  flags.text("--agent", "SOCKET|URL", agent_,
             "A running topicconfd, to read from and for the broker's defaults");
  flags.text("--token-file", "FILE", token_file_, "A file with that agent's token");
  flags.duration("--timeout", timeout_, "How long to wait for ZooKeeper or the agent");
  flags.complete_with([&](const std::string& name) { return list_values(flags, name); });
  const Result<bool> proceed = flags.parse(arguments);
  if (!proceed) return proceed.error();
  if (!*proceed) return Exit::kDone;
  if (quiet_) be_quiet();
  is_dry_run_ = flags.given("--dry-run");
  if (const Result<void> found = find_cluster(flags); !found) return found.error();
  if (!flags.given("--policy")) return std::nullopt;
  const Result<Policy> policy = read_policy(policy_file_, custom_keys());
  if (!policy) return policy.error();
  policy_ = *policy;
  return std::nullopt;
}

Result<void> Invocation::find_cluster(common::Flags& flags) {
  const bool elsewhere = leaves_variables_cluster(flags, connection_, agent_);
  if (const Result<void> filled = fill_connection_from_environment(flags, elsewhere); !filled)
    return filled.error();
  if (timeout_.count() == 0) return flags.misuse("--timeout must be more than 0");
  if (flags.given("--agent") && agent_.empty()) return flags.misuse("--agent is empty");

  named_agent_ = has_agent();
  named_zookeeper_ = !connection_.zookeeper.empty() || !connection_.server_properties.empty() ||
                     !common::environment("TOPICCONF_ZOOKEEPER").empty();
  if (!named_zookeeper_ && !named_agent_) {
    if (const Result<void> found = find_service(); !found) return found.error();
  } else if (!named_agent_ && shares_variables_with_service(flags)) {
    find_service_at_same_address();
  }
  return {};
}

AdminOptions Invocation::stated_options() const {
  AdminOptions options;
  connection_.apply_to(options);
  return options;
}

void Invocation::declare_policy(common::Flags& flags) {
  flags.text("--policy", "FILE", policy_file_, "A policy to use instead of the cluster's");
}

/// Only when nothing names a cluster: this host's defaults and credentials must not follow a command
/// elsewhere.
Result<void> Invocation::find_service() {
  const Result<Service> found = read_service();
  if (!found) return found.error();
  const common::Connection& service = found->connection;
  agent_ = found->socket;
  if (!connection_.kafka_version) connection_.kafka_version = service.kafka_version;
  connection_.zookeeper = service.zookeeper;
  if (connection_.keys_file.empty()) connection_.custom_keys = service.custom_keys;
  if (!has_agent()) connection_.server_properties = service.server_properties;
  // A user who may not read the service's secrets goes without them, and can still read.
  for (const auto file : common::kCredentialFiles) {
    if ((connection_.*file).empty() && may_read(service.*file)) connection_.*file = service.*file;
  }
  if (connection_.client.empty()) connection_.client = service.client;
  if (connection_.jaas_section.empty() && connection_.jaas_file == service.jaas_file)
    connection_.jaas_section = service.jaas_section;
  if (connection_.kerberos_service.empty()) connection_.kerberos_service = service.kerberos_service;
  // The agent gives the broker's defaults, but not its TLS.
  if (const Result<ServerProperties> server = ServerProperties::read(service.server_properties);
      server && has_agent()) {
    const Result<Ensemble> ensemble =
        Ensemble::parse(service.zookeeper.empty() ? server->zookeeper_connect : service.zookeeper);
    if (ensemble) connection_.credentials = server->credentials_for(*ensemble, {});
    set_acl_ = server->set_acl;
  }
  return {};
}

void Invocation::find_service_at_same_address() {
  const std::string socket = read_service().value_or({}).socket;
  const Result<RemoteAgent> agent = RemoteAgent::open({.address = socket, .timeout = timeout_});
  const Result<AgentStatus> status = agent ? agent->status() : agent.error();
  AdminOptions named;
  connection_.apply_to(named);
  named.ensemble = common::environment("TOPICCONF_ZOOKEEPER");
  if (status && has_address(named, status->ensemble)) agent_ = socket;
}

std::vector<std::string> Invocation::command_flags() const {
  if (!named_agent_ && !named_zookeeper_) return {};
  common::Connection named = connection_;
  if (named_agent_ && !named.zookeeper_given && named.server_properties.empty())
    named.zookeeper.clear();  // The agent beats the variable.
  std::vector<std::string> words = named.words();
  if (named_agent_) words.insert(words.end(), {"--agent", agent_});
  if (!token_file_.empty()) words.insert(words.end(), {"--token-file", token_file_});
  return words;
}

Result<void> Invocation::find_local_agent() {
  if (has_agent() || !named_zookeeper_) return {};
  const Result<Service> service = read_service();
  if (!service || service->socket.empty()) return {};
  const Result<RemoteAgent> agent = RemoteAgent::open({.address = service->socket, .timeout = timeout_});
  const Result<AgentStatus> status = agent ? agent->status() : agent.error();
  if (!status) return {};
  Result<AdminOptions> options = admin_options();
  if (!options) return options.error();
  // The same address needs no ZooKeeper to prove it, and a history matters most during an outage.
  if (!has_address(*options, status->ensemble)) {
    options->expected_cluster = status->cluster;
    Result<Admin> admin = Admin::connect(*options);
    const Result<Roster> has_tree = admin ? admin->roster() : admin.error();
    if (!has_tree && has_tree.error().code() != ErrorCode::kWrongCluster) return has_tree.error();
    if (!has_tree || !status->cluster) {
      return Error(ErrorCode::kWrongCluster,
                   "this needs a running agent, and the one on this host follows another cluster, at " +
                       status->ensemble,
                   "give --agent SOCKET or --agent URL");
    }
  }
  agent_ = service->socket;
  return {};
}

Result<bool> Invocation::finds_service() {
  const Result<void> found = find_local_agent();
  if (!found && found.error().code() != ErrorCode::kWrongCluster) return found.error();
  if (has_agent() && !named_agent_) {
    // A service that was killed leaves its socket behind.
    const Result<RemoteAgent> agent = open_remote();
    if (agent && !agent->status() && !connection_.zookeeper.empty()) agent_.clear();
  }
  return has_agent();
}

bool Invocation::goes_to(const std::string& ensemble) {
  const Result<AdminOptions> options = admin_options();
  return options && has_address(*options, ensemble);
}

Result<Admin> Invocation::open_admin() {
  const Result<AdminOptions> options = admin_options();
  Result<Admin> admin = options ? Admin::connect(*options) : options.error();
  Result<ClusterInfo> cluster = admin ? admin->cluster() : admin.error();
  if (!cluster) return cluster.error();
  cluster_ = std::move(*cluster);
  if (const std::optional<Problem> migration = describe_migration(cluster_.migration)) warn(migration->cause);
  for (const Problem& problem : cluster_.problems) {
    if (problem.code == "wrong-cluster" || problem.code == "server-properties") warn(problem.message());
    if (problem.code == "version-conflict" && connection_.kafka_version &&
        problem.figures.at(0) == connection_.kafka_version->to_string())
      warn(problem.subject + ": " + problem.cause);
  }
  return admin;
}

void Invocation::begin_write() const {
  if (!is_dry_run_) hold_results();
}

void Invocation::name_cluster(const std::string& more) const {
  begin_write();
  note(fmt::format("this is {}{}{}", cluster_.name(), more.empty() ? "" : "; ", more));
}

void Invocation::print_write(api::Json json) const {
  json.set("cluster", api::cluster_name_json(cluster_));
  print_json(json);
}

void Invocation::print_result(const api::Json& json) const {
  has_left_zookeeper(cluster_.migration) ? print_write(json) : print_json(json);
}

Result<AdminOptions> Invocation::admin_options() {
  // Taken before $TOPICCONF_ZOOKEEPER fills in: a remedy is for the shell at hand, which has that variable.
  AdminOptions options{.set_acl = set_acl_, .timeout = timeout_, .command_flags = command_flags()};
  if (const Result<void> complete = connection_.complete(); !complete) return complete.error();
  if (const std::optional<std::string> why = connection_.say_why_no_login()) warn_once(*why);
  connection_.apply_to(options);
  if (has_agent()) {
    if (const Result<void> asked = ask_agent(options); !asked) return asked.error();
  }
  if (options.ensemble.empty() && options.server_properties.empty()) return common::no_zookeeper();
  if (const Result<ServerProperties> server =
          ServerProperties::read(options.server_properties, custom_keys())) {
    set_acl_ = set_acl_.value_or(server->set_acl);
    const Result<Ensemble> named = Ensemble::parse(options.ensemble);
    if (named && server->tls && !server->credentials_for(*named, options.credentials).tls)
      warn(options.ensemble + " has none of the ports in zookeeper.connect, so it is reached without TLS");
  }
  return options;
}

Result<void> Invocation::ask_agent(AdminOptions& options) const {
  const Result<RemoteAgent> agent = open_remote();
  const Result<AgentStatus> status = agent ? agent->inform(options) : agent.error();
  if (!status) return status.error();
  // An agent that is named beats the environment, which may be left over from another cluster.
  if (!connection_.zookeeper_given && options.server_properties.empty() &&
      (named_agent_ || !named_zookeeper_))
    options.ensemble = status->ensemble;
  if (allows_new_tree_ && has_address(options, status->ensemble)) options.expected_cluster.reset();
  return {};
}

Result<Agent> Invocation::open_agent(AgentOptions options) {
  if (const Result<void> complete = connection_.complete(); !complete) return complete.error();
  if (connection_.zookeeper.empty() && connection_.server_properties.empty()) return common::no_zookeeper();
  connection_.apply_to(options);
  options.collect = options.revert = false;
  options.borrow_defaults = true;
  options.history_limit = 0;
  options.ready_timeout = timeout_;
  options.session_timeout = std::min(options.session_timeout, session_timeout_for(timeout_));
  Result<Agent> agent = Agent::open(options);
  const Result<files::Setup> setup = files::make_setup(files::SetupOptions::of(options));
  if (!agent || !setup) return agent;
  const std::optional<Problem> mismatch =
      setup->find_mismatch(agent->status().cluster.value_or(ClusterIdentity()).cluster_id);
  if (mismatch && mismatch->level >= Problem::Level::kSerious)
    return Error(ErrorCode::kWrongCluster, mismatch->cause, mismatch->remedy);
  if (mismatch) warn(mismatch->message());
  if (setup->server.defaults_known)
    std::ranges::for_each(setup->server.warnings, warn);  // Else each topic tells of them.
  return agent;
}

Result<RemoteAgent> Invocation::open_remote() const {
  if (!has_agent()) {
    return Error(ErrorCode::kInvalidArgument, "this needs a running agent, and none is named",
                 fmt::format("give --agent SOCKET or --agent URL; with no other flags it is {}",
                             common::kServiceSocket));
  }
  Result<std::string> token = token_file_.empty() ? std::string() : read_secret_file(token_file_);
  if (!token) return token.error().at("--token-file");
  Result<RemoteAgent> agent =
      RemoteAgent::open({.address = agent_, .token = std::move(*token), .timeout = timeout_});
  if (!agent) return agent.error().at("--agent");
  return agent;
}

}  // namespace topicconf::cli
