// Cuts as events, and the losses that need no guard to be found. The `brokers` suite has what needs one.
#include <fmt/core.h>

#include "governance/command_test.h"
#include "support/findings.h"
#include "support/log_files.h"

namespace topicconf::testing {
namespace {

class OpenCuts : public CommandTest {
 protected:
  OpenCuts() {
    tree.create_topic("orders");
    write_log(dir / "logs-0/orders-0", {{3'000'000, 100h}, {1'000'000, 50h}, {500'000, 0h}});
  }

  /// Once the service has recorded all that came before.
  nlohmann::json listed() {
    EXPECT_TRUE(must(open_admin().wait_for_rollout({.position = must(open_admin().roster()).end}, kPatience))
                    .complete());
    return json_of({"status"}).at("recent_cuts").at("listed");
  }
  void start(const Words& more = {}) {
    service = nullptr;
    service = beside(0, "", Words{"--state-dir", dir / "state", "--audit-log", dir / "audit"} + more);
  }

  std::unique_ptr<Daemon> service;
};

TEST_F(OpenCuts, AreMarkedByEffectiveValuesWithTheirBytesAndStayUntilUndone) {
  start();
  tree.alter("orders", retention_of("172800000"));
  ASSERT_EQ(listed().size(), 1);
  const std::string status = expect(0, {"status"});
  EXPECT_TRUE(
      has(status, "(retention.ms from 7d to 2d; 4 MB on broker 0), and nobody is known to have consented"));
  EXPECT_TRUE(has(status, "no guard's trash is known to hold the records"));
  EXPECT_TRUE(has(expect(2, {"doctor"}), "[recent-cut]"));
  EXPECT_TRUE(has(expect(0, {"history"}), "[keeps less: retention.ms from 7d to 2d; 4 MB on broker 0]"));
  ASSERT_EVENTUALLY(has(read_file(dir / "audit"), R"("shares":[{"broker_id":0,"bytes":4000000}])"));
  EXPECT_TRUE(service->logs("to undo it, run `topicconf rollback orders --before agent-0:"));

  // A deeper cut, a partial way back, other changes and a restart all leave it open, from where it began.
  tree.alter("orders", retention_of("3600000"));
  listed();
  tree.alter("orders", {{"retention.ms", "259200000"}, {"flush.ms", "5"}});
  listed();
  start();
  ASSERT_EVENTUALLY(listed().size() == 1);
  const nlohmann::json cut = listed().at(0);
  EXPECT_EQ(cut.at("cut").at("before").at("retention.ms"), "604800000");
  EXPECT_TRUE(has(service->get("/metrics").body, "topicconf_recent_cuts 1\n"));
  EXPECT_EQ(
      paste_command(command_in(cut.at("problem").at("remedy")), {"TOPICCONF_ZOOKEEPER=" + ensemble}).exit, 0);
  EXPECT_EQ(stored(), (Settings{{"retention.ms", "604800000"}, {"flush.ms", "5"}}));
  EXPECT_TRUE(listed().empty());
}

TEST_F(OpenCuts, StayListedWhileTheAgentJoinsTheRosterAgain) {
  start();
  tree.alter("orders", retention_of("172800000"));
  ASSERT_EQ(listed().size(), 1);
  // The cuts count only while they are no older than the record, so every write must be of both.
  const auto versions = [&] {
    return std::pair(tree.send(zk::stat("/topicconf/agents/agent-0")).stat.version,
                     tree.send(zk::stat("/topicconf/outputs/agent-0")).stat.version);
  };
  const auto before = versions();
  tree.put("/topicconf/agents/agent-0/other", "");
  ASSERT_TRUE(service->logs("another agent is running with the id"));
  ASSERT_EVENTUALLY([&] {
    const auto now = versions();
    return now.first > before.first && now.first - before.first == now.second - before.second;
  }());
}

TEST_F(OpenCuts, SaySoIfTheEarlierValueIsAGuess) {
  const Daemon remote(dir, {"--zookeeper", ensemble, "--id", "remote"});
  ASSERT_EVENTUALLY(remote.ready());
  tree.alter("orders", retention_of("172800000"));
  ASSERT_EVENTUALLY(
      has(expect(0, {"status"}), "retention.ms from 7d to 2d, if the brokers' defaults are Kafka's own"));
}

TEST_F(OpenCuts, ADeletionWithNoTrashStaysWhenAClientMakesTheTopicAnew) {
  start();
  tree.delete_topic("orders");
  ASSERT_EVENTUALLY(listed().size() == 1);
  tree.create_topic("orders");
  ASSERT_EVENTUALLY(has(expect(0, {"status"}), "its name is in use again, so see its old config"));
  expect(0, {"accept", "--topic", "orders"});
  ASSERT_EVENTUALLY(listed().empty());
}

TEST_F(OpenCuts, AcceptingAllRevivesNoneThatCameLater) {
  tree.create_topic("later");
  start();
  for (const char* topic : {"orders", "later"}) {
    tree.alter(topic, retention_of("1000"));
    ASSERT_EVENTUALLY(has(listed().dump(), topic));
  }
  expect(0, {"accept", "--topic", "later"});
  ASSERT_EVENTUALLY(listed().size() == 1);
  expect(0, {"accept", "--all"});
  ASSERT_EVENTUALLY(listed().empty());
  start();
  EXPECT_EQ(service->get("/v1/status").json().at("recent_cuts").at("total"), 0);
}

TEST_F(OpenCuts, TheirCommandsWorkFromAnyDirectory) {
  const std::string file = std::filesystem::relative(dir.write("near", "zookeeper.connect=" + ensemble));
  const Daemon near(dir, {"--server-properties", file, "--id", "near"});
  ASSERT_EVENTUALLY(near.ready());
  tree.alter("orders", retention_of("1000"));
  ASSERT_EVENTUALLY(has(near.get("/v1/cuts").body, "--server-properties /"));
}

TEST_F(OpenCuts, AnEditByHandGainsNoConsentFromOurAnnouncingIt) {
  start();
  tree.put_config("orders", retention_of("1000"));
  expect(0, {"doctor", "--reannounce", "--topic", "orders"});
  ASSERT_EVENTUALLY(listed().size() == 1);
}

TEST_F(OpenCuts, LeaveOutWhatHadConsentOrNeedsNone) {
  for (const char* topic : {"tmp.one", "named"}) tree.create_topic(topic);
  set_policy("version: 2\nrules:\n  data-loss: {severity: warning, exempt: ['tmp\\..*']}\n");
  start();
  expect(0,
         {"configs", "--alter", "--topic", "orders", "--add-config", "retention.ms=1h", "--allow-data-loss"});
  tree.alter("tmp.one", retention_of("1000"));
  expect(0, {"topics", "--delete", "--topic", "named"});
  listed();
  tree.delete_topic("named");
  ASSERT_EVENTUALLY(service->retention("named") == "404");
  EXPECT_TRUE(listed().empty()) << listed();
  const nlohmann::json history = json_of({"history", "--keeps-less"}).at("history");
  ASSERT_EQ(history.size(), 3);
  EXPECT_EQ(history[0].at("consented"), true);
  EXPECT_FALSE(history[1].contains("consented"));
}

TEST_F(OpenCuts, AnAcceptedOneStaysAcceptedAndCoversNoLaterOne) {
  start();
  tree.alter("orders", retention_of("172800000"));
  tree.put("/config/brokers/<default>", config_json({{"log.retention.bytes", "1000000"}}));
  tree.add_entry(v2_entry("brokers/<default>"));
  ASSERT_EVENTUALLY(listed().size() == 2);
  EXPECT_TRUE(has(expect(0, {"status"}),
                  "--alter --entity-type brokers --entity-default --add-config log.retention.bytes=-1`"));
  expect_no_write(0, {"accept", "--all", "--dry-run"});
  expect(1, {"accept"});
  EXPECT_TRUE(has(expect(0, {"accept", "--topic", "other"}), "lists no such cut"));
  expect(0, {"accept", "--defaults"});
  ASSERT_EVENTUALLY(listed().size() == 1);
  expect(0, {"accept", "--topic", "orders"});
  ASSERT_EVENTUALLY(listed().empty());

  start();
  EXPECT_TRUE(has(service->get("/metrics").body, "topicconf_recent_cuts 0\n"));
  tree.alter("orders", retention_of("3600000"));
  EXPECT_EQ(listed().at(0).at("cut").at("before").at("retention.ms"), "172800000");
}

TEST_F(OpenCuts, ManyAreCountedAndCanAllBeAccepted) {
  for (int i = 0; i < 60; ++i) tree.create_topic(fmt::format("t{}", i));
  start();
  for (int i = 0; i < 60; ++i) tree.alter(fmt::format("t{}", i), retention_of("1000"));
  EXPECT_EQ(listed().size(), RecentCuts::kMostListed);
  EXPECT_TRUE(has(expect(0, {"status"}), "At least 10 earlier cuts are open too"));
  expect(0, {"accept", "--topic", "t0"});
  ASSERT_EVENTUALLY(has(service->get("/metrics").body, "topicconf_recent_cuts 59\n"));
  expect(0, {"accept", "--all"});
  ASSERT_EVENTUALLY(listed().empty());
}

TEST_F(OpenCuts, ADefaultThatReachesNoTopicIsNone) {
  tree.put_config("orders", retention_of("-1"));
  start();
  tree.put("/config/brokers/<default>", config_json({{"log.retention.ms", "1000"}}));
  tree.add_entry(v2_entry("brokers/<default>"));
  EXPECT_TRUE(listed().empty());
  EXPECT_TRUE(has(expect(0, {"history"}), "cluster-defaults"));
}

using Losses = CommandTest;

TEST_F(Losses, StateTopicsNeedOnlyZooKeeper) {
  tree.create_topic("_schemas");
  tree.create_topic("__consumer_offsets", {{"cleanup.policy", "delete"}});
  tree.create_topic("schema-changes.shop");
  tree.create_topic("shop-totals-changelog");
  tree.create_topic("connect-status", {{"cleanup.policy", "compact"}});
  const std::vector<nlohmann::json> found = findings_in(cli({"doctor", "--output", "json"}), "state-topic");
  ASSERT_EQ(found.size(), 4);
  for (const nlohmann::json& finding : found) {
    const bool is_changelog = finding.at("subject") == "shop-totals-changelog";
    EXPECT_EQ(finding.at("level"), is_changelog ? "serious" : "critical");
    const std::string command = command_in(finding.at("remedy")) + (is_changelog ? " --allow-data-loss" : "");
    const Outcome mended = paste_command(command, {"TOPICCONF_ZOOKEEPER=" + ensemble});
    EXPECT_EQ(mended.exit, 0) << command << mended.err;
  }
  EXPECT_TRUE(has(expect(0, {"doctor"}), "brokers 0, 1, 2 are UNGUARDED"));
  EXPECT_TRUE(has(expect(2, {"doctor", "--require-guards"}), "[unguarded]"));
}

TEST_F(Losses, ThePreflightStopsAStartOnAFileThatTheServiceSawKeepMore) {
  tree.create_topic("orders");
  write_log(dir / "logs-0/orders-0", {{3'000'000, 1000h}, {500'000, 0h}});
  const auto service = beside(0, "log.retention.hours=1440");
  const std::string file = dir.write("server-0", read_file(dir / "server-0") + "\nlog.retention.hours=168");
  const std::string cut =
      "a restart of broker 0 on it cuts orders (3 MB): it was started with retention.ms=5184000000 (60d)";
  EXPECT_TRUE(has(expect(2, {"doctor"}), cut));
  const std::string said = expect(2, {"doctor", "--server-properties", file});
  EXPECT_TRUE(has(said, cut));
  EXPECT_TRUE(has(said, "5184000000 on broker 0 by agent agent-0, but 604800000 on broker 0"));
  EXPECT_TRUE(has(expect(2, {"doctor", "--preflight", "--server-properties", file}), cut));
  expect(0, {"doctor", "--preflight", "--server-properties", file, "--allow-data-loss"});
}

TEST_F(Losses, AFileOfAnotherBrokerKeepsItsOwnId) {
  const auto service = beside(1);
  const std::string other =
      dir.write("other", "zookeeper.connect=" + ensemble + "\nbroker.id=2\nlog.retention.hours=1");
  EXPECT_TRUE(has(expect(2, {"doctor", "--server-properties", other, "--agent", service->socket()}),
                  "3600000 on broker 2, but 604800000 on broker 1"));
}

TEST_F(Losses, NewPartitionsWarnOfConsumersThatSkipTheirFirstRecords) {
  expect(0, {"topics", "--create", "--topic", "orders", "--partitions", "1", "--replication-factor", "1"});
  EXPECT_TRUE(has(expect(0, {"topics", "--alter", "--topic", "orders", "--partitions", "2"}),
                  "auto.offset.reset=latest"));
}

class OneBroker : public CommandTest {
 protected:
  OneBroker() {
    for (const auto& [topic, broker, bytes] : {std::tuple("clicks", 0, 4'000'000),
                                               {"orders", 0, 1'000'000},
                                               {"_schemas", 0, 9'000'000},
                                               {"far", 1, 8'000'000}}) {
      expect(0, {"topics", "--create", "--topic", topic, "--replica-assignment", std::to_string(broker)});
      const auto size = static_cast<std::uintmax_t>(bytes);
      write_log(dir / fmt::format("logs-{}/{}-0", broker, topic),
                {{size, 100h}, {size, 50h}, {size, 20h}, {size, 0h}});
    }
  }
};

TEST_F(OneBroker, UsageSaysWhatFillsItAndHowToFreeSome) {
  const auto services = std::pair(beside(0), beside(1));
  const std::string table = expect(0, {"usage", "--broker", "0", "--top", "2"});
  EXPECT_TRUE(has(table, "clicks") && has(table, "the largest 2 of 3") && !has(table, "far") &&
              !has(table, "not measured") && !has(table, "\n  broker 0"))
      << table;
  EXPECT_TRUE(has(expect(1, {"usage", "--broker", "2"}), "broker 2: no agent runs there"));
  EXPECT_TRUE(has(expect(1, {"usage", "--broker", "9"}), "has no broker 9"));

  const nlohmann::json advice = json_of({"usage", "--broker", "0", "--free", "9MB"});
  EXPECT_EQ(advice.at("freed_bytes"), 9'000'000);
  ASSERT_EQ(advice.at("advice").size(), 2);
  EXPECT_EQ(advice.at("advice")[0].at("topic"), "clicks");
  EXPECT_EQ(
      paste_command(advice.at("advice")[1].at("cuts")[0].at("command"), {"TOPICCONF_ZOOKEEPER=" + ensemble})
          .exit,
      0);
  EXPECT_TRUE(has(expect(2, {"usage", "--broker", "0", "--free", "1GB"}), "For the rest"));
}

TEST_F(OneBroker, AReaderGetsTheSameThroughTheService) {
  for (const char* path : {"/config/topics", "/config/topics/far", "/config/changes"}) secure(path);
  const Words login = {"--digest-file", dir.write("digest", kDigest)};
  const auto services = std::pair(beside(0, "", login), beside(1, "", login));
  expect(0, Words{"configs", "--alter", "--topic", "far", "--add-config", "flush.ms=1", "--wait"} + login);
  const Words through = {"--agent", services.first->socket()};
  EXPECT_TRUE(has(expect(1, {"usage"}), "cannot be asked"));

  for (const auto& [command, member] :
       std::map<Words, std::string>{{{"usage"}, "/topics/1/bytes"},
                                    {{"usage", "--topic", "far", "--free", "8MB"}, "/cuts/0/forecast"},
                                    {{"history", "--all-agents"}, "/agents"}}) {
    const nlohmann::json::json_pointer place(member);
    EXPECT_EQ(json_of(command + through).at(place), json_of(command + login).at(place)) << member;
  }
  EXPECT_TRUE(has(expect(1, Words{"configs", "--alter", "--topic", "far", "--add-config", "retention.ms=3d",
                                  "--dry-run"} +
                                through),
                  "about 8 MB will be deleted"));
}

}  // namespace
}  // namespace topicconf::testing
