#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <topicconf/manifest.h>

#include "support/expect.h"
#include "support/temp_dir.h"

namespace topicconf::testing {
namespace {

class ManifestTest : public ::testing::Test {
 protected:
  [[nodiscard]] Result<Manifest> read(const std::string& text, const ManifestOptions& options = {}) const {
    return read_manifests({dir.write("t.yaml", text)}, options);
  }
  [[nodiscard]] DesiredTopic only(const std::string& text) const { return must(read(text)).topics.at(0); }
  [[nodiscard]] ::testing::AssertionResult refused(const std::string& text,
                                                   const std::string& message) const {
    return fails(read(text), ErrorCode::kInvalidArgument, message);
  }

  static std::string strimzi(const std::string& spec, const std::string& metadata = "name: orders") {
    return fmt::format(
        "apiVersion: kafka.strimzi.io/v1beta2\nkind: KafkaTopic\nmetadata: {{{}}}\nspec:\n{}\n", metadata,
        spec);
  }

  TempDir dir;
};

TEST_F(ManifestTest, OurOwnFormHasDefaultsPresetsUnitsAndAnchors) {
  const Manifest manifest = must(read(R"(
defaults: {partitions: 6, replication-factor: 3, preset: standard, config: {flush.ms: 1s}}
topics:
  plain:
  big: &big
    partitions: 12
    config: {retention.ms: 1w, retention.bytes: 10GiB, cleanup.policy: [compact, delete], flush.ms: null}
  bigger: {<<: *big, partitions: 24}
  placed: {assignment: [[1, 2]]}
)"));
  ASSERT_EQ(manifest.topics.size(), 4U);
  EXPECT_EQ(manifest.topics[0].config, (Settings{{"flush.ms", "1000"}, {"retention.ms", "259200000"}}));
  EXPECT_EQ(manifest.topics[2].config, (Settings{{"cleanup.policy", "compact,delete"},
                                                 {"retention.bytes", "10737418240"},
                                                 {"retention.ms", "604800000"}}));
  EXPECT_EQ(manifest.topics[2].partitions, 24);
  EXPECT_EQ(manifest.topics[2].unset, std::vector<std::string>{"flush.ms"});
  EXPECT_EQ(manifest.topics[3].replication_factor, 2);
  EXPECT_TRUE(has(manifest.topics[1].place, "t.yaml:5"));
}

TEST_F(ManifestTest, NumbersMayBeQuotedOrBareAndNeverPassThroughADouble) {
  const DesiredTopic topic =
      only(strimzi("  partitions: \"4\"\n  config: {segment.bytes: 2097152, retention.ms: "
                   "9223372036854775807, preallocate: True}"));
  EXPECT_EQ(topic.partitions, 4);
  EXPECT_EQ(topic.config, (Settings{{"preallocate", "true"},
                                    {"retention.ms", "9223372036854775807"},
                                    {"segment.bytes", "2097152"}}));
  EXPECT_EQ(
      only(strimzi("  config: {retention.ms: 1.2096e+09, retention.bytes: -1.0, segment.bytes: 0x200000, "
                   "flush.ms: 1_000, preallocate: yes, message.format.version: 2.0}"))
          .config,
      (Settings{{"retention.ms", "1209600000"},
                {"retention.bytes", "-1"},
                {"segment.bytes", "2097152"},
                {"flush.ms", "1000"},
                {"preallocate", "true"},
                {"message.format.version", "2.0"}}));
  // In quotes it is text to Kubernetes too, and Kafka refuses it.
  EXPECT_TRUE(refused(strimzi("  config:\n    retention.ms: '8.64e+07'"), "t.yaml:6: retention.ms: "));
  EXPECT_TRUE(refused(strimzi("  config: {retention.ms: '8.64e+07'}"), "write 86400000"));
  EXPECT_TRUE(refused(strimzi("  config: {retention.ms: 9.223372036854776e+18}"), "retention.ms: "));
  EXPECT_TRUE(refused(strimzi("  config: {retention.ms: 9223372036854775808}"), "not a valid value"));
  EXPECT_EQ(only(strimzi("  config: {cleanup.policy: 'delete,delete'}")).config.at("cleanup.policy"),
            "delete");
}

TEST_F(ManifestTest, HoweverItWasSavedItReadsTheSame) {
  const std::string clean =
      "# a comment\n---\nkind: ConfigMap\n---\ntopics:\n  orders:\n    partitions: 2\n---\n# the end\n";
  std::string utf16 = "\xFF\xFE";
  std::string crlf;
  std::string cr;
  for (const char c : clean) {
    utf16 += {c, '\0'};
    crlf += c == '\n' ? "\r\n" : std::string(1, c);
    cr += c == '\n' ? '\r' : c;
  }
  for (const std::string& text :
       {clean, "\xEF\xBB\xBF" + crlf, utf16, cr, "kind: X\n---\n\xEF\xBB\xBF" + clean}) {
    const Manifest manifest = must(read(text));
    EXPECT_EQ(manifest.topics.at(0).partitions, 2);
    EXPECT_TRUE(has(manifest.notes, "a document of kind 'ConfigMap' is not acted on"));
  }
}

TEST_F(ManifestTest, StrimzisNamesLabelsAndAnnotationsCount) {
  EXPECT_EQ(only(strimzi("  topicName: My_Topic")).name, "My_Topic");
  EXPECT_TRUE(must(read(strimzi("", "name: a, annotations: {strimzi.io/managed: 'false'}"))).topics.empty());
  EXPECT_TRUE(must(read(strimzi("", "name: a, annotations: {strimzi.io/pause-reconciliation: true}")))
                  .topics.empty());
  EXPECT_TRUE(has(must(read(strimzi("  replica: 3"))).notes, "t.yaml:5: 'spec.replica' is not acted on"));

  const std::string two = strimzi("", "name: a, labels: {strimzi.io/cluster: east}") + "---\n" +
                          strimzi("", "name: b, labels: {strimzi.io/cluster: west}");
  EXPECT_TRUE(refused(two, "choose one with --cluster"));
  EXPECT_EQ(must(read(two, {.cluster = "west"})).topics.at(0).name, "b");
  const std::string paused = strimzi("",
                                     "name: c, labels: {strimzi.io/cluster: north}, "
                                     "annotations: {strimzi.io/pause-reconciliation: true}");
  EXPECT_TRUE(must(read(two + "---\n" + paused, {.cluster = "north"})).topics.empty());
  EXPECT_TRUE(fails(read(strimzi("", "name: d"), {.cluster = "east"}), ErrorCode::kInvalidArgument,
                    "leave out --cluster"));
  EXPECT_TRUE(
      fails(read(two, {.cluster = "wets"}), ErrorCode::kInvalidArgument, "they name: 'east', 'west'"));
}

TEST_F(ManifestTest, TopicctlsMinutesSettingsPlacementAndVariablesCount) {
  const std::string text = R"(
meta: {name: '${STAGE}-orders', cluster: c, description: Costs $5}
spec:
  partitions: 2
  replicationFactor: 1
  retentionMinutes: 100
  placement: {strategy: static, staticAssignments: [[3], [4]]}
  settings: {follower.replication.throttled.replicas: ['1:3', '4:5'], flush.ms: ''}
  migration: {throttleMB: 5}
)";
  EXPECT_TRUE(refused(text, "t.yaml:2: name: the variable 'STAGE' is not set"));
  const Manifest manifest =
      must(read(text, {.variable = [](const std::string& /*name*/) { return "prod"; }}));
  const DesiredTopic& topic = manifest.topics.at(0);
  EXPECT_EQ(topic.name, "prod-orders");
  EXPECT_EQ(topic.config,
            (Settings{{"follower.replication.throttled.replicas", "1:3,4:5"}, {"retention.ms", "6000000"}}));
  EXPECT_EQ(topic.assignment, (Assignment{{3}, {4}}));
  EXPECT_EQ(topic.unset.at(0), "flush.ms");
  EXPECT_TRUE(has(manifest.notes, "'spec.migration' is not acted on"));
  EXPECT_TRUE(refused("meta: {name: a}\nspec: {retentionMinutes: 1, settings: {retention.ms: 5}}",
                      "settings has retention.ms too"));
}

TEST_F(ManifestTest, FaultsGiveTheirFileAndLine) {
  EXPECT_TRUE(refused("topics:\n  a: {}\n\tb: {}", "t.yaml:3: "));
  EXPECT_TRUE(refused("topics:\n  a: {}\n  a: {}", "t.yaml:3: a: it is given twice, first on line 2"));
  EXPECT_TRUE(refused("topics: {orders: {}}\n---\n" + strimzi(""),
                      "t.yaml:5: name: the topic orders is declared twice, first at "));
  EXPECT_TRUE(refused("topics:\n  a:\n    partition: 3", "t.yaml:3: partition: there is no such field"));
  EXPECT_TRUE(refused("topics:\n  a:\n    config: {retention.ms:5}", "with a space after the colon"));
  EXPECT_TRUE(refused("topics:\n  a:\n    config:\n      retention: {ms: 5}",
                      "t.yaml:4: retention: a map is not a config value"));
  EXPECT_TRUE(refused("topics:\n  a:\n    config:\n      x: \"open\n  b: {}\n",
                      "a quote from here on is never closed"));
  EXPECT_TRUE(refused("topics:\n  a b: {}", "has a character that is not allowed"));
  EXPECT_TRUE(refused("topics:\n  a:\n    config:\n      flush.ms:\n      nullable: 1",
                      "t.yaml:4: flush.ms: it has no value"));
  EXPECT_TRUE(refused("version:\u00a01\ntopics: {}", "t.yaml:1: a no-break space"));
  EXPECT_TRUE(refused("topic: {a: }", "there is no such section"));
  EXPECT_TRUE(refused(",", "not valid YAML"));
  EXPECT_TRUE(
      refused("topics:\n  a: &orders.v1 {}", "t.yaml:2: this is not valid YAML: the name after & or *"));
  EXPECT_EQ(must(read("topics: # it\x92s all\x85 b: {}\n\t# a tab\n\t\n\f\n  a: {}")).topics.size(), 1U);
  EXPECT_EQ(
      must(read(R"({"topics":{"a":{"config":{"note":"\ud83d\ude00"}}}})")).topics.at(0).config.at("note"),
      "\U0001F600");
}

TEST_F(ManifestTest, BombsAreRefused) {
  std::string laughs = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 20; ++i)
    laughs += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
  EXPECT_TRUE(refused(laughs, "the aliases expand past the limit"));
  std::string tower = "a0: &a0 [x]\n";
  for (int i = 1; i < 100; ++i) tower += fmt::format("a{0}: &a{0} [*a{1}]\n", i, i - 1);
  EXPECT_TRUE(refused(tower, "the aliases expand past the limit"));
  EXPECT_TRUE(refused("a: &a [*a]", "inside what it names"));
  EXPECT_TRUE(refused(std::string(100'000, '['), "the nesting passes the limit"));
}

TEST_F(ManifestTest, ADirectoryIsReadInDepthButNotWhatIsHidden) {
  for (const char* folder : {"team", ".git"}) std::filesystem::create_directory(dir / folder);
  dir.write("team/b.YML", "topics: {b: }");
  dir.write("a.json", R"({"topics": {"a": {}}})");
  dir.write(".git/c.yaml", "[");
  dir.write("README.md", "[");
  EXPECT_EQ(must(read_manifests({dir.path()})).topics.size(), 2U);
}

RC_GTEST_PROP(Manifests, SurviveEveryFormat, ()) {
  const auto word =
      rc::gen::element<std::string>("null", "no", "1e3", "010", "-", "A_b", "a.b", "..a", "true", "0");
  const auto value =
      rc::gen::element<std::string>("null", "~", "a: b", "#", " x", "é\n\"", "$HOME", "[1]", "*", "'");
  const DesiredTopic topic{
      .name = *word,
      .partitions = 3,
      .replication_factor = 2,
      .config = {
          {"x." + *word, *value},
          {"cleanup.policy", *rc::gen::element<std::string>("", "compact,delete")},
          {"retention.ms", *rc::gen::element<std::string>("-1", "0", "259200000", "9223372036854775807")}}};
  const TempDir dir;
  for (const ManifestFormat format :
       {ManifestFormat::kTopicconf, ManifestFormat::kStrimzi, ManifestFormat::kTopicctl}) {
    const DesiredTopic read =
        must(read_manifests({dir.write("t", format_manifest({topic}, format, {"c", "e", "r"}))}))
            .topics.at(0);
    RC_ASSERT(std::tie(read.name, read.partitions, read.replication_factor, read.config) ==
              std::tie(topic.name, topic.partitions, topic.replication_factor, topic.config));
  }
}

TEST_F(ManifestTest, LegacyMapsAreConvertedWithTheirUnits) {
  const LegacyConfig legacy = must(read_legacy(dir.write("server.properties", R"(brokerid=0
topic.log.retention.hours=a:597, b : 1,
topic.log.roll.hours=a:1,a:2:x
log.segment.bytes.per.topic=a:1048576
topic.log.retention.size=b:5000000000
log.flush.interval.ms.per.topic=b:10
topic.partition.count.map=a:3
)")));
  EXPECT_EQ(
      legacy.topics.at(0).config,
      (Settings{{"retention.ms", "2149200000"}, {"segment.bytes", "1048576"}, {"segment.ms", "7200000"}}));
  EXPECT_EQ(legacy.topics.at(1).config,
            (Settings{{"flush.ms", "10"}, {"retention.bytes", "5000000000"}, {"retention.ms", "3600000"}}));
  EXPECT_EQ(legacy.lines.size(), 5U);
  EXPECT_TRUE(has(legacy.notes, ":7: topic.partition.count.map: no topic config key stands for it"));
  EXPECT_TRUE(has(legacy.notes, "a is listed twice"));

  for (const char* bad :
       {"a", "a:0", "a:x", "a:9223372036854775807", "a b:1", "a:1\nlog.retention.hours.per.topic=a:2"})
    EXPECT_TRUE(fails(read_legacy(dir.write("bad", "topic.log.retention.hours=" + std::string(bad))),
                      ErrorCode::kInvalidArgument, "bad:"))
        << bad;
}

}  // namespace
}  // namespace topicconf::testing
