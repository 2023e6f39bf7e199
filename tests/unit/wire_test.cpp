#include <algorithm>

#include <topicconf/ensemble.h>

#include "support/expect.h"
#include "support/tree.h"
#include "zk/resolve.h"
#include "znode/codec/change_entry.h"
#include "znode/codec/cluster_payloads.h"
#include "znode/codec/config_payload.h"
#include "znode/paths.h"

namespace topicconf::testing {
namespace {

using znode::ConfigForm;
using Entity = znode::ChangeEntry::Entity;

Result<znode::ConfigPayload> decode(std::string_view data) {
  return znode::decode_config(data, *must(model::Catalogue::make()));
}

TEST(ConfigPayload, ReadsJsonAsKafkaDoes) {
  for (const char* data : {R"({"version":1,"config":{"retention.ms":"5"}})",
                           R"({"config":{"retention.ms":"5"},"author":{"a":[1]}})",
                           R"({"version":9,"config":{"retention.ms":"4","retention.ms":"5"}} trailing })",
                           "\xEF\xBB\xBF {\"config\":{\"retention.ms\":\"5\"}}\n"}) {
    EXPECT_EQ(must(decode(data)).settings, (Settings{{"retention.ms", "5"}})) << data;
  }
  EXPECT_EQ(must(decode(R"({"version":1,"config":{}})")).form, ConfigForm::kJson);
}

TEST(ConfigPayload, ReadsPropertiesOnlyWithAKnownKey) {
  const znode::ConfigPayload payload = must(decode("#Mon\nretention.ms=5\nother=x\n"));
  EXPECT_EQ(payload.form, ConfigForm::kProperties);
  EXPECT_EQ(payload.settings, (Settings{{"other", "x"}, {"retention.ms", "5"}}));
  EXPECT_TRUE(fails(decode("hello world"), ErrorCode::kBadData, "neither JSON nor properties"));
}

TEST(ConfigPayload, BlankIsToldFromEmptyAndFromBroken) {
  for (const char* data : {"", " \n", "null", "{}", R"({"version":1})", R"({"config":null})"}) {
    EXPECT_EQ(must(decode(data)).form, ConfigForm::kBlank) << data;
  }
  for (const char* data : {R"({"version":1,"config":{"retention.ms":"5")", "[]", R"("x")", R"({"config":[]})",
                           R"({"config":{"a":5}})", R"({"config":{"a":null}})", R"({"retention.ms":"5"})",
                           R"({"configs":{"a":"b"}})", R"({"config":{},"retention.ms":"5"})",
                           "{\"config\":{\"a\":\"\xFF\"}}", R"({"a":1e999})"}) {
    EXPECT_FALSE(decode(data)) << data;
  }
}

TEST(ConfigPayload, HasLimits) {
  Settings many;
  while (many.size() <= znode::kMaxKeys) many.emplace(std::to_string(many.size()), "");
  EXPECT_TRUE(fails(decode(config_json(many)), ErrorCode::kBadData, "limit of 1000 keys"));
  EXPECT_TRUE(fails(decode(std::string(500'000, '[')), ErrorCode::kBadData, "nests deeper"));
  EXPECT_TRUE(fails(decode(std::string(2'000'000, ' ')), ErrorCode::kBadData, "limit of 1 MiB"));
}

TEST(ConfigPayload, ErrorsQuoteNoValue) {
  EXPECT_FALSE(has(decode(R"({"config":{"ssl.key.password":"hunter2)").error().message(), "hunter2"));
}

TEST(ConfigPayload, RoundTripsAnyText) {
  const Settings settings = {{"a\"b", "\\\n}]é"}, {"retention.ms", "9223372036854775807"}};
  EXPECT_EQ(must(decode(znode::encode_config(settings))).settings, settings);
  EXPECT_EQ(znode::encode_config({}), R"({"version":1,"config":{}})");
}

TEST(ChangeEntry, ReadsAllFourForms) {
  for (const char* data :
       {"orders", "orders\n", R"("orders")", R"({"version":1,"entity_type":"topics","entity_name":"orders"})",
        R"({"version":2,"entity_path":"topics/orders"} trailing)"}) {
    const znode::ChangeEntry entry = znode::decode_entry(data).value();
    EXPECT_EQ(entry.entity, Entity::kTopic) << data;
    EXPECT_EQ(entry.name, "orders") << data;
  }
  EXPECT_EQ(znode::decode_entry(v2_entry("brokers/<default>"))->entity, Entity::kBroker);
  EXPECT_EQ(znode::decode_entry(v2_entry("users/a/clients/b"))->entity, Entity::kOther);
}

TEST(ChangeEntry, RejectsJunk) {
  for (const std::string& data :
       std::vector<std::string>{"", "{}", "[1]", "a b", "\xFF", R"({"version":3,"entity_path":"topics/a"})",
                                R"({"version":"2","entity_path":"topics/a"})", v2_entry("a"),
                                v2_entry("topics/"), v2_entry("topics/../x")}) {
    EXPECT_FALSE(znode::decode_entry(data)) << data;
  }
}

TEST(ChangeEntry, CarriesAuthorAndReason) {
  const znode::ChangeEntry entry =
      znode::decode_entry(
          znode::encode_entry({.name = "t", .author = "a\"", .reason = "r\n", .write_id = "1"}))
          .value();
  EXPECT_EQ(entry.author + entry.reason + entry.write_id, "a\"r\n1");
}

TEST(Paths, NumberEntries) {
  EXPECT_EQ(znode::entry_path(42), "/config/changes/config_change_0000000042");
  EXPECT_EQ(znode::entry_number("config_change_0000000042"), 42U);
  EXPECT_EQ(znode::entry_number("config_change_-2147483648"), 2147483648U);
  for (const char* name :
       {"aaa", "config_change_", "config_change_x", "config_change_42", "config_change_9999999999"}) {
    EXPECT_FALSE(znode::entry_number(name)) << name;
  }
}

TEST(Stat, CountsCreatesAfterCversionTurnsNegative) {
  EXPECT_EQ((zk::Stat{.cversion = 7, .children = 3}).creates(), 5U);
  EXPECT_EQ((zk::Stat{.cversion = -2147483647, .children = 1}).creates(), 1073741825U);
}

TEST(ClusterPayloads, GrowingATopicKeepsItsOtherFields) {
  const std::string grown = znode::with_assignment(
      R"({"version":3,"topic_id":"abc","partitions":{"0":[1]},"adding_replicas":{},"x":1})", {{1}, {2}});
  EXPECT_EQ(grown,
            R"({"version":3,"topic_id":"abc","partitions":{"0":[1],"1":[2]},"adding_replicas":{},"x":1})");
  EXPECT_TRUE(
      must(znode::decode_topic(R"({"partitions":{"0":[1,2]},"adding_replicas":{"0":[2]}})")).reassigning);
  EXPECT_TRUE(fails(znode::decode_topic(R"({"partitions":{"1":[1]}})"), ErrorCode::kBadData, "partition 0"));
}

TEST(ClusterPayloads, ABrokerWithoutPlaintextHasItsFirstEndpoint) {
  const BrokerInfo broker = must(
      znode::decode_broker(1, R"({"version":4,"host":null,"port":-1,"endpoints":["SSL://[::1]:9093"]})"));
  EXPECT_EQ(broker.host, "::1");
  EXPECT_EQ(broker.port, 9093);
  EXPECT_TRUE(broker.is_kafka);
}

TEST(Ensemble, ParsesKafkasConnectStrings) {
  EXPECT_EQ(must(Ensemble::parse("[a%b]")).to_string(), "[a%b]:2181");
  EXPECT_EQ(must(Ensemble::parse(" a:1, b ,[::1]:3/kafka/x ")).to_string(), "a:1,b:2181,[::1]:3/kafka/x");
  EXPECT_EQ(must(Ensemble::parse("a:1/")).chroot, "");
  EXPECT_EQ(must(Ensemble::parse("a:,,b:1,/k")).to_string(), "a:2181,b:1/k");
  for (const char* text : {"", ",/k", ":1", "a:0", "a:65536", "a:x", "a b:1", "::1", "a:1/k/", "a:1//k",
                           "a:1/k,b:2/k", "zk://a:1", "/k"}) {
    EXPECT_FALSE(Ensemble::parse(text)) << text;
  }
}

TEST(Resolve, GivesEachNumericAddressOnceWithItsName) {
  EXPECT_EQ(must(zk::resolve({{"127.0.0.1", 1}, {"127.0.0.1", 2}, {"127.0.0.1", 2}})).size(), 2U);
  const zk::Address local = must(zk::resolve({{"localhost", 1}})).at(0);
  EXPECT_EQ(local.server.host, "localhost");
  EXPECT_TRUE(local.ip == "127.0.0.1" || local.ip == "::1") << local.ip;
}

}  // namespace
}  // namespace topicconf::testing
