// Who wants to hear of which topic's assignment, and the thread that tells them.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include <topicconf/broker.h>

#include "base/logger.h"

namespace topicconf::broker {

/// One reading of a topic's znode under /brokers/topics.
struct AssignmentRead {
  Result<Assignment> assignment;
  std::int64_t czxid = 0;  ///< Tells a topic from an earlier one of the same name.
};

/// Any thread may call any method. Subscriptions keep it alive, so it must be closed.
class AssignmentSubscribers : public std::enable_shared_from_this<AssignmentSubscribers> {
 public:
  /// `changed` is told of each topic that gains or loses a subscriber, until `close`. It must not block.
  AssignmentSubscribers(std::function<void(const std::string& topic)> changed, Logger log)
      : changed_(std::move(changed)), log_(std::move(log)) {}

  Subscription add(const std::string& topic, AssignmentCallback callback);
  [[nodiscard]] bool wants(const std::string& topic) const;
  /// For each subscriber to whom it is news. It replaces what that one has yet to hear.
  void publish(const std::string& topic, AssignmentRead read);
  /// Waits for a running callback, unless called from it. None runs afterwards.
  void close();

 private:
  struct Subscriber {
    std::shared_ptr<AssignmentCallback> callback;
    std::shared_ptr<const AssignmentRead> newest{};
  };
  using Subscribers = std::multimap<std::string, Subscriber>;

  void cancel(Subscribers::iterator place) noexcept;
  void dispatch();

  const std::function<void(const std::string&)> changed_;
  const Logger log_;
  mutable std::mutex mutex_;
  std::condition_variable progress_;
  Subscribers subscribers_;
  std::deque<const Subscriber*> due_;
  const Subscriber* running_ = nullptr;
  bool closed_ = false;
  std::thread dispatcher_;
  std::thread::id dispatcher_id_;
};

}  // namespace topicconf::broker
