#include "cli/output/outcome.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/format.h>

#include <topicconf/text.h>
#include <topicconf/units.h>

#include "cli/command.h"
#include "cli/kafka_syntax.h"

namespace topicconf::cli {
namespace {

/// For `topics`, which all changed as `outcome` did.
std::string undo_command(const Invocation& call, const TopicOutcome& outcome,
                         const std::vector<std::string>& topics) {
  if (outcome.action != Action::kAltered || outcome.overwritten || outcome.undo.cuts_protected) return {};
  const auto complete = [&](ShellCommand command) {
    if (outcome.undo.force) command.word("--force");
    if (outcome.undo.allow_data_loss) command.word("--allow-data-loss");
    if (outcome.undo.override_policy) command.option("--override-policy", "undo");
    return call.here(command).text();
  };
  // An alter would make an earlier temporary value permanent.
  if (outcome.revert) return complete(ShellCommand("topicconf reverts").option("--now", outcome.topic));
  const std::vector<Difference> steps = differences(outcome.config_after, outcome.config_before);
  ShellCommand command("topicconf configs --alter");
  for (const std::string& topic : topics) command.option("--topic", topic);
  const auto is_invalid = [](const Difference& step) {
    const KeySpec* key = find_builtin_key(step.key);
    return key != nullptr && step.after && !normalise_value(*key, *step.after);
  };
  if (steps.empty() || !add_config_flags(command, steps) || std::ranges::any_of(steps, is_invalid)) return {};

  if (std::ranges::any_of(steps, [](const Difference& step) {
        return step.after && find_builtin_key(step.key) == nullptr;
      })) {
    command.word("--allow-unknown");
  }
  return complete(command);
}

/// The fewest commands for all of them.
std::vector<std::string> undo_commands(const Invocation& call, const std::vector<TopicOutcome>& outcomes) {
  std::map<std::string, std::pair<const TopicOutcome*, std::vector<std::string>>> alike;
  for (const TopicOutcome& outcome : outcomes) {
    // The policy makes its exception for one topic at a time.
    const std::string form =
        undo_command(call, outcome,
                     outcome.undo.override_policy ? std::vector{outcome.topic} : std::vector<std::string>());
    if (form.empty()) continue;
    alike[form].first = &outcome;
    alike[form].second.push_back(outcome.topic);
  }
  std::vector<std::string> commands;
  commands.reserve(alike.size());
  for (const auto& [form, group] : alike) commands.push_back(undo_command(call, *group.first, group.second));
  return commands;
}

}  // namespace

void print_config_diff(const TopicOutcome& outcome) {
  if (outcome.overwritten) print("  - " + printable(*outcome.overwritten));
  for (const Difference& step : differences(outcome.config_before, outcome.config_after)) {
    if (step.before) print("  - " + printable(glossed(step.key, *step.before)));
    if (step.after) print("  + " + printable(glossed(step.key, *step.after)));
  }
}

void print_diff(const TopicOutcome& outcome) {
  constexpr std::array kVerbs = {"leave", "create", "alter", "delete"};
  print(fmt::format("Would {} topic {}{}", kVerbs.at(static_cast<std::size_t>(outcome.action)), outcome.topic,
                    outcome.action == Action::kUnchanged ? " as it is." : "."));
  print_config_diff(outcome);
  for (std::size_t i = outcome.assignment_before.size(); i < outcome.assignment_after.size(); ++i) {
    print(fmt::format("  + partition {} on {}", i, fmt::join(outcome.assignment_after[i], ",")));
  }
}

api::Undo undo_for(const Invocation& call) {
  return [&call](const TopicOutcome& outcome) { return undo_command(call, outcome, {outcome.topic}); };
}

std::string say_how_to_undo(const Invocation& call, const std::vector<TopicOutcome>& outcomes) {
  std::vector<std::string> parts;
  std::set<std::string> limits;
  bool grew = false;
  bool cuts = false;
  bool is_whole = true;
  for (const TopicOutcome& outcome : outcomes) {
    if (!outcome.undo.limit.empty() && limits.insert(outcome.undo.limit).second && limits.size() == 1)
      parts.push_back(outcome.undo.limit);
    grew =
        grew || (outcome.action == Action::kAltered && outcome.assignment_after != outcome.assignment_before);
    if (!undo_command(call, outcome, {}).empty()) {
      cuts = cuts || outcome.undo.allow_data_loss;
    } else if (outcome.config_before != outcome.config_after || outcome.action == Action::kCreated) {
      is_whole = false;
      if (!outcome.config_before.empty())
        parts.push_back(
            fmt::format("the overrides of {} were: {}", outcome.topic, api::to_line(outcome.config_before)));
    }
  }
  if (limits.size() > 1) parts.emplace_back("for the other topics, see `topicconf trash`");
  if (const std::vector<std::string> commands = undo_commands(call, outcomes); !commands.empty()) {
    if (grew) parts.emplace_back("new partitions are for good");
    if (cuts) parts.emplace_back("going back may itself delete data");
    parts.push_back(
        fmt::format("to undo{}: {}", grew || !is_whole ? " the rest" : "", fmt::join(commands, " && ")));
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

std::string say_finding(Problem finding) {
  // What it loses stands beside the change itself.
  if (finding.code == kDataLossRule) {
    finding.cause = "this makes it keep less";
    finding.remedy = "that takes --allow-data-loss, or a yes on a terminal";
  }
  return describe_finding(finding) + (finding.no_worse ? " (as before)" : "");
}

void print_finding(const Problem& finding) {
  const std::string line =
      fmt::format("{}: {}", to_string(severity_of(finding)), printable(say_finding(finding)));
  print(finding.blocks() ? danger(line) : line);
}

}  // namespace topicconf::cli
