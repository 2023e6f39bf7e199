#include "judge/defaults.h"

#include <algorithm>

#include "judge/requests.h"
#include "model/image.h"

namespace topicconf::judge {
namespace {

model::Layer edited(const model::Catalogue& catalogue, model::Layer layer, const DefaultsEdit& edit) {
  if (edit.replace) layer.clear();
  for (const std::string& name : edit.remove) {
    const std::optional<std::size_t> key = catalogue.find_synonym(name);
    if (key &&
        model::read_broker_settings(catalogue, {{name, ""}}, model::Synonyms::kDynamicOnly).ignored.empty())
      layer.erase(*key);
  }
  model::Layer result =
      model::read_broker_settings(catalogue, edit.set, model::Synonyms::kDynamicOnly).values;
  result.merge(layer);
  return result;
}

bool may_touch_topics(const model::Catalogue& catalogue, const DefaultsEdit& edit) {
  const auto is_default = [&](const std::string& name) { return catalogue.find_synonym(name).has_value(); };
  return edit.replace || std::ranges::any_of(edit.remove, is_default) ||
         std::ranges::any_of(edit.set, [&](const auto& setting) { return is_default(setting.first); });
}

using SharedDefaults = std::shared_ptr<const model::Defaults>;

/// `with_omitted` is as in Request.
Result<void> judge_topics(const Policy& policy, const std::vector<model::ImagePtr>& topics,
                          const SharedDefaults& before, const SharedDefaults& after,
                          const SharedDefaults& with_omitted) {
  if (*before == *after) return {};
  const bool omits = *with_omitted != *after;
  for (const model::ImagePtr& image : topics) {
    if (!image->exists || !(omits || policy.guards_data(image->name))) continue;
    const Settings overrides = image->overrides.stored(image->catalogue());
    const auto on = [&](const SharedDefaults& defaults) {
      return model::layered(image->name, overrides, true, defaults);
    };
    const Request request{on(before), on(after), omits ? std::optional(on(with_omitted)) : std::nullopt,
                          true};
    if (Result<void> allowed = judge_alter(policy, request); !allowed) return allowed;
  }
  return {};
}

}  // namespace

Result<void> check_defaults(const Policy& policy, const DefaultLayers& layers,
                            const std::vector<model::ImagePtr>& topics, const model::Defaults& now,
                            const DefaultsEdit& edit, bool loaded) {
  const std::shared_ptr<const model::Catalogue> catalogue = now.catalogue;
  if (!may_touch_topics(*catalogue, edit)) return {};
  if (!loaded || !layers.cluster.known || !now.known) {
    if (!policy.guards_data()) return {};
    return Error(ErrorCode::kUnavailable,
                 "topicconf cannot tell whether this deletes data that the policy guards, as it has not read "
                 "the topics or the defaults under /config/brokers",
                 "give it credentials for those znodes, or run `topicconf doctor`");
  }
  DefaultsEdit keeping = edit;
  keeping.replace = false;
  const auto judge = [&](const model::BrokerLayer& own) {
    const auto after = [&](const DefaultsEdit& step) {
      DefaultLayers next{layers.file, layers.cluster, own};
      model::Layer& changed = edit.whole_cluster ? next.cluster.values : next.broker.values;
      if (edit.before) changed = edited(*catalogue, {}, {.set = *edit.before});
      changed = edited(*catalogue, changed, step);
      return model::make_defaults(catalogue, next.file, next.cluster, next.broker);
    };
    return judge_topics(policy, topics, after({}), after(edit), after(keeping));
  };
  Result<void> here = judge(layers.broker);
  if (!here || !edit.whole_cluster || layers.broker.values.empty()) return here;
  // This broker's own layer hides what the others would do.
  return judge({.known = true});
}

}  // namespace topicconf::judge
