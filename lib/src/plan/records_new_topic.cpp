// A new topic, from what the trash holds of another.
#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

#include <fmt/format.h>

#include "base/text.h"
#include "plan/records.h"
#include "plan/replicas.h"

namespace topicconf::plan {
namespace {

const Copy& choose_best(const std::vector<Copy>& copies) {
  return *std::ranges::max_element(copies, {}, [](const Copy& copy) {
    const model::HeldLog& held = *copy.held;
    return std::tuple(held.first < held.end, held.note.dropped_bytes == 0, held.last_epoch, held.end,
                      -held.first);
  });
}

class TopicPlanner {
 public:
  TopicPlanner(const znode::Site& site, const ClusterTrash& trash, Records& records)
      : site_(site), trash_(trash), records_(records), plan_(records.plan) {}

  /// `replicas` are those that the partition has, or had; none if that is not known.
  void add(std::int32_t partition, const std::vector<Copy>& copies, std::vector<BrokerId> replicas) {
    const Copy& best = choose_source(copies);
    const model::HeldLog& held = *best.held;
    if (held.missed_compaction()) leave_out(plan_, "gone", partition, kMissedCompaction);
    RecordsPlan::Partition goal{partition, find_first(partition, copies, held), held.end};
    const bool transactional =
        std::ranges::any_of(copies, [](const Copy& copy) { return copy.held->note.transactional; });
    if (transactional) records_.transactional.insert(partition);
    if (replicas.empty()) {
      for (const Copy& copy : copies) {
        if (std::ranges::count(replicas, copy.broker) == 0) replicas.push_back(copy.broker);
      }
    }
    if (std::ranges::count(replicas, best.broker) == 0) replicas.back() = best.broker;

    PartitionState state;
    std::optional<BrokerId> whole_at_once;
    for (const BrokerId broker : replicas) {
      goal.replicas.push_back({broker, false, trash_.why_absent(broker)});
      // The others copy from the leader, as any new replica does. A live topic's transactions may end between
      // one guard's look and another's.
      const auto same = std::ranges::find_if(copies, [&](const Copy& copy) {
        return copy.broker == broker && copy.held->end == held.end &&
               copy.held->last_epoch == held.last_epoch && copy.held->first <= goal.first_offset &&
               (&copy == &best || !transactional || held.note.deletion);
      });
      if (same == copies.end()) continue;
      // One that has a segment there serves all of them from its first moment.
      if (!whole_at_once && same->held->first == goal.first_offset) whole_at_once = broker;
      state.isr.push_back(broker);
      records_.staging.push_back({model::TrashOrder::Kind::kStage, plan_.target, partition, broker,
                                  goal.first_offset, same->held->note.log_id, transactional});
    }
    state.leader = whole_at_once.value_or(state.isr.front());
    // Kafka soon makes the first the leader, and one that began to copy too early would cut the others.
    if (!held.note.deletion)
      std::ranges::stable_partition(replicas, [&](BrokerId broker) { return broker == state.leader; });
    records_.topic.partitions.push_back({state, held.last_epoch + kEpochMargin});
    records_.topic.change.assignment_after.push_back(std::move(replicas));
    plan_.partitions.push_back(std::move(goal));
  }

  void add_empty(const std::vector<BrokerId>& replicas) {
    records_.topic.partitions.push_back({{replicas.front(), replicas}, kEpochMargin});
    records_.topic.change.assignment_after.push_back(replicas);
  }

 private:
  /// Replicas roll their segments at different offsets, and a cut began where one of its leader's did.
  [[nodiscard]] const Copy& choose_source(const std::vector<Copy>& copies) const {
    const Copy& best = choose_best(copies);
    const auto leader = std::ranges::find_if(copies, [&](const Copy& copy) {
      const model::HeldLog& held = *copy.held;
      const model::GuardedLog* log = trash_.find_log(copy.broker, held.note.topic, held.note.partition);
      return log != nullptr && log->leads && log->id == held.note.log_id && held.note.dropped_bytes == 0 &&
             held.first < held.end;
    });
    return leader != copies.end() && best.held->first < leader->held->first &&
                   leader->held->first <= find_floor(copies, trash_)
               ? *leader
               : best;
  }

  std::int64_t find_first(std::int32_t partition, const std::vector<Copy>& copies,
                          const model::HeldLog& best) {
    const std::int64_t floor = find_floor(copies, trash_);
    std::int64_t wanted = floor;
    std::int64_t end = best.end;
    for (const Copy& copy : copies) {
      const model::TrashNote& note = copy.held->note;
      wanted =
          std::max(wanted, note.deletion ? note.deletion->start : std::max(note.expired_to, note.moved_to));
      if (note.deletion && copy.held->last_epoch >= best.last_epoch) end = std::max(end, copy.held->end);
    }
    const std::int64_t first = std::min(std::max(best.note.deletion ? wanted : floor, best.first), best.end);
    if (wanted < first)
      leave_out(plan_, "gone", partition, say_offsets(wanted, first) + " are in no trash that answered");
    if (best.end < end)
      leave_out(plan_, "gone", partition,
                say_offsets(best.end, end) + " are only in a copy that has lost its front");
    if (const std::int64_t cut = std::max(floor, best.first);
        best.note.deletion && !best.note.cuts.empty() && cut < first)
      advise(
          plan_, "cut-before",
          fmt::format("partition {}: {} were cut before it was deleted", partition, say_offsets(cut, first)),
          "for those, give it a config that keeps them, and run " +
              site_.cite(restore_command(plan_.target)));
    return first;
  }

  const znode::Site& site_;
  const ClusterTrash& trash_;
  Records& records_;
  RecordsPlan& plan_;
};

/// A live topic's overrides, with the limits that it had before the cut.
Settings config_before_cut(const Copy& copy, const znode::Topic& source, const ClusterTrash& trash) {
  const model::TrashNote& note = copy.held->note;
  Settings config = source.config.may_announce() ? source.config.settings : Settings();
  const model::GuardedLog* live = trash.find_log(copy.broker, note.topic, note.partition);
  for (const auto& [key, value] : note.cuts.empty() ? Settings() : note.cuts.front().limits) {
    if (live == nullptr || trimmed_value(live->limits, key) != value) config[key] = value;
  }
  return config;
}

void add_advice(const znode::Site& site, const std::vector<Copy>& copies, Records& records) {
  RecordsPlan& plan = records.plan;
  if (copies.front().held->note.deletion) {
    advise(plan, "consumers",
           "Kafka deleted the consumer groups' committed offsets with the topic, so each group begins where "
           "its auto.offset.reset says",
           "set them with kafka-consumer-groups.sh --reset-offsets");
  } else {
    advise(plan, "later-records",
           fmt::format("later records stay in {} alone, which does not change", plan.request.topic));
  }
  if (!records.transactional.empty())
    advise(plan, "transactions", "any transaction that is still open among these records comes back aborted");
  if (std::ranges::any_of(copies, [](const Copy& copy) { return copy.held->is_past_retention; }))
    advise(
        plan, "past-retention",
        "some of the records are past the topic's own retention by now, so Kafka will soon delete them again",
        "to keep them, raise it, and run " + site.cite(restore_command(plan.target)));
}

}  // namespace

Result<void> plan_new_topic(const znode::Site& site, const std::vector<Copy>& copies,
                            const znode::Topic& source, const ClusterTrash& trash, Records& records) {
  RecordsPlan& plan = records.plan;
  const Copy& best = choose_best(copies);
  const std::optional<model::TrashNote::Deletion>& deletion = best.held->note.deletion;
  Assignment replicas = deletion ? Assignment() : source.partitions();
  std::map<std::size_t, std::vector<Copy>> by_partition;
  for (const Copy& copy : copies) {
    const model::TrashNote& note = copy.held->note;
    const auto row = static_cast<std::size_t>(note.partition);
    replicas.resize(std::max(
        {replicas.size(), row + 1, note.deletion ? static_cast<std::size_t>(note.deletion->partitions) : 0}));
    if (note.deletion) replicas[row] = note.deletion->replicas;
    by_partition[row].push_back(copy);
  }
  plan.creates = true;
  plan.config = deletion ? deletion->overrides : config_before_cut(best, source, trash);
  records.topic.change = {
      .topic = plan.target, .action = TopicOutcome::Action::kCreated, .config_after = plan.config};
  if (deletion && deletion->partitions == 0)
    plan.left_out.push_back(
        {"unknown-partitions", Problem::Level::kWarning, plan.target,
         "ZooKeeper could not be read as it was deleted, so it may have had more partitions"});

  TopicPlanner planner(site, trash, records);
  const std::vector<BrokerId> usual =
      deletion && !deletion->replicas.empty() ? deletion->replicas : std::vector{best.broker};
  for (std::size_t i = 0; i < replicas.size(); ++i) {
    const auto partition = static_cast<std::int32_t>(i);
    const std::vector<Copy>& held = by_partition[i];
    const bool is_held = std::ranges::any_of(
        held, [&](const Copy& copy) { return deletion || copy.held->first < copy.held->end; });
    std::vector<BrokerId> witnesses = replicas[i];
    if (deletion && !is_held)
      std::ranges::copy(std::views::keys(trash.silent), std::back_inserter(witnesses));
    if (const std::string doubt = find_doubt(witnesses, trash); !doubt.empty() && !plan.request.force)
      return Error(
          ErrorCode::kRefused,
          fmt::format("what partition {} of {} last held is not known, as {}", i, plan.request.topic, doubt),
          "wait for it; or add --force, to take what the others hold, which may lack records or have some "
          "that DeleteRecords removed");
    if (is_held) {
      planner.add(partition, held, replicas[i]);
      continue;
    }
    if (deletion ||
        std::ranges::any_of(held, [](const Copy& copy) { return copy.held->note.dropped_bytes > 0; }))
      leave_out(plan, "gone", partition, "it comes back empty, as it is in no trash that answered");
    planner.add_empty(replicas[i].empty() ? usual : replicas[i]);
  }
  add_advice(site, copies, records);
  return {};
}

}  // namespace topicconf::plan
