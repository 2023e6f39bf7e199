#include "plan/config.h"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include <fmt/format.h>

#include <topicconf/units.h>

#include "base/text.h"
#include "judge/consequences.h"
#include "judge/hazards.h"
#include "model/image.h"
#include "model/input.h"
#include "plan/plan.h"

namespace topicconf::plan {
namespace {

Error unknown_key(const model::Catalogue& catalogue, const std::string& name, std::string_view last_resort) {
  return {ErrorCode::kInvalidArgument, fmt::format("{} is not a topic config key", quote(name)),
          catalogue.suggestion(name).value_or(std::string(last_resort))};
}

/// A value that 3.9 refuses passes only if every broker is known to load it.
Result<std::string> normalise_for(const model::Catalogue& catalogue, const KeySpec& key,
                                  const std::string& typed, TopicOutcome& outcome) {
  std::vector<std::string> remarks;
  Result<std::string> value = model::normalise_input(key, typed, remarks);
  for (std::string& remark : remarks) judge::warn(outcome, "respelled", std::move(remark));
  const std::optional<ClusterReleases>& releases = catalogue.releases();
  Result<std::string> once_valid = value ? value : model::normalise_for_any_release(key, typed);
  if (value || !once_valid || !releases) return value;
  const std::optional<Problem> problem = model::find_release_problem(key, *once_valid, *releases);
  if (!problem) return once_valid;
  return problem->code == model::hazard::kDoubtful
             ? Error(ErrorCode::kRefused, problem->cause, problem->remedy)
             : value.error();
}

Result<void> set_key(const model::Catalogue& catalogue, const std::string& name, const std::string& text,
                     bool allow_unknown, TopicOutcome& outcome) {
  const std::optional<std::size_t> index = catalogue.find(name);
  if (!index && !allow_unknown && !outcome.config_before.contains(name) && vendor_of_key(name).empty()) {
    const Error error = unknown_key(catalogue, name, "check its spelling");
    return Error(error.code(), error.cause(), error.remedy() + " (--allow-unknown stores it anyway)");
  }
  if (name.empty() || !is_utf8(name))
    return unknown_key(catalogue, name, "a key must be UTF-8, and not empty");
  Result<std::string> value =
      normalise_for(catalogue, index ? catalogue.key(*index) : KeySpec(), text, outcome);
  if (!value) return value.error().at(index ? name : quote(name));
  outcome.config_after.insert_or_assign(name, std::move(*value));
  return {};
}

/// The error tells of every bad key.
Result<void> set_keys(const model::Catalogue& catalogue, const Settings& typed, bool allow_unknown,
                      TopicOutcome& outcome) {
  Result<void> all = model::check_key_count(typed.size());
  if (!all) return all;
  for (const auto& [name, text] : typed) {
    const Result<void> done = set_key(catalogue, name, text, allow_unknown, outcome);
    if (!done)
      all = all ? done
                : Error(all.error().code(), all.error().message() + ". Also, " + done.error().cause(),
                        done.error().remedy());
  }
  return all;
}

Result<void> remove_keys(const model::Catalogue& catalogue, const TopicEdit& edit, TopicOutcome& outcome) {
  for (const std::string& name : edit.remove) {
    outcome.config_after.erase(name);
    if (outcome.config_before.contains(name)) continue;
    if (!catalogue.find(name)) return unknown_key(catalogue, name, "check its spelling");
    if (edit.remove_must_exist) {
      return Error(ErrorCode::kNotFound, fmt::format("{} is not set, so it cannot be deleted", name),
                   "leave it out");
    }
  }
  return {};
}

/// Keys that the edit did not touch are kept as they are, but a bad value is never written again.
Result<void> check_whole(const model::Catalogue& catalogue, TopicOutcome& outcome) {
  if (Result<void> few = model::check_key_count(outcome.config_after.size()); !few) return few;
  for (const auto& [name, text] : outcome.config_after) {
    const std::optional<std::size_t> index = catalogue.find(name);
    if ((!index || catalogue.key(*index).since.empty()) && vendor_of_key(name).empty()) {
      judge::warn(
          outcome, "unknown-key",
          fmt::format("{} is unknown to Kafka: brokers ignore it, and Kafka's own tools refuse to alter a "
                      "topic that holds it",
                      quote(name)));
    }
    if (!index || !catalogue.is_in_use(*index)) continue;
    // A new value that only an old broker refuses is a hazard, which --force can overrule.
    const Result<model::Value> value = model::parse_value(catalogue.key(*index), text);
    if (!value && !catalogue.parse(*index, text)) {
      return Error(ErrorCode::kBadData, fmt::format("the stored {}: {}", name, value.error().cause()),
                   "set or delete that key in the same command");
    }
    if (model::breaks_throttle_handler(catalogue.key(*index), text) &&
        outcome.config_after != outcome.config_before) {
      return Error(
          ErrorCode::kBadData,
          fmt::format("the stored {}, {}, is one that a broker cannot parse, so it may not apply this "
                      "change, and fails at its next start",
                      name, quote(text)),
          "set that key again in the same command, which tidies it");
    }
  }
  return {};
}

/// For a new time that is odd as milliseconds, and whole days or hours as seconds.
void warn_of_seconds(TopicOutcome& outcome) {
  using namespace std::chrono_literals;
  for (const Difference& step : differences(outcome.config_before, outcome.config_after)) {
    const KeySpec* key = find_builtin_key(step.key);
    const std::int32_t number = to_integer<std::int32_t>(step.after.value_or("")).value_or(0);
    if (key == nullptr || key->unit != Unit::kMilliseconds || number <= 0) continue;
    const std::chrono::milliseconds given(number);
    const std::chrono::seconds meant(number);
    if ((meant % 24h != 0s || given % 1min == 0s) && (meant % 1h != 0s || given % 1s == 0s)) continue;
    judge::warn(outcome, "seconds",
                fmt::format("{}={} is {}, as it counts milliseconds; did you mean {}?", step.key, number,
                            format_duration(given), format_duration(meant)));
  }
}

Error unless_forced(const std::string& cause, const std::string& remedy) {
  return {ErrorCode::kRefused, cause, remedy + ", or write it anyway with --force"};
}

Result<void> check_vendor_keys(const WriteOptions& options, TopicOutcome& outcome) {
  for (Problem& effect : judge::find_vendor_effects(outcome.config_before, outcome.config_after)) {
    if (!effect.deletes_data && !options.force && !options.is_rollback)
      return unless_forced(effect.cause, "set it with their own tools");
    judge::warn(outcome, std::move(effect));
  }
  return {};
}

/// A hazard that the topic has already does not block a change that leaves it as it is. Nor does mere doubt
/// block the way back to a config that the brokers have run.
Result<void> check_hazards(const TopicSnapshot& before, const TopicSnapshot& after,
                           const judge::BrokerFacts& around, const WriteOptions& options,
                           TopicOutcome& outcome) {
  const std::vector<Problem> old_hazards = judge::find_hazards(before, around);
  std::vector<Problem> hazards = judge::find_hazards(after, around);
  // A snapshot leaves out the values that a broker is sure to refuse.
  Settings refused = outcome.config_after;
  for (const auto& [name, text] : after.overrides()) refused.erase(name);
  std::ranges::move(model::find_release_problems(refused, around.releases), std::back_inserter(hazards));
  std::ranges::move(judge::find_hazards(before, after, around), std::back_inserter(hazards));
  for (const Problem& hazard : hazards) {
    if (hazard.code == judge::kInvalid)
      return Error(ErrorCode::kInvalidArgument, hazard.cause, hazard.remedy);
    const bool harms =
        hazard.level >= Problem::Level::kSerious || (hazard.code == judge::kDoubtful && !options.is_rollback);
    if (harms && std::ranges::none_of(old_hazards, std::bind_front(&Problem::is_same, hazard)) &&
        !options.force)
      return unless_forced(hazard.cause, hazard.remedy);
    judge::warn(outcome, hazard);
  }
  return {};
}

}  // namespace

Result<void> plan_config(const ClusterView& view, const WriteOptions& options, const TopicEdit& edit,
                         const std::optional<Settings>& in_force, std::size_t replicas,
                         TopicOutcome& outcome) {
  const model::Catalogue& catalogue = view.catalogue();
  outcome.config_after = edit.replace ? Settings() : outcome.config_before;
  if (Result<void> done = set_keys(catalogue, edit.set, options.allow_unknown, outcome); !done) return done;
  if (Result<void> done = remove_keys(catalogue, edit, outcome); !done) return done;
  if (Result<void> done = check_whole(catalogue, outcome); !done) return done;
  if (Result<void> done = check_vendor_keys(options, outcome); !done) return done;

  const bool is_new = outcome.action == TopicOutcome::Action::kCreated;
  const TopicSnapshot before =
      model::layered(edit.name, in_force.value_or(Settings()), !is_new, view.defaults);
  const TopicSnapshot after = model::layered(edit.name, outcome.config_after, true, view.defaults);
  if (Result<void> done = check_hazards(before, after, view.facts(), options, outcome); !done) return done;
  for (Problem& consequence : judge::forecast_on_brokers(view, in_force, !is_new, replicas, outcome)) {
    if (consequence.code == judge::kTooFewReplicas && !options.force && !options.is_rollback)
      return unless_forced(consequence.cause, "set a lower min.insync.replicas, or give it more replicas");
    judge::warn(outcome, std::move(consequence));
  }
  if (!options.is_rollback) warn_of_seconds(outcome);
  return {};
}

}  // namespace topicconf::plan
