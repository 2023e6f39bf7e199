// The trash on a small file system of the broker's own, which fills.
#include <filesystem>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "support/site.h"

namespace topicconf::testing {
namespace {

TEST(FullDisk, TheTrashGivesWayOldestFirstAndThenPromisesNothing) {
  constexpr std::int64_t kDiskBytes = 40 << 20;
  constexpr int kMegabyte = 9'500;  // Of the records that `flood` sends.
  const TempDir disk;
  Settings settings = guard_settings();
  settings["log.dirs"] = disk.path();
  Site site("3.9.2", settings);
  KafkaBroker& broker = site.broker;
  broker.settings.erase("topicconf.trash.min.free");
  broker.java =
      Words{"unshare",  "--map-root-user",
            "--mount",  "sh",
            "-c",       fmt::format(R"(mount -t tmpfs -o size={} tmpfs "$0" && exec "$@")", kDiskBytes),
            disk.path()} +
      broker.java;
  site.start();
  const auto directory = [&] {
    return nlohmann::json::parse(site.cli({"usage", "--output", "json"}).out)["brokers"][0]["directories"][0];
  };
  const auto add_live = [&](int megabytes) {
    broker.ask({"flood", "live", std::to_string(megabytes * kMegabyte)});
  };
  const Settings config = {
      {"retention.ms", "-1"}, {"segment.bytes", "1048576"}, {"file.delete.delay.ms", "0"}};
  broker.create("old", config);
  broker.create("live", config);
  broker.ask({"flood", "old", std::to_string(20 * kMegabyte)});
  site.catch_up();

  const Outcome cut = site.alter("old", "retention.bytes=0", {"--allow-data-loss", "--force", "--wait"});
  EXPECT_TRUE(has(cut.err, "the trash on broker 1 holds what goes for 1d"));
  ASSERT_EQ(broker.records_after_retention("old"), 0);
  EXPECT_GT(directory()["trash_bytes"], 18 << 20);
  // Together, the two would not fit.
  for (int step = 0; step < 11; ++step) {
    add_live(2);
    ASSERT_EVENTUALLY(directory()["free_bytes"] >= kDiskBytes / 5) << step;
  }
  EXPECT_TRUE(has(broker.log(), "the trash gives way to live data"));
  ASSERT_EVENTUALLY(has(site.cli({"doctor"}).out, "[trash-dropped]"));
  ASSERT_EVENTUALLY(std::stoll(site.figure("TrashDroppedBytes")) > 5 << 20);
  EXPECT_TRUE(has(site.cli({"status"}).out, "Dropped early on kafka-1"));

  const Outcome back = site.cli({"rollback", "old", "--force"});
  EXPECT_EQ(back.exit, 2) << back.err;
  EXPECT_TRUE(has(back.err, "partition 0: offsets 0 to "));
  const std::int64_t returned = broker.records_after_retention("old");
  EXPECT_GT(returned, 5 * kMegabyte);
  EXPECT_LT(returned, 11 * kMegabyte);
  EXPECT_EQ(broker.ask({"consume", "old", std::to_string(returned), "30"}), std::to_string(returned));

  add_live(3);
  const Words again = {"--allow-data-loss", "--force"};
  ASSERT_EVENTUALLY(has(site.alter("live", "retention.bytes=0", again + Words{"--dry-run"}).err,
                        "this cannot be undone on broker 1: the disk of"));
  EXPECT_TRUE(has(site.cli({"status"}).err, "a cut or a deletion cannot be undone on broker 1: the disk of"));
  EXPECT_EQ(broker.records_after_retention("live"), 25 * kMegabyte);
  EXPECT_EQ(site.alter("live", "retention.bytes=0", again + Words{"--wait"}).exit, 0);
  EXPECT_EQ(broker.records_after_retention("live"), 0);
  ASSERT_EVENTUALLY(directory()["free_bytes"] >= kDiskBytes / 5);

  EXPECT_EQ(site.cli({"trash", "--empty"}).exit, 1);
  EXPECT_EQ(site.cli({"trash", "--empty", "--allow-data-loss"}).exit, 0);
  EXPECT_EQ(directory()["trash_bytes"], 0);
  EXPECT_GT(directory()["free_bytes"], kDiskBytes / 2);
}

}  // namespace
}  // namespace topicconf::testing
