// The larger shapes that the subcommands print with --output json.
#pragma once

#include <functional>

#include <topicconf/admin.h>
#include <topicconf/manifest.h>
#include <topicconf/sizing.h>
#include <topicconf/trash.h>

#include "api/programs/daemon_json.h"

namespace topicconf::api {

/// The command that takes a change back; empty if there is none.
using Undo = std::function<std::string(const TopicOutcome&)>;

// Writes. Those that --wait goes with gain `rollout_json`.
Json write_json(const WriteReport& report, bool dry_run, const Undo& undo);
Json plan_json(const ApplyPlan& plan, const std::vector<std::string>& notes, const Undo& undo);
Json recovery_json(const RecoveryPlan& plan);
Json merged_history_json(const ClusterHistory& history, bool more);
Json rollout_json(const Result<Rollout>& rollout);
Json stated_version_json(std::optional<KafkaRelease> release, bool changed, bool dry_run);
/// What every plan and write gains, and every reading of a cluster that has moved to KRaft.
Json cluster_name_json(const ClusterInfo& cluster);

// The doctor and lint. Both list `findings`, whose items share the members of a Problem.
Json doctor_json(const Examination& found);
Json lint_json(const LintReport& report);

Json forecast_json(const DeletionForecast& forecast);

// Reads.
Json listing_json(const std::vector<TopicListing>& topics);
Json configs_json(const std::vector<StoredConfig>& configs);
/// With only these of its partitions.
Json description_json(const TopicDescription& topic, const std::vector<std::size_t>& partitions);
Json descriptions_json(json::Value topics, const std::vector<BrokerInfo>& brokers);
Json cluster_json(const ClusterInfo& cluster);
Json value_json(const TopicReport& topic, const std::string& key, const TopicReport::Effective& value);
/// The largest `top` topics.
Json usage_json(const ClusterUsage& usage, std::size_t top);
/// What `--free` adds. `command` gives the one that makes a cut.
Json freeing_json(const FreeingAdvice& advice,
                  const std::function<std::string(const FreeingAdvice::Cut&)>& command);
Json sizing_json(const Sizing& sizing, const Sizing* compressed);

Json trash_json(const TrashReport& report);
Json records_json(const RecordsPlan& plan);

}  // namespace topicconf::api
