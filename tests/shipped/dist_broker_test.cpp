// The tarball's programs, and the jar in a real broker, on glibc 2.28 with no other library in reach.
#include <topicconf/properties.h>

#include "embedding/code_blocks.h"
#include "shipped/shipped.h"
#include "support/daemon.h"
#include "support/security.h"
#include "support/site.h"

namespace topicconf::testing {
namespace {

/// The variables that the manual gives its sidecar, with each of its folders below `dir`.
Words sidecar_environment(const TempDir& dir) {
  Words variables = {"TOPICCONF_CONFIG="};
  for (const std::string& line : lines_of(code_blocks("service.md", "yaml").at(0))) {
    const std::size_t name = line.find("TOPICCONF_");
    if (name == std::string::npos) continue;
    const std::size_t colon = line.find(": ", name);
    const std::string value = line.substr(colon + 2);
    variables.push_back(line.substr(name, colon - name) + "=" + (value.starts_with('/') ? dir.path() : "") +
                        value);
  }
  return variables;
}

TEST(OldGlibc, AGuardedBrokerAndItsSidecarDoTheMainJobOnASecuredEnsemble) {
  const TempDir dir;
  SecuredZooKeeper zookeeper({.certificate = "server", .login = SecuredZooKeeper::Login::kPassword});
  Settings settings = guard_settings();
  settings.merge(to_settings(must(parse_properties(tls_properties("jks"), "TLS"))));
  settings.insert({{"zookeeper.set.acl", "true"},
                   {"zookeeper.clientCnxnSocket", "org.apache.zookeeper.ClientCnxnSocketNetty"}});
  KafkaBroker broker("3.9.2", zookeeper.tls_address() + "/kafka", 1, settings);
  std::filesystem::create_directories(dir / "etc/kafka");
  broker.jvm_options.push_back("-Djava.security.auth.login.config=" +
                               dir.write("etc/kafka/jaas.conf", digest_jaas()));
  broker.jar = unpacked() / "share/java/topicconf.jar";
  EXPECT_TRUE(read_file(broker.jar) == read_file(shipped("dist", "", ".jar")));
  broker.java = on_old_glibc({java8_home(), source_file("tests")}) + Words{java8_home() + "/bin/java"};
  ASSERT_TRUE(broker.start()) << broker.log();
  broker.create("orders", retention_of(kForEver));
  broker.produce("orders", kRecords);

  dir.write("etc/kafka/server.properties",
            read_file(broker.properties_file()) + tls_properties("jks") +
                "zookeeper.ssl.truststore.location=" + certificates() / "trust.rc2");
  const Words environment = sidecar_environment(dir);
  const Process daemon(on_old_glibc() + Words{unpacked() / "bin/topicconfd"}, environment);
  const auto command = [&](const Words& arguments) {
    const Outcome outcome =
        run(on_old_glibc() + Words{unpacked() / "bin/topicconf"} + arguments, environment);
    return std::to_string(outcome.exit) + " " + outcome.out + outcome.err;
  };
  ASSERT_EVENTUALLY(has(daemon.err(), " topics in ") && has(command({"status"}), "enforce"))
      << daemon.err() << broker.log();
  ASSERT_EVENTUALLY(has(command({"status", "--output", "json"}), R"("id":"sidecar-1","state":"live")"));

  const std::string altered =
      command({"configs", "--alter", "--topic", "orders", "--add-config", "retention.ms=30d",
               "--allow-data-loss", "--wait-brokers", "--wait-timeout", "50s"});
  EXPECT_TRUE(altered.starts_with("0 ") && has(altered, "applied by 2 of 2")) << altered;
  EXPECT_EQ(broker.runs("orders"), "2592000000");
  EXPECT_TRUE(has(command({"history"}), "→ 30d"));
  EXPECT_TRUE(has(command({"usage"}), "orders"));

  Tree tree(zookeeper.server().address() + "/kafka", "");
  const std::string good = tree.get("/config/topics/orders");
  const Outcome damaged = broker.tool({"org.apache.zookeeper.ZooKeeperMain", "-server",
                                       zookeeper.plain_address(), "set", "/kafka/config/topics/orders", "{"});
  ASSERT_EQ(damaged.exit, 0) << damaged.out << damaged.err;
  broker.stop();
  ASSERT_TRUE(broker.start()) << broker.log();
  ASSERT_EVENTUALLY(tree.get("/config/topics/orders") == good);
  EXPECT_EQ(broker.records_after_retention("orders"), kRecords);
}

TEST(OldGlibc, KerberosIsNeededOnlyWhenItIsAskedFor) {
  const TempDir dir;
  const Words list = on_old_glibc() + Words{unpacked() / "bin/topicconf", "init", "--dry-run", "--zookeeper",
                                            ZooKeeperServer::shared().address() + "/none"};
  EXPECT_EQ(run(list).exit, 0);
  const Outcome refused = run(
      list +
      Words{"--jaas-file",
            dir.write(
                "jaas",
                "Client { com.sun.security.auth.module.Krb5LoginModule required useTicketCache=true; };")});
  EXPECT_EQ(refused.exit, 1);
  EXPECT_TRUE(has(refused.err, "a Kerberos login needs the system's library: libgssapi_krb5.so.2"));
  EXPECT_TRUE(has(refused.err, "krb5-libs on RHEL"));
}

}  // namespace
}  // namespace topicconf::testing
