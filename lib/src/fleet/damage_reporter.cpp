#include "fleet/damage_reporter.h"

#include <set>
#include <string>

#include "async/wait.h"

namespace topicconf::fleet {

async::Task<> report_damage(follow::Context& context, const AgentFacts& facts) {
  constexpr std::chrono::seconds kRosterPause{5};
  std::set<std::string> logged;
  async::Instant next_read{};
  std::optional<GuardCoverage> coverage;
  for (;;) {
    if (!context.client.connected() || facts.damage(coverage).empty()) {
      coverage.reset();
      next_read = {};
    } else if (context.loop().now() >= next_read) {
      const Result<RosterSummary> roster = co_await context.duties.summarize_roster();
      coverage = roster ? std::optional(roster->coverage) : std::nullopt;
      next_read = context.loop().now() + kRosterPause;
    }
    context.tracker.update([&](AgentStatus& status) { status.coverage = coverage; });

    std::set<std::string> current;
    for (const Problem& problem : facts.damage(coverage)) {
      current.insert(problem.message());
      if (!logged.contains(problem.message()))
        context.log.error("{}: {}", to_string(problem.level), problem.message());
    }
    logged = std::move(current);
    co_await async::sleep(context.loop(), follow::kPollInterval);
  }
}

}  // namespace topicconf::fleet
