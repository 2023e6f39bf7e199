#include "guard/live_usage.h"

#include <algorithm>

#include "base/guard.h"
#include "judge/losses_under_way.h"
#include "trash/limits.h"

namespace topicconf::guard {

using std::chrono::milliseconds;

void LiveUsage::note_leaving(const trash::LogKey& key, const trash::LeavingSegment& segment) {
  const std::lock_guard lock(mutex_);
  const bool was_late = milliseconds(segment.written_ms - segment.newest_ms) > judge::kUsualDelay;
  was_late ? void(late_[key] = segment) : void(late_.erase(key));
}

void LiveUsage::add_positions(const std::vector<std::string>& topics, BrokerUsage& usage) {
  std::map<trash::LogKey, LiveBroker::Position> live;
  for (const LiveBroker::Position& position : broker_.positions(topics))
    live[{position.topic, position.partition}] = position;
  const std::int64_t now = trash::now_ms();
  const std::lock_guard lock(mutex_);
  std::erase_if(late_, [&](const auto& late) {
    return milliseconds(now - late.second.written_ms) > judge::kRecentlyWritten;
  });
  for (auto& [topic, logs] : usage.topics) {
    for (PartitionLog& log : logs.partitions) {
      const auto position = live.find({topic, log.partition});
      if (position == live.end()) continue;
      std::tie(log.start, log.end, log.leads) =
          std::tie(position->second.start, position->second.end, position->second.leads);
      const auto late = late_.find(position->first);
      if (log.latest || late == late_.end() || late->second.end != log.end) continue;
      log.latest = {0, milliseconds(now - late->second.newest_ms), late->second.base};
      log.idle = milliseconds(now - late->second.written_ms);
    }
  }
}

void LiveUsage::add_to(const std::vector<std::string>& topics, BrokerUsage& usage) {
  const Result<void> done = try_to([&] {
    add_positions(topics, usage);
    // After the positions, so that no group looks further behind than it is.
    usage.groups = broker_.groups(topics);
    if (!usage.groups) usage.why_no_groups = "it is still loading its groups";
  });
  if (!done) usage.why_no_groups = "its guard cannot read them: " + done.error().cause();
}

}  // namespace topicconf::guard
