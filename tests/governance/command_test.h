// The command, on a cluster of three brokers that are only registrations.
#pragma once

#include <nlohmann/json.hpp>

#include "support/cluster_test.h"
#include "support/daemon.h"

namespace topicconf::testing {

class CommandTest : public ClusterTest {
 protected:
  CommandTest() {
    for (const int id : {0, 1, 2}) tree.add_broker(id);
  }

  /// Its standard output and error, once its exit code is as expected.
  std::string expect(int exit, const Words& arguments) const {
    const Outcome outcome = cli(arguments);
    EXPECT_EQ(outcome.exit, exit) << outcome.out << outcome.err;
    return outcome.out + outcome.err;
  }

  /// The same, for a command that must leave the tree as it is.
  std::string expect_no_write(int exit, const Words& arguments) {
    const Words before = dump_without_progress();
    std::string said = expect(exit, arguments);
    EXPECT_EQ(dump_without_progress(), before);
    return said;
  }

  /// A running agent reports its progress whenever it likes. Its instance znode, a level lower, stays in.
  Words dump_without_progress() {
    Words lines = lines_of(tree.dump());
    std::erase_if(lines, [&](const std::string& line) {
      const std::string path = line.substr(0, line.find(' '));
      return path.starts_with("/topicconf/outputs") ||
             (path.starts_with("/topicconf/agents/") && !tree.children(path).empty());
    });
    return lines;
  }

  [[nodiscard]] nlohmann::json json_of(const Words& arguments) const {
    return nlohmann::json::parse(cli(arguments + Words{"--output", "json"}).out);
  }

  /// A daemon with the id `agent-N` beside broker N, whose logs are under `logs-N`. It is on the roster.
  std::unique_ptr<Daemon> beside(int broker, const std::string& more_properties = "",
                                 const Words& flags = {}) {
    const std::string id = std::to_string(broker);
    std::filesystem::create_directories(dir / ("logs-" + id));
    dir.write("logs-" + id + "/meta.properties", "version=0\nbroker.id=" + id);
    const std::string properties =
        dir.write("server-" + id, "zookeeper.connect=" + ensemble + "\nbroker.id=" + id +
                                      "\nlog.dirs=" + dir / ("logs-" + id) + "\n" + more_properties);
    auto daemon = std::make_unique<Daemon>(
        dir, Words{"--server-properties", properties, "--id", "agent-" + id} + flags);
    const auto has_joined = [&] {
      const Roster roster = must(open_admin().roster());
      return tree.exists("/topicconf/brokers/" + id + ".agent-" + id) &&
             std::ranges::any_of(roster.agents, [&](const RosterAgent& agent) {
               return agent.id == "agent-" + id && agent.state == RosterAgent::State::kLive && agent.lag == 0;
             });
    };
    if (!eventually(has_joined)) throw std::runtime_error("the daemon did not join: " + daemon->err());
    return daemon;
  }

  Settings stored(const std::string& topic = "orders") {
    return nlohmann::json::parse(tree.get("/config/topics/" + topic)).at("config");
  }
  std::string last_entry() { return tree.get("/config/changes/" + tree.children("/config/changes").back()); }
  void set_policy(const std::string& yaml) const {
    expect(0, {"policy", "set", dir.write("policy.yaml", yaml)});
  }
};

}  // namespace topicconf::testing
