// What an agent remembers, as it tells a restore; and what a restore tells the agents when it is done.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <topicconf/recovery.h>

#include "znode/codec/record.h"

namespace topicconf::znode {

inline constexpr json::Named<Deletion> kDeletionNames{Deletion::kVanished, Deletion::kUnknown};

/// Also the body of /v1/deleted.
void memory_fields(Fields& f, AgentMemory& remains);
void identity_fields(Fields& f, std::optional<ClusterIdentity>& cluster);

/// /topicconf/restored: the tree that is there was rebuilt from the memory of the one that was lost.
struct Handover {
  std::optional<ClusterIdentity> lost{};
  std::optional<ClusterIdentity> rebuilt{};
};

std::string encode_handover(const Handover& handover);
std::optional<Handover> decode_handover(std::string_view data);

}  // namespace topicconf::znode
