#include "follow/cluster_verifier.h"

#include <utility>

#include <fmt/core.h>

#include "base/text.h"
#include "znode/codec/agent_record.h"
#include "znode/codec/memory.h"
#include "znode/paths.h"

namespace topicconf::follow {
namespace {

std::string label(const ClusterIdentity& identity) {
  return identity.cluster_id.empty() ? fmt::format("the tree made at zxid {:#x}", identity.czxid)
                                     : "cluster " + quote(identity.cluster_id);
}

}  // namespace

async::Task<bool> ClusterVerifier::verify() {
  std::optional<tree::TreeStat> seen = co_await tree::look_at_tree(context_.client);
  refuses_ = false;
  if (!seen) co_return false;
  ClusterIdentity& found = seen->identity;
  const zk::Reply& configs = seen->configs;

  std::optional<Error> obstacle;
  if (configs.missing()) {
    obstacle = missing(znode::kConfigTopics);
  } else if (!configs.ok()) {
    obstacle = context_.client.denied("read", znode::kConfigTopics);
  } else {
    obstacle = objection(found);
    bool is_rebuilt = false;
    if (obstacle) is_rebuilt = co_await is_rebuilt_for_us(found);
    if ((std::exchange(accept_, false) || is_rebuilt) && obstacle) {
      context_.log.warn("following {} from now on, as {}", label(found),
                        is_rebuilt ? "`topicconf restore` has rebuilt its tree" : "asked");
      is_rebuilt_ = is_rebuilt;
      obstacle.reset();
      context_.tracker.clear_obstacle();
      newly_accepted_ = true;

      configs_pzxid_ = 0;
    }
  }
  may_be_ours_ = identity_ && !found.cluster_id.empty() && found.cluster_id == identity_->cluster_id;
  if (obstacle && identity_ && !may_be_ours_) may_be_ours_ = co_await may_be_lost_tree(*seen);
  if (obstacle) {
    refuses_ = true;
    context_.tracker.report_obstacle(*obstacle);
    context_.events.tree_changed();
    co_return false;
  }

  if (found.cluster_id.empty() && identity_ && !newly_accepted_) found.cluster_id = identity_->cluster_id;
  if (identity_ && identity_->czxid != found.czxid) context_.events.want_resync(ResyncCause::kNewLog);
  context_.tracker.update([&](AgentStatus& status) { status.cluster = found; });
  identity_ = std::move(found);
  co_return confirm(configs, seen->assignments);
}

async::Task<bool> ClusterVerifier::is_rebuilt_for_us(const ClusterIdentity& found) {
  const zk::Reply mark = co_await context_.client.send(zk::get(znode::kRestored));
  const std::optional<znode::Handover> handover = znode::decode_handover(mark.data);
  if (!identity_ || !handover || !handover->lost || !handover->rebuilt) co_return false;
  co_return identity_->compare(*handover->lost) != ClusterIdentity::Match::kOtherCluster &&
      (identity_->cluster_id.empty() || identity_->cluster_id == found.cluster_id) &&
      handover->rebuilt->compare(found) == ClusterIdentity::Match::kSame;
}

/// For a tree that lacks our id. A broker that starts on a lost one makes up another, and no topic.
async::Task<bool> ClusterVerifier::may_be_lost_tree(const tree::TreeStat& seen) {
  const zk::Stat& topics = seen.assignments.stat;
  if (topics.children == 0) empty_tree_ = topics.czxid;
  // A guard's broker is a member of this tree, whichever it is.
  if (context_.options.in_guard || topics.czxid == empty_tree_) co_return true;
  if (!identity_->cluster_id.empty()) co_return seen.identity.cluster_id.empty();
  if (context_.options.id.empty()) co_return false;
  const zk::Reply record =
      co_await context_.client.send(zk::stat(znode::child_path(znode::kAgents, context_.options.id)));
  co_return record.ok();
}

std::optional<Error> ClusterVerifier::objection(const ClusterIdentity& found) const {
  if (!identity_) return std::nullopt;
  const ClusterIdentity::Match match = identity_->compare(found);
  if (match == ClusterIdentity::Match::kOtherCluster) {
    return Error(ErrorCode::kWrongCluster,
                 fmt::format("{} holds a different cluster: {}, where the cache came from {}",
                             context_.client.ensemble().to_string(), label(found), label(*identity_)),
                 kept_remedy());
  }
  if (match != ClusterIdentity::Match::kTopicsRemade) return std::nullopt;
  if (found.assignments_czxid == 0) return missing(znode::kBrokerTopics);
  return Error(ErrorCode::kWrongCluster,
               context_.client.full_path(znode::kBrokerTopics) + " was deleted and made again",
               kept_remedy());
}

std::string ClusterVerifier::kept_remedy() const {
  return std::string(
             "the last good configs stay in force. Check the address and the chroot. If znodes were deleted, "
             "run `topicconf restore --all` before restarting any broker; only to give up the old tree for "
             "the "
             "one that is there now, ") +
         (context_.options.in_guard ? "stop the broker, and move the guard's cache.db away"
                                    : "start with --accept-cluster");
}

Error ClusterVerifier::missing(std::string_view path) const {
  Error error = context_.client.no_tree(path);
  return identity_ ? Error(error.code(), error.cause(), kept_remedy()) : error;
}

bool ClusterVerifier::confirm(const zk::Reply& configs, const zk::Reply& assignments) {
  if (!identity_ || !configs.ok() || configs.stat.czxid != identity_->czxid ||
      (identity_->assignments_czxid != 0 && assignments.status != zk::Status::kNoAuth &&
       assignments.stat.czxid != identity_->assignments_czxid)) {
    context_.events.tree_changed();
    return false;
  }
  if (assignments.ok()) identity_->assignments_czxid = assignments.stat.czxid;
  if (configs.stat.pzxid < std::exchange(configs_pzxid_, configs.stat.pzxid)) {
    context_.events.want_resync(ResyncCause::kRollback);
  }
  return true;
}

}  // namespace topicconf::follow
