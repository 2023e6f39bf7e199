#pragma once

#include <string>

#include <topicconf/credentials.h>

namespace topicconf::files {

/// As SaslLogin::find_in_jaas, but for text whose variables are filled in. `origin` is for errors.
Result<std::optional<SaslLogin>> parse_jaas(std::string_view text, const std::string& origin);

}  // namespace topicconf::files
