// Keeps a mirror equal to ZooKeeper: it runs the parts in this folder, and reads everything again whenever
// one of them may have missed something.
#pragma once

#include <optional>
#include <string>

#include <topicconf/roster.h>

#include "async/task.h"
#include "async/wait.h"
#include "follow/cluster_verifier.h"
#include "follow/cluster_watch.h"
#include "follow/context.h"
#include "follow/layer_watch.h"
#include "follow/layout_reader.h"
#include "follow/policy_watch.h"
#include "follow/reader.h"
#include "follow/sweeper.h"
#include "follow/tail.h"
#include "follow/topic_lister.h"

namespace topicconf::follow {

class Follower final : private FollowerEvents {
 public:
  /// Starts when `client` connects. The four references must outlive the follower.
  Follower(zk::Client& client, Mirror& mirror, StatusTracker& tracker, Duties& duties, Options options,
           Logger log);
  ~Follower() override;
  Follower(const Follower&) = delete;
  Follower& operator=(const Follower&) = delete;

  /// Syncs with the leader and reads one topic. False if `timeout` passed first.
  async::Task<bool> refresh(std::string topic, async::Duration timeout);
  void accept_cluster();
  /// After the host's defaults have changed.
  void publish_defaults() { cluster_watch_.look_again(); }
  /// Cancels all that it runs, the duties' tasks too, for good. True if it was following.
  bool cancel();
  /// The same, and the mirror is out of sync from now on.
  bool stop();

  // For the duties.
  [[nodiscard]] Context& context() { return context_; }
  /// Fills in the position and the listing that have been published; false while out of sync.
  bool fill_progress(AgentRecord& record) const;
  async::Task<bool> read_again(const std::string& path) { return reader_.read_again(path); }
  /// Is given a listing of the change log, which may show that an entry was missed.
  void audit(const zk::Reply& listing) { tail_.audit(listing); }

 private:
  enum class Phase {
    kSeeking,  ///< For the tree that the mirror came from. Nothing that is read may be published.
    kFollowing,
    kResyncing,  ///< It follows, and reads everything again meanwhile.
  };
  /// What must be done, in this order, before the mirror is known to equal ZooKeeper.
  struct Arrears {
    bool cluster_id = false;  ///< Kafka has named the cluster. This one alone leaves the mirror in sync.
    bool outage = false;      ///< A connection was resumed, and something may have been missed.
    std::optional<ResyncCause> resync = ResyncCause::kStart;
  };

  void want_resync(ResyncCause cause) override;
  void want_sweep() override { sweeper_.bring_forward(); }
  void want_listing() override { lister_.look_again(); }
  void want_topic(const std::string& topic) override { lister_.suspect(topic); }
  [[nodiscard]] bool knows_every_assignment() const override { return caught_up() && lister_.is_current(); }
  void want_edit(const std::string& topic) override { tail_.on_edit(topic); }
  void want_layout(const std::string& topic) override { layouts_.on_new_assignment(topic); }
  void want_entries() override { tail_.hurry(); }
  void expect_entry() override { tail_.expect_entry(); }
  void tree_changed() override;
  void progressed() override;
  void migration_changed() override { post_sync_state(); }
  void cluster_named() override;
  /// Whether the mirror equals ZooKeeper, whether or not that is still the truth.
  [[nodiscard]] bool caught_up() const;

  void on_link(zk::Link link);
  void on_subtree(const std::string& path, zk::Happening what);
  void report_outage();
  /// Cancels all that is running, and begins again after `pause`.
  void restart(async::Duration pause);
  async::Job spawn(async::Task<> task);
  void spawn_all(std::vector<async::Task<>> tasks, std::vector<async::Job>& jobs);
  void post_sync_state();

  async::Task<> follow();
  async::Task<bool> catch_up();
  async::Task<bool> find_our_place();
  async::Task<> read_shared_history();
  async::Task<> count_missing_configs();
  async::Task<bool> check_after_outage();
  async::Task<bool> resync();
  async::Duration next_backoff(async::Duration took);

  Context context_;
  ClusterVerifier verifier_{context_};
  DeletionWatch deletions_{context_};
  Reader reader_{context_, verifier_, deletions_};
  Tail tail_{context_, reader_, deletions_};
  TopicLister lister_{context_, verifier_, reader_, deletions_};
  Sweeper sweeper_{context_, verifier_, lister_, reader_};
  PolicyWatch policy_watch_{context_};
  ClusterWatch cluster_watch_{context_};
  LayerWatch layer_watch_{context_, reader_};
  LayoutReader layouts_{context_};

  async::Signal wake_;
  Phase phase_ = Phase::kSeeking;
  Arrears arrears_;
  Cause load_cause_ = context_.options.checkpoint ? Cause::kResync : Cause::kLoad;  ///< Of the next resync.
  async::Duration backoff_{};
  async::Instant last_resync_;

  async::Timer outage_timer_;
  async::Timer restart_timer_;
  async::Timer sweep_timer_;
  async::Job history_check_;
  async::Job main_;
};

}  // namespace topicconf::follow
