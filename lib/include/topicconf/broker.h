// For clusters with no Kafka: the little that a broker must do so that topics can be created, described and
// deleted. Who leads a partition, and how it is replicated, remains the host's business.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <topicconf/cluster.h>
#include <topicconf/credentials.h>
#include <topicconf/log.h>
#include <topicconf/result.h>
#include <topicconf/subscription.h>

namespace topicconf {

struct BrokerOptions {
  std::string ensemble{};
  BrokerId id = 0;
  std::string host{};  ///< Where clients reach this broker.
  std::uint16_t port = 0;
  std::string rack{};

  /// How long one call may take. After a crash, `join` needs a session timeout for the old registration to
  /// go.
  std::chrono::milliseconds timeout = std::chrono::seconds(30);
  std::chrono::milliseconds session_timeout = std::chrono::seconds(18);
  Credentials credentials{};
  LogSink log{};
};

/// Is given a topic's replicas; or kNotFound while it has none, or why they cannot be read.
using AssignmentCallback = std::function<void(const Result<Assignment>&)>;

/// While it lives it holds /brokers/ids/<id>, again after each session expiry, and removes the znodes of
/// topics that are marked for deletion. The host drops a topic's data when its Agent reports the topic
/// deleted.
///
/// Any thread may call any method; all but `registered` and `subscribe` block.
class Broker {
 public:
  /// Fails with kRefused on a tree that Kafka has used, whose controller owns these znodes, and with
  /// kAlreadyExists if another process holds the id for the whole timeout.
  static Result<Broker> join(const BrokerOptions& options);

  Broker(Broker&& other) noexcept;
  Broker& operator=(Broker&& other) noexcept;
  ~Broker();

  [[nodiscard]] bool registered() const noexcept;

  /// A topic's replicas, read now.
  Result<Assignment> assignment(std::string_view topic);
  /// Reports a topic's replicas as they are, and again whenever they change: when it is created, gains
  /// partitions, is reassigned or is deleted. What happens during an outage is reported after it.
  ///
  /// Callbacks run one at a time, on a thread of their own, and may call the Broker. One that falls behind
  /// hears only the newest state. Each subscribed topic costs one watch in ZooKeeper.
  Result<Subscription> subscribe(std::string_view topic, AssignmentCallback callback);
  /// Sets what `topics --describe` shows of a partition. Writes nothing if it shows that already.
  Result<void> publish_state(std::string_view topic, std::int32_t partition, const PartitionState& state);

 private:
  class Impl;
  explicit Broker(std::unique_ptr<Impl> impl) noexcept;

  std::unique_ptr<Impl> impl_;
};

}  // namespace topicconf
