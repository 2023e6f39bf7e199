// How far a return of records has come, by the guards' word, and what is to be done next.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "plan/records.h"

namespace topicconf::plan {

bool is_whole(const ClusterTrash& trash, BrokerId broker, const model::GuardedLog& log,
              const RecordsPlan::Partition& goal);
/// Why that log cannot begin where it should; empty if it can.
std::string find_lack(const ClusterTrash& trash, BrokerId broker, const model::GuardedLog& log,
                      const RecordsPlan::Partition& goal, bool config_will_keep);

class RecordsProgress {
 public:
  explicit RecordsProgress(Records records) : records_(std::move(records)), planned_(records_.plan) {}

  /// Takes in the guards' answers to the last orders, and gives the next. Nothing if waiting will not help.
  std::optional<std::vector<model::TrashOrder>> advance(const ClusterTrash& trash);
  /// For the partitions that every replica has confirmed.
  [[nodiscard]] std::vector<model::TrashOrder> releases() const;
  [[nodiscard]] const RecordsPlan& plan() const { return records_.plan; }

 private:
  using ReplicaKey = std::pair<std::int32_t, BrokerId>;

  /// Sets how the replica stands. True if that may yet change.
  bool advance_replica(const ClusterTrash& trash, const RecordsPlan::Partition& goal,
                       RecordsPlan::Replica& replica, std::optional<std::int64_t> lowest,
                       const std::string& foreseen);

  Records records_;
  const RecordsPlan planned_;
  std::map<ReplicaKey, model::BrokerTrash::Failure> failures_;
  std::vector<model::TrashOrder> orders_;
};

}  // namespace topicconf::plan
