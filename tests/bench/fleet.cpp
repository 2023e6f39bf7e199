// Many agents on one server.
#include <csignal>
#include <map>

#include <fmt/format.h>

#include <topicconf/agent.h>

#include "bench/contenders/witness.h"
#include "bench/scenarios.h"
#include "support/expect.h"
#include "support/proxy.h"
#include "support/wait.h"
#include "znode/codec/agent_record.h"
#include "znode/paths.h"

namespace topicconf::bench {
namespace {

using namespace std::chrono_literals;

void measure_spread(Stage& stage, const Scale& scale, std::vector<Measure>& out) {
  Contender fleet(stage.agent() + Words{"--fleet", std::to_string(scale.fleet)});

  // Each change goes to a topic of its own, so that no agent can merge two.
  const std::size_t changes = scale.changes / 20;
  fleet.collect(stage.change(changes, 100ms, changes), changes * scale.fleet);
  const double requests = stage.requests();
  const double cpu = stage.server_cpu_ms();
  const Events sent = stage.change(changes, 300ms, changes);
  std::map<std::int64_t, std::int64_t> last_seen;
  for (const Event& seen : fleet.collect(sent, changes * scale.fleet)) last_seen[seen.value] = seen.time_ns;

  Samples spread;
  for (const Event& change : sent)
    spread.push_back(static_cast<double>(last_seen.at(change.value) - change.time_ns) / 1e6);
  const auto count = static_cast<double>(changes);
  const std::string agents = fmt::format("{} agents: ", scale.fleet);
  out.push_back({agents + "until the last has a change, median", median(spread), "ms",
                 "at worst " + figure(percentile(spread, 100)) + " ms"});
  out.push_back({agents + "requests for each change", (stage.requests() - requests) / count, ""});
  out.push_back(
      {agents + "the server's CPU time for each change", (stage.server_cpu_ms() - cpu) / count, "ms"});
  fleet.stop();
}

/// The agents are paused until the server has ended every session. It is timed from then.
void lose_sessions(Stage& stage, const Scale& scale, std::vector<Measure>& out) {
  Contender fleet(stage.agent() + Words{"--sessions", std::to_string(scale.fleet)});
  const auto count_live = [&] {
    std::size_t live = 0;
    for (const std::string& id : stage.tree().children(znode::kAgents))
      live += stage.tree().children(znode::child_path(znode::kAgents, id)).size();
    return live;
  };
  const bool joined = testing::eventually([&] { return count_live() == scale.fleet; });
  fleet.signal(SIGSTOP);
  if (!joined || !testing::eventually([&] { return count_live() == 0; }))
    throw std::runtime_error("the sessions did not begin, or did not end");

  const double requests = stage.requests();
  const double cpu = stage.server_cpu_ms();
  const std::int64_t start = monotonic_ns();
  fleet.signal(SIGCONT);
  const double took = static_cast<double>(fleet.collect({{1, 0}}, scale.fleet).back().time_ns - start) / 1e6;
  out.push_back({fmt::format("{} agents lose their sessions, {} topics: until all are in sync", scale.fleet,
                             stage.topics()),
                 took, "ms",
                 fmt::format("{} requests, {} ms of the server's CPU", figure(stage.requests() - requests),
                             figure(stage.server_cpu_ms() - cpu))});
  fleet.stop();
}

/// Both clients' links fall silent at one moment, and neither is closed.
Measure notice_silence(const Stage& stage) {
  testing::Proxy proxy(stage.port());
  std::vector<Agent> agents;
  for (const ZooKeeperClient client : {ZooKeeperClient::kAsio, ZooKeeperClient::kC})
    agents.push_back(
        testing::must(Agent::open({.ensemble = proxy.address(), .credentials = {.client = client}})));
  proxy.set(testing::Proxy::Mode::kSilent);
  const std::int64_t start = monotonic_ns();
  Samples took(agents.size());
  const auto all_noticed = [&] {
    for (std::size_t i = 0; i < agents.size(); ++i) {
      if (took[i] == 0 && !agents[i].in_sync()) took[i] = static_cast<double>(monotonic_ns() - start) / 1e6;
    }
    return std::ranges::count(took, 0) == 0;
  };
  if (!testing::eventually(all_noticed)) throw std::runtime_error("an agent did not notice the silence");
  return ratio("Noticing a silent server: the Asio client against the C client", took[0], took[1], 1.01);
}

}  // namespace

void measure_fleet(const Scale& scale, Results& results) {
  std::vector<Measure>& out = results.measures;
  Stage stage({"maxSessionTimeout=" + std::to_string(scale.session / 1ms)});
  stage.grow(scale.small / 10);
  measure_spread(stage, scale, out);
  out.push_back(notice_silence(stage));
  stage.grow(scale.small);
  lose_sessions(stage, scale, out);
}

}  // namespace topicconf::bench
