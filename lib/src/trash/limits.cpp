#include "trash/limits.h"

#include <algorithm>
#include <array>
#include <chrono>

#include <topicconf/keys.h>

#include "base/text.h"
#include "judge/consequences.h"
#include "judge/deletion.h"

namespace topicconf::trash {
namespace {

TopicSnapshot as_config(const Settings& limits) {
  static const TopicSnapshot defaults = *TopicSnapshot::of_defaults();
  return defaults.suppose("topic", limits);
}

}  // namespace

Settings limits_of(const Settings& config) {
  constexpr std::array kDecisive = {keys::kCleanupPolicy.name, keys::kRetentionTime.name,
                                    keys::kRetentionBytes.name, keys::kMinCompactionLag.name,
                                    keys::kDeleteRetentionTime.name};
  Settings limits;
  for (const std::string_view key : kDecisive) {
    const std::string_view value = trimmed_value(config, key);
    limits[std::string(key)] =
        value.starts_with('-') ? "-1" : value;  // Kafka takes any of those for no limit.
  }
  return limits;
}

bool is_tiered(const Settings& config) {
  return trimmed_value(config, keys::kRemoteStorageEnable.name) == "true";
}

bool keeps_less(const Settings& before, const Settings& after) {
  return before != after &&
         std::ranges::any_of(judge::find_consequences(as_config(before), as_config(after), 0),
                             &Problem::deletes_data);
}

bool compacts_more(const Settings& before, const Settings& after) {
  return judge::compacts_more(as_config(before), as_config(after));
}

std::size_t count_expired(const Settings& limits, std::span<const SegmentSize> segments,
                          std::int64_t later_bytes) {
  PartitionLog log{.bytes = later_bytes};
  const std::int64_t now = now_ms();
  for (const SegmentSize& segment : segments) {
    log.segments.push_back({segment.bytes, std::chrono::milliseconds(now - segment.newest_ms)});
    log.bytes += segment.bytes;
  }
  return judge::count_expired(std::move(log), as_config(limits));
}

std::int64_t now_ms() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

}  // namespace topicconf::trash
