// The agent at work inside a Kafka broker: it keeps the live logs equal to ZooKeeper, and says how they
// stand.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <topicconf/agent.h>

#include "fleet/guard_link.h"
#include "guard/feeder.h"
#include "guard/live_usage.h"
#include "guard/standing.h"
#include "guard/start.h"
#include "trash/trash.h"

namespace topicconf::guard {

class Guard {
 public:
  /// `agent` was opened with `link`. It, `broker` and `logs` must outlive the guard. `facts` go on the
  /// roster.
  Guard(Agent& agent, std::shared_ptr<detail::GuardLink> link, LiveBroker& broker, trash::LiveLogs& logs,
        const StartFindings& findings, GuardRecord facts, const Logger& log);
  /// From now on the roster says nothing for this broker.
  ~Guard();
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;

  Feeder& feeder() { return feeder_; }
  trash::Trash& trash() { return trash_; }
  LiveUsage& live_usage() { return live_usage_; }
  /// For a broker that has loaded its logs with no guard, and serves nothing yet. Fails if it would delete
  /// records by going on.
  Result<void> check_loaded_logs();
  /// Waits a moment, and then compares the logs that may have changed. One thread calls it, over and over.
  void watch();
  /// A log has come or gone. Any thread may call it.
  void note_unrest() { link_->note_unrest(); }

 private:
  /// Gives the topics whose logs have changed since the last look.
  std::vector<std::string> look();
  /// The hosted topics whose logs have not been compared to their newest images.
  std::vector<std::string> find_suspects(const std::vector<std::string>& ahead);
  /// False if the agent had to read the topic, and could not.
  bool compare(const std::string& topic, bool may_read);
  /// For logs that run something else than the agent has just read.
  void mend(const std::string& topic);
  void conclude(const std::string& topic, bool same);
  void keep_defaults_current(bool has_lost_its_listener);

  Agent& agent_;
  std::shared_ptr<detail::GuardLink> link_;
  LiveBroker& broker_;
  const std::map<std::string, Unexplained> unexplained_at_start_;
  bool has_unvetted_defaults_;  ///< The broker read them before the guard began.
  Logger log_;
  Feeder feeder_;
  Standing standing_;
  trash::Trash trash_;
  LiveUsage live_usage_{broker_};

  /// Each topic that has a log here, with the image that its logs were last compared to, if that still holds.
  std::map<std::string, std::optional<model::ImagePtr>> hosted_;
  std::set<std::string> unsure_;  ///< Those for which it may not, as far as the hooks tell.
  std::set<std::string> differing_;
  std::set<std::string> held_without_limit_;
  std::vector<model::BrokerLayer> reloaded_layers_;
  detail::GuardLink::Ticket answered_ = 0;
  std::chrono::steady_clock::time_point next_round_{};
  std::chrono::steady_clock::time_point next_audit_{};
  std::chrono::milliseconds pause_{};
  Subscription subscription_;
};

}  // namespace topicconf::guard
