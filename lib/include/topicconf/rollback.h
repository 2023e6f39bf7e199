// Going back to a config in an agent's history. See Admin::plan_rollback.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/history.h>
#include <topicconf/write.h>

namespace topicconf {

/// With neither `to` nor `before`, it undoes the latest change.
struct Rollback {
  std::string topic{};
  std::vector<HistoryEntry> history{};    ///< All of the topic's, newest first, from one agent.
  std::optional<std::uint64_t> to{};      ///< Go to what this change left.
  std::optional<std::uint64_t> before{};  ///< Go to what this change found.
  std::string
      agent{};  ///< Whose history it is, if it came through ZooKeeper. Ids are then shown as `AGENT:7`.
};

/// Give `edit` and `options` to Admin::alter_topics.
struct RollbackPlan {
  TopicEdit edit{};
  WriteOptions options{};
  std::string title{};  ///< Such as `rollback of change 7`.
  /// If the latest change is a rollback itself, this says so, and `edit` changes nothing:
  /// repeating a rollback must not bring the bad config back.
  std::string why_nothing{};
  std::string further_back{};  ///< The command that goes one step further, if one does.
  /// Whether the change that it undoes kept less, so that the trash may hold records of it.
  bool undoes_cut = false;
};

}  // namespace topicconf
