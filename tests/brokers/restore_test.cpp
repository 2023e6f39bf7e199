// Real brokers serve their old records again after `restore`; and the runbook.
#include <csignal>
#include <filesystem>

#include <nlohmann/json.hpp>

#include "support/daemon.h"
#include "support/site.h"

namespace topicconf::testing {
namespace {

using nlohmann::json;

std::unique_ptr<Daemon> start_beside(const KafkaBroker& broker, const TempDir& dir) {
  const std::string id = broker.settings.at("broker.id");
  auto daemon = std::make_unique<Daemon>(dir, Words{"--server-properties", broker.properties_file(), "--id",
                                                    "agent-" + id, "--change-expiry", "15m"});
  if (!eventually([&] {
        return has(daemon->get("/v1/agents").body, R"("id":"agent-)" + id + R"(","state":"live","lag":0)");
      }))
    throw std::runtime_error("the daemon did not join: " + daemon->err());
  return daemon;
}

int consume(KafkaBroker& broker, const std::string& topic, int wanted) {
  return std::stoi(broker.ask({"consume", topic, std::to_string(wanted), "60"}));
}

class Restored : public ::testing::TestWithParam<std::string> {};

TEST_P(Restored, TheRunbookBringsTheRecordsBack) {
  Site site(GetParam(), {});
  site.start();
  const TempDir dir;
  site.keep_for_ever("orders");
  // Kafka 2.8 gives a log its id only with the second word from a controller, so there "bare" has none.
  site.tree.erase("/controller");
  ASSERT_EVENTUALLY(site.tree.exists("/controller"));
  for (const char* topic : {"ledger", "retired", "bare"}) site.keep_for_ever(topic);
  const auto agent = start_beside(site.broker, dir);
  ASSERT_EQ(site.cli({"topics", "--delete", "--topic", "retired", "--author", "ana", "--wait"}).exit, 0);
  const json id = json::parse(site.tree.get("/brokers/topics/orders"))["topic_id"];
  EXPECT_EQ(id.is_null(), GetParam() == "1.1.1");

  ASSERT_EVENTUALLY(id.is_null() || std::filesystem::exists(site.broker.settings.at("log.dirs") +
                                                            "/orders-0/partition.metadata"));

  site.damage("ledger");
  site.tree.erase("/brokers/topics/bare");
  site.tree.delete_topic("orders");
  ASSERT_EVENTUALLY(agent->retention() == "404");
  const std::string config =
      dir.write("topicconfd.conf", "zookeeper=" + site.ensemble + "\nsocket=" + agent->socket());
  std::string said;
  for (const std::string& line : lines_of(read_file(source_file("docs/runbook-znodes.md")))) {
    if (!line.starts_with("topicconf ")) continue;
    const Outcome outcome = run({"bash", "-c", program("") + line}, {"TOPICCONF_CONFIG=" + config});
    said += outcome.out + outcome.err;
    ASSERT_EQ(outcome.exit, line.ends_with("# exits 2") ? 2 : 0) << line << "\n" << said;
  }
  EXPECT_TRUE(has(said, "topic retired: it was deleted on purpose"));
  EXPECT_FALSE(site.tree.exists("/config/topics/retired"));
  EXPECT_EQ(json::parse(site.tree.get("/brokers/topics/orders"))["topic_id"], id);
  EXPECT_EQ(consume(site.broker, "orders", kRecords), kRecords) << "even before the restart";

  site.broker.stop();
  site.start();
  for (const char* topic : {"orders", "ledger", "bare"}) {
    site.broker.produce(topic, 1);
    EXPECT_EQ(site.broker.records_after_retention(topic), kRecords + 1);
    EXPECT_EQ(consume(site.broker, topic, kRecords + 1), kRecords + 1);
  }
}

INSTANTIATE_TEST_SUITE_P(Kafka, Restored, ::testing::Values("1.1.1", "2.8.2", "3.9.2"));

TEST(Restore, TheRunbookWorksInASidecarAfterTheWholeChrootIsDeleted) {
  Site site("3.9.2", guard_settings());
  site.start();
  site.keep_for_ever("orders");
  const TempDir dir;
  const Words sidecar = {
      "TOPICCONF_CONFIG=", "TOPICCONF_STATE_DIR=" + dir / "state", "TOPICCONF_ID=sidecar",
      "TOPICCONF_SERVER_PROPERTIES=" + dir.write("p", "zookeeper.connect=" + site.ensemble)};
  const Process daemon({program("topicconfd")}, sidecar);
  const auto command = [&](const Words& arguments) {
    return run(Words{program("topicconf")} + arguments, sidecar);
  };
  ASSERT_EVENTUALLY(has(command({"status"}).out, ": in sync"));
  const std::string id = site.tree.get("/cluster/id");

  // Agents make their own znodes again, and would see the topics go one by one.
  daemon.signal(SIGSTOP);
  site.broker.signal(SIGSTOP);
  Tree(ZooKeeperServer::shared().address()).erase(site.ensemble.substr(site.ensemble.find('/')));
  daemon.signal(SIGCONT);
  site.broker.signal(SIGCONT);
  ASSERT_EVENTUALLY(has(command({"status"}).out, "stale since"));

  ASSERT_EQ(site.cli({"init"}).exit, 0);  // From a host with no agent.
  EXPECT_TRUE(has(command({"doctor"}).out, "[agent-not-following]"));
  EXPECT_TRUE(has(command({"restore", "--all", "--yes"}).err, "/cluster/id is missing"));
  EXPECT_TRUE(has(command({"topics", "--create", "--topic", "orders", "--replica-assignment", "1"}).err,
                  "it has no /cluster/id"));
  site.tree.put("/cluster/id", R"({"version":"1","id":"made-up"})");
  const std::string old = nlohmann::json::parse(id).at("id");
  const Words put_back = {"init", "--cluster-id=" + old};
  EXPECT_TRUE(has(command({"init"}).err, "holds 'made-up', but the agent has"));
  EXPECT_TRUE(has(command(put_back).err, "holds 'made-up', and not"));
  site.tree.erase("/cluster");
  const Outcome unasked = command({"init"});
  EXPECT_TRUE(has(unasked.err, "/cluster/id is missing") && has(unasked.err, old)) << unasked.err;
  EXPECT_EQ(unasked.out, "Nothing was created.\n");
  EXPECT_TRUE(has(command({"init", "--cluster-id", "other"}).err, "and not 'other'"));
  EXPECT_TRUE(has(command(put_back).out, "/cluster/id\n"));
  EXPECT_EQ(site.tree.get("/cluster/id"), id);
  EXPECT_TRUE(has(command({"doctor"}).out, "[agent-not-following]"));
  EXPECT_EQ(command({"history"}).exit, 0);
  const Outcome restored = command({"restore", "--all", "--yes", "--timeout", "50s"});
  ASSERT_EQ(restored.exit, 0) << restored.out << restored.err;
  EXPECT_TRUE(has(restored.err, "holds no policy"));

  site.broker.kill();
  std::filesystem::remove(site.broker.settings.at("log.dirs") + "/cache.db");
  site.start();
  EXPECT_EQ(site.broker.records_after_retention("orders"), kRecords);
  EXPECT_EQ(consume(site.broker, "orders", kRecords), kRecords);
}

TEST(Restore, ATopicThatWasMadeAnewIsRefusedByTheBrokerUntilItIsRestored) {
  Site site("3.9.2", guard_settings());
  site.start();
  site.keep_for_ever("orders");
  const TempDir dir;
  const Daemon agent(dir, {"--zookeeper", site.ensemble, "--id", "console"});  // The guard has the logs.
  ASSERT_EVENTUALLY(agent.retention() == kForEver);
  const Words restore = {"restore", "--all", "--yes", "--agent", agent.socket()};
  site.tree.delete_topic("orders");
  ASSERT_EVENTUALLY(agent.retention() == "404");
  site.tree.put_config("orders", {});
  site.tree.put("/brokers/topics/orders",
                R"({"version":3,"topic_id":"q83vEjRWeJCrze8SNFZ4kA","partitions":{"0":[1]}})");
  site.tree.erase("/controller");
  ASSERT_EVENTUALLY(has(site.broker.log(), "does not match the topic ID for partition orders-0"));
  ASSERT_EVENTUALLY(has(site.cli(restore).err, "another id than that of its logs"));

  site.tree.erase("/brokers/topics/orders");
  ASSERT_EVENTUALLY(has(agent.get("/v1/deleted").body, R"("replaced":false)"));
  const Outcome restored = site.cli(restore + Words{"--wait"});
  ASSERT_EQ(restored.exit, 0) << restored.out << restored.err;
  site.broker.stop();
  site.start();
  site.broker.produce("orders", 1);
  EXPECT_EQ(site.broker.records_after_retention("orders"), kRecords + 1);
  EXPECT_EQ(consume(site.broker, "orders", kRecords + 1), kRecords + 1);
}

TEST(Restore, AReplicaThatFellBehindNeverLeadsAfterTheWholeTreeIsDeleted) {
  Site site("3.9.2", {{"zookeeper.session.timeout.ms", "6000"}, {"replica.lag.time.max.ms", "2000"}});
  KafkaBroker second("3.9.2", site.ensemble, 2,
                     {{"zookeeper.session.timeout.ms", "6000"}, {"replica.lag.time.max.ms", "2000"}});
  site.broker.jvm_options.emplace_back("-Dorg.slf4j.simpleLogger.log.state.change.logger=info");
  second.launch();
  site.start();
  ASSERT_TRUE(second.await_start());
  const TempDir dir;
  const std::array agents = {start_beside(site.broker, dir), start_beside(second, dir)};
  ASSERT_EQ(site.cli({"topics", "--create", "--topic", "orders", "--replica-assignment", "2:1", "--config",
                      "retention.ms=-1", "--wait"})
                .exit,
            0);
  site.broker.produce("orders", kRecords);
  second.stop();
  site.broker.produce("orders", kRecords);

  const Words restore = {"restore", "--all", "--yes", "--agent", agents[0]->socket()};
  // Gives the partition a past of that many states, as restarts and slow replicas would; then loses and
  // restores it.
  const auto lose_after = [&](int states) {
    const std::string path = "/brokers/topics/orders/partitions/0/state";
    site.keep_for_ever("after" + std::to_string(states));  // By now the last election is over.
    json state = json::parse(site.tree.get(path));
    state["leader_epoch"] = state["leader_epoch"].get<int>() + 1;
    site.tree.apply_all(std::vector(static_cast<std::size_t>(states), zk::set(path, state.dump())));
    site.tree.erase("/controller");
    ASSERT_EVENTUALLY(has(site.broker.log(), "starts at leader epoch " + state["leader_epoch"].dump() + " "));
    site.tree.delete_topic("orders");
    ASSERT_EVENTUALLY(agents[0]->retention() == "404");
    EXPECT_TRUE(has(site.cli(restore + Words{"--wait"}).err, "Restart the brokers"));
  };
  lose_after(8);
  ASSERT_EVENTUALLY(has(site.broker.log(), "starts at leader epoch 100"));

  EXPECT_EQ(consume(site.broker, "orders", 2 * kRecords), 2 * kRecords);
  // A running broker that knows a later state than the one that comes back ignores that.
  lose_after(5000);
  ASSERT_EVENTUALLY(has(site.broker.log(), "Skipped the become-leader state change for orders-0"));
  ASSERT_EVENTUALLY(site.broker.ask({"consume", "orders", "1", "2"}) == "0");

  for (const char* root : {"/brokers", "/config"}) site.tree.erase(root);
  site.broker.kill();
  ASSERT_EQ(site.cli({"init"}).exit, 0);
  const Outcome restored = site.cli(restore);
  ASSERT_EQ(restored.exit, 0) << restored.out << restored.err;
  EXPECT_TRUE(has(restored.out, "the newest records are on 1\n"));

  ASSERT_TRUE(second.start());  // Alone at first, with half of the records.
  site.start();
  EXPECT_EQ(consume(site.broker, "orders", 2 * kRecords), 2 * kRecords);
  ASSERT_EVENTUALLY(second.records_after_retention("orders") == std::int64_t{2} * kRecords);
}

}  // namespace
}  // namespace topicconf::testing
