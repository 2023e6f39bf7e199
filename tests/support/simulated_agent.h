// All of an agent but its threads, on the fake ZooKeeper.
#pragma once

#include <chrono>
#include <string>

#include "agent/publisher.h"
#include "agent/worker.h"
#include "support/expect.h"
#include "support/fake_zookeeper.h"
#include "support/recorder.h"

namespace topicconf::testing {

/// As in AgentOptions, but all is off.
struct SimulatedOptions {
  std::optional<BrokerId> broker_id{};
  std::set<std::string, std::less<>> only_topics{};
  async::Duration sweep_interval{};
  std::string id{};
  bool collect = false;
  std::optional<async::Duration> change_expiry{};
  async::Duration collect_interval{};
  bool announce_drift = false;
  bool restore_invalid = false;
  bool revert = false;
  std::function<std::vector<BrokerId>()> brokers_seen{};
};

class SimulatedAgent {
 public:
  /// With `state_dir` it has a real cache file, which only `flush` writes. So destroying it is a kill.
  SimulatedAgent(FakeZooKeeper& zookeeper, const SimulatedOptions& options, const std::string& state_dir = {})
      : SimulatedAgent(zookeeper, options, load(state_dir)) {}

  /// Whether all that it has published is now in the file.
  bool flush() {
    store::Writer* writer = publisher_.records().writer();
    if (writer != nullptr) writer->flush();
    return writer != nullptr && writer->settled(writer->hurry()) && has_checkpoint() &&
           publisher_.records().recorded() == publisher_.records().observed();
  }
  [[nodiscard]] std::vector<HistoryEntry> history(const std::string& topic, bool everything = false) const {
    return publisher_.history({.topic = topic, .everything = everything});
  }
  [[nodiscard]] std::vector<DeletedTopic> deleted() const { return publisher_.remains().topics; }

  [[nodiscard]] AgentStatus status() const {
    AgentStatus status = tracker_.status();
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

  async::Task<> leave() { return worker_.leave(); }
  /// Whether a topic was published since this was last asked.
  bool has_news() {
    std::vector<model::ImagePtr> images = publisher_.cache().table().all();
    return std::exchange(images_, images) != images;
  }

  Recorder log;

 private:
  SimulatedAgent(FakeZooKeeper& zookeeper, const SimulatedOptions& options, store::SavedState saved)
      : checkpoint_(saved.header ? std::optional(saved.header->checkpoint) : std::nullopt),
        publisher_(setup(),
                   {.history_limit = 100, .saved = std::move(saved), .keep_deleted = std::chrono::days(1)},
                   logger_),
        client_(zookeeper.client()),
        worker_(*client_, publisher_, tracker_, resumed(options), logger_) {}

  static const files::Setup& setup() {
    static const files::Setup kSetup = must(files::make_setup({.ensemble = "fake"}));
    return kSetup;
  }
  static store::SavedState load(const std::string& state_dir) {
    return must(
        store::load_state({.state_dir = state_dir}, setup(), {}, [](auto&&...) { return Result<void>(); }));
  }
  [[nodiscard]] agent::WorkerOptions resumed(const SimulatedOptions& wanted) const {
    return {{.broker_id = wanted.broker_id,
             .only_topics = wanted.only_topics,
             .sweep_interval = wanted.sweep_interval,
             .id = wanted.id,
             .checkpoint = checkpoint_},
            {wanted.collect, wanted.change_expiry, wanted.collect_interval, wanted.announce_drift,
             wanted.restore_invalid, wanted.revert, wanted.brokers_seen},
            {}};
  }
  [[nodiscard]] bool has_checkpoint() const { return checkpoint_ || tracker_.status().loaded; }

  std::optional<model::Checkpoint> checkpoint_;
  Logger logger_{log.log_sink()};
  follow::StatusTracker tracker_{{}, logger_};
  agent::Publisher publisher_;
  std::unique_ptr<zk::Client> client_;
  agent::Worker worker_;
  std::vector<model::ImagePtr> images_;
};

}  // namespace topicconf::testing
