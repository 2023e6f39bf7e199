#include "fleet/memory.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "fleet/questions.h"
#include "tree/roster.h"
#include "tree/upkeep.h"
#include "znode/paths.h"

namespace topicconf::fleet {
namespace {

/// Topics and partitions. It leaves an answer room for some hundred bytes of each.
constexpr std::size_t kWeightOfPart = 20'000;

/// For the agents that refuse the tree, and so are not on its roster.
constexpr async::Duration kLinger = std::chrono::milliseconds(250);

using Summaries = std::map<std::string, znode::MemoryAnswer>;

/// The roster may have gone with the tree, so the answers must also tell who else there is.
bool is_everybody(const Summaries& summaries, const std::set<std::string>& unheard) {
  std::set<BrokerId> silent;
  bool all_follow = true;
  for (const auto& [agent, summary] : summaries) {
    const std::vector<BrokerId>& seen = summary.memory.remains.brokers_seen;
    silent.insert(seen.begin(), seen.end());
    // One that knows no topic may be new, and follow what was made in the place of a lost tree.
    all_follow = all_follow && !summary.memory.stale_since && summary.weight > 0;
  }
  for (const auto& [agent, summary] : summaries) silent.erase(summary.memory.remains.broker.value_or(-1));
  const bool knows_a_past =
      std::ranges::any_of(summaries, [](const auto& one) { return one.second.weight > 0; });
  return unheard.empty() && knows_a_past && (all_follow || silent.empty());
}

std::int64_t count_changes(const Recovery& memory) {
  const auto changes = memory.remains.counts.find(znode::kChanges);
  return changes == memory.remains.counts.end() ? 0 : changes->second.value;
}

Source pick_source(const Summaries& summaries, const ClusterIdentity& tree) {
  const auto remembers_another = [&](const Summaries::value_type& one) {
    const Recovery& memory = one.second.memory;
    return memory.stale_since &&
           memory.cluster.value().compare(tree) >= ClusterIdentity::Match::kTopicsRemade;
  };
  // A new agent follows whatever it finds, so those count for nothing against one that lost this cluster's
  // tree.
  const auto has_lost_it = [&](const Summaries::value_type& one) {
    return remembers_another(one) &&
           (tree.cluster_id.empty() || one.second.memory.cluster.value().cluster_id == tree.cluster_id);
  };
  const auto followers = std::ranges::count_if(summaries, [&](const Summaries::value_type& one) {
    return !remembers_another(one) && one.second.weight > 0;
  });
  const bool is_lost = std::ranges::any_of(summaries, has_lost_it) ||
                       std::ranges::count_if(summaries, remembers_another) >= followers;
  const auto& [agent, best] = *std::ranges::max_element(summaries, {}, [&](const Summaries::value_type& one) {
    const Recovery& memory = one.second.memory;
    return std::tuple(remembers_another(one) == is_lost, !memory.stale_since, count_changes(memory),
                      -one.second.stale_for, one.second.weight);
  });
  Source source{agent,         best.weight, best.memory.remains.is_closed, {}, count_changes(best.memory),
                best.stale_for};
  for (const auto& [other, summary] : summaries) {
    if (summary.memory.remains.broker &&
        summary.memory.cluster.value().compare(best.memory.cluster.value()) !=
            ClusterIdentity::Match::kOtherCluster)
      source.witnesses.push_back(*summary.memory.remains.broker);
  }
  return source;
}

void add_part(Recovery& whole, Recovery part) {
  std::ranges::move(whole.cached, std::back_inserter(part.cached));
  std::ranges::move(whole.history, std::back_inserter(part.history));
  std::ranges::move(whole.remains.topics, std::back_inserter(part.remains.topics));
  part.remains.layouts.merge(whole.remains.layouts);
  part.remains.reverts.merge(whole.remains.reverts);
  whole = std::move(part);
}

}  // namespace

async::Task<Result<Source>> choose_source(const tree::Context& context, const ClusterIdentity& tree) {
  const Result<Roster> roster = co_await tree::read_roster(context.client);
  if (!roster && roster.error().code() != ErrorCode::kWrongCluster) co_return roster.error();
  std::set<std::string> unheard;
  for (const RosterAgent& agent : roster.value_or({}).agents) {
    if (agent.is_running()) unheard.insert(agent.id);
  }
  Summaries summaries;
  std::string excuse;
  const OnAnswer take = [&](const std::string& agent, const std::string& text) {
    unheard.erase(agent);
    Result<znode::MemoryAnswer> summary = znode::decode_memory(text);
    if (!summary) excuse = fmt::format("; for {}, {}", agent, summary.error().cause());
    if (summary && summary->memory.cluster) summaries.emplace(agent, std::move(*summary));
    return is_everybody(summaries, unheard);
  };
  const znode::Question question{znode::Question::kMemory};
  const Result<void> asked = co_await ask_agents(context.client, question, context.timeout, take, kLinger);
  if (!asked && asked.error().code() != ErrorCode::kNotFound)
    co_return asked.error().at("the agents cannot be asked");
  if (!summaries.empty()) co_return pick_source(summaries, tree);
  co_return Error(
      ErrorCode::kNotFound,
      fmt::format("this needs a running agent, and no guard or service at {} has answered{}",
                  context.client.ensemble().to_string(), excuse),
      "check the address and the chroot, give a longer --timeout, or name a service with --agent. If "
      "the tree is lost and every broker has stopped, follow runbook-znodes.md in the manual");
}

async::Task<Result<void>> check_is_latest(const tree::Context& context, const Recovery& memory,
                                          const ClusterIdentity& tree) {
  constexpr async::Duration kPatience = std::chrono::seconds(2);
  constexpr std::chrono::minutes kSameTime{1};  // Agents notice a loss one after another.
  tree::Context brief = context;
  brief.timeout = std::min(context.timeout, kPatience);
  std::ignore = co_await tree::ensure_shared_parents(context.client);  // The tree may be brand new.
  const Result<Source> best = co_await choose_source(brief, tree);
  if (!best) co_return best.error().code() == ErrorCode::kNotFound ? Result<void>() : best.error();
  const auto now = std::chrono::system_clock::now();
  const bool knows_more = best->changes > count_changes(memory) ||
                          best->stale_for + kSameTime < now - memory.stale_since.value_or(now);
  if (!knows_more || best->stale_for.count() == 0 || best->agent == memory.agent) co_return Result<void>();
  co_return Error(ErrorCode::kRefused,
                  fmt::format("agent {} remembers the lost tree from later than this one does", best->agent),
                  "restore without --agent, so that the latest memory is taken");
}

async::Task<Result<Recovery>> read_memory(const tree::Context& context, const Source& source,
                                          const std::vector<std::string>& topics) {
  znode::Question question{.kind = znode::Question::kMemory,
                           .topics = topics,
                           .agent = source.agent,
                           .parts = topics.empty() ? source.weight / kWeightOfPart + 1 : 1};
  Recovery whole;
  for (; question.part < question.parts; ++question.part) {
    Result<znode::MemoryAnswer> part = Error(ErrorCode::kRefused, "it did not answer in time");
    const OnAnswer take = [&](const std::string& agent, const std::string& text) {
      if (agent == source.agent) part = znode::decode_memory(text);
      return agent == source.agent;
    };
    const Result<void> asked = co_await ask_agents(context.client, question, context.timeout, take);
    if (!asked) co_return asked.error().at("the agents cannot be asked");
    if (!part)
      co_return Error(
          ErrorCode::kRefused,
          fmt::format("agent {} did not tell what it remembers, as {}", source.agent, part.error().cause()),
          "try again, with a longer --timeout");
    add_part(whole, std::move(part->memory));
  }
  std::ranges::sort(whole.cached, {}, &TopicReport::topic);
  std::ranges::sort(whole.history, std::greater(), &HistoryEntry::id);
  std::ranges::stable_sort(whole.remains.topics, std::greater(), &DeletedTopic::time);
  whole.agent = source.agent;
  whole.witnesses = source.witnesses;
  co_return whole;
}

}  // namespace topicconf::fleet
