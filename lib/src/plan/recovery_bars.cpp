#include "plan/recovery_bars.h"

#include <algorithm>

#include <fmt/format.h>

#include "plan/counters.h"

namespace topicconf::plan {
namespace {

std::optional<Bar> find_silence(const ClusterReplicas& replicas) {
  if (replicas.silent.empty()) return std::nullopt;
  Bar bar{{},
          "such a broker may hold their newest records",
          "start it if it has the guard, or else a service beside it, and restore again; or give a longer "
          "--timeout; if it is gone for good, add --force",
          Problem{.code = "silent-broker",
                  .cause = "records that only a silent broker holds will be lost",
                  .deletes_data = true}};
  for (const auto& [id, reason] : replicas.silent)
    bar.problems.push_back({"silent-broker", Problem::Level::kSerious, "",
                            fmt::format("the logs of broker {} are not known: {}", id, reason)});
  return bar;
}

}  // namespace

std::optional<Bar> find_reuse(const CounterEvidence& counters) {
  if (!reuses_producer_ids(counters)) return std::nullopt;
  return Bar{
      {{"reused-producer-ids", Problem::Level::kCritical, "",
        "Kafka has given out producer ids again since their counter was lost"}},
      "whoever still holds those ids would have records acknowledged, and dropped as duplicates",
      "stop every broker and every idempotent or transactional producer, restore, and then start them; "
      "restoring.md in the manual says how a service answers for a stopped broker"};
}

std::vector<Bar> find_bars(const CounterEvidence& counters, const ClusterReplicas& replicas) {
  std::vector<Bar> bars;
  if (const std::optional<Bar> reuse = find_reuse(counters)) bars.push_back(*reuse);
  const bool may_open =
      replicas.brokers.empty() || std::ranges::any_of(replicas.brokers, [](const auto& broker) {
        return broker.second.opens_without_acls;
      });
  if (may_open && std::ranges::any_of(find_unkept(counters), &znode::Unkept::is_acl)) {
    bars.push_back(
        {{{"lost-acls", Problem::Level::kCritical, "", "Kafka's ACLs were lost, and no agent keeps them"}},
         "with allow.everyone.if.no.acl.found=true they would be open to all",
         "put the ACLs back, from a backup or with kafka-acls.sh, and restore again; to go on without them, "
         "add --force",
         Problem{.code = "lost-acls", .cause = "it comes back with no ACLs, and so may be open to all"}});
  }
  if (const std::optional<Bar> silence = find_silence(replicas)) bars.push_back(*silence);
  return bars;
}

std::vector<std::string> describe_unkept(const znode::Site& site, const CounterEvidence& counters) {
  if (counters.remembered.empty())
    return {"perhaps ACLs, quotas, users and dynamic settings; the agent does not know of any"};
  std::vector<std::string> lost;
  for (const znode::Unkept& znode : find_unkept(counters))
    lost.push_back(fmt::format("{} ({})", znode.holds, site.full_path(znode.path)));
  return lost;
}

}  // namespace topicconf::plan
