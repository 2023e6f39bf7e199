#include "zk/client.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace topicconf::zk {
namespace {

constexpr async::Duration kRedialPause = std::chrono::milliseconds(500);

constexpr async::Duration kRefusedPause = std::chrono::seconds(3);

/// From here on, multi-reads save far more than a second session costs.
constexpr std::size_t kManyZnodes = 1000;

/// The C client corrupts its heap on a multi with a bad path, and an oversized request looks like an outage.
bool is_sendable(const Request& request) {
  return is_valid_path(request.path) && request.bytes(0) <= kMaxRequestBytes &&
         std::ranges::all_of(request.paths, is_valid_path) &&
         std::ranges::all_of(request.steps, [](const Request& step) { return is_valid_path(step.path); });
}

}  // namespace

Client::Client(async::Loop& loop, std::unique_ptr<Dialer> dialer, Ensemble ensemble,
               std::chrono::milliseconds session_timeout, Work work)
    : loop_(loop),
      dialer_(std::move(dialer)),
      ensemble_(std::move(ensemble)),
      session_timeout_(session_timeout),
      work_(work) {
  dial();
}

async::Future<Reply> Client::send(Request request) {
  // The chroot is ours to apply: the C client's own makes a failed multi crash in more cases.
  if (!ensemble_.chroot.empty()) {
    request.path = full_path(request.path);
    for (Request& step : request.steps) step.path = full_path(step.path);
    for (std::string& path : request.paths) path = full_path(path);
  }
  return send_unrooted(request);
}

async::Future<Reply> Client::send_unrooted(const Request& request) {
  const async::Promise<Reply> promise;
  if (!is_sendable(request)) {
    promise.set({.status = Status::kRejected});
  } else if (!connected_ || (needs_bulk(request.op) && !has_bulk())) {
    promise.set({.status = Status::kNotSent});
  } else {
    pending_.emplace_hint(pending_.end(), ++last_id_, promise);
    expect_answer();
    if (request.op != Op::kUnwatch) {
      session_->send(last_id_, request);
    } else {
      Request unwatch = request;
      unwatch.only_here = !server_unwatches_;
      unwatch_id_ = last_id_;
      session_->send(last_id_, unwatch);
    }
  }
  return promise.future();
}

async::Task<bool> Client::wait_connected(async::Duration timeout) {
  if (connected_) co_return true;
  const async::Promise<bool> waiter;
  waiting_.push_back({waiter, timeout >= async::kForever});
  const async::Timer timer = loop_.after(timeout, [waiter] { waiter.set(false); });
  co_return co_await waiter.future();
}

Error Client::unreachable() const {
  if (refusal_) return refusal_->at("cannot use ZooKeeper at " + ensemble_.to_string());
  return {ErrorCode::kUnavailable,
          fmt::format("cannot reach ZooKeeper at {}: {}", ensemble_.to_string(),
                      last_failure_.empty() ? "no server answered" : last_failure_),
          "check the address, and that the ensemble is running and has a quorum"};
}

Error Client::no_tree(std::string_view path) const {
  return {ErrorCode::kWrongCluster, fmt::format("{} does not exist at {}", path, ensemble_.to_string()),
          "check the address and the chroot; on a new ensemble run `topicconf init`, and if the tree was "
          "deleted, `topicconf restore --all`"};
}

std::string Client::unrooted(const std::string& path) const {
  if (!path.starts_with(ensemble_.chroot)) return path;
  return path == ensemble_.chroot ? "/" : path.substr(ensemble_.chroot.size());
}

void Client::restart(std::string reason) {
  session_.reset();
  last_failure_ = std::move(reason);
  refusal_.reset();
  silent_since_.reset();
  const async::Duration pause = session_announced_ ? async::Duration() : loop_.jittered(kRedialPause);
  redial_timer_ = loop_.after(pause, [this] { dial(); });
  session_announced_ = false;
  if (std::exchange(connected_, false) && observer_.link) observer_.link(Link::kDown);
  for (const auto& [id, promise] : std::exchange(pending_, {})) {
    loop_.post([promise] { promise.set({.status = Status::kLost}); });
  }
}

bool Client::restarts_to_read(std::size_t znodes) {
  return work_ == Work::kCommands && move_to_quicker(znodes);
}

bool Client::move_to_quicker(std::size_t znodes) {
  if (znodes < kManyZnodes || !dialer_->has_quicker()) return false;
  restart({});
  dialer_->take_quicker();
  redial_timer_ = loop_.after({}, [this] { dial(); });
  return true;
}

void Client::dial() {
  expect_answer();  // First, so that a dial which throws is tried again.
  session_ = dialer_->dial(*this);
}

void Client::on_connected(std::chrono::milliseconds timeout, Abilities abilities) {
  abilities_ = abilities;
  session_timeout_ = timeout;
  if (work_ == Work::kAllTopics && !session_announced_ && dialer_->has_quicker())
    session_->send(count_id_ = ++last_id_, stat(full_path(znode::kConfigTopics)));
  probe_id_ = ++last_id_;
  session_->send(probe_id_, stat(kSignOf35));
}

void Client::on_disconnected() {
  expect_answer();
  if (std::exchange(connected_, false) && observer_.link) observer_.link(Link::kDown);
}

void Client::on_ended(std::string reason) { restart(std::move(reason)); }

void Client::on_refused(const Error& refusal) {
  connected_ = false;
  restart({});
  refusal_ = refusal;
  redial_timer_ = loop_.after(loop_.jittered(kRefusedPause), [this] { dial(); });
  if (observer_.link) observer_.link(Link::kDown);
  std::erase_if(waiting_, [this](const Waiter& waiter) {
    if (!waiter.patient) loop_.post([waiter] { waiter.promise.set(false); });
    return !waiter.patient;
  });
}

void Client::on_reply(std::uint64_t id, Reply reply) {
  if (id == count_id_ && move_to_quicker(static_cast<std::size_t>(reply.stat.children))) return;
  auto request = pending_.extract(id);
  if (reply.answered()) {
    // An ensemble in the middle of an upgrade has the sign on its old servers too.
    if (id == unwatch_id_ && reply.status == Status::kRejected) unwatch_failed_ = true;
    if (id == probe_id_ || unwatch_failed_) server_unwatches_ = !unwatch_failed_ && !reply.missing();
    if (id == probe_id_) come_up();
    silent_since_.reset();
    if (!pending_.empty() || !connected_) expect_answer();
  }
  if (request.empty()) return;
  if (!ensemble_.chroot.empty()) {
    for (std::string& name : reply.names) name = unrooted(name);  // A child's name never starts with '/'.
  }
  request.mapped().set(std::move(reply));
}

void Client::on_watch(std::string path) {
  if (observer_.watch) observer_.watch(unrooted(path));
}

void Client::on_subtree(std::string path, Happening what) {
  if (observer_.subtree) observer_.subtree(unrooted(path), what);
}

void Client::come_up() {
  connected_ = true;
  last_failure_.clear();
  refusal_.reset();
  const bool resumed = std::exchange(session_announced_, true);
  if (observer_.link) observer_.link(resumed ? Link::kResumed : Link::kNewSession);
  for (const Waiter& waiter : std::exchange(waiting_, {})) loop_.post([waiter] { waiter.promise.set(true); });
}

// A client that is cut off never hears that its session expired, and a server that was restored or wiped
// turns it away for ever without a word. So silence for a whole session timeout ends the session here.

void Client::expect_answer() {
  if (!silent_since_) silent_since_ = loop_.now();
  if (!silence_timer_) silence_timer_ = loop_.after(session_timeout_, [this] { check_silence(); });
}

void Client::check_silence() {
  silence_timer_.reset();
  if (!silent_since_) return;
  // With no session to lose yet, let the session get past silent servers: each costs two thirds of a
  // timeout.
  const int rounds = session_announced_ ? 1 : static_cast<int>(ensemble_.servers.size());
  const async::Duration left = *silent_since_ + session_timeout_ * rounds - loop_.now();
  if (left > async::Duration()) {
    silence_timer_ = loop_.after(left, [this] { check_silence(); });
  } else {
    restart("no server answered");
  }
}

}  // namespace topicconf::zk
