// What every contender says to the benchmark, on its standard streams. Times are CLOCK_MONOTONIC, in
// nanoseconds. Contender.java speaks the same.
//
//   contender:  ready TIME             It has read every topic.
//   benchmark:  LAST COUNT             Answer once you have seen a value of LAST or more, and COUNT in all.
//   contender:  seen VALUE TIME ...    Each retention.ms that it was handed since the last answer.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <iostream>
#include <mutex>
#include <utility>
#include <vector>

namespace topicconf::bench {

inline std::int64_t monotonic_ns() {
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
}

class Witness {
 public:
  void saw(std::int64_t value) {
    const std::int64_t time = monotonic_ns();
    const std::lock_guard lock(mutex_);
    seen_.emplace_back(value, time);
    highest_ = std::max(highest_, value);
    if (has_enough()) enough_.notify_one();
  }

  /// Says that the contender is ready, and answers until its input ends.
  void serve() {
    std::cout << "ready " << monotonic_ns() << std::endl;
    for (std::pair<std::int64_t, std::size_t> asked; std::cin >> asked.first >> asked.second;) {
      std::unique_lock lock(mutex_);
      std::tie(last_, count_) = asked;
      enough_.wait(lock, [this] { return has_enough(); });
      std::cout << "seen";
      for (const auto& [value, time] : std::exchange(seen_, {})) std::cout << ' ' << value << ' ' << time;
      std::cout << std::endl;
      last_ = INT64_MAX;
    }
  }

 private:
  [[nodiscard]] bool has_enough() const { return highest_ >= last_ && seen_.size() >= count_; }

  std::mutex mutex_;
  std::condition_variable enough_;
  std::vector<std::pair<std::int64_t, std::int64_t>> seen_;
  std::int64_t highest_ = 0;
  std::int64_t last_ = INT64_MAX;
  std::size_t count_ = 0;
};

}  // namespace topicconf::bench
