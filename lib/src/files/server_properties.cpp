#include "files/server_properties.h"

#include <algorithm>

#include <fmt/core.h>

#include <topicconf/ensemble.h>
#include <topicconf/properties.h>

#include "base/read_file.h"
#include "base/text.h"
#include "files/broker_id.h"
#include "files/broker_traits.h"
#include "files/config_providers.h"
#include "files/text_file.h"
#include "files/zookeeper_settings.h"
#include "model/layer.h"

namespace topicconf {
namespace {

constexpr std::string_view kConnect = "zookeeper.connect";
constexpr std::string_view kBrokerId = "broker.id";
constexpr std::string_view kRemoteStorage = "remote.log.storage.system.enable";

/// A bad value is often no slip in the value, but a misreading of what the file can hold.
Error with_real_cause(const Error& error, std::string_view value) {
  if (value.find('#') != std::string_view::npos)
    return {error.code(), error.cause() + ", as a comment after a value is part of it",
            "put the comment on a line of its own"};
  if (value.find("{{") != std::string_view::npos)
    return {error.code(), error.cause() + ", as this is a template",
            "render it first, and give the file that the broker reads"};
  if (value.find("${") != std::string_view::npos)
    return {error.code(), error.cause() + ", as config.providers names no provider for it",
            "give the file that the broker reads, with its variables filled in"};
  return error;
}

struct BrokersFile {
  std::vector<Property> properties;
  /// Java takes a byte-order mark for the start of the first key, so the broker goes without that setting.
  std::optional<Property> hidden{};
  bool is_utf16 = false;
};

Result<BrokersFile> read_as_broker(const std::filesystem::path& path) {
  const Result<std::string> bytes = read_bytes(path, kMaxTextFileBytes);
  const Result<std::string> text = bytes ? files::to_text(*bytes, path) : bytes.error();
  Result<std::vector<Property>> properties = text ? parse_properties(*text, path.string()) : text.error();
  if (!properties) return properties.error();
  BrokersFile file{.properties = std::move(*properties), .is_utf16 = bytes->find('\0') < 4};
  if (without_mark(*bytes) != *bytes && !file.properties.empty() && file.properties.front().line == 1) {
    file.hidden = file.properties.front();
    file.properties.erase(file.properties.begin());
  }
  return file;
}

class Reader {
 public:
  Reader(const std::filesystem::path& file, std::vector<Property> properties,
         const model::Catalogue& catalogue, std::optional<files::LogsIdentity> logs)
      : file_(file.string()),
        properties_(std::move(properties)),
        values_(to_settings(properties_)),
        catalogue_(catalogue),
        logs_(std::move(logs)) {}

  Result<ServerProperties> read(const std::function<bool(std::string_view)>& is_overridden) && {
    if (const Result<void> clean = check_for_disguised_keys(); !clean) return clean.error();
    warn_of_topic_keys();
    resolve();
    for (;;) {
      const Result<void> read = read_values();
      if (read) return std::move(server_);
      const std::string written = to_settings(properties_).at(culprit_);
      // What a provider gives may be a secret that was named by mistake.
      const Error fault =
          written == values_.at(culprit_)
              ? with_real_cause(read.error(), written)
              : Error(read.error().code(),
                      fmt::format("{}: the value of {} is not valid", place(culprit_), quote(written)),
                      read.error().remedy());
      if (!is_overridden(culprit_)) return fault;
      server_.warnings.push_back(fault.cause() +
                                 "; it is overridden here, but the broker would not start on it");
      values_.erase(culprit_);
    }
  }

 private:
  /// `file:line: key`
  [[nodiscard]] std::string place(std::string_view key) const {
    return fmt::format("{}:{}: {}", file_,
                       std::ranges::find(properties_.rbegin(), properties_.rend(), key, &Property::key)->line,
                       key);
  }
  /// For an error that is about to be returned.
  std::string blame(std::string_view key) { return place(culprit_ = key); }

  void resolve() {
    const Settings written = values_;
    for (const auto& [name, text] : written) {
      if (!files::is_read(catalogue_, name)) continue;
      Result<std::string> value = files::resolve_placeholders(text, written);
      if (value) {
        values_[name] = std::move(*value);
        continue;
      }
      server_.warnings.push_back(value.error().at(place(name) + " is unknown").message());
      if (name == kConnect) server_.why_no_connect = server_.warnings.back();
      server_.defaults_known = server_.defaults_known && !catalogue_.find_synonym(name);
      unknown_log_dirs_ = unknown_log_dirs_ || name == "log.dirs" || name == "log.dir";
      if (files::is_trait(name)) unresolved_traits_.emplace(name, text);
      if (!name.starts_with("zookeeper.ssl."))
        values_.erase(name);  // Those get an error when they are needed.
    }
  }

  Result<void> read_values() {
    const model::BrokerSettings settings =
        model::read_broker_settings(catalogue_, values_, model::Synonyms::kAll);
    if (!settings.faults.empty()) {
      const Problem& fault = settings.faults.front();
      return Error(ErrorCode::kInvalidArgument, fault.cause, fault.remedy).at(blame(fault.subject));
    }
    server_.defaults = model::to_settings(catalogue_, settings.values);

    if (const auto connect = values_.find(kConnect);
        connect != values_.end() && !trim(connect->second).empty()) {
      if (const Result<Ensemble> ensemble = Ensemble::parse(connect->second); !ensemble)
        return ensemble.error().at(blame(kConnect));
      server_.zookeeper_connect = trim(connect->second);
    }
    const Result<std::int64_t> id = number(kBrokerId, {.type = ValueType::kInt, .check = at_least(-1)}, -1);
    if (!id) return id.error();
    if (!logs_)
      logs_ = {*id >= 0 ? std::nullopt : files::find_broker_id(values_), files::find_cluster_id(values_)};
    server_.broker_id = *id >= 0 ? static_cast<std::int32_t>(*id) : logs_->broker;
    server_.cluster_id = logs_->cluster_id;
    if (!unknown_log_dirs_) server_.log_dirs = files::log_directories(values_);
    server_.retention_check = files::retention_check_interval(values_);
    const Result<std::int64_t> remote = number(kRemoteStorage, {.type = ValueType::kBoolean}, 0);
    if (!remote) return remote.error();
    server_.remote_storage = *remote != 0;
    Settings traits = values_;
    traits.insert(unresolved_traits_.begin(), unresolved_traits_.end());  // Or they would read as unset.
    server_.traits = files::read_traits(traits);
    return files::read_zookeeper_settings(
        values_, [this](const std::string& key) { return blame(key); }, server_);
  }

  Result<std::int64_t> number(std::string_view key, const KeySpec& spec, std::int64_t absent) {
    const auto found = values_.find(key);
    if (found == values_.end()) return absent;
    const Result<model::Value> value = model::parse_value(spec, found->second);
    if (!value) return value.error().at(blame(key));
    return value->bits;
  }

  void warn_of_topic_keys() {
    for (const auto& [name, text] : values_) {
      const KeySpec* key = find_builtin_key(name);
      if (key == nullptr || catalogue_.find_synonym(name)) continue;
      server_.warnings.push_back(
          fmt::format("{} is a topic's key, which Kafka ignores in this file; {}", place(name),
                      key->synonyms.empty() ? "set it on each topic"
                                            : "the broker's setting is " + key->synonyms.front().name));
    }
  }

  /// A no-break or zero-width space, pasted beside a key, makes it another key. Kafka would silently run on
  /// the default while the file seems to say otherwise, so neither reading is safe.
  Result<void> check_for_disguised_keys() {
    for (const Property& property : properties_) {
      std::string visible = property.key;
      std::erase_if(visible, [](char c) { return static_cast<unsigned char>(c) >= 0x80; });
      if (visible == property.key || !files::is_read(catalogue_, visible)) continue;
      Error fault(ErrorCode::kInvalidArgument,
                  fmt::format("{}:{}: the key {} has a character that is not ASCII, so Kafka ignores it",
                              file_, property.line, quote(property.key)),
                  "retype it as " + visible);
      if (catalogue_.find_synonym(visible) || visible == kConnect || visible == kBrokerId) return fault;
      server_.warnings.push_back(fault.message());
    }
    return {};
  }

  std::string file_;
  std::vector<Property> properties_;
  Settings values_;
  Settings unresolved_traits_;
  const model::Catalogue& catalogue_;
  std::optional<files::LogsIdentity> logs_;
  ServerProperties server_;
  std::string culprit_;
  bool unknown_log_dirs_ = false;
};

}  // namespace

bool files::is_read(const model::Catalogue& catalogue, std::string_view name) {
  return catalogue.find_synonym(name) || is_trait(name) || name.starts_with("zookeeper.") ||
         name == kBrokerId || name == "node.id" || name == "log.dir" || name == "log.dirs" ||
         name == "log.retention.check.interval.ms";
}

Result<ServerProperties> files::read_server_properties(
    const std::filesystem::path& file, const model::Catalogue& catalogue,
    const std::function<bool(std::string_view)>& is_overridden, const std::optional<LogsIdentity>& logs) {
  Result<BrokersFile> read = read_as_broker(file);
  if (!read) return read.error();
  const std::optional<Property>& hidden = read->hidden;
  if (read->properties.empty() &&
      !hidden) {  // No broker runs on such a file; it is what a failed copy leaves.
    return Error(ErrorCode::kInvalidArgument, file.string() + " has no settings at all",
                 "check that it is the broker's file, and that it was written whole");
  }
  Result<ServerProperties> server =
      Reader(file, std::move(read->properties), catalogue, logs).read(is_overridden);
  if (server && read->is_utf16)
    server->warnings.push_back(file.string() + " is UTF-16, on which no broker starts; save it as UTF-8");
  if (!server || !hidden) return server;
  const std::string& warning =
      server->warnings.emplace_back(fmt::format("{}:1: a byte-order mark hides {} from Kafka, so it does not "
                                                "count here either; save the file without the mark",
                                                file.string(), quote(hidden->key)));
  if (hidden->key == kConnect) server->why_no_connect = warning;
  return server;
}

Result<NextStart> files::read_next_start(const std::filesystem::path& file, const model::Catalogue& catalogue,
                                         const Settings& overrides) {
  Result<BrokersFile> read = read_as_broker(file);
  if (!read) return read.error();
  NextStart next{.file = file};
  for (const auto& [name, value] : overrides) {
    if (!catalogue.find_synonym(name)) continue;  // Any other may be a password.
    read->properties.push_back({.key = name, .value = value});
    next.overrides[name] = value;
  }
  const auto is_beside_the_point = [&](std::string_view name) { return !catalogue.find_synonym(name); };
  Result<ServerProperties> server =
      Reader(file, std::move(read->properties), catalogue, LogsIdentity()).read(is_beside_the_point);
  if (!server) return server.error();
  if (!server->defaults_known) return Error(ErrorCode::kNotFound, "it leaves a default to a config provider");
  next.defaults = std::move(server->defaults);
  return next;
}

Result<ServerProperties> ServerProperties::read(const std::filesystem::path& file,
                                                const std::vector<CustomKey>& custom_keys) {
  const auto catalogue = model::Catalogue::make(custom_keys);
  if (!catalogue) return catalogue.error();
  return files::read_server_properties(file, **catalogue, [](std::string_view /*name*/) { return false; });
}

}  // namespace topicconf
