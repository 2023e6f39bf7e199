// The C API's view of topicconf::Broker.
#include <topicconf/broker.h>

#include "c/boundary.h"
#include "c/objects.h"

struct topicconf_broker {
  topicconf::Broker broker;
};

namespace topicconf::c {
namespace {

AssignmentCallback to_callback(topicconf_assignment_callback callback, void* context) {
  return [callback, context](const Result<Assignment>& assignment) {
    if (topicconf_error error; !assignment)
      return callback(context, conclude(&error, assignment.error()), error.message, nullptr, 0);
    std::vector<topicconf_replicas> rows;
    rows.reserve(assignment->size());
    for (const std::vector<BrokerId>& replicas : *assignment)
      rows.push_back({replicas.data(), replicas.size()});
    callback(context, TOPICCONF_OK, "", rows.data(), rows.size());
  };
}

}  // namespace

extern "C" {

topicconf_code topicconf_broker_join(const topicconf_agent* agent, const char* host, uint16_t port,
                                     const char* rack, topicconf_broker** broker, topicconf_error* error) {
  return making(broker, error, [&] {
    if (agent == nullptr) return refuse_null(error, "the agent");
    if (host == nullptr) return refuse_null(error, "the host");
    const AgentOptions& options = agent->opened_with;
    if (!options.broker_id)
      return conclude(error, Error(ErrorCode::kInvalidArgument, "the agent has no broker.id",
                                   "give it to topicconf_open"));
    Result<Broker> joined = Broker::join({.ensemble = options.ensemble,
                                          .id = *options.broker_id,
                                          .host = host,
                                          .port = port,
                                          .rack = rack == nullptr ? "" : rack,
                                          .session_timeout = options.session_timeout,
                                          .credentials = options.credentials,
                                          .log = options.log});
    if (!joined) return conclude(error, joined.error());
    *broker = new topicconf_broker{std::move(*joined)};
    return TOPICCONF_OK;
  });
}

void topicconf_broker_leave(topicconf_broker* broker) { delete broker; }

bool topicconf_broker_registered(const topicconf_broker* broker) {
  return broker != nullptr && broker->broker.registered();
}

topicconf_code topicconf_broker_subscribe(topicconf_broker* broker, const char* name,
                                          topicconf_assignment_callback callback, void* context,
                                          topicconf_subscription** subscription, topicconf_error* error) {
  return making(subscription, error, [&] {
    if (broker == nullptr) return refuse_null(error, "the broker");
    if (name == nullptr) return refuse_null(error, "the topic's name");
    if (callback == nullptr) return refuse_null(error, "the callback");
    Result<Subscription> made = broker->broker.subscribe(name, to_callback(callback, context));
    if (!made) return conclude(error, made.error());
    *subscription = new topicconf_subscription{std::move(*made)};
    return TOPICCONF_OK;
  });
}

topicconf_code topicconf_broker_publish_state(topicconf_broker* broker, const char* name, int32_t partition,
                                              int32_t leader, const int32_t* isr, size_t count,
                                              topicconf_error* error) {
  return contained(error, [&] {
    if (broker == nullptr) return refuse_null(error, "the broker");
    if (name == nullptr) return refuse_null(error, "the topic's name");
    if (isr == nullptr && count > 0) return refuse_null(error, "the ISR");
    const PartitionState state{.leader = leader == -1 ? std::nullopt : std::optional(leader),
                               .isr = {isr, isr + count}};
    return conclude(error, broker->broker.publish_state(name, partition, state));
  });
}

}  // extern "C"
}  // namespace topicconf::c
