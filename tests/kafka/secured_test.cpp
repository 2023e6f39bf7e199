// A real broker with zookeeper.set.acl=true, and our programs given nothing but its files.
#include <topicconf/properties.h>

#include "embedding/code_blocks.h"
#include "embedding/policies.h"
#include "kafka/peer.h"
#include "support/daemon.h"
#include "support/expect.h"
#include "support/packages.h"
#include "support/security.h"
#include "support/tree.h"

namespace topicconf::testing {
namespace {

class SecuredKafka : public ::testing::Test {
 protected:
  /// Returns server.properties.
  std::string configure(const std::string& name, const std::string& ensemble, const std::string& more) {
    return dir.write(name,
                     "broker.id=1\nzookeeper.set.acl=true\nlog.retention.hours=72\nlog.cleaner.enable="
                     "false\ncontrolled.shutdown.enable=false\n"
                     "topicconf.id=plug-in\ntopicconf.ready.timeout.ms=60000\nzookeeper.connect=" +
                         ensemble + "\nlisteners=PLAINTEXT://" + port.address() + "\nlog.dirs=" +
                         dir / "logs\n" + code_blocks("policy.md", "properties").at(0) + more);
  }
  void start_broker(const std::string& properties, const Words& jvm = {}) {
    kafka.emplace(jvm + Words{"-Djava.security.auth.login.config=" + dir / "jaas.conf"});
    kafka->call("start", {{"broker", 1}, {"config", to_settings(must(read_properties(properties)))}});
  }
  std::string command(int exit, const Words& arguments) {
    const Outcome outcome =
        run(Words{installed() / "usr/bin/topicconf"} + arguments + Words{"--timeout", "50s"}, environment);
    EXPECT_EQ(outcome.exit, exit) << outcome.out << outcome.err;
    return outcome.out + outcome.err;
  }
  std::string ask(const std::string& call, json request) {
    request.update({{"broker", 1}, {"topic", "orders"}});
    return kafka->try_call(call, request).value("error", "");
  }

  /// The service is configured with the broker's two files, and the command finds all through the service.
  void expect_the_main_jobs(const std::string& properties, const std::string& anonymously) {
    ASSERT_EQ(ask("create_by_counts", {{"partitions", 1}}), "");
    EXPECT_EQ(ask("produce", {{"partition", 0}, {"bytes", 10}}), "");
    const std::string config =
        dir.write("topicconfd.conf", read_file(installed() / "etc/topicconf/topicconfd.conf") +
                                         "server-properties = " + properties +
                                         "\njaas-file = " + dir / "jaas.conf\nstate-dir = " +
                                         dir / "state\nsocket = " + dir / "agent.sock");
    environment.push_back("TOPICCONF_CONFIG=" + config);
    const Process daemon({installed() / "usr/bin/topicconfd", "--config", config}, environment);
    ASSERT_EVENTUALLY(has(exchange(Socket::connect(dir / "agent.sock"), get_request("/v1/agents")).body,
                          R"(-1","state":"live")"))
        << daemon.err();

    command(0, {"policy", "set", dir.write("policy.json", kEnforcingPolicy)});
    const Words alter = {"configs",      "--alter",         "--topic",          "orders",
                         "--add-config", "retention.ms=2d", "--allow-data-loss"};
    EXPECT_TRUE(has(command(1, alter + Words{"--zookeeper", anonymously}), "no write permission"));
    EXPECT_TRUE(has(command(0, alter + Words{"--wait"}), "applied by 2 of 2")) << kafka->log();
    ASSERT_EVENTUALLY(kafka->call("log_config", {{"broker", 1}, {"topic", "orders"}})["retention.ms"] ==
                      "172800000");
    EXPECT_TRUE(has(ask("alter", {{"config", {{"retention.ms", kThirtyDays}}}}), "the policy forbids"));
    EXPECT_EQ(ask("alter", {{"config", {{"retention.ms", "86400000"}}}}), "");

    command(0, {"topics", "--create", "--topic", "ours", "--partitions", "1", "--replication-factor", "1"});
    EXPECT_EQ(kafka->call("produce", {{"topic", "ours"}, {"partition", 0}, {"bytes", 10}}), 0);
    ASSERT_EVENTUALLY(has(command(0, {"accept", "--topic", "orders"}), "Accepted the cut"));
    ASSERT_EVENTUALLY(!has(command(0, {"status"}), "RECORDS AT RISK"));
    EXPECT_TRUE(has(command(0, {"doctor"}), "No problems found"));
    EXPECT_FALSE(has(daemon.err() + kafka->log(), "-secret"));
  }

  TempDir dir;
  ReservedPort port;
  Words environment;
  std::optional<Peer> kafka;
};

TEST_F(SecuredKafka, WithMutualTlsAndDigestMd5) {
  // It is reached as localhost.
  SecuredZooKeeper zookeeper({.certificate = "numeric", .login = SecuredZooKeeper::Login::kPassword});
  const std::string jaas = dir.write("jaas.conf", digest_jaas());
  // The plug-in gets JKS, which only it can read.
  start_broker(configure("broker.properties", zookeeper.tls_address() + "/kafka", tls_properties("jks")));
  const std::string properties =
      configure("server.properties", zookeeper.tls_address() + "/kafka", tls_properties("p12"));

  command(0, {"init", "--server-properties", properties, "--jaas-file", jaas, "--zookeeper",
              zookeeper.tls_address() + "/ours"});
  Tree tree(zookeeper.server().address());
  for (const std::string path : {"", "/config", "/config/topics", "/config/changes", "/brokers/ids",
                                 "/brokers/topics", "/admin", "/admin/delete_topics"})
    EXPECT_EQ(tree.apply(zk::get_acl("/ours" + path)).acl, tree.apply(zk::get_acl("/kafka" + path)).acl)
        << path;
  for (const char* path : {"/ours/config/brokers", "/kafka/config/brokers"})
    EXPECT_EQ(tree.send(zk::list(path)).status, zk::Status::kNoAuth) << path;

  expect_the_main_jobs(properties, zookeeper.plain_address() + "/kafka");
}

TEST_F(SecuredKafka, WithKerberosOnATreeThatInitMade) {
  const SecuredZooKeeper zookeeper({.login = SecuredZooKeeper::Login::kKerberos, .principal = "zk"});
  const std::string jaas = dir.write("jaas.conf", Kdc::shared().keytab_jaas("Client", "kafka"));
  const std::string properties = configure("server.properties", zookeeper.plain_address() + "/kafka", "");
  environment = Kdc::shared().environment() + Words{"TOPICCONF_KERBEROS_SERVICE=zk/shared"};
  command(0, {"init", "--server-properties", properties, "--jaas-file", jaas});
  start_broker(properties,
               {"-Djava.security.krb5.conf=" + Kdc::shared().file("krb5.conf"),
                "-Dzookeeper.server.principal=zk/shared", "-Dzookeeper.server.realm=EXAMPLE.TEST"});
  expect_the_main_jobs(properties, zookeeper.plain_address() + "/kafka");
}

TEST_F(SecuredKafka, TheDoctorClosesWhatKafkasMigratorLeavesOpen) {
  const SecuredZooKeeper zookeeper({.login = SecuredZooKeeper::Login::kPassword});
  const std::string jaas = dir.write("jaas.conf", digest_jaas());
  const Words anonymous = {"--zookeeper", zookeeper.plain_address() + "/kafka"};
  command(0, Words{"init"} + anonymous);
  command(0, Words{"policy", "set", dir.write("policy.json", kEnforcingPolicy)} + anonymous);
  const Outcome migrated = run(java({"-XX:TieredStopAtLevel=1", "-Djava.security.auth.login.config=" + jaas,
                                     "kafka.admin.ZkSecurityMigrator", "--zookeeper.acl", "secure",
                                     "--zookeeper.connect", anonymous.back()}));
  ASSERT_EQ(migrated.exit, 0) << migrated.err;

  EXPECT_TRUE(
      has(command(2, Words{"doctor"} + anonymous), "/kafka/topicconf/policy: anybody has the rights"));
  command(0,
          Words{"doctor", "--repair", "--yes", "--backup", dir / "backup", "--jaas-file", jaas} + anonymous);
  EXPECT_TRUE(has(command(1, Words{"policy", "unset"} + anonymous), "no delete permission"));
}

}  // namespace
}  // namespace topicconf::testing
