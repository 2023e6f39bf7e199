// What the contract suite cannot show of the Asio client: a server that misbehaves, and a loop that stands
// still.
#include <sys/socket.h>

#include <set>
#include <thread>

#include "async/wait.h"
#include "support/cluster_test.h"
#include "zk/asio/packets.h"
#include "zk/connect.h"

namespace topicconf::testing {
namespace {

using namespace std::string_literals;

class OwnClient : public ClusterTest {
 protected:
  std::unique_ptr<zk::Client> connect(const std::string& address, std::chrono::milliseconds timeout) {
    return zk::connect(*loop, must(Ensemble::parse(address)), timeout, {.client = ZooKeeperClient::kAsio});
  }
  zk::Reply reply(const async::Future<zk::Reply>& future) { return async::run_to_end(*loop, await(future)); }

  std::unique_ptr<async::Loop> loop = async::make_event_loop();

 private:
  static async::Task<zk::Reply> await(const async::Future<zk::Reply>& future) { co_return co_await future; }
};

TEST_F(OwnClient, PingsWhileTheLoopStandsStillAndEndsItsSessionWhenItCloses) {
  auto client = connect(proxied, 3s);
  ASSERT_TRUE(async::run_to_end(*loop, client->wait_connected(kPatience)));
  ASSERT_TRUE(reply(client->send(zk::create("/mine", "", open_acl(), zk::Mode::kEphemeral))).ok());
  ASSERT_EVENTUALLY(proxy.count(Proxy::kPing) >= 10);  // They take longer than the session's timeout.
  EXPECT_TRUE(tree.exists("/mine"));
  client.reset();
  EXPECT_FALSE(tree.exists("/mine"));
}

TEST_F(OwnClient, FiresTheWatchesThatAServerWillNotSetAgain) {
  const auto client = connect(proxied, 30s);
  std::set<std::string> fired;
  client->observe({.watch = [&](const std::string& path) { fired.insert(path); }});
  ASSERT_TRUE(async::run_to_end(*loop, client->wait_connected(kPatience)));
  for (const zk::Request& request :
       {zk::stat("/config", zk::Watch::kYes), zk::stat("/absent", zk::Watch::kYes),
        zk::list("/brokers", zk::Watch::kYes)})
    ASSERT_TRUE(reply(client->send(request)).answered());
  proxy.refuse(Proxy::kSetWatches);
  proxy.arm({});
  ASSERT_FALSE(reply(client->send(zk::get("/config"))).answered());
  ASSERT_EVENTUALLY(async::run_to_end(*loop, client->wait_connected(kPatience)) &&
                    reply(client->send(zk::sync())).ok());
  EXPECT_EQ(fired, (std::set<std::string>{"/absent", "/brokers", "/config"}));
}

TEST_F(OwnClient, DropsAServerWhoseReplyIsPastTheLimitOrMalformed) {
  const Socket listener = Socket::bind();
  listener.listen();
  const std::string greeting = "\0\0\0\x24"s + "\0\0\0\0"s + "\0\0\xEA\x60"s + std::string(8, '\1') +
                               "\0\0\0\x10"s + std::string(16, 'p');
  const Lines answers = {"HTTP/1.1 400 Bad Request\r\n", greeting + "\x04\0\0\x01"s,
                         greeting + "\0\0\0\x10"s + std::string(16, '\7'), greeting + "\0\0\0\0"s};
  std::atomic<bool> done = false;
  const std::jthread impostor([&] {
    for (std::size_t next = 0; next < answers.size();) {
      const Socket connection(accept(listener.fd(), nullptr, nullptr));
      if (!connection.receive(kPatience).starts_with('\0'))
        continue;  // The client asks what kind of port this is.
      connection.send(answers[next++]);
      std::ignore = connection.receive_all();
    }
    done = true;
  });
  const auto client = connect("127.0.0.1:" + std::to_string(listener.port()), 1h);
  ASSERT_EVENTUALLY(async::run_to_end(*loop, client->wait_connected(10ms)) || done);
  EXPECT_FALSE(client->connected());
}

TEST(Packets, ACountThatThePacketCannotHoldIsMalformed) {
  for (const zk::Op op : {zk::Op::kGet, zk::Op::kList, zk::Op::kGetAcl, zk::Op::kCreate, zk::Op::kMulti})
    EXPECT_FALSE(zk::packets::decode_reply(op, {.body = "\x7F\xFF\xFF\xFF"}));
}

}  // namespace
}  // namespace topicconf::testing
