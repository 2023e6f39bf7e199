#include "cli/writer.h"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

#include <fmt/format.h>

#include "cli/consent.h"
#include "cli/output/outcome.h"
#include "cli/output/reverts.h"
#include "cli/output/rollout.h"

namespace topicconf::cli {
namespace {

/// `user@host`. It is a courtesy to whoever reads the history, and proves nothing.
std::string default_author() {
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread uses these
  const char* invoker = std::getenv("SUDO_USER");
  const passwd* user = getpwuid(getuid());
  // NOLINTEND(concurrency-mt-unsafe)

  if (invoker == nullptr && user != nullptr) invoker = user->pw_name;
  return fmt::format("{}@{}", invoker == nullptr ? std::to_string(getuid()) : invoker, common::host_name());
}

void print_asides(const Invocation& call, const TopicOutcome& outcome, bool written) {
  for (const Problem& problem : outcome.problems)
    warn(fmt::format("topic {}: {}", outcome.topic, problem.message()));
  const DeletionForecast forecast = outcome.forecast.value_or(DeletionForecast());
  for (const std::string& sentence : forecast.sentences)
    note(fmt::format("topic {}: {}", outcome.topic, sentence));
  if (outcome.revert)
    note(fmt::format("topic {}: {}{}", outcome.topic, written ? "" : "if this is written, ",
                     say_when_reverted(*outcome.revert)));
  if (!written) return;
  if (outcome.overwritten)
    note(fmt::format("the config znode of {} held: {}", outcome.topic, *outcome.overwritten));
  std::vector<std::string> parts;
  if (!outcome.undo.limit.empty()) parts.push_back(outcome.undo.limit);
  if (outcome.undo.cuts_protected)
    parts.push_back(fmt::format("going back may delete data of {}, which is protected", outcome.topic));
  const bool grew = outcome.assignment_after != outcome.assignment_before;
  if (const std::string undo = undo_command(call, outcome); !undo.empty()) {
    if (grew) parts.emplace_back("new partitions are for good");
    if (outcome.undo.allow_data_loss) parts.emplace_back("going back may itself delete data");
    parts.push_back((grew ? "to undo the rest: " : "to undo: ") + undo);
  } else if (!outcome.config_before.empty() && outcome.config_before != outcome.config_after) {
    parts.push_back(
        fmt::format("the overrides of {} were: {}", outcome.topic, api::to_line(outcome.config_before)));
  }
  if (!parts.empty()) note(fmt::to_string(fmt::join(parts, "; ")));
}

/// Returns how many of them keep less.
std::size_t show_losses(const Invocation& call, const std::vector<TopicOutcome>& changes) {
  std::size_t losing = 0;
  for (const TopicOutcome& change : changes) {
    if (change.action == Action::kMarkedForDeletion)
      warn(fmt::format("topic {}: this deletes it, with all its data", change.topic));
    print_asides(call, change, false);
    if (change.deletes_data || change.revert) ++losing;
  }
  if (std::ranges::any_of(changes, &TopicOutcome::assumed_defaults)) note_assumed_defaults();
  return std::max<std::size_t>(losing, 1);
}

}  // namespace

void Writer::declare(Flags& flags) {
  declare_waiting(flags);
  declare_entry(flags);
  declare_checks(flags);
}

void Writer::declare_waiting(Flags& flags) {
  flags.toggle("--wait", wait_, "Return once every agent on the roster has applied it; else exit 3");
  flags.toggle("--wait-brokers", wait_brokers_, "The same, and every registered broker must confirm it");
  flags.duration("--wait-timeout", wait_timeout_, "How long to wait for them");
}

void Writer::declare_checks(Flags& flags) {
  flags.toggle("--force", options_.force, "Write even what may stop or harm a broker, or fail producers");
  flags.toggle("--allow-unknown", options_.allow_unknown, "Write even a new key that is not known");
  flags.toggle("--allow-data-loss", options_.allow_data_loss,
               "Make topics keep less without asking; required without a terminal");
  call_.declare_policy(flags);
  const auto set_override = [this](const std::string& reason) -> Result<void> {
    if (reason.find_first_not_of(" \t") == std::string::npos)
      return Error(ErrorCode::kInvalidArgument, "the reason is empty", "say why");
    options_.override_policy = reason;
    return {};
  };
  flags.value("--override-policy", "REASON", set_override,
              "Write even what the policy forbids; the reason is recorded");
}

void Writer::declare_signature(Flags& flags) {
  flags.toggle("--dry-run", options_.dry_run, "Show the difference, and write nothing");
  flags.text("--reason", "TEXT", options_.reason, "Why; it is recorded in the history");
  flags.text("--author", "NAME", options_.author, "Who; it is recorded too (default: user@host)");
}

void Writer::declare_entry(Flags& flags) {
  declare_signature(flags);
  flags.choice("--entry-format", {"auto", "v1", "quoted"}, entry_format_,
               "The change entry's form: v1 for Kafka 0.9 on, quoted for 0.8");
}

WriteOptions Writer::options() const {
  WriteOptions options = options_;
  options.ensure_announced = wait_ || wait_brokers_;
  options.policy = call_.local_policy();
  if (options.author.empty()) options.author = default_author();
  if (entry_format_ != "auto")
    options.entry_format = entry_format_ == "v1" ? EntryFormat::kV1 : EntryFormat::kQuoted;
  return options;
}

Result<WriteReport> Writer::write(WriteOptions options, const Attempt& attempt) const {
  Result<WriteReport> report = attempt(options);
  if (report || report.error().code() != ErrorCode::kPolicyViolation || options.allow_data_loss)
    return report;
  WriteOptions trial = options;
  trial.dry_run = trial.allow_data_loss = true;
  const Result<WriteReport> seen = attempt(trial);
  if (!seen) return seen.error();
  const Result<void> agreed =
      ask_to_lose_data(call_, seen->topics, show_losses(call_, seen->topics), options);
  return agreed ? attempt(options) : agreed.error();
}

Result<Exit> Writer::finish(Admin& admin, const Result<WriteReport>& report, const ResultLines& lines,
                            const Sequel& sequel) const {
  call_.name_cluster();
  if (!report) return report.error();
  for (const TopicOutcome& outcome : report->topics) {
    if (!call_.json() && outcome.action != Action::kSkipped)
      options_.dry_run ? print_diff(outcome) : lines(outcome);
    print_asides(call_, outcome, report->written);
  }
  for (const Problem& finding : report->findings) report_finding(finding);
  for (const std::string& warning : report->warnings) warn(warning);
  if (std::ranges::any_of(report->topics, &TopicOutcome::assumed_defaults)) note_assumed_defaults();
  if (!report->written && !options_.dry_run && !report->topics.empty())
    note("nothing needed to change, so nothing was written");

  api::Json json = call_.json() ? api::write_json(*report, options_.dry_run, undo_for(call_)) : api::Json();
  const Exit ended = sequel ? sequel(*report, json) : Exit::kDone;
  const Exit exit = std::max(ended, wait(admin, *report, json));
  if (call_.json()) call_.print_write(json);
  return exit;
}

Exit Writer::wait(Admin& admin, const WriteReport& report, api::Json& json) const {
  if (!(wait_ || wait_brokers_) || options_.dry_run) return Exit::kDone;
  std::ignore = std::fflush(stdout);
  const Result<Rollout> rollout = wait_brokers_ ? admin.wait_for_brokers(report, wait_timeout_)
                                                : admin.wait_for_rollout(report, wait_timeout_);
  explain(rollout, wait_brokers_);
  json.update(api::rollout_json(rollout));
  return rollout && (wait_brokers_ ? rollout->complete_on_brokers() : rollout->complete())
             ? Exit::kDone
             : Exit::kNotConfirmed;
}

Error Writer::redirect(const Error& error, const std::vector<std::string>& commands) {
  return {
      error.code(), error.cause(),
      fmt::format("nothing checks what Kafka's tools delete, so be sure of that, and run this instead: {}",
                  fmt::join(commands, " && "))};
}

}  // namespace topicconf::cli
