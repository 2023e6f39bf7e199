// What an agent asks of all the others, for a host that shows the whole cluster.
#include <algorithm>

#include <topicconf/topic_name.h>

#include "agent/impl.h"
#include "base/guard.h"
#include "fleet/asking.h"
#include "fleet/losses.h"
#include "fleet/trash.h"
#include "fleet/usage.h"
#include "plan/plan.h"
#include "tree/view.h"

namespace topicconf {
namespace {

using std::chrono::milliseconds;

async::Task<Result<DeletionForecast>> forecast_change(const tree::Context& context, std::string topic,
                                                      Settings overrides, ClusterUsage usage) {
  const Result<judge::KnownBrokers> brokers = co_await tree::read_known_brokers(context);
  if (!brokers) co_return brokers.error();
  const std::vector<std::string> names(1, topic);
  const Result<znode::Topics> topics =
      co_await tree::read_topics(context.client, brokers->catalogue(), names);
  if (!topics) co_return topics.error();
  const znode::Topic& stored = topics->at(topic);
  if (stored.assignment.missing() && stored.config.znode.missing()) co_return plan::no_such_topic(topic);
  if (stored.config.form != znode::ConfigForm::kBlank && !stored.config.may_announce())
    co_return Error(ErrorCode::kBadData, "what its brokers run is not known, as its config is unusable");
  overrides.insert(stored.config.settings.begin(), stored.config.settings.end());
  co_return judge::forecast_deletion(fleet::narrow_usage(usage, topic, stored.partitions()), topic,
                                     judge::config_on(*brokers, topic, stored.config.settings),
                                     judge::config_on(*brokers, topic, overrides));
}

}  // namespace

template <class T>
Result<T> Agent::Impl::ask_cluster(milliseconds patience,
                                   std::function<async::Task<Result<T>>(const tree::Context&)> ask) {
  constexpr int kMostRounds = 3;
  return guarded([&]() -> Result<T> {
    if (!client || !tracker.status().connected) return timed_out();
    const auto task = [this, patience, ask]() -> async::Task<Result<T>> {
      const files::Setup setup = publisher.setup();
      const tree::Context context{
          *client, setup, async::bounded(patience), {setup.ensemble.chroot, publisher.command_flags()}};
      co_return co_await ask(context);
    };
    return thread
        .call<Result<T>>(
            kMostRounds * async::bounded(std::min<milliseconds>(patience, std::chrono::hours(1))), task)
        .value_or(timed_out());
  });
}

Result<ClusterUsage> Agent::cluster_usage(const UsageQuery& query, milliseconds patience) const {
  Result<ClusterUsage> all = impl_->ask_cluster<ClusterUsage>(
      patience,
      [query](const tree::Context& context) { return fleet::gather_usage(context, query, context.timeout); });
  const usage::LogOwner owner = impl_->log_owner();
  const auto is_own = [&](const BrokerUsage& one) {
    return one.agent == owner.agent || (owner.broker && one.broker == owner.broker);
  };
  if (owner.directories.empty() || (all && std::ranges::any_of(all->brokers, is_own))) return all;
  // It is on no roster, or may not ask; or a full disk has stopped ZooKeeper too.
  Result<BrokerUsage> own = usage(query.topics, patience);
  if (!own) return all;
  if (!all)
    all = ClusterUsage{.unmeasured = {{.reason = "no other agent can be asked: " + all.error().cause()}}};
  fleet::add_own_usage(std::move(*own), *all);
  return all;
}

Result<ClusterHistory> Agent::cluster_history(const HistoryQuery& query, milliseconds patience) const {
  return impl_->ask_cluster<ClusterHistory>(
      patience, [query](const tree::Context& context) { return fleet::gather_history(context, query); });
}

Result<TrashReport> Agent::cluster_trash(milliseconds patience) const {
  const auto ask = [](const tree::Context& context) -> async::Task<Result<TrashReport>> {
    const std::vector<std::string> every_topic;
    const std::vector<model::TrashOrder> no_orders;
    const std::set<BrokerId> every_guard;
    const Result<plan::ClusterTrash> trash =
        co_await fleet::ask_guards(context.client, every_topic, no_orders, context.timeout, every_guard);
    if (!trash) co_return trash.error();
    co_return plan::report_trash(*trash, {});
  };
  return impl_->ask_cluster<TrashReport>(patience, ask);
}

Result<DeletionForecast> Agent::forecast(const std::string& topic, const Settings& overrides,
                                         milliseconds patience) const {
  const Result<void> legal = check_topic_name(topic);
  const Result<ClusterUsage> usage = legal ? cluster_usage({{topic}}, patience) : legal.error();
  if (!usage) return usage.error();
  return impl_->ask_cluster<DeletionForecast>(patience, [=](const tree::Context& context) {
    return forecast_change(context, topic, overrides, *usage);
  });
}

Result<LossesUnderWay> Agent::losses_under_way(milliseconds patience) const {
  const auto ask = [impl = impl_.get()](const tree::Context& context) -> async::Task<Result<LossesUnderWay>> {
    const Result<judge::KnownBrokers> brokers = co_await tree::read_known_brokers(context);
    if (!brokers) co_return brokers.error();
    const cache::Table& table = impl->publisher.cache().table();
    judge::Topics topics{*brokers, impl->publisher.policy_tracker().policy().value_or(Policy()),
                         context.site};
    for (const model::ImagePtr& image : table.all()) topics.names.push_back(image->name);
    std::ranges::sort(topics.names);
    topics.overrides = [&table](const std::string& topic) -> std::optional<Settings> {
      const model::ImagePtr image = table.find(topic);
      if (!image || image->state != TopicState::kOk) return std::nullopt;
      return image->overrides.stored(image->catalogue());
    };
    const fleet::OwnBroker none;
    co_return co_await fleet::find_losses_under_way(context, topics, none);
  };
  if (!in_sync()) return impl_->timed_out();
  return impl_->ask_cluster<LossesUnderWay>(patience, ask);
}

}  // namespace topicconf
