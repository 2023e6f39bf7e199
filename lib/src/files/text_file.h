#pragma once

#include <filesystem>
#include <string>

#include <topicconf/result.h>

namespace topicconf::files {

/// What read_text_file makes of the `bytes` of `file`.
Result<std::string> to_text(std::string bytes, const std::filesystem::path& file);

}  // namespace topicconf::files
