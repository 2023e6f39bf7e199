// What a reading means: the rules that keep bad data from ever turning into defaults.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "follow/replica.h"
#include "model/image.h"
#include "model/layer.h"

namespace topicconf::agent {

/// The topic's next image. `previous` may be of a topic that does not exist. `path` is for messages.
model::Image judge_topic(const model::Image& previous, const model::Revision& revision,
                         const follow::Reading& reading, std::string_view path);

/// One of the layers under /config/brokers.
struct BrokerLayer {
  model::Layer values;
  std::vector<std::string> problems;
  bool known = false;  ///< Whether it has ever been read whole.
  bool operator==(const BrokerLayer&) const = default;
};

BrokerLayer judge_layer(const model::Catalogue& catalogue, const BrokerLayer& previous, Source source,
                        const follow::Reading& reading, std::string_view path);

std::shared_ptr<const model::Defaults> make_defaults(const std::shared_ptr<const model::Catalogue>& catalogue,
                                                     const model::Layer& file, const BrokerLayer& cluster,
                                                     const BrokerLayer& broker);

}  // namespace topicconf::agent
