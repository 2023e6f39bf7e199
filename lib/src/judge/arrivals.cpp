// Topics whose new records are already near or past their retention. A segment's file says when it was last
// written, and its index how its newest record is dated.
#include <algorithm>

#include <fmt/format.h>

#include <topicconf/keys.h>
#include <topicconf/units.h>

#include "judge/losses_under_way.h"

namespace topicconf::judge {
namespace {

using std::chrono::milliseconds;

/// How old its latest records were as they arrived, if that was lately. A replica that has been copied since
/// has younger files, so the least counts.
std::optional<milliseconds> age_on_arrival(const std::vector<Replica>& replicas, milliseconds within) {
  std::optional<milliseconds> least;
  milliseconds idle{};
  for (const Replica& replica : replicas) {
    const PartitionLog& log = *replica.log;
    if (!log.latest) continue;
    least = std::min(least.value_or(milliseconds::max()), log.latest->age - log.idle);
    idle = std::max(idle, log.idle);
  }
  return least > kUsualDelay && idle <= within ? least : std::nullopt;
}

/// Such a date, read as seconds, is about now.
bool is_dated_in_seconds(milliseconds age) {
  const milliseconds now =
      std::chrono::floor<milliseconds>(std::chrono::system_clock::now().time_since_epoch());
  return std::chrono::abs((now - age) - now / 1000) < now / 10'000 + kRecentlyWritten;
}

std::optional<Problem> judge_arrivals(const Topics& topics, const ClusterUsage& overview,
                                      const std::string& topic) {
  constexpr std::chrono::minutes kStillComing{10};
  const auto partitions = find_replicas(overview, topic);
  std::size_t late = 0;
  milliseconds worst{};
  milliseconds retention{};
  for (const auto& [partition, replicas] : partitions) {
    const std::optional<milliseconds> age = age_on_arrival(replicas, kRecentlyWritten);
    const std::optional<TopicSnapshot> config =
        age ? topics.config(topic, replicas.front().broker->broker) : std::nullopt;
    if (!age || !config || !config->get(keys::kCleanupPolicy).deletes ||
        config->get(keys::kTimestampType) == TimestampType::kLogAppendTime)
      continue;
    const milliseconds limit = config->get(keys::kRetentionTime).value_or(milliseconds::max());
    const bool is_near = *age > limit / 5 * 4 && age_on_arrival(replicas, kStillComing);
    // A mirror gets all that its source still has, and that may be a whole segment past the retention.
    if (topics.is_mirrored(topic) ? *age - config->get(keys::kSegmentTime) <= limit
                                  : *age <= limit && !is_near)
      continue;
    ++late;
    if (*age > worst) std::tie(worst, retention) = std::pair(*age, limit);
  }
  if (late == 0) return std::nullopt;
  const bool is_past = worst > retention;
  return Problem{
      .code = "expired-on-arrival",
      .level = is_past ? Problem::Level::kSerious : Problem::Level::kWarning,
      .subject = topic,
      .cause = fmt::format(
          "in {} of {} partitions, the latest records were {} old as they arrived, and retention.ms is {}{}",
          late, partitions.size(), approximate_duration(worst), format_duration(retention),
          is_dated_in_seconds(worst) ? "; their producer seems to send seconds for milliseconds" : ""),
      .remedy =
          fmt::format("to have the brokers date new records, run {}; if their own dates matter, mend the "
                      "producer, or raise retention.ms",
                      topics.cite_alter(topic, {{std::string(keys::kTimestampType.name), "LogAppendTime"}})),
      .consequence =
          is_past ? "Kafka deletes them at its next retention check, and no trash holds them"
                  : fmt::format("Kafka keeps them for only {}", approximate_duration(retention - worst)),
      .deletes_data = is_past};
}

}  // namespace

void check_arrivals(const Topics& topics, const ClusterUsage& overview, LossesUnderWay& found) {
  for (const std::string& topic : topics.names) {
    if (std::optional<Problem> problem = judge_arrivals(topics, overview, topic))
      found.problems.push_back(std::move(*problem));
  }
}

}  // namespace topicconf::judge
