// Another writer gets in between our read and our transaction. Only the fake can be made to show that moment.
#include "admin/policy.h"
#include "admin/write.h"
#include "doctor/doctor.h"
#include "support/simulated_agent.h"
#include "tree/multi.h"

namespace topicconf::testing {
namespace {

using namespace std::chrono_literals;

class Overtaken : public ::testing::Test {
 protected:
  Overtaken() {
    tree.init();
    tree.create_topic("orders", {{"retention.ms", "1"}});
  }

  /// `meanwhile` runs just before the server takes our next transaction.
  void before_next_write(const std::function<void()>& meanwhile) {
    zookeeper.on_request = [meanwhile, due = true](const zk::Request& request) mutable {
      if (request.op == zk::Op::kMulti && std::exchange(due, false)) meanwhile();
      return FakeZooKeeper::Fault::kNone;
    };
  }

  VirtualLoop loop;
  FakeZooKeeper zookeeper{loop};
  Tree tree = zookeeper.tree();
  const std::unique_ptr<zk::Client> client = zookeeper.client();
  const files::Setup setup = must(files::make_setup({.ensemble = "fake"}));
  const tree::Context context{.client = *client, .setup = setup, .timeout = 5s};
};

TEST_F(Overtaken, AnAgentDoesNotAnnounceAConfigThatBreaksAtTheLastMoment) {
  const SimulatedAgent agent(zookeeper, {.sweep_interval = 1s, .announce_drift = true});
  ASSERT_TRUE(loop.run_until([&] { return agent.in_sync(); }, 1min));
  before_next_write([&] { tree.put("/config/topics/orders", "{"); });
  tree.put_config("orders", {{"retention.ms", "2"}});
  loop.run_for(1min);
  EXPECT_EQ(tree.get("/config/topics/orders"), "{");
  EXPECT_EQ(tree.children("/config/changes").size(), 0U);
}

TEST_F(Overtaken, AWriteIsHeldToAFirstPolicyThatCameAfterItsRead) {
  ASSERT_TRUE(async::run_to_end(loop, client->wait_connected(1s)));
  const FakeData without_policy = zookeeper.data();
  const std::optional policy =
      must(Policy::from_json(R"({"rules":{"retention":{"severity":"error","limit":"1d"}}})", ""));
  const model::PolicyAuthor nobody;
  must(async::run_to_end(loop, admin::set_policy(context, policy, false, nobody)));
  const FakeData with_policy = std::exchange(zookeeper.data(), without_policy);

  before_next_write([&] { zookeeper.data() = with_policy; });
  const std::vector<TopicEdit> edits = {{.name = "orders", .set = {{"retention.ms", "2d"}}}};
  const WriteOptions options;
  const admin::Write write = admin::alter_write(edits, options);
  EXPECT_TRUE(fails(async::run_to_end(loop, admin::commit(context, write)), ErrorCode::kPolicyViolation,
                    "retention"));
  EXPECT_EQ(tree.get("/config/topics/orders"), config_json({{"retention.ms", "1"}}));
}

TEST_F(Overtaken, ARestoredMarkerDoesNotMeetATopicThatKafkaMakesAtTheLastMoment) {
  const zk::Stat configs = tree.apply(zk::stat("/config/topics")).stat;
  const Repairs repairs{.cluster = {.czxid = configs.czxid, .ctime = configs.ctime},
                        .edits = {{"/admin/delete_topics/pay", ""}}};
  before_next_write([&] { tree.create_topic("pay"); });
  const WriteOptions options;
  EXPECT_TRUE(fails(async::run_to_end(loop, doctor::undo_repairs(context, repairs, options)),
                    ErrorCode::kRefused, "exists now"));
  EXPECT_FALSE(tree.exists("/admin/delete_topics/pay"));
}

/// Storing a first policy, and replacing one, are fenced in different ways.
class OvertakenByAPolicy : public Overtaken, public ::testing::WithParamInterface<bool> {
 protected:
  OvertakenByAPolicy() {
    if (GetParam()) tree.put("/topicconf/policy", R"({"version":1})");
  }
  void protect_before_next_config_write() {
    zookeeper.on_request = [this, due = true](const zk::Request& request) mutable {
      if (std::ranges::count(request.steps, "/config/topics/orders", &zk::Request::path) > 0 &&
          std::exchange(due, false)) {
        tree.put("/topicconf/policy", R"({"version":2,"protect":["orders"]})");
        if (!GetParam()) tree.put("/brokers/topics");  // As `policy set` does.
      }
      return FakeZooKeeper::Fault::kNone;
    };
  }
};

TEST_P(OvertakenByAPolicy, ARevertDoesNotCutWhatItProtects) {
  const SimulatedAgent agent(zookeeper, {.id = "one", .revert = true});
  ASSERT_TRUE(loop.run_until([&] { return agent.in_sync(); }, 1min));
  loop.run_for(10s);
  const std::vector<TopicEdit> edits = {{.name = "orders", .set = {{"retention.ms", "2"}}}};
  const WriteOptions options{.revert_after = 1min, .allow_data_loss = true};
  const admin::Write write = admin::alter_write(edits, options);
  must(async::run_to_end(loop, admin::commit(context, write)));
  protect_before_next_config_write();
  loop.run_for(5min);
  EXPECT_TRUE(has(tree.get("/topicconf/policy"), "protect")) << "the agent never tried";
  EXPECT_TRUE(has(tree.get("/config/topics/orders"), R"("retention.ms":"2")"));
}

TEST_P(OvertakenByAPolicy, ARepairDoesNotCutWhatItProtects) {
  ASSERT_TRUE(async::run_to_end(loop, client->wait_connected(1s)));
  tree.put("/config/topics/orders", "retention.ms=1");
  const ExamineOptions consenting{.allow_data_loss = true};
  std::optional<LossesUnderWay> losses;
  const Repairs repairs = must(async::run_to_end(loop, doctor::examine(context, consenting, losses))).repairs;
  protect_before_next_config_write();
  const WriteOptions options{.allow_data_loss = true};
  const Progress none;
  EXPECT_TRUE(fails(async::run_to_end(loop, doctor::repair(context, repairs, options, none)),
                    ErrorCode::kPolicyViolation, "it is protected"));
  EXPECT_EQ(tree.get("/config/topics/orders"), "retention.ms=1");
}

INSTANTIATE_TEST_SUITE_P(WithAnEarlierOne, OvertakenByAPolicy, ::testing::Bool());

TEST_F(Overtaken, ARepairLeavesNoConfigBehindForATopicThatGoesAtTheLastMoment) {
  ASSERT_TRUE(async::run_to_end(loop, client->wait_connected(1s)));
  tree.erase("/config/topics/orders");
  const ExamineOptions known{.last_good = {{"orders", {{{"retention.ms", "1"}}, true}}}};
  std::optional<LossesUnderWay> losses;
  const Repairs repairs = must(async::run_to_end(loop, doctor::examine(context, known, losses))).repairs;
  ASSERT_EQ(repairs.edits.size(), 1U);
  before_next_write([&] { tree.erase("/brokers/topics/orders"); });
  const WriteOptions options;
  const Progress none;
  EXPECT_TRUE(fails(async::run_to_end(loop, doctor::repair(context, repairs, options, none)),
                    ErrorCode::kRefused, "has changed since"));
  EXPECT_FALSE(tree.exists("/config/topics/orders"));
}

TEST_F(Overtaken, UpkeepCannotWriteWhatNeedsTheFence) {
  for (const char* path : {"/config/topics/x", "/config/changes/x", "/admin/delete_topics/x",
                           "/brokers/topics/x", "/topicconf/policy"}) {
    znode::Transaction transaction;
    transaction.create(path, "");
    EXPECT_TRUE(fails(async::run_to_end(loop, tree::commit_upkeep(*client, transaction)),
                      ErrorCode::kInternal, "needs the fence"));
  }
}

}  // namespace
}  // namespace topicconf::testing
