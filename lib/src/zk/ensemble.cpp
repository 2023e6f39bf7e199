#include <arpa/inet.h>

#include <algorithm>

#include <fmt/core.h>

#include <topicconf/ensemble.h>

#include "base/text.h"
#include "zk/protocol.h"

namespace topicconf {
namespace {

constexpr std::uint16_t kZooKeeperPort = 2181;

bool is_host(std::string_view host, std::string_view punctuation) {
  return !host.empty() && std::ranges::all_of(to_lower(host), [&](char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || punctuation.find(c) != std::string_view::npos;
  });
}

bool is_ipv6(std::string_view host) {
  in6_addr address{};
  return inet_pton(AF_INET6, std::string(host.substr(0, host.find('%'))).c_str(), &address) == 1;
}

}  // namespace

Result<Endpoint> Endpoint::parse(std::string_view text, std::uint16_t default_port) {
  const auto malformed = [&](std::string_view cause) {
    return Error(ErrorCode::kInvalidArgument, fmt::format("{} {}", quote(text), cause),
                 "write HOST:PORT, with an IPv6 address in brackets");
  };
  const std::size_t colon = text.ends_with(']') ? std::string_view::npos : text.rfind(':');
  std::string_view host = text.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  // With no brackets, ZooKeeper's own client takes what follows the last colon for the port.
  if (!is_host(host, bracketed || is_ipv6(host) ? ":.%" : "._-")) return malformed("has no valid host");

  const std::uint16_t port = colon == std::string_view::npos
                                 ? default_port
                                 : to_integer<std::uint16_t>(text.substr(colon + 1)).value_or(0);
  if (port == 0) return malformed("has no port from 1 to 65535");
  return Endpoint{.host = std::string(host), .port = port};
}

std::string Endpoint::to_string() const {
  return host.find_first_of(":%") == std::string::npos ? fmt::format("{}:{}", host, port)
                                                       : fmt::format("[{}]:{}", host, port);
}

Result<Ensemble> Ensemble::parse(std::string_view text) {
  text = trim(text);
  const auto malformed = [&](std::string_view cause) {
    return Error(ErrorCode::kInvalidArgument, fmt::format("the connect string {} {}", quote(text), cause),
                 "write HOST:PORT,HOST:PORT with an optional /chroot at the very end");
  };
  if (text.empty()) return malformed("is empty");
  if (text.find("://") != std::string_view::npos) return malformed("is a URL");

  Ensemble ensemble;
  const std::size_t slash = std::min(text.find('/'), text.size());
  // ZooKeeper's own client passes over an empty item, and an empty port.
  for (std::string_view server : split(text.substr(0, slash), ',')) {
    server = trim(server);
    if (server.empty()) continue;
    if (server.ends_with(':')) server.remove_suffix(1);
    Result<Endpoint> endpoint = Endpoint::parse(server, kZooKeeperPort);
    if (!endpoint) return endpoint.error();
    ensemble.servers.push_back(std::move(*endpoint));
  }

  if (ensemble.servers.empty()) return malformed("has no server");

  const std::string_view chroot = text.substr(slash);
  if (chroot.find(',') != std::string_view::npos)
    return malformed("has a server after its chroot, which Kafka takes for part of the chroot");
  if (chroot.size() > 1) {
    if (!zk::is_valid_path(chroot)) return malformed("has a chroot that is no valid path, or ends in '/'");
    ensemble.chroot = chroot;
  }
  return ensemble;
}

std::string Ensemble::to_string() const {
  std::string text;
  for (const Endpoint& server : servers) text += (text.empty() ? "" : ",") + server.to_string();
  return text + chroot;
}

Result<void> check_session_timeout(std::chrono::milliseconds session_timeout) {
  if (session_timeout < std::chrono::milliseconds(100) || session_timeout > std::chrono::hours(1)) {
    return Error(ErrorCode::kInvalidArgument, "the session timeout is out of range",
                 "give one from 100ms to 1h");
  }
  return {};
}

std::chrono::milliseconds session_timeout_for(std::chrono::milliseconds patience) noexcept {
  using namespace std::chrono_literals;
  return std::clamp<std::chrono::milliseconds>(patience / 5 * 2, 100ms, 30s);
}

}  // namespace topicconf
