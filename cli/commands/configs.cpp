// `topicconf configs`, which stands in for kafka-configs.sh --zookeeper on topics.
#include <fmt/core.h>

#include <topicconf/properties.h>
#include <topicconf/units.h>

#include "cli/command.h"
#include "cli/kafka_syntax.h"
#include "cli/preset_flags.h"
#include "cli/writer.h"
#include "model/input.h"

namespace topicconf::cli {
namespace {

constexpr const char* kOnlyTopics =
    "topicconf handles only topics; use kafka-configs.sh for the other entities";

class ConfigsCommand {
 public:
  Result<Exit> run(Arguments arguments) {
    declare();
    if (const auto ended = call_.parse(flags_, arguments)) return *ended;
    if (const Result<void> sound = check_flags(); !sound) return sound.error();
    return alter_ ? alter() : describe();
  }

 private:
  void declare() {
    flags_.section("Actions");
    flags_.toggle("--alter", alter_, "Change overrides; those not named are kept");
    flags_.toggle("--describe", describe_, "Show the stored overrides");
    flags_.section("Topics");
    const auto check_type = [](const std::string& type) -> Result<void> {
      if (type == "topics") return {};
      return Error(ErrorCode::kInvalidArgument, fmt::format("'{}' is not topics", type), kOnlyTopics);
    };
    flags_.value("--entity-type", "topics", check_type, "Always topics");
    flags_.texts("--entity-name", "NAME", topics_, "A topic, with --entity-type; may be repeated");
    flags_.texts("--topic", "NAME", topics_,
                 "Short for --entity-type topics --entity-name NAME; may be repeated");
    flags_.section("Overrides");
    flags_.texts("--add-config", "a=1,b=[x,y]", added_, "Overrides to set; times and sizes may have units");
    flags_.text("--add-config-file", "FILE", added_file_, "The same, from a properties file");
    presets_.declare(flags_);
    flags_.texts("--delete-config", "a,b", deleted_, "Overrides to remove; each must be set");
    flags_.toggle("--replace", replace_, "Drop every other override, or overwrite a corrupt config");
    const auto set_lasting = [this](const std::string& text) -> Result<void> {
      const Result<std::chrono::milliseconds> time = parse_duration(text);
      if (!time) return time.error();
      lasting_ = *time;
      return {};
    };
    flags_.value("--for", "TIME", set_lasting, "Have an agent put the old values back after this long");
    writer_.declare(flags_);

    refuse_foreign_flags(flags_);
    for (const char* name : {"--client", "--user", "--broker", "--broker-logger", "--ip"})
      flags_.refuse(name, true, kOnlyTopics);
    for (const char* name : {"--client-defaults", "--user-defaults", "--broker-defaults", "--ip-defaults"})
      flags_.refuse(name, false, kOnlyTopics);
    flags_.refuse("--entity-default", false,
                  "topics have no default entity; their defaults are broker settings");
    flags_.refuse("--all", false, "`topicconf get TOPIC` shows every effective value");
  }

  [[nodiscard]] Result<void> check_flags() const {
    const bool edits = !added_.empty() || presets_.given() || flags_.given("--add-config-file") ||
                       !deleted_.empty() || replace_;
    if (alter_ == describe_) return flags_.misuse("give exactly one of --alter and --describe");
    if (flags_.given("--topic") && (flags_.given("--entity-type") || flags_.given("--entity-name"))) {
      return flags_.misuse("--topic excludes --entity-type and --entity-name");
    }
    if (!flags_.given("--topic") && !flags_.given("--entity-type"))
      return flags_.misuse("give --topic NAME, or --entity-type topics");
    if (describe_ && edits)
      return flags_.misuse(
          "--add-config, --add-config-file, --delete-config, --preset and --replace go only with --alter");
    if (describe_ && lasting_) return flags_.misuse("--for goes only with --alter");
    if (alter_ && topics_.empty()) return flags_.misuse("--alter needs --entity-name or --topic");
    if (alter_ && !edits)
      return flags_.misuse("--alter needs --add-config, --add-config-file, --delete-config or --replace");
    if (!added_.empty() && flags_.given("--add-config-file"))
      return flags_.misuse("--add-config excludes --add-config-file");
    return {};
  }

  [[nodiscard]] Result<Settings> additions() const {
    if (!flags_.given("--add-config-file")) return parse_add_config(added_);
    const Result<std::vector<Property>> properties = read_properties(added_file_);
    if (!properties) return properties.error();
    // The admin checks the values too, but only here is the line known.
    Settings settings = to_settings(*properties);
    if (const Result<void> few = model::check_key_count(settings.size()); !few)
      return few.error().at(added_file_);
    for (const Property& property : *properties) {
      const KeySpec* key = find_builtin_key(property.key);
      if (key == nullptr || settings.at(property.key) != property.value) continue;
      if (const Result<std::string> value = normalise_value(*key, property.value); !value) {
        return value.error().at(fmt::format("{}:{}: {}", added_file_, property.line, property.key));
      }
    }
    return settings;
  }

  Result<Exit> alter() {
    Result<Settings> added = additions();
    if (added) added = presets_.under(*added, call_);
    if (!added) return added.error();
    const std::vector<std::string> deleted = parse_key_lists(deleted_);
    // With --replace, an unset shell variable or an empty file would otherwise drop every override.
    if (added->empty() && deleted.empty() &&
        (flags_.given("--add-config") || flags_.given("--add-config-file") || presets_.given() ||
         !replace_)) {
      return flags_.misuse("the list of keys is empty");
    }
    std::vector<TopicEdit> edits;
    edits.reserve(topics_.size());
    for (const std::string& name : topics_) {
      edits.push_back(
          {.name = name, .set = *added, .remove = deleted, .replace = replace_, .remove_must_exist = true});
    }
    Result<Admin> admin = call_.open_admin();
    if (!admin) return admin.error();
    WriteOptions options = writer_.options();
    options.revert_after = lasting_;
    const Result<WriteReport> report =
        writer_.write(options, [&](const WriteOptions& terms) { return admin->alter_topics(edits, terms); });
    const auto lines = [](const TopicOutcome& outcome) {
      print(fmt::format("Completed updating config for entity: topic '{}'.", outcome.topic));
    };
    return lasting_ ? writer_.finish(*admin, report, lines) : writer_.finish(*admin, edits, report, lines);
  }

  Result<Exit> describe() {
    Result<Admin> admin = call_.open_admin();
    if (!admin) return admin.error();
    const Result<std::vector<StoredConfig>> configs = admin->read_configs(topics_);
    if (!configs) return configs.error();

    std::vector<StoredConfig> readable;
    Exit exit = Exit::kDone;
    for (const StoredConfig& config : *configs) {
      if (!config.readable) {  // Kafka's empty line here would pass for "no overrides".
        report_error({ErrorCode::kBadData, config.problems.front()});
        exit = Exit::kFailed;
        continue;
      }
      if (call_.json()) {
        readable.push_back(config);
      } else {
        print(fmt::format("Configs for topic '{}' are {}", config.topic, format_configs(config.overrides)));
      }
      if (!config.exists) warn(fmt::format("Topic '{}' does not exist", config.topic));
      for (const std::string& problem : config.problems)
        warn(fmt::format("topic {}: {}", config.topic, problem));
    }
    if (call_.json()) call_.print_result(api::configs_json(readable));
    return exit;
  }

  Flags flags_{
      "topicconf configs", "Alter and describe topics' overrides, with the flags of kafka-configs.sh.",
      "  topicconf configs --alter --topic orders --add-config retention.ms=30d --reason 'for replays'\n"
      "  topicconf configs --describe --entity-type topics --entity-name orders"};
  Invocation call_;
  Writer writer_{call_};
  PresetFlags presets_;
  bool alter_ = false;
  bool describe_ = false;
  bool replace_ = false;
  std::optional<std::chrono::milliseconds> lasting_;
  std::vector<std::string> topics_;
  std::vector<std::string> added_;
  std::string added_file_;
  std::vector<std::string> deleted_;
};

}  // namespace

Result<Exit> run_configs(Arguments arguments) { return ConfigsCommand().run(arguments); }

}  // namespace topicconf::cli
