// A cluster of one real Kafka broker, with records in it.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>

#include <gtest/gtest.h>

#include "support/cluster_test.h"
#include "support/kafka_broker.h"

namespace topicconf::testing {

inline constexpr int kRecords = 20;
inline constexpr const char* kForEver = "-1";
inline constexpr const char* kAnHour = "3600000";  ///< The brokers' default.
inline constexpr const char* kTruncated = R"({"version":1,"config":{"retention.ms":"-)";

class Site {
 public:
  /// The broker has id 1, and is not started.
  Site(const std::string& release, const Settings& more, ZooKeeperServer& server = ZooKeeperServer::shared())
      : ensemble(server.address() + "/site" + std::to_string(++sites_)), broker(release, ensemble, 1, more) {
    tree.init();
  }

  void start() {
    if (!broker.start()) throw std::runtime_error("the broker did not start: " + broker.log());
  }

  [[nodiscard]] Outcome cli(const Words& arguments) const {
    return run(Words{program("topicconf")} + arguments, {"TOPICCONF_ZOOKEEPER=" + ensemble});
  }
  [[nodiscard]] Outcome alter(const std::string& topic, const std::string& setting,
                              const Words& flags) const {
    return cli(Words{"configs", "--alter", "--topic", topic, "--add-config", setting} + flags);
  }

  /// A topic that is kept for ever, with records that the default retention would delete. Any guard knows it.
  void keep_for_ever(const std::string& topic) {
    broker.create(topic, retention_of(kForEver));
    broker.produce(topic, kRecords);
    catch_up();
  }

  std::string config(const std::string& topic) { return tree.send(zk::get("/config/topics/" + topic)).data; }
  void damage(const std::string& topic, const std::string& bytes = kTruncated) {
    tree.put("/config/topics/" + topic, bytes);
  }
  /// In one transaction, so that no guard can read the write before the damage, or restore that.
  void damage_after(const std::string& topic, const Settings& unseen) {
    const std::string path = "/config/topics/" + topic;
    tree.apply(zk::multi({zk::set(path, config_json(unseen)), zk::set(path, kTruncated)}));
  }
  std::string announce(const std::string& topic) { return tree.add_entry(v2_entry("topics/" + topic)); }

  /// Returns once Kafka's own listener, and any guard, have dealt with every entry so far. The listener takes
  /// entries in order, and only it applies a client's quota.
  void catch_up() {
    const std::string quota = std::to_string(1'000'000 + ++marks_);
    tree.put("/config/clients/mark", config_json({{"producer_byte_rate", quota}}));
    tree.add_entry(v2_entry("clients/mark"));
    if (!eventually([&] { return broker.ask({"quota", "mark"}) == quota; }))
      throw std::runtime_error("Kafka's listener is stuck: " + broker.log());
    const bool guarded =
        broker.settings.contains("kafka.metrics.reporters") || broker.settings.contains("metric.reporters");
    if (guarded && !eventually([&] { return guard_has_caught_up(); }))
      throw std::runtime_error("the guard did not catch up: " + broker.log());
  }

  Roster roster() { return must(must(Admin::connect({.ensemble = ensemble})).roster()); }
  std::string figure(const std::string& name) {
    return broker.ask({"jmx", "topicconf:type=Guard,broker=1", name});
  }

  const std::string ensemble;
  Tree tree{ensemble};
  KafkaBroker broker;

 private:
  bool guard_has_caught_up() {
    return std::ranges::any_of(roster().agents,
                               [](const RosterAgent& agent) { return agent.guard && agent.lag == 0; });
  }

  static inline int sites_ = 0;
  int marks_ = 0;
};

}  // namespace topicconf::testing
