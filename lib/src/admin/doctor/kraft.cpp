// A migration copies topic configs unchecked. tests/kafka/doctor_test.cpp holds these claims against Kafka
// 4's own classes.
#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>

#include <topicconf/keys.h>
#include <topicconf/topic_name.h>

#include "admin/doctor/doctor.h"
#include "base/text.h"
#include "wire/config_payload.h"
#include "wire/paths.h"

namespace topicconf::admin::doctor {
namespace {

struct RemovedKey {
  std::string_view name;
  std::string_view first;  ///< What to do before removing it.
};

constexpr std::array<RemovedKey, 3> kRemovedIn4 = {{
    {"message.format.version", "once no consumer older than 0.11 reads the topic"},
    {"message.timestamp.difference.max.ms",
     "after setting message.timestamp.before.max.ms and message.timestamp.after.max.ms to its value"},
    {"message.downconversion.enable", "once no consumer older than 0.11 reads the topic"},
}};

constexpr std::int64_t kSmallestSegmentIn4 = 1 << 20;

}  // namespace

Diagnoses examine_for_kraft(const Context& context, const std::string& topic, const zk::Reply& config) {
  const Result<wire::ConfigPayload> payload = wire::decode_config(config.data, *context.setup.catalogue);
  if (!payload || payload->form != wire::ConfigForm::kJson) return {};  // That is reported already.

  Diagnoses found;
  const std::string path = context.client.full_path(wire::config_path(topic));
  const std::string alter = "topicconf configs --alter --topic " + topic;
  Settings tidy = payload->settings;
  std::vector<std::size_t> untidy;
  for (const auto& [name, text] : payload->settings) {
    const KeySpec* key = find_builtin_key(name);
    const Result<model::Value> value =
        key == nullptr ? Error(ErrorCode::kNotFound, name) : model::parse_value(*key, text);
    if (!value) continue;
    const auto add_untidy = [&](Level level, const char* check, const char* flaw, const char* consequence) {
      untidy.push_back(found.size());
      found.push_back({level, check, path, fmt::format("{}: {} {}", name, quote(text), flaw), consequence,
                       "`topicconf doctor --kraft --repair` normalises it"});
      tidy[name] = model::to_text(*key, *value);
    };

    if (const auto* removed = std::ranges::find(kRemovedIn4, name, &RemovedKey::name);
        removed != kRemovedIn4.end()) {
      found.push_back({Level::kSerious, "kraft-removed-key", path, name + " was removed in Kafka 4.0",
                       "it has no effect there, and a config that holds it fails validation, which blocks "
                       "alters of the topic",
                       fmt::format("run `{} --delete-config {}`, {}", alter, name, removed->first)});
    }
    if (name == keys::kSegmentBytes.name && value->bits < kSmallestSegmentIn4) {
      found.push_back({Level::kCritical, "kraft-small-segment", path,
                       fmt::format("segment.bytes is {}, under 1 MiB", value->bits),
                       "from Kafka 4.1, a broker cannot load this config",
                       fmt::format("run `{} --add-config segment.bytes=1MiB`", alter)});
    }
    if (trim(text) != text) {
      add_untidy(Level::kSerious, "kraft-padded-value", "is padded",
                 "the KRaft controller reads some values untrimmed: it fails on such a min.insync.replicas, "
                 "and takes such a 'true' for false");
    }
    const std::vector<std::string_view> items = model::list_items(text);
    if (key->type == ValueType::kList && std::set(items.begin(), items.end()).size() < items.size()) {
      add_untidy(
          Level::kWarning, "kraft-repeated-item", "repeats an item",
          "later Kafka 4 releases forbid that, and accept it only through a step that drops the repeat");
    }
  }
  for (const std::size_t index : untidy) {
    if (is_topic_name(topic))
      found[index].repair = {wire::config_path(topic), config.data, wire::encode_config(tidy)};
  }
  return found;
}

}  // namespace topicconf::admin::doctor
