#include "znodes/brokers.h"

#include <algorithm>

#include "async/wait.h"
#include "base/text.h"
#include "wire/cluster_payloads.h"
#include "wire/paths.h"
#include "znodes/create.h"

namespace topicconf::znodes {

async::Task<Result<std::vector<BrokerInfo>>> read_brokers(zk::Client& client) {
  const zk::Reply ids = co_await client.send(zk::list(wire::kBrokerIds));
  if (!ids.ok() && !ids.missing()) co_return failure(client, ids, "read", wire::kBrokerIds);

  std::vector<BrokerInfo> brokers;
  const auto read = [&](std::size_t i) -> async::Task<bool> {
    const std::optional<BrokerId> id = to_integer<BrokerId>(ids.names[i]);
    if (!id) co_return true;
    const zk::Reply reply = co_await client.send(zk::get(wire::child_path(wire::kBrokerIds, ids.names[i])));
    const Result<BrokerInfo> broker = wire::decode_broker(*id, reply.data);
    if (!reply.missing()) brokers.push_back(broker ? *broker : BrokerInfo{.id = *id});
    co_return reply.answered();
  };
  const bool answered = co_await async::pipeline(client.loop(), ids.names.size(), read);
  if (!answered) co_return client.unreachable();
  std::ranges::sort(brokers, {}, &BrokerInfo::id);
  co_return brokers;
}

}  // namespace topicconf::znodes
