// Keeps one watch on each assignment that has a subscriber, and reads it when it changes.
#pragma once

#include <set>
#include <string>

#include "async/wait.h"
#include "broker/assignment_subscribers.h"
#include "zk/client.h"

namespace topicconf::broker {

/// Lives on the loop.
class AssignmentWatch {
 public:
  AssignmentWatch(zk::Client& client, AssignmentSubscribers& subscribers)
      : client_(client), subscribers_(subscribers), wake_(client.loop()) {}

  async::Task<> run();

  /// Reads the topic again, or drops its watch if nobody wants it any more.
  void revisit(const std::string& topic);
  /// False if `path` is not an assignment's.
  bool on_watch(const std::string& path);
  void on_link(zk::Link link);

 private:
  async::Task<bool> visit(std::string topic);

  zk::Client& client_;
  AssignmentSubscribers& subscribers_;
  async::Signal wake_;
  std::set<std::string> watched_;
  std::set<std::string> due_;
  std::set<std::string> failed_;  ///< No watch will tell when these can be read.
};

}  // namespace topicconf::broker
