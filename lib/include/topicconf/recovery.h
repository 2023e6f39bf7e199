// Bringing back topics whose znodes were deleted. See Admin::plan_recovery.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/cluster.h>
#include <topicconf/history.h>
#include <topicconf/problem.h>
#include <topicconf/report.h>
#include <topicconf/settings.h>
#include <topicconf/topic_selector.h>
#include <topicconf/write.h>

namespace topicconf {

/// What an agent knew of a topic when it lost its znodes, or only its assignment.
struct DeletedTopic {
  std::string topic{};
  std::chrono::system_clock::time_point time{};  ///< When the agent noticed.
  Deletion deletion = Deletion::kUnknown;
  std::string author{};  ///< Of the request to delete it, like the next.
  std::string reason{};
  std::optional<Settings> overrides{};  ///< The last good ones. Absent if none were known, or they are back.
  bool may_be_outdated = false;         ///< Whether the agent may have missed its last changes.
  Assignment assignment{};              ///< Known only if the agent read it while its marker stood.
  bool replaced = false;                ///< Whether there is a topic of this name again.
  /// The overrides of an earlier topic of this name, which vanished and was never restored.
  std::optional<Settings> earlier{};
  std::string cluster_id{};
  std::optional<Requester> requester{};  ///< As in Origin.
};

/// Where a topic's partitions lay, and who led them, when an agent last looked.
struct TopicLayout {
  struct Partition {
    std::vector<BrokerId> replicas{};
    // From its state znode, if it had one.
    BrokerId leader = -1;
    std::int32_t leader_epoch = -1;
    std::int32_t version = 0;
  };

  std::int64_t czxid = 0;  ///< Of its znode under /brokers/topics; 0 once it has been deleted on purpose.
  std::string topic_id{};
  std::vector<Partition> partitions{};
};

/// How far one of Kafka's counters has come, or how many children another of its znodes has.
struct ZnodeCount {
  std::int64_t czxid = 0;  ///< 0 if the znode is missing.
  std::int64_t value = 0;
};
using ZnodeCounts = std::map<std::string, ZnodeCount>;  ///< By path.

/// What an agent keeps besides its topics and its history.
struct AgentMemory {
  std::vector<DeletedTopic> topics{};  ///< Newest first.
  std::chrono::milliseconds kept_for{};
  /// The last good topic defaults under /config/brokers, by the brokers' names for them.
  Settings cluster_defaults{};
  Settings broker_defaults{};
  std::optional<BrokerId> broker{};
  std::vector<BrokerId> brokers_seen{};     ///< Those that were registered at any time within `kept_for`.
  std::vector<BrokerId> guarded_brokers{};  ///< Those that had a guard when they were last seen.
  std::string policy{};  ///< As it was last stored. Empty if there was none, or it was removed on purpose.
  Settings reverts{};    ///< The records of the pending ones, by topic; with any that have just vanished.
  // These three need AgentOptions::remember_layouts.
  bool is_closed = false;  ///< Whether an ACL kept strangers from writing configs.
  /// Of live topics too. A name has several, the oldest first, if a topic that vanished was made anew.
  std::map<std::string, std::vector<TopicLayout>> layouts{};
  ZnodeCounts counts{};  ///< The highest within `kept_for`.
};

struct Recovery {
  /// If absent: every topic that has lost a znode, but not those that were deleted on purpose.
  std::optional<TopicSelector> topics{};
  // From one agent. Read `cached` first, so that no topic falls between the two.
  std::vector<TopicReport> cached{};
  AgentMemory remains{};
  std::vector<HistoryEntry> history{};  ///< Newest first. It shows which values were temporary.
  /// The agent's. If the tree has lost that id, a recovery of all puts it back, and any other fails.
  std::optional<ClusterIdentity> cluster{};
  std::string agent{};
  std::optional<std::chrono::system_clock::time_point> stale_since{};  ///< Absent if it is in sync.
  std::vector<BrokerId> witnesses{};  ///< The brokers whose agents are known to remember the same cluster.
};

struct RecoveryPlan {
  /// Whether it writes anything but topics.
  [[nodiscard]] bool has_more_than_topics() const {
    return !defaults.empty() || !counters.empty() || !policy.empty() || !reverts.empty() ||
           !cluster_id.empty() || hands_over;
  }

  struct Partition {
    PartitionState state{};
    std::int32_t leader_epoch = 0;
    /// Of its state znode. From Kafka 3.3, a running broker ignores a state of a lower version than its own.
    std::int32_t version = 0;
  };
  struct Topic {
    /// Its action is kCreated if the assignment comes back, and kAltered if only the config does.
    TopicOutcome change{};
    std::string topic_id{};
    std::vector<Partition> partitions{};  ///< Empty unless the brokers hold its logs.
    // The mzxid of its config and the czxid of its assignment, as they were planned from. 0 if missing.
    std::int64_t config_zxid = 0;
    std::int64_t assignment_zxid = 0;
    /// If its assignment stands: the znodes below that which are missing, sorted. Only those are made.
    std::vector<std::string> lost_states{};
  };
  struct Defaults {
    std::string path{};
    Settings values{};
  };
  /// One of Kafka's, which would otherwise resume below what has been used.
  struct Counter {
    std::string path{};
    std::int64_t value = 0;
  };

  std::vector<Topic> topics{};
  std::vector<Defaults> defaults{};
  /// What stays missing. One that is only advice was left out on purpose.
  std::vector<Problem> left_out{};
  std::vector<BrokerId> searched_brokers{};  ///< Those whose log directories were read whole.
  std::vector<Counter> counters{};
  std::string policy{};  ///< If it is to be put back, like the next two.
  Settings reverts{};    ///< Their records, by topic.
  std::string cluster_id{};
  std::string made_up_id{};  ///< What a broker has put in the place of that.
  /// Whether it ends by having the agents follow this tree, in place of the one that was lost.
  bool hands_over = false;
  std::vector<std::string> not_kept{};  ///< What else was lost, and no agent can bring back, in words.
  /// What it was planned from, so that the brokers can be asked again before it is carried out.
  std::shared_ptr<const Recovery> source{};
  bool forced = false;
};

}  // namespace topicconf
