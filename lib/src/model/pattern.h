// Regular expressions for topic names, within limits.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include <topicconf/result.h>

namespace re2 {
class RE2;
}

namespace topicconf::model {

/// Of all the patterns of one policy, or of one choice of topics. A plain character takes one step.
inline constexpr std::size_t kMostPatternSteps = 100'000;

/// Adds its steps to `steps`. The error of a malformed one is kBadData, with only RE2's words.
Result<std::shared_ptr<const re2::RE2>> compile_pattern(const std::string& text, std::size_t& steps);
Result<void> check_pattern_steps(std::size_t steps);

}  // namespace topicconf::model
