// The one way by which a config reaches a guarded broker. Every config znode that the broker reads passes
// through here, and so does every change that the agent reads. Whoever read it first, the logs get the newest
// that either has read, and never damage. Any thread may call any method.
#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <topicconf/agent.h>

#include "base/logger.h"
#include "fleet/guard_link.h"
#include "follow/mirror.h"
#include "guard/live_broker.h"
#include "guard/start.h"
#include "model/image.h"

namespace topicconf::guard {

/// The longest that the guard waits for ZooKeeper, on any thread.
inline constexpr std::chrono::seconds kReadPatience{2};

/// Why the agent will not follow the tree that it has found. Nothing if it does, or cannot tell.
std::optional<Error> find_refusal(const Agent& agent);

class Feeder {
 public:
  /// `unexplained` is as in StartFindings.
  Feeder(Agent& agent, detail::GuardLink& link, LiveBroker& broker,
         std::map<std::string, Unexplained> unexplained, Logger log);

  /// The bytes that the broker is to get for the znode that it has just read. Nothing leaves it what it read.
  std::optional<std::string> vet(std::string_view path, follow::ConfigRead read);
  /// Gives the logs the newest config.
  void feed(const std::string& topic);
  /// The same, for news of a change. The agent and Kafka's listener each bring that, and the handler goes
  /// over every log of the broker, so the second of them does nothing.
  void feed_once(const std::string& topic);
  /// If no good config is known, and some of `logs` have no overrides: gives them those of another log, or
  /// else no limits.
  void hold_unknown(const std::string& topic, const std::vector<Settings>& logs);

  /// Whether the broker has started on a tree that the agent refuses, and has not been in sync since. Any
  /// retention may have been raised while it was down, so its logs keep everything meanwhile.
  bool has_started_blind();
  /// As wanted_overrides, with that hold.
  std::optional<Settings> wanted(const model::ImagePtr& image);
  /// Null if the topic is not known.
  model::ImagePtr newest(const std::string& topic);
  /// Has the agent read the topic now. False if it could not.
  bool read_again(const std::string& topic);
  /// Those of which the broker has read more than the agent.
  std::vector<std::string> topics_ahead();
  /// The topic has no log here any more.
  void forget(const std::string& topic);
  /// Whether the broker has been given other defaults than it read, since this was last asked.
  bool has_held_defaults() { return has_held_defaults_.exchange(false); }

 private:
  std::optional<Settings> vet_topic(const std::string& topic, const follow::ConfigRead& read);
  std::optional<Settings> vet_defaults(Source layer, std::string_view path, const follow::ConfigRead& read);
  /// Takes in a reading that is not the agent's last, and gives the image to go by.
  model::ImagePtr hear(const std::string& topic, const follow::ConfigRead& read);
  /// What is known of the overrides of logs that `image` does not explain. Nothing if it does.
  std::optional<Settings> unexplained(const std::string& topic, const model::ImagePtr& image);
  bool has_lost_its_logs(const std::string& topic);
  bool is_held_blind(const std::string& topic);
  model::ImagePtr newest_locked(const std::string& topic);
  /// False if the broker objected.
  bool apply_locked(const std::string& topic, const Settings& overrides);

  Agent& agent_;
  detail::GuardLink& link_;
  LiveBroker& broker_;
  const std::string own_layer_;  ///< This broker's name under /config/brokers.
  Logger log_;
  std::atomic<bool> has_held_defaults_ = false;
  std::atomic<bool> was_in_sync_;
  std::atomic<bool> has_refused_ = false;
  struct Fed {
    std::int64_t mzxid;
    std::int64_t defaults_version;
    Settings overrides;
    bool operator==(const Fed&) const = default;
  };
  std::map<std::string, Fed> fed_;  ///< What one of the two has brought. `handler_mutex_` guards it.
  /// Held while the broker's handler runs. The broker holds locks of its own as it reads, so `vet` stays
  /// clear of it.
  std::mutex handler_mutex_;
  std::mutex mutex_;  ///< For the next three.
  struct Heard {
    model::ImagePtr image;  ///< What the broker read.
    model::ImagePtr own;    ///< What the agent had then.
  };
  std::map<std::string, Heard> ahead_;
  std::map<std::string, Unexplained> unexplained_;
  std::set<std::string> logs_gone_;  ///< Since the agent was last in sync.
  std::mutex defaults_mutex_;
  std::map<Source, model::BrokerLayer> heard_layers_;  ///< As the broker last read them.
};

}  // namespace topicconf::guard
