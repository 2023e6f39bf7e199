#pragma once

#include <topicconf/log.h>
#include <topicconf/result.h>

#include "common/signals.h"
#include "daemon/options.h"
#include "daemon/service_manager.h"

namespace topicconf::daemon {

/// Runs the agent and all that hangs on it, until SIGTERM or SIGINT. SIGHUP reloads server.properties.
Result<void> serve(Options options, const common::Signals& signals, const ServiceManager& manager,
                   const LogSink& log);

}  // namespace topicconf::daemon
