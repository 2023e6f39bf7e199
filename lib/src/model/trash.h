// What a guard knows of its trash, and what it can be told to do with it. Times are in milliseconds since
// 1970.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/trash.h>

namespace topicconf::model {

/// Lies beside the held segments of one log.
struct TrashNote {
  struct Cut {
    std::int64_t since_ms = 0;
    Settings limits{};      ///< The effective values that decided what the log kept until then.
    bool compacts = false;  ///< Whether it made the log compact more.
  };
  struct Deletion {
    std::int64_t time_ms = 0;
    std::int64_t topic_zxid = 0;  ///< The czxid of the topic's assignment; 0 if it could not be read.
    std::int32_t partitions = 0;  ///< 0 likewise.
    std::vector<BrokerId> replicas{};
    std::int64_t start = 0;
    std::int64_t end = 0;
    Settings overrides{};
    Settings limits{};
    bool is_undone = false;
  };

  std::string log_id{};  ///< Tells the log from earlier and later ones of the same name.
  std::string topic{};
  std::int32_t partition = 0;
  std::vector<Cut> cuts{};  ///< Oldest first.
  std::optional<Deletion> deletion{};
  /// Where the log began as the hold did. What lay before that was not lost to a cut.
  std::int64_t floor = 0;
  /// A follower's floor is not, as it may have come from a leader that met the cut first.
  bool floor_is_sure = false;
  /// Where it began at the latest cut that followed a return of the config, if it led then.
  std::int64_t latest_floor = 0;
  std::int64_t erased_to = 0;   ///< DeleteRecords has removed what lay before it, which must never come back.
  std::int64_t expired_to = 0;  ///< What lay before it is not missed, as its time was up.
  std::int64_t moved_to = 0;    ///< What lay before it has gone into a new topic.
  std::int64_t dropped_bytes = 0;
  bool transactional = false;
};

struct HeldLog {
  /// As TrashEntry::id.
  [[nodiscard]] std::string entry_id() const {
    return note.deletion ? std::to_string(note.deletion->topic_zxid) : "cut";
  }
  /// Whether the cleaner may have removed records that are not held.
  [[nodiscard]] bool missed_compaction() const {
    return note.dropped_bytes > 0 && std::ranges::any_of(note.cuts, &TrashNote::Cut::compacts);
  }

  TrashNote note{};
  std::int64_t since_ms = 0;
  std::int64_t until_ms = 0;
  std::int64_t bytes = 0;
  /// The offsets of the newest segments that follow each other with no gap. Equal if there are none.
  std::int64_t first = 0;
  std::int64_t end = 0;
  bool compacted = false;   ///< Whether the cleaner has replaced some of those.
  bool is_cutting = false;  ///< Whether the live log still keeps less than it did.
  // These two are found only for a topic that is named.
  std::int32_t last_epoch = -1;    ///< The leader epoch of the last batch.
  bool is_past_retention = false;  ///< Whether a deleted topic's own config would now delete some.
};

struct GuardedLog {
  std::string topic{};
  std::int32_t partition = 0;
  std::string id{};
  std::string source{};  ///< The id of the log from whose trash it was made, if it was.
  std::int64_t start = 0;
  std::int64_t end = 0;
  bool leads = false;
  Settings limits{};
  std::int64_t reach = 0;      ///< The lowest start that its files and the trash allow.
  std::int64_t kept_from = 0;  ///< The lowest of those that its config would keep.
  std::int64_t erased_to = 0;  ///< As in TrashNote.
};

struct TrashOrder {
  enum class Kind {
    kWatch,    ///< Hold what the topic loses: another broker keeps less of it, and its followers follow.
    kErase,    ///< DeleteRecords has removed what lay before `offset`.
    kEmpty,    ///< Free all that is held of the topic, and hold no more.
    kStage,    ///< Make the folder of a new log from `log_id`, beginning at `offset`.
    kUnstage,  ///< Remove that folder, unless the broker has loaded it.
    kPutBack,  ///< Make the live log begin at `offset`.
    kRelease,  ///< Free what is back in the live log.
  };

  Kind kind = Kind::kWatch;
  std::string topic{};
  std::int32_t partition = 0;
  std::optional<BrokerId> broker{};  ///< If absent, it is for all.
  std::int64_t offset = 0;
  std::string log_id{};
  bool transactional = false;  ///< On any replica, as old followers forget their producers.
};

struct BrokerTrash {
  struct Failure {
    std::string topic{};
    std::int32_t partition = 0;
    std::string cause{};
    bool may_pass = false;  ///< Whether the same order may succeed in a moment.
  };

  BrokerId broker = 0;
  std::vector<HeldLog> held{};
  std::vector<GuardedLog> logs{};   ///< Only of the topics that were named.
  std::vector<Failure> failures{};  ///< Of the orders that came with the question.
};

/// What ZooKeeper says of a topic that has just lost a log.
struct TopicFate {
  bool is_being_deleted = false;
  std::int64_t zxid = 0;
  Assignment assignment{};
  bool is_absent = false;  ///< Whether it has no assignment, for certain.
};

}  // namespace topicconf::model
