// YAML to document trees and back. Only yaml.cpp and yaml_writer.cpp see libyaml.
#pragma once

#include <string>
#include <vector>

#include "base/document.h"

namespace topicconf::manifest {

inline constexpr std::size_t kMaxYamlBytes = std::size_t{64} << 20U;
/// What the aliases of one file may expand to: a value counts one, and one more for each 64 bytes.
inline constexpr std::size_t kMaxAliased = 1'000'000;

/// Leaves out empty documents, and expands aliases and `<<`. It throws document::Refusal. A repeated key is
/// left for Node::check_unique, as it does no harm in a document that is passed over.
std::vector<document::Node> parse_yaml(std::string_view text, std::string_view origin);

/// Text that any reader of YAML might take for something else, such as `no` or `1:2`, is quoted, and so is a
/// key that looks like a number. With `quote_text`, so is every scalar but a literal.
std::string to_yaml(const document::Node& root, bool quote_text = false);

}  // namespace topicconf::manifest
