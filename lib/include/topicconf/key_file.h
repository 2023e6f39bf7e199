// A host's own keys as a file, with which the command and the daemon validate them (`--keys FILE`).
//
// Kafka's brokers ignore such a key, but Kafka's own tools refuse to alter a topic that holds one.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/key.h>
#include <topicconf/result.h>

namespace topicconf {

/// JSON, with one key on each line.
std::string format_keys(const std::vector<CustomKey>& keys);

/// An error names the file and line.
Result<std::vector<CustomKey>> read_keys(const std::filesystem::path& file);
/// The same, from the text of such a file. An error calls it `name`.
Result<std::vector<CustomKey>> parse_keys(std::string_view text, const std::string& name);

}  // namespace topicconf
