// The quick ways through a config and a throttle list agree with the full rules.
#include <topicconf/write.h>

#include "base/json.h"
#include "model/throttle_list.h"
#include "support/expect.h"
#include "znode/codec/ordinary_config.h"

namespace topicconf::testing {
namespace {

std::string around(const std::string& members) { return R"({"version":1,"config":{)" + members + "}}"; }

TEST(QuickWays, AnOrdinaryConfigReadsAsByTheFullParser) {
  for (const char* members : {"", R"("a":"1")", R"( "b" : "2" , "a" : "" )", R"("a":"1","a":"2")",
                              R"("\u0061\u0000":"\ud83d\ude00\n\/")"}) {
    ASSERT_TRUE(znode::read_ordinary_config(around(members))) << members;
    EXPECT_EQ(znode::read_ordinary_config(around(members)),
              json::settings_member(must(json::parse(around(members))), "config"))
        << members;
  }
}

TEST(QuickWays, AnyOtherConfigIsLeftToTheFullParser) {
  for (const char* members :
       {R"("a":1)", R"("a":5,"a":"2")", R"("a":null)", R"("a":{})", R"("a":"1",)", R"("a":"\ud800")",
        "\"a\":\"\xFF\"", "\"a\":\"\t\"", R"("a":"1"},"retention.ms":{)", R"("a":"1"}} trailing {{)"})
    EXPECT_FALSE(znode::read_ordinary_config(around(members))) << members;
}

TEST(QuickWays, OnlyAThrottleListThatNeedsNoChangeIsPlain) {
  const KeySpec& key = *find_builtin_key("leader.replication.throttled.replicas");
  for (const std::string list : {"0:1", "0:1,1:0,999999999:01"}) {
    EXPECT_TRUE(model::is_plain_replica_list(list)) << list;
    EXPECT_EQ(must(normalise_value(key, "[" + list + ",]")), list);
  }
  for (const char* list : {"", "*", "0", "0:", ":1", "0:1,", ",0:1", "0:1:2", "0:1, 1:2", "0:1,2", "0:1,0:1",
                           "0:1,900000:5,0:1", "0:2147483648"})
    EXPECT_FALSE(model::is_plain_replica_list(list)) << list;
}

}  // namespace
}  // namespace topicconf::testing
