// The library prints nothing. It hands its messages to a sink that the host supplies.
#pragma once

#include <functional>
#include <string_view>

namespace topicconf {

enum class LogLevel { kDebug, kInfo, kWarning, kError };

/// Receives one line of text, from any of the library's threads. It must not block, or following stops
/// with it, and must not call the library. Exceptions that it throws are dropped.
using LogSink = std::function<void(LogLevel, std::string_view)>;

}  // namespace topicconf
