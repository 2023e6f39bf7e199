// ZooKeeper connect strings.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/result.h>

namespace topicconf {

struct Endpoint {
  std::string host;  ///< A name or a numeric address; an IPv6 address has no brackets here.
  std::uint16_t port = 0;

  /// Reads `host:port` or `[v6]:port`. Without a port it takes `default_port`, unless that is 0.
  static Result<Endpoint> parse(std::string_view text, std::uint16_t default_port = 0);
  [[nodiscard]] std::string to_string() const;
  bool operator==(const Endpoint&) const = default;
};

struct Ensemble {
  std::vector<Endpoint> servers;
  std::string chroot;  ///< Empty, or a path such as `/kafka`.

  /// Reads `host[:port],host[:port][/chroot]`, as in Kafka's `zookeeper.connect`. Looks no name up.
  static Result<Ensemble> parse(std::string_view text);
  [[nodiscard]] std::string to_string() const;
};

/// The session timeout for a client that must have its answer within `patience`. A server that accepts a
/// connection and stays silent costs two thirds of a session timeout; this leaves time to get past two of
/// them.
std::chrono::milliseconds session_timeout_for(std::chrono::milliseconds patience) noexcept;
/// Fails unless it is from 100 ms to one hour.
Result<void> check_session_timeout(std::chrono::milliseconds session_timeout);

}  // namespace topicconf
