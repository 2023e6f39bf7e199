// One agent's work does not cost the fleet, nor a fleet's its square.
#include <deque>

#include <fmt/core.h>

#include "support/cluster_test.h"
#include "znode/codec/agent_record.h"

namespace topicconf::testing {
namespace {

constexpr int kAgents = 24;
constexpr const char* kSummary = "/topicconf/summary";

class LargeFleet : public ClusterTest {
 protected:
  LargeFleet() {
    tree.create_topic("orders", retention_of("604800000"));
    tree.put(
        "/brokers/ids/7",
        R"({"version":4,"host":"h","port":9092,"jmx_port":-1,"timestamp":"1","endpoints":["PLAINTEXT://h:9092"]})");
    while (agents.size() < kAgents)
      agents.push_back(open_agent({.id = fmt::format("a{}", agents.size()), .revert = true}));
    EXPECT_TRUE(eventually([&] { return tree.children("/topicconf/agents").size() == kAgents; }));
    proxy.reset_counts();
  }

  [[nodiscard]] int records_read() const {
    return proxy.count(Proxy::kGetData, chroot + "/topicconf/agents/");
  }
  void store_summary(std::chrono::milliseconds age) {
    tree.put(kSummary, "");
    const std::chrono::milliseconds now(tree.apply(zk::stat(kSummary)).stat.mtime);
    tree.put(kSummary, znode::encode_summary({now - age, {.coverage = {.guarded = {7}}}}));
  }

  const GuardCoverage truth{.unguarded = {7}};
  std::deque<Agent> agents;
};

TEST_F(LargeFleet, SharesAReadingOfTheRosterForScrapesAndForDamage) {
  for (const Agent& agent : agents) EXPECT_EQ(must(agent.roster_summary()).coverage, truth);
  tree.put("/config/topics/orders", "{");
  tree.add_entry(v2_entry("topics/orders"));
  for (const Agent& agent : agents) ASSERT_EVENTUALLY(agent.status().coverage == truth);
  EXPECT_LT(records_read(), kAgents * kAgents / 2) << "each by itself would read twice the square";
}

TEST_F(LargeFleet, BelievesNoSummaryThatIsOldOrDamagedOrNeverCame) {
  for (const std::chrono::milliseconds age : {1min, -1min}) {
    store_summary(age);
    EXPECT_EQ(must(agents.back().roster_summary()).coverage, truth);
    agents.pop_back();
  }
  // The second is what an agent leaves that dies as it reads.
  for (const char* data : {"{", R"({"version":1})"}) {
    tree.put(kSummary, data);
    EXPECT_EQ(must(agents.back().roster_summary()).coverage, truth);
    agents.pop_back();
  }
  secure(kSummary);
  EXPECT_EQ(must(agents.back().roster_summary()).coverage, truth);
}

TEST_F(LargeFleet, CarriesOutEachRevertOnceAndReadsEachRecordAboutOnce) {
  constexpr int kReverts = 40;
  std::vector<TopicEdit> edits;
  for (int i = 0; i < kReverts; ++i) {
    edits.push_back({.name = fmt::format("t{}", i), .set = {{"flush.ms", "5"}}});
    tree.create_topic(edits.back().name, retention_of("604800000"));
  }
  must(open_admin().alter_topics(edits, {.revert_after = 1s}));
  ASSERT_EVENTUALLY(tree.children("/topicconf/reverts").empty());
  EXPECT_EQ(tree.children("/config/changes").size(), 2U * kReverts);
  EXPECT_LT(proxy.count(Proxy::kGetData, chroot + "/topicconf/reverts/"), 3 * kAgents * kReverts / 2);
}

}  // namespace
}  // namespace topicconf::testing
