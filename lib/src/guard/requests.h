// The guard's part in a client's request to alter a config or delete a topic: whether it may go on, and the
// change entry that says who made it. Any thread may call these.
#pragma once

#include <optional>
#include <string>

#include <topicconf/agent.h>

#include "model/observation.h"

namespace topicconf::guard {

/// A snapshot that has the defaults by which to judge a request. `running` are those that the broker really
/// runs, by topic key, or empty; they count where the agent is not sure of its own.
TopicSnapshot defaults_for_request(const Agent& agent, const Settings& running);

struct Alter {
  std::string name;  ///< Of the topic; or of the broker, which is empty for the whole cluster.
  Settings before;
  Settings after;
  bool replaces = false;  ///< Whether the client sent the whole config, and not only steps.
};

/// For the plug-in too. `defaults` is from defaults_for_request.
Result<void> check_losses(const Policy& policy, const TopicSnapshot& defaults, const Alter& alter);

// Each gives what the client is told, or nothing if the request may go on. What cannot be judged goes on.
std::optional<std::string> refuse_alter(Agent& agent, const Alter& alter, const Settings& running);
std::optional<std::string> refuse_defaults(const Agent& agent, const Alter& alter);
std::optional<std::string> refuse_deletion(const Agent& agent, const std::string& topic);

/// A config znode as the broker has read it.
struct Reading {
  std::optional<std::string> data;  ///< Left out for a broker's, which may hold passwords.
  model::Stamp stamp;
};

/// Kafka's `entry`, with who asked. The readings are from before and after the write that it announces.
std::string sign_entry(std::string_view entry, const Requester& requester, const Reading& before,
                       const Reading& after);
/// The entry to write together with a deletion marker. Nothing if the brokers are better off without one.
std::optional<std::string> deletion_entry(const Agent& agent, const std::string& topic,
                                          const Requester& requester, const Reading& config);

}  // namespace topicconf::guard
