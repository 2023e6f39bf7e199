// What the brokers are known to run, and the defaults that each lays under a topic's overrides.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <topicconf/cluster_info.h>

#include "judge/deletion.h"
#include "judge/hazards.h"
#include "model/layer.h"

namespace topicconf::judge {

struct KnownBrokers {
  /// One set of defaults, and who runs it.
  struct Variant {
    std::shared_ptr<const model::Defaults> defaults;
    std::vector<std::string> holders;
    std::vector<BrokerId> brokers;  ///< Those of the holders that have an id.
  };

  /// Brokers that all run `defaults`.
  static KnownBrokers alike(ClusterInfo info, const std::shared_ptr<const model::Defaults>& defaults) {
    return {std::move(info), {{defaults, {}, {}}}, defaults};
  }

  [[nodiscard]] const model::Catalogue& catalogue() const { return *defaults->catalogue; }
  [[nodiscard]] BrokerFacts facts() const { return {info.releases, info.tiered_storage()}; }

  ClusterInfo info;
  std::vector<Variant> variants;  ///< Never empty.
  /// Those of the first variant, which is the caller's own if it has any. A layer that cannot be read is left
  /// out, and named in their `problems`.
  std::shared_ptr<const model::Defaults> defaults;
};

/// Those under /config/brokers, by broker; the cluster's has none.
using BrokerLayers = std::map<std::optional<BrokerId>, model::BrokerLayer>;

/// The one answer to "whose defaults?". `file` and `own` are the caller's defaults and broker.
KnownBrokers sort_by_defaults(ClusterInfo info, const std::shared_ptr<const model::Catalogue>& catalogue,
                              const model::Layer& file, std::optional<BrokerId> own,
                              const BrokerLayers& layers);

/// The values that the brokers give `key` where a topic does not, as far as they are known or assumed.
std::set<std::string> defaults_of(const KnownBrokers& brokers, const std::string& key);

/// Those that the broker runs, or else the best guess.
std::shared_ptr<const model::Defaults> defaults_on(const KnownBrokers& brokers, std::optional<BrokerId> id);

/// `brokers` must outlive the result.
ConfigOn config_on(const KnownBrokers& brokers, const std::string& topic, const Settings& overrides);

}  // namespace topicconf::judge
