#include "plan/trash.h"

#include <algorithm>
#include <tuple>

#include "znode/codec/record.h"

namespace topicconf::plan {
namespace {

std::chrono::system_clock::time_point to_time(std::int64_t ms) {
  return std::chrono::system_clock::time_point(
      std::chrono::milliseconds(std::clamp<std::int64_t>(ms, 0, znode::kLatestMs)));
}

TrashEntry to_entry(BrokerId broker, const model::HeldLog& held) {
  using Cause = TrashEntry::Cause;
  const Cause cut = held.compacted ? Cause::kCompaction : Cause::kCut;
  return {held.note.topic,
          held.note.partition,
          broker,
          held.note.deletion ? Cause::kDeletion : cut,
          held.entry_id(),
          to_time(held.since_ms),
          to_time(held.until_ms),
          held.bytes,
          held.note.dropped_bytes,
          held.first,
          held.end,
          held.is_cutting};
}

}  // namespace

const model::GuardedLog* ClusterTrash::find_log(BrokerId broker, const std::string& topic,
                                                std::int32_t partition) const {
  if (!brokers.contains(broker)) return nullptr;
  const auto& logs = brokers.at(broker).logs;
  const auto found = std::ranges::find_if(
      logs, [&](const auto& log) { return log.partition == partition && log.topic == topic; });
  return found == logs.end() ? nullptr : &*found;
}

const model::HeldLog* ClusterTrash::find_held(BrokerId broker, const std::string& log_id) const {
  if (!brokers.contains(broker)) return nullptr;
  const auto& held = brokers.at(broker).held;
  const auto found = std::ranges::find_if(held, [&](const auto& one) { return one.note.log_id == log_id; });
  return found == held.end() ? nullptr : &*found;
}

std::string ClusterTrash::why_absent(BrokerId broker) const {
  if (brokers.contains(broker)) return terms.at(broker).keep.count() > 0 ? "" : "its guard keeps no trash";
  return silent.contains(broker) ? silent.at(broker) : "no guard runs there";
}

TrashReport report_trash(const ClusterTrash& trash, const TopicSelector& topics) {
  TrashReport report;
  for (const auto& [broker, state] : trash.brokers) {
    report.brokers.push_back(broker);
    for (const model::HeldLog& held : state.held) {
      const bool can_return = held.note.deletion && !held.note.deletion->is_undone;
      if (topics.matches(held.note.topic) &&
          (held.bytes > 0 || held.note.dropped_bytes > 0 || held.is_cutting || can_return))
        report.entries.push_back(to_entry(broker, held));
    }
    if (std::string why = trash.why_absent(broker); !why.empty())
      report.unprotected.push_back({broker, "", std::move(why)});
    for (const auto& [directory, obstacle] : trash.terms.at(broker).obstacles)
      report.unprotected.push_back({broker, "", obstacle});
  }
  for (const auto& [broker, reason] : trash.silent) report.silent.push_back({broker, "", reason});
  for (const BrokerId broker : trash.unguarded) {
    if (!trash.silent.contains(broker)) report.unprotected.push_back({broker, "", trash.why_absent(broker)});
  }
  std::ranges::stable_sort(report.entries, {}, [](const TrashEntry& entry) {
    return std::tie(entry.topic, entry.id, entry.partition);
  });
  return report;
}

}  // namespace topicconf::plan
