#pragma once

#include <mutex>
#include <string>
#include <vector>

#include <topicconf/log.h>
#include <topicconf/subscription.h>

namespace topicconf::testing {

/// Collects what other threads say.
class Recorder {
 public:
  void add(std::string line) {
    const std::lock_guard lock(mutex_);
    lines_.push_back(std::move(line));
  }
  [[nodiscard]] std::vector<std::string> lines() const {
    const std::lock_guard lock(mutex_);
    return lines_;
  }
  /// The lines that hold `part`.
  [[nodiscard]] std::size_t count(std::string_view part) const {
    std::vector<std::string> all = lines();
    return std::erase_if(all, [&](const std::string& line) { return line.find(part) != std::string::npos; });
  }

  LogSink log_sink() {
    return [this](LogLevel /*level*/, std::string_view text) { add(std::string(text)); };
  }
  /// Records `changed orders`, and so on.
  ChangeCallback change_sink() {
    return
        [this](const Change& change) { add(std::string(to_string(change.kind())) + " " + change.topic()); };
  }

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> lines_;
};

}  // namespace topicconf::testing
