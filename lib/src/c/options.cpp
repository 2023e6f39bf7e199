#include "c/options.h"

#include <algorithm>
#include <array>

#include <topicconf/credentials.h>
#include <topicconf/ensemble.h>
#include <topicconf/key_file.h>
#include <topicconf/text.h>

#include "base/text.h"
#include "files/broker_id.h"
#include "files/broker_traits.h"
#include "files/config_providers.h"
#include "files/jaas.h"
#include "files/server_properties.h"
#include "files/zookeeper_settings.h"
#include "model/value.h"

namespace topicconf::c {
namespace {

constexpr std::chrono::seconds kReadyTimeout{10};

/// The last three are for the guard.
constexpr std::array<std::string_view, 9> kReadElsewhere = {
    "topicconf.keys.file",     "topicconf.keys.text",        "topicconf.truststore.text",
    "topicconf.keystore.text", "topicconf.kerberos.service", "topicconf.kerberos.config",
    "topicconf.guard.mode",    "topicconf.trash.keep",       "topicconf.trash.min.free"};

/// They come first, as any other property may be the default of one.
Result<std::vector<CustomKey>> find_custom_keys(Settings all) {
  const std::string_view file = trim(all["topicconf.keys.file"]);
  const std::string_view text = trim(all["topicconf.keys.text"]);
  if (file.empty()) return text.empty() ? std::vector<CustomKey>() : parse_keys(text, "topicconf.keys.text");
  if (!text.empty())
    return Error(ErrorCode::kInvalidArgument, "topicconf.keys.file and topicconf.keys.text are both set",
                 "keep one");
  Result<std::vector<CustomKey>> keys = read_keys(file);
  return keys ? keys : keys.error().at("topicconf.keys.file");
}

Result<std::int32_t> to_int(std::string_view text, std::int64_t least) {
  const Result<model::Value> value =
      model::parse_value({.type = ValueType::kInt, .check = at_least(least)}, text);
  if (!value) return value.error();
  return static_cast<std::int32_t>(value->bits);
}

/// Unless it is `stated`, it is the JVM's own word, and a vendor's spelling must not keep the agent from
/// starting.
Result<void> take_release(std::string_view value, bool stated, AgentOptions& options) {
  const Result<KafkaRelease> release = KafkaRelease::parse(value);
  if (!release && stated) return release.error();
  if (release && (stated || !options.kafka_version)) options.kafka_version = *release;
  return {};
}

Result<void> take_own(std::string_view name, std::string_view value, AgentOptions& options) {
  if (name == "topicconf.state.dir") {
    options.state_dir = value;
  } else if (name == "topicconf.id") {
    options.id = value;
  } else if (name == "topicconf.kafka.version" || name == "topicconf.kafka.running") {
    return take_release(value, name.ends_with("version"), options);
  } else if (name == "topicconf.digest.file") {
    Result<std::string> digest = read_digest_file(value);
    if (!digest) return digest.error();
    options.credentials.digest = std::move(*digest);
  } else if (name == "topicconf.zookeeper.client") {
    const Result<ZooKeeperClient> client = parse_zookeeper_client(value);
    if (!client) return client.error();
    options.credentials.client = *client;
  } else if (name == "topicconf.jaas.file" || name == "topicconf.jaas.text") {
    if (value.empty()) return {};
    Result<std::optional<SaslLogin>> login = name.ends_with("file")
                                                 ? SaslLogin::find_in_jaas(value)
                                                 : files::parse_jaas(value, "the JAAS configuration");
    if (!login) return login.error();
    options.credentials.sasl = std::move(*login);
  } else if (name == "topicconf.ready.timeout.ms" || name == "topicconf.sweep.interval.ms") {
    const Result<std::int32_t> time = to_int(value, 0);
    if (!time) return time.error();
    (name.ends_with("timeout.ms") ? options.ready_timeout : options.sweep_interval) =
        std::chrono::milliseconds(*time);
  } else if (std::ranges::count(kReadElsewhere, name) == 0) {
    return Error(ErrorCode::kInvalidArgument, "there is no such setting",
                 "use topicconf.digest.file, topicconf.state.dir, topicconf.id or "
                 "topicconf.ready.timeout.ms, or another of those in topicconf.h");
  }
  return {};
}

Result<void> take(const model::Catalogue& catalogue, std::string_view name, std::string_view value,
                  AgentOptions& options) {
  if (name.starts_with("topicconf.")) return take_own(name, value, options);
  if (name == "zookeeper.connect" && !value.empty()) {
    if (const Result<Ensemble> ensemble = Ensemble::parse(value); !ensemble) return ensemble.error();
    options.ensemble = value;
  } else if (name == "broker.id") {
    const Result<std::int32_t> id = to_int(value, -1);
    if (!id) return id.error();
    if (*id >= 0) options.broker_id = *id;
  } else if (catalogue.find_synonym(name)) {
    options.defaults.emplace(name, value);
  }
  return {};
}

/// After the login has been read.
Result<void> take_security(Settings all, AgentOptions& options) {
  ServerProperties server;
  if (Result<void> read = files::read_zookeeper_settings(all, std::identity(), server); !read) return read;
  options.session_timeout = server.session_timeout.value_or(options.session_timeout);
  options.credentials.tls = server.tls;
  if (server.tls) {
    options.credentials.tls->ca_text = all["topicconf.truststore.text"];
    options.credentials.tls->key_text = all["topicconf.keystore.text"];
  }
  if (std::optional<SaslLogin>& login = options.credentials.sasl; login && login->kerberos) {
    login->kerberos->config = all["topicconf.kerberos.config"];
    if (all.contains("topicconf.kerberos.service"))
      login->kerberos->service = all["topicconf.kerberos.service"];
  }
  return {};
}

}  // namespace

Result<AgentOptions> to_options(const Properties& properties) {
  // Its host may be one of Kafka's brokers, which delete old change entries by their own clock.
  AgentOptions options{.ready_timeout = kReadyTimeout, .collect = false};
  Settings all;
  for (const auto& [name, value] : properties) {
    if (value) all.insert_or_assign(std::string(name), *value);
  }
  Result<std::vector<CustomKey>> keys = find_custom_keys(all);
  if (!keys) return keys.error();
  options.custom_keys = std::move(*keys);
  const auto made = model::Catalogue::make(options.custom_keys);
  if (!made) return made.error();
  const model::Catalogue& catalogue = **made;
  for (const auto& [name, text] : Settings(all)) {
    // A host may pass its file on as it is written.
    const Result<std::string> value =
        files::is_read(catalogue, name) ? files::resolve_placeholders(text, all) : text;
    const bool needed = catalogue.find_synonym(name) || name.starts_with("zookeeper.") || name == "broker.id";
    if (!value && !needed) continue;  // It then reads as unknown.
    const Result<void> taken =
        value ? take(catalogue, name, trim(all[name] = *value), options) : value.error();
    if (!taken) return taken.error().at(printable(name));
  }
  if (all.contains("topicconf.kafka.running") || !options.defaults.empty())
    options.traits = files::read_traits(all);
  if (const Result<void> taken = take_security(all, options); !taken) return taken.error();
  if (!options.broker_id) options.broker_id = files::find_broker_id(all);
  if (all.contains("topicconf.kafka.running") || all.contains("log.dirs") || all.contains("log.dir")) {
    options.log_dirs = files::log_directories(all);
    options.retention_check = files::retention_check_interval(all);
  }
  if (options.ensemble.empty()) {
    return Error(ErrorCode::kInvalidArgument, "zookeeper.connect is not set",
                 "name the ensemble; a broker in KRaft mode keeps no configs in ZooKeeper");
  }
  return options;
}

}  // namespace topicconf::c
