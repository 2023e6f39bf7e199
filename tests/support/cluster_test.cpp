#include "support/cluster_test.h"

namespace topicconf::testing {
namespace {

std::string next_chroot() {
  static int count = 0;
  return "/test" + std::to_string(++count);
}

}  // namespace

std::string retention(const Agent& agent, const std::string& topic) {
  const std::optional<TopicSnapshot> snapshot = agent.find(topic);
  return snapshot ? snapshot->find("retention.ms")->value : "absent";
}

std::optional<TopicState> state(const Agent& agent, const std::string& topic) {
  const std::optional<TopicSnapshot> snapshot = agent.find(topic);
  return snapshot ? std::optional(snapshot->state()) : std::nullopt;
}

Settings retention_of(const std::string& milliseconds) { return {{"retention.ms", milliseconds}}; }

ClusterTest::ClusterTest(ZooKeeperServer& zookeeper) : server(zookeeper), chroot(next_chroot()) {
  tree.init();
}

Agent ClusterTest::open_agent(AgentOptions options) {
  if (options.ensemble.empty()) options.ensemble = proxied;
  if (options.sweep_interval == AgentOptions().sweep_interval) options.sweep_interval = {};
  if (!options.log) options.log = log.log_sink();
  return must(Agent::open(options));
}

Admin ClusterTest::open_admin(AdminOptions options) {
  if (options.ensemble.empty()) options.ensemble = ensemble;
  if (options.timeout == AdminOptions().timeout) options.timeout = kPatience / 2;
  return must(Admin::connect(options));
}

Outcome ClusterTest::cli(const Words& arguments) const {
  return run(Words{program("topicconf")} + arguments, {"TOPICCONF_ZOOKEEPER=" + ensemble});
}

void ClusterTest::drain(const Agent& agent) {
  const zk::Stat changes = tree.apply(zk::stat("/config/changes")).stat;
  const Position end{.log = changes.czxid, .next = changes.creates()};
  if (!eventually([&] { return agent.status().position == end && agent.in_sync(); }))
    throw std::runtime_error("the agent did not catch up");
}

void ClusterTest::secure(const std::string& path) {
  tree.apply(zk::set_acl(path, {owner_grant(), {.permissions = zk::Grant::kRead}}));
}

}  // namespace topicconf::testing
