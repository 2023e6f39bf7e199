// A cut by another tool is reported until it is undone or accepted, by commands that work as they are
// printed.
#include <filesystem>

#include "base/shell.h"
#include "support/daemon.h"
#include "support/findings.h"
#include "support/replicated.h"

namespace topicconf::testing {
namespace {

class Cuts : public Replicated {
 protected:
  Cuts() {
    start_brokers({"3.9.2", "3.9.2", "3.9.2"}, with_passes_on_request({{"log.retention.ms", "604800000"}}));
    const Words tool = broker(0).java_command() + Words{"kafka.admin.ConfigCommand"};
    dir.write("kafka-configs.sh", "#!/bin/sh\n" + ShellCommand("exec").words(tool).text() + R"( "$@")");
    std::filesystem::permissions(dir / "kafka-configs.sh", std::filesystem::perms::owner_all);
  }

  /// Returns what a consumer then reads.
  std::string fill(const std::string& topic) {
    create(topic, {});
    produce(topic, 100);
    return read(topic);
  }
  [[nodiscard]] nlohmann::json open_cuts() const {
    return nlohmann::json::parse(cli({"status", "--output", "json"}).out).at("recent_cuts").at("listed");
  }
  /// Waits until one is open, whose text has `part`, and runs the command that undoes it.
  void undo(const std::string& part, int exit = 0) {
    nlohmann::json listed;
    ASSERT_EVENTUALLY((listed = open_cuts()).size() == 1 && has(listed.dump(), part)) << listed;
    const Outcome outcome = paste_command(command_in(listed[0].at("problem").at("remedy")),
                                          {"TOPICCONF_ZOOKEEPER=" + ensemble}, dir.path());
    EXPECT_EQ(outcome.exit, exit) << listed << outcome.out << outcome.err;
  }
  std::string figure(const char* name) {
    return broker(1).ask({"jmx", "topicconf:type=Guard,broker=1", name});
  }

  void undo_a_clients_cut();
  void undo_what_is_left_in_the_trash();
  void undo_a_default();
  void undo_deletions();
  void undo_compaction();
  void accept_only_what_a_rollback_undoes();
  void mend_a_short_replica();
};

void Cuts::undo_a_clients_cut() {
  Daemon service(dir, {"--zookeeper", ensemble, "--id", "console", "--audit-log", dir / "audit"});
  const std::string records = fill("orders");
  ASSERT_EVENTUALLY(service.retention() != "404");
  broker(0).ask({"alter", "orders", "retention.ms=3600000"});
  ASSERT_EVENTUALLY(has(cli({"status"}).out, "kB on broker 0, 1, 2), and nobody is known to have consented"));
  await_deletion("orders", 100);
  ASSERT_EVENTUALLY(has(cli({"status"}).out, "a trash holds records of it for another 24 hours"));
  EXPECT_TRUE(
      has(cli({"doctor"}).out, "by User:ANONYMOUS from 127.0.0.1 with client 'peer', through broker"));
  EXPECT_TRUE(has(cli({"history", "--all-agents"}).out, "[keeps less: retention.ms from 7d to 1h; "));
  ASSERT_EVENTUALLY(has(broker(1).log(),
                        "for another 24 hours, while the disk has room; to undo it, run `topicconf rollback "
                        "orders --before kafka-1:"));
  EXPECT_EQ(figure("RecentCuts"), "1");
  EXPECT_TRUE(has(service.get("/metrics").body, "topicconf_recent_cuts 1\n"));
  ASSERT_EVENTUALLY(
      has(service.get("/metrics").body, R"(topicconf_trash_bytes{broker="1"} )" + figure("TrashBytes")));
  EXPECT_TRUE(
      has(service.get("/v1/cluster/trash").body, R"("command":"topicconf rollback orders --before kafka-)"));
  EXPECT_TRUE(has(read_file(dir / "audit"),
                  R"("cut":{"before":{"retention.ms":"604800000"},"after":{"retention.ms":"3600000"})"));
  EXPECT_EQ(service.stop(), 0);

  restart(1);
  await_guards();
  await_in_sync();
  EXPECT_EQ(figure("RecentCuts"), "1");
  undo("topic orders was cut");
  EXPECT_EQ(read("orders"), records);
  ASSERT_EVENTUALLY(open_cuts().empty() && figure("RecentCuts") == "0") << open_cuts();
}

void Cuts::undo_what_is_left_in_the_trash() {
  const std::string records = fill("raised");
  broker(0).ask({"alter", "raised", "retention.ms=3600000"});
  await_deletion("raised", 100);
  broker(0).ask({"unset", "raised", "retention.ms"});
  undo("the config is back, but not the records");
  EXPECT_EQ(read("raised"), records);
  ASSERT_EVENTUALLY(open_cuts().empty()) << open_cuts();
}

void Cuts::undo_compaction() {
  fill("keyed");
  // Only the last segment is beyond the cleaner's reach.
  brokers.back().ask({"spread", "keyed", "0", "1", "0", "0"});
  const std::string records = read("keyed");
  broker(0).ask(
      {"alter", "keyed", "cleanup.policy=compact", "min.cleanable.dirty.ratio=0.01", "segment.ms=1000"});
  ASSERT_EVENTUALLY(read("keyed") != records);
  undo("topic keyed was cut", 2);
  undo("--from=cut");
  ASSERT_EVENTUALLY(open_cuts().empty()) << open_cuts();
}

void Cuts::accept_only_what_a_rollback_undoes() {
  fill("purged");
  broker(0).ask({"alter", "purged", "retention.ms=3600000"});
  await_deletion("purged", 100);
  broker(0).ask({"alter", "purged", "retention.ms=60000"});
  ASSERT_EVENTUALLY(has(cli({"status"}).out, "retention.ms from 7d to 1m"));
  await_guards();
  EXPECT_EQ(cli({"rollback", "purged", "--config-only", "--wait"}).exit, 0);
  EXPECT_EQ(open_cuts().size(), 1) << "the first cut is still in force";
  broker(0).ask({"unset", "purged", "retention.ms"});
  ASSERT_EVENTUALLY(open_cuts().empty()) << open_cuts();
}

void Cuts::undo_a_default() {
  const std::string records = read("orders");
  broker(0).ask({"alter", "", "log.retention.ms=3600000"});
  for (KafkaBroker& each : brokers) ASSERT_EVENTUALLY(each.runs("orders") == kAnHour);
  await_deletion("orders", 100);
  undo("a change to the cluster's defaults cut 2 topics");
  for (KafkaBroker& each : brokers) ASSERT_EVENTUALLY(each.runs("orders") == "604800000");
  await_guards();
  undo("the config is back, but not the records");
  EXPECT_EQ(read("orders"), records);
  ASSERT_EVENTUALLY(open_cuts().empty()) << open_cuts();
}

void Cuts::undo_deletions() {
  const std::string records = fill("gone");
  delete_topic("gone");
  undo("kB on broker 0, 1, 2");
  await_in_sync();
  EXPECT_EQ(read("gone"), records);
  ASSERT_EVENTUALLY(open_cuts().empty()) << open_cuts();

  delete_topic("gone");
  create("gone", {});
  ASSERT_EVENTUALLY(has(open_cuts().dump(), "the name is in use again"));
  broker(0).ask({"alter", "gone", "retention.ms=3600000"});
  ASSERT_EVENTUALLY(open_cuts().size() == 2) << "a cut of the new topic hides no deletion";
  ASSERT_EQ(cli({"topics", "--delete", "--topic", "gone", "--wait"}).exit, 0);
  ASSERT_EVENTUALLY(open_cuts().size() == 1 && open_cuts()[0].at("in_force") == true) << open_cuts();
  create("gone", {});
  undo("the name is in use again");
  await_in_sync();
  EXPECT_EQ(read("gone-restored"), records);
  ASSERT_EVENTUALLY(open_cuts().empty()) << open_cuts();

  delete_topic("gone-restored");
  ASSERT_EVENTUALLY(has(open_cuts().dump(), "kB on broker 0, 1, 2"));
  EXPECT_TRUE(
      has(cli({"accept", "--topic", "gone-restored"}).out, "Accepted the deletion of topic gone-restored"));
  ASSERT_EVENTUALLY(open_cuts().empty() && figure("RecentCuts") == "0");
  EXPECT_TRUE(has(cli({"trash"}).out, "gone-restored"));
}

void Cuts::mend_a_short_replica() {
  for (const char* topic : {"mended", "unmended"}) {
    fill(topic);
    ASSERT_EQ(cli({"configs", "--alter", "--topic", topic, "--add-config", "retention.ms=1h",
                   "--allow-data-loss", "--wait"})
                  .exit,
              0);
  }
  // A follower deletes only as far as it has heard that the records are committed.
  ASSERT_EVENTUALLY(broker(2).ask({"clean"}) == "true" && span(2, "mended").start == 100 &&
                    span(2, "unmended").start == 100);
  const auto short_replicas = [this] {
    return findings_in(cli({"doctor", "--output", "json"}), "short-replica");
  };
  EXPECT_TRUE(short_replicas().empty()) << "it is only the first to apply the retention";
  EXPECT_TRUE(open_cuts().empty()) << "those had consent";
  for (const char* topic : {"mended", "unmended"})
    EXPECT_EQ(cli({"rollback", topic, "--config-only", "--wait"}).exit, 0);

  const std::vector<nlohmann::json> found = short_replicas();
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].at("level"), "critical");
  EXPECT_EQ(found[0].at("cause"), "partition 0 starts at offset 100 on broker 2, but at 0 on its leader");
  EXPECT_EQ(paste_command(command_in(found[0].at("remedy")), {"TOPICCONF_ZOOKEEPER=" + ensemble}).exit, 0);
  EXPECT_EQ(short_replicas().size(), 1);
  lead(2, {"mended", "unmended"});
  ASSERT_EVENTUALLY(span(0, "unmended").start == 100);
  EXPECT_TRUE(read("mended").starts_with("100 from 0"));
}

// One test, as the brokers take longer to start than the steps do.
TEST_F(Cuts, StayInViewUntilTheyAreUndoneOrAccepted) {
  ASSERT_NO_FATAL_FAILURE(undo_a_clients_cut());
  ASSERT_NO_FATAL_FAILURE(undo_what_is_left_in_the_trash());
  ASSERT_NO_FATAL_FAILURE(undo_a_default());
  ASSERT_NO_FATAL_FAILURE(undo_deletions());
  ASSERT_NO_FATAL_FAILURE(undo_compaction());
  ASSERT_NO_FATAL_FAILURE(accept_only_what_a_rollback_undoes());
  mend_a_short_replica();
}

}  // namespace
}  // namespace topicconf::testing
