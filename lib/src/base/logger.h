#pragma once

#include <utility>

#include <fmt/core.h>

#include <topicconf/log.h>

namespace topicconf {

/// Formats messages for the host's sink, and shields the library from it.
class Logger {
 public:
  explicit Logger(LogSink sink = {}) : sink_(std::move(sink)) {}

  template <class... Args>
  void info(fmt::format_string<Args...> format, Args&&... args) const noexcept {
    write(LogLevel::kInfo, format, fmt::make_format_args(args...));
  }
  template <class... Args>
  void warn(fmt::format_string<Args...> format, Args&&... args) const noexcept {
    write(LogLevel::kWarning, format, fmt::make_format_args(args...));
  }
  template <class... Args>
  void error(fmt::format_string<Args...> format, Args&&... args) const noexcept {
    write(LogLevel::kError, format, fmt::make_format_args(args...));
  }

 private:
  void write(LogLevel level, fmt::string_view format, fmt::format_args args) const noexcept {
    try {
      if (sink_) sink_(level, fmt::vformat(format, args));
    } catch (...) {  // NOLINT(bugprone-empty-catch): a failing log has nowhere to report to
    }
  }

  LogSink sink_;
};

}  // namespace topicconf
