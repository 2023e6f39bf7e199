#include "model/catalogue.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include <topicconf/keys.h>
#include <topicconf/topic_name.h>

#include "base/spelling.h"
#include "base/text.h"
#include "model/releases.h"

namespace topicconf::model {
namespace {

std::optional<std::size_t> look_up(const std::unordered_map<std::string_view, std::size_t>& indexes,
                                   std::string_view name) {
  const auto found = indexes.find(name);
  if (found == indexes.end()) return std::nullopt;
  return found->second;
}

/// The 168 of `log.retention.hours`, copied to `retention.ms`, would delete a topic's data.
std::string_view unit_warning(std::string_view typed, const KeySpec& key) {
  constexpr std::array kLongerUnits = {"second", "minute", "hour", "day"};
  const auto is_typed = [&](std::string_view unit) { return typed.find(unit) != std::string_view::npos; };
  if (!key.name.ends_with(".ms") || std::ranges::none_of(kLongerUnits, is_typed)) return "";
  return " (in milliseconds, unless you give a unit, as in 168h)";
}

}  // namespace

Result<std::shared_ptr<const Catalogue>> Catalogue::make(const std::vector<CustomKey>& custom_keys,
                                                         Strictness strictness) {
  auto catalogue = std::make_shared<Catalogue>();
  catalogue->custom_keys_ = custom_keys;
  catalogue->strictness_ = std::move(strictness);
  for (const KeySpec& key : builtin_keys()) {
    if (const Result<void> added = catalogue->add(key); !added) return added.error().at(key.name);
  }
  for (const CustomKey& key : custom_keys) {
    if (const Result<void> added = catalogue->add(key.spec()); !added) {
      return added.error().at("custom key " + quote(key.spec().name));
    }
  }
  for (Entry& entry : catalogue->entries_) entry.stand_in = catalogue->find(entry.key->falls_back_to);
  return catalogue;
}

std::shared_ptr<const Catalogue> Catalogue::for_releases(
    const std::optional<ClusterReleases>& releases) const {
  auto catalogue = std::make_shared<Catalogue>(*this);
  catalogue->releases_ = releases;
  const ClusterReleases known = releases.value_or(ClusterReleases());
  for (Entry& entry : catalogue->entries_) {
    const KeySpec* oldest = key_in(*entry.key, known.oldest.range.last);
    entry.default_value = *parse_value(*entry.key, (oldest != nullptr ? oldest : entry.key)->default_value);
    entry.in_use = key_in(*entry.key, known.newest.range.last) != nullptr;
  }
  return catalogue;
}

Result<Value> Catalogue::parse(std::size_t index, std::string_view text) const {
  const KeySpec& spec = key(index);
  Result<Value> today = parse_value(spec, text);
  if (!releases_ || spec.since.empty()) return today;
  const KafkaRelease oldest = releases_->oldest.range.last;
  const bool never_differed =
      spec.history.empty() && spec.check.syntax != Syntax::kVersion && oldest >= kKafka09;
  if (never_differed || (today && oldest == KafkaRelease())) return today;

  if (!today) {
    // It takes evidence that every broker may be old enough.
    const std::optional<Value> then = load_in(spec, text, releases_->newest.range.first);
    return then ? Result<Value>(*then) : today;
  }
  if (key_in(spec, oldest) == nullptr) return today;
  if (std::optional<Value> then = load_in(spec, text, oldest)) return std::move(*then);
  return Error(ErrorCode::kInvalidArgument,
               fmt::format("{} is not a valid value in Kafka {}, which {} runs", quote(text),
                           releases_->oldest.range.to_string(), releases_->oldest.holder),
               "use " + accepted_values(*key_in(spec, oldest)));
}

Result<void> Catalogue::add(const KeySpec& key) {
  if (!is_topic_name(key.name)) {
    return Error(ErrorCode::kInvalidArgument, "the name is malformed",
                 "use ASCII letters, digits, '.', '_' and '-'");
  }
  if (find(key.name) || find_synonym(key.name)) {
    return Error(ErrorCode::kInvalidArgument, "the name is taken", "give it a prefix of your own");
  }
  const bool real_bounds = key.check.real_min != Check().real_min || key.check.real_max != Check().real_max;
  const bool whole_bounds = key.check.min != Check().min || key.check.max != Check().max;
  if (key.since.empty() && key.type != ValueType::kDouble && real_bounds && !whole_bounds) {
    return Error(ErrorCode::kInvalidArgument, "its bounds are fractional, but its type is not",
                 "give whole numbers to between()");
  }
  Result<Value> value = parse_value(key, key.default_value);
  if (!value) return value.error().at("its default");

  by_name_.emplace(key.name, entries_.size());
  for (const BrokerSynonym& synonym : key.synonyms) by_synonym_.emplace(synonym.name, entries_.size());
  entries_.push_back({.key = &key, .default_value = std::move(*value)});
  return {};
}

std::optional<std::size_t> Catalogue::find(std::string_view name) const noexcept {
  return look_up(by_name_, name);
}

std::optional<std::size_t> Catalogue::find_synonym(std::string_view broker_name) const noexcept {
  return look_up(by_synonym_, broker_name);
}

std::optional<std::size_t> Catalogue::find_custom(const KeySpec& spec) const noexcept {
  for (std::size_t index = keys::kCount; index < size(); ++index) {
    if (&key(index) == &spec) return index;
  }
  const std::optional<std::size_t> namesake = find(spec.name);
  return namesake && key(*namesake).type == spec.type ? namesake : std::nullopt;
}

std::optional<std::string> Catalogue::suggestion(std::string_view name) const {
  if (name.size() > 100) return std::nullopt;
  const std::string typed = to_lower(name);
  if (typed == "num.partitions" || typed == "partitions")
    return "give the number to `topicconf topics` as --partitions, or in a file beside the config";
  if (typed.ends_with("replication.factor") || typed == "replication-factor" || typed == "replicas")
    return "give the number to `topicconf topics --create` as --replication-factor, or in a file beside the "
           "config";
  const auto named = [&](std::size_t index) {
    return fmt::format("{}{}", key(index).name, unit_warning(typed, key(index)));
  };
  if (const std::optional<std::size_t> index = find_synonym(name))
    return "that is a broker setting, and the topic key is " + named(*index);
  if (const std::optional<std::size_t> index = find_synonym("log." + std::string(name)))
    return fmt::format("did you mean {}?", named(*index));

  std::vector<std::string_view> known;
  for (const auto* names : {&by_name_, &by_synonym_}) {
    for (const auto& [one, index] : *names) known.push_back(one);
  }
  const std::optional<std::string_view> meant = find_closest(typed, known);
  if (!meant) return std::nullopt;
  return fmt::format("did you mean {}?",
                     named((by_name_.contains(*meant) ? by_name_ : by_synonym_).at(*meant)));
}

}  // namespace topicconf::model
