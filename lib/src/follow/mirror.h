// What the follower keeps equal to ZooKeeper. The follower decides what to read and in which order; the
// mirror decides what the bytes mean.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/cluster_info.h>
#include <topicconf/policy.h>
#include <topicconf/recovery.h>
#include <topicconf/snapshot.h>
#include <topicconf/subscription.h>

#include "async/loop.h"
#include "async/task.h"
#include "model/checkpoint.h"
#include "model/image.h"
#include "model/layer.h"
#include "model/observation.h"

namespace topicconf::follow {

/// One read of a config znode.
struct ConfigRead {
  enum class Found { kData, kMissing, kDenied };

  Found found = Found::kData;
  std::string_view data;
  model::Stamp stamp{};
  bool announced = false;  ///< Whether a change entry followed what was read.
  Origin origin;
  bool in_sync = false;  ///< Whether the reader had missed nothing before this.
  /// Of a znode that has been deleted since the last reading: whether an entry tells of a write in between.
  bool missed_write = false;
  std::int64_t zxid = 0;     ///< By which it was as it was read.
  model::Removal removal{};  ///< For if the topic has gone, or lost its assignment.
  /// An earlier reading of a write after this zxid may be of a history that a restore of ZooKeeper has
  /// undone.
  std::int64_t shared_until = std::numeric_limits<std::int64_t>::max();
  bool accepted = false;   ///< Whether it is of another tree, which the host has just accepted as it is.
  bool migrating = false;  ///< Whether a KRaft controller writes the configs.
};

/// The history needs to know of each change whether a change entry explains it, and a read may overtake that
/// entry. So a change is published at once, but recorded only when the entries up to it have been read.
class Journal {
 public:
  virtual ~Journal() = default;

  virtual void note_entry(const std::string& topic, model::EntryRead entry) = 0;
  /// All that the entries so far name has been read.
  virtual void entries_applied() = 0;
  /// Something has passed that the agent cannot tell of.
  virtual void note_gap(std::string uid, std::string what) = 0;

  // What a restore will need besides the configs.
  virtual void note_brokers(std::vector<BrokerId> registered) = 0;
  virtual void note_layout(const std::string& topic, TopicLayout layout) = 0;
  [[nodiscard]] virtual bool has_layout(const std::string& topic) const = 0;
  virtual void note_counts(const ZnodeCounts& counts) = 0;
  virtual void note_acl(bool is_closed) = 0;
  virtual void note_guards(GuardCoverage coverage) = 0;
  /// Their records, by topic.
  virtual void note_reverts(Settings reverts) = 0;

  // These count the changes.
  [[nodiscard]] virtual std::uint64_t observed() const = 0;
  [[nodiscard]] virtual std::uint64_t recorded() const = 0;
  /// No entry is left to be read that is older than the first `count` changes.
  virtual void entries_read(std::uint64_t count) = 0;
  /// Returns when all that has been published so far is in the history, or at `deadline`.
  virtual async::Task<> wait_until_recorded(async::Loop& loop, async::Instant deadline) = 0;

  /// All that came before this checkpoint has been applied.
  virtual void checkpoint(const model::Checkpoint& checkpoint) = 0;
};

class Mirror {
 public:
  virtual ~Mirror() = default;

  [[nodiscard]] virtual Journal& journal() = 0;
  /// Nothing if the topic is not known to exist.
  [[nodiscard]] virtual std::optional<model::Revision> revision(std::string_view topic) const = 0;
  virtual void for_each_topic(const std::function<void(std::string_view)>& visit) const = 0;

  /// True if it was a valid edit that nobody announced.
  virtual bool apply_topic(std::string_view topic, const model::Revision& revision,
                           const ConfigRead& reading) = 0;
  /// Also for one that is not known, of which the change entries may tell.
  virtual void remove_topic(std::string_view topic, const ConfigRead& reading) = 0;
  /// `layer` is kBroker or kCluster.
  virtual void apply_layer(Source layer, std::string_view path, const ConfigRead& reading) = 0;
  [[nodiscard]] virtual model::BrokerLayer layer(Source layer) const = 0;

  /// `stamp` is that of a missing znode if the cluster has none.
  virtual void apply_policy(const Result<Policy>& policy, const model::Stamp& stamp,
                            const model::PolicyAuthor& last_writer) = 0;
  /// True if configs are judged otherwise from now on, so that they must be read again.
  virtual bool apply_cluster(const ClusterInfo& cluster) = 0;
  /// Every topic has been read.
  virtual void set_loaded() = 0;
  virtual void set_in_sync(bool in_sync) = 0;
};

}  // namespace topicconf::follow
