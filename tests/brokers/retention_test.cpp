// Forecasts against what real brokers then delete; the runbook; and `protect` in the plug-in.
#include <filesystem>
#include <iostream>

#include <fmt/core.h>

#include "brokers/shared_site.h"

namespace topicconf::testing {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t kSegmentBytes = 20'000;

class Retention : public ::testing::TestWithParam<std::string> {
 protected:
  /// Its guard is the agent.
  static Settings with_both_hooks() {
    Settings settings = guard_settings();
    settings.insert({{"create.topic.policy.class.name", "topicconf.kafka.ClusterPolicy"},
                     {"alter.config.policy.class.name", "topicconf.kafka.ClusterPolicy"}});
    return with_passes_on_request(settings);
  }

  void create(const std::string& topic, Settings config = {}) {
    config.insert({{"retention.ms", kForEver}, {"segment.bytes", std::to_string(kSegmentBytes)}});
    broker.create(topic, config);
    site.catch_up();
  }
  [[nodiscard]] std::int64_t on_disk(const std::string& topic) const {
    std::int64_t bytes = 0;
    for (const fs::directory_entry& log : fs::directory_iterator(broker.settings.at("log.dirs"))) {
      if (!log.path().filename().string().starts_with(topic + "-")) continue;
      for (const fs::directory_entry& file : fs::directory_iterator(log)) {
        if (file.path().extension() == ".log") bytes += static_cast<std::int64_t>(file.file_size());
      }
    }
    return bytes;
  }

  /// Makes the change, and holds its forecast to what the broker's next retention check deletes.
  DeletionForecast::Broker cut(const std::string& topic, const std::string& key, const std::string& value) {
    const std::int64_t before = on_disk(topic);
    Admin admin = must(Admin::connect({.ensemble = site.ensemble, .timeout = kPatience}));
    const DeletionForecast forecast =
        must(admin.alter_topics({{.name = topic, .set = {{key, value}}}},
                                {.forecast_timeout = kPatience, .allow_data_loss = true}))
            .topics.at(0)
            .forecast.value();
    EXPECT_TRUE(eventually([&] { return broker.runs(topic, key) == value; }));
    for (int check = 0; check < std::max(forecast.brokers.at(0).checks, 1); ++check) broker.ask({"clean"});
    const std::int64_t deleted = before - on_disk(topic);
    std::cout << fmt::format("Kafka {}, {}={} on {}: forecast {}, deleted {} of {}\n", GetParam(), key, value,
                             topic, forecast.bytes(), deleted, before);
    EXPECT_TRUE(forecast.unmeasured.empty()) << forecast.sentences.back();
    EXPECT_EQ(forecast.brokers.at(0).held_bytes, before);
    EXPECT_EQ(forecast.bytes(), deleted);
    return forecast.brokers.at(0);
  }

  Site& site = shared_site(GetParam(), with_both_hooks());
  KafkaBroker& broker = site.broker;
};

class Forecasts : public Retention {};

// The ages lie hours apart and the limits between them, so the time that a test takes changes nothing.
TEST_P(Forecasts, ByTimeAndBySize) {
  create("timed");
  broker.ask({"widen", "timed", "2"});
  ASSERT_EVENTUALLY(broker.ask({"logs", "timed"}) == "2");
  broker.spread("timed", 0, 101, 101h, 1h);
  broker.spread("timed", 1, 61, 121h, 1h);
  const DeletionForecast::Broker by_time = cut("timed", "retention.ms", "181800000");
  EXPECT_GT(by_time.bytes, 2 * kSegmentBytes);
  EXPECT_EQ(by_time.within, 10min);
  EXPECT_GT(cut("timed", "retention.bytes", "30000").bytes, 0);
  const DeletionForecast::Broker all = cut("timed", "retention.ms", "1800000");
  EXPECT_EQ(all.bytes, all.held_bytes) << "the active segments go too";
}

TEST_P(Forecasts, OfWhatFreesNothing) {
  create("single");
  broker.spread("single", 0, 9, 50h, 50h);
  broker.spread("single", 0, 1, 1h, 1h);  // No index has it yet.
  EXPECT_EQ(cut("single", "retention.ms", "86400000").why, "single-segment");

  create("future", {{"segment.ms", "31536000000"}});
  broker.spread("future", 0, 3, 50h, -100h);
  broker.spread("future", 0, 60, 50h, 40h);
  EXPECT_EQ(cut("future", "retention.ms", "86400000").why, "future-records");
  EXPECT_EQ(cut("future", "retention.bytes", "40000").within, 20min) << "2.8 takes two checks";

  create("table", {{"cleanup.policy", "compact"}, {"min.compaction.lag.ms", "31536000000"}});
  broker.spread("table", 0, 40, 50h, 40h);
  EXPECT_EQ(cut("table", "retention.ms", "86400000").why, "compaction");
}

/// The page's sizes are scaled down, and its waits are for conditions.
TEST_P(Forecasts, TheRunbookFreesTheSpaceAndPutsTheRetentionBack) {
  create("orders", retention_of("604800000"));
  broker.spread("orders", 0, 300, 150h, 1h);
  const std::int64_t before = on_disk("orders");
  const std::string page = read_file(source_file("docs/runbook-disk.md"));
  std::string said;
  std::int64_t least = before;
  for (std::string line : lines_of(page)) {
    if (!line.starts_with("topicconf ")) continue;
    if (const std::size_t size = line.find("200GB"); size != std::string::npos)
      line.replace(size, 5, "200kB");
    const Outcome outcome = run({"bash", "-c", program("") + line}, {"TOPICCONF_ZOOKEEPER=" + site.ensemble});
    ASSERT_EQ(outcome.exit, 0) << line << "\n" << outcome.out << outcome.err;
    said += outcome.out + outcome.err;
    broker.ask({"clean"});
    least = std::min(least, on_disk("orders"));
  }
  EXPECT_GE(before - least, 200'000);
  EXPECT_GT(least, 0);
  EXPECT_TRUE(has(said, "With retention.ms="));
  EXPECT_EQ(broker.runs("orders"), "604800000");

  // The guard, too, carries a revert out.
  ASSERT_EQ(site.alter("orders", "retention.ms=100h", {"--for", "1ms", "--allow-data-loss"}).exit, 0);
  ASSERT_EVENTUALLY(site.tree.children("/topicconf/reverts").empty() && broker.runs("orders") == "604800000");
}

TEST_P(Retention, ThePluginProtectsATopicFromEveryAlterThatItSees) {
  create("ledger");
  broker.ask({"replace", "", "log.retention.ms=2592000000"});
  broker.create("inherits", {});
  ASSERT_EVENTUALLY(broker.runs("inherits") == "2592000000");
  for (const char* topic : {"ledger", "inherits"}) broker.produce(topic, kRecords);
  site.tree.put(
      "/topicconf/policy",
      R"({"version":2,"protect":["ledger","inherits"],"rules":{"replication-factor":{"min":2,"severity":"error"}}})");
  site.catch_up();
  int tries = 0;
  ASSERT_EVENTUALLY(has(broker.refusal({"create", "thin" + std::to_string(++tries), broker.address(), "1"}),
                        "[replication-factor]"));

  std::vector<Words> cuts = {{"alter", "ledger", "retention.ms=1000"},
                             {"replace", "ledger", "segment.ms=86400000"},
                             {"alter", "", "log.retention.ms=1000"},
                             {"replace", "", "log.roll.ms=86400000"}};
  if (GetParam() != "1.1.1")
    cuts.insert(cuts.end(), {{"unset", "ledger", "retention.ms"}, {"unset", "", "log.retention.ms"}});
  for (const Words& request : cuts)
    EXPECT_TRUE(has(broker.refusal(request), "is protected by the policy"))
        << request[0] << " " << request[2];
  EXPECT_EQ(broker.refusal({"alter", "ledger", "segment.ms=86400000"}), "");
  EXPECT_EQ(broker.refusal({"replace", "ledger", "retention.ms=-1"}), "");
  site.catch_up();
  for (const char* topic : {"ledger", "inherits"}) EXPECT_EQ(broker.records_after_retention(topic), kRecords);

  EXPECT_TRUE(has(broker.refusal({"delete", "inherits"}), "PolicyViolationException")) << "by the guard";
  site.tree.erase("/topicconf/policy");
  ASSERT_EVENTUALLY(
      broker.refusal({"create", "thin" + std::to_string(++tries), broker.address(), "1"}).empty());
}

INSTANTIATE_TEST_SUITE_P(Kafka, Retention, ::testing::Values("1.1.1", "2.8.2", "3.9.2"));
INSTANTIATE_TEST_SUITE_P(Kafka, Forecasts, ::testing::Values("2.8.2", "3.9.2"));

}  // namespace
}  // namespace topicconf::testing
