// /topicconf/agents/<id> holds an agent's record. Each running process of that id has an ephemeral child.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <topicconf/roster.h>

#include "znode/codec/record.h"

namespace topicconf::znode {

inline constexpr const char* kAgents = "/topicconf/agents";
inline constexpr std::size_t kMostRejected = 1000;

std::string encode_record(const AgentRecord& record);
/// Nothing if it is damaged, or of another version.
std::optional<AgentRecord> decode_record(std::string_view data);

/// Of /topicconf/outputs/<id>.
std::string encode_outputs(const OutputRecord& record);
std::optional<OutputRecord> decode_outputs(std::string_view data);

/// Of /topicconf/guards/<id>.
std::string encode_guard(const GuardRecord& record);
std::optional<GuardRecord> decode_guard(std::string_view data);

// The daemon shows these in the same form.
void position_fields(Fields& f, Position& position);
void failure_fields(Fields& f, OutputFailure& failure);
void guard_findings_fields(Fields& f, GuardRecord& record);

struct StoredSummary {
  std::chrono::milliseconds read{};  ///< The server's time before the roster was read.
  RosterSummary summary{};
};
std::string encode_summary(const StoredSummary& stored);
std::optional<StoredSummary> decode_summary(std::string_view data);

}  // namespace topicconf::znode
