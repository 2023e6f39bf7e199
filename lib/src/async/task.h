// Coroutines for one thread. Destroying a Task or a Job cancels it wherever it is suspended.
//
// g++ 12 miscompiles `co_await` in a condition, and destroys some temporaries twice when they appear inside a
// `co_await` expression: braced ones, by-value lambda captures, and the arms of `?:`. So await in a statement
// of its own, and name such arguments first.
#pragma once

#include <coroutine>
#include <exception>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

namespace topicconf::async {

template <class T>
struct Returned {
  void return_value(T returned) { value.emplace(std::move(returned)); }
  std::optional<T> value;
};

template <>
struct Returned<void> {
  void return_void() {}
};

/// A coroutine that starts when it is awaited, and resumes its caller when it ends.
template <class T = void>
class [[nodiscard]] Task {
 public:
  struct promise_type : Returned<T> {
    struct ResumeCaller : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
        return self.promise().caller;
      }
    };
    Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    ResumeCaller final_suspend() noexcept { return {}; }
    void unhandled_exception() noexcept { exception = std::current_exception(); }

    std::coroutine_handle<> caller = std::noop_coroutine();
    std::exception_ptr exception;
  };

  Task() = default;
  Task(Task&& other) noexcept : frame_(std::exchange(other.frame_, {})) {}
  Task& operator=(Task other) noexcept {
    std::swap(frame_, other.frame_);
    return *this;
  }
  ~Task() {
    if (frame_) frame_.destroy();
  }

  /// Runs a task that nobody awaits, up to its first suspension.
  void start() { frame_.resume(); }
  [[nodiscard]] bool done() const { return !frame_ || frame_.done(); }

  [[nodiscard]] bool await_ready() const noexcept { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) noexcept {
    frame_.promise().caller = caller;
    return frame_;
  }
  T await_resume() {
    if (frame_.promise().exception) std::rethrow_exception(frame_.promise().exception);
    if constexpr (!std::is_void_v<T>) return std::move(frame_.promise().value).value();
  }

 private:
  explicit Task(std::coroutine_handle<promise_type> frame) : frame_(frame) {}

  std::coroutine_handle<promise_type> frame_;
};

/// A task that runs beside its owner, from construction until it ends or is destroyed. A job must not
/// destroy itself.
class Job {
 public:
  /// Called when the task ends, with its exception if it threw.
  using Ended = std::function<void(std::exception_ptr)>;

  Job() = default;
  Job(Task<> task, Ended ended) : root_(run(std::move(task), std::move(ended))) { root_.start(); }

  [[nodiscard]] bool done() const { return root_.done(); }

 private:
  static Task<> run(Task<> task, Ended ended) {
    std::exception_ptr exception;
    try {
      co_await task;
    } catch (...) {
      exception = std::current_exception();
    }
    ended(exception);
  }

  Task<> root_;
};

}  // namespace topicconf::async
