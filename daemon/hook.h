// --on-change: runs a program with the changes since its last run, one JSON line each, on its standard input.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include <topicconf/subscription.h>

#include "daemon/exporter.h"
#include "daemon/options.h"

namespace topicconf::daemon {

/// One run at a time. Meanwhile a topic's changes are merged, so a slow program cannot grow memory.
class Hook {
 public:
  /// `exporter` may be null. If it is not, the files are current before the program runs.
  Hook(const Options& options, Exporter* exporter, LogSink log);

  void add(const Change& change);

 private:
  void run(const std::stop_token& stop);

  const Options& options_;
  Exporter* exporter_;
  LogSink log_;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::map<std::string, std::vector<Change>> pending_;  ///< At most a deletion, and what came after it.
  std::jthread thread_;
};

}  // namespace topicconf::daemon
