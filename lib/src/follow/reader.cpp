#include "follow/reader.h"

#include <algorithm>
#include <utility>

#include "async/wait.h"
#include "znode/codec/change_entry.h"
#include "znode/paths.h"
#include "znode/topic.h"

namespace topicconf::follow {
namespace {

ConfigRead to_reading(const zk::Reply& config, const ReadContext& why, std::int64_t changed,
                      SharedHistory& history) {
  history.saw(changed);
  ConfigRead reading{.data = config.data,
                     .stamp = znode::stamp_of(config),
                     .announced = why.entry_zxid != 0 && why.entry_zxid >= changed,
                     .origin = {why.origin.cause},
                     .zxid = changed,
                     .shared_until = history.until()};
  if (!config.ok())
    reading.found = config.missing() ? ConfigRead::Found::kMissing : ConfigRead::Found::kDenied;
  return reading;
}

/// An entry speaks for a change only if it is known to be of that write, and no other is part of the change.
bool is_work_of_entry(const ReadContext& why, const std::optional<model::Revision>& known,
                      const model::Revision& now) {
  if (why.write_zxid != now.config_mzxid) return false;
  if (known && known->config_czxid == now.config_czxid) return now.version == known->version + 1;
  return now.version == 0 && (!known || known->config_czxid == 0 || known->topic_epoch != now.topic_epoch);
}

}  // namespace

async::Task<bool> Reader::read_topic(const std::string& topic, ReadContext why) {
  zk::Reply config = co_await context_.client.send(zk::get(znode::config_path(topic)));
  if (!config.answered()) co_return false;
  if (take_topic(topic, why, config)) co_return true;
  co_return co_await read_with_assignment(topic, why, std::move(config));
}

async::Task<bool> Reader::read_topics(zk::BulkReader& bulk, const Wanted& wanted) {
  const bool in_bulk = wanted.count > 1 && context_.client.has_bulk();
  std::vector<std::size_t> doubtful;
  const auto path_of = [&](std::size_t i) { return znode::config_path(wanted.topic(i)); };
  const auto take = [&](std::size_t i, const zk::Reply& config) {
    if (!take_topic(wanted.topic(i), wanted.why(i), config)) doubtful.push_back(i);
  };
  if (in_bulk) {
    const bool answered = co_await bulk.read(wanted.count, path_of, take);
    if (!answered) co_return false;
  }
  const auto read_alone = [&](std::size_t step) {
    const std::size_t i = in_bulk ? doubtful[step] : step;
    return read_topic(wanted.topic(i), wanted.why(i));
  };
  const std::size_t left = in_bulk ? doubtful.size() : wanted.count;
  co_return co_await async::pipeline(context_.loop(), left, read_alone);
}

bool Reader::take_topic(const std::string& topic, const ReadContext& why, const zk::Reply& config) {
  const std::optional<model::Revision> known = context_.mirror.revision(topic);
  // Kafka re-creates a topic over a config that was left behind by setting it, with no entry.
  const bool is_an_edit =
      why.entry_zxid != 0 || (why.origin.cause == Cause::kWatch && context_.events.knows_every_assignment());
  const bool unexplained = known && (known->config_czxid != config.stat.czxid || verifier_.newly_accepted() ||
                                     known->assignment_zxid == model::Revision::kGone ||
                                     (known->config_mzxid != config.stat.mzxid && !is_an_edit));
  // Then the assignment that was listed may be that of an earlier topic of this name.
  const bool past_listing = !known && why.notices != context_.assignment_notices && why.listed_at != 0 &&
                            config.stat.mzxid > why.listed_at;
  // Another read has come between the listing and this one, and did not look for the assignment.
  const bool overtaken = known && known->assignment_zxid == 0 && why.listed_at != 0;
  if (!config.ok() || unexplained || past_listing || overtaken || why.check_assignment) return false;
  model::Revision revision =
      known.value_or(model::Revision{.topic_epoch = config.stat.czxid, .assignment_zxid = why.listed_at});
  revision.config_czxid = config.stat.czxid;
  revision.config_mzxid = config.stat.mzxid;
  publish(topic, why, config, revision);
  return true;
}

/// Only /brokers/topics can tell whether a topic was deleted, was re-created, or merely lost its config.
async::Task<bool> Reader::read_with_assignment(const std::string& topic, const ReadContext& why,
                                               zk::Reply config) {
  zk::Client& client = context_.client;
  const auto assignment_reply = client.send(zk::stat(znode::assignment_path(topic)));
  const auto assignments_reply = client.send(zk::stat(znode::kBrokerTopics));
  const auto configs_reply = client.send(zk::stat(znode::kConfigTopics));
  // Older servers give the Stat of a znode whose data they deny.
  const bool denied = config.status == zk::Status::kNoAuth;
  const auto config_reply =
      client.send(denied ? zk::stat(znode::config_path(topic)) : zk::get(znode::config_path(topic)));
  const zk::Reply assignment = co_await assignment_reply;
  const zk::Reply assignments = co_await assignments_reply;
  const zk::Reply configs = co_await configs_reply;
  if (!assignment.answered() || !assignments.answered() || !configs.answered()) co_return false;
  if (!verifier_.confirm(configs, assignments)) co_return false;
  zk::Reply again = co_await config_reply;
  if (!again.answered()) co_return false;
  if (denied && !again.missing()) again.status = zk::Status::kNoAuth;
  // The assignment counts only if it was read between two looks at the same config znode.
  if (again.status != config.status || (!denied && again.stat.czxid != config.stat.czxid)) {
    co_return co_await read_topic(topic, why);
  }

  // A znode takes its version with it when it is deleted, so only the entries can show a write before that.
  bool missed_write = false;
  if (const std::optional<model::Revision> last = context_.mirror.revision(topic);
      last && last->config_czxid != 0 && last->config_czxid != again.stat.czxid && !denied &&
      assignment.ok() && is_same_topic(*last, again.stat, assignment)) {
    const std::int64_t gone_by = again.missing() ? configs.stat.pzxid : again.stat.czxid;
    missed_write = co_await is_announced_between(Entity::kTopic, topic, last->config_mzxid, gone_by);
    // Another read may have published something newer meanwhile.
    if (context_.mirror.revision(topic) != last) co_return co_await read_topic(topic, why);
  }

  const std::optional<model::Revision> known = context_.mirror.revision(topic);
  if (again.missing() && assignment.missing()) {
    remove(topic, why.origin.cause, std::max(configs.stat.pzxid, assignments.stat.pzxid));
    co_return true;
  }
  if (denied && again.stat.czxid == 0) again.stat.czxid = known ? known->config_czxid : configs.stat.pzxid;

  context_.assignments_created.witness(topic, assignment);
  publish(topic, why, again, revision_of(known, again, assignment, configs.stat.pzxid), missed_write);
  co_return true;
}

model::Revision Reader::revision_of(const std::optional<model::Revision>& known, const zk::Reply& config,
                                    const zk::Reply& assignment, std::int64_t configs_pzxid) const {
  model::Revision revision{.topic_epoch = std::max(config.stat.czxid, assignment.stat.czxid),
                           .config_czxid = config.stat.czxid,
                           .config_mzxid = config.missing() ? configs_pzxid : config.stat.mzxid,
                           .assignment_zxid = assignment.stat.czxid};
  if (!known || !is_same_topic(*known, config.stat, assignment)) return revision;
  revision.topic_epoch = known->topic_epoch;
  if (config.missing() && known->config_czxid == 0) revision.config_mzxid = known->config_mzxid;
  if (assignment.missing() && known->assignment_zxid != 0) revision.assignment_zxid = model::Revision::kGone;
  return revision;
}

async::Task<bool> Reader::is_announced_between(Entity entity, const std::string& name, std::int64_t after,
                                               std::int64_t before) {
  constexpr std::uint32_t kMostSearched = 10'000;
  const std::optional<Position> applied = context_.tracker.status().position;
  const zk::Reply log = co_await context_.client.send(zk::stat(znode::kChanges));
  const std::uint32_t end = log.stat.creates();
  if (!applied || !log.ok() || applied->log != log.stat.czxid || end - applied->next > kMostSearched)
    co_return true;
  const auto is_no_sign = [&](std::size_t i) -> async::Task<bool> {
    const zk::Reply reply = co_await context_.client.send(
        zk::get(znode::entry_path(applied->next + static_cast<std::uint32_t>(i))));
    const std::optional<znode::ChangeEntry> entry = znode::decode_entry(reply.data);
    co_return reply.ok() && (!entry || entry->entity != entity || entry->name != name ||
                             reply.stat.czxid <= after || reply.stat.czxid >= before);
  };
  const bool no_sign = co_await async::pipeline(context_.loop(), end - applied->next, is_no_sign);
  co_return !no_sign;
}

bool Reader::is_same_topic(const model::Revision& known, const zk::Stat& config,
                           const zk::Reply& assignment) const {
  // A restored copy of a cluster has new zxids throughout, and a host must not drop its logs over that.
  if (verifier_.newly_accepted()) return true;
  if (assignment.missing()) return config.czxid == known.config_czxid;
  if (!assignment.ok()) return true;
  if (known.assignment_zxid != 0) return assignment.stat.czxid <= known.assignment_zxid;
  // Its assignment is new to us. A new topic's config is never younger than its assignment.
  return config.czxid == known.config_czxid || config.czxid == 0 || config.czxid > assignment.stat.czxid;
}

void Reader::publish(const std::string& topic, const ReadContext& why, const zk::Reply& config,
                     model::Revision revision, bool missed_write) {
  revision.version = config.ok() ? config.stat.version : -1;
  const std::optional<model::Revision> known = context_.mirror.revision(topic);
  if (known && config.ok() && revision.config_mzxid < known->config_mzxid && !verifier_.newly_accepted()) {
    // Only a resync, which has made sure that this server is current, may believe older data.
    if (why.origin.cause != Cause::kResync) return context_.events.want_resync(ResyncCause::kRollback);
    context_.log.warn("{} went back from zxid {:#x} to {:#x}, as after a restore; following it", topic,
                      known->config_mzxid, revision.config_mzxid);
  }
  ConfigRead reading = to_reading(config, why, revision.config_mzxid, context_.shared_history);
  reading.missed_write = missed_write;
  if (is_work_of_entry(why, known, revision)) reading.origin = why.origin;
  constexpr std::int64_t kGone = model::Revision::kGone;
  if (known && (known->topic_epoch != revision.topic_epoch ||
                (revision.assignment_zxid == kGone && known->assignment_zxid != kGone)))
    reading.removal = deletions_.explain(topic, *known);
  context_.configs_created.witness(topic, config);
  if (known && known->config_czxid == revision.config_czxid && known->config_mzxid != revision.config_mzxid &&
      !reading.announced && why.origin.cause != Cause::kResync)
    context_.events.expect_entry();
  const bool drifted = context_.mirror.apply_topic(topic, revision, reading);
  if (revision.assignment_zxid > 0 && (!known || known->assignment_zxid != revision.assignment_zxid))
    context_.events.want_layout(topic);
  context_.duties.on_topic(topic, config, why.entry_zxid, drifted);
  ask_for_entries(why.origin.cause);
}

void Reader::remove(const std::string& topic, Cause cause, std::int64_t gone_by) {
  ConfigRead reading{.found = ConfigRead::Found::kMissing, .origin = {cause}, .zxid = gone_by};
  if (const std::optional<model::Revision> known = context_.mirror.revision(topic))
    reading.removal = deletions_.explain(topic, *known);
  reading.origin = {cause, reading.removal.author, reading.removal.reason, reading.removal.requester};
  context_.mirror.remove_topic(topic, reading);
  ask_for_entries(cause);
}

void Reader::ask_for_entries(Cause cause) {
  if (cause == Cause::kWatch) return;  // The tail gives its entry a moment to come.
  const Journal& journal = context_.mirror.journal();
  if (journal.recorded() < journal.observed()) context_.events.want_entries();
}

async::Task<bool> Reader::read_layer(const std::string& entity, const ReadContext& why) {
  const std::optional<std::int32_t> id = context_.options.broker_id;
  const bool ours = id && entity == std::to_string(*id);
  if (!ours && entity != znode::kDefaultEntity) co_return true;

  const std::string path = znode::child_path(znode::kConfigBrokers, entity);
  const Source source = ours ? Source::kBroker : Source::kCluster;
  if (context_.options.watch_layers) std::ignore = context_.client.send(zk::stat(path, zk::Watch::kYes));
  const zk::Reply config = co_await context_.client.send(zk::get(path));
  if (!config.answered()) co_return false;
  ConfigRead reading = to_reading(config, why, config.stat.mzxid, context_.shared_history);
  if (const model::Stamp last = context_.mirror.layer(source).stamp;
      last.czxid != 0 && last.czxid != config.stat.czxid && reading.found != ConfigRead::Found::kDenied) {
    const zk::Reply parent = co_await context_.client.send(zk::stat(znode::kConfigBrokers));
    const std::int64_t gone_by = config.ok() ? config.stat.czxid : parent.stat.pzxid;
    const bool announced = co_await is_announced_between(Entity::kBroker, entity, last.mzxid, gone_by);
    reading.missed_write = announced || !parent.ok();
    // Another read may have published something newer meanwhile.
    if (context_.mirror.layer(source).stamp != last) co_return co_await read_layer(entity, why);
  }
  reading.accepted = verifier_.is_taken_as_it_is();
  if (config.ok() && why.write_zxid == config.stat.mzxid) reading.origin = why.origin;
  context_.mirror.apply_layer(source, context_.client.full_path(path), reading);
  context_.duties.on_layer(path);
  co_return true;
}

async::Task<bool> Reader::read_again(std::string path) {
  const std::string name = znode::name_of(path);
  const ReadContext why{.origin = {.cause = Cause::kRefresh}};
  if (znode::parent_of(path) == znode::kConfigBrokers) co_return co_await read_layer(name, why);
  co_return co_await read_topic(name, why);
}

async::Task<bool> Reader::read_newer_than(std::int64_t zxid) {
  const Mirror& mirror = context_.mirror;
  std::vector<std::string> topics;
  mirror.for_each_topic([&](std::string_view topic) {
    if (mirror.revision(topic).value().config_mzxid > zxid) topics.emplace_back(topic);
  });
  const ReadContext why{.origin = {.cause = Cause::kRefresh}};
  const auto read = [&](std::size_t i) { return read_topic(topics[i], why); };
  const bool done = co_await async::pipeline(context_.loop(), topics.size(), read);
  if (!done ||
      std::max(mirror.layer(Source::kCluster).stamp.mzxid, mirror.layer(Source::kBroker).stamp.mzxid) <= zxid)
    co_return done;
  co_return co_await read_layers(why);
}

async::Task<bool> Reader::read_layers(const ReadContext& why) {
  const std::string cluster = znode::kDefaultEntity;
  const bool read = co_await read_layer(cluster, why);
  const std::optional<std::int32_t> id = context_.options.broker_id;
  if (!read || !id) co_return read;
  const std::string broker = std::to_string(*id);
  co_return co_await read_layer(broker, why);
}

}  // namespace topicconf::follow
