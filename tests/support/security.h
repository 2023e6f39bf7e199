// A certificate authority, a KDC, and ZooKeeper servers that use them. All are private, and on loopback.
#pragma once

#include "support/zookeeper_server.h"

namespace topicconf::testing {

inline constexpr const char* kStorePassword = "store-secret";
inline constexpr const char* kLoginPassword = "login-secret";

/// For each of `server`, `client`, `expired` and `stranger`, whom another authority signed, this folder has
/// NAME.crt, NAME.key and both in NAME.pem. They are for localhost, and all but the server's for 127.0.0.1.
/// `numeric` is for 127.0.0.1 alone, and `elsewhere` for neither. It also has ca.crt, other-ca.crt, and
/// client and trust as .p12, as .jks, and as .rc2, which is PKCS12 with Java 8's ciphers.
const TempDir& certificates();

/// The lines of server.properties for mutual TLS. `type` is p12, jks or rc2.
std::string tls_properties(const std::string& type);

/// The text of a JAAS file.
std::string digest_jaas(const std::string& password = kLoginPassword);

/// It knows zookeeper/localhost, kafka/localhost and zk/shared, whose keys are in NAME.keytab.
class Kdc {
 public:
  Kdc();
  static Kdc& shared();

  /// The text of a JAAS file, for the principal that begins with `name`.
  [[nodiscard]] std::string keytab_jaas(const std::string& section, const std::string& name) const;
  [[nodiscard]] std::string file(const std::string& name) const { return dir_ / name; }
  [[nodiscard]] Words environment() const {
    return {"KRB5_CONFIG=" + file("krb5.conf"), "KRB5_KDC_PROFILE=" + file("krb5.conf")};
  }

 private:
  TempDir dir_;
  ReservedPort port_;
  std::optional<Process> process_;
};

class SecuredZooKeeper {
 public:
  enum class Login { kNone, kPassword, kKerberos };
  struct Options {
    std::string certificate{};  ///< Its own, by name. Empty for no TLS.
    Login login = Login::kNone;
    Words settings{};
    std::string principal = "zookeeper";
  };

  explicit SecuredZooKeeper(const Options& options);

  /// By the name in its certificate and its principal.
  [[nodiscard]] std::string tls_address() const { return "localhost:" + std::to_string(tls_port_.number()); }
  [[nodiscard]] std::string plain_address() const { return "localhost:" + std::to_string(server_->port()); }
  ZooKeeperServer& server() { return *server_; }
  /// Restarts it with another password than kLoginPassword.
  void change_password();

 private:
  TempDir dir_;
  ReservedPort tls_port_;
  std::optional<ZooKeeperServer> server_;
};

}  // namespace topicconf::testing
