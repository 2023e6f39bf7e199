// The records that are being lost now, or will be at a restart.
#include "fleet/losses.h"

#include <algorithm>
#include <ranges>

#include <topicconf/keys.h>
#include <topicconf/topic_name.h>

#include "doctor/doctor.h"
#include "files/server_properties.h"
#include "model/image.h"
#include "usage/log_files.h"
#include "usage/scanner.h"

namespace topicconf::doctor {
namespace {

judge::Topics topics_of(const Context& context, const tree::Survey& survey) {
  judge::Topics topics{survey, survey.stored_policy.value_or(Policy()), context.site};
  for (const auto& [name, topic] : survey.topics) {
    if (is_topic_name(name) && topic.assignment.ok() && !topic.marked) topics.names.push_back(name);
  }
  topics.overrides = [&survey](const std::string& name) -> std::optional<Settings> {
    const auto topic = survey.topics.find(name);
    if (topic == survey.topics.end()) return std::nullopt;
    const znode::Config& config = topic->second.config;
    return config.form == znode::ConfigForm::kBlank || config.may_announce() ? std::optional(config.settings)
                                                                             : std::nullopt;
  };
  return topics;
}

BrokerUsage measure_own_logs(const Context& context, const tree::Survey& survey, const UsageQuery& query) {
  const ServerProperties& server = context.setup.server;
  const usage::LogOwner owner{.directories = server.log_dirs,
                              .broker = server.broker_id,
                              .retention_check = server.retention_check,
                              .cluster_id = survey.info.cluster_id,
                              .cleans = server.traits.cleans};
  return usage::Scanner().scan(owner, query, [] { return true; });
}

/// Where no agent has told what the broker runs, records that this file would have deleted long ago do.
std::optional<judge::Restart> foresee_own_restart(const Context& context, const judge::Topics& topics,
                                                  const BrokerUsage* told) {
  const files::Setup& setup = context.setup;
  const Settings overrides = told != nullptr && told->next_start ? told->next_start->overrides : Settings();
  Result<NextStart> next = files::read_next_start(setup.server_properties, *setup.catalogue, overrides);
  if (!next) return std::nullopt;
  const usage::LogFiles files(setup.server.log_dirs);
  std::vector<std::string> hosted = files.topics();
  if (hosted.empty() && told != nullptr)
    std::ranges::copy(std::views::keys(told->topics), std::back_inserter(hosted));
  judge::Restart restart = judge::foresee_restart(topics, setup.server.broker_id, std::move(*next), hosted);
  if (!restart.topics.empty() || restart.witness == DefaultsOrigin::kGuard) return restart;
  restart.witness.reset();
  const auto defaults = judge::defaults_after(topics.brokers, restart.broker, restart.next.defaults);
  const std::chrono::milliseconds check =
      2 * std::min<std::chrono::milliseconds>(setup.server.retention_check.value_or(std::chrono::minutes(5)),
                                              std::chrono::years(1));
  for (const std::string& topic : hosted) {
    std::optional<Settings> own = topics.overrides(topic);
    if (!own || own->contains(keys::kRetentionTime.name)) continue;
    own->insert_or_assign(std::string(keys::kRetentionBytes.name),
                          "-1");  // A busy log passes that between any two checks.
    const TopicSnapshot config = model::layered(topic, *own, true, defaults);
    if (!config.get(keys::kCleanupPolicy).compacts && files.ran_on_overrides(topic, config, check))
      restart.topics.push_back(topic);
  }
  return restart;
}

}  // namespace

async::Task<Result<LossesUnderWay>> examine_losses(const Context& context, const tree::Survey& survey) {
  const judge::Topics topics = topics_of(context, survey);
  fleet::OwnBroker own;
  if (!context.setup.server.log_dirs.empty())
    own.measure = std::bind_front(measure_own_logs, std::cref(context), std::cref(survey));
  if (!context.setup.server_properties.empty())
    own.foresee_restart = std::bind_front(foresee_own_restart, std::cref(context), std::cref(topics));
  co_return co_await fleet::find_losses_under_way(context, topics, own);
}

std::optional<Problem> examine_start(const Context& context, const tree::Survey& survey,
                                     bool allow_data_loss) {
  const judge::Topics topics = topics_of(context, survey);
  const std::optional<judge::Restart> restart =
      context.setup.server_properties.empty() ? std::nullopt : foresee_own_restart(context, topics, nullptr);
  if (!restart || restart->topics.empty()) return std::nullopt;
  const BrokerUsage logs = measure_own_logs(context, survey, {restart->topics});
  std::optional<Problem> cut = judge::describe_restart(topics, *restart, &logs);
  // Only a service has seen this same file say something else. In any other case --override may explain it,
  // and the broker would be kept down for ever.
  if (cut && cut->deletes_data && restart->witness == DefaultsOrigin::kAgent && !allow_data_loss) {
    cut->level = Level::kCritical;
    cut->remedy += "; then reload topicconfd, or add --allow-data-loss";
  }
  return cut;
}

}  // namespace topicconf::doctor
