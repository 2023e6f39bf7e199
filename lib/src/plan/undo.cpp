#include "plan/undo.h"

#include <algorithm>

#include <fmt/core.h>

#include <topicconf/units.h>

#include "base/shell.h"
#include "judge/consequences.h"
#include "judge/losses.h"
#include "plan/config.h"

namespace topicconf::plan {
namespace {

std::string say_until_when(const TopicOutcome& change) {
  const DeletionForecast forecast = change.forecast.value_or(DeletionForecast());
  std::optional<std::chrono::milliseconds> soonest;
  for (const DeletionForecast::Broker& part : forecast.brokers) {
    if (part.within) soonest = std::min(*part.within / part.checks, soonest.value_or(*part.within));
  }
  const auto has = [&](const char* code) {
    return std::ranges::count(change.problems, code, &Problem::code) > 0;
  };
  if (has(judge::kRetentionCut) || soonest)
    return "the brokers' next retention check, which may come at once and comes " +
           (soonest ? "within " + format_duration(*soonest) : "every 5m by default");
  if (has(judge::kUncleanElection)) return "a replica that is behind becomes leader";
  return "the brokers next clean its logs, which may be at once";
}

/// What the trash adds to an undo. Empty unless some broker is known to hold what goes.
std::string say_what_is_held(const ClusterView& view, const TopicOutcome& change) {
  const DeletionForecast forecast = change.forecast.value_or(DeletionForecast());
  if (std::ranges::none_of(forecast.brokers, [](const auto& part) { return part.held_for.has_value(); }))
    return "";
  const bool is_deletion = change.action == TopicOutcome::Action::kMarkedForDeletion;
  const bool compacts =
      std::ranges::count(forecast.brokers, "compaction", &DeletionForecast::Broker::why) > 0 && !is_deletion;
  ShellCommand restore("topicconf restore");
  restore.option("--topic", change.topic);
  if (compacts) restore.option("--from", "cut").option("--as", change.topic + "-restored");
  const std::optional<std::chrono::milliseconds> keep = forecast.held_for();
  std::string what =
      compacts ? "the deleted records as a new topic" : "the deleted records, once the config is back";
  if (is_deletion) what = "the topic with its records";
  return fmt::format("{}, {} returns {}, unless you free their space with {}",
                     keep ? "for " + format_duration(*keep) : "from the brokers whose trash holds them",
                     view.site.cite(restore), what,
                     view.site.cite(ShellCommand("topicconf trash --empty").option("--topic", change.topic)));
}

std::string say_limit(const ClusterView& view, const TopicOutcome& change) {
  // No trash holds what an election truncates.
  const bool elects = std::ranges::count(change.problems, judge::kUncleanElection, &Problem::code) > 0;
  if (std::string held = say_what_is_held(view, change); !held.empty())
    return elects ? held + "; none comes back that an unclean election loses" : held;
  const bool is_known = (change.forecast && change.forecast->unmeasured.empty()) || elects;
  const char* doubt = is_known ? "" : "unless a guard's trash holds the records, ";
  if (change.action == TopicOutcome::Action::kMarkedForDeletion)
    return fmt::format(
        "{}a deletion cannot be undone: no record comes back, only a config that an agent remembers", doubt);
  return fmt::format("{}an undo brings back the config but no deleted record, so it saves them only until {}",
                     doubt, say_until_when(change));
}

UndoTerms find_undo_terms(const ClusterView& view, const TopicOutcome& change) {
  if (change.action == TopicOutcome::Action::kMarkedForDeletion) return {.limit = say_limit(view, change)};
  UndoTerms terms;
  if (change.action != TopicOutcome::Action::kAltered) return terms;
  if (change.deletes_data) terms.limit = say_limit(view, change);
  if (change.config_before == change.config_after) return terms;

  TopicEdit edit{.name = change.topic};
  for (const Difference& step : differences(change.config_after, change.config_before))
    step.after ? void(edit.set.emplace(step.key, *step.after)) : edit.remove.push_back(step.key);
  const Revert revert = change.revert.value_or(Revert());
  for (const Revert::Key& key : revert.keys) {
    std::erase(edit.remove, key.name);
    key.original ? void(edit.set[key.name] = *key.original) : edit.remove.push_back(key.name);
  }
  WriteOptions options{.is_rollback = change.revert.has_value(), .allow_unknown = true};
  TopicOutcome back;
  const auto plan_back = [&] {
    back = {change.topic, change.action,           change.config_after,
            {},           change.assignment_after, change.assignment_after};
    return plan_config(view, options, edit, change.config_after,
                       static_cast<std::size_t>(judge::fewest_replicas(change.assignment_after).value_or(0)),
                       back);
  };
  options.force = !plan_back();
  if (options.force && !plan_back()) return terms;
  terms.force = options.force;
  for (const Problem& finding : judge::judge_changes(view, {options}, {back})) {
    if (finding.code == kDataLossRule) {
      terms.allow_data_loss = true;
    } else if (finding.blocks() && (finding.deletes_data || !change.revert)) {
      terms.override_policy = true;
    }
  }
  terms.cuts_protected =
      terms.override_policy && view.cluster_policy().protects(change.topic) &&
      !judge::find_losses(view, view.cluster_policy(), back, judge::GoingBack::kByHand).empty();
  return terms;
}

}  // namespace

void add_undo_terms(const ClusterView& view, std::vector<TopicOutcome>& outcomes) {
  for (TopicOutcome& outcome : outcomes) outcome.undo = find_undo_terms(view, outcome);
}

}  // namespace topicconf::plan
