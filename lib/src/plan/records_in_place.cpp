// Which records can go back into a topic's live logs.
#include <algorithm>

#include <fmt/format.h>

#include "plan/records.h"
#include "plan/records_progress.h"

namespace topicconf::plan {
namespace {

class PartitionPlanner {
 public:
  PartitionPlanner(const znode::Site& site, const ClusterTrash& trash, Records& records,
                   std::int32_t partition)
      : site_(site), trash_(trash), records_(records), plan_(records.plan), partition_(partition) {
    for (const auto& [broker, state] : trash.brokers) {
      const model::GuardedLog* log = trash.find_log(broker, plan_.target, partition);
      if (log != nullptr) logs_[broker] = log;
      for (const model::HeldLog& held : state.held) {
        const model::TrashNote& note = held.note;
        // One that is not a live log's is that of a replica which has moved away.
        const bool is_cut = note.topic == plan_.target && note.partition == partition && !note.deletion;
        if (is_cut || (log != nullptr && note.log_id == log->source)) copies_.push_back({broker, &held});
      }
    }
  }

  void plan(const std::vector<BrokerId>& replicas) {
    if (copies_.empty()) return name_the_absent(replicas);
    if (any_copy([](const model::HeldLog& held) { return held.note.transactional; }))
      records_.transactional.insert(partition_);
    const auto leader = std::ranges::find_if(logs_, [](const auto& log) { return log.second->leads; });
    if (leader == logs_.end())
      return leave_out(plan_, "no-leader", partition_,
                       "nothing can come back, as no guard that answers is on its leader",
                       "see `topicconf status`, and run this again");
    const model::GuardedLog& log = *leader->second;
    std::int64_t floor = find_floor(copies_, trash_);
    for (const auto& [broker, other] : logs_) floor = std::max(floor, other->erased_to);
    floor = std::min(floor, log.start);
    if (plan_.request.latest_cut_only) floor = pass_earlier_cuts(log, floor);
    // A leader that has held nothing cannot vouch that DeleteRecords was not the cause.
    const bool has_held = std::ranges::count(copies_, leader->first, &Copy::broker) > 0;
    const std::int64_t reach = has_held ? std::clamp(log.reach, floor, log.start) : log.start;
    RecordsPlan::Partition goal{partition_, std::max(reach, find_kept_from(log)), log.start};
    explain_the_rest(leader->first, log, floor, reach, goal.first_offset);

    bool has_work = false;
    for (const auto& [broker, other] : logs_)
      goal.end_offset = std::clamp(other->start, goal.end_offset, log.end);
    if (const model::HeldLog* origin = trash_.find_held(leader->first, log.source);
        origin != nullptr && origin->end > goal.first_offset && origin->first < log.end &&
        origin->bytes > 0 && origin->end <= log.end) {
      goal.end_offset = std::max(goal.end_offset, origin->end);
      has_work = origin->first <= log.start;
    }
    for (const BrokerId broker : replicas) {
      const bool answers = logs_.contains(broker);
      has_work = has_work || (answers && !is_whole(trash_, broker, *logs_.at(broker), goal));
      goal.replicas.push_back(
          {broker, false,
           answers ? find_lack(trash_, broker, *logs_.at(broker), goal, plan_.request.config_will_keep)
                   : why_no_log(broker)});
    }
    if (!has_work) return name_the_absent(replicas);
    if (const std::string doubt = find_doubt(replicas, trash_);
        !doubt.empty() && !plan_.request.force && goal.first_offset < log.start)
      return leave_out(plan_, "in-doubt", partition_,
                       fmt::format("whether DeleteRecords has removed any of {} is not known, as {}",
                                   say_offsets(goal.first_offset, log.start), doubt),
                       "wait for it; or, to have them back on the others, run " +
                           site_.cite(restore_command(plan_.target).word("--force")));
    plan_.partitions.push_back(std::move(goal));
  }

 private:
  template <class Test>
  [[nodiscard]] bool any_copy(Test test) const {
    return std::ranges::any_of(copies_, [&](const Copy& copy) { return test(*copy.held); });
  }

  [[nodiscard]] std::string why_no_log(BrokerId broker) const {
    const std::string why = trash_.why_absent(broker);
    return why.empty() ? "it has no log of the partition" : why;
  }

  void name_the_absent(const std::vector<BrokerId>& replicas) {
    for (const BrokerId broker : replicas) {
      if (!logs_.contains(broker))
        leave_out(plan_, "unknown-replica", partition_,
                  fmt::format("what broker {} has lost is not known: {}", broker, why_no_log(broker)));
    }
  }

  std::int64_t pass_earlier_cuts(const model::GuardedLog& leader, std::int64_t floor) {
    std::int64_t latest = floor;
    for (const Copy& copy : copies_) latest = std::clamp(copy.held->note.latest_floor, latest, leader.start);
    if (const std::int64_t held = std::max(floor, leader.reach); held < latest)
      leave_out(plan_, "earlier-cut", partition_,
                say_offsets(held, latest) + " stay in the trash, as an earlier cut took them",
                "to have those too, run " + site_.cite(restore_command(plan_.target)));
    return latest;
  }

  /// Replicas roll their segments at different offsets, so one config keeps a little more of one than of
  /// another.
  [[nodiscard]] std::int64_t find_kept_from(const model::GuardedLog& leader) const {
    std::int64_t from = 0;
    for (const auto& [broker, log] : logs_) {
      if (!plan_.request.config_will_keep && log->limits == leader.limits && log->kept_from > log->reach)
        from = std::max(from, log->kept_from);
    }
    return std::min(from, leader.start);
  }

  void explain_the_rest(BrokerId leader, const model::GuardedLog& log, std::int64_t floor, std::int64_t reach,
                        std::int64_t first) {
    const std::string as_new =
        "to have them as a new topic, run " +
        site_.cite(
            restore_command(plan_.target).option("--from", "cut").option("--as", plan_.target + "-restored"));
    if (any_copy([&](const model::HeldLog& held) {
          return held.compacted && held.note.topic == plan_.target && !held.note.deletion &&
                 held.end > log.start;
        }))
      leave_out(plan_, "compacted", partition_, "what compaction has removed cannot go back in place",
                as_new);
    if (std::ranges::all_of(copies_, &model::HeldLog::missed_compaction, &Copy::held))
      leave_out(plan_, "gone", partition_, kMissedCompaction);
    if (reach < first &&
        any_copy([](const model::HeldLog& held) { return held.is_cutting || held.note.deletion; }))
      leave_out(
          plan_, "not-kept", partition_,
          fmt::format("its config would delete {} again", say_offsets(reach, first)),
          "put the config back, with `topicconf rollback` or in the brokers' defaults, and restore again");
    std::int64_t missed = floor;
    for (const Copy& copy : copies_) missed = std::max(missed, copy.held->note.expired_to);
    if (missed >= reach) return;
    const auto holder = std::ranges::find_if(copies_, [&](const Copy& copy) {
      return copy.broker != leader && ((copy.held->first < reach && copy.held->bytes > 0) ||
                                       (logs_.contains(copy.broker) && logs_.at(copy.broker)->reach < reach));
    });
    if (holder == copies_.end() &&
        any_copy([&](const model::HeldLog& held) { return held.note.moved_to >= reach; }))
      return advise(
          plan_, "moved",
          fmt::format("partition {}: {} have become a new topic", partition_, say_offsets(missed, reach)));
    if (holder == copies_.end())
      return leave_out(plan_, "gone", partition_,
                       fmt::format("{} are in no trash that answered", say_offsets(missed, reach)));
    leave_out(plan_, "leader-lacks", partition_,
              fmt::format("its leader, broker {}, lacks {}, of which broker {} has some", leader,
                          say_offsets(missed, reach), holder->broker),
              logs_.contains(holder->broker) ? "make that one the leader, and restore again; or, " + as_new
                                             : as_new);
  }

  const znode::Site& site_;
  const ClusterTrash& trash_;
  Records& records_;
  RecordsPlan& plan_;
  const std::int32_t partition_;
  std::map<BrokerId, const model::GuardedLog*> logs_;
  std::vector<Copy> copies_;
};

}  // namespace

void plan_in_place(const znode::Site& site, const Assignment& assignment, const ClusterTrash& trash,
                   Records& records) {
  for (std::size_t i = 0; i < assignment.size(); ++i)
    PartitionPlanner(site, trash, records, static_cast<std::int32_t>(i)).plan(assignment[i]);
  if (!records.plan.partitions.empty())
    advise(records.plan, "consumers", "a consumer that has skipped these records does not go back for them",
           "reset its group's offsets with kafka-consumer-groups.sh, if it needs them");
}

}  // namespace topicconf::plan
