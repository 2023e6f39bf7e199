// The guard's modes, its reports, and the ways in which it fails.
#include <csignal>

#include "support/daemon.h"
#include "support/site.h"

namespace topicconf::testing {
namespace {

Settings guard_with(Settings more) {
  more.merge(guard_settings());
  return more;
}

TEST(Guard, AWriteThatItMissedBeforeAZnodeWasLostIsNeverUndone) {
  Site site("3.9.2", guard_settings());
  site.start();
  const Words topics = {"deleted", "bare-deleted", "bare-emptied"};
  for (const std::string& topic : topics) {
    site.broker.create(topic, topic.starts_with("bare") ? Settings() : retention_of("60000"));
    site.broker.produce(topic, kRecords);
  }
  site.catch_up();
  site.broker.signal(SIGSTOP);
  for (const std::string& topic : topics) {
    ASSERT_EQ(site.alter(topic, "retention.ms=-1", {}).exit, 0);
    topic.ends_with("deleted") ? site.tree.erase("/config/topics/" + topic) : site.damage(topic, "");
  }
  site.broker.signal(SIGCONT);
  site.catch_up();
  for (const std::string& topic : topics) {
    ASSERT_EVENTUALLY(site.broker.runs(topic) == kForEver && site.roster().find_rejecter(topic) != nullptr)
        << topic;
    EXPECT_EQ(site.config(topic), "");
    EXPECT_TRUE(has(site.alter(topic, "segment.ms=1d", {}).err, "holds that for damage"));
    EXPECT_EQ(site.cli({"get", topic, "retention.ms"}).exit, 1);
    EXPECT_TRUE(has(site.cli({"doctor"}).out, topic + ": it is empty or gone"));
    EXPECT_EQ(site.alter(topic, "retention.ms=-1", {"--replace", "--wait-brokers"}).exit, 0);
    EXPECT_EQ(site.broker.records_after_retention(topic), kRecords);
  }
}

TEST(Guard, NeedsNoEntryAndFollowsKafkasOwnSteps) {
  Site site("3.9.2", guard_with({{"topicconf.sweep.interval.ms", "0"}}));
  site.start();
  site.keep_for_ever("orders");
  const Agent agent =
      must(Agent::open({.ensemble = site.ensemble, .credentials = {.client = ZooKeeperClient::kAsio}}));

  site.broker.ask({"alter", "orders", "segment.ms=86400000"});
  ASSERT_EVENTUALLY(agent.history().size() == 1);
  ASSERT_EVENTUALLY(agent.status().entries_read == 1);
  site.catch_up();

  site.tree.put_config("orders", retention_of("864000000"));
  ASSERT_EVENTUALLY(site.broker.runs("orders") == "864000000");
  site.damage("orders");
  ASSERT_EVENTUALLY(has(site.config("orders"), "864000000"));
  EXPECT_EQ(site.broker.records_after_retention("orders"), kRecords);

  ASSERT_EQ(site.cli({"topics", "--delete", "--topic", "orders", "--wait"}).exit, 0);
  ASSERT_EVENTUALLY(!agent.find("orders"));
  EXPECT_EQ(agent.remains().topics.at(0).deletion, Deletion::kRequested);
  EXPECT_EQ(agent.status().resyncs.size(), 1U);
}

TEST(Guard, NamedInBothSettingsItRunsOnceAndOutlastsAChangeOfMetricReporters) {
  Site site("3.9.2", guard_with({{"metric.reporters", "topicconf.kafka.Guard"}}));
  site.start();
  site.keep_for_ever("orders");

  // A client with a copy of the broker's settings makes its reporters too.
  const Words instances = site.tree.children("/topicconf/agents/kafka-1");
  const Outcome described = site.broker.tool(
      {"kafka.admin.ConfigCommand", "--bootstrap-server", site.broker.address(), "--command-config",
       site.broker.properties_file(), "--describe", "--topic", "orders"});
  EXPECT_TRUE(has(described.out, "retention.ms=-1")) << described.err;
  EXPECT_FALSE(has(described.err, "the topicconf guard"));
  EXPECT_EQ(site.tree.children("/topicconf/agents/kafka-1"), instances);
  EXPECT_EQ(site.roster().coverage.guarded, std::vector<BrokerId>{1});

  site.broker.ask({"alter", "", "metric.reporters=org.apache.kafka.common.metrics.JmxReporter"});
  site.catch_up();
  site.damage("orders");
  site.announce("orders");
  site.catch_up();
  EXPECT_EQ(site.broker.records_after_retention("orders"), kRecords);
}

TEST(Guard, AnObserverChangesNothingAndEverybodyHearsThatTheLogsDiffer) {
  Site site("3.9.2", guard_with({{"topicconf.guard.mode", "observe"}}));
  site.start();
  site.keep_for_ever("orders");
  const TempDir dir;
  const Daemon daemon(dir, {"--zookeeper", site.ensemble, "--id", "beside", "--restore-invalid=false"});
  ASSERT_EVENTUALLY(has(daemon.get("/metrics").body, "topicconf_broker_differing_topics{broker=\"1\"} 0"));

  site.damage("orders");
  site.announce("orders");
  ASSERT_EVENTUALLY(site.figure("DifferingTopics") == "1");
  EXPECT_EQ(site.figure("Enforcing"), "0");
  EXPECT_EQ(site.figure("InvalidTopics"), "1");
  EXPECT_EQ(site.config("orders"), kTruncated);
  EXPECT_EQ(site.broker.runs("orders"), kAnHour);
  ASSERT_EVENTUALLY(has(site.cli({"status"}).out, "Logs that differ from ZooKeeper on broker 1: orders"));
  EXPECT_TRUE(has(site.cli({"status"}).err,
                  "critical: the config of orders is unusable, and Kafka broker 1 is not guarded"));
  EXPECT_TRUE(has(site.cli({"doctor"}).out,
                  "broker 1 runs another config than ZooKeeper's on orders [differing-logs]"));
  ASSERT_EVENTUALLY(has(daemon.get("/metrics").body, "topicconf_broker_differing_topics{broker=\"1\"} 1"));
  EXPECT_TRUE(has(daemon.get("/metrics").body, "topicconf_broker_guarded{broker=\"1\"} 0"));

  // It can still confirm what Kafka's listener applies.
  const Outcome mended = site.alter("orders", "retention.ms=-1", {"--replace", "--wait-brokers"});
  EXPECT_EQ(mended.exit, 0) << mended.err;
  EXPECT_EQ(site.broker.runs("orders"), kForEver);
  EXPECT_EQ(site.figure("DifferingTopics"), "0");

  // With no service, the doctor has the last good config from it.
  site.damage("orders");
  site.announce("orders");
  ASSERT_EVENTUALLY(site.roster().find_rejecter("orders") != nullptr);
  const Outcome repaired = site.cli({"doctor", "--repair", "--yes", "--backup", dir / "backup.json"});
  EXPECT_EQ(site.config("orders"), config_json(retention_of(kForEver))) << repaired.out << repaired.err;

  site.broker.create("_schemas", {{"cleanup.policy", "compact"}});
  site.catch_up();
  EXPECT_EQ(site.broker.refusal({"replace", "_schemas"}), "");
  EXPECT_EQ(site.broker.refusal({"delete", "_schemas"}), "");
}

TEST(Guard, WithMetricReportersAloneItHoldsButCannotSaveAStart) {
  Site site("3.9.2", {{"metric.reporters", "topicconf.kafka.Guard"}});
  site.start();
  site.keep_for_ever("orders");
  EXPECT_TRUE(has(site.broker.log(), "add topicconf.kafka.Guard to kafka.metrics.reporters"));
  const Outcome doctor = site.cli({"doctor"});
  EXPECT_EQ(doctor.exit, 0) << doctor.out;
  EXPECT_TRUE(has(doctor.err, "Kafka broker 1 is only partly guarded"));
  EXPECT_FALSE(has(doctor.err, "protects"));

  site.broker.stop();
  site.damage("orders");
  site.start();
  site.broker.produce("orders", 1);
  EXPECT_EQ(site.broker.records_after_retention("orders"), kRecords + 1);
  ASSERT_EVENTUALLY(site.figure("Restores") == "1");

  site.catch_up();
  site.broker.stop();
  site.tree.put_config("orders", retention_of("7d"));
  EXPECT_FALSE(site.broker.start());
}

TEST(Guard, TheBrokerJudgesTheValuesAndTheGuardOutlivesItsListener) {
  Site site("1.1.1", guard_settings());
  site.start();
  site.keep_for_ever("orders");

  // Kafka 3.9, and so our own catalogue, refuses the first and accepts the second.
  const Settings lenient = {{"retention.ms", kForEver}, {"segment.ms", "0"}};
  site.tree.alter("orders", lenient);
  ASSERT_EVENTUALLY(site.broker.runs("orders", "segment.ms") == "0");
  site.tree.alter("orders", {{"retention.ms", kForEver}, {"compression.type", "zstd"}});
  ASSERT_EVENTUALLY(site.config("orders") == config_json(lenient));
  EXPECT_TRUE(has(site.broker.log(), "this broker refuses it"));
  site.catch_up();  // It restores only over the last write that it has read, which is its own.
  site.tree.alter("orders", {{"retention.ms", kForEver}, {"segment.index.bytes", "4"}});
  ASSERT_EVENTUALLY(site.config("orders") == config_json(lenient));
  site.catch_up();

  // Kafka's listener would overflow its stack on both. It is given only the one that is no topic's.
  const std::string deep(20'000, '[');
  site.damage("orders", deep);
  site.announce("orders");
  site.catch_up();
  site.tree.put("/config/clients/deep", deep);
  site.tree.add_entry(v2_entry("clients/deep"));
  ASSERT_EVENTUALLY(has(site.cli({"status"}).out, "the thread on which Kafka hears of changes has died"));
  ASSERT_EVENTUALLY(site.config("orders") == config_json(lenient));
  EXPECT_EQ(site.alter("orders", "segment.ms=2d", {"--wait-brokers"}).exit, 0);
  EXPECT_EQ(site.broker.runs("orders", "segment.ms"), "172800000");
  site.tree.put("/config/brokers/<default>", config_json({{"log.flush.interval.ms", "9000"}}));
  site.tree.add_entry(v2_entry("brokers/<default>"));
  ASSERT_EVENTUALLY(site.broker.runs("orders", "flush.ms") == "9000");
}

TEST(Guard, OldBrokersKeepTheirOverridesThroughChangesOfADefault) {
  for (const bool guarded : {false, true}) {
    Site site("1.1.1", guarded ? guard_settings() : Settings());
    site.start();
    site.keep_for_ever("orders");
    for (const std::string roll : {"7200000", "7300000"}) {
      site.broker.ask({"alter", "", "log.roll.ms=" + roll});
      ASSERT_EVENTUALLY(site.broker.runs("orders", "segment.ms") == roll);
    }
    ASSERT_EVENTUALLY(site.broker.runs("orders") == (guarded ? kForEver : kAnHour)) << guarded;
  }
}

TEST(Guard, AGuardThatCannotStartSaysSoOnceAndClaimsNothing) {
  for (const auto& [release, cause] : {std::pair("3.9.2", "topicconf.guard.mode: "),
                                       std::pair("0.10.2.2", "no broker of Kafka 1.1 to 3.9")}) {
    Site site(release, guard_with({{"topicconf.guard.mode", "enforced"}}));
    site.start();
    ASSERT_EQ(site.cli({"topics", "--create", "--topic", "orders", "--partitions", "1",
                        "--replication-factor", "1"})
                  .exit,
              0);
    ASSERT_EVENTUALLY(site.broker.runs("orders") == kAnHour);
    site.tree.alter("orders", retention_of(kForEver));
    ASSERT_EVENTUALLY(site.broker.runs("orders") == kForEver);
    EXPECT_EQ(site.roster().silent_brokers, std::vector<BrokerId>{1});
    // Kafka 0.10.2 logs through log4j, which has no appender here.
    if (release == std::string("0.10.2.2")) continue;
    const Lines lines = lines_of(site.broker.log());
    EXPECT_EQ(
        std::ranges::count_if(
            lines, [&](const std::string& line) { return has(line, "guard is OFF") && has(line, cause); }),
        1)
        << site.broker.log();
  }
}

TEST(Guard, TakenOutOfARunningBrokerItLeavesKafkaAsItWas) {
  Site site("3.9.2", {{"alter.config.policy.class.name", "topicconf.NoCompaction"},
                      {"metric.reporters", "topicconf.kafka.Guard"}});
  site.start();
  site.keep_for_ever("orders");
  const Words compact = {"alter", "orders", "cleanup.policy=compact"};
  EXPECT_TRUE(has(site.broker.refusal(compact), "no compaction here"));
  EXPECT_EQ(site.roster().coverage.partly_guarded, std::vector<BrokerId>{1});

  site.broker.ask({"alter", "", "metric.reporters="});
  ASSERT_EVENTUALLY(site.roster().silent_brokers == std::vector<BrokerId>{1});
  EXPECT_TRUE(has(site.broker.log(), "guard is OFF"));
  EXPECT_TRUE(has(site.broker.refusal(compact), "no compaction here"));
  site.tree.alter("orders", retention_of("86400000"));
  ASSERT_EVENTUALLY(site.broker.runs("orders") == "86400000");

  site.broker.ask({"alter", "", "metric.reporters=topicconf.kafka.Guard"});
  ASSERT_EVENTUALLY(site.roster().coverage.partly_guarded == std::vector<BrokerId>{1}) << site.broker.log();
}

}  // namespace
}  // namespace topicconf::testing
