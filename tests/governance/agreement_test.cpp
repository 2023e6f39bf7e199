// One table of changes, given to every writer with no consent. They must all come to the same verdict.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "c/inside_kafka.h"
#include "support/cluster_test.h"

namespace topicconf::testing {
namespace {

constexpr const char* kPasses = "passes";
constexpr const char* kNeedsConsent = "needs consent";
constexpr const char* kIsProtected = "is protected";

struct ChangeCase {
  const char* name;
  std::string topic;
  Settings before;
  Settings after;
  std::string verdict;
};

void PrintTo(const ChangeCase& change, std::ostream* out) { *out << change.name; }

std::vector<ChangeCase> change_cases() {
  const Settings day = retention_of("86400000");
  const Settings month = retention_of("2592000000");
  const Settings compact = {{"cleanup.policy", "compact"}};
  return {
      {"Raise", "orders", day, month, kPasses},
      {"OtherKey", "orders", {}, {{"segment.ms", "3600000"}}, kPasses},
      {"Cut", "orders", month, day, kNeedsConsent},
      {"SizeLimit", "orders", {}, {{"retention.bytes", "2000000000"}}, kNeedsConsent},
      {"RemovalToAShorterDefault", "orders", month, {}, kNeedsConsent},
      {"RemovalToALongerDefault", "orders", day, {}, kPasses},
      {"Compaction",
       "orders",
       retention_of("-1"),
       {{"retention.ms", "-1"}, {"cleanup.policy", "compact"}},
       kNeedsConsent},
      {"CompactionRemoved", "orders", compact, {}, kNeedsConsent},
      {"UncleanElection", "orders", {}, {{"unclean.leader.election.enable", "true"}}, kNeedsConsent},
      {"VendorsKeyRemoved", "orders", {{"confluent.tier.enable", "true"}}, {}, kNeedsConsent},
      {"ExemptCut", "scratch", month, day, kPasses},
      {"ProtectedCut", "ledger", month, day, kIsProtected},
      {"ProtectedRaise", "ledger", day, month, kPasses},
      {"StateLost", "_schemas", compact, {{"cleanup.policy", "delete"}}, kIsProtected},
      {"StateKept", "_schemas", {}, compact, kPasses},
  };
}

class Writers : public ClusterTest, public ::testing::WithParamInterface<ChangeCase> {
 protected:
  Writers() {
    tree.add_broker(0);
    tree.create_topic(change.topic, change.before);
    // At this severity a broker asks for consent too, which a client cannot give.
    const auto policy =
        R"({"protect":["ledger"],"rules":{"data-loss":{"severity":"error","exempt":["scratch"]}}})";
    must(admin.set_policy(must(Policy::from_json(policy, "the policy"))));
  }

  /// From what a writer said. It must have written exactly if it did not refuse.
  std::string verdict(const std::string& refusal) {
    const Settings stored = must(admin.read_configs({change.topic})).at(0).overrides;
    EXPECT_EQ(stored, refusal.empty() ? change.after : change.before) << refusal;
    tree.put_config(change.topic, change.before);
    return name_of(refusal);
  }
  template <class T>
  std::string verdict(const Result<T>& result) {
    return verdict(result ? "" : result.error().message());
  }
  static std::string name_of(const std::string& refusal) {
    if (has(refusal, " is protected")) return kIsProtected;
    if (has(refusal, "needs consent") || has(refusal, "nobody has agreed") ||
        has(refusal, "data-loss: error"))
      return kNeedsConsent;
    return refusal.empty() ? kPasses : refusal;
  }

  /// Makes the change the revert of a temporary one, which is due at that time.
  void record_revert(std::int64_t due_ms) {
    nlohmann::json record = {
        {"version", 1},
        {"topic", change.topic},
        {"config_only", false},
        {"author", ""},
        {"reason", ""},
        {"czxid", std::to_string(tree.send(zk::stat("/brokers/topics/" + change.topic)).stat.czxid)}};
    const auto or_null = [](const std::optional<std::string>& value) {
      return value ? nlohmann::json(*value) : nlohmann::json();
    };
    for (const Difference& step : differences(change.before, change.after)) {
      record["keys"][step.key] = {{"original", or_null(step.after)},
                                  {"temporary", or_null(step.before)},
                                  {"due_ms", due_ms},
                                  {"consent", "none"},
                                  {"earlier", nlohmann::json::array()}};
    }
    tree.put("/topicconf/reverts", R"({"version":1})");
    tree.put(revert_path, record.dump());
  }

  const ChangeCase& change = GetParam();
  const std::string revert_path = "/topicconf/reverts/" + change.topic;
  const std::string properties = dir.write("server.properties", "broker.id=0\nzookeeper.connect=" + ensemble);
  Admin admin = open_admin({.ensemble = ensemble, .server_properties = properties});
};

TEST_P(Writers, AllAgree) {
  Words command = {"configs", "--alter", "--topic", change.topic, "--replace", "--server-properties",
                   properties};
  for (const auto& [key, value] : change.after)
    command = command + Words{"--add-config", fmt::format("{}={}", key, value)};
  const Outcome outcome = cli(command);
  EXPECT_EQ(verdict(outcome.exit == 0 ? "" : outcome.err), change.verdict) << "the command";

  DesiredTopic desired{.name = change.topic, .config = change.after};
  for (const Difference& step : differences(change.before, change.after)) {
    if (!step.after) desired.unset.push_back(step.key);
  }
  EXPECT_EQ(verdict(admin.apply(must(admin.plan({desired})))), change.verdict) << "apply";

  const std::string path = "/config/topics/" + change.topic;
  const Repairs repairs{must(admin.examine()).repairs.cluster,
                        {{path, tree.get(path), config_json(change.after)}}};
  EXPECT_EQ(verdict(admin.repair(repairs)), change.verdict) << "a repair";

  record_revert(4'000'000'000'000);
  EXPECT_EQ(verdict(admin.revert_now(change.topic)), change.verdict) << "a revert by hand";

  record_revert(1);
  Agent agent = open_agent({.ensemble = ensemble, .server_properties = properties});
  std::string obstacle;
  ASSERT_EVENTUALLY([&] {
    for (const std::string& problem : agent.status().problems) {
      if (has(problem, "is overdue (")) obstacle = problem;
    }
    return !obstacle.empty() || !tree.exists(revert_path);
  }());
  EXPECT_EQ(verdict(obstacle), change.verdict) << "an agent's revert";

  const Result<void> allowed =
      c::check_alter(agent, change.topic, {change.after.begin(), change.after.end()}, true, {});
  EXPECT_EQ(name_of(allowed ? "" : allowed.error().message()), change.verdict) << "the plug-in";
}

INSTANTIATE_TEST_SUITE_P(Consent, Writers, ::testing::ValuesIn(change_cases()),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace topicconf::testing
