#include "plan/records_progress.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace topicconf::plan {
namespace {

using Kind = model::TrashOrder::Kind;

/// What would have expired on this replica in any case is not missed there.
std::int64_t find_due_start(const ClusterTrash& trash, BrokerId broker, const model::GuardedLog& log,
                            const RecordsPlan::Partition& goal) {
  const model::HeldLog* held = trash.find_held(broker, log.id);
  return std::max(goal.first_offset, held == nullptr || log.leads ? 0 : held->note.expired_to);
}

}  // namespace

bool is_whole(const ClusterTrash& trash, BrokerId broker, const model::GuardedLog& log,
              const RecordsPlan::Partition& goal) {
  return log.start <= find_due_start(trash, broker, log, goal) && log.end >= goal.end_offset;
}

std::string find_lack(const ClusterTrash& trash, BrokerId broker, const model::GuardedLog& log,
                      const RecordsPlan::Partition& goal, bool config_will_keep) {
  const std::int64_t due = find_due_start(trash, broker, log, goal);
  if (log.start <= due) return "";
  if (log.reach > due) return "its trash lacks " + say_offsets(due, log.reach);
  if (config_will_keep || log.kept_from <= due) return "";
  return fmt::format("its config would delete {} again", say_offsets(due, log.kept_from));
}

std::optional<std::vector<model::TrashOrder>> RecordsProgress::advance(const ClusterTrash& trash) {
  std::erase_if(failures_, [](const auto& failure) { return failure.second.may_pass; });
  for (const auto& [broker, state] : trash.brokers) {
    for (const model::BrokerTrash::Failure& failure : state.failures)
      failures_[{failure.partition, broker}] = failure;
  }
  bool may_change = false;
  for (std::size_t i = 0; i < planned_.partitions.size(); ++i) {
    RecordsPlan::Partition& goal = records_.plan.partitions[i];
    const auto log_of = [&](const RecordsPlan::Replica& replica) {
      return trash.find_log(replica.broker, planned_.target, goal.partition);
    };
    const auto leader = std::ranges::find_if(goal.replicas, [&](const auto& replica) {
      return log_of(replica) != nullptr && log_of(replica)->leads;
    });
    if (leader == goal.replicas.end()) {
      for (RecordsPlan::Replica& replica : goal.replicas) {
        const std::string absence = trash.why_absent(replica.broker);
        replica = {replica.broker, false,
                   absence.empty() ? "no guard that answers is on the partition's leader" : absence};
      }
      may_change = true;
      continue;
    }
    // A follower raises its start to its leader's with each fetch, so the leader goes first.
    const bool leader_is_busy = advance_replica(trash, goal, *leader, goal.first_offset, "");
    const auto lowest =
        leader_is_busy ? std::nullopt : std::optional(std::max(goal.first_offset, log_of(*leader)->start));
    may_change = may_change || leader_is_busy;
    for (std::size_t k = 0; k < goal.replicas.size(); ++k) {
      if (&goal.replicas[k] != &*leader)
        may_change = advance_replica(trash, goal, goal.replicas[k], lowest,
                                     planned_.partitions[i].replicas[k].problem) ||
                     may_change;
    }
  }
  return may_change ? std::optional(std::exchange(orders_, {})) : std::nullopt;
}

bool RecordsProgress::advance_replica(const ClusterTrash& trash, const RecordsPlan::Partition& goal,
                                      RecordsPlan::Replica& replica, std::optional<std::int64_t> lowest,
                                      const std::string& foreseen) {
  const model::GuardedLog* log = trash.find_log(replica.broker, planned_.target, goal.partition);
  const auto failure = failures_.find({goal.partition, replica.broker});
  replica = {replica.broker, log != nullptr && is_whole(trash, replica.broker, *log, goal)};
  if (replica.confirmed) return false;
  if (failure != failures_.end()) replica.problem = failure->second.cause;
  if (failure != failures_.end() && !failure->second.may_pass) return false;
  const auto explain = [&](const std::string& cause) {
    if (replica.problem.empty()) replica.problem = cause;
  };
  if (log == nullptr) {
    explain(foreseen);
    explain(trash.why_absent(replica.broker));
    explain("it has no log of the partition yet");
    return foreseen.empty();
  }
  if (lowest && log->start > std::max(*lowest, log->kept_from)) {
    orders_.push_back({Kind::kPutBack, planned_.target, goal.partition, replica.broker, *lowest, "",
                       records_.transactional.contains(goal.partition)});
    explain("it has not confirmed");
    return true;
  }
  if (log->end < goal.end_offset) {
    explain(fmt::format("it is still copying them from its leader, and has come to offset {}", log->end));
    return true;
  }
  explain(find_lack(trash, replica.broker, *log, goal, false));
  explain("its leader does not have them back");
  return !lowest;
}

std::vector<model::TrashOrder> RecordsProgress::releases() const {
  std::vector<model::TrashOrder> orders;
  for (const RecordsPlan::Partition& goal : records_.plan.partitions) {
    if (std::ranges::all_of(goal.replicas, &RecordsPlan::Replica::confirmed))
      orders.push_back({Kind::kRelease, planned_.target, goal.partition});
  }
  return orders;
}

}  // namespace topicconf::plan
