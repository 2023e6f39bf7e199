// A real Kafka broker with the jar on its class path, and the lines of docs/policy.md among its properties.
#include <topicconf/properties.h>

#include "embedding/code_blocks.h"
#include "embedding/policies.h"
#include "kafka/peer.h"
#include "support/cluster_test.h"

namespace topicconf::testing {
namespace {

class KafkaPlugin : public ClusterTest {
 protected:
  static constexpr int kBroker = 8;

  ~KafkaPlugin() override {
    if (running_) Peer::shared().try_call("stop", {{"broker", kBroker}});
  }

  /// This and the requests return what Kafka threw, or nothing.
  std::string start(const json& more = json::object()) {
    json config = {{"broker.id", kBroker},
                   {"zookeeper.connect", ensemble},
                   {"listeners", "PLAINTEXT://" + port_.address()},
                   {"log.dirs", dir / "logs"},
                   {"log.retention.hours", 72},
                   {"log.cleaner.enable", false},
                   {"controlled.shutdown.enable", false},
                   {"topicconf.state.dir", dir / "state"},
                   {"topicconf.ready.timeout.ms", 60'000}};
    config.update(
        to_settings(must(parse_properties(code_blocks("policy.md", "properties").at(0), "policy.md"))));
    config.update(more);
    std::string failure = ask("start", {{"config", config}});
    running_ = failure.empty();
    return failure;
  }
  static std::string create(const std::string& topic, int partitions, const char* by = "create_by_counts") {
    return ask(by, {{"topic", topic}, {"partitions", partitions}});
  }
  static std::string alter(const Settings& config, const char* how = "alter") {
    return ask(how, {{"topic", "orders"}, {"config", config}});
  }
  static std::string ask(const std::string& call, json request) {
    request["broker"] = kBroker;
    return Peer::shared().try_call(call, request).value("error", "");
  }

  /// What a client of Kafka must get, given the command's own refusal.
  std::string as_command(const Words& arguments) {
    const std::string said = lines_of(cli(arguments).err).back();
    EXPECT_TRUE(said.starts_with("error: the policy forbids")) << said;
    return "java.util.concurrent.ExecutionException: "
           "org.apache.kafka.common.errors.PolicyViolationException: " +
           said.substr(said.find(' ') + 1);
  }

 private:
  ReservedPort port_;
  bool running_ = false;
};

TEST_F(KafkaPlugin, TheAdminApiIsHeldToThePolicyAsItChanges) {
  tree.put(kPolicyZnode, kEnforcingPolicy);
  ASSERT_EQ(start(), "");

  const std::string too_many = as_command(
      {"topics", "--create", "--topic", "wide", "--partitions", "200", "--replication-factor", "1"});
  EXPECT_EQ(create("wide", 200), too_many);
  EXPECT_EQ(create("wide", 200, "create_by_assignment"), too_many);
  EXPECT_FALSE(tree.exists("/brokers/topics/wide"));
  EXPECT_EQ(create("assigned", 2, "create_by_assignment"), "");
  ASSERT_EQ(create("orders", 2), "");

  const std::string too_long =
      as_command({"configs", "--alter", "--topic", "orders", "--add-config", "retention.ms=30d"});
  EXPECT_EQ(alter(retention_of(kThirtyDays)), too_long);
  EXPECT_EQ(alter(retention_of(kThirtyDays), "replace"), too_long);
  EXPECT_FALSE(has(tree.get("/config/topics/orders"), kThirtyDays));
  EXPECT_EQ(alter(retention_of("86400000"), "replace"), "");
  EXPECT_TRUE(has(tree.get("/config/topics/orders"), "86400000"));

  // A broker's default passes, and deleting the override would then expose it.
  EXPECT_EQ(ask("alter", {{"topic", ""}, {"config", {{"log.retention.ms", kThirtyDays}}}}), "");
  ASSERT_EVENTUALLY(has(create("defaulted", 200), "by default"));
  EXPECT_TRUE(has(alter(retention_of("")), "by default"));

  const Outcome relaxed = cli({"policy", "set", dir.write("policy.yml", kLenientPolicy)});
  ASSERT_EQ(relaxed.exit, 0) << relaxed.err;
  ASSERT_EVENTUALLY(alter(retention_of(kThirtyDays)).empty());
  EXPECT_TRUE(has(tree.get("/config/topics/orders"), kThirtyDays));
}

TEST_F(KafkaPlugin, ABrokerStartsOnAnUnreadablePolicyAndSaysWhatToDo) {
  tree.put(kPolicyZnode, "{");
  ASSERT_EQ(start(), "");
  EXPECT_TRUE(has(create("orders", 1), "topicconf policy set"));
  tree.put(kPolicyZnode, kEnforcingPolicy);
  ASSERT_EVENTUALLY(create("orders", 1).empty());
}

TEST_F(KafkaPlugin, AMistypedSettingIsAPlainStartUpError) {
  EXPECT_TRUE(
      has(start({{"topicconf.statedir", "x"}}),
          "ConfigException: topicconf.kafka.ClusterPolicy: topicconf.statedir: there is no such setting"));
}

}  // namespace
}  // namespace topicconf::testing
