// From what the guards hold to what can come back, and where.
#pragma once

#include <set>
#include <string>
#include <vector>

#include <topicconf/recovery.h>

#include "plan/trash.h"
#include "znode/site.h"
#include "znode/topic.h"

namespace topicconf::plan {

struct Records {
  RecordsPlan plan{};
  std::set<std::int32_t> transactional{};  ///< Partitions.
  std::set<BrokerId> answered{};
  // For a new topic: the folders to make on the brokers, and then its znodes.
  std::vector<model::TrashOrder> staging{};
  RecoveryPlan::Topic topic{};
};

/// `topics` has those that the request names. It fails with kNotFound if the trash has no part in this.
Result<Records> plan_records(const znode::Site& site, const RecordsRequest& request,
                             const znode::Topics& topics, const ClusterTrash& trash);

// What the planners share.

inline constexpr const char* kMissedCompaction = "the trash could not hold all that compaction has removed";

struct Copy {
  BrokerId broker = 0;
  const model::HeldLog* held = nullptr;
};
/// Below it, nothing of the partition may come back.
std::int64_t find_floor(const std::vector<Copy>& copies, const ClusterTrash& trash);
/// Why one of `replicas` may know of a DeleteRecords, or of records, that the others do not; empty if none
/// may.
std::string find_doubt(const std::vector<BrokerId>& replicas, const ClusterTrash& trash);
/// `offsets 0 to 99`
std::string say_offsets(std::int64_t first, std::int64_t end);
void leave_out(RecordsPlan& plan, const char* code, std::int32_t partition, const std::string& cause,
               std::string remedy = {});
void advise(RecordsPlan& plan, const char* code, std::string cause, std::string remedy = {});
ShellCommand restore_command(const std::string& topic);

/// Into the live logs of `records.plan.target`.
void plan_in_place(const znode::Site& site, const Assignment& assignment, const ClusterTrash& trash,
                   Records& records);
/// From `copies`, which are one entry of the trash. `source` is the topic that they came from, as it is now.
Result<void> plan_new_topic(const znode::Site& site, const std::vector<Copy>& copies,
                            const znode::Topic& source, const ClusterTrash& trash, Records& records);

}  // namespace topicconf::plan
