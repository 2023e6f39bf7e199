// How much data a topic will hold, and how many partitions that takes.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include <topicconf/result.h>

namespace topicconf {

struct Workload {
  std::int64_t message_bytes = 0;
  std::int64_t messages_per_day = 0;
  /// How many times its even share the fullest partition gets, from 1 up. It counts to three decimals.
  double skew = 1;
};

/// Policy::sizing_limits gives a team's own.
struct SizingLimits {
  std::int64_t partition_bytes = 100'000'000'000;
  std::int32_t partitions = 96;
};

struct SizingRequest {
  Workload workload{};
  std::chrono::milliseconds retention = std::chrono::days(3);
  std::optional<std::int32_t> partitions{};  ///< If absent, the fewest that fit, or else the most allowed.
  std::int32_t replication_factor = 3;
  /// 4 and 0.25 both mean that the producer shrinks the data to a quarter.
  double compression_ratio = 1;
  SizingLimits limits{};
};

/// Sizes are in bytes, rounded up.
struct Sizing {
  std::int32_t partitions = 0;
  std::int64_t per_partition = 0;  ///< Of the fullest one.
  std::int64_t per_topic = 0;
  std::int64_t with_replicas = 0;
  bool fits = false;  ///< Whether `partitions` and `per_partition` are within the limits.

  std::int64_t fewest_partitions = 0;
  /// How many topics it takes to hold `fewest_partitions`; 1 unless that is past the limit.
  std::int64_t shards = 1;
  std::chrono::milliseconds longest_retention{};  ///< That fits in `partitions`.

  // After a broker fails: 5 ms and 2 ms for each partition.
  std::chrono::milliseconds leader_election{};
  std::chrono::milliseconds metadata_load{};
};

/// Fails on a figure that is out of range, and on data beyond 2^63-1 bytes. Nothing overflows.
Result<Sizing> size_topic(const SizingRequest& request);

Result<void> check_workload(const Workload& workload);

}  // namespace topicconf
