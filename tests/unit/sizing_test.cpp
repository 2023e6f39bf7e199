#include <limits>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <topicconf/sizing.h>

#include "support/expect.h"

namespace topicconf::testing {
namespace {

constexpr std::int64_t kGB = 1'000'000'000;

SizingRequest clicks() {
  return {.workload = {1000, 100'000'000}, .retention = std::chrono::days(3), .partitions = 6};
}

TEST(Sizing, TheWorkedExample) {
  const Sizing sizing = must(size_topic(clicks()));
  EXPECT_EQ(sizing.per_partition, 50 * kGB);
  EXPECT_EQ(sizing.per_topic, 300 * kGB);
  EXPECT_EQ(sizing.with_replicas, 900 * kGB);
  EXPECT_TRUE(sizing.fits);
  EXPECT_EQ(sizing.fewest_partitions, 3);
  EXPECT_EQ(sizing.shards, 1);
  EXPECT_EQ(sizing.longest_retention, std::chrono::days(6));
  EXPECT_EQ(sizing.leader_election.count(), 30);
  EXPECT_EQ(sizing.metadata_load.count(), 12);
}

TEST(Sizing, SkewFillsOnePartitionButNeverBeyondTheWhole) {
  SizingRequest request = clicks();
  request.workload.skew = 2.5;
  const Sizing sizing = must(size_topic(request));
  EXPECT_EQ(sizing.per_partition, 125 * kGB);
  EXPECT_FALSE(sizing.fits);
  EXPECT_EQ(sizing.fewest_partitions, 8);
  request.workload.skew = 100;
  EXPECT_EQ(must(size_topic(request)).per_partition, 300 * kGB);
}

TEST(Sizing, Past96PartitionsItShards) {
  SizingRequest request{.workload = {1000, 3'200'000'000}};
  EXPECT_EQ(must(size_topic(request)).shards, 1);
  ++request.workload.messages_per_day;
  const Sizing sizing = must(size_topic(request));
  EXPECT_EQ(std::tuple(sizing.fewest_partitions, sizing.shards, sizing.partitions, sizing.fits),
            std::tuple(97, 2, 96, false));
}

TEST(Sizing, ACompressionRatioMayBeGivenEitherWay) {
  SizingRequest request = clicks();
  for (const double ratio : {4.0, 0.25}) {
    request.compression_ratio = ratio;
    EXPECT_EQ(must(size_topic(request)).per_topic, 75 * kGB);
  }
  request.compression_ratio = std::numeric_limits<double>::quiet_NaN();
  EXPECT_TRUE(fails(size_topic(request), ErrorCode::kInvalidArgument, "compression ratio"));
}

RC_GTEST_PROP(Sizing, AnyFiguresGiveAnErrorOrAnAnswerThatHoldsUp, ()) {
  const auto any = [] {
    return std::numeric_limits<std::int64_t>::max() >> *rc::gen::resize(100, rc::gen::inRange(0, 63));
  };
  SizingRequest request{.workload = {any(), any(), *rc::gen::element(1.0, 1.7, 1000.0)},
                        .retention = std::chrono::milliseconds(any()),
                        .replication_factor = 1};
  request.limits.partition_bytes = any();
  const Result<Sizing> sizing = size_topic(request);
  if (!sizing) RC_SUCCEED("refused");
  RC_ASSERT(sizing->per_partition > 0 && sizing->per_partition <= sizing->per_topic);
  RC_ASSERT(sizing->fits == (sizing->shards == 1));
  request.partitions = sizing->partitions;
  request.retention = sizing->longest_retention;
  RC_ASSERT(must(size_topic(request)).fits);
}

}  // namespace
}  // namespace topicconf::testing
