// Work costs what it touches: requests and bytes on a cluster that is too large to list without showing it.
#include <fmt/core.h>

#include <topicconf/report.h>

#include "support/cluster_test.h"

namespace topicconf::testing {
namespace {

constexpr int kManyTopics = 5000;

class LargeCluster : public ClusterTest {
 protected:
  LargeCluster() {
    std::vector<zk::Request> multis;
    for (int i = 0; i < kManyTopics; ++i) {
      if (i % 500 == 0) multis.push_back(zk::multi({}));
      std::vector<zk::Request>& steps = multis.back().steps;
      steps.push_back(zk::create("/config/topics/" + name(i), config_json(retention_of("1")), open_acl()));
      steps.push_back(zk::create("/brokers/topics/" + name(i), R"({"partitions":{"0":[0]}})", open_acl()));
    }
    tree.apply_all(multis);
    tree.add_broker(0);
  }

  static std::string name(int i) { return fmt::format("topic-{:05}", i); }
  Agent open_large(AgentOptions options = {}) {
    options.collect = false;
    return open_agent(options);
  }
  /// Through the proxy, whose counts are then of this command alone. An empty `client` leaves the choice.
  Outcome counted(const char* client, const Words& arguments) {
    proxy.reset_counts();
    return run(Words{program("topicconf")} + arguments + Words{"--zookeeper", proxied},
               {std::string("TOPICCONF_ZOOKEEPER_CLIENT=") + client});
  }
};

TEST_F(LargeCluster, ALoadAndANewSessionTakeFewRequestsWhereTheServerCan) {
  const Agent agent = open_large();
  EXPECT_EQ(agent.status().topics, kManyTopics);
  EXPECT_EQ(proxy.requests() < 100, server.has_bulk()) << proxy.requests();

  proxy.cut_and_expire();
  ASSERT_EVENTUALLY(!agent.in_sync());
  tree.put_config(name(7), retention_of("2"));
  proxy.reset_counts();
  proxy.set(Proxy::Mode::kOpen);
  must(agent.wait_until_in_sync(kPatience));
  EXPECT_EQ(retention(agent, name(7)), "2");
  EXPECT_EQ(proxy.requests() < 100, server.has_bulk()) << proxy.requests();

  proxy.reset_counts();
  tree.create_topic("new", retention_of("5"));
  ASSERT_EVENTUALLY(retention(agent, "new") == "5");
  tree.delete_topic(name(8));
  ASSERT_EVENTUALLY(!agent.find(name(8)));
  EXPECT_EQ(proxy.bytes() < 10'000, server.has_bulk()) << proxy.bytes();
}

TEST_F(LargeCluster, AConfigThatTheAgentMayNotReadIsSeenToGo) {
  tree.apply(zk::create("/config/topics/hidden", config_json({}), {owner_grant()}));
  const Agent all = open_large();
  const Agent one = open_agent({.only_topics = {"hidden"}});
  ASSERT_TRUE(all.find("hidden") && one.find("hidden"));
  tree.apply(zk::remove("/config/topics/hidden"));
  ASSERT_EVENTUALLY(!all.find("hidden") && !one.find("hidden"));
}

class LargeOnNewServer : public LargeCluster {};

TEST_F(LargeOnNewServer, ASubscriberHearsOfTheAuthorAndOfAnEditThatNobodyAnnounced) {
  Agent agent = open_large();
  Recorder seen;
  const Subscription subscription = agent.subscribe(
      [&](const Change& change) { seen.log_sink()(LogLevel::kInfo, to_json(ChangeReport::of(change))); },
      Replay::kNothing);
  must(open_admin().alter_topics({{.name = name(1), .set = retention_of("2")}}, {.author = "ana"}));
  ASSERT_EVENTUALLY(seen.lines().size() == 1);
  EXPECT_EQ(seen.count(R"("cause":"entry","author":"ana")"), 1U) << seen.lines().at(0);
  tree.put_config(name(2), retention_of("3"));
  ASSERT_EVENTUALLY(seen.count(R"("cause":"refresh","watched":true)") == 1);
  must(open_admin().alter_topics({{.name = name(2), .set = retention_of("4")}}, {.author = "bo"}));
  ASSERT_EVENTUALLY(agent.history({.topic = name(2)}).size() == 2);
  EXPECT_EQ(agent.history({.topic = name(2)}).back().origin.cause, Cause::kSweep)
      << "the entry is bo's alone";
  EXPECT_EQ(agent.status().sweeps, 0U);
  EXPECT_EQ(log.count("and watching every config"), 1U);
}

TEST_F(LargeOnNewServer, LargeConfigsSideBySideNeverShareOneReply) {
  for (int i = 4000; i < 4060; ++i) tree.put_config(name(i), {{"note", std::string(500'000, 'x')}});
  const Agent agent = open_large();
  EXPECT_EQ(agent.status().topics, kManyTopics);
  EXPECT_LT(proxy.largest_reply(), 15'000'000U);
}

TEST_F(LargeOnNewServer, CommandsThatReadEveryTopicSayTheSameInFewRequestsWithNoSetting) {
  tree.put("/admin/delete_topics/" + name(3));
  tree.put("/config/topics/" + name(4), "{");
  tree.put("/brokers/topics/" + name(5) + "/partitions/0/state", R"({"leader":0,"isr":[0]})");
  const std::string file = dir.write("all.yaml", counted("asio", {"export"}).out);
  for (const Words& command :
       {Words{"export"}, Words{"plan", "-f", file}, Words{"lint"}, Words{"doctor"},
        Words{"topics", "--describe"}, Words{"configs", "--describe", "--entity-type", "topics"}}) {
    const Outcome one_by_one = counted("c", command);
    EXPECT_GT(proxy.requests(), kManyTopics) << command.front() << one_by_one.err;
    const Outcome in_bulk = counted("", command);
    EXPECT_LT(proxy.requests(), 300) << command.front();
    EXPECT_TRUE(std::tie(in_bulk.exit, in_bulk.out, in_bulk.err) ==
                std::tie(one_by_one.exit, one_by_one.out, one_by_one.err))
        << command.front() << ": " << in_bulk.out.substr(0, 2000) << " against "
        << one_by_one.out.substr(0, 2000);
  }
}

TEST_F(LargeOnNewServer, OneTopicCostsLittleWithEitherClient) {
  for (const char* client : {"c", "asio"}) {
    EXPECT_EQ(counted(client, {"get", name(1), "retention.ms"}).out, "1\n");
    EXPECT_LT(proxy.bytes(), 20'000U);
    for (const Words& write : {Words{"--create", "--partitions", "1", "--replication-factor", "1"},
                               Words{"--alter", "--partitions", "2"}}) {
      const Outcome done = counted(client, Words{"topics", "--topic", client} + write);
      EXPECT_EQ(done.exit, 0) << done.err;
      EXPECT_TRUE(has(done.err, "cluster-partitions only warns, so it was not checked")) << done.err;
      EXPECT_LT(proxy.bytes(), 20'000U);
    }
  }
  tree.put("/topicconf/policy", R"({"version":1,"rules":{"cluster-partitions":{"severity":"error"}}})");
  EXPECT_TRUE(has(counted("asio", {"topics", "--topic", "c", "--alter", "--partitions", "3"}).err,
                  "partitions are more than the limit"));
}

TEST_F(LargeOnNewServer, AnAgentOfOneTopicSeesItComeAndGoWithNoListing) {
  const Agent agent = open_agent({.only_topics = {"new"}, .collect = false});
  for (const char* value : {"5", "6"}) {
    tree.create_topic("new", retention_of(value));
    ASSERT_EVENTUALLY(retention(agent, "new") == value);
    tree.delete_topic("new");
    ASSERT_EVENTUALLY(!agent.find("new"));
  }
  EXPECT_LT(proxy.largest_reply(), 1000U);
}

TEST_F(LargeOnNewServer, TheCClientStaysForOneTopicAndWhereItIsChosen) {
  // Only our own client tries a multi-read as it connects.
  for (const Words& command : {Words{"get", name(1)}, Words{"configs", "--alter", "--topic", name(1),
                                                            "--add-config", "flush.ms=5"}}) {
    EXPECT_EQ(counted("", command).exit, 0);
    EXPECT_EQ(proxy.count(Proxy::kMultiRead), 0) << command.front();
  }
  const Agent chosen = open_large({.credentials = {.client = ZooKeeperClient::kC}});
  EXPECT_EQ(chosen.status().topics, kManyTopics);
  EXPECT_EQ(proxy.count(Proxy::kMultiRead), 0);
}

TEST_F(LargeOnNewServer, AnApplyThatMovesToTheQuickerClientWritesEachTopicOnce) {
  std::vector<TopicEdit> edits;
  edits.reserve(1000);
  for (int i = 0; i < 1000; ++i) edits.push_back({.name = name(i), .set = retention_of("2")});
  EXPECT_EQ(must(open_admin({.ensemble = proxied}).alter_topics(edits)).topics.size(), edits.size());
  EXPECT_GT(proxy.count(Proxy::kMultiRead), 0);
  EXPECT_EQ(tree.children("/config/changes").size(), edits.size());
}

TEST_F(LargeOnNewServer, AnAgentThatIsSilentUntilTheTimeoutIsNamed) {
  tree.put(
      "/topicconf/agents/hung",
      R"({"version":1,"host":"h","broker_id":0,"listed":"1","durable":true,"stopped":false,"rejected":[],"rejected_total":0})");
  tree.put("/topicconf/agents/hung/1", "");
  tree.put("/topicconf/questions", "");
  tree.put("/topicconf/answers", "");
  const ClusterUsage usage = must(open_admin({.timeout = 1s}).usage(""));
  EXPECT_EQ(usage.unmeasured.at(0).agent, "hung");
}

class LongChangeLog : public ClusterTest {};

TEST_F(LongChangeLog, IsCollectedWithNoListing) {
  const zk::Request entry =
      zk::create("/config/changes/config_change_", v2_entry("clients/c"), open_acl(), zk::Mode::kSequential);
  tree.apply_all(std::vector(61, zk::multi(std::vector(500, entry))));
  const Agent agent = open_agent({.collect = true, .change_expiry = 1ms, .collect_interval = 1h});
  ASSERT_EVENTUALLY(!tree.exists("/config/changes/config_change_0000000000"));
  EXPECT_EQ(proxy.count(Proxy::kGetChildren, chroot + "/config/changes"), 0);
}

class OrdinaryCluster : public ClusterTest {};

TEST_F(OrdinaryCluster, KeepsTheCClientUntilASessionBeginsOnAThousandTopics) {
  std::vector<zk::Request> creates;
  creates.reserve(999);
  for (int i = 0; i < 999; ++i)
    creates.push_back(zk::create(fmt::format("/config/topics/t{}", i), config_json({}), open_acl()));
  tree.apply_all(creates);
  EXPECT_EQ(run({program("topicconf"), "lint", "--zookeeper", proxied}).exit, 0);
  const Agent agent = open_agent();
  tree.create_topic("orders", retention_of("1"));
  ASSERT_EVENTUALLY(retention(agent) == "1");
  EXPECT_EQ(proxy.count(Proxy::kMultiRead), 0);

  proxy.cut_and_expire();
  ASSERT_EVENTUALLY(!agent.in_sync());
  proxy.set(Proxy::Mode::kOpen);
  ASSERT_EVENTUALLY(proxy.count(Proxy::kMultiRead) > 0 && agent.in_sync());
  EXPECT_EQ(agent.status().topics, 1000);
}

class ServerWithoutLastingWatches : public ClusterTest {
 protected:
  ServerWithoutLastingWatches() : ClusterTest(own_server()) {}

 private:
  static ZooKeeperServer& own_server() {
    static ZooKeeperServer zookeeper(
        {.settings = {"watchManagerName=org.apache.zookeeper.server.watch.WatchManagerOptimized"}});
    return zookeeper;
  }
};

TEST_F(ServerWithoutLastingWatches, IsFollowedByEntriesAndListings) {
  const Agent agent = open_agent({.credentials = {.client = ZooKeeperClient::kAsio}});
  tree.create_topic("orders", retention_of("1"));
  ASSERT_EVENTUALLY(retention(agent) == "1");
  tree.alter("orders", retention_of("2"));
  ASSERT_EVENTUALLY(retention(agent) == "2");
  EXPECT_EQ(log.count("connected to"), 1U);
  EXPECT_EQ(log.count("this server refuses to watch every config"), 1U);
  EXPECT_GT(proxy.count(Proxy::kGetChildren, chroot + "/config/topics"), 1);
}

}  // namespace
}  // namespace topicconf::testing
