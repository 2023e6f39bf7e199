// What a write is planned from: the cluster and some of its topics, as one round of reads found them.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/cluster.h>
#include <topicconf/policy.h>
#include <topicconf/result.h>

#include "async/task.h"
#include "model/layer.h"
#include "wire/setup.h"
#include "zk/client.h"

namespace topicconf::admin {

/// What every admin operation works with.
struct Context {
  zk::Client& client;
  const wire::Setup& setup;
  async::Duration timeout;
  bool defaults_given = false;  ///< Whether the caller said what the broker's defaults are.
};

/// Syncs, and makes sure that a wrong chroot is not taken for an empty cluster. The names must be legal.
async::Task<Result<void>> begin_read(zk::Client& client, std::span<const std::string> topics = {});

struct TopicView {
  zk::Reply config{.status = zk::Status::kNoNode};
  zk::Reply assignment{.status = zk::Status::kNoNode};
  bool marked = false;       ///< For deletion.
  bool unannounced = false;  ///< Set only by `find_unannounced`.
};
using TopicViews = std::map<std::string, TopicView>;

/// The names must be legal.
async::Task<Result<TopicViews>> read_topics(const Context& context, const std::vector<std::string>& names);

/// The layers below a topic's overrides. A layer that cannot be read is left out, and named in `problems`.
async::Task<Result<std::shared_ptr<const model::Defaults>>> read_defaults(const Context& context);

struct ClusterView {
  std::vector<BrokerInfo> brokers;
  std::shared_ptr<const model::Defaults> defaults;
  std::map<std::string, zk::Reply>
      parents;  ///< The ACL and Stat of each znode that writes create children of.
  zk::Reply controller_epoch;
  zk::Reply reassignment;
  zk::Reply stored_policy;
  Policy policy;  ///< The one that this write is held to; see `choose_policy`.
  TopicViews topics;
  /// Every name under /brokers/topics, if the write asked for them.
  std::optional<zk::Reply> all_topics;

  [[nodiscard]] const zk::Stat& changes() const;
  [[nodiscard]] bool has_kafka() const;
};

/// Syncs first. Fails if the tree is missing, or is being migrated to KRaft.
async::Task<Result<ClusterView>> read_cluster(const Context& context, const std::vector<std::string>& topics,
                                              bool list_all);

/// Marks the topics whose config no retained change entry is seen to announce.
async::Task<Result<void>> find_unannounced(zk::Client& client, ClusterView& view);

}  // namespace topicconf::admin
