#include "znode/codec/trash.h"

#include <algorithm>
#include <stdexcept>

#include <topicconf/topic_name.h>

namespace topicconf::znode {
namespace {

/// A plan has a row for each, so a damaged count must not decide how much memory it takes.
constexpr std::int32_t kMostPartitions = 1'000'000;

void cut_fields(Fields& f, model::TrashNote::Cut& cut) {
  f("since_ms", cut.since_ms);
  f("limits", cut.limits);
  f("compacts", cut.compacts);
}

void deletion_fields(Fields& f, model::TrashNote::Deletion& deletion) {
  f("time_ms", deletion.time_ms);
  f("topic_zxid", deletion.topic_zxid, json::Quoted());
  f("partitions", deletion.partitions);
  f("replicas", deletion.replicas);
  f("start", deletion.start);
  f("end", deletion.end);
  f("overrides", deletion.overrides);
  f("limits", deletion.limits);
  f("undone", deletion.is_undone);
}

void note_fields(Fields& f, model::TrashNote& note) {
  f("log_id", note.log_id);
  f("topic", note.topic);
  f("partition", note.partition);
  f("cuts", note.cuts, cut_fields);
  f("deletion", note.deletion, deletion_fields);
  f("floor", note.floor);
  f("floor_is_sure", note.floor_is_sure);
  f("latest_floor", note.latest_floor);
  f("erased_to", note.erased_to);
  f("expired_to", note.expired_to);
  f("moved_to", note.moved_to);
  f("dropped_bytes", note.dropped_bytes);
  f("transactional", note.transactional);
  const std::int32_t partitions = note.deletion ? note.deletion->partitions : 0;
  if (f.reading() && (!is_topic_name(note.topic) || note.partition < 0 ||
                      std::max(note.partition, partitions) > kMostPartitions))
    throw std::invalid_argument("no partition");
}

void held_log_fields(Fields& f, model::HeldLog& held) {
  f("note", held.note, note_fields);
  f("since_ms", held.since_ms);
  f("until_ms", held.until_ms);
  f("bytes", held.bytes);
  f("first", held.first);
  f("end", held.end);
  f("compacted", held.compacted);
  f("cutting", held.is_cutting);
  f("last_epoch", held.last_epoch);
  f("past_retention", held.is_past_retention);
}

void guarded_log_fields(Fields& f, model::GuardedLog& log) {
  f("topic", log.topic);
  f("partition", log.partition);
  f("id", log.id);
  f("source", log.source);
  f("start", log.start);
  f("end", log.end);
  f("leads", log.leads);
  f("limits", log.limits);
  f("reach", log.reach);
  f("kept_from", log.kept_from);
  f("erased_to", log.erased_to);
}

void order_failure_fields(Fields& f, model::BrokerTrash::Failure& failure) {
  f("topic", failure.topic);
  f("partition", failure.partition);
  f("cause", failure.cause);
  f("may_pass", failure.may_pass);
}

}  // namespace

void order_fields(Fields& f, model::TrashOrder& order) {
  f("kind", order.kind);
  f("topic", order.topic);
  f("partition", order.partition);
  f("broker_id", order.broker);
  f("offset", order.offset);
  f("log_id", order.log_id);
  f("transactional", order.transactional);
  // The two make a folder's name.
  if (f.reading() && (!is_topic_name(order.topic) || order.partition < 0))
    throw std::invalid_argument("no partition");
}

void broker_trash_fields(Fields& f, model::BrokerTrash& trash) {
  f("broker_id", trash.broker);
  f("held", trash.held, held_log_fields);
  f("logs", trash.logs, guarded_log_fields);
  f("failures", trash.failures, order_failure_fields);
}

std::string encode_note(const model::TrashNote& note) { return encode_own(note, note_fields); }

std::optional<model::TrashNote> decode_note(std::string_view data) {
  return decode_own(json::parse(data), note_fields);
}

}  // namespace topicconf::znode
