// Examining a tree, and repairing it.
#pragma once

#include <topicconf/apply.h>
#include <topicconf/doctor.h>
#include <topicconf/problem.h>

#include "tree/survey.h"

namespace topicconf::doctor {

using tree::Context;
using Level = Problem::Level;

using Case = Examination::Case;
using Cases = std::vector<Case>;

/// The command that alters `topic`, which must be a legal name.
ShellCommand alter_command(const std::string& topic);
/// A remedy for a znode that we will not delete ourselves.
std::string delete_by_hand(const Context& context, std::string_view path, const zk::Reply& znode);

/// The logs take longest, so an examination that is repeated passes the same `losses`, which the first fills
/// in.
async::Task<Result<Examination>> examine(const Context& context, const ExamineOptions& options,
                                         std::optional<LossesUnderWay>& losses);

/// The agents on the roster, and the logs of guarded brokers. It waits a moment for those that are behind.
async::Task<Result<Roster>> examine_roster(const Context& context, bool require_guards, Cases& found);

/// A problem if the logs of the broker in `context` name a cluster, and ZooKeeper has another id or none.
std::optional<Problem> examine_cluster_id(const Context& context, const std::string& cluster_id);

/// A problem if the broker in `context` has logs, and none of their topics has a config znode. If only some
/// lack one, or the logs cannot be seen, that is added to `unchecked`.
std::optional<Problem> examine_own_logs(const Context& context, const std::string& cluster_id,
                                        const znode::Topics& topics, std::vector<std::string>& unchecked);

/// The blank configs whose logs, on the broker in `context`, cannot have run on the defaults.
std::vector<Problem> examine_blank_configs(const Context& context, const tree::Survey& survey);

/// It asks the agents, and reads the logs of the broker in `context` if none of them does.
async::Task<Result<LossesUnderWay>> examine_losses(const Context& context, const tree::Survey& survey);
/// For a preflight, which asks nobody: what a start on the server.properties in `context` cuts.
std::optional<Problem> examine_start(const Context& context, const tree::Survey& survey,
                                     bool allow_data_loss);

/// What a repair of one config may rest on, and what binds it.
struct RepairTerms {
  const LastGood* last_good = nullptr;
  Result<Policy> policy = Policy();
  judge::Consent consent = judge::Consent::kNone;
};

/// Of one child of /config/topics. Nothing here touches ZooKeeper. A problem has `deletes_data` if Kafka
/// reads the znode as no overrides.
Cases examine_config(const Context& context, const judge::KnownBrokers& brokers, const std::string& topic,
                     const znode::Config& config, const RepairTerms& terms);
/// The same, for what Kafka 4 will make of it.
Cases examine_for_kraft(const Context& context, const std::string& topic, const znode::Config& config);

/// The same, for a child of /config/brokers. Only a default that is at fault is quoted.
Cases examine_defaults_for_kraft(const Context& context, const std::string& path, const zk::Reply& znode);
/// The same, for the brokers' own settings and releases, and for a /migration that is in the way.
Cases examine_brokers_for_kraft(const Context& context, const ClusterInfo& cluster);

/// Registrations, a migration, and where the brokers disagree.
Cases examine_brokers(const Context& context, const tree::Survey& survey);

/// Adds what is more open than /config/topics, and what this caller may not write.
async::Task<Result<void>> examine_access(const Context& context, const tree::Survey& survey, Cases& found);
/// False if it is done already.
async::Task<Result<bool>> edit_acl(zk::Client& client, const ZnodeEdit& edit, bool dry_run);

/// The overrides that a damaged payload can only have meant; nothing if there is any doubt.
std::optional<Settings> infer_config(const model::Catalogue& catalogue, std::string_view data);

async::Task<Result<void>> repair(const Context& context, const Repairs& repairs, const WriteOptions& options,
                                 const Progress& progress);
async::Task<Result<std::vector<ZnodeEdit>>> plan_undo_repairs(const Context& context, const Repairs& repairs);
async::Task<Result<void>> undo_repairs(const Context& context, const Repairs& repairs,
                                       const WriteOptions& options);
async::Task<Result<WriteReport>> reannounce(const Context& context, const std::vector<std::string>& topics,
                                            std::size_t per_second, const WriteOptions& options,
                                            const Progress& progress);

/// As `examine`, with the last good configs of the agents that hold some of them for damaged.
async::Task<Result<Examination>> examine_with_agents(const Context& context, const ExamineOptions& options);

}  // namespace topicconf::doctor
