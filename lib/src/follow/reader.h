// Reads config znodes, and hands each to the mirror the moment that its reply arrives. Replies come in
// order, so an older read can never land on top of a newer one.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "async/task.h"
#include "follow/cluster_verifier.h"
#include "follow/context.h"
#include "follow/deletion_watch.h"
#include "zk/bulk_reader.h"
#include "znode/codec/change_entry.h"

namespace topicconf::follow {

/// Why a znode is being read.
struct ReadContext {
  Origin origin;
  std::int64_t entry_zxid = 0;  ///< The czxid of the newest change entry that names it, if any does.
  /// The pzxid of a listing of /brokers/topics that held the topic; 0 if there was none, or it did not.
  std::int64_t listed_at = 0;
  bool check_assignment = false;  ///< The listing disagreed with what is known of the topic's assignment.
  std::uint64_t notices = 0;      ///< Context::assignment_notices before that listing.
  std::int64_t write_zxid = 0;    ///< Of the write for which that entry speaks.
};

/// Each read returns false if it must be repeated later. References must outlive the read.
class Reader {
 public:
  Reader(Context& context, ClusterVerifier& verifier, DeletionWatch& deletions)
      : context_(context),
        verifier_(verifier),

        deletions_(deletions) {}

  async::Task<bool> read_topic(const std::string& topic, ReadContext why);
  struct Wanted {
    std::size_t count;
    std::function<const std::string&(std::size_t)> topic;
    std::function<ReadContext(std::size_t)> why;
  };
  async::Task<bool> read_topics(zk::BulkReader& bulk, const Wanted& wanted);
  /// For a reply that has only just arrived. False if it does not tell enough, so that the topic must be
  /// read.
  bool take_topic(const std::string& topic, const ReadContext& why, const zk::Reply& config);
  /// Reads /config/brokers/<entity> if it is one of our layers.
  async::Task<bool> read_layer(const std::string& entity, const ReadContext& why);
  async::Task<bool> read_layers(const ReadContext& why);
  /// The config of a topic, or a layer, by its path.
  async::Task<bool> read_again(std::string path);
  /// Every config and layer whose last reading is of a write after `zxid`.
  async::Task<bool> read_newer_than(std::int64_t zxid);

 private:
  using Entity = znode::ChangeEntry::Entity;

  async::Task<bool> read_with_assignment(const std::string& topic, const ReadContext& why, zk::Reply config);
  [[nodiscard]] model::Revision revision_of(const std::optional<model::Revision>& known,
                                            const zk::Reply& config, const zk::Reply& assignment,
                                            std::int64_t configs_pzxid) const;
  [[nodiscard]] bool is_same_topic(const model::Revision& known, const zk::Stat& config,
                                   const zk::Reply& assignment) const;
  void publish(const std::string& topic, const ReadContext& why, const zk::Reply& config,
               model::Revision revision, bool missed_write = false);
  void remove(const std::string& topic, Cause cause, std::int64_t gone_by);
  void ask_for_entries(Cause cause);
  /// Whether an entry that has not been applied yet may announce a write of `name` between those two zxids.
  async::Task<bool> is_announced_between(Entity entity, const std::string& name, std::int64_t after,
                                         std::int64_t before);

  Context& context_;
  ClusterVerifier& verifier_;
  DeletionWatch& deletions_;
};

}  // namespace topicconf::follow
