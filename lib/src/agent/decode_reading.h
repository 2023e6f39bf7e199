// What a reading means: the rules that keep bad data from ever turning into defaults.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "follow/mirror.h"
#include "model/image.h"
#include "model/layer.h"

namespace topicconf::agent {

/// The topic's next image. `previous` may be of a topic that does not exist. `chroot` is for messages.
model::Image next_image(const model::Image& previous, const model::Revision& revision,
                        const follow::ConfigRead& reading, std::string_view chroot);

/// Whether the topic has no overrides, and nobody is known to have removed any: its config is blank, or is as
/// Kafka first made it. So if its logs have overrides, they know better.
bool is_bare(const model::Image& image);
/// Whether taking the topic from the one set of overrides to the other may delete records.
bool keeps_less(const model::Image& topic, const Settings& before, const Settings& after);

/// What only Judging::for_kafka objects to. Empty if there is nothing.
std::string fault_for_kafka(const model::Catalogue& catalogue, const Settings& overrides);

model::BrokerLayer next_layer(const model::Catalogue& catalogue, const model::BrokerLayer& previous,
                              Source source, const follow::ConfigRead& reading, std::string_view path);

}  // namespace topicconf::agent
