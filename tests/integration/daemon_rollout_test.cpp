// The roster, --wait, history and rollback, with real daemons.
#include <csignal>

#include <topicconf/remote.h>

#include "support/cluster_test.h"
#include "support/daemon.h"

namespace topicconf::testing {
namespace {

using nlohmann::json;

class Fleet : public ClusterTest {
 protected:
  Fleet() { tree.create_topic("orders", retention_of("1")); }

  std::unique_ptr<Daemon> start(const std::string& id, const Words& more = {},
                                const std::string& address = "") {
    auto daemon = std::make_unique<Daemon>(
        dir, Words{"--zookeeper", address.empty() ? ensemble : address, "--id", id} + more);
    EXPECT_TRUE(eventually([&] { return daemon->ready() && tree.exists("/topicconf/agents/" + id); }));
    return daemon;
  }
  Outcome alter(const std::string& value, const std::string& timeout = "50s") {
    return cli({"configs", "--alter", "--topic", "orders", "--add-config", "retention.ms=" + value, "--wait",
                "--allow-data-loss", "--wait-timeout", timeout});
  }
  json roster() { return json::parse(cli({"status", "--output", "json"}).out); }
};

TEST_F(Fleet, WaitReturnsOnceEveryAgentHasPublishedAndStoredTheChange) {
  const Words durable = {"--state-dir", dir / "state"};
  auto first = start("first", durable, proxied);
  const auto second = start("second");
  const Outcome outcome = alter("2");
  first->signal(SIGKILL);
  EXPECT_EQ(outcome.exit, 0);
  EXPECT_TRUE(has(outcome.err, "applied by 2 of 2 agents: first, second"));
  EXPECT_EQ(second->retention(), "2");

  first.reset();
  proxy.set(Proxy::Mode::kCut);
  EXPECT_EQ(Daemon(dir, Words{"--zookeeper", proxied} + durable).retention(), "2");
}

TEST_F(Fleet, AnAgentThatIsCutOffHasNotAppliedItAndRepeatingWaitsAgain) {
  const auto near = start("near");
  const auto far = start("far", {}, proxied);
  ASSERT_EQ(alter("2").exit, 0);
  proxy.set(Proxy::Mode::kCut);
  const Outcome outcome = alter("3", "300ms");
  EXPECT_EQ(outcome.exit, 3);
  EXPECT_EQ(outcome.out, "Completed updating config for entity: topic 'orders'.\n");
  EXPECT_TRUE(has(outcome.err, "not applied by far"));
  EXPECT_EQ(roster()["agents"][0]["lag"], 1);
  EXPECT_EQ(alter("3", "300ms").exit, 3);

  proxy.set(Proxy::Mode::kOpen);
  EXPECT_EQ(alter("3").exit, 0);
  EXPECT_EQ(far->retention(), "3");
  EXPECT_EQ(tree.children("/config/changes").size(), 2U);
}

TEST_F(Fleet, AKilledAgentIsWaitedForUntilItIsForgottenButAStoppedOneIsNot) {
  EXPECT_TRUE(has(alter("2").err, "no agent is running"));
  EXPECT_EQ(alter("2").exit, 3);
  const auto live = start("live");
  EXPECT_EQ(start("stopped")->stop(), 0);
  start("killed", {"--session-timeout", "1s"}).reset();
  ASSERT_EVENTUALLY(roster()["agents"][0]["state"] == "offline");
  EXPECT_TRUE(has(alter("3", "300ms").err, "not applied by killed: it was killed"));

  EXPECT_TRUE(has(cli({"status", "--forget", "live"}).err, "is running"));
  EXPECT_EQ(cli({"status", "--forget", "killed"}).out, "Forgot agent killed.\n");
  const Outcome outcome = alter("3");
  EXPECT_EQ(outcome.exit, 0);
  EXPECT_TRUE(has(outcome.err, "not waited for: stopped"));
}

TEST_F(Fleet, AnAgentThatRejectedTheTopicHasNotAppliedIt) {
  const Key<int> percent({.name = "acme.percent", .check = between(0, 100)});
  const Agent strict = open_agent({.custom_keys = {percent}, .id = "strict"});
  ASSERT_EVENTUALLY(tree.exists("/topicconf/agents/strict"));
  const Words write = {"configs",          "--alter",         "--topic", "orders",         "--add-config",
                       "acme.percent=101", "--allow-unknown", "--wait",  "--wait-timeout", "200ms"};
  ASSERT_EVENTUALLY(has(cli(write).err, "not applied by strict: it rejected orders"));
  EXPECT_EQ(roster()["agents"][0]["rejected"], json{"orders"});
}

TEST_F(Fleet, WaitingOnADeletionLastsUntilTheAgentsHaveDroppedTheTopic) {
  const auto agent = start("a");
  EXPECT_TRUE(has(cli({"topics", "--delete", "--topic", "orders", "--wait", "--wait-timeout", "200ms"}).err,
                  "have not deleted orders"));
  const Process broker({program("example-broker"), ensemble});
  ASSERT_EVENTUALLY(has(broker.out(), "ready"));
  EXPECT_EQ(cli({"topics", "--create", "--topic", "brief", "--partitions", "1", "--replication-factor", "1",
                 "--wait"})
                .exit,
            0);
  EXPECT_EQ(agent->retention("brief"), "604800000");
  EXPECT_EQ(cli({"topics", "--delete", "--topic", "brief", "--wait"}).exit, 0);
  EXPECT_EQ(agent->retention("brief"), "404");
}

TEST_F(Fleet, StatusShowsDuplicatesAndBrokersWithoutAnAgentButNotARestartAsOne) {
  tree.add_broker(1);
  tree.add_broker(2);
  start("twin").reset();
  const auto first = start("twin", {"--broker-id", "1"});
  EXPECT_EQ(alter("2", "10s").exit, 0);  // Well within the killed one's session.
  EXPECT_TRUE(has(cli({"status"}).out, "Registered brokers with no agent: 2\n"));

  const auto second = start("twin", {"--broker-id", "1"});
  ASSERT_EVENTUALLY(roster()["agents"][0]["state"] == "duplicate" &&
                    has(second->err(), "another agent is running with the id twin"));
  EXPECT_EQ(alter("3", "300ms").exit, 3);
  second->stop();
  EXPECT_EQ(alter("3").exit, 0);
}

TEST_F(Fleet, HistoryShowsEveryToolsChangesAndRollbackIsAnOrdinaryWrite) {
  const auto daemon = start("a", {"--restore-invalid=false"});
  const auto through = [&](const Words& arguments) {
    return run(Words{program("topicconf")} + arguments + Words{"--agent", daemon->socket()});
  };
  EXPECT_TRUE(has(through({"rollback", "orders"}).err, "has seen no change"));
  EXPECT_EQ(through({"configs", "--alter", "--topic", "orders", "--add-config", "flush.ms=5", "--author",
                     "ana", "--reason", "\x1b[2J", "--wait"})
                .exit,
            0);
  tree.alter("orders", retention_of("3"));
  ASSERT_EVENTUALLY(daemon->retention() == "3");

  const Lines history = lines_of(through({"history", "--topic", "orders", "--since", "1d"}).out);
  ASSERT_EQ(history.size(), 3U);
  EXPECT_TRUE(has(history[1], "flush.ms 5 → (unset), retention.ms 1 → 3"));
  EXPECT_TRUE(has(history[2], R"(ana     writer  flush.ms (unset) → 5 (\u001b[2J))"));
  EXPECT_EQ(json::parse(through({"history", "--limit", "1", "--output", "json"}).out)["next"], 2);
  const json last_page = json::parse(through({"history", "--before", "2", "--output", "json"}).out);
  EXPECT_EQ(last_page["history"].size(), 1U);
  EXPECT_EQ(last_page["next"], nullptr);

  const Settings first = {{"flush.ms", "5"}, {"retention.ms", "1"}};
  EXPECT_EQ(through({"rollback", "orders", "--wait", "--allow-data-loss"}).out,
            "Completed the rollback of change 2 of topic 'orders'.\n");
  EXPECT_EQ(tree.get("/config/topics/orders"), config_json(first));
  EXPECT_TRUE(has(through({"rollback", "orders", "--wait"}).err, "is a rollback already"));
  EXPECT_EQ(tree.get("/config/topics/orders"), config_json(first));
  EXPECT_EQ(through({"rollback", "orders", "--to", "2", "--wait"}).exit, 0);
  EXPECT_EQ(daemon->get("/v1/history?limit=1").json()["history"][0]["reason"], "rollback to change 2");

  // A history that ends too early is refused. The command has the agent look again first.
  const Rollback behind{.topic = "orders",
                        .history = must(must(RemoteAgent::open({.address = daemon->socket()})).history({}))};
  tree.put_config("orders", retention_of("unseen"));
  EXPECT_TRUE(fails(open_admin().plan_rollback(behind), ErrorCode::kRefused, "has changed since"));
  EXPECT_EQ(through({"rollback", "orders"}).exit, 0);
  EXPECT_EQ(tree.get("/config/topics/orders"), config_json(retention_of("3")));
}

TEST_F(Fleet, ARollbackGoesByTheMarkOfTheEntryAndNeverByItsReason) {
  const auto agent = start("a");
  alter("2");
  ASSERT_EQ(cli({"configs", "--alter", "--topic", "orders", "--add-config", "retention.ms=1", "--reason",
                 "rollback of release 42", "--wait", "--allow-data-loss"})
                .exit,
            0);
  EXPECT_TRUE(has(cli({"rollback", "orders", "--agent", agent->socket(), "--wait"}).out, "Completed"));
  EXPECT_EQ(agent->retention(), "2");
}

TEST_F(Fleet, ASecondRollbackSaysThatItWroteNothingAndHowToGoFurtherBack) {
  const auto agent = start("a");
  alter("2");
  alter("3");
  const Words rollback = {"rollback", "orders", "--agent", agent->socket(), "--wait", "--allow-data-loss"};
  EXPECT_TRUE(has(cli(rollback).out, "Completed"));
  const Outcome again = cli(rollback);
  const Lines said = lines_of(again.out);
  EXPECT_EQ(again.exit, 0);
  EXPECT_TRUE(has(again.err, "is a rollback already"));
  EXPECT_TRUE(has(said.at(0), "Nothing was written"));
  EXPECT_EQ(agent->retention(), "2");
  const std::string further = said.at(1).substr(said.at(1).find("topicconf"));
  EXPECT_EQ(run({"sh", "-c", program("") + further + " --wait --allow-data-loss"}).exit, 0) << further;
  EXPECT_EQ(agent->retention(), "1");
}

TEST_F(Fleet, OnceTheEntryHasGoneAChangeThatMayBeARollbackIsUndoneOnlyByName) {
  const auto agent = start("a");
  const Words rollback = {"rollback", "orders", "--agent", agent->socket(), "--wait", "--allow-data-loss"};
  for (const char* value : {"2", "3", "4"}) alter(value);
  ASSERT_EQ(cli(rollback + Words{"--before", "1"}).exit, 0);
  for (const std::string& entry : tree.children("/config/changes")) tree.erase("/config/changes/" + entry);
  const Outcome refused = cli(rollback);
  EXPECT_EQ(refused.exit, 1);
  EXPECT_TRUE(
      has(refused.err,
          "may be a rollback already; to undo it all the same, run `topicconf rollback orders --before 4"));
  EXPECT_EQ(agent->retention(), "1");

  tree.alter("orders", retention_of("3"));  // Kafka's tools make no rollbacks.
  ASSERT_EVENTUALLY(agent->retention() == "3");
  EXPECT_EQ(cli(rollback).exit, 0);
  EXPECT_EQ(agent->retention(), "1");
}

TEST_F(Fleet, AConfigThatCannotBeAnnouncedIsNeverCalledApplied) {
  const auto agent = start("a", {"--restore-invalid=false"});
  tree.put_config("orders", {{"retention.ms", "2"}, {"leader.replication.throttled.replicas", "0:0, 1:2"}});
  EXPECT_EQ(alter("2").exit, 3);
  tree.put("/config/topics/orders", R"({"version":1})");
  const Outcome applied =
      cli({"apply", "--yes", "--wait", "--prune-keys", "-f", dir.write("t.yaml", "topics: {orders: {}}")});
  EXPECT_EQ(applied.exit, 3);
  EXPECT_TRUE(has(applied.err, "not applied by a: nothing tells it of the config of orders"));
}

TEST_F(Fleet, ApplyDoesNotWaitForATopicThatChangedAfterItsPlan) {
  Admin admin = open_admin();
  const ApplyPlan plan = must(admin.plan({{.name = "orders", .config = retention_of("1")}}));
  tree.alter("orders", retention_of("2"));
  EXPECT_TRUE(
      fails(admin.apply(plan, {.ensure_announced = true}), ErrorCode::kRefused, "after it was planned"));
}

TEST_F(Fleet, ARequestWithABarePercentSignIsTakenAsItIs) {
  EXPECT_EQ(start("a")->get("/v1/topics?search=100%").json()["matched"], 0);
}

TEST_F(Fleet, ApplyWaitsForAConfigThatWasThereAlreadyButNeverAnnounced) {
  const auto agent = start("a");
  tree.put_config("orders", retention_of("7200000"));
  const Words apply = {"apply", "--yes", "--wait", "-f",
                       dir.write("t.yaml", "topics: {orders: {config: {retention.ms: 2h}}}")};
  EXPECT_TRUE(has(cli(apply).err, "applied by 1 of 1"));
  EXPECT_EQ(agent->retention(), "7200000");
  EXPECT_EQ(cli(apply).exit, 0);
  EXPECT_EQ(tree.children("/config/changes").size(), 1U);

  tree.put_config("orders", retention_of("3600000"));
  EXPECT_EQ(
      cli({"import-legacy", dir.write("old", "topic.log.retention.hours=orders:1"), "--apply", "--wait"})
          .exit,
      0);
  EXPECT_EQ(agent->retention(), "3600000");
}

TEST_F(Fleet, OnAHostWithTheServiceTheCommandNeedsNoFlags) {
  const auto daemon = start(
      "a", {"--server-properties", dir.write("server.properties", "log.roll.hours=1\nlog.retention.hours=1")},
      proxied);
  const Words host = {"TOPICCONF_CONFIG=" +
                      dir.write("conf", "socket=" + daemon->socket() + "\nchange-expiry=15m")};
  const auto bare = [&](const Words& arguments) {
    return run(Words{program("topicconf")} + arguments, host);
  };
  EXPECT_EQ(bare({"get", "orders", "segment.ms"}).out, "3600000\n");
  EXPECT_TRUE(has(bare({"status"}).out, "Agent a on " + proxied + ": in sync"));
  tree.create_topic("plain");
  EXPECT_TRUE(has(bare({"configs", "--alter", "--topic", "plain", "--add-config", "retention.ms=1m"}).err,
                  "falls from 1h to 1m"));

  proxy.set(Proxy::Mode::kCut);
  ASSERT_EVENTUALLY(has(bare({"status"}).out, "stale since"));
  const Outcome stale = bare({"get", "orders", "retention.ms"});
  EXPECT_EQ(stale.out, "1\n");
  EXPECT_TRUE(has(stale.err, "not in sync"));
}

TEST_F(Fleet, WaitingOnAValueThatNobodyAnnouncedAnnouncesItOnce) {
  const auto agent = start("a");
  tree.put_config("orders", retention_of("2"));
  EXPECT_EQ(alter("2").exit, 0);
  EXPECT_EQ(agent->retention(), "2");
  EXPECT_EQ(alter("2").exit, 0);
  EXPECT_EQ(tree.children("/config/changes").size(), 1U);
}

TEST_F(Fleet, RollbackUndoesOnlyOneWriteAndOnlyOnTheAgentsCluster) {
  const auto agent = start("a");
  tree.apply(zk::multi({zk::set("/config/topics/orders", config_json(retention_of("2"))),
                        zk::set("/config/topics/orders", config_json(retention_of("3")))}));
  tree.add_entry("orders");
  ASSERT_EVENTUALLY(agent->retention() == "3");
  const Words rollback = {"rollback", "orders", "--agent", agent->socket()};
  EXPECT_TRUE(has(cli(rollback).err, "stands for 2 writes"));

  Tree staging(ensemble + "/staging");
  staging.init();
  staging.create_topic("orders", retention_of("3"));
  EXPECT_TRUE(
      has(cli(rollback + Words{"--force", "--zookeeper", ensemble + "/staging"}).err, "another cluster"));
  EXPECT_EQ(staging.get("/config/topics/orders"), config_json(retention_of("3")));
  EXPECT_EQ(cli(rollback + Words{"--force", "--allow-data-loss"}).exit, 0);
}

TEST_F(Fleet, InitWorksThroughAnAgentThatHasNothingToLoadYet) {
  const Daemon daemon(dir, {"--zookeeper", ensemble + "/new"});
  EXPECT_EQ(cli({"init", "--agent", daemon.socket()}).exit, 0);
  ASSERT_EVENTUALLY(daemon.ready());
}

}  // namespace
}  // namespace topicconf::testing
