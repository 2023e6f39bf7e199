// What keeps data from being cut by accident: `protect`, `data-loss`, scoped rules and reviewed plans.
#include "governance/command_test.h"

namespace topicconf::testing {
namespace {

class Protection : public CommandTest {
 protected:
  Protection() {
    for (const char* topic : {"orders", "ledger-eu"}) tree.create_topic(topic, retention_of("2592000000"));
  }

  /// So that the brokers' defaults are known.
  Words with_defaults(const Words& arguments) const {
    return arguments +
           Words{"--server-properties", dir.write("server.properties", "zookeeper.connect=" + ensemble)};
  }
  Words altering(const std::string& topic, const Words& flags) const {
    return with_defaults(Words{"configs", "--alter", "--topic", topic} + flags);
  }
  Words planning(const std::string& verb, const std::string& yaml, const Words& flags = {}) const {
    return with_defaults(Words{verb, "-f", dir.write("topics.yaml", yaml)} + flags);
  }
};

TEST_F(Protection, AProtectedTopicCannotBeMadeToKeepLessByAnyWriter) {
  set_policy("protect: ['ledger-.*']");
  for (const Words& command :
       {altering("ledger-eu", {"--add-config", "retention.ms=29d", "--allow-data-loss", "--force"}),
        altering("ledger-eu", {"--add-config", "retention.bytes=1TB"}),
        altering("ledger-eu", {"--delete-config", "retention.ms"}), altering("ledger-eu", {"--replace"}),
        altering("ledger-eu", {"--add-config", "cleanup.policy=compact"}),
        Words{"topics", "--alter", "--topic", "ledger-eu", "--config", "retention.ms=1"},
        Words{"topics", "--delete", "--topic", "ledger.*"},
        planning("apply", "topics: {ledger-eu: }", {"--prune-keys", "--yes"})})
    EXPECT_TRUE(has(expect_no_write(1, command), "topic ledger-eu: it is protected"));

  expect(0, altering("orders", {"--add-config", "retention.ms=1h", "--allow-data-loss"}));
  const auto agent = beside(0);
  expect(0, altering("ledger-eu", {"--add-config", "retention.ms=60d,segment.ms=1h", "--wait"}));
  EXPECT_TRUE(has(expect(1, {"rollback", "ledger-eu", "--agent", agent->socket()}), "it is protected"));
  expect(0, altering("ledger-eu", {"--add-config", "retention.ms=1d", "--override-policy", "court order"}));
  EXPECT_TRUE(has(last_entry(), "policy overridden: court order"));
  EXPECT_TRUE(agent->logs("applied to the protected topic ledger-eu: retention.ms falls"));
}

TEST_F(Protection, WhatMayDeleteCountsAndSoDoesARepair) {
  tree.put_config("ledger-eu", retention_of("86400000"));
  set_policy("protect: [ledger-eu]");
  const Words removal = {"configs",         "--alter",      "--topic",  "ledger-eu",
                         "--delete-config", "retention.ms", "--dry-run"};
  EXPECT_TRUE(has(expect(1, removal), "may delete data"));
  expect(0, with_defaults(removal));

  tree.put("/config/topics/ledger-eu", "retention.ms=1000\n");
  EXPECT_TRUE(has(cli(with_defaults({"doctor", "--repair", "--yes", "--backup", dir / "backup"})).out,
                  "it is protected"));
  EXPECT_EQ(tree.get("/config/topics/ledger-eu"), "retention.ms=1000\n");
}

TEST_F(Protection, ARepairKeepsAsMuchAsTheLastGoodConfigOrIsHeldBack) {
  set_policy("protect: [ledger-eu]\nrules: {data-loss: {severity: error}}");
  const std::string unquoted = R"({"version":1,"config":{"retention.ms":1000}})";
  const auto repair = [&](const std::string& backup, const Words& flags) {
    return cli(with_defaults(Words{"doctor", "--repair", "--yes", "--backup", dir / backup} + flags)).out;
  };
  const auto agent = beside(0, "", {"--restore-invalid=false"});
  for (const std::string topic : {"orders", "ledger-eu"}) tree.put("/config/topics/" + topic, unquoted);
  EXPECT_TRUE(has(repair("first", {}), "which needs consent"));
  EXPECT_EQ(tree.get("/config/topics/orders"), unquoted);
  EXPECT_TRUE(has(repair("second", {"--allow-data-loss"}), "it is protected"));
  EXPECT_EQ(stored(), retention_of("1000"));
  EXPECT_EQ(tree.get("/config/topics/ledger-eu"), unquoted);
  repair("third", {"--agent", agent->socket()});
  EXPECT_EQ(stored("ledger-eu"), retention_of("2592000000"));
}

TEST_F(Protection, ALocalPolicyDoesNotLiftIt) {
  set_policy("protect: [ledger-eu]\nrules: {data-loss: {severity: error}}");
  const Words cut = {"--add-config", "retention.ms=1h", "--policy", dir.write("local.yaml", "version: 1")};
  EXPECT_TRUE(has(expect_no_write(1, altering("ledger-eu", cut)), "it is protected"));
  EXPECT_TRUE(has(expect_no_write(1, altering("orders", cut)), "--allow-data-loss"));
}

TEST_F(Protection, WhereItDoesNotReachIsSaid) {
  const std::string hook = "alter.config.policy.class.name=topicconf.kafka.ClusterPolicy\n";
  const std::array agents = {beside(0, hook),
                             beside(1, hook + "alter.config.policy.kraft.compatibility.enable=true")};
  for (const Words& command :
       {Words{"policy", "set", dir.write("policy.yaml", "protect: [ledger-eu, legder]")}, Words{"doctor"}}) {
    const std::string said = cli(command).err;
    EXPECT_TRUE(has(said, "'legder' under protect matches no topic"));
    EXPECT_TRUE(has(said, "is known to see every alter on broker 1, broker 2;"));
  }
  expect(0, altering("ledger-eu", {"--add-config", "retention.ms=-1", "--wait"}));
  tree.put("/config/brokers/<default>", config_json({{"log.retention.bytes", "1000"}}));
  tree.add_entry(v2_entry("brokers/<default>"));
  EXPECT_TRUE(agents[0]->logs("applied to the protected topic ledger-eu: retention.bytes falls"));
}

TEST_F(Protection, WithDataLossAsAnErrorADeletingChangeNeedsTheFlag) {
  set_policy("rules: {data-loss: {severity: error, exempt: [ledger-eu]}}");
  EXPECT_TRUE(has(expect(2, planning("plan", "topics: {orders: {config: {retention.ms: 2d}}}")),
                  "refuse it without --allow-data-loss"));
  for (const Words& command : {altering("orders", {"--add-config", "retention.ms=4d", "--dry-run"}),
                               altering("orders", {"--add-config", "retention.ms=3d"}),
                               planning("apply", "topics: {orders: {config: {retention.ms: 2d}}}", {"--yes"}),
                               Words{"topics", "--delete", "--topic", "orders"}}) {
    EXPECT_TRUE(has(expect_no_write(1, command), "--allow-data-loss"));
    expect(0, command + Words{"--allow-data-loss"});
  }
  expect(0, altering("ledger-eu", {"--add-config", "retention.ms=1h"}));
}

TEST_F(Protection, RulesOnKeysHaveScopesAndReplicasAMinimum) {
  set_policy(R"(
rules: {replication-factor: {min: 3, severity: error}}
keys:
  min.insync.replicas:
    - {min: 2, topics: 'pay.*', severity: error}
    - {min: 3, topics: [pay-eu], severity: error}
)");
  const auto create = [](const std::string& topic, const std::string& replicas, const std::string& in_sync) {
    return Words{"topics",
                 "--create",
                 "--topic",
                 topic,
                 "--partitions",
                 "1",
                 "--replication-factor",
                 replicas,
                 "--config",
                 "min.insync.replicas=" + in_sync};
  };
  EXPECT_TRUE(
      has(expect(1, create("logs", "2", "1")), "its replication factor is 2, below the minimum of 3"));
  expect(0, create("logs", "3", "1"));
  expect(1, create("pay-us", "3", "1"));
  expect(0, create("pay-us", "3", "2"));
  expect(1, create("pay-eu", "3", "2"));
  expect(0, {"topics", "--alter", "--topic", "orders", "--partitions", "9"});
  EXPECT_TRUE(has(expect(2, {"lint", "--severity", "error"}), "topic orders: its replication factor is 1"));
  EXPECT_TRUE(has(expect(0, {"policy", "set", dir.write("shown.yaml", cli({"policy", "show"}).out)}),
                  "has this policy already"));
}

TEST_F(Protection, APolicyIsStoredInTheFormatThatItNeedsAndNoneThatAsksForNothing) {
  for (const auto& [yaml, version] :
       {std::pair("rules: {retention: {severity: error}}", 2),
        {"version: 1\nprotect: a", 2},
        {"keys: {flush.ms: {min: 1, topics: a}}", 2},
        {"state-topics: [{topics: [ledger], holds: money, config: {cleanup.policy: compact}}]", 3}}) {
    set_policy(yaml);
    const std::string znode = tree.get("/topicconf/policy");
    EXPECT_EQ(nlohmann::json::parse(znode)["version"], version) << yaml;
    EXPECT_TRUE(has(znode, "data-loss"));
  }
  for (const auto& [yaml, cause] : {std::pair("protect:", "has no value"),
                                    {"protect: ['ledger-*']", "shell pattern"},
                                    {"protect: [a, '']", "is blank"},
                                    {"keys: {flush.ms: {min: 1, topics: ' '}}", "is blank"},
                                    {"rules: {replication-factor: {severity: error}}", "asks for nothing"},
                                    {"keys: {flush.ms: {min: 1, topics: []}}", "names no topic"}})
    EXPECT_TRUE(has(expect_no_write(1, {"policy", "set", dir.write("bad.yaml", yaml)}), cause));
}

TEST_F(Protection, ASavedPlanIsCarriedOutOnlyIfNothingHasMoved) {
  const std::string yaml =
      "topics: {orders: {config: {retention.ms: 60d}}, ledger-eu: , fresh: {partitions: 2, "
      "replication-factor: 2}}";
  const std::string saved = dir / "plan.json";
  const Words apply = with_defaults({"apply", "--plan", saved, "--yes"});
  expect_no_write(2, planning("plan", yaml, {"--out", saved}));
  tree.alter("ledger-eu", retention_of("5"));
  EXPECT_TRUE(has(expect_no_write(1, apply), "topic ledger-eu was changed after it was planned"));

  const nlohmann::json shown = json_of(planning("plan", yaml, {"--out", saved}));
  std::filesystem::remove(dir / "topics.yaml");
  tree.create_topic("undeclared");
  EXPECT_TRUE(has(expect(0, apply), "Applied 2 changes"));
  EXPECT_EQ(stored(), retention_of("5184000000"));
  EXPECT_EQ(json_of({"topics", "--describe", "--topic", "fresh"})["topics"][0]["partitions"][1]["replicas"],
            shown["topics"][0]["assignment"][1]);
  expect_no_write(1, apply);

  Tree other(ensemble + "-other");
  other.init();
  EXPECT_TRUE(has(expect(1, {"apply", "--plan", saved, "--yes", "--zookeeper", ensemble + "-other"}),
                  "made for another cluster"));
}

TEST_F(Protection, ASavedPlanThatWouldNowDeleteDataIsRefused) {
  tree.put_config("orders", retention_of("86400000"));
  const std::string saved = dir / "plan.json";
  expect(2, planning("plan", "topics: {orders: }", {"--prune-keys", "--out", saved}));
  tree.put("/config/brokers/<default>", config_json({{"log.retention.ms", "1000"}}));
  EXPECT_TRUE(has(expect_no_write(1, with_defaults({"apply", "-f", saved, "--yes"})),
                  "as now retention.ms falls from 1d to 1s"));

  EXPECT_TRUE(has(expect(1, {"apply", "--plan", dir / "topics.yaml", "--yes"}), "is no saved plan"));
  EXPECT_TRUE(has(expect(1, {"apply", "-f", dir / "topics.yaml", "-f", saved, "--yes"}), "cannot be joined"));
  EXPECT_TRUE(has(expect(1, planning("plan", "topics: {orders: }", {"--out", dir / "topics.yaml"})),
                  "exists, and is no saved plan"));
  EXPECT_TRUE(has(expect_no_write(1, {"apply", "--plan",
                                      dir.write("cut.json", read_file(saved).substr(0, 150)), "--yes"}),
                  "cut.json:1"));
  expect(1, planning("plan", "topics: {orders: {partitions: none}}", {"--out", saved}));
  EXPECT_FALSE(std::filesystem::exists(saved)) << "a failed plan must not leave an older one to be applied";
}

TEST_F(Protection, IgnoredTopicsAreNeitherListedNorChanged) {
  tree.create_topic("app-store-changelog");
  const nlohmann::json plan = json_of(
      planning("plan", "ignore: ['.*-changelog', orders]\ntopics: {orders: {config: {retention.ms: 1}}}"));
  EXPECT_EQ(plan["undeclared_topics"], nlohmann::json({"ledger-eu"}));
  EXPECT_TRUE(plan["topics"].empty());
  EXPECT_TRUE(has(plan["warnings"].dump(), "topic orders is declared at"));
  EXPECT_TRUE(has(expect(1, planning("plan", "ignore: ['app-*']")),
                  "topics.yaml:1: 'app-*' looks like a shell pattern"));
  EXPECT_TRUE(has(expect(1, planning("plan", "ignore: ['']")), "is blank"));
  EXPECT_TRUE(has(expect(0, planning("plan", "coverage: {precision: 2}\nignore: ['**/vendor']")),
                  "declares no topics"));
}

}  // namespace
}  // namespace topicconf::testing
