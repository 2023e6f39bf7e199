#include "follow/reader.h"

#include <algorithm>
#include <utility>

#include "wire/paths.h"

namespace topicconf::follow {
namespace {

Reading to_reading(const zk::Reply& config, const Hint& hint, std::int64_t changed) {
  Reading reading{.data = config.data, .announced = hint.entry_zxid != 0 && hint.entry_zxid >= changed};
  if (config.ok()) {
    reading.mtime = config.stat.mtime;
  } else {
    reading.found = config.missing() ? Reading::Found::kMissing : Reading::Found::kDenied;
  }
  // An entry speaks for the data only if one transaction wrote both.
  reading.origin = hint.entry_zxid == changed ? hint.origin : Origin{.cause = hint.origin.cause};
  return reading;
}

}  // namespace

async::Task<bool> Reader::read_topic(const std::string& topic, Hint hint) {
  zk::Reply config = co_await context_.client.send(zk::get(wire::config_path(topic)));
  if (!config.answered()) co_return false;

  const std::optional<model::Revision> known = context_.replica.revision(topic);
  // Kafka re-creates a topic over a config that was left behind by setting it, with no entry.
  const bool unexplained = known && (known->created != config.stat.czxid || tree_.newly_accepted() ||
                                     (known->changed != config.stat.mzxid && hint.entry_zxid == 0));
  if (!config.ok() || unexplained || hint.check_assignment) {
    co_return co_await read_with_assignment(topic, hint, std::move(config));
  }
  model::Revision revision =
      known.value_or(model::Revision{.born = config.stat.czxid, .assigned = hint.listed_at});
  revision.created = config.stat.czxid;
  revision.changed = config.stat.mzxid;
  publish(topic, hint, config, revision);
  co_return true;
}

/// Only /brokers/topics can tell whether a topic was deleted, was re-created, or merely lost its config.
async::Task<bool> Reader::read_with_assignment(const std::string& topic, const Hint& hint, zk::Reply config) {
  zk::Client& client = context_.client;
  const auto assignment_reply = client.send(zk::stat(wire::assignment_path(topic)));
  const auto assignments_reply = client.send(zk::stat(wire::kBrokerTopics));
  const auto configs_reply = client.send(zk::stat(wire::kConfigTopics));
  // Older servers give the Stat of a znode whose data they deny.
  const bool denied = config.status == zk::Status::kNoAuth;
  const auto config_reply =
      client.send(denied ? zk::stat(wire::config_path(topic)) : zk::get(wire::config_path(topic)));
  const zk::Reply assignment = co_await assignment_reply;
  const zk::Reply assignments = co_await assignments_reply;
  const zk::Reply configs = co_await configs_reply;
  if (!assignment.answered() || !assignments.answered() || !configs.answered()) co_return false;
  if (!tree_.confirm(configs, assignments)) co_return false;
  zk::Reply again = co_await config_reply;
  if (!again.answered()) co_return false;
  if (denied && !again.missing()) again.status = zk::Status::kNoAuth;
  // The assignment counts only if it was read between two looks at the same config znode.
  if (again.status != config.status || (!denied && again.stat.czxid != config.stat.czxid)) {
    co_return co_await read_topic(topic, hint);
  }

  const std::optional<model::Revision> known = context_.replica.revision(topic);
  if (again.missing() && assignment.missing()) {
    if (known) context_.replica.remove_topic(topic, hint.origin);
    co_return true;
  }
  if (denied && again.stat.czxid == 0) again.stat.czxid = known ? known->created : configs.stat.pzxid;

  model::Revision revision{.born = std::max(again.stat.czxid, assignment.stat.czxid),
                           .created = again.stat.czxid,
                           .changed = again.missing() ? configs.stat.pzxid : again.stat.mzxid,
                           .assigned = assignment.stat.czxid};
  if (known && is_same_topic(*known, again.stat, assignment)) {
    revision.born = known->born;
    if (again.missing() && known->created == 0) revision.changed = known->changed;
    if (assignment.missing() && known->assigned != 0) revision.assigned = model::Revision::kGone;
  }
  publish(topic, hint, again, revision);
  co_return true;
}

bool Reader::is_same_topic(const model::Revision& known, const zk::Stat& config,
                           const zk::Reply& assignment) const {
  // A restored copy of a cluster has new zxids throughout, and a host must not drop its logs over that.
  if (tree_.newly_accepted()) return true;
  if (assignment.missing()) return config.czxid == known.created;
  if (!assignment.ok()) return true;
  if (known.assigned != 0) return assignment.stat.czxid <= known.assigned;
  // Its assignment is new to us. A new topic's config is never younger than its assignment.
  return config.czxid == known.created || config.czxid == 0 || config.czxid > assignment.stat.czxid;
}

void Reader::publish(const std::string& topic, const Hint& hint, const zk::Reply& config,
                     model::Revision revision) {
  revision.version = config.ok() ? config.stat.version : -1;
  const std::optional<model::Revision> known = context_.replica.revision(topic);
  if (known && config.ok() && revision.changed < known->changed && !tree_.newly_accepted()) {
    // Only a resync, which has made sure that this server is current, may believe older data.
    if (hint.origin.cause != Cause::kResync) return context_.alarms.want_resync(ResyncCause::kRollback);
    context_.log.warn("{} went back from zxid {:#x} to {:#x}, as after a restore; following it", topic,
                      known->changed, revision.changed);
  }
  const bool drifted =
      context_.replica.apply_topic(topic, revision, to_reading(config, hint, revision.changed));
  announcer_.announced(topic, hint.entry_zxid);
  if (drifted) announcer_.add(topic, config);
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
