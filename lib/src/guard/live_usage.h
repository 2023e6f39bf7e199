// What only the running broker knows of its logs and their readers. Any thread may call any method.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "guard/live_broker.h"
#include "trash/holds.h"

namespace topicconf::guard {

class LiveUsage {
 public:
  explicit LiveUsage(LiveBroker& broker) : broker_(broker) {}

  /// Records that arrive expired are gone within minutes, so a look at the files would mostly miss them.
  void note_leaving(const trash::LogKey& key, const trash::LeavingSegment& segment);
  /// As GuardLink::LiveFacts.
  void add_to(const std::vector<std::string>& topics, BrokerUsage& usage);

 private:
  void add_positions(const std::vector<std::string>& topics, BrokerUsage& usage);

  LiveBroker& broker_;
  std::mutex mutex_;
  std::map<trash::LogKey, trash::LeavingSegment>
      late_;  ///< The last to leave, if it was written long after its date.
};

}  // namespace topicconf::guard
