// Which topics exist. Kafka announces neither a create nor a delete, so the two parents are listed whenever
// their children change, unless there is a cheaper way to tell; a resync and a sweep start from the same
// listing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "async/task.h"
#include "async/wait.h"
#include "follow/cluster_verifier.h"
#include "follow/context.h"
#include "follow/lasting_watches.h"
#include "follow/listing_shortcut.h"
#include "follow/reader.h"
#include "follow/topic_list.h"

namespace topicconf::follow {

class TopicLister {
 public:
  TopicLister(Context& context, ClusterVerifier& verifier, Reader& reader, DeletionWatch& deletions)
      : context_(context),
        verifier_(verifier),
        reader_(reader),
        deletions_(deletions),
        shortcut_(context, verifier, deletions),
        watches_(context),
        wake_(context.loop()) {}

  enum class Purpose {
    kChanges,  ///< Only the topics that have come or gone.
    kSweep,    ///< Every topic that is listed or cached.
    kResync,   ///< The same, to be read at once.
  };
  /// Nothing if it must be tried again later.
  async::Task<std::optional<TopicList>> take(Purpose purpose);
  async::Task<bool> read(const TopicList& list, Cause cause);
  /// Reads `topics`, which are some of those in `list`.
  async::Task<bool> read_some(const TopicList& list, std::span<const TopicList::Topic> topics, Cause cause,
                              zk::BulkReader& bulk);

  /// Every topic that was created or deleted up to this zxid has been read.
  [[nodiscard]] std::int64_t listed() const { return listed_; }

  /// Reads the topics that come and go, for as long as the session lasts.
  async::Task<> run();
  void on_watch(const std::string& path);
  void on_link(zk::Link link);
  void look_again() { wake_.raise(); }
  void suspect(const std::string& topic);
  /// On the connection before this one.
  [[nodiscard]] bool had_lasting_watch() const { return watches_.were_held(); }
  /// Whether every assignment that has come or gone, as far as replies so far can show, has been read.
  [[nodiscard]] bool is_current() const {
    return watches_.are_held() && notices_read_ == context_.assignment_notices;
  }

 private:
  async::Task<> wait_for_news();
  async::Task<std::optional<TopicList>> try_shortcut();
  async::Task<> let_writers_finish();
  [[nodiscard]] bool follows_few() const;
  async::Task<std::optional<TopicList>> look_at_few(Purpose purpose);
  async::Task<std::optional<TopicList>> list_all(Purpose purpose);
  async::Task<bool> read_suspects();
  /// Reads the topics that may have been deleted and made again, or has everything read if it cannot tell
  /// which.
  async::Task<> find_recreated(const CreationTally::Interval& configs,
                               const CreationTally::Interval& assignments);

  Context& context_;
  ClusterVerifier& verifier_;
  Reader& reader_;
  DeletionWatch& deletions_;
  ListingShortcut shortcut_;
  LastingWatches watches_;
  async::Signal wake_;

  std::int64_t listed_ = 0;
  bool must_list_ = false;  ///< The tallies are ahead of what has been read, so they cannot spare a listing.
  bool resync_unread_ = false;  ///< Likewise, until a resync has read its listing.
  std::uint64_t notices_read_ = 0;
};

}  // namespace topicconf::follow
