#include "znode/codec/question.h"

#include <algorithm>
#include <tuple>

#include <topicconf/topic_name.h>

#include "znode/codec/cuts.h"
#include "znode/codec/memory.h"
#include "znode/codec/record.h"
#include "znode/codec/trash.h"

namespace topicconf::znode {
namespace {

using WallTime = std::chrono::system_clock::time_point;

struct SinceEpoch {
  static json::Value write(WallTime time) { return time.time_since_epoch() / std::chrono::milliseconds(1); }
  static void read(const json::Value& count, WallTime& time) {
    time = WallTime(std::chrono::milliseconds(std::clamp<std::int64_t>(count.as_int64(), 0, kLatestMs)));
  }
};

template <class T>
Result<T> decode_answer(std::string_view data, void (*fields)(Fields&, T&)) {
  const Result<json::Value> answer = json::parse(data);
  if (const auto refusal = answer ? json::string_member(*answer, "error") : std::nullopt)
    return bad(*refusal);
  std::optional<T> value = decode_own(answer, fields);
  if (!value) return bad("its answer is damaged, or of a later version");
  return std::move(*value);
}

void query_fields(Fields& f, HistoryQuery& query) {
  f("topic", query.topic);
  f("key", query.key);
  f("limit", query.limit);
  f("everything", query.everything);
  f("since_ms", query.since, SinceEpoch());
  f("until_ms", query.until, SinceEpoch());
  f.sparse("before", query.before_id);
  f.sparse("author", query.author);
  f.sparse("keeps_less", query.keeps_less);
}

void question_fields(Fields& f, Question& question) {
  f("kind", question.kind);
  f("topics", question.topics);
  if (f.has("query", question.kind == Question::kHistory)) f("query", question.history, query_fields);
  f.sparse("orders", question.orders, json::Row<model::TrashOrder>{order_fields});
  f.sparse("agent", question.agent);
  f.sparse("parts", question.parts);
  f.sparse("part", question.part);
  f.sparse("in_depth", question.in_depth);
}

void segment_fields(Fields& f, LogSegment& segment) {
  f("bytes", segment.bytes);
  f("age_ms", segment.age);
  if (f.has_more()) f("offset", segment.offset);
}

void log_fields(Fields& f, PartitionLog& log) {
  f("partition", log.partition);
  f("bytes", log.bytes);
  f("oldest_ms", log.oldest);
  f("directory", log.directory);
  f.sparse("segments", log.segments, json::Row<LogSegment>{segment_fields});
  if (!f.has("start", log.start >= 0)) return;
  f("start", log.start);
  f("end", log.end);
  f.sparse("leads", log.leads);
  f.sparse("is_moving", log.is_moving);
  f.sparse("latest", log.latest, json::Row<LogSegment>{segment_fields});
  f("idle_ms", log.idle);
}

void offset_fields(Fields& f, GroupProgress::Offset& offset) {
  f("partition", offset.partition);
  f("next", offset.next);
}

void next_start_fields(Fields& f, NextStart& next) {
  f("file", next.file);
  f("defaults", next.defaults);
  f("overrides", next.overrides);
}

void replica_fields(Fields& f, model::HeldReplica& replica) {
  f("partition", replica.partition);
  f("topic_id", replica.topic_id);
  f("leader_epoch", replica.leader_epoch);
  f("end_offset", replica.end_offset);
  if (f.has_more()) f("leads", replica.leads);
}

void held_fields(Fields& f, model::HeldReplicas& held) {
  f("broker_id", held.broker);
  f("problem", held.problem);
  f("defaults", held.defaults);
  if (!f.has("running", true)) held.running = true;
  f.added("running", held.running);
  f.added("opens_without_acls", held.opens_without_acls);
  f("topics", held.topics, json::Row<model::HeldReplica>{replica_fields});
}

/// With enumerators by number, as in the cache file.
void entry_fields(Fields& f, HistoryEntry& entry) {
  f("id", entry.id);
  f("time", entry.time, SinceEpoch());
  std::apply([&](auto&... members) { (f("", members), ...); },
             std::tie(entry.topic, entry.kind, entry.before, entry.after, entry.restorable, entry.version,
                      entry.skipped, entry.origin.cause, entry.origin.author, entry.origin.reason,
                      entry.problem, entry.uid, entry.subject, entry.deletion, entry.broker, entry.shadowed));
  if (!f.has_more()) return;
  f("requester", entry.origin.requester, requester_fields);
  f("keeps_less", entry.keeps_less);
  if (!f.has_more()) return;
  f("cut", entry.cut, cut_fields);
  f("consented", entry.consented);
}

void history_fields(Fields& f, HistoryAnswer& answer) {
  f("entries", answer.entries, json::Row<HistoryEntry>{entry_fields});
  f("in_sync", answer.in_sync);
  f("dropped", answer.dropped);
}

void cached_fields(Fields& f, TopicReport& topic) {
  std::apply([&](auto&... members) { (f("", members), ...); },
             std::tie(topic.topic, topic.state, topic.stale, topic.version, topic.overrides, topic.restorable,
                      topic.problems));
}

void recall_fields(Fields& f, MemoryAnswer& answer) {
  Recovery& memory = answer.memory;
  identity_fields(f, memory.cluster);
  f("stale_since_ms", memory.stale_since, SinceEpoch());
  f("stale_for_ms", answer.stale_for);
  f("weight", answer.weight);
  f("topics", memory.cached, json::Row<TopicReport>{cached_fields});
  f("deleted", memory.remains, memory_fields);
  f("entries", memory.history, json::Row<HistoryEntry>{entry_fields});
}

void offer_fields(Fields& f, RevertOffer& offer) {
  f("obstacle", offer.obstacle);
  f("retention_check_ms", offer.retention_check);
}

}  // namespace

void directory_fields(Fields& f, LogDirectory& directory) {
  f("path", directory.path);
  f("free_bytes", directory.free_bytes);
  f("total_bytes", directory.total_bytes);
  f("other_bytes", directory.other_bytes);
  f.added("trash_bytes", directory.trash_bytes);
}

void group_fields(Fields& f, GroupProgress& progress) {
  f("group", progress.group);
  f("topic", progress.topic);
  f("has_members", progress.has_members);
  f("idle_ms", progress.idle);
  f("offsets", progress.offsets, json::Row<GroupProgress::Offset>{offset_fields});
}

void usage_fields(Fields& f, BrokerUsage& usage) {
  f("agent", usage.agent);
  f("broker_id", usage.broker);
  f("retention_check_ms", usage.retention_check);
  f("growth_window_ms", usage.growth_window);
  f("directories", usage.directories, directory_fields);
  f.keyed("topics", "topic", usage.topics, [&](Fields& topic, TopicLogs& logs) {
    topic.shown("bytes", logs.bytes());
    topic.shown("oldest_ms", logs.oldest());
    topic("growth_bytes", logs.growth);
    topic("partitions", logs.partitions, log_fields);
    for (const PartitionLog& log : logs.partitions) {
      if (topic.reading()) std::ignore = usage.directories.at(log.directory);  // It throws if out of range.
    }
  });
  f("problems", usage.problems);
  f.added("cleans", usage.cleans);
  f.sparse("groups", usage.groups, group_fields);
  f.sparse("why_no_groups", usage.why_no_groups);
  f.sparse("next_start", usage.next_start, next_start_fields);
}

std::string encode_question(Question question) {
  question.history.since = question.history.since.value_or(WallTime());
  question.history.until = question.history.until.value_or(WallTime::max());
  return encode_own(question, question_fields);
}

std::optional<Question> decode_question(std::string_view data) {
  std::optional<Question> question = decode_own(json::parse(data), question_fields);
  if (!question || !std::ranges::all_of(question->topics, is_topic_name)) return std::nullopt;
  question->history.limit = std::min(question->history.limit, Question::kMostEntries);
  return question;
}

std::string encode_refusal(const std::string& cause) {
  return json::to_text(json::Object{{"version", 1}, {"error", cause}});
}

std::string encode_usage(const BrokerUsage& usage) { return encode_own(usage, usage_fields); }
Result<BrokerUsage> decode_usage(std::string_view data) { return decode_answer(data, usage_fields); }

std::string encode_replicas(const model::HeldReplicas& held) { return encode_own(held, held_fields); }
Result<model::HeldReplicas> decode_replicas(std::string_view data) {
  return decode_answer(data, held_fields);
}

std::string encode_trash(const model::BrokerTrash& trash) { return encode_own(trash, broker_trash_fields); }
Result<model::BrokerTrash> decode_trash(std::string_view data) {
  return decode_answer(data, broker_trash_fields);
}

std::string encode_entries(const HistoryAnswer& answer) { return encode_own(answer, history_fields); }
Result<HistoryAnswer> decode_entries(std::string_view data) { return decode_answer(data, history_fields); }

std::string encode_memory(const MemoryAnswer& answer) { return encode_own(answer, recall_fields); }
Result<MemoryAnswer> decode_memory(std::string_view data) { return decode_answer(data, recall_fields); }

std::string encode_offer(const RevertOffer& offer) { return encode_own(offer, offer_fields); }
Result<RevertOffer> decode_offer(std::string_view data) { return decode_answer(data, offer_fields); }

}  // namespace topicconf::znode
