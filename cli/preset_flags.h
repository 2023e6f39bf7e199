// --preset and --streams-properties, which lie under the overrides that are typed.
#pragma once

#include <string>

#include "cli/command.h"

namespace topicconf::cli {

class PresetFlags {
 public:
  void declare(Flags& flags);
  [[nodiscard]] bool given() const { return preset_ || streams_file_; }
  /// The preset, then the application's settings, then `typed`.
  [[nodiscard]] Result<Settings> under(Settings typed, const Invocation& call) const;

 private:
  std::optional<Settings> preset_;
  std::optional<std::string> streams_file_;
};

}  // namespace topicconf::cli
