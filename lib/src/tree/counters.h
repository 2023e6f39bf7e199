// Raises Kafka's counters after their znodes were lost.
#pragma once

#include <vector>

#include <topicconf/recovery.h>
#include <topicconf/result.h>

#include "async/task.h"
#include "zk/client.h"

namespace topicconf::tree {

/// Safe to repeat: a counter that is high enough is left alone.
async::Task<Result<void>> raise_counters(zk::Client& client,
                                         const std::vector<RecoveryPlan::Counter>& counters);

/// For a broker that is starting on a lost tree, and is about to take a block of producer ids. It raises
/// their counter, if nobody has used that yet.
async::Task<> resume_producer_ids(zk::Client& client, ZnodeCounts remembered);

}  // namespace topicconf::tree
