#include "zk/connect.h"

#include "zk/dialer.h"

namespace topicconf::zk {

Result<void> check_session(std::chrono::milliseconds session_timeout, std::string_view digest) {
  if (session_timeout < std::chrono::milliseconds(100) || session_timeout > std::chrono::hours(1)) {
    return Error(ErrorCode::kInvalidArgument, "the session timeout is out of range",
                 "give one from 100ms to 1h");
  }
  const std::size_t colon = digest.find(':');
  if (!digest.empty() && (colon == 0 || colon == std::string_view::npos)) {
    return Error(ErrorCode::kInvalidArgument, "the digest credentials are malformed",
                 "write them as user:password");
  }
  return {};
}

std::unique_ptr<Client> connect(async::Loop& loop, const Ensemble& ensemble,
                                std::chrono::milliseconds session_timeout, const std::string& digest) {
  return std::make_unique<Client>(
      loop,
      make_dialer(loop, {.servers = ensemble.servers, .session_timeout = session_timeout, .digest = digest}),
      ensemble, session_timeout);
}

}  // namespace topicconf::zk
