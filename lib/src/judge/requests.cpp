#include "judge/requests.h"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include <topicconf/topic_name.h>

#include "base/shell.h"
#include "judge/consequences.h"
#include "judge/losses.h"
#include "model/image.h"
#include "policy/policy_rules.h"

namespace topicconf::judge {
namespace {

Error refuse_request(std::string cause, std::string remedy) {
  return {ErrorCode::kPolicyViolation, "topicconf refuses this: " + std::move(cause), std::move(remedy)};
}

std::string tell_losses(const std::vector<Problem>& losses) {
  std::vector<std::string> causes(losses.size());
  std::ranges::transform(losses, causes.begin(), &Problem::cause);
  return fmt::to_string(fmt::join(causes, ", and "));
}

/// Completes "topic NAME". Empty if it is not protected.
std::string why_protected(const Policy& policy, const std::string& topic) {
  if (const policy::StateTopics* state = policy::find_state_topic(policy.rules(), topic))
    return "is protected, as it holds " + state->holds;
  return policy.protects(topic) ? "is protected by the policy" : "";
}

std::vector<Problem> find_deletions(const TopicSnapshot& before, const TopicSnapshot& after) {
  std::vector<Problem> effects = find_consequences(before, after, 0);
  std::erase_if(effects, [](const Problem& effect) { return !effect.deletes_data; });
  return effects;
}

/// The settings, as `KEY=VALUE and ...`, by which `lesser` keeps less than `greater`.
struct Deciding {
  std::string greater;
  std::string lesser;
};

Deciding find_deciding(const TopicSnapshot& greater, const TopicSnapshot& lesser, bool by_brokers_names) {
  Deciding found;
  for (const std::string_view key : kDeletingKeys) {
    const EffectiveValue kept = greater.find(key).value();
    Settings overrides = lesser.overrides();
    overrides[std::string(key)] = kept.value;
    if (find_deletions(lesser.suppose(lesser.name(), overrides), lesser).empty()) continue;
    const std::string start = fmt::format("{}{}=", found.greater.empty() ? "" : " and ",
                                          by_brokers_names ? kept.key->synonyms.front().name : key);
    found.greater += start + kept.value;
    found.lesser += start + lesser.find(key).value().value;
  }
  return found;
}

/// A state topic that only follows a default must not stand in the way of one that costs it no state.
bool costs_state(const Problem& loss) {
  return loss.code == kRetentionCut || loss.code == kCleanupPolicyChange || loss.code == kCompactionBegins;
}

bool runs_on(const TopicSnapshot& topic, const Settings& config) {
  return std::ranges::all_of(config, [&](const auto& setting) {
    const std::optional<EffectiveValue> value = topic.find(setting.first);
    return value && value->value == setting.second;
  });
}

std::string tell_settings(const Settings& config) {
  std::string text;
  for (const auto& [key, value] : config)
    text += fmt::format("{}{}={}", text.empty() ? "" : " and ", key, value);
  return text;
}

Result<void> judge_cut(const Policy& policy, const Request& request) {
  const std::string& topic = request.after.name();
  if (!policy.guards_data(topic)) return {};
  const TopicOutcome change = suppose_change(request.before, request.after);
  std::vector<Problem> losses = find_losses(policy, change);
  const policy::Rule& rule = policy.rules().data_loss;
  const bool is_chosen =
      policy.rules().protect.contains(topic) || (rule.severity == Severity::kError && rule.covers(topic));
  if (request.alters_defaults && !is_chosen) std::erase_if(losses, std::not_fn(costs_state));
  const policy::StateTopics* state = policy::find_state_topic(policy.rules(), topic);
  const bool gets_its_config = request.alters_defaults && state != nullptr &&
                               !runs_on(request.before, state->config) &&
                               runs_on(request.after, state->config);
  if (losses.empty() || gets_its_config) return {};

  const std::string protection = why_protected(policy, topic);
  const std::string cause = fmt::format(
      "topic {} {}, and {}", topic,
      protection.empty() ? "is under the policy's data-loss: error" : protection, tell_losses(losses));
  if (request.alters_defaults) {
    const bool needs_its_config = state != nullptr && !is_chosen;
    return refuse_request(
        cause, fmt::format("first set {} on that topic, so that it no longer follows this default{}",
                           needs_its_config ? tell_settings(state->config)
                                            : find_deciding(request.before, request.after, false).greater,
                           is_chosen ? ", or store a policy that lets it go" : ""));
  }
  ShellCommand command("topicconf configs --alter");
  command.option("--topic", topic);
  add_config_flags(command, differences(change.config_before, change.config_after));
  protection.empty() ? command.word("--allow-data-loss") : command.option("--override-policy", "REASON");
  return refuse_request(cause, "if that is meant, an operator can run " + command.cited());
}

/// What the request leaves out, if that deletes records.
std::optional<Deciding> find_omission(const Policy& policy, const Request& request) {
  if (!request.with_omitted || find_deletions(*request.with_omitted, request.after).empty() ||
      find_losses(policy, suppose_change(request.before, request.after)).empty())
    return std::nullopt;
  return find_deciding(*request.with_omitted, request.after, request.alters_defaults);
}

}  // namespace

Result<void> judge_alter(const Policy& policy, const Request& request) {
  const std::string& topic = request.after.name();
  Result<void> cut = judge_cut(policy, request);
  const std::optional<Deciding> omitted = find_omission(policy, request);
  if (!omitted) return cut;
  // Naming the lower value is no way forward where the cut itself is refused.
  if (!cut)
    return Error(ErrorCode::kPolicyViolation, cut.error().cause(),
                 fmt::format("the request leaves out {}, so send that too; or {}", omitted->greater,
                             cut.error().remedy()));
  if (!policy.rules().data_loss.covers(topic)) return {};
  return refuse_request(
      fmt::format("the request replaces the whole config and leaves out {}, so for topic {} {}",
                  omitted->greater, topic, tell_losses(find_deletions(*request.with_omitted, request.after))),
      // kafka-configs.sh removes a broker's setting by such a request too.
      fmt::format("send that too; or, if this is meant, {}",
                  request.alters_defaults ? fmt::format("first set {}, and then remove it", omitted->lesser)
                                          : "name " + omitted->lesser));
}

Result<void> judge_deletion(const Policy& policy, const std::string& topic) {
  const std::string protection = why_protected(policy, topic);
  if (protection.empty()) return {};
  // The command never deletes one of Kafka's own.
  return refuse_request(
      fmt::format("topic {} {}, so no client may delete it", topic, protection),
      is_internal_topic(topic)
          ? "if that is meant, first restart the brokers with topicconf.guard.mode=observe"
          : "if that is meant, an operator can run " + ShellCommand("topicconf topics --delete")
                                                           .option("--topic", topic)
                                                           .option("--override-policy", "REASON")
                                                           .cited());
}

}  // namespace topicconf::judge
