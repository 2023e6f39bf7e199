#pragma once

#include <vector>

#include <topicconf/cluster.h>
#include <topicconf/result.h>

#include "async/task.h"
#include "zk/client.h"

namespace topicconf::znodes {

/// The registered brokers, by id. One whose registration cannot be read counts as Kafka, of format 0.
async::Task<Result<std::vector<BrokerInfo>>> read_brokers(zk::Client& client);

}  // namespace topicconf::znodes
