#include <random>
#include <utility>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include "async/loop.h"

namespace topicconf::async {
namespace {

namespace asio = boost::asio;

class EventLoop final : public Loop {
 public:
  void post(std::function<void()> callback) override { asio::post(context_, std::move(callback)); }

  Timer after(Duration delay, std::function<void()> callback) override {
    auto timer = std::make_shared<asio::steady_timer>(context_, delay);
    // Asio still delivers a timer that was due when it was destroyed, hence the weak pointer.
    timer->async_wait([alive = std::weak_ptr(timer), callback = std::move(callback)](auto /*error*/) {
      if (!alive.expired()) callback();
    });
    return timer;
  }

  void run_one() override { context_.run_one(); }
  [[nodiscard]] Instant now() const override { return std::chrono::steady_clock::now(); }
  std::uint64_t random() override { return random_(); }

 private:
  static std::mt19937_64 seeded() {
    std::random_device device;
    std::seed_seq seed{device(), device(), device(), device()};
    return std::mt19937_64(seed);
  }

  asio::io_context context_{1};
  asio::executor_work_guard<asio::io_context::executor_type> busy_{context_.get_executor()};
  std::mt19937_64 random_ = seeded();
};

}  // namespace

std::unique_ptr<Loop> make_event_loop() { return std::make_unique<EventLoop>(); }

}  // namespace topicconf::async
