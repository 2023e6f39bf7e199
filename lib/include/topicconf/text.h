// Showing text that came from a znode or a file.
#pragma once

#include <string>
#include <string_view>

namespace topicconf {

/// `text` with control characters and broken UTF-8 written as escapes, so that it cannot forge a log line or
/// drive a terminal.
std::string printable(std::string_view text);

}  // namespace topicconf
