// A server.properties that will cut topics at the broker's next start.
#include <algorithm>
#include <span>

#include <fmt/format.h>

#include <topicconf/units.h>

#include "judge/consequences.h"
#include "judge/losses.h"
#include "judge/losses_under_way.h"
#include "model/image.h"

namespace topicconf::judge {
namespace {

/// What the broker was started with. A service has read the file as the broker registered.
const BrokerDefaults* find_running(const ClusterInfo& info, std::optional<BrokerId> broker) {
  const BrokerDefaults* found = nullptr;
  for (const BrokerDefaults& told : info.defaults) {
    if (told.broker != broker || !broker) continue;
    if (told.origin == DefaultsOrigin::kGuard) return &told;
    if (told.origin == DefaultsOrigin::kAgent && told.traits) found = &told;
  }
  return found;
}

std::string say_what_falls(const Topics& topics, const Restart& restart) {
  if (!restart.witness)
    return "its logs hold older records than this file allows, so it runs on other settings now";
  const auto value = [&](const Settings& file, std::string_view key) {
    return model::layered("", {}, true, defaults_after(topics.brokers, restart.broker, file))
        .find(key)
        .value()
        .value;
  };
  std::vector<std::string> parts;
  for (const std::string_view key : kDeletingKeys) {
    const std::string was = value(restart.running, key);
    if (const std::string next = value(restart.next.defaults, key); was != next)
      parts.push_back(fmt::format("it was started with {}, and this file gives {}", glossed(key, was),
                                  glossed(key, next)));
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

}  // namespace

std::shared_ptr<const model::Defaults> defaults_after(const KnownBrokers& brokers,
                                                      std::optional<BrokerId> broker, const Settings& file) {
  const std::shared_ptr<const model::Defaults> now = defaults_on(brokers, broker);
  model::BrokerLayer dynamic{.known = true};
  for (std::size_t key = 0; key < now->values.size(); ++key) {
    if (now->values[key].source < Source::kFile) dynamic.values.emplace(key, now->values[key].value);
  }
  return model::make_defaults(now->catalogue, model::to_layer(*now->catalogue, file), dynamic,
                              {.known = true});
}

Restart foresee_restart(const Topics& topics, std::optional<BrokerId> broker, NextStart next,
                        const std::vector<std::string>& hosted) {
  Restart restart{broker, std::move(next)};
  const BrokerDefaults* running = find_running(topics.brokers.info, broker);
  if (running == nullptr) return restart;
  restart.witness = running->origin;
  restart.is_compared = true;
  restart.running = running->values;
  if (restart.running == restart.next.defaults) return restart;
  const auto before = defaults_after(topics.brokers, broker, restart.running);
  const auto after = defaults_after(topics.brokers, broker, restart.next.defaults);
  for (const std::string& topic : hosted) {
    const std::optional<Settings> own = topics.overrides(topic);
    if (own && keeps_less(model::layered(topic, *own, true, before),
                          model::layered(topic, *own, true, after)) == true)
      restart.topics.push_back(topic);
  }
  return restart;
}

std::optional<Problem> describe_restart(const Topics& topics, const Restart& restart,
                                        const BrokerUsage* logs) {
  constexpr std::size_t kNamed = 10;
  const auto after = defaults_after(topics.brokers, restart.broker, restart.next.defaults);
  const auto before =
      restart.witness ? defaults_after(topics.brokers, restart.broker, restart.running) : after;
  std::vector<std::pair<std::optional<std::int64_t>, std::string>> cuts;
  for (const std::string& topic : restart.topics) {
    const Settings own = topics.overrides(topic).value_or(Settings());
    std::optional<std::int64_t> bytes;
    if (logs != nullptr && logs->topics.contains(topic))
      bytes = count_deleted(*logs, logs->topics.at(topic), model::layered(topic, own, true, before),
                            model::layered(topic, own, true, after));
    if (restart.witness || bytes > 0) cuts.emplace_back(bytes, topic);
  }
  if (cuts.empty()) return std::nullopt;
  std::ranges::stable_sort(cuts, std::greater(), &decltype(cuts)::value_type::first);
  std::int64_t total = 0;
  std::vector<std::string> parts;
  for (const auto& [bytes, topic] : cuts) {
    total += bytes.value_or(0);
    if (parts.size() < kNamed)
      parts.push_back(fmt::format("{} ({})", topic, bytes ? approximate_size(*bytes) : "bytes unknown"));
  }
  if (cuts.size() > kNamed) parts.push_back(fmt::format("and {} more", cuts.size() - kNamed));
  const bool is_sure = std::ranges::all_of(cuts, [](const auto& cut) { return cut.first.has_value(); });
  const std::string broker = BrokerUsage{.broker = restart.broker}.name();
  return Problem{
      .code = "restart-cuts",
      .level = Problem::Level::kSerious,
      .subject = restart.next.file,
      .cause = fmt::format("a restart of {} on it cuts {}: {}", broker, fmt::join(parts, ", "),
                           say_what_falls(topics, restart)),
      .remedy =
          restart.witness == DefaultsOrigin::kGuard
              ? "put the old value back into the file before that broker restarts, unless the cut is meant"
              : "put the old value back into the file before that broker restarts, unless the cut is meant, "
                "or its --override sets that",
      .consequence = fmt::format(
          "{} {} goes there at the first retention check, and on the other replicas once that broker leads",
          is_sure ? "about" : "at least", approximate_size(total)),
      .deletes_data = total > 0 || !is_sure};
}

}  // namespace topicconf::judge
