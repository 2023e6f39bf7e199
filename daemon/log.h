// The daemon's log, on standard error.
#pragma once

#include <string_view>

#include <topicconf/log.h>

namespace topicconf::daemon {

/// `format` is text, json, journal, or auto for journal where systemd reads the stream and text elsewhere.
///
/// Any thread may call the sink, and it never blocks: if nobody reads the stream, the oldest lines are
/// dropped. Each message stays one line, whatever it holds.
LogSink open_log(std::string_view format);

}  // namespace topicconf::daemon
