#include "znode/codec/config_payload.h"

#include <algorithm>

#include <fmt/core.h>

#include <topicconf/properties.h>

#include "base/text.h"
#include "znode/codec/ordinary_config.h"
#include "znode/codec/record.h"

namespace topicconf::znode {
namespace {

bool is_known(const model::Catalogue& catalogue, std::string_view key) {
  return catalogue.find(key) || catalogue.find_synonym(key);
}

Result<ConfigPayload> decode_json(std::string_view data, const model::Catalogue& catalogue) {
  if (std::optional<Settings> ordinary = read_ordinary_config(data))
    return ConfigPayload{ConfigForm::kJson, std::move(*ordinary)};
  Result<json::Value> root = json::parse(data);
  if (!root) return root.error();
  if (root->is_null()) return ConfigPayload();
  if (!root->is_object()) return bad("the JSON is not an object");

  const json::Value& config = json::member(*root, "config");
  int depth = 0;
  int configs = 0;
  const bool text_follows = json::scan(data, [&](json::Token token, const std::string& text, int /*line*/) {
                              if (token == json::Token::kObject || token == json::Token::kArray) ++depth;
                              if (token == json::Token::kEnd) --depth;
                              if (token == json::Token::kKey && depth == 1 && text == "config") ++configs;
                            }).has_value();
  if (configs > 1) return bad("it has two \"config\" members, and Kafka reads only the last");
  if (config.is_null() || config == boost::json::object()) {
    if (text_follows) return bad("text follows a config with no overrides, and Kafka passes over it");
    for (const auto& [key, value] : root->get_object()) {
      // Somebody meant to set something, and Kafka would silently read no overrides.
      if (is_known(catalogue, key) || (config.is_null() && value.is_object()))
        return bad(fmt::format("{} stands outside the \"config\" object", quote(key)));
    }
  }
  if (config.is_null()) return ConfigPayload();
  if (!config.is_object()) return bad("\"config\" is not an object");
  for (const auto& [key, value] : config.get_object()) {
    constexpr std::array kKinds = {"null",   "boolean", "number", "number",
                                   "number", "string",  "array",  "object"};
    if (!value.is_string())
      return bad(fmt::format("the value of {} is a JSON {}, not a string", quote(key),
                             kKinds.at(static_cast<std::size_t>(value.kind()))));
  }
  return ConfigPayload{ConfigForm::kJson, json::settings_member(*root, "config").value()};
}

Result<ConfigPayload> decode_properties(std::string_view data, const model::Catalogue& catalogue) {
  const Result<std::vector<Property>> properties = parse_properties(with_valid_utf8(data), "the data");
  // Almost any text parses as properties, so only a known key shows that it was meant to.
  if (!properties ||
      std::ranges::none_of(*properties, [&](const Property& p) { return is_known(catalogue, p.key); })) {
    return bad("the data is neither JSON nor properties text with a known key");
  }
  return ConfigPayload{.form = ConfigForm::kProperties, .settings = to_settings(*properties)};
}

}  // namespace

Result<ConfigPayload> decode_config(std::string_view data, const model::Catalogue& catalogue) {
  if (data.size() > kMaxPayloadBytes) return bad("the data is larger than the limit of 1 MiB");
  const std::string_view unmarked = without_mark(data);
  const std::string_view start = trim(unmarked);
  if (start.empty()) return ConfigPayload();

  const bool json_shaped =
      start.starts_with('{') || start.starts_with('[') || start.starts_with('"') || start == "null";
  Result<ConfigPayload> payload =
      json_shaped ? decode_json(data, catalogue) : decode_properties(unmarked, catalogue);
  if (payload && payload->settings.size() > kMaxKeys) {
    return bad(fmt::format("the config has more than the limit of {} keys", kMaxKeys));
  }
  return payload;
}

KafkaReading kafka_reading(std::string_view data) {
  if (const std::optional<Settings> ordinary = read_ordinary_config(data))
    return ordinary->empty() ? KafkaReading::kNoOverrides : KafkaReading::kOverrides;
  const Result<json::Value> json = json::parse(data);
  const boost::json::object* config = json ? json::member(*json, "config").if_object() : nullptr;
  if (config == nullptr || config->empty()) return KafkaReading::kNoOverrides;
  return json::settings_member(*json, "config") ? KafkaReading::kOverrides : KafkaReading::kFailure;
}

std::optional<Settings> plain_config(std::string_view data) {
  if (std::optional<Settings> ordinary = read_ordinary_config(data)) return ordinary;
  const Result<json::Value> json = json::parse(data);
  return json ? json::settings_member(*json, "config") : std::nullopt;
}

std::string encode_config(const Settings& settings) {
  return fmt::format(R"({{"version":1,"config":{}}})", json::to_text(settings));
}

}  // namespace topicconf::znode
