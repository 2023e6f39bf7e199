// What Kafka's tools and Strimzi accept, we accept with the same meaning, or refuse with the real cause.
#include <topicconf/ensemble.h>

#include "governance/command_test.h"
#include "support/daemon.h"

namespace topicconf::testing {
namespace {

class OrdinaryInput : public CommandTest {
 protected:
  OrdinaryInput() { tree.create_topic("orders"); }

  [[nodiscard]] Words with(const std::string& lines) const {
    return {"--server-properties", dir.write("server.properties", lines)};
  }
  [[nodiscard]] Words plan(const std::string& yaml) const {
    return {"plan", "-f", dir.write("topics.yaml", yaml)};
  }
  static std::string strimzi(const std::string& spec, const std::string& version = "v1beta2") {
    return "apiVersion: kafka.strimzi.io/" + version + "\nkind: KafkaTopic\nmetadata: {name: t}\nspec: {" +
           spec + "}\n";
  }

  const Words get = {"get", "orders", "retention.ms"};
};

TEST_F(OrdinaryInput, AStrimziTopicTakesTheBrokersCounts) {
  EXPECT_TRUE(
      has(expect(2, plan(strimzi("partitions: 3", "v1alpha1")) + with("default.replication.factor=2")),
          "3 partitions of 2 replicas"));
  EXPECT_TRUE(has(expect(2, plan(strimzi("")) + with("num.partitions=4")), "4 partitions of 1 replica"));
  EXPECT_TRUE(has(expect(1, plan(strimzi("partitions: 3"))), "default.replication.factor are not known"));
  expect(1, plan(strimzi("partitions: 3")) + with("default.replication.factor=3 # three"));
}

TEST_F(OrdinaryInput, ARepeatedKeyMattersOnlyInATopic) {
  const std::string topic = strimzi("partitions: 1, replicas: 1");
  EXPECT_TRUE(
      has(expect(2, plan("kind: Kafka\nspec: {replicas: 1, replicas: 3}\n---\n" + topic)), "1 to create"));
  EXPECT_TRUE(has(expect(1, plan(strimzi("replicas: 1, replicas: 3"))), "given twice"));
  EXPECT_TRUE(has(expect(1, plan("kind: Kafka\n" + topic)), "given twice"));
}

TEST_F(OrdinaryInput, ALeadingZeroIsAmbiguousInKubernetes) {
  for (const char* spec :
       {"partitions: 010, replicas: 1", "partitions: 1, replicas: 1, config: {retention.ms: 010}"})
    EXPECT_TRUE(has(expect(1, plan(strimzi(spec))), "octal"));
  EXPECT_TRUE(has(expect(2, plan(strimzi("partitions: 1, replicas: 1, config: {retention.ms: '010'}"))),
                  "retention.ms=10"));
}

TEST_F(OrdinaryInput, EveryFaultOfTheFilesIsToldInOneRun) {
  const std::string said = expect(
      1, plan("topics:\n  a:\n    partitions: 0\n    replicas: 3\n    config:\n      retention.ms: soon\n"
              "      segment.byte: 1\n  b c: {}\n") +
             Words{"-f", dir.write("broken.yaml", "topics: [")});
  for (const char* place : {"topics.yaml:3", "topics.yaml:4", "topics.yaml:6", "topics.yaml:7",
                            "topics.yaml:8", "broken.yaml", "6 faults"})
    EXPECT_TRUE(has(said, place));
  const std::string unknown = expect(1, plan("topics: {orders: {config: {retention.m: 1, segment.m: 1}}}"));
  EXPECT_TRUE(has(unknown, "'retention.m'"));
  EXPECT_TRUE(has(unknown, "'segment.m'"));
}

TEST_F(OrdinaryInput, ATemplateOrACommentIsNamedAsTheCause) {
  for (const std::string& chart :
       {"{{- range .Values.topics }}\n" + strimzi("") + "{{- end }}\n",
        strimzi("partitions: {{ .Values.n }}"), strimzi("topicName: '{{ .Values.name }}'")})
    EXPECT_TRUE(has(expect(1, plan(chart)), "template that has not been rendered"));
  EXPECT_TRUE(
      has(expect(1, get + with("log.retention.hours=72 # three days")),
          "server.properties:1: log.retention.hours: '72 # three days' is not a valid value, as a comment"));
  EXPECT_TRUE(has(expect(1, get + with("broker.id={{ id }}")), "this is a template"));
}

TEST_F(OrdinaryInput, ConfigProvidersAreResolvedAsKafkaResolvesThem) {
  const std::string providers =
      "config.providers=file, dir,env,vault\nconfig.providers.vault.class=com.example.Vault\n"
      "config.providers.file.class=org.apache.kafka.common.config.provider.FileConfigProvider\n"
      "config.providers.dir.class=org.apache.kafka.common.config.provider.DirectoryConfigProvider\n"
      "config.providers.env.class=org.apache.kafka.common.config.provider.EnvVarConfigProvider\n"
      "ssl.key.password=${vault:never:asked}\nlog.retention.hours=";
  EXPECT_EQ(expect(0, get + with(providers + "${file:" + dir.write("extra", "hours=2") + ":hours}")),
            "7200000\n");
  static_cast<void>(dir.write("hours", "3\n"));
  EXPECT_EQ(expect(0, get + with(providers + "${dir:" + dir.path() + ":hours}")), "10800000\n");
  EXPECT_EQ(run(Words{program("topicconf")} + get + with(providers + "1${env:H}"),
                {"TOPICCONF_ZOOKEEPER=" + ensemble, "H=0"})
                .out,
            "36000000\n");

  EXPECT_FALSE(has(
      expect(1, get + with(providers + "${file:" + dir.write("secrets", "hours=hush") + ":hours}")), "hush"));
  const Words unknown = with(providers + "${vault:kafka:hours}");
  EXPECT_TRUE(
      has(expect(1, get + unknown),
          "log.retention.hours is unknown: only Kafka can ask the config provider 'com.example.Vault'"));
  EXPECT_TRUE(has(expect(0, Words{"configs", "--alter", "--topic", "orders", "--add-config",
                                  "retention.ms=30d", "--allow-data-loss"} +
                                unknown),
                  "may delete data"));
}

TEST_F(OrdinaryInput, AFlagWinsOverABadLine) {
  EXPECT_TRUE(has(expect(0, get + with("zookeeper.connect=http://zk\nlog.retention.hours=1")), "3600000\n"));
  const Words bad =
      with("zookeeper.connect=" + ensemble + "\nbroker.id=ID\nzookeeper.session.timeout.ms=long");
  const Daemon daemon(dir, bad + Words{"--broker-id", "1", "--session-timeout", "9s"});
  ASSERT_EVENTUALLY(daemon.ready()) << daemon.err();
  EXPECT_TRUE(daemon.logs("it is overridden here"));
  expect(1, get + bad);
}

TEST_F(OrdinaryInput, KafkasOwnSpellingsAreAccepted) {
  EXPECT_EQ(expect(0, {"topics", "-zookeeper", server.address() + "," + chroot, "-list", "-topic=orders"}),
            "orders\n");
  expect(0, {"configs", "-alter", "-topic", "orders", "-add-config", "segment.ms=1d", "-reason", "-list"});
  EXPECT_TRUE(has(last_entry(), R"("reason":"-list")"));
}

TEST_F(OrdinaryInput, WhatKafkaSilentlyMisreadsIsWarnedOf) {
  for (const Words& command : {get, Words{"lint"}})
    EXPECT_TRUE(
        has(expect(0, command + with("retention.ms=60000")), "the broker's setting is log.retention.ms"));
  tree.put_config("orders", {{"leader.replication.throttled.replicas", "0:0, 1:2"}});
  EXPECT_TRUE(has(expect(1, {"configs", "--alter", "--topic", "orders", "--add-config", "segment.ms=1d"}),
                  "a broker cannot parse"));
}

TEST_F(OrdinaryInput, AnExportQuotesWhatOtherReadersWouldType) {
  tree.create_topic("true", {{"acme.flag", "yes"}, {"acme.pair", "1:2"}});
  tree.create_topic("010");
  const std::string exported = cli({"export"}).out;
  for (const char* quoted : {"\"true\":", "\"010\":", "acme.flag: \"yes\"", "acme.pair: \"1:2\""})
    EXPECT_TRUE(has(exported, quoted));
  EXPECT_TRUE(has(cli({"export", "--format", "strimzi"}).out, "name: \"true\""));
  expect(0, plan(exported));
}

TEST_F(OrdinaryInput, ASettingThatAMarkHidesFromTheBrokerDoesNotCount) {
  const std::string said = expect(0, get + with("\xEF\xBB\xBFlog.retention.hours=1\nbroker.id=0"));
  EXPECT_TRUE(said.starts_with("604800000\n")) << said;
  EXPECT_TRUE(has(said, "server.properties:1: a byte-order mark hides 'log.retention.hours'"));
}

TEST_F(OrdinaryInput, AnIpv6AddressNeedsNoBrackets) {
  EXPECT_EQ(must(Ensemble::parse("::1:2181,fe80::1%eth0:2182/kafka")).to_string(),
            "[::1]:2181,[fe80::1%eth0]:2182/kafka");
  EXPECT_TRUE(fails(Ensemble::parse("::1"), ErrorCode::kInvalidArgument, "in brackets"));
}

TEST_F(OrdinaryInput, ACountIsPointedToItsFlag) {
  const Words alter = {"configs", "--alter", "--topic", "orders", "--add-config"};
  EXPECT_TRUE(has(expect(1, alter + Words{"num.partitions=3"}), "--partitions"));
  EXPECT_TRUE(has(expect(1, alter + Words{"replication.factor=3"}), "--replication-factor"));
}

TEST_F(OrdinaryInput, SecondsAreShownForWhatTheyAreAndAskedAbout) {
  const auto agent = beside(0);
  const Words alter = {"configs",           "--alter", "--topic",     "orders",
                       "--allow-data-loss", "--wait",  "--add-config"};
  EXPECT_TRUE(has(expect(0, alter + Words{"retention.ms=2592000"}),
                  "is 43m12s, as it counts milliseconds; did you mean 30d?"));
  for (const char* meant : {"retention.ms=3600000", "retention.ms=86400000", "retention.ms=18s"})
    EXPECT_FALSE(has(expect(0, alter + Words{meant}), "did you mean"));
  EXPECT_TRUE(has(expect(0, {"history"}), "retention.ms 43m12s → 1h"));
  const std::string said =
      expect(2, plan(strimzi("partitions: 1, replicas: 1, config: {retention.ms: 604800}")));
  EXPECT_TRUE(has(said, "retention.ms=604800 (10m4.8s)") && has(said, "did you mean 7d?")) << said;
}

TEST_F(OrdinaryInput, TheServicesFileReadsAsSuchFilesAreWritten) {
  const std::string file =
      dir.write("conf", "[the service]\n; was on D:\\\nzookeeper = \"" + ensemble +
                            "\" # all\nstate_dir = " + dir / "state" + "  # big disk E:\\\nexport-dir: '" +
                            dir / "out #1" + "'\nlisten =\nrestore-invalid = No\n--id=one\n");
  const Daemon service(dir, {"--config", file});
  ASSERT_EVENTUALLY(std::filesystem::exists(dir / "state/cache.db") &&
                    std::filesystem::exists(dir / "out #1/orders.properties"))
      << service.err();
  ASSERT_EVENTUALLY(tree.exists("/topicconf/agents/one"));
}

TEST_F(OrdinaryInput, AFaultInTheServicesFileNamesItsLine) {
  for (const auto& [line, cause] :
       Settings{{"stat-dir = /x", "stat-dir: there is no such setting; did you mean state-dir?"},
                {"state-dir = {{ data }}/state", "state-dir: this is a template"},
                {"state-dir = \"/x", "state-dir: its quotes"},
                {"state-dir = <no value>", "state-dir: this is a template"},
                {"gc-interval = 0", "gc-interval must be more than 0"},
                {"id = a b", "id may hold only"},
                {"on-change = /absent", "on-change: /absent is not an executable"},
                {"jaas-file = /absent", "jaas-file: "},
                {"server-properties = /absent", "server-properties: "}}) {
    const Outcome outcome =
        run({program("topicconfd"), "--config", dir.write("conf", "zookeeper = " + ensemble + "\n" + line)});
    EXPECT_EQ(outcome.exit, 1);
    EXPECT_TRUE(has(outcome.err, "conf:2: " + cause));
  }
}

TEST_F(OrdinaryInput, AClusterThatNoFileNamesIsAnError) {
  EXPECT_TRUE(has(expect(1, plan("topics: {orders: {}}") + Words{"--cluster", "staging"}), "they name none"));
}

}  // namespace
}  // namespace topicconf::testing
