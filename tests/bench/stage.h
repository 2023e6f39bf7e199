// A ZooKeeper full of topics and change entries, a writer on it, and the processes that follow it.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "support/process.h"
#include "support/tree.h"
#include "support/zookeeper_server.h"
#include "zk/client.h"

namespace topicconf::bench {

using testing::Words;
using testing::operator+;  // NOLINT(misc-unused-using-decls)

/// Milliseconds, unless a name says otherwise.
using Samples = std::vector<double>;

double percentile(Samples samples, double rank);
inline double median(const Samples& samples) { return percentile(samples, 50); }

struct Cost {
  double wall_ms;
  double cpu_ms;
};
/// Of a whole process. Throws unless it exits with one of `expected`.
Cost run_timed(const Words& command, const std::set<int>& expected);
inline double time_process(const Words& command, int expected = 0) {
  return run_timed(command, {expected}).wall_ms;
}

enum class Write {
  kOneMulti,
  kTwoSteps,  ///< As Kafka does it: the config, and once that is answered, the entry.
};

/// A value, and when it was sent or seen.
struct Event {
  std::int64_t value;
  std::int64_t time_ns;
};
using Events = std::vector<Event>;

/// See contenders/witness.h.
class Contender {
 public:
  /// Returns once it is ready.
  explicit Contender(const Words& command);

  /// From just before it was started.
  [[nodiscard]] double start_ms() const { return start_ms_; }
  [[nodiscard]] double peak_megabytes() const;

  /// Waits until it has seen the last of `sent`, and `count` values in all.
  Events collect(const Events& sent, std::size_t count = 1);
  /// For each change, the time until it or a later one was seen.
  Samples latencies(const Events& sent);
  void signal(int number) const { process_.signal(number); }
  void stop();

 private:
  std::string read_line();

  std::int64_t started_ns_;
  testing::Process process_;
  std::size_t consumed_ = 0;
  double start_ms_ = 0;
};

class Stage {
 public:
  enum class With { kEntries, kStates };

  /// `settings` are further lines of zoo.cfg.
  explicit Stage(const Words& settings = {});

  /// Adds topics until there are so many. Each has three overrides, in a config that no other has, and a
  /// change entry or a partition's state.
  void grow(std::size_t topics, With with = With::kEntries);
  /// Deletes the oldest entries, to leave as many as there are topics.
  void trim();
  /// Waits until nobody is reading any more. A listener that still works through old entries reads the topic
  /// again and again, and so would see a change before it is told of it.
  void settle() const;

  /// Sends `count` changes, `gap` apart, whether or not the last was answered. They go to `spread` topics in
  /// turn.
  Events change(std::size_t count, std::chrono::microseconds gap, std::size_t spread = 1,
                Write write = Write::kOneMulti);

  /// Reads the children of `parents`, and then watches the first topic.
  [[nodiscard]] Words floor(const Words& parents = {"/config/topics"}) const;
  [[nodiscard]] Words limit() const;
  [[nodiscard]] Words agent() const;
  [[nodiscard]] Words jvm(const std::string& listener) const;

  [[nodiscard]] std::string address() const { return server_.address(); }
  [[nodiscard]] std::uint16_t port() const { return server_.port(); }
  [[nodiscard]] testing::Tree& tree() { return tree_; }
  [[nodiscard]] std::size_t topics() const { return topics_; }
  [[nodiscard]] static std::string topic(std::size_t index);

  /// Totals since the server started.
  [[nodiscard]] double requests() const;
  [[nodiscard]] double server_cpu_ms() const;

 private:
  testing::ZooKeeperServer server_;
  testing::Tree tree_;
  std::size_t topics_ = 0;
  std::int64_t last_value_ = 1'000'000'000;
};

}  // namespace topicconf::bench
