// Damaged configs where no broker is guarded: who restores them, and what everybody says until then.
#include "governance/command_test.h"
#include "support/daemon.h"

namespace topicconf::testing {
namespace {

constexpr const char* kOrders = "/config/topics/orders";
constexpr const char* kBroken = R"({"version":1,"config":{"retention.ms":"-)";

class Damage : public CommandTest {
 protected:
  Damage() { tree.create_topic("orders", kept); }

  void damage(const std::string& bytes = kBroken) {
    tree.put(kOrders, bytes);
    tree.add_entry(v2_entry("topics/orders"));
  }
  bool is_restored() { return tree.send(zk::get(kOrders)).data == config_json(kept); }
  std::int32_t version() { return tree.apply(zk::stat(kOrders)).stat.version; }

  const Settings kept = retention_of("-1");
};

TEST_F(Damage, OneOfSeveralAgentsRestoresItAndAllKeepTheBytes) {
  const std::array agents = {open_agent({.restore_invalid = true}), open_agent({.restore_invalid = true}),
                             open_agent()};
  damage();
  ASSERT_EVENTUALLY(is_restored());
  for (const Agent& agent : agents) drain(agent);
  EXPECT_EQ(version(), 2);
  ASSERT_EVENTUALLY(agents[0].status().damage_restored + agents[1].status().damage_restored == 1);
  EXPECT_TRUE(has(last_entry(), "restored the last good config over"));
  const auto has_bytes = [](const Agent& agent) {
    return std::ranges::any_of(agent.history({}), [](const HistoryEntry& entry) {
      return static_cast<bool>(has(entry.problem, kBroken));
    });
  };
  EXPECT_TRUE(std::ranges::any_of(agents, has_bytes));
}

TEST_F(Damage, AnAgentThatMissedAWriteRestoresNothing) {
  Agent agent = open_agent({.restore_invalid = true});
  tree.create_topic("other", kept);
  ASSERT_EVENTUALLY(state(agent, "other") == TopicState::kOk);
  tree.apply(zk::multi({zk::set(kOrders, config_json(retention_of("5000"))), zk::set(kOrders, kBroken)}));
  tree.add_entry(v2_entry("topics/orders"));
  tree.put("/config/topics/other", kBroken);
  tree.add_entry(v2_entry("topics/other"));
  ASSERT_EVENTUALLY(agent.status().damage_restored == 1);
  EXPECT_EQ(tree.get(kOrders), kBroken);
  EXPECT_TRUE(has(agent.status().damage.at(0).remedy, "a write before the damage may have been missed"));
}

TEST_F(Damage, WithNoSettingsTheServiceRestoresAnEmptiedConfigAndAnyAgentKeepsIt) {
  const Agent agent = open_agent();
  damage("");
  ASSERT_EVENTUALLY(state(agent) == TopicState::kInvalid);
  EXPECT_EQ(retention(agent), "-1");
  tree.alter("orders", kept);

  const Daemon daemon(dir, {"--zookeeper", ensemble});
  ASSERT_EVENTUALLY(daemon.ready());
  damage("");
  ASSERT_EVENTUALLY(is_restored());
}

TEST_F(Damage, NothingIsRestoredFromAHistoryThatABackupHasUndone) {
  ZooKeeperServer own;
  Tree restored(own.address());
  restored.init();
  for (const char* topic : {"orders", "other"}) restored.create_topic(topic, kept);
  const auto run_agent = [&](const std::function<bool(const Agent&)>& until) {
    const Agent agent = must(Agent::open(
        {.ensemble = own.address(), .state_dir = dir.path(), .id = "a", .restore_invalid = true}));
    return eventually(
        [&] { return agent.in_sync() && restored.exists("/topicconf/agents/a") && until(agent); });
  };
  ASSERT_TRUE(run_agent([](const Agent&) { return true; }));
  const TempDir backup;
  own.kill();
  own.back_up(backup);
  own.start();
  restored.alter("orders", retention_of("1000"));
  ASSERT_TRUE(run_agent([](const Agent& agent) { return retention(agent) == "1000"; }));

  own.kill();
  own.restore(backup);
  own.start();
  for (int i = 0; i < 50; ++i) restored.put("/filler", "");  // So that the zxids pass those that it knows.
  restored.alter("orders", retention_of("9000"));
  for (const char* path : {kOrders, "/config/topics/other"}) restored.put(path, kBroken);
  ASSERT_TRUE(run_agent([](const Agent& agent) { return agent.status().damage_restored == 1; }));
  EXPECT_EQ(restored.get(kOrders), kBroken);
}

TEST_F(Damage, ADeletedTopicStaysDeleted) {
  Agent agent = open_agent({.restore_invalid = true});
  tree.delete_topic("orders");
  tree.add_entry(v2_entry("topics/orders"));
  drain(agent);
  ASSERT_EVENTUALLY(!agent.find("orders"));
  EXPECT_FALSE(tree.exists(kOrders));
}

TEST_F(Damage, AWriterThatKeepsBreakingATopicIsNamedAndOutwaited) {
  const Agent agent = open_agent({.restore_invalid = true});
  for (int time = 0; time < 4; ++time) {
    damage();
    ASSERT_EVENTUALLY(is_restored());
    drain(agent);
  }
  EXPECT_TRUE(has(log.lines(), "orders has been damaged 4 times, so it is restored only in 1 s"));
}

TEST_F(Damage, NothingIsRestoredDuringAMigration) {
  const Agent agent = open_agent({.restore_invalid = true});
  tree.put("/migration", R"({"version":0,"kraft_metadata_offset":5,"kraft_controller_id":3000})");
  damage();
  ASSERT_EVENTUALLY(has(agent.status().problems, "cannot restore a damaged config"));
  EXPECT_EQ(tree.get(kOrders), kBroken);
}

TEST_F(Damage, ItIsCriticalEverywhere) {
  const Daemon daemon(dir, {"--zookeeper", ensemble, "--id", "a", "--restore-invalid=false"});
  ASSERT_EVENTUALLY(daemon.ready());
  damage();
  const std::string said =
      "critical: the config of orders is unusable, and Kafka brokers 0, 1, 2 are not guarded. A "
      "broker with no guard reads it as no overrides, and then DELETES RECORDS";
  ASSERT_EVENTUALLY(has(daemon.err(), said));
  ASSERT_EVENTUALLY(has(cli({"status"}).err, said));
  for (const Words& flags : {Words(), Words{"--agent", daemon.socket()}}) {
    EXPECT_TRUE(has(expect(0, Words{"get", "orders"} + flags), said));
    EXPECT_TRUE(has(expect(0, Words{"status"} + flags), said));
    EXPECT_EQ(json_of(Words{"get", "orders"} + flags).at("damage").at("deletes_data"), true);
  }
  EXPECT_TRUE(has(expect(2, {"doctor"}), "critical: " + chroot + kOrders));
  EXPECT_TRUE(has(daemon.get("/metrics").body, "topicconf_critical_topics 1"));

  damage(config_json(retention_of("7d")));
  ASSERT_EVENTUALLY(has(daemon.err(), "FAILS AT ITS NEXT START"));
}

TEST_F(Damage, RollbackAndRepairUseTheAgentsLastGoodConfigThoughNothingWasAnnounced) {
  const Daemon daemon(dir, {"--zookeeper", ensemble, "--id", "", "--restore-invalid=false"});
  ASSERT_EVENTUALLY(daemon.ready());
  const Words repair = {"doctor", "--repair", "--yes", "--backup"};
  int turn = 0;
  for (const std::optional<std::string>& bytes : std::vector<std::optional<std::string>>{
           kBroken, "", config_json(retention_of("soon")), std::nullopt}) {
    for (const Words& command : {Words{"rollback", "orders"}, repair + Words{dir / std::to_string(++turn)}}) {
      bytes ? tree.put(kOrders, bytes) : tree.erase(kOrders);
      expect(0, command + Words{"--agent", daemon.socket()});
      ASSERT_TRUE(is_restored()) << command[0] << " on " << bytes.value_or("no znode");
      ASSERT_EVENTUALLY(daemon.get("/v1/topics/orders?refresh=true").json().at("state") == "ok");
    }
  }

  tree.apply(zk::multi({zk::set(kOrders, config_json(retention_of("5000"))), zk::set(kOrders, kBroken)}));
  EXPECT_TRUE(has(expect_no_write(2, repair + Words{dir / "unused", "--agent", daemon.socket()}),
                  "rollback --dry-run --force orders"));
  EXPECT_EQ(daemon.get("/v1/topics/orders?refresh=yes").status, 400);
}

TEST_F(Damage, ThePreflightLooksOnlyAtWhatHarmsThisBroker) {
  const auto preflight = [&](int broker) {
    return Words{
        "doctor", "--preflight", "--server-properties",
        dir.write("server.properties", "broker.id=" + std::to_string(broker) +
                                           "\nzookeeper.connect=" + ensemble + "\nlog.dirs=" + dir / "logs")};
  };
  tree.put("/brokers/topics/orders", R"({"version":1,"partitions":{"0":[0,1]}})");
  for (const char* made : {"logs", "logs/orders-0"}) {  // The directory is missing, and then empty.
    const std::string blind = expect(0, preflight(0));
    EXPECT_TRUE(has(blind, "NOT CHECKED: this broker's logs") && has(blind, dir / "logs") &&
                has(blind, "is incomplete"))
        << blind;
    std::filesystem::create_directory(dir / made);
  }
  EXPECT_TRUE(has(expect(0, preflight(0)), "No topic or broker config would stop this broker"));
  tree.put(kOrders, kBroken);
  EXPECT_TRUE(has(expect_no_write(2, preflight(1)), "[ignored-config]"));
  expect(2, {"doctor", "--preflight"});
  expect(0, preflight(2));
  tree.put_config("orders", retention_of("7d"));
  EXPECT_TRUE(has(expect(2, preflight(2)), "[stops-broker]"));

  tree.apply(zk::set_acl(kOrders, {owner_grant()}));
  EXPECT_TRUE(has(expect(0, preflight(0)), "NOT CHECKED: " + chroot + kOrders));
  EXPECT_TRUE(has(expect(0, {"doctor", "--preflight", "--zookeeper", ensemble + "-new"}), "NOT CHECKED"));
  expect(1, {"doctor", "--preflight", "--repair"});
}

TEST_F(Damage, ThePreflightStopsABrokerOnlyIfAllOfItsLogsHaveLostTheirConfigs) {
  for (const char* name :
       {"orders-0", "leftover-3", "doomed-0.0123456789abcdef0123456789abcdef-delete", "__consumer_offsets-7"})
    std::filesystem::create_directories(dir / (std::string("logs/") + name));
  tree.create_topic("__consumer_offsets");
  tree.create_topic("elsewhere");
  const Words preflight = {
      "doctor", "--preflight", "--server-properties",
      dir.write("server.properties", "log.dirs=" + dir / "logs" + "\nzookeeper.connect=" + ensemble)};
  const std::string partial = expect(0, preflight);
  EXPECT_TRUE(has(partial, "NOT CHECKED: this broker has logs of leftover, for which") &&
              has(partial, "is incomplete"))
      << partial;

  tree.erase(kOrders);
  EXPECT_TRUE(has(expect(2, preflight), "[lost-tree]"));
  EXPECT_TRUE(has(expect(0, {"doctor", "--preflight"}), "NOT CHECKED: this broker's logs"));

  expect(0, {"configs", "--alter", "--topic", "orders", "--replace"});  // As the fix says.
  expect(0, preflight);
}

TEST_F(Damage, TheDoctorSaysWhatItCouldNotSeeOfABroker) {
  const Words doctor = {
      "doctor", "--server-properties",
      dir.write("server.properties", "log.dirs=" + dir / "logs" + "\nzookeeper.connect=" + ensemble)};
  const std::string blind = expect(0, doctor);
  EXPECT_TRUE(has(blind, "NOT CHECKED: this broker's logs") && has(blind, "leaves out what is NOT CHECKED"))
      << blind;

  std::filesystem::create_directories(dir / "logs/orders-0");
  dir.write("logs/meta.properties", "version=0\nbroker.id=0\ncluster.id=old");
  tree.put("/cluster/id", R"({"version":"1","id":"old"})");
  const std::string seeing = expect(0, doctor);
  EXPECT_FALSE(has(seeing, "NOT CHECKED: this broker's") || has(seeing, "NOT CHECKED: the cluster's"))
      << seeing;

  tree.apply(zk::set_acl("/cluster/id", {owner_grant()}));
  for (const Words& command : {doctor, doctor + Words{"--preflight"}}) {
    const std::string closed = expect(0, command);
    EXPECT_TRUE(has(closed, "NOT CHECKED: the cluster's id") && !has(closed, "[lost-cluster-id]")) << closed;
  }
}

TEST_F(Damage, TheDoctorSeesFromABrokersLogsThatATreeWasMadeAnew) {
  std::filesystem::create_directories(dir / "logs/__consumer_offsets-7");
  dir.write("logs/meta.properties", "version=0\nbroker.id=0\ncluster.id=old");
  const std::string anew = ensemble + "-anew";
  const Words doctor = {
      "doctor", "--server-properties",
      dir.write("server.properties", "log.dirs=" + dir / "logs" + "\nzookeeper.connect=" + anew),
      "--zookeeper", anew};
  expect(0, {"init", "--zookeeper", anew});
  EXPECT_TRUE(has(expect(0, {"doctor", "--zookeeper", anew}), "no topic and no registered broker"));
  for (const Words& command : {doctor, doctor + Words{"--preflight"}}) {
    const std::string found = expect(2, command);
    EXPECT_TRUE(has(found, "[lost-cluster-id]") && has(found, "[lost-tree]")) << found;
  }

  expect(0, {"init", "--zookeeper", anew, "--cluster-id", "made-up"});
  for (const Words& command : {doctor, doctor + Words{"--preflight"}}) {
    const std::string refused = expect(1, command);
    EXPECT_TRUE(has(refused, "holds cluster 'made-up'") && has(refused, "runbook-znodes.md")) << refused;
  }
}

}  // namespace
}  // namespace topicconf::testing
