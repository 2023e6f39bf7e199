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
};

/// Those that `recovery` asks for, whether or not they have lost a znode. It must outlive them.
std::map<std::string, Candidate> find_candidates(const Recovery& recovery);

}  // namespace topicconf::plan
