#include <topicconf/report.h>
#include <topicconf/snapshot.h>

#include "model/image.h"

namespace topicconf {
namespace {

EffectiveValue effective_value(const model::Image& image, std::size_t index) {
  const KeySpec& key = image.catalogue().key(index);
  const auto [value, source] = image.look_up(index);
  return {.key = &key, .value = model::to_text(key, *value), .source = source};
}

}  // namespace

Result<TopicSnapshot> TopicSnapshot::of_defaults(const Settings& defaults,
                                                 const std::vector<CustomKey>& custom_keys) {
  const auto catalogue = model::Catalogue::make(custom_keys);
  if (!catalogue) return catalogue.error();
  const Result<model::Layer> file = model::read_host_defaults(**catalogue, defaults);
  if (!file) return file.error().at("defaults");
  return model::layered(
      "", {}, false,
      std::make_shared<const model::Defaults>(*catalogue, *file, model::Layer(), model::Layer()));
}

TopicSnapshot TopicSnapshot::suppose(std::string_view name, const Settings& overrides) const {
  return model::layered(std::string(name), overrides, true, image_->defaults);
}

const std::string& TopicSnapshot::name() const noexcept { return image_->name; }
bool TopicSnapshot::exists() const noexcept { return image_->exists; }
TopicState TopicSnapshot::state() const noexcept { return image_->state; }
std::int32_t TopicSnapshot::version() const noexcept { return image_->version; }

bool TopicSnapshot::defaults_known() const noexcept { return image_->defaults->known; }

bool TopicSnapshot::trusted() const noexcept {
  return exists() && state() != TopicState::kUntrusted && defaults_known() && !stale_;
}

std::vector<std::string> TopicSnapshot::problems() const {
  std::vector<std::string> problems = image_->faults;
  for (std::string& remark : image_->overrides.remarks(image_->catalogue()))
    problems.push_back(std::move(remark));
  if (image_->properties_text) problems.emplace_back(model::kPropertiesRemark);
  problems.insert(problems.end(), image_->defaults->problems.begin(), image_->defaults->problems.end());
  return problems;
}

std::optional<EffectiveValue> TopicSnapshot::find(std::string_view key) const {
  const std::optional<std::size_t> index = image_->catalogue().find(key);
  if (!index) return std::nullopt;
  return effective_value(*image_, *index);
}

std::vector<EffectiveValue> TopicSnapshot::effective() const {
  std::vector<EffectiveValue> values;
  values.reserve(image_->catalogue().size());
  for (std::size_t index = 0; index < image_->catalogue().size(); ++index) {
    if (image_->catalogue().is_in_use(index)) values.push_back(effective_value(*image_, index));
  }
  return values;
}

Settings TopicSnapshot::overrides() const { return image_->overrides.stored(image_->catalogue()); }

std::optional<std::size_t> TopicSnapshot::index_of(const KeySpec& custom) const noexcept {
  return image_->catalogue().find_custom(custom);
}

std::int64_t TopicSnapshot::bits_at(std::size_t index) const noexcept {
  return image_->look_up(index).value->bits;
}

std::string TopicSnapshot::text_at(std::size_t index) const { return effective_value(*image_, index).value; }

TopicReport TopicReport::of(const TopicSnapshot& snapshot, Detail detail) {
  TopicReport report{.topic = snapshot.name(),
                     .state = snapshot.state(),
                     .stale = snapshot.stale(),
                     .defaults_known = snapshot.defaults_known(),
                     .version = snapshot.version(),
                     .problems = snapshot.problems(),
                     .overrides = snapshot.overrides(),
                     .restorable = snapshot.image()->nothing_skipped,
                     .defaults_assumed = detail == Detail::kEffective && snapshot.image()->defaults->assumed};
  if (detail == Detail::kOverrides) return report;
  for (EffectiveValue& effective : snapshot.effective()) {
    report.effective.emplace(effective.key->name, Effective{std::move(effective.value), effective.source});
  }
  return report;
}

}  // namespace topicconf
