#include <algorithm>

#include <topicconf/keys.h>
#include <topicconf/topic_name.h>
#include <topicconf/units.h>
#include <topicconf/write.h>

#include "model/catalogue.h"
#include "model/value.h"
#include "support/expect.h"

namespace topicconf::testing {
namespace {

using namespace std::chrono_literals;

/// The normal spelling of a stored value, or "invalid".
std::string stored(std::string_view key, std::string_view text) {
  const Result<model::Value> value = model::parse_value(*find_builtin_key(key), text);
  return value ? model::to_text(*find_builtin_key(key), *value) : "invalid";
}

Result<std::string> typed(std::string_view key, std::string_view text) {
  return normalise_value(*find_builtin_key(key), text);
}

TEST(Catalogue, HasKafkasKeysInOrderWithValidDefaults) {
  EXPECT_EQ(must(model::Catalogue::make())->size(), 36U);
  EXPECT_TRUE(std::ranges::is_sorted(builtin_keys(), {}, &KeySpec::name));
  EXPECT_EQ(builtin_keys()[keys::kRetentionTime.index].name, "retention.ms");
  for (const KeySpec& key : builtin_keys())
    EXPECT_EQ(stored(key.name, key.default_value), key.default_value) << key.name;
}

TEST(Catalogue, RefusesBadCustomKeys) {
  const auto make = [](const CustomKey& key) { return model::Catalogue::make({key}); };
  EXPECT_TRUE(fails(make(Key<int>({.name = "retention.ms"})), ErrorCode::kInvalidArgument, "taken"));
  EXPECT_TRUE(fails(make(Key<int>({.name = "log.retention.ms"})), ErrorCode::kInvalidArgument, "taken"));
  EXPECT_TRUE(fails(make(Key<int>({.name = "a b"})), ErrorCode::kInvalidArgument, "malformed"));
  EXPECT_TRUE(fails(make(Key<int>({.name = "a", .check = between(1, 2)})), ErrorCode::kInvalidArgument,
                    "its default"));
  EXPECT_TRUE(fails(make(Key<int>({.name = "a", .check = between(0.0, 2.5)})), ErrorCode::kInvalidArgument,
                    "fractional"));
}

TEST(Catalogue, SuggestsWhatWasMeant) {
  EXPECT_EQ(suggest_key("retension.ms"), "did you mean retention.ms?");
  EXPECT_EQ(suggest_key("RETENTION_MS"), "did you mean retention.ms?");
  EXPECT_EQ(suggest_key("retention.hours"),
            "did you mean retention.ms (in milliseconds, unless you give a unit, as in 168h)?");
  EXPECT_TRUE(has(suggest_key("message.max.bytes").value(),
                  "broker setting, and the topic key is max.message.bytes"));
  EXPECT_EQ(suggest_key("vendor.flag"), std::nullopt);
}

TEST(TypedValue, AWordIsToldOfTheUnitsThatTheKeyTakes) {
  EXPECT_TRUE(typed("retention.ms", "abc").error().remedy().ends_with("or a time such as 7d, or unlimited"));
  EXPECT_TRUE(typed("segment.bytes", "big").error().remedy().ends_with("or a size such as 512MiB"));
  EXPECT_FALSE(has(typed("min.insync.replicas", "two").error().remedy(), "such as"));
}

TEST(StoredValue, IntegersAreExact) {
  EXPECT_EQ(stored("retention.ms", "2147483648"), "2147483648");
  EXPECT_EQ(stored("retention.ms", "9223372036854775807"), "9223372036854775807");
  EXPECT_EQ(stored("retention.bytes", "-9223372036854775808"), "-9223372036854775808");
  EXPECT_EQ(stored("retention.ms", " +007\t"), "7");
  EXPECT_EQ(stored("retention.ms", "４２"), "42");
  for (const char* text :
       {"9223372036854775808", "-2", "", "1.0", "8.64e+07", "7d", "0x10", "+-1", "1 0", "-"}) {
    EXPECT_EQ(stored("retention.ms", text), "invalid") << text;
  }
  EXPECT_EQ(stored("segment.bytes", "2147483648"), "invalid");
  EXPECT_EQ(stored("segment.bytes", "13"), "invalid");
  EXPECT_EQ(stored("compression.gzip.level", "-1"), "-1");
  EXPECT_EQ(stored("compression.gzip.level", "0"), "invalid");
}

TEST(StoredValue, DoublesFollowJava) {
  for (const char* half : {".5", "5e-1", "0.5d", "0.5F", "0x1p-1", "+0.50"})
    EXPECT_EQ(stored("min.cleanable.dirty.ratio", half), "0.5") << half;
  EXPECT_EQ(stored("min.cleanable.dirty.ratio", "NaN"), "NaN");
  for (const char* text : {"1.5", "0,5", "nan", "inf", "0x1", "", ".", "1e", "Infinity"}) {
    EXPECT_EQ(stored("min.cleanable.dirty.ratio", text), "invalid") << text;
  }
}

TEST(StoredValue, WordsAndLists) {
  EXPECT_EQ(stored("preallocate", "TRUE"), "true");
  EXPECT_EQ(stored("preallocate", "yes"), "invalid");
  EXPECT_EQ(stored("message.timestamp.type", "Now"), "invalid");
  EXPECT_EQ(stored("compression.type", "GZIP"), "invalid");
  EXPECT_EQ(stored("cleanup.policy", "delete , compact"), "delete,compact");
  EXPECT_EQ(stored("cleanup.policy", "delete,delete"), "delete");
  EXPECT_EQ(stored("cleanup.policy", "compact,"), "invalid");
  EXPECT_EQ(stored("leader.replication.throttled.replicas", "0:1, ,1:2"), "0:1,1:2");
  EXPECT_EQ(stored("leader.replication.throttled.replicas", "*,0:1"), "invalid");
  EXPECT_EQ(stored("message.format.version", "2.8.1"), "2.8.1");
  EXPECT_EQ(stored("message.format.version", "9.9"), "invalid");
}

TEST(TypedValue, TakesUnitsAndBrackets) {
  EXPECT_EQ(must(typed("retention.ms", "7d")), "604800000");
  EXPECT_EQ(must(typed("retention.ms", "unlimited")), "-1");
  EXPECT_EQ(must(typed("retention.bytes", "10GiB")), "10737418240");
  EXPECT_EQ(must(typed("cleanup.policy", "[delete,compact]")), "delete,compact");
}

TEST(TypedValue, RefusesWhatWouldHurtLater) {
  constexpr ErrorCode kBad = ErrorCode::kInvalidArgument;
  EXPECT_TRUE(fails(typed("retention.ms", "8.64e+07"), kBad, "write 86400000"));
  EXPECT_TRUE(fails(typed("retention.ms", "9.223372036854775807E18"), kBad, "write 9223372036854775807"));
  EXPECT_TRUE(fails(typed("retention.ms", "10GiB"), kBad, "not a time"));
  EXPECT_TRUE(fails(typed("segment.bytes", "2GiB"), kBad, "2147483647"));
  EXPECT_TRUE(fails(typed("segment.ms", "unlimited"), kBad, "not a valid value"));
  EXPECT_TRUE(fails(typed("min.cleanable.dirty.ratio", "NaN"), kBad, "cannot use it"));
  EXPECT_TRUE(fails(typed("leader.replication.throttled.replicas", "0:99999999999"), kBad, "cannot use it"));
}

TEST(Units, ParseExactly) {
  EXPECT_EQ(must(parse_duration("1.5h")), 90min);
  EXPECT_EQ(must(parse_duration("1h30m")), 90min);
  EXPECT_EQ(must(parse_duration("9223372036854775807ms")).count(), 9223372036854775807);
  EXPECT_EQ(must(parse_size("100GB")), 100'000'000'000);
  EXPECT_EQ(must(parse_size("1.5 KiB")), 1536);
  for (const char* text :
       {"", "10", "-1s", "0.1ms", "6M", "1y", "d", "1..5h", "106751991168d", "9223372036854775807ms1ms"}) {
    EXPECT_FALSE(parse_duration(text)) << text;
  }
  for (const char* text : {"", "10G", "0.5B", "8388608TiB", "1GB1"}) EXPECT_FALSE(parse_size(text)) << text;
}

TEST(Units, FormatSoThatTheyParseBack) {
  EXPECT_EQ(format_duration(168h), "7d");
  EXPECT_EQ(format_size(1LL << 30), "1GiB");
  for (const std::int64_t amount : {0L, 1L, 999L, 1000L, 1024L, 90'000L, 1048588L, 9223372036854775807L}) {
    EXPECT_EQ(must(parse_duration(format_duration(std::chrono::milliseconds(amount)))).count(), amount);
    EXPECT_EQ(must(parse_size(format_size(amount))), amount);
  }
  EXPECT_EQ(gloss(*find_builtin_key("retention.ms"), "-1"), "unlimited");
  EXPECT_EQ(gloss(*find_builtin_key("retention.bytes"), "-2"), "unlimited");
  EXPECT_EQ(gloss(*find_builtin_key("local.retention.ms"), "-2"), "as retention");
  EXPECT_EQ(gloss(*find_builtin_key("max.message.bytes"), "1048588"), "");
}

TEST(Limit, UnlimitedIsNeverExceeded) {
  EXPECT_FALSE(Limit(-1ms).exceeded_by(std::chrono::milliseconds::max()));
  EXPECT_FALSE(Limit(5ms).exceeded_by(5ms));
  EXPECT_TRUE(Limit(0ms).exceeded_by(1ms));
}

TEST(TopicName, FollowsKafka) {
  EXPECT_TRUE(is_topic_name("Pay.eu_2-x"));
  EXPECT_TRUE(is_topic_name(std::string(255, 'x')));
  for (const char* name : {"", ".", "..", "a b", "a/b", "é", "<default>"})
    EXPECT_FALSE(is_topic_name(name)) << name;
  EXPECT_TRUE(fails(check_topic_name("a\nb"), ErrorCode::kInvalidArgument, R"('a\u000ab')"));
}

}  // namespace
}  // namespace topicconf::testing
