// What guards hold of the records that Kafka deleted early, and how they come back. See Admin::trash.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/cluster.h>
#include <topicconf/problem.h>
#include <topicconf/settings.h>
#include <topicconf/usage.h>

namespace topicconf {

/// What one broker holds of one partition.
struct TrashEntry {
  enum class Cause { kCut, kCompaction, kDeletion };

  std::string topic{};
  std::int32_t partition = 0;
  BrokerId broker = 0;
  Cause cause = Cause::kCut;
  /// The same on every broker: `cut`, or a number that tells one deleted topic from its namesakes.
  std::string id{};
  std::chrono::system_clock::time_point since{};
  std::chrono::system_clock::time_point until{};  ///< When the last of it goes, at the latest.
  std::int64_t bytes = 0;                         ///< 0 if Kafka has yet to delete anything.
  std::int64_t dropped_bytes = 0;  ///< What had to give way to live data, or could not be held.
  std::int64_t first_offset = 0;
  std::int64_t end_offset = 0;  ///< One past the last.
  bool is_cutting = false;      ///< Whether the log still keeps less than it did.
};
std::string_view to_string(TrashEntry::Cause cause) noexcept;

/// The entries that share a topic and an id, on all partitions and brokers.
struct TrashSum {
  TrashEntry all{};  ///< With the sums of their bytes, and the earliest of their times.
  std::vector<BrokerId> brokers{};
};

struct TrashReport {
  [[nodiscard]] std::vector<TrashSum> sums() const;
  std::vector<TrashEntry> entries{};      ///< By topic, id, partition and broker.
  std::vector<BrokerId> brokers{};        ///< Those whose guards answered.
  std::vector<Unmeasured> silent{};       ///< Guards that did not, and so may hold more.
  std::vector<Unmeasured> unprotected{};  ///< Where what Kafka deletes now would not be held.
};

struct RecordsRequest {
  std::string topic{};
  std::string as{};  ///< The name of a new topic for them. If empty, they go back under their own.
  /// A TrashEntry::id. If empty, a live topic gets what was cut from it, and a new topic the largest entry.
  std::string from{};
  /// Plans as if the topic's config kept all of them, as it will after a write that is still to come.
  bool config_will_keep = false;
  bool force = false;  ///< Go ahead although a replica has no guard that answers, and so may know better.
  /// Leaves out what an earlier cut took, if the config was put back after that one, as after a purge.
  bool latest_cut_only = false;
};

/// What will come back, or has.
struct RecordsPlan {
  struct Replica {
    BrokerId broker = 0;
    bool confirmed = false;  ///< Whether its guard has found all of the records in its live log.
    std::string problem{};   ///< Why it cannot be made whole, or has not been.
  };
  struct Partition {
    std::int32_t partition = 0;
    std::int64_t first_offset = 0;
    std::int64_t end_offset = 0;  ///< One past the last.
    std::vector<Replica> replicas{};
  };

  /// Whether every replica of these partitions has confirmed.
  [[nodiscard]] bool confirmed() const;

  RecordsRequest request{};
  std::string target{};  ///< The topic that gets the records.
  bool creates = false;
  Settings config{};  ///< Of a topic that it creates.
  std::vector<Partition> partitions{};
  /// What will not come back. One that is only advice was asked for, or is no record.
  std::vector<Problem> left_out{};
};

}  // namespace topicconf
