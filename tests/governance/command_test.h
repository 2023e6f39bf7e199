// The command, on a cluster of three brokers that are only registrations.
#pragma once

#include <nlohmann/json.hpp>

#include "support/cluster_test.h"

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
    const std::string before = tree.dump();
    std::string said = expect(exit, arguments);
    EXPECT_EQ(tree.dump(), before);
    return said;
  }

  [[nodiscard]] nlohmann::json json_of(const Words& arguments) const {
    return nlohmann::json::parse(cli(arguments + Words{"--output", "json"}).out);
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
