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
  std::int64_t assignments_czxid = 0;  ///< Of /brokers/topics; 0 while it has never existed.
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

  /// True from the acceptance of another tree until it is loaded: meanwhile zxids cannot be compared.
  [[nodiscard]] bool newly_accepted() const { return newly_accepted_; }
  void finish_load() { newly_accepted_ = false; }

 private:
  [[nodiscard]] std::optional<Error> objection(const Identity& found) const;
  [[nodiscard]] Error missing(std::string_view path) const;

  Context& context_;
  std::optional<Identity> identity_;
  std::int64_t configs_pzxid_ = 0;

  bool accept_ = false;
  bool newly_accepted_ = false;
};

}  // namespace topicconf::follow
