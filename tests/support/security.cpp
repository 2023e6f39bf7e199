#include "support/security.h"

#include <fmt/core.h>

#include "support/wait.h"

namespace topicconf::testing {
namespace {

void run_script(const std::string& script, const TempDir& dir, const Words& environment) {
  const Outcome outcome =
      run({"sh", "-ec", R"(cd "$0"; PATH="$1:$PATH"; )" + script, dir.path(), source_file("build/tools")},
          environment);
  if (outcome.exit != 0)
    throw std::runtime_error("a setup failed; run ./dev setup. " + outcome.out + outcome.err);
}

}  // namespace

const TempDir& certificates() {
  static const TempDir dir;
  if (std::filesystem::exists(dir / "trust.jks")) return dir;
  run_script(R"(
      key='-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'
      for ca in ca other-ca; do openssl req -x509 $key -subj /CN=$ca -keyout $ca.key -out $ca.crt; done
      sign() {
        openssl req $key -subj /CN=$1 -addext subjectAltName=$4 -keyout $1.key |
          openssl x509 -req -CA $2.crt -CAkey $2.key -days $3 -copy_extensions copy -out $1.crt
        cat $1.key $1.crt >$1.pem
      }
      sign server ca 30 DNS:localhost
      sign numeric ca 30 IP:127.0.0.1
      sign elsewhere ca 30 DNS:zk.example,IP:192.0.2.1
      sign client ca 30 DNS:localhost,IP:127.0.0.1
      sign expired ca -1 DNS:localhost,IP:127.0.0.1
      sign stranger other-ca 30 DNS:localhost,IP:127.0.0.1
      openssl pkcs12 -export -in client.pem -passout env:PASSWORD -out client.p12
      tool="keytool -J-XX:TieredStopAtLevel=1 -noprompt"
      $tool -importkeystore -srckeystore client.p12 -srcstorepass $PASSWORD \
        -destkeystore client.jks -deststoretype JKS -deststorepass $PASSWORD
      $tool -importcert -file ca.crt -storepass $PASSWORD -keystore trust.p12 -storetype PKCS12
      java8=-J-Dkeystore.pkcs12.legacy
      $tool $java8 -importkeystore -srckeystore client.p12 -srcstorepass $PASSWORD \
        -destkeystore client.rc2 -deststoretype PKCS12 -deststorepass $PASSWORD
      $tool $java8 -importcert -file ca.crt -storepass $PASSWORD -keystore trust.rc2 -storetype PKCS12
      $tool -importcert -file ca.crt -storepass $PASSWORD -keystore trust.jks -storetype JKS)",
             dir, {std::string("PASSWORD=") + kStorePassword});
  return dir;
}

std::string tls_properties(const std::string& type) {
  return fmt::format(R"(zookeeper.ssl.client.enable=true
zookeeper.clientCnxnSocket=org.apache.zookeeper.ClientCnxnSocketNetty
zookeeper.ssl.keystore.location={0}/client.{1}
zookeeper.ssl.keystore.password={2}
zookeeper.ssl.truststore.location={0}/trust.{1}
zookeeper.ssl.truststore.password={2}
)",
                     certificates().path(), type, kStorePassword);
}

std::string digest_jaas(const std::string& password) {
  return R"(Client { org.apache.zookeeper.server.auth.DigestLoginModule required username="kafka" password=")" +
         password + "\"; };\n";
}

Kdc::Kdc() {
  dir_.write("krb5.conf",
             fmt::format(R"([libdefaults]
  default_realm = EXAMPLE.TEST
  dns_lookup_kdc = false
  dns_lookup_realm = false
  dns_canonicalize_hostname = false
  udp_preference_limit = 1
[logging]
  kdc = STDERR
[kdcdefaults]
  # Nobody uses UDP, and that port of 127.0.0.1 is held as the reservation.
  kdc_listen = 127.0.0.2:{3}
  kdc_tcp_listen = {0}
[realms]
  EXAMPLE.TEST = {{
    kdc = {0}
    database_name = {1}/database
    key_stash_file = {1}/stash
    max_renewable_life = 1d
  }}
[dbmodules]
  db_module_dir = {2}
)",
                         port_.address(), dir_.path(), source_file("build/tools"), port_.number()));
  run_script(R"(
      kdb5_util create -s -P master
      for name in zookeeper/localhost kafka/localhost zk/shared; do
        kadmin.local addprinc -randkey $name
        kadmin.local ktadd -k ${name%/*}.keytab $name
      done)",
             dir_, environment());
  process_.emplace(Words{source_file("build/tools/krb5kdc"), "-n"}, environment());
  if (!eventually([this] { return !process_->running() || Socket::connect(port_.number()); }) ||
      !process_->running())
    throw std::runtime_error("the KDC did not start: " + process_->err());
}

Kdc& Kdc::shared() {
  static Kdc kdc;
  return kdc;
}

std::string Kdc::keytab_jaas(const std::string& section, const std::string& name) const {
  return fmt::format(R"({} {{
  com.sun.security.auth.module.Krb5LoginModule required
  useKeyTab=true storeKey=true keyTab="{}.keytab" principal="{}/{}@EXAMPLE.TEST";
}};
)",
                     section, file(name), name, name == "zk" ? "shared" : "localhost");
}

SecuredZooKeeper::SecuredZooKeeper(const Options& options) {
  Words settings = options.settings;
  std::string jvm = "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1";
  if (!options.certificate.empty()) {
    settings = settings + Words{"secureClientPortAddress=127.0.0.1",
                                "secureClientPort=" + std::to_string(tls_port_.number()),
                                "serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory",
                                "ssl.keyStore.location=" + certificates() / (options.certificate + ".pem"),
                                "ssl.trustStore.location=" + certificates() / "trust.jks",
                                std::string("ssl.trustStore.password=") + kStorePassword};
  }
  if (options.login != Login::kNone) {
    const bool kerberos = options.login == Login::kKerberos;
    const std::string digest = fmt::format(
        R"(Server {{ org.apache.zookeeper.server.auth.DigestLoginModule required user_kafka="{}"; }};)",
        kLoginPassword);
    settings.emplace_back("authProvider.1=org.apache.zookeeper.server.auth.SASLAuthenticationProvider");
    jvm += " -Djava.security.auth.login.config=" +
           dir_.write("jaas", kerberos ? Kdc::shared().keytab_jaas("Server", options.principal) : digest);
    if (kerberos) jvm += " -Djava.security.krb5.conf=" + Kdc::shared().file("krb5.conf");
  }
  server_.emplace(ZooKeeperServer::Options{.settings = settings, .environment = {jvm}});
}

void SecuredZooKeeper::change_password() {
  std::string jaas = read_file(dir_ / "jaas");
  dir_.write("jaas", jaas.insert(jaas.find(kLoginPassword), "new-"));
  server_->kill();
  server_->start();
}

}  // namespace topicconf::testing
