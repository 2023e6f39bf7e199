#include "agent/worker.h"

#include "fleet/damage_reporter.h"

namespace topicconf::agent {
namespace {

/// Adds what each part needs to know of the others.
WorkerOptions joined(WorkerOptions options, zk::Client& client) {
  const upkeep::Options& upkeep = options.upkeep;
  options.follow.watch_layers = upkeep.restore_invalid;
  options.follow.in_guard = options.fleet.guard != nullptr;
  if (upkeep.collect)
    options.fleet.change_expiry = std::chrono::ceil<std::chrono::milliseconds>(
        upkeep.change_expiry.value_or(znode::kKafkaChangeExpiry));
  if (upkeep.revert)
    options.fleet.rehearse_revert = std::bind_front(upkeep::rehearse_revert, std::ref(client));
  return options;
}

}  // namespace

Worker::Worker(zk::Client& client, Publisher& publisher, follow::StatusTracker& tracker,
               WorkerOptions options, Logger log)
    : options_(joined(std::move(options), client)),
      publisher_(publisher),
      summary_(client, !options_.follow.id.empty()),
      follower_(client, publisher, tracker, *this, options_.follow, std::move(log)) {}

async::Task<> Worker::leave() {
  if (follower_.stop()) co_await reporter_.leave();
}

std::vector<async::Task<>> Worker::in_own_cluster() {
  std::vector<async::Task<>> tasks;
  if (!options_.follow.id.empty()) tasks.push_back(answerer_.run());
  return tasks;
}

std::vector<async::Task<>> Worker::while_following() {
  summary_.forget();
  std::vector<async::Task<>> tasks;
  tasks.push_back(fleet::report_damage(follower_.context(), publisher_));
  if (options_.follow.only_topics.empty()) tasks.push_back(cut_reporter_.run());
  if (options_.upkeep.collect) tasks.push_back(collector_.run());
  if (!options_.follow.id.empty()) tasks.push_back(reporter_.run());
  if (options_.follow.only_topics.empty()) tasks.push_back(reverter_.run());
  if (options_.upkeep.announce_drift) tasks.push_back(announcer_.run());
  if (options_.upkeep.restore_invalid) tasks.push_back(restorer_.run());
  return tasks;
}

void Worker::on_watch(const std::string& path) {
  reporter_.on_watch(path);
  answerer_.on_watch(path);
  cut_reporter_.on_watch(path);
  reverter_.on_watch(path);
}

void Worker::on_topic(const std::string& topic, const zk::Reply& config, std::int64_t entry_zxid,
                      bool drifted) {
  announcer_.announced(topic, entry_zxid);
  if (drifted) announcer_.add(topic, config);
  restorer_.consider(topic);
}

}  // namespace topicconf::agent
