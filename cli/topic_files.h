// The topic files that `plan`, `apply` and `lint` are given.
#pragma once

#include <string>
#include <vector>

#include <topicconf/manifest.h>

#include "cli/command.h"

namespace topicconf::cli {

struct TopicFiles {
  void declare(Flags& flags);
  /// It reports every fault.
  [[nodiscard]] Result<Manifest> read(const Invocation& call) const;

  std::vector<std::string> names;
  std::string cluster;
};

}  // namespace topicconf::cli
