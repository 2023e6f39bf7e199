// Reads the brokers' defaults again as soon as their znodes change. Damage there comes with no change entry,
// and until it is mended, a writer would judge by defaults that the brokers do not run.
#pragma once

#include <string>

#include "async/wait.h"
#include "follow/context.h"
#include "follow/reader.h"

namespace topicconf::follow {

class LayerWatch {
 public:
  LayerWatch(Context& context, Reader& reader) : reader_(reader), wake_(context.loop()) {}

  /// The reader sets the watches, for an agent that restores.
  async::Task<> run();
  void on_watch(const std::string& path);

 private:
  Reader& reader_;
  async::Signal wake_;
};

}  // namespace topicconf::follow
