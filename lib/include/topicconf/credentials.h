// How to reach a secured ensemble, and to prove who we are. No secret here is ever logged or quoted in an
// error.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/result.h>

namespace topicconf {

/// Each file is PEM, PKCS12 or JKS, and is read again for each session.
struct TlsFiles {
  std::filesystem::path ca{};           ///< The only authorities that are trusted.
  std::filesystem::path certificate{};  ///< This client's, with its chain. Empty for none.
  std::filesystem::path key{};          ///< Empty if `certificate` holds it too.
  std::string ca_password{};
  std::string key_password{};
  bool check_host = true;
  bool check_revocation = false;             ///< It is not supported, so asking for it is an error.
  std::vector<std::string> protocols{};      ///< Such as `TLSv1.2`. Empty allows 1.2 and later.
  std::vector<std::string> cipher_suites{};  ///< By their standard names. Empty allows OpenSSL's defaults.
  /// PEM text, in place of `ca`, and of `certificate` and `key`.
  std::string ca_text{};
  std::string key_text{};

  /// From the `zookeeper.ssl.*` properties of a file, as Kafka's scripts read their `--zk-tls-config-file`.
  static Result<TlsFiles> read_config(const std::filesystem::path& file);
};

/// Each connection gets its own ticket, so a keytab never needs renewing.
struct KerberosLogin {
  std::string principal{};  ///< With a ticket cache, it may be empty.
  bool use_keytab = false;
  std::string keytab{};  ///< Empty for the system's default.
  bool use_ticket_cache = false;
  std::string ticket_cache{};  ///< Empty for the user's default.
  bool renew = false;          ///< Keep the ticket in that cache fresh, as `kinit -R` does.
  /// The first part of the servers' principals; or, as `name/host`, the one principal that they all have.
  std::string service = "zookeeper";
  std::filesystem::path config{};  ///< Empty for the system's krb5.conf.
};

/// For SASL: DIGEST-MD5, or Kerberos if that is set.
struct SaslLogin {
  std::string user{};
  std::string password{};
  std::optional<KerberosLogin> kerberos{};

  /// Reads the JAAS file that Kafka's brokers use: the `section` that is named, or else `Client`, or else the
  /// only one that is for ZooKeeper. Nothing if there is none, as the broker then has no login either.
  static Result<std::optional<SaslLogin>> find_in_jaas(const std::filesystem::path& file,
                                                       const std::string& section = {});
  /// The same, where there must be a login.
  static Result<SaslLogin> read_jaas(const std::filesystem::path& file);
};

enum class ZooKeeperClient {
  /// kAsio for TLS or SASL. Otherwise as $TOPICCONF_ZOOKEEPER_CLIENT says; failing that, kAsio in a guard and
  /// to read 1,000 topics or more, and kC for the rest.
  kAuto,
  kC,     ///< libzookeeper_mt, which has neither.
  kAsio,  ///< Our own.
};

/// Reads `auto`, `c` or `asio`.
Result<ZooKeeperClient> parse_zookeeper_client(std::string_view name);

/// Any of the first three may go together. A client never falls back on less than it was given.
struct Credentials {
  std::string digest{};  ///< `user:password`. It satisfies `digest:` ACLs, and never `sasl:` ones.
  std::optional<TlsFiles> tls{};
  std::optional<SaslLogin> sasl{};
  ZooKeeperClient client = ZooKeeperClient::kAuto;
};

/// The first line of a file that is not blank, without the white space around it.
Result<std::string> read_secret_file(const std::filesystem::path& file);
/// The same, for a file that holds `user:password`.
Result<std::string> read_digest_file(const std::filesystem::path& file);

}  // namespace topicconf
