// What the parts of the follower share. All of them live on one loop, and own no thread, clock or socket.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include <topicconf/result.h>
#include <topicconf/roster.h>
#include <topicconf/status.h>

#include "async/loop.h"
#include "async/wait.h"
#include "base/logger.h"
#include "follow/creation_tally.h"
#include "follow/mirror.h"
#include "follow/shared_history.h"
#include "follow/status_tracker.h"
#include "tree/evidence.h"
#include "zk/client.h"

namespace topicconf::follow {

struct Options {
  std::optional<std::int32_t> broker_id;
  std::set<std::string, std::less<>> only_topics;
  async::Duration sweep_interval{};
  std::string id;  ///< Of its record on the roster; empty if it has none.
  bool accept_cluster = false;
  std::optional<model::Checkpoint> checkpoint;  ///< If the mirror is loaded already.
  bool watch_layers = false;  ///< Whether to see a change under /config/brokers that no entry announces.
  bool in_guard = false;
  /// Called when this agent's broker has started anew, and so may have read other defaults.
  std::function<void()> reload_defaults;
  bool remember_layouts = false;
};

/// All that an agent does besides reading. The follower says when.
class Duties {
 public:
  virtual ~Duties() = default;

  // None of the tasks of these two returns.
  /// For as long as the tree is that of the mirror's cluster, however damaged.
  virtual std::vector<async::Task<>> in_own_cluster() = 0;
  virtual std::vector<async::Task<>> while_following() = 0;
  /// Each time that a tree is found and refused.
  virtual async::Task<> on_refusal() = 0;

  virtual void on_watch(const std::string& path) = 0;
  /// `entry_zxid` is that of any entry that led to the read. `drifted` is for a valid edit that nobody
  /// announced.
  virtual void on_topic(const std::string& topic, const zk::Reply& config, std::int64_t entry_zxid,
                        bool drifted) = 0;
  virtual void on_layer(const std::string& path) = 0;
  virtual void on_progress() = 0;
  /// Puts what this agent knows of its broker in place of what it has stored, and then stores that.
  virtual void add_own_word(tree::Evidence& evidence) = 0;
  virtual async::Task<Result<void>> store_own_word() = 0;
  virtual async::Task<Result<RosterSummary>> summarize_roster() = 0;
};

/// How a part tells the follower what it has found. Each call returns before anything is done about it.
class FollowerEvents {
 public:
  virtual ~FollowerEvents() = default;

  /// Changes were certainly missed.
  virtual void want_resync(ResyncCause cause) = 0;
  /// A change may have been missed.
  virtual void want_sweep() = 0;
  /// A topic may have come or gone.
  virtual void want_listing() = 0;
  /// This one may have, or is to be read once its writer has had a moment to finish.
  virtual void want_topic(const std::string& topic) = 0;
  /// A watch says that its config was set.
  virtual void want_edit(const std::string& topic) = 0;
  /// Its znode under /brokers/topics is new.
  virtual void want_layout(const std::string& topic) = 0;
  /// A change waits to be recorded until the entries up to it have been read.
  virtual void want_entries() = 0;
  /// The next change is an edit whose entry, and so its author, may be about to come.
  virtual void expect_entry() = 0;
  /// The tree is not the one that was verified, so nothing read from it may be published.
  virtual void tree_changed() = 0;
  /// The cluster has moved towards KRaft, or back.
  virtual void migration_changed() = 0;
  /// Kafka has given the cluster an id since the tree was verified.
  virtual void cluster_named() = 0;
  /// All is well, and more has been applied.
  virtual void progressed() = 0;
  /// Whether it is certain, with no request, that no assignment has come or gone unread.
  [[nodiscard]] virtual bool knows_every_assignment() const = 0;
};

struct Context {
  zk::Client& client;
  Mirror& mirror;
  StatusTracker& tracker;
  FollowerEvents& events;
  Duties& duties;
  Options options;
  Logger log;
  CreationTally configs_created{};
  CreationTally assignments_created{};
  /// Rises whenever an assignment may have come or gone, and before any reply can show that.
  std::uint64_t assignment_notices = 1;
  /// The entries that topicconf's own writers have made, who may be waiting for this agent's report.
  std::uint64_t own_entries = 0;
  SharedHistory shared_history{options.id};

  [[nodiscard]] async::Loop& loop() const { return client.loop(); }
  [[nodiscard]] bool follows(std::string_view topic) const {
    return options.only_topics.empty() || options.only_topics.contains(topic);
  }
};

/// Returns when all that has been published so far is in the history, or at `deadline`.
inline async::Task<> wait_until_recorded(Context& context, async::Instant deadline = async::Instant::max()) {
  return context.mirror.journal().wait_until_recorded(context.loop(), deadline);
}

/// How long an entry has to follow its write, before that counts as unannounced.
inline constexpr async::Duration kEntryGrace = std::chrono::milliseconds(200);
/// How often the change log's Stat is read, and how long to wait before repeating a failed request.
inline constexpr async::Duration kPollInterval = std::chrono::seconds(1);

}  // namespace topicconf::follow
