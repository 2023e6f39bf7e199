#include "agent/publisher.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "wire/paths.h"

namespace topicconf::agent {

Publisher::Publisher(const std::shared_ptr<const model::Catalogue>& catalogue, model::Layer file,
                     std::string chroot, Logger log)
    : catalogue_(catalogue),
      file_(std::move(file)),
      chroot_(std::move(chroot)),
      log_(std::move(log)),
      cache_(std::make_shared<cache::Cache>(make_defaults(), log_)) {}

void Publisher::complete(AgentStatus& status) const {
  const std::shared_ptr<const model::Defaults> defaults = cache_->table().defaults();
  status.problems.insert(status.problems.end(), defaults->problems.begin(), defaults->problems.end());
  status.topics = cache_->table().size();
  status.subscriber_failures = cache_->subscriber_failures();
  const std::lock_guard lock(mutex_);
  status.invalid_topics = invalid_;
  status.changes_applied = changes_;
}

std::optional<model::Revision> Publisher::revision(std::string_view topic) const {
  const model::ImagePtr image = cache_->table().find(topic);
  return image ? std::optional(image->revision) : std::nullopt;
}

void Publisher::for_each_topic(const std::function<void(std::string_view)>& visit) const {
  for (const model::ImagePtr& image : cache_->table().all()) visit(image->name);
}

void Publisher::apply_topic(std::string_view topic, const model::Revision& revision,
                            const follow::Reading& reading) {
  model::ImagePtr before = cache_->table().find(topic);
  if (!before) before = cache_->table().absent(topic);
  model::Image after = judge_topic(*before, revision, reading, chroot_ + wire::config_path(topic));
  if (after.revision == before->revision && after.version == before->version && after.reads_like(*before))
    return;
  publish(before, std::make_shared<const model::Image>(std::move(after)), reading.origin);
}

void Publisher::remove_topic(std::string_view topic, const Origin& origin) {
  publish(cache_->table().find(topic), cache_->table().absent(topic), origin);
}

void Publisher::publish(const model::ImagePtr& before, const model::ImagePtr& after, const Origin& origin) {
  {
    const std::lock_guard lock(mutex_);
    if (loaded_ && !before->reads_like(*after)) ++changes_;
    if (after->state != TopicState::kOk) {
      invalid_.insert_or_assign(after->name, after->state);
    } else if (before->state != TopicState::kOk) {
      invalid_.erase(after->name);
    }
  }
  cache_->publish(
      {.before = before, .after = after, .origin = origin, .initial = !loaded_ && !before->exists});
  if (after->state != TopicState::kOk && after->faults != before->faults) {
    log_.warn("topic {} is {}: {}", after->name,
              after->state == TopicState::kInvalid ? "invalid, and keeps its last good config"
                                                   : "untrusted, as no good config of it is known",
              fmt::join(after->faults, "; "));
  }
}

void Publisher::apply_layer(Source layer, std::string_view path, const follow::Reading& reading) {
  std::optional<BrokerLayer>& current = layer == Source::kBroker ? broker_ : cluster_;
  const BrokerLayer previous = current.value_or(BrokerLayer());
  BrokerLayer next = judge_layer(*catalogue_, previous, layer, reading, path);
  if (next == current) return;
  for (const std::string& problem : next.problems) {
    if (std::ranges::find(previous.problems, problem) == previous.problems.end()) log_.warn("{}", problem);
  }
  current = std::move(next);
  cache_->publish_defaults(make_defaults(), !loaded_);
}

std::shared_ptr<const model::Defaults> Publisher::make_defaults() const {
  const BrokerLayer unread{.known = true};
  const BrokerLayer cluster = cluster_.value_or(unread);
  const BrokerLayer broker = broker_.value_or(unread);
  auto defaults = std::make_shared<model::Defaults>(catalogue_, file_, cluster.values, broker.values);
  defaults->known = cluster.known && broker.known;
  defaults->problems = broker.problems;
  defaults->problems.insert(defaults->problems.end(), cluster.problems.begin(), cluster.problems.end());
  return defaults;
}

void Publisher::set_in_sync(bool in_sync) {
  loaded_ = loaded_ || in_sync;
  cache_->set_stale(!in_sync);
}

}  // namespace topicconf::agent
