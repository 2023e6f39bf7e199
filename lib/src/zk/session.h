// The narrow seam between our logic and a ZooKeeper: both real clients are behind it, and so is the tests'
// fake. Everything here happens on the loop's thread.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include <topicconf/result.h>

#include "zk/protocol.h"

namespace topicconf::zk {

enum class Happening { kCameOrWent, kSet };

/// Called in the order in which things came off the wire, and never from within a call to the Session.
class SessionListener {
 public:
  virtual ~SessionListener() = default;

  /// `timeout` is the session timeout that the server granted.
  virtual void on_connected(std::chrono::milliseconds timeout, Abilities abilities) = 0;
  virtual void on_disconnected() = 0;
  /// The session expired, or could not begin. Nothing follows.
  virtual void on_ended(std::string reason) = 0;
  /// As `on_ended`, for a cause that trying again at once will not cure, such as a wrong password.
  virtual void on_refused(const Error& refusal) { on_ended(refusal.message()); }
  /// The session goes on trying to reconnect, and this is why it has not.
  virtual void on_turned_away(const Error& /*refusal*/) {}
  virtual void on_reply(std::uint64_t id, Reply reply) = 0;
  virtual void on_watch(std::string path) = 0;
  /// From a watch on a subtree.
  virtual void on_subtree(std::string path, Happening what) = 0;
};

/// One session, which reconnects by itself until it ends. Once destroyed it calls its listener no more, not
/// even for requests that are still unanswered.
class Session {
 public:
  virtual ~Session() = default;

  /// Only after the first `on_connected`. Every path in `request` must be valid.
  virtual void send(std::uint64_t id, const Request& request) = 0;
};

/// Starts sessions, and outlives them.
class Dialer {
 public:
  virtual ~Dialer() = default;

  virtual std::unique_ptr<Session> dial(SessionListener& listener) = 0;
  /// Whether it could give sessions that are quicker at reading many znodes, and has not been told to.
  [[nodiscard]] virtual bool has_quicker() const { return false; }
  /// From the next session on.
  virtual void take_quicker() {}
};

}  // namespace topicconf::zk
