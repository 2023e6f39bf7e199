// --export-dir: one properties file of effective values for each topic, for programs that only read files.
#pragma once

#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <set>
#include <string>
#include <thread>

#include <topicconf/agent.h>

namespace topicconf::daemon {

/// Writes on a thread of its own, so that a slow disk holds up no other subscriber.
class Exporter {
 public:
  /// Makes the directory, and checks that it can be written.
  static Result<void> prepare(const std::filesystem::path& directory);

  Exporter(Agent& agent, std::filesystem::path directory, LogSink log);

  /// Returns once the files of these topics are current, or could not be written.
  void flush(const std::set<std::string>& topics);

 private:
  void run(const std::stop_token& stop);
  /// False if it must be tried again.
  bool update(const std::string& topic);
  /// Removes our files of topics that were deleted while the daemon was down.
  void prune();

  Agent& agent_;
  const std::filesystem::path directory_;
  LogSink log_;
  std::mutex disk_;
  bool failing_ = false;  ///< Guarded by `disk_`.

  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::set<std::string> dirty_;
  std::jthread thread_;
  Subscription subscription_;
};

}  // namespace topicconf::daemon
