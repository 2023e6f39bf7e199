// /v1/watch: the latest changes, kept once for all clients as server-sent events.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include <topicconf/report.h>

#include "daemon/http.h"

namespace topicconf::daemon {

/// A client holds only its place. One that falls behind what is kept is sent `reset`, and lists the topics
/// again. Any thread may call it, and it must outlive its streams.
class Feed {
 public:
  static constexpr std::size_t kMostBytes = std::size_t{4} << 20U;

  Feed();

  void add(const ChangeReport& change);
  /// Sends a comment, so that idle clients and proxies can tell that the stream is alive.
  void keep_alive();
  /// Resumes after the event `last_id`, if that is not empty.
  std::shared_ptr<Stream> open(std::string_view last_id);

 private:
  class Reader;
  void wake_all();

  const std::string run_;  ///< Prefixes the ids, so that one from before a restart is not mistaken.
  std::mutex mutex_;
  std::deque<std::string> events_;
  std::uint64_t end_ = 0;  ///< The number of the newest event.
  std::size_t bytes_ = 0;
  std::uint64_t beats_ = 0;
  std::map<const Reader*, std::function<void()>> waiting_;
};

}  // namespace topicconf::daemon
