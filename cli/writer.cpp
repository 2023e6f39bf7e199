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

}  // namespace

void Writer::declare(Flags& flags) {
  declare_entry(flags);
  declare_waiting(flags);
  declare_checks(flags);
}

void Writer::declare_waiting(Flags& flags) {
  flags.section("Waiting for the brokers");
  flags.toggle("--wait", wait_, "Return once every agent on the roster has applied it; else exit 3");
  flags.toggle("--wait-brokers", wait_brokers_, "The same, and every registered broker must confirm it");
  flags.duration("--wait-timeout", wait_timeout_, "How long to wait for them");
}

void Writer::declare_checks(Flags& flags) {
  flags.section("Consent and exceptions");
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
  flags.section("The write");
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
  remarks_.show_losses(seen->topics);
  if (std::ranges::any_of(seen->topics, &TopicOutcome::assumed_defaults)) note_assumed_defaults();
  const auto losing = std::ranges::count_if(
      seen->topics, [](const TopicOutcome& change) { return change.deletes_data || change.revert; });
  const Result<void> agreed = ask_to_lose_data(
      call_, seen->topics, std::max<std::size_t>(static_cast<std::size_t>(losing), 1), options);
  return agreed ? attempt(options) : agreed.error();
}

Result<Exit> Writer::finish(Admin& admin, const Result<WriteReport>& report, const ResultLines& lines,
                            const Sequel& sequel) const {
  if (!report) {
    call_.name_cluster();
    return report.error();
  }
  call_.begin_write();
  for (const TopicOutcome& outcome : report->topics) {
    if (!call_.json() && outcome.action != Action::kSkipped)
      options_.dry_run ? print_diff(outcome) : lines(outcome);
  }
  remarks_.show(*report);
  for (const std::string& warning : report->warnings) warn(warning);
  if (std::ranges::any_of(report->topics, &TopicOutcome::assumed_defaults)) note_assumed_defaults();
  const bool was_idle = !report->written && !options_.dry_run && !report->topics.empty();
  const std::string undo = report->written ? say_how_to_undo(call_, report->topics) : "";
  call_.name_cluster(was_idle ? "nothing needed to change, so nothing was written" : undo);

  api::Json json = call_.json() ? api::write_json(*report, options_.dry_run, undo_for(call_)) : api::Json();
  const Exit ended = sequel ? sequel(*report, json) : Exit::kDone;
  const Exit exit = std::max(ended, wait(admin, *report, json));
  if (call_.json()) call_.print_write(json);
  return exit;
}

Exit Writer::wait(Admin& admin, const WriteReport& report, api::Json& json) const {
  if (!(wait_ || wait_brokers_) || options_.dry_run) return Exit::kDone;
  std::ignore = std::fflush(stdout);
  const auto wait_for = [&](std::chrono::milliseconds time) {
    return wait_brokers_ ? admin.wait_for_brokers(report, time) : admin.wait_for_rollout(report, time);
  };
  const auto is_confirmed = [this](const Result<Rollout>& seen) {
    return seen && (wait_brokers_ ? seen->complete_on_brokers() : seen->complete());
  };
  constexpr std::chrono::milliseconds kUnremarkable = std::chrono::seconds(1);
  Result<Rollout> rollout = wait_for(std::min(wait_timeout_, kUnremarkable));
  if (wait_timeout_ > kUnremarkable && !is_confirmed(rollout)) {
    if (rollout) name_the_awaited(*rollout, wait_brokers_, wait_timeout_);
    rollout = wait_for(wait_timeout_ - kUnremarkable);
  }
  explain(rollout, wait_brokers_);
  json.update(api::rollout_json(rollout));
  return is_confirmed(rollout) ? Exit::kDone : Exit::kNotConfirmed;
}

Error Writer::redirect(const Error& error, const std::vector<std::string>& commands) {
  return {
      error.code(), error.cause(),
      fmt::format("nothing checks what Kafka's tools delete, so be sure of that, and run this instead: {}",
                  fmt::join(commands, " && "))};
}

}  // namespace topicconf::cli
