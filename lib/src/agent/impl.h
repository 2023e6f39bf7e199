// What an Agent is made of.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include <topicconf/agent.h>

#include "agent/publisher.h"
#include "agent/worker.h"
#include "async/loop_thread.h"
#include "tree/context.h"
#include "usage/meter.h"

namespace topicconf {

class Agent::Impl {
 public:
  Impl(AgentOptions given, const files::Setup& setup, const agent::WorkerOptions& work,
       agent::StorageOptions storage);
  ~Impl();
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  /// Before `start`. A TestCluster's agent never connects.
  void connect(const Ensemble& ensemble, const agent::WorkerOptions& work);
  void start();
  /// Blocks until `work` has run.
  void run_on_loop(const std::function<void()>& work);

  /// Takes what `setup` says of the broker's logs. For any thread, like the next.
  void locate_logs(const files::Setup& setup);
  [[nodiscard]] usage::LogOwner log_owner() const;
  /// Adds what no log directory shows. `done` is called on the meter's thread.
  void measure(const UsageQuery& query, const usage::Meter::Done& done);

  /// `options`, with the defaults that the host last gave. With `reload_mutex` held.
  [[nodiscard]] AgentOptions current_options() const;
  /// Puts the defaults of `wanted`, and of its server.properties, in force. With `reload_mutex` held.
  /// It does not wait for the log directories, which may hang: what they say follows when they have answered.
  Result<void> reload(const AgentOptions& wanted);

  /// Runs `ask` on the loop, and waits for it. It must own what it uses, as it goes on after a timeout.
  template <class T>
  Result<T> ask_cluster(std::chrono::milliseconds patience,
                        std::function<async::Task<Result<T>>(const tree::Context&)> ask);

  [[nodiscard]] AgentMemory remains(bool with_layouts);
  [[nodiscard]] Result<void> check_name(std::string_view name) const;
  [[nodiscard]] Error timed_out() const;

  const AgentOptions options;
  const Logger log;
  const std::set<std::string, std::less<>> only_topics;
  follow::StatusTracker tracker;
  agent::Publisher publisher;
  async::LoopThread thread;
  // These two live on the loop.
  std::unique_ptr<zk::Client> client;
  std::optional<agent::Worker> worker;
  std::atomic<bool> started = false;
  std::mutex reload_mutex;

 private:
  async::Future<std::string> answer(const znode::Question& question);
  /// As agent::Measure.
  void measure_loss(std::vector<std::string> topics,
                    std::function<void(std::shared_ptr<const BrokerUsage>)> done);
  /// Not on the loop, as it may be slow.
  znode::MemoryAnswer recall(const znode::Question& question);

  /// As `reload`, for the thread that reads the files.
  void reload_in_background(const std::optional<std::string>& logs_cluster_id);

  std::once_flag once_;
  async::Timer measure_patience_;
  async::LoopThread files_{log};  ///< Runs only with a server.properties.
  mutable std::mutex owner_mutex_;
  usage::LogOwner owner_;
  // These three are guarded by `reload_mutex`.
  files::LogsIdentity logs_identity_;
  Settings defaults_ = options.defaults;
  std::optional<BrokerTraits> traits_ = options.traits;

 public:
  const std::shared_ptr<usage::Meter> meter =
      std::make_shared<usage::Meter>([this] { return log_owner(); }, log);
};

}  // namespace topicconf
