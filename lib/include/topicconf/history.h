// The changes that an agent has seen, whichever tool made them.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <topicconf/settings.h>
#include <topicconf/subscription.h>

namespace topicconf {

struct HistoryEntry {
  std::uint64_t id = 0;  ///< Rises by one with each entry. It means nothing to another agent.
  /// When ZooKeeper took the write; for a deletion or a vanished znode, when the agent noticed.
  std::chrono::system_clock::time_point time{};
  std::string topic{};
  ChangeKind kind = ChangeKind::kChanged;
  Settings before{};  ///< The overrides in force. A kInvalid entry leaves them as they were.
  Settings after{};
  bool restorable = false;    ///< Whether `before` was a good config of this same topic.
  std::int32_t version = -1;  ///< Of the config znode, valid or not; -1 if there is none.
  std::int32_t skipped = 0;   ///< Versions between the last one that the agent read and this one.
  Origin origin{};
  std::string problem{};  ///< For kInvalid.
};

struct HistoryQuery {
  std::string topic{};  ///< Empty for all.
  std::optional<std::chrono::system_clock::time_point> since{};
  std::optional<std::uint64_t> before_id{};  ///< For paging: the id of the last entry of the previous page.
  std::size_t limit = 100;
};

}  // namespace topicconf
