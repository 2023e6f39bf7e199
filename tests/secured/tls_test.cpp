#include <topicconf/admin.h>

#include "secured/secured_test.h"
#include "zk/asio/stores.h"

namespace topicconf::testing {
namespace {

class Tls : public SecuredTest {
 protected:
  static SecuredZooKeeper& mutual() {
    static SecuredZooKeeper server({.certificate = "server"});
    return server;
  }
  static Words pem(const std::string& client = "client",
                   const std::string& address = mutual().tls_address()) {
    return {"--zookeeper", address,
            "--tls-ca",    files() / "ca.crt",
            "--tls-cert",  files() / (client + ".crt"),
            "--tls-key",   files() / (client + ".key")};
  }
  Words properties(const std::string& text) {
    return {"--server-properties",
            dir.write("server.properties", "zookeeper.connect=" + mutual().tls_address() + "\n" + text)};
  }
  static const TempDir& files() { return certificates(); }
};

TEST_F(Tls, WorksFromFlagsFromServerPropertiesAndFromKafkasConfigFile) {
  expect_the_main_job(pem());
  expect_the_main_job(properties(tls_properties("p12")));
  const std::string in_pem = "zookeeper.ssl.keystore.location=" + files() / "client.pem" +
                             "\nzookeeper.ssl.truststore.location=" + files() / "ca.crt";
  expect_the_main_job({"--zookeeper", mutual().tls_address(), "--zk-tls-config-file",
                       dir.write("tls", tls_properties("p12") + in_pem)});
}

TEST_F(Tls, InitWarnsThatACertificateAloneLocksOutBrokersWithAnother) {
  const Words init = {"init", "--dry-run", "--zookeeper", mutual().tls_address() + "/locked"};
  EXPECT_TRUE(
      has(command(0, init + properties(tls_properties("p12") + "\nzookeeper.set.acl=true")), "--jaas-file"));
}

TEST_F(Tls, FlagsForTheCertificateLeaveTheBrokersTruststore) {
  command(0, Words{"init", "--tls-cert", files() / "client.crt", "--tls-key", files() / "client.key"} +
                 properties(tls_properties("p12")));
}

TEST_F(Tls, AConfigProvidersPlaceholderIsNamed) {
  const Words flags = properties(tls_properties("p12") + "\nzookeeper.ssl.keystore.password=${file:/p:k}");
  EXPECT_TRUE(has(command(1, Words{"topics", "--list"} + flags), "config provider"));
}

TEST_F(Tls, WorksWithoutAClientCertificateWhereTheServerAllows) {
  const SecuredZooKeeper lenient({.certificate = "server", .settings = {"ssl.clientAuth=none"}});
  expect_the_main_job({"--zookeeper", lenient.tls_address(), "--tls-ca", files() / "ca.crt"});
}

TEST_F(Tls, TrustsOnlyTheGivenAuthorities) {
  environment = {"SSL_CERT_FILE=" + files() / "ca.crt"};  // As if the system trusted it.
  expect_refusal({"--zookeeper", mutual().tls_address(), "--tls-ca", files() / "other-ca.crt"},
                 "is not trusted");
  EXPECT_TRUE(has(command(1, Words{"status"} + properties("zookeeper.ssl.client.enable=true")),
                  "no certificate authority is named"));
}

TEST_F(Tls, ChecksTheHostNameUnlessTheBrokerDoesNot) {
  const SecuredZooKeeper other({.certificate = "elsewhere"});
  expect_refusal(pem("client", other.tls_address()),
                 "is not for the host name 'localhost', nor for its address");
  command(0, Words{"init", "--zookeeper", other.tls_address()} +
                 properties(tls_properties("p12") +
                            "zookeeper.ssl.endpoint.identification.algorithm=\nzookeeper.connect=" +
                            other.tls_address()));
}

TEST_F(Tls, ACertificateMayBeForTheServersNameOrForItsAddress) {
  command(0, Words{"init"} + pem("client", "127.0.0.1" + mutual().tls_address().substr(9)));
  const SecuredZooKeeper numeric({.certificate = "numeric"});
  command(0, Words{"init"} + pem("client", numeric.tls_address()));
  expect_refusal({"--zookeeper", numeric.tls_address(), "--tls-ca", files() / "other-ca.crt"},
                 "is not trusted");
}

TEST_F(Tls, EachFaultOfACertificateHasItsOwnError) {
  const SecuredZooKeeper outdated({.certificate = "expired"});
  expect_refusal(pem("client", outdated.tls_address()), "or of its authority, has expired");
  expect_refusal(pem("expired"), "this client's certificate has expired");
  expect_refusal(pem("stranger"), "does not accept this client's certificate");
  expect_refusal({"--zookeeper", mutual().tls_address(), "--tls-ca", files() / "ca.crt"},
                 "wants a client certificate");
  command(0, Words{"init"} + pem("client", outdated.tls_address() + "," + mutual().tls_address()));
}

TEST_F(Tls, TheWrongKindOfPortIsNamedAndNeverUsed) {
  for (const char* client : {"c", "asio"})
    expect_refusal({"--zookeeper", mutual().tls_address(), "--zookeeper-client", client}, "speaks only TLS");
  expect_refusal(pem("client", mutual().plain_address()), "does not speak TLS");
  expect_refusal(pem("client", ZooKeeperServer::shared().address()), "does not speak TLS");
  EXPECT_TRUE(
      has(command(1, Words{"status", "--zookeeper-client", "c"} + pem()), "has neither TLS nor SASL"));
}

TEST_F(Tls, TheBrokersTlsIsNotForAnotherPort) {
  EXPECT_TRUE(has(
      command(0, Words{"init", "--zookeeper", mutual().plain_address()} + properties(tls_properties("jks"))),
      "without TLS"));
}

TEST_F(Tls, ReadsTheStoresThatJavaMakes) {
  EXPECT_TRUE(has(run({"openssl", "pkcs12", "-legacy", "-info", "-noout", "-in", files() / "trust.rc2",
                       "-passin", std::string("pass:") + kStorePassword})
                      .err,
                  "40BitRC2"));
  for (const char* type : {"jks", "rc2"}) expect_the_main_job(properties(tls_properties(type)));
  command(0, Words{"status"} + properties(tls_properties("jks") + "zookeeper.ssl.truststore.password="));
}

TEST_F(Tls, OneJksStoreMayHoldTheKeyAndTheAuthorities) {
  const std::string both = dir.write("both", read_file(files() / "client.jks"));
  const Words keytool = {"keytool", "-noprompt", "-keystore", both, "-storepass", kStorePassword};
  for (const std::string ca : {"other-ca", "ca"})
    ASSERT_EQ(run(keytool + Words{"-importcert", "-alias", ca, "-file", files() / (ca + ".crt")}).exit, 0);
  const std::string trusting = tls_properties("jks") + "zookeeper.ssl.truststore.location=" + both;
  const Words init = Words{"init"} + properties(trusting + "\nzookeeper.ssl.keystore.location=" + both);
  command(0, init);

  ASSERT_EQ(run(keytool + Words{"-keypasswd", "-alias", "1", "-new", "other-secret"}).exit, 0);
  EXPECT_TRUE(has(command(1, init), "its key has another password than the store"));
  command(0, Words{"init"} + properties(trusting));
}

TEST_F(Tls, NoPartOfAJksStorePassesForTheWhole) {
  const std::string whole = read_file(files() / "client.jks");
  const auto read = [](const std::string& bytes, const std::string& password) {
    return zk::read_store({}, bytes, password, zk::StoreUse::kIdentity);
  };
  ASSERT_TRUE(must(read(whole, kStorePassword)).key);
  for (const char* wrong : {"", "wrong"})
    EXPECT_TRUE(fails(read(whole, wrong), ErrorCode::kInvalidArgument, "password is missing or wrong"));
  for (std::size_t size = 4; size < whole.size(); ++size) {
    ASSERT_TRUE(fails(read(whole.substr(0, size), kStorePassword), ErrorCode::kInvalidArgument, "cut short"))
        << size;
    std::string damaged = whole;
    ++damaged[size];
    ASSERT_FALSE(read(damaged, kStorePassword)) << size;
  }
}

TEST_F(Tls, AFileThatCannotBeUsedIsNamedWithTheCause) {
  const std::string key = "zookeeper.ssl.keystore.";
  for (const auto& [setting, cause] :
       Settings{{key + "password=wrong-secret", "client.p12': its password is missing or wrong"},
                {key + "location=" + dir / "none", "No such file"},
                {key + "location=" + dir.write("junk", "junk"), "neither PEM nor PKCS12"},
                {key + "location=" + files() / "client.crt", "lacks a certificate or its key"},
                {"zookeeper.ssl.client.enable=yes", "server.properties:8: zookeeper.ssl.client.enable"},
                {"zookeeper.ssl.crl.enable=true", "cannot check for revoked"},
                {"zookeeper.ssl.enabled.protocols=TLSv1", "allows neither"},
                {"zookeeper.ssl.cipher.suites=NONSENSE", "names no suite"},
                {"zookeeper.ssl.cipher.suites=TLS_RSA_WITH_AES_128_CBC_SHA",
                 "a cipher suite that the server has"}})
    EXPECT_TRUE(has(command(1, Words{"status"} + properties(tls_properties("p12") + setting)), cause));
  EXPECT_TRUE(has(command(1, {"status", "--zookeeper", mutual().tls_address(), "--zk-tls-config-file",
                              dir.write("off", "a=b")}),
                  "does not turn TLS on"));
}

TEST_F(Tls, ADaemonTakesUpARenewedCertificate) {
  command(0, Words{"init"} + pem());
  const std::string store = dir.write("store.pem", read_file(files() / "expired.pem"));
  const Daemon daemon(dir, properties(tls_properties("p12") + "zookeeper.ssl.keystore.location=" + store));
  ASSERT_EVENTUALLY(has(daemon.get("/v1/status").body, "has expired"));
  dir.write("store.pem", read_file(files() / "client.pem"));
  ASSERT_EVENTUALLY(daemon.ready());
}

TEST_F(Tls, AServerThatNeverShakesHandsIsPassedOver) {
  const Socket silent = Socket::bind();
  silent.listen();
  const std::string both = "127.0.0.1:" + std::to_string(silent.port()) + "," + mutual().tls_address();
  const std::string file = dir.write("server.properties", "zookeeper.session.timeout.ms=2000");
  for (int order = 0; order < 3; ++order) {
    Admin admin =
        must(Admin::connect({.ensemble = both,
                             .server_properties = file,
                             .credentials = {.tls = TlsFiles{files() / "ca.crt", files() / "client.pem"}},
                             .timeout = kPatience}));
    EXPECT_TRUE(admin.init());
  }
}

}  // namespace
}  // namespace topicconf::testing
