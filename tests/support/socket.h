// Blocking sockets, on loopback only.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace topicconf::testing {

class Socket {
 public:
  Socket() = default;
  explicit Socket(int fd) : fd_(fd) {}
  Socket(Socket&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Socket& operator=(Socket other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Socket();

  // Each gives a false socket on failure.
  static Socket connect(std::uint16_t port);
  static Socket connect(const std::string& path);
  /// On a free port. Until `listen`, it refuses connections.
  static Socket bind();
  static Socket bind_datagram(const std::string& path);
  void listen() const;

  explicit operator bool() const { return fd_ >= 0; }
  [[nodiscard]] int fd() const { return fd_; }
  [[nodiscard]] std::uint16_t port() const;
  void send(std::string_view bytes) const;
  /// What has arrived, waiting up to `timeout` for it. Empty at the end of input, too.
  [[nodiscard]] std::string receive(std::chrono::milliseconds timeout) const;
  /// Until the peer closes.
  [[nodiscard]] std::string receive_all() const;

 private:
  int fd_ = -1;
};

/// A port for a server that a test starts. It lies below the range that the kernel hands out, and is locked
/// against the other test programs, so it stays free while that server restarts.
class ReservedPort {
 public:
  ReservedPort();
  [[nodiscard]] std::uint16_t number() const { return number_; }
  [[nodiscard]] std::string address() const { return "127.0.0.1:" + std::to_string(number_); }

 private:
  std::uint16_t number_ = 0;
  Socket lock_;
};

}  // namespace topicconf::testing
