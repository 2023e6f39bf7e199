// Records that come back to a broker which may open only so many files.
#include "support/file_limit.h"
#include "support/site.h"

namespace topicconf::testing {
namespace {

TEST(OpenFiles, ABrokerTakesBackNoMoreSegmentsThanItCanOpen) {
  constexpr int kSegments = 300;
  Site site("3.9.2", with_passes_on_request(guard_settings()));
  KafkaBroker& broker = site.broker;
  broker.settings["log.segment.delete.delay.ms"] = "3600000";  // A deleted topic's files stay open.
  site.start();
  const Words fill = {"number", "long", "0", std::to_string(kSegments), "1"};
  const Words restore = {"restore", "--topic", "long", "--yes"};
  broker.create("long", {{"retention.ms", "-1"}, {"segment.bytes", "200"}, {"file.delete.delay.ms", "0"}});
  broker.ask(fill);
  site.catch_up();

  const std::int64_t open_before = count_open_files(broker.pid());
  ASSERT_EQ(site.alter("long", "retention.ms=1h", {"--allow-data-loss", "--wait"}).exit, 0);
  ASSERT_EQ(broker.records_after_retention("long"), 0);
  ASSERT_EVENTUALLY(count_open_files(broker.pid()) < open_before - kSegments + 20);
  {
    const FileLimit limit(broker.pid(), 200);
    const Outcome refused = site.cli({"rollback", "long"});
    EXPECT_EQ(refused.exit, 3);
    EXPECT_TRUE(has(refused.err, "broker 1 is not confirmed whole: it could run out of open files"));
    EXPECT_EQ(broker.records_after_retention("long"), 0);
  }
  EXPECT_EQ(site.cli(restore).exit, 0);
  EXPECT_EQ(broker.records_after_retention("long"), kSegments);

  broker.ask({"delete", "long"});
  ASSERT_EVENTUALLY(!site.tree.exists("/admin/delete_topics/long") &&
                    !site.tree.exists("/config/topics/long"));
  {
    const FileLimit limit(broker.pid(), 200);
    const Outcome early = site.cli(restore);
    EXPECT_EQ(early.exit, 1);
    EXPECT_TRUE(has(early.err, "until Kafka has closed those that it deleted"));
    EXPECT_FALSE(site.tree.exists("/brokers/topics/long"));
  }
  EXPECT_EQ(site.cli(restore).exit, 0);
  EXPECT_EQ(broker.records_after_retention("long"), kSegments);

  // What those refusals spared it.
  const FileLimit limit(broker.pid(), 200);
  EXPECT_NE(broker.refusal(fill), "");
  ASSERT_EVENTUALLY(has(broker.log(), "Shutdown broker because all log dirs"));
  EXPECT_TRUE(has(broker.log(), "Too many open files"));
}

}  // namespace
}  // namespace topicconf::testing
