// `topicconf topics`, which stands in for kafka-topics.sh --zookeeper.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include <topicconf/topic_name.h>

#include "cli/command.h"
#include "cli/kafka_syntax.h"
#include "cli/output/describe.h"
#include "cli/preset_flags.h"
#include "cli/writer.h"

namespace topicconf::cli {
namespace {

struct FilterFlag {
  const char* name;
  DescribeFilter filter;
  const char* help;
};
constexpr std::array<FilterFlag, 5> kFilters = {{
    {"--topics-with-overrides", DescribeFilter::kWithOverrides, "Describe only topics that have overrides"},
    {"--under-replicated-partitions", DescribeFilter::kUnderReplicated,
     "Describe only partitions with a replica out of sync"},
    {"--unavailable-partitions", DescribeFilter::kUnavailable,
     "Describe only partitions without a live leader"},
    {"--under-min-isr-partitions", DescribeFilter::kUnderMinIsr,
     "Describe only partitions below min.insync.replicas"},
    {"--at-min-isr-partitions", DescribeFilter::kAtMinIsr, "Describe only partitions at min.insync.replicas"},
}};

class TopicsCommand {
 public:
  Result<Exit> run(Arguments arguments) {
    declare();
    if (const auto ended = call_.parse(flags_, arguments)) return *ended;
    if (const Result<void> sound = check_flags(); !sound) return sound.error();
    Result<Settings> config = parse_config_flags(config_flags_);
    if (config) config = presets_.under(*config, call_);
    if (!config) return config.error();
    config_ = std::move(*config);
    const Result<TopicSelector> selector = create_ ? TopicSelector() : TopicSelector::parse(topics_);
    if (!selector) return selector.error().at("--topic");

    Result<Admin> admin = call_.open_admin();
    if (!admin) return admin.error();
    if (create_) return create(*admin);
    Result<std::vector<TopicListing>> listed = admin->list_topics(*selector);
    if (!listed) return listed.error();
    if (exclude_internal_)
      std::erase_if(*listed, [](const TopicListing& topic) { return is_internal_topic(topic.name); });
    if (list_) return list(*listed);

    std::vector<std::string> names(listed->size());
    std::ranges::transform(*listed, names.begin(), &TopicListing::name);
    if (const std::vector<std::string> idle = selector->unmatched(names); !idle.empty() && !if_exists_) {
      return Error(ErrorCode::kNotFound, fmt::format("Topic '{}' does not exist as expected", idle.front()),
                   "check the name with --list, or add --if-exists");
    }
    if (describe_) return describe(call_, *admin, names, filter(), verbose_);
    WriteOptions options = writer_.options();
    options.by_pattern = selector->literals().empty();
    options.if_exists = if_exists_ || options.by_pattern;  // A pattern names no topic in particular.
    return alter_ ? alter(*admin, names, options) : remove(*admin, names, options);
  }

 private:
  void declare() {
    flags_.section("Actions");
    flags_.toggle("--create", create_, "Create topics: all of them, or none");
    flags_.toggle("--alter", alter_, "Change overrides, add partitions, or both");
    flags_.toggle("--delete", delete_, "Mark topics for deletion");
    flags_.toggle("--list", list_, "List topics");
    flags_.toggle("--describe", describe_, "Show overrides, leaders, replicas and ISR");
    flags_.section("Topics");
    flags_.texts("--topic", "NAME", topics_,
                 "A topic; except with --create, also a pattern for the whole name. May be repeated");
    flags_.toggle("--if-exists", if_exists_, "Do not fail if no topic matches");
    flags_.toggle("--if-not-exists", if_not_exists_, "With --create: leave an existing topic as it is");
    flags_.toggle("--exclude-internal", exclude_internal_, "Leave out Kafka's internal topics");
    flags_.section("Overrides");
    flags_.texts("--config", "KEY=VALUE", config_flags_,
                 "An override, such as retention.ms=7d; may be repeated");
    presets_.declare(flags_);
    flags_.texts("--delete-config,--deleteConfig", "KEY", deleted_keys_,
                 "An override to remove; may be repeated");
    flags_.toggle("--replace", replace_,
                  "With --alter: drop every other override, or overwrite a corrupt config");
    flags_.section("Partitions");
    flags_.number("--partitions", partitions_, "The number of partitions; with --alter, the new total");
    flags_.number("--replication-factor", replication_factor_, "The number of replicas of each partition");
    const auto set_assignment = [this](const std::string& text) -> Result<void> {
      Result<Assignment> assignment = parse_assignment(text);
      if (!assignment) return assignment.error();
      assignment_ = std::move(*assignment);
      return {};
    };
    flags_.value("--replica-assignment", "1:2,2:3", set_assignment,
                 "The brokers of every partition, instead of automatic placement");
    flags_.toggle("--disable-rack-aware", ignore_racks_, "Place replicas without regard to racks");
    flags_.section("Describing");
    for (std::size_t i = 0; i < kFilters.size(); ++i)
      flags_.toggle(kFilters.at(i).name, filters_.at(i), kFilters.at(i).help);
    flags_.toggle("--verbose", verbose_, "With --describe: show each broker's host and port");
    writer_.declare(flags_);
    refuse_foreign_flags(flags_);
  }

  [[nodiscard]] Result<void> check_flags() const {
    if (std::ranges::count(std::array{create_, alter_, delete_, list_, describe_}, true) != 1) {
      return flags_.misuse("give exactly one of --create, --alter, --delete, --list and --describe");
    }
    std::vector<std::tuple<const char*, bool, const char*>> scopes = {
        {"--config", create_ || alter_, "--create or --alter"},
        {"--preset", create_ || alter_, "--create or --alter"},
        {"--streams-properties", create_ || alter_, "--create or --alter"},
        {"--partitions", create_ || alter_, "--create or --alter"},
        {"--replica-assignment", create_ || alter_, "--create or --alter"},
        {"--delete-config", alter_, "--alter"},
        {"--replace", alter_, "--alter"},
        {"--replication-factor", create_, "--create; changing it takes a reassignment"},
        {"--if-not-exists", create_, "--create"},
        {"--if-exists", alter_ || delete_ || describe_, "--alter, --delete or --describe"},
        {"--exclude-internal", list_ || describe_, "--list or --describe"},
        {"--verbose", describe_, "--describe"},
    };
    for (const FilterFlag& flag : kFilters) scopes.emplace_back(flag.name, describe_, "--describe");
    for (const auto& [name, allowed, actions] : scopes) {
      if (flags_.given(name) && !allowed)
        return flags_.misuse(fmt::format("{} goes only with {}", name, actions));
    }
    if (std::ranges::count(filters_, true) > 1)
      return flags_.misuse("the filters of --describe exclude one another");
    if (topics_.empty() && !list_ && (!describe_ || if_exists_)) return flags_.misuse("--topic is required");

    if (create_ && !assignment_.empty() && (partitions_ || replication_factor_)) {
      return flags_.misuse("--replica-assignment excludes --partitions and --replication-factor");
    }
    if (create_ && (partitions_ == 0 || replication_factor_ == 0))
      return flags_.misuse("0 is out of range for --partitions and --replication-factor");
    if (alter_ && !assignment_.empty() && !partitions_)
      return flags_.misuse("--replica-assignment needs --partitions with --alter");
    if (alter_ && !alters_config() && !partitions_)
      return flags_.misuse("--alter needs --config, --delete-config, --replace or --partitions");
    return {};
  }

  [[nodiscard]] bool alters_config() const {
    return !config_flags_.empty() || presets_.given() || !deleted_keys_.empty() || replace_;
  }

  [[nodiscard]] DescribeFilter filter() const {
    const auto chosen = static_cast<std::size_t>(std::ranges::find(filters_, true) - filters_.begin());
    return chosen < kFilters.size() ? kFilters.at(chosen).filter : DescribeFilter::kNone;
  }

  Result<Exit> create(Admin& admin) const {
    std::vector<NewTopic> topics;
    topics.reserve(topics_.size());
    for (const std::string& name : topics_) {
      topics.push_back({.name = name,
                        .partitions = partitions_.value_or(0),
                        .replication_factor = replication_factor_.value_or(0),
                        .assignment = assignment_,
                        .rack_aware = !ignore_racks_,
                        .config = config_,
                        .if_not_exists = if_not_exists_});
    }
    const auto attempt = [&](const WriteOptions& terms) { return admin.create_topics(topics, terms); };
    return writer_.finish(admin, topics, writer_.write(writer_.options(), attempt),
                          [](const TopicOutcome& outcome) {
                            if (outcome.action == Action::kCreated)
                              print(fmt::format("Created topic {}.", outcome.topic));
                          });
  }

  Result<Exit> alter(Admin& admin, const std::vector<std::string>& names, const WriteOptions& options) const {
    std::vector<TopicEdit> edits;
    edits.reserve(names.size());
    for (const std::string& name : names) {
      edits.push_back({.name = name,
                       .set = config_,
                       .remove = parse_key_lists(deleted_keys_),
                       .replace = replace_,
                       .partitions = partitions_,
                       .assignment = assignment_,
                       .rack_aware = !ignore_racks_});
    }
    const auto attempt = [&](const WriteOptions& terms) { return admin.alter_topics(edits, terms); };
    return writer_.finish(admin, edits, writer_.write(options, attempt), [this](const TopicOutcome& outcome) {
      if (alters_config()) print(fmt::format("Updated config for topic {}.", outcome.topic));
      if (partitions_) print("Adding partitions succeeded!");
    });
  }

  Result<Exit> remove(Admin& admin, const std::vector<std::string>& names,
                      const WriteOptions& options) const {
    const auto attempt = [&](const WriteOptions& terms) { return admin.delete_topics(names, terms); };
    const Result<WriteReport> report = writer_.write(options, attempt);
    if (!report && report.error().code() == ErrorCode::kMigrated) {
      const Policy policy = admin.policy().value_or(std::nullopt).value_or(Policy());
      const auto kept =
          std::ranges::find_if(names, [&](const std::string& name) { return policy.protects(name); });
      if (kept != names.end())
        return Error(
            ErrorCode::kMigrated, report.error().cause(),
            fmt::format("topic {} is protected, so leave it out, and repeat this to get Kafka's command",
                        *kept));
    }
    return writer_.finish(admin, names, report, [](const TopicOutcome& outcome) {
      if (outcome.action == Action::kUnchanged)
        return print(fmt::format("Topic {} is already marked for deletion.", outcome.topic));
      print(fmt::format("Topic {} is marked for deletion.", outcome.topic));
      print("Note: This will have no impact if delete.topic.enable is not set to true.");
    });
  }

  [[nodiscard]] Result<Exit> list(const std::vector<TopicListing>& topics) const {
    if (call_.json()) call_.print_result(api::listing_json(topics));
    for (const TopicListing& topic : topics) {
      if (!call_.json()) print(topic.name + (topic.marked_for_deletion ? " - marked for deletion" : ""));
    }
    return Exit::kDone;
  }

  Flags flags_{"topicconf topics",
               "Create, alter, list, describe and delete topics, with the flags of kafka-topics.sh.",
               "  topicconf topics --create --topic orders --partitions 6 --replication-factor 3 --config "
               "retention.ms=3d\n"
               "  topicconf topics --alter --topic 'orders-.*' --partitions 12 --dry-run\n"
               "  topicconf topics --describe --under-min-isr-partitions"};
  Invocation call_;
  Writer writer_{call_};
  PresetFlags presets_;
  bool create_ = false;
  bool alter_ = false;
  bool delete_ = false;
  bool list_ = false;
  bool describe_ = false;
  std::vector<std::string> topics_;
  std::vector<std::string> config_flags_;
  Settings config_;
  std::vector<std::string> deleted_keys_;
  std::optional<std::int32_t> partitions_;
  std::optional<std::int32_t> replication_factor_;
  Assignment assignment_;
  std::array<bool, kFilters.size()> filters_{};
  bool replace_ = false;
  bool ignore_racks_ = false;
  bool if_exists_ = false;
  bool if_not_exists_ = false;
  bool exclude_internal_ = false;
  bool verbose_ = false;
};

}  // namespace

Result<Exit> run_topics(Arguments arguments) { return TopicsCommand().run(arguments); }

}  // namespace topicconf::cli
