#include "model/image.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/text.h"
#include "model/releases.h"

namespace topicconf {
namespace model {

Overrides Overrides::parse(const Catalogue& catalogue, const Settings& stored,
                           std::vector<std::string>& faults) {
  return read(catalogue, stored, false, faults);
}

Overrides Overrides::recall(const Catalogue& catalogue, const Settings& stored,
                            std::vector<std::string>& faults) {
  return read(catalogue, stored, true, faults);
}

Overrides Overrides::read(const Catalogue& catalogue, const Settings& stored, bool any_release,
                          std::vector<std::string>& faults) {
  Overrides overrides;
  overrides.values_.reserve(std::min(stored.size(), catalogue.size()));
  Settings verbatim;
  for (const auto& [name, text] : stored) {
    const std::optional<std::size_t> index = catalogue.find(name);
    if (!index || !catalogue.is_in_use(*index)) {
      verbatim.emplace(name, text);
      continue;
    }
    const KeySpec& key = catalogue.key(*index);
    Result<Value> value = catalogue.parse(*index, text);
    for (const KafkaRelease release :
         any_release && !value ? KafkaRelease::all() : std::span<const KafkaRelease>()) {
      if (std::optional<Value> then = load_in(key, text, release)) value = std::move(*then);
    }
    if (!value) {
      if (catalogue.strictness().broker_refusal || (any_release && !key.since.empty())) {
        verbatim.emplace(name, text);
      } else {
        faults.push_back(value.error().at(name).message());
      }
      continue;
    }
    if (!is_normal_spelling(key, *value, text)) verbatim.emplace(name, text);
    overrides.values_.emplace_back(*index, std::move(*value));
  }
  if (!verbatim.empty()) overrides.verbatim_ = share(std::move(verbatim));
  return overrides;
}

const Value* Overrides::find(std::size_t key) const noexcept {
  for (const auto& [index, value] : values_) {
    if (index == key) return &value;
  }
  return nullptr;
}

Settings Overrides::stored(const Catalogue& catalogue) const {
  Settings settings = verbatim_ ? Settings(*verbatim_) : Settings();
  for (const auto& [index, value] : values_) {
    settings.emplace(catalogue.key(index).name, to_text(catalogue.key(index), value));
  }
  return settings;
}

std::vector<std::string> Overrides::remarks(const Catalogue& catalogue) const {
  std::vector<std::string> remarks;
  const std::optional<ClusterReleases>& releases = catalogue.releases();
  for (const auto& [index, value] : values_) {
    // Only what this agent has let pass for the sake of an old broker. The doctor tells the other doubts.
    const KeySpec& key = catalogue.key(index);
    if (!releases || (releases->oldest.range.last >= kKafka09 && (value.text || value.bits >= key.check.min)))
      continue;
    if (const std::optional<Problem> problem = find_release_problem(key, to_text(key, value), *releases))
      remarks.push_back(problem->message());
  }
  if (!verbatim_) return remarks;
  for (const auto& [name, text] : *verbatim_) {
    const std::optional<std::size_t> index = catalogue.find(name);
    if (!index) {
      if (vendor_of_key(name).empty())
        remarks.push_back(fmt::format("the unknown key {} is kept, and has no effect here", quote(name)));
    } else if (!catalogue.is_in_use(*index)) {
      remarks.push_back(
          fmt::format("{} has no effect, as it came in Kafka {}", name, catalogue.key(*index).since));
    } else if (catalogue.key(*index).type == ValueType::kList) {
      const std::vector<std::string_view> items = list_items(text);
      if (std::set(items.begin(), items.end()).size() < items.size()) {
        remarks.push_back(fmt::format("{}: {} repeats an item, which counts once", name, quote(text)));
      }
    }
  }
  return remarks;
}

TopicSnapshot layered(const std::string& topic, const Settings& overrides, bool exists,
                      const std::shared_ptr<const Defaults>& defaults) {
  Image image{.name = topic, .defaults = defaults, .exists = exists};
  image.overrides = Overrides::parse(*defaults->catalogue, overrides, image.faults);
  if (!image.faults.empty()) image.state = TopicState::kInvalid;
  return {std::make_shared<const Image>(std::move(image)), false};
}

bool Overrides::operator==(const Overrides& other) const {
  return values_ == other.values_ &&
         (verbatim_ && other.verbatim_ ? *verbatim_ == *other.verbatim_ : verbatim_ == other.verbatim_);
}

}  // namespace model

detail::TopicImage::Lookup detail::TopicImage::look_up(std::size_t key) const noexcept {
  const auto layered = [this](std::size_t index) -> Lookup {
    if (const model::Value* value = overrides.find(index)) return {value, Source::kTopic};
    return {&defaults->values[index].value, defaults->values[index].source};
  };
  const Lookup own = layered(key);
  const std::optional<std::size_t> stand_in = catalogue().stand_in(key);
  if (!stand_in || *own.value != catalogue().default_value(key)) return own;
  const Lookup other = layered(*stand_in);
  return *other.value == *own.value ? own : other;
}

bool detail::TopicImage::reads_like(const TopicImage& other) const {
  if (exists != other.exists || revision.topic_epoch != other.revision.topic_epoch || state != other.state ||
      faults != other.faults || properties_text != other.properties_text || overrides != other.overrides ||
      defaults->known != other.defaults->known) {
    return false;
  }
  for (std::size_t key = 0; defaults != other.defaults && key < catalogue().size(); ++key) {
    const Lookup ours = look_up(key);
    const Lookup theirs = other.look_up(key);
    if (*ours.value != *theirs.value || ours.source != theirs.source) return false;
  }
  return true;
}

}  // namespace topicconf
