// What a broker needs of the C API beyond reading values: lists, sources, problems, keys, reloads and duties.
#include <fmt/format.h>

#include "embedding/c_agent.h"

namespace topicconf::testing {
namespace {

constexpr const char* kScrubKey =
    R"({"version":1,"keys":[{"name":"acme.scrub","type":"int","default":"1","min":"0","max":"100"}]})";

class CWholeJob : public CAgentTest {
 protected:
  const topicconf_snapshot* current(const char* name = "orders") {
    topicconf_topic* opened = nullptr;
    topicconf_topic_open(agent.get(), name, &opened, &error);
    topic.reset(opened);
    return topicconf_topic_current(opened);
  }
  std::int64_t number(const char* key) {
    std::int64_t value = -99;
    topicconf_get_int64(current(), key, &value, &error);
    return value;
  }
  topicconf_source source(const char* key, const char* name = "orders") {
    topicconf_source found = TOPICCONF_SOURCE_UNKNOWN;
    if (topicconf_get_source(current(name), key, &found, &error) != TOPICCONF_OK)
      throw std::runtime_error(error.message);
    return found;
  }
  std::string problems(const char* name) {
    std::size_t length = 0;
    EXPECT_EQ(topicconf_snapshot_problems(current(name), nullptr, 0, &length, &error),
              TOPICCONF_SHORT_BUFFER);
    std::string text(length, '?');
    EXPECT_EQ(topicconf_snapshot_problems(current(name), text.data(), length + 1, nullptr, &error),
              TOPICCONF_OK);
    return text;
  }
  topicconf_code reload(CProperties properties) {
    properties.insert(properties.begin(), {"zookeeper.connect", proxied.c_str()});
    return topicconf_reload(agent.get(), properties.data(), properties.size(), &error);
  }

  Owned<topicconf_topic> topic{nullptr, topicconf_topic_close};
};

TEST_F(CWholeJob, TopicsAreListedByNameButNeverBeforeTheyAreKnown) {
  for (const char* name : {"b", "a"}) tree.create_topic(name);
  proxy.set(Proxy::Mode::kCut);
  open({{"topicconf.ready.timeout.ms", "0"}});
  topicconf_list* list = nullptr;
  EXPECT_TRUE(
      failed(topicconf_list_topics(agent.get(), &list, &error), TOPICCONF_UNAVAILABLE, "not known yet"));
  proxy.set(Proxy::Mode::kOpen);
  ASSERT_EVENTUALLY(in_sync());
  EXPECT_FALSE(topicconf_snapshot_stale(current("a")));

  proxy.set(Proxy::Mode::kCut);
  ASSERT_EVENTUALLY(!in_sync());
  ASSERT_EQ(topicconf_list_topics(agent.get(), &list, &error), TOPICCONF_OK);
  agent.reset();
  ASSERT_EQ(topicconf_list_size(list), 2U);
  EXPECT_STREQ(topicconf_snapshot_name(topicconf_list_at(list, 0)), "a");
  EXPECT_TRUE(topicconf_snapshot_stale(topicconf_list_at(list, 1)));
  EXPECT_EQ(topicconf_list_at(list, 2), nullptr);
  topicconf_list_free(list);
}

TEST_F(CWholeJob, EachValueNamesItsLayerUnlessThatIsUnknown) {
  tree.create_topic("orders", retention_of("1"));
  tree.create_topic("never-good", retention_of("abc"));
  tree.put("/config/brokers/1", config_json({{"log.segment.bytes", "2000000"}}));
  tree.put("/config/brokers/<default>", config_json({{"log.retention.bytes", "5"}}));
  open({{"broker.id", "1"}, {"log.roll.hours", "1"}});
  EXPECT_EQ(source("retention.ms"), TOPICCONF_SOURCE_TOPIC);
  EXPECT_EQ(source("segment.bytes"), TOPICCONF_SOURCE_BROKER);
  EXPECT_EQ(source("retention.bytes"), TOPICCONF_SOURCE_CLUSTER);
  EXPECT_EQ(source("segment.ms"), TOPICCONF_SOURCE_FILE);
  EXPECT_EQ(source("flush.ms"), TOPICCONF_SOURCE_DEFAULT);
  EXPECT_EQ(source("retention.ms", "never-good"), TOPICCONF_SOURCE_UNKNOWN);
  EXPECT_THROW(source("retention"), std::runtime_error);

  tree.apply(zk::set_acl("/config/brokers/1", {owner_grant()}));
  open({{"broker.id", "1"}});
  EXPECT_EQ(source("retention.ms"), TOPICCONF_SOURCE_TOPIC);
  EXPECT_EQ(source("segment.bytes"), TOPICCONF_SOURCE_UNKNOWN);
}

TEST_F(CWholeJob, AnInvalidTopicSaysWhy) {
  tree.create_topic("orders", retention_of("1"));
  tree.create_topic("never-good", retention_of("a\nb"));
  open();
  EXPECT_EQ(topicconf_snapshot_state(current()), TOPICCONF_STATE_OK);
  EXPECT_EQ(problems("orders"), "");
  EXPECT_EQ(topicconf_snapshot_state(current("never-good")), TOPICCONF_STATE_UNTRUSTED);
  EXPECT_EQ(lines_of(problems("never-good")).size(), 1U);

  tree.alter("orders", retention_of("abc"));
  ASSERT_EVENTUALLY(topicconf_snapshot_state(current()) == TOPICCONF_STATE_INVALID);
  EXPECT_TRUE(has(problems("orders"), "retention.ms: 'abc'"));
  EXPECT_EQ(number("retention.ms"), 1);
}

TEST_F(CWholeJob, AHostsOwnKeysAreTypedCheckedAndGivenDefaults) {
  tree.create_topic("orders");
  const std::string file = dir.write("keys.json", kScrubKey);
  open({{"topicconf.keys.file", file.c_str()}});
  EXPECT_EQ(number("acme.scrub"), 1);
  open({{"topicconf.keys.text", kScrubKey}, {"acme.scrub", "7"}});
  EXPECT_EQ(std::pair(number("acme.scrub"), source("acme.scrub")), std::pair(7L, TOPICCONF_SOURCE_FILE));
  topicconf_type type = TOPICCONF_STRING;
  EXPECT_STREQ(topicconf_snapshot_key_at(current(), builtin_keys().size(), &type), "acme.scrub");
  EXPECT_EQ(type, TOPICCONF_INT64);
  EXPECT_EQ(topicconf_snapshot_key_at(current(), builtin_keys().size() + 1, nullptr), nullptr);
  bool flag = false;
  EXPECT_TRUE(
      failed(topicconf_get_bool(current(), "acme.scrub", &flag, &error), TOPICCONF_WRONG_TYPE, "get_int64"));

  tree.alter("orders", {{"acme.scrub", "50"}});
  ASSERT_EVENTUALLY(number("acme.scrub") == 50);
  tree.alter("orders", {{"acme.scrub", "101"}});
  ASSERT_EVENTUALLY(topicconf_snapshot_state(current()) == TOPICCONF_STATE_INVALID);
  EXPECT_EQ(number("acme.scrub"), 50);

  EXPECT_TRUE(
      failed(try_open({{"topicconf.keys.text", "{"}}), TOPICCONF_INVALID_ARGUMENT, "topicconf.keys.text:1"));
  EXPECT_TRUE(failed(try_open({{"topicconf.keys.text", kScrubKey}, {"acme.scrub", "101"}}),
                     TOPICCONF_INVALID_ARGUMENT, "acme.scrub"));
  EXPECT_TRUE(failed(try_open({{"topicconf.keys.text", kScrubKey}, {"topicconf.keys.file", file.c_str()}}),
                     TOPICCONF_INVALID_ARGUMENT, "keep one"));
}

TEST_F(CWholeJob, AReloadReplacesTheDefaultsOrChangesNothing) {
  tree.create_topic("orders");
  open({{"log.retention.hours", "1"}, {"log.retention.bytes", "5"}});
  ASSERT_EQ(reload({{"log.retention.hours", "2"}}), TOPICCONF_OK) << error.message;
  EXPECT_EQ(std::pair(number("retention.ms"), number("retention.bytes")), std::pair(7'200'000L, -1L));

  EXPECT_TRUE(
      failed(reload({{"log.retention.hours", "soon"}}), TOPICCONF_INVALID_ARGUMENT, "log.retention.hours"));
  EXPECT_TRUE(failed(topicconf_reload(agent.get(), nullptr, 0, &error), TOPICCONF_INVALID_ARGUMENT,
                     "zookeeper.connect"));
  for (const topicconf_property& other : CProperties{
           {"broker.id", "2"}, {"zookeeper.connect", ensemble.c_str()}, {"topicconf.keys.text", kScrubKey}})
    EXPECT_TRUE(
        failed(reload({other, {"log.retention.hours", "3"}}), TOPICCONF_REFUSED, "nothing was reloaded"));
  EXPECT_EQ(number("retention.ms"), 7'200'000);
}

TEST_F(CWholeJob, ABrokerJoinsHearsOfNewPartitionsAndLeadsThem) {
  topicconf_broker* joined = nullptr;
  open();
  EXPECT_TRUE(failed(topicconf_broker_join(agent.get(), "b", 9092, nullptr, &joined, &error),
                     TOPICCONF_INVALID_ARGUMENT, "broker.id"));
  open({{"broker.id", "4"}});
  ASSERT_EQ(topicconf_broker_join(agent.get(), "b", 9092, nullptr, &joined, &error), TOPICCONF_OK)
      << error.message;
  const Owned<topicconf_broker> broker(joined, topicconf_broker_leave);
  EXPECT_TRUE(topicconf_broker_registered(joined));

  Recorder heard;
  const auto note = [](void* recorder, topicconf_code code, const char* message,
                       const topicconf_replicas* rows, size_t count) {
    static_cast<Recorder*>(recorder)->add(
        code == TOPICCONF_OK ? fmt::format("{} on {}", count, rows[count - 1].brokers[0]) : message);
  };
  topicconf_subscription* made = nullptr;
  ASSERT_EQ(topicconf_broker_subscribe(joined, "orders", note, &heard, &made, &error), TOPICCONF_OK);
  const Owned<topicconf_subscription> subscription(made, topicconf_unsubscribe);
  ASSERT_EVENTUALLY(heard.count("has no partitions") == 1);
  ASSERT_EQ(
      cli({"topics", "--create", "--topic", "orders", "--partitions", "1", "--replication-factor", "1"}).exit,
      0);
  ASSERT_EVENTUALLY(heard.count("1 on 4") == 1);
  ASSERT_EQ(cli({"topics", "--alter", "--topic", "orders", "--partitions", "2"}).exit, 0);
  ASSERT_EVENTUALLY(heard.count("2 on 4") == 1);

  const std::int32_t self = 4;
  EXPECT_EQ(topicconf_broker_publish_state(joined, "orders", 1, self, &self, 1, &error), TOPICCONF_OK);
  EXPECT_TRUE(has(cli({"topics", "--describe"}).out, "Partition: 1\tLeader: 4"));
  EXPECT_EQ(topicconf_broker_publish_state(joined, "orders", 1, -1, nullptr, 0, &error), TOPICCONF_OK);
  EXPECT_TRUE(has(cli({"topics", "--describe"}).out, "Partition: 1\tLeader: none"));
}

TEST_F(CWholeJob, NullIsRefusedOrAnsweredWithCaution) {
  topicconf_list* list = nullptr;
  topicconf_broker* broker = nullptr;
  topicconf_subscription* subscription = nullptr;
  for (const topicconf_code code :
       {topicconf_list_topics(nullptr, &list, &error), topicconf_reload(nullptr, nullptr, 0, &error),
        topicconf_get_source(nullptr, "a", nullptr, &error),
        topicconf_snapshot_problems(nullptr, nullptr, 0, nullptr, &error),
        topicconf_validate_create(nullptr, "a", 1, 1, nullptr, 0, 0, nullptr, &error),
        topicconf_validate_alter(nullptr, "a", 0, nullptr, 0, 0, nullptr, &error),
        topicconf_broker_join(nullptr, "a", 1, nullptr, &broker, &error),
        topicconf_broker_subscribe(nullptr, "a", nullptr, nullptr, &subscription, &error),
        topicconf_broker_publish_state(nullptr, "a", 0, 0, nullptr, 0, &error)})
    EXPECT_EQ(code, TOPICCONF_INVALID_ARGUMENT);
  EXPECT_TRUE(topicconf_snapshot_stale(nullptr) && topicconf_verdict_deletes_data(nullptr));
  EXPECT_EQ(topicconf_snapshot_state(nullptr), TOPICCONF_STATE_UNTRUSTED);
  EXPECT_EQ(topicconf_list_at(nullptr, 0), nullptr);
}

}  // namespace
}  // namespace topicconf::testing
