#include "files/broker_traits.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "model/value.h"

namespace topicconf::files {
namespace {

constexpr std::string_view kProtocol = "inter.broker.protocol.version";
constexpr std::string_view kPartitions = "num.partitions";
constexpr std::string_view kReplicationFactor = "default.replication.factor";
constexpr std::string_view kDeletesTopics = "delete.topic.enable";
constexpr std::string_view kTieredStorage = "remote.log.storage.system.enable";
constexpr std::string_view kPlacement = "confluent.log.placement.constraints";
constexpr std::string_view kAlterHook = "alter.config.policy.class.name";
/// With this on, Kafka 3.9.2 does not tell the hook of a topic's keys that a request removes.
constexpr std::string_view kHidesRemovals = "alter.config.policy.kraft.compatibility.enable";
constexpr std::string_view kOpensWithoutAcls = "allow.everyone.if.no.acl.found";
constexpr std::string_view kCleans = "log.cleaner.enable";
constexpr std::array<std::string_view, 4> kPluginSettings = {"metric.reporters", "kafka.metrics.reporters",
                                                             "create.topic.policy.class.name", kAlterHook};

}  // namespace

bool is_trait(std::string_view name) {
  constexpr std::array kOthers = {kProtocol,      kPartitions,       kReplicationFactor,
                                  kDeletesTopics, kTieredStorage,    kPlacement,
                                  kHidesRemovals, kOpensWithoutAcls, kCleans};
  return std::ranges::count(kOthers, name) + std::ranges::count(kPluginSettings, name) > 0;
}

BrokerTraits read_traits(const Settings& properties) {
  const auto text = [&](std::string_view name) { return trimmed_value(properties, name); };
  const auto number = [&](std::string_view name, const KeySpec& spec,
                          std::optional<std::int32_t> unset) -> std::optional<std::int32_t> {
    if (!properties.contains(name)) return unset;
    const Result<model::Value> value = model::parse_value(spec, text(name));
    return value ? std::optional(static_cast<std::int32_t>(value->bits)) : std::nullopt;
  };
  const auto count = [&](std::string_view name) {
    return number(name, {.type = ValueType::kInt, .check = at_least(1)}, 1);
  };
  const auto is_on = [&](std::string_view name, std::optional<std::int32_t> unset) {
    const std::optional<std::int32_t> bit = number(name, {.type = ValueType::kBoolean}, unset);
    return bit ? std::optional(*bit != 0) : std::nullopt;
  };
  BrokerTraits traits{.partitions = count(kPartitions),
                      .replication_factor = count(kReplicationFactor),
                      .tiered_storage = is_on(kTieredStorage, 0),
                      .deletes_topics = is_on(kDeletesTopics, std::nullopt),
                      .constrains_placement = !text(kPlacement).empty(),
                      .loads_plugin = std::ranges::any_of(kPluginSettings,
                                                          [&](std::string_view name) {
                                                            return text(name).find("topicconf.kafka.") !=
                                                                   std::string_view::npos;
                                                          }),
                      .judges_alters = text(kAlterHook) == "topicconf.kafka.ClusterPolicy" &&
                                       is_on(kHidesRemovals, 0) == false,
                      .opens_without_acls = is_on(kOpensWithoutAcls, 0) != false,
                      .cleans = is_on(kCleans, 1) != false};
  if (const Result<KafkaRelease> protocol = KafkaRelease::parse(text(kProtocol))) traits.protocol = *protocol;

  return traits;
}

}  // namespace topicconf::files
