// The C API's policy checks, given what Kafka's hooks would be.
#include "embedding/c_agent.h"
#include "embedding/policies.h"

namespace topicconf::testing {
namespace {

class CChecks : public CAgentTest {
 protected:
  CChecks() { tree.put(kPolicyZnode, kEnforcingPolicy); }

  topicconf_code create(std::int32_t partitions, const CProperties& configs = {},
                        const char* name = "orders") {
    return topicconf_check_create(agent.get(), name, partitions, configs.data(), configs.size(), &error);
  }
  topicconf_code alter(const CProperties& configs, const char* name = "orders",
                       int type = TOPICCONF_RESOURCE_TOPIC) {
    return topicconf_check_alter(agent.get(), type, name, configs.data(), configs.size(), &error);
  }

  const CProperties too_long = {{"retention.ms", kThirtyDays}};
};

TEST_F(CChecks, ACreateIsJudgedWhole) {
  open({{"log.retention.hours", "720"}});
  EXPECT_EQ(create(96, {{"retention.ms", "1000"}, {"some.later.key", "1"}}), TOPICCONF_OK);
  EXPECT_TRUE(failed(create(97, {{"retention.ms", "1000"}}), TOPICCONF_POLICY_VIOLATION, "[partitions]"));
  EXPECT_TRUE(failed(create(1), TOPICCONF_POLICY_VIOLATION, "by default"));
  EXPECT_EQ(create(1, {{"cleanup.policy", "compact"}}), TOPICCONF_OK);

  EXPECT_TRUE(failed(create(-1), TOPICCONF_INVALID_ARGUMENT, "partition"));
  EXPECT_TRUE(failed(create(1, {{"retention.ms", "soon"}}), TOPICCONF_INVALID_ARGUMENT, "retention.ms"));
  EXPECT_TRUE(failed(create(1, {{"retention.ms", nullptr}}), TOPICCONF_INVALID_ARGUMENT, "null"));
  EXPECT_TRUE(failed(create(1, {}, "a b"), TOPICCONF_INVALID_ARGUMENT, "name"));
}

TEST_F(CChecks, AnAlterPassesIfItIsNoWorse) {
  tree.create_topic("orders", retention_of(kThirtyDays));
  open();
  EXPECT_EQ(alter({{"segment.ms", "1000"}}), TOPICCONF_OK);
  EXPECT_EQ(alter({{"retention.ms", "2591999999"}}), TOPICCONF_OK);
  EXPECT_TRUE(failed(alter({{"retention.ms", "2592000001"}}), TOPICCONF_POLICY_VIOLATION, "[retention]"));
  EXPECT_EQ(alter({{"retention.ms", "-1"}}), TOPICCONF_POLICY_VIOLATION);
}

TEST_F(CChecks, WhatADeleteLeavesBehindRemovesTheKey) {
  tree.create_topic("orders", retention_of("1000"));
  tree.create_topic("table", {{"cleanup.policy", "compact"}});
  open({{"log.retention.hours", "720"}});
  for (const char* leftover : std::vector<const char*>{nullptr, "", "junk"}) {
    EXPECT_TRUE(failed(alter({{"retention.ms", leftover}}), TOPICCONF_POLICY_VIOLATION, "by default"));
    EXPECT_EQ(alter({{"cleanup.policy", leftover}}, "table"), TOPICCONF_POLICY_VIOLATION);
    EXPECT_EQ(alter({{"segment.ms", leftover}}), TOPICCONF_OK);
  }
}

TEST_F(CChecks, AnAlterIsJudgedByWhatZooKeeperHoldsNow) {
  tree.create_topic("orders", retention_of(kThirtyDays));
  open();
  tree.put_config("orders", retention_of("1000"));
  EXPECT_EQ(alter(too_long), TOPICCONF_POLICY_VIOLATION);
}

TEST_F(CChecks, UnderTheBuiltInPolicyAnExplicitCutPassesExceptOnAStateTopic) {
  tree.erase(kPolicyZnode);
  tree.create_topic("orders", retention_of("-1"));
  tree.create_topic("_schemas", {{"cleanup.policy", "compact"}});
  tree.create_topic("connect-offsets");
  open();
  EXPECT_EQ(alter({{"retention.ms", "1000"}}), TOPICCONF_OK) << error.message;
  EXPECT_TRUE(
      failed(alter({{"cleanup.policy", "delete"}}, "_schemas"), TOPICCONF_POLICY_VIOLATION, " is protected"));
  EXPECT_EQ(alter({{"cleanup.policy", "compact"}}, "connect-offsets"), TOPICCONF_OK) << error.message;
}

TEST_F(CChecks, TheLastPolicyCountsThroughDamageAndAnOutage) {
  tree.create_topic("orders");
  open();
  tree.put(kPolicyZnode, "{");
  ASSERT_EVENTUALLY(log.count("the stored policy cannot be read") > 0);
  EXPECT_EQ(create(200), TOPICCONF_POLICY_VIOLATION);

  proxy.set(Proxy::Mode::kCut);
  ASSERT_EVENTUALLY(!in_sync());
  tree.put(kPolicyZnode, kLenientPolicy);
  EXPECT_EQ(std::tuple(create(1), alter({{"retention.ms", "1"}})), std::tuple(TOPICCONF_OK, TOPICCONF_OK));
  EXPECT_EQ(create(200), TOPICCONF_POLICY_VIOLATION);
  EXPECT_EQ(alter(too_long), TOPICCONF_POLICY_VIOLATION);

  proxy.set(Proxy::Mode::kOpen);
  ASSERT_EVENTUALLY(create(200) == TOPICCONF_OK);
}

TEST_F(CChecks, WithNoPolicyEverReadOnlyKafkasOwnRequestsPass) {
  tree.put(kPolicyZnode, "{");
  proxy.set(Proxy::Mode::kCut);
  open({{"topicconf.ready.timeout.ms", "0"}});
  EXPECT_TRUE(failed(create(1), TOPICCONF_UNAVAILABLE, "try again"));
  EXPECT_TRUE(failed(alter({}), TOPICCONF_UNAVAILABLE, "try again"));
  EXPECT_EQ(create(200, too_long, "__consumer_offsets"), TOPICCONF_OK);
  EXPECT_EQ(alter(too_long, "__transaction_state"), TOPICCONF_OK);

  EXPECT_EQ(alter({{"log.retention.ms", kThirtyDays}}, "", TOPICCONF_RESOURCE_BROKER), TOPICCONF_OK);

  proxy.set(Proxy::Mode::kOpen);
  ASSERT_EVENTUALLY(failed(create(1), TOPICCONF_BAD_DATA, "topicconf policy set"));
  tree.erase(kPolicyZnode);
  ASSERT_EVENTUALLY(create(200) == TOPICCONF_OK);
}

TEST_F(CChecks, AProtectedTopicIsGuardedAgainstItsOwnKeysAndTheDefaults) {
  tree.put(kPolicyZnode, R"({"version":2,"protect":["orders","__consumer_offsets"]})");
  tree.create_topic("orders", {{"retention.bytes", "5000"}});
  tree.create_topic("__consumer_offsets", {{"cleanup.policy", "compact"}});
  tree.put("/config/brokers/<default>", config_json({{"log.retention.ms", kThirtyDays}}));
  tree.put("/config/brokers/1", config_json({{"log.retention.ms", "-1"}}));
  open({{"broker.id", "1"},
        {"log.retention.hours", "1"},
        {"num.partitions", "${vault:count}"},
        {"config.providers", "vault"}});
  const auto defaults = [&](const char* name, const char* key, const char* value) {
    return alter({{key, value}}, name, TOPICCONF_RESOURCE_BROKER);
  };
  EXPECT_TRUE(failed(alter({{"retention.bytes", "4000"}}), TOPICCONF_POLICY_VIOLATION, " is protected"));
  EXPECT_EQ(alter({{"retention.bytes", nullptr}}), TOPICCONF_OK);
  EXPECT_EQ(alter({{"cleanup.policy", "delete"}, {"retention.ms", "1"}}, "__consumer_offsets"),
            TOPICCONF_POLICY_VIOLATION);

  EXPECT_TRUE(failed(defaults("", "log.retention.ms", "1000"), TOPICCONF_POLICY_VIOLATION,
                     "first set retention.ms=2592000000 on that topic"));
  for (const char* name : {"", "1"}) {
    EXPECT_EQ(defaults(name, "log.retention.ms", nullptr), TOPICCONF_POLICY_VIOLATION);
    EXPECT_EQ(defaults(name, "log.cleanup.policy", "compact"), TOPICCONF_POLICY_VIOLATION);
    EXPECT_EQ(defaults(name, "log.retention.ms", "-1"), TOPICCONF_OK);
    EXPECT_EQ(defaults(name, "log.retention.bytes", "1"), TOPICCONF_OK) << "the topic has its own";
    EXPECT_EQ(defaults(name, "num.io.threads", "9"), TOPICCONF_OK);
  }
}

}  // namespace
}  // namespace topicconf::testing
