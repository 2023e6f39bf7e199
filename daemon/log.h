// The daemon's log, on standard error.
#pragma once

#include <topicconf/log.h>

namespace topicconf::daemon {

/// Any thread may call the sink. Each message stays one line, whatever it holds.
LogSink open_log();

}  // namespace topicconf::daemon
