#include "znodes/brokers.h"

#include <algorithm>

#include <fmt/core.h>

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

Result<EntryFormat> choose_entry_format(const std::vector<BrokerInfo>& brokers, EntryFormat wanted) {
  if (wanted != EntryFormat::kAuto) return wanted;
  const auto is_0_8 = [](const BrokerInfo& broker) { return broker.is_kafka && broker.format == 1; };
  if (std::ranges::none_of(brokers, is_0_8)) return EntryFormat::kV1;
  if (std::ranges::all_of(brokers, is_0_8)) return EntryFormat::kQuoted;
  return Error(
      ErrorCode::kRefused,
      "the cluster mixes Kafka 0.8 with later brokers, and no form of change entry reaches both",
      "choose with --entry-format v1 or --entry-format quoted, and restart the other brokers afterwards");
}

async::Task<Result<void>> check_not_migrated(zk::Client& client) {
  const auto migration_reply = client.send(zk::stat(wire::kMigration));
  const zk::Reply controller = co_await client.send(zk::get(wire::kController));
  const zk::Reply migration = co_await migration_reply;
  if (!controller.answered() || !migration.answered()) co_return client.unreachable();
  if (migration.missing() && !wire::is_kraft_controller(controller.data)) co_return Result<void>();
  co_return Error(
      ErrorCode::kMigrated,
      fmt::format("the cluster at {} is migrating to KRaft, or has, so a write to ZooKeeper would be lost",
                  client.ensemble().to_string()),
      "use Kafka's own tools with --bootstrap-server");
}

}  // namespace topicconf::znodes
