// The core jobs and the catalogue, against each release of Kafka that we claim to work with.
#include "model/releases.h"

#include <cstdlib>
#include <random>
#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "brokers/own_zookeeper.h"
#include "support/daemon.h"

namespace topicconf::testing {
namespace {

/// TOPICCONF_RELEASES names others, whose jars must be in tests/brokers/target/<release>.
Words tested_releases() {
  const char* named = std::getenv("TOPICCONF_RELEASES");  // NOLINT(concurrency-mt-unsafe): no test sets it
  const std::vector<std::string_view> all =
      split(named != nullptr ? named : "0.8.2.2 0.10.2.2 1.1.1 2.8.2 3.9.2", ' ');
  return {all.begin(), all.end()};
}

/// Bounds, choices, and splices of them with troublesome fragments.
Words generate_values(const KeySpec& key) {
  const Words seeds = Words{key.default_value,
                            "",
                            "0",
                            "1",
                            "-1",
                            "-2",
                            "-5",
                            "3",
                            "4",
                            "13",
                            "14",
                            "2147483647",
                            "2147483648",
                            "9223372036854775807",
                            "9223372036854775808",
                            "true",
                            "FALSE",
                            "0.5",
                            "1.5",
                            "*",
                            "0:1,2:3",
                            "7d",
                            "Delete",
                            "compact,delete",
                            "2.8.2",
                            "0.10.2.2",
                            "4.1"} +
                      key.check.choices;
  const Words fragments = {"", "", "", " ", "+", "-", "0", ",", ".1", "d"};
  std::mt19937 random(16);
  const auto pick = [&](const Words& choices) { return choices.at(random() % choices.size()); };
  Words values = seeds;
  while (values.size() < 300) values.push_back(pick(fragments) + pick(seeds) + pick(fragments));
  return values;
}

class Release : public ::testing::TestWithParam<std::string> {
 protected:
  Release() {
    site.broker.settings.erase("log.retention.ms");
    site.broker.settings.erase("log.index.size.max.bytes");
    site.start();
    site.create("orders");
  }

  /// The values on which we and the release disagree, each with the release's answer.
  std::set<std::string> disputes(const KeySpec& key) {
    const Words values = generate_values(key);
    Words request = {"load", "orders", key.name};
    for (const std::string& value : values) {
      std::string& encoded = request.emplace_back("=");
      for (const char c : value) encoded += fmt::format("%{:02x}", c);
    }
    const std::string reply = site.broker.ask(request);
    const std::vector<std::string_view> answers = split(reply, '\t');
    std::set<std::string> disputed;
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::optional<model::Value> ours = model::load_in(key, values[i], release);
      const KeySpec* whole = model::whole_retention_key(key, -2);
      if (ours && whole != nullptr && release >= model::kCheckLocalRetention.first &&
          release <= model::kCheckLocalRetention.last &&
          model::exceeds_whole(ours->bits, std::stoll(whole->default_value)))
        ours.reset();
      const bool comparable = key.type != ValueType::kDouble && key.check.syntax == Syntax::kPlain &&
                              (key.type != ValueType::kList || release < model::kKafka09);
      if (ours.has_value() == (answers.at(i) == "fails") ||
          (ours && comparable && model::to_text(key, *ours) != answers.at(i)))
        disputed.insert(fmt::format("'{}': {}", values[i], answers.at(i)));
    }
    return disputed;
  }

  const KafkaRelease release = must(KafkaRelease::parse(GetParam()));
  ReleaseSite site{GetParam(), {{"delete.topic.enable", "true"}, {"log.segment.delete.delay.ms", "60000"}}};
  TempDir dir;
};

TEST_P(Release, ItsKeysDefaultsAndRangesAreInTheCatalogue) {
  // With nobody's word for it, the znodes must leave room for the true release.
  const ClusterInfo unstated = must(must(Admin::connect({.ensemble = site.ensemble})).cluster());
  const ReleaseRange inferred = unstated.releases.value().oldest.range;
  EXPECT_TRUE(inferred.first <= release && release <= inferred.last) << inferred.to_string();

  site.expect(0, {"cluster", "set", "--kafka-version", GetParam()});
  const nlohmann::json ours =
      nlohmann::json::parse(site.cli({"get", "orders", "--output", "json"}).out).at("effective");
  Words names;
  for (const auto& [name, effective] : ours.items()) {
    names.push_back(name);
    std::string theirs = site.broker.runs("orders", name);
    std::erase_if(theirs, [](char c) { return c == '[' || c == ']'; });
    EXPECT_EQ(effective.at("value"), theirs) << name;
    EXPECT_EQ(disputes(*find_builtin_key(name)), std::set<std::string>()) << name;
  }
  EXPECT_EQ(fmt::to_string(fmt::join(names, " ")), site.broker.ask({"keys", "orders"}));
}

TEST_P(Release, TheCoreJobsWork) {
  Daemon daemon(dir, {"--server-properties", site.broker.properties_file(), "--kafka-version", GetParam(),
                      "--change-expiry", "15m"});
  ASSERT_EVENTUALLY(daemon.ready());
  site.broker.produce("orders", kRecords);

  EXPECT_TRUE(
      has(site.expect(0, setting("orders", "retention.ms=30d") + Words{"--wait"}), "applied by 1 of 1"));
  ASSERT_EVENTUALLY(site.broker.runs("orders") == "2592000000");
  const std::string file = dir.write(
      "topics.yaml", "topics:\n  orders: {partitions: 2, config: {retention.ms: 30d, segment.ms: 1d}}\n");
  site.expect(0, {"apply", "-f", file, "--yes"});
  ASSERT_EVENTUALLY(site.broker.ask({"logs", "orders"}) == "2" &&
                    site.broker.runs("orders", "segment.ms") == "86400000");
  site.expect(0, {"plan", "-f", dir.write("exported.yaml", site.cli({"export"}).out), "--prune-keys"});

  if (release < KafkaRelease{{3, 0, 0}}) {
    const Outcome altered =
        site.broker.tool({"kafka.admin.TopicCommand", "--zookeeper", site.ensemble, "--alter", "--topic",
                          "orders", "--config", "retention.ms=2592000001"});
    EXPECT_EQ(altered.exit, 0) << altered.out << altered.err;
  } else {
    site.broker.ask({"alter", "orders", "retention.ms=2592000001"});
  }
  ASSERT_EVENTUALLY(daemon.retention() == "2592000001");
  site.expect(0, {"rollback", "orders", "--agent", daemon.socket(), "--allow-data-loss"});
  ASSERT_EVENTUALLY(site.broker.runs("orders") == "2592000000");
  if (release < KafkaRelease{{0, 9, 0}}) {  // Its entries have no room for our consent.
    ASSERT_EVENTUALLY(has(site.expect(0, {"status"}), "from 30d0.001s to 30d"));
    site.expect(0, {"accept", "--all"});
    ASSERT_EVENTUALLY(!has(site.expect(0, {"status"}), "RECORDS AT RISK"));
  }
  EXPECT_TRUE(has(site.expect(0, {"doctor"}), "No problems found."));
  EXPECT_EQ(site.broker.records_after_retention("orders"), kRecords);

  EXPECT_TRUE(has(site.expect(0, setting("orders", "retention.ms=1") + Words{"--allow-data-loss"}),
                  "will delete the data"));
  ASSERT_EVENTUALLY(site.broker.records_after_retention("orders") == 0);
  site.expect(0, {"topics", "--delete", "--topic", "orders", "--wait"});
  EXPECT_EQ(site.broker.ask({"logs", "orders"}), "0");
}

INSTANTIATE_TEST_SUITE_P(Kafka, Release, ::testing::ValuesIn(tested_releases()));

}  // namespace
}  // namespace topicconf::testing
