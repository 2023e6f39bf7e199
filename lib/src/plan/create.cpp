#include <algorithm>
#include <random>
#include <utility>

#include <fmt/format.h>

#include <topicconf/keys.h>
#include <topicconf/units.h>

#include "base/text.h"
#include "judge/consequences.h"
#include "model/image.h"
#include "model/placement.h"
#include "plan/config.h"
#include "plan/new_names.h"
#include "plan/plan.h"
#include "znode/paths.h"

namespace topicconf::plan {
namespace {

class CreatePlanner {
 public:
  CreatePlanner(const ClusterView& view, const WriteOptions& options)
      : view_(view), options_(options), names_(view.all_topics) {}

  Result<void> add(const NewTopic& topic) {
    const znode::Topic& stored = view_.topics.at(topic.name);
    TopicOutcome& outcome = plan_.report.topics.emplace_back(TopicOutcome{.topic = topic.name});
    if (stored.marked) return pending_deletion(view_, topic.name);
    if (!stored.assignment.missing()) {
      if (topic.if_not_exists) return {};
      return Error(ErrorCode::kAlreadyExists, fmt::format("Topic '{}' already exists", topic.name),
                   "alter it, or add --if-not-exists");
    }
    outcome.action = TopicOutcome::Action::kCreated;
    if (const Result<void> made = describe(topic, outcome); !made)
      return made.error().at("topic " + topic.name);

    if (stored.config.form == znode::ConfigForm::kDenied)
      return view_.site.denied("read", znode::config_path(topic.name));
    if (stored.config.znode.ok()) note_replacement(stored.config, outcome);
    plan_.transaction.create_topic(topic.name, stored.config.znode, outcome.config_after,
                                   outcome.assignment_after);
    return {};
  }

  /// After an `add` that failed.
  void drop_last() { plan_.report.topics.pop_back(); }

  Plan finish() && { return std::move(plan_); }

 private:
  Result<void> describe(const NewTopic& topic, TopicOutcome& outcome) {
    if (Result<void> free = names_.claim(topic.name); !free) return free;
    const bool constrained = std::ranges::any_of(view_.info.defaults, [](const BrokerDefaults& broker) {
      return broker.traits && broker.traits->constrains_placement;
    });
    if (Result<void> placeable =
            check_placement(topic.config, constrained, !topic.assignment.empty(), outcome);
        !placeable)
      return placeable;
    Result<Assignment> assignment = assign(topic, outcome);
    if (!assignment) return assignment.error();
    outcome.assignment_after = std::move(*assignment);
    TopicEdit edit{.name = topic.name, .set = topic.config};
    if (topic.take_defaults) {
      if (Result<void> added = add_defaults(topic, edit.set, outcome); !added) return added;
    }
    return plan_config(view_, options_, edit, Settings(), outcome.assignment_after.front().size(), outcome);
  }

  Result<void> add_defaults(const NewTopic& topic, Settings& config, TopicOutcome& outcome) const {
    const std::size_t replicas = outcome.assignment_after.front().size();
    std::vector<std::string> added;
    for (const auto& [key, value] : view_.policy.default_config(topic.name)) {
      if (std::ranges::count(topic.without_defaults, key) > 0 || !config.emplace(key, value).second) continue;
      if (key == keys::kMinInsyncReplicas.name && to_integer<std::size_t>(value) > replicas) {
        return Error(ErrorCode::kRefused,
                     fmt::format("the policy's default {}={} is above the replication factor ({}), so {}",
                                 key, value, replicas, judge::say_too_few_replicas(view_.info.releases)),
                     "give it more replicas, or set that key yourself");
      }
      added.push_back(glossed(key, value));
    }
    if (!added.empty())
      judge::warn(outcome, "policy-defaults",
                  fmt::format("the policy's defaults add {}", fmt::join(added, ", ")));
    return {};
  }

  /// After a restore of configs alone, the brokers still hold the logs that the old config protected.
  void note_replacement(const znode::Config& old, TopicOutcome& outcome) const {
    outcome.overwritten = old.znode.data;
    judge::warn(outcome, "orphan-config",
                "a config without a topic was left under this name, and is replaced");

    // Agents read properties text and Kafka does not, so either reading may have been in force.
    const bool was_in_force = old.readable() && old.form != znode::ConfigForm::kProperties;
    for (Problem change : judge::forecast_on_brokers(
             view_, was_in_force ? std::optional(old.settings) : std::nullopt, true, 0, outcome)) {
      change.cause.insert(0, "if the brokers still hold its logs: ");
      if (change.deletes_data) judge::warn(outcome, std::move(change));
    }
  }

  Result<Assignment> assign(const NewTopic& topic, TopicOutcome& outcome) {
    if (topic.assignment.empty()) {
      const auto [partitions, replicas] = counts_of(view_, topic);
      if ((!partitions || !replicas) && topic.take_broker_counts) {
        return Error(ErrorCode::kInvalidArgument,
                     "a new topic needs a number of partitions and a replication factor, and the brokers' "
                     "num.partitions and default.replication.factor are not known",
                     "give --server-properties with plain numbers for them, or put both counts in the file, "
                     "or set defaults in the policy");
      }
      if (!partitions || !replicas) {
        return Error(ErrorCode::kInvalidArgument,
                     "a new topic needs a number of partitions and a replication factor",
                     "give both (--partitions and --replication-factor, or those fields in a file), or an "
                     "assignment, or set defaults in the policy");
      }

      return model::place(brokers_to_place_on(view_, outcome), {.partitions = *partitions,
                                                                .replication_factor = *replicas,
                                                                .rack_aware = topic.rack_aware,
                                                                .start = random_(),
                                                                .shift = random_()});
    }
    if (topic.partitions != 0 || topic.replication_factor != 0) {
      return Error(ErrorCode::kInvalidArgument, "it has both counts and an assignment",
                   "give one or the other");
    }
    if (const Result<void> sound = model::check_assignment(topic.assignment); !sound) return sound.error();
    if (const std::vector<BrokerId> absent = model::unregistered(view_.brokers, topic.assignment);
        !absent.empty()) {
      judge::warn(outcome, "unregistered-brokers",
                  fmt::format("these brokers are not registered, so their replicas will be offline: {}",
                              fmt::join(absent, ", ")));
    }
    return topic.assignment;
  }

  const ClusterView& view_;
  const WriteOptions& options_;
  NewNames names_;
  std::mt19937_64 random_{view_.seed};
  Plan plan_;
};

}  // namespace

Result<Plan> plan_create(const ClusterView& view, const std::vector<NewTopic>& topics,
                         const WriteOptions& options, const OnFault& go_on) {
  if (const Result<void> bounded = check_growth(view, topics, {}); !bounded) return bounded.error();
  CreatePlanner planner(view, options);
  for (const NewTopic& topic : topics) {
    const Result<void> added = planner.add(topic);
    if (added) continue;
    if (!go_on) return added.error();
    go_on(topic.name, added.error());
    planner.drop_last();
  }
  return std::move(planner).finish();
}

}  // namespace topicconf::plan
