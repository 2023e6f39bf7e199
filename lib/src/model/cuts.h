// What an agent needs besides its history to tell which cuts are still open.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <topicconf/cuts.h>

namespace topicconf::model {

/// Those of the `topicconf` command that brings a topic or its records back; if need be, under a new name.
std::vector<std::string> restore_arguments(const std::string& topic, bool as_new_topic);

/// Up to when cuts have been accepted: by topic, and under the names below, which no topic can have.
struct AcceptedCuts {
  static constexpr const char* kDefaults = "<defaults>";
  static constexpr const char* kAll = "<all>";

  /// Accepts only that its records stay away, once its config is back.
  static std::string records_of(const std::string& topic) { return "<records>" + topic; }
  static std::string name_of(const RecentCut& cut) { return cut.topic.empty() ? kDefaults : cut.topic; }
  [[nodiscard]] bool covers(const RecentCut& cut) const {
    const auto reaches = [&](const std::string& name) {
      return until.contains(name) && until.at(name) >= cut.time;
    };
    return reaches(kAll) || reaches(name_of(cut)) ||
           (!cut.in_force && !cut.is_deletion && reaches(records_of(cut.topic)));
  }

  std::map<std::string, std::chrono::system_clock::time_point> until{};
};

/// A guard's trash, by topic. Times are in milliseconds since 1970.
struct TrashSummary {
  struct Held {
    std::int64_t latest_ms = 0;  ///< Of the latest change for which a log is held; 0 if none is.
    std::int64_t first_ms = 0;   ///< Of the first whose records it has; 0 if it has none.
  };
  struct Topic {
    Held cut{};
    Held deleted{};             ///< Only for a deletion that has not been undone.
    bool is_compacted = false;  ///< Some were taken by the cleaner, and so cannot go back in place.
  };

  std::chrono::milliseconds keep{};
  std::int64_t bytes = 0;
  std::map<std::string, Topic> topics{};
  std::int64_t dropped_bytes = 0;
};

}  // namespace topicconf::model
