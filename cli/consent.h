// What the commands that make many changes share: asking first, and showing progress.
#pragma once

#include <string_view>

#include <topicconf/apply.h>
#include <topicconf/result.h>

namespace topicconf::cli {

/// Succeeds with `yes`, or if a person at a terminal agrees.
Result<void> get_consent(std::string_view question, bool yes);

/// Notes each batch, unless the first is all there is.
Progress show_progress();

}  // namespace topicconf::cli
