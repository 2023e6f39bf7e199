// The data of /config/topics/<name> and /config/brokers/<id>.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <topicconf/result.h>
#include <topicconf/settings.h>

#include "model/catalogue.h"
#include "model/input.h"

namespace topicconf::znode {

inline constexpr std::size_t kMaxPayloadBytes = std::size_t{1} << 20U;
using model::kMaxKeys;

enum class ConfigForm {
  kJson,
  kProperties,  ///< KAFKA-554's first proposal. Kafka reads it as no overrides.
  kBlank,       ///< No data, or JSON without a config: no overrides, but perhaps by accident.
  // decode_config never gives these two.
  kDamaged,
  kDenied,  ///< This client may not read it.
};

/// No tool writes a blank over a config on purpose, and running brokers may still have what it replaced.
inline bool is_emptied(ConfigForm form, std::int32_t znode_version) {
  return form == ConfigForm::kBlank && znode_version > 0;
}

struct ConfigPayload {
  ConfigForm form = ConfigForm::kBlank;
  Settings settings;
};

/// Checks the shape, not the values. The error quotes no value.
Result<ConfigPayload> decode_config(std::string_view data, const model::Catalogue& catalogue);

enum class KafkaReading { kNoOverrides, kOverrides, kFailure };
/// What Kafka's own decoder gets from any bytes, before it looks at the values.
KafkaReading kafka_reading(std::string_view data);

/// Nothing unless it is JSON with a config of strings.
std::optional<Settings> plain_config(std::string_view data);

std::string encode_config(const Settings& settings);

}  // namespace topicconf::znode
