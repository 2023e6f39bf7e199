// Our reading of keys, values and files against Kafka's and Java's own, over generated inputs.
#include <array>
#include <random>
#include <set>

#include <topicconf/properties.h>
#include <topicconf/server_properties.h>
#include <topicconf/write.h>

#include "kafka/peer.h"
#include "model/image.h"
#include "model/placement.h"
#include "model/value.h"
#include "plan/config.h"
#include "support/expect.h"

namespace topicconf::testing {
namespace {

class Oracle : public ::testing::Test {
 protected:
  static json ask(const std::string& call, const json& cases) {
    return Peer::shared().call(call, {{"cases", cases}});
  }
  std::string pick(const Words& choices) { return choices.at(random() % choices.size()); }

  /// Boundaries, every choice, and random splices of them with troublesome fragments.
  Words values_for(const KeySpec& key) {
    Words seeds = Words{key.default_value,
                        "",
                        "0",
                        "1",
                        "-1",
                        "-2",
                        "-3",
                        "13",
                        "14",
                        "2147483647",
                        "2147483648",
                        "-2147483649",
                        "9223372036854775807",
                        "9223372036854775808",
                        "-9223372036854775808",
                        "true",
                        "FALSE",
                        "NaN",
                        "-Infinity",
                        "1.0",
                        ".5",
                        "5e-1",
                        "0x1p-1",
                        "1e-400",
                        "*",
                        "0:1",
                        "2:3,4:5",
                        "7d",
                        "1KiB",
                        "unlimited",
                        "4.0",
                        "4.1-IV0"} +
                  key.check.choices;
    for (const std::int64_t bound : {key.check.min, key.check.max}) {
      if (bound > -1'000'000 && bound < 1'000'000)
        seeds = seeds + Words{std::to_string(bound - 1), std::to_string(bound), std::to_string(bound + 1)};
    }
    const Words fragments = {"",   "",  "",   "",  " ", "\t", "\x01", "\u00A0", "+", "-", "0", ",",
                             ", ", ".", ".1", ":", "d", "F",  "L",    "e",      "[", "]", "٣", "_"};
    const Words fitting = key.type == ValueType::kBoolean ? Words{"true", "False"}
                                                          : Words{key.default_value} + key.check.choices;
    Words values = seeds;
    while (values.size() < 1500) {
      const std::string seed = pick(random() % 2 == 0 ? seeds : fitting);
      values.push_back(pick(fragments) + seed + pick(fragments) + (random() % 4 == 0 ? pick(seeds) : ""));
    }
    return values;
  }

  /// Whether Kafka's parsed value, printed by Java, means what ours does.
  static bool same(const KeySpec& key, const std::string& ours, const std::string& theirs) {
    const Result<model::Value> reread = model::parse_value(key, theirs);
    return reread && model::to_text(key, *reread) == ours &&
           (key.type == ValueType::kDouble || key.type == ValueType::kList || ours == theirs);
  }

  std::mt19937 random{20};
};

TEST_F(Oracle, OurCatalogueIsKafkas) {
  constexpr std::array kTypes = {"BOOLEAN", "INT", "LONG", "DOUBLE", "STRING", "LIST"};
  json ours;
  for (const KeySpec& key : builtin_keys()) {
    json synonyms = json::array();
    for (const BrokerSynonym& synonym : key.synonyms)
      synonyms.push_back(json::array({synonym.name, std::to_string(synonym.multiplier)}));
    ours[key.name] = {{"type", kTypes.at(static_cast<std::size_t>(key.type))},
                      {"default", key.default_value},
                      {"synonyms", synonyms}};
  }
  EXPECT_EQ(json::diff(ours, Peer::shared().call("keys")).dump(), "[]");
}

TEST_F(Oracle, WeLoadExactlyWhatKafkaLoads) {
  for (const KeySpec& key : builtin_keys()) {
    const Words values = values_for(key);
    json cases;
    for (const std::string& value : values) cases.push_back({{key.name, value}});
    const json verdicts = ask("judge", cases);
    std::set<std::string> disputed;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Result<model::Value> ours = model::parse_value(key, values[i]);
      const json& theirs = verdicts[i]["loads"];
      if (ours ? theirs.is_null() || !same(key, model::to_text(key, *ours), theirs[key.name])
               : !theirs.is_null())
        disputed.insert(values[i]);
    }
    EXPECT_EQ(disputed, std::set<std::string>{}) << key.name;
  }
}

TEST_F(Oracle, WeNeverWriteWhatKafkaRejects) {
  for (const KeySpec& key : builtin_keys()) {
    json cases;
    for (const std::string& typed : values_for(key)) {
      if (const Result<std::string> value = normalise_value(key, typed))
        cases.push_back({{key.name, *value}});
    }
    ASSERT_GT(cases.size(), 10U) << key.name;
    const json verdicts = ask("judge", cases);
    for (std::size_t i = 0; i < cases.size(); ++i)
      ASSERT_TRUE(verdicts[i]["writes"] && !verdicts[i]["loads"].is_null()) << cases[i];
  }
}

TEST_F(Oracle, EffectiveValuesAgree) {
  const auto catalogue = must(model::Catalogue::make());
  const auto some_value = [&](const KeySpec& key) {
    if (key.type == ValueType::kBoolean) return pick({"true", "FALSE"});
    if (key.type == ValueType::kDouble) return pick({"0.25", "1", "0"});
    if (key.check.syntax == Syntax::kVersion)
      return pick({"0.9.0", "2.4-IV1", "2.8-IV1"});  // Kafka spells 2.4 so.
    if (key.type == ValueType::kInt || key.type == ValueType::kLong)
      return pick({"-5", "-1", "0", "1", "5", "597", "2147483647", "9223372036854775807"});
    return key.check.choices.empty() ? pick({"*", "0:1"}) : pick(key.check.choices);
  };
  json cases;
  while (cases.size() < 3000) {
    json input = {{"server", json::object()}, {"topic", json::object()}};
    // Neighbours in the catalogue are the keys that affect one another.
    const std::size_t first = random() % (builtin_keys().size() - 2);
    for (const KeySpec& key : builtin_keys().subspan(first, 3)) {
      if (const std::string value = some_value(key); random() % 3 == 0 && model::parse_value(key, value))
        input["topic"][key.name] = value;
      for (const BrokerSynonym& synonym : key.synonyms) {
        if (random() % 3 == 0) input["server"][synonym.name] = some_value(key);
      }
    }
    cases.push_back(input);
  }

  const json answers = ask("effective", cases);
  std::size_t compared = 0;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (answers[i].is_null()) continue;  // No broker starts on that file.
    const Result<model::Layer> file = model::read_host_defaults(*catalogue, cases[i]["server"]);
    ASSERT_TRUE(file) << cases[i] << file.error().message();
    const auto defaults = std::make_shared<model::Defaults>(catalogue, *file, model::Layer(), model::Layer());
    for (const EffectiveValue& ours : model::layered("t", cases[i]["topic"], true, defaults).effective()) {
      ASSERT_TRUE(same(*ours.key, ours.value, answers[i][ours.key->name]))
          << cases[i] << ours.key->name << ": " << ours.value << ", not " << answers[i][ours.key->name];
    }
    ++compared;
  }
  EXPECT_GT(compared, 1000U);
}

TEST_F(Oracle, PlacementAgrees) {
  json cases;
  json ours;
  while (cases.size() < 500) {
    std::vector<BrokerInfo> brokers(1 + random() % 9);
    Words racks;
    for (BrokerInfo& broker : brokers) {
      broker = {.id = static_cast<BrokerId>(racks.size()),
                .rack = cases.size() % 2 == 0 ? "" : pick({"a", "b", "c", "d"})};
      racks.push_back(broker.rack);
    }
    const auto partitions = static_cast<std::int32_t>(1 + random() % 30);
    const auto replicas = static_cast<std::int32_t>(1 + random() % brokers.size());
    const std::uint64_t start = random() % brokers.size();
    cases.push_back({{"racks", racks}, {"partitions", partitions}, {"replicas", replicas}, {"start", start}});
    ours.push_back(must(model::place(brokers, {partitions, replicas, true, start, start})));
  }
  EXPECT_EQ(json::diff(ours, ask("place", cases)).dump(), "[]");
}

TEST_F(Oracle, AByteOrderMarkHidesTheFirstLineFromKafkaAndFromUs) {
  const TempDir dir;
  for (const std::string before : {"", " ", "\r\n", "# Retention\r\n"}) {
    const std::string file =
        dir.write("server.properties", "\xEF\xBB\xBF" + before + "log.retention.ms=5\r\n");
    const bool counts = ask("files", Words{file}).at(0).contains("log.retention.ms");
    EXPECT_EQ(counts, before.ends_with('\n'));
    EXPECT_EQ(must(ServerProperties::read(file)).defaults.contains("retention.ms"), counts);
  }
}

TEST_F(Oracle, PropertiesAgreeWithJava) {
  const Words pieces = {"a",  "b",    "t",  "é",  "=",    ":", " ", "\t",      "\f",    "\n",
                        "\r", "\r\n", "\\", "\\", "\\\n", "#", "!", "\\u0041", "\\u00", "u"};
  Words texts(20'000);
  for (std::string& text : texts) {
    for (std::size_t length = random() % 12; length > 0; --length) text += pick(pieces);
    text += "\nlast=1";
  }
  const json answers = ask("properties", texts);
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const Result<std::vector<Property>> ours = parse_properties(texts[i], "text");
    ASSERT_EQ(ours ? json(to_settings(*ours)) : json(), answers[i]) << json(texts[i]);
  }
}

}  // namespace
}  // namespace topicconf::testing
