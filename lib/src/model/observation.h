// What an agent learns besides the configs themselves, from which its history is put together.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <topicconf/cluster.h>
#include <topicconf/history.h>
#include <topicconf/settings.h>

namespace topicconf::model {

/// Which write a znode held. The zxids are 0 if it was missing.
struct Stamp {
  std::int64_t czxid = 0;
  std::int64_t mzxid = 0;
  std::int64_t mtime = 0;
  std::int32_t version = -1;
  bool operator==(const Stamp&) const = default;
};

/// What a writer of ours says of the config that it wrote together with its change entry.
struct ConfigWrite {
  Stamp replaced{};
  std::optional<Settings> before{};  ///< Absent if that was unusable, or if `after` is absent.
  std::optional<Settings> after{};   ///< Absent if the entry had no room for the values.
  bool partial = false;              ///< Whether the two hold only the keys that differ.
};

/// A change entry, as it bears on one topic.
struct EntryRead {
  std::int64_t zxid = 0;
  std::int64_t time = 0;
  std::string author{};
  std::string reason{};
  std::optional<ConfigWrite> write{};
  std::optional<std::int64_t> deletes{};  ///< Set if it asks for the topic's deletion: its config's czxid.
  std::optional<Requester> requester{};
  bool consented = false;  ///< As in HistoryEntry.
};

/// What is known of why a topic went.
struct Removal {
  Deletion deletion = Deletion::kUnknown;
  bool alarming = false;  ///< Whether more topics have gone than markers can account for.
  std::string author{};
  std::string reason{};
  Assignment assignment{};
  std::optional<Requester> requester{};
  bool consented = false;
};

/// Who last stored or removed the policy through us, in their own word.
struct PolicyAuthor {
  std::string author{};
  std::string reason{};
  std::int64_t removed = 0;  ///< The czxid of the policy, if they removed it.
  std::int64_t zxid = 0;     ///< Of their write.
};

/// So many that go with no marker are more likely an accident than a habit.
inline constexpr std::size_t kAlarmingVanished = 3;

}  // namespace topicconf::model
