#include "cli/preset_flags.h"

#include <fmt/format.h>

#include <topicconf/presets.h>

namespace topicconf::cli {

void PresetFlags::declare(Flags& flags) {
  std::vector<std::string> names;
  for (const Preset& preset : presets()) names.push_back(preset.name);
  const auto set_preset = [this](const std::string& name) -> Result<void> {
    const Result<Settings> config = preset_config(name);
    if (!config) return config.error();
    preset_ = *config;
    return {};
  };
  flags.value("--preset", fmt::to_string(fmt::join(names, "|")), set_preset, "A named set of overrides");
  const auto set_file = [this](const std::string& file) {
    streams_file_ = file;
    return Result<void>();
  };
  flags.value("--streams-properties", "FILE", set_file,
              "A Streams application's file, whose topic.* settings beat the preset");
}

Result<Settings> PresetFlags::under(Settings typed, const Invocation& call) const {
  if (streams_file_) {
    Result<Settings> application = read_streams_properties(*streams_file_, call.custom_keys());
    if (!application) return application.error();
    if (application->empty()) note(*streams_file_ + " has no setting that begins with 'topic.'");
    typed.merge(*application);
  }
  typed.merge(preset_.value_or(Settings()));
  return typed;
}

}  // namespace topicconf::cli
