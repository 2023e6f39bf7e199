// Creating, changing, deleting and describing topics.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/apply.h>
#include <topicconf/cluster.h>
#include <topicconf/cluster_info.h>
#include <topicconf/credentials.h>
#include <topicconf/cuts.h>
#include <topicconf/doctor.h>
#include <topicconf/key.h>
#include <topicconf/recovery.h>
#include <topicconf/result.h>
#include <topicconf/reverts.h>
#include <topicconf/rollback.h>
#include <topicconf/roster.h>
#include <topicconf/settings.h>
#include <topicconf/topic_selector.h>
#include <topicconf/trash.h>
#include <topicconf/usage.h>
#include <topicconf/write.h>

namespace topicconf {

class RemoteAgent;

struct AdminOptions {
  // The cluster, as in AgentOptions.
  std::string ensemble{};
  std::filesystem::path server_properties{};
  Credentials credentials{};
  /// From an agent's status: `connect` fails with kWrongCluster if the ensemble holds another cluster's tree.
  /// If that cluster's /brokers/topics has been made anew since, only the creation of topics fails.
  std::optional<ClusterIdentity> expected_cluster{};
  std::optional<bool> set_acl{};  ///< For `init`. If absent, `zookeeper.set.acl` in `server_properties`.

  // Its brokers, as in AgentOptions. Writes are judged by these defaults, and by those that agents have
  // published. With neither, a change that might delete data is marked as such.
  std::optional<BrokerId> broker_id{};
  Settings defaults{};
  DefaultsOrigin defaults_origin = DefaultsOrigin::kCaller;
  std::optional<BrokerTraits> traits{};
  std::vector<CustomKey> custom_keys{};
  /// The release of the brokers that have no guard. It beats what has been stated for the cluster.
  std::optional<KafkaRelease> kafka_version{};

  // The calls.
  /// How long one keeps trying while ZooKeeper is away or other writers win.
  std::chrono::milliseconds timeout = std::chrono::seconds(10);
  /// Added to each `topicconf` command in a remedy, to take it to this cluster: `--zookeeper`, `zk1:2181`.
  std::vector<std::string> command_flags{};
  /// Stands in where the agents cannot be asked, which takes the right to write to ZooKeeper.
  UsageRelay usage_relay{};
};

struct InitOptions {
  bool dry_run = false;
  /// Also put this into /cluster/id, for a cluster that has lost it: Kafka would make up a new one, and
  /// brokers with logs would then not start.
  std::string cluster_id{};
  // What an agent of this ensemble remembers.
  std::string agents_cluster_id{};
  ZnodeCounts counts{};
  bool was_closed = false;  ///< Then new znodes get Kafka's ACLs, as with `set_acl`.
};

struct InitReport {
  std::vector<std::string> created{};
  std::vector<RecoveryPlan::Counter> counters{};  ///< Those that were raised above what the agent remembers.
  std::vector<Problem> problems{};                ///< Where it is too late for that.
  std::optional<Problem> lost_id{};  ///< If /cluster/id is not that of the logs, or of the agent.
};

struct TopicListing {
  std::string name;
  bool marked_for_deletion = false;
};

/// What /config/topics/<name> holds, valid or not.
struct StoredConfig {
  std::string topic;
  bool exists = false;        ///< Whether the topic has this znode or an assignment.
  bool readable = true;       ///< If not, `overrides` is empty.
  std::int32_t version = -1;  ///< The znode's data version; -1 if there is none.
  Settings overrides{};
  std::vector<std::string> problems{};
};

struct TopicDescription {
  std::string name;
  std::string topic_id{};
  bool marked_for_deletion = false;
  Assignment assignment{};
  std::vector<PartitionState> states{};  ///< By partition. No leader and no ISR until a controller has acted.
  StoredConfig config{};
  std::int32_t min_insync_replicas = 1;  ///< The effective value.
  bool min_insync_assumed = false;       ///< Whether that is only the built-in default.
  std::optional<Error> error{};          ///< Why the assignment or a state could not be read.
};

struct PolicyChange {
  bool changed = false;
  std::optional<std::string> previous{};  ///< What the znode held, readable or not.
  std::vector<std::string> warnings{};    ///< Where `protect` and `data-loss` do less than they seem to.
};

struct LintReport {
  std::size_t topics = 0;
  std::vector<Problem> findings{};       ///< The gravest first.
  std::vector<std::string> problems{};   ///< What could not be judged.
  std::vector<Unmeasured> unmeasured{};  ///< Where the rules on sizes had no measured data.
};

/// Judges declared topics as if they were new, and asks no cluster. Of `brokers`, only the defaults, the
/// custom keys and the version count. What `apply` would refuse of a config is among the `problems`.
Result<LintReport> lint_declared(const std::vector<DesiredTopic>& topics, const WriteOptions& options = {},
                                 const AdminOptions& brokers = {});

/// Every call blocks, on the caller's thread; one thread at a time may use an Admin.
///
/// A write is one transaction, version-checked: all of its topics change, with their change entries, or none
/// does. If another writer gets in first, it is planned again from what that writer left. After any error but
/// kOutcomeUnknown, it has not happened and will not.
///
/// A write that makes a topic keep less fails with kPolicyViolation, and its forecast, unless its options
/// give consent. A dry run passes with a finding that says so, except under `data-loss: error`.
class Admin {
 public:
  /// Fails with kUnavailable if no server answers within the timeout, and at once with kPermissionDenied if
  /// TLS or the login fails.
  static Result<Admin> connect(const AdminOptions& options);

  Admin(Admin&& other) noexcept;
  Admin& operator=(Admin&& other) noexcept;
  ~Admin();

  /// Creates the chroot and Kafka's tree, or the parts of them that are missing.
  /// With `zookeeper.set.acl`, they get the ACLs that Kafka would give them, so log in as the brokers do.
  /// It fails with kWrongCluster if `cluster_id` is not the one that is there, or is known.
  Result<InitReport> init(const InitOptions& options = {});
  /// Whether anybody at all may write topic configs.
  Result<bool> is_open();

  Result<WriteReport> create_topics(const std::vector<NewTopic>& topics, const WriteOptions& options = {});
  Result<WriteReport> alter_topics(const std::vector<TopicEdit>& edits, const WriteOptions& options = {});
  /// Marks topics under /admin/delete_topics. Kafka's controller, or a Broker, does the rest.
  Result<WriteReport> delete_topics(const std::vector<std::string>& topics, const WriteOptions& options = {});

  /// Works out the alter that undoes a change, and writes nothing. Fails with kRefused if no good config is
  /// known to go back to, if the topic has changed since its history ends, or if the change to undo may be a
  /// rollback itself.
  Result<RollbackPlan> plan_rollback(const Rollback& rollback, const WriteOptions& options = {});

  /// Asks every agent for its history, and merges the answers. `before_id` has no meaning here, and the limit
  /// may be 10,000 at most. Whoever does not answer within the timeout is named.
  Result<ClusterHistory> history(const HistoryQuery& query);
  /// The history of that agent, or else of the one that has most to show. `agents` names it. It fails with
  /// kNotFound if no such agent is running.
  Result<ClusterHistory> agent_history(const HistoryQuery& query, const std::string& agent = {});
  /// As `history`, but `own` asks for a caller that may not write, and adds its own if it is on no roster.
  Result<ClusterHistory> history(const HistoryQuery& query, const RemoteAgent& own);
  /// Asks the agents what they remember of `topics`, or with none of all, and gives the newest memory. If the
  /// tree is gone, it makes the few znodes that the asking takes, and removes them again. It fails with
  /// kNotFound if no agent answers.
  Result<Recovery> recall(const std::vector<std::string>& topics = {});
  /// Works out how to bring deleted topics back, and writes nothing. It asks every agent which logs its
  /// broker holds. Unless `options.force` is set, no assignment comes back while a broker gives no answer.
  Result<RecoveryPlan> plan_recovery(const Recovery& recovery, const WriteOptions& options = {});
  /// Carries that out as `apply` does, whatever the policy says. If logs come back, it ends by having Kafka
  /// elect a controller, which is what makes it read their partitions' states.
  Result<WriteReport> recover(const RecoveryPlan& plan, const WriteOptions& options = {},
                              const Progress& progress = {});

  /// Lets those of the roster's recent cuts stand, so that no agent reports them any more, and gives them.
  /// The trash keeps their records.
  Result<RecentCuts> accept_cuts(const CutChoice& choice, bool dry_run = false);

  /// Asks every guard what its trash holds. Whoever does not answer within the timeout is named.
  Result<TrashReport> trash(const TopicSelector& topics = {});
  /// Frees what is held of these topics, for good, and holds no more of the cuts so far. Gives what is left
  /// of them. It waits up to the timeout for any that Kafka is deleting, and then fails with kOutcomeUnknown.
  Result<TrashReport> empty_trash(const std::vector<std::string>& topics);
  /// Works out which records can come back from the trash, and writes nothing. It fails with kNotFound if the
  /// trash has no part in that.
  Result<RecordsPlan> plan_records(const RecordsRequest& request, const WriteOptions& options = {});
  /// Brings them back, as the trash stands now, and waits up to `patience` for every replica. The result says
  /// which have confirmed. It is safe to repeat. If it makes a topic, Kafka elects a controller, as for
  /// `recover`.
  Result<RecordsPlan> restore_records(const RecordsPlan& plan, std::chrono::milliseconds patience,
                                      const WriteOptions& options = {});

  /// Compares `topics` with the cluster, and writes nothing.
  Result<ApplyPlan> plan(const std::vector<DesiredTopic>& topics, const ApplyOptions& options = {});
  /// Carries a plan out, in as many transactions as it takes; after an error the earlier ones stand. It fails
  /// with kRefused at a topic that has changed since it was planned.
  Result<WriteReport> apply(const ApplyPlan& plan, const WriteOptions& options = {},
                            const Progress& progress = {});

  /// For a plan that was made earlier, perhaps elsewhere: gives it again with today's warnings and findings.
  /// It fails with kRefused if one of its topics has changed since, or if it would now delete other data.
  Result<ApplyPlan> renew(const ApplyPlan& saved, const WriteOptions& options = {});

  /// Asks every agent what its broker's logs hold: the sizes of all topics, or the segments of one. It waits
  /// for them up to the timeout. Whoever gives no figures is named, and never counts as zero.
  Result<ClusterUsage> usage(const std::string& topic = {});
  /// The retention that frees `bytes` on `broker`, or else on all brokers together. It writes nothing.
  Result<FreeingAdvice> advise_freeing(const std::string& topic, std::int64_t bytes,
                                       std::optional<BrokerId> broker = std::nullopt);

  /// The temporary changes that have yet to be undone, by topic. See WriteOptions::revert_after.
  Result<std::vector<Revert>> reverts();
  /// Carries out a topic's revert at once.
  Result<WriteReport> revert_now(const std::string& topic, const WriteOptions& options = {});
  /// Removes a topic's revert, damaged or not, and returns it. The temporary values stay for good.
  Result<Revert> cancel_revert(const std::string& topic, bool dry_run = false);

  /// It writes only to ask the agents: for their brokers' logs and groups, and for last good configs.
  Result<Examination> examine(const ExamineOptions& options = {});
  /// The same, with the last good configs that `agent` holds, and with what it misses in this tree.
  Result<Examination> examine(const ExamineOptions& options, const RemoteAgent& agent);
  /// Save `repairs` first. This too takes several transactions, and is safe to repeat. What a repair deletes
  /// is judged again, by the policy of that moment and the consent in `options`.
  Result<void> repair(const Repairs& repairs, const WriteOptions& options = {},
                      const Progress& progress = {});
  /// Puts back what a repair changed, damage and all, and announces nothing. It writes nothing if one of the
  /// znodes has changed since, or if a deletion marker would come back to a topic that exists. Damage
  /// that Kafka reads as no overrides may keep less, and then takes consent, as in `options`.
  Result<void> undo_repairs(const Repairs& repairs, const WriteOptions& options = {});
  /// The edits that it would make; none if it has been done. It fails as that does.
  Result<std::vector<ZnodeEdit>> plan_undo_repairs(const Repairs& repairs);
  /// Writes a change entry for each of `topics` whose config is sound, and skips the rest.
  Result<WriteReport> reannounce(const std::vector<std::string>& topics, std::size_t per_second,
                                 const WriteOptions& options = {}, const Progress& progress = {});

  /// The topics that have an assignment, by name.
  Result<std::vector<TopicListing>> list_topics(const TopicSelector& selector = {});
  /// Leaves out those that have no assignment.
  Result<std::vector<TopicDescription>> describe_topics(const std::vector<std::string>& topics);
  /// Every topic, with no partition states. A config that has no topic is among them, with no assignment.
  Result<std::vector<TopicDescription>> describe_all();
  /// With no names, every child of /config/topics.
  Result<std::vector<StoredConfig>> read_configs(const std::vector<std::string>& topics = {});
  /// What is known of the brokers' releases and defaults, and of a migration. Like every call that needs
  /// this, it fails with kWrongCluster if `server_properties` is of a broker whose logs are another
  /// cluster's.
  Result<ClusterInfo> cluster();
  /// States the release of the brokers that have no guard, or with nothing takes that back. False if it was
  /// so already. It fails with kRefused if a running broker cannot be of that release.
  Result<bool> set_kafka_version(std::optional<KafkaRelease> release, bool dry_run = false);
  /// The registered brokers, by id.
  Result<std::vector<BrokerInfo>> brokers();

  /// Nothing if the cluster has none. One that cannot be read is an error.
  Result<std::optional<Policy>> policy();
  /// Stores the cluster's policy, or with nothing removes it. The history names `author` and `reason`.
  Result<PolicyChange> set_policy(const std::optional<Policy>& policy, bool dry_run = false,
                                  const std::string& author = {}, const std::string& reason = {});
  /// Judges every topic, by `policy` or else by the cluster's.
  Result<LintReport> lint(const std::optional<Policy>& policy = std::nullopt);

  Result<Roster> roster();
  /// Takes an agent that is not running off the roster.
  Result<void> forget_agent(const std::string& id, bool dry_run = false);
  /// Waits until every agent on the roster has applied a write, or `timeout` has passed. For a write that had
  /// nothing to change, it waits until they have caught up; for a deletion, until they have dropped the
  /// topic.
  Result<Rollout> wait_for_rollout(const WriteReport& report, std::chrono::milliseconds timeout);
  /// The same, and until every registered broker has confirmed; see Rollout::complete_on_brokers.
  Result<Rollout> wait_for_brokers(const WriteReport& report, std::chrono::milliseconds timeout);

 private:
  class Impl;
  explicit Admin(std::unique_ptr<Impl> impl) noexcept;

  std::unique_ptr<Impl> impl_;
};

}  // namespace topicconf
