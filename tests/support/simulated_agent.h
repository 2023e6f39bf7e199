// All of an agent but its threads, on the fake ZooKeeper.
#pragma once

#include <chrono>
#include <string>

#include "agent/publisher.h"
#include "follow/follower.h"
#include "support/expect.h"
#include "support/fake_zookeeper.h"
#include "support/recorder.h"

namespace topicconf::testing {

class SimulatedAgent {
 public:
  SimulatedAgent(FakeZooKeeper& zookeeper, const follow::Options& options)
      : client_(zookeeper.client()), follower_(*client_, publisher_, board_, options, logger_) {}

  [[nodiscard]] AgentStatus status() const {
    AgentStatus status = board_.status();
    publisher_.complete(status);
    return status;
  }
  [[nodiscard]] bool in_sync() const { return !publisher_.cache().stale(); }
  [[nodiscard]] TopicSnapshot topic(const std::string& name) const {
    return publisher_.cache().handle(name).snapshot();
  }
  [[nodiscard]] std::string retention(const std::string& name = "orders") const {
    return topic(name).exists() ? topic(name).find("retention.ms")->value : "absent";
  }

  async::Task<bool> leave() { return follower_.leave(); }
  /// Whether a topic was published since this was last asked.
  bool has_news() {
    std::vector<model::ImagePtr> images = publisher_.cache().table().all();
    return std::exchange(images_, images) != images;
  }

  Recorder log;

 private:
  Logger logger_{log.log_sink()};
  follow::Board board_{{}, logger_};
  agent::Publisher publisher_{must(wire::make_setup("fake", {}, {}, {})), {}, logger_};
  std::unique_ptr<zk::Client> client_;
  follow::Follower follower_;
  std::vector<model::ImagePtr> images_;
};

}  // namespace topicconf::testing
