#include "zk/dialer.h"

#include <future>
#include <list>
#include <mutex>
#include <system_error>
#include <utility>

#include "base/guard.h"
#include "base/thread.h"
#include "zk/handle.h"
#include "zk/port_probe.h"

namespace topicconf::zk {
namespace {

/// A session that has not begun by then may be on the wrong kind of port.
constexpr std::chrono::milliseconds kProbeDelay{500};

/// Lets other threads reach a session's listener on the loop, until the session is gone.
class Mailbox : public std::enable_shared_from_this<Mailbox> {
 public:
  Mailbox(async::Loop& loop, SessionListener& listener) : loop_(loop), listener_(&listener) {}

  void post(std::function<void(SessionListener&)> message) {
    const std::lock_guard lock(mutex_);
    if (listener_ == nullptr) return;
    loop_.post([self = shared_from_this(), message = std::move(message)] {
      if (self->listener_ != nullptr) message(*self->listener_);  // Only this thread writes `listener_`.
    });
  }

  /// On the loop's thread.
  void close() {
    const std::lock_guard lock(mutex_);
    listener_ = nullptr;
  }

 private:
  async::Loop& loop_;
  std::mutex mutex_;
  SessionListener* listener_;
};

/// Closes handles in the background.
class Closer {
 public:
  void close(std::unique_ptr<Handle> handle) noexcept {
    closing_.remove_if(
        [](const auto& done) { return done.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });
    try {
      const SignalsBlocked blocked;
      closing_.push_back(
          std::async(std::launch::async, [doomed = std::move(handle)]() mutable { doomed.reset(); }));
    } catch (...) {  // NOLINT(bugprone-empty-catch): with no thread to be had, unwinding closed it here
    }
  }

 private:
  std::list<std::future<void>> closing_;
};

class RealSession final : public Session {
 public:
  RealSession(async::Loop& loop, const DialOptions& options, Closer& closer, SessionListener& listener)
      : loop_(loop), options_(options), closer_(closer), mailbox_(std::make_shared<Mailbox>(loop, listener)) {
    // A lookup cannot be interrupted, so nobody waits for this thread. It owns all that it uses.
    start_thread("topicconf-dns", [this, mailbox = mailbox_, resolver = options.resolver,
                                   servers = options.servers] {
      std::ignore = try_to([&] {
        mailbox->post([this, addresses = resolver(servers)](SessionListener& to) { open(addresses, to); });
      });
    }).detach();
  }
  RealSession(const RealSession&) = delete;
  RealSession& operator=(const RealSession&) = delete;
  ~RealSession() override {
    mailbox_->close();
    if (handle_) closer_.close(std::move(handle_));
  }

  void send(std::uint64_t id, const Request& request) override {
    has_connected_ = true;
    handle_->send(id, request);
  }

 private:
  void open(const Result<std::vector<Address>>& addresses, SessionListener& listener) {
    if (!addresses) return listener.on_ended(addresses.error().message());
    const auto open_handle =
        options_.credentials.client == ZooKeeperClient::kAsio ? open_asio_handle : open_c_handle;
    Result<std::unique_ptr<Handle>> handle =
        open_handle(*addresses, options_.session_timeout, options_.credentials,
                    [mailbox = mailbox_](auto message) { mailbox->post(std::move(message)); });
    if (!handle) return listener.on_ended(handle.error().message());
    handle_ = std::move(*handle);
    probe_timer_ = loop_.after(kProbeDelay, [this, all = *addresses] { probe(all); });
  }

  void probe(const std::vector<Address>& addresses) {
    if (has_connected_) return;
    start_thread("topicconf-probe", [this, mailbox = mailbox_, addresses,
                                     tls = options_.credentials.tls.has_value()] {
      std::ignore = try_to([&] {
        if (const std::optional<Error> wrong = find_wrong_port(addresses, tls)) {
          mailbox->post([this, wrong](SessionListener& to) {
            if (!has_connected_) to.on_refused(*wrong);
          });
        }
      });
    }).detach();
  }

  async::Loop& loop_;

  const DialOptions& options_;
  Closer& closer_;
  std::shared_ptr<Mailbox> mailbox_;
  std::unique_ptr<Handle> handle_;
  bool has_connected_ = false;
  async::Timer probe_timer_;
};

class RealDialer final : public Dialer {
 public:
  RealDialer(async::Loop& loop, DialOptions options) : loop_(loop), options_(std::move(options)) {}

  std::unique_ptr<Session> dial(SessionListener& listener) override {
    return std::make_unique<RealSession>(loop_, options_, closer_, listener);
  }
  [[nodiscard]] bool has_quicker() const override {
    return options_.credentials.client == ZooKeeperClient::kAuto;
  }
  void take_quicker() override { options_.credentials.client = ZooKeeperClient::kAsio; }

 private:
  async::Loop& loop_;
  DialOptions options_;
  Closer closer_;
};

}  // namespace

std::unique_ptr<Dialer> make_dialer(async::Loop& loop, DialOptions options) {
  return std::make_unique<RealDialer>(loop, std::move(options));
}

}  // namespace topicconf::zk
