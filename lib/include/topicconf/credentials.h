// How to prove who we are to a secured ensemble. Nothing here is ever logged or quoted in an error.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <topicconf/result.h>

namespace topicconf {

/// PEM files. The ZooKeeper C client checks the server's certificate chain, but not its host name.
struct TlsFiles {
  std::filesystem::path ca{};
  std::filesystem::path certificate{};
  std::filesystem::path key{};  ///< Not encrypted.
};

/// For SASL DIGEST-MD5.
struct SaslLogin {
  std::string user{};
  std::string password{};

  /// Reads the `Client` section of the JAAS file that Kafka's brokers use.
  static Result<SaslLogin> read_jaas(const std::filesystem::path& file);
};

/// `digest` goes with either of the others, but the C client offers TLS or SASL, never both.
struct Credentials {
  std::string digest{};  ///< `user:password`. It satisfies `digest:` ACLs, and never `sasl:` ones.
  std::optional<TlsFiles> tls{};
  std::optional<SaslLogin> sasl{};
};

/// The first line of a file that is not blank, without the white space around it.
Result<std::string> read_secret_file(const std::filesystem::path& file);
/// The same, for a file that holds `user:password`.
Result<std::string> read_digest_file(const std::filesystem::path& file);

/// What the ZooKeeper C client of this build can do. Debian 12's has neither.
bool supports_tls() noexcept;
bool supports_sasl() noexcept;

}  // namespace topicconf
