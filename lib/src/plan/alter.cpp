#include <utility>

#include <fmt/format.h>

#include <topicconf/topic_name.h>

#include "model/placement.h"
#include "plan/config.h"
#include "plan/plan.h"
#include "plan/temporary.h"
#include "znode/paths.h"

namespace topicconf::plan {
namespace {

/// Plans the edit of one topic, into `plan`.
class AlterPlanner {
 public:
  AlterPlanner(const ClusterView& view, const TopicEdit& edit, Plan& plan)
      : view_(view),
        edit_(edit),
        stored_(view.topics.at(edit.name)),
        node_(stored_.node),
        plan_(plan),
        outcome_(plan.report.topics.emplace_back(TopicOutcome{.topic = edit.name})) {}

  Result<void> run(const WriteOptions& options) {
    const bool grows = edit_.partitions || !edit_.assignment.empty();
    const bool absent =
        stored_.assignment.missing() && ((stored_.config.znode.missing() && !edit_.config_only) || grows);
    if (absent || stored_.marked) {
      return skip(outcome_, options,
                  absent ? no_such_topic(edit_.name) : pending_deletion(view_, edit_.name));
    }
    if (node_) outcome_.assignment_after = outcome_.assignment_before = node_->assignment;

    const std::size_t steps_before = plan_.transaction.size();
    Result<void> done;
    const bool configures = edit_.replace || edit_.config_only || !edit_.set.empty() || !edit_.remove.empty();
    if (grows && options.revert_after)
      done = Error(ErrorCode::kInvalidArgument, "new partitions cannot be temporary", "add them separately");
    if (done && configures) done = alter_config(options);
    if (done && grows) done = add_partitions();
    const bool changes = plan_.transaction.size() > steps_before;
    if (done && configures) done = plan_revert_record(view_, options, edit_, outcome_, plan_.transaction);
    if (!done) return done.error().at("topic " + edit_.name);
    if (!changes) return {};

    outcome_.action = TopicOutcome::Action::kAltered;
    // Never leave a config behind for a topic that was deleted meanwhile.
    if (stored_.assignment.ok() && !grows) plan_.transaction.require(znode::assignment_path(edit_.name));
    return {};
  }

 private:
  Result<void> alter_config(const WriteOptions& options) {
    const std::string path = znode::config_path(edit_.name);
    const znode::Reply& config = stored_.config.znode;
    const znode::ConfigForm form = stored_.config.form;
    if (form == znode::ConfigForm::kDenied) return view_.site.denied("read", path);
    if (const std::int32_t version = config.ok() ? config.stat.version : -1;
        edit_.expected_version.value_or(version) != version) {
      return Error(ErrorCode::kRefused,
                   fmt::format("its config has changed: it is at version {}, not {}", version,
                               *edit_.expected_version),
                   "look at it again before repeating this");
    }
    if (stored_.config.readable()) {
      outcome_.config_before = stored_.config.settings;
    } else if (edit_.replace) {
      outcome_.overwritten = config.data;
    } else {
      return Error(ErrorCode::kBadData,
                   fmt::format("{} cannot be read: {}", view_.site.full_path(path), stored_.config.damage),
                   "see `topicconf doctor`, or give all the overrides that it should have, with --replace");
    }
    const auto replicas =
        static_cast<std::size_t>(judge::fewest_replicas(outcome_.assignment_before).value_or(0));

    // Kafka reads these as no overrides, but a broker may still hold the config that came before.
    const bool emptied = znode::is_emptied(form, config.stat.version);
    std::optional<Settings> in_force =
        form == znode::ConfigForm::kProperties || emptied ? std::nullopt : stored_.config.kafka_reads();
    if (edit_.last_good && !stored_.config.may_announce()) in_force = edit_.last_good;
    if (Result<void> done = plan_config(view_, options, edit_, in_force, replicas, outcome_); !done)
      return done;

    if (form == znode::ConfigForm::kProperties) {
      judge::warn(
          outcome_, "properties-text",
          "its config was properties text, which Kafka ignores; as JSON, all of it takes effect there");
    }
    const bool well_formed = form == znode::ConfigForm::kJson ||
                             (form == znode::ConfigForm::kBlank && !edit_.replace && !edit_.config_only);
    if (well_formed && outcome_.config_after == outcome_.config_before) {
      announce_if_needed(view_, outcome_, plan_.transaction);
      return {};
    }

    if (is_internal_topic(edit_.name)) {
      judge::warn(
          outcome_, "internal-topic",
          "it is internal to Kafka: a change that deletes its records loses consumers' offsets, transactions "
          "or the way to tiered data, for the whole cluster");
    }
    if (stored_.assignment.missing())
      judge::warn(outcome_, "no-partitions",
                  "it has a config but no partitions, so no Kafka broker hosts it");
    plan_.transaction.write_config(edit_.name, config, znode::encode_config(outcome_.config_after));
    return {};
  }

  Result<void> add_partitions() {
    const std::string path = znode::assignment_path(edit_.name);
    if (!stored_.assignment.ok()) return view_.site.denied("read", path);
    if (!node_) return node_.error().at(view_.site.full_path(path) + " cannot be read");
    if (is_internal_topic(edit_.name)) {
      return Error(ErrorCode::kRefused,
                   "it is internal to Kafka, which finds a group's records by the number of partitions",
                   "leave that number alone");
    }
    if (is_reassigning(view_, edit_.name)) {
      return Error(ErrorCode::kRefused, "a reassignment of its partitions is in progress",
                   "wait until it ends, or cancel it");
    }
    const std::int64_t total = edit_.partitions.value_or(std::ssize(edit_.assignment));
    if (total <= std::ssize(node_->assignment)) {
      return Error(ErrorCode::kInvalidArgument,
                   fmt::format("it has {} partitions, and {} would not be an increase",
                               node_->assignment.size(), total),
                   "the number of partitions can only grow");
    }

    const Settings& config = outcome_.config_after.empty() ? stored_.config.settings : outcome_.config_after;
    if (Result<void> placeable =
            check_placement(config, node_->has_observers, !edit_.assignment.empty(), outcome_);
        !placeable)
      return placeable;
    Result<Assignment> grown = edit_.assignment.empty()
                                   ? model::extend(brokers_to_place_on(view_, outcome_), node_->assignment,
                                                   static_cast<std::int32_t>(total), edit_.rack_aware)
                                   : extend_as_given(total);
    if (!grown) return grown.error();
    outcome_.assignment_after = std::move(*grown);
    judge::warn(
        outcome_, "more-partitions",
        "with more partitions, keys map to other partitions, so the order of a key's records breaks at this "
        "point; a consumer on auto.offset.reset=latest, which is the default, skips what a new one gets "
        "before it notices that partition; and a running job with a fixed number of splits may not read the "
        "new ones");
    plan_.transaction.put(path, stored_.assignment,
                          znode::with_assignment(stored_.assignment.data, outcome_.assignment_after));
    return {};
  }

  Result<Assignment> extend_as_given(std::int64_t total) {
    if (std::ssize(edit_.assignment) != total) {
      return Error(ErrorCode::kInvalidArgument,
                   fmt::format("the assignment has {} partitions, not {}", edit_.assignment.size(), total),
                   "list every partition, the existing ones too");
    }
    const std::size_t first = node_->assignment.size();
    Assignment grown = edit_.assignment;
    std::ranges::copy(node_->assignment, grown.begin());
    if (const Result<void> sound = model::check_assignment(grown, first); !sound) return sound.error();
    if (const std::vector<BrokerId> absent = model::unregistered(view_.brokers, grown, first);
        !absent.empty()) {
      return Error(ErrorCode::kRefused,
                   fmt::format("these brokers are not registered: {}", fmt::join(absent, ", ")),
                   "start them, or name others");
    }
    if (grown != edit_.assignment)
      judge::warn(outcome_, "not-moved",
                  "the existing partitions stay where they are; moving them takes a reassignment");
    return grown;
  }

  const ClusterView& view_;
  const TopicEdit& edit_;
  const znode::Topic& stored_;
  const Result<znode::TopicNode>& node_;
  Plan& plan_;
  TopicOutcome& outcome_;
};

}  // namespace

Result<Plan> plan_alter(const ClusterView& view, const std::vector<TopicEdit>& edits,
                        const WriteOptions& options) {
  if (const Result<void> bounded = check_growth(view, {}, edits); !bounded) return bounded.error();
  Plan plan;
  for (const TopicEdit& edit : edits) {
    if (const Result<void> done = AlterPlanner(view, edit, plan).run(options); !done) return done.error();
  }
  return plan;
}

}  // namespace topicconf::plan
