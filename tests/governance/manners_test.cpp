// How much the command says, and how it helps at a terminal.
#include <csignal>

#include <fmt/format.h>

#include "base/shell.h"
#include "governance/command_test.h"

namespace topicconf::testing {
namespace {

class Manners : public CommandTest {
 protected:
  Manners() {
    for (int i = 0; i < 20; ++i) {
      tree.create_topic(fmt::format("t{:02}", i), retention_of("172800000"));
      all = all + Words{"--topic", fmt::format("t{:02}", i)};
    }
  }

  [[nodiscard]] Words altering(const Words& topics, const std::string& config) const {
    return Words{"configs",
                 "--alter",
                 "--add-config",
                 config,
                 "--server-properties",
                 dir.write("server.properties", "broker.id=0")} +
           topics;
  }
  [[nodiscard]] Words on_terminal(const Words& arguments) const {
    const std::string command = ShellCommand("exec")
                                    .word(program("topicconf"))
                                    .words(arguments)
                                    .option("--zookeeper", ensemble)
                                    .text();
    return {"script", "--quiet", "--return", "--command", command, "/dev/null"};
  }
  [[nodiscard]] static std::string complete(const Words& words) {
    return run(Words{program("topicconf"), "--complete"} + words).out;
  }

  const Words one = {"--topic", "t00"};
  Words all;
};

TEST_F(Manners, AWriteThatNeedsNoAttentionAddsOneLineWhoseCommandUndoesIt) {
  tree.put_config("t05", {{"retention.ms", "172800000"}, {"flush.ms", "9"}});
  for (const Words& topics : {one, all}) {
    const Outcome outcome = cli(altering(topics, "flush.ms=5"));
    EXPECT_EQ(lines_of(outcome.out).size(), topics.size() / 2);
    ASSERT_EQ(lines_of(outcome.err).size(), 1) << outcome.err;
    const std::string lead = "note: this is the cluster at " + ensemble + "; to undo: ";
    ASSERT_TRUE(outcome.err.starts_with(lead)) << outcome.err;
    ASSERT_EQ(run({"bash", "-c", "PATH=$0:$PATH; " + outcome.err.substr(lead.size()), program("")}).exit, 0);
    EXPECT_EQ(stored("t00"), retention_of("172800000"));
    EXPECT_EQ(stored("t19"), retention_of("172800000"));
    EXPECT_EQ(stored("t05").at("flush.ms"), "9");
  }
}

TEST_F(Manners, SoDoesApply) {
  const Outcome outcome =
      cli({"apply", "--yes", "-f", dir.write("t.yaml", "topics: {t00: {config: {flush.ms: 7}}}")});
  ASSERT_EQ(lines_of(outcome.err).size(), 1) << outcome.err;
  const std::string undo = outcome.err.substr(outcome.err.find("to undo: ") + 9);
  ASSERT_EQ(run({"bash", "-c", program("") + undo}).exit, 0);
  EXPECT_EQ(stored("t00"), retention_of("172800000"));
}

TEST_F(Manners, NothingIsSaidOnceForEachTopicButAQuestionNamesThemAll) {
  const Outcome refused = cli(altering(all, "retention.ms=1d"));
  EXPECT_EQ(refused.exit, 1);
  EXPECT_TRUE(has(refused.err, "t18, t19: retention.ms falls from 2d to 1d"));
  const Outcome cut = cli(altering(all, "retention.ms=1d") + Words{"--allow-data-loss"});
  EXPECT_TRUE(has(cut.err, "t18, t19: retention.ms falls from 2d to 1d"));
  for (const Outcome& outcome : {refused, cut}) EXPECT_LT(lines_of(outcome.err).size(), 7) << outcome.err;

  for (int i = 0; i < 20; ++i)
    tree.put_config(fmt::format("t{:02}", i), retention_of(std::to_string(90'000'000 + i)));
  EXPECT_TRUE(has(cli(altering(all, "retention.ms=1d") + Words{"--allow-data-loss"}).err,
                  "t18, t19: likewise, with other figures [retention-cut]"));
}

TEST_F(Manners, WhatAQuestionShowedIsNotShownAgain) {
  Process terminal(on_terminal(altering(one, "retention.ms=1d")));
  ASSERT_EVENTUALLY(has(terminal.out(), "[y/N]"));
  terminal.type("y\n");
  ASSERT_EQ(terminal.wait(), 0);
  const std::string said = terminal.out();
  EXPECT_TRUE(has(said, "falls from"));
  EXPECT_EQ(said.find("falls from"), said.rfind("falls from")) << said;
}

TEST_F(Manners, QuietLeavesWarningsErrorsAndWhatWasAskedFor) {
  const Words quiet = {"--quiet"};
  EXPECT_EQ(expect(0, altering(all, "flush.ms=5") + quiet), "");
  const Outcome cut = cli(altering(one, "retention.ms=1d") + Words{"--allow-data-loss"} + quiet);
  EXPECT_EQ(cut.out, "");
  EXPECT_EQ(cut.err,
            "warning: topic t00: retention.ms falls from 2d to 1d, which will delete the data beyond that\n");
  EXPECT_EQ(expect(0, Words{"get", "t00", "flush.ms"} + quiet), "5\n");
  EXPECT_TRUE(has(expect(0, altering(one, "flush.ms=6") + Words{"--dry-run"} + quiet), "+ flush.ms=6"));
  EXPECT_EQ(json_of(altering(one, "flush.ms=6") + quiet).at("written"), true);

  const Words apply = {"apply", "-f", dir.write("t.yaml", "topics: {t00: {config: {flush.ms: 7}}}"),
                       "--quiet"};
  const Process asking(on_terminal(apply));
  ASSERT_EVENTUALLY(has(asking.out(), "[y/N]"));
  EXPECT_TRUE(has(asking.out(), "+ flush.ms=7"));
  EXPECT_EQ(expect(0, apply + Words{"--yes"}), "");
  dir.write("t.yaml", "topics: {t01: {config: {retention.ms: 2592000}}, t02: {config: {retention.ms: 30d}}}");
  const Outcome slip = cli(apply + Words{"--yes", "--allow-data-loss"});
  EXPECT_EQ(slip.out, "");
  for (const char* warning :
       {"t01: retention.ms falls from 2d to 43m12s", "did you mean 30d?", "[retention]"})
    EXPECT_TRUE(has(slip.err, warning));
}

TEST_F(Manners, DangerHasColourOnlyOnATerminalThatWantsIt) {
  const Words plan = {"plan", "-f", dir.write("t.yaml", "topics: {t00: {config: {retention.ms: 1d}}}")};
  EXPECT_TRUE(
      has(run(on_terminal(plan), {"TERM=xterm", "NO_COLOR="}).out, "\x1B[1;31m  DELETES DATA\x1B[0m"));
  EXPECT_FALSE(has(run(on_terminal(plan), {"TERM=xterm", "NO_COLOR=1"}).out, "\x1B"));
  const std::string piped = expect(2, plan);
  EXPECT_TRUE(piped.starts_with("~ t00  DELETES DATA\n")) << piped;
  EXPECT_TRUE(has(piped, "Not declared, and left alone: 19 topics"));
  EXPECT_FALSE(has(piped, "t19"));
}

TEST_F(Manners, AWaitSaysWhomItIsFor) {
  const auto agent = beside(0);
  agent->signal(SIGSTOP);
  Process writer(Words{program("topicconf")} + altering(one, "flush.ms=5") +
                 Words{"--zookeeper", ensemble, "--wait", "--wait-timeout", "2m"});
  EXPECT_TRUE(eventually([&] { return has(writer.err(), "waiting up to 2m for agent-0"); })) << writer.err();
  agent->signal(SIGCONT);
  EXPECT_EQ(writer.wait(), 0) << writer.err();
}

TEST_F(Manners, HelpIsGroupedAndASlipGetsASuggestion) {
  const auto said = [](const Words& arguments) {
    const Outcome outcome = run(Words{program("topicconf")} + arguments);
    return outcome.out + outcome.err;
  };
  EXPECT_TRUE(has(said({"help"}), "Undo an accident:\n  rollback"));
  const std::string help = said({"help", "configs"});
  EXPECT_EQ(help, said({"configs", "--help"}));
  EXPECT_TRUE(has(help, "Connection:\n  --zookeeper"));
  EXPECT_TRUE(has(said({"stauts"}), "did you mean `topicconf status`?"));
  EXPECT_TRUE(has(said({"undo"}), "did you mean `topicconf rollback`?"));
  EXPECT_TRUE(has(said({"configs", "--dry-rnu"}), "did you mean --dry-run?"));
}

TEST_F(Manners, TopicsAndKeysComplete) {
  tree.put("/brokers/topics/t19$(touch x)", "{}");
  EXPECT_EQ(complete({"get", "--zookeeper", ensemble, "t19"}), "t19\n");
  EXPECT_EQ(complete({"configs", "--zookeeper=" + ensemble, "--alter", "--topic=t07"}), "--topic=t07\n");
  EXPECT_EQ(complete({"get", "t00", "retention.m"}), "retention.ms\n");
  EXPECT_EQ(complete({"configs", "--add-config", "flush.ms=1,retention.b"}), "flush.ms=1,retention.bytes=\n");
  EXPECT_EQ(complete({"policy", "s"}), "set\nshow\n");
  EXPECT_EQ(complete({"plan", "-f", ""}), "");
}

TEST(LintOfFiles, NeedsNoCluster) {
  const TempDir dir;
  const std::string policy =
      dir.write("policy.yaml",
                "rules: {retention: {limit: 7d, severity: error}}\n"
                "defaults: {replication-factor: 2}\nkeys: {min.insync.replicas: {min: 2, topics: [c]}}");
  const auto lint = [&](int exit, const std::string& topics, const Words& more = {}) {
    const Outcome outcome = run(
        Words{program("topicconf"), "lint", "-f", dir.write("t.yaml", topics), "--policy", policy} + more);
    EXPECT_EQ(outcome.exit, exit) << outcome.out << outcome.err;
    return outcome.out + outcome.err;
  };
  const std::string clean =
      lint(0, "ignore: [b]\ntopics: {a: {config: {retention.ms: 1d}}, b: {partitions: 999}}");
  EXPECT_TRUE(has(clean, "0 findings in 1 topic.") && has(clean, "no cluster was asked")) << clean;

  const std::string said =
      lint(2,
           "topics:\n  a: {config: {retention.ms: 30d}}\n  b: {config: {retension.ms: 1}}\n"
           "  c: {config: {segment.ms: 86400}}\n  d: {config: {min.insync.replicas: 3}}\n");
  for (const char* part : {"error: topic a: retention.ms is 30d", "t.yaml:2)", "did you mean retention.ms?",
                           "did you mean 1d?", "[key:min.insync.replicas]", "problem: topic d ("})
    EXPECT_TRUE(has(said, part));
  EXPECT_TRUE(has(lint(1, "topics:\n  a: {config: {retention.ms: soon}}"), "t.yaml:2"));

  EXPECT_TRUE(has(lint(2, "topics: {x.y: {}, x_y: {}}"), "collides with the topic x.y"));
  lint(0, "topics: {a: {config: {acme.key: 1}}}", {"--allow-unknown"});

  const std::string zstd = "topics: {a: {config: {compression.type: zstd}}}";
  lint(0, zstd);
  lint(2, zstd, {"--kafka-version", "1.1.1"});
  EXPECT_TRUE(
      has(lint(2, zstd, {"--server-properties", dir.write("server.properties", "log.retention.hours=720")}),
          "30d by default"));
}

}  // namespace
}  // namespace topicconf::testing
