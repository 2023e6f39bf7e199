#include "znode/codec/agent_record.h"

#include "znode/codec/cuts.h"

namespace topicconf::znode {
namespace {

void record_fields(Fields& f, AgentRecord& record) {
  f("host", record.host);
  f("listed", record.listed, json::Quoted());
  f("durable", record.durable);
  f("stopped", record.stopped);
  f("rejected", record.rejected);
  f("rejected_total", record.rejected_total);
  f.sparse("broker_id", record.broker_id);
  f.sparse("change_expiry_ms", record.change_expiry);
  f.sparse("newest_read", record.newest_read, json::Quoted());
  f.sparse("position", record.position, position_fields);
}

void output_fields(Fields& f, OutputRecord& record) {
  f("failures", record.failures, failure_fields);
  f("vanished_topics", record.vanished_topics);
  f.added("cuts", record.cuts, recent_cuts_fields);
  f.sparse("behind", record.behind, [](Fields& behind, OutputRecord::Progress& at) {
    position_fields(behind, at.position);
    behind("listed", at.listed, json::Quoted());
  });
}

void guard_fields(Fields& f, GuardRecord& record) {
  f("enforces", record.enforces);
  f.added("refuses_tree", record.refuses_tree);
  f.added("trash_keep_ms", record.trash.keep);
  f.sparse("trash_obstacles", record.trash.obstacles);
  guard_findings_fields(f, record);
}

void summary_fields(Fields& f, StoredSummary& stored) {
  RosterSummary& summary = stored.summary;
  f("read_ms", stored.read);
  f("guarded", summary.coverage.guarded);
  f("partly_guarded", summary.coverage.partly_guarded);
  f("unguarded", summary.coverage.unguarded);
  f("silent", summary.silent_brokers);
  f("known", summary.known_brokers);
  f("guards", summary.guards, [](Fields& each, RosterSummary::Guard& guard) {
    each("broker_id", guard.broker);
    each("differing_total", guard.differing_total);
    each("trash_bytes", guard.trash_bytes);
    each("trash_dropped_bytes", guard.trash_dropped_bytes);
  });
  f("cuts", summary.cuts, recent_cuts_fields);
}

}  // namespace

void position_fields(Fields& f, Position& position) {
  f("log", position.log, json::Quoted());
  f("next", position.next);
}

void failure_fields(Fields& f, OutputFailure& failure) {
  f("output", failure.output);
  f("cause", failure.cause);
  f("remedy", failure.remedy);
}

void guard_findings_fields(Fields& f, GuardRecord& record) {
  f.added("problems", record.problems, [](Fields& each, Problem& problem) {
    each("code", problem.code);
    each("cause", problem.cause);
    each("remedy", problem.remedy);
    if (each.reading()) problem.level = Problem::Level::kSerious;
  });
  f("starts_early", record.starts_early);
  f("kafka_version", record.kafka_version);
  f("differing", record.differing);
  f("differing_total", record.differing_total);
  f.added("trash_bytes", record.trash_bytes);
  f.added("trash_dropped_bytes", record.trash_dropped_bytes);
}

std::string encode_record(const AgentRecord& record) { return encode_own(record, record_fields); }
std::optional<AgentRecord> decode_record(std::string_view data) {
  return decode_own(json::parse(data), record_fields);
}

std::string encode_outputs(const OutputRecord& record) { return encode_own(record, output_fields); }
std::optional<OutputRecord> decode_outputs(std::string_view data) {
  return decode_own(json::parse(data), output_fields);
}

std::string encode_summary(const StoredSummary& stored) { return encode_own(stored, summary_fields); }
std::optional<StoredSummary> decode_summary(std::string_view data) {
  return decode_own(json::parse(data), summary_fields);
}

std::string encode_guard(const GuardRecord& record) { return encode_own(record, guard_fields); }
std::optional<GuardRecord> decode_guard(std::string_view data) {
  return decode_own(json::parse(data), guard_fields);
}

}  // namespace topicconf::znode
