#include "async/loop_thread.h"

#include "base/guard.h"
#include "base/thread.h"

namespace topicconf::async {

void LoopThread::start(const char* name) {
  thread_ = start_thread(name, [this] {
    while (!stopping_) {
      try {
        loop_->run_one();
      } catch (...) {
        log_.error("internal error: {}", describe(std::current_exception()));
      }
    }
  });
}

void LoopThread::stop() {
  if (!thread_.joinable()) return;
  loop_->post([this] { stopping_ = true; });
  thread_.join();
  calls_.clear();
}

void LoopThread::adopt(Task<> task) {
  calls_.remove_if([](const Job& call) { return call.done(); });
  calls_.emplace_back(std::move(task), [](const std::exception_ptr& /*none*/) {});
}

}  // namespace topicconf::async
