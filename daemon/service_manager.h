// What the daemon tells systemd. Each message is one datagram to $NOTIFY_SOCKET, so no host needs libsystemd.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace topicconf::daemon {

class ServiceManager {
 public:
  ServiceManager();

  [[nodiscard]] bool listens() const { return !socket_.empty(); }
  /// How long it waits for a `WATCHDOG=1`, if it does.
  [[nodiscard]] std::optional<std::chrono::milliseconds> watchdog() const { return watchdog_; }

  /// A message such as `READY=1`. One that cannot be sent is dropped.
  void notify(std::string_view message) const;
  /// Sets the line that `systemctl status` shows.
  void show(std::string_view status) const;

 private:
  std::string socket_;
  std::optional<std::chrono::milliseconds> watchdog_;
};

}  // namespace topicconf::daemon
