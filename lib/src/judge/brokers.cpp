#include "judge/brokers.h"

#include <algorithm>

#include <fmt/format.h>

#include "model/image.h"

namespace topicconf::judge {
namespace {

void add_holder(KnownBrokers& known, const std::shared_ptr<const model::Defaults>& defaults,
                std::optional<BrokerId> broker, const std::string& source) {
  auto same = std::ranges::find_if(known.variants, [&](const KnownBrokers::Variant& variant) {
    return variant.defaults->known == defaults->known && variant.defaults->assumed == defaults->assumed &&
           std::ranges::equal(variant.defaults->values, defaults->values, {}, &model::Resolved::value,
                              &model::Resolved::value);
  });
  if (same == known.variants.end()) same = known.variants.insert(same, {defaults, {}, {}});
  std::string holder = broker ? fmt::format("broker {}", *broker) : "the broker of " + source;
  const auto has_it = [&](const KnownBrokers::Variant& other) {
    return &other != &*same && std::ranges::count(other.holders, holder) > 0;
  };
  if (std::ranges::any_of(known.variants, has_it)) holder += " by " + source;
  if (broker) same->brokers.push_back(*broker);
  if (std::ranges::count(same->holders, holder) == 0) same->holders.push_back(std::move(holder));
}

void add_disagreements(KnownBrokers& known) {
  const auto is_guessed = [&](const std::string& holder) {
    return std::ranges::any_of(known.info.unknown_defaults,
                               [&](BrokerId id) { return holder == fmt::format("broker {}", id); });
  };
  for (std::size_t index = 0; index < known.catalogue().size(); ++index) {
    const KeySpec& key = known.catalogue().key(index);
    std::map<std::string, std::vector<std::string>> holders;
    for (const KnownBrokers::Variant& variant : known.variants) {
      const auto& [value, source] = variant.defaults->values[index];
      if (!variant.defaults->known || (variant.defaults->assumed && source >= Source::kFile)) continue;
      for (const std::string& holder : variant.holders) {
        if (source < Source::kFile || !is_guessed(holder))
          holders[model::to_text(key, value)].push_back(holder);
      }
    }
    if (holders.size() < 2) continue;
    std::vector<std::string> parts;
    parts.reserve(holders.size());
    for (const auto& [value, who] : holders)
      parts.push_back(fmt::format("{} on {}", value, fmt::join(who, " and ")));
    known.info.problems.push_back(
        {"defaults-differ", Problem::Level::kWarning, key.name,
         fmt::format("the default is {}", fmt::join(parts, ", but ")),
         "give them the same, or override it on each topic",
         "a topic's replicas do not behave alike; a write is judged by the broker that would lose the most"});
  }
}

}  // namespace

KnownBrokers sort_by_defaults(ClusterInfo info, const std::shared_ptr<const model::Catalogue>& catalogue,
                              const model::Layer& file, std::optional<BrokerId> own,
                              const BrokerLayers& layers) {
  KnownBrokers known{std::move(info)};
  const auto add = [&](const model::Layer& values, const BrokerDefaults& of) {
    const model::BrokerLayer none{.known = true};
    const auto layer = [&](std::optional<BrokerId> id) {
      return of.origin == DefaultsOrigin::kAgentWithLayers && !layers.at(id).known ? none : layers.at(id);
    };
    const std::shared_ptr<model::Defaults> defaults =
        model::make_defaults(catalogue, values, layer(std::nullopt), of.broker ? layer(of.broker) : none);
    defaults->assumed = of.origin == DefaultsOrigin::kNone;
    add_holder(known, defaults, of.broker, of.source);
  };
  const std::vector<BrokerDefaults>& reports = known.info.defaults;
  const DefaultsOrigin given = known.info.given;
  // For brokers that have told nothing, the caller's own, or else the first that has, are the best guess.
  const model::Layer guess = reports.empty() || given != DefaultsOrigin::kNone
                                 ? file
                                 : model::to_layer(*catalogue, reports.front().values);
  if (reports.empty() && (own || known.info.unknown_defaults.empty()))
    add(guess, {.broker = own, .source = "this command", .origin = DefaultsOrigin::kNone});
  for (const BrokerDefaults& report : reports) add(model::to_layer(*catalogue, report.values), report);
  for (const BrokerId id : known.info.unknown_defaults)
    add(guess, {.broker = id, .origin = given == DefaultsOrigin::kCaller ? given : DefaultsOrigin::kNone});
  known.defaults = known.variants.front().defaults;
  add_disagreements(known);
  return known;
}

std::set<std::string> defaults_of(const KnownBrokers& brokers, const std::string& key) {
  std::set<std::string> values;
  const std::optional<std::size_t> index = brokers.catalogue().find(key);
  for (const KnownBrokers::Variant& variant : brokers.variants) {
    if (index)
      values.insert(model::to_text(brokers.catalogue().key(*index), variant.defaults->values[*index].value));
  }
  return values;
}

std::shared_ptr<const model::Defaults> defaults_on(const KnownBrokers& brokers, std::optional<BrokerId> id) {
  const auto own = std::ranges::find_if(brokers.variants, [&](const KnownBrokers::Variant& variant) {
    return id && std::ranges::count(variant.brokers, *id) > 0;
  });
  return own == brokers.variants.end() ? brokers.defaults : own->defaults;
}

ConfigOn config_on(const KnownBrokers& brokers, const std::string& topic, const Settings& overrides) {
  return [&brokers, topic, overrides](std::optional<BrokerId> id) {
    return model::layered(topic, overrides, true, defaults_on(brokers, id));
  };
}

}  // namespace topicconf::judge
