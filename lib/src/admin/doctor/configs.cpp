// What a Kafka broker will make of one config znode.
#include <algorithm>

#include <fmt/format.h>

#include <topicconf/topic_name.h>

#include "admin/doctor/doctor.h"
#include "base/text.h"
#include "model/image.h"
#include "rules/consequences.h"
#include "rules/hazards.h"
#include "wire/config_payload.h"
#include "wire/json.h"
#include "wire/paths.h"

namespace topicconf::admin::doctor {
namespace {

constexpr const char* kStopsBrokers =
    "every Kafka broker that restarts will fail to start; running ones keep an older config";
constexpr const char* kReadAsEmpty =
    "Kafka silently reads no overrides there, so the brokers' default retention and cleanup policy apply";

/// It passes Kafka's validation, but the handler trims nothing and counts on 32 bits.
bool breaks_throttle_handler(const KeySpec& key, std::string_view text) {
  if (key.check.syntax != Syntax::kReplicas) return false;
  text = trim(text);
  return text.find_first_of(" \t") != std::string_view::npos || text.starts_with(',') ||
         text.find(",,") != std::string_view::npos || !normalise_value(key, text);
}

class ConfigExam {
 public:
  ConfigExam(const Context& context, std::span<const BrokerInfo> brokers,
             const std::shared_ptr<const model::Defaults>& defaults, const std::string& topic,
             const zk::Reply& config)
      : context_(context),
        catalogue_(*context.setup.catalogue),
        defaults_(defaults),
        topic_(topic),
        config_(config),
        around_{.brokers = brokers, .remote_storage = context.setup.server.remote_storage} {}

  Diagnoses run() && {
    if (!config_.ok()) {
      add(Level::kWarning, "unreadable", "this client may not read it", "it is not examined",
          "use credentials that its ACL allows");
      return std::move(found_);
    }
    const Result<wire::Json> json = wire::parse_json(config_.data);
    const Result<wire::ConfigPayload> payload = wire::decode_config(config_.data, catalogue_);
    const bool has_settings =
        json && json->contains("config") && json->at("config").is_object() && !json->at("config").empty();
    if (!payload) {
      const bool wrong_type =
          has_settings && !std::ranges::all_of(json->at("config"), &wire::Json::is_string);
      if (wrong_type) {
        add_damage(Level::kCritical, "stops-broker", payload.error().cause(), kStopsBrokers);
      } else {
        add_damage(Level::kSerious, "ignored-config", payload.error().cause(),
                   has_settings ? "agents refuse it, and keep an older config" : kReadAsEmpty);
      }
    } else if (payload->form == wire::ConfigForm::kProperties) {
      add_damage(Level::kSerious, "ignored-config", "it holds properties text, not JSON", kReadAsEmpty);
    } else if (has_settings) {
      examine_settings(payload->settings, *json);
    }
    return std::move(found_);
  }

 private:
  /// Each bad value's key, and what is wrong with it.
  using Faults = std::vector<std::pair<const KeySpec*, std::string>>;

  Diagnosis& add(Level level, std::string check, std::string cause, std::string consequence,
                 std::string fix) {
    return found_.emplace_back(Diagnosis{level, std::move(check),
                                         context_.client.full_path(wire::config_path(topic_)),
                                         std::move(cause), std::move(consequence), std::move(fix)});
  }

  [[nodiscard]] std::string alter_command(std::string_view flags) const {
    return fmt::format("`topicconf configs --alter --topic {} {}`", topic_, flags);
  }

  /// `fix` is for damage that has no one right answer. Without one, nothing of the config can be kept.
  void add_damage(Level level, std::string check, std::string cause, std::string consequence,
                  std::string fix = {}) {
    if (fix.empty()) {
      fix = fmt::format(
          "write all of its overrides again, with {}; any that you leave out are lost, and "
          "--dry-run shows the old bytes",
          alter_command("--replace --add-config ..."));
    }
    Diagnosis& damage =
        add(level, std::move(check), std::move(cause), std::move(consequence), std::move(fix));
    const std::optional<Settings> meant =
        is_topic_name(topic_) ? meant_config(catalogue_, config_.data) : std::nullopt;
    if (!meant) return;
    const TopicSnapshot after = model::layered(topic_, *meant, true, defaults_);
    const auto is_harmful = [](const rules::Hazard& hazard) {
      return hazard.level != rules::Hazard::Level::kDoubtful;
    };
    if (std::ranges::any_of(rules::find_hazards(after, around_), is_harmful)) return;

    damage.fix = "`topicconf doctor --repair` rewrites it as what it can only have meant";
    damage.repair = {wire::config_path(topic_), config_.data, wire::encode_config(*meant)};
    const TopicSnapshot unset = model::layered(topic_, {}, true, defaults_);
    for (rules::Consequence& change : level == Level::kCritical ? rules::find_repair_consequences(after)
                                                                : rules::find_consequences(unset, after, 0)) {
      if (change.deletes_data) damage.repair_warnings.push_back(std::move(change.text));
    }
  }

  void examine_settings(const Settings& settings, const wire::Json& root) {
    for (const auto& [name, value] : root.items()) {
      if (!catalogue_.find(name)) continue;
      add(Level::kSerious, "ignored-config", fmt::format("{} stands outside the \"config\" object", name),
          "Kafka and the agents ignore it", "set the key with `topicconf configs --alter`, if it is wanted");
    }
    Faults faults;
    for (const auto& [name, text] : settings) examine_setting(name, text, faults);
    if (!faults.empty()) return add_faults(faults);

    for (const rules::Hazard& hazard :
         rules::find_hazards(model::layered(topic_, settings, true, defaults_), around_)) {
      if (hazard.stops_restart) {
        add(Level::kCritical, "stops-broker", hazard.cause, kStopsBrokers, hazard.remedy);
      } else if (hazard.level != rules::Hazard::Level::kDoubtful) {
        add(Level::kSerious, "unsafe-config", hazard.cause,
            "a broker can fail on this topic or lose its data", hazard.remedy);
      }
    }
  }

  void add_faults(const Faults& faults) {
    std::vector<std::string> causes;
    std::vector<std::string> blanks;
    std::vector<std::string> hints;
    for (const auto& [key, cause] : faults) {
      causes.push_back(cause);
      blanks.push_back(fmt::format("--add-config {}=VALUE", key->name));
      hints.push_back(fmt::format("{} takes {}", key->name, accepted_values(*key)));
    }
    add_damage(Level::kCritical, "stops-broker", fmt::to_string(fmt::join(causes, ", and ")), kStopsBrokers,
               fmt::format("{}, which keeps its other overrides; {}",
                           alter_command(fmt::to_string(fmt::join(blanks, " "))), fmt::join(hints, "; ")));
  }

  [[nodiscard]] std::string unknown_key_fix(const std::string& name) const {
    const std::string removal = alter_command("--delete-config " + (is_topic_name(name) ? name : "KEY"));
    const std::optional<std::string> suggestion = catalogue_.suggestion(name);
    if (!suggestion) return fmt::format("remove it with {}, or declare it with --keys FILE", removal);
    return fmt::format("remove it with {}, which changes nothing in force; {}", removal, *suggestion);
  }

  void examine_setting(const std::string& name, const std::string& text, Faults& faults) {
    const std::optional<std::size_t> index = catalogue_.find(name);
    if (!index) {
      add(Level::kWarning, "unknown-key", quote(name) + " is not a topic config key",
          "brokers ignore it, and Kafka's own tools refuse to alter this topic", unknown_key_fix(name));
      return;
    }
    const KeySpec& key = catalogue_.key(*index);
    const Result<model::Value> value = model::parse_value(key, text);
    if (!value && key.since.empty()) {
      add(Level::kSerious, "unsafe-config", value.error().at(name).cause(),
          "agents that know this key keep an older config", value.error().remedy());
    } else if (!value) {
      faults.emplace_back(&key, value.error().at(name).cause());
    } else if (breaks_throttle_handler(key, text)) {
      faults.emplace_back(
          &key, fmt::format("{}: {} passes validation, but a broker cannot parse it", name, quote(text)));
    }
  }

  const Context& context_;
  const model::Catalogue& catalogue_;
  const std::shared_ptr<const model::Defaults>& defaults_;
  const std::string& topic_;
  const zk::Reply& config_;
  const rules::Surroundings around_;
  Diagnoses found_;
};

}  // namespace

Diagnoses examine_config(const Context& context, std::span<const BrokerInfo> brokers,
                         const std::shared_ptr<const model::Defaults>& defaults, const std::string& topic,
                         const zk::Reply& config) {
  return config.missing() ? Diagnoses() : ConfigExam(context, brokers, defaults, topic, config).run();
}

}  // namespace topicconf::admin::doctor
