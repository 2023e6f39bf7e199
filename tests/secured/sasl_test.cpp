#include "secured/secured_test.h"
#include "support/tree.h"

namespace topicconf::testing {
namespace {

class Digest : public SecuredTest {
 protected:
  static SecuredZooKeeper& zookeeper() {
    static SecuredZooKeeper server({.login = Login::kPassword});
    return server;
  }
  Words login(const std::string& password = kLoginPassword,
              const std::string& address = zookeeper().plain_address()) {
    return {"--zookeeper",         address,
            "--jaas-file",         dir.write("jaas", digest_jaas(password)),
            "--server-properties", dir.write("server.properties", "zookeeper.set.acl=true")};
  }
};

TEST_F(Digest, WritesWhereAStrangerCannotAndLogsInAgainAfterARestart) {
  expect_the_main_job(login());
  const Words create = {"topics", "--create", "--topic", "later", "--replica-assignment", "0"};
  EXPECT_TRUE(
      has(command(1, create + Words{"--zookeeper", zookeeper().plain_address()}), "no create permission"));

  const Daemon daemon(dir, login() + Words{"--id", "one"});
  ASSERT_EVENTUALLY(has(daemon.get("/v1/agents").body, R"("state":"live")"));
  zookeeper().server().kill();
  zookeeper().server().start();
  EXPECT_TRUE(has(command(0, create + Words{"--wait"} + login()), "applied by 1 of 1"));
  EXPECT_FALSE(has(Tree(zookeeper().server().address()).dump("/topicconf"), "-secret"));
}

TEST_F(Digest, APasswordThatStopsWorkingIsNamedWithinTheSession) {
  SecuredZooKeeper own({.login = Login::kPassword});
  const Words flags = login(kLoginPassword, own.plain_address());
  command(0, Words{"init"} + flags);
  const Daemon daemon(dir, flags + Words{"--session-timeout", "10m"});
  ASSERT_EVENTUALLY(daemon.ready());
  own.change_password();
  ASSERT_EVENTUALLY(has(daemon.get("/v1/status").body, "rejected the SASL login"));
}

TEST_F(Digest, TakesTheSectionThatTheBrokerDoes) {
  const std::string server =
      "KafkaServer { a.PlainLoginModule required username=k password=kafkas-secret; };\n";
  const Words flags = login();
  dir.write("jaas", server + "Zoo" + digest_jaas());
  expect_the_main_job(flags);

  dir.write("jaas", server + "Old" + digest_jaas("wrong-secret") + "Zoo" + digest_jaas());
  EXPECT_TRUE(has(command(1, Words{"init"} + flags), "but 'OldClient' and 'ZooClient'; give --jaas-section"));
  command(0, Words{"init", "--jaas-section", "ZooClient"} + flags);

  dir.write("jaas", server);
  EXPECT_TRUE(has(command(0, Words{"topics", "--list"} + flags), "so there is no login"));
}

TEST_F(Digest, AWrongPasswordIsNamed) {
  expect_refusal(login("wrong-secret"), "rejected the SASL login of 'kafka'");
}

TEST_F(Digest, NeverGoesOnWithoutTheLogin) {
  expect_refusal(login(kLoginPassword, ZooKeeperServer::shared().address()), "SASL login");
}

using Demanding = Digest;

TEST_F(Demanding, AServerThatWantsSaslSaysSoThroughEitherClient) {
  const SecuredZooKeeper strict({.certificate = "server",
                                 .login = Login::kPassword,
                                 .settings = {"sessionRequireClientSASLAuth=true"}});
  for (const char* client : {"c", "asio"})
    expect_refusal({"--zookeeper", strict.plain_address(), "--zookeeper-client", client},
                   "demands a SASL login");
  expect_the_main_job(login(kLoginPassword, strict.tls_address()) +
                      Words{"--zk-tls-config-file", dir.write("tls", tls_properties("p12"))});
}

class Kerberos : public SecuredTest {
 protected:
  Kerberos() { environment = kdc.environment() + Words{"KRB5CCNAME=" + dir / "tickets"}; }

  static SecuredZooKeeper& zookeeper() {
    static SecuredZooKeeper server({.login = Login::kKerberos});
    return server;
  }
  Words login(const std::string& jaas) {
    return {"--zookeeper",         zookeeper().plain_address(),
            "--jaas-file",         dir.write("jaas", jaas),
            "--server-properties", dir.write("server.properties", "zookeeper.set.acl=true")};
  }
  Words from_cache(const std::string& more = {}) {
    return login("Client { com.sun.security.auth.module.Krb5LoginModule required useTicketCache=true " +
                 more + "; };");
  }
  void kinit(const std::string& life) {
    ASSERT_EQ(run({"kinit", "-l", life, "-r", "1h", "-k", "-t", kdc.file("kafka.keytab"), "kafka/localhost"},
                  environment)
                  .exit,
              0);
  }

  const Kdc& kdc = Kdc::shared();
};

TEST_F(Kerberos, AKeytabWorksAndLeavesNoTicketBehind) {
  expect_the_main_job(login(kdc.keytab_jaas("Client", "kafka")));
  EXPECT_FALSE(std::filesystem::exists(dir / "tickets"));
  const zk::Acl acl = Tree(zookeeper().server().address()).apply(zk::get_acl("/topicconf")).acl;
  EXPECT_EQ(std::ranges::count(acl, "kafka/localhost@EXAMPLE.TEST", &zk::Grant::id), 1);
}

TEST_F(Kerberos, ATicketCacheWorksOnceItHasATicket) {
  expect_refusal(from_cache(), "there is no usable Kerberos ticket");
  kinit("1h");
  expect_the_main_job(from_cache());
}

TEST_F(Kerberos, ADaemonRenewsItsTicketAndLogsInAgainAfterTheFirstHasExpired) {
  command(0, Words{"init"} + login(kdc.keytab_jaas("Client", "kafka")));
  kinit("8s");
  std::filesystem::copy(dir / "tickets", dir / "first");
  const Daemon daemon(dir, from_cache("renewTGT=true"), environment);
  ASSERT_EVENTUALLY(daemon.ready());
  ASSERT_EVENTUALLY(run({"klist", "-s", dir / "first"}, environment).exit != 0);
  zookeeper().server().kill();
  ASSERT_EVENTUALLY(!daemon.ready());
  zookeeper().server().start();
  ASSERT_EVENTUALLY(daemon.ready()) << daemon.err();
  expect_refusal(from_cache("ticketCache=\"" + dir / "first" + "\""), "Ticket expired");
}

TEST_F(Kerberos, TheServersMayShareOnePrincipal) {
  const SecuredZooKeeper shared({.login = Login::kKerberos, .principal = "zk"});
  const std::string jaas = dir.write("jaas", kdc.keytab_jaas("Client", "kafka"));
  for (const char* principal : {"zk/shared", "zk/shared@EXAMPLE.TEST"})
    command(0, {"init", "--zookeeper", shared.plain_address(), "--jaas-file", jaas, "--kerberos-service",
                principal});
}

TEST_F(Kerberos, EachFaultHasItsOwnError) {
  expect_refusal(login(kdc.keytab_jaas("Client", "nobody")), "cannot log in to Kerberos as nobody/localhost");
  const Words right = login(kdc.keytab_jaas("Client", "kafka"));
  expect_refusal(right + Words{"--kerberos-service", "zk"},
                 "cannot get a Kerberos ticket for zk on localhost");
  expect_refusal(right + Words{"--kerberos-service", "kafka"}, "rejected the Kerberos login");
  expect_refusal(login(digest_jaas()), "expects DIGEST-MD5");
}

}  // namespace
}  // namespace topicconf::testing
