// A store is a header, a count, that many entries, and a SHA-1 of the password and all of that. An entry is a
// trusted certificate, or a key with its chain. Numbers are big-endian, and a length goes before each string.
#include "zk/asio/jks.h"

#include <openssl/evp.h>
#include <openssl/objects.h>
#include <openssl/sha.h>
#include <openssl/x509.h>

#include <algorithm>
#include <array>

#include "base/encoding.h"
#include "zk/asio/byte_reader.h"

namespace topicconf::zk {
namespace {

constexpr std::size_t kDigestBytes = SHA_DIGEST_LENGTH;
constexpr std::uint32_t kKeyEntry = 1;
constexpr std::uint32_t kTrustedEntry = 2;
/// The format puts these words between the password and the contents.
constexpr std::string_view kDigestPhrase = "Mighty Aphrodite";

const unsigned char* octets(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

std::string sha1(const std::string& bytes) {
  std::array<unsigned char, kDigestBytes> digest{};
  SHA1(octets(bytes), bytes.size(), digest.data());
  return {digest.begin(), digest.end()};
}

std::string as_java_chars(const std::string& password) {
  std::string bytes;
  for (const char16_t unit : to_utf16(password))
    bytes += {static_cast<char>(unit >> 8U), static_cast<char>(unit)};
  return bytes;
}

std::shared_ptr<X509> take_certificate(ByteReader& in, bool has_type) {
  if (has_type) in.take(in.get<std::uint16_t>());
  const std::string_view der = in.take(in.get<std::uint32_t>());
  const unsigned char* at = octets(der);
  std::shared_ptr<X509> read(d2i_X509(nullptr, &at, std::ssize(der)), X509_free);
  in.require(read != nullptr);
  return read;
}

Error damaged_jks() {
  return {ErrorCode::kInvalidArgument, "it is a JKS store that is damaged or cut short",
          "copy the file again"};
}

/// A key is stored as a salt, its bytes under a chain of digests of the password, and a digest to check by.
Result<std::shared_ptr<EVP_PKEY>> open_key(std::string_view der, const std::string& password) {
  const unsigned char* at = octets(der);
  const std::shared_ptr<X509_SIG> wrapper(d2i_X509_SIG(nullptr, &at, std::ssize(der)), X509_SIG_free);
  if (!wrapper) return damaged_jks();
  const ASN1_OCTET_STRING* inner = nullptr;
  X509_SIG_get0(wrapper.get(), nullptr, &inner);
  const std::string_view sealed(reinterpret_cast<const char*>(ASN1_STRING_get0_data(inner)),
                                static_cast<std::size_t>(ASN1_STRING_length(inner)));
  if (sealed.size() <= 2 * kDigestBytes) return damaged_jks();

  std::string mask(sealed.substr(0, kDigestBytes));
  std::string plain(sealed.substr(kDigestBytes, sealed.size() - 2 * kDigestBytes));
  for (std::size_t i = 0; i < plain.size(); ++i) {
    if (i % kDigestBytes == 0) mask = sha1(mask.insert(0, password));
    plain[i] = static_cast<char>(plain[i] ^ mask[i % kDigestBytes]);
  }
  if (!sealed.ends_with(sha1(password + plain))) {
    if (password.empty()) return wrong_password();
    return Error(
        ErrorCode::kInvalidArgument,
        "its key has another password than the store, and ZooKeeper's client takes only one for both",
        "give the key the store's password, with `keytool -keypasswd`");
  }
  at = octets(plain);
  std::shared_ptr<EVP_PKEY> key(d2i_AutoPrivateKey(nullptr, &at, std::ssize(plain)), EVP_PKEY_free);
  if (!key) return damaged_jks();
  return key;
}

}  // namespace

Result<Store> read_jks(std::string_view bytes, const std::string& password, StoreUse use) {
  ByteReader in(bytes);
  in.get<std::uint32_t>();
  const auto version = in.get<std::uint32_t>();
  in.require(version == 1 || version == 2);
  Store store;
  std::string_view key;
  for (auto entries = in.get<std::uint32_t>(); entries > 0 && in.sound(); --entries) {
    const auto kind = in.get<std::uint32_t>();
    in.require(kind == kKeyEntry || kind == kTrustedEntry);
    in.take(in.get<std::uint16_t>());  // Its alias.
    in.take(8);                        // Its date.
    const std::string_view sealed = kind == kKeyEntry ? in.take(in.get<std::uint32_t>()) : "";
    const bool is_own = use == StoreUse::kIdentity && key.empty() && !sealed.empty();
    if (is_own) key = sealed;
    const std::uint32_t chain = kind == kKeyEntry ? in.get<std::uint32_t>() : 1;
    for (std::uint32_t i = 0; i < chain && in.sound(); ++i) {
      std::shared_ptr<X509> certificate = take_certificate(in, version == 2);
      // Java trusts a key's own certificate too, but not the rest of its chain.
      if (is_own || (use == StoreUse::kTrust && i == 0)) store.certificates.push_back(std::move(certificate));
    }
  }
  const std::string_view contents = bytes.substr(0, bytes.size() - in.rest().size());
  const std::string_view digest = in.take(kDigestBytes);
  if (!in.sound()) return damaged_jks();
  const std::string secret = as_java_chars(password);
  if (!password.empty() && digest != sha1(secret + std::string(kDigestPhrase) + std::string(contents)))
    return wrong_password();
  if (key.empty()) return store;
  Result<std::shared_ptr<EVP_PKEY>> opened = open_key(key, secret);
  if (!opened) return opened.error();
  store.key = std::move(*opened);
  return store;
}

}  // namespace topicconf::zk
