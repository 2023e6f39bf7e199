// The server itself dies, is wiped, or is restored.
#include "support/cluster_test.h"

namespace topicconf::testing {
namespace {

ZooKeeperServer& expendable_server() {
  static ZooKeeperServer server;
  return server;
}

class ServerTrouble : public ClusterTest {
 protected:
  ServerTrouble() : ClusterTest(expendable_server()) { tree.create_topic("orders", retention_of("1")); }
};

TEST_F(ServerTrouble, ARestartWithOneDeadAddressOfTwo) {
  const Socket dead = Socket::bind();
  const Agent agent = open_agent(
      {.ensemble = "127.0.0.1:" + std::to_string(dead.port()) + "," + ensemble, .session_timeout = 4s});
  server.kill();
  ASSERT_EVENTUALLY(!agent.in_sync());
  EXPECT_EQ(retention(agent), "1");
  server.start();
  tree.alter("orders", retention_of("2"));
  ASSERT_EVENTUALLY(retention(agent) == "2" && agent.in_sync());
}

TEST_F(ServerTrouble, AWipedEnsembleLeavesTheCacheIntact) {
  const Agent agent = open_agent({.session_timeout = 2s});
  server.kill();
  server.wipe();
  server.start();
  ASSERT_EVENTUALLY(has(agent.status().problems, "/config/topics does not exist"));
  Tree(ensemble).init();
  ASSERT_EVENTUALLY(has(agent.status().problems, "different cluster"));
  EXPECT_FALSE(agent.in_sync());
  EXPECT_EQ(retention(agent), "1");
}

TEST_F(ServerTrouble, ARestoreFromABackupIsFollowedAndLogged) {
  server.kill();
  server.back_up(dir);
  server.start();
  const Agent agent = open_agent({.session_timeout = 2s});
  tree.alter("orders", retention_of("2"));
  tree.create_topic("later");
  ASSERT_EVENTUALLY(retention(agent) == "2" && agent.find("later"));

  server.kill();
  server.restore(dir);
  server.start();
  ASSERT_EVENTUALLY(retention(agent) == "1" && !agent.find("later") && agent.in_sync());
  EXPECT_EQ(log.count("orders went back"), 1U);
}

}  // namespace
}  // namespace topicconf::testing
