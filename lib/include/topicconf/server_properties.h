// The part of a broker's server.properties that matters here. The rest, passwords included, is not kept.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/key.h>
#include <topicconf/result.h>
#include <topicconf/settings.h>

namespace topicconf {

struct ServerProperties {
  std::string zookeeper_connect{};          ///< Empty if the file has none.
  std::optional<std::int32_t> broker_id{};  ///< A generated one is read from meta.properties, if it can be.
  bool remote_storage = false;              ///< `remote.log.storage.system.enable`
  Settings defaults{};  ///< By topic key, in its unit: `log.retention.hours=1` is `retention.ms=3600000`.

  /// Fails, naming the file and line, on a value that would also stop Kafka.
  static Result<ServerProperties> read(const std::filesystem::path& file,
                                       const std::vector<CustomKey>& custom_keys = {});
};

}  // namespace topicconf
