// How an agent is doing.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/snapshot.h>

namespace topicconf {

/// A place in /config/changes. The numbers start again when that znode is re-created.
struct Position {
  std::int64_t log = 0;    ///< The czxid of /config/changes.
  std::uint32_t next = 0;  ///< The first entry that has not been applied.
  bool operator==(const Position&) const = default;
};

/// Why an agent read everything again.
enum class ResyncCause {
  kStart,
  kNewSession,
  kGap,       ///< An entry was gone before the agent could read it.
  kBacklog,   ///< There were more entries to read than it was worth.
  kNewLog,    ///< /config/changes, or another part of the tree, was re-created.
  kRollback,  ///< The server went back in time, as after a restore.
};
std::string_view to_string(ResyncCause cause) noexcept;

struct AgentStatus {
  std::string ensemble{};
  std::string cluster_id{};  ///< From /cluster/id; empty where Kafka has never run.
  bool connected = false;
  bool loaded = false;   ///< Whether every topic has been read at least once.
  bool in_sync = false;  ///< Connected, loaded, and not aware of having missed anything.
  std::optional<std::chrono::system_clock::time_point> stale_since{};  ///< Set unless in sync.

  std::size_t topics = 0;
  std::map<std::string, TopicState> invalid_topics{};  ///< Those whose state is not kOk.
  std::vector<std::string> problems{};                 ///< Each names a cause and a remedy.

  std::optional<Position> position{};
  std::int32_t backlog = 0;  ///< The children of /config/changes, applied or not.

  // Counts since the agent opened.
  std::map<ResyncCause, std::uint64_t> resyncs{};
  std::uint64_t changes_applied = 0;
  std::uint64_t entries_read = 0;
  std::uint64_t entries_unreadable = 0;
  std::uint64_t entries_collected = 0;
  std::uint64_t sweeps = 0;
  std::uint64_t subscriber_failures = 0;
};

}  // namespace topicconf
