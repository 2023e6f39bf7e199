#include <atomic>
#include <future>

#include <topicconf/broker.h>

#include "support/cluster_test.h"

namespace topicconf::testing {
namespace {

class Brokers : public ClusterTest {
 protected:
  Result<Broker> join(BrokerId id, std::chrono::milliseconds timeout = kPatience) {
    return Broker::join(
        {.ensemble = proxied, .id = id, .host = "b.example", .port = 9092, .rack = "r", .timeout = timeout});
  }
  Admin admin = open_admin();
};

TEST_F(Brokers, HoldsItsIdAgainAfterExpiryAndGivesItUpAtTheEnd) {
  {
    const Broker broker = must(join(7));
    const BrokerInfo registered = must(admin.brokers()).at(0);
    EXPECT_EQ(registered.host + registered.rack, "b.exampler");
    EXPECT_FALSE(registered.is_kafka);

    proxy.cut_and_expire();
    ASSERT_EVENTUALLY(!broker.registered() && !tree.exists("/brokers/ids/7"));
    proxy.set(Proxy::Mode::kOpen);
    ASSERT_EVENTUALLY(broker.registered() && tree.exists("/brokers/ids/7"));
    EXPECT_TRUE(fails(join(7, 1s), ErrorCode::kAlreadyExists, "/brokers/ids/7"));
  }
  ASSERT_EVENTUALLY(!tree.exists("/brokers/ids/7"));
}

TEST_F(Brokers, RefusesATreeThatKafkaHasUsed) {
  tree.add_broker(1);
  EXPECT_TRUE(fails(join(0), ErrorCode::kRefused, "/brokers/ids/1"));
  tree.erase("/brokers/ids/1");
  tree.put("/controller_epoch", "3");
  EXPECT_TRUE(fails(join(0), ErrorCode::kRefused, "/controller_epoch"));
  EXPECT_EQ(tree.children("/brokers/ids"), Lines{});
}

TEST_F(Brokers, PublishStateAndCompleteDeletionsTogether) {
  Broker first = must(join(0));
  const Broker second = must(join(1));
  const Agent agent = open_agent();
  const NewTopic wide{.name = "orders", .assignment = Assignment(600, {0, 1}), .config = retention_of("1")};
  must(admin.create_topics({wide}));
  EXPECT_EQ(must(first.assignment("orders")), wide.assignment);
  for (std::int32_t partition = 0; partition < 600; ++partition)
    must(first.publish_state("orders", partition, {0, {0, 1}}));
  must(first.publish_state("orders", 599, {1, {1}}));
  EXPECT_EQ(must(admin.describe_topics({"orders"})).at(0).states.back(), (PartitionState{1, {1}}));
  EXPECT_TRUE(has(tree.get("/brokers/topics/orders/partitions/599/state"), R"("leader_epoch":1)"));
  EXPECT_TRUE(fails(first.publish_state("orders", 600, {}), ErrorCode::kNotFound, "no partition 600"));
  EXPECT_TRUE(
      fails(first.publish_state("orders", 0, {5, {5}}), ErrorCode::kInvalidArgument, "not a replica"));

  must(admin.delete_topics({"orders"}));
  ASSERT_EVENTUALLY(!tree.exists("/admin/delete_topics/orders") && !agent.find("orders"));
  EXPECT_FALSE(tree.exists("/config/topics/orders"));
  EXPECT_EQ(log.count("invalid"), 0U);
  must(admin.create_topics({{.name = "orders", .partitions = 1, .replication_factor = 2}}));
  ASSERT_EVENTUALLY(retention(agent) == "604800000");
}

/// Records the number of partitions, or the error.
AssignmentCallback counting_into(Recorder& heard) {
  return [&heard](const Result<Assignment>& assignment) {
    heard.add(assignment ? std::to_string(assignment->size()) : assignment.error().message());
  };
}

TEST_F(Brokers, AHostHearsOfPartitionsAsTheyChange) {
  Broker broker = must(join(0));
  Recorder heard;
  const Subscription subscription = must(broker.subscribe("orders", counting_into(heard)));
  const auto last = [&] { return heard.lines().empty() ? "" : heard.lines().back(); };
  ASSERT_EVENTUALLY(last() == "the topic orders has no partitions");
  must(admin.create_topics({{.name = "orders", .partitions = 1, .replication_factor = 1}}));
  ASSERT_EVENTUALLY(last() == "1");
  must(admin.alter_topics({{.name = "orders", .partitions = 3}}));
  ASSERT_EVENTUALLY(last() == "3");

  const std::string sound = tree.get("/brokers/topics/orders");
  tree.put("/brokers/topics/orders", sound);  // No news.
  tree.put("/brokers/topics/orders", "{");
  ASSERT_EVENTUALLY(has(last(), "/brokers/topics/orders"));
  tree.put("/brokers/topics/orders", sound);
  ASSERT_EVENTUALLY(last() == "3");
  must(admin.delete_topics({"orders"}));
  ASSERT_EVENTUALLY(has(last(), "no partitions"));
  EXPECT_EQ(heard.lines().size(), 6U);

  EXPECT_TRUE(fails(broker.subscribe("a b", counting_into(heard)), ErrorCode::kInvalidArgument, "name"));
  EXPECT_TRUE(fails(broker.subscribe("orders", {}), ErrorCode::kInvalidArgument, "empty"));
}

TEST_F(Brokers, PartitionsThatComeDuringAnOutageAreHeardOfAfterIt) {
  tree.create_topic("orders");
  Broker broker = must(join(0));
  Recorder heard;
  const Subscription subscription = must(broker.subscribe("orders", counting_into(heard)));
  ASSERT_EVENTUALLY(heard.lines() == Lines{"1"});
  const auto during = [&](bool expire, const std::function<void()>& change) {
    expire ? proxy.cut_and_expire() : proxy.set(Proxy::Mode::kCut);
    ASSERT_EVENTUALLY(!broker.registered());
    change();
    proxy.set(Proxy::Mode::kOpen);
  };
  const std::string two = R"({"version":1,"partitions":{"0":[0],"1":[0]}})";
  during(false, [&] { tree.put("/brokers/topics/orders", two); });
  ASSERT_EVENTUALLY(heard.lines() == Lines{"1", "2"} && broker.registered());
  // A new topic is news, even with the same replicas.
  during(true, [&] {
    tree.erase("/brokers/topics/orders");
    tree.put("/brokers/topics/orders", two);
  });
  ASSERT_EVENTUALLY(heard.lines() == Lines{"1", "2", "2"});
}

TEST_F(Brokers, ACallbackMayCallTheBrokerThrowAndEndBothAndASubscriptionMayOutliveIt) {
  tree.create_topic("orders");
  std::optional<Broker> broker =
      must(Broker::join({.ensemble = proxied, .host = "b", .port = 1, .log = log.log_sink()}));
  const Subscription throwing = must(broker->subscribe(
      "orders", [](const Result<Assignment>& /*rows*/) { throw std::runtime_error("no"); }));
  ASSERT_EVENTUALLY(log.count("a subscriber failed: no") == 1);

  std::promise<void> subscribed;
  std::atomic<bool> ended = false;
  Subscription own;
  own = must(broker->subscribe("orders", [&](const Result<Assignment>& rows) {
    subscribed.get_future().wait();
    const BrokerId leader = rows->at(0).at(0);
    must(broker->publish_state("orders", 0, {leader, {leader}}));
    own.reset();
    broker.reset();
    ended = true;
  }));
  subscribed.set_value();
  ASSERT_EVENTUALLY(ended);
  EXPECT_TRUE(tree.exists("/brokers/topics/orders/partitions/0/state"));
}

TEST_F(Brokers, StandsDownWhenKafkaArrives) {
  tree.create_topic("orders");
  Broker broker = must(join(0));
  tree.put("/controller_epoch", "1");
  EXPECT_TRUE(fails(broker.publish_state("orders", 0, {0, {0}}), ErrorCode::kRefused, "Kafka has used"));
  ASSERT_EVENTUALLY(!broker.registered() && !tree.exists("/brokers/ids/0"));
}

}  // namespace
}  // namespace topicconf::testing
