// `topic.log.retention.hours=orders:72,audit:720`, and its kin.
#include <algorithm>
#include <array>
#include <map>

#include <fmt/format.h>

#include <topicconf/manifest.h>
#include <topicconf/properties.h>
#include <topicconf/text.h>
#include <topicconf/topic_name.h>

#include "base/text.h"

namespace topicconf {
namespace {

constexpr std::int64_t kHourMs = 3'600'000;

struct LegacyMap {
  std::string_view name_in_0_7;
  std::string_view name_in_0_8;
  std::string_view key;
  std::int64_t factor = 1;
};

constexpr std::array<LegacyMap, 5> kLegacyMaps = {{
    {"topic.log.file.size", "log.segment.bytes.per.topic", "segment.bytes"},
    {"topic.log.roll.hours", "log.roll.hours.per.topic", "segment.ms", kHourMs},
    {"topic.log.retention.hours", "log.retention.hours.per.topic", "retention.ms", kHourMs},
    {"topic.log.retention.size", "log.retention.bytes.per.topic", "retention.bytes"},
    {"topic.flush.intervals.ms", "log.flush.interval.ms.per.topic", "flush.ms"},
}};

class LegacyReader {
 public:
  explicit LegacyReader(std::string file) : file_(std::move(file)) {}

  Result<LegacyConfig> read(const std::vector<Property>& properties) && {
    std::map<std::string_view, int> last_lines;
    for (const Property& property : properties) last_lines[property.key] = property.line;
    for (const Property& property : properties) {
      const auto* map = std::ranges::find_if(kLegacyMaps, [&](const LegacyMap& m) {
        return property.key == m.name_in_0_7 || property.key == m.name_in_0_8;
      });
      if (map == kLegacyMaps.end()) {
        if (property.key.starts_with("topic.") || property.key.ends_with(".per.topic"))
          note(property, "no topic config key stands for it, so it is not converted");
      } else if (const int last = last_lines[property.key]; last != property.line) {
        note(property, fmt::format("line {} replaces it, as it did for Kafka", last));
        config_.lines.push_back({property.line, property.key});
      } else if (const Result<void> read = read_map(property, *map); !read) {
        return read.error().at(place(property));
      }
    }
    for (auto& [name, topic] : topics_) config_.topics.push_back(std::move(topic));
    return std::move(config_);
  }

 private:
  [[nodiscard]] std::string place(const Property& property) const {
    return fmt::format("{}:{}: {}", file_, property.line, printable(property.key));
  }
  void note(const Property& property, const std::string& text) {
    config_.notes.push_back(place(property) + ": " + text);
  }

  Result<void> read_map(const Property& property, const LegacyMap& map) {
    Settings values;
    for (const std::string_view item : split(property.value, ',')) {
      if (trim(item).empty()) continue;
      const std::vector<std::string_view> parts = split(item, ':');
      const std::string topic(trim(parts[0]));
      std::int64_t amount = parts.size() >= 2 ? to_integer<std::int64_t>(trim(parts[1])).value_or(0) : 0;
      if (amount <= 0 || __builtin_mul_overflow(amount, map.factor, &amount))
        return Error(ErrorCode::kInvalidArgument,
                     quote(trim(item)) + " is not a topic and a positive whole number",
                     "write orders:72,audit:720");
      if (Result<void> legal = check_topic_name(topic); !legal) return legal;
      if (parts.size() > 2)
        note(property, quote(trim(item)) + " ends at its second colon, as it did for Kafka");
      const Result<std::string> value = normalise_value(*find_builtin_key(map.key), std::to_string(amount));
      if (!value) return value.error().at(topic);
      if (!values.insert_or_assign(topic, *value).second)
        note(property, topic + " is listed twice, and the last value counts, as it did for Kafka");
    }

    LegacyConfig::Line& line = config_.lines.emplace_back(LegacyConfig::Line{property.line, property.key});
    for (const auto& [name, value] : values) {
      DesiredTopic& topic =
          topics_
              .try_emplace(name,
                           DesiredTopic{.name = name, .place = fmt::format("{}:{}", file_, property.line)})
              .first->second;
      if (topic.config.emplace(map.key, value).first->second != value)
        return Error(ErrorCode::kInvalidArgument,
                     fmt::format("{} and {} give the topic {} different values", map.name_in_0_7,
                                 map.name_in_0_8, name),
                     "remove the one that your Kafka ignores");
      line.topics.push_back(name);
    }
    return {};
  }

  std::string file_;
  std::map<std::string, DesiredTopic> topics_;
  LegacyConfig config_;
};

}  // namespace

Result<LegacyConfig> read_legacy(const std::filesystem::path& server_properties) {
  const Result<std::vector<Property>> properties = read_properties(server_properties);
  if (!properties) return properties.error();
  return LegacyReader(server_properties.string()).read(*properties);
}

}  // namespace topicconf
