#include "admin/init.h"

#include <map>

#include <fmt/core.h>

#include <topicconf/topic_name.h>

#include "base/text.h"
#include "plan/counters.h"
#include "plan/recovery_bars.h"
#include "tree/counters.h"
#include "tree/counts.h"
#include "tree/failure.h"
#include "tree/identity.h"
#include "tree/multi.h"
#include "tree/retry.h"
#include "znode/acl.h"
#include "znode/codec/cluster_payloads.h"
#include "znode/paths.h"

namespace topicconf::admin {

namespace {

/// A broker refuses to start on another id than that of its logs. So one that is there is removed only if the
/// tree has no topic and no broker, as when a broker has made it up, and stopped.
async::Task<Result<void>> make_way_for_id(zk::Client& client, const std::string& id, bool dry_run) {
  if (id.empty()) co_return Result<void>();
  if (!is_topic_name(id))
    co_return Error(ErrorCode::kInvalidArgument, quote(id) + " is no cluster id",
                    "take cluster.id from a broker's meta.properties");
  const zk::Reply stored = co_await client.send(zk::get(znode::kClusterId));
  if (stored.missing()) co_return Result<void>();
  if (!stored.ok()) co_return tree::failure(client, stored, "read", znode::kClusterId);
  const std::string found = znode::decode_cluster_id(stored.data);
  if (found == id) co_return Result<void>();
  const zk::Reply topics = co_await client.send(zk::stat(znode::kBrokerTopics));
  const zk::Reply brokers = co_await client.send(zk::stat(znode::kBrokerIds));
  if (topics.ok() && brokers.ok() && topics.stat.children + brokers.stat.children == 0) {
    znode::Transaction transaction;
    transaction.remove(znode::kClusterId, stored.stat.version);
    co_return co_await tree::commit_upkeep(client, transaction, tree::run_of(dry_run));
  }
  const std::string path = client.full_path(znode::kClusterId);
  co_return Error(ErrorCode::kWrongCluster,
                  fmt::format("{} holds {}, and not {}", path, quote(found), quote(id)),
                  fmt::format("check the address, and cluster.id in the brokers' meta.properties. Only if "
                              "those have {}, delete {} with a ZooKeeper client, and run this again",
                              quote(id), path));
}

async::Task<Result<std::vector<std::string>>> make_tree(const tree::Context& context,
                                                        const std::string& cluster_id, bool dry_run) {
  Leaves leaves;
  for (const char* path : {znode::kConfigTopics, znode::kConfigBrokers, znode::kChanges, znode::kBrokerIds,
                           znode::kBrokerTopics, znode::kDeleteTopics})
    leaves[path] = std::nullopt;
  if (!cluster_id.empty()) leaves[znode::kClusterId] = znode::encode_cluster_id(cluster_id);
  co_return co_await make_paths(context, leaves, dry_run);
}

/// Creates the chroot and Kafka's tree in one multi, so that no agent sees half of it. Returns the full paths
/// that were missing. Unless `cluster_id` is empty, /cluster/id follows if it is missing, once Kafka's lost
/// counters are back above all that it can have used.
async::Task<Result<std::vector<std::string>>> init_tree(const tree::Context& context,
                                                        const std::string& cluster_id, bool dry_run) {
  zk::Client& client = context.client;
  std::ignore = client.send(zk::sync());
  const Result<void> same = co_await make_way_for_id(client, cluster_id, dry_run);
  if (!same) co_return same.error();
  const ZnodeCounts unknown;
  Result<plan::CounterEvidence> counters = plan::CounterEvidence();
  if (!cluster_id.empty()) counters = co_await tree::read_counter_evidence(client, unknown);
  if (!counters) co_return counters.error();
  if (cluster_id.empty() || counters->kafka_has_run || dry_run)
    co_return co_await make_tree(context, cluster_id, dry_run);

  // A cluster that needs its id back has a past. The id lets its brokers start, so it comes last.
  const std::string no_id;
  Result<std::vector<std::string>> made = co_await make_tree(context, no_id, false);
  if (!made) co_return made;
  counters->kafka_has_run = true;
  // An old broker starts without the id, so the counter that is there may have begun again.
  counters->remembered[znode::kProducerIds] = {.czxid = -1};
  std::vector<RecoveryPlan::Counter> lost = plan::plan_counters(*counters);
  // Only an agent can tell whether there were change entries.
  std::erase_if(lost, [](const RecoveryPlan::Counter& counter) { return counter.path == znode::kChanges; });
  const Result<void> raised = co_await tree::raise_counters(client, lost);
  if (!raised) co_return raised.error();
  for (const RecoveryPlan::Counter& counter : lost) made->push_back(client.full_path(counter.path));
  const Result<std::vector<std::string>> named = co_await make_tree(context, cluster_id, false);
  if (!named) co_return named;
  made->insert(made->end(), named->begin(), named->end());
  co_return made;
}

async::Task<Result<ClusterIdentity>> read_identity(zk::Client& client) {
  const std::optional<tree::TreeStat> found = co_await tree::look_at_tree(client);
  if (!found) co_return client.unreachable();
  co_return found->identity;
}

}  // namespace

async::Task<Result<std::vector<std::string>>> make_paths(const tree::Context& context, const Leaves& leaves,
                                                         bool dry_run) {
  zk::Client& client = context.client;
  Leaves wanted;  // Sorted, so parents come first.
  for (const auto& [leaf, data] : leaves) {
    std::string path = client.full_path(leaf);
    wanted[path] = data;
    do path = std::string(znode::parent_of(path));
    while (wanted.try_emplace(path).second);
  }

  std::map<std::string, zk::Reply, std::less<>> acls;
  std::vector<std::string> missing;
  std::vector<tree::NewZnode> znodes;
  for (const auto& [path, data] : wanted) {
    zk::Reply& acl = acls[path];
    acl = co_await client.send_unrooted(zk::get_acl(path));
    if (!acl.answered()) co_return client.unreachable();
    if (!acl.missing()) continue;

    const std::string parent(znode::parent_of(path));
    acl = acls[parent];
    if (!acl.ok() || znode::is_masked(acl.acl)) co_return znode::denied("create and admin", parent);
    missing.push_back(path);
    if (context.new_tree_acl == tree::NewTreeAcl::kImpossible) {
      co_return Error(ErrorCode::kRefused,
                      "the brokers have zookeeper.set.acl=true, and without their login this would leave " +
                          path + " open to all, or closed to them",
                      "give the broker's JAAS file with --jaas-file, or its client certificate");
    }
    const std::size_t chroot = client.ensemble().chroot.size();
    if (context.new_tree_acl == tree::NewTreeAcl::kKafkas)
      acl.acl = znode::kafkas_acl(path.substr(std::min(chroot, path.size())));
    znodes.push_back({path, data, acl.acl});
  }
  if (missing.empty()) co_return missing;

  const Result<void> made = co_await tree::commit_tree(client, znodes, tree::run_of(dry_run));
  if (!made) co_return made.error();
  co_return missing;
}

async::Task<Result<InitReport>> init(const tree::Context& context, const InitOptions& options) {
  const std::string& logs_id = context.setup.server.cluster_id;
  const std::string& known = logs_id.empty() ? options.agents_cluster_id : logs_id;
  const char* witness = logs_id.empty() ? "the agent" : "the broker's meta.properties";
  if (!options.cluster_id.empty() && !known.empty() && options.cluster_id != known) {
    co_return Error(
        ErrorCode::kWrongCluster,
        fmt::format("{} has the cluster id {}, and not {}", witness, quote(known), quote(options.cluster_id)),
        "check --cluster-id; with --server-properties, the id in that broker's meta.properties counts");
  }
  // Each step is repeated alone, so that the report is of the tree as it was found.
  const auto look = [&] { return read_identity(context.client); };
  const Result<ClusterIdentity> before = co_await tree::retry(context.client, context.timeout, look);
  if (!before) co_return before.error();
  const auto make = [&] { return init_tree(context, options.cluster_id, options.dry_run); };
  Result<std::vector<std::string>> created = co_await tree::retry(context.client, context.timeout, make);
  if (!created) co_return created.error();
  InitReport report{std::move(*created)};
  const std::string& stored = before->cluster_id;
  // It is never put back unasked: without it a recent Kafka refuses to start, and so keeps its logs.
  if (options.cluster_id.empty() && !known.empty() && known != stored) {
    report.lost_id = {
        .code = "lost-cluster-id",
        .cause = fmt::format(
            "/cluster/id {}, but {} has {}. If znodes were deleted, run {}, which ends by putting "
            "the id back; to put back only that, run {}",
            stored.empty() ? "is missing" : "holds " + quote(stored), witness, quote(known),
            context.site.cite(ShellCommand("topicconf restore --all")),
            context.site.cite(ShellCommand("topicconf init").option("--cluster-id", known)))};
  }
  if (options.counts.empty() || (!stored.empty() && stored != options.agents_cluster_id)) co_return report;
  // This cannot wait for the restore: a broker whose session ends joins the new tree without a restart.
  const auto count = [&] { return tree::read_counter_evidence(context.client, options.counts); };
  const Result<plan::CounterEvidence> counters = co_await tree::retry(context.client, context.timeout, count);
  if (!counters) co_return counters.error();
  report.counters = plan::plan_counters(*counters);
  if (const std::optional<plan::Bar> reuse = plan::find_reuse(*counters)) {
    report.problems = reuse->problems;
    report.problems.back().remedy = reuse->remedy;
  }
  if (options.dry_run) co_return report;
  const auto raise = [&] { return tree::raise_counters(context.client, report.counters); };
  const Result<void> raised = co_await tree::retry(context.client, context.timeout, raise);
  if (!raised) co_return raised.error();
  co_return report;
}

async::Task<Result<bool>> is_open(zk::Client& client) {
  const zk::Reply configs = co_await client.send(zk::get_acl(znode::kConfigTopics));
  if (!configs.ok()) co_return tree::failure(client, configs, "read", znode::kConfigTopics);
  co_return (znode::rights_of_anybody(configs.acl) & znode::kWritingRights) != 0;
}

}  // namespace topicconf::admin
