// The keys that decide what a log keeps. Nothing here has any effect.
#pragma once

#include <cstdint>
#include <span>

#include <topicconf/settings.h>

namespace topicconf::trash {

/// Those of a log's effective `config`.
Settings limits_of(const Settings& config);
bool is_tiered(const Settings& config);

bool keeps_less(const Settings& before, const Settings& after);
bool compacts_more(const Settings& before, const Settings& after);

struct SegmentSize {
  std::int64_t bytes = 0;
  std::int64_t newest_ms = 0;
};
/// How many of a log's first segments retention would delete now. `later_bytes` follow them.
std::size_t count_expired(const Settings& limits, std::span<const SegmentSize> segments,
                          std::int64_t later_bytes);

std::int64_t now_ms();

}  // namespace topicconf::trash
