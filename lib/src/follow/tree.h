// Is this still the cluster that the replica came from? A wrong chroot or a wiped ensemble must never read as
// "every topic was deleted".
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "async/task.h"
#include "follow/context.h"

namespace topicconf::follow {

struct Identity {
  std::string cluster_id;  ///< Empty until Kafka has run.
  // Of /config/topics. A wiped ensemble that is set up again in the same order repeats the zxid.
  std::int64_t czxid = 0;
  std::int64_t ctime = 0;
  bool has_assignments = false;  ///< Whether /brokers/topics exists.
};

/// The state of /brokers/topics up to which every re-created topic has been noticed.
struct Horizon {
  std::int64_t pzxid = 0;
  std::uint32_t deletes = 0;
};

class Tree {
 public:
  explicit Tree(Context& context) : context_(context) {}

  /// False if ZooKeeper did not answer, or the tree is not ours; the board then says why.
  async::Task<bool> verify();
  /// Makes the next `verify` take whatever tree it finds.
  void accept_next() { accept_ = true; }

  /// Checks replies about /config/topics and /brokers/topics against the verified tree, and raises the alarm
  /// if it is gone or has moved back in time.
  bool confirm(const zk::Reply& configs, const zk::Reply& assignments);

  /// Whether an assignment znode belongs to a newer topic than the one that was `born` then.
  [[nodiscard]] bool is_newer_topic(const zk::Stat& assignment, const zk::Stat& parent,
                                    std::int64_t born) const;
  /// True from the acceptance of another cluster until it is loaded: meanwhile no topic is its old namesake.
  [[nodiscard]] bool newly_accepted() const { return newly_accepted_; }
  /// Every topic under `parent`, which is /brokers/topics, is accounted for.
  void advance_horizon(const zk::Stat& parent);
  void finish_load() { newly_accepted_ = false; }

 private:
  [[nodiscard]] std::optional<Error> objection(const Identity& found) const;
  [[nodiscard]] Error missing(std::string_view path) const;

  Context& context_;
  std::optional<Identity> identity_;
  std::int64_t configs_pzxid_ = 0;
  Horizon horizon_;
  bool accept_ = false;
  bool newly_accepted_ = false;
};

}  // namespace topicconf::follow
