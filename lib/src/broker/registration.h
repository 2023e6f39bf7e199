// What a broker does to the tree where there is no Kafka controller to do it.
#pragma once

#include <cstddef>
#include <string>

#include <topicconf/cluster.h>
#include <topicconf/result.h>

#include "async/task.h"
#include "zk/client.h"

namespace topicconf::broker {

/// Fails with kRefused if Kafka has ever used the tree, and watches for the signs of it.
async::Task<Result<void>> check_no_kafka(zk::Client& client);

/// Registers `id` unless it is already registered with `data`, and watches the registration.
async::Task<Result<void>> hold_id(zk::Client& client, BrokerId id, const std::string& data);
async::Task<> release_id(zk::Client& client, BrokerId id, const std::string& data);

/// From the reply to a read of the topic's znode under /brokers/topics.
Result<Assignment> to_assignment(const zk::Client& client, const std::string& topic, const zk::Reply& reply);
async::Task<Result<Assignment>> read_assignment(zk::Client& client, std::string topic);
async::Task<Result<void>> write_state(zk::Client& client, std::string topic, std::size_t partition,
                                      PartitionState state);

/// Removes the znodes of every marked topic, and watches for more marks. Brokers may do this at the same
/// time.
async::Task<Result<void>> complete_deletions(zk::Client& client);

}  // namespace topicconf::broker
