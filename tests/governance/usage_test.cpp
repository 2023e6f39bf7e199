// `usage`, the forecasts of writes, and lint's measured sizes.
#include <csignal>

#include "governance/command_test.h"
#include "support/log_files.h"

namespace topicconf::testing {
namespace {

constexpr std::uintmax_t kGB = 1'000'000'000;

class Usage : public CommandTest {
 protected:
  /// On brokers 0 and 1, 4 GB each.
  Usage() {
    create("orders", "0:1");
    for (const char* logs : {"logs-0", "logs-1"})
      write_log(dir / logs + "/orders-0", {{kGB, 100h}, {kGB, 50h}, {kGB, 10h}, {kGB, 1h}});
  }

  void create(const std::string& topic, const std::string& assignment, const Words& more = {}) {
    expect(0, Words{"topics", "--create", "--topic", topic, "--replica-assignment", assignment} + more);
  }
  /// With patience, as a busy machine may take longer than the command's moment.
  DeletionForecast forecast(const std::string& topic, const Settings& set) {
    return must(open_admin().alter_topics({{.name = topic, .set = set}},
                                          {.dry_run = true, .forecast_timeout = 60s}))
        .topics.at(0)
        .forecast.value();
  }
  /// The command waits only a moment, so this repeats a dry run until the agents were in time.
  bool eventually_says(const Words& arguments, const std::string& text) {
    return eventually([&] {
      const Outcome outcome = cli(arguments);
      return has(said = outcome.out + outcome.err, text);
    });
  }

  std::string said;
};

TEST_F(Usage, ListsTheLargestWithEachBrokersShareAndLeavesNothingBehind) {
  write_log(dir / "logs-1/my.logs-eu-12", {{9 * kGB, 2h}});
  write_log(dir / "logs-1/orders-1.0a1b2c-delete", {{2 * kGB, 2h}});
  write_log(dir / "logs-1/orders-0.0a1b2c-future", {{kGB, 2h}});
  write_log(dir / "logs-2/small-0", {{5, 2h}});
  dir.write("logs-1/orders-0/00000000000000000001.log.deleted", "gone");
  const std::array agents = {beside(0), beside(1), beside(2)};

  const nlohmann::json usage = json_of({"usage", "--top", "2"});
  ASSERT_EQ(usage["topics"].size(), 2U) << usage;
  EXPECT_EQ(usage["topics"][0]["topic"], "my.logs-eu");
  const nlohmann::json& orders = usage["topics"][1];
  EXPECT_EQ(orders["bytes"], 8 * kGB);
  EXPECT_EQ(orders["bytes_of_one_copy"], 4 * kGB);
  EXPECT_EQ(orders["oldest_ms"].get<std::int64_t>() / 3'600'000, 100);
  EXPECT_EQ(orders["brokers"][1]["broker_id"], 1);
  EXPECT_EQ(orders["brokers"][1]["bytes"], 4 * kGB);
  EXPECT_GT(orders["brokers"][1]["disk_free_bytes"], 0);
  EXPECT_EQ(usage["brokers"][1]["directories"][0]["other_bytes"], 3 * kGB);
  EXPECT_EQ(usage["complete"], true);

  write_log(dir / "logs-0/orders-0", {{kGB, 100h}, {kGB, 50h}, {kGB, 10h}, {kGB, 1h}, {kGB, 0h}});
  EXPECT_EQ(json_of({"usage", "--topic", "orders"})["topics"][0]["growth_bytes"], kGB);
  EXPECT_TRUE(has(expect_no_write(0, {"usage", "--topic", "orders"}), "+1 GB in "));
  EXPECT_TRUE(has(expect(1, {"usage", "--topic", "absent"}), "does not exist"));
}

TEST_F(Usage, WhatCannotBeMeasuredIsNamedAndNeverZero) {
  EXPECT_TRUE(has(expect(1, {"usage"}), "broker 0, broker 1, broker 2: no agent runs there"));
  std::filesystem::create_directories(dir / "unmounted");
  std::filesystem::create_symlink("loop-0", dir / "logs-0/loop-0");
  write_log(dir / "foreign/orders-0", {{kGB, 1h}});
  dir.write("foreign/meta.properties", "broker.id=7");
  const auto first =
      beside(0, "", {"--log-dirs", dir / "logs-0," + dir / "absent," + dir / "unmounted," + dir / "foreign"});
  const auto silent = beside(1);
  silent->signal(SIGSTOP);

  ASSERT_TRUE(eventually_says({"usage", "--timeout", "1s"}, "4 GB")) << said;
  for (const char* gap :
       {"/absent: No such file", "/unmounted is empty", "/loop-0: Too many levels",
        "holds the logs of broker 7", "broker 1: its agent agent-1 did not answer within 1s",
        "broker 2: no agent runs there"})
    EXPECT_TRUE(has(said, gap));
  ASSERT_TRUE(eventually_says(
      {"configs", "--alter", "--topic", "orders", "--add-config", "retention.ms=1d", "--dry-run"},
      "at least 2 GB will be deleted"))
      << said;
  EXPECT_TRUE(has(said, "not known for broker 1: its agent agent-1 did not answer"));
  EXPECT_FALSE(has(said, "broker 2: no agent")) << "it holds no replica";

  const nlohmann::json written = json_of(
      {"configs", "--alter", "--topic", "orders", "--add-config", "retention.ms=5d", "--allow-data-loss"});
  EXPECT_EQ(written["written"], true);
  EXPECT_TRUE(written["topics"][0]["forecast"]["bytes"].is_null())
      << "nothing on one broker is not nothing on all";
  silent->signal(SIGCONT);
  ASSERT_EVENTUALLY(tree.children("/topicconf/answers").empty() &&
                    tree.children("/topicconf/questions").empty());
}

TEST_F(Usage, EveryKindOfWriteThatDeletesSaysHowMuchWhereAndWhen) {
  const std::array agents = {beside(0, "log.retention.check.interval.ms=30000"),
                             beside(1, "log.retention.hours=20")};
  const std::string file = dir.write("topics.yaml", "topics: {orders: {config: {retention.ms: 3d}}}");
  ASSERT_TRUE(eventually_says({"plan", "-f", file},
                              "about 2 GB will be deleted at the next retention check (within 5m)"))
      << said;
  EXPECT_TRUE(has(said, "1 GB of 4 GB on broker 0, 1 GB of 4 GB on broker 1"));

  // Each broker deletes by its own defaults.
  const DeletionForecast by_size = forecast("orders", {{"retention.bytes", "2500000000"}});
  EXPECT_EQ(by_size.brokers.at(0).bytes, kGB);
  EXPECT_EQ(by_size.brokers.at(0).within, 30s);
  EXPECT_EQ(by_size.brokers.at(1).bytes, 2 * kGB);

  expect(0, {"configs", "--alter", "--topic", "orders", "--add-config", "retention.ms=-1", "--wait"});
  EXPECT_TRUE(eventually_says({"rollback", "orders", "--dry-run", "--agent", agents[0]->socket()},
                              "2 GB of 4 GB on broker 1"))
      << said;
  EXPECT_TRUE(has(said, "frees nothing now on broker 0: no whole segment is past"));
  EXPECT_TRUE(
      eventually_says({"topics", "--delete", "--topic", "orders", "--dry-run"}, "about 8 GB will be deleted"))
      << said;
}

TEST_F(Usage, ACutThatFreesNothingSaysWhy) {
  for (const char* topic : {"single", "future", "lost"}) create(topic, "0");
  create("table", "0", {"--config", "cleanup.policy=compact"});
  write_log(dir / "logs-0/single-0", {{kGB, 1h}});
  write_log(dir / "logs-0/future-0", {{kGB, -100h}, {kGB, 90h}, {kGB, 80h}});
  write_log(dir / "logs-0/table-0", {{kGB, 90h}, {kGB, 80h}});
  const std::array agents = {beside(0), beside(1)};
  const Settings a_day = retention_of("86400000");
  for (const auto& [topic, why] :
       {std::pair("single", "single-segment"), {"future", "future-records"}, {"table", "compaction"}}) {
    const DeletionForecast nothing = forecast(topic, a_day);
    EXPECT_EQ(nothing.brokers.at(0).bytes, 0) << topic;
    EXPECT_EQ(nothing.brokers.at(0).why, why);
    EXPECT_TRUE(has(nothing.sentences, "frees nothing now on broker 0"));
  }
  EXPECT_EQ(forecast("future", {{"retention.bytes", "2000000000"}, {"retention.ms", "86400000"}}).bytes(),
            3 * kGB)
      << "size gets past it, and age goes on";
  EXPECT_TRUE(has(forecast("orders", {{"cleanup.policy", "compact"}}).sentences,
                  "no figure can be given for the 4 GB"));
  EXPECT_TRUE(has(forecast("lost", a_day).sentences, "show 0 of the 1 replicas"));
}

TEST_F(Usage, GivesTheMildestRetentionThatFreesEnough) {
  const std::array agents = {beside(0), beside(1)};
  const nlohmann::json advice = json_of({"usage", "--topic", "orders", "--free", "4GB"});
  EXPECT_EQ(advice["cuts"][0]["value"], "172800000") << advice;
  EXPECT_EQ(advice["cuts"][0]["forecast"]["bytes"], 4 * kGB);
  EXPECT_EQ(advice["cuts"][1]["value"], "2000000000");
  EXPECT_EQ(json_of({"usage", "--topic", "orders", "--free", "3GB", "--broker", "1"})["cuts"][0]["value"],
            "36000000");
  EXPECT_TRUE(
      has(expect(0, {"usage", "--topic", "orders", "--free", "2GB"}), "--add-config retention.ms=345600000"));
  EXPECT_TRUE(
      has(expect(2, {"usage", "--topic", "orders", "--free", "9GB"}), "no retention is known to free 9 GB"));
  EXPECT_TRUE(has(expect(1, {"usage", "--free", "9GB"}), "needs --topic"));
}

TEST_F(Usage, AdviceSaysWhereItTakesMoreThanIsWantedAndADownBrokerIsNamed) {
  create("burst", "0:2");
  write_log(dir / "logs-0/burst-0", {{kGB, 150min}, {kGB, 120min}, {kGB, 110min}});
  tree.erase("/brokers/ids/2");
  set_policy("protect: [burst]");
  const std::array agents = {beside(0), beside(1)};
  const std::string text = expect(0, {"usage", "--topic", "burst", "--free", "1GB"});
  for (const char* caution :
       {"within an hour, 3 GB", "may go deeper than you need", "the topic is protected"})
    EXPECT_TRUE(has(text, caution));
  EXPECT_TRUE(
      has(expect(0, {"usage", "--topic", "burst", "--free", "3GB"}), "every record of 1 of the replicas"));
  for (const char* command : {"usage", "lint"})
    EXPECT_TRUE(has(cli({command}).err, "broker 2: it holds replicas, but is not registered"));
}

TEST_F(Usage, ACallerThatMayNotWriteGetsItsOwnAgentsAnswer) {
  const std::array agents = {beside(0), beside(1)};
  secure("/topicconf/questions");
  const std::string text = expect(0, {"usage", "--agent", agents[1]->socket()});
  EXPECT_TRUE(has(text, "broker 1  4 GB"));
  EXPECT_TRUE(has(text, "broker 0: its agent agent-0 cannot be asked"));
  proxy.set(Proxy::Mode::kCut);
  EXPECT_TRUE(eventually_says(
      {"usage", "--zookeeper", proxied, "--timeout", "1s", "--agent", agents[1]->socket()}, "broker 1  4 GB"))
      << said;
  EXPECT_TRUE(has(said, "no other agent can be asked"));
}

TEST_F(Usage, ALongAnswerComesInPagesAndAStrangeQuestionIsRefused) {
  const std::string name(240, 'n');
  for (int i = 0; i < 1500; ++i) write_log(dir / "logs-0/" + name + std::to_string(i) + "-0", {{1, 1h}});
  const auto agent = beside(0);
  tree.put("/topicconf/questions/by-hand", R"({"version":1,"kind":"usage","topics":[]})");
  ASSERT_EVENTUALLY(tree.children("/topicconf/answers").size() == 2);
  tree.erase("/topicconf/questions/by-hand");
  EXPECT_EQ(json_of({"usage"})["topics_measured"], 1501);

  ASSERT_EVENTUALLY(tree.children("/topicconf/answers").empty());
  tree.put("/topicconf/questions/path", R"({"version":1,"kind":"usage","topics":["../logs-1/orders"]})");
  ASSERT_EVENTUALLY(tree.children("/topicconf/answers").size() == 1);
  EXPECT_TRUE(has(tree.get("/topicconf/answers/" + tree.children("/topicconf/answers").at(0)),
                  "does not know this question"));
}

TEST_F(Usage, LintJudgesMeasuredSizesWithNoWorkload) {
  create("big", "0:1,1:0");
  for (const char* replica : {"logs-0/big-0", "logs-1/big-0"}) write_log(dir / replica, {{120 * kGB, 1h}});
  write_log(dir / "logs-1/big-1", {{30 * kGB, 1h}});
  EXPECT_TRUE(has(expect(0, {"lint"}), "sizes were not measured: broker 0"));
  const std::array agents = {beside(0), beside(1)};
  const std::string text = expect(2, {"lint"});
  EXPECT_TRUE(has(text, "topic big: a partition holds 120 GB, beyond the limit of 100GB"));
  EXPECT_TRUE(has(text, "topic big: the topic holds 150 GB"));
  EXPECT_FALSE(has(text, "topic orders"));
}

}  // namespace
}  // namespace topicconf::testing
