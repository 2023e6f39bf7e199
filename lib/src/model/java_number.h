// Numbers as Java reads them, since Kafka decides what a stored value means.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace topicconf::model {

/// `Long.parseLong`: a sign, then decimal digits of any script.
std::optional<std::int64_t> parse_java_long(std::string_view text);

/// `Double.parseDouble`: decimal or hexadecimal with an optional `f` or `d`, `NaN`, or `Infinity`.
std::optional<double> parse_java_double(std::string_view text);

}  // namespace topicconf::model
