#include "judge/consequences.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include <topicconf/keys.h>
#include <topicconf/units.h>

#include "model/image.h"

namespace topicconf::judge {
namespace {

Problem consequence(const char* code, bool deletes_data, std::string text,
                    std::vector<std::string> figures = {}) {
  return {
      .code = code, .cause = std::move(text), .deletes_data = deletes_data, .figures = std::move(figures)};
}

std::string shown(const TopicSnapshot& config, std::string_view key) {
  const EffectiveValue effective = config.find(key).value();
  std::string words = gloss(*effective.key, effective.value);
  if (!words.empty()) return words;
  if (effective.key->unit == Unit::kMilliseconds) return effective.value + "ms";
  if (effective.key->unit == Unit::kBytes) return effective.value + " bytes";
  return effective.value;
}

std::vector<std::string> figures_of(std::string_view key, const TopicSnapshot& before,
                                    const TopicSnapshot& after) {
  return {std::string(key), before.find(key).value().value, after.find(key).value().value};
}

/// What the brokers delete by.
std::vector<std::string> limits_of(const TopicSnapshot& config) {
  std::vector<std::string> values;
  for (const std::string_view key :
       {keys::kCleanupPolicy.name, keys::kRetentionTime.name, keys::kRetentionBytes.name})
    values.push_back(config.find(key).value().value);
  return values;
}

template <class T>
bool is_cut(const Limit<T>& before, const Limit<T>& after) {
  // The largest value is as good as unlimited, and Streams uses it so.
  return after.exceeded_by(before.value_or(T(std::numeric_limits<std::int64_t>::max())));
}

bool is_limited(const TopicSnapshot& config) {
  return config.get(keys::kRetentionTime).exceeded_by(std::chrono::milliseconds::max()) ||
         config.get(keys::kRetentionBytes).exceeded_by(std::numeric_limits<std::int64_t>::max());
}

void add_retention_cuts(const TopicSnapshot& before, const TopicSnapshot& after,
                        std::vector<Problem>& found) {
  const std::array<std::pair<std::string_view, bool>, 2> cuts = {{
      {keys::kRetentionTime.name, is_cut(before.get(keys::kRetentionTime), after.get(keys::kRetentionTime))},
      {keys::kRetentionBytes.name,
       is_cut(before.get(keys::kRetentionBytes), after.get(keys::kRetentionBytes))},
  }};
  const bool deletes = after.get(keys::kCleanupPolicy).deletes;
  for (const auto& [key, cut] : cuts) {
    if (!cut) continue;
    found.push_back(
        consequence(kRetentionCut, deletes,
                    fmt::format("{} falls from {} to {}, {}", key, shown(before, key), shown(after, key),
                                deletes ? "which will delete the data beyond that"
                                        : "but that will free no space while cleanup.policy lacks delete"),
                    figures_of(key, before, after)));
  }
}

void add_compaction_cuts(const TopicSnapshot& before, const TopicSnapshot& after,
                         std::vector<Problem>& found) {
  if (!before.get(keys::kCleanupPolicy).compacts || !after.get(keys::kCleanupPolicy).compacts) return;
  for (const auto& [key, what] : {std::pair(keys::kMinCompactionLag, "a key's earlier records"),
                                  std::pair(keys::kDeleteRetentionTime, "tombstones")}) {
    if (after.get(key) >= before.get(key)) continue;
    found.push_back(consequence("compaction-cut", true,
                                fmt::format("{} falls from {} to {}, so compaction will delete {} sooner",
                                            key.name, shown(before, key.name), shown(after, key.name), what),
                                figures_of(key.name, before, after)));
  }
}

void add_policy_changes(const TopicSnapshot& before, const TopicSnapshot& after,
                        std::vector<Problem>& found) {
  const CleanupPolicy was = before.get(keys::kCleanupPolicy);
  const CleanupPolicy now = after.get(keys::kCleanupPolicy);
  const bool removed = was.compacts && !now.compacts;
  if (now.deletes && is_limited(after) && (!was.deletes || removed)) {
    found.push_back(consequence(
        kCleanupPolicyChange, true,
        fmt::format("{}, so the brokers will delete data beyond retention.ms ({}) or retention.bytes ({}), "
                    "even the only record of a key",
                    removed ? "compaction is removed" : "cleanup.policy gains delete",
                    shown(after, keys::kRetentionTime.name), shown(after, keys::kRetentionBytes.name)),
        limits_of(after)));
  } else if (removed || (was.deletes && now == CleanupPolicy())) {
    found.push_back(
        consequence(kCleanupPolicyChange, false,
                    "nothing will be compacted or deleted any more, so the topic will grow without bound"));
  }
  if (now.compacts && !was.compacts) {
    found.push_back(
        consequence(kCompactionBegins, true,
                    "compaction will delete all data but the newest record of each key, and refuse records "
                    "without a key"));
  }
}

bool rests_on_builtin_default(const TopicSnapshot& before, const TopicSnapshot& after) {
  constexpr std::array kDecisive = {keys::kRetentionTime.name, keys::kRetentionBytes.name,
                                    keys::kCleanupPolicy.name};
  const Settings was = before.overrides();
  const Settings now = after.overrides();
  const auto is_decisive = [&](const Difference& step) {
    return std::ranges::find(kDecisive, step.key) != kDecisive.end();
  };
  const auto assumed = [&](std::string_view key) {
    return before.find(key).value().source == Source::kDefault ||
           after.find(key).value().source == Source::kDefault;
  };
  return before.exists() && std::ranges::any_of(differences(was, now), [&](const Difference& step) {
           return is_decisive(step) && assumed(step.key);
         });
}

/// The config as it would be if every default that is not known were `guess`.
TopicSnapshot supposing(const TopicSnapshot& config, const Settings& guess) {
  auto defaults = std::make_shared<model::Defaults>(*config.image()->defaults);
  for (auto& [index, value] : model::to_layer(*defaults->catalogue, guess)) {
    if (!defaults->known || defaults->values[index].source >= Source::kFile)
      defaults->values[index].value = std::move(value);
  }
  auto image = std::make_shared<model::Image>(*config.image());
  image->defaults = std::move(defaults);
  return {std::move(image), false};
}

/// `keys` are those that change; none if the whole config may.
Problem possible_deletion(const std::vector<std::string>& keys, const TopicSnapshot& config) {
  const std::string step =
      keys.empty() ? "this config" : fmt::format("this change of {}", fmt::join(keys, " and "));
  const bool denied = !config.defaults_known();
  return {.code = kMayDeleteData,
          .cause = fmt::format("{} may delete data: that depends on the brokers' defaults, which {}", step,
                               denied ? "cannot be read" : "are not known here"),
          .remedy = denied ? "see `topicconf cluster show`"
                           : "give --server-properties, or run the guard or topicconfd beside each broker",
          .deletes_data = true,
          .figures = keys};
}

/// Tries the defaults that keep the least and the most, under each cleanup policy.
std::optional<Problem> find_possible_deletion(const TopicSnapshot& before, const TopicSnapshot& after) {
  std::vector<std::string> changed;
  for (const Difference& step : differences(before.overrides(), after.overrides())) {
    if (std::ranges::count(kDeletingKeys, step.key) > 0) changed.push_back(step.key);
  }
  if (changed.empty()) return std::nullopt;
  for (const auto& [amount, unclean] : {std::pair("1", "true"), {"9223372036854775807", "false"}}) {
    for (const char* policy : {"delete", "compact", "compact,delete"}) {
      Settings guess;
      guess.emplace(keys::kCleanupPolicy.name, policy);
      guess.emplace(keys::kUncleanLeaderElection.name, unclean);
      for (const std::string_view key : kDeletingKeys) guess.emplace(key, amount);
      if (std::ranges::none_of(find_consequences(supposing(before, guess), supposing(after, guess), 0),
                               &Problem::deletes_data))
        continue;
      return possible_deletion(changed, before);
    }
  }
  return std::nullopt;
}

/// For a change that is known to delete something: whether the keys that it removes may delete more.
std::optional<Problem> find_possible_further_deletion(const TopicSnapshot& before,
                                                      const TopicSnapshot& after) {
  Settings kept = after.overrides();
  kept.merge(before.overrides());
  const TopicSnapshot halfway =
      model::layered(std::string(after.name()), kept, true, after.image()->defaults);
  if (std::ranges::any_of(find_consequences(halfway, after, 0), &Problem::deletes_data)) return std::nullopt;
  return find_possible_deletion(halfway, after);
}

}  // namespace

std::string say_too_few_replicas(const std::optional<ClusterReleases>& releases) {
  constexpr KafkaRelease kFirstToCap{{3, 7, 0}};
  constexpr const char* kFails = "every write with acks=all will fail";
  constexpr const char* kCaps =
      "the brokers silently make do with the replicas that there are, so writes are less durable than it "
      "says";
  if (releases && releases->newest.range.last < kFirstToCap) return kFails;
  if (releases && releases->oldest.range.first >= kFirstToCap) return kCaps;
  return fmt::format("before Kafka 3.7 {}, and from 3.7 on {}", kFails, kCaps);
}

std::vector<Problem> find_consequences(const TopicSnapshot& before, const TopicSnapshot& after,
                                       std::size_t replicas) {
  std::vector<Problem> found;
  if (before.exists()) {
    add_retention_cuts(before, after, found);
    add_compaction_cuts(before, after, found);
    add_policy_changes(before, after, found);
  }
  const auto changes = [&](auto key) { return before.get(key) != after.get(key); };

  const std::int32_t in_sync = after.get(keys::kMinInsyncReplicas);
  if (replicas > 0 && std::cmp_greater(in_sync, replicas) &&
      (!before.exists() || changes(keys::kMinInsyncReplicas))) {
    found.push_back(consequence(
        kTooFewReplicas, false,
        fmt::format("min.insync.replicas ({}) is above the replication factor ({}), so {}", in_sync, replicas,
                    say_too_few_replicas(after.image()->catalogue().releases()))));
  }
  if (after.get(keys::kUncleanLeaderElection) && changes(keys::kUncleanLeaderElection)) {
    found.push_back(consequence(
        kUncleanElection, before.exists(),
        "with unclean.leader.election.enable=true, a replica that is behind may become leader, and "
        "records that were acknowledged can then be lost"));
  }
  if (after.get(keys::kRetentionBytes).exceeded_by(after.get(keys::kSegmentBytes)) &&
      (changes(keys::kRetentionBytes) || changes(keys::kSegmentBytes))) {
    found.push_back(consequence(
        "retention-below-segment", false,
        fmt::format("retention.bytes ({}) is below segment.bytes ({}), and only whole segments are "
                    "deleted, so a partition will grow past it",
                    shown(after, keys::kRetentionBytes.name), shown(after, keys::kSegmentBytes.name)),
        {shown(after, keys::kRetentionBytes.name), shown(after, keys::kSegmentBytes.name)}));
  }
  return found;
}

std::vector<Problem> find_repair_consequences(const TopicSnapshot& after) {
  const CleanupPolicy policy = after.get(keys::kCleanupPolicy);
  const bool deletes = policy.compacts || (policy.deletes && is_limited(after));
  return {consequence(
      kUnknownConfig, deletes,
      fmt::format(
          "its stored config was unusable, so the brokers may hold an earlier one; from now on they {} "
          "cleanup.policy={}, retention.ms={} and retention.bytes={}",
          deletes ? "delete data by" : "run", shown(after, keys::kCleanupPolicy.name),
          shown(after, keys::kRetentionTime.name), shown(after, keys::kRetentionBytes.name)),
      limits_of(after))};
}

Forecast forecast(const TopicSnapshot& before, bool was_in_force, const TopicSnapshot& after,
                  std::size_t replicas) {
  const bool repairs = !was_in_force || before.state() != TopicState::kOk;
  Forecast known =
      repairs ? Forecast{find_repair_consequences(after), true}
              : Forecast{find_consequences(before, after, replicas), rests_on_builtin_default(before, after)};
  const model::Defaults& defaults = *before.image()->defaults;
  const bool deletes = std::ranges::any_of(known.consequences, &Problem::deletes_data);
  if (!before.exists() || (defaults.known && !defaults.assumed) || (repairs && deletes)) return known;
  if (repairs) {
    const Settings least = {
        {"retention.ms", "1"}, {"retention.bytes", "1"}, {"cleanup.policy", "compact,delete"}};
    if (find_repair_consequences(supposing(after, least)).front().deletes_data)
      known.consequences.push_back(possible_deletion({}, after));
  } else if (std::optional<Problem> possible = deletes ? find_possible_further_deletion(before, after)
                                                       : find_possible_deletion(before, after)) {
    known.consequences.push_back(std::move(*possible));
    known.rests_on_defaults = true;
  }
  return known;
}

}  // namespace topicconf::judge
