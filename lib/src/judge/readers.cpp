#include "judge/readers.h"

#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "base/text.h"

namespace topicconf::judge {

void LeavingOffsets::add(const TopicLogs& logs, const std::vector<std::int64_t>& kept_from) {
  for (std::size_t i = 0; i < logs.partitions.size(); ++i) {
    const PartitionLog& log = logs.partitions[i];
    const Range here{log.start, kept_from.empty() ? log.end : kept_from[i]};
    is_complete = is_complete && here.start >= 0 && here.end >= 0;
    if (here.start < 0 || here.end < 0) continue;
    Range& range = partitions.try_emplace(log.partition, here).first->second;
    range = {std::min(range.start, here.start), std::max(range.end, here.end)};
  }
}

bool is_abandoned(const GroupProgress& progress) {
  return !progress.has_members &&
         (progress.idle > std::chrono::weeks(1) || progress.group.starts_with("console-consumer-"));
}

void foresee_readers(const ClusterUsage& usage, const std::string& topic, const LeavingOffsets& leaving,
                     DeletionForecast& forecast) {
  forecast.unknown_groups = usage.unknown_groups;
  if (!leaving.is_complete)
    forecast.unknown_groups.push_back({.reason = "an agent tells no offsets; upgrade it"});
  for (const GroupProgress& progress : usage.groups) {
    if (progress.topic != topic) continue;
    std::int64_t unread = 0;
    for (const auto& [partition, next] : progress.offsets) {
      if (const auto range = leaving.partitions.find(partition); range != leaving.partitions.end())
        unread += std::max<std::int64_t>(range->second.end - std::max(next, range->second.start), 0);
    }
    if (unread > 0) forecast.readers.push_back({progress.group, unread, is_abandoned(progress)});
  }
  std::ranges::sort(forecast.readers, {}, [](const DeletionForecast::Reader& reader) {
    return std::tuple(reader.is_abandoned, -reader.records, std::string_view(reader.group));
  });
}

std::vector<std::string> describe_readers(const DeletionForecast& forecast) {
  constexpr std::size_t kNamed = 20;
  const auto& brokers = forecast.brokers;
  if (std::ranges::all_of(brokers, [](const auto& part) { return part.bytes == 0; })) return {};
  const bool is_sure = std::ranges::all_of(brokers, [](const auto& part) { return part.bytes.has_value(); });
  std::vector<std::string> parts;
  for (const auto& reader : std::span(forecast.readers).first(std::min(forecast.readers.size(), kNamed))) {
    parts.push_back(fmt::format("{} {} by {}group {}", reader.records,
                                reader.records == 1 ? "record" : "records",
                                reader.is_abandoned ? "the abandoned " : "", quote(reader.group)));
  }
  if (forecast.readers.size() > kNamed)
    parts.push_back(
        fmt::format("some by {} more, which --output json names", forecast.readers.size() - kNamed));
  std::vector<std::string> sentences;
  if (!parts.empty())
    sentences.push_back(
        fmt::format("NOT YET READ, of what {}: {}", is_sure ? "goes" : "may go", fmt::join(parts, ", ")));
  for (const std::string& gap : to_lines(forecast.unknown_groups))
    sentences.push_back("the consumer groups are not known for " + gap);
  if (sentences.empty() && forecast.unmeasured.empty())
    sentences.emplace_back("no consumer group has committed an offset before the end of what goes");
  return sentences;
}

}  // namespace topicconf::judge
