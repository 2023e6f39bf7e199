// What the trash holds, and for how long, on real directories.
#include <unistd.h>

#include <fstream>

#include <gtest/gtest.h>

#include "guard/fake_logs.h"
#include "support/cluster_test.h"
#include "support/file_limit.h"
#include "trash/limits.h"

namespace topicconf::testing {
namespace {

namespace fs = std::filesystem;
using Kind = model::TrashOrder::Kind;

class TrashTest : public ::testing::Test {
 protected:
  TrashTest() {
    open();
    // Offsets 100 to 499.
    logs.create(folder, {{1000, 40h}, {1000, 30h}, {1000, 20h}, {1000, 10h}}, retention_of("-1"));
  }

  void open() {
    logs.unload();
    trash.reset();
    const auto tell = [this](const std::vector<model::TrashOrder>& news) {
      for (const model::TrashOrder& order : news)
        told.add(std::to_string(static_cast<int>(order.kind)) + " " + order.topic);
    };
    const auto read_fate = [this](const std::string& topic) {
      return topic == "made" ? model::TopicFate() : fate;
    };
    logs.trash = &trash.emplace(options, 1, logs, trash::Cluster{read_fate, tell}, Logger(log.log_sink()));
  }
  void cut(int segments = 4) {
    logs.configure("orders", retention_of("1000"));
    logs.delete_segments("orders", segments);
  }
  model::BrokerTrash ask(const std::vector<model::TrashOrder>& orders = {}) {
    return trash.value().answer({"orders"}, orders);
  }
  model::BrokerTrash put_back(std::int64_t offset = 0) {
    logs.configure("orders", retention_of("-1"));
    return ask({{.kind = Kind::kPutBack, .topic = "orders", .offset = offset}});
  }
  std::int64_t held() {
    ask();
    return trash.value().bytes();
  }
  [[nodiscard]] std::ptrdiff_t files() const {
    return std::ranges::count_if(fs::directory_iterator(disk.path()),
                                 [](const fs::directory_entry& entry) { return !entry.is_directory(); });
  }

  const TempDir disk;
  const fs::path folder = disk / "orders-0";
  Recorder log;
  Recorder told;
  trash::Options options{.directories = {disk.path()}, .min_free_bytes = 1};
  std::optional<model::TopicFate> fate = model::TopicFate{true, 77, {{1, 2}}};
  FakeLogs logs;
  std::optional<trash::Trash> trash;
};

TEST_F(TrashTest, HoldsNoOrdinaryExpiryAndNothingAfterARaise) {
  logs.create(disk / "plain-0", {{1000, 2h}, {1000, 2h}}, {});
  logs.delete_segments("plain", 1);
  logs.configure("plain", retention_of("7000000"));
  logs.delete_segments("plain", 1);
  EXPECT_EQ(files(), 0);
}

TEST_F(TrashTest, HoldsOnlyWhatTheEarlierConfigWouldStillKeep) {
  logs.create(disk / "timed-0", {{1, 3h}, {20, 30min}}, {});
  logs.configure("timed", retention_of("1000"));
  logs.delete_segments("timed", 2);
  EXPECT_EQ(held(), 20);
  logs.create(disk / "sized-0", {{100, 1min}, {100, 1min}, {100, 1min}}, {{"retention.bytes", "200"}});
  logs.configure("sized", {{"retention.bytes", "50"}});
  logs.delete_segments("sized", 2);
  EXPECT_EQ(held(), 120);
}

TEST_F(TrashTest, ItsSummaryDatesTheFirstRecordsAndLeavesOutOrdinaryExpiry) {
  const auto summary = [this](const char* topic) { return trash.value().summary().topics.at(topic).cut; };
  cut(1);
  const std::int64_t first = summary("orders").first_ms;
  ASSERT_EVENTUALLY(trash::now_ms() > first);
  logs.configure("orders", retention_of("500"));
  logs.delete_segments("orders", 1);
  EXPECT_EQ(summary("orders").first_ms, first);
  EXPECT_GT(summary("orders").latest_ms, first);

  logs.create(disk / "undone-0", {{1, 3h}, {20, 30min}}, {});
  logs.configure("undone", retention_of("1000"));
  logs.configure("undone", {});
  logs.delete_segments("undone", 1);
  EXPECT_EQ(summary("undone").first_ms, 0);
}

TEST_F(TrashTest, ItsSummaryClaimsNothingOnADiskWithNoRoom) {
  options.min_free_bytes = std::int64_t{1} << 60;
  open();
  logs.load(folder, retention_of("-1"));
  logs.configure("orders", retention_of("1000"));
  EXPECT_FALSE(trash.value().summary().topics.contains("orders"));
  logs.delete_segments("orders", 4);
  EXPECT_FALSE(trash.value().summary().topics.contains("orders"));
  EXPECT_GT(trash.value().summary().dropped_bytes, 0);
}

TEST_F(TrashTest, FreesAllWhenItsTimeIsUp) {
  options.keep = 1s;
  open();
  logs.load(folder, retention_of("-1"));
  cut();
  ASSERT_EVENTUALLY(files() == 0);
  EXPECT_EQ(put_back().logs.at(0).start, 500);
}

TEST_F(TrashTest, SurvivesARestartAndMeetsAChangeThatWasMadeMeanwhile) {
  open();
  logs.load(folder, retention_of("1000"));
  logs.delete_segments("orders", 4);
  ASSERT_EVENTUALLY(told.lines() == Lines{"0 orders"});
  open();
  logs.load(folder, retention_of("1000"));
  EXPECT_EQ(put_back().logs.at(0).start, 100);
  ask({{Kind::kRelease, "orders"}});
  EXPECT_EQ(held(), 0);
}

TEST_F(TrashTest, RemembersARaiseOverARestart) {
  logs.create(disk / "raised-0", {{20, 2h}}, {});
  logs.configure("raised", retention_of("-1"));
  open();
  logs.load(disk / "raised-0", {});
  logs.delete_segments("raised", 1);
  EXPECT_EQ(held(), 20);
}

TEST_F(TrashTest, GoesOnTryingToNoteARaise) {
  options.longest_load = 10ms;  // It tries as often as that.
  open();
  logs.create(disk / "raised-0", {{20, 2h}}, {});
  const fs::path obstacle = disk / "raised-0/topicconf.json.new";
  fs::create_directory(obstacle);
  logs.configure("raised", retention_of("-1"));
  ASSERT_EVENTUALLY(log.count("the trash cannot note that raised-0 keeps more now") > 0);
  fs::remove(obstacle);
  open();
  logs.load(disk / "raised-0", {});
  logs.delete_segments("raised", 1);
  EXPECT_EQ(held(), 20);
}

TEST_F(TrashTest, PutsBackOnlyWhatTheConfigKeeps) {
  cut();
  EXPECT_EQ(ask({{Kind::kPutBack, "orders"}}).logs.at(0).start, 500);
  logs.configure("orders", retention_of("90000000"));
  EXPECT_EQ(ask({{Kind::kPutBack, "orders"}, {Kind::kRelease, "orders"}}).logs.at(0).start, 300);
  EXPECT_EQ(held(), 2000);
}

TEST_F(TrashTest, NeverPutsBackWhatDeleteRecordsRemovedEvenAfterARestart) {
  cut(1);
  logs.delete_records("orders", 350);
  logs.delete_segments("orders", 3);
  open();
  logs.load(folder, retention_of("1000"));
  EXPECT_EQ(held(), 2000);
  EXPECT_EQ(put_back().logs.at(0).start, 350);
}

TEST_F(TrashTest, AFollowerThatHearsOfTheCutAfterItsLeaderHasDeletedStillHoldsItsFiles) {
  logs.raise_start("orders", 500);
  cut();
  EXPECT_EQ(held(), 4000);
  EXPECT_EQ(put_back(200).logs.at(0).start, 200);
}

TEST_F(TrashTest, AFailureWhilePuttingBackLeavesTheLogAsItWas) {
  cut();
  logs.before_put_back = [] { throw std::runtime_error("too many open files"); };
  EXPECT_EQ(put_back().failures.at(0).cause, "too many open files");
  EXPECT_FALSE(fs::exists(trash::live_stem(folder, 400) + ".log"));
  logs.before_put_back = {};
  EXPECT_EQ(put_back().logs.at(0).start, 100);
}

TEST_F(TrashTest, PutsNothingBackThatWouldUseUpTheOpenFiles) {
  cut();
  {
    const FileLimit limit(getpid(), 50);
    const model::BrokerTrash refused = put_back();
    EXPECT_TRUE(has(refused.failures.at(0).cause, "it could run out of open files"));
    EXPECT_FALSE(refused.failures.at(0).may_pass);
    EXPECT_EQ(refused.logs.at(0).start, 500);
    EXPECT_FALSE(fs::exists(trash::live_stem(folder, 400) + ".log"));
  }
  EXPECT_EQ(put_back().logs.at(0).start, 100);
}

TEST_F(TrashTest, PutsNothingBackThatWouldUseUpTheMemoryMaps) {
  const TempDir system;
  options.map_limit_file = system.write("max_map_count", "100\n");
  open();
  logs.load(folder, retention_of("-1"));
  cut();
  EXPECT_TRUE(has(put_back().failures.at(0).cause, "raise vm.max_map_count on its host from 100 to"));
  EXPECT_EQ(logs.start("orders"), 500);
  fs::remove(options.map_limit_file);
  EXPECT_EQ(put_back().logs.at(0).start, 100);
}

TEST_F(TrashTest, CountsTheIndexesOfWhatItPutBackBeforeKafkaMapsThem) {
  const TempDir system;
  options.map_limit_file = system / "max_map_count";
  open();
  logs.load(folder, retention_of("-1"));
  cut();
  ASSERT_EQ(put_back().logs.at(0).start, 100);
  const auto needed = [&] {
    const std::string cause = put_back().failures.at(0).cause;
    return std::stoi(cause.substr(cause.rfind(' ')));
  };
  cut();
  std::ignore = system.write("max_map_count", "1");
  const int before = needed();
  std::vector<std::ifstream> unread;
  unread.reserve(300);
  for (int i = 0; i < 300; ++i) unread.emplace_back(trash::live_stem(folder, 500) + ".log");
  ASSERT_EVENTUALLY(needed() > before + 500);
}

TEST_F(TrashTest, WaitsUntilKafkaHasClosedWhatItDeleted) {
  cut();
  const FileLimit limit(getpid(), 190);  // Too few if either kind were there to stay.
  const TempDir deleted;
  fs::create_directory(deleted / "gone-0.1f-delete");
  std::vector<std::ofstream> still_open;
  for (int i = 0; i < 90; ++i) {
    still_open.emplace_back(deleted / "0.log.deleted");
    still_open.emplace_back(deleted / "gone-0.1f-delete/0.log");
  }
  fs::remove(deleted / "0.log.deleted");  // As a put-back does.
  EXPECT_TRUE(put_back().failures.at(0).may_pass);
  EXPECT_EQ(logs.start("orders"), 500);
  still_open.clear();
  ASSERT_EVENTUALLY(put_back().logs.at(0).start == 100);
}

TEST_F(TrashTest, CountsTheFilesOfLogsThatItHasStagedUntilTheyAreLoadedOrGone) {
  logs.create(disk / "long-0", std::vector<FakeSegment>(100, {1, 1min}), {});
  logs.delete_log("long");
  const std::string id = trash.value().answer({"long"}, {}).held.at(0).note.log_id;
  const auto stage = [&](const char* topic) {
    return ask({{.kind = Kind::kStage, .topic = topic, .log_id = id}}).failures.empty();
  };
  const FileLimit limit(getpid(), 250);
  EXPECT_TRUE(stage("first"));
  EXPECT_FALSE(stage("second"));
  EXPECT_FALSE(fs::exists(disk / "second-0"));
  ask({{.kind = Kind::kUnstage, .topic = "first", .log_id = id}});
  ASSERT_EVENTUALLY(stage("second"));
  logs.load(disk / "second-0", {});  // These logs open no files.
  EXPECT_TRUE(stage("third"));
}

TEST_F(TrashTest, ACrashWhilePuttingBackShowsNothingBeforeTheStartAndCanBeFinished) {
  cut();
  const TempDir crashed;
  logs.before_put_back = [&] { fs::copy(disk.path(), crashed.path(), fs::copy_options::recursive); };
  put_back(150);
  logs.before_put_back = {};
  options.directories = {crashed.path()};
  open();
  logs.load(crashed / "orders-0", retention_of("-1"));
  EXPECT_EQ(logs.start("orders"), 200);
  EXPECT_EQ(put_back(150).logs.at(0).start, 150);
}

TEST_F(TrashTest, ClearsAwayWhatACrashLeftHalfMade) {
  cut();
  const std::ptrdiff_t whole = files();
  const std::string id = ask().held.at(0).note.log_id;
  for (const std::string& name : {id + ".00000000000000000500.600.1.1.cut.index", id + ".json.new",
                                  std::string(32, 'f') + ".json", std::string("nonsense")})
    std::ofstream(disk / ("topicconf-trash." + name)) << "{";
  open();
  EXPECT_EQ(files(), whole);
  EXPECT_EQ(held(), 4000);
}

TEST_F(TrashTest, HoldsADeletedTopicAndOneOfUnknownFateButNoMovedReplica) {
  logs.delete_log("orders");
  EXPECT_EQ(ask().held.at(0).entry_id(), "77");
  fate = model::TopicFate();
  logs.create(disk / "moved-0", {{1, 1min}}, {});
  logs.delete_log("moved");
  EXPECT_EQ(held(), 4000);
  fate.reset();
  logs.create(disk / "unknown-0", {{20, 1min}}, {});
  logs.delete_log("unknown");
  EXPECT_EQ(held(), 4020);
}

TEST_F(TrashTest, StagesANewLogTwiceAndLeavesAnotherTopicsFolderAlone) {
  logs.delete_log("orders");
  model::TrashOrder order{.kind = Kind::kStage, .topic = "orders", .log_id = ask().held.at(0).note.log_id};
  EXPECT_TRUE(ask({order, order}).failures.empty());
  EXPECT_EQ(fs::file_size(trash::live_stem(folder, 100) + ".log"), 1000);
  order.kind = Kind::kUnstage;
  ask({order});
  EXPECT_TRUE(fs::create_directory(folder));
  ask({order});
  order.kind = Kind::kStage;
  EXPECT_TRUE(has(ask({order}).failures.at(0).cause, "is in the way"));
}

TEST_F(TrashTest, ClearsAwayAStagedLogOnlyIfItsTopicWasNeverMade) {
  options.longest_load = 1s;
  fate->is_absent = true;
  open();
  logs.load(folder, retention_of("-1"));
  logs.delete_log("orders");
  const std::string id = ask().held.at(0).note.log_id;
  ask({{.kind = Kind::kStage, .topic = "made", .log_id = id}});
  ASSERT_TRUE(ask({{.kind = Kind::kStage, .topic = "unmade", .log_id = id}}).failures.empty());
  ASSERT_EVENTUALLY(!fs::exists(disk / "unmade-0"));
  EXPECT_TRUE(fs::exists(disk / "made-0"));
}

TEST_F(TrashTest, ADeletionKeepsWhatStandsForTheLogsSegmentsAndReplacesFragments) {
  logs.configure("orders", {{"retention.ms", "-1"}, {"cleanup.policy", "compact"}});
  // The cleaner makes one segment of the first two, but only the second was held; and it rewrites the third.
  trash.value().keep({"orders", 0}, {200, 300, 1, true});
  trash.value().keep({"orders", 0}, {300, 400, 1, true});
  trash::unlink_segment(trash::live_stem(folder, 200));
  logs.delete_log("orders");
  const model::HeldLog found = ask().held.at(0);
  EXPECT_EQ(found.first, 100);
  EXPECT_EQ(found.bytes, 3000);
  EXPECT_TRUE(found.compacted);
}

TEST_F(TrashTest, ASegmentThatWasHeldAlreadyStaysAsLongAsTheDeletedLog) {
  logs.create(disk / "timed-0", {{10, 3h}, {20, 3h}}, {});
  logs.configure("timed", retention_of("1000"));
  trash.value().keep({"timed", 0}, {100, 200, 1});
  logs.delete_log("timed");
  EXPECT_EQ(held(), 30);
}

TEST_F(TrashTest, ASegmentThatBeginsInsideAHeldOneLeavesNoGap) {
  cut(2);
  fs::rename(trash::live_stem(folder, 300) + ".log", trash::live_stem(folder, 250) + ".log");
  logs.delete_segments("orders", 2);
  EXPECT_EQ(put_back().logs.at(0).start, 100);
  EXPECT_EQ(fs::hard_link_count(trash::live_stem(folder, 200) + ".log"), 1);
  EXPECT_EQ(fs::hard_link_count(trash::live_stem(folder, 250) + ".log"), 2);
}

TEST_F(TrashTest, NotesWhereTheLogBeganAtACutThatFollowsAPurge) {
  cut(1);
  logs.configure("orders", retention_of("500"));
  EXPECT_EQ(ask().held.at(0).note.latest_floor, 0);
  logs.configure("orders", retention_of("-1"));
  cut(1);
  EXPECT_EQ(ask().held.at(0).note.latest_floor, 200);
}

TEST_F(TrashTest, EmptyingEndsTheHold) {
  cut(2);
  ask({{Kind::kEmpty, "orders"}});
  logs.delete_segments("orders", 2);
  EXPECT_EQ(files(), 0);
}

TEST_F(TrashTest, HoldsNothingOfATieredTopicOrWhenItIsOff) {
  logs.configure("orders", {{"retention.ms", "1000"}, {"remote.storage.enable", "true"}});
  logs.delete_segments("orders", 1);
  EXPECT_EQ(files(), 0);
  logs.configure("orders", retention_of("-1"));
  cut(1);
  EXPECT_EQ(held(), 1000);
  options.keep = {};
  open();
  ASSERT_EVENTUALLY(files() == 0);
}

TEST(TrashOptions, AreTimesSharesAndSizes) {
  EXPECT_EQ(must(trash::read_options({})).keep, 24h);
  EXPECT_EQ(must(trash::read_options({{"topicconf.trash.keep", " 0 "}})).keep, 0h);
  EXPECT_EQ(must(trash::read_options({{"topicconf.trash.min.free", "35 %"}})).min_free_percent, 35);
  EXPECT_EQ(must(trash::read_options({{"topicconf.trash.min.free", "2GB"}})).min_free_bytes, 2'000'000'000);
  for (const char* bad : {"20", "0%", "101%", "%", "-1GB", "lots"})
    EXPECT_FALSE(trash::read_options({{"topicconf.trash.min.free", bad}})) << bad;
  for (const char* bad : {"24", "-1h", "2y", "366d"})
    EXPECT_FALSE(trash::read_options({{"topicconf.trash.keep", bad}})) << bad;
}

}  // namespace
}  // namespace topicconf::testing
