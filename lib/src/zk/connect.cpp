#include "zk/connect.h"

#include <cstdlib>

#include "base/text.h"
#include "zk/asio/tls.h"
#include "zk/dialer.h"

namespace topicconf {

Result<ZooKeeperClient> parse_zookeeper_client(std::string_view name) {
  if (name == "auto") return ZooKeeperClient::kAuto;
  if (name == "c") return ZooKeeperClient::kC;
  if (name == "asio") return ZooKeeperClient::kAsio;
  return Error(ErrorCode::kInvalidArgument, quote(name) + " is not valid", "use auto, c or asio");
}

namespace zk {
namespace {

/// kAuto if it is left to the size of the cluster.
Result<ZooKeeperClient> choose_client(const Credentials& credentials, Work work = Work::kFewZnodes) {
  const bool secured = credentials.tls || credentials.sasl;
  if (credentials.client == ZooKeeperClient::kC && secured)
    return Error(ErrorCode::kInvalidArgument, "the ZooKeeper C client has neither TLS nor SASL",
                 "use --zookeeper-client auto");
  if (credentials.client == ZooKeeperClient::kC) return ZooKeeperClient::kC;
  if (credentials.client == ZooKeeperClient::kAsio || secured) return ZooKeeperClient::kAsio;
  const char* named =
      std::getenv("TOPICCONF_ZOOKEEPER_CLIENT");  // NOLINT(concurrency-mt-unsafe): we never set one
  const Result<ZooKeeperClient> client =
      parse_zookeeper_client(named == nullptr || *named == 0 ? "auto" : named);
  if (!client) return client.error().at("TOPICCONF_ZOOKEEPER_CLIENT");
  // A guard must hear of an edit that nobody announces before Kafka acts on it, at any size.
  return *client == ZooKeeperClient::kAuto && work == Work::kGuard ? ZooKeeperClient::kAsio : *client;
}

}  // namespace

Result<void> check_session(std::chrono::milliseconds session_timeout, const Credentials& credentials) {
  if (const Result<void> sound = check_session_timeout(session_timeout); !sound) return sound;
  const std::string& digest = credentials.digest;
  const std::size_t colon = digest.find(':');
  if (!digest.empty() && (colon == 0 || colon == std::string_view::npos)) {
    return Error(ErrorCode::kInvalidArgument, "the digest credentials are malformed",
                 "write them as user:password");
  }
  if (const Result<ZooKeeperClient> client = choose_client(credentials); !client) return client.error();
  if (!credentials.tls) return {};
  const Result<TlsContext> context = load_tls(*credentials.tls);
  return context ? Result<void>() : context.error();
}

std::unique_ptr<Client> connect(async::Loop& loop, const Ensemble& ensemble,
                                std::chrono::milliseconds session_timeout, const Credentials& credentials,
                                Work work) {
  DialOptions options{
      .servers = ensemble.servers, .session_timeout = session_timeout, .credentials = credentials};
  if (credentials.tls && credentials.tls->check_host) options.resolver = resolve_with_names;
  const Result<ZooKeeperClient> client = choose_client(credentials, work);
  options.credentials.client = client ? *client : ZooKeeperClient::kAsio;  // That one ignores no credential.
  return std::make_unique<Client>(loop, make_dialer(loop, std::move(options)), ensemble, session_timeout,
                                  work);
}

}  // namespace zk
}  // namespace topicconf
