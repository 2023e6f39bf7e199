// init, get and watch, and what every subcommand shares.
#include <csignal>

#include <nlohmann/json.hpp>

#include "support/cluster_test.h"

namespace topicconf::testing {
namespace {

using nlohmann::json;

class Reading : public ClusterTest {
 protected:
  Reading() { tree.create_topic("orders", retention_of("+1000")); }
};

TEST_F(Reading, InitIsSafeToRepeat) {
  const Words init = {"init", "--zookeeper", ensemble + "/new"};
  EXPECT_TRUE(has(cli(init + Words{"--dry-run"}).out, "Would create " + chroot + "/new/config/topics\n"));
  EXPECT_TRUE(has(cli(init).out, "Created " + chroot + "/new/config/changes\n"));
  EXPECT_TRUE(
      has(cli(init + Words{"--output", "json"}).out, R"({"dry_run":false,"created":[],"counters":[],)"));
}

TEST_F(Reading, GetShowsValuesWithTheirSource) {
  const std::string file = dir.write("server.properties", "log.roll.hours=597\n");
  const Outcome all = cli({"get", "orders", "--server-properties", file, "--output", "json"});
  json topic = json::parse(all.out);
  EXPECT_EQ(topic["effective"].size(), 36U);
  EXPECT_EQ(topic["effective"]["retention.ms"], json::parse(R"({"value":"1000","source":"topic"})"));
  EXPECT_EQ(topic["effective"]["segment.ms"], json::parse(R"({"value":"2149200000","source":"file"})"));
  topic.erase("effective");
  EXPECT_EQ(
      topic,
      json::parse(
          R"({"topic":"orders","state":"ok","stale":false,"version":0,"problems":[],"overrides":{"retention.ms":"+1000"}})"));
  EXPECT_EQ(all.err, "");

  EXPECT_TRUE(has(cli({"get", "orders"}).out, "1000 (1s)"));
  const Outcome one = cli({"get", "orders", "flush.ms"});
  EXPECT_EQ(one.out, "9223372036854775807\n");
  EXPECT_TRUE(has(one.err, "built-in defaults were assumed"));
}

TEST_F(Reading, GetNeverPassesOffADefaultAsTheAnswer) {
  tree.create_topic("broken", retention_of("soon"));
  tree.put("/config/brokers/<default>", "{");
  for (const auto& [arguments, cause] : std::vector<std::pair<Words, std::string>>{
           {{"get", "broken", "retention.ms"}, "untrusted"},
           {{"get", "orders", "segment.ms"}, "defaults cannot be read"},
           {{"get", "none"}, "does not exist"},
           {{"get", "orders", "retension.ms"}, "did you mean retention.ms?"},
           {{"get", "orders", "--zookeeper", ensemble + "/typo"}, "check the address and the chroot"}}) {
    const Outcome outcome = cli(arguments);
    EXPECT_EQ(outcome.exit, 1) << cause;
    EXPECT_EQ(outcome.out, "");
    EXPECT_TRUE(has(outcome.err, cause));
  }
}

TEST_F(Reading, BadFlagsAndFilesAreNamed) {
  const std::string file = dir.write("server.properties", "# note\nlog.segment.bytes=1G\n");
  for (const auto& [arguments, cause] : std::vector<std::pair<Words, std::string>>{
           {{"get", "orders", "--zookeeper", "host:port"}, "--zookeeper: 'host:port'"},
           {{"get", "orders", "--server-properties", file}, file + ":2: log.segment.bytes"},
           {{"get", "orders", "--timeout", "5"}, "--timeout: '5' is not a time"},
           {{"get", "orders", "--output", "yaml"}, "--output"},
           {{"get", "orders", "--zoo", "x"}, "did you mean --zookeeper?"},
           {{"get"}, "a topic must be named"},
           {{"--zookeeper", ensemble, "get"}, "a command must come first"}}) {
    const Outcome outcome = cli(arguments);
    EXPECT_EQ(outcome.exit, 1) << cause;
    EXPECT_TRUE(has(outcome.err, cause));
  }
  EXPECT_TRUE(has(run({program("topicconf"), "init"}).err, "TOPICCONF_ZOOKEEPER"));
}

TEST_F(Reading, AnUnreachableZooKeeperIsNamedAndNothingElseIsPrinted) {
  for (const Proxy::Mode mode : {Proxy::Mode::kCut, Proxy::Mode::kSilent}) {
    proxy.set(mode);
    for (const Words& command : {Words{"get", "orders"}, Words{"init"}}) {
      const Outcome outcome = cli(command + Words{"--zookeeper", proxied, "--timeout", "300ms"});
      EXPECT_EQ(outcome.exit, 1);
      EXPECT_TRUE(has(outcome.err, proxy.address()));
      EXPECT_EQ(lines_of(outcome.err).size(), 1U);
    }
  }
}

TEST_F(Reading, EveryCommandHasHelpWithAnExample) {
  const Lines usage = lines_of(cli({"--help"}).out);
  std::size_t commands = 0;
  for (auto line = usage.begin(); line != std::ranges::find(usage, "Examples:"); ++line) {
    if (!line->starts_with("  ")) continue;
    ++commands;
    const std::string name = line->substr(2, line->find(' ', 2) - 2);
    const Outcome help = cli({name, "--help"});
    EXPECT_EQ(help.exit, 0);
    EXPECT_TRUE(has(help.out, "Examples:\n  topicconf " + name));
    EXPECT_TRUE(has(help.out, "--output"));
  }
  EXPECT_GE(commands, 5U);
}

TEST_F(Reading, WatchPrintsOneLineForEachEventAndWritesNothing) {
  tree.add_entry("orders");
  Process watch({program("topicconf"), "watch", "--zookeeper", proxied, "--output", "json", "--topic",
                 "orders", "--topic", "new"});
  auto event = [&, count = std::size_t{0}]() mutable {
    ++count;
    return eventually([&] { return std::cmp_greater_equal(std::ranges::count(watch.out(), '\n'), count); })
               ? json::parse(lines_of(watch.out()).at(count - 1))
               : json();
  };
  EXPECT_EQ(event()["event"], "ready");
  tree.create_topic("ignored");
  tree.alter("orders", retention_of("2"));
  const json changed = event();
  EXPECT_EQ(changed["event"], "changed");
  EXPECT_EQ(changed["overrides"], json(retention_of("2")));
  EXPECT_EQ(changed["changes"], json::parse(R"([{"key":"retention.ms","old":"1000","new":"2"}])"));
  tree.create_topic("new");
  EXPECT_EQ(event()["event"], "created");
  tree.alter("orders", retention_of("x"));
  EXPECT_EQ(event()["event"], "invalid");
  tree.delete_topic("orders");
  EXPECT_EQ(event()["event"], "deleted");

  watch.signal(SIGINT);
  EXPECT_EQ(watch.wait(), 0);
  EXPECT_EQ(proxy.count(Proxy::kCreate) + proxy.count(Proxy::kGetChildren, chroot + "/config/changes"), 0);
}

TEST_F(Reading, TheExampleBrokerDeletesNothingOnAnUntrustedOrStaleConfig) {
  tree.create_topic("broken", retention_of("soon"));
  Process broker({program("example-broker"), proxied});
  ASSERT_EVENTUALLY(has(broker.out(), "broken: deleting nothing: the config is untrusted") &&
                    has(broker.out(), "orders: deleted"));
  tree.alter("orders", {{"max.message.bytes", "2000"}, {"example.record.bytes", "3000"}});
  ASSERT_EVENTUALLY(has(broker.out(), "orders: rejecting records"));
  proxy.set(Proxy::Mode::kCut);
  ASSERT_EVENTUALLY(has(broker.out(), "orders: deleting nothing: the config is stale"));
  broker.signal(SIGTERM);
  EXPECT_EQ(broker.wait(), 0);
}

}  // namespace
}  // namespace topicconf::testing
