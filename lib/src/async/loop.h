// The one place where time, chance and the order of events come from. Production code runs on Asio;
// tests run the same code on a loop with virtual time and a seed.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>

namespace topicconf::async {

using Instant = std::chrono::steady_clock::time_point;
using Duration = std::chrono::steady_clock::duration;

/// Longer than any process lives, and short enough to add to an Instant.
inline constexpr Duration kForever = std::chrono::years(100);

/// Converts a caller's time limit, which may be as large as its type allows.
constexpr Duration bounded(std::chrono::milliseconds time) {
  return time < std::chrono::duration_cast<std::chrono::milliseconds>(kForever) ? time : kForever;
}

/// Dropping a timer cancels it.
using Timer = std::shared_ptr<void>;

/// Runs callbacks one at a time. Only `post` may be called from another thread.
class Loop {
 public:
  virtual ~Loop() = default;

  virtual void post(std::function<void()> callback) = 0;
  [[nodiscard]] virtual Timer after(Duration delay, std::function<void()> callback) = 0;
  /// Waits for the next callback and runs it.
  virtual void run_one() = 0;
  [[nodiscard]] virtual Instant now() const = 0;
  virtual std::uint64_t random() = 0;

  /// A time between three quarters and five quarters of `mean`, so that agents do not act in step.
  Duration jittered(Duration mean) {
    return mean * 3 / 4 + Duration(random() % static_cast<std::uint64_t>(mean.count() / 2 + 1));
  }
};

/// The real loop, on Boost.Asio and the monotonic clock.
std::unique_ptr<Loop> make_event_loop();

}  // namespace topicconf::async
