#include "agent/judge.h"

#include <fmt/core.h>

#include "wire/config_payload.h"

namespace topicconf::agent {
namespace {

using Found = follow::Reading::Found;

/// The stored settings, or why they cannot be believed. `had_settings` says whether any could be lost.
Result<wire::ConfigPayload> believe(const model::Catalogue& catalogue, const follow::Reading& reading,
                                    bool had_settings) {
  if (reading.found == Found::kDenied) {
    return Error(ErrorCode::kPermissionDenied, "no read permission", "use credentials that its ACL allows");
  }
  Result<wire::ConfigPayload> payload = wire::decode_config(reading.data, catalogue);
  if (!payload) return Error(ErrorCode::kBadData, payload.error().cause(), "write the config again");
  if (payload->form == wire::ConfigForm::kBlank && had_settings && !reading.announced) {
    return Error(ErrorCode::kBadData,
                 reading.found == Found::kMissing ? "the znode vanished, and nobody announced it"
                                                  : "the znode was emptied, and nobody announced it",
                 "write the config again, even if it is to have no overrides");
  }
  return payload;
}

}  // namespace

model::Image judge_topic(const model::Image& previous, const model::Revision& revision,
                         const follow::Reading& reading, std::string_view path) {
  // The last good config does not survive a re-created topic.
  const bool same_topic = previous.exists && previous.revision.born == revision.born;
  const bool has_last_good = same_topic && previous.state != TopicState::kUntrusted;
  const bool had_settings = same_topic && (!has_last_good || !previous.overrides.empty());

  model::Image next{
      .name = previous.name, .defaults = previous.defaults, .revision = revision, .exists = true};
  if (const Result<wire::ConfigPayload> stored = believe(previous.catalogue(), reading, had_settings)) {
    next.overrides = model::Overrides::parse(previous.catalogue(), stored->settings, next.faults);
    next.properties_text = stored->form == wire::ConfigForm::kProperties;
    next.version = revision.version;
  } else {
    next.faults.push_back(stored.error().message());
  }
  if (next.faults.empty()) return next;

  for (std::string& fault : next.faults) fault = fmt::format("{}: {}", path, fault);
  next.state = has_last_good ? TopicState::kInvalid : TopicState::kUntrusted;
  next.overrides = has_last_good ? previous.overrides : model::Overrides();
  next.version = has_last_good ? previous.version : -1;
  return next;
}

BrokerLayer judge_layer(const model::Catalogue& catalogue, const BrokerLayer& previous, Source source,
                        const follow::Reading& reading, std::string_view path) {
  const std::string place = fmt::format("the {} layer, {}", to_string(source), path);
  const Result<wire::ConfigPayload> stored = believe(catalogue, reading, !previous.values.empty());
  if (!stored) {
    return {
        .values = previous.values, .problems = {stored.error().at(place).message()}, .known = previous.known};
  }

  // As in Kafka, a bad value spoils only its own key. Unlike Kafka, that key keeps its last good value.
  model::BrokerSettings settings =
      model::read_broker_settings(catalogue, stored->settings, model::Synonyms::kDynamicOnly);
  BrokerLayer next{.values = std::move(settings.values), .known = previous.known || settings.faults.empty()};
  for (const model::BrokerSettings::Fault& fault : settings.faults) {
    next.problems.push_back(fault.error.at(place).message());
    if (const auto good = previous.values.find(fault.key); good != previous.values.end())
      next.values.insert(*good);
  }
  for (const std::string& property : settings.ignored) {
    next.problems.push_back(
        fmt::format("{}: {} is ignored, as in Kafka; it only counts in server.properties", place, property));
  }
  return next;
}

std::shared_ptr<const model::Defaults> make_defaults(const std::shared_ptr<const model::Catalogue>& catalogue,
                                                     const model::Layer& file, const BrokerLayer& cluster,
                                                     const BrokerLayer& broker) {
  auto defaults = std::make_shared<model::Defaults>(catalogue, file, cluster.values, broker.values);
  defaults->known = cluster.known && broker.known;
  defaults->problems = broker.problems;
  defaults->problems.insert(defaults->problems.end(), cluster.problems.begin(), cluster.problems.end());
  return defaults;
}

}  // namespace topicconf::agent
