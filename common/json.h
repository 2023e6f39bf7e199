#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace topicconf::common {

/// Keeps its members in the order in which they were added.
using Json = nlohmann::ordered_json;

/// One line. Broken UTF-8 becomes U+FFFD.
inline std::string to_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace topicconf::common
