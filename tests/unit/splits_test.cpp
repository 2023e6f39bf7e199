#include <algorithm>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <topicconf/splits.h>

#include "support/expect.h"

namespace topicconf::testing {
namespace {

PartitionCounts grown(PartitionCounts topics) {
  for (const char* name : {"a", "b", "c", "d"}) {
    if (topics.empty() || *rc::gen::arbitrary<bool>()) topics[name] += *rc::gen::inRange(1, 40);
  }
  return topics;
}

void assert_complete_and_balanced(const SplitPlan& plan, const PartitionCounts& topics) {
  std::vector<TopicPartition> dealt;
  for (const auto& split : plan.splits) dealt.insert(dealt.end(), split.begin(), split.end());
  std::ranges::sort(dealt);
  std::vector<TopicPartition> all;
  for (const auto& [topic, count] : topics) {
    for (std::int32_t partition = 0; partition < count; ++partition) all.push_back({topic, partition});
  }
  RC_ASSERT(dealt == all);
  const auto [least, most] = std::ranges::minmax(plan.splits, {}, &std::vector<TopicPartition>::size);
  RC_ASSERT(most.size() - least.size() <= 1U);
}

RC_GTEST_PROP(Splits, AreCompleteBalancedAndStableAsTopicsGrow, ()) {
  PartitionCounts topics = grown({});
  const std::int32_t count = *rc::gen::inRange(1, 90);
  SplitPlan plan = must(plan_splits(topics, count));
  RC_ASSERT(plan == must(plan_splits(topics, count)));
  for (int round = 0; round < 3; ++round) {
    RC_ASSERT(std::ssize(plan.splits) == count);
    assert_complete_and_balanced(plan, topics);
    topics = grown(topics);
    const SplitPlan next = must(extend_splits(must(SplitPlan::from_json(plan.to_json(), "plan")), topics));
    for (std::size_t i = 0; i < plan.splits.size(); ++i)
      RC_ASSERT(std::equal(plan.splits[i].begin(), plan.splits[i].end(), next.splits.at(i).begin()));
    plan = next;
  }
}

TEST(Splits, SeventyPartitionsGrownToEightyStayInSeventySplits) {
  const SplitPlan before = must(plan_splits({{"a", 30}, {"b", 40}}));
  const SplitPlan after = must(extend_splits(before, {{"a", 36}, {"b", 44}}));
  ASSERT_EQ(after.splits.size(), 70U);
  for (std::size_t i = 0; i < 70; ++i) {
    EXPECT_EQ(after.splits[i].front(), before.splits[i].at(0));
    EXPECT_EQ(after.splits[i].size(), i < 10 ? 2U : 1U);
  }
}

TEST(Splits, APreviousPlanMustStillHold) {
  SplitPlan plan = must(plan_splits({{"a", 3}}));
  EXPECT_TRUE(fails(extend_splits(plan, {{"a", 2}}), ErrorCode::kNotFound, "only 2 partitions"));
  EXPECT_TRUE(fails(extend_splits(plan, {{"b", 3}}), ErrorCode::kNotFound, "does not exist"));
  plan.splits[0].push_back({"a", 1});
  EXPECT_TRUE(fails(extend_splits(plan, {{"a", 3}}), ErrorCode::kInvalidArgument, "twice"));
  EXPECT_TRUE(fails(plan_splits({{"a", 3}}, 0), ErrorCode::kInvalidArgument, "out of range"));
  EXPECT_TRUE(fails(SplitPlan::from_json("{\n\"splits\":[\n{\"split\":1}]}", "plan"),
                    ErrorCode::kInvalidArgument, "plan:3: "));
}

}  // namespace
}  // namespace topicconf::testing
