// Our own contender: agents with a subscriber each.
// Usage: bench-agent HOST:PORT MODE VALUE
//   --state-dir DIR   One agent as the service runs it. It is ready once it serves, from the cache or not.
//   --in-sync DIR     The same, but ready only once it is in sync.
//   --fleet COUNT     So many agents on the roster.
//   --sessions COUNT  The same, but each reports 1 when it is in sync in a new session, and no change.
#include <string>
#include <thread>

#include <topicconf/agent.h>

#include "witness.h"

namespace topicconf::bench {
namespace {

constexpr std::chrono::minutes kLongestLoad{5};

void report_new_sessions(const std::vector<Agent>& agents, Witness& witness, const std::stop_token& stop) {
  for (const Agent& agent : agents) {
    while (!stop.stop_requested() &&
           !(agent.in_sync() && agent.status().resyncs.contains(ResyncCause::kNewSession)))
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    witness.saw(1);
  }
}

int run(const std::string& address, const std::string& mode, const std::string& value) {
  const bool alone = mode == "--state-dir" || mode == "--in-sync";
  AgentOptions options{.ensemble = address, .ready_timeout = kLongestLoad, .collect = alone};
  if (alone) options.state_dir = value;

  Witness witness;
  std::vector<Agent> agents;
  std::vector<Subscription> subscriptions;
  while (agents.size() < (alone ? 1 : std::stoul(value))) {
    options.id = "agent" + std::to_string(agents.size());
    Result<Agent> agent = Agent::open(options);
    if (!agent) {
      std::cerr << agent.error().message() << '\n';
      return 1;
    }
    if (mode == "--in-sync" && !agent->wait_until_in_sync(kLongestLoad)) return 1;
    const auto tell = [&](const Change& change) {
      witness.saw(change.after().get(keys::kRetentionTime).value_or({}).count());
    };
    subscriptions.push_back(agents.emplace_back(std::move(*agent)).subscribe(tell, Replay::kNothing));
  }
  const std::jthread reporter([&](const std::stop_token& stop) {
    if (mode == "--sessions") report_new_sessions(agents, witness, stop);
  });
  witness.serve();
  return 0;
}

}  // namespace
}  // namespace topicconf::bench

int main(int argc, char** argv) { return argc != 4 ? 1 : topicconf::bench::run(argv[1], argv[2], argv[3]); }
