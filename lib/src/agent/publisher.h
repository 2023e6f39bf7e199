// Joins the follower to the cache and the store: judges each reading, and publishes and keeps what differs.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include <topicconf/status.h>

#include "agent/auditor.h"
#include "agent/judge.h"
#include "agent/saved_state.h"
#include "base/logger.h"
#include "cache/cache.h"
#include "follow/replica.h"
#include "store/history.h"
#include "store/writer.h"
#include "wire/setup.h"

namespace topicconf::agent {

class Publisher final : public follow::Replica {
 public:
  struct Keeping {
    std::size_t history_limit = 0;
    Scope scope;
    SavedState saved;
  };

  Publisher(const wire::Setup& setup, Keeping keeping, Logger log);
  ~Publisher() override { cache_->close(); }
  Publisher(const Publisher&) = delete;
  Publisher& operator=(const Publisher&) = delete;

  // For any thread.
  [[nodiscard]] cache::Cache& cache() const noexcept { return *cache_; }
  [[nodiscard]] const store::History& history() const noexcept { return history_; }
  [[nodiscard]] const Auditor& auditor() const noexcept { return auditor_; }
  /// Adds what is known about topics, layers and the disk.
  void complete(AgentStatus& status) const;

  // For the loop's thread.
  void set_file_layer(model::Layer file);

  [[nodiscard]] std::optional<model::Revision> revision(std::string_view topic) const override;
  void for_each_topic(const std::function<void(std::string_view)>& visit) const override;
  bool apply_topic(std::string_view topic, const model::Revision& revision,
                   const follow::Reading& reading) override;
  [[nodiscard]] std::string harm(std::string_view topic,
                                 const std::vector<BrokerInfo>& brokers) const override;
  void remove_topic(std::string_view topic, const Origin& origin) override;
  void apply_layer(Source layer, std::string_view path, const follow::Reading& reading) override;
  void apply_policy(const Result<Policy>& policy, bool stored) override {
    auditor_.set_policy(policy, stored);
  }
  void set_in_sync(bool in_sync) override;
  void checkpoint(const follow::Bearings& bearings) override;
  std::uint64_t fill_record(AgentRecord& record) const override;
  [[nodiscard]] bool is_stored(std::uint64_t mark) const override {
    return !writer_ || writer_->settled(mark);
  }

 private:
  void restore(SavedState& saved);
  void publish(const model::ImagePtr& before, const model::ImagePtr& after, const follow::Reading& reading);
  void publish_defaults();
  void save_header();

  std::shared_ptr<const model::Catalogue> catalogue_;
  model::Layer file_;
  std::optional<BrokerLayer> cluster_;  ///< Absent until it has been read.
  std::optional<BrokerLayer> broker_;
  Ensemble ensemble_;
  bool remote_storage_;
  Scope scope_;
  std::optional<follow::Bearings> bearings_;
  Logger log_;
  bool loaded_ = false;
  std::shared_ptr<cache::Cache> cache_;
  Auditor auditor_{cache_->table(), log_};
  store::History history_;
  std::optional<store::Writer> writer_;

  mutable std::mutex mutex_;
  std::map<std::string, TopicState> invalid_;
  std::uint64_t changes_ = 0;
};

}  // namespace topicconf::agent
