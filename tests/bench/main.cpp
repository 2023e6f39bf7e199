// Usage: bench OUT_DIR [--quick] [brokers|reads|following|fleet|commands|large|usage|losses|growth|memory]...
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>

#include "bench/scenarios.h"

namespace topicconf::bench {
namespace {

struct Scenario {
  std::string name;
  void (*measure)(const Scale&, Results&);
};

void run(const std::filesystem::path& out, std::set<std::string> words) {
  const bool quick = words.erase("--quick") > 0;
  const Scale scale =
      quick ? Scale{200, 400, 40, 1, 5, std::chrono::seconds(1), std::chrono::seconds(3)} : Scale();

  std::vector<Scenario> chosen = {{"brokers", measure_brokers}, {"following", measure_following},
                                  {"reads", measure_reads},     {"commands", measure_commands},
                                  {"large", measure_large},     {"usage", measure_usage},
                                  {"losses", measure_losses},   {"fleet", measure_fleet},
                                  {"growth", measure_growth},   {"memory", measure_memory}};
  if (!words.empty())
    std::erase_if(chosen, [&](const Scenario& scenario) { return words.erase(scenario.name) == 0; });
  if (!words.empty())
    throw std::invalid_argument(*words.begin() +
                                " is not --quick, brokers, following, reads, commands, large, usage, losses, "
                                "fleet, growth or memory");

  Results results;
  for (const Scenario& scenario : chosen) {
    std::cerr << "Measuring " << scenario.name << '\n';
    scenario.measure(scale, results);
  }
  std::filesystem::create_directories(out);
  std::ofstream(out / "results.json") << to_json(results);
  std::ofstream(out / "latency.svg") << to_svg(results.field);
  std::cout << to_markdown(results) << "\nThe JSON and the chart are in " << out.string() << ".\n";
  if (quick) std::cout << "This was a quick run, whose figures mean nothing.\n";
}

}  // namespace
}  // namespace topicconf::bench

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw std::invalid_argument("name a directory for the results");
    topicconf::bench::run(argv[1], {argv + 2, argv + argc});
    return 0;
  } catch (const std::exception& failure) {
    std::cerr << "error: " << failure.what() << '\n';
    return 1;
  }
}
