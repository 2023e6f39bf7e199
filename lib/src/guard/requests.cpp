#include "guard/requests.h"

#include <ranges>

#include "guard/feeder.h"
#include "judge/requests.h"
#include "model/image.h"
#include "znode/codec/change_entry.h"
#include "znode/paths.h"
#include "znode/topic.h"

namespace topicconf::guard {
namespace {

/// While none can be read, the last that was stored still says what must be protected.
Policy policy_for_request(const Agent& agent) {
  Result<Policy> policy = agent.policy();
  if (!policy) policy = Policy::from_json(agent.remains(false).policy, znode::kPolicy);
  return policy.value_or(Policy());
}

std::optional<std::string> to_refusal(const Result<void>& verdict) {
  if (verdict || (verdict.error().code() != ErrorCode::kPolicyViolation &&
                  verdict.error().code() != ErrorCode::kBadData))
    return std::nullopt;
  return verdict.error().message();
}

}  // namespace

TopicSnapshot defaults_for_request(const Agent& agent, const Settings& running) {
  TopicSnapshot own = agent.defaults();
  const model::Defaults& layers = *own.image()->defaults;
  if (running.empty() || (layers.known && layers.problems.empty() && agent.in_sync())) return own;
  const model::BrokerLayer none{.known = true};
  return model::layered(
      "", {}, false,
      model::make_defaults(layers.catalogue, model::to_layer(*layers.catalogue, running), none, none));
}

Result<void> check_losses(const Policy& policy, const TopicSnapshot& defaults, const Alter& alter) {
  judge::Request request{defaults.suppose(alter.name, alter.before),
                         defaults.suppose(alter.name, alter.after)};
  if (alter.replaces) {
    Settings with_omitted = alter.after;
    with_omitted.insert(alter.before.begin(), alter.before.end());
    request.with_omitted = defaults.suppose(alter.name, with_omitted);
  }
  return judge::judge_alter(policy, request);
}

std::optional<std::string> refuse_alter(Agent& agent, const Alter& alter, const Settings& running) {
  if (auto damage = to_refusal(agent.check_undamaged(alter.name, kReadPatience))) return damage;
  return to_refusal(check_losses(policy_for_request(agent), defaults_for_request(agent, running), alter));
}

std::optional<std::string> refuse_defaults(const Agent& agent, const Alter& alter) {
  DefaultsEdit edit{.whole_cluster = alter.name.empty(),
                    .set = alter.after,
                    .replace = alter.replaces,
                    .before = alter.before};
  for (const std::string& key : std::views::keys(alter.before)) {
    if (!alter.replaces && !alter.after.contains(key)) edit.remove.push_back(key);
  }
  return to_refusal(agent.check_defaults(edit, policy_for_request(agent)));
}

std::optional<std::string> refuse_deletion(const Agent& agent, const std::string& topic) {
  return to_refusal(judge::judge_deletion(policy_for_request(agent), topic));
}

std::string sign_entry(std::string_view entry, const Requester& requester, const Reading& before,
                       const Reading& after) {
  znode::ChangeEntry more{.requester = requester};
  // The client's write lies between the readings, so if only one does, it is that one.
  const bool is_same_znode = before.stamp.czxid == 0 || before.stamp.czxid == after.stamp.czxid;
  if (is_same_znode && after.stamp.version == before.stamp.version + 1) {
    more.written = after.stamp.mzxid;
    if (after.data)
      more.write = znode::describe_write(before.stamp, znode::plain_config(before.data.value_or("")),
                                         znode::plain_config(*after.data));
  }
  return znode::add_request(entry, more);
}

std::optional<std::string> deletion_entry(const Agent& agent, const std::string& topic,
                                          const Requester& requester, const Reading& config) {
  // Kafka's own deletions make no entry, so these must not be what fills the change log.
  if (agent.status().backlog >= znode::kBulkBacklogLimit / 2 || !config.data ||
      !znode::Config::decode({.data = *config.data}, agent.defaults().image()->catalogue()).may_announce())
    return std::nullopt;
  return znode::add_request(znode::encode_entry({.name = topic, .deletes = {{topic, config.stamp.czxid}}}),
                            {.requester = requester});
}

}  // namespace topicconf::guard
