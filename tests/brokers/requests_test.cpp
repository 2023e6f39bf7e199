// What a broker with only the guard refuses, what it lets through, and whom the history names.
#include <nlohmann/json.hpp>

#include "support/site.h"

namespace topicconf::testing {
namespace {

using nlohmann::json;

constexpr const char* kRefused = "PolicyViolationException";
constexpr const char* kOurs = "topicconf refuses this";

class Requests : public ::testing::TestWithParam<std::string> {
 protected:
  Requests() {
    broker.settings.insert(
        {{"offsets.topic.num.partitions", "1"}, {"offsets.topic.replication.factor", "1"}});
    site.start();
  }

  /// Gives the client's error, once the topic is seen to be as it was.
  std::string refusal(const Words& request) {
    const std::string before = site.tree.dump("/config/topics") + site.tree.dump("/config/brokers");
    std::string error = broker.refusal(request);
    EXPECT_TRUE(has(error, kRefused)) << request[0] << " " << request[1];
    EXPECT_EQ(site.tree.dump("/config/topics") + site.tree.dump("/config/brokers"), before);
    EXPECT_FALSE(site.tree.exists("/admin/delete_topics/" + request[1]) && !request[1].empty());
    return error;
  }
  /// Before 2.8 the response has no message, so it is only in the broker's log.
  std::string deletion_refusal(const std::string& topic) {
    const std::string error = refusal({"delete", topic});
    return GetParam() >= "2.8" ? error : lines_with(broker.log(), kOurs).back();
  }
  static Lines lines_with(const std::string& text, const std::string& part) {
    Lines lines = lines_of(text);
    std::erase_if(lines, [&](const std::string& line) { return !has(line, part); });
    return lines;
  }
  void run_its_command(const std::string& message) {
    const std::size_t start = message.find('`') + 1;
    const Outcome done =
        run({"bash", "-c", program("") + message.substr(start, message.find('`', start) - start)},
            {"TOPICCONF_ZOOKEEPER=" + site.ensemble});
    EXPECT_EQ(done.exit, 0) << message << "\n" << done.err;
  }
  void set_policy(const std::string& yaml) {
    const Outcome stored =
        site.cli({"policy", "set", dir.write("policy.yaml", yaml), "--author", "bo", "--reason", "audit"});
    ASSERT_EQ(stored.exit, 0) << stored.err;
    EXPECT_FALSE(has(stored.err, "may still cut"));
    const std::size_t wanted = ++policies_;
    ASSERT_EVENTUALLY(history({"--author", "bo"}).size() == wanted);
  }
  json history(const Words& filters) {
    json entries = json::parse(site.cli(Words{"history", "--output", "json"} + filters).out)["history"];
    return entries;
  }
  [[nodiscard]] bool has_steps() const { return GetParam() >= "2.3"; }

  void state_topics() {
    broker.create("_schemas", {{"cleanup.policy", "compact"}});
    broker.create("ledger", retention_of(kForEver));
    broker.ask({"offset", "ledger", "0"});
    for (const char* topic : {"_schemas", "__consumer_offsets"}) {
      EXPECT_TRUE(has(refusal({"alter", topic, "cleanup.policy=delete"}), "is protected, as it holds"));
      EXPECT_TRUE(
          has(refusal({"replace", topic, "segment.ms=86400000"}), "leaves out cleanup.policy=compact"));
      refusal({"validate", topic, "cleanup.policy=compact,delete"});
      EXPECT_TRUE(has(deletion_refusal(topic), "no client may delete it"));
      if (!has_steps()) continue;
      refusal({"unset", topic, "cleanup.policy"});
      refusal({"step", topic, "APPEND", "cleanup.policy", "delete"});
    }
    run_its_command(refusal({"alter", "_schemas", "cleanup.policy=compact,delete"}));
    site.catch_up();
    EXPECT_EQ(broker.refusal({"alter", "_schemas", "cleanup.policy=compact"}), "") << "towards what it needs";
    run_its_command(deletion_refusal("_schemas"));
    ASSERT_EVENTUALLY(!site.tree.exists("/config/topics/_schemas"));
  }

  void dropped_keys() {
    const std::string error = refusal({"replace", "ledger", "segment.ms=86400000"});
    EXPECT_TRUE(has(error, "leaves out retention.ms=-1") && has(error, "name retention.ms=3600000")) << error;
    refusal({"validate", "ledger"});
    broker.ask({"replace", "ledger", "segment.ms=86400000", "retention.ms=-1"});
    broker.ask({"replace", "ledger", "retention.ms=3600000"});
    broker.ask({"replace", "ledger"});  // That now costs nothing.

    broker.ask({"replace", "", "log.retention.ms=-1"});
    ASSERT_EVENTUALLY(has(history({}).dump(), "cluster-defaults"));
    EXPECT_TRUE(has(refusal({"replace", "", "log.roll.ms=86400000"}),
                    "first set log.retention.ms=3600000, and then remove it"));
    broker.ask({"replace", "", "log.retention.ms=7200000"});
    site.catch_up();
  }

  void who_asked() {
    broker.create("brief", {});
    site.catch_up();
    broker.ask({"alter", "brief", "segment.ms=86400000"});
    broker.ask({"alter", "brief", "retention.ms=60000"});
    broker.ask({"delete", "brief"});
    ASSERT_EVENTUALLY(history({"--topic", "brief"}).size() == 4);
    json asker = {{"broker_id", 1}};
    if (GetParam() >= "3.6")
      asker.update({{"principal", "User:ANONYMOUS"}, {"client_id", "peer"}, {"address", "127.0.0.1"}});
    const json cuts = history({"--topic", "brief", "--keeps-less"});
    ASSERT_EQ(cuts.size(), 2U) << cuts;
    EXPECT_EQ(cuts[0]["event"], "deleted");
    EXPECT_EQ(cuts[1]["after"]["retention.ms"], "60000");
    const json defaults = history({"--keeps-less"})[2];
    EXPECT_EQ(defaults["subject"], "cluster-defaults");
    for (const json& entry : {cuts[0], cuts[1], defaults}) {
      EXPECT_EQ(entry.value("requester", json()), asker) << entry;
      EXPECT_FALSE(entry.contains("author"));
    }
    EXPECT_EQ(history({"--topic", "brief", "--author", "ANONYMOUS"}).size(), GetParam() >= "3.6" ? 3U : 0U);
    EXPECT_TRUE(has(site.cli({"history", "--topic", "brief"}).out, "broker 1"));
    EXPECT_EQ(json::parse(site.cli({"restore", "--list", "--output", "json"}).out)["topics"][0]["requester"],
              asker);
  }

  /// A number alone may be another change in another guard's history.
  void an_undo_by_id() {
    for (const char* size : {"2000", "3000", "4000"}) {
      broker.ask({"alter", "ledger", std::string("max.message.bytes=") + size});
      site.catch_up();
    }
    const std::string number = history({"--topic", "ledger"})[2]["id"].dump();
    EXPECT_TRUE(has(site.cli({"history", "--topic", "ledger"}).out, "kafka-1:" + number));
    const Outcome bare = site.cli({"rollback", "ledger", "--to", number});
    EXPECT_EQ(bare.exit, 1);
    EXPECT_TRUE(has(site.config("ledger"), "4000")) << bare.err;
    EXPECT_EQ(site.cli({"rollback", "ledger", "--to", "kafka-1:" + number}).exit, 0);
    EXPECT_TRUE(has(site.config("ledger"), R"("max.message.bytes":"2000")"));
  }

  /// Each as that program sends it.
  void other_programs() {
    // Connect makes its topics, and Streams its own, which its reset tool purges and deletes.
    broker.create("connect-offsets", {{"cleanup.policy", "compact"}});
    broker.create("app-dbhistory-changelog", {{"cleanup.policy", "compact"}});
    broker.create("app-join-repartition", {{"cleanup.policy", "delete"}, {"retention.ms", "-1"}});
    broker.produce("app-join-repartition", 3);
    broker.ask({"delete-records", "app-join-repartition", "2"});
    for (const char* topic : {"app-dbhistory-changelog", "app-join-repartition"})
      broker.ask({"delete", topic});
    // MirrorMaker sends all of the source's overrides, again and again, and widens the topic.
    broker.create("east.orders", retention_of("172800000"));
    for (const char* retention : {"172800000", "86400000"})
      broker.ask(
          {"replace", "east.orders", std::string("retention.ms=") + retention, "max.message.bytes=2000"});
    broker.ask({"widen", "east.orders", "2"});
    // Cruise Control and kafka-reassign-partitions.sh throttle any topic.
    const std::string throttle = "leader.replication.throttled.replicas";
    for (const char* topic : {"connect-offsets", "__consumer_offsets"}) {
      broker.ask({"alter", topic, throttle + "=0:1"});
      if (has_steps()) broker.ask({"step", topic, "APPEND", throttle, "0:2"});
      broker.ask(has_steps() ? Words{"unset", topic, throttle}
                             : Words{"replace", topic, "cleanup.policy=compact"});
    }
    broker.ask({"replace", "#1", "leader.replication.throttled.rate=1000000"});
    broker.ask({"replace", "#1"});
    // In an outage, no state topic stands in the way of this.
    broker.ask({"replace", "", "log.retention.ms=7200000", "unclean.leader.election.enable=true"});
  }

  void a_policy() {
    set_policy("version: 2\nprotect: [ledger]\nrules: {retention: {severity: error, limit: 1d}}");
    EXPECT_EQ(history({"--author", "bo"})[0]["reason"], "audit");
    EXPECT_TRUE(has(refusal({"alter", "ledger", "retention.ms=60000"}), "protected by the policy"));
    EXPECT_TRUE(has(deletion_refusal("ledger"), "--override-policy"));
    const Words lower = {"replace", "", "log.retention.ms=60000"};
    EXPECT_TRUE(has(refusal(lower), "first set retention.ms=7200000 on that topic"));
    broker.ask({"alter", "ledger", "retention.ms=7200000"});
    site.catch_up();
    broker.ask(lower);
    broker.ask({"alter", "east.orders", "retention.ms=-1"});  // The rules on sizes are the plug-in's.

    set_policy("version: 2\nrules: {data-loss: {severity: error, exempt: [ledger]}}");
    run_its_command(refusal({"alter", "east.orders", "retention.ms=86400000"}));
    broker.ask({"replace", "ledger"});
    broker.ask({"delete", "east.orders"});
  }

  Site site{GetParam(), guard_settings()};
  KafkaBroker& broker = site.broker;
  TempDir dir;

 private:
  std::size_t policies_ = 0;
};

TEST_P(Requests, TheGuardAloneRefusesAccidentsAndNamesWhoAsked) {
  ASSERT_NO_FATAL_FAILURE(state_topics());
  ASSERT_NO_FATAL_FAILURE(dropped_keys());
  ASSERT_NO_FATAL_FAILURE(who_asked());
  ASSERT_NO_FATAL_FAILURE(an_undo_by_id());
  ASSERT_NO_FATAL_FAILURE(other_programs());
  ASSERT_NO_FATAL_FAILURE(a_policy());
}

INSTANTIATE_TEST_SUITE_P(Kafka, Requests, ::testing::ValuesIn(guarded_releases()));

TEST(Tools, KafkasOwnWorkAsBefore) {
  Site site("3.9.2", guard_settings());
  // With this, Kafka hides a removal from an alter policy.
  site.broker.settings.insert({{"alter.config.policy.kraft.compatibility.enable", "true"},
                               {"offsets.topic.num.partitions", "1"},
                               {"offsets.topic.replication.factor", "1"}});
  site.start();
  site.broker.create("_schemas", {{"cleanup.policy", "compact"}});
  site.broker.create("app-store-changelog", {{"cleanup.policy", "compact"}});
  site.broker.create("orders", retention_of(kForEver));
  const auto tool = [&](const std::string& name, const Words& arguments) {
    return site.broker.tool(Words{name, "--bootstrap-server", site.broker.address()} + arguments);
  };
  const auto unset = [&](const std::string& topic, const std::string& key) {
    return tool("kafka.admin.ConfigCommand", {"--alter", "--topic", topic, "--delete-config", key});
  };
  EXPECT_EQ(unset("orders", "retention.ms").exit, 0);
  EXPECT_TRUE(has(unset("_schemas", "cleanup.policy").err, kOurs));
  site.broker.ask({"alter", "", "log.retention.ms=-1"});
  const Words remove_default = {"--alter",          "--entity-type",   "brokers",
                                "--entity-default", "--delete-config", "log.retention.ms"};
  EXPECT_TRUE(has(tool("kafka.admin.ConfigCommand", remove_default).err, "and then remove it"));
  site.broker.ask({"alter", "", std::string("log.retention.ms=") + kAnHour});
  EXPECT_EQ(tool("kafka.admin.ConfigCommand", remove_default).exit, 0);
  const Outcome deleted =
      tool("org.apache.kafka.tools.TopicCommand", {"--delete", "--topic", "_schemas|orders"});
  EXPECT_TRUE(has(deleted.out, kOurs));
  EXPECT_EQ(tool("org.apache.kafka.tools.StreamsResetter", {"--application-id", "app"}).exit, 0);
  ASSERT_EVENTUALLY(site.tree.children("/brokers/topics") == (Lines{"__consumer_offsets", "_schemas"}));
}

}  // namespace
}  // namespace topicconf::testing
