// What is known of a cluster's brokers, and from where. See Admin::cluster.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/cluster.h>
#include <topicconf/kafka_release.h>
#include <topicconf/problem.h>
#include <topicconf/settings.h>

namespace topicconf {

/// What else in a broker's settings bears on its topics.
struct BrokerTraits {
  std::optional<KafkaRelease> protocol{};  ///< `inter.broker.protocol.version`
  // These three are absent if the value cannot be read.
  std::optional<std::int32_t> partitions = 1;          ///< `num.partitions`
  std::optional<std::int32_t> replication_factor = 1;  ///< `default.replication.factor`
  std::optional<bool> tiered_storage = false;          ///< `remote.log.storage.system.enable`
  std::optional<bool> deletes_topics{};  ///< `delete.topic.enable`, whose default is true from Kafka 1.0.
  bool constrains_placement = false;     ///< Whether it has `confluent.log.placement.constraints`.
  bool loads_plugin = false;             ///< Whether it names our guard or our policy classes.
  bool judges_alters = false;  ///< Whether our guard or policy class sees every alter through its Admin API.
  bool opens_without_acls = true;  ///< `allow.everyone.if.no.acl.found`; true too if that is not known.
  bool cleans = true;              ///< `log.cleaner.enable`; likewise.
  bool operator==(const BrokerTraits&) const = default;
};

/// Who says what a broker's defaults are. A running guard's word beats any other.
enum class DefaultsOrigin {
  kNone,
  kCaller,           ///< The caller has given them. They also stand for the brokers that have told nothing.
  kAgent,            ///< They are an agent's, and speak for its broker alone.
  kAgentWithLayers,  ///< The same, and they hold what /config/brokers says, so nobody need be able to read
                     ///< that.
  kGuard,            ///< They are what the broker was started with, `--override` included.
};

/// One broker's server.properties, as an agent has published it or the caller has given it.
struct BrokerDefaults {
  std::optional<BrokerId> broker{};
  std::string source{};                  ///< In words: `agent kafka-1`.
  Settings values{};                     ///< By topic key; only those that the file sets.
  std::optional<BrokerTraits> traits{};  ///< Absent for a host that gives its defaults in code.
  DefaultsOrigin origin = DefaultsOrigin::kAgent;
};

struct KnownBroker {
  std::optional<BrokerId> id{};  ///< Absent if only an agent with no broker id has told of it.
  bool registered = false;
  KnownRelease release{};
};

/// How far the cluster has moved to KRaft.
enum class Migration {
  kNone,
  kNotBegun,    ///< /migration exists, but is empty, or its controller still waits for the brokers.
  kRolledBack,  ///< /migration tells of a copy, but ZooKeeper-mode brokers have taken over again.
  kDualWrite,   ///< KRaft holds the truth, and copies it to ZooKeeper for the brokers that are still there.
  /// KRaft has taken over, and no broker is left in ZooKeeper. No znode says whether that is finalised.
  kMayBeFrozen,
};
std::string_view to_string(Migration migration) noexcept;
/// Whether KRaft holds the truth, so that a write to ZooKeeper would be lost.
inline bool has_left_zookeeper(Migration migration) noexcept { return migration >= Migration::kDualWrite; }
/// What a reader of ZooKeeper must be told. Nothing unless `has_left_zookeeper`.
std::optional<Problem> describe_migration(Migration migration);

struct ClusterInfo {
  /// `cluster ID at ENSEMBLE`
  [[nodiscard]] std::string name() const;
  /// Whether every broker has tiered storage on; nothing if that is not known.
  [[nodiscard]] std::optional<bool> tiered_storage() const;

  std::string ensemble{};
  std::string cluster_id{};  ///< Empty before Kafka 0.10.1, and until Kafka has run.
  Migration migration = Migration::kNone;

  std::optional<KafkaRelease> stated{};       ///< By Admin::set_kafka_version.
  std::vector<KnownBroker> brokers{};         ///< Kafka's: registered ones, and those that agents remember.
  std::optional<ClusterReleases> releases{};  ///< Absent if there is no sign of Kafka.

  std::vector<BrokerDefaults> defaults{};  ///< The caller's own come first.
  std::optional<Settings>
      cluster_defaults{};                    ///< /config/brokers/<default>, by topic key, if it can be read.
  std::vector<BrokerId> unknown_defaults{};  ///< Registered brokers of which `defaults` has nothing.
  DefaultsOrigin given = DefaultsOrigin::kNone;  ///< Of the caller's own.
  /// Where brokers or sources disagree, and what has been left out as outdated or unreadable.
  std::vector<Problem> problems{};
};

/// A change to the defaults under /config/brokers, by the brokers' names for them, such as
/// `log.retention.ms`.
struct DefaultsEdit {
  bool whole_cluster = true;  ///< If not, it is to this agent's broker.
  Settings set{};
  std::vector<std::string> remove{};
  bool replace = false;              ///< Whether it drops all that it does not set.
  std::optional<Settings> before{};  ///< What the znode holds, if the host has just read it.
};

}  // namespace topicconf
