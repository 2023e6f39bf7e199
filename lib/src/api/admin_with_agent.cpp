// The calls that join an Admin to a running daemon.
#include <algorithm>

#include <topicconf/admin.h>
#include <topicconf/agent.h>
#include <topicconf/keys.h>
#include <topicconf/remote.h>

namespace topicconf {
namespace {

/// What the agent knows that the damaged znodes held.
Result<std::map<std::string, LastGood>> ask_for_last_good(const RemoteAgent& agent,
                                                          const Examination& found) {
  const Result<std::vector<TopicReport>> known = agent.topics();
  if (!known) return known.error();
  std::map<std::string, LastGood> last_good;
  for (const TopicReport& topic : *known) {
    if (!std::ranges::binary_search(found.without_config, topic.topic)) continue;
    // An old cluster has many topics that never had a config.
    if (topic.state == TopicState::kOk && topic.overrides.empty() && topic.version < 0) continue;
    const Result<TopicReport> fresh = agent.refresh(topic.topic);
    if (fresh && fresh->state == TopicState::kInvalid)
      last_good[topic.topic] = {fresh->overrides, fresh->restorable};
  }
  return last_good;
}

/// A tree that was made anew looks sound, and only the agent knows what is missing from it.
void add_objection(const RemoteAgent& agent, Examination& found) {
  const Result<AgentStatus> status = agent.status();
  if (!status) found.unchecked.push_back("whether the agent follows this tree: " + status.error().message());
  const std::optional<ClusterIdentity> known = status.value_or({}).cluster;
  if (!known || known->compare(found.repairs.cluster) < ClusterIdentity::Match::kTopicsRemade) return;
  const Problem objection{
      "agent-not-following",
      Problem::Level::kSerious,
      "/",
      "this is not the tree that the agent's cache came from: it was deleted and made anew, or is another "
      "cluster's",
      "check the address. If znodes were deleted, follow runbook-znodes.md in the manual before you restart "
      "any broker",
      "the agent does not follow it, and topics that it still serves may be missing here"};
  const auto is_milder = [&](const Examination::Case& one) { return one.problem.level < objection.level; };
  found.cases.insert(std::ranges::find_if(found.cases, is_milder), {objection});
}

}  // namespace

Result<AgentStatus> RemoteAgent::inform(AdminOptions& options) const {
  Result<AgentStatus> now = status();
  if (!now) return now;
  if (options.server_properties.empty())
    options.broker_id = now->broker_id;  // A file may be another broker's.
  options.expected_cluster = now->cluster;
  options.usage_relay = [own = *this](const UsageQuery& query, std::chrono::milliseconds timeout) mutable {
    own.options_.timeout = timeout;
    return own.cluster_usage(query);
  };
  if (!options.server_properties.empty() || !now->loaded || now->defaults_assumed) return now;
  const Result<TopicReport> values = defaults();
  if (!values) return values.error();
  options.defaults_origin =
      values->defaults_known ? DefaultsOrigin::kAgentWithLayers : DefaultsOrigin::kAgent;
  for (const auto& [key, effective] : values->effective) {
    // With none at all the admin would take them for unknown.
    const bool matters = effective.source != Source::kDefault || key == keys::kRetentionTime.name;
    if (matters && find_builtin_key(key) != nullptr) options.defaults[key] = effective.value;
  }
  return now;
}

Result<Recovery> RemoteAgent::recovery() const {
  const Result<AgentStatus> now = status();
  Result<std::vector<TopicReport>> cached = now ? topics() : now.error();
  Result<AgentMemory> left = cached ? remains() : cached.error();
  Result<std::vector<HistoryEntry>> entries =
      left ? history({.limit = AgentOptions().history_limit}) : left.error();
  if (!entries) return entries.error();
  Recovery recovery{std::nullopt,        std::move(*cached), std::move(*left),
                    std::move(*entries), now->cluster,       now->id};
  if (!now->in_sync) recovery.stale_since = now->stale_since.value_or(std::chrono::system_clock::now());
  if (now->broker_id) recovery.witnesses.assign(1, *now->broker_id);
  return recovery;
}

Result<Examination> Admin::examine(const ExamineOptions& options, const RemoteAgent& agent) {
  Result<Examination> found = examine(options);
  if (!found || options.preflight) return found;
  if (!found->without_config.empty()) {
    const Result<std::map<std::string, LastGood>> known = ask_for_last_good(agent, *found);
    if (!known)
      found->unchecked.push_back("the agent's last good configs are left out: " + known.error().message());
    ExamineOptions informed = options;
    informed.last_good.merge(known.value_or({}));
    if (informed.last_good.size() > options.last_good.size()) found = examine(informed);
  }
  if (found) add_objection(agent, *found);
  return found;
}

Result<ClusterHistory> Admin::history(const HistoryQuery& query, const RemoteAgent& own) {
  Result<ClusterHistory> all = history(query);
  if (all && all->agents.empty()) all = own.cluster_history(query).value_or(*all);
  const Result<AgentStatus> status = all ? own.status() : all.error();
  if (!status || std::ranges::count(all->agents, status->id) > 0) return all;
  Result<std::vector<HistoryEntry>> entries = own.history(query);
  if (!entries) return all;
  all->add(status->id.empty() ? "(unnamed)" : status->id, std::move(*entries));
  std::erase_if(all->silent, [&](const ClusterHistory::Silent& one) { return one.agent == status->id; });
  return all;
}

}  // namespace topicconf
