#include "daemon/service_manager.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstddef>

#include <topicconf/text.h>

#include "base/text.h"
#include "common/connection.h"

namespace topicconf::daemon {

ServiceManager::ServiceManager() : socket_(common::environment("NOTIFY_SOCKET")) {
  if (socket_.starts_with('@')) socket_.front() = '\0';  // An abstract address.
  const std::string watched = common::environment("WATCHDOG_PID");
  const auto time = to_integer<std::int64_t>(common::environment("WATCHDOG_USEC")).value_or(0);
  if (time > 0 && (watched.empty() || watched == std::to_string(getpid())))
    watchdog_ = std::chrono::ceil<std::chrono::milliseconds>(std::chrono::microseconds(time));
}

void ServiceManager::notify(std::string_view message) const {
  if (!listens()) return;
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t length =
      offsetof(sockaddr_un, sun_path) + socket_.copy(address.sun_path, sizeof address.sun_path);
  const int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (sender < 0) return;
  sendto(sender, message.data(), message.size(), MSG_NOSIGNAL, reinterpret_cast<const sockaddr*>(&address),
         static_cast<socklen_t>(length));
  close(sender);
}

void ServiceManager::show(std::string_view status) const {
  constexpr std::size_t kLongestStatus = 500;  // Escaped, it still fits the 4,096 bytes that systemd reads.
  notify("STATUS=" + printable(status.substr(0, kLongestStatus)));
}

}  // namespace topicconf::daemon
