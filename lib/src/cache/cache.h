// The published configs and their subscribers. Handles and subscriptions share ownership of it, which is why
// they can outlive the agent.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include <topicconf/handle.h>
#include <topicconf/subscription.h>

#include "base/logger.h"
#include "cache/pending_changes.h"
#include "cache/table.h"

namespace topicconf {
namespace cache {

class Cache : public std::enable_shared_from_this<Cache> {
 public:
  Cache(std::shared_ptr<const model::Defaults> defaults, Logger log)
      : table_(std::move(defaults)), log_(std::move(log)) {}

  // For the one writer.

  /// Shows `step.after` to readers, then queues it for subscribers if they could tell the difference.
  void publish(const Step& step);
  /// Publishes every topic again over new defaults.
  void publish_defaults(const std::shared_ptr<const model::Defaults>& defaults, bool initial);
  /// `witness` is told of each topic that is published, before `publish` returns.
  void set_witness(std::function<void(const std::string& topic)> witness) { witness_ = std::move(witness); }
  void set_stale(bool stale) noexcept { stale_ = stale; }
  /// Waits for a running callback, unless called from it. No callback runs afterwards.
  void close();

  // For any thread.

  [[nodiscard]] Table& table() noexcept { return table_; }
  [[nodiscard]] bool stale() const noexcept { return stale_; }
  [[nodiscard]] std::uint64_t subscriber_failures() const noexcept { return failures_; }
  /// Waits until the subscribers have heard all that was published. From a callback, it returns at once.
  void drain();
  /// The same, for no longer than `limit`. True if they have.
  bool drain(std::chrono::milliseconds limit);
  TopicHandle handle(std::string_view topic);
  /// To one topic if `slot` is set, else to all.
  Subscription subscribe(std::shared_ptr<detail::Slot> slot, ChangeCallback callback, Replay replay);

 private:
  struct Subscriber;
  using Subscribers = std::multimap<std::string, std::shared_ptr<Subscriber>, std::less<>>;

  void queue(const std::shared_ptr<Subscriber>& subscriber, const Step& step);
  void cancel(Subscribers::iterator place) noexcept;
  void dispatch();
  void call_next(std::unique_lock<std::mutex>& lock);

  Table table_;
  Logger log_;
  std::function<void(const std::string&)> witness_;
  std::atomic<bool> stale_{true};
  std::atomic<std::uint64_t> failures_{0};

  std::mutex mutex_;
  std::condition_variable work_;
  std::condition_variable call_ended_;
  Subscribers subscribers_;  ///< By topic; those of all topics are under the empty name.
  std::deque<std::shared_ptr<Subscriber>> ready_;
  const Subscriber* running_ = nullptr;
  bool closed_ = false;
  std::thread dispatcher_;  ///< Started by the first subscription.
  std::thread::id dispatcher_id_;
};

}  // namespace cache

/// A hold on one topic's cell, shared by the copies of a handle.
class detail::Slot {
 public:
  Slot(std::shared_ptr<cache::Cache> cache, std::string_view topic)
      : cache_(std::move(cache)), cell_(cache_->table().attach(topic)) {}
  ~Slot() { cache_->table().detach(cell_); }
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;

  [[nodiscard]] cache::Cache& cache() const noexcept { return *cache_; }
  [[nodiscard]] const cache::HandleCell& cell() const noexcept { return cell_; }
  [[nodiscard]] model::ImagePtr image() const noexcept { return cache_->table().read(cell_); }

 private:
  std::shared_ptr<cache::Cache> cache_;
  cache::HandleCell& cell_;
};

}  // namespace topicconf
