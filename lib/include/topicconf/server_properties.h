// The part of a broker's server.properties that matters here. The rest is not kept, and the only passwords
// among it are those of the stores for ZooKeeper.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/cluster_info.h>
#include <topicconf/credentials.h>
#include <topicconf/ensemble.h>
#include <topicconf/key.h>
#include <topicconf/result.h>
#include <topicconf/settings.h>

namespace topicconf {

struct ServerProperties {
  std::string zookeeper_connect{};          ///< Empty if the file has none.
  std::string why_no_connect{};             ///< Set if it has one that cannot be used here.
  std::optional<std::int32_t> broker_id{};  ///< A generated one is read from meta.properties, if it can be.
  bool remote_storage = false;              ///< `remote.log.storage.system.enable`
  Settings defaults{};  ///< By topic key, in its unit: `log.retention.hours=1` is `retention.ms=3600000`.

  std::optional<TlsFiles> tls{};  ///< From `zookeeper.ssl.*`, if `zookeeper.ssl.client.enable` is true.
  bool set_acl = false;           ///< `zookeeper.set.acl`
  std::optional<std::chrono::milliseconds> session_timeout{};  ///< `zookeeper.session.timeout.ms`

  BrokerTraits traits{};
  std::string cluster_id{};             ///< From meta.properties in its log directories, if that can be read.
  std::vector<std::string> warnings{};  ///< Lines that Kafka ignores, and values that cannot be had here.
  /// False if a default is left to a config provider that only Kafka can ask.
  bool defaults_known = true;
  std::vector<std::filesystem::path> log_dirs{};
  /// `log.retention.check.interval.ms`; absent if it cannot be read.
  std::optional<std::chrono::milliseconds> retention_check{};

  /// `given`, with this broker's TLS if it has none. That is left out if `ensemble` has none of the ports of
  /// `zookeeper_connect`: it then leads to a tunnel, or to the servers' port for plain text.
  [[nodiscard]] Credentials credentials_for(const Ensemble& ensemble, Credentials given) const;

  /// Fails, naming the file and line, on a value that would also stop Kafka.
  static Result<ServerProperties> read(const std::filesystem::path& file,
                                       const std::vector<CustomKey>& custom_keys = {});
};

}  // namespace topicconf
