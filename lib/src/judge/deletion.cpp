#include "judge/deletion.h"

#include <algorithm>
#include <array>
#include <limits>
#include <map>

#include <fmt/format.h>

#include <topicconf/keys.h>
#include <topicconf/units.h>

#include "judge/readers.h"
#include "judge/undoing.h"

namespace topicconf::judge {
namespace {

using std::chrono::milliseconds;

constexpr std::int64_t kNoLimit = std::numeric_limits<std::int64_t>::max();
/// Producers' clocks may be a little ahead of the broker's.
constexpr milliseconds kClockSkew = std::chrono::minutes(1);

struct Retention {
  static Retention of(const TopicSnapshot& config) {
    return {config.get(keys::kRetentionTime).value_or(milliseconds(kNoLimit)).count(),
            config.get(keys::kRetentionBytes).value_or(kNoLimit)};
  }

  std::int64_t age_ms = kNoLimit;
  std::int64_t bytes = kNoLimit;
};

struct Deleted {
  std::int64_t bytes = 0;
  bool future = false;         ///< Whether a segment that is dated in the future stopped it somewhere.
  bool in_two_checks = false;  ///< Whether age takes over behind a segment that only size could delete.
  bool single = true;          ///< Whether no partition has more than one segment with data.
  std::size_t emptied = 0;     ///< How many replicas lose all that they hold.
  std::size_t segments = 0;
  std::int64_t moving_bytes = 0;
  std::vector<std::int64_t> kept_from{};  ///< The first offset that stays, for each log in turn.
};

/// Kafka takes whole segments from the front, by size and by age, each up to the first that stays. Before 3.0
/// it goes by age first, and so may need a second check to get as far.
Deleted delete_from(const TopicLogs& logs, const Retention& limits) {
  Deleted deleted;
  for (const PartitionLog& log : logs.partitions) {
    std::int64_t left = log.bytes;
    auto next = log.segments.begin();
    for (; next != log.segments.end() && left - next->bytes >= limits.bytes; ++next) left -= next->bytes;
    if (limits.age_ms != kNoLimit) {
      const auto is_old = [&](const LogSegment& segment) {
        return segment.bytes == 0 || segment.age.count() > limits.age_ms;
      };
      const bool was_held_back = !std::all_of(log.segments.begin(), next, is_old);
      const std::int64_t left_by_size = left;
      for (; next != log.segments.end() && is_old(*next); ++next) left -= next->bytes;
      deleted.in_two_checks = deleted.in_two_checks || (was_held_back && left < left_by_size);
      deleted.future = deleted.future || (next != log.segments.end() && next->age < -kClockSkew);
    }
    deleted.bytes += log.bytes - left;
    if (log.is_moving) deleted.moving_bytes += log.bytes - left;
    deleted.kept_from.push_back(next == log.segments.end() ? log.end : next->offset);
    deleted.segments += static_cast<std::size_t>(next - log.segments.begin());
    if (left == 0 && log.bytes > 0) ++deleted.emptied;
    deleted.single = deleted.single && std::ranges::count_if(log.segments, &LogSegment::bytes) <= 1;
  }
  return deleted;
}

std::string why_no_more(const Deleted& deleted, std::int64_t held) {
  if (deleted.future) return "future-records";
  if (deleted.bytes > 0) return "";
  if (held == 0) return "empty";
  return deleted.single ? "single-segment" : "within-retention";
}

DeletionForecast::Broker forecast_on(const BrokerUsage& broker, const TopicLogs& logs,
                                     const TopicSnapshot& before, const TopicSnapshot& after,
                                     const Retention& limits) {
  DeletionForecast::Broker forecast{broker.broker, broker.agent, logs.bytes()};
  const CleanupPolicy policy = after.get(keys::kCleanupPolicy);
  if (before.get(keys::kRemoteStorageEnable) || after.get(keys::kRemoteStorageEnable)) {
    forecast.why = "tiered";
  } else if (policy.compacts && !broker.cleans) {
    forecast.bytes = 0;
    forecast.why = "no-cleaner";
  } else if (compacts_more(before, after) && forecast.held_bytes > 0) {
    forecast.why = "compaction";
  } else if (!policy.deletes) {
    forecast.bytes = 0;
    forecast.why = policy.compacts ? "compaction" : "no-delete";
  } else {
    const Deleted deleted = delete_from(logs, limits);
    forecast.bytes = deleted.bytes;
    // With no cleaner there is nothing to pause.
    if (broker.cleans) forecast.moving_bytes = deleted.moving_bytes;
    forecast.why = why_no_more(deleted, forecast.held_bytes);
    if (deleted.bytes > 0) forecast.checks = deleted.in_two_checks ? 2 : 1;
    if (deleted.bytes > 0 && broker.retention_check)
      forecast.within = *broker.retention_check * forecast.checks;
  }
  return forecast;
}

std::string name_of(const DeletionForecast::Broker& part) {
  return BrokerUsage{.agent = part.agent, .broker = part.broker}.name();
}

std::string explain_why(const DeletionForecast::Broker& part) {
  if (!part.bytes) {
    return part.why == "tiered"
               ? "it uses tiered storage, and what has been uploaded cannot be seen"
               : "compaction goes by the records' keys, so it may delete nearly all of it, or nothing";
  }
  const std::map<std::string, std::string> reasons = {
      {"compaction", "it is only compacted, and compaction ignores retention"},
      {"no-cleaner",
       "log.cleaner.enable is false, and only the cleaner deletes from a topic that compacts; it will once "
       "that is turned on"},
      {"no-delete", "cleanup.policy lacks delete"},
      {"future-records",
       "a record that is dated in the future holds back its segment and all later ones; only retention.bytes "
       "gets past it"},
      {"single-segment",
       "each partition is a single segment, which goes only once all of it is past the retention"},
      {"within-retention", "no whole segment is past the retention yet"},
      {"empty", "it holds no data"}};
  return reasons.at(part.why);
}

void add_sentences(DeletionForecast& forecast, const std::string& when) {
  std::int64_t soon = 0;
  std::vector<std::string> shares;
  std::vector<std::string> postponed;
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> reasons;
  for (const DeletionForecast::Broker& part : forecast.brokers) {
    const std::int64_t bytes = part.bytes.value_or(0) - part.moving_bytes;
    soon += bytes;
    if (bytes > 0)
      shares.push_back(fmt::format("{} of {} on {}", approximate_size(bytes),
                                   approximate_size(part.held_bytes), name_of(part)));
    if (part.moving_bytes > 0)
      postponed.push_back(fmt::format("{} on {}", approximate_size(part.moving_bytes), name_of(part)));
    if (part.why.empty()) continue;
    if (!part.bytes) {
      reasons[{"no figure can be given for", explain_why(part)}].push_back(
          fmt::format("the {} on {}", approximate_size(part.held_bytes), name_of(part)));
    } else {
      reasons[{*part.bytes > 0 ? "no more goes on" : "this frees nothing now on", explain_why(part)}]
          .push_back(name_of(part));
    }
  }
  std::vector<std::string>& sentences = forecast.sentences;
  if (!shares.empty()) {
    sentences.push_back(fmt::format("{} {} will be deleted {}: {}",
                                    forecast.unmeasured.empty() ? "about" : "at least",
                                    approximate_size(soon), when, fmt::join(shares, ", ")));
  }
  if (!postponed.empty()) {
    sentences.push_back(
        fmt::format("{} will be deleted once its replica has moved to another disk, as retention waits for "
                    "that from Kafka 2.1; older brokers do not wait",
                    fmt::join(postponed, " and ")));
  }
  for (const auto& [reason, places] : reasons)
    sentences.push_back(fmt::format("{} {}: {}", reason.first, fmt::join(places, " and "), reason.second));
  for (const std::string& gap : to_lines(forecast.unmeasured))
    sentences.push_back("how much goes is not known for " + gap);
  if (sentences.empty()) sentences.emplace_back("the brokers that were measured hold no log of it");
  std::ranges::move(describe_readers(forecast), std::back_inserter(sentences));
  std::ranges::move(describe_trash(forecast), std::back_inserter(sentences));
}

std::string say_when(const DeletionForecast& forecast, const TopicSnapshot& after) {
  milliseconds longest{};
  bool known = true;
  for (const DeletionForecast::Broker& part : forecast.brokers) {
    if (part.bytes <= 0) continue;
    known = known && part.within;
    longest = std::max(longest, part.within.value_or(longest));
  }
  return fmt::format("{} ({}), and leave the disk {} later",
                     std::ranges::count(forecast.brokers, 2, &DeletionForecast::Broker::checks) > 0
                         ? "over the next two retention checks"
                         : "at the next retention check",
                     known ? "within " + format_duration(longest) : "every 5m by default",
                     format_duration(after.get(keys::kFileDeleteDelay)));
}

/// `adjust` has the last word on each broker's limits.
DeletionForecast forecast_with(const ClusterUsage& usage, const std::string& topic, const ConfigOn& before,
                               const ConfigOn& after, const std::function<void(Retention&)>& adjust) {
  DeletionForecast forecast{.unmeasured = usage.unmeasured};
  LeavingOffsets leaving;
  for (const BrokerUsage& broker : usage.brokers) {
    const auto logs = broker.topics.find(topic);
    if (logs == broker.topics.end()) continue;
    const TopicSnapshot config = after(broker.broker);
    Retention limits = Retention::of(config);
    adjust(limits);
    DeletionForecast::Broker& part = forecast.brokers.emplace_back(
        forecast_on(broker, logs->second, before(broker.broker), config, limits));
    foresee_trash(broker, logs->second, part.why == "tiered", part);
    if (part.bytes != 0)
      leaving.add(logs->second,
                  part.bytes ? delete_from(logs->second, limits).kept_from : std::vector<std::int64_t>());
  }
  foresee_readers(usage, topic, leaving, forecast);
  add_sentences(forecast, say_when(forecast, after(std::nullopt)));
  return forecast;
}

struct Lever {
  std::string_view key;
  std::int64_t Retention::* limit;
  std::array<std::int64_t, 4> round_units;
};

constexpr std::array kLevers = {
    Lever{keys::kRetentionTime.name, &Retention::age_ms, {86'400'000, 3'600'000, 60'000, 1000}},
    Lever{
        keys::kRetentionBytes.name, &Retention::bytes, {1'000'000'000'000, 1'000'000'000, 1'000'000, 1000}}};

/// The largest limit that frees `wanted`, rounded down as far as that frees hardly more. It is never 0.
std::optional<std::int64_t> find_limit(const Lever& lever, std::int64_t wanted,
                                       const std::function<std::int64_t(std::int64_t)>& freed) {
  std::int64_t enough = 1;
  if (freed(enough) < wanted) return std::nullopt;
  for (std::int64_t too_little = kNoLimit; too_little - enough > 1;) {
    const std::int64_t middle = enough + (too_little - enough) / 2;
    (freed(middle) >= wanted ? enough : too_little) = middle;
  }
  for (const std::int64_t unit : lever.round_units) {
    const std::int64_t rounded = enough / unit * unit;
    // A limit goes on deleting, so it must also stay near.
    if (rounded >= enough - enough / 1000) return rounded;
    if (rounded >= enough - enough / 10 && freed(rounded) == freed(enough)) return rounded;
  }
  return enough;
}

std::vector<std::string> find_cautions(const ClusterUsage& usage, const std::string& topic,
                                       const ConfigOn& config, const Lever& lever, std::int64_t value) {
  constexpr std::int64_t kHourMs = 3'600'000;
  Deleted now;
  std::int64_t in_an_hour = 0;
  for (const BrokerUsage& broker : usage.brokers) {
    if (!broker.topics.contains(topic)) continue;
    Retention limits = Retention::of(config(broker.broker));
    limits.*lever.limit = std::min(limits.*lever.limit, value);
    const Deleted here = delete_from(broker.topics.at(topic), limits);
    now.bytes += here.bytes;
    now.emptied += here.emptied;
    if (limits.age_ms != kNoLimit) limits.age_ms -= kHourMs;
    in_an_hour += delete_from(broker.topics.at(topic), limits).bytes;
  }
  std::vector<std::string> cautions;
  if (now.emptied > 0)
    cautions.push_back(fmt::format("it deletes every record of {} of the replicas", now.emptied));
  if (in_an_hour / 2 >= now.bytes)
    cautions.push_back(fmt::format("within an hour, {} of what is there now passes this limit",
                                   approximate_size(in_an_hour)));
  return cautions;
}

}  // namespace

bool compacts_more(const TopicSnapshot& before, const TopicSnapshot& after) {
  return after.get(keys::kCleanupPolicy).compacts &&
         (!before.get(keys::kCleanupPolicy).compacts ||
          after.get(keys::kMinCompactionLag) < before.get(keys::kMinCompactionLag) ||
          after.get(keys::kDeleteRetentionTime) < before.get(keys::kDeleteRetentionTime));
}

std::size_t count_expired(PartitionLog log, const TopicSnapshot& config) {
  if (!config.get(keys::kCleanupPolicy).deletes) return 0;
  return delete_from({{std::move(log)}}, Retention::of(config)).segments;
}

DeletionForecast forecast_deletion(const ClusterUsage& usage, const std::string& topic,
                                   const ConfigOn& before, const ConfigOn& after) {
  return forecast_with(usage, topic, before, after, [](Retention& /*limits*/) {});
}

std::optional<std::int64_t> count_deleted(const BrokerUsage& broker, const TopicLogs& logs,
                                          const TopicSnapshot& before, const TopicSnapshot& after) {
  return forecast_on(broker, logs, before, after, Retention::of(after)).bytes;
}

DeletionForecast forecast_removal(const ClusterUsage& usage, const std::string& topic,
                                  const ConfigOn& config) {
  DeletionForecast forecast{.unmeasured = usage.unmeasured};
  LeavingOffsets leaving;
  for (const BrokerUsage& broker : usage.brokers) {
    if (!broker.topics.contains(topic)) continue;
    const std::int64_t bytes = broker.topics.at(topic).bytes();
    forecast.brokers.push_back(
        {broker.broker, broker.agent, bytes, bytes, std::nullopt, bytes > 0 ? "" : "empty"});
    foresee_trash(broker, broker.topics.at(topic), config(broker.broker).get(keys::kRemoteStorageEnable),
                  forecast.brokers.back());
    if (bytes > 0) leaving.add(broker.topics.at(topic), {});
  }
  foresee_readers(usage, topic, leaving, forecast);
  add_sentences(forecast, "once the controller acts");
  return forecast;
}

FreeingAdvice advise_freeing(ClusterUsage usage, const std::string& topic, const ConfigOn& config,
                             std::int64_t bytes, std::optional<BrokerId> broker) {
  FreeingAdvice advice{.usage = std::move(usage)};
  const auto with = [&](const Lever& lever, std::int64_t value) {
    return forecast_with(advice.usage, topic, config, config, [&](Retention& limits) {
      limits.*lever.limit = std::min(limits.*lever.limit, value);
    });
  };
  const auto counted = [&](const DeletionForecast& forecast) {
    if (!broker) return forecast.bytes();
    const auto part = std::ranges::find(forecast.brokers, broker, &DeletionForecast::Broker::broker);
    return part == forecast.brokers.end() ? 0 : part->bytes.value_or(0);
  };
  if (const DeletionForecast now = with(kLevers[0], kNoLimit); counted(now) >= bytes) {
    advice.why_none = "its present retention frees that much already: " + now.sentences.front();
    return advice;
  }
  DeletionForecast most;
  for (const Lever& lever : kLevers) {
    const auto freed = [&](std::int64_t value) { return counted(with(lever, value)); };
    if (const std::optional<std::int64_t> value = find_limit(lever, bytes, freed))
      advice.cuts.push_back({std::string(lever.key), *value, with(lever, *value),
                             find_cautions(advice.usage, topic, config, lever, *value)});
    if (most.sentences.empty() || freed(1) > counted(most)) most = with(lever, 1);
  }
  if (advice.cuts.empty()) {
    advice.why_none =
        fmt::format("no retention is known to free {}{}. With the shortest, {}", approximate_size(bytes),
                    broker ? fmt::format(" on broker {}", *broker) : "", fmt::join(most.sentences, "; "));
  }
  return advice;
}

}  // namespace topicconf::judge
