// The six ways in which the ZooKeeper C client crashes or hangs a naive caller.
#include <malloc.h>

#include <atomic>
#include <future>

#include "async/wait.h"
#include "support/cluster_test.h"
#include "zk/connect.h"
#include "zk/dialer.h"
#include "zk/handle.h"

namespace topicconf::testing {
namespace {

using zk::Status;

class Traps : public ClusterTest {
 protected:
  std::unique_ptr<zk::Client> connect(const std::string& address,
                                      std::chrono::milliseconds session_timeout = 10s) {
    std::unique_ptr<zk::Client> client =
        zk::connect(*loop, must(Ensemble::parse(address)), session_timeout, {});
    EXPECT_TRUE(connected(*client));
    return client;
  }
  bool connected(zk::Client& client) { return async::run_to_end(*loop, client.wait_connected(kPatience)); }
  zk::Reply reply(const async::Future<zk::Reply>& future) { return async::run_to_end(*loop, await(future)); }

  std::unique_ptr<async::Loop> loop = async::make_event_loop();

 private:
  static async::Task<zk::Reply> await(const async::Future<zk::Reply>& future) { co_return co_await future; }
};

TEST_F(Traps, AMultiWithABadPathNeverReachesTheCClient) {
  const auto client = connect(ensemble);
  for (const char* path : {"/config/", "/config/..", "/a//b", "/a\x01"}) {
    EXPECT_EQ(reply(client->send(zk::multi({zk::check("/config", 0), zk::remove(path)}))).status,
              Status::kRejected)
        << path;
  }
  EXPECT_EQ(reply(client->send(zk::set("/config", std::string(1'048'576, 'x')))).status, Status::kRejected);
  EXPECT_TRUE(reply(client->send(zk::get("/config"))).ok());
}

TEST_F(Traps, AMultiOnAnExpiredHandleIsNotSent) {
  struct Listener final : zk::SessionListener {
    void on_connected(std::chrono::milliseconds /*timeout*/, zk::Abilities /*abilities*/) override {
      connected = true;
    }
    void on_disconnected() override {}
    void on_ended(std::string /*reason*/) override { ended = true; }
    void on_reply(std::uint64_t /*id*/, zk::Reply reply) override { status = reply.status; }
    void on_watch(std::string /*path*/) override {}
    void on_subtree(std::string /*path*/, zk::Happening /*what*/) override {}
    std::atomic<bool> connected = false;
    std::atomic<bool> ended = false;
    std::atomic<Status> status = Status::kOk;
  } listener;
  const auto handle = must(zk::open_c_handle(must(zk::resolve({must(Endpoint::parse(proxy.address()))})), 10s,
                                             {}, [&](const auto& message) { message(listener); }));
  ASSERT_EVENTUALLY(listener.connected);
  proxy.cut_and_expire();
  proxy.set(Proxy::Mode::kOpen);
  ASSERT_EVENTUALLY(listener.ended);
  handle->send(1, zk::multi({zk::check("/a", 0), zk::check("/b", 0), zk::remove("/c")}));
  EXPECT_EQ(listener.status, Status::kNotSent);
}

TEST_F(Traps, ClosingASessionAnswersEveryPendingRequest) {
  for (int round = 0; round < 50; ++round) {
    const auto client = connect(ensemble);
    std::vector<async::Future<zk::Reply>> pending;
    while (pending.size() < 50) pending.push_back(client->send(zk::get("/config")));
    client->restart("a test");
    for (const auto& request : pending) ASSERT_EQ(reply(request).status, Status::kLost);
  }
}

TEST_F(Traps, ClosingWithRequestsInFlightLeaksNothing) {
  const auto churn = [this] {
    for (int round = 0; round < 40; ++round) {
      const auto client = connect(ensemble);
      for (int i = 0; i < 100; ++i) std::ignore = client->send(zk::get("/config"));
    }
    return mallinfo2().uordblks;
  };
  const std::size_t warm = churn();
  EXPECT_LT(churn(), warm + 300'000);  // Each request that is dropped costs over 300 bytes.
}

TEST_F(Traps, OneDeadAddressOfTwoDoesNotPreventReconnecting) {
  const Socket dead = Socket::bind();
  const auto client = connect("127.0.0.1:" + std::to_string(dead.port()) + "," + proxied);
  std::vector<zk::Link> links;
  client->observe({.link = [&](zk::Link link) { links.push_back(link); }});
  for (int round = 0; round < 4; ++round) {
    proxy.arm({.opcode = Proxy::kGetData, .bytes = 0});
    EXPECT_EQ(reply(client->send(zk::get("/config"))).status, Status::kLost);
    ASSERT_TRUE(connected(*client));
    while (links.size() < 2) loop->run_one();
    EXPECT_EQ(std::exchange(links, {}).back(), zk::Link::kResumed);
  }
}

TEST_F(Traps, NamesAreLookedUpOnceForEachSessionAndAFailureIsRetried) {
  const auto lookups = std::make_shared<std::atomic<int>>(0);
  const auto resolver = [lookups, address = server.address()](
                            const std::vector<Endpoint>& /*servers*/) -> Result<std::vector<zk::Address>> {
    if (++*lookups == 1) return Error(ErrorCode::kUnavailable, "cannot resolve zk.test");
    return zk::resolve({must(Endpoint::parse(address))});
  };
  zk::Client client(*loop, zk::make_dialer(*loop, {.session_timeout = 10s, .resolver = resolver}),
                    {.servers = {{"zk.test", 1}}}, 10s);
  while (!has(client.unreachable().message(), "cannot resolve zk.test")) loop->run_one();
  ASSERT_TRUE(connected(client));
  for (int i = 0; i < 100; ++i) ASSERT_TRUE(reply(client.send(zk::get("/"))).ok());
  EXPECT_EQ(*lookups, 2);
}

TEST_F(Traps, AStuckLookupHoldsNobodyUp) {
  std::promise<void> release;
  const auto stuck = [gate = release.get_future().share()](
                         const std::vector<Endpoint>& /*servers*/) -> Result<std::vector<zk::Address>> {
    gate.wait();
    return Error(ErrorCode::kUnavailable, "too late");
  };
  {
    zk::Client client(*loop, zk::make_dialer(*loop, {.session_timeout = 10s, .resolver = stuck}), {}, 10s);
    EXPECT_FALSE(async::run_to_end(*loop, client.wait_connected(50ms)));
  }
  release.set_value();
}

TEST_F(Traps, ASessionThatHearsNothingIsGivenUp) {
  const auto client = connect(proxied, 1s);
  std::vector<zk::Link> links;
  client->observe({.link = [&](zk::Link link) { links.push_back(link); }});
  proxy.set(Proxy::Mode::kSilent);
  EXPECT_EQ(reply(client->send(zk::get("/config"))).status, Status::kLost);
  EXPECT_FALSE(async::run_to_end(*loop, client->wait_connected(1500ms)));
  proxy.set(Proxy::Mode::kOpen);
  ASSERT_TRUE(connected(*client));
  EXPECT_EQ(links, (std::vector{zk::Link::kDown, zk::Link::kNewSession}));
}

TEST_F(Traps, WatchesStayFewHoweverManyTopicsAndChanges) {
  std::vector<zk::Request> topics;
  std::vector<zk::Request> entries;
  for (int i = 0; i < 25'000; ++i) {
    const std::string name = "a-topic-of-thirty-letters" + std::to_string(i);
    topics.push_back(zk::create("/config/topics/" + name, config_json({}), open_acl()));
    if (i < 3000)
      entries.push_back(
          zk::create("/config/changes/config_change_", name, open_acl(), zk::Mode::kSequential));
  }
  tree.apply_all(topics);
  // Under a sanitizer, on a busy machine, so many take longer than the default.
  const Agent agent = open_agent({.ready_timeout = std::chrono::minutes(3), .collect = false});
  tree.apply_all(entries);
  drain(agent);
  ASSERT_EVENTUALLY(server.metric("zk_watch_count") == (log.count("watching every config") == 0 ? 13 : 15));

  proxy.arm({.bytes = 0});
  ASSERT_EVENTUALLY(log.count("in the same session") == 1 && agent.in_sync());
}

}  // namespace
}  // namespace topicconf::testing
