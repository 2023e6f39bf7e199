// YAML to document trees and back. yaml.cpp is the only file that sees yaml-cpp.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/document.h"

namespace topicconf::manifest {

inline constexpr std::size_t kMaxYamlBytes = std::size_t{64} << 20U;
/// What the aliases of one file may expand to: a value counts one, and one more for each 64 bytes.
inline constexpr std::size_t kMaxAliased = 1'000'000;

/// Leaves out empty documents, and expands aliases and `<<`. Both throw document::Refusal.
std::vector<document::Node> parse_yaml(std::string_view text, std::string_view origin);
std::vector<document::Node> read_yaml(const std::filesystem::path& file);

/// With `quote_text`, every scalar but a literal is quoted, for readers that would take `1e3` or `no` for
/// something other than text.
std::string to_yaml(const document::Node& root, bool quote_text = false);

}  // namespace topicconf::manifest
