// Whole runs of the command, from start to exit.
#include <fmt/format.h>

#include "bench/scenarios.h"
#include "support/jvm.h"

namespace topicconf::bench {
namespace {

/// The median of `runs`, whose command may differ with the run's number.
double time_runs(std::size_t runs, const std::function<Words(std::size_t)>& command, int expected = 0) {
  Samples times;
  while (times.size() < runs) times.push_back(time_process(command(times.size()), expected));
  return median(times);
}

Words our_command(const Stage& stage, const Words& arguments) {
  return Words{testing::program("topicconf")} + arguments + Words{"--zookeeper", stage.address()};
}

Measure alter(const Stage& stage, const Scale& scale) {
  const double ours = time_runs(10 * scale.rounds, [&](std::size_t run) {
    return our_command(stage, {"configs", "--alter", "--topic", Stage::topic(0), "--add-config",
                               fmt::format("flush.ms={}", run)});
  });
  // Kafka 3.9 no longer alters a topic through ZooKeeper. A broker's config takes the same steps.
  const double theirs = time_runs(scale.rounds, [&](std::size_t run) {
    return testing::java({"kafka.admin.ConfigCommand", "--zookeeper", stage.address(), "--alter",
                          "--entity-type", "brokers", "--entity-name", "1", "--add-config",
                          fmt::format("log.retention.ms={}", 1000 + run)});
  });
  return {.name = "`configs --alter`: faster than Kafka's `ConfigCommand` on a broker's config by",
          .value = theirs / ours,
          .unit = "×",
          .detail = against(ours, theirs, "ms"),
          .at_least = 30};
}

/// Plan and apply are given a file that changes every topic.
void measure_files(const Stage& stage, const Scale& scale, Results& results) {
  const double bare = time_runs(
      scale.rounds, [&](std::size_t /*run*/) { return stage.floor({"/config/topics", "/brokers/topics"}); });
  const auto add = [&](const char* command, double took) {
    results.measures.push_back(
        {fmt::format("`{}` of {} topics, against a bare read of their znodes", command, stage.topics()),
         took / bare, "×", against(took, bare, "ms"), 10});
  };
  const testing::TempDir dir;
  std::string text = testing::run(our_command(stage, {"export"})).out;
  for (std::size_t at = 0; (at = text.find("retention.ms: 1d", at)) != std::string::npos;)
    text.replace(at, 16, "retention.ms: 2d");
  const std::string file = dir.write("topics.yaml", text);

  add("export", time_runs(scale.rounds, [&](std::size_t /*run*/) { return our_command(stage, {"export"}); }));
  add("plan",
      time_runs(
          scale.rounds, [&](std::size_t /*run*/) { return our_command(stage, {"plan", "-f", file}); }, 2));
  add("apply", time_process(our_command(
                   stage, {"apply", "--yes", "-f", file})));  // Once: a second would pass the backlog limit.
}

}  // namespace

void measure_commands(const Scale& scale, Results& results) {
  Stage stage;
  stage.grow(scale.small);
  for (std::size_t round = 0; round < scale.rounds; ++round)
    time_process(stage.floor());  // Warms the server's JIT.
  measure_files(stage, scale, results);
  results.measures.push_back(alter(stage, scale));
}

}  // namespace topicconf::bench
