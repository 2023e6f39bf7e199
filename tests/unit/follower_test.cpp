// The follower on the fake ZooKeeper: what needs hours to pass, or a server in a state that is hard to reach.
#include <limits>

#include "support/simulated_agent.h"

namespace topicconf::testing {
namespace {

using namespace std::chrono_literals;
using Fault = FakeZooKeeper::Fault;

class FollowerTest : public ::testing::Test {
 protected:
  FollowerTest() {
    tree.init();
    tree.create_topic("orders", {{"retention.ms", "1"}});
    zookeeper.on_request = [this](const zk::Request& request) {
      requests.push_back(request);
      return Fault::kNone;
    };
  }

  void start(const SimulatedOptions& options = {}) {
    agent.emplace(zookeeper, options);
    ASSERT_TRUE(loop.run_until([&] { return agent->in_sync(); }, 1min));
    loop.run_for(100ms);
    requests.clear();
  }
  void start_collecting() { start({.collect = true, .change_expiry = 10min, .collect_interval = 1min}); }
  bool reaches(const std::string& retention, async::Duration limit = 5s) {
    return loop.run_until([&] { return agent->retention() == retention; }, limit);
  }
  std::size_t entries() { return tree.children("/config/changes").size(); }

  VirtualLoop loop;
  FakeZooKeeper zookeeper{loop};
  Tree tree = zookeeper.tree();
  std::vector<zk::Request> requests;
  std::optional<SimulatedAgent> agent;
};

TEST_F(FollowerTest, AnIdleAgentMakesOneRequestASecond) {
  start();
  loop.run_for(100s);
  EXPECT_NEAR(static_cast<double>(requests.size()), 100, 1);
}

TEST_F(FollowerTest, ASweepIsPacedAndItsIntervalCountsFromItsEnd) {
  for (int i = 1; i < 1000; ++i) tree.create_topic("t" + std::to_string(i));
  start({.sweep_interval = 5min});
  const async::Instant begun = loop.now();
  ASSERT_TRUE(loop.run_until([&] { return agent->status().sweeps == 2; }, 1h));
  EXPECT_EQ(std::chrono::round<std::chrono::seconds>(loop.now() - begun), 2 * (5min + 10s));
}

TEST_F(FollowerTest, RepeatedGapsBackOffWhileFollowingGoesOn) {
  start();
  for (int i = 0; i < 100; ++i) {
    tree.erase(tree.add_entry("orders"));
    tree.alter("orders", {{"retention.ms", std::to_string(i)}});
    loop.run_for(50ms);
    ASSERT_EQ(agent->retention(), std::to_string(i));
  }
  ASSERT_TRUE(loop.run_until([&] { return agent->in_sync(); }, 1min));
  EXPECT_LE(agent->status().resyncs[ResyncCause::kGap], 12U);
}

TEST_F(FollowerTest, ANewSessionOnOlderDataSyncsFirstAndSaysThatItStepsBack) {
  const FakeData backup = zookeeper.data();
  start();
  tree.alter("orders", {{"retention.ms", "2"}});
  ASSERT_TRUE(reaches("2"));

  requests.clear();
  zookeeper.restore(backup);
  ASSERT_TRUE(reaches("1", 1min));
  EXPECT_EQ(requests.at(1).op, zk::Op::kSync);  // After the client's probe.
  EXPECT_EQ(agent->log.count("orders went back from zxid"), 1U);
}

TEST_F(FollowerTest, ARestoredServerThatCountedPastOurPositionIsNoticedInTheSameSession) {
  start();
  const FakeData backup = zookeeper.data();
  tree.alter("orders", {{"retention.ms", "2"}});
  ASSERT_TRUE(reaches("2"));
  loop.run_for(2s);

  zookeeper.restore(backup);
  for (int i = 0; i < 5; ++i) tree.add_entry(v2_entry("clients/c"));
  ASSERT_TRUE(reaches("1"));
  ASSERT_TRUE(loop.run_until([&] { return agent->in_sync(); }, 1s));
  EXPECT_EQ(agent->log.count("in the same session"), 1U);
  EXPECT_EQ(agent->status().resyncs[ResyncCause::kRollback], 1U);
}

TEST_F(FollowerTest, ACounterThatRunsOutIsFollowedByListing) {
  zookeeper.data().set_counter("/config/changes", std::numeric_limits<std::int32_t>::max() - 2);
  start();
  for (int i = 2; i < 8; ++i) {
    const std::string entry = tree.alter("orders", {{"retention.ms", std::to_string(i)}});
    ASSERT_TRUE(reaches(std::to_string(i))) << i;
    tree.erase(entry);  // The last name is used again and again.
  }
}

TEST_F(FollowerTest, NamesAheadOfTheCounterAreFollowedByListingUntilTheyExpire) {
  start_collecting();
  tree.put_config("orders", {{"retention.ms", "2"}});
  tree.put("/config/changes/config_change_0000005000", "orders");
  ASSERT_TRUE(loop.run_until([&] { return agent->log.count("following it by listing") == 1; }, 2min));
  tree.alter("orders", {{"retention.ms", "3"}});
  ASSERT_TRUE(reaches("3"));

  loop.run_for(15min);
  requests.clear();
  tree.alter("orders", {{"retention.ms", "4"}});
  ASSERT_TRUE(reaches("4"));
  EXPECT_EQ(std::ranges::count(requests, zk::Op::kList, &zk::Request::op), 0);
}

TEST_F(FollowerTest, TheCollectorWaitsTenMinutesOnAnIdleCluster) {
  start_collecting();
  tree.add_entry(v2_entry("users/u"));
  loop.run_for(5min);
  tree.add_entry("junk junk");
  tree.put("/config/changes/stray");
  loop.run_for(5min - 1ms);
  EXPECT_EQ(entries(), 3U);
  loop.run_for(3min);
  EXPECT_EQ(entries(), 2U);
  loop.run_for(5min);
  EXPECT_EQ(tree.children("/config/changes"), std::vector<std::string>{"stray"});
  EXPECT_TRUE(has(agent->status().problems, "stray child 'stray'"));
}

TEST_F(FollowerTest, TheCollectorDatesEntriesFromBeforeItsStartByTheServersClock) {
  tree.add_entry("orders");
  loop.run_for(11min);
  tree.add_entry("orders");
  start_collecting();
  EXPECT_EQ(tree.children("/config/changes"), std::vector<std::string>{"config_change_0000000001"});
}

TEST_F(FollowerTest, AStepOfTheServersClockMakesNoYoungEntryOld) {
  start_collecting();
  for (const std::chrono::milliseconds offset : {0h, -1h, 5h}) {
    zookeeper.clock_offset = offset;
    tree.add_entry("orders");
    loop.run_for(3min);
  }
  EXPECT_EQ(entries(), 3U);
  loop.run_for(10min);
  EXPECT_EQ(entries(), 0U);
}

TEST_F(FollowerTest, SeesATopicMadeAgainAfterTheReadingOfItsDeletionWasCut) {
  start({.sweep_interval = 0s});
  bool was_cut = false;
  zookeeper.on_request = [&](const zk::Request& request) {
    return request.path == "/brokers/topics/orders" && !std::exchange(was_cut, true) ? Fault::kCutBefore
                                                                                     : Fault::kNone;
  };
  tree.delete_topic("orders");
  ASSERT_TRUE(loop.run_until([&] { return was_cut; }, 5s));
  tree.create_topic("orders", {{"retention.ms", "2"}});
  EXPECT_TRUE(reaches("2"));
}

TEST_F(FollowerTest, ConvergesWhereverTheConnectionIsCut) {
  for (int cut = 0; cut < 120; ++cut) {
    agent.reset();
    tree.put_config("orders", {{"retention.ms", "1"}});
    zookeeper.on_request = [cut, count = 0](const zk::Request& /*request*/) mutable {
      if (count++ != cut / 2) return Fault::kNone;
      return cut % 2 == 0 ? Fault::kCutBefore : Fault::kCutAfter;
    };
    start();
    tree.alter("orders", {{"retention.ms", "2"}});
    tree.create_topic("brief");
    ASSERT_TRUE(
        loop.run_until([&] { return agent->retention() == "2" && agent->topic("brief").exists(); }, 10s))
        << cut;
    tree.delete_topic("brief");
    tree.erase(tree.alter("orders", {{"retention.ms", "3"}}));
    ASSERT_TRUE(loop.run_until(
        [&] { return agent->retention() == "3" && !agent->topic("brief").exists() && agent->in_sync(); },
        10s))
        << cut;
  }
}

TEST_F(FollowerTest, ATopicMadeAgainDuringTheFirstListingKeepsItsLastGoodConfig) {
  zookeeper.on_request = [this, once = true](const zk::Request& request) mutable {
    if (request.op == zk::Op::kList && request.path == "/config/topics" && std::exchange(once, false)) {
      tree.delete_topic("orders");
      tree.create_topic("orders", {{"retention.ms", "2"}});
    }
    return Fault::kNone;
  };
  start({.sweep_interval = 1min});
  loop.run_for(10s);
  tree.put("/config/topics/orders", "{");
  loop.run_for(2min);
  EXPECT_EQ(agent->topic("orders").state(), TopicState::kInvalid);
  EXPECT_EQ(agent->retention(), "2");
}

TEST_F(FollowerTest, RosterReportsAreBoundedAndStopWhenIdle) {
  start({.id = "a"});
  for (int i = 0; i < 1000; ++i) {
    tree.alter("orders", {{"retention.ms", std::to_string(i)}});
    loop.run_for(10ms);
  }
  loop.run_for(1s);
  EXPECT_LE(std::ranges::count(requests, zk::Op::kSet, &zk::Request::op), 4 * 11);
  EXPECT_TRUE(has(tree.get("/topicconf/agents/a"), R"("next":1000)"));
  requests.clear();
  loop.run_for(100s);
  EXPECT_LE(requests.size(), 101U);
}

TEST_F(FollowerTest, AStreamOfOtherToolsChangesIsReportedOnceASecondAndOneOfOursAtOnce) {
  start({.id = "a"});
  const auto reports = [&] { return tree.apply(zk::stat("/topicconf/agents/a")).stat.version; };
  const auto stream = [&](int changes) {
    for (int i = 0; i < changes; ++i) {
      tree.alter("orders", {{"retention.ms", std::to_string(i)}});
      loop.run_for(200ms);
    }
  };
  stream(25);
  const int before = reports();
  stream(100);
  EXPECT_NEAR(reports() - before, 20, 1);
  // Wherever in that second it falls.
  for (int changes = 20; changes < 25; ++changes) {
    stream(changes);
    tree.add_entry(R"({"version":2,"entity_path":"topics/orders","author":"ops"})");
    const std::string next = R"("next":)" + std::to_string(entries());
    EXPECT_TRUE(loop.run_until([&] { return has(tree.get("/topicconf/agents/a"), next); }, 300ms));
  }
}

TEST_F(FollowerTest, OnlyDriftThatKafkaReadsAsWeDoIsAnnouncedAndOnlyOnce) {
  const SimulatedOptions healing{.sweep_interval = 1s, .announce_drift = true};
  const SimulatedAgent other(zookeeper, healing);
  start(healing);
  for (const char* data : {"retention.ms=2", "{", "", R"({"config":{"retention.ms":"x"}})",
                           R"({"config":{"remote.log.copy.disable":"true"}})"}) {
    tree.put("/config/topics/orders", data);
    loop.run_for(10s);
    ASSERT_EQ(entries(), 0U) << data;
  }
  tree.put_config("orders", {{"retention.ms", "3"}});
  loop.run_for(10s);
  EXPECT_EQ(entries(), 1U);

  tree.put_config("orders", {{"retention.ms", "4"}});  // Kafka's tools write the entry a moment later.
  ASSERT_TRUE(reaches("4"));
  tree.add_entry("orders");
  tree.create_topic("new", {{"retention.ms", "5"}});
  loop.run_for(10s);
  EXPECT_EQ(entries(), 2U);

  tree.put_config("orders", {{"retention.ms", "6"}});
  ASSERT_TRUE(reaches("6"));
  tree.put("/config/topics/orders", "{");  // Broken again before the entry is due.
  loop.run_for(10s);
  tree.put("/migration", "{}");
  tree.put_config("orders", {{"retention.ms", "7"}});
  loop.run_for(10s);
  EXPECT_EQ(entries(), 2U);
}

TEST_F(FollowerTest, AStopAtAnyPointOfJoiningIsStillAGoodbye) {
  for (int steps = 0; steps < 20; ++steps) {
    const std::string id = "a" + std::to_string(steps);
    agent.emplace(zookeeper, SimulatedOptions{.id = id});
    ASSERT_TRUE(loop.run_until([&] { return tree.exists("/topicconf/agents/" + id); }, 1min));
    loop.run_for(steps * 500us);
    async::run_to_end(loop, agent->leave());
    loop.run_for(1s);
    ASSERT_TRUE(has(tree.get("/topicconf/agents/" + id), R"("stopped":true)")) << steps;
    ASSERT_EQ(tree.children("/topicconf/agents/" + id).size(), 0U) << steps;
  }
}

}  // namespace
}  // namespace topicconf::testing
