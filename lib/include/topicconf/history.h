// The changes that an agent has seen, whichever tool made them.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/cluster.h>
#include <topicconf/settings.h>
#include <topicconf/subscription.h>

namespace topicconf {

/// What an entry is about. All but kTopic are given only to a query for `everything`.
enum class HistorySubject {
  kTopic,
  kGap,  ///< Something happened that the agent did not see, and `problem` says what is known of it.
  // These have no topic. Their `before` and `after` are by topic key, or by place in the policy.
  kClusterDefaults,
  kBrokerDefaults,
  kServerProperties,
  kPolicy,
  kAssignment,  ///< A topic lost its assignment, and kept its config, with no deletion that is known of.

};
std::string_view to_string(HistorySubject subject) noexcept;

/// Whether anybody asked for a topic to be deleted.
enum class Deletion {
  kUnknown,    ///< Deletion markers came and went that the agent did not see.
  kRequested,  ///< It had a marker under /admin/delete_topics.
  kVanished,   ///< It had none.
};
std::string_view to_string(Deletion deletion) noexcept;

/// What a change that keeps less, or a deletion, takes.
struct Cut {
  struct Share {
    BrokerId broker = 0;
    std::int64_t bytes = 0;
    bool operator==(const Share&) const = default;
  };

  /// Takes in the shares of brokers that it lacks.
  void add_shares(const std::vector<Share>& more);

  /// The effective values that decide what is kept, where they differ. A deletion has none.
  Settings before{};
  Settings after{};
  std::vector<Share> shares{};  ///< By broker; only those that were measured as it happened.
  std::size_t topics = 1;       ///< How many a change of defaults reaches.
  bool is_assumed = false;  ///< A value is Kafka's built-in one, as the broker's own default is not known.
  bool operator==(const Cut&) const = default;
};
/// `retention.ms from 7d to 1h; 2 GB on broker 1`
std::string to_text(const Cut& cut);

struct HistoryEntry {
  std::uint64_t id = 0;  ///< Rises with each entry. It means nothing to another agent.
  /// When ZooKeeper took the write; for a deletion or a vanished znode, when the agent noticed.
  std::chrono::system_clock::time_point time{};
  std::string topic{};
  ChangeKind kind = ChangeKind::kChanged;
  Settings before{};  ///< The overrides in force. A kInvalid entry leaves them as they were.
  Settings after{};
  bool restorable = false;    ///< Whether `before` was a good config of this same topic.
  std::int32_t version = -1;  ///< Of the config znode, valid or not; -1 if there is none.
  std::int32_t skipped = 0;   ///< Versions between the last one that the agent read and this one.
  Origin origin{};
  std::string problem{};  ///< For kInvalid, and for a gap.
  std::string
      uid{};  ///< The same on every agent that saw this write or deletion. Compare it; do not parse it.
  HistorySubject subject = HistorySubject::kTopic;
  Deletion deletion = Deletion::kUnknown;  ///< For kDeleted.
  std::optional<BrokerId> broker{};        ///< Whose defaults they are.
  /// Of defaults: the changed keys that a higher layer hid on the agent's broker.
  std::vector<std::string> shadowed{};
  std::vector<std::string> agents{};  ///< If it was asked for through ZooKeeper: those that have this entry.
  /// Whether it deleted the topic, or made it keep less on the agent's broker. Absent if that is not known.
  std::optional<bool> keeps_less{};
  std::optional<Cut> cut{};  ///< Set if it keeps less of some topic.
  bool consented = false;    ///< Whether a writer of ours made it, and so asked before it kept less.
};

struct HistoryQuery {
  /// Whether the entry passes the times and the filters. A gap may hide any change, so it passes each filter.
  [[nodiscard]] bool admits(const HistoryEntry& entry) const;

  std::string topic{};  ///< Empty for all.
  std::optional<std::chrono::system_clock::time_point> since{};
  std::optional<std::uint64_t> before_id{};  ///< For paging: the id of the last entry of the previous page.
  std::size_t limit = 100;
  std::optional<std::chrono::system_clock::time_point> until{};
  std::string key{};  ///< Only entries that change this key.
  /// With gaps, defaults and the policy. For one topic, these are the changes that reached it.
  bool everything = false;
  std::string
      author{};  ///< Only entries with this author or principal; `ana` finds `ana@host` and `User:ana`.
  bool keeps_less = false;  ///< Only entries that kept less, or may have.
};

/// What every agent has seen; see Admin::history.
struct ClusterHistory {
  struct Silent {
    std::string agent;
    std::string reason;
  };

  /// Merges one agent's entries in. Of two with one uid, it keeps the one that tells more.
  void add(const std::string& agent, std::vector<HistoryEntry> more);

  std::vector<HistoryEntry>
      entries{};  ///< Newest first, by time. An `id` is that on the first of its `agents`.
  std::vector<std::string> agents{};  ///< Those that answered.
  std::vector<Silent> silent{};
  std::vector<Silent> partial{};  ///< Those that answered, but may lack entries.
};

}  // namespace topicconf
