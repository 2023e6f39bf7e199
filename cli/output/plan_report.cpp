#include "cli/output/plan_report.h"

#include <algorithm>

#include <fmt/format.h>

#include <topicconf/text.h>

#include "cli/command.h"
#include "cli/output/outcome.h"
#include "cli/output/remarks.h"

namespace topicconf::cli {
namespace {

void print_change(const TopicOutcome& change) {
  const Assignment& after = change.assignment_after;
  std::string_view mark = change.deletes_data ? "  DELETES DATA" : "";
  if (change.may_delete_data) mark = "  MAY DELETE DATA";
  if (change.action == Action::kCreated) {
    print(fmt::format("+ {}: create, with {} of {}{}", change.topic, counted(after.size(), "partition"),
                      counted(after.front().size(), "replica"), danger(mark)));
  } else {
    print(fmt::format("~ {}{}", change.topic, danger(mark)));
    if (after.size() != change.assignment_before.size())
      print(fmt::format("  partitions: {} → {}", change.assignment_before.size(), after.size()));
  }
  print_config_diff(change);
  for (const Problem& problem : change.problems) print("  ! " + printable(problem.message()));
  if (!change.forecast) return;
  for (const std::string& sentence : change.forecast->sentences) print("    " + printable(sentence));
}

/// A long list is cut short; the JSON has it whole.
void print_some(const std::string& heading, const std::vector<std::string>& items) {
  constexpr std::size_t kMostShown = 50;
  if (items.empty()) return;
  print(heading);
  for (const std::string& item : std::span(items).first(std::min(items.size(), kMostShown)))
    print("  " + printable(item));
  if (items.size() > kMostShown)
    print(fmt::format("  and {} more, which --output json lists", items.size() - kMostShown));
}

void print_plan(const ClusterInfo& cluster, const ApplyPlan& plan) {
  std::ranges::for_each(plan.changes, print_change);
  if (!plan.changes.empty()) print("");
  std::ranges::for_each(plan.findings, print_finding);
  print_some("Differences that apply leaves:", plan.unmet);

  std::vector<std::string> keys;
  keys.reserve(plan.undeclared_keys.size());
  for (const auto& [topic, names] : plan.undeclared_keys)
    keys.push_back(fmt::format("{}: {}", topic, fmt::join(names, ", ")));
  print_some("Overrides that are not declared, and stay unless you give --prune-keys:", keys);
  if (const std::size_t others = plan.undeclared_topics.size(); others > 0)
    print(fmt::format("Not declared, and left alone: {}, which --output json lists.",
                      counted(others, "topic")));
  print(printable("For " + cluster.name() + ":"));

  const auto creates = std::ranges::count(plan.changes, Action::kCreated, &TopicOutcome::action);
  const auto perhaps = std::ranges::count(plan.changes, true, &TopicOutcome::may_delete_data);
  const auto deleting = std::ranges::count(plan.changes, true, &TopicOutcome::deletes_data) - perhaps;
  print(fmt::format("Plan: {} to create, {} to alter, {} unchanged{}{}.", creates,
                    std::ssize(plan.changes) - creates, plan.unchanged,
                    deleting > 0 ? fmt::format("; {} deleting data", deleting) : "",
                    perhaps > 0 ? fmt::format("; {} that may delete data", perhaps) : ""));
}

}  // namespace

void show_plan(const Invocation& call, const ApplyPlan& plan) {
  call.json() ? call.name_cluster() : print_plan(call.cluster(), plan);
  if (holds_results() && !call.json()) {
    Remarks().show({.topics = plan.changes});
    for (const Problem& finding : plan.findings) {
      if (severity_of(finding) > Severity::kAdvice) warn(say_finding(finding));
    }
  }
  std::ranges::for_each(plan.warnings, warn);
  if (std::ranges::any_of(plan.changes, &TopicOutcome::assumed_defaults)) note_assumed_defaults();
}

void report_applied(const Invocation& call, const ApplyPlan& plan, const WriteReport& report) {
  constexpr std::size_t kMostInOneLine = 20;
  if (report.written && !call.json() && !plan.changes.empty())
    call.name_cluster(
        plan.changes.size() <= kMostInOneLine
            ? say_how_to_undo(call, plan.changes)
            : "the plan shows the old values, and `topicconf history` keeps them where an agent runs");
  std::ranges::for_each(report.warnings, warn);
  std::map<std::string, std::vector<std::string>> topics_by_warning;
  for (const TopicOutcome& outcome : report.topics) {
    if (outcome.action == Action::kUnchanged && !outcome.problems.empty())
      topics_by_warning[outcome.problems.back().message()].push_back(outcome.topic);
  }
  for (const auto& [warning, topics] : topics_by_warning)
    warn(fmt::format("topic {}{}: {}", topics.front(),
                     topics.size() > 1 ? fmt::format(", like {} more", topics.size() - 1) : "", warning));
}

Result<void> check_obstacles(const ApplyPlan& plan) {
  if (plan.obstacles.empty()) return {};
  std::ranges::for_each(plan.obstacles, report_error);
  return Error(ErrorCode::kRefused, counted(plan.obstacles.size(), "topic") + " cannot be made as declared",
               "nothing is written until that is mended");
}

}  // namespace topicconf::cli
