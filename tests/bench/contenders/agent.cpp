// Our own contender: agents with a subscriber each.
// Usage: bench-agent HOST:PORT [--fleet COUNT | --state-dir DIR]
#include <span>
#include <string>

#include <topicconf/agent.h>

#include "witness.h"

namespace topicconf::bench {
namespace {

int run(const std::vector<std::string>& arguments) {
  const std::string flag = arguments.size() == 3 ? arguments[1] : "";
  AgentOptions options{.ensemble = arguments[0], .ready_timeout = std::chrono::minutes(5), .collect = false};
  if (flag == "--state-dir") {  // As the service runs.
    options.state_dir = arguments[2];
    options.id = "bench";
  }

  Witness witness;
  std::vector<Agent> agents;
  std::vector<Subscription> subscriptions;
  while (agents.size() < (flag == "--fleet" ? std::stoul(arguments[2]) : 1)) {
    if (flag == "--fleet") options.id = "agent" + std::to_string(agents.size());
    Result<Agent> agent = Agent::open(options);
    if (!agent) {
      std::cerr << agent.error().message() << '\n';
      return 1;
    }
    const auto tell = [&](const Change& change) {
      witness.saw(change.after().get(keys::kRetentionTime).value_or({}).count());
    };
    subscriptions.push_back(agents.emplace_back(std::move(*agent)).subscribe(tell, Replay::kNothing));
  }
  witness.serve();
  return 0;
}

}  // namespace
}  // namespace topicconf::bench

int main(int argc, char** argv) { return argc < 2 ? 1 : topicconf::bench::run({argv + 1, argv + argc}); }
