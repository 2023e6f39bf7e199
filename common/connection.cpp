#include "common/connection.h"

#include <unistd.h>

#include <array>
#include <cstdlib>

#include <topicconf/ensemble.h>
#include <topicconf/key_file.h>

namespace topicconf::common {

void Connection::declare(Flags& flags) {
  flags.section(Flags::kConnection);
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
  flags.parsed("--kafka-version", "X.Y.Z", kafka_version, KafkaRelease::parse,
               "The brokers' version, if no guard tells it (default: what the cluster knows)");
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
  flags.text("--jaas-file", "FILE", jaas_file,
             "The broker's JAAS file, for a SASL login: DIGEST-MD5 or Kerberos");
  flags.text("--jaas-section", "NAME", jaas_section,
             "Its section (default: Client, or the only one that is for ZooKeeper)");
  flags.text("--kerberos-service", "NAME", kerberos_service,
             "How the servers' principals begin (default: zookeeper); or NAME/HOST, if they share one");
  flags.text("--zk-tls-config-file", "FILE", tls_config_file,
             "zookeeper.ssl.* properties, in place of those in --server-properties");
  flags.text("--tls-ca", "FILE", tls_ca, "For TLS without such a file: the authorities to trust, as PEM");
  flags.text("--tls-cert", "FILE", tls_certificate, "This client's certificate, if the servers want one");
  flags.text("--tls-key", "FILE", tls_key, "Its key");
  flags.choice(
      "--zookeeper-client", {"auto", "c", "asio"}, client,
      "libzookeeper_mt, or our own (default: auto, which takes ours for TLS, SASL and large clusters)");
}

std::vector<std::string> Connection::words() const {
  std::vector<std::string> words;
  for (const auto& [flag, value] :
       {std::pair("--zookeeper", zookeeper), std::pair("--server-properties", server_properties),
        std::pair("--digest-file", digest_file), std::pair("--jaas-file", jaas_file),
        std::pair("--jaas-section", jaas_section), std::pair("--tls-ca", tls_ca),
        std::pair("--tls-cert", tls_certificate), std::pair("--tls-key", tls_key),
        std::pair("--zk-tls-config-file", tls_config_file), std::pair("--kerberos-service", kerberos_service),
        std::pair("--zookeeper-client", client), std::pair("--keys", keys_file)}) {
    if (!value.empty()) words.insert(words.end(), {flag, value});
  }
  if (kafka_version) words.insert(words.end(), {"--kafka-version", kafka_version->to_string()});
  return words;
}

Result<void> Connection::take_zookeeper_variable() {
  if (const std::string variable = environment("TOPICCONF_ZOOKEEPER");
      zookeeper.empty() && !variable.empty()) {
    if (const Result<Ensemble> ensemble = Ensemble::parse(variable); !ensemble)
      return ensemble.error().at("TOPICCONF_ZOOKEEPER");
    zookeeper = variable;
  }
  return {};
}

Result<void> Connection::complete() {
  if (const Result<void> named = take_zookeeper_variable(); !named) return named;
  if (!client.empty()) credentials.client = *parse_zookeeper_client(client);
  if (!tls_config_file.empty()) {
    Result<TlsFiles> tls = TlsFiles::read_config(tls_config_file);
    if (!tls) return tls.error().at("--zk-tls-config-file");
    credentials.tls = std::move(*tls);
  }
  if (!(tls_ca + tls_certificate + tls_key).empty()) {
    TlsFiles& tls = credentials.tls ? *credentials.tls : credentials.tls.emplace();
    if (!tls_ca.empty()) tls.ca = tls_ca;
    if (!tls_certificate.empty()) tls.certificate = tls_certificate;
    if (!tls_key.empty()) tls.key = tls_key;
  }
  if (jaas_file.empty() && !jaas_section.empty())
    return Error(ErrorCode::kInvalidArgument, "--jaas-section has no file", "give --jaas-file too");
  if (!jaas_file.empty()) {
    Result<std::optional<SaslLogin>> found = SaslLogin::find_in_jaas(jaas_file, jaas_section);
    if (!found) return found.error().at("--jaas-file");
    std::optional<SaslLogin>& login = credentials.sasl = std::move(*found);
    if (login && login->kerberos && !kerberos_service.empty()) login->kerberos->service = kerberos_service;
  }
  if (digest_file.empty()) return {};
  Result<std::string> digest = read_digest_file(digest_file);
  if (!digest) return digest.error().at("--digest-file");
  credentials.digest = std::move(*digest);
  return {};
}

std::optional<std::string> Connection::say_why_no_login() const {
  if (jaas_file.empty() || credentials.sasl) return std::nullopt;
  return jaas_file +
         " has no section that is known to be for ZooKeeper, so there is no login; if its broker has one, "
         "give --jaas-section";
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
