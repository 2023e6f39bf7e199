// What is known of a cluster: its releases, its defaults, its identity and its vendor.
#include "governance/command_test.h"
#include "support/daemon.h"

namespace topicconf::testing {
namespace {

class Knowing : public CommandTest {
 protected:
  Knowing() { tree.create_topic("orders", retention_of("86400000")); }

  static Words set(const std::string& config) {
    return {"configs", "--alter", "--topic", "orders", "--add-config", config};
  }
  [[nodiscard]] Words prune() const {
    return {"plan", "-f", dir.write("topics.yaml", "topics: {orders: {}}"), "--prune-keys"};
  }
  [[nodiscard]] std::string server_properties(int id, const std::string& lines) const {
    return dir.write("server" + std::to_string(id),
                     "zookeeper.connect=" + ensemble + "\nbroker.id=" + std::to_string(id) + "\n" + lines);
  }
  Agent beside(int id, const std::string& lines, const std::string& version = "") {
    AgentOptions options{.ensemble = ensemble,
                         .server_properties = server_properties(id, lines),
                         .id = "a" + std::to_string(id),
                         .collect = false};
    if (!version.empty()) options.kafka_version = must(KafkaRelease::parse(version));
    Agent agent = open_agent(options);
    if (!eventually(
            [&] { return tree.send(zk::stat("/topicconf/agents/" + options.id)).stat.children == 1; }))
      throw std::runtime_error("the agent did not join");
    return agent;
  }
  [[nodiscard]] nlohmann::json oldest() const { return json_of({"cluster", "show"}).at("oldest"); }
};

TEST_F(Knowing, AVersionIsStatedNarrowedAndTakenBack) {
  EXPECT_TRUE(has(expect_no_write(0, {"cluster", "show"}),
                  "Version: not known exactly; the oldest broker runs something from 2.7 to 3.9"));
  EXPECT_EQ(
      json_of({"cluster", "show", "--server-properties",
               server_properties(0, "inter.broker.protocol.version=3.5-IV2")})["brokers"][0]["at_least"],
      "3.5");
  EXPECT_TRUE(has(expect_no_write(1, {"cluster", "set", "--kafka-version", "1.1.1"}),
                  "no broker of this cluster can be Kafka 1.1"));
  EXPECT_TRUE(has(expect_no_write(1, {"cluster", "set", "--kafka-version", "4.0"}), "from 0.8.1 to 3.9"));
  expect_no_write(0, {"cluster", "set", "--kafka-version", "2.8.2", "--dry-run"});

  expect(0, {"cluster", "set", "--kafka-version", "2.8.2"});
  EXPECT_EQ(oldest()["kafka_version"], "2.8");
  EXPECT_TRUE(has(expect_no_write(0, {"cluster", "set", "--kafka-version", "2.8.0"}), "already"));
  EXPECT_TRUE(has(expect(1, {"get", "orders", "local.retention.ms"}), "these brokers are older"));
  EXPECT_TRUE(has(expect_no_write(1, set("message.format.version=3.0")), "Kafka before 3.0 cannot load"));
  expect(0, set("flush.messages=0"));
  expect(0, {"plan", "-f", dir.write("all.yaml", cli({"export"}).out)});
  EXPECT_TRUE(has(expect(2, {"doctor", "--kraft"}), "[kraft-old-value]"));

  expect(0, {"cluster", "unset"});
  EXPECT_EQ(oldest()["kafka_version"], nullptr);
  EXPECT_TRUE(has(expect(2, {"doctor"}), "Kafka from 3.3 on cannot load this value"));
  EXPECT_TRUE(has(expect_no_write(1, set("segment.index.bytes=0")), "cluster set"));
}

TEST_F(Knowing, ARollingUpgradeMustSuitItsOldestAndItsNewestBroker) {
  tree.add_broker(0, 4);
  expect(0, {"cluster", "set", "--kafka-version", "3.9.2"});
  const Agent old = beside(0, "", "1.1.1");
  EXPECT_TRUE(has(expect_no_write(1, set("compression.type=zstd")), "broker 0 runs 1.1"));
  expect_no_write(1, set("flush.messages=0"));
  EXPECT_EQ(cli({"get", "orders", "max.message.bytes"}).out, "1000012\n");

  expect(0, set("compression.type=zstd") + Words{"--force"});
  ASSERT_EVENTUALLY(state(old) == TopicState::kInvalid);
  EXPECT_TRUE(has(old.find("orders")->problems(), "not a valid value in Kafka 1.1"));
}

TEST_F(Knowing, ARegistrationIsRememberedWhileItsBrokerIsDown) {
  tree.add_broker(0, 1);
  static_cast<void>(beside(0, ""));
  for (const char* id : {"0", "1", "2"}) tree.erase(std::string("/brokers/ids/") + id);
  EXPECT_TRUE(has(expect_no_write(1, set("retention.ms=unlimited")), "deletes every segment"));
  expect(0, {"status", "--forget", "a0"});
  expect(0, set("retention.ms=unlimited"));
}

TEST_F(Knowing, AnAgentJudgesAgainWhenTheVersionChangesAndKeepsItsCache) {
  tree.put_config("orders", {{"flush.messages", "0"}, {"retention.ms", "-1"}});
  expect(0, {"cluster", "set", "--kafka-version", "2.8.2"});
  const AgentOptions options{.state_dir = dir / "state"};
  EXPECT_EQ(state(open_agent(options)), TopicState::kOk);

  proxy.set(Proxy::Mode::kCut);
  const Agent agent = open_agent(options);
  EXPECT_EQ(retention(agent), "-1");
  EXPECT_EQ(state(agent), TopicState::kOk);
  proxy.set(Proxy::Mode::kOpen);
  drain(agent);
  expect(0, {"cluster", "set", "--kafka-version", "3.9.2"});
  ASSERT_EVENTUALLY(state(agent) == TopicState::kInvalid);
  EXPECT_EQ(retention(agent), "-1");
}

TEST_F(Knowing, WithNoDefaultsAChangeThatMightDeleteDataIsMarked) {
  EXPECT_TRUE(has(expect(2, prune()), "~ orders  MAY DELETE DATA"));
  const nlohmann::json change = json_of(prune())["topics"][0];
  EXPECT_EQ(change["deletes_data"], true);
  EXPECT_EQ(change["may_delete_data"], true);
  for (const char* risky :
       {"retention.bytes=9223372036854775806", "cleanup.policy=delete", "min.compaction.lag.ms=1d"})
    EXPECT_EQ(json_of(set(risky) + Words{"--dry-run"})["topics"][0]["deletes_data"], true) << risky;
  for (const char* safe :
       {"retention.ms=2d", "retention.ms=unlimited", "retention.bytes=unlimited", "segment.ms=1d"})
    EXPECT_EQ(json_of(set(safe) + Words{"--dry-run"})["topics"][0]["deletes_data"], false) << safe;
}

TEST_F(Knowing, AWriteIsJudgedByTheBrokerThatWouldLoseTheMost) {
  const Agent lax = beside(0, "log.retention.hours=720\nssl.key.password=hush");
  EXPECT_EQ(json_of(prune())["topics"][0]["deletes_data"], false);

  EXPECT_FALSE(has(tree.dump(), "hush"));
  tree.create_topic("plain");
  EXPECT_TRUE(
      has(expect(0, {"get", "plain", "retention.ms"}),
          "2592000000\nwarning: these defaults are from agent a0, and those of broker 1, 2 are not known"));

  Agent strict = beside(1, "log.retention.hours=1");
  EXPECT_TRUE(has(expect(2, prune()), "on broker 1, retention.ms falls from 1d to 1h, which will delete"));
  EXPECT_TRUE(has(expect(0, {"cluster", "show"}), "3600000 on broker 1"));
  EXPECT_TRUE(has(expect(2, {"doctor"}), "[defaults-differ]"));

  static_cast<void>(server_properties(1, "log.retention.hours=720"));
  must(strict.reload());
  ASSERT_EVENTUALLY(json_of(prune())["topics"][0]["deletes_data"] == false);
  tree.put("/config/brokers/2", config_json({{"log.retention.ms", "1000"}}));
  EXPECT_TRUE(has(expect(2, prune()), "on broker 2, retention.ms falls"));
}

TEST_F(Knowing, OneBrokersSettingsDoNotSpeakForAnother) {
  tree.put("/brokers/topics/orders", R"({"version":1,"partitions":{"0":[1]}})");
  const Daemon daemon(
      dir, {"--server-properties",
            server_properties(0, "log.retention.hours=720\nremote.log.storage.system.enable=true")});
  ASSERT_EVENTUALLY(daemon.ready());
  for (const Words& route : {Words{}, Words{"--agent", daemon.socket()}}) {
    EXPECT_TRUE(has(expect(2, prune() + route),
                    "on broker 1 and broker 2, this change of retention.ms may delete data"));
    EXPECT_EQ(json_of(prune() + route)["topics"][0]["deletes_data"], true);
    expect_no_write(1, set("remote.storage.enable=true") + route);
  }
}

TEST_F(Knowing, AnAgentReadsItsBrokersFileAgainWhenThatRestarts) {
  const Agent agent = beside(0, "log.retention.hours=720");
  static_cast<void>(server_properties(0, "log.retention.hours=1"));
  tree.erase("/brokers/ids/0");
  tree.add_broker(0);
  ASSERT_EVENTUALLY(has(cli(prune()).out, "falls from 1d to 1h"));
}

TEST_F(Knowing, ARepairIsMarkedIfUnknownDefaultsMayMakeItDelete) {
  tree.put("/config/topics/orders", "retention.ms=1209600000");
  EXPECT_TRUE(has(expect(2, {"doctor", "--repair", "--dry-run", "--allow-data-loss"}), "MAY DELETE DATA"));
  tree.put("/config/topics/orders", "{");
  EXPECT_EQ(json_of(set("retention.ms=-1") +
                    Words{"--replace", "--allow-data-loss"})["topics"][0]["may_delete_data"],
            true);
}

TEST_F(Knowing, DefaultsFromBeforeABrokersRestartAreNotBelieved) {
  static_cast<void>(beside(0, "log.retention.hours=720"));
  EXPECT_EQ(json_of(prune())["topics"][0]["deletes_data"], false);
  tree.erase("/brokers/ids/0");
  tree.add_broker(0);
  EXPECT_EQ(json_of(prune())["topics"][0]["may_delete_data"], true);
  EXPECT_TRUE(has(expect(0, {"cluster", "show"}), "has not run since its broker started"));
}

TEST_F(Knowing, ADefaultThatMayNotBeReadIsUnknown) {
  tree.create_topic("plain");
  const Daemon daemon(dir, {"--server-properties", server_properties(0, "log.retention.hours=1")});
  ASSERT_EVENTUALLY(daemon.retention("plain") == "3600000");
  tree.put("/config/brokers/<default>", config_json({{"log.retention.ms", "2592000000"}}));
  tree.apply(zk::set_acl("/config/brokers/<default>", {owner_grant()}));
  tree.add_entry(v2_entry("brokers/<default>"));
  ASSERT_EVENTUALLY(cli({"get", "plain", "retention.ms", "--agent", daemon.socket()}).exit == 1);
  EXPECT_TRUE(has(expect(0, {"configs", "--alter", "--topic", "plain", "--add-config", "retention.ms=2d",
                             "--allow-data-loss", "--agent", daemon.socket()}),
                  "may delete data"));
}

TEST_F(Knowing, AnAgentWithNoDefaultsLendsNone) {
  const Daemon daemon(dir, {"--zookeeper", ensemble});
  ASSERT_EVENTUALLY(daemon.ready());
  const Words through = {"--agent", daemon.socket()};
  EXPECT_TRUE(has(expect(0, set("retention.bytes=1GB") + through + Words{"--allow-data-loss"}),
                  "built-in defaults were assumed"));
  EXPECT_TRUE(has(expect(0, Words{"get", "orders"} + through), "built-in defaults were assumed"));
}

TEST_F(Knowing, EveryPlanAndWriteNamesItsCluster) {
  tree.put("/cluster/id", R"({"version":"1","id":"prod"})");
  const std::string name = "cluster 'prod' at " + ensemble;
  EXPECT_TRUE(has(cli(prune()).out, name));
  for (const Words& write :
       {set("segment.ms=1d"), Words{"topics", "--delete", "--topic", "orders"}, Words{"policy", "unset"},
        Words{"init"}, Words{"doctor", "--reannounce"}, Words{"cluster", "unset"}}) {
    const Outcome outcome = cli(write + Words{"--dry-run"});
    EXPECT_TRUE(has(outcome.err, name));
    EXPECT_FALSE(has(outcome.out, name));
    EXPECT_EQ(json_of(write + Words{"--dry-run"})["cluster"]["cluster_id"], "prod");
  }

  const std::string pinned = dir.write("pinned.yaml", cli({"export", "--with-cluster-id"}).out);
  expect(0, {"plan", "-f", pinned});
  tree.put("/cluster/id", R"({"version":"1","id":"staging"})");
  EXPECT_TRUE(has(expect_no_write(1, {"apply", "-f", pinned, "--yes"}), "is meant for cluster 'prod'"));
  EXPECT_TRUE(has(expect(1, {"plan", "-f", dir.write("blank.yaml", "cluster-id:\ntopics: {orders: {}}")}),
                  "blank.yaml:1"));
}

TEST_F(Knowing, AnotherClustersServerPropertiesAreWarnedOfOrRefused) {
  tree.put("/cluster/id", R"({"version":"1","id":"prod"})");
  const Words staging = {"--server-properties", dir.write("staging", "zookeeper.connect=" + server.address() +
                                                                         "/staging\nlog.dirs=" + dir.path())};
  EXPECT_TRUE(has(expect(2, prune() + staging), "may be another cluster"));
  static_cast<void>(dir.write("meta.properties", "cluster.id=staging"));
  for (const Words& command : {prune(), set("segment.ms=1d"), Words{"get", "orders"}, Words{"doctor"}})
    EXPECT_TRUE(has(expect_no_write(1, command + staging), "belong to cluster 'staging'"));
}

TEST_F(Knowing, TheLocalAgentIsUsedIfItFollowsTheSameCluster) {
  const Daemon daemon(dir, {"--zookeeper", proxied});
  ASSERT_EVENTUALLY(daemon.ready());
  expect(0, set("retention.ms=2d") + Words{"--wait"});
  const auto on_host = [&](const std::string& zookeeper, const Words& arguments) {
    return run(Words{program("topicconf")} + arguments,
               {"TOPICCONF_ZOOKEEPER=" + zookeeper,
                "TOPICCONF_CONFIG=" + dir.write("conf", "socket=" + daemon.socket())});
  };
  EXPECT_TRUE(has(on_host(ensemble, {"history"}).out, "1d → 2d"));
  Tree(ensemble + "-other").init();
  EXPECT_TRUE(
      has(on_host(ensemble + "-other", {"rollback", "orders"}).err, "no guard or service is running"));
  EXPECT_EQ(on_host(ensemble, {"rollback", "orders", "--allow-data-loss"}).exit, 0);
  EXPECT_EQ(stored(), retention_of("86400000"));
}

TEST_F(Knowing, VendorsKeysAndPlacementAreRespected) {
  const Settings vendors = {{"confluent.placement.constraints", R"({\"version\":1})"},
                            {"remote.log.msk.disable.policy", "Delete"}};
  tree.put_config("orders", vendors);
  EXPECT_TRUE(has(expect(0, {"doctor"}), "No problems found."));
  expect(0, prune());
  const Words grow = {"topics", "--alter", "--topic", "orders", "--partitions", "2"};
  EXPECT_TRUE(has(expect_no_write(1, grow), "placement constraints"));
  expect_no_write(1, {"topics", "--create", "--topic", "t", "--partitions", "1", "--replication-factor", "1",
                      "--config", "confluent.placement.constraints={}"});
  EXPECT_TRUE(has(expect(0, {"configs", "--alter", "--topic", "orders", "--replace", "--allow-data-loss"}),
                  "it may move or delete data"));

  tree.put("/brokers/topics/orders", R"({"version":2,"partitions":{"0":[0,1]},"observers":{"0":[1]}})");
  expect_no_write(1, grow);
  expect(0, grow + Words{"--replica-assignment", "0:1,1:2"});
  EXPECT_TRUE(has(tree.get("/brokers/topics/orders"), R"("observers":{"0":[1]})"));
  expect(0,
         set("remote.storage.enable=true,local.retention.ms=1h") + Words{"--kafka-version", "2.8.2.tiered"});
}

TEST_F(Knowing, TheTiersMetadataTopicIsInternal) {
  tree.create_topic("__remote_log_metadata");
  EXPECT_TRUE(
      has(expect_no_write(1, {"topics", "--delete", "--topic", "__remote_log_metadata"}), "internal"));
  EXPECT_TRUE(
      has(expect_no_write(1, {"topics", "--alter", "--topic", "__remote_log_metadata", "--partitions", "9"}),
          "internal"));
}

TEST_F(Knowing, ARegistrationThatIsNoneGetsNoReplica) {
  tree.put("/brokers/ids/7", "host-1400000000000:host:9092");
  EXPECT_TRUE(
      has(expect(0, {"topics", "--create", "--topic", "t", "--partitions", "8", "--replication-factor", "3"}),
          "broker 7 gets no replica"));
  expect(0, {"topics", "--alter", "--topic", "t", "--partitions", "16"});
  EXPECT_FALSE(has(cli({"topics", "--describe", "--topic", "t"}).out, "Replicas: 7"));
  EXPECT_TRUE(has(expect(2, {"doctor"}), "[bad-registration]"));
}

TEST_F(Knowing, ALocalRetentionAboveTheWholeStopsSomeReleases) {
  EXPECT_TRUE(has(expect_no_write(1, set("local.retention.ms=2d") + Words{"--kafka-version", "3.4.1"}),
                  "fails at its next start"));
  EXPECT_FALSE(
      has(expect(0, set("local.retention.ms=2d") + Words{"--kafka-version", "3.6.2"}), "next start"));
  EXPECT_TRUE(has(expect(2, {"doctor"}), "this cluster may have one"));
}

}  // namespace
}  // namespace topicconf::testing
