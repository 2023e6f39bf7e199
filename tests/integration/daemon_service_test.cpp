// The daemon as a service: systemd's protocol, reloads, kills, a failing disk, and secured ensembles.
#include <sys/resource.h>

#include <atomic>
#include <csignal>
#include <future>

#include "support/cluster_test.h"
#include "support/daemon.h"

namespace topicconf::testing {
namespace {

using nlohmann::json;

class Service : public ClusterTest {
 protected:
  Service() { tree.create_topic("orders", retention_of("1")); }
  const Words durable = {"--zookeeper", proxied, "--state-dir", dir / "state"};
};

TEST_F(Service, IsReadyAndFeedsTheWatchdogThroughAnOutage) {
  const Socket systemd = Socket::bind_datagram(dir / "notify");
  Lines told;
  const auto hear = [&](const std::string& message) {
    return eventually([&] { return told.emplace_back(systemd.receive(100ms)).starts_with(message); });
  };
  proxy.set(Proxy::Mode::kSilent);
  Daemon daemon(dir, durable + Words{"--session-timeout", "1s"},
                {"NOTIFY_SOCKET=" + dir / "notify", "WATCHDOG_USEC=400000"});
  ASSERT_TRUE(hear("READY=1"));
  for (int i = 0; i < 5; ++i) ASSERT_TRUE(hear("WATCHDOG=1"));
  EXPECT_TRUE(has(told, "STATUS=stale"));
  proxy.set(Proxy::Mode::kOpen);
  ASSERT_TRUE(hear("STATUS=in sync; 1 topics"));
  daemon.signal(SIGTERM);
  ASSERT_TRUE(hear("STOPPING=1"));
  EXPECT_EQ(daemon.wait(), 0);
}

TEST_F(Service, AStuckEventLoopStarvesTheWatchdog) {
  std::promise<void> release;
  std::atomic<bool> stuck = false;
  const Agent agent =
      open_agent({.log = [&, gate = release.get_future().share()](LogLevel level, std::string_view /*text*/) {
        if (level != LogLevel::kWarning) return;
        stuck = true;
        gate.wait();
      }});
  EXPECT_TRUE(agent.responsive(kPatience));
  tree.alter("orders", retention_of("x"));
  ASSERT_EVENTUALLY(stuck);
  EXPECT_FALSE(agent.responsive(50ms));
  release.set_value();
}

TEST_F(Service, SighupReloadsTheDefaultsUnlessTheFileIsBad) {
  tree.create_topic("plain");
  Daemon daemon(
      dir, durable + Words{"--server-properties", dir.write("server.properties", "log.retention.hours=1"),
                           "--log-format", "json"});
  ASSERT_EVENTUALLY(daemon.retention("plain") == "3600000");
  dir.write("server.properties", "log.retention.hours=2");
  daemon.signal(SIGHUP);
  ASSERT_EVENTUALLY(daemon.retention("plain") == "7200000");
  dir.write("server.properties", "log.retention.hours=3\nlog.roll.hours=soon");
  daemon.signal(SIGHUP);
  ASSERT_EVENTUALLY(has(daemon.err(), "server.properties:2"));
  EXPECT_EQ(daemon.retention("plain"), "7200000");
  EXPECT_EQ(daemon.stop(), 0);
  for (const std::string& line : lines_of(daemon.err())) EXPECT_TRUE(json::parse(line).contains("level"));
}

TEST_F(Service, AKillAtAnyMomentLeavesAUsableFile) {
  std::atomic<int> written = 1;
  const std::jthread writer([&](const std::stop_token& stop) {
    for (Tree own(ensemble); !stop.stop_requested();)
      own.alter("orders", retention_of(std::to_string(++written)));
  });
  const std::string journal = dir / "state/cache.db-journal";
  int last = 0;
  for (int round = 0; round < 12; ++round) {
    proxy.set(Proxy::Mode::kOpen);
    {
      const Daemon daemon(dir, durable + Words{"--id", "a"});
      ASSERT_EVENTUALLY(daemon.ready() && has(tree.send(zk::get("/topicconf/agents/a")).data, "position"));
      // Half the kills come inside a transaction, which the journal gives away.
      const int until = written + 7 * round;
      ASSERT_EVENTUALLY(round % 2 == 0 ? written > until : !read_file(journal).empty());
    }
    proxy.set(Proxy::Mode::kCut);
    const Daemon offline(dir, durable);
    ASSERT_EQ(offline.get("/v1/topics/orders").status, 200) << offline.err();
    EXPECT_GE(std::stoi(offline.retention()), last);
    last = std::stoi(offline.retention());
  }
  EXPECT_FALSE(std::filesystem::exists(dir / "state/cache.db.corrupt"));
}

TEST_F(Service, ADiskThatTakesNoMoreDegradesToMemoryAndRecovers) {
  std::optional<Daemon> daemon(std::in_place, dir, durable);
  const auto limit_files = [&](rlim_t bytes) {
    const rlimit limit{bytes, RLIM_INFINITY};
    ASSERT_EQ(prlimit(daemon->pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
  };
  ASSERT_EVENTUALLY(daemon->ready());
  limit_files(50'000);
  tree.alter("orders", {{"retention.ms", "2"}, {"bulk", std::string(100'000, 'x')}});
  ASSERT_EVENTUALLY(daemon->get("/v1/status").json()["durable"] == false);
  EXPECT_TRUE(has(daemon->get("/v1/status").body, "in memory only"));
  EXPECT_EQ(cli({"configs", "--alter", "--topic", "orders", "--add-config", "retention.ms=3", "--wait"}).exit,
            3);
  EXPECT_TRUE(daemon->ready());

  limit_files(RLIM_INFINITY);
  ASSERT_EVENTUALLY(daemon->get("/v1/status").json()["durable"] == true);
  proxy.set(Proxy::Mode::kCut);
  daemon.emplace(dir, durable);
  EXPECT_EQ(daemon->retention(), "3");
}

TEST_F(Service, ALogThatNobodyReadsStopsNothing) {
  const std::string socket = dir / "agent.sock";
  // The log goes to the input of this test's end, which is never read.
  const Process daemon({"sh", "-c", R"(exec "$@" 2>&0)", "sh", program("topicconfd"), "--zookeeper", ensemble,
                        "--socket", socket});
  const auto get = [&](const std::string& target) {
    return exchange(Socket::connect(socket), get_request(target));
  };
  ASSERT_EVENTUALLY(get("/readyz").status == 200);
  std::vector<zk::Request> broken;
  while (broken.size() < 6000)
    broken.push_back(zk::create("/config/topics/t" + std::to_string(broken.size()), "{", open_acl()));
  tree.apply_all(broken);
  ASSERT_EVENTUALLY(get("/v1/status").json()["topics"] == 6001);
}

TEST_F(Service, OnASecuredEnsembleItReadsWithoutCredentialsAndJoinsWithThem) {
  for (const char* path : {"/", "/config/topics", "/config/changes"}) secure(path);
  const Daemon anonymous(dir, {"--zookeeper", ensemble, "--id", "anonymous"});
  ASSERT_EVENTUALLY(anonymous.ready() && has(anonymous.get("/v1/status").body, "not on the roster"));

  const Daemon owner(dir, {"--zookeeper", ensemble, "--id", "owner", "--digest-file",
                           dir.write("digest", std::string(kDigest) + "\n")});
  ASSERT_EVENTUALLY(tree.exists("/topicconf/agents/owner"));
  EXPECT_EQ(tree.apply(zk::get_acl("/topicconf/agents/owner")).acl,
            tree.apply(zk::get_acl("/config/topics")).acl);
  tree.alter("orders", retention_of("2"));
  ASSERT_EVENTUALLY(anonymous.retention() == "2");
  EXPECT_FALSE(has(owner.err() + owner.get("/v1/status").body, "secret"));
}

}  // namespace
}  // namespace topicconf::testing
