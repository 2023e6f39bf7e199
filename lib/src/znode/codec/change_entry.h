// The data of /config/changes/config_change_NNNNNNNNNN.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <topicconf/write.h>

#include "model/observation.h"

namespace topicconf::znode {

/// Of an author or a reason, in bytes.
inline constexpr std::size_t kLongestRemark = 1024;

Result<void> check_remarks(std::string_view author, std::string_view reason);

struct ChangeEntry {
  enum class Entity { kTopic, kBroker, kOther };

  Entity entity = Entity::kTopic;
  std::string name;
  // Our own additions, which Kafka ignores. Any of them may be empty.
  std::string author;
  std::string reason;
  std::string write_id;
  std::optional<bool> rollback{};  ///< An entry of release 0.1.0 has none of these three.
  std::optional<model::ConfigWrite> write{};
  /// The topics that the same transaction marked for deletion, each with the czxid of its config.
  std::map<std::string, std::int64_t> deletes{};
  bool consented = false;  ///< Whether its writer asks before it keeps less. Each of ours does, from 0.3.0.
  // A guard's additions to the entry of a client's request, besides `write` or `deletes`.
  std::optional<Requester> requester{};
  std::int64_t written = 0;  ///< The zxid of the write that came before it; 0 if that is not certain.
};

/// With the values whole if they are small, else with the keys that differ if those are, else with none.
model::ConfigWrite describe_write(const model::Stamp& replaced, std::optional<Settings> before,
                                  std::optional<Settings> after);

/// Reads a bare name, a quoted name, and JSON versions 1 and 2. Nothing if `data` is none of these.
std::optional<ChangeEntry> decode_entry(std::string_view data);

/// Version 1, which Kafka 0.9 to 3.9 apply.
std::string encode_entry(const ChangeEntry& topic_entry);
/// An entry of Kafka's own, with the guard's additions that `more` has.
std::string add_request(std::string_view data, const ChangeEntry& more);
/// Version 2, the only one that can name a child of /config/brokers.
std::string encode_broker_entry(std::string_view entity);
/// The only form that Kafka 0.8 applies.
std::string encode_quoted_entry(std::string_view topic);

/// `wanted`, unless that is kAuto.
Result<EntryFormat> choose_entry_format(const std::vector<BrokerInfo>& brokers, EntryFormat wanted);

/// A retained entry that announces a config as it is now.
struct Announcement {
  ChangeEntry entry;
  bool same_write = false;  ///< Whether one transaction wrote it and the config.
  bool quoted = true;       ///< Whether it is only a name, as for Kafka 0.8.
};

/// In the reason of a temporary change, before its length.
inline constexpr const char* kTemporaryMark = "temporary, for ";

}  // namespace topicconf::znode
