// Runs contenders/reads.cpp, and sets its figures side by side.
#include <map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "bench/scenarios.h"

namespace topicconf::bench {

void measure_reads(const Scale& scale, Results& results) {
  const testing::Outcome outcome = testing::run(
      {testing::program("bench-reads"), "--benchmark_format=json",
       "--benchmark_enable_random_interleaving=true", fmt::format("--benchmark_repetitions={}", scale.rounds),
       fmt::format("--benchmark_min_time={}", scale.rounds > 1 ? 0.3 : 0.01)});
  const nlohmann::json report = nlohmann::json::parse(outcome.out);
  std::map<std::string, Samples> nanoseconds;  // For one read, by the clock on the wall.
  for (const auto& run : report.at("benchmarks")) {
    if (run.at("run_type") == "iteration")
      nanoseconds[run.at("name")].push_back(run.at("real_time").get<double>() *
                                            run.at("threads").get<double>());
  }

  const auto compare = [&](std::string name, const char* ours, const char* theirs,
                           std::optional<double> at_most) {
    const double left = median(nanoseconds.at(ours));
    const double right = median(nanoseconds.at(theirs));
    results.measures.push_back({std::move(name), left / right, "×", against(left, right, "ns"), at_most});
  };
  compare("A read through a handle, against a plain pointer", "handle/threads:1", "pointer/threads:1", 3);
  compare("The same with two readers and a writer, against one reader", "handle_with_writer/threads:2",
          "handle/threads:1", 1);
  compare("A value by name, against `shared_mutex` and `unordered_map`", "by_name/threads:1",
          "locked_map/threads:1", 1);
  compare("The same with two readers", "by_name/threads:2", "locked_map/threads:2", 1);
  compare("A whole snapshot by name, against that one value", "snapshot_by_name/threads:1",
          "locked_map/threads:1", {});
}

}  // namespace topicconf::bench
