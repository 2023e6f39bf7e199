// All that the guard needs of the Kafka broker that it runs in. Any call may throw.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/settings.h>
#include <topicconf/usage.h>

namespace topicconf::guard {

class LiveBroker {
 public:
  virtual ~LiveBroker() = default;

  /// Hands the overrides to the broker's own topic handler. Gives its objection, or "" if it had none. It
  /// does nothing while the broker is still starting.
  virtual std::string apply(const std::string& topic, const Settings& overrides) = 0;
  /// Rises whenever the defaults of the broker's logs have changed. It is 0 while the broker is still
  /// starting.
  virtual std::int64_t defaults_version() = 0;

  struct Position {
    std::string topic;
    std::int32_t partition = 0;
    std::int64_t start = 0;
    std::int64_t end = 0;
    bool leads = false;
  };
  /// Of its logs of `topics`, or with none of all; like the next.
  virtual std::vector<Position> positions(const std::vector<std::string>& topics) = 0;
  /// Those that it coordinates. Nothing while it is still loading some.
  virtual std::optional<std::vector<GroupProgress>> groups(const std::vector<std::string>& topics) = 0;

  // For one thread.
  /// The topics that have gained or lost a log, or whose logs have been given a config, since the last call.
  virtual std::vector<std::string> changed_topics() = 0;
  /// The overrides that the topic's logs run now, each set once. Empty if it had no log at that call.
  virtual std::vector<Settings> overrides(const std::string& topic) = 0;
  /// Has the broker read its znodes under /config/brokers again. It blocks through an outage.
  virtual void reload_defaults() = 0;
  /// Whether the thread on which Kafka hears change entries has died, although the broker runs on.
  virtual bool has_lost_its_listener() = 0;
};

}  // namespace topicconf::guard
