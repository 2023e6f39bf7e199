// Reads every topic again, slowly, to find the edits that nobody announced.
#pragma once

#include "async/task.h"
#include "async/wait.h"
#include "follow/census.h"
#include "follow/context.h"
#include "follow/reader.h"

namespace topicconf::follow {

class Sweeper {
 public:
  Sweeper(Context& context, Tree& tree, Census& census, Reader& reader)
      : context_(context), tree_(tree), census_(census), reader_(reader), wake_(context.loop()) {}

  async::Task<> run();
  /// Starts a pass now, or as soon as the running one ends.
  void bring_forward() { wake_.raise(); }

 private:
  async::Task<bool> pass();

  Context& context_;
  Tree& tree_;
  Census& census_;
  Reader& reader_;
  async::Signal wake_;
};

}  // namespace topicconf::follow
