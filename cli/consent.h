// What the commands that make many changes share: asking first, and showing progress.
#pragma once

#include <string_view>

#include <topicconf/apply.h>
#include <topicconf/result.h>

#include "cli/invocation.h"

namespace topicconf::cli {

/// Succeeds with `yes`, or if a person at a terminal agrees to the plan that was printed.
Result<void> get_consent(const Invocation& call, std::string_view question, bool yes);

/// Notes each batch, unless the first is all there is.
Progress show_progress(bool dry_run);

}  // namespace topicconf::cli
