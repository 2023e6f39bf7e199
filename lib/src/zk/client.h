// A ZooKeeper client that keeps itself alive: it replaces a session that has expired or fallen silent, and
// answers every request exactly once.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/ensemble.h>
#include <topicconf/result.h>

#include "async/future.h"
#include "async/loop.h"
#include "async/task.h"
#include "zk/protocol.h"
#include "zk/session.h"
#include "znode/site.h"

namespace topicconf::zk {

enum class Link {
  kDown,
  kResumed,     ///< Up again in the same session, with its watches.
  kNewSession,  ///< Up with no watches and no ephemeral nodes, and perhaps on other data.
};

/// What a client is for, which bears on the kind of session that suits it.
enum class Work {
  kFewZnodes,
  kCommands,   ///< It keeps nothing in a session, so it may begin another when it comes to read many znodes.
  kAllTopics,  ///< It reads them in each session, and so counts them as one begins.
  kGuard,
};

/// Lives on the loop's thread. Paths are relative to the ensemble's chroot.
class Client final : private SessionListener {
 public:
  struct Observer {
    std::function<void(Link)> link;
    std::function<void(const std::string& path)> watch;
    std::function<void(const std::string& path, Happening what)> subtree{};
  };

  Client(async::Loop& loop, std::unique_ptr<Dialer> dialer, Ensemble ensemble,
         std::chrono::milliseconds session_timeout, Work work = Work::kFewZnodes);

  void observe(Observer observer) { observer_ = std::move(observer); }

  /// Sends at once. Replies come in the order of the requests.
  async::Future<Reply> send(Request request);
  /// As `send`, for a path that is not below the chroot.
  async::Future<Reply> send_unrooted(const Request& request);

  /// True from the first reply on a connection; a handshake alone proves nothing.
  [[nodiscard]] bool connected() const { return connected_; }
  /// Whether this connection has multi-reads and lasting watches. The next may differ.
  [[nodiscard]] bool has_bulk() const { return connected_ && abilities_ == Abilities::kBulk; }
  /// False if `timeout` passed first, or, unless that is kForever, if the ensemble refuses this client.
  async::Task<bool> wait_connected(async::Duration timeout);
  /// Gives up the session, and starts another.
  void restart(std::string reason);
  /// Before so many znodes are read. If it returns true, it has given up the session for a quicker one, and
  /// the caller is to try again as after any lost connection.
  [[nodiscard]] bool restarts_to_read(std::size_t znodes);
  /// False once it has.
  [[nodiscard]] bool may_restart_to_read() const { return dialer_->has_quicker(); }

  [[nodiscard]] async::Loop& loop() const { return loop_; }
  [[nodiscard]] const Ensemble& ensemble() const { return ensemble_; }
  /// `path` as the server knows it, for messages.
  [[nodiscard]] std::string full_path(std::string_view path) const { return site().full_path(path); }
  [[nodiscard]] znode::Site site() const { return {ensemble_.chroot}; }

  /// Names the address and the last known cause. Its code is kUnavailable, or after a refusal
  /// kPermissionDenied.
  [[nodiscard]] Error unreachable() const;
  [[nodiscard]] Error denied(std::string_view right, std::string_view path) const {
    return site().denied(right, path);
  }
  /// For kNoNode, where the tree should have had `path`.
  [[nodiscard]] Error no_tree(std::string_view path) const;

 private:
  void on_connected(std::chrono::milliseconds timeout, Abilities abilities) override;
  void on_disconnected() override;
  void on_ended(std::string reason) override;
  void on_refused(const Error& refusal) override;
  void on_turned_away(const Error& refusal) override { refusal_ = refusal; }
  void on_reply(std::uint64_t id, Reply reply) override;
  void on_watch(std::string path) override;
  void on_subtree(std::string path, Happening what) override;

  void dial();
  bool move_to_quicker(std::size_t znodes);
  void come_up();
  void expect_answer();
  void check_silence();
  [[nodiscard]] std::string unrooted(const std::string& path) const;

  async::Loop& loop_;
  std::unique_ptr<Dialer> dialer_;
  Ensemble ensemble_;
  std::chrono::milliseconds session_timeout_;
  Work work_;
  Observer observer_;

  std::unique_ptr<Session> session_;
  bool connected_ = false;
  Abilities abilities_ = Abilities::kBasic;
  bool session_announced_ = false;
  std::string last_failure_;
  std::optional<Error> refusal_;
  bool server_unwatches_ = false;
  bool unwatch_failed_ = false;
  std::uint64_t last_id_ = 0;
  std::uint64_t probe_id_ = 0;
  std::uint64_t count_id_ = 0;
  std::map<std::uint64_t, async::Promise<Reply>> pending_;
  struct Waiter {
    async::Promise<bool> promise;
    bool patient;
  };
  std::vector<Waiter> waiting_;
  std::uint64_t unwatch_id_ = 0;

  std::optional<async::Instant> silent_since_;  ///< Set while an answer is owed.
  async::Timer silence_timer_;
  async::Timer redial_timer_;
};

}  // namespace topicconf::zk
