// The shapes of the trash, and of records that come back from it.
#include "api/programs/command_json.h"

namespace topicconf::api {

Json trash_json(const TrashReport& report) {
  const auto entry_json = [](const TrashEntry& entry) {
    return Json{{"topic", entry.topic},
                {"partition", entry.partition},
                {"broker_id", entry.broker},
                {"cause", to_string(entry.cause)},
                {"id", entry.id},
                {"since", format_time(entry.since)},
                {"until", format_time(entry.until)},
                {"bytes", entry.bytes},
                {"dropped_bytes", entry.dropped_bytes},
                {"first_offset", entry.first_offset},
                {"end_offset", entry.end_offset}};
  };
  return {{"entries", array_of(report.entries, entry_json)},
          {"brokers", report.brokers},
          {"complete", report.silent.empty()},
          {"silent", json_of(report.silent)},
          {"unprotected", json_of(report.unprotected)}};
}

Json records_json(const RecordsPlan& plan) {
  const auto replica_json = [](const RecordsPlan::Replica& replica) {
    return Json{{"broker_id", replica.broker},
                {"confirmed", replica.confirmed},
                {"problem", or_null(replica.problem)}};
  };
  const auto partition_json = [&](const RecordsPlan::Partition& one) {
    return Json{{"partition", one.partition},
                {"first_offset", one.first_offset},
                {"end_offset", one.end_offset},
                {"replicas", array_of(one.replicas, replica_json)}};
  };
  const auto problem_json = [](const Problem& problem) {
    return Json{{"code", problem.code}, {"level", to_string(problem.level)}, {"message", problem.message()}};
  };
  return {{"topic", plan.target},
          {"from_topic", plan.request.topic},
          {"creates", plan.creates},
          {"config", plan.creates ? std::optional(plan.config) : std::nullopt},
          {"partitions", array_of(plan.partitions, partition_json)},
          {"confirmed", plan.confirmed()},
          {"left_out", array_of(plan.left_out, problem_json)}};
}

}  // namespace topicconf::api
