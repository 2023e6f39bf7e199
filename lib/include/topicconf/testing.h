// For a broker's unit tests: topic configs with no ZooKeeper.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include <topicconf/agent.h>

namespace topicconf {

struct TestClusterOptions {
  /// As in AgentOptions.
  Settings defaults{};
  std::vector<CustomKey> custom_keys{};
  LogSink log{};
};

/// Feeds a real Agent by hand. Only the reading of ZooKeeper is replaced, so parsing, layers, the last good
/// config and subscriptions are those of production.
///
/// It begins with no topics, and in sync. Each call returns once the subscribers have heard of it, so a test
/// need not wait. One thread at a time may make them.
class TestCluster {
 public:
  static Result<TestCluster> open(const TestClusterOptions& options = {});

  TestCluster(TestCluster&& other) noexcept;
  TestCluster& operator=(TestCluster&& other) noexcept;
  ~TestCluster();

  /// For the code under test. It lives as long as the cluster.
  [[nodiscard]] Agent& agent() noexcept;

  /// Creates the topic, or replaces its overrides. Values are taken as a znode holds them, with no units; a
  /// bad one makes the topic invalid, or untrusted.
  Result<void> set(std::string_view topic, const Settings& overrides);
  Result<void> remove(std::string_view topic);
  /// What Agent::policy gives. It begins as the built-in one.
  void set_policy(const Policy& policy);

  /// Begins or ends an outage. During one, snapshots are stale, and `set` and `remove` reach the agent only
  /// when it ends.
  void set_outage(bool outage);

 private:
  class Impl;
  explicit TestCluster(std::unique_ptr<Impl> impl) noexcept;

  std::unique_ptr<Impl> impl_;
};

}  // namespace topicconf
