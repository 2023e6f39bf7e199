// From what a person types to what is stored.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/key.h>
#include <topicconf/result.h>

namespace topicconf::model {

inline constexpr std::size_t kMaxKeys = 1000;  ///< Of one config.
/// For the keys that somebody gives, before any of them is looked at.
Result<void> check_key_count(std::size_t keys);

/// The digits of `8.64e+07` or `1000.0`, worked out on the text so that nothing is rounded.
std::optional<std::string> whole_number_meant(std::string_view text);

/// Kinder than Kafka about spelling: takes `7d`, `10GiB`, `unlimited` and `[a,b]`. Stricter about meaning:
/// refuses NaN, and throttles that validate but make a broker throw. Returns the normal spelling.
Result<std::string> normalise_input(const KeySpec& key, std::string_view typed,
                                    std::vector<std::string>& warnings);

/// For a value that is read before the cluster is known. It also passes the zeros that older releases take,
/// such as `flush.messages=0`; the planner judges those.
Result<std::string> normalise_for_any_release(const KeySpec& key, std::string_view typed);

}  // namespace topicconf::model
