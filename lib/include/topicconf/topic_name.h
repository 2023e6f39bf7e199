#pragma once

#include <string_view>

#include <topicconf/result.h>

namespace topicconf {

/// Whether `name` can be an existing topic's: 1 to 255 of `a-z A-Z 0-9 . _ -`, and not `.` or `..`.
/// A new topic may have 249 characters, as in Kafka since 0.10.
bool is_topic_name(std::string_view name) noexcept;

/// As is_topic_name, with the reason.
Result<void> check_topic_name(std::string_view name);

/// Kafka's own topics, such as `__consumer_offsets`.
bool is_internal_topic(std::string_view name) noexcept;

}  // namespace topicconf
