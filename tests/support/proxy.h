// Stands between a client and ZooKeeper, to break the link in chosen ways and to count requests.
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "support/socket.h"

namespace topicconf::testing {

class Proxy {
 public:
  enum class Mode {
    kOpen,
    kCut,     ///< Closes every connection, old and new.
    kSilent,  ///< Accepts, and passes nothing on.
  };
  /// ZooKeeper's request types.
  enum Opcode {
    kCreate = 1,
    kExists = 3,
    kGetData = 4,
    kGetChildren = 12,
    kMulti = 14,
    kMultiRead = 22,
    kSetWatches = 101,
    kPing = 11
  };

  /// Closes the connection around the next request of some kind.
  struct Trap {
    std::optional<Opcode> opcode;  ///< Any, if absent.
    int skip = 0;                  ///< How many such requests to let through first.
    /// How much of the request reaches the server. If all does, the cut comes in place of its reply.
    std::size_t bytes = std::string::npos;
    bool hold = false;  ///< Keep the request back until `release`, as a slow network would.
    Mode then = Mode::kOpen;
  };

  explicit Proxy(std::uint16_t server_port);

  [[nodiscard]] std::string address() const { return "127.0.0.1:" + std::to_string(listener_.port()); }
  void set(Mode mode);
  /// Cuts the link, and makes the server end the newest session that came through.
  void cut_and_expire();

  /// From now on it answers such requests itself, with an error.
  void refuse(Opcode opcode);
  void arm(const Trap& trap);
  [[nodiscard]] bool sprung() const;
  /// Delivers the held request on its old connection.
  void release();

  [[nodiscard]] int count(Opcode opcode) const;
  /// Requests whose path begins with `prefix`.
  [[nodiscard]] int count(Opcode opcode, const std::string& prefix) const;
  /// All but pings.
  [[nodiscard]] int requests() const;
  /// In both directions.
  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] std::size_t largest_reply() const;
  void reset_counts();

 private:
  struct Link {
    Socket client;
    Socket server;
    std::string from_client;
    std::string from_server;
    bool greeted = false;
    bool welcomed = false;
    std::optional<std::string> doomed_xid;
  };

  void run(const std::stop_token& stop);
  bool pass_requests(Link& link);
  bool pass_replies(Link& link);
  bool pass_request(Link& link, const std::string& frame);

  std::uint16_t server_port_;
  Socket listener_ = Socket::bind();
  mutable std::mutex mutex_;
  Mode mode_ = Mode::kOpen;
  std::list<Link> links_;
  std::string welcome_;  ///< The server's last answer to a handshake: it holds the session's id and password.
  std::optional<Opcode> refused_;
  std::optional<Trap> trap_;
  bool sprung_ = false;
  Socket held_socket_;
  std::string held_;
  std::map<std::pair<int, std::string>, int> counts_;
  std::size_t bytes_ = 0;
  std::size_t largest_reply_ = 0;
  std::jthread thread_;
};

}  // namespace topicconf::testing
