#include "cli/output/rollout.h"

#include <map>

#include <fmt/format.h>

#include <topicconf/units.h>

#include "cli/command.h"
#include "cli/output/guards.h"

namespace topicconf::cli {

void name_the_awaited(const Rollout& so_far, bool needs_brokers, std::chrono::milliseconds limit) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const Rollout::Pending& agent : so_far.pending) by_reason[agent.reason].push_back(agent.agent);
  std::vector<std::string> awaited;
  awaited.reserve(by_reason.size());
  for (const auto& [reason, agents] : by_reason)
    awaited.push_back(fmt::format("{} ({})", fmt::join(agents, ", "), reason));
  if (awaited.empty() && needs_brokers && !so_far.unconfirmed_brokers.empty())
    awaited.push_back(name_brokers(so_far.unconfirmed_brokers));
  if (!awaited.empty() && so_far.declined.empty())
    note(fmt::format("waiting up to {} for {}", format_duration(limit), fmt::join(awaited, ", and ")));
}

void explain(const Result<Rollout>& rollout, bool needs_brokers) {
  if (!rollout)
    return warn("the write stands, but the agents could not be asked: " + rollout.error().message());
  if (!rollout->declined.empty()) {
    return warn(
        fmt::format("the controller declined to delete {}: it removed the marker and kept the topic. Set "
                    "delete.topic.enable=true on the brokers, restart them, and delete it again",
                    fmt::join(rollout->declined, ", ")));
  }
  if (!rollout->superseded.empty()) {
    warn(
        fmt::format("the write was made, but has been superseded: the config of {} no longer holds it, and "
                    "agents may never have "
                    "served it; see `topicconf history`",
                    fmt::join(rollout->superseded, ", ")));
  }
  if (!rollout->applied.empty()) {
    const std::vector<BrokerId>& brokers = rollout->confirmed_brokers;
    note(fmt::format("applied by {} of {} agents: {}{}", rollout->applied.size(),
                     rollout->applied.size() + rollout->pending.size(), fmt::join(rollout->applied, ", "),
                     brokers.empty() ? "" : "; confirmed by " + name_brokers(brokers)));
  }
  for (const Rollout::Pending& agent : rollout->pending)
    warn(fmt::format("not applied by {}: {}", agent.agent, agent.reason));
  for (const Rollout::Pending& agent : rollout->failed)
    warn(fmt::format("the write stands, but agent {} has a failure: {}", agent.agent, agent.reason));
  if (!rollout->not_durable.empty())
    note(fmt::format("the change is not durable on {}, where the cache is in memory only",
                     fmt::join(rollout->not_durable, ", ")));
  if (!rollout->superseded.empty()) return;
  if (!rollout->stopped.empty())
    note(fmt::format("stopped cleanly, and not waited for: {}", fmt::join(rollout->stopped, ", ")));
  note_cannot_acknowledge(rollout->kafka_brokers);
  if (needs_brokers && !rollout->unconfirmed_brokers.empty()) {
    warn(fmt::format(
        "the write stands, but it is not confirmed by {}{}", name_brokers(rollout->unconfirmed_brokers),
        rollout->kafka_brokers.empty() ? "" : "; install the guard where it is missing, or use --wait"));
  } else if (needs_brokers && rollout->confirmed_brokers.empty()) {
    warn("the write stands, but no broker is registered, so none has confirmed it");
  }
  if (!rollout->pending.empty()) {
    warn(
        "the write stands, but the wait ran out; repeat the command to wait again, or retire an agent with "
        "`topicconf status --forget ID`");
  } else if (rollout->applied.empty()) {
    warn("the write stands, but no agent is running, so nothing confirms that it has been applied");
  }
}

}  // namespace topicconf::cli
