// Consumer groups that retention will outrun, and those that it has.
#include <algorithm>

#include <fmt/format.h>

#include <topicconf/keys.h>
#include <topicconf/units.h>

#include "base/text.h"
#include "judge/losses_under_way.h"
#include "judge/readers.h"

namespace topicconf::judge {
namespace {

using std::chrono::milliseconds;
using Partitions = std::map<std::int32_t, std::vector<Replica>>;

/// A consumer that has read everything may stop just before a transaction's marker.
constexpr std::int64_t kMarker = 1;
/// Or before one of each producer. It is not known whether so few are records.
constexpr std::int64_t kMostMarkers = 16;

/// A group is in danger once half of a limit is used up.
struct Limits {
  [[nodiscard]] bool is_half_used(milliseconds age, std::int64_t later_bytes) const {
    return age > time / 2 || later_bytes > bytes / 2;
  }

  milliseconds time;
  std::int64_t bytes;
};

/// One topic's logs, and what deletes from them.
struct Logs {
  Logs(const Topics& topics, const ClusterUsage& usage, const std::string& topic)
      : partitions(find_replicas(usage, topic)) {
    for (const auto& [partition, replicas] : partitions) {
      const std::optional<BrokerId> broker = replicas.front().broker->broker;
      if (limits.contains(broker)) continue;
      const std::optional<TopicSnapshot> config = topics.config(topic, broker);
      // A tiered log has more than its files.
      if (!config || !config->get(keys::kCleanupPolicy).deletes || config->get(keys::kRemoteStorageEnable))
        continue;
      limits.emplace(
          broker,
          Limits{config->get(keys::kRetentionTime).value_or(milliseconds::max()),
                 config->get(keys::kRetentionBytes).value_or(std::numeric_limits<std::int64_t>::max())});
    }
  }

  /// Calls `visit` with each partition in which the group has something left to read.
  void for_each_unread(
      const GroupProgress& progress,
      const std::function<void(std::int64_t next, const PartitionLog&, const Limits&)>& visit) const {
    for (const auto& [partition, next] : progress.offsets) {
      const auto replicas = partitions.find(partition);
      if (replicas == partitions.end()) continue;
      const auto& [broker, log] = replicas->second.front();
      if (limits.contains(broker->broker) && (log->end < 0 || next + kMarker < log->end))
        visit(next, *log, limits.at(broker->broker));
    }
  }

  Partitions partitions;
  std::map<std::optional<BrokerId>, Limits> limits;
};

/// Calls `visit` with each group that is the business of this cluster. MirrorMaker commits for groups that
/// read at the source.
void for_each_group(const Topics& topics, const ClusterUsage& usage,
                    const std::function<void(const GroupProgress&, const Logs&)>& visit) {
  std::map<std::string, Logs> by_topic;
  for (const GroupProgress& progress : usage.groups) {
    if (progress.has_members || !topics.is_mirrored(progress.topic))
      visit(progress, by_topic.try_emplace(progress.topic, topics, usage, progress.topic).first->second);
  }
}

/// How a group stands in one topic.
struct Standing {
  void add(std::int64_t next, const PartitionLog& log, const Limits& limits) {
    if (next + kMarker < log.start) missed += log.start - next;
    // Its segment goes only after all that lie before it.
    milliseconds age = milliseconds::max();
    std::int64_t later_bytes = log.bytes;
    for (const LogSegment& segment : log.segments) {
      if (segment.offset > std::max(next, log.start)) break;
      age = std::min(age, segment.age);
      later_bytes -= segment.bytes;
    }
    if (age == milliseconds::max() || std::max(next, log.start) >= log.end ||
        !limits.is_half_used(age, later_bytes))
      return;
    unread += log.end - std::max(next, log.start);
    if (age > limits.time / 2) consider(limits.time - age, keys::kRetentionTime.name);
    // At the pace at which the later bytes came.
    if (later_bytes > limits.bytes / 2)
      consider(std::chrono::floor<milliseconds>(age * (static_cast<double>(limits.bytes - later_bytes) /
                                                       static_cast<double>(later_bytes))),
               keys::kRetentionBytes.name);
    // The log may be past its limit already.
    needed = {std::max({needed.time, limits.time, age}), std::max({needed.bytes, limits.bytes, later_bytes})};
  }

  [[nodiscard]] bool is_in_danger() const { return missed > 0 || left; }

  /// Of the limit that takes them first.
  [[nodiscard]] Settings doubled() const {
    constexpr std::int64_t kHalfOfAll = std::numeric_limits<std::int64_t>::max() / 2;
    const std::int64_t limit = key == keys::kRetentionTime.name
                                   ? std::max<milliseconds>(needed.time, std::chrono::hours(12)).count()
                                   : needed.bytes;
    return {{std::string(key), std::to_string(2 * std::min(limit, kHalfOfAll))}};
  }

  void consider(milliseconds time, std::string_view limit) {
    if (left && *left <= time) return;
    left = time;
    key = limit;
  }

  std::int64_t missed = 0;
  std::int64_t unread = 0;  ///< In the partitions that are in danger.
  std::optional<milliseconds> left;
  std::string_view key;
  Limits needed{};
};

Problem describe_standing(const Topics& topics, const GroupProgress& progress, const Standing& standing) {
  const std::string group =
      fmt::format("group {}, which {} and last committed {} ago,", quote(progress.group),
                  progress.has_members ? "has members" : "has no member",
                  approximate_duration(std::max(progress.idle, milliseconds())));
  const std::string raise =
      standing.left ? "; to gain time, run " + topics.cite_alter(progress.topic, standing.doubled()) : "";
  const milliseconds left = standing.left.value_or(milliseconds());
  const std::string when =
      left.count() > 0 ? "in about " + approximate_duration(left) : "at the next retention check";
  if (standing.missed == 0) {
    return {.code = "group-falling-behind",
            .level = left < std::chrono::days(1) ? Problem::Level::kSerious : Problem::Level::kWarning,
            .subject = progress.topic,
            .cause = fmt::format("{} has {} records to read, and {} deletes the first of them {}", group,
                                 standing.unread, standing.key, when),
            .remedy = "have it catch up, or delete the group if nobody needs it" + raise,
            .consequence = "unless it has read on by then, it never gets them"};
  }
  return {.code = "group-outrun",
          .level = Problem::Level::kSerious,
          .subject = progress.topic,
          .cause = fmt::format("{} never read {} records that have been deleted{}", group, standing.missed,
                               standing.left ? ", and more go " + when : ""),
          .remedy = fmt::format(
              "see whether the trash has them, with {}; if not, tell the group's owners, and reset its "
              "offsets or delete it{}",
              topics.site.cite(ShellCommand("topicconf trash").option("--topic", progress.topic)), raise),
          .consequence =
              "its consumers go on where auto.offset.reset says, which by default skips all that is left too",
          .deletes_data = true};
}

}  // namespace

void suspect_outrun_groups(const Topics& topics, const ClusterUsage& overview,
                           std::set<std::string>& suspects) {
  for_each_group(topics, overview, [&](const GroupProgress& progress, const Logs& logs) {
    logs.for_each_unread(progress, [&](std::int64_t next, const PartitionLog& log, const Limits& limits) {
      const milliseconds latest = log.latest ? log.latest->age : milliseconds();
      const bool is_in_latest = log.latest && next >= log.latest->offset;
      if (next < log.start ||
          (is_in_latest ? limits.is_half_used(latest, 0)
                        : limits.is_half_used(std::max(latest, log.oldest.value_or(latest)), log.bytes)))
        suspects.insert(progress.topic);
    });
  });
}

void check_outrun_groups(const Topics& topics, const ClusterUsage& detail, LossesUnderWay& found) {
  constexpr std::size_t kNamed = 5;
  std::set<std::string> abandoned;
  for_each_group(topics, detail, [&](const GroupProgress& progress, const Logs& logs) {
    Standing standing;
    Standing at_the_end;
    logs.for_each_unread(progress, [&](std::int64_t next, const PartitionLog& log, const Limits& limits) {
      const bool may_be_markers = progress.has_members && log.end >= 0 && log.end - next <= kMostMarkers;
      (may_be_markers ? at_the_end : standing).add(next, log, limits);
    });
    if (!standing.is_in_danger() && at_the_end.is_in_danger()) {
      found.unchecked.push_back(
          fmt::format("whether the last {} offsets of topic {}, which group {} has not read, are records or "
                      "only transactions' markers",
                      at_the_end.missed + at_the_end.unread, progress.topic, quote(progress.group)));
    }
    if (!standing.is_in_danger()) return;
    is_abandoned(progress) ? void(abandoned.insert(quote(progress.group)))
                           : found.problems.push_back(describe_standing(topics, progress, standing));
  });
  if (abandoned.empty()) return;
  found.notes.push_back(fmt::format(
      "retention outruns {}{}, which nobody seems to use any more",
      fmt::join(abandoned.begin(), std::ranges::next(abandoned.begin(), kNamed, abandoned.end()), ", "),
      abandoned.size() > kNamed ? fmt::format(" and {} more groups", abandoned.size() - kNamed) : ""));
}

}  // namespace topicconf::judge
