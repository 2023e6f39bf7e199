// What an agent needs from its last run, and whether it may use it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/agent.h>

#include "agent/judge.h"
#include "follow/replica.h"
#include "store/cache_file.h"
#include "wire/setup.h"

namespace topicconf::agent {

struct Scope {
  std::int64_t broker_id = -1;
  std::string only_topics;
};

/// The cache file's first record: all but the topics and the history.
struct Header {
  std::string ensemble;
  Scope scope;
  follow::Bearings bearings;
  BrokerLayer cluster;
  BrokerLayer broker;
};
std::string encode(const Header& header, const model::Catalogue& catalogue);

struct SavedState {
  std::unique_ptr<store::CacheFile> file;  ///< Null without a state directory.
  std::optional<Header> header;            ///< Absent if there was nothing to load.
  std::vector<model::ImagePtr> topics;
  std::vector<HistoryEntry> history;
};

/// Sets a damaged file aside. Fails, leaving the file as it is, if it is in use, is from a newer version, or
/// cannot be shown to be this cluster's.
Result<SavedState> load_state(const AgentOptions& options, const wire::Setup& setup, const Scope& scope);

}  // namespace topicconf::agent
