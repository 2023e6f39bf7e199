// What the daemon offers programs in any language: a stream, files, a hook, and guarded TCP.
#include <csignal>

#include <topicconf/properties.h>

#include "support/cluster_test.h"
#include "support/daemon.h"

namespace topicconf::testing {
namespace {

using nlohmann::json;

class EventStream {
 public:
  explicit EventStream(const Daemon& daemon, const std::string& headers = "")
      : socket_(Socket::connect(daemon.socket())) {
    socket_.send(get_request("/v1/watch", headers));
  }
  /// All that has arrived so far.
  const std::string& text() { return text_ += socket_.receive(10ms); }
  [[nodiscard]] std::string last_id() const {
    const std::size_t start = text_.rfind("id: ") + 4;
    return text_.substr(start, text_.find('\n', start) - start);
  }

 private:
  Socket socket_;
  std::string text_;
};

class Neighbours : public ClusterTest {
 protected:
  Neighbours() { tree.create_topic("orders", retention_of("1")); }

  std::unique_ptr<Daemon> start(const Words& more = {}) {
    auto daemon = std::make_unique<Daemon>(dir, Words{"--zookeeper", ensemble} + more);
    EXPECT_TRUE(eventually([&] { return daemon->ready(); })) << daemon->err();
    return daemon;
  }
  void alter(const Daemon& daemon, const std::string& value) {
    tree.alter("orders", retention_of(value));
    ASSERT_EVENTUALLY(daemon.retention() == value);
  }
  std::string script(const std::string& body) {
    std::string path = dir.write("on change; $x", "#!/bin/sh\ncd " + dir.path() + "\n" + body + "\n");
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return path;
  }
  Settings exported(const std::string& topic) {
    const Result<std::vector<Property>> properties = read_properties(dir / ("out/" + topic + ".properties"));
    return properties ? to_settings(*properties) : Settings();
  }
};

TEST_F(Neighbours, TheStreamResumesOrSaysThatItCannot) {
  const auto daemon = start();
  EventStream first(*daemon);
  ASSERT_EVENTUALLY(has(first.text(), "event: ready"));
  alter(*daemon, "2");
  ASSERT_EVENTUALLY(has(first.text(), R"(event: changed)"
                                      "\n"
                                      R"(data: {"event":"changed","topic":"orders")"));
  alter(*daemon, "3");

  EventStream resumed(*daemon, "Last-Event-ID: " + first.last_id() + "\r\n");
  ASSERT_EVENTUALLY(has(resumed.text(), R"("old":"2","new":"3")"));
  EXPECT_FALSE(has(resumed.text(), R"("new":"2")"));
  EventStream foreign(*daemon, "Last-Event-ID: 00000000-1\r\n");
  ASSERT_EVENTUALLY(has(foreign.text(), "event: reset"));
}

TEST_F(Neighbours, AClientThatDoesNotReadIsResetRatherThanBuffered) {
  const auto daemon = start({"--http-timeout", "5m"});
  EventStream slow(*daemon);
  ASSERT_EVENTUALLY(has(slow.text(), "event: ready"));
  for (int i = 0; i < 16; ++i) {
    tree.alter("orders", {{"retention.ms", std::to_string(i)}, {"bulk", std::string(500'000, 'x')}});
    ASSERT_EVENTUALLY(has(daemon->err(), "→ " + std::to_string(i) + " "));
  }
  ASSERT_EVENTUALLY(has(slow.text(), "event: reset"));
  EXPECT_LT(slow.text().size(), 4'000'000U);
}

TEST_F(Neighbours, WatchFollowsAnAgentThroughItsRestart) {
  const std::string socket = dir / "fixed.sock";
  const Words command = {program("topicconfd"), "--zookeeper", ensemble, "--socket", socket};
  std::optional<Process> daemon(command);
  ASSERT_EVENTUALLY(exchange(Socket::connect(socket), get_request("/readyz")).status == 200);
  Process watch({program("topicconf"), "watch", "--agent", socket});
  ASSERT_EVENTUALLY(has(watch.out(), "ready: following 1 topics"));
  tree.alter("orders", retention_of("2"));
  ASSERT_EVENTUALLY(has(watch.out(), "orders changed: retention.ms 1 → 2"));
  daemon.emplace(command);  // The killed one leaves its socket behind.
  ASSERT_EVENTUALLY(has(watch.out(), "reset: "));
  watch.signal(SIGTERM);
  EXPECT_EQ(watch.wait(), 0);
}

TEST_F(Neighbours, TheExportDirectoryMirrorsTheTrustedTopics) {
  const std::string longest(249, 'n');
  for (const std::string& name : Lines{"gone", "brief", longest})
    tree.create_topic(name, {{"note", R"(a\nb=c)"}});
  tree.create_topic("untrusted", retention_of("x"));
  const auto files = [&] { return std::distance(std::filesystem::directory_iterator(dir / "out"), {}); };
  auto daemon = start({"--export-dir", dir / "out"});
  ASSERT_EVENTUALLY(files() == 4 && exported("gone")["note"] == "a\nb=c" && exported("orders").size() == 36);
  EXPECT_EQ(daemon->stop(), 0);

  dir.write("out/foreign.properties", "mine=1");
  tree.delete_topic("gone");
  daemon = start({"--export-dir", dir / "out"});
  std::ifstream held(dir / "out/orders.properties");
  tree.alter("orders", retention_of("2"));
  tree.delete_topic("brief");
  ASSERT_EVENTUALLY(exported("orders")["retention.ms"] == "2" && files() == 3);
  EXPECT_EQ(exported("foreign")["mine"], "1");
  EXPECT_TRUE(has(std::string(std::istreambuf_iterator<char>(held), {}),
                  "\nretention.ms=1\n"));  // Replaced, not rewritten.
}

TEST_F(Neighbours, TheHookGetsMergedChangesOnItsInputAfterTheExport) {
  const auto daemon =
      start({"--export-dir", dir / "out", "--on-change-debounce", "10ms", "--on-change", script(R"(
      grep ^retention.ms= out/orders.properties >> log; cat >> log; ls -l /proc/$$/fd | grep -c socket: >> sockets
      until [ -e release ] || [ ! -e log ]; do sleep 0.02; done)")});
  alter(*daemon, "2");
  ASSERT_EVENTUALLY(!read_file(dir / "sockets").empty());
  for (const char* value : {"3", "4"}) alter(*daemon, value);
  ASSERT_EVENTUALLY(has(daemon->err(), "→ 4"));
  tree.create_topic("zz-marker");
  ASSERT_EVENTUALLY(has(daemon->err(), "zz-marker created"));
  dir.write("release", "");

  ASSERT_EVENTUALLY(lines_of(read_file(dir / "log")).size() == 5);
  const Lines log_lines = lines_of(read_file(dir / "log"));
  EXPECT_EQ(log_lines[0], "retention.ms=2");
  EXPECT_EQ(log_lines[2], "retention.ms=4");
  EXPECT_EQ(json::parse(log_lines[3])["changes"],
            json::parse(R"([{"key":"retention.ms","old":"2","new":"4"}])"));
  EXPECT_EQ(lines_of(read_file(dir / "sockets")).at(0), "0");
  EXPECT_EQ(daemon->stop(), 0);  // A kill would orphan the hook.
}

TEST_F(Neighbours, AHookThatHangsIsKilledAndFollowingGoesOn) {
  const auto daemon = start({"--on-change", script("sleep 600"), "--on-change-timeout", "100ms"});
  alter(*daemon, "2");
  ASSERT_EVENTUALLY(has(daemon->err(), "was killed after 100ms"));
  alter(*daemon, "3");
  EXPECT_EQ(daemon->stop(), 0);
  EXPECT_TRUE(
      has(run({program("topicconfd"), "--zookeeper", ensemble, "--on-change", "echo hi"}).err, "no shell"));
}

TEST_F(Neighbours, TcpChecksTheHostOrTheToken) {
  const auto status = [](const Daemon& daemon, const std::string& target, const std::string& headers) {
    return exchange(Socket::connect(daemon.port()), get_request(target, headers)).status;
  };
  const auto open = start({"--listen", "127.0.0.1:0", "--id", ""});
  EXPECT_EQ(status(*open, "/v1/status", "Host: [::1]:80\r\n"), 200);
  for (const char* header : {"", "Host: evil.example\r\n", "Host: 127.0.0.1.evil.example\r\n"})
    EXPECT_EQ(status(*open, "/v1/status", header), 403);
  EXPECT_TRUE(has(run({program("topicconfd"), "--zookeeper", ensemble, "--listen", "0.0.0.0:0"}).err,
                  "--token-file"));

  const std::string token = dir.write("token", "s3cret\r\n");
  const auto guarded = start({"--listen", "127.0.0.1:0", "--token-file", token});
  for (const char* header : {"", "Authorization: Bearer \r\n", "Authorization: Bearer s3cre\r\n",
                             "Authorization: Bearer s3crets3cret\r\n"}) {
    EXPECT_EQ(status(*guarded, "/metrics", header), 401) << header;
  }
  EXPECT_EQ(status(*guarded, "/healthz", ""), 200);
  const Words get = {"get", "orders", "retention.ms", "--agent",
                     "http://127.0.0.1:" + std::to_string(guarded->port())};
  EXPECT_TRUE(has(cli(get).err, "--token-file"));
  EXPECT_EQ(cli(get + Words{"--token-file", token}).out, "1\n");
  EXPECT_FALSE(has(guarded->err(), "s3cret"));
}

TEST_F(Neighbours, TheOpenApiDescriptionMatchesWhatIsServed) {
  const auto daemon = start();
  alter(*daemon, "2");
  const json api = daemon->get("/v1/openapi.json").json();
  for (const auto& [path, route] : api["paths"].items()) {
    if (path == "/v1/watch") continue;  // It never ends, and has tests of its own.
    const std::string named = "/v1/topics/{name}";
    const std::string query = path.ends_with("/forecast") ? "?topic=orders&retention_ms=1" : "";
    const HttpReply reply =
        daemon->get(path.starts_with(named) ? "/v1/topics/orders" + path.substr(named.size()) : path + query);
    EXPECT_EQ(reply.status, 200) << path;
    EXPECT_TRUE(has(reply.head, "Content-Type: " + route["get"]["responses"]["200"]["content"].begin().key()))
        << path;
  }
  for (const auto& [schema, sample] :
       std::map<std::string, json>{{"Status", daemon->get("/v1/status").json()},
                                   {"Topic", daemon->get("/v1/topics/orders").json()},
                                   {"HistoryEntry", daemon->get("/v1/history").json()["history"][0]}}) {
    const json& described = api["components"]["schemas"][schema];
    for (const auto& member : sample.items())
      EXPECT_TRUE(described["properties"].contains(member.key())) << member.key();
    for (const json& name : described["required"]) EXPECT_TRUE(sample.contains(name)) << name;
  }
}

TEST_F(Neighbours, ACleanStopStillRunsTheHookForWhatIsPending) {
  const auto daemon = start({"--on-change", script("cat > log"), "--on-change-debounce", "1h"});
  alter(*daemon, "2");
  ASSERT_EVENTUALLY(has(daemon->err(), "orders changed"));
  EXPECT_EQ(daemon->stop(), 0);
  EXPECT_TRUE(has(read_file(dir / "log"), R"("new":"2")"));
}

}  // namespace
}  // namespace topicconf::testing
