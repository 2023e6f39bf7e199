// Named sets of overrides, from proto-config/presets.json.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/key.h>
#include <topicconf/result.h>
#include <topicconf/settings.h>

namespace topicconf {

struct Preset {
  std::string name;
  std::string doc;
  Settings config;
};

std::span<const Preset> presets();
/// The error lists the names.
Result<Settings> preset_config(std::string_view name);

/// The settings of a Kafka Streams application that begin with `topic.`, without that prefix. A bad value or
/// an unknown key fails, naming the file and line.
Result<Settings> read_streams_properties(const std::filesystem::path& file,
                                         const std::vector<CustomKey>& custom_keys = {});

/// By the names that Kafka Streams gives them.
bool is_repartition_topic(std::string_view name) noexcept;

}  // namespace topicconf
