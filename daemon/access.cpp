#include "daemon/access.h"

#include <arpa/inet.h>
#include <strings.h>

#include <string>

#include <topicconf/ensemble.h>

#include "daemon/console/assets.h"

namespace topicconf::daemon {
namespace {

/// Takes as long wherever the first difference lies.
bool is_token(std::string_view given, std::string_view token) {
  std::size_t difference = given.size() ^ token.size();
  for (std::size_t i = 0; i < given.size(); ++i)
    difference |= static_cast<unsigned char>(given[i] ^ token[i % token.size()]);
  return difference == 0;
}

}  // namespace

bool is_loopback(std::string_view host) {
  const std::string name(host);
  in_addr v4{};
  in6_addr v6{};
  if (inet_pton(AF_INET, name.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24U == IN_LOOPBACKNET;
  if (inet_pton(AF_INET6, name.c_str(), &v6) == 1) return IN6_IS_ADDR_LOOPBACK(&v6);
  return strcasecmp(name.c_str(), "localhost") == 0;
}

std::optional<Response> check_access(const Request& request, std::string_view token) {
  if (!request.over_tcp) return std::nullopt;
  if (token.empty()) {
    const Result<Endpoint> host = Endpoint::parse(request.header("host"), 80);
    if (host && is_loopback(host->host)) return std::nullopt;
    return error_response(
        403, "the Host header must name localhost or a loopback address; for other names, set --token-file");
  }
  if (request.path == "/healthz" || console_asset(request.path)) return std::nullopt;
  constexpr std::string_view kScheme = "Bearer ";
  const std::string given(request.header("authorization"));
  if (strncasecmp(given.c_str(), kScheme.data(), kScheme.size()) == 0 &&
      is_token(given.substr(kScheme.size()), token)) {
    return std::nullopt;
  }
  Response refusal =
      error_response(401, "this needs the header 'Authorization: Bearer TOKEN', with the agent's token");
  refusal.headers["WWW-Authenticate"] = "Bearer";
  return refusal;
}

}  // namespace topicconf::daemon
