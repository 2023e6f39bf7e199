// Who may ask. The Unix socket is guarded by its directory; TCP by these checks.
#pragma once

#include <optional>
#include <string_view>

#include "daemon/http.h"

namespace topicconf::daemon {

/// `localhost`, or a numeric loopback address.
bool is_loopback(std::string_view host);

/// The refusal, if the request may not be served. With a token, everything needs it but /healthz and the
/// console's own files, which ask for it. Without one the daemon listens only on loopback, and the Host
/// header must say so: otherwise a web page could point its own name at 127.0.0.1 and read the answers.
std::optional<Response> check_access(const Request& request, std::string_view token);

}  // namespace topicconf::daemon
