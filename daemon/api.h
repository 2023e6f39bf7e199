// The daemon's read-only HTTP routes.
#pragma once

#include <topicconf/agent.h>

#include "daemon/http.h"

namespace topicconf::daemon {

class Api {
 public:
  explicit Api(const Agent& agent) : agent_(agent) {}

  [[nodiscard]] Response handle(const Request& request) const;

 private:
  [[nodiscard]] Response readiness() const;
  [[nodiscard]] Response topics(const Request& request) const;
  [[nodiscard]] Response topic(std::string_view name) const;

  const Agent& agent_;
};

}  // namespace topicconf::daemon
