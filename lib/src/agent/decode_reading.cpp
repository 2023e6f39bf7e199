#include "agent/decode_reading.h"

#include <algorithm>

#include <fmt/core.h>

#include <topicconf/keys.h>

#include "judge/consequences.h"
#include "judge/hazards.h"
#include "znode/codec/config_payload.h"
#include "znode/paths.h"
#include "znode/reply.h"

namespace topicconf::agent {
namespace {

using Found = follow::ConfigRead::Found;

/// A KRaft controller deletes a config that has no overrides left, and then writes an entry.
bool is_krafts_removal(const follow::ConfigRead& reading) {
  return reading.migrating && reading.found == Found::kMissing && reading.origin.cause == Cause::kEntry;
}

/// The stored settings, or why they cannot be believed. `had_settings` says whether any could be lost.
Result<znode::ConfigPayload> decode_reading(const model::Catalogue& catalogue,
                                            const follow::ConfigRead& reading, bool had_settings) {
  if (reading.found == Found::kDenied) {
    return Error(ErrorCode::kPermissionDenied, "no read permission", "use credentials that its ACL allows");
  }
  Result<znode::ConfigPayload> payload = znode::decode_config(reading.data, catalogue);
  if (!payload) return Error(ErrorCode::kBadData, payload.error().cause(), "write the config again");
  if (payload->form == znode::ConfigForm::kBlank && had_settings && !is_krafts_removal(reading)) {
    return Error(ErrorCode::kBadData,
                 reading.found == Found::kMissing ? "the znode vanished" : "the znode was emptied",
                 "write the config again, even if it is to have no overrides");
  }
  return payload;
}

model::Damage find_damage(const follow::ConfigRead& reading, bool bad_for_broker) {
  if (reading.found == Found::kDenied) return model::Damage::kDenied;
  if (znode::may_be_cut_short(reading.data)) return model::Damage::kUnknown;
  const znode::KafkaReading read = znode::kafka_reading(reading.data);
  if (read == znode::KafkaReading::kNoOverrides) return model::Damage::kReadAsEmpty;
  return read == znode::KafkaReading::kFailure || bad_for_broker ? model::Damage::kStopsBroker
                                                                 : model::Damage::kOnlyAgents;
}

bool has_bad_kafka_value(const model::Catalogue& catalogue, const Settings& settings) {
  return std::ranges::any_of(settings, [&](const auto& setting) {
    const std::optional<std::size_t> index = catalogue.find(setting.first);
    return index && !catalogue.key(*index).since.empty() && catalogue.is_in_use(*index) &&
           !catalogue.parse(*index, setting.second);
  });
}

/// Gives `next` its overrides, and their faults. True if one of those would also stop a broker.
bool take_settings(const znode::ConfigPayload& stored, model::Image& next) {
  const model::Catalogue& catalogue = next.catalogue();
  const bool for_kafka = catalogue.strictness().for_kafka;
  const bool is_text = stored.form == znode::ConfigForm::kProperties;
  next.overrides = model::Overrides::parse(catalogue, stored.settings, next.faults);
  next.properties_text = is_text && !for_kafka;
  next.version = next.revision.version;
  std::string fault;
  if (for_kafka)
    fault = is_text ? "it holds properties text, not JSON" : fault_for_kafka(catalogue, stored.settings);
  if (fault.empty()) return !next.faults.empty() && has_bad_kafka_value(catalogue, stored.settings);
  next.faults.push_back(std::move(fault));
  return true;
}

/// Whether the write `now` came straight after `last`, which was read earlier, or is that one.
bool follows_directly(const model::Stamp& last, const model::Stamp& now, const follow::ConfigRead& reading) {
  if (last.mzxid > reading.shared_until) return false;
  if (now.czxid == last.czxid)
    return now.mzxid == last.mzxid || (now.mzxid > last.mzxid && now.version == last.version + 1);
  // A znode takes its version with it when it is deleted, so there we can only go by the change entries.
  return reading.in_sync && !reading.missed_write && now.version <= 0 && !reading.migrating;
}

model::Stamp stamp_at(const model::Revision& revision) {
  return {.czxid = revision.config_czxid, .mzxid = revision.config_mzxid, .version = revision.version};
}

/// A running broker hands these to its logs, and only then fails on them; or a newer one does not fail.
bool some_broker_applies(const Settings& settings) {
  return std::ranges::all_of(settings, [](const auto& setting) {
    const KeySpec* key = find_builtin_key(setting.first);
    return key == nullptr || model::parse_value(*key, setting.second) ||
           model::breaks_throttle_handler(*key, setting.second);
  });
}

/// Kafka's running brokers apply some of what is damage to us. The config before it is then no safe guess.
bool kafka_may_keep_more(const model::Image& previous, const follow::ConfigRead& reading,
                         model::Damage damage) {
  if (damage == model::Damage::kUnknown) return true;
  if (damage == model::Damage::kOnlyAgents) return previous.catalogue().releases().has_value();
  const std::optional<Settings> read = znode::plain_config(reading.data);
  return damage == model::Damage::kStopsBroker && read && !read->empty() && some_broker_applies(*read) &&
         keeps_less(previous, *read, previous.overrides.stored(previous.catalogue()));
}

/// Whether nothing but `reading` has been written to the layer since its values were read.
bool is_next_write(const model::BrokerLayer& previous, const follow::ConfigRead& reading) {
  return previous.state != model::BrokerLayer::State::kUnsure &&
         follows_directly(previous.stamp, reading.stamp, reading);
}

bool limits_retention(const KeySpec& key) {
  return key.name == keys::kRetentionTime.name || key.name == keys::kRetentionBytes.name;
}

/// What stays of a layer whose znode cannot be used.
model::BrokerLayer keep_layer(const model::BrokerLayer& previous, const follow::ConfigRead& reading,
                              const Error& fault) {
  using State = model::BrokerLayer::State;
  model::BrokerLayer next = previous;
  next.problems = {fault.message()};
  if (reading.found == Found::kDenied) {
    next.known = false;  // It may hold any valid default, and the brokers then run on it.
    return next;
  }
  const bool sure = previous.known && is_next_write(previous, reading) &&
                    !znode::may_be_cut_short(reading.data) &&
                    znode::kafka_reading(reading.data) != znode::KafkaReading::kOverrides;
  next.state = sure ? State::kDamaged : State::kUnsure;
  next.stamp = reading.stamp;
  next.announced = previous.announced || reading.origin.cause == Cause::kEntry;
  return next;
}

}  // namespace

bool is_bare(const model::Image& image) {
  // Kafka writes a new topic's config just before its assignment, over any that was left behind.
  const model::Revision& at = image.revision;
  const bool as_made =
      at.version >= 0 && (at.config_mzxid <= at.topic_epoch || at.assignment_zxid == model::Revision::kGone);
  return image.state == TopicState::kOk && image.overrides.empty() &&
         (as_made || image.damage == model::Damage::kReadAsEmpty);
}

bool keeps_less(const model::Image& topic, const Settings& before, const Settings& after) {
  return std::ranges::any_of(
      judge::find_consequences(model::layered(topic.name, before, true, topic.defaults),
                               model::layered(topic.name, after, true, topic.defaults), 0),
      &Problem::deletes_data);
}

std::string fault_for_kafka(const model::Catalogue& catalogue, const Settings& overrides) {
  for (const auto& [name, text] : overrides) {
    const KeySpec* key = find_builtin_key(name);
    if (key != nullptr && model::breaks_throttle_handler(*key, text))
      return name + ": a broker cannot parse it";
  }
  if (judge::breaks_time_index(overrides))
    return "segment.index.bytes is too small for the time index, so a broker cannot load the log";
  const auto& refusal = catalogue.strictness().broker_refusal;
  const std::string reason = refusal && !overrides.empty() ? refusal(overrides) : "";
  return reason.empty() ? "" : "this broker refuses it: " + reason;
}

model::Image next_image(const model::Image& previous, const model::Revision& revision,
                        const follow::ConfigRead& reading, std::string_view chroot) {
  // The last good config does not survive a re-created topic.
  const bool same_topic = previous.exists && previous.revision.topic_epoch == revision.topic_epoch;
  const model::Catalogue& catalogue = previous.catalogue();
  const bool for_kafka = catalogue.strictness().for_kafka;
  const bool has_last_good =
      same_topic && previous.state != TopicState::kUntrusted && !(for_kafka && previous.properties_text);
  const bool unchanged = same_topic && stamp_at(revision) == stamp_at(previous.revision);
  const bool direct = (previous.state == TopicState::kOk || previous.nothing_skipped) &&
                      follows_directly(stamp_at(previous.revision), stamp_at(revision), reading);
  // A write that was missed may have given it the overrides that a blank znode has now lost.
  const bool may_have_had = previous.state == TopicState::kOk
                                ? for_kafka && !direct && !unchanged && previous.revision.config_czxid != 0
                                : !direct;
  const bool had_settings = same_topic && (!has_last_good || !previous.overrides.empty() || may_have_had);

  model::Image next{
      .name = previous.name, .defaults = previous.defaults, .revision = revision, .exists = true};
  bool bad_for_broker = false;
  if (const Result<znode::ConfigPayload> stored = decode_reading(catalogue, reading, had_settings)) {
    // Its guard has found that the logs ran on overrides, which only a new write can give or disown.
    if (unchanged && previous.state == TopicState::kUntrusted && stored->settings.empty() &&
        previous.damage == model::Damage::kReadAsEmpty && !is_krafts_removal(reading)) {
      model::Image same = previous;
      same.revision = revision;
      return same;
    }
    bad_for_broker = take_settings(*stored, next);
    const bool on_purpose =
        is_krafts_removal(reading) || (unchanged && previous.damage == model::Damage::kNone);
    if (stored->form == znode::ConfigForm::kBlank && !on_purpose) next.damage = model::Damage::kReadAsEmpty;
  } else {
    next.faults.push_back(stored.error().message());
  }
  if (next.faults.empty()) return next;

  next.damage = find_damage(reading, bad_for_broker);
  next.nothing_skipped =
      has_last_good && direct && !(for_kafka && kafka_may_keep_more(previous, reading, next.damage));

  for (std::string& fault : next.faults)
    fault = fmt::format("{}{}: {}", chroot, znode::config_path(previous.name), fault);
  next.state = has_last_good ? TopicState::kInvalid : TopicState::kUntrusted;
  next.overrides = has_last_good ? previous.overrides : model::Overrides();
  next.version = has_last_good ? previous.version : -1;
  return next;
}

model::BrokerLayer next_layer(const model::Catalogue& catalogue, const model::BrokerLayer& previous,
                              Source source, const follow::ConfigRead& reading, std::string_view path) {
  const std::string place = fmt::format("the {} layer, {}", to_string(source), path);
  const bool for_kafka = catalogue.strictness().for_kafka;
  // A write that was missed may have given it the defaults that a blank znode has now lost.
  const bool may_have_had =
      for_kafka && reading.stamp.version > 0 &&
      (previous.state == model::BrokerLayer::State::kUnsure ||
       (previous.stamp != reading.stamp && !follows_directly(previous.stamp, reading.stamp, reading)));
  const bool had_settings = (!previous.values.empty() || may_have_had) && !reading.accepted;
  Result<znode::ConfigPayload> stored = decode_reading(catalogue, reading, had_settings);
  if (stored && for_kafka && stored->form == znode::ConfigForm::kProperties)
    stored = Error(ErrorCode::kBadData, "it holds properties text, not JSON", "write the config again");
  if (!stored) return keep_layer(previous, reading, stored.error().at(place));

  // As in Kafka, a bad value spoils only its own key. Unlike Kafka, that key keeps its last good value.
  model::BrokerSettings settings =
      model::read_broker_settings(catalogue, stored->settings, model::Synonyms::kDynamicOnly);
  model::BrokerLayer next{.values = std::move(settings.values),
                          .known = previous.known || settings.faults.empty(),
                          .stamp = reading.stamp};
  if (for_kafka && settings.faults.empty()) next.whole = stored->settings;
  for (const Problem& fault : settings.faults) {
    next.problems.push_back(model::to_error(fault).at(place).message());
    const auto good = previous.values.find(catalogue.find_synonym(fault.subject).value());
    if (good == previous.values.end()) continue;
    next.values.insert(*good);
    if (for_kafka && limits_retention(catalogue.key(good->first)) && !is_next_write(previous, reading))
      next.state = model::BrokerLayer::State::kUnsure;
  }
  for (const std::string& property : settings.ignored) {
    next.problems.push_back(
        fmt::format("{}: {} is ignored, as in Kafka; it only counts in server.properties", place, property));
  }
  return next;
}

}  // namespace topicconf::agent
