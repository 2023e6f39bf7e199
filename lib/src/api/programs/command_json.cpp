#include "api/programs/command_json.h"

#include "znode/codec/record.h"

namespace topicconf::api {
namespace {

Json outcome_json(const TopicOutcome& outcome, const std::string& undo) {
  Json json = {{"topic", outcome.topic},
               {"action", to_string(outcome.action)},
               {"before", outcome.config_before},
               {"after", outcome.config_after},
               {"deletes_data", outcome.deletes_data},
               {"may_delete_data", outcome.may_delete_data},
               {"assumed_defaults", outcome.assumed_defaults},
               {"warnings", array_of(outcome.problems, std::mem_fn(&Problem::message))}};
  if (!outcome.problems.empty()) json.set("problems", json_of(outcome.problems));
  if (outcome.assignment_after != outcome.assignment_before) json.set("assignment", outcome.assignment_after);
  if (outcome.forecast) json.set("forecast", forecast_json(*outcome.forecast));
  if (outcome.revert) json.set("revert", json_of(*outcome.revert));
  if (outcome.overwritten) json.set("overwritten", *outcome.overwritten);
  if (!undo.empty()) json.set("undo", undo);
  if (!outcome.undo.limit.empty()) json.set("undo_limit", outcome.undo.limit);
  return json;
}

json::Value outcomes_json(const std::vector<TopicOutcome>& outcomes, const Undo& undo) {
  return array_of(outcomes,
                  [&](const TopicOutcome& outcome) { return outcome_json(outcome, undo(outcome)); });
}

Json case_json(const Examination::Case& found) {
  Json json = json_of(found.problem);
  json.update({{"consequence", found.problem.consequence}, {"repairable", found.repair.has_value()}});
  if (!found.side_effects.empty())
    json.set("repair_warnings", array_of(found.side_effects, std::mem_fn(&Problem::message)));
  return json;
}

json::Value release_json(std::optional<KafkaRelease> release) {
  return json::write(release, znode::AsRelease());
}

Json known_release_json(const KnownRelease& known) {
  return {{"kafka_version", or_null(known.range.exact() ? known.range.to_string() : "")},
          {"at_least", known.range.first.to_string()},
          {"at_most", known.range.last.to_string()},
          {"source", known.source}};
}

json::Value reasons_json(const auto& agents) {
  return array_of(agents, [](const auto& one) { return Json{{"agent", one.agent}, {"reason", one.reason}}; });
}

}  // namespace

Json write_json(const WriteReport& report, bool dry_run, const Undo& undo) {
  return {{"dry_run", dry_run},
          {"written", report.written},
          {"topics", outcomes_json(report.topics, undo)},
          {"warnings", report.warnings},
          {"findings", json_of_findings(report.findings)}};
}

Json plan_json(const ApplyPlan& plan, const std::vector<std::string>& notes, const Undo& undo) {
  return {{"topics", outcomes_json(plan.changes, undo)},
          {"unchanged", plan.unchanged},
          {"findings", json_of_findings(plan.findings)},
          {"obstacles", array_of(plan.obstacles, std::mem_fn(&Error::message))},
          {"unmet", plan.unmet},
          {"undeclared_topics", plan.undeclared_topics},
          {"undeclared_keys", plan.undeclared_keys},
          {"warnings", plan.warnings},
          {"notes", notes}};
}

Json recovery_json(const RecoveryPlan& plan) {
  const auto topic_json = [](const RecoveryPlan::Topic& topic) {
    Json json = outcome_json(topic.change, "");
    json.set("topic_id", or_null(topic.topic_id));
    json.set("partitions", array_of(topic.partitions, [](const RecoveryPlan::Partition& partition) {
               return Json{{"leader", partition.state.leader},
                           {"isr", partition.state.isr},
                           {"leader_epoch", partition.leader_epoch}};
             }));
    return json;
  };
  const auto layer_json = [](const RecoveryPlan::Defaults& layer) {
    return Json{{"path", layer.path}, {"values", layer.values}};
  };
  return {{"topics", array_of(plan.topics, topic_json)},
          {"defaults", array_of(plan.defaults, layer_json)},
          {"left_out", json_of(plan.left_out)},
          {"searched_brokers", plan.searched_brokers},
          {"counters", json_of(plan.counters)},
          {"not_kept", plan.not_kept},
          {"policy", !plan.policy.empty()},
          {"reverts", array_of(plan.reverts, [](const auto& revert) { return revert.first; })},
          {"cluster_id", or_null(plan.cluster_id)},
          {"hands_over", plan.hands_over}};
}

Json merged_history_json(const ClusterHistory& history, bool more) {
  Json json = json_of(history);
  json.set("more", more);
  return json;
}

Json rollout_json(const Result<Rollout>& rollout) {
  if (!rollout) return {{"rollout", Json{{"complete", false}, {"error", rollout.error().message()}}}};
  return {{"rollout", Json{{"complete", rollout->complete()},
                           {"applied", rollout->applied},
                           {"pending", reasons_json(rollout->pending)},
                           {"stopped", rollout->stopped},
                           {"kafka_brokers", rollout->kafka_brokers},
                           {"complete_on_brokers", rollout->complete_on_brokers()},
                           {"confirmed_brokers", rollout->confirmed_brokers},
                           {"unconfirmed_brokers", rollout->unconfirmed_brokers},
                           {"declined", rollout->declined},
                           {"superseded", rollout->superseded},
                           {"failed", reasons_json(rollout->failed)},
                           {"not_durable", rollout->not_durable}}}};
}

Json doctor_json(const Examination& found) {
  Json json = {
      {"findings", array_of(found.cases, case_json)}, {"unchecked", found.unchecked}, {"notes", found.notes}};
  if (!found.roster) return json;
  json.set("guarded_brokers", found.roster->coverage.guarded);
  json.set("partly_guarded_brokers", found.roster->coverage.partly_guarded);
  json.set("unguarded_brokers", found.roster->coverage.unguarded);
  return json;
}

Json lint_json(const LintReport& report) {
  return {{"topics_judged", report.topics},
          {"findings", json_of_findings(report.findings)},
          {"problems", report.problems},
          {"unmeasured", json_of(report.unmeasured)}};
}

Json listing_json(const std::vector<TopicListing>& topics) {
  return {{"topics", array_of(topics, [](const TopicListing& topic) {
             return Json{{"topic", topic.name}, {"marked_for_deletion", topic.marked_for_deletion}};
           })}};
}

Json configs_json(const std::vector<StoredConfig>& configs) {
  return {{"topics", array_of(configs, [](const StoredConfig& config) {
             return Json{{"topic", config.topic},
                         {"exists", config.exists},
                         {"overrides", config.overrides},
                         {"problems", config.problems}};
           })}};
}

Json description_json(const TopicDescription& topic, const std::vector<std::size_t>& partitions) {
  const auto partition_json = [&](std::size_t partition) {
    const PartitionState& state = topic.states[partition];
    return Json{{"partition", partition},
                {"leader", state.leader},
                {"replicas", topic.assignment[partition]},
                {"isr", state.isr}};
  };
  return {{"topic", topic.name},
          {"topic_id", or_null(topic.topic_id)},
          {"partition_count", topic.assignment.size()},
          {"replication_factor", topic.assignment.empty() ? 0 : topic.assignment.front().size()},
          {"marked_for_deletion", topic.marked_for_deletion},
          {"overrides", topic.config.overrides},
          {"problems", topic.config.problems},
          {"partitions", array_of(partitions, partition_json)}};
}

Json descriptions_json(json::Value topics, const std::vector<BrokerInfo>& brokers) {
  return {{"topics", std::move(topics)}, {"brokers", array_of(brokers, [](const BrokerInfo& broker) {
                                            return Json{{"id", broker.id},
                                                        {"host", broker.host},
                                                        {"port", broker.port},
                                                        {"rack", or_null(broker.rack)}};
                                          })}};
}

Json stated_version_json(std::optional<KafkaRelease> release, bool changed, bool dry_run) {
  return {{"dry_run", dry_run}, {"changed", changed}, {"kafka_version", release_json(release)}};
}

Json cluster_name_json(const ClusterInfo& cluster) {
  return {{"cluster_id", or_null(cluster.cluster_id)},
          {"ensemble", cluster.ensemble},
          {"migration", to_string(cluster.migration)},
          {"stale", cluster.migration == Migration::kMayBeFrozen}};
}

Json cluster_json(const ClusterInfo& cluster) {
  const auto broker_json = [](const KnownBroker& broker) {
    Json json = {{"broker_id", broker.id}, {"registered", broker.registered}};
    json.update(known_release_json(broker.release));
    return json;
  };
  const auto defaults_json = [](const BrokerDefaults& broker) {
    Json json = {{"broker_id", broker.broker}, {"source", broker.source}, {"values", broker.values}};
    if (const std::optional<BrokerTraits>& traits = broker.traits) {
      json.update({{"partitions", traits->partitions},
                   {"replication_factor", traits->replication_factor},
                   {"tiered_storage", traits->tiered_storage},
                   {"protocol", release_json(traits->protocol)}});
    }
    return json;
  };
  Json json = cluster_name_json(cluster);
  json.update({{"stated_version", release_json(cluster.stated)},
               {"oldest", cluster.releases ? std::optional(known_release_json(cluster.releases->oldest))
                                           : std::nullopt},
               {"brokers", array_of(cluster.brokers, broker_json)},
               {"defaults", array_of(cluster.defaults, defaults_json)},
               {"cluster_defaults", cluster.cluster_defaults},
               {"unknown_defaults", cluster.unknown_defaults},
               {"findings", json_of(cluster.problems)}});
  return json;
}

Json value_json(const TopicReport& topic, const std::string& key, const TopicReport::Effective& value) {
  Json json = {
      {"topic", topic.topic}, {"key", key}, {"value", value.value}, {"source", to_string(value.source)}};
  if (topic.stale) json.set("stale", true);
  return json;
}

Json sizing_json(const Sizing& sizing, const Sizing* compressed) {
  Json json = {{"partitions", sizing.partitions},
               {"bytes_per_partition", sizing.per_partition},
               {"bytes_per_topic", sizing.per_topic},
               {"bytes_with_replicas", sizing.with_replicas},
               {"fits", sizing.fits},
               {"fewest_partitions", sizing.fewest_partitions},
               {"shards", sizing.shards},
               {"longest_retention_ms", sizing.longest_retention.count()},
               {"leader_election_ms", sizing.leader_election.count()},
               {"metadata_load_ms", sizing.metadata_load.count()},
               {"recovery_ms", (sizing.leader_election + sizing.metadata_load).count()}};
  if (compressed != nullptr) json.set("compressed", sizing_json(*compressed, nullptr));
  return json;
}

}  // namespace topicconf::api
