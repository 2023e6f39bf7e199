// A Kafka broker as far as its configs go, in this process, on a real ZooKeeper. Its logs are only their
// overrides. tests/support/broker_contract.h holds it to the real ones.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>

#include "guard/fake_logs.h"
#include "guard/guard.h"
#include "support/recorder.h"
#include "support/temp_dir.h"
#include "support/tree.h"

namespace topicconf::testing {

class FakeBroker final : public guard::LiveBroker {
 public:
  enum class Guarding { kNone, kEarly, kLate };

  /// Its id is 1, and its default retention one hour. The guard takes `guard_options.ensemble`.
  FakeBroker(const std::string& ensemble, Guarding how);
  ~FakeBroker() override { stop(); }
  FakeBroker(const FakeBroker&) = delete;
  FakeBroker& operator=(const FakeBroker&) = delete;

  /// False if the start failed; the log then says why.
  [[nodiscard]] bool start();
  void stop();
  /// Makes the topic's znodes as Kafka does, and its log.
  void create(const std::string& topic, const Settings& config);
  /// Reads the config for a log, which it makes unless it is there.
  void make_log(const std::string& topic);
  void delete_log(const std::string& topic);
  /// What Kafka's listener does for an entry that names the topic.
  void hear(const std::string& topic);
  /// What the topic's log runs.
  [[nodiscard]] std::string runs(const std::string& topic, const std::string& key = "retention.ms") const;
  /// What it ran as it was loaded.
  [[nodiscard]] Settings loaded(const std::string& topic) const;
  [[nodiscard]] Agent& agent() { return agent_.value(); }
  /// As when the broker's defaults change while a config is being applied to the log.
  void change_defaults_during_next_apply(const Settings& defaults);

  std::string apply(const std::string& topic, const Settings& overrides) override;
  std::int64_t defaults_version() override { return defaults_version_; }
  std::vector<std::string> changed_topics() override;
  std::vector<Settings> overrides(const std::string& topic) override;
  std::vector<Position> positions(const std::vector<std::string>& /*topics*/) override { return {}; }
  std::optional<std::vector<GroupProgress>> groups(const std::vector<std::string>& /*topics*/) override {
    return std::vector<GroupProgress>();
  }
  void reload_defaults() override;
  bool has_lost_its_listener() override { return listener_is_dead; }

  const TempDir disk;
  Recorder log;
  FakeLogs logs;  ///< Those with segments, for the trash.
  // These are for the next start.
  Guarding guarding;
  AgentOptions guard_options;
  Settings properties;
  std::atomic<bool> listener_is_dead = false;
  std::atomic<int> looks = 0;  ///< How often the guard has asked what changed.

 private:
  struct Log {
    Settings overrides;
    Settings defaults;
    Settings loaded;
  };

  void start_guard();
  bool load_logs();
  /// As Kafka decodes it, after the guard has seen it.
  Settings read(const std::string& path);
  void set_defaults_locked(const Settings& dynamic);

  std::mutex zookeeper_mutex_;
  Tree zookeeper_;
  mutable std::mutex mutex_;
  std::map<std::string, Log> logs_;
  std::set<std::string> changed_;
  Settings defaults_;
  std::optional<Settings> racing_defaults_;
  std::atomic<std::int64_t> defaults_version_ = 1;

  guard::StartFindings findings_;
  std::optional<Agent> agent_;
  std::optional<guard::Guard> guard_;
  std::jthread watcher_;
};

}  // namespace topicconf::testing
