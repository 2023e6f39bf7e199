#include "usage/meter.h"

#include "base/guard.h"
#include "base/thread.h"

namespace topicconf::usage {
namespace {

constexpr std::size_t kMostWaiting = 32;
constexpr std::chrono::seconds kStopPatience{1};
/// A slow walk rests for this many times as long as it has worked, after each such stretch.
constexpr int kRestFactor = 4;
constexpr std::chrono::milliseconds kStretch{5};
/// A walk of everything that takes longer than this is not repeated for ten times as long.
constexpr std::chrono::milliseconds kCheapWalk{50};

}  // namespace

void Meter::stop() {
  unless_stopped([this] { stopped_ = true; });
  std::unique_lock lock(mutex_);
  stopping_ = true;
  requests_.clear();
  changed_.notify_all();
  if (!thread_.joinable()) return;
  const bool ended = changed_.wait_for(lock, kStopPatience, [this] { return ended_; });
  lock.unlock();
  ended ? thread_.join() : thread_.detach();
}

void Meter::unless_stopped(const std::function<void()>& call) {
  const std::lock_guard lock(owner_mutex_);
  if (!stopped_) call();
}

LogOwner Meter::owner() {
  LogOwner owner;
  unless_stopped([&] { owner = owner_(); });
  return owner;
}

void Meter::start() {
  const std::lock_guard lock(mutex_);
  if (!stopping_ && !thread_.joinable())
    thread_ = start_thread("topicconf-logs", [self = shared_from_this()] { self->run(); });
}

bool Meter::queue(Request request) {
  start();
  const std::lock_guard lock(mutex_);
  if (requests_.size() >= kMostWaiting) return false;
  requests_.push_back(std::move(request));
  changed_.notify_all();
  return true;
}

void Meter::measure(UsageQuery query, const Done& done) {
  const auto request = [this, query = std::move(query), done] {
    BrokerUsage usage = answer(query);
    unless_stopped([&] { done(std::move(usage)); });
  };
  if (queue(request)) return;
  const LogOwner known = owner();
  done({.agent = known.agent, .broker = known.broker, .problems = {kStillReading}});
}

void Meter::find_replicas(std::set<std::string> topics,
                          const std::function<void(model::HeldReplicas)>& done) {
  const auto request = [this, topics = std::move(topics), done] {
    model::HeldReplicas held = usage::find_replicas(owner(), topics);
    unless_stopped([&] { done(std::move(held)); });
  };
  if (!queue(request)) done({.broker = owner().broker, .problem = kStillReading});
}

bool Meter::work_out(std::function<std::string()> work, const std::function<void(std::string)>& done) {
  return queue([this, work = std::move(work), done] {
    std::string text = work();
    unless_stopped([&] { done(std::move(text)); });
  });
}

bool Meter::work_for_owner(std::function<void()> work) {
  return queue([this, work = std::move(work)] { unless_stopped(work); });
}

void Meter::find_cluster_id(const std::function<void(std::string)>& done) {
  work_out([this] { return read_cluster_id(owner()); }, done);
}

void Meter::run() {
  for (bool running = true; running;) {
    try {
      walk_slowly();
      running = serve_until(Clock::now() + kSampleInterval);
    } catch (...) {
      unless_stopped(
          [this] { log_.error("measuring the logs failed: {}", describe(std::current_exception())); });
      std::unique_lock lock(mutex_);
      running = !changed_.wait_for(lock, std::chrono::seconds(10), [this] { return stopping_; });
    }
  }
  const std::lock_guard lock(mutex_);
  ended_ = true;
  changed_.notify_all();
}

void Meter::walk_slowly() {
  Clock::time_point rested = Clock::now();
  scanner_.scan(owner(), {}, [&] {
    const Clock::duration worked = Clock::now() - rested;
    if (worked < kStretch) return true;
    const bool running = serve_until(Clock::now() + worked * kRestFactor);
    rested = Clock::now();
    return running;
  });
}

bool Meter::serve_until(Clock::time_point end) {
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, end, [this] { return stopping_ || !requests_.empty(); });
    if (stopping_ || requests_.empty()) return !stopping_;
    const Request request = std::move(requests_.front());
    requests_.pop_front();
    lock.unlock();
    request();
  }
}

BrokerUsage Meter::answer(const UsageQuery& query) {
  const bool wants_only_sizes = query.topics.empty() && !query.in_depth;
  const Clock::time_point began = Clock::now();
  if (wants_only_sizes && began < whole_good_until_) return last_whole_;
  BrokerUsage usage = scanner_.scan(owner(), query, [this] {
    const std::lock_guard lock(mutex_);
    return !stopping_;
  });
  if (const Clock::duration took = Clock::now() - began; wants_only_sizes && took > kCheapWalk) {
    last_whole_ = usage;
    whole_good_until_ = Clock::now() + std::min<Clock::duration>(10 * took, std::chrono::minutes(1));
  }
  return usage;
}

}  // namespace topicconf::usage
