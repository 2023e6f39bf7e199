#pragma once

#include <topicconf/agent.h>

#include "c/boundary.h"

namespace topicconf::c {

/// An agent's options, from a broker's properties. An error never quotes a value that is not ours to read.
Result<AgentOptions> to_options(const Properties& properties);

}  // namespace topicconf::c
