// Whether the guards' trash will hold what a change deletes.
#pragma once

#include <string>
#include <vector>

#include <topicconf/usage.h>

namespace topicconf::judge {

/// Sets `held_for` or `why_not_held` in `part`.
void foresee_trash(const BrokerUsage& broker, const TopicLogs& logs, bool is_tiered,
                   DeletionForecast::Broker& part);

/// What that comes to. It says nothing where no broker has a guard, as the terms of the undo cover that.
std::vector<std::string> describe_trash(const DeletionForecast& forecast);

}  // namespace topicconf::judge
