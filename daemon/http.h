// HTTP as the daemon's routes see it, free of any server library.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include <topicconf/result.h>

namespace topicconf::json {
struct Object;
}

namespace topicconf::daemon {

using Fields = std::map<std::string, std::string, std::less<>>;

struct Request {
  std::string method;
  std::string path;  ///< Percent-decoded, like `query`.
  Fields query;
  Fields headers;  ///< By lower-case name.
  bool over_tcp = false;

  /// Fills in `path` and `query`.
  [[nodiscard]] bool set_target(std::string_view target);
  /// Empty if absent.
  [[nodiscard]] std::string_view header(std::string_view name) const;
  [[nodiscard]] std::string_view parameter(std::string_view name) const;
  /// A parameter from `least` to `most`, or `absent`.
  [[nodiscard]] Result<std::uint64_t> number(std::string_view name, std::uint64_t least, std::uint64_t most,
                                             std::uint64_t absent) const;
};

/// A body without end. The server asks for more only when the client has taken the last part, so a slow
/// client makes nothing pile up.
class Stream {
 public:
  virtual ~Stream() = default;

  /// The next part. If it is empty, `wake` will be called, from any thread, when there may be more.
  virtual std::string next(std::function<void()> wake) = 0;
};

struct Response {
  unsigned status = 200;
  std::string content_type = "application/json";
  std::string body;
  Fields headers;
  std::shared_ptr<Stream> stream;  ///< Sent after `body`.
  /// If set, it makes the real response. It may block: the server calls these one at a time, on a thread that
  /// does nothing else.
  std::function<Response()> deferred;
  bool is_slow = false;  ///< Then it takes its turn on a second such thread, and holds up no health check.
};

Response json_response(const json::Object& json);
/// `{"error": message}`
Response error_response(unsigned status, std::string_view message);

using Handler = std::function<Response(const Request&)>;

}  // namespace topicconf::daemon
