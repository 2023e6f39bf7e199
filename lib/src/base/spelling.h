// What somebody may have meant to type.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace topicconf {

/// The first of `known` that is nearest to `typed`, if no more than a third of that differs.
std::optional<std::string_view> find_closest(std::string_view typed,
                                             const std::vector<std::string_view>& known);

}  // namespace topicconf
