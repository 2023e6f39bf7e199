#include <utility>

#include <fmt/format.h>

#include <topicconf/topic_name.h>

#include "admin/config_plan.h"
#include "admin/plan.h"
#include "rules/placement.h"
#include "wire/cluster_payloads.h"
#include "wire/config_payload.h"
#include "wire/paths.h"

namespace topicconf::admin {
namespace {

/// Plans the edit of one topic, into `plan`.
class AlterPlanner {
 public:
  AlterPlanner(const Context& context, const ClusterView& view, const TopicEdit& edit, Plan& plan)
      : context_(context),
        view_(view),
        edit_(edit),
        stored_(view.topics.at(edit.name)),
        node_(wire::decode_topic(stored_.assignment.data)),
        plan_(plan),
        outcome_(plan.report.topics.emplace_back(TopicOutcome{.topic = edit.name})) {}

  Result<void> run(const WriteOptions& options) {
    const bool grows = edit_.partitions || !edit_.assignment.empty();
    const bool absent =
        stored_.assignment.missing() && ((stored_.config.missing() && !edit_.config_only) || grows);
    if (absent || stored_.marked) {
      return skip(outcome_, options,
                  absent ? no_such_topic(edit_.name) : pending_deletion(context_, edit_.name));
    }
    if (node_) outcome_.assignment_after = outcome_.assignment_before = node_->assignment;

    const std::size_t steps_before = plan_.steps.size();
    Result<void> done;
    if (edit_.replace || edit_.config_only || !edit_.set.empty() || !edit_.remove.empty())
      done = alter_config(options);
    if (done && grows) done = add_partitions();
    if (!done) return done.error().at("topic " + edit_.name);
    if (plan_.steps.size() == steps_before) return {};

    outcome_.action = TopicOutcome::Action::kAltered;
    // Never leave a config behind for a topic that was deleted meanwhile.
    if (stored_.assignment.ok() && !grows)
      plan_.steps.push_back(zk::check(wire::assignment_path(edit_.name), zk::kAnyVersion));
    return {};
  }

 private:
  Result<void> alter_config(const WriteOptions& options) {
    const std::string path = wire::config_path(edit_.name);
    const zk::Reply& config = stored_.config;
    if (!config.ok() && !config.missing()) return context_.client.denied("read", path);
    if (const std::int32_t version = config.ok() ? config.stat.version : -1;
        edit_.expected_version.value_or(version) != version) {
      return Error(ErrorCode::kRefused,
                   fmt::format("its config has changed: it is at version {}, not {}", version,
                               *edit_.expected_version),
                   "look at it again before repeating this");
    }
    const Result<wire::ConfigPayload> payload = wire::decode_config(config.data, *context_.setup.catalogue);
    if (payload) {
      outcome_.config_before = payload->settings;
    } else if (edit_.replace) {
      outcome_.overwritten = config.data;
    } else {
      return Error(
          ErrorCode::kBadData,
          fmt::format("{} cannot be read: {}", context_.client.full_path(path), payload.error().cause()),
          "see `topicconf doctor`, or give all the overrides that it should have, with --replace");
    }
    const std::size_t replicas =
        outcome_.assignment_before.empty() ? 0 : outcome_.assignment_before.front().size();
    const wire::ConfigForm form = payload ? payload->form : wire::ConfigForm::kBlank;
    std::optional<Settings> in_force;
    if (payload) in_force = form == wire::ConfigForm::kJson ? payload->settings : Settings();
    if (Result<void> done = plan_config(context_, view_, options, edit_, in_force, replicas, outcome_); !done)
      return done;

    if (form == wire::ConfigForm::kProperties) {
      outcome_.warnings.emplace_back(
          "its config was properties text, which Kafka ignores; as JSON, all of it takes effect there");
    }
    const bool well_formed = form == wire::ConfigForm::kJson ||
                             (form == wire::ConfigForm::kBlank && !edit_.replace && !edit_.config_only);
    if (well_formed && outcome_.config_after == outcome_.config_before) {
      if (!stored_.unannounced || form != wire::ConfigForm::kJson) return {};
      outcome_.warnings.emplace_back(
          "it has this config already, but no change entry announces it, so one is written");
      plan_.announced.push_back(edit_.name);
      plan_.steps.push_back(zk::check(path, config.stat.version));
      return {};
    }

    if (stored_.assignment.missing())
      outcome_.warnings.emplace_back("it has a config but no partitions, so no Kafka broker hosts it");
    const std::string data = wire::encode_config(outcome_.config_after);
    plan_.steps.push_back(config.ok() ? zk::set(path, data, config.stat.version)
                                      : zk::create(path, data, {}));
    plan_.announced.push_back(edit_.name);
    return {};
  }

  Result<void> add_partitions() {
    const std::string path = wire::assignment_path(edit_.name);
    if (!stored_.assignment.ok()) return context_.client.denied("read", path);
    if (!node_) return node_.error().at(context_.client.full_path(path) + " cannot be read");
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

    Result<Assignment> grown = edit_.assignment.empty()
                                   ? rules::extend(view_.brokers, node_->assignment,
                                                   static_cast<std::int32_t>(total), edit_.rack_aware)
                                   : extend_as_given(total);
    if (!grown) return grown.error();
    outcome_.assignment_after = std::move(*grown);
    outcome_.warnings.emplace_back(
        "with more partitions, keys map to other partitions, so the order of a key's records breaks at this "
        "point; and "
        "a running job with a fixed number of splits may not read the new ones");
    plan_.steps.push_back(zk::set(path,
                                  wire::with_assignment(stored_.assignment.data, outcome_.assignment_after),
                                  stored_.assignment.stat.version));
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
    if (const Result<void> sound = rules::check_assignment(grown, first); !sound) return sound.error();
    if (const std::vector<BrokerId> absent = rules::unregistered(view_.brokers, grown, first);
        !absent.empty()) {
      return Error(ErrorCode::kRefused,
                   fmt::format("these brokers are not registered: {}", fmt::join(absent, ", ")),
                   "start them, or name others");
    }
    if (grown != edit_.assignment)
      outcome_.warnings.emplace_back(
          "the existing partitions stay where they are; moving them takes a reassignment");
    return grown;
  }

  const Context& context_;
  const ClusterView& view_;
  const TopicEdit& edit_;
  const TopicView& stored_;
  const Result<wire::TopicNode> node_;
  Plan& plan_;
  TopicOutcome& outcome_;
};

}  // namespace

Result<Plan> plan_alter(const Context& context, const ClusterView& view, const std::vector<TopicEdit>& edits,
                        const WriteOptions& options) {
  Plan plan;
  for (const TopicEdit& edit : edits) {
    if (const Result<void> done = AlterPlanner(context, view, edit, plan).run(options); !done)
      return done.error();
  }
  return plan;
}

}  // namespace topicconf::admin
