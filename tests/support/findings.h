// Reading what the doctor has found, and doing as it says.
#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "support/process.h"

namespace topicconf::testing {

/// Those with that code, from `doctor --output json`.
inline std::vector<nlohmann::json> findings_in(const Outcome& doctor, const std::string& code) {
  const nlohmann::json report = nlohmann::json::parse(doctor.out);
  std::vector<nlohmann::json> found;
  for (const nlohmann::json& finding : report.at("findings")) {
    if (finding.at("code") == code) found.push_back(finding);
  }
  return found;
}

/// The first between backticks.
inline std::string command_in(const std::string& remedy) {
  const std::size_t start = remedy.find('`') + 1;
  return remedy.substr(start, remedy.find('`', start) - start);
}

/// In a shell that has our programs, and what lies in `tools`.
inline Outcome paste_command(const std::string& command, const Words& environment = {},
                             const std::string& tools = "/nowhere") {
  return run({"bash", "-c", R"(PATH="$0:$1:$PATH"; )" + command, program(""), tools}, environment);
}

}  // namespace topicconf::testing
