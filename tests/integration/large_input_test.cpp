// Input past a limit is refused by the limit's name, by a process that may take 256 MB.
#include <filesystem>

#include <fmt/core.h>

#include "support/cluster_test.h"
#include "support/daemon.h"
#include "zk/asio/packets.h"

namespace topicconf::testing {
namespace {

constexpr std::int64_t kCap = 256'000'000;

std::string repeated(std::string_view part, std::size_t times) {
  std::string text;
  text.reserve(part.size() * times);
  while (times-- > 0) text += part;
  return text;
}

class LargeInput : public ClusterTest {
 protected:
  explicit LargeInput(ZooKeeperServer& zookeeper = ZooKeeperServer::shared()) : ClusterTest(zookeeper) {
    tree.create_topic("orders", retention_of("1"));
  }

  /// The threads' stacks count too.
  [[nodiscard]] Outcome capped(const Words& arguments) const {
    return run(Words{"prlimit", fmt::format("--data={}", kCap), program("topicconf")} + arguments,
               {"TOPICCONF_ZOOKEEPER=" + ensemble});
  }
  void expect_refusal(const Words& arguments, const std::string& limit) const {
    const Outcome outcome = capped(arguments);
    EXPECT_EQ(outcome.exit, 1);
    EXPECT_TRUE(has(outcome.err, limit)) << arguments.front() << ": " << outcome.err.substr(0, 500);
  }
};

TEST_F(LargeInput, TooManyValuesInYamlOrJson) {
  const std::string values = repeated("1,", 6'000'000);
  for (const std::string& text :
       {"{\"topics\":[" + values + "1]}", "[" + values + "1]", "topics: [[" + values + "a]]",
        repeated("- 1\n", 5'000'001), repeated("a: 1\n---\n", 1'700'000)}) {
    const std::string file = dir.write("many.yaml", text);
    expect_refusal({"plan", "-f", file}, "limit of 5000000 values");
  }
  const std::string json = dir.write("many.json", "{\"keys\":[" + values + "1]}");
  for (const Words& command :
       {Words{"policy", "set", json}, Words{"lint", "--keys", json}, Words{"doctor", "--restore", json}})
    expect_refusal(command, "limit of 5000000 values");
}

TEST_F(LargeInput, AFileOfAQuarterOfAGigabyte) {
  const std::string file = dir.write("backup.json", "{\"znodes\":[" + repeated("1,", 6'000'000));
  std::filesystem::resize_file(file, 250'000'000);
  expect_refusal({"doctor", "--restore", file}, "limit of 5000000 values");
  expect_refusal({"plan", "-f", file}, "limit of 64 MiB");
  std::filesystem::resize_file(file, 100);
  std::filesystem::resize_file(file, 250'000'000);
  expect_refusal({"doctor", "--restore", file}, "backup.json:1: this is not valid JSON");
  std::filesystem::resize_file(file, 300'000'000);
  expect_refusal({"doctor", "--restore", file}, "limit of 256 MiB");
}

TEST_F(LargeInput, KeysAreCountedBeforeTheyAreLookedAt) {
  std::string properties;
  std::string yaml = "topics:\n  orders:\n    config:\n";
  Settings settings;
  for (int i = 0; i < 100'000; ++i) {
    properties += fmt::format("key.{}=1\n", i);
    yaml += fmt::format("      key.{}: 1\n", i);
    settings.emplace(fmt::format("key.{}", i), "1");
  }
  const std::string limit = "100000 keys would pass the limit of 1000 keys";
  expect_refusal(
      {"configs", "--alter", "--topic", "orders", "--add-config-file", dir.write("keys", properties)},
      "keys: " + limit);
  expect_refusal({"plan", "-f", dir.write("keys.yaml", yaml)}, "keys.yaml:3: config: " + limit);
  EXPECT_TRUE(fails(open_admin().alter_topics({{.name = "orders", .set = settings}}),
                    ErrorCode::kInvalidArgument, limit));
}

TEST_F(LargeInput, PatternsHaveALimitOnTheirSize) {
  const std::string patterns = "[" + repeated(R"('\pL{200}', )", 100) + "x]";
  const std::string limit = "limit of 100000 steps";
  expect_refusal({"policy", "set", dir.write("policy.yaml", "protect: " + patterns)}, limit);
  expect_refusal({"plan", "-f", dir.write("ignore.yaml", "ignore: " + patterns)}, limit);
  expect_refusal({"export", "--topic", repeated(R"(\pL{900}-)", 50)}, limit);
  expect_refusal({"export", "--topic", repeated("a{0,1000}", 10'000)}, "limit of 100 counted repeats");
  EXPECT_TRUE(has(capped({"topics", "--list", "--topic", R"([\pL\d]{1,249})"}).out, "orders"));
}

TEST_F(LargeInput, AStoredPolicyOpensWhateverItsPatterns) {
  std::vector<std::string> patterns(100, R"(\pL{200})");
  patterns.insert(patterns.end(), {repeated("a{1,2}", 101), R"([\x{430}-\x{44f}]+|ord.*)"});
  tree.put("/topicconf/policy", nlohmann::json{{"version", 2}, {"protect", patterns}}.dump());
  const std::optional<Policy> policy = must(open_admin().policy());
  ASSERT_TRUE(policy);
  EXPECT_TRUE(policy->protects("orders"));
  EXPECT_TRUE(policy->protects(repeated("x", 200)));
  EXPECT_FALSE(policy->protects("clicks"));
}

class LargeZnode : public LargeInput {
 protected:
  LargeZnode() : LargeInput(own_server()) {}

  /// No client of ours sends so much.
  void store(const std::string& path, const std::string& data) const {
    const Socket socket = Socket::connect(server.port());
    socket.send(zk::packets::encode_greeting({.timeout_ms = 30'000}, 0));
    std::ignore = socket.receive(kPatience);
    socket.send(zk::packets::encode_request(1, zk::set(chroot + path, data)));
    std::ignore = socket.receive(kPatience);
  }

 private:
  static ZooKeeperServer& own_server() {
    static ZooKeeperServer zookeeper(
        {.environment = {"JAVA_TOOL_OPTIONS=-Djute.maxbuffer=100000000", "ZOOKEEPER_HEAP=2g"}});
    return zookeeper;
  }
};

TEST_F(LargeZnode, SpoilsOnlyItsOwnTopic) {
  tree.create_topic("huge", retention_of("5"));
  const Daemon running(dir, {"--zookeeper", ensemble, "--zookeeper-client", "asio", "--id", ""});
  ASSERT_EVENTUALLY(running.retention("huge") == "5");
  store("/config/topics/huge",
        R"({"version":1,"config":{"retention.ms":"6","note":")" + repeated("x", 70'000'000) + "\"}}");
  tree.alter("orders", retention_of("2"));
  ASSERT_EVENTUALLY(running.retention() == "2" &&
                    running.get("/v1/topics/huge").json().at("state") == "invalid");
  EXPECT_EQ(running.retention("huge"), "5");
  EXPECT_LT(running.usage("VmHWM") * 1024, kCap);

  for (const ZooKeeperClient client : {ZooKeeperClient::kAsio, ZooKeeperClient::kC}) {
    const Agent starting = open_agent({.ensemble = ensemble, .credentials = {.client = client}});
    EXPECT_EQ(retention(starting), "2");
    const Problem damage = starting.damage(starting.find("huge").value()).value();
    EXPECT_TRUE(has(damage.message(), "cannot tell which"));
    EXPECT_TRUE(has(starting.find("huge").value().problems().at(0), "limit of 1 MiB"));
  }
  const Outcome doctor = capped({"doctor", "--repair", "--yes", "--zookeeper-client", "asio"});
  EXPECT_TRUE(has(doctor.out, "what Kafka makes of it is not established")) << doctor.out << doctor.err;
  EXPECT_EQ(tree.apply(zk::stat("/config/topics/huge")).stat.version, 1);
}

}  // namespace
}  // namespace topicconf::testing
