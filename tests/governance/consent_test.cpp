// No writer makes a topic keep less unless it is told to, and nothing stands in the way of an undo.
#include <topicconf/topic_name.h>
#include <topicconf/units.h>

#include "base/shell.h"
#include "governance/command_test.h"
#include "support/log_files.h"

namespace topicconf::testing {
namespace {

class Consenting : public CommandTest {
 protected:
  Consenting() { tree.create_topic("orders", month); }

  /// The brokers' defaults are Kafka's own.
  Words known(const Words& arguments) const {
    return arguments +
           Words{"--server-properties", dir.write("server.properties", "zookeeper.connect=" + ensemble)};
  }
  Words altering(const std::string& topic, const std::string& config, const Words& flags = {}) const {
    return known(Words{"configs", "--alter", "--topic", topic, "--add-config", config} + flags);
  }
  Words applying(const std::string& yaml, const Words& flags = {}) const {
    return known(Words{"apply", "-f", dir.write("topics.yaml", yaml)} + flags);
  }
  static Words rolling_back(const std::string& topic, const Daemon& agent) {
    return {"rollback", topic, "--agent", agent.socket()};
  }

  /// Runs it on a terminal. Once it asks, `meanwhile` runs, and then the answer is typed.
  Outcome on_terminal(const Words& arguments, const std::string& answer,
                      const std::function<void()>& meanwhile = {}) const {
    const std::string command = ShellCommand("exec").word(program("topicconf")).words(arguments).text();
    Process terminal({"script", "--quiet", "--return", "--command", command, "/dev/null"},
                     {"TOPICCONF_ZOOKEEPER=" + ensemble});
    EXPECT_TRUE(eventually([&] { return has(terminal.out(), "[y/N]"); })) << terminal.out();
    const std::string shown = terminal.out();
    if (meanwhile) meanwhile();
    terminal.type(answer + "\n");
    return {terminal.wait(), shown, terminal.out()};
  }

  /// Runs the undo that a write printed, as it stands.
  void undo(const std::string& said) const {
    const std::size_t start = said.find("to undo: ") + 9;
    const Outcome outcome =
        run({"bash", "-c", program("") + said.substr(start, said.find('\n', start) - start)});
    EXPECT_EQ(outcome.exit, 0) << said << outcome.err;
  }

  void make_due(const std::string& topic) {
    nlohmann::json record = nlohmann::json::parse(tree.get("/topicconf/reverts/" + topic));
    record["keys"]["retention.ms"]["for_ms"] = 1;
    tree.put("/topicconf/reverts/" + topic, record.dump());
    tree.put("/topicconf/reverts", R"({"version":1})");
  }

  const Settings month = retention_of("2592000000");
  const Settings compact = {{"cleanup.policy", "compact"}};
  const Words allow = {"--allow-data-loss"};
};

TEST_F(Consenting, EveryWriterRefusesACutUnlessItIsToldAndNoOtherFlagTellsIt) {
  const std::string legacy = dir.write("old.properties", "topic.log.retention.hours=orders:48");
  for (const Words& command :
       {altering("orders", "retention.ms=1d", {"--force", "--override-policy", "another rule"}),
        altering("orders", "retention.bytes=1GB", {"--output", "json"}),
        altering("orders", "cleanup.policy=compact"),
        altering("orders", "unclean.leader.election.enable=true"),
        altering("orders", "retention.ms=1d",
                 {"--policy", dir.write("lax.yaml", "rules: {data-loss: {severity: off}}")}),
        Words{"configs", "--alter", "--topic", "orders", "--delete-config", "retention.ms"},
        Words{"configs", "--alter", "--topic", "orders", "--replace"},
        Words{"topics", "--alter", "--topic", "ord.*", "--config", "retention.ms=1d"},
        applying("topics: {orders: {config: {retention.ms: 1d}}}", {"--yes"}),
        Words{"import-legacy", legacy, "--apply", "--yes"}}) {
    tree.put_config("orders", month);
    EXPECT_TRUE(has(expect_no_write(1, command), "add --allow-data-loss"));
    expect(0, command + allow);
    EXPECT_NE(stored(), month);
  }
}

TEST_F(Consenting, TheRefusalShowsReadableTimesAndADryRunPasses) {
  const Words seconds = altering("orders", "retention.ms=604800");
  EXPECT_TRUE(has(expect_no_write(1, seconds), "retention.ms falls from 30d to 10m4.8s"));
  const std::string tried = expect_no_write(0, seconds + Words{"--dry-run"});
  EXPECT_TRUE(has(tried, "+ retention.ms=604800 (10m4.8s)"));
  EXPECT_TRUE(has(tried, "that takes --allow-data-loss"));
  expect_no_write(1, applying("topics: {orders: {config: {retention.ms: 1d}}}", {"--dry-run"}));
  for (const char* text : {"500ms", "1.5s", "90s", "43m12s", "36h", "4d4h", "1d0.001s", "30d", "365d"})
    EXPECT_EQ(format_duration(must(parse_duration(text))), text);
}

TEST_F(Consenting, OnATerminalItShowsTheLossAndAsksBeforeItWrites) {
  for (const Words& command : {altering("orders", "retention.ms=1d"),
                               applying("topics: {orders: {config: {retention.ms: 1d}}}", {"--yes"})}) {
    tree.put_config("orders", month);
    const Outcome declined = on_terminal(command, "");
    EXPECT_EQ(declined.exit, 1);
    EXPECT_TRUE(has(declined.out, "retention.ms falls from 30d to 1d"));
    EXPECT_EQ(on_terminal(command, "y", [&] { EXPECT_EQ(stored(), month); }).exit, 0);
    EXPECT_EQ(stored(), retention_of("86400000"));
  }
}

TEST_F(Consenting, AYesCoversNoMoreThanWasShown) {
  const Outcome overtaken = on_terminal(altering("orders", "retention.ms=1d"), "y",
                                        [&] { tree.alter("orders", retention_of("-1")); });
  EXPECT_EQ(overtaken.exit, 1);
  EXPECT_TRUE(has(overtaken.err, "falls from unlimited to 1d"));
  EXPECT_EQ(stored(), retention_of("-1"));
}

TEST_F(Consenting, ADeletionByPatternListsItsTopicsAndAsksButANameIsItsOwnConsent) {
  for (int i = 0; i < 8; ++i) tree.create_topic("tmp" + std::to_string(i));
  const Words pattern = {"topics", "--delete", "--topic", "tmp.*"};
  const std::string refused = expect_no_write(1, pattern);
  EXPECT_TRUE(has(refused, "topics tmp0, tmp1, tmp2, tmp3, tmp4, tmp5, tmp6, tmp7: this is a deletion"));
  EXPECT_EQ(on_terminal(pattern, "y", [&] { tree.create_topic("tmp-late"); }).exit, 0);
  EXPECT_EQ(tree.children("/admin/delete_topics").size(), 8U);
  EXPECT_TRUE(has(expect(0, {"topics", "--delete", "--topic", "orders"}), "a deletion cannot be undone"));
}

TEST_F(Consenting, ThePolicyAsksAtEverySeverityButOffAndNotForExemptTopics) {
  for (const auto& [rule, exit] : {std::pair("severity: advice", 1),
                                   {"severity: warning", 1},
                                   {"severity: off", 0},
                                   {"exempt: ['ord.*']", 0}}) {
    tree.put_config("orders", month);
    set_policy(std::string("rules: {data-loss: {") + rule + "}}");
    expect(exit, altering("orders", "retention.ms=1d"));
  }
}

TEST_F(Consenting, AdminNeedsItToo) {
  Admin admin = open_admin();
  const std::vector<TopicEdit> cut = {{.name = "orders", .set = retention_of("1d")}};
  EXPECT_TRUE(fails(admin.alter_topics(cut), ErrorCode::kPolicyViolation, "falls from 30d to 1d"));
  const ApplyPlan plan = must(
      admin.plan({{.name = "orders", .config = retention_of("1d")}}, {.write = {.allow_data_loss = true}}));
  EXPECT_TRUE(fails(admin.apply(plan), ErrorCode::kPolicyViolation, "needs consent"));
  EXPECT_EQ(stored(), month);
  EXPECT_TRUE(must(admin.alter_topics(cut, {.allow_data_loss = true})).written);
}

TEST_F(Consenting, ACreateOverAnOrphanConfigThatKeptMoreNeedsIt) {
  tree.put_config("ledger", retention_of("-1"));
  const Words create = known({"topics", "--create", "--topic", "ledger", "--replica-assignment", "0"});
  EXPECT_TRUE(has(expect_no_write(1, create), "if the brokers still hold its logs"));
  expect(0, create + Words{"--config", "retention.ms=-1"});
}

TEST_F(Consenting, StateTopicsAreProtectedWithNoPolicyAndMayAlwaysGetWhatTheyNeed) {
  const Policy builtin;
  for (const char* name : {"__consumer_offsets", "__transaction_state", "__share_group_state",
                           "__remote_log_metadata", "_confluent-tier-state"})
    EXPECT_TRUE(is_internal_topic(name) && builtin.protects(name)) << name;
  for (const char* name : {"vpn-connect-status", "order-history", "app-store-changelog", "schemas"})
    EXPECT_FALSE(builtin.protects(name)) << name;

  for (const char* topic : {"__consumer_offsets", "_schemas", "connect-offsets", "docker-connect-configs",
                            "connect-cluster-status"}) {
    tree.create_topic(topic, compact);
    EXPECT_TRUE(has(expect_no_write(1, altering(topic, "cleanup.policy=delete,retention.ms=1000", allow)),
                    "it is protected, as it holds"));
    expect_no_write(1, Words{"topics", "--delete", "--topic", topic} + allow);
    tree.put_config(topic, {});
    expect(0, altering(topic, "cleanup.policy=compact"));
  }
  tree.create_topic("schema-changes.shop", retention_of("-1"));
  expect_no_write(1, altering("schema-changes.shop", "retention.ms=3d", allow));
  expect(0,
         altering("schema-changes.shop", "retention.ms=3d", {"--override-policy", "the connector is gone"}));
  set_policy(
      "rules: {retention: {severity: error}}\nkeys: {cleanup.policy: {one-of: delete, severity: error}}");
  expect(0, altering("schema-changes.shop", "retention.ms=-1"));
  tree.put_config("_schemas", {});
  expect(0, altering("_schemas", "cleanup.policy=compact"));
}

TEST_F(Consenting, APolicyAddsStateTopicsInAFormatOfItsOwn) {
  set_policy("state-topics: [{topics: orders, holds: the shop's carts, config: {cleanup.policy: compact}}]");
  EXPECT_EQ(nlohmann::json::parse(tree.get("/topicconf/policy"))["version"], 3);
  expect(0, altering("orders", "cleanup.policy=compact"));
  EXPECT_TRUE(
      has(expect_no_write(1, altering("orders", "cleanup.policy=delete", allow)), "holds the shop's carts"));
  EXPECT_TRUE(has(expect(0, {"policy", "set", dir.write("shown.yaml", cli({"policy", "show"}).out)}),
                  "has this policy already"));
  for (const auto& [yaml, cause] :
       {std::pair("state-topics: [{topics: a, config: {}}]", "lacks cleanup.policy"),
        {"state-topics: [{topics: [], config: {}}]", "names no topic"},
        {"version: 4", "is not a version"}})
    EXPECT_TRUE(has(expect_no_write(1, {"policy", "set", dir.write("bad.yaml", yaml)}), cause));
}

TEST_F(Consenting, AValueThatMayHarmABrokerIsRefusedWhileWeCannotTell) {
  for (const int id : {0, 1, 2}) tree.erase("/brokers/ids/" + std::to_string(id));
  tree.add_broker(0, 4);
  const Words zstd = altering("orders", "compression.type=zstd");
  const std::string said = expect_no_write(1, zstd);
  EXPECT_TRUE(has(said, "topicconf cluster set --kafka-version"));
  EXPECT_TRUE(has(said, "--force"));
  expect(0, zstd + Words{"--force"});
  const std::string removed = expect(0, altering("orders", "compression.type=lz4"));
  undo(removed);
  tree.put_config("orders", month);
  expect(0, {"cluster", "set", "--kafka-version", "2.4.1"});
  expect(0, zstd);

  const Words in_sync = altering("orders", "min.insync.replicas=3");
  EXPECT_TRUE(has(expect_no_write(1, in_sync), "is above the replication factor (1)"));
  expect(0, in_sync + Words{"--force"});
}

TEST_F(Consenting, SoIsAVendorsValueAndAnAlterBesideAThrottleThatBrokersCannotParse) {
  const Words vendors = altering("orders", "confluent.tier.enable=true");
  EXPECT_TRUE(has(expect_no_write(1, vendors), "--force"));
  expect(0, vendors + Words{"--force"});
  EXPECT_TRUE(has(expect_no_write(1, {"configs", "--alter", "--topic", "orders", "--delete-config",
                                      "confluent.tier.enable"}),
                  "--allow-data-loss"));

  tree.put_config("orders", {{"leader.replication.throttled.replicas", "0:0, 1:2"}});
  EXPECT_TRUE(has(expect_no_write(1, altering("orders", "flush.ms=5")), "a broker cannot parse"));
  expect(0, altering("orders", "flush.ms=5,leader.replication.throttled.replicas=[0:0,1:2]"));
}

TEST_F(Consenting, NothingLeadsToACutOfAStateTopic) {
  set_policy("defaults: {preset: standard}");
  expect(0, {"topics", "--create", "--topic", "dbhistory.shop", "--replica-assignment", "0"});
  EXPECT_EQ(stored("dbhistory.shop"), Settings());
  const std::string said = expect(0, altering("dbhistory.shop", "retention.ms=-1"));
  EXPECT_TRUE(has(said, "dbhistory.shop: it is protected, and going back may delete its data"));
  EXPECT_FALSE(has(said, "to undo"));
}

TEST_F(Consenting, NoRuleRefusesAnUndoOfACut) {
  set_policy(
      "protect: [table]\nrules: {retention: {limit: 7d, severity: error}, data-loss: {severity: error}}");
  for (const char* topic : {"table", "_schemas"}) tree.create_topic(topic, compact);
  const auto agent = beside(0);
  const Words cut = altering("orders", "retention.ms=1d", allow + Words{"--wait"});
  undo(expect(0, cut));
  EXPECT_EQ(stored(), month);
  expect(0, altering("orders", "retention.ms=2d", allow + Words{"--wait"}));
  EXPECT_FALSE(has(expect(0, rolling_back("orders", *agent)), "the standard is"));
  EXPECT_EQ(stored(), month);

  for (const char* topic : {"table", "_schemas"}) {
    undo(expect(0, altering(topic, "cleanup.policy=delete", {"--override-policy", "by mistake", "--wait"})));
    EXPECT_EQ(stored(topic), compact);
    tree.alter(topic, {{"cleanup.policy", "delete"}});
    expect(0, rolling_back(topic, *agent));
    EXPECT_EQ(stored(topic), compact);
  }
}

TEST_F(Consenting, AnUndoNeedsNoPolicyThatCanBeRead) {
  const auto agent = beside(0);
  expect(0, altering("orders", "retention.ms=1d", allow + Words{"--wait"}));
  tree.put("/topicconf/policy", "{");
  expect(0, rolling_back("orders", *agent));
  EXPECT_EQ(stored(), month);
  tree.alter("orders", retention_of("-1"));
  EXPECT_TRUE(has(expect_no_write(1, rolling_back("orders", *agent) + allow), "it may be protected"));
}

TEST_F(Consenting, GoingBackFromCompactionToDeletionIsACutOnceRecordsMayHavePiledUp) {
  tree.create_topic("_schemas");
  tree.create_topic("fresh", month);
  write_log(dir / "logs-0/orders-0", {{1000, 24h * 40}, {1000, 1h}});
  write_log(dir / "logs-0/fresh-0", {{1000, 1h}});
  for (const char* id : {"1", "2"}) tree.erase(std::string("/brokers/ids/") + id);
  const auto agent = beside(0);
  EXPECT_FALSE(has(expect(0, altering("_schemas", "cleanup.policy=compact", {"--wait"})), "to undo"));
  EXPECT_TRUE(has(expect_no_write(1, rolling_back("_schemas", *agent) + allow), "it is protected"));

  for (const char* topic : {"orders", "fresh"})
    expect(0, altering(topic, "cleanup.policy=compact", allow + Words{"--wait"}));
  EXPECT_EQ(cli(rolling_back("orders", *agent)).exit, 1);
  EXPECT_EQ(stored(), (Settings{{"cleanup.policy", "compact"}, *month.begin()}));
  // A busy machine may miss the moment that the command gives the brokers for their figures.
  ASSERT_EVENTUALLY(cli(rolling_back("fresh", *agent)).exit == 0);
  EXPECT_EQ(stored("fresh"), month);
}

TEST_F(Consenting, AnExceptionIsConsentOnlyForOneNamedTopic) {
  for (const char* topic : {"connect-configs", "connect-status"}) tree.create_topic(topic, compact);
  const Words excepted = {"--override-policy", "tidying"};
  for (const Words& command :
       {Words{"topics", "--delete", "--topic", "connect-.*"},
        applying("topics: {connect-configs: , connect-status: }", {"--yes", "--prune-keys"})})
    EXPECT_TRUE(has(expect_no_write(1, command + excepted), "add --allow-data-loss"));
  tree.put("/topicconf/policy", "{");
  expect_no_write(1, altering("connect-status", "cleanup.policy=delete", excepted));
  expect(0, Words{"topics", "--delete", "--topic", "connect-.*"} + excepted + allow);
}

TEST_F(Consenting, WhatIsNotKnownMayKeepLessToo) {
  const auto removing = [](const std::string& topic, const std::string& key, const Words& more = {}) {
    return Words{"configs", "--alter", "--topic", topic, "--delete-config", key} + more;
  };
  tree.put_config("orders", retention_of("259200000"));
  const std::string both =
      expect_no_write(1, removing("orders", "retention.ms", {"--add-config", "retention.bytes=1TB"}));
  EXPECT_TRUE(has(both, "retention.bytes falls") && has(both, "change of retention.ms may delete")) << both;

  tree.create_topic("__consumer_offsets",
                    {{"cleanup.policy", "compact"}, {"unclean.leader.election.enable", "false"}});
  expect_no_write(1, removing("__consumer_offsets", "unclean.leader.election.enable"));

  tree.create_topic("emptied", retention_of("-1"));
  tree.put("/config/topics/emptied", "");
  EXPECT_TRUE(has(expect_no_write(1, altering("emptied", "segment.ms=1d")), "may hold an earlier one"));

  // Broker 7 is down, and has no agent.
  tree.put("/brokers/topics/orders", R"({"version":1,"partitions":{"0":[0,7]}})");
  const auto agent = beside(0, "log.retention.hours=720");
  EXPECT_TRUE(has(expect_no_write(1, removing("orders", "retention.ms")), "on broker 7, this change"));
}

TEST_F(Consenting, TheLargestRetentionIsNoCutOfAnUnlimitedOne) {
  tree.put_config("orders", retention_of("-1"));
  expect(0, altering("orders", "retention.ms=9223372036854775807"));
}

TEST_F(Consenting, GoingBackFromAKnownCutOrFromDamageIsAnUndoToo) {
  tree.create_topic("inherits");
  {
    const Daemon nowhere(dir, {"--zookeeper", ensemble, "--id", ""});
    ASSERT_EVENTUALLY(nowhere.ready());
    tree.alter("inherits", retention_of("86400000"));
    EXPECT_TRUE(has(expect_no_write(1, rolling_back("inherits", nowhere)), "may delete data"))
        << "for all that is known, it was a raise";
    tree.alter("inherits", {});
  }
  const auto agent = beside(1);  // Of broker 0, which holds the topics, nothing is known.
  tree.alter("inherits", retention_of("1000"));
  expect(0, rolling_back("inherits", *agent));
  EXPECT_EQ(stored("inherits"), Settings());

  set_policy("protect: [orders]\nrules: {retention: {severity: error}}");
  secure("/config/topics/orders");  // So that the agent cannot restore it.
  tree.put("/config/topics/orders", "{");
  expect(0, rolling_back("orders", *agent) + Words{"--digest-file", dir.write("digest", kDigest)});
  EXPECT_EQ(stored(), month);
}

TEST_F(Consenting, TakingARaiseBackIsACutWhateverElseTheChangeDid) {
  const auto agent = beside(0);
  const std::string said = expect(0, altering("orders", "retention.ms=60d"));
  EXPECT_TRUE(has(said, "going back may itself delete data; to undo: "));
  EXPECT_TRUE(has(expect_no_write(1, rolling_back("orders", *agent)), "falls from 60d to 30d"));
  undo(said);
  expect(0, altering("orders", "retention.ms=90d,retention.bytes=1TB", allow + Words{"--wait"}));
  EXPECT_TRUE(has(expect_no_write(1, rolling_back("orders", *agent)), "falls from 90d to 30d"));
}

TEST_F(Consenting, AnUndoSaysWhatItBringsBackAndUntilWhen) {
  const std::string cut = expect(0, altering("orders", "retention.ms=1d", allow));
  EXPECT_TRUE(has(cut, "no deleted record, so it saves them only until the brokers' next retention check"));
  EXPECT_TRUE(has(expect(0, altering("orders", "segment.ms=1d")), ensemble + "; to undo: topicconf"));
  const nlohmann::json compacted = json_of(altering("orders", "cleanup.policy=compact", allow));
  EXPECT_TRUE(has(compacted["topics"][0]["undo_limit"].get<std::string>(), "next clean its logs"));
}

TEST_F(Consenting, ARevertThatNobodyAgreedToIsHeldBackOnAnyBrokersDefaults) {
  tree.put("/brokers/topics/inherits", R"({"version":1,"partitions":{"0":[0,1]}})");
  tree.put_config("inherits", {});
  const auto agent = beside(0, "log.retention.hours=720");
  expect(0, altering("inherits", "retention.ms=3d", allow + Words{"--for", "1h"}));
  tree.put("/config/brokers/1", config_json({{"log.retention.ms", "1000"}}));
  make_due("inherits");
  ASSERT_TRUE(agent->logs("nobody has agreed that on broker 1, retention.ms falls from 3d to 1s"));
  EXPECT_EQ(stored("inherits"), retention_of("259200000"));
}

TEST_F(Consenting, ConsentToARevertDoesNotCoverADefaultThatFallsLater) {
  tree.create_topic("inherits");
  const auto agent = beside(0);
  expect(0, altering("inherits", "retention.ms=30d", allow + Words{"--for", "1h"}));
  tree.put("/config/brokers/<default>", config_json({{"log.retention.ms", "3600000"}}));
  make_due("inherits");
  ASSERT_TRUE(agent->logs("nobody has agreed that retention.ms falls from 30d to 1h"));
  tree.put("/config/brokers/<default>", config_json({}));
  make_due("inherits");
  ASSERT_EVENTUALLY(stored("inherits").empty());
}

TEST_F(Consenting, ARevertToDefaultsThatAreOnlyAGuessIsHeldBackOnceTheTopicIsProtected) {
  tree.put("/brokers/topics/inherits", R"({"version":1,"partitions":{"0":[0,1]}})");
  tree.put_config("inherits", {});
  const auto agent = beside(0, "log.retention.hours=720");
  expect(0, {"configs", "--alter", "--topic", "inherits", "--add-config", "retention.ms=7d", "--for", "1h",
             "--allow-data-loss"});
  set_policy("protect: [inherits]");
  make_due("inherits");
  ASSERT_TRUE(agent->logs("it is protected, and on broker 1"));
  EXPECT_EQ(stored("inherits"), retention_of("604800000"));
}

TEST_F(Consenting, ARepairThatKeepsLessAndItsUndoNeedIt) {
  const std::string damage = "retention.ms=2592000000\n";
  tree.put("/config/topics/orders", damage);
  const Words repair = known({"doctor", "--repair", "--backup", dir / "backup"});
  EXPECT_TRUE(has(expect_no_write(2, repair + Words{"--yes"}), "doctor --repair --allow-data-loss"));
  const Outcome asked = on_terminal(repair, "y");
  EXPECT_TRUE(has(asked.out, "Repair 1 znode, which MAY DELETE DATA?"));
  EXPECT_EQ(stored(), month);

  const Words restore = known({"doctor", "--restore", dir / "backup", "--yes"});
  EXPECT_TRUE(has(expect_no_write(1, restore), "falls from 30d to 7d"));
  expect(0, restore + allow);
  EXPECT_EQ(tree.get("/config/topics/orders"), damage);
}

TEST_F(Consenting, APolicyThatCannotBeReadHoldsBackARepairThatKeepsLess) {
  tree.create_topic("ledger");
  int runs = 0;
  const auto expect_held_back = [&] {
    tree.put("/config/topics/orders", "retention.ms=1000");
    tree.put("/config/topics/ledger", "retention.ms=-1");
    EXPECT_TRUE(has(cli(known({"doctor", "--repair", "--yes", "--allow-data-loss", "--backup",
                               dir / std::to_string(++runs)}))
                        .out,
                    "the policy cannot be read, so it may be protected"));
    EXPECT_EQ(tree.get("/config/topics/orders"), "retention.ms=1000");
    EXPECT_EQ(stored("ledger"), retention_of("-1"));
  };
  for (const char* policy : {R"({"version":2,"protect":["ord)", R"({"version":9,"protect":["orders"]})"}) {
    tree.put("/topicconf/policy", policy);
    expect_held_back();
  }
  tree.put("/topicconf/policy", R"({"version":2,"protect":["orders"]})");
  tree.apply(zk::set_acl("/topicconf/policy", {owner_grant()}));
  expect_held_back();
}

TEST_F(Consenting, JsonSaysWhichFindingsDeleteData) {
  set_policy("protect: [orders]");
  const std::string file = dir.write("topics.yaml", "topics: {orders: {config: {retention.ms: 1d}}}");
  const nlohmann::json finding = json_of({"plan", "-f", file})["findings"].at(0);
  EXPECT_EQ(finding["code"], "protect");
  EXPECT_EQ(finding["deletes_data"], true);
  tree.put("/config/topics/orders", R"({"version":1,"config":{"retention.ms":"-)");
  EXPECT_EQ(json_of({"doctor"})["findings"].at(0)["deletes_data"], true);
}

TEST_F(Consenting, APolicyWhoseReplyIsLostSaysWhatBecameOfIt) {
  const auto setting = [&](const std::string& yaml) {
    return Words{"policy", "set", dir.write("policy.yaml", yaml), "--zookeeper", proxied, "--timeout", "2s"};
  };
  proxy.arm({.opcode = Proxy::kMulti});
  EXPECT_TRUE(has(expect(0, setting("protect: [first]")), "Stored the policy"));
  ASSERT_TRUE(proxy.sprung());
  proxy.arm({.opcode = Proxy::kMulti});
  EXPECT_TRUE(has(expect(0, setting("protect: [second]")), R"("protect":["first"])")) << "the previous one";
  proxy.arm({.opcode = Proxy::kMulti, .then = Proxy::Mode::kCut});
  EXPECT_TRUE(has(expect(1, setting("protect: [third]")), "outcome unknown"));
  EXPECT_TRUE(has(tree.get("/topicconf/policy"), "third"));
}

TEST_F(Consenting, TheGuidelineOnRetentionIsForLintCreatesAndRaises) {
  const std::string urge = "the standard is 3d";
  tree.create_topic("schema-changes.shop", retention_of("-1"));
  const auto agent = beside(0);
  EXPECT_FALSE(has(expect(0, altering("orders", "segment.ms=1d", {"--wait"})), urge));
  EXPECT_FALSE(has(expect(0, {"status", "--agent", agent->socket()}), urge));
  EXPECT_TRUE(has(expect(0, altering("orders", "retention.ms=60d")), urge));
  EXPECT_TRUE(has(expect(0, {"topics", "--create", "--topic", "fresh", "--replica-assignment", "0",
                             "--config", "retention.ms=-1"}),
                  urge));
  const std::string linted = expect(2, {"lint"});
  EXPECT_TRUE(has(linted, "topic orders: retention.ms is 60d"));
  EXPECT_FALSE(has(linted, "schema-changes"));

  set_policy("protect: [orders, fresh]");
  expect(0, {"lint"});
  set_policy("protect: [orders, fresh]\nrules: {retention: {severity: error}}");
  EXPECT_FALSE(has(expect(2, {"lint"}), urge));
}

}  // namespace
}  // namespace topicconf::testing
