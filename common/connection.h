// The flags with which both programs reach ZooKeeper.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/credentials.h>
#include <topicconf/kafka_release.h>
#include <topicconf/key.h>
#include <topicconf/result.h>

#include "common/flags.h"

namespace topicconf::common {

inline constexpr const char* kServiceConfig = "/etc/topicconf/topicconfd.conf";
inline constexpr const char* kServiceSocket = "/run/topicconf/agent.sock";

struct Connection {
  void declare(Flags& flags);
  /// After parsing: falls back on TOPICCONF_ZOOKEEPER.
  Result<void> take_zookeeper_variable();
  /// Does that, and reads the credentials.
  Result<void> complete();
  /// After that, if a JAAS file has given none.
  [[nodiscard]] std::optional<std::string> say_why_no_login() const;
  /// The flags that are set, with their values.
  [[nodiscard]] std::vector<std::string> words() const;

  /// Fills in AgentOptions or AdminOptions.
  template <class Options>
  void apply_to(Options& options) const {
    options.ensemble = zookeeper;
    options.server_properties = server_properties;
    options.credentials = credentials;
    options.custom_keys = custom_keys;
    options.kafka_version = kafka_version;
  }

  std::string zookeeper;
  bool zookeeper_given = false;  ///< Rather than taken from the environment.
  std::string server_properties;
  std::string digest_file;
  std::string jaas_file;
  std::string jaas_section;
  std::string tls_ca;
  std::string tls_certificate;
  std::string tls_key;
  std::string tls_config_file;
  std::string kerberos_service;
  std::string client;
  Credentials credentials;
  std::string keys_file;
  std::vector<CustomKey> custom_keys;  ///< Read as soon as that flag is set.
  std::optional<KafkaRelease> kafka_version;
};

/// Those of its members that name a file of secrets.
inline constexpr std::array kCredentialFiles = {&Connection::digest_file, &Connection::jaas_file,
                                                &Connection::tls_ca,      &Connection::tls_certificate,
                                                &Connection::tls_key,     &Connection::tls_config_file};

/// For when nothing names an ensemble.
Error no_zookeeper();

std::string host_name();

/// Empty if it is not set.
std::string environment(const char* name);

}  // namespace topicconf::common
