// Each way of losing records, undone on three replicas of each release. A cluster takes long to start, so one
// serves for all of them.
#include <algorithm>
#include <filesystem>
#include <fstream>

#include <fmt/core.h>

#include "support/replicated.h"

namespace topicconf::testing {
namespace {

constexpr int kMany = 60;

class Undo : public Replicated, public ::testing::WithParamInterface<std::string> {
 protected:
  void fill(const std::string& topic, const Lines& config, const std::string& replicas = "0:1:2") {
    create(topic, config, replicas);
    produce(topic, kMany);
    expected[{topic, 0}] = read(topic);
    ASSERT_TRUE(expected.at({topic, 0}).starts_with("60 from 0,"));
    await_guards();
  }
  /// As a tool does that sends the whole config.
  void replace(const std::string& topic, const Words& config) {
    brokers.back().ask(Words{"replace", topic, "segment.bytes=2000"} + config);
  }
  Outcome restore(const std::string& topic, const Words& flags = {}) {
    return cli(Words{"restore", "--topic", topic, "--yes"} + flags);
  }
  void expect_done(const Outcome& done) {
    EXPECT_EQ(done.exit, 0) << done.out << done.err;
    EXPECT_TRUE(has(done.out, "every replica has confirmed"));
  }

  void dropped_key() {
    // The same change has Kafka remove the files within moments. With no delay, it may close one that it is
    // still flushing, which takes the disk offline.
    fill("dropped", {"retention.ms=-1"});
    replace("dropped", {"retention.ms=1000", "file.delete.delay.ms=1500"});
    await_deletion("dropped", kMany);
    produce("dropped", 10);
    await_deletion("dropped", kMany + 10);
    const auto is_deleted = [](const auto& file) { return file.path().extension() == ".deleted"; };
    for (int id = 0; id < 3; ++id)
      ASSERT_EVENTUALLY(
          std::ranges::none_of(std::filesystem::directory_iterator(span(id, "dropped").folder), is_deleted));
    EXPECT_TRUE(has(cli({"trash"}).out, "dropped"));
    EXPECT_TRUE(has(restore("dropped").err, "its config would delete offsets 0 to 69 again"));
    EXPECT_TRUE(has(cli({"rollback", "dropped", "--dry-run"}).out,
                    "partition 0: offsets 0 to 69, on broker 0, 1, 2"));
    EXPECT_EQ(span(0, "dropped").start, kMany + 10);
    expect_done(cli({"rollback", "dropped"}));
    EXPECT_TRUE((expected[{"dropped", 0}] = read("dropped")).starts_with("70 from 0,"));
    EXPECT_EQ(cli({"rollback", "dropped"}).exit, 0);
    EXPECT_TRUE(has(restore("dropped").out, "There is nothing to restore"));
  }

  void cut_by_size() {
    fill("sized", {"retention.ms=-1"});
    const Outcome cut = cli({"configs", "--alter", "--topic", "sized", "--add-config", "retention.bytes=0",
                             "--allow-data-loss", "--force"});
    EXPECT_TRUE(has(cut.err, "the trash on broker 0, broker 1, broker 2 holds what goes for 1d"));
    await_deletion("sized", kMany);
    expect_done(cli({"rollback", "sized"}));
  }

  void added_compaction() {
    fill("compacted", {"retention.ms=-1"});
    // Only the last segment is beyond the cleaner's reach.
    brokers.back().ask({"spread", "compacted", "0", "1", "0", "0"});
    const std::string all = read("compacted");
    replace("compacted", {"retention.ms=-1", "cleanup.policy=compact", "min.cleanable.dirty.ratio=0.01",
                          "segment.ms=1000"});
    for (int id = 0; id < 3; ++id) ASSERT_EVENTUALLY(broker(id).runs("compacted", "segment.ms") == "1000");
    ASSERT_EVENTUALLY(read("compacted") != all);
    const Outcome back = cli({"rollback", "compacted"});
    EXPECT_EQ(back.exit, 2);
    EXPECT_TRUE(has(back.err, "--as compacted-restored"));
    expect_done(restore("compacted", {"--as", "originals"}));
    expected.erase({"compacted", 0});
    EXPECT_EQ(restore("compacted", {"--as", "originals"}).exit, 0);
    const Span made = span(0, "originals");
    EXPECT_EQ(made.start, 0);
    EXPECT_TRUE(
        (expected[{"originals", 0}] = read("originals")).starts_with(fmt::format("{} from 0,", made.end)));
    EXPECT_GE(made.end, kMany - 15);
  }

  void lower_default() {
    fill("defaulted", {});
    brokers.back().ask({"alter", "", "log.retention.ms=1000"});
    for (int id = 0; id < 3; ++id) ASSERT_EVENTUALLY(broker(id).runs("defaulted") == "1000");
    await_deletion("defaulted", kMany);
    brokers.back().ask({"alter", "", "log.retention.ms=86400000"});
    for (int id = 0; id < 3; ++id) ASSERT_EVENTUALLY(broker(id).runs("defaulted") == "86400000");
    expect_done(restore("defaulted"));
  }

  void deleted_topic() {
    fill("deleted", {"retention.ms=-1", "max.message.bytes=1999"}, "0:1:2,1:2:0,2:0:1");
    lead(1, {"deleted"});  // So that its batches have several epochs.
    produce("deleted", 7);
    produce("deleted", 20, 1);
    for (const int partition : {0, 1, 2}) expected[{"deleted", partition}] = read("deleted", partition);
    const TopicDescription before = describe("deleted");
    delete_topic("deleted");
    EXPECT_TRUE(has(restore("deleted", {"--dry-run"}).err, "committed offsets"));
    expect_done(restore("deleted"));
    EXPECT_EQ(describe("deleted").assignment, before.assignment);
    EXPECT_EQ(describe("deleted").config.overrides, before.config.overrides);
    EXPECT_EQ(read("deleted"), expected.at({"deleted", 0}));
    produce("deleted", 3, 2);
    EXPECT_TRUE((expected[{"deleted", 2}] = read("deleted", 2)).starts_with("3 from 0,"));
  }

  void name_in_use() {
    fill("reused", {"retention.ms=-1"});
    delete_topic("reused");
    create("reused", {});
    const Outcome refused = restore("reused");
    EXPECT_EQ(refused.exit, 1);
    EXPECT_TRUE(has(refused.err, "the name is in use again"));
    expect_done(restore("reused", {"--as", "earlier"}));
    expected[{"earlier", 0}] = expected.extract({"reused", 0}).mapped();
    EXPECT_EQ(restore("reused", {"--as", "earlier"}).exit, 0);
  }

  void deleted_records() {
    fill("erased", {"retention.ms=-1"});
    brokers.back().ask({"delete-records", "erased", "7"});
    const std::string rest = read("erased");
    EXPECT_TRUE(rest.starts_with("53 from 7,"));
    replace("erased", {"retention.ms=1000"});
    await_deletion("erased", kMany);
    expect_done(cli({"rollback", "erased"}));
    EXPECT_EQ(read("erased"), rest);

    // And between the cut and Kafka's next pass, which then takes all.
    replace("erased", {"retention.ms=2000"});
    for (int id = 0; id < 3; ++id) ASSERT_EVENTUALLY(broker(id).runs("erased") == "2000");
    brokers.back().ask({"delete-records", "erased", "23"});
    await_deletion("erased", kMany);
    expect_done(cli({"rollback", "erased"}));
    const std::string last = expected[{"erased", 0}] = read("erased");
    EXPECT_TRUE(last.starts_with("37 from 23,")) << last;
    delete_topic("erased");
    expect_done(restore("erased"));
  }

  void transactions() {
    KafkaBroker& client = brokers.back();
    const auto write = [&](const std::string& id, const std::string& topic, const char* ending) {
      const std::int64_t end = span(0, topic).end;
      client.ask({"begin", id, topic, "12"});
      if (ending != nullptr) client.ask({ending, id});
      for (int one = 0; one < 3; ++one)
        ASSERT_EVENTUALLY(span(one, topic).end == end + 12 + (ending != nullptr ? 1 : 0));
    };
    for (const std::string topic : {"paid", "unpaid"}) {
      create(topic, {"retention.ms=-1"});
      write(topic + "-a", topic, "abort");
      write(topic + "-b", topic, "commit");
      ASSERT_EVENTUALLY((expected[{topic, 0}] = read(topic)).starts_with("12 from 13,"));
      write(topic + "-open", topic, nullptr);
    }
    write("unpaid-a", "unpaid", nullptr);  // An older producer, in a later transaction.
    await_guards();
    replace("paid", {"retention.ms=-1", "retention.bytes=0"});
    for (int id = 0; id < 3; ++id) ASSERT_EVENTUALLY(broker(id).runs("paid", "retention.bytes") == "0");
    await_deletion("paid", 38);
    const Outcome waiting = cli({"rollback", "paid", "--wait-timeout", "1s"});
    EXPECT_EQ(waiting.exit, 3);
    EXPECT_TRUE(has(waiting.err, "is still open"));
    EXPECT_EQ(span(0, "paid").start, 38);
    client.ask({"abort", "paid-open"});
    expect_done(restore("paid"));

    delete_topic("unpaid");
    expect_done(restore("unpaid"));
    EXPECT_EQ(read("unpaid"), expected.at({"unpaid", 0}));
    // If its transaction had stayed open, a replica that copies the log would hold this back for good.
    produce("unpaid", 1);
    reassign({{"unpaid", {{0, 1}}}});
    ASSERT_EVENTUALLY(span(2, "unpaid").folder.empty());
    reassign({{"unpaid", {{0, 1, 2}}}});
    EXPECT_TRUE((expected[{"unpaid", 0}] = read("unpaid")).starts_with("13 from 13,"));
  }

  void moved_in_between() {
    fill("moved", {"retention.ms=-1"}, "0:1");
    replace("moved", {"retention.ms=1000"});
    await_deletion("moved", kMany);
    const std::filesystem::path from = std::filesystem::path(span(0, "moved").folder).parent_path();
    const std::string other = dir / (from.filename() == "a0" ? "b0" : "a0");
    // Kafka 2.0.1 goes on writing a moved log's epochs to the old folder, and so takes that disk offline.
    if (GetParam() != "2.0.1") {
      brokers.back().ask({"move", "moved", "0", other});
      ASSERT_EVENTUALLY(span(0, "moved").folder == other + "/moved-0");
    }
    reassign({{"moved", {{0, 2}}}});
    const Outcome partly = cli({"rollback", "moved"});
    EXPECT_EQ(partly.exit, 3) << partly.err;
    EXPECT_TRUE(has(partly.err, "broker 2 is not confirmed whole: its trash lacks offsets 0 to 59"));
    EXPECT_EQ(read("moved"), expected.at({"moved", 0}));
    // As that message advises.
    reassign({{"moved", {{0}}}});
    ASSERT_EVENTUALLY(span(2, "moved").folder.empty());
    reassign({{"moved", {{0, 1, 2}}}});
    EXPECT_EQ(restore("moved").exit, 0);
    for (const TrashEntry& entry : must(admin.trash()).entries)
      EXPECT_TRUE(entry.topic != "moved" || entry.cause == TrashEntry::Cause::kCut);
  }

  /// Only one broker has the new file, and the others delete because they follow it.
  void changed_while_down() {
    fill("offline", {"retention.ms=-1"});
    fill("filed", {"retention.ms=-1"});

    broker(0).stop();
    tree.alter("offline", {{"segment.bytes", "2000"}, {"retention.ms", "1000"}});
    broker(0).settings["log.retention.bytes"] = "0";
    ASSERT_TRUE(broker(0).start()) << broker(0).log();
    await_guards();
    await_in_sync();
    lead(0, {"filed"});
    await_deletion("filed", kMany);
    await_deletion("offline", kMany);
    brokers.back().ask({"alter", "", "log.retention.ms=86400000", "log.retention.bytes=-1"});
    ASSERT_EVENTUALLY(broker(0).runs("filed", "retention.bytes") == "-1");
    expect_done(restore("filed"));
    expect_done(cli({"rollback", "offline"}));
  }

  /// After a crash, an old release starts afresh at its last high watermark, which may lie inside a held
  /// segment.
  void follower_began_afresh() {
    fill("afresh", {"retention.ms=-1"});
    replace("afresh", {"retention.ms=1000"});
    await_deletion("afresh", kMany);
    const std::filesystem::path folder = span(1, "afresh").folder;
    broker(1).stop();
    for (const std::filesystem::directory_entry& file : std::filesystem::directory_iterator(folder)) {
      if (file.path().filename() != "topicconf.json") std::filesystem::remove(file);
    }
    std::ofstream(folder / "00000000000000000035.log").flush();
    std::filesystem::remove(folder.parent_path() / "log-start-offset-checkpoint");
    EXPECT_EQ(cli({"rollback", "afresh", "--config-only"}).exit, 0);
    for (const int id : {0, 2}) ASSERT_EVENTUALLY(broker(id).runs("afresh") == "-1");
    EXPECT_EQ(restore("afresh", {"--force"}).exit, 3);
    ASSERT_TRUE(broker(1).start()) << broker(1).log();
    await_guards();
    ASSERT_EVENTUALLY(span(1, "afresh").end == kMany);
    EXPECT_EQ(span(1, "afresh").start, 35);
    expect_done(restore("afresh"));
  }

  void erased_at_once() {
    fill("secret", {"retention.ms=-1"});
    EXPECT_EQ(cli({"topics", "--delete", "--topic", "secret"}).exit, 0);
    expected.erase({"secret", 0});
    EXPECT_EQ(cli({"trash", "--topic", "secret", "--empty", "--allow-data-loss"}).exit, 0);
    EXPECT_FALSE(tree.exists("/admin/delete_topics/secret"));
    EXPECT_FALSE(has(cli({"trash"}).out, "secret"));
  }

  void expect_all_on_every_replica() {
    for (KafkaBroker& each : brokers) each.ask({"clean"});
    await_in_sync();
    Lines topics;
    for (const auto& [partition, digest] : expected) {
      if (partition.second == 0) topics.push_back(partition.first);
    }
    for (int id = 0; id < 3; ++id) {
      lead(id, topics);
      for (const auto& [partition, digest] : expected) {
        std::string found;
        EXPECT_TRUE(eventually([&, at = partition, wanted = digest] {
          return (found = read(at.first, at.second)) == wanted;
        })) << partition.first
            << " on broker " << id << ": " << found << ", not " << digest;
      }
    }
  }

  std::map<std::pair<std::string, int>, std::string> expected;
};

TEST_P(Undo, EveryCauseIsUndoneOnEveryReplica) {
  start_brokers(Lines(3, GetParam()),
                {{"log.retention.ms", "86400000"}, {"log.segment.delete.delay.ms", "1000"}});
  fetch_bytes = 700;  // So that a fetch ends inside a transaction.
  ASSERT_NO_FATAL_FAILURE(changed_while_down());
  ASSERT_NO_FATAL_FAILURE(follower_began_afresh());
  ASSERT_NO_FATAL_FAILURE(lower_default());
  ASSERT_NO_FATAL_FAILURE(dropped_key());
  ASSERT_NO_FATAL_FAILURE(cut_by_size());
  ASSERT_NO_FATAL_FAILURE(added_compaction());
  ASSERT_NO_FATAL_FAILURE(deleted_topic());
  ASSERT_NO_FATAL_FAILURE(name_in_use());
  ASSERT_NO_FATAL_FAILURE(deleted_records());
  ASSERT_NO_FATAL_FAILURE(transactions());
  ASSERT_NO_FATAL_FAILURE(moved_in_between());
  ASSERT_NO_FATAL_FAILURE(erased_at_once());
  expect_all_on_every_replica();
  for (const char* trouble : {"the trash drops", "the trash cannot", "the trash gives way",
                              "would drop what the trash", "the trash has failed", "the trash may miss"}) {
    for (KafkaBroker& each : brokers) EXPECT_FALSE(has(each.log(), trouble)) << each.log();
  }

  // The last comes back with no guard, and with trash in its directories.
  fill("left", {});
  expected.erase({"left", 0});
  delete_topic("left");
  EXPECT_GT(std::stoll(broker(2).ask({"jmx", "topicconf:type=Guard,broker=2", "TrashBytes"})), 0);
  broker(2).settings.erase("kafka.metrics.reporters");
  for (int id = 0; id < 3; ++id) {
    restart(id);
    await_in_sync();
  }
  expect_all_on_every_replica();
}

INSTANTIATE_TEST_SUITE_P(Kafka, Undo, ::testing::ValuesIn(guarded_releases()));

}  // namespace
}  // namespace topicconf::testing
