// Cuts and deletions to which nobody is known to have consented, for as long as they can be undone.
#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/history.h>
#include <topicconf/problem.h>

namespace topicconf {

struct RecentCut {
  std::string topic{};  ///< Empty for a change of defaults.
  HistorySubject subject = HistorySubject::kTopic;
  std::optional<BrokerId> broker{};  ///< Whose defaults they are.
  bool is_deletion = false;
  std::chrono::system_clock::time_point time{};  ///< Of the last change, if several made it.
  Origin origin{};
  Cut cut{};
  bool in_force = true;  ///< If not, the config or the name is back, and the records are not.
  /// The arguments of the next step back: for `topicconf`, but for `kafka-configs.sh` while defaults are
  /// `in_force`. Empty if there is none.
  std::vector<std::string> undo{};
  /// When the first trash lets go of the records. Absent if none is known to hold them.
  std::optional<std::chrono::system_clock::time_point> until{};
  bool operator==(const RecentCut&) const = default;
};

struct RecentCuts {
  static constexpr std::size_t kMostListed = 50;

  /// Merges another agent's in.
  void add(const RecentCuts& more);

  std::vector<RecentCut> listed{};  ///< Newest first.
  std::size_t total = 0;            ///< At least so many.
  bool operator==(const RecentCuts&) const = default;
};

/// What happened, the time that is left, and the commands that undo or accept it. `command_flags` take those
/// to the cluster; one for Kafka's own tool names the first of `brokers`.
Problem describe_cut(const RecentCut& cut, const std::vector<std::string>& command_flags,
                     const std::vector<BrokerInfo>& brokers = {});

/// Which of them to let stand; see Admin::accept_cuts.
struct CutChoice {
  std::vector<std::string> topics{};
  bool defaults = false;
  bool all = false;
  /// Accepts only that the records of those topics' cuts stay away. One that is still in force stays open.
  bool only_records = false;
};

}  // namespace topicconf
