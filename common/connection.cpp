#include "common/connection.h"

#include <unistd.h>

#include <array>
#include <cstdlib>

#include <topicconf/ensemble.h>
#include <topicconf/key_file.h>

namespace topicconf::common {

void Connection::declare(Flags& flags) {
  const auto set_zookeeper = [this](const std::string& text) -> Result<void> {
    if (const Result<Ensemble> ensemble = Ensemble::parse(text); !ensemble) return ensemble.error();
    zookeeper = text;
    zookeeper_given = true;
    return {};
  };
  flags.value("--zookeeper", "HOSTS[/chroot]", set_zookeeper,
              "The ensemble (default: $TOPICCONF_ZOOKEEPER, then zookeeper.connect)");
  flags.text("--server-properties", "FILE", server_properties,
             "The broker's file, for its defaults, id and ensemble");
  const auto set_keys = [this](const std::string& file) -> Result<void> {
    Result<std::vector<CustomKey>> keys = read_keys(file);
    if (!keys) return keys.error();
    keys_file = file;
    custom_keys = std::move(*keys);
    return {};
  };
  flags.value("--keys", "FILE", set_keys, "A host's own keys, to be validated like Kafka's");
  flags.text("--digest-file", "FILE", digest_file,
             "A file with user:password, for ZooKeeper's digest scheme");
  // Where the C client lacks a feature its flags are hidden, and using them explains the way round.
  const auto if_supported = [](bool supported, const char* help) { return supported ? help : ""; };
  flags.text("--jaas-file", "FILE", jaas_file,
             if_supported(supports_sasl(), "Kafka's JAAS file, for SASL DIGEST-MD5"));
  flags.text("--tls-ca", "FILE", tls_ca,
             if_supported(supports_tls(), "For TLS to ZooKeeper: the CA, as PEM"));
  flags.text("--tls-cert", "FILE", tls_certificate,
             if_supported(supports_tls(), "This client's certificate"));
  flags.text("--tls-key", "FILE", tls_key, if_supported(supports_tls(), "This client's key"));
}

std::vector<std::string> Connection::words() const {
  std::vector<std::string> words;
  for (const auto& [flag, value] :
       {std::pair("--zookeeper", zookeeper), std::pair("--server-properties", server_properties),
        std::pair("--digest-file", digest_file), std::pair("--jaas-file", jaas_file),
        std::pair("--tls-ca", tls_ca), std::pair("--tls-cert", tls_certificate),
        std::pair("--tls-key", tls_key), std::pair("--keys", keys_file)}) {
    if (!value.empty()) words.insert(words.end(), {flag, value});
  }
  return words;
}

Result<void> Connection::complete() {
  if (const std::string variable = environment("TOPICCONF_ZOOKEEPER");
      zookeeper.empty() && !variable.empty()) {
    if (const Result<Ensemble> ensemble = Ensemble::parse(variable); !ensemble)
      return ensemble.error().at("TOPICCONF_ZOOKEEPER");
    zookeeper = variable;
  }
  if (!(tls_ca + tls_certificate + tls_key).empty()) credentials.tls = {tls_ca, tls_certificate, tls_key};
  if (!jaas_file.empty()) {
    Result<SaslLogin> login = SaslLogin::read_jaas(jaas_file);
    if (!login) return login.error().at("--jaas-file");
    credentials.sasl = std::move(*login);
  }
  if (digest_file.empty()) return {};
  Result<std::string> digest = read_digest_file(digest_file);
  if (!digest) return digest.error().at("--digest-file");
  credentials.digest = std::move(*digest);
  return {};
}

Error no_zookeeper() {
  return {ErrorCode::kInvalidArgument, "no ZooKeeper is named",
          "give --zookeeper HOST:PORT or --server-properties FILE, or set TOPICCONF_ZOOKEEPER"};
}

std::string host_name() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return host.data();
}

std::string environment(const char* name) {
  const char* value =
      std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing here changes the environment
  return value == nullptr ? "" : value;
}

}  // namespace topicconf::common
