#include "zk/asio/stores.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>

#include "base/read_file.h"
#include "base/shell.h"
#include "zk/asio/jks.h"

namespace topicconf::zk {
namespace {

constexpr std::size_t kLargestStore = std::size_t{16} << 20U;

std::shared_ptr<BIO> reading(const std::string& bytes) {
  return {BIO_new_mem_buf(bytes.data(), static_cast<int>(bytes.size())), BIO_free};
}

Error unusable(std::string cause, std::string remedy) {
  return {ErrorCode::kInvalidArgument, std::move(cause), std::move(remedy)};
}

/// Without this, OpenSSL would ask at the terminal.
int give_password(char* buffer, int size, int /*writing*/, void* password) {
  return static_cast<int>(
      static_cast<const std::string*>(password)->copy(buffer, static_cast<std::size_t>(size)));
}

Result<Store> read_pem(const std::string& text, std::string password) {
  Store store;
  const std::shared_ptr<BIO> certificates = reading(text);
  while (X509* next = PEM_read_bio_X509_AUX(certificates.get(), nullptr, give_password, &password))
    store.certificates.emplace_back(next, X509_free);
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE)
    return unusable("a certificate in it is damaged", "copy the file again");
  if (text.find("PRIVATE KEY-----") == std::string::npos) return store;
  store.key.reset(PEM_read_bio_PrivateKey(reading(text).get(), nullptr, give_password, &password),
                  EVP_PKEY_free);
  if (store.key) return store;
  return text.find("ENCRYPTED") != std::string::npos ? wrong_password()
                                                     : unusable("its key is damaged", "copy the file again");
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
/// Java 8 puts certificates under RC2. OpenSSL still has its code, but offers it only through a module, which
/// would have to be installed, and would change what the host's own OpenSSL allows. A copy of the cipher runs
/// without that. Empty if it cannot.
std::string decrypt_with_retired_cipher(const PKCS7_ENC_CONTENT& sealed, const std::string& password) {
  int cipher_id = 0;
  int digest_id = 0;
  EVP_PBE_KEYGEN* set_key = nullptr;
  if (EVP_PBE_find(EVP_PBE_TYPE_OUTER, OBJ_obj2nid(sealed.algorithm->algorithm), &cipher_id, &digest_id,
                   &set_key) != 1 ||
      EVP_get_cipherbynid(cipher_id) == nullptr || sealed.enc_data == nullptr)
    return {};
  const std::shared_ptr<EVP_CIPHER> cipher(EVP_CIPHER_meth_dup(EVP_get_cipherbynid(cipher_id)),
                                           EVP_CIPHER_meth_free);
  const std::shared_ptr<EVP_CIPHER_CTX> state(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  const int size = ASN1_STRING_length(sealed.enc_data);
  std::string plain(static_cast<std::size_t>(size + EVP_MAX_BLOCK_LENGTH), '\0');
  auto* out = reinterpret_cast<unsigned char*>(plain.data());
  int body = 0;
  int last = 0;
  const bool done =
      cipher && state &&
      set_key(state.get(), password.c_str(), -1, sealed.algorithm->parameter, cipher.get(),
              EVP_get_digestbynid(digest_id), 0) == 1 &&
      EVP_CipherUpdate(state.get(), out, &body, ASN1_STRING_get0_data(sealed.enc_data), size) == 1 &&
      EVP_CipherFinal(state.get(), out + body, &last) == 1;
  return plain.substr(0, static_cast<std::size_t>(done ? body + last : 0));
}
#pragma GCC diagnostic pop

/// Puts each such part of `whole` back in the clear.
bool open_retired_parts(PKCS12& whole, const std::string& password) {
  const std::shared_ptr<STACK_OF(PKCS7)> parts(
      PKCS12_unpack_authsafes(&whole), [](STACK_OF(PKCS7) * all) { sk_PKCS7_pop_free(all, PKCS7_free); });
  for (int i = 0; i < sk_PKCS7_num(parts.get()); ++i) {
    PKCS7* part = sk_PKCS7_value(parts.get(), i);
    if (!PKCS7_type_is_encrypted(part) || part->d.encrypted == nullptr) continue;
    const std::string plain = decrypt_with_retired_cipher(*part->d.encrypted->enc_data, password);
    if (plain.empty()) continue;
    if (PKCS7* clear = PKCS7_new()) {
      sk_PKCS7_set(parts.get(), i, clear);
      PKCS7_free(part);
      if (PKCS7_set_type(clear, NID_pkcs7_data) != 1 ||
          ASN1_STRING_set(clear->d.data, plain.data(), static_cast<int>(plain.size())) != 1)
        return false;
    }
  }
  return parts && PKCS12_pack_authsafes(&whole, parts.get()) == 1 &&
         PKCS12_set_mac(&whole, password.c_str(), -1, nullptr, 0, 1, nullptr) == 1;
}

Result<Store> read_pkcs12(const std::filesystem::path& file, const std::string& bytes,
                          const std::string& password) {
  const std::shared_ptr<PKCS12> whole(d2i_PKCS12_bio(reading(bytes).get(), nullptr), PKCS12_free);
  if (!whole)
    return unusable("it is neither PEM nor PKCS12 nor JKS", "check that it is the right file, and whole");
  EVP_PKEY* key = nullptr;
  X509* own = nullptr;
  STACK_OF(X509)* others = nullptr;
  const auto parse = [&] { return PKCS12_parse(whole.get(), password.c_str(), &key, &own, &others) == 1; };
  const bool is_read = parse();
  if (!is_read && PKCS12_verify_mac(whole.get(), password.c_str(), -1) != 1) return wrong_password();
  if (!is_read && !(open_retired_parts(*whole, password) && parse())) {
    return unusable("its key has another password than the store, or a cipher that OpenSSL has retired",
                    "convert it with " + ShellCommand("openssl pkcs12 -legacy")
                                             .option("-in", file.string())
                                             .option("-out", file.string() + ".pem")
                                             .cited());
  }
  Store store{.key = {key, EVP_PKEY_free}};
  if (own != nullptr) store.certificates.emplace_back(own, X509_free);
  while (X509* next = sk_X509_shift(others)) store.certificates.emplace_back(next, X509_free);
  sk_X509_free(others);
  return store;
}

Result<Store> parse_store(const std::filesystem::path& file, const std::string& bytes,
                          const std::string& password, StoreUse use) {
  if (is_jks(bytes)) return read_jks(bytes, password, use);
  if (bytes.starts_with("\xCE\xCE\xCE\xCE")) {
    const ShellCommand keytool =
        ShellCommand("keytool -importkeystore -srcstoretype JCEKS -deststoretype PKCS12")
            .option("-srckeystore", file.string())
            .option("-destkeystore", std::filesystem::path(file).replace_extension(".p12").string());
    return unusable("it is a JCEKS store, which is no type that ZooKeeper's client takes",
                    "convert it with " + keytool.cited());
  }
  return bytes.find("-----BEGIN ") == std::string::npos ? read_pkcs12(file, bytes, password)
                                                        : read_pem(bytes, password);
}

}  // namespace

Error wrong_password() {
  return unusable("its password is missing or wrong",
                  "set zookeeper.ssl.keystore.password or zookeeper.ssl.truststore.password");
}

Result<Store> read_store(const std::filesystem::path& file, const std::string& text,
                         const std::string& password, StoreUse use) {
  const Result<std::string> bytes = text.empty() ? read_bytes(file, kLargestStore) : text;
  Result<Store> store = bytes ? parse_store(file, *bytes, password, use) : bytes.error();
  ERR_clear_error();  // The queue belongs to the thread, which may be the host's.
  if (!store && bytes && password.starts_with("${")) {
    store = unusable("its password is left to a config provider, which only Kafka can ask",
                     "put the settings, with the password itself, in a file for --zk-tls-config-file");
  }
  if (!store) return store.error().at("cannot use the TLS file '" + file.string() + "'");
  return store;
}

}  // namespace topicconf::zk
