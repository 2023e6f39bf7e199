#include "follow/reader.h"

#include <algorithm>
#include <utility>

#include "wire/paths.h"

namespace topicconf::follow {
namespace {

/// Stands for the czxid of a znode that we were never allowed to read.
constexpr std::int64_t kUnseen = -1;

Reading to_reading(const zk::Reply& config, const Hint& hint, std::int64_t changed) {
  Reading reading{.data = config.data, .announced = hint.entry_zxid != 0 && hint.entry_zxid >= changed};
  if (config.ok()) {
    reading.version = config.stat.version;
  } else {
    reading.found = config.missing() ? Reading::Found::kMissing : Reading::Found::kDenied;
  }
  // An entry speaks for the data only if one transaction wrote both.
  reading.origin = hint.entry_zxid == changed ? hint.origin : Origin{.cause = hint.origin.cause};
  return reading;
}

}  // namespace

async::Task<bool> Reader::read_topic(const std::string& topic, const Hint& hint) {
  zk::Reply config = co_await context_.client.send(zk::get(wire::config_path(topic)));
  if (!config.answered()) co_return false;

  const std::optional<model::Revision> known = context_.replica.revision(topic);
  const bool same_znode = !known || known->created == config.stat.czxid || known->created == kUnseen;
  if (config.missing() || (config.ok() && (!same_znode || tree_.newly_accepted()))) {
    co_return co_await read_with_assignment(topic, hint, std::move(config));
  }
  publish(topic, hint, config, known ? known->born : config.stat.czxid, 0);
  co_return true;
}

/// The config znode is missing or new. Only /brokers/topics can tell whether the topic was deleted, was
/// re-created, or merely lost its config.
async::Task<bool> Reader::read_with_assignment(const std::string& topic, const Hint& hint, zk::Reply config) {
  zk::Client& client = context_.client;
  const auto assignment_reply = client.send(zk::stat(wire::assignment_path(topic)));
  const auto assignments_reply = client.send(zk::stat(wire::kBrokerTopics));
  const auto configs_reply = client.send(zk::stat(wire::kConfigTopics));
  const auto config_reply = client.send(zk::get(wire::config_path(topic)));
  const zk::Reply assignment = co_await assignment_reply;
  const zk::Reply assignments = co_await assignments_reply;
  const zk::Reply configs = co_await configs_reply;
  if (!assignment.answered() || !assignments.answered() || !configs.answered()) co_return false;
  if (!tree_.confirm(configs, assignments)) co_return false;
  const zk::Reply again = co_await config_reply;
  if (!again.answered()) co_return false;
  // The assignment counts only if it was read between two looks at the same config znode.
  if (again.stat.czxid != config.stat.czxid) co_return co_await read_topic(topic, hint);

  const std::optional<model::Revision> known = context_.replica.revision(topic);
  if (again.missing() && assignment.missing()) {
    if (known) context_.replica.remove_topic(topic, hint.origin);
    co_return true;
  }
  const bool remains =
      known && !tree_.newly_accepted() &&
      ((again.ok() && again.stat.czxid == known->created) ||
       (!assignment.missing() && !tree_.is_newer_topic(assignment.stat, assignments.stat, known->born)));
  publish(topic, hint, again, remains ? known->born : std::max(again.stat.czxid, assignment.stat.czxid),
          remains && known->created == 0 ? known->changed : configs.stat.pzxid);
  co_return true;
}

void Reader::publish(const std::string& topic, const Hint& hint, const zk::Reply& config, std::int64_t born,
                     std::int64_t gone_by) {
  const std::optional<model::Revision> known = context_.replica.revision(topic);
  model::Revision revision{
      .born = born, .created = config.stat.czxid, .changed = config.ok() ? config.stat.mzxid : gone_by};
  if (!config.ok() && !config.missing()) revision = known.value_or(model::Revision{.created = kUnseen});

  if (known && config.ok() && revision.changed < known->changed && !tree_.newly_accepted()) {
    // Only a resync, which has made sure that this server is current, may believe older data.
    if (hint.origin.cause != Cause::kResync) return context_.alarms.want_resync(ResyncCause::kRollback);
    context_.log.warn("{} went back from zxid {:#x} to {:#x}, as after a restore; following it", topic,
                      known->changed, revision.changed);
  }
  context_.replica.apply_topic(topic, revision, to_reading(config, hint, revision.changed));
}

async::Task<bool> Reader::read_layer(const std::string& entity, const Hint& hint) {
  const std::optional<std::int32_t> id = context_.options.broker_id;
  const bool ours = id && entity == std::to_string(*id);
  if (!ours && entity != wire::kDefaultEntity) co_return true;

  const std::string path = wire::child_path(wire::kConfigBrokers, entity);
  const zk::Reply config = co_await context_.client.send(zk::get(path));
  if (!config.answered()) co_return false;
  Reading reading = to_reading(config, hint, config.stat.mzxid);
  reading.announced = reading.announced || tree_.newly_accepted();
  context_.replica.apply_layer(ours ? Source::kBroker : Source::kCluster, context_.client.full_path(path),
                               reading);
  co_return true;
}

async::Task<bool> Reader::read_layers(const Hint& hint) {
  const std::string cluster = wire::kDefaultEntity;
  const bool read = co_await read_layer(cluster, hint);
  const std::optional<std::int32_t> id = context_.options.broker_id;
  if (!read || !id) co_return read;
  const std::string broker = std::to_string(*id);
  co_return co_await read_layer(broker, hint);
}

}  // namespace topicconf::follow
