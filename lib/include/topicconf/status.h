// How an agent is doing.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/cluster.h>
#include <topicconf/cluster_info.h>
#include <topicconf/cuts.h>
#include <topicconf/output.h>
#include <topicconf/policy.h>
#include <topicconf/problem.h>
#include <topicconf/reverts.h>
#include <topicconf/snapshot.h>

namespace topicconf {

/// A place in /config/changes. The numbers start again when that znode is re-created.
struct Position {
  std::int64_t log = 0;    ///< The czxid of /config/changes.
  std::uint32_t next = 0;  ///< The first entry that has not been applied.
  bool operator==(const Position&) const = default;
};

/// Why an agent read everything again.
enum class ResyncCause {
  kStart,
  kNewSession,
  kGap,       ///< An entry was gone before the agent could read it.
  kBacklog,   ///< There were more entries to read than it was worth.
  kNewLog,    ///< /config/changes, or another part of the tree, was re-created.
  kRollback,  ///< The server went back in time, as after a restore.
};
std::string_view to_string(ResyncCause cause) noexcept;

/// The time from first hearing of change entries until what they name has been published.
struct LatencyHistogram {
  static constexpr std::array kBoundsSeconds = {0.0005, 0.001, 0.0025, 0.005, 0.01,
                                                0.025,  0.1,   0.5,    2.5,   10.0};

  std::array<std::uint64_t, kBoundsSeconds.size() + 1> counts{};  ///< Up to each bound, then beyond the last.
  double sum_seconds = 0;
};

/// How the topics stand by the rules on names and configs. An agent applies a config whatever the policy
/// says.
struct PolicyStatus {
  enum class State {
    kUnknown,  ///< ZooKeeper has not been read yet.
    kBuiltin,
    kStored,
    kUnreadable,  ///< The last readable one counts, if there was one.
  };
  struct Count {
    std::string rule;
    Severity severity = Severity::kWarning;
    std::size_t findings = 0;
  };
  static constexpr std::size_t kMostListed = 100;

  State state = State::kUnknown;
  std::size_t topics = 0;  ///< Those with a finding.
  std::vector<Count> counts{};
  std::vector<Problem> findings{};  ///< Of kMostListed of those topics, the gravest first.
};

std::string_view to_string(PolicyStatus::State state) noexcept;

struct AgentStatus {
  std::string id{};
  std::optional<std::int32_t> broker_id{};
  std::string ensemble{};
  std::optional<ClusterIdentity> cluster{};  ///< The one that the cache came from.
  bool connected = false;
  bool loaded = false;   ///< Whether it has every topic, from ZooKeeper or from its cache file.
  bool in_sync = false;  ///< Connected, loaded, and not aware of having missed anything.
  std::optional<std::chrono::system_clock::time_point> stale_since{};  ///< Set unless in sync.
  bool durable = false;  ///< Whether it has a cache file, and can write it.
  /// Whether it was given no server.properties and no defaults, so that built-in ones stand in for the
  /// broker's.
  bool defaults_assumed = false;

  std::size_t topics = 0;
  std::map<std::string, TopicState> invalid_topics{};  ///< Those whose state is not kOk.
  std::vector<std::string> problems{};                 ///< Each names a cause and a remedy.

  std::optional<Position> position{};
  std::int32_t backlog = 0;  ///< The children of /config/changes, applied or not.
  std::uint32_t lag = 0;     ///< Entries that it knows of and has not applied.

  // Counts since the agent opened.
  std::map<ResyncCause, std::uint64_t> resyncs{};
  std::uint64_t changes_applied = 0;
  std::uint64_t entries_read = 0;
  std::uint64_t entries_unreadable = 0;
  std::uint64_t entries_collected = 0;
  std::uint64_t drift_announced = 0;
  std::uint64_t sweeps = 0;
  std::uint64_t subscriber_failures = 0;
  LatencyHistogram apply_latency{};

  PolicyStatus policy{};

  /// Read only while a topic is invalid. Absent if it is not known.
  std::optional<GuardCoverage> coverage{};
  std::vector<Problem> damage{};      ///< As Agent::damage, for the first 100 of `invalid_topics`.
  std::uint64_t damage_restored = 0;  ///< Configs that this agent has written back.

  Migration migration = Migration::kNone;
  /// The releases of Kafka that it judges configs by. Absent where there is no sign of Kafka.
  std::optional<ReleaseRange> kafka_version{};
  RevertStatus reverts{};

  std::vector<OutputFailure> failures{};  ///< Each is among `problems` too.
  std::size_t deleted_topics = 0;         ///< Those that it remembers, and that are not back.
  std::size_t vanished_topics = 0;  ///< Of those, the ones that went in the last day with no deletion marker.
  std::uint64_t history_dropped = 0;         ///< Entries that the history's limits have pushed out.
  RecentCuts recent_cuts{};                  ///< As this agent sees them. The roster has every agent's.
  std::vector<std::string> marked_topics{};  ///< For deletion; sorted, and at most 1,000.
};

}  // namespace topicconf
