// The C API's agents, snapshots and subscriptions.
#include <malloc.h>

#include <array>
#include <iostream>

#include "embedding/c_agent.h"

namespace topicconf::testing {
namespace {

std::int64_t retention_in(const topicconf_snapshot* snapshot) {
  std::int64_t value = 0;
  EXPECT_EQ(topicconf_get_int64(snapshot, "retention.ms", &value, nullptr), TOPICCONF_OK);
  return value;
}

void record_change(void* recorder, topicconf_change change, const topicconf_snapshot* before,
                   const topicconf_snapshot* after) {
  const std::array kinds = {"initial", "created", "changed", "deleted", "invalid"};
  static_cast<Recorder*>(recorder)->add(std::string(kinds.at(change)) + " " + topicconf_snapshot_name(after) +
                                        " " + std::to_string(retention_in(before)) + " " +
                                        std::to_string(retention_in(after)));
}

std::int64_t entries_in(const char* directory) {
  return std::distance(std::filesystem::directory_iterator(directory), {});
}

class CReading : public CAgentTest {
 protected:
  Owned<topicconf_topic> topic(const char* name = "orders") {
    topicconf_topic* opened = nullptr;
    EXPECT_EQ(topicconf_topic_open(agent.get(), name, &opened, &error), TOPICCONF_OK);
    return {opened, topicconf_topic_close};
  }
  Owned<topicconf_subscription> subscribe(const char* name, void* context,
                                          topicconf_change_callback callback = record_change) {
    topicconf_subscription* made = nullptr;
    EXPECT_EQ(topicconf_subscribe(agent.get(), name, callback, context, &made, &error), TOPICCONF_OK);
    return {made, topicconf_unsubscribe};
  }
};

TEST_F(CReading, ReadsEachTypeThroughTheBrokersLayers) {
  tree.create_topic("orders", {{"preallocate", "true"}, {"min.cleanable.dirty.ratio", "0.25"}});
  tree.put("/config/brokers/3", config_json({{"log.segment.bytes", "4096"}}));
  // Kafka ignores a topic key among its properties, and so must we.
  open({{"broker.id", " 3"}, {"log.retention.hours", "2"}, {"retention.ms", "5"}, {"ssl.key.password", "x"}});
  const auto orders = topic();
  const topicconf_snapshot* now = topicconf_topic_current(orders.get());
  EXPECT_STREQ(topicconf_snapshot_name(now), "orders");
  EXPECT_TRUE(topicconf_snapshot_trusted(now));
  EXPECT_EQ(retention_in(now), 7'200'000);

  std::int64_t bytes = 0;
  bool preallocate = false;
  double ratio = 0;
  topicconf_get_int64(now, "segment.bytes", &bytes, &error);
  topicconf_get_bool(now, "preallocate", &preallocate, &error);
  topicconf_get_double(now, "min.cleanable.dirty.ratio", &ratio, &error);
  EXPECT_EQ(std::tuple(bytes, preallocate, ratio), std::tuple(4096, true, 0.25));

  std::size_t count = 0;
  for (std::array<char, 64> text{}; const char* key = topicconf_key_at(count, nullptr); ++count)
    EXPECT_EQ(topicconf_get_string(now, key, text.data(), text.size(), nullptr, &error), TOPICCONF_OK) << key;
  EXPECT_EQ(count, keys::kCount);
}

TEST_F(CReading, TopicsFollowChangesAndOutliveTheirAgent) {
  open();
  const auto orders = topic();
  EXPECT_FALSE(topicconf_snapshot_exists(topicconf_topic_current(orders.get())));
  tree.create_topic("orders", retention_of("-1"));
  ASSERT_EQ(topicconf_refresh(agent.get(), "orders", 60'000, &error), TOPICCONF_OK);
  topicconf_snapshot* copy = nullptr;
  ASSERT_EQ(topicconf_snapshot_copy(topicconf_topic_current(orders.get()), &copy, &error), TOPICCONF_OK);
  const Owned<topicconf_snapshot> kept(copy, topicconf_snapshot_free);

  tree.alter("orders", retention_of("2"));
  ASSERT_EVENTUALLY(retention_in(topicconf_topic_current(orders.get())) == 2);
  agent.reset();
  EXPECT_EQ(retention_in(kept.get()), -1);
  EXPECT_EQ(retention_in(topicconf_topic_current(orders.get())), 2);
  EXPECT_FALSE(topicconf_snapshot_trusted(topicconf_topic_current(orders.get())));
}

TEST_F(CReading, SubscribersHearTheCurrentStateThenEachChange) {
  tree.create_topic("orders", retention_of("1"));
  open({{"log.retention.ms", "9"}});
  Recorder one;
  Recorder all;
  const auto to_one = subscribe("orders", &one);
  const auto to_all = subscribe(nullptr, &all);
  const auto heard = [&](std::size_t count) {
    return eventually([&] { return one.lines().size() == count; });
  };
  ASSERT_TRUE(heard(1));
  tree.alter("orders", retention_of("2"));
  ASSERT_TRUE(heard(2));
  tree.alter("orders", retention_of("x"));
  ASSERT_TRUE(heard(3));
  tree.create_topic("other");
  ASSERT_EVENTUALLY(all.count("created other 9 9") == 1);
  tree.delete_topic("orders");
  ASSERT_TRUE(heard(4));
  EXPECT_EQ(one.lines(),
            (Lines{"initial orders 9 1", "changed orders 1 2", "invalid orders 2 2", "deleted orders 2 9"}));
}

TEST_F(CReading, AnExceptionFromACallbackStaysInside) {
  open();
  const auto subscription = subscribe(
      "orders", nullptr, [](void*, topicconf_change, const topicconf_snapshot*, const topicconf_snapshot*) {
        throw std::runtime_error("from the host");
      });
  ASSERT_EVENTUALLY(log.count("from the host") == 1);
}

TEST_F(CReading, AnOutageDoesNotFailOpening) {
  tree.create_topic("orders", retention_of("1"));
  proxy.set(Proxy::Mode::kCut);
  open({{"topicconf.ready.timeout.ms", "1"}});
  EXPECT_TRUE(has(log.lines(), "starting without ZooKeeper"));
  EXPECT_TRUE(
      failed(topicconf_wait_until_in_sync(agent.get(), 0, &error), TOPICCONF_UNAVAILABLE, "ZooKeeper"));
  EXPECT_EQ(topicconf_refresh(agent.get(), "orders", 1, &error), TOPICCONF_UNAVAILABLE);
  proxy.set(Proxy::Mode::kOpen);
  ASSERT_EQ(topicconf_wait_until_in_sync(agent.get(), 60'000, &error), TOPICCONF_OK);
  EXPECT_EQ(retention_in(topicconf_topic_current(topic().get())), 1);
}

TEST_F(CReading, OurOwnSettingsTakeEffect) {
  tree.create_topic("orders", retention_of("1"));
  tree.apply(zk::set_acl("/config/topics/orders", {owner_grant()}));
  const std::string digest = dir.write("digest", kDigest + std::string("\r\n"));
  const std::string state_dir = dir / "state";
  open({{"topicconf.digest.file", digest.c_str()},
        {"topicconf.state.dir", state_dir.c_str()},
        {"topicconf.id", "from-c"}});
  EXPECT_EQ(retention_in(topicconf_topic_current(topic().get())), 1);
  ASSERT_EVENTUALLY(has(tree.dump(), "from-c"));

  agent.reset();
  proxy.set(Proxy::Mode::kCut);
  open({{"topicconf.state.dir", state_dir.c_str()}, {"topicconf.ready.timeout.ms", "0"}});
  EXPECT_EQ(retention_in(topicconf_topic_current(topic().get())), 1);
}

TEST_F(CReading, BadSettingsAreNamed) {
  const std::string bare = dir.write("bare", "hunter2");
  for (const topicconf_property& bad : CProperties{{"zookeeper.connect", nullptr},
                                                   {"zookeeper.connect", "127.0.0.1:x"},
                                                   {"broker.id", "one"},
                                                   {"log.retention.hours", "soon"},
                                                   {"topicconf.ready.timeout.ms", "-1"},
                                                   {"topicconf.digest.file", bare.c_str()},
                                                   {"topicconf.digest", "owner:hunter2"}}) {
    EXPECT_TRUE(failed(try_open({bad}), TOPICCONF_INVALID_ARGUMENT, bad.key));
    EXPECT_FALSE(has(error.message, "hunter2"));
    EXPECT_EQ(agent, nullptr);
  }
}

TEST_F(CReading, ALongMessageIsCutBetweenCharacters) {
  for (std::string key : {"topicconf.", "topicconf.x"}) {
    while (key.size() < 2 * sizeof error.message) key += "é";
    ASSERT_EQ(try_open({{key.c_str(), ""}}), TOPICCONF_INVALID_ARGUMENT);
    EXPECT_TRUE(std::string_view(error.message).ends_with("é"));
    EXPECT_GE(std::string_view(error.message).size(), sizeof error.message - 2);
  }
}

TEST_F(CReading, UnknownKeysWrongTypesAndShortBuffersAreErrors) {
  open();
  const auto orders = topic();
  const topicconf_snapshot* now = topicconf_topic_current(orders.get());
  std::int64_t number = 42;
  bool flag = false;
  double real = 0;
  EXPECT_TRUE(
      failed(topicconf_get_int64(now, "retention.sm", &number, &error), TOPICCONF_NOT_FOUND, "retention.ms"));
  EXPECT_TRUE(failed(topicconf_get_int64(now, "cleanup.policy", &number, &error), TOPICCONF_WRONG_TYPE,
                     "get_string"));
  EXPECT_TRUE(
      failed(topicconf_get_bool(now, "segment.ms", &flag, &error), TOPICCONF_WRONG_TYPE, "get_int64"));
  EXPECT_TRUE(
      failed(topicconf_get_double(now, "preallocate", &real, &error), TOPICCONF_WRONG_TYPE, "get_bool"));
  EXPECT_EQ(number, 42);

  std::size_t length = 0;
  EXPECT_EQ(topicconf_get_string(now, "cleanup.policy", nullptr, 0, &length, nullptr),
            TOPICCONF_SHORT_BUFFER);
  EXPECT_EQ(length, 6U);
  std::string text = "########";
  EXPECT_TRUE(failed(topicconf_get_string(now, "cleanup.policy", text.data(), 6, nullptr, &error),
                     TOPICCONF_SHORT_BUFFER, "7 bytes"));
  EXPECT_EQ(text, std::string("\0#######", 8));
  EXPECT_EQ(topicconf_get_string(now, "cleanup.policy", text.data(), 7, nullptr, &error), TOPICCONF_OK);
  EXPECT_EQ(text, std::string("delete\0#", 8));

  topicconf_topic* illegal = orders.get();
  EXPECT_TRUE(
      failed(topicconf_topic_open(agent.get(), "a/b", &illegal, &error), TOPICCONF_INVALID_ARGUMENT, "a/b"));
  EXPECT_EQ(illegal, nullptr);
}

TEST_F(CReading, NullPointersAreErrors) {
  open();
  const auto orders = topic();
  const topicconf_snapshot* now = topicconf_topic_current(orders.get());
  topicconf_agent* live = agent.get();
  topicconf_agent* no_agent = nullptr;
  topicconf_topic* no_topic = nullptr;
  topicconf_snapshot* no_snapshot = nullptr;
  topicconf_subscription* no_subscription = nullptr;
  const topicconf_property keyless{nullptr, "1"};
  std::int64_t number = 0;
  for (topicconf_error* reason : {&error, static_cast<topicconf_error*>(nullptr)}) {
    const std::vector codes = {
        topicconf_open(nullptr, 1, nullptr, nullptr, &no_agent, reason),
        topicconf_open(&keyless, 1, nullptr, nullptr, &no_agent, reason),
        topicconf_open(nullptr, 0, nullptr, nullptr, nullptr, reason),
        topicconf_wait_until_in_sync(nullptr, 0, reason),
        topicconf_refresh(nullptr, "orders", 0, reason),
        topicconf_refresh(live, nullptr, 0, reason),
        topicconf_topic_open(nullptr, "orders", &no_topic, reason),
        topicconf_topic_open(live, nullptr, &no_topic, reason),
        topicconf_topic_open(live, "orders", nullptr, reason),
        topicconf_snapshot_copy(nullptr, &no_snapshot, reason),
        topicconf_snapshot_copy(now, nullptr, reason),
        topicconf_get_int64(nullptr, "segment.ms", &number, reason),
        topicconf_get_int64(now, nullptr, &number, reason),
        topicconf_get_int64(now, "segment.ms", nullptr, reason),
        topicconf_get_bool(now, "preallocate", nullptr, reason),
        topicconf_get_double(now, "min.cleanable.dirty.ratio", nullptr, reason),
        topicconf_get_string(now, "segment.ms", nullptr, 1, nullptr, reason),
        topicconf_subscribe(nullptr, "orders", record_change, nullptr, &no_subscription, reason),
        topicconf_subscribe(live, "orders", nullptr, nullptr, &no_subscription, reason),
        topicconf_subscribe(live, "orders", record_change, nullptr, nullptr, reason),
        topicconf_check_create(nullptr, "orders", 1, nullptr, 0, reason),
        topicconf_check_create(live, nullptr, 1, nullptr, 0, reason),
        topicconf_check_create(live, "orders", 1, nullptr, 1, reason),
        topicconf_check_alter(nullptr, TOPICCONF_RESOURCE_TOPIC, "orders", nullptr, 0, reason),
        topicconf_check_alter(live, TOPICCONF_RESOURCE_TOPIC, nullptr, nullptr, 0, reason),
        topicconf_check_alter(live, TOPICCONF_RESOURCE_TOPIC, "orders", &keyless, 1, reason),
    };
    EXPECT_EQ(codes, std::vector(codes.size(), TOPICCONF_INVALID_ARGUMENT));
  }
  EXPECT_EQ(topicconf_topic_current(nullptr), nullptr);
  EXPECT_EQ(topicconf_snapshot_name(nullptr), nullptr);
  EXPECT_FALSE(topicconf_snapshot_exists(nullptr) || topicconf_snapshot_trusted(nullptr));
  topicconf_close(nullptr);
  topicconf_topic_close(nullptr);
  topicconf_snapshot_free(nullptr);
  topicconf_unsubscribe(nullptr);
}

// Under a sanitizer the heap is not malloc's, and LeakSanitizer takes over that part.
TEST_F(CReading, AThousandOpensAndClosesLeakNothing) {
  tree.create_topic("orders", retention_of("1"));
  const auto cycle = [&](int times) {
    for (int i = 0; i < times; ++i) {
      const topicconf_property connect{"zookeeper.connect", ensemble.c_str()};
      topicconf_agent* opened = nullptr;
      ASSERT_EQ(topicconf_open(&connect, 1, nullptr, nullptr, &opened, &error), TOPICCONF_OK);
      agent.reset(opened);
      Recorder changes;
      const auto subscription = subscribe("orders", &changes);
      ASSERT_EQ(retention_in(topicconf_topic_current(topic().get())), 1);
      ASSERT_EQ(topicconf_check_create(opened, "new", 1, nullptr, 0, &error), TOPICCONF_OK);
      agent.reset();
    }
  };
  const auto heap = [] { return static_cast<std::int64_t>(mallinfo2().uordblks); };
  cycle(50);  // What is allocated once, and malloc's own caches.
  const std::int64_t threads = entries_in("/proc/self/task");
  const std::int64_t descriptors = entries_in("/proc/self/fd");
  const std::int64_t sessions = server.metric("zk_global_sessions");
  const std::int64_t bytes = heap();

  cycle(1000);
  const std::int64_t growth = heap() - bytes;
  std::cout << "The heap grew by " << growth << " bytes.\n";
  EXPECT_LT(growth, 32 * 1000) << "that is malloc's smallest block for each cycle";
  ASSERT_EVENTUALLY(entries_in("/proc/self/task") <= threads && entries_in("/proc/self/fd") <= descriptors);
  ASSERT_EVENTUALLY(server.metric("zk_global_sessions") <= sessions);
}

}  // namespace
}  // namespace topicconf::testing
