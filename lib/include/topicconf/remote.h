// A client of topicconfd's HTTP API.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/admin.h>
#include <topicconf/history.h>
#include <topicconf/recovery.h>
#include <topicconf/report.h>
#include <topicconf/result.h>
#include <topicconf/status.h>
#include <topicconf/usage.h>

namespace topicconf {

struct RemoteOptions {
  std::string address{};  ///< The path of a Unix socket, or `http://HOST:PORT`.
  std::string token{};
  std::chrono::milliseconds timeout = std::chrono::seconds(10);
  /// `watch` takes the connection for broken after this long with no byte. An idle daemon sends some every 15
  /// s.
  std::chrono::milliseconds longest_silence = std::chrono::seconds(35);
};

/// Each call blocks, on a connection of its own, so any thread may make one.
class RemoteAgent {
 public:
  /// Checks the address, and connects to nothing.
  static constexpr std::size_t kEveryTopic = 1'000'000;

  static Result<RemoteAgent> open(RemoteOptions options);

  [[nodiscard]] Result<AgentStatus> status() const;
  /// kNotFound if the agent knows no such topic.
  [[nodiscard]] Result<TopicReport> topic(std::string_view name) const;
  /// The same, after the agent has read the topic from ZooKeeper. It finds what nobody announced.
  [[nodiscard]] Result<TopicReport> refresh(std::string_view name) const;
  /// Every topic, by name, without effective values.
  [[nodiscard]] Result<std::vector<TopicReport>> topics() const;
  /// What a topic without overrides gets there.
  [[nodiscard]] Result<TopicReport> defaults() const;
  /// Newest first.
  [[nodiscard]] Result<std::vector<HistoryEntry>> history(const HistoryQuery& query) const;

  /// As Agent::remains, but for the newest `limit` topics.
  [[nodiscard]] Result<AgentMemory> remains(std::size_t limit = kEveryTopic, bool with_layouts = true) const;
  /// As Agent::usage.
  [[nodiscard]] Result<BrokerUsage> usage(const std::vector<std::string>& topics = {}) const;

  /// As Agent::cluster_usage and Agent::cluster_history.
  [[nodiscard]] Result<ClusterUsage> cluster_usage(const UsageQuery& query) const;
  [[nodiscard]] Result<ClusterHistory> cluster_history(const HistoryQuery& query) const;

  /// All that it remembers of deleted topics, for Admin::plan_recovery.
  [[nodiscard]] Result<Recovery> recovery() const;
  /// Has an Admin expect this agent's cluster, and judge by its broker's defaults unless `options` name a
  /// server.properties. Returns the status that it went by.
  [[nodiscard]] Result<AgentStatus> inform(AdminOptions& options) const;

  struct Watcher {
    /// Called when the stream begins. `missed` is true if it could not resume where it broke off.
    std::function<void(bool missed)> ready;
    std::function<void(const ChangeReport&)> changed;
    std::function<bool()> stop;  ///< Asked several times a second.
  };
  /// Follows changes until `stop` says so or the connection breaks. `last_id` is where to resume, or empty,
  /// and is kept up to date.
  Result<void> watch(std::string& last_id, const Watcher& watcher) const;

 private:
  explicit RemoteAgent(RemoteOptions options) : options_(std::move(options)) {}

  RemoteOptions options_;
};

}  // namespace topicconf
