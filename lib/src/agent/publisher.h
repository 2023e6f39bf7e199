// Joins the follower to the cache: judges each reading, and publishes what differs.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include <topicconf/status.h>

#include "agent/judge.h"
#include "base/logger.h"
#include "cache/cache.h"
#include "follow/replica.h"

namespace topicconf::agent {

class Publisher final : public follow::Replica {
 public:
  Publisher(const std::shared_ptr<const model::Catalogue>& catalogue, model::Layer file, std::string chroot,
            Logger log);
  ~Publisher() override { cache_->close(); }
  Publisher(const Publisher&) = delete;
  Publisher& operator=(const Publisher&) = delete;

  // For any thread.
  [[nodiscard]] cache::Cache& cache() const noexcept { return *cache_; }
  /// Adds what is known about topics and layers.
  void complete(AgentStatus& status) const;

  // For the follower.
  [[nodiscard]] std::optional<model::Revision> revision(std::string_view topic) const override;
  void for_each_topic(const std::function<void(std::string_view)>& visit) const override;
  void apply_topic(std::string_view topic, const model::Revision& revision,
                   const follow::Reading& reading) override;
  void remove_topic(std::string_view topic, const Origin& origin) override;
  void apply_layer(Source layer, std::string_view path, const follow::Reading& reading) override;
  void set_in_sync(bool in_sync) override;

 private:
  void publish(const model::ImagePtr& before, const model::ImagePtr& after, const Origin& origin);
  [[nodiscard]] std::shared_ptr<const model::Defaults> make_defaults() const;

  std::shared_ptr<const model::Catalogue> catalogue_;
  model::Layer file_;
  std::optional<BrokerLayer> cluster_;  ///< Absent until it has been read.
  std::optional<BrokerLayer> broker_;
  std::string chroot_;
  Logger log_;
  bool loaded_ = false;
  std::shared_ptr<cache::Cache> cache_;

  mutable std::mutex mutex_;
  std::map<std::string, TopicState> invalid_;
  std::uint64_t changes_ = 0;
};

}  // namespace topicconf::agent
