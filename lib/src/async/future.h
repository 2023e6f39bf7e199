// A value that arrives later, on the same thread. Unlike a Task, the work behind a Future is already under
// way, so requests are pipelined by making several before awaiting the first.
#pragma once

#include <coroutine>
#include <memory>
#include <optional>
#include <utility>

namespace topicconf::async {

template <class T>
struct FutureState {
  std::optional<T> value;
  std::coroutine_handle<> waiter;
};

template <class T>
class [[nodiscard]] Future {
 public:
  explicit Future(std::shared_ptr<FutureState<T>> state) : state_(std::move(state)) {}
  Future(Future&&) noexcept = default;
  Future& operator=(Future&&) = delete;
  ~Future() {
    if (state_) state_->waiter = {};
  }

  /// Holds a plain pointer, because g++ 12 may copy an awaiter.
  struct Awaiter {
    [[nodiscard]] bool await_ready() const noexcept { return state->value.has_value(); }
    void await_suspend(std::coroutine_handle<> waiter) noexcept { state->waiter = waiter; }
    T await_resume() { return std::move(state->value).value(); }
    FutureState<T>* state;
  };
  Awaiter operator co_await() const noexcept { return {state_.get()}; }

 private:
  std::shared_ptr<FutureState<T>> state_;
};

template <class T>
class Promise {
 public:
  Future<T> future() const { return Future<T>(state_); }

  /// Resumes the waiter, if there is one, before returning. Only the first call counts.
  void set(T value) const {
    const auto state = state_;  // The waiter may destroy this promise.
    if (state->value) return;
    state->value = std::move(value);
    if (state->waiter) std::exchange(state->waiter, {}).resume();
  }

 private:
  std::shared_ptr<FutureState<T>> state_ = std::make_shared<FutureState<T>>();
};

}  // namespace topicconf::async
