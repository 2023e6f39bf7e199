// What a Kafka broker will make of one config znode.
#include <algorithm>

#include <fmt/format.h>

#include <topicconf/topic_name.h>

#include "base/json.h"
#include "base/text.h"
#include "doctor/doctor.h"
#include "judge/hazards.h"
#include "judge/losses.h"
#include "model/image.h"
#include "znode/codec/ordinary_config.h"
#include "znode/paths.h"

namespace topicconf::doctor {
namespace {

constexpr const char* kStopsBrokers =
    "every Kafka broker that restarts will fail to start; running ones keep an older config";
constexpr const char* kReadAsEmpty =
    "Kafka silently reads no overrides there, so on a broker with no guard the default retention and cleanup "
    "policy apply";

class ConfigExam {
 public:
  ConfigExam(const Context& context, const judge::KnownBrokers& brokers, const std::string& topic,
             const znode::Config& config, const RepairTerms& terms)
      : context_(context),
        brokers_(brokers),
        catalogue_(brokers.catalogue()),
        topic_(topic),
        config_(config),
        terms_(terms),
        around_(brokers.facts()) {}

  Cases run() && {
    if (config_.form == znode::ConfigForm::kDenied) {
      add(Level::kWarning, "unreadable", "this client may not read it", "it is not examined",
          "use credentials that its ACL allows");
      return std::move(found_);
    }
    if (znode::may_be_cut_short(config_.znode.data)) {
      add(Level::kCritical, "ignored-config", config_.damage,
          "agents refuse it, and what Kafka makes of it is not established", replace_by_hand());
    } else if (!config_.readable()) {
      add_damage(config_.damage);
    } else if (config_.form == znode::ConfigForm::kProperties) {
      add_damage("it holds properties text, not JSON");
    } else if (config_.form == znode::ConfigForm::kBlank && terms_.last_good != nullptr) {
      add_damage("it is empty or gone, although the agent knew overrides there");
    } else if (!config_.settings.empty()) {
      examine_settings(config_.settings);
    }
    return std::move(found_);
  }

 private:
  /// Each bad value's key, and what is wrong with it.
  using Faults = std::vector<std::pair<const KeySpec*, std::string>>;

  Case& add(Level level, std::string check, std::string cause, std::string consequence, std::string fix) {
    const std::string path = znode::config_path(topic_);
    if (!is_topic_name(topic_))
      fix = "no topic can have this name, so " + delete_by_hand(context_, path, config_.znode);
    return found_.emplace_back(Case{{std::move(check), level, context_.client.full_path(path),
                                     std::move(cause), std::move(fix), std::move(consequence)}});
  }

  [[nodiscard]] std::string replace_by_hand() const {
    return fmt::format(
        "write all of its overrides again, with {}; any that you leave out are lost, and "
        "--dry-run shows the old bytes",
        context_.site.cite(alter_command(topic_).words({"--replace", "--add-config", "KEY=VALUE"})));
  }

  /// `fix` is for values on which a broker fails. Without one, nothing of the config can be kept.
  void add_damage(std::string cause, std::string fix = {}) {
    const znode::KafkaReading read =
        fix.empty() ? znode::kafka_reading(config_.znode.data) : znode::KafkaReading::kFailure;
    if (fix.empty()) fix = replace_by_hand();
    const bool read_as_empty = read == znode::KafkaReading::kNoOverrides;
    Case& damage =
        read == znode::KafkaReading::kFailure
            ? add(Level::kCritical, "stops-broker", std::move(cause), kStopsBrokers, std::move(fix))
            : add(Level::kSerious, "ignored-config", std::move(cause),
                  read_as_empty ? kReadAsEmpty : "agents refuse it, and keep an older config",
                  std::move(fix));
    damage.problem.deletes_data = read_as_empty;
    if (!is_topic_name(topic_)) return;
    const std::optional<Settings> meant =
        trim(config_.znode.data).empty() ? std::nullopt : infer_config(catalogue_, config_.znode.data);
    if (meant && offer(damage, *meant, "what it can only have meant")) return;
    if (terms_.last_good == nullptr ||
        (terms_.last_good->certain &&
         offer(damage, terms_.last_good->overrides, "the agent's last good config")))
      return;
    damage.problem.remedy +=
        "; the agent knows an earlier config, which " +
        context_.site.cite(ShellCommand("topicconf rollback --dry-run --force").words({topic_})) + " shows";
  }

  /// False if those overrides would do harm of their own, or may not delete what they would.
  bool offer(Case& damage, const Settings& overrides, std::string_view what) const {
    const TopicSnapshot after = model::layered(topic_, overrides, true, brokers_.defaults);
    if (judge::find_harm(after, around_)) return false;
    // Guards, and brokers that have not read the damage, run the config that came before it.
    std::optional<Settings> held;
    if (terms_.last_good != nullptr && terms_.last_good->certain) held = terms_.last_good->overrides;
    const TopicOutcome change = judge::suppose_change(brokers_, topic_, {}, held, overrides);
    const std::vector<Problem> losses = judge::find_losses(terms_.policy.value_or(Policy()), change);
    ShellCommand repair("topicconf doctor --repair");
    if (judge::judge_losses(terms_.policy, change, losses, judge::Consent::kNone))
      repair.word("--allow-data-loss");
    if (const std::optional<Problem> refusal =
            judge::judge_losses(terms_.policy, change, losses, terms_.consent)) {
      damage.problem.remedy += refusal->code == kDataLossRule
                                   ? fmt::format("; or {} rewrites it as {}, which needs consent, as {}",
                                                 context_.site.cite(repair), what, refusal->cause)
                                   : "; it is not repaired, as " + refusal->cause;
      return false;
    }
    damage.problem.remedy = fmt::format("{} rewrites it as {}", context_.site.cite(repair), what);
    damage.repair = {.path = znode::config_path(topic_),
                     .before = config_.znode.ok() ? std::optional(config_.znode.data) : std::nullopt,
                     .after = znode::encode_config(overrides),
                     .czxid = config_.znode.stat.czxid,
                     .last_good = held};
    damage.side_effects = losses;
    return true;
  }

  void examine_settings(const Settings& settings) {
    const std::string& data = config_.znode.data;
    const json::Value root =
        znode::read_ordinary_config(data) ? json::Value(boost::json::object()) : *json::parse(data);
    for (const auto& member : root.as_object()) {
      const std::string_view name = member.key();
      if (!catalogue_.find(name)) continue;
      add(Level::kSerious, "ignored-config", fmt::format("{} stands outside the \"config\" object", name),
          "Kafka and the agents ignore it", "set the key with `topicconf configs --alter`, if it is wanted");
    }
    Faults faults;
    for (const auto& [name, text] : settings) examine_setting(name, text, faults);
    if (!faults.empty()) return add_faults(faults);

    for (const Problem& hazard :
         judge::find_hazards(model::layered(topic_, settings, true, brokers_.defaults), around_)) {
      if (hazard.level == Level::kCritical)
        add(hazard.level, hazard.code, hazard.cause, kStopsBrokers, hazard.remedy);
      if (hazard.level == Level::kSerious)
        add(hazard.level, judge::kUnsafe, hazard.cause, "a broker can fail on this topic or lose its data",
            hazard.remedy);
      if (hazard.level == Level::kWarning)
        add(hazard.level, hazard.code, hazard.cause, "what the brokers do with it is not established",
            hazard.remedy);
    }
  }

  void add_faults(const Faults& faults) {
    std::vector<std::string> causes;
    ShellCommand alter = alter_command(topic_);
    std::vector<std::string> hints;
    for (const auto& [key, cause] : faults) {
      causes.push_back(cause);
      const KeySpec* then = key_in(*key, around_.releases.value_or(ClusterReleases()).oldest.range.last);
      alter.option("--add-config", key->name + "=VALUE");
      hints.push_back(fmt::format("{} takes {}", key->name, accepted_values(then != nullptr ? *then : *key)));
    }
    add_damage(fmt::to_string(fmt::join(causes, ", and ")),
               fmt::format("{}, which keeps its other overrides; {}", context_.site.cite(alter),
                           fmt::join(hints, "; ")));
  }

  [[nodiscard]] std::string unknown_key_fix(const std::string& name) const {
    // --delete-config takes a list, and trims its items.
    if (name.empty() || trim(name) != name ||
        name.find_first_of(std::string_view(",[]\0", 4)) != std::string::npos)
      return "write its other overrides again, with " +
             context_.site.cite(alter_command(topic_).words({"--replace", "--add-config", "KEY=VALUE"}));
    const std::string removal = context_.site.cite(alter_command(topic_).option("--delete-config", name));
    const std::optional<std::string> suggestion = catalogue_.suggestion(name);
    if (!suggestion) return fmt::format("remove it with {}, or declare it with --keys FILE", removal);
    return fmt::format("remove it with {}, which changes nothing in force; {}", removal, *suggestion);
  }

  void examine_setting(const std::string& name, const std::string& text, Faults& faults) {
    const std::optional<std::size_t> index = catalogue_.find(name);
    if (index ? !catalogue_.is_in_use(*index) : !vendor_of_key(name).empty()) return;
    if (!index) {
      add(Level::kWarning, "unknown-key", quote(name) + " is not a topic config key",
          "brokers ignore it, and Kafka's own tools refuse to alter this topic", unknown_key_fix(name));
      return;
    }
    const KeySpec& key = catalogue_.key(*index);
    const Result<model::Value> value = catalogue_.parse(*index, text);
    if (!value && key.since.empty()) {
      add(Level::kSerious, "unsafe-config", value.error().at(name).cause(),
          "agents that know this key keep an older config", value.error().remedy());
    } else if (!value) {
      faults.emplace_back(&key, value.error().at(name).cause());
    } else if (model::breaks_throttle_handler(key, text)) {
      faults.emplace_back(
          &key, fmt::format("{}: {} passes validation, but a broker cannot parse it", name, quote(text)));
    }
  }

  const Context& context_;
  const judge::KnownBrokers& brokers_;
  const model::Catalogue& catalogue_;
  const std::string& topic_;
  const znode::Config& config_;
  const RepairTerms& terms_;
  const judge::BrokerFacts around_;
  Cases found_;
};

}  // namespace

ShellCommand alter_command(const std::string& topic) {
  return ShellCommand("topicconf configs --alter").option("--topic", topic);
}

Cases examine_config(const Context& context, const judge::KnownBrokers& brokers, const std::string& topic,
                     const znode::Config& config, const RepairTerms& terms) {
  if (config.znode.missing() && config.readable() && terms.last_good == nullptr) return {};
  return ConfigExam(context, brokers, topic, config, terms).run();
}

}  // namespace topicconf::doctor
