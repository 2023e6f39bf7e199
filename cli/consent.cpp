#include "cli/consent.h"

#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <string>

#include <fmt/format.h>

#include <topicconf/text.h>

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
  show_held_results();
  std::ignore = std::fflush(stdout);
  std::cerr << question << " [y/N] " << std::flush;
  std::string answer;
  std::getline(std::cin, answer);
  if (strcasecmp(answer.c_str(), "y") == 0 || strcasecmp(answer.c_str(), "yes") == 0) return {};
  return Error(ErrorCode::kRefused, "nothing was written, as the answer was not yes");
}

bool can_ask(const Invocation& call) { return !call.json() && isatty(STDIN_FILENO) != 0; }

Result<void> ask_to_lose_data(const Invocation& call, const std::vector<TopicOutcome>& changes,
                              std::size_t losing, WriteOptions& options) {
  const std::string topics = counted(losing, "topic");
  if (options.dry_run || !can_ask(call))
    return Error(
        ErrorCode::kPolicyViolation,
        fmt::format("nothing was written, as this may make {} keep less, which needs consent", topics),
        "if that is meant, add --allow-data-loss");
  const bool is_held = std::ranges::all_of(changes, [](const TopicOutcome& change) {
    return !change.deletes_data || (change.forecast && change.forecast->held_for());
  });
  const bool is_for_good = !is_held || std::ranges::none_of(changes, &TopicOutcome::deletes_data);
  const std::string question = fmt::format("Let {} of {} lose records{}?", topics,
                                           printable(call.cluster().name()), is_for_good ? " for good" : "");
  if (Result<void> agreed = get_consent(call, question, false); !agreed) return agreed;
  for (const TopicOutcome& change : changes) options.agreed[change.topic] = change.problems;
  return {};
}

Result<void> agree_to_plan(const Invocation& call, const ApplyPlan& plan, std::string_view question,
                           WriteOptions& options) {
  std::vector<Problem> rules = plan.findings;
  const std::size_t losing =
      std::erase_if(rules, [](const Problem& finding) { return finding.code == kDataLossRule; });
  if (Result<void> allowed = check_findings(rules, !options.override_policy.empty()); !allowed)
    return allowed;
  if (losing > 0) return ask_to_lose_data(call, plan.changes, losing, options);
  return get_consent(call, question, question.empty() || options.dry_run);
}

Progress show_progress(bool dry_run) {
  return [dry_run, batched = false](std::size_t done, std::size_t total) mutable {
    batched = batched || done < total;
    if (batched) note(fmt::format("{} of {} topics {}", done, total, dry_run ? "checked" : "done"));
  };
}

Progress show_progress(bool dry_run, api::Json& json) {
  return [dry_run, &json, show = show_progress(dry_run)](std::size_t done, std::size_t total) {
    json.set("written", !dry_run);
    show(done, total);
  };
}

void accept_with_it(Admin& admin, const CutChoice& choice) {
  if (const Result<RecentCuts> accepted = admin.accept_cuts(choice); !accepted)
    warn("the agents may go on reporting the cut, until `topicconf accept`: " + accepted.error().cause());
}

}  // namespace topicconf::cli
