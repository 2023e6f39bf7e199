// An agent's options, checked and put together with server.properties.
#pragma once

#include <memory>

#include <topicconf/agent.h>
#include <topicconf/ensemble.h>

#include "follow/context.h"
#include "model/layer.h"

namespace topicconf::agent {

struct Setup {
  Ensemble ensemble;
  std::shared_ptr<const model::Catalogue> catalogue;
  model::Layer file;
  follow::Options follow;
};

Result<Setup> make_setup(const AgentOptions& options);

}  // namespace topicconf::agent
