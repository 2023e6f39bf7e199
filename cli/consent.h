// What the commands that write share: asking first, and showing progress.
#pragma once

#include <string_view>

#include <topicconf/apply.h>
#include <topicconf/result.h>

#include "cli/invocation.h"

namespace topicconf::cli {

/// Succeeds with `yes`, or if a person at a terminal agrees to the plan that was printed.
Result<void> get_consent(const Invocation& call, std::string_view question, bool yes);

/// Whether a person is at a terminal.
bool can_ask(const Invocation& call);

/// For changes that keep less, once they have been shown; --yes is no answer to this. If a person agrees,
/// `options` gain consent to these changes, and to no others. `losing` is how many of them need it.
Result<void> ask_to_lose_data(const Invocation& call, const std::vector<TopicOutcome>& changes,
                              std::size_t losing, WriteOptions& options);

/// For a plan that was printed. It fails if the policy forbids it. It asks about lost data, or else
/// `question`, unless that is empty.
Result<void> agree_to_plan(const Invocation& call, const ApplyPlan& plan, std::string_view question,
                           WriteOptions& options);

/// Notes each batch, unless the first is all there is.
Progress show_progress(bool dry_run);
/// It also sets `written` in `json`, which is printed even if a later batch fails.
Progress show_progress(bool dry_run, api::Json& json);

/// For a command that gives up those topics' records, and so accepts any cut that took them.
void accept_with_it(Admin& admin, const CutChoice& choice);

}  // namespace topicconf::cli
