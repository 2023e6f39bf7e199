// The fixture of tests against a real ZooKeeper: a fresh tree, under a chroot of its own.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include <gtest/gtest.h>

#include <topicconf/admin.h>
#include <topicconf/agent.h>

#include "support/expect.h"
#include "support/process.h"
#include "support/proxy.h"
#include "support/recorder.h"
#include "support/tree.h"
#include "support/wait.h"
#include "support/zookeeper_server.h"

namespace topicconf::testing {

using namespace std::chrono_literals;
using Lines = std::vector<std::string>;

/// The topic's effective retention.ms, or "absent".
std::string retention(const Agent& agent, const std::string& topic = "orders");
std::optional<TopicState> state(const Agent& agent, const std::string& topic = "orders");
Settings retention_of(const std::string& milliseconds);

class ClusterTest : public ::testing::Test {
 protected:
  explicit ClusterTest(ZooKeeperServer& zookeeper = ZooKeeperServer::shared());

  /// Unless `options` say otherwise, it goes through `proxy`, logs to `log`, and has no timed sweeps, so
  /// that they cannot hide a missed change.
  Agent open_agent(AgentOptions options = {});
  Admin open_admin(AdminOptions options = {});
  /// Runs `topicconf ARGUMENTS` on this tree.
  [[nodiscard]] Outcome cli(const Words& arguments) const;
  /// Returns once `agent` has applied every entry that was written before.
  void drain(const Agent& agent);
  /// As Kafka's `zookeeper.set.acl`: everybody reads, and only the owner writes.
  void secure(const std::string& path);

  ZooKeeperServer& server;
  const std::string chroot;
  const std::string ensemble = server.address() + chroot;
  Tree tree{ensemble};
  Proxy proxy{server.port()};
  const std::string proxied = proxy.address() + chroot;
  Recorder log;
  TempDir dir;
};

}  // namespace topicconf::testing
