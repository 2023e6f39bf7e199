// Brings held segments back, into a live log or into the folder of a new one. Any method may throw.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>

#include <topicconf/result.h>

#include "trash/holds.h"
#include "trash/open_files.h"
#include "trash/transactions.h"

namespace topicconf::trash {

/// For one thread; but any may call `unstage`.
class Returning {
 public:
  Returning(Holds& holds, const Disks& disks, LiveLogs& broker, const Options& options)
      : holds_(holds),
        disks_(disks),
        broker_(broker),
        longest_load_(options.longest_load),
        open_files_(options.map_limit_file, [this] { return count_unloaded(); }) {}

  /// How far back the log could begin. Nothing if the broker has no such log.
  std::optional<model::GuardedLog> survey(const LogKey& key);

  // These carry out the orders of those names. One that fails with kConflict may succeed in a moment.
  Result<void> put_back(const model::TrashOrder& order);
  Result<void> stage(const model::TrashOrder& order);
  Result<void> unstage(const model::TrashOrder& order);
  Result<void> release(const model::TrashOrder& order);

 private:
  /// A live log, with the held segments that join it.
  struct Whole {
    KnownLog known;
    LogFacts facts;
    Segments held;
    std::vector<SegmentPlace> places;  ///< Those, and then its own.
    std::int64_t kept_from = 0;
  };

  std::optional<Whole> look_at(const LogKey& key);
  [[nodiscard]] Result<void> check_room(const Segments& segments,
                                        const std::filesystem::path& directory) const;
  Handles count_unloaded();

  Holds& holds_;
  const Disks& disks_;
  LiveLogs& broker_;
  const std::chrono::milliseconds longest_load_;
  OpenFiles open_files_;
  /// The folders that `stage` has made, until the broker has loaded them or they are gone.
  std::map<LogKey, std::pair<std::filesystem::path, Handles>> unloaded_;
};

/// The newest of `segments` that follow each other with no gap, and end at `end`. Of one that reaches into
/// the next, it has only the front.
Segments find_run(const Segments& segments, std::int64_t end);
/// Where the last of what is held of it ends.
std::int64_t end_of(const Hold& hold);
/// -1 if its last batch has none.
std::int32_t read_last_epoch(const Segments& run);

}  // namespace topicconf::trash
