#include "cache/cache.h"

#include <algorithm>
#include <utility>

#include "base/guard.h"
#include "base/thread.h"

namespace topicconf::cache {

struct Cache::Subscriber {
  std::shared_ptr<detail::Slot> slot;        ///< Keeps a topic that does not exist in step with the defaults.
  std::shared_ptr<ChangeCallback> callback;  ///< Null once cancelled.
  Replay replay;
  PendingChanges pending;
  bool ready = false;  ///< Whether it is in `ready_`.
};

void Cache::publish(const Step& step) {
  {
    const std::lock_guard lock(
        mutex_);  // A new subscriber sees either the old image and the step, or neither.
    table_.put(step.after);
    if (witness_) witness_(step.after->name);
    for (const std::string_view topic : {std::string_view(step.after->name), std::string_view()}) {
      for (auto [at, end] = subscribers_.equal_range(topic); at != end; ++at) queue(at->second, step);
    }
    if (ready_.empty()) return;
  }
  work_.notify_one();
}

void Cache::publish_defaults(const std::shared_ptr<const model::Defaults>& defaults, bool initial) {
  table_.set_defaults(defaults);
  const auto renew = [&](model::ImagePtr image) {
    auto renewed = std::make_shared<model::Image>(*image);
    renewed->defaults = defaults;
    // The old one goes at once, and leaves its memory to the next.
    publish({.before = std::move(image),
             .after = renewed,
             .origin = {.cause = Cause::kDefaults},
             .initial = initial});
  };
  table_.for_each(renew);
  std::ranges::for_each(table_.awaited(), renew);
}

void Cache::queue(const std::shared_ptr<Subscriber>& subscriber, const Step& step) {
  if (closed_ || (step.initial && subscriber->replay == Replay::kNothing)) return;
  subscriber->pending.add(step);
  if (!subscriber->pending.empty() && !std::exchange(subscriber->ready, true)) ready_.push_back(subscriber);
}

TopicHandle Cache::handle(std::string_view topic) {
  return TopicHandle(std::make_shared<detail::Slot>(shared_from_this(), topic));
}

Subscription Cache::subscribe(std::shared_ptr<detail::Slot> slot, ChangeCallback callback, Replay replay) {
  if (!callback) return {};
  const auto subscriber = std::make_shared<Subscriber>(Subscriber{
      .slot = slot,
      .callback = std::make_shared<ChangeCallback>(std::move(callback)),
      .replay = replay,
      .pending = PendingChanges(slot != nullptr),
  });

  std::unique_lock lock(mutex_);
  if (closed_) return {};
  if (!dispatcher_.joinable()) {
    dispatcher_ = start_thread("topicconf-call", [self = shared_from_this()] { self->dispatch(); });
    dispatcher_id_ = dispatcher_.get_id();
  }
  if (replay == Replay::kCurrentState) {
    for (const model::ImagePtr& image : slot ? std::vector{slot->image()} : table_.all()) {
      queue(subscriber, {.before = table_.absent(image->name), .after = image, .initial = true});
    }
  }
  const auto place = subscribers_.emplace(slot ? slot->image()->name : "", subscriber);
  lock.unlock();
  work_.notify_one();
  return Subscription(std::shared_ptr<void>(
      subscriber.get(), [self = shared_from_this(), place](void* /*unused*/) { self->cancel(place); }));
}

void Cache::cancel(Subscribers::iterator place) noexcept {
  // Declared before the lock, so that what the callback captured is destroyed without it.
  std::shared_ptr<ChangeCallback> callback;
  std::shared_ptr<Subscriber> subscriber;
  std::unique_lock lock(mutex_);
  subscriber = std::move(place->second);
  callback = std::move(subscriber->callback);
  subscribers_.erase(place);
  std::erase(ready_, subscriber);
  call_ended_.notify_all();  // That may have been all that a drain waited for.
  if (std::this_thread::get_id() != dispatcher_id_)
    call_ended_.wait(lock, [&] { return running_ != subscriber.get(); });
}

void Cache::close() {
  stale_ = true;
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    ready_.clear();
  }
  work_.notify_one();
  if (!dispatcher_.joinable()) return;
  if (std::this_thread::get_id() == dispatcher_id_) {
    dispatcher_.detach();
  } else {
    dispatcher_.join();
  }
}

void Cache::drain() {
  std::unique_lock lock(mutex_);
  if (std::this_thread::get_id() == dispatcher_id_) return;
  call_ended_.wait(lock, [this] { return ready_.empty() && running_ == nullptr; });
}

bool Cache::drain(std::chrono::milliseconds limit) {
  std::unique_lock lock(mutex_);
  const auto is_idle = [this] { return ready_.empty() && running_ == nullptr; };
  return is_idle() || (limit.count() > 0 && call_ended_.wait_for(lock, limit, is_idle));
}

void Cache::dispatch() {
  std::unique_lock lock(mutex_);
  for (;;) {
    work_.wait(lock, [this] { return closed_ || !ready_.empty(); });
    if (closed_) return;
    call_next(lock);
  }
}

/// Delivers one change, and sends its subscriber to the back of the line.
void Cache::call_next(std::unique_lock<std::mutex>& lock) {
  const std::shared_ptr<Subscriber> subscriber = std::move(ready_.front());
  ready_.pop_front();
  subscriber->ready = false;
  if (subscriber->pending.empty()) return call_ended_.notify_all();
  running_ = subscriber.get();
  try {
    const Change change = subscriber->pending.take(stale_);
    if (!subscriber->pending.empty()) {
      ready_.push_back(subscriber);
      subscriber->ready = true;
    }
    const std::shared_ptr<ChangeCallback> callback = subscriber->callback;
    lock.unlock();
    (*callback)(change);
  } catch (...) {
    ++failures_;
    log_.error("a subscriber failed: {}", describe(std::current_exception()));
  }
  if (!lock.owns_lock()) lock.lock();
  running_ = nullptr;
  call_ended_.notify_all();
}

}  // namespace topicconf::cache
