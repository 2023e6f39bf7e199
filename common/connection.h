// The flags with which both programs reach ZooKeeper.
#pragma once

#include <string>

#include <topicconf/result.h>

#include "common/flags.h"

namespace topicconf::common {

struct Connection {
  void declare(Flags& flags);
  /// After parsing: falls back on TOPICCONF_ZOOKEEPER, and reads the credentials.
  Result<void> complete();

  /// Fills in AgentOptions or AdminOptions.
  template <class Options>
  void apply_to(Options& options) const {
    options.ensemble = zookeeper;
    options.server_properties = server_properties;
    options.digest = digest;
  }

  std::string zookeeper;
  std::string server_properties;
  std::string digest_file;
  std::string digest;
};

/// The first line of a file that holds a secret. No error quotes it.
Result<std::string> read_secret(const std::string& file);

}  // namespace topicconf::common
