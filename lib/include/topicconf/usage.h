// What the brokers' logs hold, and what a change of retention will delete. See Admin::usage.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/cluster.h>
#include <topicconf/result.h>
#include <topicconf/settings.h>

namespace topicconf {

struct LogSegment {
  std::int64_t bytes = 0;
  /// Of its newest record, by which retention judges it. Negative if that is dated in the future.
  std::chrono::milliseconds age{};
  std::int64_t offset = -1;  ///< Its base.
};

/// One replica. Sizes are those of the `.log` files, as Kafka counts them.
struct PartitionLog {
  std::int32_t partition = 0;
  std::int64_t bytes = 0;
  std::optional<std::chrono::milliseconds> oldest{};  ///< The age of its first record.
  std::size_t directory = 0;                          ///< An index into BrokerUsage::directories.
  std::vector<LogSegment> segments{};                 ///< First to last; only if the topic was asked for.
  // The rest is told only if the topic was asked for, or in depth.
  std::int64_t start = -1;      ///< With no guard, that of its first file.
  std::int64_t end = -1;        ///< One past the last offset; -1 if it is not known.
  std::optional<bool> leads{};  ///< Only a guard tells.
  bool is_moving = false;       ///< To another disk.
  /// The last segment that has records; from a guard, also one that has expired within a day.
  std::optional<LogSegment> latest{};
  std::chrono::milliseconds idle{};  ///< Since `latest` was written.
};

/// How far one consumer group has committed in one topic.
struct GroupProgress {
  struct Offset {
    std::int32_t partition = 0;
    std::int64_t next = 0;  ///< The first that it has not read.
  };

  std::string group{};
  std::string topic{};
  bool has_members = false;          ///< Of whom some may read this topic.
  std::chrono::milliseconds idle{};  ///< Since its last commit there.
  std::vector<Offset> offsets{};
};

/// What a broker would run if it started now.
struct NextStart {
  std::string file{};    ///< Its server.properties.
  Settings defaults{};   ///< By topic key.
  Settings overrides{};  ///< The defaults that its `--override` sets, by the brokers' names.
};

/// A topic's replicas on one broker.
struct TopicLogs {
  [[nodiscard]] std::int64_t bytes() const;
  [[nodiscard]] std::optional<std::chrono::milliseconds> oldest() const;

  std::vector<PartitionLog> partitions{};
  std::optional<std::int64_t> growth{};  ///< The change in bytes over BrokerUsage::growth_window.
};

struct LogDirectory {
  std::string path{};
  std::optional<std::int64_t> free_bytes{};  ///< Of its file system, like the next.
  std::optional<std::int64_t> total_bytes{};
  /// In logs that are being deleted or moved, or are stray. Counted only if every topic was asked for.
  std::int64_t other_bytes = 0;
  std::int64_t trash_bytes = 0;  ///< In a guard's trash; likewise.
};

/// Whether a broker's guard holds what Kafka deletes early.
struct TrashTerms {
  std::chrono::milliseconds keep{};  ///< For how long; 0 if it has no trash.
  Settings obstacles{};  ///< Why it cannot now, by log directory; under an empty name, for the whole broker.
  bool operator==(const TrashTerms&) const = default;
};

/// What one agent found under its broker's `log.dirs`.
struct BrokerUsage {
  /// `broker 1`, or `agent NAME` if the id is not known.
  [[nodiscard]] std::string name() const;
  /// Of the fullest disk among those that hold these logs.
  [[nodiscard]] std::optional<std::int64_t> least_free(const TopicLogs& logs) const;

  std::string agent{};
  std::optional<BrokerId> broker{};
  std::optional<std::chrono::milliseconds> retention_check{};  ///< `log.retention.check.interval.ms`
  std::chrono::milliseconds growth_window{};
  std::vector<LogDirectory> directories{};  ///< Those that could be listed. With none, nothing is known.
  std::map<std::string, TopicLogs> topics{};
  std::vector<std::string> problems{};  ///< What could not be read, and so is missing from the figures.
  std::optional<TrashTerms> trash{};    ///< From the roster. Absent if no guard is known to run there.
  bool cleans = true;                   ///< `log.cleaner.enable`
  /// Those that this broker coordinates, from a guard that was asked for topics, or in depth.
  std::optional<std::vector<GroupProgress>> groups{};
  std::string why_no_groups{};            ///< If a guard could not tell them.
  std::optional<NextStart> next_start{};  ///< Only in depth.
  /// The bytes of named topics that Kafka has just deleted, and has yet to remove. They do not leave the
  /// agent.
  std::map<std::string, std::int64_t> just_deleted{};
};

/// A broker, or a part of one, of which the figures say nothing.
struct Unmeasured {
  std::optional<BrokerId> broker{};
  std::string agent{};
  std::string reason{};
};

/// One line for each reason: `broker 1, broker 2: REASON`.
std::vector<std::string> to_lines(const std::vector<Unmeasured>& gaps);

/// One topic on all the brokers that were measured.
struct TopicUsage {
  std::string topic{};
  std::int64_t bytes = 0;              ///< Of every replica.
  std::int64_t bytes_of_one_copy = 0;  ///< Of each partition's largest replica.
  std::int64_t largest_partition = 0;
  std::optional<std::chrono::milliseconds> oldest{};
  std::optional<std::int64_t> growth{};       ///< Absent unless each of its brokers knows it.
  std::chrono::milliseconds growth_window{};  ///< The longest of theirs.
};

struct ClusterUsage {
  /// Largest first.
  [[nodiscard]] std::vector<TopicUsage> topics() const;
  /// Takes an agent's answer in, with its problems. Of two for one broker, it keeps the more complete.
  void add(BrokerUsage answer);

  std::vector<BrokerUsage> brokers{};
  std::vector<Unmeasured> unmeasured{};
  std::vector<GroupProgress> groups{};       ///< Taken from the answers.
  std::vector<Unmeasured> unknown_groups{};  ///< Brokers that may coordinate others.
};

/// What a config makes the brokers delete of the data that they hold now.
struct DeletionForecast {
  struct Broker {
    std::optional<BrokerId> broker{};
    std::string agent{};
    std::int64_t held_bytes = 0;
    std::optional<std::int64_t> bytes{};  ///< Absent if sizes and ages cannot tell.
    /// The longest wait for those `checks`, if the broker's interval is known.
    std::optional<std::chrono::milliseconds> within{};
    /// Why it is not more: `compaction`, `no-cleaner`, `no-delete`, `tiered`, `future-records`,
    /// `single-segment`, `within-retention` or `empty`. It may be empty if something is deleted.
    std::string why{};
    int checks = 0;                                       ///< How many of its retention checks that may take.
    std::optional<std::chrono::milliseconds> held_for{};  ///< By its trash. If absent, the next says why not.
    std::string why_not_held{};
    std::int64_t moving_bytes = 0;  ///< Those of `bytes` that wait for a replica's move to another disk.
  };
  /// A consumer group that has not read some of what goes.
  struct Reader {
    std::string group{};
    std::int64_t records = 0;  ///< By offsets, so transactions' markers and compacted gaps count too.
    bool is_abandoned = false;
  };

  [[nodiscard]] std::int64_t bytes() const;
  /// The shortest time for which the trash holds it, if it does on every broker that has a replica.
  [[nodiscard]] std::optional<std::chrono::milliseconds> held_for() const;

  std::vector<Broker> brokers{};
  std::vector<Unmeasured> unmeasured{};
  std::vector<std::string> sentences{};  ///< All of this, for a person.
  std::vector<Reader> readers{};         ///< Those that lose most come first.
  std::vector<Unmeasured> unknown_groups{};
};

/// How to free some space by cutting one topic's retention.
struct FreeingAdvice {
  struct Cut {
    std::string key{};  ///< `retention.ms` or `retention.bytes`
    std::int64_t value = 0;
    DeletionForecast forecast{};
    std::vector<std::string> cautions{};  ///< Where it may take more than is wanted, or be refused.
  };

  std::vector<Cut> cuts{};  ///< Each is enough by itself, and is the mildest for its key.
  std::string why_none{};   ///< Set if there is no cut.
  ClusterUsage usage{};
};

struct UsageQuery {
  std::vector<std::string> topics{};  ///< Those whose segments are wanted. With none, the sizes of all.
  bool in_depth = false;              ///< With no topics: also all that the doctor needs.
};

/// Has a service ask the agents, as RemoteAgent::cluster_usage does.
using UsageRelay =
    std::function<Result<ClusterUsage>(const UsageQuery& query, std::chrono::milliseconds timeout)>;

}  // namespace topicconf
