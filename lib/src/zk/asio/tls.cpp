#include "zk/asio/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "zk/asio/stores.h"
#include "zk/handle.h"

namespace topicconf::zk {
namespace {

Error bad_setting(std::string cause, std::string remedy) {
  ERR_clear_error();
  return {ErrorCode::kInvalidArgument, std::move(cause), std::move(remedy)};
}

Result<void> trust(SSL_CTX* context, const TlsFiles& files) {
  if (files.ca.empty() && files.ca_text.empty())
    return bad_setting("TLS is on, but no certificate authority is named, and the system's are never trusted",
                       "set zookeeper.ssl.truststore.location, or give --tls-ca");
  const Result<Store> store = read_store(files.ca, files.ca_text, files.ca_password, StoreUse::kTrust);
  if (!store) return store.error();
  if (store->certificates.empty())
    return bad_setting("the TLS file '" + files.ca.string() + "' holds no certificate",
                       "name the authority's");
  for (const std::shared_ptr<X509>& certificate : store->certificates)
    X509_STORE_add_cert(SSL_CTX_get_cert_store(context), certificate.get());
  // As in Java, any certificate of the store is an anchor, a root or not.
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  return {};
}

Result<void> identify(SSL_CTX* context, const TlsFiles& files) {
  if (files.certificate.empty() && files.key_text.empty())
    return files.key.empty()
               ? Result<void>()
               : bad_setting("a TLS key is given without its certificate", "give --tls-cert too");
  const Result<Store> own =
      read_store(files.certificate, files.key_text, files.key_password, StoreUse::kIdentity);
  const Result<Store> key =
      files.key.empty() || !own ? own : read_store(files.key, {}, files.key_password, StoreUse::kIdentity);
  if (!key) return key.error();
  const std::string place = "the TLS file '" + files.certificate.string() + "'";
  if (own->certificates.empty() || !key->key)
    return bad_setting(place + " lacks a certificate or its key", "put both in it, or give --tls-key");
  bool usable = SSL_CTX_use_certificate(context, own->certificates.front().get()) == 1 &&
                SSL_CTX_use_PrivateKey(context, key->key.get()) == 1 &&
                SSL_CTX_check_private_key(context) == 1;
  for (std::size_t i = 1; usable && i < own->certificates.size(); ++i)
    usable = SSL_CTX_add1_chain_cert(context, own->certificates[i].get()) == 1;
  if (usable) return {};
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  return bad_setting(fmt::format("{} cannot be used with its key: {}", place,
                                 reason == nullptr ? "they do not match" : reason),
                     "check that they belong together, and that the key has 2,048 bits or more");
}

Result<void> narrow(SSL_CTX* context, const TlsFiles& files) {
  const auto allows = [&](const char* name) {
    return files.protocols.empty() || std::ranges::count(files.protocols, name) > 0;
  };
  if (!allows("TLSv1.2") && !allows("TLSv1.3"))
    return bad_setting("zookeeper.ssl.enabled.protocols allows neither TLSv1.2 nor TLSv1.3",
                       "add one of them");
  int least = allows("TLSv1.2") ? TLS1_2_VERSION : TLS1_3_VERSION;
  int most = allows("TLSv1.3") ? TLS1_3_VERSION : TLS1_2_VERSION;
  if (!files.cipher_suites.empty()) {
    std::string older;
    std::string newer;
    for (const std::string& suite : files.cipher_suites) {
      const std::string name = OPENSSL_cipher_name(suite.c_str());
      if (name != "(NONE)") (name.starts_with("TLS_") ? newer : older) += name + ":";
    }
    if (older.empty() || SSL_CTX_set_cipher_list(context, older.c_str()) != 1) least = TLS1_3_VERSION;
    if (newer.empty() || SSL_CTX_set_ciphersuites(context, newer.c_str()) != 1) most = TLS1_2_VERSION;
    if (least > most)
      return bad_setting("zookeeper.ssl.cipher.suites names no suite that OpenSSL has for those protocols",
                         "add one, such as TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384");
  }
  SSL_CTX_set_min_proto_version(context, least);
  SSL_CTX_set_max_proto_version(context, most);
  return {};
}

int address_slot() {
  static const int kSlot =
      CRYPTO_get_ex_new_index(CRYPTO_EX_INDEX_SSL, 0, nullptr, nullptr, nullptr, nullptr);
  return kSlot;
}

/// OpenSSL goes on with its other checks after this has forgiven a mismatch.
int accept_other_name(int passed, X509_STORE_CTX* check) {
  const int fault = X509_STORE_CTX_get_error(check);
  if (passed == 1 || (fault != X509_V_ERR_HOSTNAME_MISMATCH && fault != X509_V_ERR_IP_ADDRESS_MISMATCH))
    return passed;
  const auto* connection =
      static_cast<const SSL*>(X509_STORE_CTX_get_ex_data(check, SSL_get_ex_data_X509_STORE_CTX_idx()));
  const auto* server = static_cast<const Address*>(SSL_get_ex_data(connection, address_slot()));
  X509* certificate = X509_STORE_CTX_get0_cert(check);
  const auto is_for = [&](const std::string& name) {
    return !name.empty() && X509_check_host(certificate, name.data(), name.size(), 0, nullptr) == 1;
  };
  // Without alternative names, the common name may be an address.
  const bool has_only_subject = X509_get_ext_by_NID(certificate, NID_subject_alt_name, -1) < 0;
  if (X509_check_ip_asc(certificate, server->ip.c_str(), 0) != 1 && !is_for(server->name) &&
      !(has_only_subject && is_for(server->ip)))
    return 0;
  X509_STORE_CTX_set_error(check, X509_V_OK);
  return 1;
}

Error explain_verification(long fault, const Endpoint& server) {
  const std::string subject = "the certificate of " + server.to_string();
  if (fault == X509_V_ERR_HOSTNAME_MISMATCH || fault == X509_V_ERR_IP_ADDRESS_MISMATCH)
    return refusal(subject + " is not for the host name " + quote(server.host) + ", nor for its address",
                   "name the server as its certificate does");
  if (fault == X509_V_ERR_CERT_HAS_EXPIRED)
    return refusal(subject + ", or of its authority, has expired", "renew it, or correct this host's clock");
  if (fault == X509_V_ERR_CERT_NOT_YET_VALID)
    return refusal(subject + " is not valid yet", "correct this host's clock");
  return refusal(fmt::format("{} is not trusted: {}", subject, X509_verify_cert_error_string(fault)),
                 "add its authority to the trust store, or to --tls-ca");
}

}  // namespace

Result<TlsContext> load_tls(const TlsFiles& files) {
  if (files.check_revocation)
    return bad_setting(
        "zookeeper.ssl.crl.enable or zookeeper.ssl.ocsp.enable is on, but topicconf cannot check for revoked "
        "certificates",
        "to go without, give a --zk-tls-config-file that leaves them out");
#ifdef TOPICCONF_BUNDLED
  // This OpenSSL is ours alone. The host's openssl.cnf is for another, and may name modules that load that
  // one. Nor may it be torn down at exit, while our threads still run.
  OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, nullptr);
#endif
  TlsContext context(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  if (!context) return Error(ErrorCode::kInternal, "cannot start OpenSSL");
  for (const auto step : {trust, identify, narrow}) {
    if (const Result<void> done = step(context.get(), files); !done) return done.error();
  }
  ERR_clear_error();
  return context;
}

bool expect_server(SSL* connection, const Address& server, bool check_host) {
  const std::string& host = server.server.host;
  const std::shared_ptr<ASN1_OCTET_STRING> ip(a2i_IPADDRESS(host.c_str()), ASN1_OCTET_STRING_free);
  if (!ip)
    SSL_ctrl(connection, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
             const_cast<char*>(host.c_str()));
  if (!check_host) return true;
  SSL_set_verify(connection, SSL_VERIFY_PEER, accept_other_name);
  return SSL_set_ex_data(connection, address_slot(), const_cast<Address*>(&server)) == 1 &&
         SSL_set1_host(connection, host.c_str()) == 1;
}

std::optional<Error> explain_tls_failure(const SSL* connection, unsigned long error, const Endpoint& server) {
  if (const long fault = SSL_get_verify_result(connection); fault != X509_V_OK)
    return explain_verification(fault, server);
  const int alert = ERR_GET_LIB(error) == ERR_LIB_SSL ? ERR_GET_REASON(error) - SSL_AD_REASON_OFFSET : 0;
  if (alert <= 0 || alert > SSL_AD_NO_APPLICATION_PROTOCOL) return std::nullopt;
  const std::string said =
      fmt::format("{} ended the TLS handshake with '{}'", server.to_string(),
                  ERR_reason_error_string(error) == nullptr ? "an alert" : ERR_reason_error_string(error));
  const X509* own = SSL_get_certificate(connection);
  if (alert == SSL_AD_PROTOCOL_VERSION || SSL_get_pending_cipher(connection) == nullptr)
    return refusal(said,
                   "allow a protocol and a cipher suite that the server has; TLSv1.2 is the oldest that "
                   "topicconf speaks");
  if (own == nullptr)
    return refusal(said + ", as it wants a client certificate",
                   "set zookeeper.ssl.keystore.location, or give --tls-cert and --tls-key");
  if (X509_cmp_current_time(X509_get0_notAfter(own)) < 0)
    return refusal(said + ", as this client's certificate has expired", "renew it");
  return refusal(said + ", as it does not accept this client's certificate",
                 "use one that the server's trust store covers, and that names this host");
}

}  // namespace topicconf::zk
