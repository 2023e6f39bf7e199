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

/// Up to when cuts have been accepted: by topic, and under the two names below, which no topic can have.
struct AcceptedCuts {
  static constexpr const char* kDefaults = "<defaults>";
  static constexpr const char* kAll = "<all>";

  static std::string name_of(const RecentCut& cut) { return cut.topic.empty() ? kDefaults : cut.topic; }
  [[nodiscard]] bool covers(const RecentCut& cut) const {
    const auto reaches = [&](const std::string& name) {
      return until.contains(name) && until.at(name) >= cut.time;
    };
    return reaches(kAll) || reaches(name_of(cut));
  }

  std::map<std::string, std::chrono::system_clock::time_point> until{};
};

/// A guard's trash, by topic. Times are in milliseconds since 1970.
struct TrashSummary {
  struct Topic {
    std::int64_t cut_ms = 0;  ///< Of the latest cut under which a log is held; 0 if none is.
    std::int64_t cut_bytes = 0;
    std::int64_t deleted_ms = 0;  ///< Likewise, of a deletion that has not been undone.
    std::int64_t deleted_bytes = 0;
  };

  std::chrono::milliseconds keep{};
  std::map<std::string, Topic> topics{};
  std::int64_t dropped_bytes = 0;
};

}  // namespace topicconf::model
