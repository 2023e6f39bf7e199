#include "znodes/identity.h"

#include <utility>

#include "wire/cluster_payloads.h"
#include "wire/paths.h"

namespace topicconf::znodes {

async::Task<std::optional<Sighting>> look_at_tree(zk::Client& client) {
  const auto synced = client.send(zk::sync());
  const auto id_reply = client.send(zk::get(wire::kClusterId));
  const auto assignments_reply = client.send(zk::stat(wire::kBrokerTopics));
  const auto configs_reply = client.send(zk::stat(wire::kConfigTopics));
  const zk::Reply sync = co_await synced;
  const zk::Reply id = co_await id_reply;
  const zk::Reply assignments = co_await assignments_reply;
  const zk::Reply configs = co_await configs_reply;
  if (!sync.answered() || !id.answered() || !assignments.answered() || !configs.answered())
    co_return std::nullopt;

  ClusterIdentity found{.cluster_id = wire::decode_cluster_id(id.data),
                        .czxid = configs.stat.czxid,
                        .ctime = configs.stat.ctime,
                        .assignments_czxid = assignments.stat.czxid};
  co_return Sighting{std::move(found), configs, assignments};
}

}  // namespace topicconf::znodes
