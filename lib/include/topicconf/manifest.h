// Policies and topics as YAML files. These functions are in a library of their own, topicconf::manifest, so
// that a broker which only reads links no YAML code. An error names the file and line.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <topicconf/key.h>
#include <topicconf/policy.h>
#include <topicconf/result.h>

namespace topicconf {

Result<Policy> read_policy(const std::filesystem::path& file, const std::vector<CustomKey>& custom_keys = {});
/// As `read_policy` reads it, with every rule spelled out.
std::string format_policy(const Policy& policy);

}  // namespace topicconf
