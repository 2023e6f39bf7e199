// Each loss that the doctor or a forecast tells of, and a real broker that then does lose those records.
#include <filesystem>

#include <fmt/core.h>

#include "brokers/shared_site.h"
#include "support/daemon.h"
#include "support/findings.h"

namespace topicconf::testing {
namespace {

Settings with_groups(Settings more = {}) {
  more.merge(guard_settings());
  more.insert({{"offsets.topic.replication.factor", "1"},
               {"offsets.topic.num.partitions", "1"},
               {"offsets.retention.minutes", "100000"},
               {"group.initial.rebalance.delay.ms", "0"},
               {"transaction.state.log.replication.factor", "1"},
               {"transaction.state.log.min.isr", "1"},
               {"transaction.state.log.num.partitions", "1"},
               {"log.cleaner.backoff.ms", "100"}});
  return with_passes_on_request(more);
}

Settings in_small_segments(Settings config) {
  config.emplace("segment.bytes", "10000");
  return config;
}

std::vector<nlohmann::json> found_by_doctor(const Site& site, const std::string& code,
                                            const Words& flags = {}) {
  return findings_in(site.cli(Words{"doctor", "--output", "json"} + flags), code);
}

std::int64_t start_of(KafkaBroker& broker, const std::string& topic) {
  return std::stoll(broker.ask({"span", topic, "0"}));
}

class UnderWay : public ::testing::TestWithParam<std::string> {
 protected:
  void create(const std::string& topic, const Settings& config) {
    broker.create(topic, in_small_segments(config));
    site.catch_up();
  }
  /// The only one of its kind.
  nlohmann::json finding(const std::string& code) {
    const std::vector<nlohmann::json> all = found_by_doctor(site, code);
    EXPECT_EQ(all.size(), 1) << site.cli({"doctor"}).out;
    return all.empty() ? nlohmann::json::object() : all.front();
  }
  void follow(const nlohmann::json& problem) {
    const Outcome outcome =
        paste_command(command_in(problem.at("remedy")), {"TOPICCONF_ZOOKEEPER=" + site.ensemble});
    EXPECT_EQ(outcome.exit, 0) << problem << outcome.err;
    site.catch_up();
  }
  void drop(const std::string& topic) {
    EXPECT_EQ(site.cli({"topics", "--delete", "--topic", topic, "--wait", "--override-policy", "test"}).exit,
              0);
  }
  void TearDown() override {
    const Outcome doctor = site.cli({"doctor"});
    EXPECT_EQ(doctor.exit, 0) << doctor.out;
    EXPECT_FALSE(has(doctor.err, "NOT CHECKED: consumer groups")) << doctor.err;
  }

  Site& site = shared_site(GetParam(), with_groups());  ///< Each test leaves it with no finding.
  KafkaBroker& broker = site.broker;
};

TEST_P(UnderWay, AStateTopicOnDeletingDefaults) {
  for (const char* topic : {"_schemas", "connect-offsets"}) {
    create(topic, {});
    broker.produce(topic, kRecords);
  }
  const std::vector<nlohmann::json> found = found_by_doctor(site, "state-topic");
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].at("level"), "critical");
  follow(found[0]);
  EXPECT_EQ(broker.records_after_retention("_schemas"), kRecords);
  EXPECT_EQ(broker.records_after_retention("connect-offsets"), 0);
  follow(found[1]);
}

TEST_P(UnderWay, RecordsThatAreDatedInSeconds) {
  create("meter", retention_of("604800000"));
  const auto send_in_seconds = [&] {
    const auto now =
        std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch());
    broker.spread("meter", 0, 5, now - now / 1000, now - now / 1000);
  };
  send_in_seconds();
  EXPECT_TRUE(has(finding("expired-on-arrival").dump(), "seems to send seconds"));
  EXPECT_EQ(broker.records_after_retention("meter"), 0);

  follow(finding("expired-on-arrival"));  // The guard remembers, although the files are gone.
  send_in_seconds();
  EXPECT_EQ(broker.records_after_retention("meter"), 5);

  create("backfill", retention_of("36000000"));
  broker.spread("backfill", 0, 5, 9h, 9h);
  EXPECT_EQ(finding("expired-on-arrival").at("consequence"), "Kafka keeps them for only 60 minutes");
  drop("backfill");
}

TEST_P(UnderWay, GroupsThatRetentionOutruns) {
  create("orders", retention_of("36000000"));
  broker.spread("orders", 0, 100, 20h, 0h);
  broker.ask({"stand", "orders", "current", "100"});
  broker.ask({"stand", "orders", "console-consumer-1", "0"});
  broker.ask({"join", "orders", "slow", "60"});
  broker.ask({"stand", "orders", "away", "10"});
  broker.ask({"clean"});
  const std::int64_t start = start_of(broker, "orders");

  EXPECT_TRUE(has(finding("group-outrun").dump(), "'away', which has no member"));
  EXPECT_TRUE(has(finding("group-outrun").dump(), fmt::format("never read {} records", start - 10)));
  EXPECT_EQ(broker.ask({"resume", "orders", "away"}), std::to_string(start));
  EXPECT_TRUE(
      has(site.cli({"doctor"}).err, "retention outruns 'console-consumer-1', which nobody seems to use"));
  broker.ask({"stand", "orders", "away", "100"});

  // Its segment is almost eight hours old.
  const std::string behind = finding("group-falling-behind").dump();
  EXPECT_TRUE(has(behind, "'slow', which has members")) << behind;
  EXPECT_TRUE(has(behind, "has 40 records to read, and retention.ms deletes the first of them in about 2."))
      << behind;

  // As if five hours had passed.
  const Outcome cut =
      site.alter("orders", "retention.ms=5h", {"--allow-data-loss", "--wait", "--output", "json"});
  const nlohmann::json readers =
      nlohmann::json::parse(cut.out).at("topics").at(0).at("forecast").at("readers");
  broker.ask({"clean"});
  const std::int64_t later = start_of(broker, "orders");
  ASSERT_GT(later, 60);
  EXPECT_EQ(
      readers,
      nlohmann::json::parse(fmt::format(
          R"([{{"group":"slow","unread_records":{},"abandoned":false}},{{"group":"console-consumer-1","unread_records":{},"abandoned":true}}])",
          later - 60, later - start)));
  EXPECT_TRUE(
      has(cut.err, fmt::format("NOT YET READ, of what goes: {} records by group 'slow'", later - 60)));
  EXPECT_EQ(broker.ask({"resume", "orders", "slow"}), std::to_string(later));
  EXPECT_TRUE(has(site.cli({"topics", "--delete", "--topic", "orders", "--dry-run"}).err,
                  fmt::format("{} records by group 'slow'", 100 - later)));
  drop("orders");
}

TEST_P(UnderWay, AGroupThatASizeLimitOutruns) {
  create("clicks", {{"retention.ms", kForEver}, {"retention.bytes", "60000"}});
  broker.spread("clicks", 0, 50, 1h, 0h);
  broker.ask({"stand", "clicks", "slow-by-size", "0"});
  const nlohmann::json behind = finding("group-falling-behind");
  EXPECT_TRUE(has(behind.dump(), "retention.bytes deletes the first of them in about")) << behind;
  broker.spread("clicks", 0, 40, 0h, 0h);
  broker.ask({"clean"});
  EXPECT_NE(broker.ask({"resume", "clicks", "slow-by-size"}), "0");
  drop("clicks");
}

TEST_P(UnderWay, HealthyTopicsOfStreamsConnectAndMirrorMakerGetNoFinding) {
  const Settings compacted = {{"cleanup.policy", "compact"}};
  for (const char* topic : {"connect-configs", "app-counts-changelog", "mm2-offsets.east.internal",
                            "east.app-counts-changelog"}) {
    create(topic, compacted);
    broker.spread(topic, 0, 3, 1000h, 1000h);
  }
  create("app-windows-changelog", {{"cleanup.policy", "compact,delete"}, {"retention.ms", "90000000"}});
  create("app-KSTREAM-JOINTHIS-01-store-changelog",
         {{"cleanup.policy", "delete"}, {"retention.ms", "90000000"}});
  create("product-changelog", {});
  create("schema-changes.inventory", {{"retention.ms", "9223372036854775807"}});

  // Streams purges what it has read.
  create("app-words-repartition", retention_of(kForEver));
  broker.spread("app-words-repartition", 0, 30, 1000h, 1000h);
  broker.ask({"stand", "app-words-repartition", "app", "25"});
  broker.ask({"delete-records", "app-words-repartition", "25"});

  // It has read all that a transaction wrote, and that has expired since.
  create("payments", retention_of(kForEver));
  broker.ask({"begin", "app-0", "payments", "5"});
  broker.ask({"commit", "app-0"});
  broker.ask({"stand", "payments", "app", "5"});
  EXPECT_EQ(site.alter("payments", "retention.ms=1", {"--allow-data-loss", "--wait"}).exit, 0);
  ASSERT_EVENTUALLY(broker.records_after_retention("payments") == 0);

  // A sink stands behind its last record, and two producers' markers follow that.
  create("invoices", retention_of(kForEver));
  for (const char* producer : {"app-1", "app-2"}) broker.ask({"begin", producer, "invoices", "5"});
  for (const char* producer : {"app-1", "app-2"}) broker.ask({"commit", producer});
  broker.ask({"join", "invoices", "connect-sink", "10"});
  EXPECT_EQ(site.alter("invoices", "retention.ms=1", {"--allow-data-loss", "--wait"}).exit, 0);
  ASSERT_EVENTUALLY(broker.records_after_retention("invoices") == 0);
  EXPECT_TRUE(has(site.cli({"doctor"}).err, "whether the last 2 offsets of topic invoices"));

  // MirrorMaker copies old records, and the offsets of groups that read at the source.
  create("east.orders", retention_of("36000000"));
  broker.spread("east.orders", 0, 30, 15h, 9h);
  broker.ask({"stand", "east.orders", "at-the-source", "0"});
}

INSTANTIATE_TEST_SUITE_P(Kafka, UnderWay, ::testing::ValuesIn(guarded_releases()));

TEST(Abandoned, AGroupThatLeftLongAgoIsNotUrgent) {
  Site site("3.9.2", with_groups());
  site.start();
  site.broker.create("orders", in_small_segments({}));
  site.broker.spread("orders", 0, 40, 3h, 0h);
  site.broker.ask({"stand", "orders", "current", "40"});
  ASSERT_EQ(site.broker.ask({"stood", "orders", "retired", "1", "0", std::to_string(30 * 86'400'000L)}), "0");
  EXPECT_LT(site.broker.records_after_retention("orders"), 40);
  const Outcome doctor = site.cli({"doctor"});
  EXPECT_EQ(doctor.exit, 0) << doctor.out;
  EXPECT_TRUE(has(doctor.err, "retention outruns 'retired'"));
}

TEST(Restart, AnEditedFileIsFoundBeforeItCuts) {
  Site site("3.9.2", with_groups({{"log.retention.ms", "864000000"}}));
  KafkaBroker& broker = site.broker;
  site.start();
  broker.create("plain", {});
  broker.produce("plain", kRecords);
  site.keep_for_ever("kept");
  broker.stop();
  {
    broker.settings["log.retention.bytes"] = "1";
    const Process kafka(broker.java_command() + Words{"kafka.Kafka", broker.properties_file(), "--override",
                                                      "log.retention.bytes=-1"});
    ASSERT_EVENTUALLY(site.roster().coverage.all_guarded()) << kafka.err();
    const Outcome sound = site.cli({"doctor"});
    EXPECT_EQ(sound.out, "No problems found.\n") << sound.err;
    EXPECT_TRUE(
        found_by_doctor(site, "restart-cuts", {"--server-properties", broker.properties_file()}).empty());

    broker.settings["log.retention.ms"] = kAnHour;
    const std::string file = broker.properties_file();
    const std::vector<nlohmann::json> found = found_by_doctor(site, "restart-cuts");
    ASSERT_EQ(found.size(), 1);
    EXPECT_EQ(found[0].at("subject"), file);
    EXPECT_TRUE(has(found[0].dump(), "cuts plain (2.")) << found[0];
    EXPECT_TRUE(has(found[0].dump(),
                    "kB): it was started with retention.ms=864000000 (10d), and this file gives "
                    "retention.ms=3600000 (1h)"));
    kafka.signal(SIGTERM);
    ASSERT_EVENTUALLY(site.roster().brokers.empty() && !site.roster().agents.at(0).is_running());
  }
  broker.settings.erase("log.retention.bytes");
  site.start();
  ASSERT_EVENTUALLY(broker.records_after_retention("plain") == 0);
  EXPECT_EQ(broker.records_after_retention("kept"), kRecords);
  ASSERT_EVENTUALLY(
      has(site.cli({"status"}).out, "a change to the server.properties of broker 1 cut 1 topic"));
  EXPECT_TRUE(has(site.cli({"status"}).out, "(retention.ms from 10d to 1h; 2.")) << site.cli({"status"}).out;

  broker.stop();
  broker.settings["log.retention.ms"] = "864000000";
  site.start();
  ASSERT_EVENTUALLY(has(site.cli({"status"}).out, "the config is back, but not the records"))
      << site.cli({"status"}).out;
}

TEST(FirstRun, TheDoctorFindsLossesOnAStockBrokerFromItsFilesAlone) {
  Site site("3.9.2", with_passes_on_request({{"log.retention.ms", "864000000"}}));
  KafkaBroker& broker = site.broker;
  site.start();
  broker.create("plain", {});
  broker.produce("plain", kRecords);
  broker.create("late", retention_of(kAnHour));
  broker.produce("late", kRecords);
  const Outcome blind = site.cli({"doctor"});
  EXPECT_EQ(blind.out,
            "No problems found. That leaves out what is NOT CHECKED. Kafka broker 1 is UNGUARDED, so an "
            "accident there cannot be undone.\n");
  EXPECT_TRUE(has(blind.err, "NOT CHECKED: records that arrive expired"));
  EXPECT_TRUE(has(blind.err, "NOT CHECKED: consumer groups"));
  EXPECT_EQ(found_by_doctor(site, "unguarded", {"--require-guards"}).size(), 1);

  const Words file = {"--server-properties", broker.properties_file()};
  EXPECT_EQ(found_by_doctor(site, "expired-on-arrival", file).size(), 1);
  EXPECT_TRUE(found_by_doctor(site, "restart-cuts", file).empty());
  EXPECT_TRUE(has(site.cli(Words{"doctor"} + file).err, "only a shorter retention time was looked for"));
  EXPECT_TRUE(has(blind.err, "NOT CHECKED: some or all cuts by other tools"));
  broker.settings["log.retention.ms"] = kAnHour;
  ASSERT_EQ(broker.properties_file(), file[1]);
  EXPECT_TRUE(has(found_by_doctor(site, "restart-cuts", file).at(0).dump(), "cuts plain (2."));
  broker.stop();
  const Outcome preflight = site.cli(Words{"doctor", "--preflight"} + file);
  EXPECT_EQ(preflight.exit, 0) << "--override may explain it";
  EXPECT_TRUE(has(preflight.out, "cuts plain (2."));
  site.start();
  ASSERT_EVENTUALLY(broker.records_after_retention("plain") == 0);
}

TEST(Forecast, NothingGoesFromACompactedTopicWithNoCleaner) {
  Site site("3.9.2", with_groups({{"log.cleaner.enable", "false"}}));
  site.start();
  site.broker.create("both", {{"retention.ms", kForEver}, {"cleanup.policy", "compact,delete"}});
  site.broker.produce("both", kRecords);
  site.catch_up();
  const Outcome cut = site.alter("both", "retention.ms=1h", {"--allow-data-loss", "--wait"});
  EXPECT_TRUE(has(cut.err, "this frees nothing now on broker 1: log.cleaner.enable is false")) << cut.err;
  EXPECT_EQ(site.broker.records_after_retention("both"), kRecords);
}

TEST(Forecast, RetentionWaitsForAReplicaThatMovesBetweenDisksExceptOnOldBrokers) {
  for (const std::string release : {"3.9.2", "1.1.1"}) {
    const TempDir disks;
    Site site(release,
              with_groups({{"log.dirs", disks / "a," + disks / "b"}, {"replica.fetch.max.bytes", "2000"}}));
    KafkaBroker& broker = site.broker;
    site.start();
    broker.create("orders", in_small_segments(retention_of(kForEver)));
    broker.spread("orders", 0, 200, 3h, 2h);
    const auto throttle = [&](const char* rate) {
      site.tree.put("/config/brokers/1",
                    config_json({{"replica.alter.log.dirs.io.max.bytes.per.second", rate}}));
      site.tree.add_entry(v2_entry("brokers/1"));
      site.catch_up();
    };
    throttle("1");
    const bool is_on_a = std::filesystem::exists(disks / "a/orders-0");
    broker.ask({"move", "orders", "1", disks / (is_on_a ? "b" : "a")});
    const Outcome cut = site.alter("orders", "retention.ms=1h", {"--allow-data-loss", "--wait"});
    EXPECT_TRUE(has(cut.err, "on broker 1 will be deleted once its replica has moved to another disk"))
        << cut.err;
    EXPECT_FALSE(has(cut.err, "at the next retention check"));
    broker.ask({"clean"});
    const auto has_first_segment = [&](const char* disk) {
      return std::filesystem::exists(disks / disk + "/orders-0/00000000000000000000.log");
    };
    EXPECT_EQ(has_first_segment(is_on_a ? "a" : "b"), release == "3.9.2");
    if (release != "3.9.2") continue;
    throttle("100000000");
    ASSERT_EVENTUALLY(broker.records_after_retention("orders") == 0);
  }
}

}  // namespace
}  // namespace topicconf::testing
