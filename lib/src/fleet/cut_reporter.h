// Says in the agent's log which cuts are open, and follows /topicconf/accepted while any is.
#pragma once

#include <string>

#include "async/wait.h"
#include "fleet/member.h"

namespace topicconf::fleet {

class CutReporter {
 public:
  CutReporter(follow::Context& context, AgentFacts& facts)
      : context_(context), facts_(facts), wake_(context.loop()) {}

  async::Task<> run();
  void on_watch(const std::string& path);

 private:
  async::Task<> read_accepted();

  follow::Context& context_;
  AgentFacts& facts_;
  async::Signal wake_;
  bool is_watching_ = false;
};

}  // namespace topicconf::fleet
