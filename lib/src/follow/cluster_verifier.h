// Is this still the cluster that the mirror came from? A wrong chroot or a wiped ensemble must never read as
// "every topic was deleted".
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "async/task.h"
#include "follow/context.h"
#include "tree/identity.h"

namespace topicconf::follow {

class ClusterVerifier {
 public:
  explicit ClusterVerifier(Context& context) : context_(context), accept_(context.options.accept_cluster) {
    if (context.options.checkpoint) identity_ = context.options.checkpoint->identity;
  }

  /// False if ZooKeeper did not answer, or the tree is not ours; the status then says why.
  async::Task<bool> verify();
  /// Only after a `verify` has succeeded.
  [[nodiscard]] const ClusterIdentity& identity() const { return identity_.value(); }
  /// Whether what the last `verify` found may be this cluster's tree, however damaged, or all that is left.
  [[nodiscard]] bool may_be_ours() const { return may_be_ours_; }
  /// Whether the last `verify` was answered, and found no tree or another's.
  [[nodiscard]] bool refuses() const { return refuses_; }
  /// Makes the next `verify` take whatever tree it finds.
  void accept_next() { accept_ = true; }

  /// Checks replies about /config/topics and /brokers/topics against the verified tree, and tells the
  /// follower if it is gone or has moved back in time.
  bool confirm(const zk::Reply& configs, const zk::Reply& assignments);

  /// True from the acceptance of another tree until it is loaded: meanwhile zxids cannot be compared.
  [[nodiscard]] bool newly_accepted() const { return newly_accepted_; }
  /// The same, if the host has accepted it. What a rebuilt tree lacks was lost, and is not believed.
  [[nodiscard]] bool is_taken_as_it_is() const { return newly_accepted_ && !is_rebuilt_; }
  void finish_load() { newly_accepted_ = false; }

 private:
  [[nodiscard]] std::optional<Error> objection(const ClusterIdentity& found) const;
  async::Task<bool> is_rebuilt_for_us(const ClusterIdentity& found);
  async::Task<bool> may_be_lost_tree(const tree::TreeStat& seen);
  [[nodiscard]] std::string kept_remedy() const;
  [[nodiscard]] Error missing(std::string_view path) const;

  Context& context_;
  bool accept_;
  std::optional<ClusterIdentity> identity_;
  std::int64_t configs_pzxid_ = 0;
  bool newly_accepted_ = false;
  bool is_rebuilt_ = false;
  bool may_be_ours_ = false;
  std::int64_t empty_tree_ = 0;  ///< The czxid of the last /brokers/topics that was found with no topic.
  bool refuses_ = false;
};

}  // namespace topicconf::follow
