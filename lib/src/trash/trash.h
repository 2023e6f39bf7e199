// A guard's trash: it holds what Kafka deletes early, gives way to live data, and brings records back.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <topicconf/usage.h>

#include "trash/returning.h"

namespace topicconf::trash {

/// What the trash needs of ZooKeeper; see GuardLink.
struct Cluster {
  std::function<std::optional<model::TopicFate>(const std::string& topic)> read_fate;
  std::function<void(std::vector<model::TrashOrder>)> tell_guards;
};

/// Any thread may call any method. Those for the broker throw nothing.
class Trash {
 public:
  /// `broker` must outlive it. It takes up what an earlier one left, and starts a thread.
  Trash(const Options& options, BrokerId broker_id, LiveLogs& broker, Cluster cluster, const Logger& log);
  ~Trash();
  Trash(const Trash&) = delete;
  Trash& operator=(const Trash&) = delete;

  // The broker's news, as in Holds.
  void see(const LogFacts& log);
  void keep(const LogKey& key, const LeavingSegment& leaving);
  void erase_before(const LogKey& key, std::int64_t offset);
  /// The log has been closed for good, and its folder renamed. The controller has yet to hear of that.
  void remove(const LogFacts& log);
  /// The broker cannot tell all that it should, so nothing is promised any more.
  void distrust(const std::string& cause);

  [[nodiscard]] TrashTerms terms() const;
  [[nodiscard]] std::int64_t bytes() const { return holds_.bytes(); }
  [[nodiscard]] model::TrashSummary summary() const { return holds_.summary(); }
  /// One thread at a time may call it.
  model::BrokerTrash answer(const std::vector<std::string>& topics,
                            const std::vector<model::TrashOrder>& orders);

 private:
  using Clock = std::chrono::steady_clock;

  void run();
  void trim();
  void remember_staging(const model::TrashOrder& order);
  void clear_abandoned();
  model::TopicFate find_fate(const std::string& topic);
  void attempt(const std::function<void()>& work) const;
  Result<void> carry_out(const model::TrashOrder& order);
  [[nodiscard]] model::HeldLog describe_hold(const Hold& hold, bool in_full) const;

  const Options options_;
  const BrokerId broker_id_;
  LiveLogs& broker_;
  const Cluster cluster_;
  const Logger log_;
  Disks disks_{options_};
  Holds holds_{options_, disks_, log_};
  Returning returning_{holds_, disks_, broker_, options_};

  std::mutex fate_mutex_;  ///< For the next two.
  Clock::time_point next_read_{};
  std::map<std::string, std::pair<Clock::time_point, model::TopicFate>> deletions_;  ///< Each with its end.

  mutable std::mutex mutex_;
  std::string fault_;
  std::deque<std::pair<Clock::time_point, model::TrashOrder>> staged_;  ///< Each with its end.
  bool stopping_ = false;
  std::condition_variable stop_;
  std::thread thread_;
};

}  // namespace topicconf::trash
