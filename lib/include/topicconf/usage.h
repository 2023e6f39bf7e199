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
};

/// One replica. Sizes are those of the `.log` files, as Kafka counts them.
struct PartitionLog {
  std::int32_t partition = 0;
  std::int64_t bytes = 0;
  std::optional<std::chrono::milliseconds> oldest{};  ///< The age of its first record.
  std::size_t directory = 0;                          ///< An index into BrokerUsage::directories.
  std::vector<LogSegment> segments{};                 ///< First to last; only if the topic was asked for.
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
    /// Why it is not more: `compaction`, `no-delete`, `tiered`, `future-records`, `single-segment`,
    /// `within-retention` or `empty`. It may be empty if something is deleted.
    std::string why{};
    int checks = 0;                                       ///< How many of its retention checks that may take.
    std::optional<std::chrono::milliseconds> held_for{};  ///< By its trash. If absent, the next says why not.
    std::string why_not_held{};
  };

  [[nodiscard]] std::int64_t bytes() const;
  /// The shortest time for which the trash holds it, if it does on every broker that has a replica.
  [[nodiscard]] std::optional<std::chrono::milliseconds> held_for() const;

  std::vector<Broker> brokers{};
  std::vector<Unmeasured> unmeasured{};
  std::vector<std::string> sentences{};  ///< All of this, for a person.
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

/// Asks one agent directly, as RemoteAgent::usage does.
using LocalUsage = std::function<Result<BrokerUsage>(const std::vector<std::string>& topics,
                                                     std::chrono::milliseconds timeout)>;

}  // namespace topicconf
