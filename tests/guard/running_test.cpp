// The guard in a running broker.
#include <future>

#include "guard/guard_fixture.h"
#include "support/broker_contract.h"

namespace topicconf::testing {
namespace {

using Running = GuardTest;

TEST_F(Running, TheFakeKeepsTheContractWithAGuard) {
  start();
  check_broker_contract(broker, tree, true, [&](const std::string& topic) {
    tree.add_entry(v2_entry("topics/" + topic));
    broker.hear(topic);
    drain(broker.agent());
  });
}

TEST(GuardLink, UnrestEndsAWaitThatHasNoQuestion) {
  detail::GuardLink link(true, {});
  const auto waiting = std::async(std::launch::async, [&] {
    return link.await_question(1ms, std::chrono::steady_clock::now() + 2 * kPatience);
  });
  EXPECT_TRUE(eventually([&] {
    link.note_unrest();
    return waiting.wait_for(0s) == std::future_status::ready;
  }));
}

TEST_F(Running, TheFakeKeepsTheContractWithNone) {
  broker.guarding = FakeBroker::Guarding::kNone;
  start();
  check_broker_contract(broker, tree, false, [&](const std::string& topic) { broker.hear(topic); });
}

TEST_F(Running, WhatKafkaAcceptsAndThenLosesOrDiesOfIsDamage) {
  start();
  int number = 0;
  for (const std::string& bytes : {config_json({{"segment.index.bytes", "4"}}), std::string(20'000, '['),
                                   std::string(R"({"version":1,"config":{"retention.ms":"-1"},"config":{}})"),
                                   std::string(R"({"version":1,"config":{}}{"retention.ms":"-1"})")}) {
    const std::string topic = "t" + std::to_string(++number);
    create(topic, for_ever);
    tree.put("/config/topics/" + topic, bytes);
    broker.hear(topic);
    EXPECT_EQ(broker.overrides(topic), std::vector{for_ever}) << bytes;
    ASSERT_EVENTUALLY(config(topic) == config_json(for_ever)) << bytes;
  }
}

TEST_F(Running, DamageThatKafkaAppliesAndThatKeepsMoreIsHeldAndNotUndone) {
  tree.add_broker(2);
  start();
  for (const auto& [topic, bytes] :
       {std::pair("indexed", config_json({{"retention.ms", "-1"}, {"segment.index.bytes", "4"}})),
        {"throttled",
         config_json({{"retention.ms", "-1"}, {"leader.replication.throttled.replicas", "0:1, 1:2"}})},
        {"doubled", R"({"version":1,"config":{},"config":{"retention.ms":"-1"}})"}}) {
    create(topic, retention_of("1000"));
    tree.put(std::string("/config/topics/") + topic, bytes);
    broker.hear(topic);
    EXPECT_EQ(broker.runs(topic), "-1");
    ASSERT_EVENTUALLY(has(problem("held-topics"), topic));
    EXPECT_EQ(config(topic), bytes);
  }
}

TEST_F(Running, CutOffItGivesATopicThatWasMadeAnewWhicheverConfigKeepsMore) {
  start();
  const std::map<std::string, Settings> before = {
      {"brief", retention_of("1000")}, {"compacted", {{"cleanup.policy", "compact"}}}, {"kept", for_ever}};
  for (const auto& [topic, settings] : before) create(topic, settings);
  proxy.set(Proxy::Mode::kCut);
  ASSERT_EVENTUALLY(!broker.agent().in_sync());
  for (const auto& [topic, settings] : before) {
    tree.delete_topic(topic);
    broker.create(topic, {});
    broker.hear(topic);
  }
  EXPECT_EQ(broker.overrides("compacted"), std::vector{no_limits});
  EXPECT_EQ(broker.overrides("kept"), std::vector{for_ever});
  broker.delete_log("brief");
  broker.make_log("brief");
  EXPECT_EQ(broker.loaded("brief"), Settings());
}

TEST_F(Running, CutOffItLeavesAloneATopicWhoseEarlierLogsItSawGo) {
  start();
  create("orders", for_ever);
  proxy.set(Proxy::Mode::kCut);
  ASSERT_EVENTUALLY(!broker.agent().in_sync());
  broker.delete_log("orders");
  tree.delete_topic("orders");
  const int looks = broker.looks;
  ASSERT_EVENTUALLY(broker.looks > looks + 2);
  broker.create("orders", {});
  EXPECT_EQ(broker.loaded("orders"), Settings());
  proxy.set(Proxy::Mode::kOpen);
  must(broker.agent().wait_until_in_sync(kPatience));
  EXPECT_EQ(must(broker.agent().refresh("orders")).state(), TopicState::kOk);
}

TEST_F(Running, LogsKeepTheirConfigWhenTheirTopicIsMadeAgainOverIt) {
  start();
  create("orders", for_ever);
  tree.erase("/brokers/topics/orders");
  must(broker.agent().refresh("orders"));
  tree.create_topic("orders", {});
  ASSERT_EVENTUALLY(has(problem("held-topics"), "meant for orders, so"));
  EXPECT_EQ(broker.runs("orders"), "-1");

  // An alter of another key would end the hold, whether or not that broker is running.
  ASSERT_EVENTUALLY(must(broker.agent().roster()).find_rejecter("orders") != nullptr);
  const Words alter = {"configs", "--alter", "--topic", "orders", "--add-config", "segment.ms=1d"};
  EXPECT_TRUE(has(cli(alter).err, "holds that for damage"));
  broker.stop();
  EXPECT_TRUE(has(cli(alter).err, "holds that for damage"));
  start();
  tree.alter("orders", {});
  ASSERT_EVENTUALLY(broker.runs("orders") == "3600000");
}

TEST_F(Running, DefaultsThatAreEmptiedAfterAMissedWriteAreDamageThoughNoneWereKnown) {
  tree.put(kDefaults, config_json({}));
  start();
  create("orders", {});
  tree.apply(
      zk::multi({zk::set(kDefaults, config_json({{"log.retention.ms", "-1"}})), zk::set(kDefaults, "")}));
  tree.add_entry(v2_entry("brokers/<default>"));
  broker.reload_defaults();
  EXPECT_EQ(broker.runs("orders"), "-1");
  ASSERT_EVENTUALLY(!problem("damaged-defaults").empty());
}

TEST_F(Running, AHeldLogIsNotCompactedEither) {
  start();
  create("orders", {{"cleanup.policy", "compact"}});
  tree.apply(zk::multi({zk::set("/config/topics/orders", config_json(for_ever)),
                        zk::set("/config/topics/orders", kCutShort)}));
  broker.hear("orders");
  EXPECT_EQ(broker.overrides("orders"), std::vector{no_limits});
  ASSERT_EVENTUALLY(has(problem("held-topics"), "what config is meant for orders"));
  EXPECT_TRUE(has(cli({"status"}).out, "Problem on kafka-1: the guard does not know"));

  tree.alter("orders", {});
  ASSERT_EVENTUALLY(broker.runs("orders") == "3600000" && record().problems.empty());
}

TEST_F(Running, InDualWriteADeletedZnodeIsNoOverridesEvenIfItIsSeenBeforeItsEntry) {
  start();
  create("orders", retention_of("1000"));
  tree.put("/migration", R"({"version":0,"kraft_metadata_offset":5,"kraft_controller_id":3000})");
  tree.put("/controller", R"({"version":2,"brokerid":3000,"kraftControllerEpoch":1})");
  ASSERT_EVENTUALLY(broker.agent().status().migration == Migration::kDualWrite && broker.agent().in_sync());
  tree.erase("/config/topics/orders");
  ASSERT_EVENTUALLY(broker.runs("orders") == "-1") << "with no entry, it may be an accident";
  tree.add_entry(v2_entry("topics/orders"));
  ASSERT_EVENTUALLY(broker.runs("orders") == "3600000" && record().problems.empty());
  EXPECT_EQ(must(broker.agent().refresh("orders")).state(), TopicState::kOk);
}

TEST_F(Running, AConfigIsAppliedAgainIfTheDefaultsMovedMeanwhile) {
  start();
  create("orders", {{"flush.ms", "1"}});
  broker.change_defaults_during_next_apply({{"log.retention.ms", "-1"}});
  tree.put_config("orders", {{"flush.ms", "2"}});
  must(broker.agent().refresh("orders"));
  ASSERT_EVENTUALLY(broker.runs("orders", "flush.ms") == "2" && broker.runs("orders") == "-1");
}

TEST_F(Running, DamagedDefaultsAreHeldAndRestoredAndNothingElseOfThemIsStored) {
  const Settings whole = {{"log.retention.ms", "-1"}, {"sasl.jaas.config", "hunter2"}};
  tree.put(kDefaults, config_json(whole));
  start();
  create("orders", {});
  tree.put(kDefaults, R"({"version":1,"config":{"sasl.jaas.config":"hunter2","log.ret)");
  broker.reload_defaults();
  EXPECT_EQ(broker.runs("orders"), "-1");
  tree.add_entry(v2_entry("brokers/<default>"));
  ASSERT_EVENTUALLY(tree.get(kDefaults) == config_json(whole));
  drain(broker.agent());

  broker.stop();
  EXPECT_FALSE(has(read_file(broker.disk / "cache.db"), "hunter2"));
  EXPECT_FALSE(has(broker.log.lines(), "hunter2"));
  tree.put(kDefaults, "");
  start();
  EXPECT_EQ(broker.runs("orders"), "-1");
  const std::string only_defaults = config_json({{"log.retention.ms", "-1"}});
  ASSERT_EVENTUALLY(tree.get(kDefaults) == only_defaults);
  drain(broker.agent());

  broker.stop();
  tree.put(kDefaults, "{");
  start();
  ASSERT_EVENTUALLY(tree.get(kDefaults) == only_defaults) << "it is known to have had nothing else";
}

TEST_F(Running, DefaultsThatAreDamagedAfterAMissedWriteLoseTheirLimitsUntilTheyAreMended) {
  tree.put(kDefaults, config_json({{"log.retention.ms", "5000"}}));
  start();
  create("orders", {});
  tree.apply(
      zk::multi({zk::set(kDefaults, config_json({{"log.retention.ms", "9000"}})), zk::set(kDefaults, "{")}));
  tree.add_entry(v2_entry("brokers/<default>"));
  broker.reload_defaults();
  EXPECT_EQ(broker.runs("orders"), "-1");
  ASSERT_EVENTUALLY(has(problem("damaged-defaults"), "grow without limit"));
  EXPECT_EQ(tree.get(kDefaults), "{");
  EXPECT_TRUE(has(cli({"doctor"}).out, "[damaged-defaults]"));
  EXPECT_EQ(cli({"doctor", "--preflight"}).exit, 2);

  tree.put(kDefaults, config_json({{"log.retention.ms", "9000"}}));
  tree.add_entry(v2_entry("brokers/<default>"));
  ASSERT_EVENTUALLY(broker.runs("orders") == "9000" && record().problems.empty());
}

TEST_F(Running, DefaultsThatGoWithNoEntryAreBackBeforeAWriterCanTakeThemForNone) {
  const std::string brief = config_json({{"log.retention.ms", "1000"}});
  tree.put(kDefaults, brief);
  tree.add_broker(1);  // A new registration starts a resync, during which a deletion is not restored.
  start();
  create("orders", retention_of("60000"));
  const Words removal = {"configs", "--alter", "--topic", "orders", "--delete-config", "retention.ms"};
  tree.erase(kDefaults);
  ASSERT_EVENTUALLY(tree.send(zk::get(kDefaults)).data == brief) << "with no sweep";
  EXPECT_TRUE(has(cli(removal).err, "falls from 1m to 1s"));

  tree.apply(zk::multi({zk::set(kDefaults, brief), zk::set(kDefaults, "")}));
  // The roster may still tell of the deletion above.
  ASSERT_EVENTUALLY(has(problem("damaged-defaults"), "emptied"));
  EXPECT_EQ(cli(removal).exit, 1);
  EXPECT_TRUE(has(cli({"doctor"}).out, "<default>: it is no sound JSON config"));

  tree.erase(kDefaults);
  ASSERT_EVENTUALLY(has(problem("damaged-defaults"), "vanished"));
  EXPECT_TRUE(has(cli(removal).err, "holds defaults under"));
  EXPECT_EQ(config("orders"), config_json(retention_of("60000")));
}

TEST_F(Running, ABadDefaultKeepsItsLastGoodValue) {
  tree.put(kDefaults, config_json({{"log.retention.ms", "-1"}}));
  start();
  create("orders", {});
  tree.put(kDefaults, config_json({{"log.retention.ms", "30d"}, {"log.flush.interval.ms", "7"}}));
  broker.reload_defaults();
  EXPECT_EQ(broker.runs("orders"), "-1");
  EXPECT_EQ(broker.runs("orders", "flush.interval.ms"), "7");
}

TEST_F(Running, ABadRetentionAfterAMissedWriteLeavesTheDefaultsWithNoLimit) {
  tree.put(kDefaults, config_json({{"log.retention.ms", "5000"}}));
  start();
  create("orders", {});
  broker.stop();
  tree.put(kDefaults, config_json({{"log.retention.ms", "-1"}}));
  tree.put(kDefaults, config_json({{"log.retention.ms", "30d"}, {"log.flush.interval.ms", "7"}}));
  start();
  EXPECT_EQ(broker.runs("orders"), "-1");
  EXPECT_EQ(broker.runs("orders", "flush.interval.ms"), "7");
  ASSERT_EVENTUALLY(has(problem("damaged-defaults"), "grow without limit"));
}

TEST_F(Running, ALateGuardHandsOverTheDefaultsThatItHolds) {
  broker.guarding = FakeBroker::Guarding::kLate;
  tree.put(kDefaults, config_json({{"log.retention.ms", "-1"}}));
  start();
  create("orders", {});
  broker.stop();
  tree.put(kDefaults, "{");
  start();
  ASSERT_EVENTUALLY(broker.runs("orders") == "-1");
}

TEST_F(Running, WithKafkasListenerDeadItAppliesTopicsAndDefaultsAndSaysSo) {
  start();
  create("orders", {});
  broker.listener_is_dead = true;
  tree.put(kDefaults, config_json({{"log.retention.ms", "9000"}}));
  tree.add_entry(v2_entry("brokers/<default>"));
  ASSERT_EVENTUALLY(broker.runs("orders") == "9000");
  tree.alter("orders", for_ever);
  ASSERT_EVENTUALLY(broker.runs("orders") == "-1" && has(problem("dead-listener"), "restart the broker"));
}

TEST_F(Running, LogsThatOutliveTheirTopicKeepTheirConfigWhenAProducerMakesItAgain) {
  start();
  create("vanished", for_ever);
  create("deleted", for_ever);
  broker.delete_log("deleted");
  for (const char* topic : {"vanished", "deleted"}) {
    tree.delete_topic(topic);
    ASSERT_EVENTUALLY(!broker.agent().find(topic));
    create(topic, {});
    broker.hear(topic);
  }
  ASSERT_EVENTUALLY(has(problem("held-topics"), "meant for vanished, so"));
  EXPECT_EQ(broker.runs("vanished"), "-1");
  EXPECT_EQ(broker.runs("deleted"), "3600000");
  ASSERT_EVENTUALLY(must(broker.agent().roster()).find_rejecter("vanished") != nullptr);
  EXPECT_TRUE(has(cli({"configs", "--alter", "--topic", "vanished", "--add-config", "segment.ms=1d"}).err,
                  "holds that for damage"));
  EXPECT_TRUE(
      fails(open_agent().check_undamaged("vanished", kPatience), ErrorCode::kBadData, "kafka-1 holds"))
      << "a broker with no replica must refuse an alter too";

  broker.stop();
  start();
  EXPECT_EQ(broker.loaded("vanished"), no_limits);
  tree.alter("vanished", {});
  ASSERT_EVENTUALLY(broker.runs("vanished") == "3600000");
}

TEST_F(Running, CutOffFromZooKeeperItStillKeepsDamageFromTheLogsAndClaimsNothing) {
  proxy.set(Proxy::Mode::kCut);
  broker.guard_options.ready_timeout = {};
  start();
  broker.create("orders", for_ever);
  tree.put("/config/topics/orders", kCutShort);
  broker.hear("orders");
  EXPECT_EQ(broker.runs("orders"), "-1");
  ASSERT_EVENTUALLY(broker.log.count("has not read ZooKeeper") == 1);
  EXPECT_EQ(broker.log.count("protects"), 0U);

  proxy.set(Proxy::Mode::kOpen);
  ASSERT_EVENTUALLY(broker.log.count("protects") == 1);
  EXPECT_EQ(broker.runs("orders"), "-1");
}

TEST_F(Running, AnObserverLeavesTheBrokerWhatItReads) {
  broker.properties["topicconf.guard.mode"] = "observe";
  start();
  create("orders", for_ever);
  tree.put("/config/topics/orders", kCutShort);
  broker.delete_log("orders");
  broker.make_log("orders");
  EXPECT_EQ(broker.runs("orders"), "3600000");
  ASSERT_EVENTUALLY(record().differing == Words{"orders"});
  EXPECT_EQ(config("orders"), kCutShort);
}

}  // namespace
}  // namespace topicconf::testing
