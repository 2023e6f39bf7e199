// Our own writers on real brokers with old records: what is refused costs none, and an undo saves them.
#include <nlohmann/json.hpp>

#include "support/daemon.h"
#include "support/site.h"

namespace topicconf::testing {
namespace {

/// Two guarded brokers. By default the first keeps an hour, and the second 30 days. Records are two hours
/// old.
class OurOwnWrites : public ::testing::Test {
 protected:
  struct Cluster {
    Cluster() {
      site.broker.settings["offsets.topic.num.partitions"] = "1";
      site.broker.settings["inter.broker.protocol.version"] = "2.8";  // Or the other cannot follow it.
      Settings longer = guard_settings();
      longer["offsets.topic.num.partitions"] = "1";
      longer["log.retention.ms"] = "2592000000";
      second.emplace("2.8.2", site.ensemble, 2, longer).launch();
      site.start();
      if (!second->await_start()) throw std::runtime_error("the broker did not start: " + second->log());
    }
    Site site{"3.9.2", guard_settings()};
    std::optional<KafkaBroker> second;
  };
  static void SetUpTestSuite() { cluster_ = std::make_unique<Cluster>(); }
  static void TearDownTestSuite() { cluster_.reset(); }

  std::string expect(int exit, const Words& arguments) {
    const Outcome outcome = site.cli(arguments);
    EXPECT_EQ(outcome.exit, exit) << outcome.out << outcome.err;
    return outcome.out + outcome.err;
  }
  static Words altering(const std::string& topic, const Words& flags) {
    return Words{"configs", "--alter", "--topic", topic} + flags;
  }
  /// On the first broker.
  void fill(const std::string& topic, const Words& config, const std::string& replicas = "1") {
    expect(0, Words{"topics", "--create", "--topic", topic, "--replica-assignment", replicas} + config);
    ASSERT_EVENTUALLY(!site.broker.runs(topic).empty());
    site.broker.produce(topic, kRecords);
  }
  std::int64_t records(const std::string& topic) {
    site.catch_up();
    return site.broker.records_after_retention(topic);
  }

  static inline std::unique_ptr<Cluster> cluster_;
  Site& site = cluster_->site;
  TempDir dir;
};

TEST_F(OurOwnWrites, NoneCostsARecordWithoutConsent) {
  fill("tmp.ledger", {"--config", "retention.ms=1d"});
  fill("table", {"--config", "cleanup.policy=compact", "--config", "min.compaction.lag.ms=30d"});
  const Daemon daemon(dir, {"--zookeeper", site.ensemble, "--id", ""});
  ASSERT_EVENTUALLY(daemon.ready());
  fill("raised", {"--config", "retention.ms=1m"});
  ASSERT_EVENTUALLY(daemon.retention("raised") == "60000");
  expect(0, altering("raised", {"--add-config", "retention.ms=1d", "--wait"}));

  for (const Words& command :
       {altering("tmp.ledger", {"--delete-config", "retention.ms"}),
        altering("tmp.ledger", {"--add-config", "retention.ms=2592000"}),
        altering("tmp.ledger", {"--replace"}),
        altering("tmp.ledger", {"--add-config", "retention.ms=1h", "--for", "1m"}),
        altering("table", {"--add-config", "cleanup.policy=delete"}),
        Words{"rollback", "raised", "--agent", daemon.socket()},
        Words{"topics", "--delete", "--topic", "tmp.*"},
        Words{"apply", "--yes", "--prune-keys", "-f", dir.write("topics.yaml", "topics: {tmp.ledger: }")}}) {
    // A busy machine may miss the moment that the command gives the brokers for their figures.
    std::string said;
    EXPECT_TRUE(eventually([&] { return has(said = expect(1, command), "will be deleted"); })) << said;
    EXPECT_TRUE(has(said, "--allow-data-loss"));
  }
  for (const char* topic : {"tmp.ledger", "table", "raised"}) EXPECT_EQ(records(topic), kRecords) << topic;

  // An undo before the retention check saves them, as the command says. Without one, they go.
  const Words cut =
      altering("tmp.ledger", {"--add-config", "retention.ms=2592000", "--allow-data-loss", "--wait"});
  EXPECT_TRUE(has(expect(0, cut), "returns the deleted records, once the config is back"));
  expect(0, {"rollback", "tmp.ledger", "--agent", daemon.socket()});
  EXPECT_EQ(records("tmp.ledger"), kRecords);
  expect(0, cut);
  EXPECT_EQ(records("tmp.ledger"), 0);
}

TEST_F(OurOwnWrites, StateTopicsKeepTheirRecordsWithNoPolicy) {
  const Words compacted = {"--config", "cleanup.policy=compact", "--config", "min.compaction.lag.ms=30d"};
  fill("_schemas", compacted);
  expect(0, Words{"topics", "--create", "--topic", "__consumer_offsets", "--replica-assignment", "1"} +
                compacted);
  const Words consumer = {"kafka.tools.ConsoleConsumer",
                          "--bootstrap-server",
                          site.broker.address(),
                          "--topic",
                          "_schemas",
                          "--group",
                          "readers",
                          "--from-beginning",
                          "--max-messages",
                          "1"};
  const Outcome consumed = cluster_->second->tool(consumer);
  ASSERT_EQ(consumed.exit, 0) << consumed.err;
  const std::int64_t commits = records("__consumer_offsets");
  ASSERT_GT(commits, 0);

  const Words cut = {"--add-config", "cleanup.policy=delete,retention.ms=1", "--allow-data-loss"};
  EXPECT_TRUE(has(expect(1, altering("__consumer_offsets", cut)), "it is protected"));
  EXPECT_TRUE(has(expect(1, {"topics", "--delete", "--topic", "_schemas"}), "it is protected"));
  EXPECT_EQ(records("__consumer_offsets"), commits);
  EXPECT_EQ(records("_schemas"), kRecords);
}

TEST_F(OurOwnWrites, TheGuardWithTheLongerDefaultDoesNotRevertWhatCutsOnTheOther) {
  fill("shared", {}, "1:2");
  expect(0, altering("shared", {"--add-config", "retention.ms=7d", "--for", "1h", "--allow-data-loss"}));
  expect(0, {"policy", "set", dir.write("policy.yaml", "protect: [shared]")});
  nlohmann::json record = nlohmann::json::parse(site.tree.get("/topicconf/reverts/shared"));
  record["keys"]["retention.ms"]["for_ms"] = 1;
  site.tree.put("/topicconf/reverts/shared", record.dump());
  site.tree.put("/topicconf/reverts", R"({"version":1})");

  ASSERT_EVENTUALLY(
      has(cluster_->second->log(), "it is protected, and on broker 1, retention.ms falls from 7d to 1h"))
      << cluster_->second->log();
  EXPECT_EQ(records("shared"), kRecords);
  expect(0, {"reverts", "--cancel", "shared"});
  expect(0, {"policy", "unset"});
}

}  // namespace
}  // namespace topicconf::testing
