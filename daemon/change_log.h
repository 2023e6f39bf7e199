// Logs each applied change as old → new.
#pragma once

#include <string>
#include <utility>

#include <topicconf/log.h>
#include <topicconf/report.h>

namespace topicconf::daemon {

class ChangeLog {
 public:
  explicit ChangeLog(LogSink log) : log_(std::move(log)) {}

  void add(const ChangeReport& change) {
    if (change.kind == ChangeKind::kInvalid) return;  // The agent has warned of it.
    if (change.origin.cause != Cause::kDefaults) {
      last_defaults_.clear();
      return log_(LogLevel::kInfo, to_text(change));
    }
    // One broker default changes every topic that does not override it, and is worth one line.
    const std::string text = to_text(change.differences);
    if (!text.empty() && std::exchange(last_defaults_, text) != text) {
      log_(LogLevel::kInfo,
           "broker defaults changed, for " + change.after.topic + " and all topics like it: " + text);
    }
  }

 private:
  LogSink log_;
  std::string last_defaults_;
};

}  // namespace topicconf::daemon
