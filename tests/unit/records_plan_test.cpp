// What can come back, by the guards' word. The suite `brokers` has the cases in which all of them answer.
#include <gtest/gtest.h>

#include "plan/records_progress.h"
#include "support/expect.h"
#include "znode/codec/cluster_payloads.h"

namespace topicconf::testing {
namespace {

/// A cut has taken offsets 0 to 99 of one partition from brokers 0, 1 and 2, and the config is back.
class RecordsPlanning : public ::testing::Test {
 protected:
  RecordsPlanning() {
    topics["orders"].set_assignment({.status = znode::Status::kOk, .data = znode::encode_topic({{0, 1, 2}})});
    topics["orders"].config.znode.status = znode::Status::kOk;
    topics["copy"];
    for (const BrokerId id : {0, 1, 2}) {
      const std::string log_id = std::to_string(id);
      trash.terms[id] = {std::chrono::hours(24)};
      trash.brokers[id] = {
          id,
          {{.note = {.log_id = log_id, .topic = "orders", .cuts = {{}}, .floor_is_sure = id == 0},
            .bytes = 5,
            .end = 100}},
          {{.topic = "orders", .id = log_id, .start = 100, .end = 120, .leads = id == 0}}};
    }
  }

  model::HeldLog& held(BrokerId id) { return trash.brokers.at(id).held.at(0); }
  model::GuardedLog& log(BrokerId id) { return trash.brokers.at(id).logs.at(0); }
  void silence(BrokerId id) {
    trash.brokers.erase(id);
    trash.silent[id] = "its guard is offline";
  }
  void delete_topic() {
    topics["orders"] = {};
    for (auto& [id, state] : trash.brokers) {
      state.logs.clear();
      held(id).note.deletion = {.topic_zxid = 7, .partitions = 1, .replicas = {0, 1, 2}, .end = 100};
    }
  }
  Result<plan::Records> records() { return plan::plan_records({}, request, topics, trash); }
  std::int64_t first() { return must(records()).plan.partitions.at(0).first_offset; }
  std::string left_out() { return must(records()).plan.left_out.at(0).code; }

  RecordsRequest request{.topic = "orders"};
  znode::Topics topics;
  plan::ClusterTrash trash;
};

TEST_F(RecordsPlanning, TheLeaderGoesFirstAndNothingIsFreedUntilAllConfirm) {
  plan::RecordsProgress progress(must(records()));
  const std::vector<model::TrashOrder> orders = progress.advance(trash).value();
  ASSERT_EQ(orders.size(), 1);
  EXPECT_EQ(orders[0].broker, 0);
  log(0).start = 0;
  EXPECT_EQ(progress.advance(trash).value().size(), 2);
  log(1).start = 0;
  progress.advance(trash);
  EXPECT_TRUE(progress.releases().empty());
  log(2).start = 0;
  EXPECT_FALSE(progress.advance(trash));
  EXPECT_TRUE(progress.plan().confirmed());
  EXPECT_EQ(progress.releases().size(), 1);
}

TEST_F(RecordsPlanning, ALateHoldDoesNotHideWhatAnEarlierOneHas) {
  held(1).note.floor = 100;
  held(2).note.floor = 100;
  held(2).note.floor_is_sure = true;
  EXPECT_EQ(first(), 0);
}

TEST_F(RecordsPlanning, DeleteRecordsOnAReplicaWithNoHoldStillCounts) {
  trash.brokers.at(2).held.clear();
  log(2).erased_to = 40;
  EXPECT_EQ(first(), 40);
  request.as = "copy";
  EXPECT_EQ(first(), 40);
}

TEST_F(RecordsPlanning, ASilentReplicaStopsItUnlessForced) {
  silence(2);
  EXPECT_TRUE(must(records()).plan.partitions.empty());
  EXPECT_EQ(left_out(), "in-doubt");
  request.force = true;
  EXPECT_EQ(must(records()).plan.partitions.at(0).replicas.at(2).problem, "its guard is offline");
}

TEST_F(RecordsPlanning, SilenceIsNotTakenForAnEmptyTrash) {
  for (const BrokerId id : {0, 1, 2}) silence(id);
  EXPECT_EQ(left_out(), "unknown-replica");
}

TEST_F(RecordsPlanning, ALeaderThatLacksThemIsNamed) {
  trash.brokers.at(0).held.clear();
  EXPECT_EQ(left_out(), "leader-lacks");
}

TEST_F(RecordsPlanning, CompactionThatCouldNotBeHeldIsNamed) {
  for (const BrokerId id : {0, 1, 2}) {
    held(id) = {.note = {.log_id = std::to_string(id),
                         .topic = "orders",
                         .cuts = {{.compacts = true}},
                         .dropped_bytes = 9}};
    log(id).start = 0;
  }
  EXPECT_EQ(left_out(), "gone");
}

TEST_F(RecordsPlanning, ANewTopicIsNotSaidToHaveWhatCompactionRemovedUnheld) {
  for (const BrokerId id : {0, 1, 2}) {
    held(id).note.cuts = {{.compacts = true}};
    held(id).note.dropped_bytes = 9;
  }
  request.as = "copy";
  EXPECT_EQ(left_out(), "gone");
}

TEST_F(RecordsPlanning, ARollbackLeavesOutAnEarlierPurge) {
  held(0).note.latest_floor = 60;
  EXPECT_EQ(first(), 0);
  request.latest_cut_only = true;
  EXPECT_EQ(first(), 60);
  EXPECT_EQ(left_out(), "earlier-cut");
}

TEST_F(RecordsPlanning, AReplicaThatGaveItsCopyToANewTopicIsNotWhole) {
  held(1) = {.note = {.log_id = "1", .topic = "orders", .cuts = {{}}, .moved_to = 100}};
  log(1).reach = 100;
  EXPECT_EQ(must(records()).plan.partitions.at(0).replicas.at(1).problem, "its trash lacks offsets 0 to 99");
}

TEST_F(RecordsPlanning, ACutBecomesANewTopicUnderTheCopyThatBeginsAtItsFloor) {
  log(0).leads = held(0).note.floor_is_sure = false;
  log(2).leads = held(2).note.floor_is_sure = true;
  held(2).first = held(2).note.floor = 10;
  held(2).end = 95;
  request.as = "copy";
  EXPECT_EQ(must(records()).topic.partitions.at(0).state, (PartitionState{2, {2}}));
  EXPECT_EQ(must(records()).topic.change.assignment_after, (Assignment{{2, 0, 1}}));
}

TEST_F(RecordsPlanning, WhatARestoreLeftOutCanStillComeBack) {
  delete_topic();
  held(0) = {.note = held(0).note};
  held(0).note.deletion.value().is_undone = true;
  request.as = "copy";
  EXPECT_EQ(records().error().code(), ErrorCode::kNotFound);
  held(2).note.partition = 1;
  EXPECT_EQ(must(records()).plan.partitions.at(1).end_offset, 100);
}

TEST_F(RecordsPlanning, OnlyTheLongestCopiesOfADeletedTopicAreInSync) {
  delete_topic();
  held(0).end = 90;
  EXPECT_EQ(must(records()).topic.partitions.at(0).state, (PartitionState{1, {1, 2}}));
  silence(1);
  EXPECT_EQ(records().error().code(), ErrorCode::kRefused);
}

TEST_F(RecordsPlanning, ATopicThatHasLostOnlyItsZnodesIsLeftToItsLogs) {
  topics["orders"] = {};
  EXPECT_EQ(records().error().code(), ErrorCode::kNotFound);
}

}  // namespace
}  // namespace topicconf::testing
