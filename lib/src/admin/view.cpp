#include "admin/view.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include <topicconf/topic_name.h>

#include "async/wait.h"
#include "wire/change_entry.h"
#include "wire/config_payload.h"
#include "wire/paths.h"
#include "znodes/brokers.h"
#include "znodes/create.h"

namespace topicconf::admin {
namespace {

constexpr std::array kParents = {wire::kConfigTopics, wire::kChanges, wire::kBrokerTopics,
                                 wire::kDeleteTopics};

async::Task<Result<model::Layer>> read_layer(const Context& context, std::string entity,
                                             std::vector<std::string>& problems) {
  const std::string path = wire::child_path(wire::kConfigBrokers, entity);
  const zk::Reply reply = co_await context.client.send(zk::get(path));
  if (!reply.answered()) co_return context.client.unreachable();
  const Result<wire::ConfigPayload> payload = wire::decode_config(reply.data, *context.setup.catalogue);
  if (reply.status == zk::Status::kNoAuth || !payload) {
    problems.push_back(
        fmt::format("the defaults in {} cannot be read, and are left out", context.client.full_path(path)));
    co_return model::Layer();
  }
  co_return model::read_broker_settings(*context.setup.catalogue, payload->settings,
                                        model::Synonyms::kDynamicOnly)
      .values;
}

/// Whether one of the first entries at or after `zxid` names `topic`. Any writer makes its entry at once.
async::Task<Result<bool>> is_announced(zk::Client& client, const zk::Stat& log, const std::string& topic,
                                       std::int64_t zxid) {
  std::uint32_t low = log.creates() - std::min(log.creates(), static_cast<std::uint32_t>(log.children));
  for (std::uint32_t high = log.creates(); low < high;) {
    const std::uint32_t middle = low + (high - low) / 2;
    const zk::Reply entry = co_await client.send(zk::stat(wire::entry_path(middle)));
    if (!entry.answered()) co_return client.unreachable();
    if (entry.stat.czxid >= zxid) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  constexpr std::uint32_t kMostRead = 50;
  for (std::uint32_t number = low; number < std::min(log.creates(), low + kMostRead); ++number) {
    const zk::Reply reply = co_await client.send(zk::get(wire::entry_path(number)));
    const std::optional<wire::ChangeEntry> entry = wire::decode_entry(reply.data);
    if (entry && entry->entity == wire::ChangeEntry::Entity::kTopic && entry->name == topic &&
        reply.stat.czxid >= zxid)
      co_return true;
  }
  co_return false;
}

}  // namespace

async::Task<Result<void>> begin_read(zk::Client& client, std::span<const std::string> topics) {
  for (const std::string& topic : topics) {
    if (Result<void> legal = check_topic_name(topic); !legal) co_return legal;
  }
  std::ignore = client.send(zk::sync());
  const zk::Reply tree = co_await client.send(zk::stat(wire::kConfigTopics));
  if (!tree.ok()) co_return znodes::failure(client, tree, "read", wire::kConfigTopics);
  co_return Result<void>();
}

async::Task<Result<TopicViews>> read_topics(const Context& context, const std::vector<std::string>& names) {
  zk::Client& client = context.client;
  TopicViews views;
  const auto read = [&](std::size_t i) -> async::Task<bool> {
    const auto config = client.send(zk::get(wire::config_path(names[i])));
    const auto assignment = client.send(zk::get(wire::assignment_path(names[i])));
    const auto marker = client.send(zk::stat(wire::child_path(wire::kDeleteTopics, names[i])));
    TopicView& view = views[names[i]];
    view.config = co_await config;
    view.assignment = co_await assignment;
    const zk::Reply marked = co_await marker;
    view.marked = !marked.missing();
    co_return view.config.answered() && view.assignment.answered() && marked.answered();
  };
  const bool answered = co_await async::pipeline(client.loop(), names.size(), read);
  if (!answered) co_return client.unreachable();
  co_return views;
}

async::Task<Result<std::shared_ptr<const model::Defaults>>> read_defaults(const Context& context) {
  std::vector<std::string> problems;
  const Result<model::Layer> cluster = co_await read_layer(context, wire::kDefaultEntity, problems);
  if (!cluster) co_return cluster.error();
  Result<model::Layer> broker = model::Layer();
  if (const std::optional<BrokerId> id = context.setup.server.broker_id) {
    broker = co_await read_layer(context, std::to_string(*id), problems);
  }
  if (!broker) co_return broker.error();
  auto defaults =
      std::make_shared<model::Defaults>(context.setup.catalogue, context.setup.file, *cluster, *broker);
  defaults->problems = std::move(problems);
  co_return defaults;
}

const zk::Stat& ClusterView::changes() const { return parents.at(wire::kChanges).stat; }

bool ClusterView::has_kafka() const {
  return controller_epoch.ok() || std::ranges::any_of(brokers, &BrokerInfo::is_kafka);
}

async::Task<Result<ClusterView>> read_cluster(const Context& context, const std::vector<std::string>& topics,
                                              bool list_all) {
  zk::Client& client = context.client;
  // The epoch is read before the signs of a migration, so a migration that begins later fails the epoch's
  // check.
  std::vector<zk::Request> requests = {zk::sync(), zk::stat(wire::kControllerEpoch),

                                       zk::get(wire::kReassignPartitions), zk::get(wire::kPolicy)};
  for (const char* parent : kParents) requests.push_back(zk::get_acl(parent));
  std::vector<async::Future<zk::Reply>> futures;
  futures.reserve(requests.size());
  for (const zk::Request& request : requests) futures.push_back(client.send(request));
  std::map<std::string, zk::Reply> replies;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    zk::Reply reply = co_await futures[i];
    if (!reply.answered()) co_return client.unreachable();
    replies.emplace(requests[i].path, std::move(reply));
  }

  const Result<void> writable = co_await znodes::check_not_migrated(client);
  if (!writable) co_return writable.error();
  ClusterView view{.controller_epoch = replies[wire::kControllerEpoch],
                   .reassignment = replies[wire::kReassignPartitions],
                   .stored_policy = replies[wire::kPolicy]};
  for (const char* parent : kParents) view.parents[parent] = replies[parent];
  for (const char* needed : {wire::kConfigTopics, wire::kChanges}) {
    if (!view.parents[needed].ok()) co_return znodes::failure(client, view.parents[needed], "read", needed);
  }

  Result<std::vector<BrokerInfo>> brokers = co_await znodes::read_brokers(client);
  if (!brokers) co_return brokers.error();
  view.brokers = std::move(*brokers);
  const auto defaults = co_await read_defaults(context);
  if (!defaults) co_return defaults.error();
  view.defaults = *defaults;
  if (list_all) {
    zk::Reply all = co_await client.send(zk::list(wire::kBrokerTopics));
    if (!all.ok()) co_return znodes::failure(client, all, "read", wire::kBrokerTopics);
    view.all_topics = std::move(all);
  }
  // Last, to keep the time short in which another writer can get in.
  Result<TopicViews> views = co_await read_topics(context, topics);
  if (!views) co_return views.error();
  view.topics = std::move(*views);
  co_return view;
}

async::Task<Result<void>> find_unannounced(zk::Client& client, ClusterView& view) {
  auto next = view.topics.begin();
  const auto look = [&](std::size_t /*index*/) -> async::Task<bool> {
    auto& topic = *next++;
    const Result<bool> announced =
        co_await is_announced(client, view.changes(), topic.first, topic.second.config.stat.mzxid);
    topic.second.unannounced = announced && !*announced;
    co_return announced.has_value();
  };
  const bool answered = co_await async::pipeline(client.loop(), view.topics.size(), look);
  if (!answered) co_return client.unreachable();
  co_return Result<void>();
}

}  // namespace topicconf::admin
