// SASL's DIGEST-MD5 mechanism, through Cyrus SASL.
#include <sasl/sasl.h>

#include <array>
#include <cstddef>
#include <cstring>
#include <mutex>
#include <vector>

#include <fmt/core.h>

#include <topicconf/text.h>

#include "base/text.h"
#include "zk/asio/sasl.h"

namespace topicconf::zk {
namespace {

/// Cyrus is safe for threads only if the process gives it locks, which is the host's business.
std::mutex cyrus_mutex;

template <class Function>
sasl_callback_t callback(unsigned long id, Function* function, void* context) {
  return {id, reinterpret_cast<int (*)()>(reinterpret_cast<void (*)()>(function)), context};
}

/// Without this, Cyrus writes to syslog.
int drop_log(void* /*context*/, int /*level*/, const char* /*line*/) { return SASL_OK; }

class DigestExchange final : public SaslExchange {
 public:
  explicit DigestExchange(const SaslLogin& login)
      : login_(login),
        secret_(2 + login.password.size() / sizeof(sasl_secret_t)),
        callbacks_{callback(SASL_CB_USER, give_name, this), callback(SASL_CB_AUTHNAME, give_name, this),
                   callback(SASL_CB_PASS, give_password, this), callback(SASL_CB_LOG, drop_log, nullptr),
                   sasl_callback_t{SASL_CB_LIST_END, nullptr, nullptr}} {
    // A sasl_secret_t runs on past its end.
    secret_.front().len = login.password.size();
    std::memcpy(reinterpret_cast<char*>(secret_.data()) + offsetof(sasl_secret_t, data),
                login.password.data(), login.password.size());
  }
  ~DigestExchange() override {
    const std::lock_guard lock(cyrus_mutex);
    sasl_dispose(&connection_);
  }
  DigestExchange(const DigestExchange&) = delete;
  DigestExchange& operator=(const DigestExchange&) = delete;

  Result<std::string> start() override {
    const std::lock_guard lock(cyrus_mutex);
    static const int kStarted = sasl_client_init(nullptr);
    // Every ZooKeeper has this name for DIGEST-MD5.
    int code = kStarted != SASL_OK ? kStarted
                                   : sasl_client_new("zookeeper", "zk-sasl-md5", nullptr, nullptr,
                                                     callbacks_.data(), 0, &connection_);
    if (code != SASL_OK)
      return refusal(fmt::format("cannot start Cyrus SASL: {}", sasl_errstring(code, nullptr, nullptr)),
                     "check its installation");
    const sasl_security_properties_t no_layer{.security_flags = SASL_SEC_MUTUAL_AUTH};
    sasl_setprop(connection_, SASL_SEC_PROPS, &no_layer);

    // The server speaks first. Offered the chance, Cyrus would try to resume an earlier login.
    code = sasl_client_start(connection_, "DIGEST-MD5", nullptr, nullptr, nullptr, nullptr);
    if (code == SASL_NOMECH)
      return refusal("Cyrus SASL has no module for DIGEST-MD5", "install libsasl2-modules");
    if (code != SASL_CONTINUE) return refusal(printable(sasl_errdetail(connection_)), "check the JAAS file");
    return std::string();
  }

  Result<std::optional<std::string>> step(const std::string& challenge) override {
    if (challenge.empty()) return not_taken_up();
    const std::lock_guard lock(cyrus_mutex);
    const char* token = nullptr;
    unsigned size = 0;
    const int code = sasl_client_step(connection_, challenge.data(), static_cast<unsigned>(challenge.size()),
                                      nullptr, &token, &size);
    if (code == SASL_OK) return std::nullopt;
    if (code != SASL_CONTINUE) return invalid_challenge(printable(sasl_errdetail(connection_)));
    return size == 0 ? std::string() : std::string(token, size);
  }

  [[nodiscard]] Error rejection(const std::string& server) const override {
    return refusal(
        fmt::format("{} rejected the SASL login of {}", server, quote(login_.user)),
        "check the username and the password in the JAAS file, and that the server expects DIGEST-MD5");
  }

 private:
  static int give_name(void* self, int id, const char** text, unsigned* size) {
    // SASL_CB_USER asks whom to act for, which is nobody else.
    *text = id == SASL_CB_USER ? "" : static_cast<DigestExchange*>(self)->login_.user.c_str();
    if (size != nullptr) *size = static_cast<unsigned>(std::strlen(*text));
    return SASL_OK;
  }

  static int give_password(sasl_conn_t* /*connection*/, void* self, int /*id*/, sasl_secret_t** secret) {
    *secret = static_cast<DigestExchange*>(self)->secret_.data();
    return SASL_OK;
  }

  const SaslLogin& login_;
  std::vector<sasl_secret_t> secret_;
  std::array<sasl_callback_t, 5> callbacks_{};
  sasl_conn_t* connection_ = nullptr;
};

}  // namespace

std::unique_ptr<SaslExchange> exchange_by_digest_md5(const SaslLogin& login) {
  return std::make_unique<DigestExchange>(login);
}

}  // namespace topicconf::zk
