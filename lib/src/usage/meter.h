// Measures a broker's logs on a thread of its own, so that a slow disk holds up nothing else.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "base/logger.h"
#include "usage/replicas.h"
#include "usage/scanner.h"

namespace topicconf::usage {

inline constexpr const char* kStillReading =
    "its agent is still reading for earlier questions; check the broker's disks";

/// Any thread may call any method. Make it with make_shared, as its thread may outlive its owner.
class Meter : public std::enable_shared_from_this<Meter> {
 public:
  using Done = std::function<void(BrokerUsage)>;

  /// `owner` is called on the meter's thread, before each walk.
  Meter(std::function<LogOwner()> owner, Logger log) : owner_(std::move(owner)), log_(std::move(log)) {}

  /// Drops the requests that are waiting, and calls nothing of its owner's from now on. A thread that hangs
  /// on a disk is left behind.
  void stop();

  /// From now on it takes a slow walk every few minutes, for the growth. The first request does this too.
  void start();
  /// As Scanner::scan. `done` is called on the meter's thread, or at once if too many are waiting.
  void measure(UsageQuery query, const Done& done);
  /// The same, for usage::find_replicas.
  void find_replicas(std::set<std::string> topics, const std::function<void(model::HeldReplicas)>& done);
  /// The same, for any other `work` on the log directories. False if too many are waiting.
  bool work_out(std::function<std::string()> work, const std::function<void(std::string)>& done);
  /// The same, for work that touches the owner, and never a disk. `stop` waits for it.
  bool work_for_owner(std::function<void()> work);
  /// The same, for the cluster's id in meta.properties.
  void find_cluster_id(const std::function<void(std::string)>& done);

 private:
  using Clock = std::chrono::steady_clock;
  using Request = std::function<void()>;

  /// False if too many are waiting.
  bool queue(Request request);
  /// For all that touches the owner.
  void unless_stopped(const std::function<void()>& call);
  LogOwner owner();
  void run();
  void walk_slowly();
  /// Serves requests until `end`. False if the meter is stopping.
  bool serve_until(Clock::time_point end);
  BrokerUsage answer(const UsageQuery& query);

  const std::function<LogOwner()> owner_;
  const Logger log_;

  // For the meter's thread.
  Scanner scanner_;
  BrokerUsage last_whole_;
  Clock::time_point whole_good_until_;

  std::mutex owner_mutex_;
  bool stopped_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Request> requests_;
  bool stopping_ = false;
  bool ended_ = false;
  std::thread thread_;
};

}  // namespace topicconf::usage
