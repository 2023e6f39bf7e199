// What the trash holds, and for how long. A log comes under a hold when its effective config falls, and while
// that lasts each segment is linked as it leaves the log. Any thread may call any method, and any may throw.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/logger.h"
#include "model/cuts.h"
#include "trash/disks.h"
#include "trash/files.h"
#include "trash/live_logs.h"

namespace topicconf::trash {

/// A log that the broker has loaded.
struct KnownLog {
  LogIdentity identity{};
  std::filesystem::path folder{};
  std::filesystem::path directory{};
  Settings overrides{};
  bool is_tiered = false;
};
using LogKey = std::pair<std::string, std::int32_t>;

class Holds {
 public:
  Holds(const Options& options, Disks& disks, Logger log);

  // The broker calls these with the log's lock held, so they leave the freeing of files to others if they
  // can.
  /// The log is new, has moved, or has another config, on which nothing has been deleted yet.
  void see(const LogFacts& log);
  void keep(const LogKey& key, const LeavingSegment& leaving);
  /// DeleteRecords has removed what lay before `offset`. If that `is_news`, and anything is held, the others
  /// hear.
  void erase_before(const LogKey& key, std::int64_t offset, bool is_news);
  /// The log has been closed for good. With a `fate`, its topic is being deleted.
  void remove(const LogFacts& log, const std::optional<model::TopicFate>& fate);

  /// Begins a hold as if the log's config had fallen.
  void watch(const LogFacts& log);
  /// What the other guards should be told, since the last call.
  std::vector<model::TrashOrder> take_news();

  /// Until then, a restart would compare those logs' configs with what they ran before they kept more.
  void save_raises();

  // These free files.
  void give_way();
  /// Frees what is past its time, or would have expired in any case. `live_bytes` is called with no lock
  /// held.
  void trim(const std::function<std::int64_t(const LogKey&)>& live_bytes);
  void empty(const std::string& topic);
  /// Those segments of that hold are in a live log now. `moved` if that is another log than the one that lost
  /// them.
  void release(const std::string& log_id, const std::vector<std::int64_t>& bases, bool moved);

  [[nodiscard]] std::map<LogKey, KnownLog> logs_of(const std::string& topic) const;
  [[nodiscard]] std::optional<KnownLog> find_log(const LogKey& key) const;
  [[nodiscard]] std::optional<Hold> find(const std::string& log_id) const;
  /// The ids of the holds of `topics`, or with none of all.
  [[nodiscard]] std::vector<std::string> ids(const std::set<std::string>& topics) const;
  [[nodiscard]] std::int64_t bytes() const;
  [[nodiscard]] model::TrashSummary summary() const;

 private:
  using Dropped = std::vector<Segment>;

  // For these, the lock is held.
  Hold& begin_hold(const KnownLog& known, const LogKey& key, std::int64_t floor);
  void add_cut(const KnownLog& known, const LogFacts& log, const Settings& limits);
  void link(Hold& hold, const std::filesystem::path& folder, Segment segment);
  void trim_hold(Hold& hold, std::int64_t live_bytes, Dropped& dropped) const;
  /// A full disk must not keep the trash from giving way, so a failure is only logged.
  void save(const Hold& hold) const;

  const std::int64_t keep_ms_;
  Disks& disks_;
  const Logger log_;

  mutable std::mutex mutex_;
  std::map<LogKey, KnownLog> logs_;
  std::map<std::string, Hold> holds_;  ///< By log id.
  std::set<std::string> unsaved_;      ///< Holds that have missed a segment since their note was written.
  std::map<LogKey, int> raised_;       ///< Logs whose files have earlier limits, and the failures to save.
  std::set<std::string> to_watch_;
  std::map<LogKey, std::int64_t> to_erase_;
};

}  // namespace topicconf::trash
