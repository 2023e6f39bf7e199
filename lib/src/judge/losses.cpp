#include "judge/losses.h"

#include <algorithm>
#include <functional>
#include <iterator>

#include <fmt/format.h>

#include "judge/consequences.h"
#include "policy/policy_rules.h"

namespace topicconf::judge {
namespace {

/// Whether the topic holds state, and these overrides are all that it needs to keep that.
bool keeps_state(const Policy& policy, const std::string& topic, const Settings& overrides) {
  const policy::StateTopics* state = policy::find_state_topic(policy.rules(), topic);
  return state != nullptr && std::ranges::includes(overrides, state->config);
}

/// What the opposite of `change` deletes, on defaults that are known or assumed.
TopicOutcome find_cuts_reversed(const KnownBrokers& brokers, const TopicOutcome& change) {
  TopicOutcome back = suppose_change(brokers, change.topic, change.assignment_before, change.config_after,
                                     change.config_before);
  std::erase_if(back.problems, [](const Problem& cut) {
    return !cut.deletes_data || cut.code == kMayDeleteData || cut.code == kVendorKey;
  });
  return back;
}

/// Whether the opposite of `change` is a cut on a broker whose defaults are no guess.
bool reverses_sure_cut(KnownBrokers brokers, TopicOutcome change) {
  std::erase_if(brokers.variants, [](const KnownBrokers::Variant& variant) {
    return !variant.defaults->known || variant.defaults->assumed;
  });
  change.assignment_before.clear();  // Or a guess is added for each other broker that holds a replica.
  return reverses_cut(brokers, change);
}

bool deletes_nothing_now(const std::optional<DeletionForecast>& forecast) {
  return forecast && !forecast->brokers.empty() && forecast->unmeasured.empty() &&
         std::ranges::all_of(forecast->brokers, [](const auto& broker) { return broker.bytes == 0; });
}

/// Whether `loss` is only the other side of a cut that `change` undoes. A limit that was raised beside the
/// cut, or that is a raise on another broker, has let records pile up, and taking that back is a cut of its
/// own. So has a time without `delete`, unless the logs show otherwise.
bool is_part_of_undo(const Problem& loss, const KnownBrokers& brokers, const Policy& policy,
                     const TopicOutcome& change, GoingBack going_back) {
  if (loss.code == kMayDeleteData)
    return going_back == GoingBack::kByHand && reverses_sure_cut(brokers, change);
  const auto undoes = [&](const char* code) {
    const std::vector<Problem> cuts = find_losses(policy, find_cuts_reversed(brokers, change));
    return std::ranges::count(cuts, code, &Problem::code) > 0;
  };
  if (loss.code == kCompactionBegins) return undoes(kCleanupPolicyChange);
  return loss.code == kCleanupPolicyChange && deletes_nothing_now(change.forecast) &&
         undoes(kCompactionBegins);
}

bool is_loss(const Problem& problem) { return problem.deletes_data || problem.code == kRevertDeletes; }

}  // namespace

bool reverses_cut(const KnownBrokers& brokers, const TopicOutcome& change) {
  return !find_cuts_reversed(brokers, change).problems.empty();
}

std::vector<Problem> find_losses(const Policy& policy, const TopicOutcome& change) {
  if (change.action == TopicOutcome::Action::kMarkedForDeletion)
    return {{.cause = "this deletes it, with all its data", .deletes_data = true}};
  std::vector<Problem> losses;
  std::ranges::copy_if(change.problems, std::back_inserter(losses), is_loss);
  const bool had_it = std::ranges::count(losses, kUnknownConfig, &Problem::code) == 0 &&
                      keeps_state(policy, change.topic, change.config_before);
  if (had_it || !keeps_state(policy, change.topic, change.config_after)) return losses;
  std::erase_if(losses, [](const Problem& effect) {
    return effect.code == kCleanupPolicyChange || effect.code == kCompactionBegins ||
           effect.code == kUnknownConfig || effect.code == kMayDeleteData;
  });
  return losses;
}

std::vector<Problem> find_losses(const KnownBrokers& brokers, const Policy& policy,
                                 const TopicOutcome& change, GoingBack going_back) {
  std::vector<Problem> losses = find_losses(policy, change);
  std::erase_if(losses, [&](const Problem& loss) {
    return going_back != GoingBack::kNo && is_part_of_undo(loss, brokers, policy, change, going_back);
  });
  return losses;
}

std::optional<Problem> judge_losses(const Result<Policy>& policy, const TopicOutcome& change,
                                    const std::vector<Problem>& losses, Consent consent) {
  if (losses.empty()) return std::nullopt;
  std::string loss;
  for (const Problem& one : losses) loss += (loss.empty() ? "" : ", and ") + one.cause;
  if (change.forecast) loss += fmt::format(" ({})", fmt::join(change.forecast->sentences, "; "));
  const std::string& topic = change.topic;
  const auto refusal = [&](std::string_view rule, const std::string& why, std::string remedy) {
    return Problem{
        std::string(rule), Problem::Level::kSerious, topic, why + loss, std::move(remedy), "", true};
  };
  if (!policy)
    return refusal(kProtectRule, "the policy cannot be read, so it may be protected, and ",
                   policy.error().remedy());
  if (const policy::StateTopics* state = policy::find_state_topic(policy->rules(), topic))
    return refusal(kProtectRule, fmt::format("it is protected, as it holds {}, and ", state->holds),
                   "leave it as it is");
  if (policy->protects(topic))
    return refusal(kProtectRule, "it is protected, and ",
                   "leave it as it is, or take it off the policy's protect list");
  const bool asks =
      consent == Consent::kImplied ? policy->guards_data(topic) : policy->rules().data_loss.covers(topic);
  if (consent == Consent::kGiven || !asks) return std::nullopt;
  return refusal(kDataLossRule, "", "if that is meant, make the change with topicconf and --allow-data-loss");
}

std::optional<bool> keeps_less(const TopicSnapshot& before, const TopicSnapshot& after) {
  std::optional<bool> verdict = false;
  for (const Problem& effect : forecast(before, true, after, 0).consequences) {
    if (effect.deletes_data && effect.code != kMayDeleteData) return true;
    if (effect.deletes_data) verdict.reset();
  }
  return verdict;
}

bool has_only_losses(const TopicOutcome& change, const std::vector<Problem>& seen) {
  return std::ranges::all_of(change.problems, [&](const Problem& problem) {
    return !is_loss(problem) || std::ranges::any_of(seen, [&](const Problem& old) {
      return is_loss(old) && old.is_same(problem);
    });
  });
}

bool has_consent(const WriteOptions& options, const TopicOutcome& change) {
  const auto seen = options.agreed.find(change.topic);
  return options.allow_data_loss || (seen != options.agreed.end() && has_only_losses(change, seen->second));
}

}  // namespace topicconf::judge
