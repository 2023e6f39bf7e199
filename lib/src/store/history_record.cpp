#include "store/history_record.h"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "store/record.h"

namespace topicconf::store {
namespace {

/// Each changed value is the lengths that it keeps of the old one's two ends, and what goes between them.
void write_differences(RecordWriter& record, const Settings& from, const Settings& to) {
  const std::vector<Difference> steps = differences(from, to);
  record.length(steps);
  for (const Difference& step : steps) {
    record(step.key, step.after.has_value());
    if (!step.after) continue;
    std::string_view old = step.before ? std::string_view(*step.before) : "";
    std::string_view now = *step.after;
    const std::ptrdiff_t head = std::ranges::mismatch(old, now).in1 - old.begin();
    old.remove_prefix(static_cast<std::size_t>(head));
    now.remove_prefix(static_cast<std::size_t>(head));
    const std::ptrdiff_t tail =
        std::mismatch(old.rbegin(), old.rend(), now.rbegin(), now.rend()).first - old.rbegin();
    now.remove_suffix(static_cast<std::size_t>(tail));
    record(head, tail, now);
  }
}

Settings read_differences(RecordReader& in, Settings values) {
  for (std::size_t left = in.count(); left > 0; --left) {
    const std::string key(in.text());
    if (!in.flag()) {
      values.erase(key);
      continue;
    }
    std::string& value = values[key];
    const std::size_t head = std::min(static_cast<std::size_t>(in.number()), value.size());
    const std::size_t tail = std::min(static_cast<std::size_t>(in.number()), value.size() - head);
    value.replace(head, value.size() - head - tail, in.text());
  }
  return values;
}

// Both formats have these fields, with the values between the two runs.

void heading_fields(auto& record, auto& entry) { record(entry.id, entry.time, entry.topic, entry.kind); }

void circumstance_fields(auto& record, auto& entry) {
  record(entry.restorable, entry.version, entry.skipped);
  record(entry.origin.cause, entry.origin.author, entry.origin.reason, entry.problem);
}

void cut_fields(auto& record, auto& cut) {
  record(cut.before, cut.after, cut.topics, cut.is_assumed);
  record.length(cut.shares);
  for (auto& share : cut.shares) record(share.broker, share.bytes);
}

}  // namespace

std::string encode(const HistoryEntry& entry, const Settings* next) {
  RecordWriter record;
  record(next != nullptr);
  heading_fields(record, entry);
  const Settings nothing;
  write_differences(record, next == nullptr ? nothing : *next, entry.after);
  write_differences(record, entry.after, entry.before);
  circumstance_fields(record, entry);
  record(entry.uid, entry.subject, entry.deletion, entry.broker.value_or(-1), entry.shadowed);
  record(entry.origin.requester, entry.keeps_less.has_value(), entry.keeps_less.value_or(false),
         entry.consented);
  if (entry.cut) cut_fields(record, *entry.cut);
  return record.finish();
}

bool needs_next(std::string_view record) { return RecordReader(record).flag(); }

std::optional<HistoryEntry> decode_history(std::string_view record, const Settings& next) {
  RecordReader in(record);
  const bool uses_next = in.flag();
  HistoryEntry entry;
  heading_fields(in, entry);
  entry.after = read_differences(in, uses_next ? next : Settings());
  entry.before = read_differences(in, entry.after);
  circumstance_fields(in, entry);
  BrokerId broker = -1;
  in(entry.uid, entry.subject, entry.deletion, broker, entry.shadowed);
  if (broker >= 0) entry.broker = broker;
  if (in.has_more()) {
    bool is_judged = false;
    bool keeps_less = false;
    in(entry.origin.requester, is_judged, keeps_less);
    if (is_judged) entry.keeps_less = keeps_less;
  }
  if (in.has_more()) in(entry.consented);
  if (in.has_more()) cut_fields(in, entry.cut.emplace());
  if (!in.sound()) return std::nullopt;
  return entry;
}

std::optional<HistoryEntry> decode_first_history(std::string_view record) {
  RecordReader in(record);
  HistoryEntry entry;
  heading_fields(in, entry);
  in(entry.before, entry.after);
  circumstance_fields(in, entry);
  // It has no zxid, but the time of a write is the server's, and so is the same on every agent too.
  entry.uid = fmt::format("t{}:{}:{}", entry.time.time_since_epoch() / std::chrono::milliseconds(1),
                          entry.topic, entry.version);
  if (!in.sound()) return std::nullopt;
  return entry;
}

}  // namespace topicconf::store
