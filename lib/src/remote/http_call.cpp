#include "remote/http_call.h"

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <fmt/core.h>

#include <topicconf/ensemble.h>

namespace topicconf::remote {
namespace {

namespace http = boost::beast::http;
using Clock = std::chrono::steady_clock;

constexpr std::string_view kScheme = "http://";
constexpr std::size_t kLargestBody = std::size_t{256} << 20U;
constexpr int kPollMs = 200;

Result<Endpoint> parse_url(std::string_view url) {
  url.remove_prefix(kScheme.size());
  return Endpoint::parse(url.ends_with('/') ? url.substr(0, url.size() - 1) : url, 80);
}

class Connection {
 public:
  explicit Connection(std::chrono::milliseconds timeout)
      : timeout_{timeout.count() / 1000, timeout.count() % 1000 * 1000} {}
  ~Connection() { close(fd_); }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  /// Returns why it failed, or nothing.
  std::string open(const std::string& address) {
    if (!address.starts_with(kScheme)) {
      sockaddr_un local{.sun_family = AF_UNIX};
      address.copy(local.sun_path, sizeof local.sun_path - 1);
      return connect(reinterpret_cast<const sockaddr*>(&local), sizeof local);
    }
    const Endpoint endpoint = *parse_url(address);
    const addrinfo hints{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int error =
            getaddrinfo(endpoint.host.c_str(), std::to_string(endpoint.port).c_str(), &hints, &found))
      return gai_strerror(error);
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
    std::string failure = "it has no address";
    for (const addrinfo* at = found; at != nullptr && !failure.empty(); at = at->ai_next)
      failure = connect(at->ai_addr, at->ai_addrlen);
    return failure;
  }

  [[nodiscard]] bool send(std::string_view bytes) const {
    return ::send(fd_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
  }

  /// Waits a moment for more. False at the end of input.
  bool receive(std::string& input) const {
    pollfd readable{.fd = fd_, .events = POLLIN};
    if (poll(&readable, 1, kPollMs) <= 0) return true;
    std::array<char, 65536> block{};
    const ssize_t size = recv(fd_, block.data(), block.size(), 0);
    if (size > 0) input.append(block.data(), static_cast<std::size_t>(size));
    return size > 0;
  }

 private:
  std::string connect(const sockaddr* address, socklen_t size) {
    if (fd_ >= 0) close(fd_);
    fd_ = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(fd_, SOL_SOCKET, SO_SNDTIMEO, &timeout_, sizeof timeout_);  // It bounds connect too.
    return ::connect(fd_, address, size) == 0
               ? ""
               : std::generic_category().message(errno == EINPROGRESS ? ETIMEDOUT : errno);
  }

  timeval timeout_;
  int fd_ = -1;
};

}  // namespace

Result<void> check_address(const std::string& address) {
  if (address.starts_with(kScheme)) {
    const Result<Endpoint> endpoint = parse_url(address);
    return endpoint ? Result<void>() : endpoint.error();
  }
  if (!address.empty() && address.find("://") == std::string::npos &&
      address.size() < sizeof sockaddr_un::sun_path)
    return {};
  return Error(ErrorCode::kInvalidArgument, fmt::format("'{}' is no address of an agent", address),
               "give the path of its socket, or http://HOST:PORT");
}

Result<HttpResult> http_get(const RemoteOptions& options, const std::string& target,
                            const std::string& headers, const BodyReader& reader) {
  const auto failed = [&](std::string_view cause) {
    return Error(ErrorCode::kUnavailable,
                 fmt::format("cannot reach the agent at {}: {}", options.address, cause),
                 "check that topicconfd is running, and its --socket or --listen");
  };
  const Clock::time_point deadline =
      Clock::now() + std::min<std::chrono::milliseconds>(options.timeout, std::chrono::years(1));
  Connection connection(options.timeout);
  if (const std::string failure = connection.open(options.address); !failure.empty()) return failed(failure);
  const std::string host =
      options.address.starts_with(kScheme) ? parse_url(options.address)->to_string() : "localhost";
  const std::string token =
      options.token.empty() ? "" : fmt::format("Authorization: Bearer {}\r\n", options.token);
  if (!connection.send(fmt::format("GET {} HTTP/1.1\r\nHost: {}\r\nConnection: close\r\n{}{}\r\n", target,
                                   host, token, headers))) {
    return failed("the connection broke");
  }

  http::response_parser<http::string_body> parser;
  parser.eager(true);
  parser.body_limit(boost::none);
  std::string input;
  for (bool reading = true; reading && !parser.is_done();) {
    if (!connection.receive(input)) return failed("the connection closed");
    boost::system::error_code error;
    if (!input.empty()) input.erase(0, parser.put(boost::asio::buffer(input), error));
    if ((error && error != http::error::need_more) || parser.get().body().size() > kLargestBody)
      return failed("its answer is not one of topicconfd's");
    if (reader && parser.is_header_done() && parser.get().result_int() == 200) {
      reading = reader(parser.get().body());
    } else if (!parser.is_done() && Clock::now() > deadline) {
      return failed("it did not answer in time");
    }
  }
  return HttpResult{parser.get().result_int(), std::move(parser.get().body())};
}

}  // namespace topicconf::remote
