// What an Admin is made of.
#pragma once

#include <topicconf/admin.h>

#include "admin/write.h"
#include "base/guard.h"
#include "tree/retry.h"
#include "zk/connect.h"

namespace topicconf {

/// The loop runs on the caller's thread, and only during a call.
class Admin::Impl {
 public:
  Impl(const AdminOptions& options, files::Setup setup, const Credentials& credentials)
      : setup_(std::move(setup)),
        client_(
            zk::connect(*loop_, setup_.ensemble, session_timeout(options), credentials, zk::Work::kCommands)),
        context_{.client = *client_,
                 .setup = setup_,
                 .timeout = async::bounded(options.timeout),
                 .site = {setup_.ensemble.chroot, options.command_flags},
                 .new_tree_acl = options.set_acl.value_or(setup_.server.set_acl)
                                     ? closed_tree_acl(credentials)
                                     : tree::NewTreeAcl::kInherited,
                 .closed_tree_acl = closed_tree_acl(credentials),
                 .usage_relay = options.usage_relay} {}

  [[nodiscard]] const tree::Context& context() const { return context_; }

  /// For what is safe to repeat: runs the task that `attempt` returns, again after each transport fault.
  template <class Attempt>
  auto repeat(Attempt attempt) {
    return run(tree::retry(*client_, context_.timeout, attempt));
  }

  template <class T>
  Result<T> run(async::Task<Result<T>> task) {
    return guarded([&] { return async::run_to_end(*loop_, std::move(task)); });
  }
  Result<WriteReport> commit(const admin::Write& write) { return run(admin::commit(context_, write)); }

  bool wait_connected() { return async::run_to_end(*loop_, client_->wait_connected(context_.timeout)); }

  bool tree_is_remade = false;  ///< Since AdminOptions::expected_cluster was taken.

 private:
  [[nodiscard]] std::chrono::milliseconds session_timeout(const AdminOptions& options) const {
    return std::min(session_timeout_for(options.timeout),
                    setup_.server.session_timeout.value_or(std::chrono::hours(1)));
  }

  static tree::NewTreeAcl closed_tree_acl(const Credentials& credentials) {
    // A digest is no identity that a broker can have.
    const bool has_identity =
        credentials.sasl ||
        (credentials.tls && !(credentials.tls->certificate.empty() && credentials.tls->key_text.empty()));
    return has_identity ? tree::NewTreeAcl::kKafkas : tree::NewTreeAcl::kImpossible;
  }

  files::Setup setup_;
  std::unique_ptr<async::Loop> loop_ = async::make_event_loop();
  std::unique_ptr<zk::Client> client_;
  tree::Context context_;
};

}  // namespace topicconf
