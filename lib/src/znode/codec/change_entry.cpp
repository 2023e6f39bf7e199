#include "znode/codec/change_entry.h"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include <topicconf/topic_name.h>

#include "base/text.h"
#include "znode/codec/record.h"

namespace topicconf::znode {
namespace {

std::optional<ChangeEntry> entry_for(std::string_view type, std::string_view name) {
  if (type == "topics" && is_topic_name(name)) return ChangeEntry{.name = std::string(name)};
  // "topic" is a slip that hides a real change; any other type is somebody else's business.
  if (type == "topics" || type == "topic" || type.empty() || name.empty()) return std::nullopt;
  return ChangeEntry{.entity = type == "brokers" ? ChangeEntry::Entity::kBroker : ChangeEntry::Entity::kOther,
                     .name = std::string(name)};
}

/// Kafka's brokers read every entry on each change, so entries must stay small.
constexpr std::size_t kMostValueBytes = 2048;

std::size_t size_of(const std::optional<Settings>& config) {
  std::size_t bytes = 0;
  for (const auto& [key, value] : config.value_or(Settings())) bytes += key.size() + value.size() + 6;
  return bytes;
}

/// Its numbers are strings: Kafka before 1.0 fails on a JSON number of more than 32 bits.
void write_fields(Fields& f, model::ConfigWrite& write) {
  f("replaces", write.replaced, [](Fields& old, model::Stamp& stamp) {
    old("czxid", stamp.czxid, json::Quoted());
    old("mzxid", stamp.mzxid, json::Quoted());
    old("mtime", stamp.mtime, json::Quoted());
    old("version", stamp.version, json::Quoted());
  });
  f.sparse("before", write.before);
  f.sparse("after", write.after);
  f.sparse("partial", write.partial);
}

/// They have a member of their own, as the others speak of one transaction, and Kafka makes two writes.
void request_fields(Fields& f, ChangeEntry& entry) {
  Requester requester = entry.requester.value_or(Requester());
  requester_fields(f, requester);
  for (std::string* text : {&requester.principal, &requester.client_id, &requester.address})
    text->resize(std::min(text->size(), kLongestRemark));
  if (f.reading()) entry.requester = std::move(requester);
  f.sparse("written", entry.written, json::Quoted());
  f.sparse("write", entry.write, write_fields);
}

void take_request(const json::Value& json, ChangeEntry& entry) {
  std::optional<ChangeEntry> request = json::read_as<ChangeEntry>(json, request_fields);
  if (!request) return;
  entry.requester = std::move(request->requester);
  entry.written = request->written;
  entry.write = request->written == 0 ? std::nullopt : std::move(request->write);
}

bool is_plausible(const model::Stamp& stamp) {
  return stamp.mtime >= 0 && stamp.mtime <= kLatestMs && stamp.version >= -1 &&
         stamp.version < std::numeric_limits<std::int32_t>::max();
}

std::optional<ChangeEntry> decode_object(const json::Value& json) {
  const auto text = [&](std::string_view name) { return json::string_member(json, name).value_or(""); };
  std::optional<ChangeEntry> entry;
  const std::optional<std::int64_t> version = json::integer_member(json, "version");
  if (version == 1) {
    entry = entry_for(text("entity_type"), text("entity_name"));
  } else if (version == 2) {
    const std::string path = text("entity_path");
    const std::size_t slash = path.find('/');
    if (slash != std::string::npos) entry = entry_for(path.substr(0, slash), path.substr(slash + 1));
  }
  if (entry) {
    entry->author = text("author").substr(0, kLongestRemark);
    entry->reason = text("reason").substr(0, kLongestRemark);
    entry->write_id = text("write_id");
    entry->consented = json::member(json, "consented") == true;
    if (const bool* mark = json::member(json, "rollback").if_bool()) entry->rollback = *mark;
    if (json::member(json, "replaces").is_object())
      entry->write = json::read_as<model::ConfigWrite>(json, write_fields);
    if (const json::Value& request = json::member(json, "request"); request.is_object())
      take_request(request, *entry);
    if (entry->write && !is_plausible(entry->write->replaced)) entry->write.reset();
    for (const auto& [topic, czxid] : json::settings_member(json, "deletes").value_or(Settings())) {
      if (is_topic_name(topic)) entry->deletes[topic] = to_integer<std::int64_t>(czxid).value_or(0);
    }
  }
  return entry;
}

}  // namespace

Result<void> check_remarks(std::string_view author, std::string_view reason) {
  if (std::max(author.size(), reason.size()) <= kLongestRemark) return {};
  return Error(ErrorCode::kInvalidArgument, "the author or the reason is too long",
               fmt::format("use at most {} bytes", kLongestRemark));
}

model::ConfigWrite describe_write(const model::Stamp& replaced, std::optional<Settings> before,
                                  std::optional<Settings> after) {
  if (after && size_of(before) + size_of(after) <= kMostValueBytes)
    return {replaced, std::move(before), std::move(after)};
  if (!before || !after) return {replaced};
  model::ConfigWrite write{replaced, Settings(), Settings(), true};
  for (const Difference& step : differences(*before, *after)) {
    if (step.before) write.before->emplace(step.key, *step.before);
    if (step.after) write.after->emplace(step.key, *step.after);
  }
  return size_of(write.before) + size_of(write.after) <= kMostValueBytes ? write
                                                                         : model::ConfigWrite{replaced};
}

std::optional<ChangeEntry> decode_entry(std::string_view data) {
  if (is_topic_name(trim(data))) return entry_for("topics", trim(data));
  const Result<json::Value> json = json::parse(data);
  if (!json) return std::nullopt;
  return json->is_string() ? entry_for("topics", json->get_string().subview()) : decode_object(*json);
}

std::string encode_entry(const ChangeEntry& topic_entry) {
  json::Object entry{{"version", 1}, {"entity_type", "topics"}, {"entity_name", topic_entry.name}};
  for (const auto& [name, value] :
       {std::pair("author", &topic_entry.author), std::pair("reason", &topic_entry.reason),
        std::pair("write_id", &topic_entry.write_id)}) {
    if (!value->empty()) entry.set(name, *value);
  }
  if (topic_entry.rollback) entry.set("rollback", topic_entry.rollback);
  if (topic_entry.consented) entry.set("consented", true);
  if (topic_entry.write) entry.update(json::Object(json::write(*topic_entry.write, write_fields)));
  if (!topic_entry.deletes.empty()) entry.set("deletes", json::write(topic_entry.deletes, json::Quoted()));
  return json::to_text(entry);
}

std::string add_request(std::string_view data, const ChangeEntry& more) {
  const Result<json::Value> parsed = json::parse(data);
  if (!parsed || !parsed->is_object()) return std::string(data);
  json::Object entry(*parsed);
  entry.set("request", json::write(more, request_fields));
  return json::to_text(entry);
}

std::string encode_broker_entry(std::string_view entity) {
  return fmt::format(R"({{"version":2,"entity_path":{}}})", json::to_text(fmt::format("brokers/{}", entity)));
}

std::string encode_quoted_entry(std::string_view topic) { return json::to_text(topic); }

Result<EntryFormat> choose_entry_format(const std::vector<BrokerInfo>& brokers, EntryFormat wanted) {
  if (wanted != EntryFormat::kAuto) return wanted;
  const auto is_0_8 = [](const BrokerInfo& broker) { return broker.is_kafka && broker.format == 1; };
  if (std::ranges::none_of(brokers, is_0_8)) return EntryFormat::kV1;
  if (std::ranges::all_of(brokers, is_0_8)) return EntryFormat::kQuoted;
  return Error(
      ErrorCode::kRefused,
      "the cluster mixes Kafka 0.8 with later brokers, and no form of change entry reaches both",
      "choose with --entry-format v1 or --entry-format quoted, and restart the other brokers afterwards");
}

}  // namespace topicconf::znode
