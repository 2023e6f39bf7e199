// Replicas that lack records which their leader has, and which the config keeps. Each replica applies
// retention by itself, to segments of its own, so a later start alone is no fault.
#include <algorithm>

#include <fmt/format.h>

#include <topicconf/keys.h>

#include "judge/losses_under_way.h"

namespace topicconf::judge {
namespace {

/// Only guards know where a log starts, as DeleteRecords moves that within a file.
bool starts_later(const Replica& follower, const Replica& leader) {
  return leader.log->leads == true && follower.log->leads == false && follower.log->start > leader.log->start;
}

/// Whether the config keeps some of what the leader has before `start`.
bool keeps_any_before(const PartitionLog& leader, std::int64_t start, const TopicSnapshot& config) {
  const auto is_kept = [&](std::chrono::milliseconds age) {
    return !config.get(keys::kCleanupPolicy).deletes ||
           !config.get(keys::kRetentionTime).exceeded_by(age + kUsualDelay);
  };
  for (auto segment = leader.segments.begin(); segment != leader.segments.end() && segment->offset < start;
       ++segment) {
    const std::int64_t end = segment + 1 == leader.segments.end() ? leader.end : segment[1].offset;
    if (segment->bytes > 0 && end > leader.start && end <= start && is_kept(segment->age)) return true;
  }
  // Compaction may have left nothing there.
  return leader.oldest && is_kept(*leader.oldest) && !config.get(keys::kCleanupPolicy).compacts;
}

/// The follower's start is the one that it had before the leader told its own, which may have risen since.
bool is_short(const Topics& topics, const std::string& topic, const Replica& follower, std::int64_t start,
              const Replica& leader) {
  const std::optional<TopicSnapshot> config = topics.config(topic, leader.broker->broker);
  if (!config || config->get(keys::kRemoteStorageEnable) || start <= leader.log->start) return false;
  const bool is_full = config->get(keys::kCleanupPolicy).deletes &&
                       config->get(keys::kRetentionBytes).exceeded_by(follower.log->bytes + 1);
  return !is_full && keeps_any_before(*leader.log, start, *config);
}

std::optional<Problem> judge_replicas(const Topics& topics, const ClusterUsage& overview,
                                      const ClusterUsage& detail, const std::string& topic) {
  constexpr std::size_t kNamed = 5;
  auto earlier = find_replicas(overview, topic);
  std::vector<std::string> parts;
  for (const auto& [partition, replicas] : find_replicas(detail, topic)) {
    const Replica& leader = replicas.front();
    for (const Replica& follower : replicas) {
      const auto was = std::ranges::find(earlier[partition], follower.broker->broker,
                                         [](const Replica& one) { return one.broker->broker; });
      if (!starts_later(follower, leader) || was == earlier[partition].end() ||
          !is_short(topics, topic, follower, was->log->start, leader))
        continue;
      parts.push_back(fmt::format("partition {} starts at offset {} on {}, but at {} on its leader",
                                  partition, follower.log->start, follower.broker->name(),
                                  leader.log->start));
    }
  }
  if (parts.empty()) return std::nullopt;
  if (const std::size_t all = parts.size(); all > kNamed) {
    parts.resize(kNamed);
    parts.push_back(fmt::format("and so do {} more replicas", all - kNamed));
  }
  return Problem{.code = "short-replica",
                 .level = Problem::Level::kCritical,
                 .subject = topic,
                 .cause = fmt::to_string(fmt::join(parts, "; ")),
                 .remedy = fmt::format(
                     "restart no leader of it yet. If the trash holds those records, {} puts them back; "
                     "otherwise reassign that replica away and back, which copies it whole",
                     topics.site.cite(ShellCommand("topicconf restore --yes").option("--topic", topic))),
                 .consequence = "once that replica leads, every other one deletes those records too",
                 .deletes_data = true};
}

std::set<std::string> find_uneven(const ClusterUsage& usage) {
  std::set<std::string> topics;
  for (const TopicUsage& topic : usage.topics()) {
    for (const auto& [partition, replicas] : find_replicas(usage, topic.topic)) {
      for (const Replica& replica : replicas) {
        if (starts_later(replica, replicas.front())) topics.insert(topic.topic);
      }
    }
  }
  return topics;
}

}  // namespace

void suspect_short_replicas(const ClusterUsage& overview, std::set<std::string>& suspects) {
  suspects.merge(find_uneven(overview));
}

void check_short_replicas(const Topics& topics, const ClusterUsage& overview, const ClusterUsage& detail,
                          LossesUnderWay& found) {
  for (const std::string& topic : find_uneven(detail)) {
    if (std::optional<Problem> problem = judge_replicas(topics, overview, detail, topic))
      found.problems.push_back(std::move(*problem));
  }
}

}  // namespace topicconf::judge
