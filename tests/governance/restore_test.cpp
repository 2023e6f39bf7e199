// `topicconf restore`, over made-up log directories. The `brokers` suite runs it under real Kafka.
#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include <boost/endian/conversion.hpp>
#include <fmt/core.h>

#include <topicconf/remote.h>

#include "governance/command_test.h"
#include "support/log_files.h"

namespace topicconf::testing {
namespace {

using nlohmann::json;

constexpr const char* kTopicId = "q83vEjRWeJCrze8SNFZ4kA";

class Restoring : public CommandTest {
 protected:
  Restoring() {
    tree.erase("/brokers/ids/2");
    tree.create_topic("orders", retention_of("-1"));
  }

  void hold(int broker, const std::string& partition, int epoch, const std::string& id = kTopicId) const {
    const std::string folder = fmt::format("logs-{}/{}", broker, partition);
    write_log(dir / folder, {{100, 1h}});
    if (!id.empty()) dir.write(folder + "/partition.metadata", "version: 0\ntopic_id: " + id);
    dir.write(folder + "/leader-epoch-checkpoint", fmt::format("0\n2\n0 0\n{} 50\n", epoch));
  }
  ~Restoring() override { std::ranges::for_each(locks_, close); }

  /// Holds the lock that a running broker has on its log directory.
  void run_broker(int broker) {
    const int file = open(dir.write(fmt::format("logs-{}/.lock", broker), "").c_str(), O_RDWR | O_CLOEXEC);
    struct flock lock{.l_type = F_WRLCK};
    ASSERT_EQ(fcntl(locks_.emplace_back(file), F_SETLK, &lock), 0);
  }
  void stop_last_broker() {
    close(locks_.back());
    locks_.pop_back();
  }
  void assign(const std::string& partitions) {
    tree.put("/brokers/topics/orders", R"({"version":1,"partitions":)" + partitions + "}");
  }
  [[nodiscard]] AgentMemory remains() const {
    return must(must(RemoteAgent::open({agent->socket()})).remains());
  }
  /// As a recursive delete does it while the agent is not looking.
  void wipe(const Lines& roots) {
    ASSERT_EVENTUALLY(remains().layouts.contains("orders"));
    agent->signal(SIGSTOP);
    for (const std::string& root : roots) tree.erase(root);
    agent->signal(SIGCONT);
  }
  void lose(const std::string& topic) {
    ASSERT_EVENTUALLY(remains().layouts.contains(topic));
    tree.delete_topic(topic);
    ASSERT_EVENTUALLY(agent->retention(topic) == "404");
  }
  [[nodiscard]] Words restore(const Words& flags) const {
    return Words{"restore", "--agent", agent->socket()} + flags;
  }
  /// Agents write their own znodes meanwhile.
  std::string expect_no_restore(int exit, const Words& arguments) {
    const std::string before = tree.dump("/config") + tree.dump("/brokers");
    std::string said = expect(exit, arguments);
    EXPECT_EQ(tree.dump("/config") + tree.dump("/brokers"), before);
    return said;
  }
  json znode(const std::string& path) { return json::parse(tree.get("/brokers/topics/" + path)); }

  std::unique_ptr<Daemon> agent;

 private:
  std::vector<int> locks_;
};

TEST_F(Restoring, TheAssignmentTheIdAndTheLeadersComeFromTheLogs) {
  agent = beside(0);
  const auto other = beside(1);
  hold(0, "orders-0", 3);
  hold(1, "orders-0", 7);
  hold(0, "orders-1", 2);
  tree.put("/controller", R"({"version":1,"brokerid":0})");
  lose("orders");
  EXPECT_TRUE(has(expect(0, restore({"--list"})), "vanished"));
  EXPECT_TRUE(has(expect(1, restore({"--all"})), "add --yes"));
  EXPECT_TRUE(has(expect(0, restore({"--all", "--dry-run"})), "the newest records are on 1\n"));
  ASSERT_FALSE(tree.exists("/config/topics/orders") || !tree.exists("/controller"));

  expect(0, restore({"--all", "--yes", "--wait", "--author", "ana"}));
  EXPECT_EQ(stored(), retention_of("-1"));
  EXPECT_EQ(znode("orders")["topic_id"], kTopicId);
  EXPECT_EQ(znode("orders")["partitions"]["0"].size(), 2U);
  const json state = znode("orders/partitions/0/state");
  EXPECT_TRUE(state["leader"] == 1 && state["isr"] == json{1} && state["leader_epoch"] > 7) << state;
  EXPECT_FALSE(tree.exists("/controller"));
  EXPECT_EQ(agent->get("/v1/history?limit=1").json()["history"][0]["author"], "ana");
  EXPECT_TRUE(has(expect_no_restore(0, restore({"--all", "--yes"})), "nothing to restore"));
  EXPECT_TRUE(has(expect_no_restore(1, restore({"--topic", "orders", "--yes"})), "is not overwritten"));
  EXPECT_TRUE(
      has(expect_no_restore(1, restore({"--topic", "ordres", "--yes"})), "remembers no topic 'ordres'"));
}

TEST_F(Restoring, ALostAssignmentAndItsReturnAreInTheHistory) {
  tree.erase("/brokers/ids/1");
  agent = beside(0);
  hold(0, "orders-0", 3);
  ASSERT_EVENTUALLY(remains().layouts.contains("orders"));
  tree.erase("/brokers/topics/orders");
  ASSERT_EVENTUALLY(
      has(cli({"history", "--agent", agent->socket()}).out, "its znode under /brokers/topics has gone"));
  EXPECT_TRUE(has(cli({"doctor"}).out, "topicconf restore --topic orders"));
  expect(0, restore({"--topic", "orders", "--yes", "--wait", "--author", "ana"}));
  EXPECT_EQ(agent->get("/v1/history?limit=1").json()["history"][0]["author"], "ana");
  EXPECT_EQ(agent->get("/v1/status").json()["deleted_topics"], 0);
}

TEST_F(Restoring, WhileABrokerIsSilentOnlyTheConfigComesBack) {
  agent = beside(0);
  hold(0, "orders-0", 3);
  lose("orders");
  EXPECT_TRUE(has(expect(2, restore({"--all", "--yes", "--wait"})),
                  "the logs of broker 1 are not known: no agent runs there"));
  EXPECT_EQ(stored(), retention_of("-1"));
  EXPECT_FALSE(tree.exists("/brokers/topics/orders"));
  EXPECT_EQ(agent->get("/v1/status").json()["vanished_topics"], 1);
  EXPECT_TRUE(has(expect(0, restore({"--all", "--yes", "--force"})), "MAY DELETE DATA"));
  EXPECT_EQ(znode("orders")["partitions"], json::parse(R"({"0":[0]})"));
}

TEST_F(Restoring, LogsThatDoNotAddUpAreNotGuessedAt) {
  tree.create_topic("holed");
  assign(R"({"0":[0,1]})");
  agent = beside(0);
  const auto other = beside(1);
  hold(0, "orders-0", 3);
  hold(1, "orders-0", 3, "AAAAAAAAAAAAAAAAAAAAAw");
  hold(0, "holed-1", 3);
  for (const char* topic : {"orders", "holed"}) lose(topic);
  const std::string said = expect(2, restore({"--all", "--yes"}));
  EXPECT_TRUE(has(said, "orders: its logs have different topic ids") &&
              has(said, "holed: no broker that answered holds partition 0"))
      << said;
  EXPECT_EQ(tree.children("/brokers/topics"), Lines());
}

TEST_F(Restoring, ATopicThatWasDeletedOnPurposeComesBackOnlyByName) {
  agent = beside(0);
  expect(0, {"topics", "--delete", "--topic", "orders"});
  ASSERT_EVENTUALLY(has(cli({"status"}).out, " live   0"));
  lose("orders");
  EXPECT_TRUE(has(expect(1, restore({"--topic", "orders", "--yes"})), "is marked for deletion"));
  tree.erase("/admin/delete_topics/orders");
  EXPECT_TRUE(has(expect(0, restore({"--all", "--yes"})), "it was deleted on purpose"));
  EXPECT_FALSE(tree.exists("/config/topics/orders"));
  expect(0, {"export", "--agent", agent->socket()});
  hold(0, "orders-0", 3);
  EXPECT_TRUE(has(expect(1, restore({"--all", "--yes"})), "its logs are still there"));
  std::filesystem::remove_all(dir / "logs-0/orders-0");
  EXPECT_TRUE(has(expect(0, restore({"--topic", "orders", "--yes"})), "it comes back empty"));
  EXPECT_EQ(stored(), retention_of("-1"));
  EXPECT_EQ(znode("orders")["partitions"], json::parse(R"({"0":[0]})"));
}

TEST_F(Restoring, ATopicThatWasMadeAgainIsNeverOverwritten) {
  agent = beside(0);
  lose("orders");
  Admin admin = open_admin();
  const RemoteAgent remote = must(RemoteAgent::open({agent->socket()}));
  const RecoveryPlan plan = must(admin.plan_recovery({.remains = must(remote.remains())}));
  tree.create_topic("orders");
  EXPECT_TRUE(fails(admin.recover(plan), ErrorCode::kRefused, "changed after it was planned"));
  ASSERT_EVENTUALLY(agent->retention() != "404");
  EXPECT_TRUE(
      has(expect_no_restore(1, restore({"--all", "--yes"})), "the one that vanished had retention.ms=-1"));
}

TEST_F(Restoring, AStandInsOverridesNeverCutTheRealTopicsLogsShort) {
  tree.erase("/brokers/ids/1");
  agent = beside(0);
  hold(0, "orders-0", 3);
  lose("orders");
  tree.create_topic("orders");
  ASSERT_EVENTUALLY(has(agent->get("/v1/deleted").body, R"("replaced":true)"));
  lose("orders");
  EXPECT_TRUE(has(expect(0, restore({"--all", "--yes"})), "as they keep more"));
  EXPECT_EQ(stored(), retention_of("-1"));
}

TEST_F(Restoring, WithOnlyTheClustersIdLeftTheAgentsStillKnowTheBrokersAndTheirDefaults) {
  tree.put("/config/brokers/1", config_json({{"log.retention.ms", "-1"}}));
  tree.put_config("orders", {{"unclean.leader.election.enable", "true"}});
  assign(R"({"0":[0,1]})");
  agent = beside(0);
  const auto other = beside(1);
  hold(0, "orders-0", 3);
  hold(1, "orders-0", 4);
  tree.put("/cluster/id", R"({"version":"1","id":"ours"})");  // As when Kafka first starts after the agents.
  tree.add_broker(2);
  for (const auto* daemon : {agent.get(), other.get()})
    ASSERT_EVENTUALLY(daemon->get("/v1/status").json()["cluster_id"] == "ours");
  expect(0, {"configs", "--alter", "--topic", "orders", "--add-config", "retention.ms=1s", "--for", "1h",
             "--wait", "--allow-data-loss"});

  for (const auto* daemon : {agent.get(), other.get()}) daemon->signal(SIGSTOP);
  for (const char* root : {"/brokers", "/config", "/topicconf"}) tree.erase(root);
  for (const auto* daemon : {agent.get(), other.get()}) daemon->signal(SIGCONT);
  ASSERT_EVENTUALLY(!agent->ready() && !other->ready());
  expect(0, {"init"});

  const std::string said = expect(2, restore({"--all", "--dry-run", "--timeout", "4s"}));
  EXPECT_TRUE(has(said, "on broker 0, 1, and on no other")) << agent->err();
  EXPECT_TRUE(has(said, "the logs of broker 2 are not known: it was registered lately"));
  EXPECT_TRUE(has(said, "+ /config/brokers/1") && has(said, "whether broker 2 had defaults")) << said;
  EXPECT_TRUE(has(said, "take this tree up only once it is whole"));
  EXPECT_TRUE(has(said, "+ retention.ms=1000")) << "its revert comes back with the partitions";
  EXPECT_TRUE(has(cli(restore({"--all", "--dry-run", "--force", "--timeout", "4s"})).out,
                  "it allows unclean elections"));
}

TEST_F(Restoring, WithNoTopicIdsALogThatIsAheadOnAnotherBrokerIsRefusedAndNeverCounts) {
  agent = beside(0);
  const auto other = beside(1);
  hold(0, "orders-0", 3, "");
  hold(1, "orders-0", 9, "");
  hold(1, "orders-1", 9, "");
  lose("orders");
  const std::string said = expect(2, restore({"--all", "--yes"}));
  EXPECT_TRUE(has(said, "broker 1 was not known to hold partition 0") && has(said, "to hold partition 1"))
      << said;
  EXPECT_FALSE(tree.exists("/brokers/topics/orders"));
  EXPECT_TRUE(has(expect(0, restore({"--all", "--yes", "--force"})), "MAY DELETE DATA"));
  EXPECT_EQ(znode("orders")["partitions"], json::parse(R"({"0":[0]})"));
}

TEST_F(Restoring, TheCountOfPartitionsAndTheReplicasOrderAreRememberedAcrossARestart) {
  assign(R"({"0":[1,0],"1":[1]})");
  const Words durable = {"--state-dir", dir / "state"};
  agent = beside(0, "", durable);
  const auto other = beside(1);
  for (const int broker : {0, 1}) hold(broker, "orders-0", 3);
  lose("orders");
  ASSERT_EQ(agent->stop(), 0);
  agent = beside(0, "", durable);
  EXPECT_TRUE(
      has(expect(2, restore({"--all", "--yes"})), "partition 1 was on broker 1, and no log of it was found"));
  EXPECT_FALSE(tree.exists("/brokers/topics/orders"));
  expect(0, restore({"--all", "--yes", "--force"}));
  EXPECT_EQ(znode("orders")["partitions"], json::parse(R"({"0":[1,0],"1":[1]})"));
}

TEST_F(Restoring, AStandInOnAnotherBrokerNeverTakesThePlaceOfTheRealPartitions) {
  assign(R"({"0":[1],"1":[1]})");
  agent = beside(0);
  const auto other = beside(1);
  for (const char* folder : {"orders-0", "orders-1"}) hold(1, folder, 3, "");
  lose("orders");
  tree.create_topic("orders");
  ASSERT_EVENTUALLY(remains().layouts.at("orders").size() == 2 && agent->retention() != "404");
  lose("orders");
  hold(0, "orders-0", 5, "");
  EXPECT_TRUE(has(expect(2, restore({"--all", "--yes", "--force"})), "more than one has left records"));
  std::filesystem::remove_all(dir / "logs-0/orders-0");
  expect(0, restore({"--all", "--yes"}));
  EXPECT_EQ(znode("orders")["partitions"], json::parse(R"({"0":[1],"1":[1]})"));
}

TEST_F(Restoring, WhileEitherOfTwoRunningBrokersMayLeadNotEvenForceChooses) {
  assign(R"({"0":[0,1]})");
  tree.put("/brokers/topics/orders/partitions/0/state", R"({"leader":1,"leader_epoch":2,"isr":[0,1]})");
  agent = beside(0);
  const auto other = beside(1);
  for (const int broker : {0, 1}) {
    hold(broker, "orders-0", 3);  // A leader has been elected since.
    run_broker(broker);
  }
  lose("orders");
  EXPECT_TRUE(has(expect(2, restore({"--all", "--yes", "--force"})), "it could get two leaders"));
  EXPECT_FALSE(tree.exists("/brokers/topics/orders"));
  stop_last_broker();
  expect(0, restore({"--all", "--yes"}));
  EXPECT_EQ(znode("orders/partitions/0/state")["isr"], json{0});
}

TEST_F(Restoring, OnceTheLastLeaderHasStoppedOneOfItsRunningFollowersTakesOver) {
  tree.add_broker(2);
  assign(R"({"0":[0,1,2]})");
  tree.put("/brokers/topics/orders/partitions/0/state", R"({"leader":0,"leader_epoch":3,"isr":[0,1,2]})");
  agent = beside(0);
  const std::array others = {beside(1), beside(2)};
  for (const int broker : {0, 1, 2}) hold(broker, "orders-0", 3);
  for (const int broker : {1, 2}) run_broker(broker);
  lose("orders");
  expect(0, restore({"--all", "--yes"}));
  EXPECT_EQ(znode("orders/partitions/0/state")["isr"], json{1});
}

TEST_F(Restoring, ALeaderWhoseLogIsMissingOrShorterWithNoEpochsIsADoubt) {
  assign(R"({"0":[0,1]})");
  tree.put("/brokers/topics/orders/partitions/0/state", R"({"leader":0,"leader_epoch":3,"isr":[0]})");
  agent = beside(0);
  const auto other = beside(1);
  write_log(dir / "logs-1/orders-0", {{100, 2h}, {100, 1h}});
  lose("orders");
  EXPECT_TRUE(
      has(expect(2, restore({"--all", "--yes"})), "broker 0 last led partition 0, and its log was not"));
  write_log(dir / "logs-0/orders-0", {{100, 2h}});
  EXPECT_TRUE(has(expect(1, restore({"--all", "--yes"})), "no epoch tells whose are the newer"));
  expect(0, restore({"--all", "--yes", "--force"}));
  EXPECT_EQ(znode("orders/partitions/0/state")["isr"], json{0});
}

TEST_F(Restoring, AConfigThatMayBeOutOfDateAndDeletesRecordsNeedsConsent) {
  tree.put_config("orders", retention_of("1000"));
  agent = beside(0, "", {"--state-dir", dir / "state"});
  ASSERT_EQ(agent->stop(), 0);
  tree.put_config("orders", retention_of("-1"));
  tree.erase("/config/topics/orders");
  agent = beside(0, "", {"--state-dir", dir / "state"});
  const Words named = restore({"--topic", "orders", "--yes"});
  EXPECT_TRUE(has(expect_no_restore(1, named), "add --allow-data-loss"));
  expect(0, named + Words{"--allow-data-loss"});
  EXPECT_EQ(stored(), retention_of("1000"));
}

TEST_F(Restoring, AnIndexEntryCountsOnlyIfTheLogBearsItOut) {
  // Batches of one record and 100 bytes, and an index whose later entries are of records that were truncated.
  const auto write = [&](int broker, std::int64_t end, const std::vector<std::pair<int, int>>& entries) {
    hold(broker, "orders-0", 3);
    const std::string stem = dir / fmt::format("logs-{}/orders-0/{:020}", broker, 100);
    std::ofstream segment(stem + ".log");
    for (std::int64_t offset = 100; offset < end; ++offset) {
      std::array<unsigned char, 100> batch{};
      boost::endian::store_big_s64(batch.data(), offset);
      boost::endian::store_big_s32(&batch[8], 88);
      batch[16] = 2;
      segment << std::string(batch.begin(), batch.end());
    }
    std::ofstream index(stem + ".index");
    for (const auto& [offset, position] : entries) {
      std::array<unsigned char, 8> entry{};
      boost::endian::store_big_s32(entry.data(), offset);
      boost::endian::store_big_s32(&entry[4], position);
      index << std::string(entry.begin(), entry.end());
    }
  };
  assign(R"({"0":[0,1]})");
  agent = beside(0);
  const auto other = beside(1);
  write(0, 1010, {{900, 90'000}});
  write(1, 1200, {{900, 90'000}, {1000, 100'050}, {1500, 150'000}});
  lose("orders");
  EXPECT_TRUE(has(expect(0, restore({"--all", "--dry-run"})), "the newest records are on 1\n"));
}

class RestoringKafkasTree : public Restoring {
 protected:
  RestoringKafkasTree() {
    tree.erase("/brokers/ids/1");
    tree.put("/cluster/id", R"({"version":"1","id":"ours"})");
    tree.put("/controller_epoch", "7");
    give_out_ids(4000);
    for (int i = 0; i < 4; ++i) tree.put("/brokers/seqid", "");
    for (int i = 0; i < 3; ++i) tree.add_entry("orders");
  }
  void give_out_ids(int first) {
    tree.put(
        "/latest_producer_id_block",
        fmt::format(R"({{"version":1,"broker":0,"block_start":"{}","block_end":"{}"}})", first, first + 999));
  }
  void lose_all(const std::string& properties = "") {
    agent = beside(0, properties);
    hold(0, "orders-0", 3);
    Lines roots = tree.children("/");
    for (std::string& name : roots) name.insert(0, "/");
    wipe(roots);
  }
  std::int64_t last_producer_id() {
    return std::stoll(json::parse(tree.get("/latest_producer_id_block"))["block_end"].get<std::string>());
  }
  void expect_counters_above_the_old() {
    EXPECT_GT(last_producer_id(), 4999);
    EXPECT_GT(std::stoi(tree.get("/controller_epoch")), 7);
    EXPECT_GE(tree.apply(zk::stat("/brokers/seqid")).stat.version, 3);
  }
};

TEST_F(RestoringKafkasTree, InitResumesTheCountersBeforeAnyBrokerCanStart) {
  lose_all();
  const Words init = {"init", "--agent", agent->socket(), "--zookeeper", ensemble};
  EXPECT_TRUE(has(expect(0, init + Words{"--dry-run"}), "Would raise /controller_epoch"));
  EXPECT_FALSE(tree.exists("/controller_epoch"));
  expect(0, init);
  expect_counters_above_the_old();
  EXPECT_GT(tree.add_entry("orders"), "/config/changes/config_change_0000000002");
  EXPECT_TRUE(has(expect(0, init), "Nothing was created"));
}

TEST_F(RestoringKafkasTree, AFailureAfterTheCountersDoesNotSayThatNothingWasWritten) {
  lose_all();
  expect(0, {"init", "--cluster-id", "ours"});
  tree.apply(zk::set_acl("/brokers/topics", {owner_grant(), {zk::Grant::kRead}}));
  const auto failed = cli(restore({"--all", "--yes", "--output", "json"}));
  expect_counters_above_the_old();
  EXPECT_TRUE(json::parse(failed.out).at("written").is_null()) << failed.out << failed.err;
}

TEST_F(RestoringKafkasTree, InitWithTheClustersIdNeedsNoAgentForThat) {
  lose_all();
  give_out_ids(0);  // An old broker has started meanwhile, and stopped again.
  expect(0, {"init", "--cluster-id", "ours"});
  expect_counters_above_the_old();
}

TEST_F(RestoringKafkasTree, ABrokerThatTookOldProducerIdsMustStopFirst) {
  lose_all();
  expect(0, {"init"});
  tree.add_broker(0);
  tree.put("/controller", R"({"version":1,"brokerid":0})");
  tree.put("/controller_epoch", "1");
  give_out_ids(0);
  expect(0, {"init", "--cluster-id", "ours"});
  EXPECT_TRUE(has(expect(2, {"init", "--agent", agent->socket(), "--zookeeper", ensemble}), "ids again"));
  EXPECT_TRUE(has(expect(2, restore({"--all", "--yes", "--force"})), "stop every broker"));
  EXPECT_FALSE(tree.exists("/brokers/topics/orders") || tree.exists("/controller"));
  tree.erase("/brokers/ids/0");
  expect(0, restore({"--all", "--yes"}));
  expect_counters_above_the_old();
  EXPECT_TRUE(has(expect(0, restore({"--all", "--yes"})), "nothing to restore"));
}

TEST_F(RestoringKafkasTree, TopicsWaitForTheirAclsAndAllThatIsNotKeptIsListed) {
  for (const char* path : {"/kafka-acl/Topic/orders", "/config/users/ana"}) tree.put(path, "{}");
  lose_all("allow.everyone.if.no.acl.found=true\n");
  expect(0, {"init", "--cluster-id", "ours"});
  const std::string said = expect(2, restore({"--all", "--yes"}));
  EXPECT_TRUE(has(said, "they would be open to all") && has(said, "SCRAM credentials")) << said;
  EXPECT_FALSE(tree.exists("/brokers/topics/orders"));
  tree.put("/kafka-acl/Topic/orders", "{}");
  EXPECT_EQ(json_of(restore({"--all", "--yes"}))["not_kept"].size(), 1U);
  EXPECT_TRUE(tree.exists("/brokers/topics/orders"));
}

TEST_F(RestoringKafkasTree, OneCommandFindsAServiceElsewhereAndReplacesAnIdThatABrokerMadeUp) {
  expect(0, {"policy", "set", dir.write("policy.yaml", "version: 2\nprotect: [orders]")});
  lose_all();
  tree.init();
  tree.put("/cluster/id", R"({"version":"1","id":"made-up"})");
  tree.put("/brokers/topics/theirs", R"({"version":1,"partitions":{"0":[0]}})");
  EXPECT_TRUE(has(expect(1, restore({"--all", "--yes"})), "holds cluster made-up"));
  tree.erase("/brokers/topics/theirs");

  EXPECT_TRUE(has(expect(1, {"restore", "--topic", "orders", "--yes"}), "restore --all"));
  EXPECT_TRUE(has(expect(0, {"export", "--last-good"}), "orders"));
  EXPECT_TRUE(has(expect(0, {"restore", "--all", "--yes"}), "+ /cluster/id: ours, in place of made-up"));
  expect_counters_above_the_old();
  EXPECT_TRUE(agent->ready()) << "it has taken the tree up";
  EXPECT_EQ(agent->retention(), "-1");
  EXPECT_TRUE(has(expect(0, {"policy", "show"}), "orders"));
}

TEST_F(RestoringKafkasTree, AWrongAddressGetsNoTreeAndKeepsNoZnode) {
  agent = beside(0);
  const Words elsewhere = {"--all", "--yes", "--zookeeper", ensemble + "-slip/kafka", "--timeout", "1s"};
  EXPECT_TRUE(has(expect(1, Words{"restore"} + elsewhere), "no guard or service"));
  expect(1, restore(elsewhere));
  EXPECT_FALSE(Tree(server.address()).exists(chroot + "-slip"));
}

TEST_F(RestoringKafkasTree, WhatWasTakenAwayOnPurposeStaysAway) {
  agent = beside(0);
  hold(0, "orders-0", 3);
  expect(0, {"policy", "set", dir.write("policy.yaml", "version: 2\nprotect: [ledger]"), "--author", "ana"});
  expect(0, {"configs", "--alter", "--topic", "orders", "--add-config", "segment.ms=1d", "--for", "1h",
             "--wait"});
  ASSERT_EVENTUALLY(!remains().policy.empty() && remains().reverts.contains("orders"));
  tree.erase("/topicconf/policy");
  tree.erase("/topicconf/reverts/orders");
  const json plan = json_of(restore({"--all", "--yes"}));
  EXPECT_EQ(json({plan["policy"], plan["reverts"]}), json::parse(R"([true, ["orders"]])"));
  ASSERT_EVENTUALLY(agent->get("/v1/status").json()["policy"]["state"] == "stored");

  expect(0, {"policy", "unset", "--author", "bo", "--reason", "too strict"});
  expect(0, {"reverts", "--cancel", "orders"});
  ASSERT_EVENTUALLY(remains().policy.empty() && remains().reverts.empty());
  EXPECT_TRUE(has(expect(0, {"history", "--author", "bo"}), "(too strict)"));
  EXPECT_TRUE(has(expect(0, restore({"--all", "--yes"})), "nothing to restore"));
}

TEST_F(RestoringKafkasTree, ATopicThatAClientMadeInTheNewTreeHoldsTheHandoverBack) {
  assign(R"({"0":[0],"1":[0]})");
  hold(0, "orders-1", 3);
  lose_all();
  expect(0, {"init", "--cluster-id", "ours"});
  tree.create_topic("orders");
  EXPECT_TRUE(has(expect(2, restore({"--all", "--yes", "--force"})), "made anew after the loss"));
  EXPECT_FALSE(tree.exists("/topicconf/restored"));
  tree.erase("/brokers/topics/orders");
  expect(0, restore({"--all", "--yes"}));
  EXPECT_EQ(znode("orders")["partitions"].size(), 2U);
  EXPECT_EQ(stored(), retention_of("-1")) << "the stand-in's config kept less";
}

TEST_F(RestoringKafkasTree, SoDoesOneOfTheSameSizeOnAnotherBrokerAndItsConfigGoesOnlyWithConsent) {
  tree.alter("orders", {{"retention.ms", "-1"}, {"retention.bytes", "2000000000"}});
  assign(R"({"0":[0]})");
  lose_all();
  hold(0, "orders-0", 3, "");
  expect(0, {"init", "--cluster-id", "ours"});
  tree.put_config("orders", {{"retention.ms", "86400000"}, {"retention.bytes", "-1"}});
  assign(R"({"0":[1]})");
  EXPECT_TRUE(has(expect(2, restore({"--all", "--yes", "--force"})), "made anew after the loss"));
  tree.erase("/brokers/topics/orders");
  EXPECT_TRUE(has(expect_no_restore(1, restore({"--all", "--yes"})), "though less in another"));
  expect(0, restore({"--all", "--yes", "--allow-data-loss"}));
  EXPECT_EQ(stored().at("retention.ms"), "-1");
}

TEST_F(RestoringKafkasTree, AServiceThatMissedTheLastChangesIsNotGoneBy) {
  tree.alter("orders", retention_of("86400000"));
  const Words flags = {"--zookeeper", ensemble, "--id", "behind", "--state-dir", dir / "behind"};
  Daemon first(dir, flags);
  ASSERT_EVENTUALLY(first.retention() == "86400000");
  first.stop();
  tree.alter("orders", retention_of("-1"));
  lose_all();
  const Daemon behind(dir, flags);
  ASSERT_EVENTUALLY(behind.retention() == "86400000" && !agent->ready());
  EXPECT_TRUE(
      has(expect(1, {"restore", "--all", "--yes", "--agent", behind.socket(), "--zookeeper", ensemble}),
          "restore without --agent"));
  EXPECT_FALSE(tree.exists("/config/topics/orders"));
  expect(0, {"restore", "--all", "--yes"});
  EXPECT_EQ(stored(), retention_of("-1"));
}

TEST_F(Restoring, WhenEveryConfigGoesWithItsParentTheAlertIsRaisedAndOneCommandMendsIt) {
  tree.erase("/brokers/ids/1");
  tree.put("/cluster/id", R"({"version":"1","id":"ours"})");
  for (int i = 1; i < 28; ++i) tree.create_topic(fmt::format("t{}", i), retention_of("1000"));
  agent = beside(0);
  wipe({"/config/topics"});
  ASSERT_EVENTUALLY(has(agent->get("/metrics").body, "\ntopicconf_vanished_topics 28\n"));
  const std::string said = cli({"status", "--agent", agent->socket()}).out;
  EXPECT_TRUE(has(said, "restart no broker") && has(said, "`topicconf restore --all`") &&
              !has(said, "--replace"))
      << said;
  expect(0, {"init"});
  ASSERT_EVENTUALLY(agent->ready());
  EXPECT_FALSE(has(expect(0, {"status", "--agent", agent->socket()}), "--replace"));
  // The agent may be writing some back meanwhile.
  ASSERT_EVENTUALLY(cli(restore({"--all", "--yes", "--allow-data-loss"})).exit == 0)
      << cli(restore({"--all", "--dry-run"})).err;
  EXPECT_EQ(tree.children("/config/topics").size(), 28U);
  EXPECT_EQ(stored(), retention_of("-1"));
  ASSERT_EVENTUALLY(agent->get("/v1/status").json()["vanished_topics"] == 0);
}

TEST_F(Restoring, WhenALaterBatchFailsTheEarlierOnesStillGetAController) {
  tree.put("/controller", R"({"version":1,"brokerid":0})");
  RecoveryPlan plan;
  // The first fills a transaction, and the second exists.
  for (const char* name : {"wide", "orders"}) {
    plan.topics.push_back({.change = {.topic = name,
                                      .action = TopicOutcome::Action::kCreated,
                                      .assignment_after = Assignment(700, {0})},
                           .partitions = std::vector<RecoveryPlan::Partition>(700, {{0, {0}}})});
  }
  EXPECT_TRUE(fails(open_admin().recover(plan), ErrorCode::kRefused, "1 of 2 topics are done"));
  EXPECT_TRUE(tree.exists("/brokers/topics/wide/partitions/699/state") && !tree.exists("/controller"));
}

/// TOPICCONF_TOPICS sets the number of topics.
TEST_F(Restoring, EveryConfigSurvivesARecursiveDeleteAndAKill) {
  const std::size_t count = knob("TOPICCONF_TOPICS", 600);
  std::vector<zk::Request> creates;
  std::vector<zk::Request> removes;
  for (std::size_t i = 1; i < count; ++i) {
    for (const char* parent : {"/config/topics", "/brokers/topics"}) {
      creates.push_back(zk::create(fmt::format("{}/t{}", parent, i),
                                   config_json(retention_of(std::to_string(i))), open_acl()));
      if (i < count / 2) removes.push_back(zk::remove(creates.back().path));
    }
  }
  tree.apply_all(creates);
  tree.put("/config/brokers/<default>", config_json({{"log.retention.ms", "-1"}}));
  const Words flags = {"--zookeeper", ensemble,          "--id", "one", "--state-dir",
                       dir / "state", "--history-limit", "10"};
  agent = std::make_unique<Daemon>(dir, flags);
  ASSERT_EVENTUALLY(agent->ready());
  tree.apply_all(removes);
  const std::string vanished = std::to_string(removes.size() / 2);
  ASSERT_EVENTUALLY(has(cli({"doctor"}).out, vanished + " topics vanish with no deletion marker"));
  EXPECT_TRUE(has(agent->get("/metrics").body, "\ntopicconf_vanished_topics " + vanished + "\n"));
  for (const char* root : {"/brokers", "/config"}) tree.erase(root);
  agent = nullptr;
  agent = std::make_unique<Daemon>(dir, flags);
  EXPECT_TRUE(has(cli({"export", "--agent", agent->socket()}).err, "error: this export is incomplete"));

  expect(0, {"init"});
  ASSERT_EQ(cli(restore({"--all", "--yes", "--timeout", "3s"})).exit, 2) << "no agent has the brokers' logs";
  const std::vector<StoredConfig> configs = must(open_admin().read_configs());
  ASSERT_EQ(configs.size(), count);
  for (const StoredConfig& config : configs)
    ASSERT_EQ(config.overrides, retention_of(config.topic == "orders" ? "-1" : config.topic.substr(1)));
  EXPECT_EQ(tree.get("/config/brokers/<default>"), config_json({{"log.retention.ms", "-1"}}));
}

}  // namespace
}  // namespace topicconf::testing
