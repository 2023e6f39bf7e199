// Each case runs on three releases of Kafka. A guarded broker keeps every record, and a stock one loses them.
#include <csignal>
#include <map>
#include <memory>
#include <tuple>

#include "brokers/shared_site.h"
#include "support/broker_contract.h"

namespace topicconf::testing {
namespace {

class Records : public ::testing::TestWithParam<std::tuple<std::string, bool>> {
 protected:
  void expect_verdict(const std::string& topic, int records = kRecords) {
    EXPECT_EQ(broker.records_after_retention(topic), guarded ? records : 0) << topic << "\n" << broker.log();
  }
  void expect_restored(const std::string& topic) {
    ASSERT_EVENTUALLY(site.config(topic) == config_json(retention_of(kForEver))) << broker.log();
  }

  const bool guarded = std::get<1>(GetParam());
  /// The cases share their brokers, and each has its own topics.
  Site& site = shared_site(std::get<0>(GetParam()), guarded ? guard_settings() : Settings());
  KafkaBroker& broker = site.broker;
};

TEST_P(Records, DamageWithAnEntry) {
  const std::map<std::string, std::optional<std::string>> damages = {
      {"truncated", kTruncated},
      {"emptied", ""},
      {"properties", "retention.ms=-1\n"},
      {"misshapen", R"({"version":1,"config":[]})"},
      {"doubled", R"({"version":1,"config":{"retention.ms":"-1"},"config":{}})"},
      {"deleted", std::nullopt}};
  for (const auto& [topic, bytes] : damages) {
    site.keep_for_ever(topic);
    bytes ? site.damage(topic, *bytes) : site.tree.erase("/config/topics/" + topic);
    site.announce(topic);
    site.catch_up();
    expect_verdict(topic);
    if (guarded) expect_restored(topic);
  }
}

TEST_P(Records, AnEntryThatIsCollectedWhileTheBrokerIsPaused) {
  broker.create("purged", retention_of("1000"));
  site.catch_up();
  broker.signal(SIGSTOP);
  site.tree.erase(site.tree.alter("purged", retention_of(kForEver)));
  broker.signal(SIGCONT);
  site.catch_up();

  broker.produce("purged", kRecords);
  expect_verdict("purged");
}

TEST_P(Records, AnAdminApiAlterOnTopOfDamage) {
  site.keep_for_ever("altered");
  site.damage_after("altered", retention_of(kForEver));
  const Words alter = {"alter", "altered", "segment.ms=86400000"};
  const std::string refusal = broker.refusal(alter);
  if (guarded) {
    EXPECT_TRUE(has(refusal, "an alter on top of that would drop its other overrides"));
    site.tree.alter("altered", retention_of(kForEver));
    ASSERT_EVENTUALLY(broker.refusal(alter).empty());
  } else {
    EXPECT_EQ(refusal, "");
  }
  ASSERT_EVENTUALLY(broker.runs("altered", "segment.ms") == "86400000");
  expect_verdict("altered");
}

TEST_P(Records, ANewReplicaOfADamagedTopic) {
  broker.create("widened", retention_of(kForEver));
  site.catch_up();
  site.damage("widened");
  broker.ask({"widen", "widened", "2"});
  ASSERT_EVENTUALLY(broker.ask({"logs", "widened"}) == "2");
  EXPECT_EQ(broker.runs("widened"), guarded ? "-1" : "-1,3600000");
  broker.produce("widened", kRecords, 1);
  expect_verdict("widened");
}

TEST_P(Records, DamageAfterAWriteThatNobodySaw) {
  // That write may have asked for any retention, so nothing is restored, and nothing may be deleted.
  broker.create("unsure", retention_of("86400000"));
  broker.produce("unsure", kRecords);
  site.catch_up();
  site.damage_after("unsure", retention_of(kForEver));
  site.announce("unsure");
  site.catch_up();
  EXPECT_EQ(broker.runs("unsure"), guarded ? kForEver : kAnHour);
  EXPECT_EQ(site.config("unsure"), kTruncated);
  expect_verdict("unsure");

  site.tree.alter("unsure", retention_of("86400000"));
  ASSERT_EVENTUALLY(broker.runs("unsure") == "86400000");
}

TEST_P(Records, ThrottlesAndDefaultsBehaveAlike) {
  site.keep_for_ever("throttled");
  const Settings throttle = {{"retention.ms", kForEver}, {"leader.replication.throttled.replicas", "0:1"}};
  site.tree.alter("throttled", throttle);
  ASSERT_EVENTUALLY(broker.ask({"throttled", "throttled"}) == "true");
  site.tree.alter("throttled", retention_of(kForEver));
  ASSERT_EVENTUALLY(broker.ask({"throttled", "throttled"}) == "false");

  broker.ask({"alter", "", "log.roll.ms=7200000"});
  ASSERT_EVENTUALLY(broker.runs("throttled", "segment.ms") == "7200000");
  site.tree.alter("throttled", {});
  ASSERT_EVENTUALLY(broker.runs("throttled") == kAnHour) << "a config with no overrides is no damage";
}

TEST_P(Records, DamageOfTheBrokersDefaults) {
  const std::string path = "/config/brokers/<default>";
  const std::string sound = config_json({{"log.retention.ms", kForEver}, {"num.io.threads", "7"}});
  const auto write = [&](const std::string& bytes) {
    site.tree.put(path, bytes);
    site.tree.add_entry(v2_entry("brokers/<default>"));
    site.catch_up();
  };
  write(sound);
  broker.create("inheriting", {});
  broker.produce("inheriting", kRecords);
  write(sound.substr(0, 30));
  expect_verdict("inheriting");
  if (guarded) {
    ASSERT_EVENTUALLY(site.tree.get(path) == sound);
  } else {
    EXPECT_TRUE(has(site.cli({"doctor"}).out, "<default>: it is no sound JSON config"));
  }
  write(config_json({}));
}

TEST_P(Records, WaitingSaysWhatIsKnownOfTheBroker) {
  site.keep_for_ever("awaited");
  const Outcome waited =
      site.alter("awaited", "retention.ms=9d",
                 {"--wait-brokers", "--wait-timeout", guarded ? "60s" : "1s", "--allow-data-loss"});
  EXPECT_EQ(waited.exit, guarded ? 0 : 3) << waited.err;
  EXPECT_EQ(static_cast<bool>(has(waited.err, "cannot acknowledge")), !guarded);
  EXPECT_TRUE(has(waited.err, guarded ? "; confirmed by broker 1" : "it is not confirmed by broker 1"));
  if (guarded) {
    EXPECT_EQ(broker.runs("awaited"), "777600000");
  }
}

TEST_P(Records, RestartsOnDamageAndOnABadValue) {
  site.keep_for_ever("restarted");
  site.damage("restarted");  // With no entry, so the broker first reads it as it starts.
  const auto announce = [&](const std::string& topic) {
    site.announce(topic);
    site.catch_up();
  };
  ASSERT_NO_FATAL_FAILURE(check_broker_contract(broker, site.tree, guarded, announce)) << broker.log();
  broker.produce("restarted", 1);  // Retention passes over a log that has no leader yet.
  expect_verdict("restarted", kRecords + 1);
  expect_restored("poisoned");
}

INSTANTIATE_TEST_SUITE_P(Kafka, Records,
                         ::testing::Combine(::testing::ValuesIn(guarded_releases()), ::testing::Bool()),
                         [](const auto& kind) {
                           std::string name =
                               std::get<0>(kind.param) + (std::get<1>(kind.param) ? "_guarded" : "_stock");
                           std::ranges::replace(name, '.', '_');
                           return name;
                         });

}  // namespace
}  // namespace topicconf::testing
