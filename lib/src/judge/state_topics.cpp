// State topics whose effective config deletes their state.
#include <algorithm>

#include <fmt/format.h>

#include <topicconf/keys.h>
#include <topicconf/units.h>

#include "judge/losses.h"
#include "judge/losses_under_way.h"
#include "model/image.h"
#include "policy/policy_rules.h"

namespace topicconf::judge {
namespace {

/// Streams names them APPLICATION-STORE-changelog, and gives each a cleanup policy. One that keeps windows
/// has a retention too.
bool is_stripped_changelog(const Topics& topics, const std::string& topic) {
  if (!topic.ends_with("-changelog") || std::ranges::count(topic, '-') < 2 ||
      !topics.policy.rules().data_loss.covers(topic))
    return false;
  const std::optional<TopicSnapshot> config = topics.config(topic, std::nullopt);
  return config && !config->get(keys::kCleanupPolicy).compacts &&
         !config->overrides().contains(keys::kRetentionTime.name);
}

/// By the first of the brokers' defaults on which it keeps less than it needs to.
std::optional<Problem> judge_state(const Topics& topics, const std::string& topic,
                                   const policy::StateTopics& state) {
  const std::optional<Settings> own = topics.overrides(topic);
  if (!own) return std::nullopt;
  Settings needed = state.config;
  needed.insert(own->begin(), own->end());
  for (const KnownBrokers::Variant& variant : topics.brokers.variants) {
    const TopicSnapshot config = model::layered(topic, *own, true, variant.defaults);
    if (keeps_less(model::layered(topic, needed, true, variant.defaults), config) != true) continue;
    std::vector<std::string> values;
    bool is_guessed = false;
    for (const std::string_view key :
         {keys::kCleanupPolicy.name, keys::kRetentionTime.name, keys::kRetentionBytes.name}) {
      const EffectiveValue value = config.find(key).value();
      values.push_back(glossed(key, value.value) + (value.source == Source::kTopic ? "" : " by default"));
      is_guessed = is_guessed || (state.config.contains(key) && value.source == Source::kDefault &&
                                  variant.defaults->assumed);
    }
    return Problem{
        .code = "state-topic",
        .level = Problem::Level::kCritical,
        .subject = topic,
        .cause = fmt::format(
            "it holds {}, but has {}{}", state.holds, fmt::join(values, ", "),
            is_guessed ? ", if the brokers' defaults are Kafka's own; they are not known here" : ""),
        .remedy = "run " + topics.cite_alter(topic, state.config),
        .consequence = "Kafka deletes that state, and the program that owns it finds out at its next start",
        .deletes_data = true};
  }
  return std::nullopt;
}

}  // namespace

void check_state_topics(const Topics& topics, LossesUnderWay& found) {
  const policy::StateTopics changelog{.holds = "a store of Kafka Streams, by its name",
                                      .config = {{"cleanup.policy", "compact"}}};
  for (const std::string& topic : topics.names) {
    const policy::StateTopics* state = policy::find_state_topic(topics.policy.rules(), topic);
    if (state == nullptr && !is_stripped_changelog(topics, topic)) continue;
    std::optional<Problem> problem = judge_state(topics, topic, state == nullptr ? changelog : *state);
    if (problem && state == nullptr) {
      problem->level = Problem::Level::kSerious;
      problem->remedy = "if it is one, " + problem->remedy +
                        ", which asks first; if not, give it a retention.ms of its own";
    }
    if (problem) found.problems.push_back(std::move(*problem));
  }
}

}  // namespace topicconf::judge
