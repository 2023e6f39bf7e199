// Joins the follower to the cache and the store: judges each reading, and publishes and keeps what differs.
#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include <topicconf/recovery.h>
#include <topicconf/status.h>

#include "agent/decode_reading.h"
#include "agent/policy_tracker.h"
#include "agent/record_keeper.h"
#include "base/logger.h"
#include "cache/cache.h"
#include "files/setup.h"
#include "fleet/member.h"
#include "follow/mirror.h"
#include "judge/defaults.h"
#include "upkeep/duty.h"

namespace topicconf::agent {

class Publisher final : public follow::Mirror, public upkeep::Knowledge, public fleet::AgentFacts {
 public:
  Publisher(const files::Setup& setup, StorageOptions storage, Logger log, bool borrow_defaults = false,
            std::vector<std::string> command_flags = {});
  ~Publisher() override { cache_->close(); }
  Publisher(const Publisher&) = delete;
  Publisher& operator=(const Publisher&) = delete;

  // For any thread.
  [[nodiscard]] cache::Cache& cache() const noexcept { return *cache_; }
  [[nodiscard]] RecordKeeper& records() noexcept { return records_; }
  [[nodiscard]] std::vector<HistoryEntry> history(const HistoryQuery& query) const;
  [[nodiscard]] AgentMemory remains() const;
  /// Those under /config/brokers/<id>, by the brokers' names for them.
  [[nodiscard]] Settings broker_defaults() const;
  std::shared_ptr<Output> add_output(std::string name);
  [[nodiscard]] const PolicyTracker& policy_tracker() const noexcept { return policy_tracker_; }

  /// Adds what is known about topics, layers and the disk.
  void complete(AgentStatus& status) const;
  /// Whether the topic stopped being invalid within the last second.
  [[nodiscard]] bool just_mended(const std::string& topic) const;

  [[nodiscard]] judge::DefaultLayers layers() const;
  [[nodiscard]] RecentCuts recent_cuts() const override;
  [[nodiscard]] std::vector<std::string> command_flags() const override;

  // For the loop's thread.
  /// Takes the defaults of `setup`, and what it says of the broker.
  void reload(const files::Setup& setup);
  /// If the topic is still as it was `seen`, it has no good config from now on, until it is written again.
  void distrust(const model::Image& seen, const std::string& cause);

  [[nodiscard]] follow::Journal& journal() override { return records_; }
  [[nodiscard]] const model::Catalogue& catalogue() const override { return *catalogue_; }
  [[nodiscard]] std::optional<model::Revision> revision(std::string_view topic) const override;
  void for_each_topic(const std::function<void(std::string_view)>& visit) const override;
  bool apply_topic(std::string_view topic, const model::Revision& revision,
                   const follow::ConfigRead& reading) override;
  [[nodiscard]] std::string harm(std::string_view topic) const override;
  [[nodiscard]] const files::Setup& setup() const override { return setup_; }
  [[nodiscard]] judge::KnownBrokers any_brokers() const override;
  [[nodiscard]] std::optional<Settings> restorable(std::string_view topic) const override;
  /// For any thread.
  [[nodiscard]] std::vector<Problem> damage(const std::optional<GuardCoverage>& brokers) const override;
  void remove_topic(std::string_view topic, const follow::ConfigRead& reading) override;
  void apply_layer(Source layer, std::string_view path, const follow::ConfigRead& reading) override;
  /// For any thread.
  [[nodiscard]] model::BrokerLayer layer(Source layer) const override;
  void apply_policy(const Result<Policy>& policy, const model::Stamp& stamp,
                    const model::PolicyAuthor& last_writer) override;
  [[nodiscard]] znode::BrokerRecord own_record(const std::string& cluster_id) const override;
  bool apply_cluster(const ClusterInfo& cluster) override;
  void accept_cuts(const model::AcceptedCuts& accepted) override { records_.accept_cuts(accepted); }
  void set_loaded() override { loaded_ = true; }
  void set_in_sync(bool in_sync) override;
  void fill_record(AgentRecord& record) const override;
  async::Task<bool> wait_until_stored(async::Loop& loop) override { return records_.wait_until_stored(loop); }
  [[nodiscard]] std::optional<std::vector<std::uint64_t>> output_marks() const override;
  [[nodiscard]] bool outputs_have_reached(const std::vector<std::uint64_t>& marks) const override;
  [[nodiscard]] OutputRecord output_record() const override;

 private:
  void load(store::SavedState& saved);
  [[nodiscard]] follow::ConfigRead in_context(follow::ConfigRead reading) const;
  void publish(const model::ImagePtr& before, const model::ImagePtr& after,
               const follow::ConfigRead& reading);
  /// Those of the broker's file, unless its guard tells what it was really started with.
  [[nodiscard]] model::Layer running_defaults() const;
  [[nodiscard]] std::shared_ptr<const model::Defaults> current_defaults() const;
  void publish_defaults();
  void observe_layer(HistorySubject subject, const model::Stamp& stamp, const Origin& origin = {});
  [[nodiscard]] std::vector<OutputFailure> failures() const;

  std::shared_ptr<const model::Catalogue> catalogue_;
  files::Setup setup_;
  ClusterInfo known_;
  const bool borrows_defaults_;
  std::optional<model::BrokerLayer> cluster_;  ///< Absent until it has been read.
  std::optional<model::BrokerLayer> broker_;
  const Ensemble ensemble_;
  const std::vector<std::string> command_flags_;  ///< As in AgentOptions.

  Logger log_;
  bool loaded_ = false;
  std::shared_ptr<cache::Cache> cache_;
  PolicyTracker policy_tracker_{cache_->table(), log_};
  RecordKeeper records_;
  std::atomic<std::size_t> missing_configs_ = 0;  ///< Invalid topics whose config znode is gone.

  mutable std::mutex mutex_;
  std::map<std::string, TopicState> invalid_;
  std::map<std::string, std::chrono::steady_clock::time_point> mended_;
  std::uint64_t changes_ = 0;
  judge::DefaultLayers layers_;
  std::vector<std::shared_ptr<Output>> outputs_;
};

}  // namespace topicconf::agent
