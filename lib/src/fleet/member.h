// What an agent is to the rest of the fleet.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/roster.h>

#include "fleet/guard_link.h"
#include "follow/context.h"
#include "model/cuts.h"
#include "znode/codec/broker_record.h"
#include "znode/codec/question.h"

namespace topicconf::fleet {

/// What an agent can say of itself.
class AgentFacts {
 public:
  virtual ~AgentFacts() = default;

  /// What the host has said of its broker. `cluster_id` is that of the tree; for another's, it says nothing.
  [[nodiscard]] virtual znode::BrokerRecord own_record(const std::string& cluster_id) const = 0;
  /// The first few invalid topics, as they bear on these brokers.
  [[nodiscard]] virtual std::vector<Problem> damage(const std::optional<GuardCoverage>& brokers) const = 0;
  [[nodiscard]] virtual RecentCuts recent_cuts() const = 0;
  virtual void accept_cuts(const model::AcceptedCuts& accepted) = 0;
  /// Those that take a command to this cluster.
  [[nodiscard]] virtual std::vector<std::string> command_flags() const = 0;
  /// Fills in the rejected topics, and whether it is durable.
  virtual void fill_record(AgentRecord& record) const = 0;
  /// Returns when all that has been recorded is on disk, or the disk has failed; and then whether it is
  /// durable.
  virtual async::Task<bool> wait_until_stored(async::Loop& loop) = 0;

  /// How many changes each output has accepted. Nothing while some have yet to reach the subscribers.
  [[nodiscard]] virtual std::optional<std::vector<std::uint64_t>> output_marks() const = 0;
  [[nodiscard]] virtual bool outputs_have_reached(const std::vector<std::uint64_t>& marks) const = 0;
  /// All of it but `behind`.
  [[nodiscard]] virtual OutputRecord output_record() const = 0;
};

struct Options {
  std::string host;
  std::shared_ptr<detail::GuardLink> guard;  ///< Null outside a Kafka broker.
  /// Answers a question of usage, replicas, history or trash, perhaps on another thread.
  std::function<async::Future<std::string>(const znode::Question& question)> answer;
  std::function<std::optional<std::chrono::milliseconds>()> retention_check;
  /// Asks the server whether this agent may revert these topics. Null if it would not.
  std::function<async::Task<Result<void>>(const std::vector<std::string>& topics)> rehearse_revert;
  std::optional<std::chrono::milliseconds> change_expiry;  ///< As in AgentRecord.
};

}  // namespace topicconf::fleet
