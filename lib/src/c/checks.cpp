// The C API's policy checks, which are all the logic that the plug-in for Kafka has.
#include <topicconf/policy.h>
#include <topicconf/topic_name.h>

#include "base/text.h"
#include "c/boundary.h"
#include "c/inside_kafka.h"
#include "c/objects.h"
#include "guard/feeder.h"
#include "guard/requests.h"
#include "model/image.h"
#include "model/value.h"

namespace topicconf::c {
namespace {

Result<Policy> policy_in_force(const Agent& agent) {
  Result<Policy> policy = agent.policy();
  if (!policy) return policy.error().at("topicconf cannot check this request");
  return policy;
}

/// Keys that we do not know are the broker's business.
Result<void> check_value(const model::Catalogue& catalogue, std::string_view name, std::string_view text) {
  const std::optional<std::size_t> index = catalogue.find(name);
  if (!index || catalogue.key(*index).since.empty()) return {};
  const Result<model::Value> value = catalogue.parse(*index, text);
  if (!value) return value.error().at(std::string(name));
  return {};
}

/// Kafka does not say which operation a key came with, and a DELETE carries whatever its client put there:
/// null from most, and "" from kafka-configs.sh. A SET's value has already passed Kafka's validation.
Settings laid_over(const model::Catalogue& catalogue, Settings overrides, const Properties& carried) {
  for (const auto& [key, value] : carried) {
    if (value && !trim(*value).empty() && check_value(catalogue, key, *value)) {
      overrides.insert_or_assign(std::string(key), *value);
    } else {
      overrides.erase(std::string(key));
    }
  }
  return overrides;
}

Result<TopicSnapshot> defaults_for(const Agent& agent, const Policy& policy,
                                   const Settings& brokers_defaults) {
  TopicSnapshot defaults = guard::defaults_for_request(agent, brokers_defaults);
  if (defaults.defaults_known() || !policy.enforces()) return defaults;
  return Error(ErrorCode::kUnavailable,
               "topicconf cannot check this request, as it cannot read the defaults under /config/brokers",
               "give it credentials for those znodes, or run `topicconf doctor`");
}

}  // namespace

Result<void> check_create(const Agent& agent, std::string_view name, std::int32_t partitions,
                          std::optional<std::int32_t> replicas, const Properties& configs,
                          const Settings& brokers_defaults) {
  if (is_internal_topic(name)) return {};
  if (const Result<void> legal = check_topic_name(name); !legal) return legal;
  if (partitions < 1) {
    return Error(ErrorCode::kInvalidArgument, "a topic needs at least one partition",
                 "give the broker's default count, or the size of the assignment, in place of -1");
  }
  const TopicSnapshot unset = agent.defaults();
  Settings overrides;
  for (const auto& [key, value] : configs) {
    if (!value) return Error(ErrorCode::kInvalidArgument, "the value of " + quote(key) + " is null");
    if (const Result<void> usable = check_value(unset.image()->catalogue(), key, *value); !usable)
      return usable;
    overrides.emplace(key, *value);
  }
  const Result<Policy> policy = policy_in_force(agent);
  if (!policy) return policy.error();
  const Result<TopicSnapshot> defaults = defaults_for(agent, *policy, brokers_defaults);
  if (!defaults) return defaults.error();
  return check_findings(
      policy->judge(TopicFacts{defaults->suppose(name, overrides), partitions, std::nullopt, replicas}));
}

Result<void> check_alter(Agent& agent, std::string_view name, const Properties& carried, bool replaces,
                         const Settings& brokers_defaults) {
  const Result<TopicHandle> topic = agent.topic(name);
  if (!topic) return topic.error();
  // This reads the topic again, as a request may follow its creation, or another alter, sooner than the news
  // does.
  if (const Result<void> sound = agent.check_undamaged(name, guard::kReadPatience); !sound) return sound;
  const Result<Policy> policy = policy_in_force(agent);
  if (is_internal_topic(name) && !(policy && policy->guards_data(name))) return {};
  if (!policy) return policy.error();
  const Result<TopicSnapshot> defaults = defaults_for(agent, *policy, brokers_defaults);
  if (!defaults) return defaults.error();

  const Settings overrides = topic->snapshot().overrides();
  const Settings after =
      laid_over(defaults->image()->catalogue(), replaces ? Settings() : overrides, carried);
  if (Result<void> kept =
          guard::check_losses(*policy, *defaults, {std::string(name), overrides, after, replaces});
      !kept)
    return kept;
  return check_findings(policy->judge(TopicFacts{defaults->suppose(name, overrides)},
                                      TopicFacts{defaults->suppose(name, after)}));
}

Result<void> check_defaults(const Agent& agent, std::string_view name, const Properties& carried,
                            bool replaces) {
  // A broker's other settings, such as its certificates, must stay changeable whatever state we are in.
  const TopicSnapshot unset = agent.defaults();
  const model::Catalogue& catalogue = unset.image()->catalogue();
  DefaultsEdit edit{.whole_cluster = name.empty(), .replace = replaces};
  for (const auto& [key, value] : carried) {
    const std::optional<std::size_t> index = catalogue.find_synonym(key);
    if (!index) continue;
    const bool sets = value && !trim(*value).empty() && catalogue.parse(*index, *value);
    sets ? void(edit.set.emplace(key, *value)) : void(edit.remove.emplace_back(key));
  }
  if (edit.set.empty() && edit.remove.empty() && !(replaces && agent.policy())) return {};
  return agent.check_defaults(edit);
}

extern "C" {

topicconf_code topicconf_check_create(const topicconf_agent* agent, const char* name, int32_t partitions,
                                      const topicconf_property* configs, size_t count,
                                      topicconf_error* error) {
  return contained(error, [&] {
    if (agent == nullptr) return refuse_null(error, "the agent");
    if (name == nullptr) return refuse_null(error, "the topic's name");
    const Result<Properties> given = to_properties(configs, count);
    return conclude(error, given ? check_create(agent->agent, name, partitions, std::nullopt, *given, {})
                                 : given.error());
  });
}

topicconf_code topicconf_check_alter(topicconf_agent* agent, int resource_type, const char* name,
                                     const topicconf_property* configs, size_t count,
                                     topicconf_error* error) {
  return contained(error, [&] {
    if (agent == nullptr) return refuse_null(error, "the agent");
    if (name == nullptr) return refuse_null(error, "the resource's name");
    if (resource_type != TOPICCONF_RESOURCE_TOPIC && resource_type != TOPICCONF_RESOURCE_BROKER)
      return TOPICCONF_OK;
    const Result<Properties> given = to_properties(configs, count);
    if (resource_type == TOPICCONF_RESOURCE_BROKER) {
      if (!given || !agent->agent.policy()) return TOPICCONF_OK;
      return conclude(error, check_defaults(agent->agent, name, *given, false));
    }
    return conclude(error, given ? check_alter(agent->agent, name, *given, false, {}) : given.error());
  });
}

}  // extern "C"
}  // namespace topicconf::c
