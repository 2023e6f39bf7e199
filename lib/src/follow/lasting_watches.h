// The two lasting watches, on every config and on the list of assignments. Each connection is asked anew, as
// it may be to a server that lacks them.
#pragma once

#include "async/task.h"
#include "follow/context.h"

namespace topicconf::follow {

class LastingWatches {
 public:
  explicit LastingWatches(Context& context) : context_(context) {}

  /// Sets them if this connection can. False if that must be tried again later.
  async::Task<bool> ask();
  /// True if the link is up again, and the last connection may have had them.
  bool on_link(zk::Link link);

  [[nodiscard]] bool are_held() const { return state_ == State::kHeld; }
  [[nodiscard]] bool are_decided() const { return are_held() || state_ == State::kUnavailable; }
  /// On the connection that was lost. It is forgotten once the link is up.
  [[nodiscard]] bool were_held() const { return were_held_; }

 private:
  enum class State { kUndecided, kAsking, kHeld, kUnavailable };

  Context& context_;
  State state_ = State::kUndecided;
  bool were_held_ = false;
};

}  // namespace topicconf::follow
