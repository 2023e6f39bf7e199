// Three guarded brokers with two log directories each, and no service.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "support/site.h"

namespace topicconf::testing {

class Replicated : public ClusterTest {
 protected:
  using ClusterTest::ClusterTest;

  /// One replica's log. Its folder is empty if the broker has none.
  struct Span {
    std::int64_t start = -1;
    std::int64_t end = -1;
    std::string folder{};
  };

  /// One for each broker, whose ids begin at 0.
  void start_brokers(const Lines& releases, const Settings& more);
  /// As after a crash. It does not wait for the broker to catch up.
  void restart(int id);
  void await_guards();
  /// Waits until every replica of every topic is in sync.
  void await_in_sync();

  /// With segments of a few records. Returns once the logs exist.
  void create(const std::string& topic, const Lines& config, const std::string& replicas = "0:1:2");
  /// Returns once every replica has them. They are two hours old.
  void produce(const std::string& topic, int count, int partition = 0);
  /// What `read_committed` finds, from the leader.
  std::string read(const std::string& topic, int partition = 0);
  Span span(int id, const std::string& topic, int partition = 0);
  /// Makes retention passes until the first partition of each replica begins at `start`.
  void await_deletion(const std::string& topic, std::int64_t start);
  /// By Kafka's own request, and to the end.
  void delete_topic(const std::string& topic);
  void reassign(const std::map<std::string, Assignment>& topics);
  /// Makes that broker the leader of each partition of which it has a replica.
  void lead(int id, const Lines& topics);
  TopicDescription describe(const std::string& topic);

  KafkaBroker& broker(int id) { return brokers.at(static_cast<std::size_t>(id)); }

  int fetch_bytes = 1 << 20;
  std::deque<KafkaBroker> brokers;
  Admin admin = open_admin({.ensemble = ensemble});
};

}  // namespace topicconf::testing
