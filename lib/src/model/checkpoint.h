#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include <topicconf/cluster.h>
#include <topicconf/status.h>
#include <topicconf/subscription.h>

namespace topicconf::model {

/// What has been seen under /admin/delete_topics.
struct Markers {
  struct Request {
    std::int64_t zxid = 0;  ///< The marker's czxid.
    std::string author{};
    std::string reason{};
    std::optional<Requester> requester{};
    bool consented = false;
  };

  std::int64_t parent_czxid = 0;
  std::uint32_t creates = 0;
  std::uint32_t unseen = 0;  ///< Markers that came and went, and whose topics may have yet to be missed.
  std::map<std::string, Request> requests{};
};

/// What an agent needs to carry on where another left off.
struct Checkpoint {
  ClusterIdentity identity;
  std::optional<Position> position;
  std::shared_ptr<const Markers> markers{};  ///< Null if nothing is known of them.
};

}  // namespace topicconf::model
