// What the follower keeps equal to ZooKeeper. The follower decides what to read and in which order; the
// replica decides what the bytes mean.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include <topicconf/snapshot.h>
#include <topicconf/subscription.h>

#include "model/image.h"

namespace topicconf::follow {

/// One read of a config znode.
struct Reading {
  enum class Found { kData, kMissing, kDenied };

  Found found = Found::kData;
  std::string_view data;
  std::int32_t version = -1;
  bool announced = false;  ///< Whether a change entry followed what was read.
  Origin origin;
};

class Replica {
 public:
  virtual ~Replica() = default;

  /// Nothing if the topic is not known to exist.
  [[nodiscard]] virtual std::optional<model::Revision> revision(std::string_view topic) const = 0;
  virtual void for_each_topic(const std::function<void(std::string_view)>& visit) const = 0;

  virtual void apply_topic(std::string_view topic, const model::Revision& revision,
                           const Reading& reading) = 0;
  virtual void remove_topic(std::string_view topic, const Origin& origin) = 0;
  /// `layer` is kBroker or kCluster.
  virtual void apply_layer(Source layer, std::string_view path, const Reading& reading) = 0;

  virtual void set_in_sync(bool in_sync) = 0;
};

}  // namespace topicconf::follow
