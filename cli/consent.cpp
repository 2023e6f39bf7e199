#include "cli/consent.h"

#include <strings.h>
#include <unistd.h>

#include <iostream>
#include <string>

#include <fmt/format.h>

#include "cli/command.h"

namespace topicconf::cli {

Result<void> get_consent(const Invocation& call, std::string_view question, bool yes) {
  if (yes) return {};
  if (call.json())
    return Error(ErrorCode::kRefused, "nothing was written, as --output json asks no questions",
                 "look at a --dry-run, and add --yes");
  if (isatty(STDIN_FILENO) == 0)
    return Error(ErrorCode::kRefused, "nothing was written, as there is no terminal to ask on",
                 "look at the plan, and add --yes");
  std::ignore = std::fflush(stdout);
  std::cerr << question << " [y/N] " << std::flush;
  std::string answer;
  std::getline(std::cin, answer);
  if (strcasecmp(answer.c_str(), "y") == 0 || strcasecmp(answer.c_str(), "yes") == 0) return {};
  return Error(ErrorCode::kRefused, "nothing was written, as the answer was not yes");
}

Progress show_progress(bool dry_run) {
  return [dry_run, batched = false](std::size_t done, std::size_t total) mutable {
    batched = batched || done < total;
    if (batched) note(fmt::format("{} of {} topics {}", done, total, dry_run ? "checked" : "done"));
  };
}

}  // namespace topicconf::cli
