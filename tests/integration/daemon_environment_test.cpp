// Settings that come from the environment, for both programs.
#include <csignal>
#include <regex>

#include <fmt/core.h>

#include "support/cluster_test.h"
#include "support/daemon.h"

namespace topicconf::testing {
namespace {

class Environment : public ClusterTest {
 protected:
  Environment() { tree.create_topic("orders"); }

  std::string properties(const std::string& hours, const std::string& address) {
    return dir.write(hours, "log.retention.hours=" + hours + "\nzookeeper.connect=" + address);
  }
  static Outcome command(const Words& arguments, const Words& environment) {
    return run(Words{program("topicconf")} + arguments, environment);
  }
};

TEST_F(Environment, EveryFlagOfTheDaemonHasAVariable) {
  const std::regex flag("  --([a-z-]+)( [^ ]+)?.*");
  Words variables = {"TOPICCONF_STATE_DIRS=/typo"};
  for (const std::string& line : lines_of(run({program("topicconfd"), "--help"}).out)) {
    std::smatch found;
    if (!std::regex_match(line, found, flag) || found[1] == "version" || found[1] == "config") continue;
    std::string name = "TOPICCONF_" + found[1].str();
    std::ranges::transform(name, name.begin(),
                           [](char c) { return c == '-' ? '_' : static_cast<char>(std::toupper(c)); });
    variables.push_back(name + "=");
  }
  EXPECT_GT(variables.size(), 30U);
  const Daemon daemon(dir, {"--zookeeper", ensemble}, variables);
  ASSERT_TRUE(daemon.logs("TOPICCONF_STATE_DIRS is not a setting"));
  ASSERT_TRUE(daemon.logs("is following"));
  for (const std::string& variable : variables)
    EXPECT_FALSE(has(daemon.err(), variable.substr(0, variable.size() - 1) + " is not"));
}

TEST_F(Environment, AFlagBeatsAVariableWhichBeatsTheFile) {
  const std::string file =
      dir.write("conf", "id=file\nlog-format=text\nserver-properties=" + properties("1", ensemble));
  const Daemon daemon(dir, {"--config", file, "--id", "flag"},
                      {"TOPICCONF_ID=variable", "TOPICCONF_LOG_FORMAT= json\r",
                       "TOPICCONF_SERVER_PROPERTIES=", "TOPICCONF_NO_GC=true"});
  ASSERT_EVENTUALLY(daemon.retention() == "3600000");
  EXPECT_EQ(daemon.get("/v1/status").json()["id"], "flag");
  ASSERT_TRUE(daemon.logs(R"("level":"info")"));
}

TEST_F(Environment, AVariableNeverTakesTheServiceFromTheEnsembleInItsFile) {
  const Daemon daemon(dir, {"--config", dir.write("conf", "zookeeper=" + ensemble)},
                      {"TOPICCONF_ZOOKEEPER=" + ensemble + "/other"});
  ASSERT_EVENTUALLY(daemon.ready());
  EXPECT_TRUE(daemon.logs("TOPICCONF_ZOOKEEPER is ignored"));
}

TEST_F(Environment, ABadValueNamesItsVariable) {
  for (const std::string name : {"TOPICCONF_CHANGE_EXPIRY", "TOPICCONF_NO_GC", "TOPICCONF_BROKER_ID",
                                 "TOPICCONF_LISTEN", "TOPICCONF_KAFKA_VERSION"}) {
    const Outcome outcome = run({program("topicconfd"), "--zookeeper", ensemble}, {name + "=soon"});
    EXPECT_EQ(outcome.exit, 1);
    EXPECT_TRUE(has(outcome.err, name + ": "));
  }
  EXPECT_TRUE(has(command({"topics", "--list"}, {"TOPICCONF_TIMEOUT=soon"}).err, "TOPICCONF_TIMEOUT: "));
}

TEST_F(Environment, TheCommandFindsADaemonThatHasTheSameVariables) {
  const Words shared = {"TOPICCONF_CONFIG=", "TOPICCONF_SERVER_PROPERTIES=" + properties("2", ensemble),
                        "TOPICCONF_STATE_DIR=" + dir / "state"};
  Process daemon({program("topicconfd")}, shared);
  ASSERT_EVENTUALLY(has(command({"status"}, shared).out, " live   0")) << daemon.err();
  EXPECT_EQ(command({"get", "orders", "retention.ms"}, shared).out, "7200000\n");
  EXPECT_EQ(command({"configs", "--alter", "--topic", "orders", "--add-config", "retention.ms=9d", "--wait"},
                    shared)
                .exit,
            0);
  EXPECT_TRUE(has(command({"history"}, shared).out, "→ 9d"));

  Tree other(ensemble + "/other");
  other.init();
  other.create_topic("orders", retention_of("5"));
  EXPECT_EQ(
      command({"get", "orders", "retention.ms"}, shared + Words{"TOPICCONF_ZOOKEEPER=" + ensemble + "/other"})
          .out,
      "5\n");
  daemon.signal(SIGKILL);
  daemon.wait();
  EXPECT_EQ(command({"topics", "--list"}, shared).out, "orders\n");
}

TEST_F(Environment, UnderSystemdOnlyABadSettingOfItsOwnHasTheStatusThatIsNotRetried) {
  const auto status = [&](const std::string& settings) {
    return run({program("topicconfd")},
               {"NOTIFY_SOCKET=" + dir / "notify",
                "TOPICCONF_CONFIG=" + dir.write("conf", "zookeeper=" + ensemble + "\n" + settings)})
        .exit;
  };
  for (const char* bad : {"change-expiry=soon", "no-such=1", "history-limit=-1"})
    EXPECT_EQ(status(bad), 78) << bad;
  const std::string empty = dir.write("empty", "");
  for (const std::string name :
       {"server-properties", "jaas-file", "token-file", "on-change", "state-dir", "export-dir"})
    EXPECT_EQ(status(fmt::format("{}={}", name, empty)), 1) << name;
}

TEST_F(Environment, ItNeitherAllowsAWriteNorFollowsTheCommandToAnotherCluster) {
  const Words allowing = {"TOPICCONF_ZOOKEEPER=" + ensemble, "TOPICCONF_FORCE=true",
                          "TOPICCONF_ALLOW_UNKNOWN=true"};
  for (const char* setting : {"segment.index.bytes=4", "no.such.key=1"})
    EXPECT_EQ(command({"configs", "--alter", "--topic", "orders", "--add-config", setting}, allowing).exit,
              1);

  const Words get = {"get", "orders", "retention.ms", "--zookeeper", ensemble};
  const Words login = {"TOPICCONF_DIGEST_FILE=" + dir / "absent"};
  EXPECT_TRUE(has(command(get, login).err, "absent"));
  const Words same = login + Words{"TOPICCONF_ZOOKEEPER=" + ensemble};
  EXPECT_TRUE(has(command(get, same).err, "absent"));
  EXPECT_TRUE(
      has(command({"topics", "--list", "--server-properties", properties("1", "b:1")}, same).err, "absent"));
  EXPECT_TRUE(has(command(get, login + Words{"TOPICCONF_ZOOKEEPER=" + ensemble + "/other"}).err,
                  "TOPICCONF_DIGEST_FILE is left out"));
  EXPECT_EQ(
      command(get, login + Words{"TOPICCONF_SERVER_PROPERTIES=" + properties("2", ensemble + "/other")}).out,
      "604800000\n");
}

}  // namespace
}  // namespace topicconf::testing
