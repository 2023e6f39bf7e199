// Which agents there are, and how far each has come.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/cluster.h>
#include <topicconf/problem.h>
#include <topicconf/status.h>
#include <topicconf/usage.h>

namespace topicconf {

/// What an agent last wrote under /topicconf/agents. It reports progress only while it is in sync.
struct AgentRecord {
  std::string host{};
  std::optional<BrokerId> broker_id{};
  /// Every entry before this has been published, and stored if `durable`. Absent until the first load, and
  /// while the agent refuses a tree that was deleted or replaced.
  std::optional<Position> position{};
  std::int64_t listed = 0;  ///< Every topic deleted up to this zxid has been dropped.
  bool durable = false;
  bool stopped = false;                 ///< Whether it said goodbye.
  std::vector<std::string> rejected{};  ///< Its invalid and untrusted topics, sorted; at most 1,000.
  std::size_t rejected_total = 0;
  std::optional<std::chrono::milliseconds> change_expiry{};  ///< Absent if it deletes no entries.
  std::int64_t newest_read = 0;  ///< The zxid of the newest write of a config that it has read.
  bool operator==(const AgentRecord&) const = default;
};

/// What the guard inside a Kafka broker last found in that broker's live logs.
struct GuardRecord {
  bool enforces = false;      ///< If not, it only observes.
  bool starts_early = false;  ///< Before the broker loads its logs, so that none of them loads on damage.
  std::string kafka_version{};
  std::vector<std::string> differing{};  ///< Topics whose logs run another config, sorted; at most 1,000.
  std::size_t differing_total = 0;
  bool refuses_tree = false;  ///< Whether ZooKeeper holds another tree than its logs came from.
  std::vector<Problem>
      problems{};  ///< What somebody must see to, such as topics that it holds with no limit.
  TrashTerms trash{};
  std::int64_t trash_bytes = 0;
  std::int64_t trash_dropped_bytes = 0;  ///< What it should still hold, and had no room for.

  /// Whether its broker is guarded in full.
  [[nodiscard]] bool protects() const noexcept { return enforces && starts_early && !refuses_tree; }
  bool operator==(const GuardRecord&) const = default;
};

/// What a running agent has to say of its cache file, its outputs and recent losses. One with nothing to say
/// has none.
struct OutputRecord {
  /// As in AgentRecord.
  struct Progress {
    Position position{};
    std::int64_t listed = 0;
    bool operator==(const Progress&) const = default;
  };

  std::vector<OutputFailure> failures{};
  std::optional<Progress> behind{};  ///< How far the outputs have come, if the agent is further.
  std::size_t vanished_topics = 0;   ///< As in AgentStatus, if there are enough to raise an alarm.
  RecentCuts cuts{};
  bool operator==(const OutputRecord&) const = default;
};

struct RosterAgent {
  enum class State {
    kLive,
    kOffline,     ///< Killed, or cut off for longer than its session timeout.
    kStopped,     ///< Stopped cleanly.
    kDuplicate,   ///< Several processes use this id, so its record speaks for none of them.
    kUnreadable,  ///< Its record is damaged, or from a newer version.
  };

  [[nodiscard]] bool is_running() const noexcept {
    return state == State::kLive || state == State::kDuplicate;
  }

  std::string id{};
  State state = State::kLive;
  AgentRecord record{};
  std::chrono::system_clock::time_point reported{};
  std::optional<std::uint32_t> lag{};  ///< Entries that it has yet to apply, if that can be told.
  std::optional<GuardRecord> guard{};  ///< Set while it is live, and speaks for its broker's logs.
  OutputRecord outputs{};
  bool is_guard = false;  ///< Whether a guard has had this id, even if none speaks now.
};
std::string_view to_string(RosterAgent::State state) noexcept;

struct Roster {
  /// An agent that last held the topic for invalid or untrusted; null if there is none.
  [[nodiscard]] const RosterAgent* find_rejecter(std::string_view topic) const;
  /// Those that any live agent reports.
  [[nodiscard]] RecentCuts recent_cuts() const;

  Position end{};  ///< Of the change log.
  std::int32_t backlog = 0;
  std::vector<RosterAgent> agents{};  ///< By id.
  std::vector<BrokerInfo> brokers{};
  std::vector<BrokerId> brokers_without_agent{};
  GuardCoverage coverage{};
  /// Kafka brokers that have no guard, in either mode, so that nothing is known of their logs.
  std::vector<BrokerId> silent_brokers{};
};

/// What the roster says of the brokers. The agents of a large fleet share one reading of it.
struct RosterSummary {
  struct Guard {
    BrokerId broker = 0;
    std::size_t differing_total = 0;
    std::int64_t trash_bytes = 0;
    std::int64_t trash_dropped_bytes = 0;
  };
  static RosterSummary of(const Roster& roster);

  GuardCoverage coverage{};
  std::vector<Guard> guards{};  ///< Those that speak now.
  std::vector<BrokerId> silent_brokers{};
  /// Those that are registered, and those whose id a guard has had.
  std::vector<BrokerId> known_brokers{};
  RecentCuts cuts{};
  std::chrono::milliseconds age{};  ///< Of that reading, when this was given out.
};

/// How far one write has spread.
struct Rollout {
  struct Pending {
    std::string agent;
    std::string reason;
  };

  std::vector<std::string> applied{};
  std::vector<Pending> pending{};
  std::vector<std::string> stopped{};  ///< Not waited for.
  /// These have no guard, so they cannot acknowledge. An agent beside one speaks only for itself.
  std::vector<BrokerId> kafka_brokers{};
  /// The registered brokers, by whether they have confirmed it. A Kafka broker confirms through its guard,
  /// and any other through an agent that has its id.
  std::vector<BrokerId> confirmed_brokers{};
  std::vector<BrokerId> unconfirmed_brokers{};
  /// Topics that the controller has declined to delete: it removed the marker, and kept the topic.
  std::vector<std::string> declined{};
  /// Topics whose config no longer holds what the write set. No agent or broker then counts as having it.
  std::vector<std::string> superseded{};
  /// Agents that serve it, but could not write it to their cache file or to an output.
  std::vector<Pending> failed{};
  std::vector<std::string> not_durable{};  ///< Of `applied`, those that would forget it if they restarted.

  /// With no agent to say so, nothing is known to have applied it.
  [[nodiscard]] bool complete() const noexcept {
    return pending.empty() && !applied.empty() && declined.empty() && failed.empty();
  }
  [[nodiscard]] bool complete_on_brokers() const noexcept {
    return complete() && unconfirmed_brokers.empty() && !confirmed_brokers.empty();
  }
};

}  // namespace topicconf
