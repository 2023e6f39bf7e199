// The topics that a restore may have to bring back, from all that one agent remembers.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include <topicconf/recovery.h>

#include "znode/codec/revert_record.h"

namespace topicconf::plan {

struct Candidate {
  struct Temporary {
    std::string value{};
    std::optional<std::string> original{};
  };

  DeletedTopic known;
  bool is_cached = false;                        ///< The agent still serves it.
  bool has_returned = false;                     ///< It vanished, and there is a topic of its name again.
  std::map<std::string, Temporary> temporary{};  ///< The keys that were last set only for a time.
  std::span<const TopicLayout> layouts{};
  std::optional<znode::RevertRecord> revert{};  ///< If one was pending.
  /// The tree is another than the agent's, so any znodes that it has there may be a namesake's.
  bool in_lost_tree = false;
  std::vector<std::string> lost_states{};  ///< As in RecoveryPlan::Topic.
};

/// Whether the agent has stopped following because `found` is not its tree.
bool has_lost_tree(const Recovery& recovery, const ClusterIdentity& found);

/// Those that `recovery` asks for, whether or not they have lost a znode. It must outlive them.
std::map<std::string, Candidate> find_candidates(const Recovery& recovery, const ClusterIdentity& found);

}  // namespace topicconf::plan
