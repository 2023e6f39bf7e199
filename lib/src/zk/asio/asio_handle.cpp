// A session of our own client: it finds a server, logs in, keeps the session alive, and moves to another
// server when the connection breaks. All but `send` and the destructor runs on the session's own thread.
#include <algorithm>
#include <deque>
#include <random>

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include "base/guard.h"
#include "base/thread.h"
#include "zk/asio/link.h"
#include "zk/asio/sasl.h"
#include "zk/asio/watch_table.h"
#include "zk/handle.h"

namespace topicconf::zk {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// A listing of 100,000 topics with the longest names takes 25 MB.
constexpr std::size_t kLargestListing = std::size_t{64} << 20U;
/// Of a packet while no request is under way.
constexpr std::size_t kLargestUnasked = std::size_t{128} << 10U;
constexpr Clock::duration kClosePatience = 1500ms;
/// An old server's close may overtake its answer, but one close alone may be a fault of the network.
constexpr int kProbes = 2;
/// No request is under way while the client logs in or closes, so one number does for all of those packets.
constexpr std::int32_t kOwnXid = std::numeric_limits<std::int32_t>::max();

class AsioHandle final : public Handle {
 public:
  AsioHandle(std::vector<Address> addresses, std::chrono::milliseconds timeout, Credentials credentials,
             PostToLoop post)
      : addresses_(std::move(addresses)),
        timeout_(timeout),
        credentials_(std::move(credentials)),
        post_(std::move(post)) {
    std::ranges::shuffle(addresses_, random_);
    thread_ = start_thread("topicconf-zk", [this] { run(); });
  }

  AsioHandle(const AsioHandle&) = delete;
  AsioHandle& operator=(const AsioHandle&) = delete;

  ~AsioHandle() override {
    if (!try_to([this] { boost::asio::post(*io_, [this] { close(); }); })) io_->stop();
    thread_.join();
  }

  void send(std::uint64_t id, const Request& request) override {
    last_xid_ = last_xid_ % (kOwnXid - 1) + 1;
    const bool watches = request.watch == Watch::kYes || request.op == Op::kUnwatch ||
                         request.op == Op::kWatchChildren || request.op == Op::kWatchSubtree;
    Call call{id, last_xid_, request.op, watches ? request.path : "", request.paths.size()};
    boost::asio::post(
        *io_, [this, call = std::move(call),
               packet = request.only_here ? "" : packets::encode_request(last_xid_, request)]() mutable {
          submit(std::move(call), packet);
        });
  }

 private:
  enum class Phase {
    kBetween,
    kGreeting,
    kFetchingTicket,
    kLoggingIn,
    kDating,
    kProbing,
    kReady,
    kClosing,
    kEnded
  };

  struct Call {
    std::uint64_t id;
    std::int32_t xid;
    Op op;
    std::string watched;  ///< The path of a request that sets or removes a watch.
    std::size_t parts;    ///< Of a kMultiGet.
  };

  void run() {
    const auto busy = boost::asio::make_work_guard(*io_);
    boost::asio::post(*io_, [this] { begin(); });
    while (!io_->stopped()) {
      const Result<void> ran = try_to([this] { io_->run(); });
      if (!ran)
        std::ignore =
            try_to([&] { end([ran](SessionListener& to) { to.on_ended(ran.error().message()); }); });
    }
    drop_link();
  }

  void begin() {
    if (credentials_.tls) {
      const Result<TlsContext> tls = load_tls(*credentials_.tls);
      if (!tls) return refuse(refusal(tls.error().cause(), tls.error().remedy()));
      tls_ = *tls;
    }
    if (credentials_.sasl && credentials_.sasl->kerberos && credentials_.sasl->kerberos->renew)
      renew_after(1s);
    connect();
  }

  /// A silent server is given up while there is still time to reach another within the session's timeout.
  [[nodiscard]] Clock::duration patience() const { return timeout_ * 2 / 3; }

  template <class Work>
  void after(boost::asio::steady_timer& timer, Clock::duration time, Work work) {
    timer.expires_after(time);
    // A timer that was due when it was set again still reports success.
    timer.async_wait([this, &timer, work](const boost::system::error_code& error) {
      if (!error && timer.expiry() <= Clock::now() && phase_ != Phase::kEnded) work();
    });
  }

  /// For what blocks and cannot be interrupted. Nobody waits for that thread, so `work` owns all that it
  /// uses.
  template <class Work, class Then>
  void off_thread(Work work, Then then) {
    start_thread("topicconf-krb5", [io = io_, work, then] {
      std::ignore = try_to([&] { boost::asio::post(*io, [result = work(), then] { then(result); }); });
    }).detach();
  }

  void renew_after(Clock::duration time) {
    after(renewal_, time, [this] {
      off_thread([login = *credentials_.sasl->kerberos] { return renew_ticket(login); },
                 [this](std::chrono::seconds next) { renew_after(next); });
    });
  }

  // Connecting.

  void connect() {
    phase_ = Phase::kGreeting;
    const PacketLink::Events events{
        .opened =
            [this] {
              link_->send(packets::encode_greeting(
                  {static_cast<std::int32_t>(timeout_.count()), session_.session, session_.password},
                  last_zxid_));
            },
        .room = [this](std::size_t size) { return room_for(size); },
        .received = [this](std::string_view bytes, bool is_whole) { receive(bytes, is_whole); },
        .heard = [this] { last_heard_ = Clock::now(); },
        // ZooKeeper 3.4 rejects a login by closing the connection.
        .broke =
            [this](const std::optional<Error>& cause) {
              if (phase_ == Phase::kProbing) return connect_again(probes_left_ - 1);
              move_on(phase_ == Phase::kLoggingIn ? login_->rejection(server()) : cause);
            }};
    link_ = std::make_shared<PacketLink>(*io_, addresses_[next_address_++ % addresses_.size()], tls_, events);
    after(timer_, patience(), [this] {
      move_on(phase_ == Phase::kFetchingTicket
                  ? std::optional(refusal("the Kerberos KDC did not answer in time",
                                          "check that it is running, and krb5.conf"))
                  : std::nullopt);
    });
    link_->open(credentials_.tls && credentials_.tls->check_host);
  }

  [[nodiscard]] std::string server() const { return link_->address().server.to_string(); }

  void greeted(std::string_view bytes) {
    const std::optional<packets::Greeting> greeting = packets::decode_greeting(bytes);
    if (!greeting) return move_on();
    if (greeting->timeout_ms <= 0)
      return end([](SessionListener& to) { to.on_ended("the session expired"); });
    session_ = *greeting;
    timeout_ = std::chrono::milliseconds(session_.timeout_ms);
    if (!credentials_.sasl) return find_abilities();
    if (!credentials_.sasl->kerberos) return log_in(exchange_by_digest_md5(*credentials_.sasl));
    phase_ = Phase::kFetchingTicket;
    off_thread([login = *credentials_.sasl->kerberos,
                host = link_->address().server.host] { return get_ticket(login, host); },
               [this, turn = next_address_](const Result<Ticket>& ticket) {
                 if (turn != next_address_ || phase_ != Phase::kFetchingTicket) return;
                 ticket ? log_in(exchange_by_kerberos(*ticket)) : move_on(ticket.error());
               });
  }

  void log_in(std::unique_ptr<SaslExchange> exchange) {
    phase_ = Phase::kLoggingIn;
    login_ = std::move(exchange);
    const Result<std::string> token = login_->start();
    token ? link_->send(packets::encode_sasl(kOwnXid, *token)) : move_on(token.error());
  }

  void challenged(const packets::Packet& packet) {
    const std::optional<std::string> challenge =
        packet.error == 0 ? packets::decode_sasl(packet) : std::nullopt;
    if (!challenge) return move_on(login_->rejection(server()));
    const Result<std::optional<std::string>> token = login_->step(*challenge);
    if (!token) return move_on(token.error().at(server()));
    *token ? link_->send(packets::encode_sasl(kOwnXid, **token)) : find_abilities();
  }

  // A server closes the connection on an operation that it lacks, so it is asked before anything depends on
  // that connection. A znode tells ZooKeeper 3.4 from the rest, but only trying tells 3.5 from 3.6.

  void find_abilities() {
    login_.reset();
    if (!credentials_.digest.empty()) link_->send(packets::encode_digest(credentials_.digest));
    if (probes_left_ == 0) return become_ready(Abilities::kBasic);
    phase_ = Phase::kDating;
    link_->send(packets::encode_request(kOwnXid, stat(kSignOf35)));
  }

  void probed(const packets::Packet& packet) {
    if (phase_ == Phase::kProbing && packet.error == 0) return become_ready(Abilities::kBulk);
    if (phase_ == Phase::kProbing) return connect_again(0);
    if (to_status(packet.error) == Status::kNoNode) return become_ready(Abilities::kBasic);
    phase_ = Phase::kProbing;
    link_->send(packets::encode_request(kOwnXid, multi_get({})));
  }

  /// To the same server, in the same session.
  void connect_again(int probes_left) {
    probes_left_ = probes_left;
    drop_link();
    --next_address_;
    connect();
  }

  void become_ready(Abilities abilities) {
    phase_ = Phase::kReady;
    abilities_ = abilities;
    was_ready_ = true;
    failures_ = 0;
    for (const packets::Watches& part : watches_.parts())
      link_->send(packets::encode_watches(part, last_zxid_));
    post_([timeout = timeout_, abilities](SessionListener& to) { to.on_connected(timeout, abilities); });
    last_sent_ = Clock::now();
    keep_alive();
  }

  void keep_alive() {
    const Clock::time_point now = Clock::now();
    if (now - last_heard_ >= patience()) return move_on();
    // Sending keeps the session; hearing shows that the server is there.
    if (now - std::min(last_sent_, last_heard_) >= patience() / 4) {
      link_->send(packets::encode_ping());
      last_sent_ = now;
    }
    after(timer_, std::min(patience() / 4, last_heard_ + patience() - now), [this] { keep_alive(); });
  }

  /// Gives up the connection. `cause` is set if the server, or this client, refused the other.
  void move_on(const std::optional<Error>& cause = std::nullopt) {
    if (phase_ == Phase::kClosing) return io_->stop();
    probes_left_ = kProbes;
    if (cause) refusal_ = cause;
    if (std::exchange(phase_, Phase::kBetween) == Phase::kReady)
      post_([](SessionListener& to) { to.on_disconnected(); });
    drop_link();
    for (const Call& call : std::exchange(calls_, {})) answer(call.id, {.status = Status::kLost});
    if (!was_ready_) session_ = {};  // A server ends the session of a login that it rejects.
    if (++failures_ % addresses_.size() != 0) return connect();
    // A session that has begun is worth more rounds: the Client replaces it once it has been silent for too
    // long.
    if (refusal_ && !was_ready_) return refuse(*refusal_);
    if (refusal_)
      post_([why = *std::exchange(refusal_, std::nullopt)](SessionListener& to) { to.on_turned_away(why); });
    const auto longest =
        std::min<std::chrono::milliseconds>({25ms * (failures_ / addresses_.size()), timeout_ / 10, 1s});
    after(timer_,
          longest / 2 +
              std::chrono::milliseconds(random_() % static_cast<std::uint64_t>(longest.count() / 2 + 1)),
          [this] { connect(); });
  }

  void drop_link() {
    if (link_) std::exchange(link_, nullptr)->close();
    watches_.drop_lasting();
    login_.reset();
  }

  // Requests and replies.

  void submit(Call call, const std::string& packet) {
    if (call.op == Op::kUnwatch) {
      const bool was_set = watches_.remove_data_watch(call.watched);
      if (!was_set || packet.empty())
        return answer(call.id, {.status = was_set ? Status::kOk : Status::kNoNode});
      call.watched.clear();
    }
    if (phase_ != Phase::kReady || (needs_bulk(call.op) && abilities_ != Abilities::kBulk))
      return answer(call.id, {.status = Status::kNotSent});
    calls_.push_back(std::move(call));
    link_->send(packet);
    last_sent_ = Clock::now();
  }

  /// A reply that is too large is read to its end, or the next connection would break on it too.
  std::size_t room_for(std::size_t size) {
    if (calls_.empty() && size > kLargestUnasked) move_on();
    if (calls_.empty() || size <= packets::kLongestGet) return size;
    if (calls_.front().op == Op::kGet) return packets::kLongestGet;
    return calls_.front().op == Op::kList && size <= kLargestListing ? size : kLargestUnasked;
  }

  void receive(std::string_view bytes, bool is_whole) {
    if (phase_ == Phase::kGreeting) return greeted(bytes);
    const std::optional<packets::Packet> packet = packets::decode_packet(bytes);
    if (!packet) return move_on();
    if (phase_ == Phase::kLoggingIn) return challenged(*packet);
    if (phase_ == Phase::kClosing && packet->xid == kOwnXid) return io_->stop();
    const bool probing = phase_ == Phase::kDating || phase_ == Phase::kProbing;
    if ((phase_ != Phase::kReady && !probing) || packet->xid == packets::kPingXid) return;
    if (packet->error == kSaslRequired) return refuse(sasl_required());
    if (packet->xid == packets::kAuthXid && packet->error != 0)
      return refuse(
          refusal(server() + " refused the digest credentials", "check that it allows the digest scheme"));
    if (packet->xid == packets::kEventXid) return notified(*packet);
    if (packet->xid == packets::kWatchesXid && packet->error != 0) return fire_all_watches();
    if (packet->xid == packets::kAuthXid || packet->xid == packets::kWatchesXid) return;
    probing ? probed(*packet) : replied(*packet, is_whole);
  }

  /// The server has not set them again. Whoever hears of a watch reads, and sets another.
  void fire_all_watches() {
    for (const std::string& path : watches_.take_ordinary())
      post_([path](SessionListener& to) { to.on_watch(path); });
  }

  void notified(const packets::Packet& packet) {
    const std::optional<packets::Event> event = packets::decode_event(packet);
    if (!event) return move_on();
    if (watches_.fire(*event)) post_([path = event->path](SessionListener& to) { to.on_watch(path); });
    if (!watches_.is_in_subtree(*event)) return;
    const Happening what =
        event->type == packets::Event::Type::kChanged ? Happening::kSet : Happening::kCameOrWent;
    post_([path = event->path, what](SessionListener& to) { to.on_subtree(path, what); });
  }

  void replied(const packets::Packet& packet, bool is_whole) {
    if (calls_.empty() || calls_.front().xid != packet.xid) return move_on();
    std::optional<Reply> reply =
        (is_whole ? packets::decode_reply : packets::decode_shortened)(calls_.front().op, packet);
    if (!reply || (reply->ok() && reply->parts.size() != calls_.front().parts)) return move_on();
    last_zxid_ = std::max(last_zxid_, packet.zxid);
    const Call call = std::move(calls_.front());
    calls_.pop_front();
    if (!call.watched.empty()) watches_.add(call.op, call.watched, reply->status);
    answer(call.id, std::move(*reply));
  }

  void answer(std::uint64_t id, Reply reply) {
    post_([id, reply = std::move(reply)](SessionListener& to) mutable { to.on_reply(id, std::move(reply)); });
  }

  // Ending.

  void refuse(const Error& cause) {
    end([cause](SessionListener& to) { to.on_refused(cause); });
  }

  void end(std::function<void(SessionListener&)> last_word) {
    if (std::exchange(phase_, Phase::kEnded) == Phase::kClosing) io_->stop();
    drop_link();
    post_(std::move(last_word));
  }

  /// Ends the session, so that its ephemeral znodes go at once.
  void close() {
    if (phase_ != Phase::kReady) return io_->stop();
    phase_ = Phase::kClosing;
    link_->send(packets::encode_close(kOwnXid));
    after(timer_, kClosePatience, [this] { io_->stop(); });
  }

  std::minstd_rand random_{std::random_device()()};
  std::vector<Address> addresses_;
  std::chrono::milliseconds timeout_;
  const Credentials credentials_;
  const PostToLoop post_;
  std::int32_t last_xid_ = 0;  ///< Only `send` uses it.

  std::shared_ptr<boost::asio::io_context> io_ = std::make_shared<boost::asio::io_context>(1);
  boost::asio::steady_timer timer_{*io_};  ///< What it is for depends on the phase.
  boost::asio::steady_timer renewal_{*io_};
  TlsContext tls_;
  Phase phase_ = Phase::kBetween;
  std::shared_ptr<PacketLink> link_;
  std::unique_ptr<SaslExchange> login_;
  std::size_t next_address_ = 0;
  std::size_t failures_ = 0;  ///< Of connections, in a row.
  std::optional<Error> refusal_;
  Clock::time_point last_heard_;
  Clock::time_point last_sent_;

  packets::Greeting session_;
  bool was_ready_ = false;
  int probes_left_ = kProbes;  ///< For this server.
  Abilities abilities_ = Abilities::kBasic;
  std::int64_t last_zxid_ = 0;
  std::deque<Call> calls_;
  WatchTable watches_;
  std::thread thread_;
};

}  // namespace

Result<std::unique_ptr<Handle>> open_asio_handle(const std::vector<Address>& addresses,
                                                 std::chrono::milliseconds timeout,
                                                 const Credentials& credentials, PostToLoop post) {
  return guarded([&]() -> Result<std::unique_ptr<Handle>> {
    return std::make_unique<AsioHandle>(addresses, timeout, credentials, std::move(post));
  });
}

}  // namespace topicconf::zk
