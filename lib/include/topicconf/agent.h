// The agent keeps a local, parsed copy of every topic's config equal to ZooKeeper's.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/cluster_info.h>
#include <topicconf/credentials.h>
#include <topicconf/doctor.h>
#include <topicconf/handle.h>
#include <topicconf/history.h>
#include <topicconf/key.h>
#include <topicconf/keys.h>
#include <topicconf/log.h>
#include <topicconf/output.h>
#include <topicconf/recovery.h>
#include <topicconf/result.h>
#include <topicconf/roster.h>
#include <topicconf/settings.h>
#include <topicconf/snapshot.h>
#include <topicconf/status.h>
#include <topicconf/subscription.h>
#include <topicconf/trash.h>
#include <topicconf/usage.h>

namespace topicconf {

namespace detail {
class GuardLink;
}

struct AgentOptions {
  // The cluster.
  /// `host:port,host:port/chroot`. If empty, `zookeeper.connect` from `server_properties`.
  std::string ensemble{};
  /// The broker's own file, for its defaults, and for its TLS unless `credentials` has some.
  std::filesystem::path server_properties{};
  Credentials credentials{};
  /// While it has this default, `zookeeper.session.timeout.ms` in `server_properties` beats it.
  std::chrono::milliseconds session_timeout = std::chrono::seconds(18);
  bool keep_session_timeout = false;  ///< Use `session_timeout` even if it has its default.
  /// Follow the tree that is found at start-up even if the cache came from another. See
  /// Agent::accept_cluster.
  bool accept_cluster = false;

  // This agent's broker.
  /// Selects the layer /config/brokers/<id>. If absent, `broker.id` from `server_properties`.
  std::optional<std::int32_t> broker_id{};
  /// The host's defaults, by topic key or broker property. They beat those in `server_properties`.
  Settings defaults{};
  /// For a host that has its broker's settings, but no `server_properties`. With it, empty `defaults` mean
  /// that the broker runs on the built-in ones.
  std::optional<BrokerTraits> traits{};
  /// Given no defaults of its own, take those that another agent has published.
  bool borrow_defaults = false;
  std::vector<CustomKey> custom_keys{};
  /// The release of this agent's broker. If absent, it is what the cluster knows; see docs/cluster.md.
  std::optional<KafkaRelease> kafka_version{};
  /// Where the broker's logs are, to be measured. If empty, `log.dirs` from `server_properties`.
  std::vector<std::filesystem::path> log_dirs{};
  /// How often the broker applies retention. If absent, what `server_properties` says.
  std::optional<std::chrono::milliseconds> retention_check{};

  // Following.
  /// If not empty, all other topics are ignored. With up to 100, the cluster's topics are never listed.
  std::vector<std::string> only_topics{};
  /// How long `open` waits for the first load. With zero it returns at once, and the agent keeps trying.
  std::chrono::milliseconds ready_timeout = std::chrono::seconds(30);
  /// `open` returns without reading from ZooKeeper, and `start` does that. Subscribing in between misses
  /// nothing that differs from the cache file.
  bool start_paused = false;
  /// The pause between two sweeps for edits that nobody announced. Zero leaves only those that a sign of
  /// trouble brings on.
  std::chrono::milliseconds sweep_interval = std::chrono::minutes(5);

  // What it keeps.
  /// Where to keep the last good configs and the history. With a cache there, `open` returns at once and
  /// serves it, marked stale, until ZooKeeper has been read. Empty keeps them in memory only.
  std::filesystem::path state_dir{};
  /// How many changes `history` keeps, within 16 MiB. Zero keeps none.
  std::size_t history_limit = 10'000;
  /// How long to remember a deleted topic, whatever `history_limit` is. Zero remembers none.
  std::chrono::milliseconds keep_deleted = std::chrono::days(7);
  /// Also read and keep what a restore needs to bring partitions back: their replicas and leaders, and
  /// Kafka's counters. That takes a request for each partition, as often and as slowly as the sweep.
  bool remember_layouts = false;
  /// Is given each new entry of the history, even with a limit of zero. It runs on the agent's own thread or
  /// in `open`, so it must not block, throw or call the agent.
  std::function<void(const HistoryEntry&)> on_history{};

  // What it writes.
  /// Joins the roster under this name, so that writers can wait for this agent. Empty stays off it.
  std::string id{};
  /// Whether to delete change entries older than `change_expiry`.
  bool collect = true;
  /// If absent, ten minutes; but 15 while a Kafka broker with no guard is known, as those count on it.
  std::optional<std::chrono::milliseconds> change_expiry{};
  std::chrono::milliseconds collect_interval = std::chrono::minutes(1);
  /// Write a change entry for a valid edit that nobody announced, so that Kafka's brokers apply it too.
  bool announce_drift = false;
  /// Write the last good config back over damage, so that Kafka's brokers keep it too. Such an agent also
  /// takes for damage all that Kafka would fail on or pass over; see docs/guard.md. It needs an `id` to
  /// restore what was damaged while it had no session.
  bool restore_invalid = false;
  /// Undo temporary changes as they fall due, if this agent may write and follows every topic.
  bool revert = true;

  LogSink log{};
  /// Follow `--zookeeper` in each `topicconf` command of a remedy: `--jaas-file`, `/etc/kafka/jaas.conf`.
  std::vector<std::string> command_flags{};
  std::shared_ptr<detail::GuardLink> guard{};  ///< For the library's use.
};

/// Any thread may call any method, at any time but during a move or the destructor. Only `open`, `refresh`,
/// `check_undamaged`, `roster`, those that ask every agent, `wait_until_in_sync`, `stop` and the destructor
/// wait for ZooKeeper. An agent does not survive `fork`.
class Agent {
 public:
  /// Fails on bad options, and on a cache file that is in use, from a newer version or from another cluster.
  /// With no cache to serve and a `ready_timeout`, it also fails if the tree is missing (kWrongCluster),
  /// cannot be listed or refuses this client (kPermissionDenied), or does not load in time (kUnavailable).
  /// On a cluster that has moved to KRaft it opens, serves the copy in ZooKeeper as stale, and is never in
  /// sync.
  static Result<Agent> open(const AgentOptions& options);

  Agent(Agent&& other) noexcept;
  Agent& operator=(Agent&& other) noexcept;
  /// Waits for a running callback, unless called from it, and for the session to close.
  ~Agent();

  /// For `start_paused`. Otherwise, and the second time, it does nothing.
  void start();

  /// Stops following for good, and gives the subscribers up to five seconds to hear of every change. Call it
  /// before ending a subscription that must miss nothing that the cache file holds. Readers go on, stale.
  void stop();

  /// A handle for any legal name, whether or not the topic exists yet.
  [[nodiscard]] Result<TopicHandle> topic(std::string_view name) const;
  /// Nothing if the topic is not known to exist.
  [[nodiscard]] std::optional<TopicSnapshot> find(std::string_view name) const noexcept;
  /// One value, faster than through `find`. Nothing if the topic is not known to exist. As with a handle's
  /// `get`, take a snapshot before deleting anything.
  template <class T>
  [[nodiscard]] std::optional<T> get(std::string_view name, BuiltinKey<T> key) const noexcept
    requires(!std::is_same_v<T, std::string>)
  {
    const std::optional<std::int64_t> bits = bits_of(name, key.index);
    return bits ? std::optional(detail::from_bits<T>(*bits)) : std::nullopt;
  }

  /// Every topic, by name.
  [[nodiscard]] std::vector<TopicSnapshot> topics() const;

  /// Every topic, in no order, which is several times faster.
  [[nodiscard]] std::vector<TopicSnapshot> unsorted_topics() const;
  /// What a topic without overrides gets. Its name is empty.
  [[nodiscard]] TopicSnapshot defaults() const;
  /// Newest first. The first load is not a change, and is not in it. Like `remains`, it waits up to 250 ms
  /// for a change that has just been published.
  [[nodiscard]] std::vector<HistoryEntry> history(const HistoryQuery& query = {}) const;
  /// The deleted topics that it remembers, and the defaults under /config/brokers.
  [[nodiscard]] AgentMemory remains(bool with_layouts = true) const;

  /// Reads the topic from the ensemble's leader now, and publishes it. Call this before creating a log:
  /// Kafka does not announce a new topic, so the agent may learn of it a moment after the broker does.
  /// If the topic does not exist, the snapshot says so.
  Result<TopicSnapshot> refresh(std::string_view name,
                                std::chrono::milliseconds timeout = std::chrono::seconds(10));

  /// What an invalid or untrusted topic's znode does to Kafka's brokers, and the command that mends it. It is
  /// critical unless they are all known to be guarded. Nothing for a sound topic.
  [[nodiscard]] std::optional<Problem> damage(const TopicSnapshot& topic) const;
  /// For a host that has read a config from ZooKeeper by itself, and is about to write an edit of it. Fails
  /// with kBadData if what it read may have been damaged. It asks ZooKeeper only while the agent is in sync.
  Result<void> check_undamaged(std::string_view name, std::chrono::milliseconds timeout);

  /// For a host that is asked to change the defaults under /config/brokers: judges that as a guard
  /// does, with this broker's server.properties.
  [[nodiscard]] Result<void> check_defaults(const DefaultsEdit& edit) const;
  [[nodiscard]] Result<void> check_defaults(const DefaultsEdit& edit, const Policy& rules) const;

  /// Calls `callback` with each change to any topic.
  Subscription subscribe(ChangeCallback callback, Replay replay = Replay::kCurrentState);

  /// Has `--wait`, the status and the doctor take an output into account for as long as the agent lives.
  /// The cache file then waits up to a second for the subscribers, so that they can note their work first.
  std::shared_ptr<Output> add_output(std::string name);

  /// False if `timeout` passes before the subscribers have heard of every change that was begun before the
  /// call.
  [[nodiscard]] bool wait_for_subscribers(std::chrono::milliseconds timeout) const;

  /// The cluster's policy, or the built-in one if it has none. Through an outage, or while the stored one
  /// cannot be read, it is the last that could. It fails if there has been no such one.
  [[nodiscard]] Result<Policy> policy() const;
  /// Reads every agent's record now.
  [[nodiscard]] Result<Roster> roster(std::chrono::milliseconds timeout = std::chrono::seconds(10)) const;

  /// For what every agent of a fleet asks, as a scrape does. With more than eight agents it may be old, by a
  /// tenth of a second for each.
  [[nodiscard]] Result<RosterSummary> roster_summary(
      std::chrono::milliseconds timeout = std::chrono::seconds(10)) const;

  /// What this broker's logs hold: the segments of `topics`, or with none the sizes of all. It waits for the
  /// disk.
  [[nodiscard]] Result<BrokerUsage> usage(const std::vector<std::string>& topics = {},
                                          std::chrono::milliseconds timeout = std::chrono::seconds(10)) const;

  // These five ask every agent, as an Admin does, and name whoever has not answered within `patience`.
  [[nodiscard]] Result<ClusterUsage> cluster_usage(const UsageQuery& query,
                                                   std::chrono::milliseconds patience) const;
  [[nodiscard]] Result<ClusterHistory> cluster_history(const HistoryQuery& query,
                                                       std::chrono::milliseconds patience) const;
  [[nodiscard]] Result<TrashReport> cluster_trash(std::chrono::milliseconds patience) const;
  /// What the brokers would delete if the topic gained these overrides.
  [[nodiscard]] Result<DeletionForecast> forecast(const std::string& topic, const Settings& overrides,
                                                  std::chrono::milliseconds patience) const;
  [[nodiscard]] Result<LossesUnderWay> losses_under_way(std::chrono::milliseconds patience) const;

  /// Those that take a command to this agent's cluster.
  [[nodiscard]] std::vector<std::string> command_flags() const;
  [[nodiscard]] AgentStatus status() const;
  /// `status().in_sync`, at the cost of one atomic load.
  [[nodiscard]] bool in_sync() const noexcept;
  /// Fails as `open` does, and with kMigrated if the copy in ZooKeeper may be frozen.
  [[nodiscard]] Result<void> wait_until_in_sync(std::chrono::milliseconds timeout) const;

  /// Whether the agent's thread answers within `timeout`, for a watchdog. An outage does not make it false.
  [[nodiscard]] bool responsive(std::chrono::milliseconds timeout) const;

  /// Reads the defaults in `server_properties` again. If the file is bad, the old values stay. The agent does
  /// this by itself when it sees its Kafka broker register anew.
  Result<void> reload();
  /// The same, with these in place of AgentOptions::defaults and AgentOptions::traits from now on.
  Result<void> set_defaults(const Settings& defaults,
                            const std::optional<BrokerTraits>& traits = std::nullopt);

  /// After the status has reported another cluster's tree: follow that one. Topics that are not in it are
  /// reported as deleted; those that are, at most as changed.
  void accept_cluster();

 private:
  friend class TestCluster;
  class Impl;
  explicit Agent(std::unique_ptr<Impl> impl) noexcept;
  [[nodiscard]] std::optional<std::int64_t> bits_of(std::string_view name, std::size_t key) const noexcept;

  std::unique_ptr<Impl> impl_;
};

}  // namespace topicconf
