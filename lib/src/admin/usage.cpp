#include "admin/usage.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <topicconf/units.h>

#include "fleet/questions.h"
#include "fleet/usage.h"
#include "model/image.h"
#include "tree/roster.h"
#include "tree/survey.h"
#include "znode/paths.h"
#include "znode/policy.h"

namespace topicconf::admin {
namespace {

async::Task<Result<znode::Topic>> read_existing(const tree::Context& context,
                                                const model::Catalogue& catalogue, const std::string& topic) {
  const std::vector<std::string> names(1, topic);
  const Result<void> begun = co_await tree::begin_read(context.client, names);
  if (!begun) co_return begun.error();
  Result<znode::Topics> topics = co_await tree::read_topics(context.client, catalogue, names);
  if (!topics) co_return topics.error();
  znode::Topic& found = topics->at(topic);
  if (found.assignment.missing() && found.config.znode.missing()) co_return plan::no_such_topic(topic);
  co_return std::move(found);
}

async::Task<Result<ClusterUsage>> measure_topic(const tree::Context& context, const std::string& topic,
                                                const znode::Topic& stored) {
  const UsageQuery query{{topic}};
  const Result<ClusterUsage> usage = co_await fleet::gather_usage(context, query, context.timeout);
  if (!usage) co_return usage;
  co_return fleet::narrow_usage(*usage, topic, stored.partitions());
}

async::Task<Result<ClusterUsage>> measure_all(const tree::Context& context) {
  const Result<znode::Topics> topics =
      co_await tree::survey_topics(context, *context.setup.catalogue, tree::Surveyed::kAssignments);
  if (!topics) co_return topics.error();
  const UsageQuery all;
  Result<ClusterUsage> usage = co_await fleet::gather_usage(context, all, context.timeout);
  if (!usage) co_return usage;
  fleet::name_absent_brokers(*topics, *usage);
  co_return usage;
}

}  // namespace

async::Task<Result<ClusterUsage>> read_usage(const tree::Context& context, const std::string& topic) {
  if (topic.empty()) co_return co_await measure_all(context);
  const Result<znode::Topic> stored = co_await read_existing(context, *context.setup.catalogue, topic);
  if (!stored) co_return stored.error();
  co_return co_await measure_topic(context, topic, *stored);
}

async::Task<Result<FreeingAdvice>> advise_freeing(const tree::Context& context, const std::string& topic,
                                                  std::int64_t bytes, std::optional<BrokerId> broker) {
  if (bytes <= 0)
    co_return Error(ErrorCode::kInvalidArgument, "the size to free is 0", "give one such as 200GB");
  const Result<judge::KnownBrokers> known = co_await tree::read_known_brokers(context);
  if (!known) co_return known.error();
  const Result<znode::Topic> stored = co_await read_existing(context, known->catalogue(), topic);
  if (!stored) co_return stored.error();
  if (stored->config.form != znode::ConfigForm::kBlank && !stored->config.may_announce()) {
    co_return Error(
        ErrorCode::kBadData,
        fmt::format("topic {}: what its brokers run is not known, as its config is unusable", topic),
        "see `topicconf doctor`");
  }
  Result<ClusterUsage> usage = co_await measure_topic(context, topic, *stored);
  if (!usage) co_return usage.error();
  const zk::Reply stored_policy = co_await context.client.send(zk::get(znode::kPolicy));
  if (!stored_policy.answered()) co_return context.client.unreachable();
  const Policy policy = znode::decode_policy(context.client.site(), stored_policy).value_or(Policy());
  FreeingAdvice advice = judge::advise_freeing(
      std::move(*usage), topic, judge::config_on(*known, topic, stored->config.settings), bytes, broker);
  for (FreeingAdvice::Cut& cut : advice.cuts) {
    if (!broker && !advice.usage.unmeasured.empty())
      cut.cautions.emplace_back(
          "what was not measured is cut too, so this may go deeper than you need; --broker counts one broker "
          "alone");
    if (policy.protects(topic))
      cut.cautions.emplace_back("the topic is protected, so the policy refuses this");
  }
  co_return advice;
}

}  // namespace topicconf::admin
