// Real brokers serve their old records again after `restore`; and the runbook.
#include <csignal>
#include <filesystem>
#include <fstream>

#include <nlohmann/json.hpp>

#include <topicconf/remote.h>

#include "support/daemon.h"
#include "support/site.h"

namespace topicconf::testing {
namespace {

using nlohmann::json;

std::unique_ptr<Daemon> start_beside(const KafkaBroker& broker, const TempDir& dir, const Words& flags = {}) {
  const std::string id = broker.settings.at("broker.id");
  auto daemon = std::make_unique<Daemon>(dir, Words{"--server-properties", broker.properties_file(), "--id",
                                                    "agent-" + id, "--sweep-interval", "1s"} +
                                                  flags);
  if (!eventually([&] {
        return has(daemon->get("/v1/agents").body, R"("id":"agent-)" + id + R"(","state":"live","lag":0)");
      }))
    throw std::runtime_error("the daemon did not join: " + daemon->err());
  return daemon;
}

int consume(KafkaBroker& broker, const std::string& topic, int wanted) {
  return std::stoi(broker.ask({"consume", topic, std::to_string(wanted), "60"}));
}

class Restored : public ::testing::TestWithParam<std::string> {};

TEST_P(Restored, TheRunbookBringsTheRecordsBack) {
  Site site(GetParam(), {});
  site.start();
  const TempDir dir;
  site.keep_for_ever("orders");
  // Kafka 2.8 gives a log its id only with the second word from a controller, so there "bare" has none.
  site.tree.erase("/controller");
  ASSERT_EVENTUALLY(site.tree.exists("/controller"));
  for (const char* topic : {"ledger", "retired", "bare"}) site.keep_for_ever(topic);
  // So that the damage is left for the runbook's rollback.
  const auto agent = start_beside(site.broker, dir, {"--restore-invalid=false"});
  ASSERT_EQ(site.cli({"topics", "--delete", "--topic", "retired", "--author", "ana", "--wait"}).exit, 0);
  const json id = json::parse(site.tree.get("/brokers/topics/orders"))["topic_id"];
  EXPECT_EQ(id.is_null(), GetParam() == "1.1.1");

  ASSERT_EVENTUALLY(id.is_null() || std::filesystem::exists(site.broker.settings.at("log.dirs") +
                                                            "/orders-0/partition.metadata"));

  site.damage("ledger");
  site.tree.erase("/brokers/topics/bare");
  site.tree.delete_topic("orders");
  ASSERT_EVENTUALLY(agent->retention() == "404");
  const std::string config =
      dir.write("topicconfd.conf", "zookeeper=" + site.ensemble + "\nsocket=" + agent->socket());
  ASSERT_EQ(site.cli({"rollback", "ledger", "--agent", agent->socket()}).exit, 0);
  std::string said;
  for (const std::string& line : lines_of(read_file(source_file("docs/runbook-znodes.md")))) {
    if (!line.starts_with("   topicconf ")) continue;
    const Outcome outcome = run({"bash", "-c", program("") + line.substr(3)}, {"TOPICCONF_CONFIG=" + config});
    said += outcome.out + outcome.err;
    ASSERT_EQ(outcome.exit, 0) << line << "\n" << said;
  }
  EXPECT_TRUE(has(said, "topic retired: it was deleted on purpose"));
  EXPECT_FALSE(site.tree.exists("/config/topics/retired"));
  EXPECT_EQ(json::parse(site.tree.get("/brokers/topics/orders"))["topic_id"], id);
  EXPECT_EQ(consume(site.broker, "orders", kRecords), kRecords) << "even before the restart";

  site.broker.stop();
  site.start();
  for (const char* topic : {"orders", "ledger", "bare"}) {
    site.broker.produce(topic, 1);
    EXPECT_EQ(site.broker.records_after_retention(topic), kRecords + 1);
    EXPECT_EQ(consume(site.broker, topic, kRecords + 1), kRecords + 1);
  }
}

INSTANTIATE_TEST_SUITE_P(Kafka, Restored, ::testing::Values("1.1.1", "2.8.2", "3.9.2"));

TEST(Restore, ASidecarRestoresAChrootThatWasMadeAnewByHand) {
  Site site("3.9.2", guard_settings());
  site.start();
  site.keep_for_ever("orders");
  const TempDir dir;
  const Words sidecar = {
      "TOPICCONF_CONFIG=", "TOPICCONF_STATE_DIR=" + dir / "state", "TOPICCONF_ID=sidecar",
      "TOPICCONF_SERVER_PROPERTIES=" + dir.write("p", "zookeeper.connect=" + site.ensemble)};
  const Process daemon({program("topicconfd")}, sidecar);
  const auto command = [&](const Words& arguments) {
    return run(Words{program("topicconf")} + arguments, sidecar);
  };
  ASSERT_EVENTUALLY(has(command({"status"}).out, ": in sync"));
  const std::string id = site.tree.get("/cluster/id");

  // Agents make their own znodes again, and would see the topics go one by one.
  daemon.signal(SIGSTOP);
  site.broker.signal(SIGSTOP);
  Tree(ZooKeeperServer::shared().address()).erase(site.ensemble.substr(site.ensemble.find('/')));
  daemon.signal(SIGCONT);
  site.broker.signal(SIGCONT);
  ASSERT_EVENTUALLY(has(command({"status"}).out, "stale since"));

  ASSERT_EQ(site.cli({"init"}).exit, 0);  // From a host with no agent.
  EXPECT_TRUE(has(command({"doctor"}).out, "[agent-not-following]"));
  EXPECT_TRUE(has(command({"topics", "--create", "--topic", "orders", "--replica-assignment", "1"}).err,
                  "it has no /cluster/id"));
  site.tree.put("/cluster/id", R"({"version":"1","id":"made-up"})");
  const std::string old = nlohmann::json::parse(id).at("id");
  const Words put_back = {"init", "--cluster-id=" + old};
  EXPECT_TRUE(has(command({"init"}).err, "holds 'made-up', but the agent has"));
  EXPECT_EQ(command(put_back + Words{"--dry-run"}).exit, 0);
  EXPECT_TRUE(has(site.tree.get("/cluster/id"), "made-up"));
  site.tree.erase("/cluster");
  const Outcome unasked = command({"init"});
  EXPECT_TRUE(has(unasked.err, "/cluster/id is missing") && has(unasked.err, old)) << unasked.err;
  EXPECT_TRUE(has(unasked.out, "Raised /latest_producer_id_block") && !site.tree.exists("/cluster"));
  EXPECT_TRUE(has(command({"init", "--cluster-id", "other"}).err, "and not 'other'"));
  site.tree.put("/cluster/id", R"({"version":"1","id":"made-up"})");
  EXPECT_TRUE(has(command(put_back).out, "/cluster/id\n"));
  EXPECT_EQ(site.tree.get("/cluster/id"), id);
  EXPECT_TRUE(has(command({"doctor"}).out, "[agent-not-following]"));
  EXPECT_EQ(command({"history"}).exit, 0);
  const Outcome restored = command({"restore", "--all", "--yes", "--timeout", "50s"});
  ASSERT_EQ(restored.exit, 0) << restored.out << restored.err;
  ASSERT_EVENTUALLY(has(command({"status"}).out, ": in sync"));

  site.broker.kill();
  site.start();
  EXPECT_EQ(site.broker.records_after_retention("orders"), kRecords);
  EXPECT_EQ(consume(site.broker, "orders", kRecords), kRecords);
}

TEST(Restore, AServiceAnswersForAStoppedGuardFromACopyOfItsCache) {
  Site site("3.9.2", guard_settings());
  site.start();
  site.keep_for_ever("orders");
  ASSERT_EVENTUALLY(
      must(must(Admin::connect({.ensemble = site.ensemble})).recall()).remains.layouts.contains("orders"));
  site.broker.stop();
  Tree(ZooKeeperServer::shared().address()).erase(site.ensemble.substr(site.ensemble.find('/')));
  EXPECT_EQ(site.cli({"restore", "--all", "--yes", "--timeout", "2s"}).exit, 1) << "nobody remembers";

  const TempDir dir;
  const TempDir state;
  std::filesystem::copy(site.broker.settings.at("log.dirs") + "/cache.db", state.path());
  const Daemon service(dir,
                       {"--server-properties", site.broker.properties_file(), "--state-dir", state.path()});
  ASSERT_EVENTUALLY(service.retention() == kForEver);
  const Outcome restored = site.cli({"restore", "--all", "--yes"});
  ASSERT_EQ(restored.exit, 0) << restored.out << restored.err;
  site.start();
  EXPECT_EQ(site.broker.records_after_retention("orders"), kRecords);
  EXPECT_EQ(consume(site.broker, "orders", kRecords), kRecords);
}

TEST(Restore, ATopicThatWasMadeAnewIsRefusedByTheBrokerUntilItIsRestored) {
  Site site("3.9.2", guard_settings());
  site.start();
  site.keep_for_ever("orders");
  const TempDir dir;
  const Daemon agent(dir, {"--zookeeper", site.ensemble, "--id", "console"});  // The guard has the logs.
  ASSERT_EVENTUALLY(agent.retention() == kForEver);
  const Words restore = {"restore", "--all", "--yes", "--agent", agent.socket()};
  site.tree.delete_topic("orders");
  ASSERT_EVENTUALLY(agent.retention() == "404");
  site.tree.put_config("orders", {});
  site.tree.put("/brokers/topics/orders",
                R"({"version":3,"topic_id":"q83vEjRWeJCrze8SNFZ4kA","partitions":{"0":[1]}})");
  site.tree.erase("/controller");
  ASSERT_EVENTUALLY(has(site.broker.log(), "does not match the topic ID for partition orders-0"));
  ASSERT_EVENTUALLY(has(site.cli(restore).err, "another id than that of its logs"));

  site.tree.erase("/brokers/topics/orders");
  ASSERT_EVENTUALLY(has(agent.get("/v1/deleted").body, R"("replaced":false)"));
  const Outcome restored = site.cli(restore + Words{"--wait"});
  ASSERT_EQ(restored.exit, 0) << restored.out << restored.err;
  site.broker.stop();
  site.start();
  site.broker.produce("orders", 1);
  EXPECT_EQ(site.broker.records_after_retention("orders"), kRecords + 1);
  EXPECT_EQ(consume(site.broker, "orders", kRecords + 1), kRecords + 1);
}

/// Three stock brokers with an authorizer, and a service beside each.
class RestoreWithFollowers : public ::testing::Test {
 protected:
  RestoreWithFollowers() {
    for (KafkaBroker* broker : brokers) broker->launch();
    for (KafkaBroker* broker : brokers) {
      if (!broker->await_start()) throw std::runtime_error("a broker did not start: " + broker->log());
      agents.push_back(start_beside(*broker, dir));
    }
  }

  void create(const std::string& topic, const std::string& assignment) {
    const Outcome made =
        site.cli({"topics", "--create", "--topic", topic, "--replica-assignment", assignment});
    if (made.exit != 0) throw std::runtime_error(made.err);
  }
  static std::string state_path(const std::string& topic) {
    return "/brokers/topics/" + topic + "/partitions/0/state";
  }
  json state(const std::string& topic) { return json::parse(site.tree.get(state_path(topic))); }
  int version(const std::string& topic) { return site.tree.apply(zk::stat(state_path(topic))).stat.version; }
  json partitions(const std::string& topic) {
    return json::parse(site.tree.get("/brokers/topics/" + topic))["partitions"];
  }
  [[nodiscard]] AgentMemory remains() const {
    return must(must(RemoteAgent::open({agents[0]->socket()})).remains());
  }
  bool is_remembered(const std::string& topic) {
    const AgentMemory known = remains();
    return known.layouts.contains(topic) &&
           known.layouts.at(topic).back().partitions[0].version == version(topic) &&
           known.layouts.at(topic).back().partitions[0].leader >= 0;
  }
  void lose(const std::string& topic) {
    ASSERT_EVENTUALLY(is_remembered(topic));
    site.tree.delete_topic(topic);
    ASSERT_EVENTUALLY(agents[0]->retention(topic) == "404");
  }
  Outcome command(const Words& words) {
    return site.cli(words + Words{"--agent", agents[0]->socket(), "--zookeeper", site.ensemble});
  }
  void restore(const Words& flags = {}) {
    const Outcome restored = command(Words{"restore", "--all", "--yes"} + flags);
    ASSERT_EQ(restored.exit, 0) << restored.out << restored.err;
  }

  void expect_a_stray_folder_not_to_count() {
    create("earlier", "3");
    create("strayed", "1:2");
    third.produce("earlier", 5);
    first.produce("strayed", 1000);
    const std::filesystem::path logs = third.settings.at("log.dirs");
    std::filesystem::copy(logs / "earlier-0", logs / "strayed-0");
    std::filesystem::remove(logs / "strayed-0/partition.metadata");
    std::ofstream(logs / "strayed-0/leader-epoch-checkpoint") << "0\n1\n7 0\n";
    lose("strayed");
    restore();
    EXPECT_EQ(partitions("strayed"), json::parse(R"({"0":[1,2]})"));
    EXPECT_EQ(consume(first, "strayed", 1000), 1000);
  }

  /// The leader is not the preferred one, and its version is more than one transaction can reach.
  void expect_the_running_leader_to_stay() {
    constexpr int kPast = 5000;
    create("led", "1:2");
    first.produce("led", kRecords);
    json moved = state("led");
    moved.update({{"leader", 2}, {"leader_epoch", 5}});
    site.tree.apply_all(std::vector(kPast, zk::set(state_path("led"), moved.dump())));
    site.tree.erase("/controller");
    ASSERT_EVENTUALLY(
        has(read_file(second.settings.at("log.dirs") + "/led-0/leader-epoch-checkpoint"), "\n5 "));
    second.produce("led", kRecords);  // The two logs are alike again.
    lose("led");
    restore();
    EXPECT_EQ(state("led")["leader"], 2);
    EXPECT_GT(version("led"), kPast);
    ASSERT_EVENTUALLY(state("led")["isr"].size() == 2) << "the leader has taken the state up";
    first.produce("led", kRecords);
    EXPECT_EQ(consume(first, "led", 3 * kRecords), 3 * kRecords);
  }

  /// Leaves broker 2 dead at offset 110, and broker 1 at 140, with the entries of 200 in their indexes.
  void expect_a_waiting_plan_to_be_refused_once_the_leader_dies() {
    create("cut", "1:2");
    first.ask({"spread", "cut", "0", "200", "0", "0"});
    first.ask({"truncate", "cut", "100"});
    const int kept = std::stoi(first.ask({"records", "cut"}));
    ASSERT_EVENTUALLY(std::stoi(second.ask({"records", "cut"})) == kept);
    first.ask({"spread", "cut", "0", std::to_string(110 - kept), "0", "0"});

    lose("led");
    Admin admin = must(Admin::connect({.ensemble = site.ensemble}));
    const RecoveryPlan plan = must(admin.plan_recovery({.remains = remains()}));
    ASSERT_EQ(plan.topics.at(0).partitions.at(0).state.leader, 2);
    second.kill();
    EXPECT_TRUE(fails(admin.recover(plan), ErrorCode::kRefused, "have moved on"));
    EXPECT_FALSE(site.tree.exists("/brokers/topics/led"));
    restore();
    EXPECT_EQ(state("led")["leader"], 1);
    first.ask({"spread", "cut", "0", "30", "0", "0"});
  }

  void delete_the_chroot() {
    for (const auto& agent : agents) agent->signal(SIGSTOP);
    Tree(ZooKeeperServer::shared().address()).erase(site.ensemble.substr(site.ensemble.find('/')));
    for (const auto& agent : agents) agent->signal(SIGCONT);
  }

  const Settings settings = {{"zookeeper.session.timeout.ms", "6000"},
                             {"replica.lag.time.max.ms", "3000"},
                             {"log.retention.ms", "-1"},
                             {"auto.leader.rebalance.enable", "false"},
                             {"authorizer.class.name", "kafka.security.authorizer.AclAuthorizer"},
                             {"allow.everyone.if.no.acl.found", "true"}};
  Site site{"3.9.2", settings};
  KafkaBroker& first = site.broker;
  KafkaBroker second{"3.9.2", site.ensemble, 2, settings};
  KafkaBroker third{"3.9.2", site.ensemble, 3, settings};
  const std::array<KafkaBroker*, 3> brokers = {&first, &second, &third};
  TempDir dir;
  std::vector<std::unique_ptr<Daemon>> agents;
};

TEST_F(RestoreWithFollowers, NoRecordIsLostFromOneTopicToTheWholeTreeAndThroughTheRestart) {
  create("orders", "1:2");
  create("wide", "1,3");
  third.produce("wide", kRecords, 1);
  for (int i = 0; i < 4; ++i) first.ask({"produce-idempotently", "orders"});
  site.tree.put("/kafka-acl/Topic/secret", R"({"version":1,"acls":[]})");
  ASSERT_NO_FATAL_FAILURE(expect_a_stray_folder_not_to_count());
  ASSERT_NO_FATAL_FAILURE(expect_the_running_leader_to_stay());
  ASSERT_NO_FATAL_FAILURE(expect_a_waiting_plan_to_be_refused_once_the_leader_dies());

  const std::string id = json::parse(site.tree.get("/cluster/id"))["id"];
  const int last_epoch = std::stoi(site.tree.get("/controller_epoch"));
  ASSERT_EVENTUALLY(is_remembered("wide") && is_remembered("cut"));
  third.kill();
  agents.pop_back();
  first.kill();
  ASSERT_EVENTUALLY(site.tree.children("/brokers/ids").empty());
  delete_the_chroot();
  ASSERT_EVENTUALLY(has(site.cli({"status", "--agent", agents[0]->socket()}).out, "restart no broker"));
  ASSERT_EQ(command({"init"}).exit, 0);
  ASSERT_EQ(command({"init", "--cluster-id=" + id}).exit, 0);
  // Against the runbook, the replica that is behind starts now, and becomes the controller.
  ASSERT_TRUE(second.start()) << second.log();
  ASSERT_EVENTUALLY(site.tree.exists("/controller"));
  EXPECT_GT(std::stoi(site.tree.get("/controller_epoch")), last_epoch);

  const Outcome refused = command({"restore", "--all", "--yes", "--timeout", "4s"});
  EXPECT_EQ(refused.exit, 2);
  EXPECT_TRUE(has(refused.err, "ACLs were lost") && has(refused.out, "the ACLs of topics"))
      << refused.out << refused.err;
  EXPECT_EQ(site.tree.children("/brokers/topics"), Lines());
  const Outcome forced = command({"restore", "--all", "--yes", "--timeout", "4s", "--force"});
  ASSERT_TRUE(site.tree.exists("/brokers/topics/wide")) << forced.out << forced.err;
  EXPECT_EQ(partitions("wide"), json::parse(R"({"0":[1],"1":[3]})"));
  EXPECT_EQ(state("cut")["isr"], json{1});

  first.launch();
  ASSERT_TRUE(third.start() && first.await_start());
  for (int i = 0; i < 6; ++i) EXPECT_EQ(first.ask({"produce-idempotently", "orders"}), std::to_string(4 + i));
  for (const auto& [topic, count] :
       {std::pair("orders", 10), {"strayed", 1000}, {"led", 3 * kRecords}, {"cut", 140}}) {
    EXPECT_EQ(consume(first, topic, count), count) << topic;
    const Words records = {"records", topic};
    const std::string all = std::to_string(count);
    ASSERT_EVENTUALLY(second.ask(records) == all) << topic;
  }
  third.produce("wide", 1, 1);
  EXPECT_EQ(third.ask({"records", "wide"}), std::to_string(kRecords + 1));
}

}  // namespace
}  // namespace topicconf::testing
