// Guarded brokers that restart while their tree is lost, and a recursive delete that stops half way.
#include <csignal>

#include "support/replicated.h"

namespace topicconf::testing {
namespace {

class LostTree : public Replicated, public ::testing::WithParamInterface<std::string> {
 protected:
  static constexpr int kCount = 30;

  void expect_every_record() {
    for (KafkaBroker& each : brokers) each.ask({"clean"});
    for (const auto& [topic, digest] : expected) {
      for (int id = 0; id < 3; ++id) {
        ASSERT_EVENTUALLY(span(id, topic).end == kCount) << topic << " on " << id;
        EXPECT_EQ(span(id, topic).start, 0) << topic << " on " << id;
      }
    }
  }
  std::string restore(int exit) {
    const Outcome outcome = cli({"restore", "--all", "--yes", "--timeout", exit == 0 ? "30s" : "3s"});
    EXPECT_EQ(outcome.exit, exit) << outcome.out << outcome.err;
    return outcome.out + outcome.err;
  }

  /// ZooKeeper's shell deletes the deepest znodes first, and stops at one that has gained a child.
  void lose_the_states() {
    ASSERT_EVENTUALLY(remembers_leaders());
    const PartitionState before = describe("orders").states.at(0);
    tree.erase("/brokers/topics/orders/partitions");
    EXPECT_TRUE(has(restore(0), "orders: the lost states of its partitions"));
    EXPECT_EQ(describe("orders").states.at(0).leader, before.leader);
    await_in_sync();
  }
  bool remembers_leaders() {
    const AgentMemory memory = must(admin.recall()).remains;
    return memory.guarded_brokers.size() == 3 && memory.layouts.size() == expected.size() &&
           std::ranges::all_of(memory.layouts, [](const auto& topic) {
             return topic.second.back().partitions.at(0).leader >= 0;
           });
  }

  void delete_the_chroot() {
    for (KafkaBroker& each : brokers) each.signal(SIGSTOP);
    Tree(server.address()).erase(chroot);
    for (KafkaBroker& each : brokers) each.signal(SIGCONT);
  }

  std::map<std::string, std::string> expected;
};

TEST_P(LostTree, ABrokerThatRestartsBeforeOrBetweenTheRestoresDeletesNothing) {
  // Only an override keeps the records of "orders", and only a default in ZooKeeper those of "plain".
  tree.put("/config/brokers/<default>", config_json({{"log.retention.ms", "86400000"}}));
  start_brokers({GetParam(), GetParam(), GetParam()}, {});
  create("orders", {"retention.ms=-1"});
  create("plain", {}, "1:2:0");
  create("daily", {"retention.ms=90000000"}, "2:0:1");
  for (const char* topic : {"orders", "plain", "daily"}) {
    produce(topic, kCount);
    expected[topic] = read(topic);
  }
  ASSERT_NO_FATAL_FAILURE(lose_the_states());

  const std::string id = tree.get("/cluster/id");
  delete_the_chroot();
  broker(0).kill();
  // From 2.4 it stops at the id that it has made up.
  const bool has_started = broker(0).start();
  EXPECT_EQ(has_started, GetParam() < "2.4");
  if (!has_started) {
    EXPECT_TRUE(has(restore(2), "start it if it has the guard"));
    ASSERT_TRUE(broker(0).start()) << broker(0).log();
  }
  expect_every_record();
  for (const char* topic : {"plain", "daily"})
    EXPECT_EQ(broker(0).runs(topic), kForEver) << "it may have been raised while the broker was down";
  EXPECT_TRUE(has(restore(0), "Restart broker 1, 2, one at a time"));
  ASSERT_EVENTUALLY(broker(0).runs("plain") == "86400000" && broker(0).runs("daily") == "90000000");
  EXPECT_EQ(tree.get("/cluster/id"), id);
  EXPECT_TRUE(has(cli({"doctor"}).out, "broker 2 is running, but is not registered"));

  for (const int each : {1, 2}) {
    broker(each).stop();
    ASSERT_TRUE(broker(each).start()) << broker(each).log();
    expect_every_record();
  }
  await_guards();
  await_in_sync();
  for (const auto& [topic, digest] : expected) EXPECT_EQ(read(topic), digest);
  EXPECT_TRUE(must(admin.roster()).coverage.all_guarded());
}

INSTANTIATE_TEST_SUITE_P(Kafka, LostTree, ::testing::ValuesIn(guarded_releases()));

}  // namespace
}  // namespace topicconf::testing
