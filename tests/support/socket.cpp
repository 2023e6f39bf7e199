#include "support/socket.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <random>

#include "support/wait.h"

namespace topicconf::testing {
namespace {

sockaddr_in loopback(std::uint16_t port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

sockaddr_un local(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

/// `attach` is `connect` or `bind`.
template <class Address>
Socket open(int type, const Address& address, int (*attach)(int, const sockaddr*, socklen_t)) {
  const auto* generic = reinterpret_cast<const sockaddr*>(&address);
  Socket socket(::socket(generic->sa_family, type | SOCK_CLOEXEC, 0));
  const int on = 1;
  setsockopt(socket.fd(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return attach(socket.fd(), generic, sizeof address) == 0 ? std::move(socket) : Socket();
}

}  // namespace

Socket::~Socket() {
  if (fd_ >= 0) close(fd_);
}

Socket Socket::connect(std::uint16_t port) { return open(SOCK_STREAM, loopback(port), ::connect); }
Socket Socket::connect(const std::string& path) { return open(SOCK_STREAM, local(path), ::connect); }
Socket Socket::bind() { return open(SOCK_STREAM, loopback(0), ::bind); }
Socket Socket::bind_datagram(const std::string& path) { return open(SOCK_DGRAM, local(path), ::bind); }
void Socket::listen() const { ::listen(fd_, SOMAXCONN); }

std::uint16_t Socket::port() const {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  getsockname(fd_, reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

void Socket::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(fd_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent <= 0) return;
    bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
}

std::string Socket::receive(std::chrono::milliseconds timeout) const {
  pollfd readable{.fd = fd_, .events = POLLIN};
  if (poll(&readable, 1, static_cast<int>(timeout.count())) <= 0) return {};
  std::string bytes(65536, '\0');
  bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(recv(fd_, bytes.data(), bytes.size(), 0), 0)));
  return bytes;
}

std::string Socket::receive_all() const {
  std::string all;
  for (std::string part; !(part = receive(kPatience)).empty();) all += part;
  return all;
}

ReservedPort::ReservedPort() {
  std::random_device random;
  while (!lock_ || !open(SOCK_STREAM, loopback(number_), ::bind)) {
    number_ = static_cast<std::uint16_t>(10000 + random() % 10000);
    lock_ = open(SOCK_DGRAM, loopback(number_), ::bind);  // The UDP port of the same number is the lock.
  }
}

}  // namespace topicconf::testing
