// One SASL login. It only proves who we are: ZooKeeper has no security layer, so that takes TLS.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include <topicconf/credentials.h>

#include "zk/asio/kerberos.h"
#include "zk/handle.h"

namespace topicconf::zk {

class SaslExchange {
 public:
  SaslExchange() = default;
  virtual ~SaslExchange() = default;
  SaslExchange(const SaslExchange&) = delete;
  SaslExchange& operator=(const SaslExchange&) = delete;

  /// The first token to send.
  virtual Result<std::string> start() = 0;
  /// The token that answers the server's. Nothing once both sides have proved themselves.
  virtual Result<std::optional<std::string>> step(const std::string& challenge) = 0;
  /// For when the server says no, or closes the connection.
  [[nodiscard]] virtual Error rejection(const std::string& server) const = 0;

 protected:
  /// For an empty challenge.
  static Error not_taken_up() {
    return refusal(
        "the server did not take up the SASL login",
        "check the credentials, and that the server has a JAAS Server section for this kind of login");
  }
  static Error invalid_challenge(const std::string& detail) {
    return refusal("the server's part of the SASL login is not valid: " + detail,
                   "check that it expects this kind of login");
  }
};

/// Through Cyrus SASL. `login` must outlive it.
std::unique_ptr<SaslExchange> exchange_by_digest_md5(const SaslLogin& login);
/// Through the system's GSS-API.
std::unique_ptr<SaslExchange> exchange_by_kerberos(Ticket ticket);

}  // namespace topicconf::zk
