// The flags of every subcommand, and what they lead to: an ensemble, an agent, or this host's service.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/admin.h>
#include <topicconf/agent.h>
#include <topicconf/policy.h>
#include <topicconf/remote.h>
#include <topicconf/result.h>

#include "api/json.h"
#include "base/shell.h"
#include "common/connection.h"
#include "common/flags.h"

namespace topicconf::cli {

enum class Exit { kDone = 0, kFailed = 1, kFindings = 2, kNotConfirmed = 3 };

class Invocation {
 public:
  /// Declares the common flags, after the subcommand's own, and parses. Gives the command's result if it ends
  /// here, with an error or with its help.
  std::optional<Result<Exit>> parse(common::Flags& flags, common::Arguments arguments);

  [[nodiscard]] bool json() const { return output_ == "json"; }
  [[nodiscard]] bool has_agent() const { return !agent_.empty(); }
  [[nodiscard]] bool has_local_agent() const {
    return has_agent() && agent_.find("://") == std::string::npos;
  }
  /// Whether the agent was named, rather than found on this host.
  [[nodiscard]] bool named_agent() const { return named_agent_; }
  [[nodiscard]] bool named_zookeeper() const { return named_zookeeper_; }
  /// These two are for after `open_admin`.
  [[nodiscard]] const ClusterInfo& cluster() const { return cluster_; }
  [[nodiscard]] bool knows_defaults() const { return !cluster_.defaults.empty(); }
  /// What is printed from now on is the result of a write, which --quiet leaves out, unless this is a dry
  /// run.
  void begin_write() const;
  /// For a plan or a write: does that, and says on stderr which cluster it is for, and then `more`.
  void name_cluster(const std::string& more = {}) const;
  /// Prints the result of a plan or a write, which gains the member `cluster`.
  void print_write(api::Json json) const;
  /// Prints a reading. It gains that member only if it may be stale.
  void print_result(const api::Json& json) const;
  [[nodiscard]] const std::optional<KafkaRelease>& kafka_version() const { return connection_.kafka_version; }
  [[nodiscard]] bool knows_set_acl() const { return set_acl_ || !connection_.server_properties.empty(); }
  /// Whether the brokers set ACLs, and this caller has no SASL login. After `open_admin`.
  [[nodiscard]] bool sets_acls_without_login() const {
    return set_acl_.value_or(false) && !connection_.credentials.sasl;
  }
  [[nodiscard]] const std::vector<CustomKey>& custom_keys() const { return connection_.custom_keys; }
  /// What the flags say of the brokers, for a command that asks no cluster.
  [[nodiscard]] AdminOptions stated_options() const;
  /// Declares --policy.
  void declare_policy(common::Flags& flags);
  /// What that flag names, once the arguments are parsed.
  [[nodiscard]] const std::optional<Policy>& local_policy() const { return policy_; }
  /// Those that take a command to the same cluster.
  [[nodiscard]] std::vector<std::string> command_flags() const;
  /// `command`, with those.
  [[nodiscard]] ShellCommand here(ShellCommand command) const { return command.words(command_flags()); }

  /// With an agent, it takes the broker's defaults from there, and the ensemble too if none is named.
  /// It warns if the cluster has moved to KRaft, or may not be the one that was meant.
  Result<Admin> open_admin();
  /// Lets `open_admin` take a tree that has been made anew at the agent's own address.
  void allow_new_tree() { allows_new_tree_ = true; }
  [[nodiscard]] bool allows_new_tree() const { return allows_new_tree_; }
  /// An agent of our own, which only reads.
  Result<Agent> open_agent(AgentOptions options);
  [[nodiscard]] Result<RemoteAgent> open_remote() const;
  /// If a ZooKeeper is named and no agent, takes this host's, provided that it follows the same cluster.
  Result<void> find_local_agent();
  /// The same, for a command that can also ask the agents through ZooKeeper. False if it must.
  Result<bool> finds_service();
  /// Whether this command goes to that address, or to one of its servers.
  [[nodiscard]] bool goes_to(const std::string& ensemble);

 private:
  /// After the flags have been parsed.
  Result<void> find_cluster(common::Flags& flags);
  /// For a shell's completion.
  std::vector<std::string> list_values(common::Flags& flags, const std::string& name);
  Result<void> find_service();
  void find_service_at_same_address();
  [[nodiscard]] Result<AdminOptions> admin_options();

  [[nodiscard]] Result<void> ask_agent(AdminOptions& options) const;

  common::Connection connection_;
  std::string agent_;
  std::string token_file_;
  std::string policy_file_;
  std::optional<Policy> policy_;
  std::optional<bool> set_acl_;  ///< From server.properties, which may be that of this host's service.
  ClusterInfo cluster_;
  bool named_agent_ = false;
  bool named_zookeeper_ = false;
  bool allows_new_tree_ = false;
  bool quiet_ = false;
  bool is_dry_run_ = false;
  std::chrono::milliseconds timeout_ = std::chrono::seconds(10);
  std::string output_ = "text";
};

}  // namespace topicconf::cli
