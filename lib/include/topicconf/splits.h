// Dealing partitions to the fixed number of splits of a parallel reader, such as Beam's KafkaIO.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/result.h>

namespace topicconf {

inline constexpr std::int64_t kMaxSplits = 1'000'000;  ///< Also the most partitions in one plan.

struct TopicPartition {
  std::string topic;
  std::int32_t partition = 0;

  auto operator<=>(const TopicPartition&) const = default;
};

struct SplitPlan {
  std::vector<std::vector<TopicPartition>> splits{};

  /// An error names `origin` and the line.
  static Result<SplitPlan> from_json(std::string_view text, std::string_view origin);
  [[nodiscard]] std::string to_json() const;

  bool operator==(const SplitPlan&) const = default;
};

/// The number of partitions, by topic.
using PartitionCounts = std::map<std::string, std::int32_t>;

/// Exactly `count` splits, or one for each partition. Their sizes differ by one at most, and the same input
/// always gives the same plan.
Result<SplitPlan> plan_splits(const PartitionCounts& topics,
                              std::optional<std::int32_t> count = std::nullopt);

/// Keeps the number of splits and every placement, and gives each new partition to the least loaded split.
/// Fails if `previous` holds a partition twice, or one that `topics` lacks.
Result<SplitPlan> extend_splits(const SplitPlan& previous, const PartitionCounts& topics);

}  // namespace topicconf
