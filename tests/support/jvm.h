#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

#include "support/process.h"

namespace topicconf::testing {

/// The start of a command that runs a class of Kafka's, or of tests/kafka/java. `more` extends the class
/// path.
inline Words java(const Words& options, const std::string& more = {}) {
  const std::string target = source_file("tests/kafka/target");
  if (!std::filesystem::exists(target + "/lib"))
    throw std::runtime_error("Kafka's jars are missing; run ./dev test --kafka");
  return Words{"java", "-XX:-UsePerfData", "-Dorg.slf4j.simpleLogger.defaultLogLevel=error", "-cp",
               target + "/classes:" + target + "/lib/*" + (more.empty() ? "" : ":" + more)} +
         options;
}

}  // namespace topicconf::testing
