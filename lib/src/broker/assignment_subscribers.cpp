#include "broker/assignment_subscribers.h"

#include <algorithm>

#include "base/guard.h"
#include "base/thread.h"

namespace topicconf::broker {
namespace {

bool says_the_same(const AssignmentRead& one, const AssignmentRead& other) {
  if (one.czxid != other.czxid || one.assignment.has_value() != other.assignment.has_value()) return false;
  return one.assignment ? *one.assignment == *other.assignment
                        : one.assignment.error().cause() == other.assignment.error().cause();
}

}  // namespace

Subscription AssignmentSubscribers::add(const std::string& topic, AssignmentCallback callback) {
  std::unique_lock lock(mutex_);
  if (closed_) return {};
  if (!dispatcher_.joinable()) {
    dispatcher_ = start_thread("topicconf-parts", [self = shared_from_this()] { self->dispatch(); });
    dispatcher_id_ = dispatcher_.get_id();
  }
  changed_(topic);
  const auto place =
      subscribers_.emplace(topic, Subscriber{std::make_shared<AssignmentCallback>(std::move(callback))});
  lock.unlock();
  return Subscription(std::shared_ptr<void>(
      &place->second, [self = shared_from_this(), place](void* /*unused*/) { self->cancel(place); }));
}

bool AssignmentSubscribers::wants(const std::string& topic) const {
  const std::lock_guard lock(mutex_);
  return subscribers_.contains(topic);
}

void AssignmentSubscribers::publish(const std::string& topic, AssignmentRead read) {
  const auto shared = std::make_shared<const AssignmentRead>(std::move(read));
  const std::lock_guard lock(mutex_);
  for (auto [at, end] = subscribers_.equal_range(topic); at != end; ++at) {
    Subscriber& subscriber = at->second;
    if (subscriber.newest && says_the_same(*subscriber.newest, *shared)) continue;
    if (!subscriber.newest || std::ranges::find(due_, &subscriber) == due_.end()) due_.push_back(&subscriber);
    subscriber.newest = shared;
  }
  progress_.notify_all();
}

void AssignmentSubscribers::cancel(Subscribers::iterator place) noexcept {
  Subscribers::node_type
      ended;  // Before the lock, so that what the callback captured is destroyed without it.
  std::unique_lock lock(mutex_);
  ended = subscribers_.extract(place);
  std::erase(due_, &ended.mapped());
  // If this fails, all that is left behind is one watch.
  if (!closed_) std::ignore = try_to([&] { changed_(ended.key()); });
  if (std::this_thread::get_id() != dispatcher_id_)
    progress_.wait(lock, [&] { return running_ != &ended.mapped(); });
}

void AssignmentSubscribers::close() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
  }
  progress_.notify_all();
  if (dispatcher_.joinable())
    std::this_thread::get_id() == dispatcher_id_ ? dispatcher_.detach() : dispatcher_.join();
}

void AssignmentSubscribers::dispatch() {
  std::unique_lock lock(mutex_);
  for (;;) {
    progress_.wait(lock, [this] { return closed_ || !due_.empty(); });
    if (closed_) return;
    running_ = due_.front();
    due_.pop_front();
    try {
      const Subscriber copy = *running_;
      lock.unlock();
      (*copy.callback)(copy.newest->assignment);
    } catch (...) {
      log_.error("a subscriber failed: {}", describe(std::current_exception()));
    }
    lock.lock();
    running_ = nullptr;
    progress_.notify_all();
  }
}

}  // namespace topicconf::broker
