#include "cli/writer.h"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

#include <fmt/format.h>

#include <topicconf/text.h>
#include <topicconf/units.h>

#include "cli/rollout.h"
#include "common/json.h"

namespace topicconf::cli {
namespace {

using Action = TopicOutcome::Action;

/// `user@host`. It is a courtesy to whoever reads the history, and proves nothing.
std::string default_author() {
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread uses these
  const char* invoker = std::getenv("SUDO_USER");
  const passwd* user = getpwuid(getuid());
  // NOLINTEND(concurrency-mt-unsafe)
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  if (invoker == nullptr && user != nullptr) invoker = user->pw_name;
  return fmt::format("{}@{}", invoker == nullptr ? std::to_string(getuid()) : invoker, host.data());
}

std::string with_gloss(const std::string& key, const std::string& value) {
  const KeySpec* spec = find_builtin_key(key);
  const std::string words = spec == nullptr ? "" : gloss(*spec, value);
  return printable(fmt::format("{}={}{}", key, value, words.empty() ? "" : " (" + words + ")"));
}

void print_diff(const TopicOutcome& outcome) {
  constexpr std::array kVerbs = {"leave", "create", "alter", "delete"};
  print(fmt::format("Would {} topic {}{}", kVerbs.at(static_cast<std::size_t>(outcome.action)), outcome.topic,
                    outcome.action == Action::kUnchanged ? " as it is." : "."));
  if (outcome.overwritten) print("  - " + printable(*outcome.overwritten));
  for (const Difference& step : differences(outcome.config_before, outcome.config_after)) {
    if (step.before) print("  - " + with_gloss(step.key, *step.before));
    if (step.after) print("  + " + with_gloss(step.key, *step.after));
  }
  for (std::size_t i = outcome.assignment_before.size(); i < outcome.assignment_after.size(); ++i) {
    print(fmt::format("  + partition {} on {}", i, fmt::join(outcome.assignment_after[i], ",")));
  }
}

/// The command that restores the old overrides; empty if there is nothing to undo, or no way to type it.
std::string undo_command(const Invocation& call, const TopicOutcome& outcome) {
  if (outcome.action != Action::kAltered || outcome.overwritten) return {};
  const std::vector<Difference> steps = differences(outcome.config_after, outcome.config_before);
  const std::optional<std::vector<std::string>> flags = config_flags(steps);
  const auto is_invalid = [](const Difference& step) {
    const KeySpec* key = find_builtin_key(step.key);
    return key != nullptr && step.after && !normalise_value(*key, *step.after);
  };
  if (steps.empty() || !flags || std::ranges::any_of(steps, is_invalid)) return {};

  std::vector<std::string> words = {"topicconf", "configs", "--alter", "--topic", outcome.topic};
  words.insert(words.end(), flags->begin(), flags->end());
  if (std::ranges::any_of(steps, [](const Difference& step) {
        return step.after && find_builtin_key(step.key) == nullptr;
      })) {
    words.emplace_back("--allow-unknown");
  }
  std::ranges::move(call.connection_words(), std::back_inserter(words));
  return shell_command(words);
}

common::Json to_json(const Invocation& call, const TopicOutcome& outcome) {
  common::Json json = {{"topic", outcome.topic},
                       {"action", to_string(outcome.action)},
                       {"before", outcome.config_before},
                       {"after", outcome.config_after},
                       {"deletes_data", outcome.deletes_data},
                       {"warnings", outcome.warnings}};
  if (outcome.assignment_after != outcome.assignment_before) json["assignment"] = outcome.assignment_after;
  if (outcome.overwritten) json["overwritten"] = *outcome.overwritten;
  if (const std::string undo = undo_command(call, outcome); !undo.empty()) json["undo"] = undo;
  return json;
}

void print_asides(const Invocation& call, const TopicOutcome& outcome, bool written) {
  for (const std::string& warning : outcome.warnings)
    warn(fmt::format("topic {}: {}", outcome.topic, warning));
  if (!written) return;
  if (outcome.overwritten)
    note(fmt::format("the config znode of {} held: {}", outcome.topic, *outcome.overwritten));
  if (const std::string undo = undo_command(call, outcome); !undo.empty()) {
    note((outcome.assignment_after == outcome.assignment_before
              ? "to undo: "
              : "new partitions are for good; to undo the rest: ") +
         undo);
  }
}

}  // namespace

void Writer::declare(Flags& flags) {
  flags.toggle("--dry-run", options_.dry_run, "Show the difference, and write nothing");
  flags.toggle("--wait", wait_, "Return once every agent on the roster has applied it; else exit 3");
  flags.duration("--wait-timeout", wait_timeout_, "How long to wait for them");
  flags.text("--reason", "TEXT", options_.reason, "Why; it is recorded in the change entry");
  flags.text("--author", "NAME", options_.author, "Who; it is recorded too (default: user@host)");
  flags.toggle("--force", options_.force, "Write even what can stop or harm a broker that loads it");
  flags.toggle("--allow-unknown", options_.allow_unknown, "Write even a new key that is not known");
  flags.choice("--entry-format", {"auto", "v1", "quoted"}, entry_format_,
               "The change entry's form: v1 for Kafka 0.9 on, quoted for 0.8");
}

WriteOptions Writer::options() const {
  WriteOptions options = options_;
  options.ensure_announced = wait_;
  if (options.author.empty()) options.author = default_author();
  if (entry_format_ != "auto")
    options.entry_format = entry_format_ == "v1" ? EntryFormat::kV1 : EntryFormat::kQuoted;
  return options;
}

Result<Exit> Writer::present(const Invocation& call, Admin& admin, const WriteReport& report,
                             const ResultLines& lines) const {
  common::Json topics = common::Json::array();
  for (const TopicOutcome& outcome : report.topics) {
    if (call.json()) {
      topics.push_back(to_json(call, outcome));
    } else if (outcome.action != Action::kSkipped) {
      options_.dry_run ? print_diff(outcome) : lines(outcome);
    }
    print_asides(call, outcome, report.written);
  }
  for (const std::string& warning : report.warnings) warn(warning);
  if (std::ranges::any_of(report.topics, &TopicOutcome::assumed_defaults)) note_assumed_defaults();
  if (!report.written && !options_.dry_run && !report.topics.empty())
    note("nothing needed to change, so nothing was written");

  common::Json json = {{"dry_run", options_.dry_run},
                       {"written", report.written},
                       {"topics", topics},
                       {"warnings", report.warnings}};
  Exit exit = Exit::kDone;
  if (wait_ && !options_.dry_run) {
    std::ignore = std::fflush(stdout);
    const Result<Rollout> rollout = admin.wait_for_rollout(report, wait_timeout_);
    explain(rollout);
    json["rollout"] = to_json(rollout);
    if (!rollout || !rollout->complete()) exit = Exit::kNotConfirmed;
  }
  if (call.json()) print(common::to_line(json));
  return exit;
}

Error Writer::redirect(const Error& error, const std::vector<std::string>& commands) {
  return {error.code(), error.cause(), fmt::format("run this instead: {}", fmt::join(commands, " && "))};
}

}  // namespace topicconf::cli
