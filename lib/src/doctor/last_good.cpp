// Asks the agents on the roster what the damaged configs held.
#include <algorithm>

#include "doctor/doctor.h"
#include "fleet/memory.h"

namespace topicconf::doctor {
namespace {

/// If that many are unsure of a config, more will hardly be sure.
constexpr int kMostAgentsAsked = 3;

std::vector<std::string> still_in_doubt(const RosterAgent& agent, const Examination& found,
                                        const ExamineOptions& options) {
  std::vector<std::string> topics = agent.is_running() ? agent.record.rejected : std::vector<std::string>();
  std::erase_if(topics, [&](const std::string& topic) {
    return !std::ranges::binary_search(found.without_config, topic) ||
           (options.last_good.contains(topic) && options.last_good.at(topic).certain);
  });
  return topics;
}

}  // namespace

async::Task<Result<Examination>> examine_with_agents(const Context& context, const ExamineOptions& options) {
  std::optional<LossesUnderWay> losses;
  Result<Examination> found = co_await examine(context, options, losses);
  if (!found || !found->roster) co_return found;
  ExamineOptions informed = options;
  bool knows_more = false;
  std::optional<Error> failure;
  int asked = 0;
  for (const RosterAgent& agent : found->roster->agents) {
    const std::vector<std::string> topics = still_in_doubt(agent, *found, informed);
    if (topics.empty() || asked++ >= kMostAgentsAsked) continue;
    const fleet::Source source{agent.id};
    const Result<Recovery> memory = co_await fleet::read_memory(context, source, topics);
    if (!memory) failure = memory.error();
    for (const TopicReport& topic : memory.value_or({}).cached) {
      // One that is out of sync may have missed a later write.
      if (topic.state != TopicState::kInvalid || topic.stale) continue;
      informed.last_good[topic.topic] = {topic.overrides, topic.restorable};
      knows_more = true;
    }
  }
  if (knows_more) co_return co_await examine(context, informed, losses);
  if (failure && options.last_good.empty())
    found->unchecked.push_back("the agents' last good configs are left out: " + failure->message());
  co_return found;
}

}  // namespace topicconf::doctor
