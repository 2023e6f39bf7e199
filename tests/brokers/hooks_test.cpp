// The policy plug-in on old releases, beside the guard, and where it cannot read the brokers' defaults.
#include "embedding/policies.h"
#include "support/site.h"

namespace topicconf::testing {
namespace {

Settings both_hooks(Settings more = {}) {
  more.insert({{"create.topic.policy.class.name", "topicconf.kafka.ClusterPolicy"},
               {"alter.config.policy.class.name", "topicconf.kafka.ClusterPolicy"}});
  return more;
}

const std::string too_long = std::string("retention.ms=") + kThirtyDays;

TEST(Hooks, OldKafkaGetsTheHooksThatItHas) {
  Site older("0.10.2.2", {{"create.topic.policy.class.name", "topicconf.kafka.CreatePolicy"}});
  Site old("1.1.1", both_hooks());
  for (Site* site : {&older, &old}) {
    site->tree.put(kPolicyZnode, kEnforcingPolicy);
    site->start();
  }
  for (Site* site : {&older, &old}) {
    // Kafka 0.10.2 has no Admin API client of its own.
    const Words create = {"create", "orders", site->broker.address(), "1"};
    EXPECT_TRUE(has(old.broker.refusal(create + Words{too_long}), "the policy forbids"));
    EXPECT_EQ(old.broker.refusal(create), "");
    ASSERT_EVENTUALLY(site->broker.runs("orders") == kAnHour);
  }
  EXPECT_TRUE(has(old.broker.refusal({"alter", "orders", too_long}), "the policy forbids"));
  EXPECT_EQ(old.broker.refusal({"alter", "orders", "retention.ms=86400000"}), "");
  EXPECT_EQ(old.broker.refusal({"alter", "", "log.roll.ms=7200000"}), "");
  ASSERT_EVENTUALLY(old.broker.runs("orders") == "86400000");
}

TEST(Hooks, TheyShareTheGuardsAgent) {
  const TempDir state;
  Site site("2.8.2", both_hooks(guard_settings()));
  site.broker.settings.insert({{"topicconf.id", "shared"}, {"topicconf.state.dir", state.path()}});
  site.tree.put(kPolicyZnode, kEnforcingPolicy);
  site.start();
  site.broker.create("orders", retention_of("86400000"));
  site.catch_up();
  EXPECT_TRUE(has(site.broker.refusal({"alter", "orders", too_long}), "the policy forbids"));
  site.damage_after("orders", retention_of("86400000"));
  EXPECT_TRUE(has(site.broker.refusal({"alter", "orders", "segment.ms=86400000"}), "on top of that"));
  // A second agent would have found the cache file locked, and stopped the broker.
  const Roster roster = site.roster();
  ASSERT_EQ(roster.agents.size(), 1U);
  EXPECT_EQ(roster.agents[0].state, RosterAgent::State::kLive);
  EXPECT_TRUE(roster.agents[0].guard);
}

TEST(Hooks, TheyRefuseAnAlterOnDamageAndJudgeByTheBrokersRealDefault) {
  Site site("3.9.2", both_hooks({{"alter.config.policy.kraft.compatibility.enable", "true"}}));
  site.tree.put(kPolicyZnode, kEnforcingPolicy);
  // Kafka leaves out the bad value and runs the rest, while an agent takes the whole layer for unusable.
  site.tree.put("/config/brokers/<default>",
                config_json({{"log.retention.ms", kThirtyDays}, {"log.roll.ms", "soon"}}));
  site.start();
  EXPECT_TRUE(
      has(site.broker.refusal({"create", "orders", site.broker.address(), "1"}), "the policy forbids"));
  site.broker.create("orders", retention_of("86400000"));

  EXPECT_EQ(site.broker.refusal({"alter", "orders", "segment.ms=86400000"}), "");
  // With that flag, Kafka hides a removal from the hook, though it leaves the topic with 30 days.
  EXPECT_EQ(site.broker.refusal({"unset", "orders", "retention.ms"}), "");
  site.damage("orders");
  EXPECT_TRUE(has(site.broker.refusal({"alter", "orders", "segment.ms=96400000"}), "--replace --add-config"));
  EXPECT_EQ(site.config("orders"), kTruncated);
}

}  // namespace
}  // namespace topicconf::testing
