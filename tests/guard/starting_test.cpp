// What a broker's logs are loaded on.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "guard/guard_fixture.h"

namespace topicconf::testing {
namespace {

using Starting = GuardTest;

TEST_F(Starting, WithNoMemoryOnlyLogsThatOutlivedTheDefaultsAreHeld) {
  const Words held = {"emptied", "shapeless", "deleted", "compacted"};
  for (const std::string& topic : held + Words{"young", "since-the-stop", "sound"}) {
    tree.create_topic(topic, {});
    if (topic != "sound") tree.put("/config/topics/" + topic, topic == "shapeless" ? R"({"version":1})" : "");
    give_records(topic, topic == "young" || topic == "compacted" ? 24h + 1min : 26h);
  }
  give_records("since-the-stop", 24h + 30min);
  tree.erase("/config/topics/deleted");
  broker.disk.write("cleaner-offset-checkpoint", "0\n1\ncompacted 0 50\n");
  std::filesystem::last_write_time(broker.disk.write("recovery-point-offset-checkpoint", "0\n0\n"),
                                   std::chrono::file_clock::now() - 24h);

  // The preflight goes by the same signs, for a broker with no guard.
  const Outcome preflight = cli(
      {"doctor", "--preflight", "--server-properties",
       dir.write("server.properties", "broker.id=1\nlog.retention.hours=1\nlog.dirs=" + broker.disk.path())});
  EXPECT_EQ(preflight.exit, 2);
  for (const std::string& topic : held) EXPECT_TRUE(has(preflight.out, topic + ": it is empty or gone, but"));
  EXPECT_FALSE(has(preflight.out, "young"));

  for (int starts = 0; starts < 2; ++starts) {
    start();
    for (const std::string& topic : held) EXPECT_EQ(broker.loaded(topic), no_limits) << topic;
    for (const char* topic : {"young", "since-the-stop", "sound"})
      EXPECT_EQ(broker.loaded(topic), Settings());
    ASSERT_EVENTUALLY(has(problem("held-topics"), "for compacted, deleted, emptied, shapeless, so"));
    broker.stop();
  }
  EXPECT_EQ(config("emptied"), "");
}

TEST_F(Starting, ADefaultThatIsCutWhileItIsDownHoldsNoTopicThatItKnows) {
  tree.create_topic("old", {});
  tree.erase("/config/topics/old");
  give_records("old", 30min);
  start();
  broker.stop();
  broker.guard_options.defaults = {{"log.retention.ms", "1000"}};
  start();
  EXPECT_EQ(broker.runs("old"), "1000");
}

TEST_F(Starting, WithNeitherMemoryNorZooKeeperItBelievesASoundConfig) {
  for (const char* topic : {"sound", "emptied"}) {
    tree.create_topic(topic, {});
    give_records(topic, 26h);
  }
  tree.put("/config/topics/emptied", "");
  proxy.set(Proxy::Mode::kCut);
  broker.guard_options.ready_timeout = {};
  start();
  EXPECT_EQ(broker.loaded("sound"), Settings());
  EXPECT_EQ(broker.loaded("emptied"), no_limits);
  proxy.set(Proxy::Mode::kOpen);
  ASSERT_EVENTUALLY(has(problem("held-topics"), "meant for emptied, so"));
}

TEST_F(Starting, ABadValueThatNobodyCanRestoreIsLeftOutAndTheLogHeld) {
  tree.create_topic("orders", {{"retention.ms", "7d"}, {"max.message.bytes", "5000000"}});
  give_records("orders", 2h);
  start();
  Settings expected = no_limits;
  expected["max.message.bytes"] = "5000000";
  EXPECT_EQ(broker.loaded("orders"), expected);
  ASSERT_EVENTUALLY(has(broker.log.lines(), "`topicconf configs --alter --topic orders --replace"));
}

TEST_F(Starting, WhatItConcludedOfAMissedWriteOutlastsARestart) {
  start();
  create("orders", retention_of("1000"));
  broker.stop();
  tree.erase("/config/topics/orders");
  tree.put_config("orders", for_ever);
  tree.put("/config/topics/orders", kCutShort);
  for (int starts = 0; starts < 2; ++starts) {
    start();
    EXPECT_EQ(broker.loaded("orders"), no_limits);
    ASSERT_EVENTUALLY(!problem("held-topics").empty());
    broker.stop();
  }
  EXPECT_EQ(config("orders"), kCutShort);
}

TEST_F(Starting, ATieredLogWithNoKnownConfigLoadsAsTieredAndALateGuardStopsTheStart) {
  broker.guard_options.traits = BrokerTraits{.tiered_storage = true};
  tree.create_topic("orders", {});
  tree.put("/config/topics/orders", kCutShort);
  give_records("orders", 1min);
  broker.disk.write("log-start-offset-checkpoint", "0\n1\norders 0 0\n");
  start();
  EXPECT_EQ(broker.loaded("orders").at("remote.storage.enable"), "true");
  broker.stop();

  broker.guarding = FakeBroker::Guarding::kLate;
  EXPECT_FALSE(broker.start());
  EXPECT_TRUE(has(broker.log.lines(), "would delete the topic's records in tiered storage; no good config"));
  tree.put_config("orders", {{"remote.storage.enable", "true"}});
  EXPECT_TRUE(broker.start());
}

TEST_F(Starting, ALateGuardMendsTheLogsAndCountsAsPartlyGuarded) {
  broker.guarding = FakeBroker::Guarding::kLate;
  start();
  create("orders", for_ever);
  broker.stop();
  tree.put("/config/topics/orders", kCutShort);
  start();
  EXPECT_EQ(broker.loaded("orders"), Settings());
  ASSERT_EVENTUALLY(broker.runs("orders") == "-1" && record().enforces);
  EXPECT_EQ(must(open_admin().roster()).coverage, (GuardCoverage{.partly_guarded = {1}}));
  EXPECT_EQ(broker.log.count("protects"), 0U);
  const Outcome status = cli({"status"});
  EXPECT_TRUE(has(status.out, "partly"));
  EXPECT_TRUE(has(status.err, "add topicconf.kafka.Guard to kafka.metrics.reporters"));
  EXPECT_FALSE(has(status.err, "protects"));
}

TEST_F(Starting, UnderARunningBrokerAnotherTreeGivesTheLogsOnlyWhatKeepsNoLess) {
  start();
  create("orders", retention_of("86400000"));
  std::vector<zk::Request> wipe;
  for (const char* path :
       {"/config/topics/orders", "/config/topics", "/brokers/topics/orders", "/brokers/topics"})
    wipe.push_back(zk::remove(path));
  tree.apply_all(wipe);
  tree.init();
  tree.create_topic("orders", {});
  ASSERT_EVENTUALLY(has(problem("refused-tree"), "cache.db"));
  for (const auto& [asked, run] :
       {std::pair("1000", "86400000"), std::pair("-1", "-1"), std::pair("172800000", "-1")}) {
    tree.alter("orders", retention_of(asked));
    broker.hear("orders");
    EXPECT_EQ(broker.runs("orders"), run);
  }
}

TEST_F(Starting, OnAnotherTreeTheOldLogsKeepEverythingAndEverybodyHearsOfIt) {
  start();
  for (const char* topic : {"orders", "lost"}) create(topic, retention_of("86400000"));
  broker.stop();
  for (const char* parent : {"/brokers", "/config", "/topicconf"}) tree.erase(parent);
  tree.init();
  tree.create_topic("orders", {});
  start();
  for (const char* topic : {"orders", "lost"})
    EXPECT_EQ(broker.loaded(topic).at("retention.ms"), "-1") << "it may have been raised meanwhile";
  tree.alter("orders", retention_of("172800000"));
  broker.hear("orders");
  EXPECT_EQ(broker.runs("orders"), "-1");
  broker.create("new", retention_of("1000"));
  EXPECT_EQ(broker.runs("new"), "1000");

  ASSERT_EVENTUALLY(has(problem("refused-tree"), "move the guard's cache.db away"));
  EXPECT_EQ(broker.log.count("protects"), 1U) << "only the first start may say so";
  EXPECT_EQ(broker.log.count("--accept-cluster"), 0U);
  const Outcome doctor = cli({"doctor"});
  EXPECT_EQ(doctor.exit, 2);
  EXPECT_TRUE(has(doctor.out, "[refused-tree]"));
  EXPECT_FALSE(has(doctor.err, "protects"));
}

TEST_F(Starting, TheCacheGoesToTheNextDirectoryAndIsFoundThereAgain) {
  const std::string first = dir.write("dead", "");
  broker.properties["log.dirs"] = first + "," + broker.disk.path();
  start();
  create("orders", retention_of("86400000"));
  broker.stop();
  std::filesystem::remove(first);
  tree.put("/config/topics/orders", kCutShort);
  start();
  EXPECT_EQ(broker.loaded("orders"), retention_of("86400000"));
}

TEST_F(Starting, ACacheOfALaterFormatIsLeftAloneAndTheGuardRunsInMemory) {
  start();
  broker.stop();
  std::string later = read_file(broker.disk / "cache.db");
  later.at(63) = 99;  // SQLite's user_version.
  broker.disk.write("cache.db", later);
  start();
  create("orders", for_ever);
  tree.put("/config/topics/orders", kCutShort);
  broker.hear("orders");
  EXPECT_EQ(broker.runs("orders"), "-1");
  ASSERT_EVENTUALLY(has(problem("no-cache-file"), "from a newer topicconf"));
  EXPECT_EQ(read_file(broker.disk / "cache.db"), later);
}

TEST_F(Starting, AStateDirectoryThatHangsIsPassedOver) {
  broker.guard_options.state_dir = dir.path();
  start();
  broker.stop();
  // SQLite opens a journal that it finds, and opening a pipe blocks until somebody writes to it.
  const std::string pipe = dir / "cache.db-journal";
  std::filesystem::remove(pipe);
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  broker.guard_options.ready_timeout = 4s;
  broker.guard_options.log = {};  // The thread that hangs may outlive the recorder.
  start();
  ASSERT_EVENTUALLY(record().protects());
  EXPECT_TRUE(std::filesystem::exists(broker.disk / "cache.db"));

  // The thread that was left behind ends once the disk answers, and lets go of the directory.
  const int writer = open(pipe.c_str(), O_RDWR | O_CLOEXEC);
  std::filesystem::remove(pipe);
  ASSERT_EVENTUALLY(Agent::open({.ensemble = proxied, .start_paused = true, .state_dir = dir.path()}));
  close(writer);
}

}  // namespace
}  // namespace topicconf::testing
