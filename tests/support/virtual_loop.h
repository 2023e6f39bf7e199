// A loop whose time passes only when nothing else can happen, and whose chance comes from a seed.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <random>
#include <stdexcept>
#include <utility>

#include "async/loop.h"

namespace topicconf::testing {

class VirtualLoop final : public async::Loop {
 public:
  explicit VirtualLoop(std::uint64_t seed = 1) : random_(seed) {}

  void post(std::function<void()> callback) override { post_at(now_, std::move(callback)); }
  /// Callbacks of the same instant run in the order of their posting.
  void post_at(async::Instant when, std::function<void()> callback) {
    queue_.emplace(std::max(when, now_), std::move(callback));
  }

  async::Timer after(async::Duration delay, std::function<void()> callback) override {
    auto held = std::make_shared<std::function<void()>>(std::move(callback));
    if (delay >= async::kForever) return held;
    post_at(now_ + delay, [weak = std::weak_ptr(held)] {
      if (const auto live = weak.lock()) (*live)();
    });
    return held;
  }

  void run_one() override {
    if (queue_.empty()) throw std::logic_error("everything waits for ever");
    auto next = queue_.extract(queue_.begin());
    now_ = next.key();
    next.mapped()();
  }

  void run_for(async::Duration time) {
    run_until([] { return false; }, time);
  }

  /// False if `limit` passed first.
  bool run_until(const std::function<bool()>& condition, async::Duration limit) {
    const async::Instant end = now_ + limit;
    while (!condition()) {
      if (queue_.empty() || queue_.begin()->first > end) {
        now_ = end;
        return false;
      }
      run_one();
    }
    return true;
  }

  [[nodiscard]] async::Instant now() const override { return now_; }
  std::uint64_t random() override { return random_(); }

 private:
  async::Instant now_{std::chrono::hours(1)};
  std::multimap<async::Instant, std::function<void()>> queue_;
  std::mt19937_64 random_;
};

}  // namespace topicconf::testing
