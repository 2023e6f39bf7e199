// One contract, kept by TestCluster and by an agent on a real ZooKeeper.
#include <topicconf/testing.h>

#include "embedding/policies.h"
#include "support/cluster_test.h"

namespace topicconf::testing {
namespace {

const Key<int> kScrub({.name = "acme.scrub.percent", .default_value = 0, .check = between(0, 100)});

enum class Backing { kDouble, kZooKeeper };

class Contract : public ClusterTest, public ::testing::WithParamInterface<Backing> {
 protected:
  Contract() {
    const Settings defaults = {{"log.retention.ms", "9"}};
    if (GetParam() == Backing::kDouble) {
      double_ = must(TestCluster::open({.defaults = defaults, .custom_keys = {kScrub}}));
    } else {
      real_ = open_agent({.defaults = defaults, .custom_keys = {kScrub}});
    }
  }

  Agent& agent() { return double_ ? double_->agent() : *real_; }

  /// The double promises that there is nothing to wait for.
  [[nodiscard]] bool soon(const std::function<bool()>& condition) const {
    return double_ ? condition() : eventually(condition);
  }
  void set(const Settings& config) {
    if (double_) return must(double_->set("orders", config));
    if (tree.exists("/config/topics/orders")) {
      tree.alter("orders", config);
    } else {
      tree.create_topic("orders", config);
    }
  }
  void remove() { double_ ? must(double_->remove("orders")) : tree.delete_topic("orders"); }
  void set_outage(bool outage) {
    double_ ? double_->set_outage(outage) : proxy.set(outage ? Proxy::Mode::kCut : Proxy::Mode::kOpen);
    ASSERT_TRUE(soon([&] { return agent().in_sync() != outage; }));
  }
  void enforce() {
    double_ ? double_->set_policy(must(Policy::from_json(kEnforcingPolicy, "the test")))
            : tree.put(kPolicyZnode, kEnforcingPolicy);
  }
  [[nodiscard]] bool heard(const Lines& lines) const {
    return soon([&] { return changes.lines() == lines; });
  }

  Recorder changes;

 private:
  std::optional<TestCluster> double_;
  std::optional<Agent> real_;
};

TEST_P(Contract, ATopicIsCreatedChangedAndDeleted) {
  const TopicHandle orders = must(agent().topic("orders"));
  const Subscription subscription = agent().subscribe(changes.change_sink());
  EXPECT_FALSE(orders.snapshot().trusted());

  set({{"acme.scrub.percent", "5"}});
  ASSERT_TRUE(heard({"created orders"}));
  EXPECT_EQ(orders.get(kScrub), 5);
  EXPECT_EQ(orders.snapshot().find("retention.ms")->source, Source::kFile);
  EXPECT_TRUE(orders.snapshot().trusted());

  set(retention_of("1"));
  ASSERT_TRUE(heard({"created orders", "changed orders"}));
  EXPECT_EQ(std::tuple(orders.get(kScrub), retention(agent()), orders.snapshot().version()),
            std::tuple(0, "1", 1));

  remove();
  ASSERT_TRUE(heard({"created orders", "changed orders", "deleted orders"}));
  EXPECT_EQ(retention(agent()), "absent");
  EXPECT_FALSE(must(agent().refresh("orders")).exists());
}

TEST_P(Contract, ABadValueKeepsTheLastGoodConfigIfThereIsOne) {
  set({{"acme.scrub.percent", "101"}});
  ASSERT_TRUE(soon([&] { return state(agent()) == TopicState::kUntrusted; }));
  EXPECT_FALSE(agent().find("orders")->trusted());
  set(retention_of("1"));
  ASSERT_TRUE(soon([&] { return state(agent()) == TopicState::kOk; }));
  set(retention_of("3d"));
  ASSERT_TRUE(soon([&] { return agent().status().invalid_topics.contains("orders"); }));
  ASSERT_TRUE(soon([&] { return state(agent()) == TopicState::kInvalid; }));
  EXPECT_EQ(retention(agent()), "1");
  EXPECT_TRUE(agent().find("orders")->trusted());
}

TEST_P(Contract, AnOutageHoldsChangesBackAndNothingIsTrusted) {
  const Subscription subscription = agent().subscribe(changes.change_sink());
  set(retention_of("1"));
  ASSERT_TRUE(heard({"created orders"}));
  set_outage(true);
  set(retention_of("2"));
  set(retention_of("3"));
  EXPECT_EQ(retention(agent()), "1");
  EXPECT_FALSE(agent().find("orders")->trusted());
  EXPECT_TRUE(fails(agent().refresh("orders", 1ms), ErrorCode::kUnavailable, "ZooKeeper"));
  EXPECT_TRUE(soon([&] { return agent().status().stale_since.has_value(); }));

  set_outage(false);
  ASSERT_TRUE(heard({"created orders", "changed orders"}));
  EXPECT_EQ(retention(agent()), "3");
  EXPECT_TRUE(agent().find("orders")->trusted());
}

TEST_P(Contract, ATopicRecreatedInAnOutageIsDeletedThenCreated) {
  const Subscription subscription = agent().subscribe(changes.change_sink());
  set(retention_of("1"));
  ASSERT_TRUE(heard({"created orders"}));
  set_outage(true);
  remove();
  set(retention_of("2"));
  set_outage(false);
  EXPECT_TRUE(heard({"created orders", "deleted orders", "created orders"}));
}

TEST_P(Contract, ThePolicyIsTheBuiltInOneUntilAnotherIsSet) {
  EXPECT_FALSE(must(agent().policy()).enforces());
  enforce();
  EXPECT_TRUE(soon([&] { return must(agent().policy()).enforces(); }));
}

INSTANTIATE_TEST_SUITE_P(, Contract, ::testing::Values(Backing::kDouble, Backing::kZooKeeper),
                         [](const auto& each) {
                           return each.param == Backing::kDouble ? "Double" : "ZooKeeper";
                         });

TEST(TestCluster, RefusesWhatNoClusterCouldHold) {
  EXPECT_TRUE(
      fails(TestCluster::open({.defaults = retention_of("x")}), ErrorCode::kInvalidArgument, "retention.ms"));
  TestCluster cluster = must(TestCluster::open());
  EXPECT_TRUE(fails(cluster.set("a/b", {}), ErrorCode::kInvalidArgument, "a/b"));
  EXPECT_TRUE(fails(cluster.remove("orders"), ErrorCode::kNotFound, "no such topic"));
}

}  // namespace
}  // namespace topicconf::testing
