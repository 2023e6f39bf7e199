// Reads what only a restore needs: where each topic's partitions lie, who leads them, Kafka's counters, and
// which brokers are guarded. None of that is announced, so it goes over them at the sweep's pace, and at once
// when brokers come or go.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "async/wait.h"
#include "follow/context.h"

namespace topicconf::follow {

class LayoutReader {
 public:
  explicit LayoutReader(Context& context)
      : context_(context), due_(context.loop()), found_(context.loop()), brokers_changed_(context.loop()) {}

  /// These three run side by side, for as long as the session lasts.
  async::Task<> read_all();
  async::Task<> read_newcomers();
  async::Task<> read_guards();

  /// The mirror equals ZooKeeper. Nothing is read before that, so the load is no slower.
  void begin();
  void on_watch(const std::string& path);
  void on_new_assignment(const std::string& topic);

 private:
  async::Task<bool> pass();
  /// Returns after as long as its requests may take at `pause` each. False if some went unanswered.
  /// A comma follows each of the names, which in a list would take thrice the room.
  async::Task<bool> read(std::string_view topics, async::Duration pause);
  async::Task<bool> read_topic(const std::string& topic, std::size_t& requests);

  Context& context_;
  async::Signal due_;
  async::Signal found_;
  async::Signal brokers_changed_;
  bool begun_ = false;
  std::set<std::string> newcomers_;
};

}  // namespace topicconf::follow
