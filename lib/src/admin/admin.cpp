#include <utility>

#include <topicconf/admin.h>
#include <topicconf/ensemble.h>
#include <topicconf/topic_name.h>

#include "admin/apply.h"
#include "admin/describe.h"
#include "admin/impl.h"
#include "admin/init.h"
#include "admin/policy.h"
#include "admin/recall.h"
#include "admin/recover.h"
#include "admin/recovery_plan.h"
#include "admin/reverts.h"
#include "admin/stated_release.h"
#include "admin/trash.h"
#include "admin/usage.h"
#include "admin/write.h"
#include "base/guard.h"
#include "fleet/asking.h"
#include "fleet/rollout.h"
#include "plan/apply.h"
#include "plan/recovery.h"
#include "plan/rollback.h"
#include "tree/brokers.h"
#include "tree/identity.h"
#include "tree/roster.h"
#include "zk/connect.h"
#include "znode/codec/change_entry.h"

namespace topicconf {
namespace {

/// A missing tree passes, so that it can be set up. True if the cluster is the same, but its topics' znodes
/// were deleted and their parent made anew.
async::Task<Result<bool>> check_cluster(zk::Client& client, const ClusterIdentity& expected) {
  const std::optional<tree::TreeStat> found = co_await tree::look_at_tree(client);
  if (!found) co_return client.unreachable();
  if (!found->configs.ok()) co_return false;
  const ClusterIdentity::Match match = expected.compare(found->identity);
  if (match != ClusterIdentity::Match::kOtherCluster)
    co_return match == ClusterIdentity::Match::kTopicsRemade && found->assignments.ok();
  if (!expected.cluster_id.empty() && found->identity.cluster_id.empty()) {
    co_return Error(ErrorCode::kWrongCluster,
                    client.ensemble().to_string() +
                        " holds another cluster than the agent's cache came from, or a tree that was made "
                        "anew: it has no /cluster/id",
                    "check the address. If znodes were deleted, follow runbook-znodes.md in the manual "
                    "before you create any topic; do so on the agent's own host, or add --zookeeper");
  }
  co_return Error(ErrorCode::kWrongCluster,
                  client.ensemble().to_string() + " holds another cluster than the agent's cache came from",
                  "name the agent's ensemble with --zookeeper; or, to work on this one, give --zookeeper "
                  "without --agent");
}

Error tree_was_remade() {
  return {ErrorCode::kWrongCluster,
          "the tree of topics was deleted and made anew, and a topic that is created now could take the "
          "place of a lost one",
          "first run `topicconf restore --all`; see runbook-znodes.md in the manual"};
}

}  // namespace

Admin::Admin(std::unique_ptr<Impl> impl) noexcept : impl_(std::move(impl)) {}
Admin::Admin(Admin&& other) noexcept = default;
Admin& Admin::operator=(Admin&& other) noexcept = default;
Admin::~Admin() = default;

Result<Admin> Admin::connect(const AdminOptions& options) {
  return guarded([&]() -> Result<Admin> {
    Result<files::Setup> setup = files::make_setup(files::SetupOptions::of(options));
    if (!setup) return setup.error();
    if (setup->has_defaults()) setup->origin = options.defaults_origin;

    if (options.timeout.count() <= 0)
      return Error(ErrorCode::kInvalidArgument, "the timeout is not positive", "give one such as 10s");
    const Credentials credentials = setup->server.credentials_for(setup->ensemble, options.credentials);
    if (const Result<void> sound = zk::check_session(session_timeout_for(options.timeout), credentials);
        !sound)
      return sound.error();
    auto impl = std::make_unique<Impl>(options, std::move(*setup), credentials);
    if (!impl->wait_connected()) return impl->context().client.unreachable();
    if (options.expected_cluster) {
      const Result<bool> remade =
          impl->repeat([&] { return check_cluster(impl->context().client, *options.expected_cluster); });
      if (!remade) return remade.error();
      impl->tree_is_remade = *remade;
    }
    return Admin(std::move(impl));
  });
}

Result<InitReport> Admin::init(const InitOptions& options) {
  tree::Context context = impl_->context();
  if (options.was_closed) context.new_tree_acl = context.closed_tree_acl;
  return impl_->run(admin::init(context, options));
}

Result<bool> Admin::is_open() {
  return impl_->repeat([&] { return admin::is_open(impl_->context().client); });
}

Result<WriteReport> Admin::create_topics(const std::vector<NewTopic>& topics, const WriteOptions& options) {
  if (impl_->tree_is_remade) return tree_was_remade();
  return impl_->commit(admin::create_write(topics, options));
}

Result<WriteReport> Admin::alter_topics(const std::vector<TopicEdit>& edits, const WriteOptions& options) {
  return impl_->commit(admin::alter_write(edits, options));
}

Result<WriteReport> Admin::delete_topics(const std::vector<std::string>& topics,
                                         const WriteOptions& options) {
  return impl_->commit(admin::delete_write(topics, options));
}

Result<ApplyPlan> Admin::plan(const std::vector<DesiredTopic>& topics, const ApplyOptions& options) {
  return impl_->repeat([&] { return admin::plan_apply(impl_->context(), topics, options); });
}

Result<WriteReport> Admin::apply(const ApplyPlan& plan, const WriteOptions& options,
                                 const Progress& progress) {
  if (impl_->tree_is_remade &&
      std::ranges::count(plan.changes, TopicOutcome::Action::kCreated, &TopicOutcome::action) > 0)
    return tree_was_remade();
  return impl_->run(admin::apply(impl_->context(), plan, options, progress));
}

Result<ApplyPlan> Admin::renew(const ApplyPlan& saved, const WriteOptions& options) {
  return impl_->repeat([&] { return admin::renew_plan(impl_->context(), saved, options); });
}

Result<ClusterUsage> Admin::usage(const std::string& topic) {
  return impl_->repeat([&] { return admin::read_usage(impl_->context(), topic); });
}

Result<FreeingAdvice> Admin::advise_freeing(const std::string& topic, std::int64_t bytes,
                                            std::optional<BrokerId> broker) {
  return impl_->repeat([&] { return admin::advise_freeing(impl_->context(), topic, bytes, broker); });
}

Result<std::vector<Revert>> Admin::reverts() {
  return impl_->repeat([&] { return admin::list_reverts(impl_->context()); });
}

Result<WriteReport> Admin::revert_now(const std::string& topic, const WriteOptions& options) {
  return impl_->commit(admin::revert_write(impl_->context(), topic, options));
}

Result<Revert> Admin::cancel_revert(const std::string& topic, bool dry_run) {
  return impl_->run(admin::cancel_revert(impl_->context(), topic, dry_run));
}

Result<RollbackPlan> Admin::plan_rollback(const Rollback& rollback, const WriteOptions& options) {
  return impl_->repeat([&] { return admin::plan_rollback(impl_->context(), rollback, options); });
}

Result<ClusterHistory> Admin::history(const HistoryQuery& query) {
  return impl_->repeat([&] { return fleet::gather_history(impl_->context(), query); });
}

Result<ClusterHistory> Admin::agent_history(const HistoryQuery& query, const std::string& agent) {
  return impl_->repeat([&] { return fleet::ask_for_one_history(impl_->context(), query, agent); });
}

Result<Recovery> Admin::recall(const std::vector<std::string>& topics) {
  for (const std::string& topic : topics) {
    if (const Result<void> legal = check_topic_name(topic); !legal) return legal.error();
  }
  return impl_->repeat([&] { return admin::recall(impl_->context(), topics); });
}

Result<RecoveryPlan> Admin::plan_recovery(const Recovery& recovery, const WriteOptions& options) {
  return impl_->repeat([&] { return admin::plan_recovery(impl_->context(), recovery, options); });
}

Result<WriteReport> Admin::recover(const RecoveryPlan& plan, const WriteOptions& options,
                                   const Progress& progress) {
  return impl_->run(admin::recover(impl_->context(), plan, options, progress));
}

Result<TrashReport> Admin::trash(const TopicSelector& topics) {
  return impl_->repeat([&] { return admin::list_trash(impl_->context(), topics); });
}

Result<TrashReport> Admin::empty_trash(const std::vector<std::string>& topics) {
  return impl_->repeat([&] { return admin::empty_trash(impl_->context(), topics); });
}

Result<RecordsPlan> Admin::plan_records(const RecordsRequest& request, const WriteOptions& options) {
  return impl_->repeat([&] { return admin::plan_records(impl_->context(), request, options); });
}

Result<RecordsPlan> Admin::restore_records(const RecordsPlan& plan, std::chrono::milliseconds patience,
                                           const WriteOptions& options) {
  if (impl_->tree_is_remade && plan.creates) return tree_was_remade();
  return impl_->run(admin::restore_records(impl_->context(), plan, options, async::bounded(patience)));
}

Result<std::vector<TopicListing>> Admin::list_topics(const TopicSelector& selector) {
  return impl_->repeat([&] { return admin::list_topics(impl_->context(), selector); });
}

Result<std::vector<TopicDescription>> Admin::describe_topics(const std::vector<std::string>& topics) {
  return impl_->repeat([&] { return admin::describe_topics(impl_->context(), topics); });
}

Result<std::vector<StoredConfig>> Admin::read_configs(const std::vector<std::string>& topics) {
  return impl_->repeat([&] { return admin::read_configs(impl_->context(), topics); });
}

Result<ClusterInfo> Admin::cluster() {
  Result<judge::KnownBrokers> known =
      impl_->repeat([&] { return tree::read_known_brokers(impl_->context()); });
  if (!known) return known.error();
  return std::move(known->info);
}

Result<bool> Admin::set_kafka_version(std::optional<KafkaRelease> release, bool dry_run) {
  return impl_->repeat([&] { return admin::state_release(impl_->context(), release, dry_run); });
}

Result<std::vector<BrokerInfo>> Admin::brokers() {
  return impl_->repeat([&] { return tree::read_brokers(impl_->context().client); });
}

Result<std::vector<TopicDescription>> Admin::describe_all() {
  return impl_->repeat([&] { return admin::describe_all(impl_->context()); });
}

Result<std::optional<Policy>> Admin::policy() {
  return impl_->repeat([&] { return admin::read_policy(impl_->context().client); });
}

Result<PolicyChange> Admin::set_policy(const std::optional<Policy>& policy, bool dry_run,
                                       const std::string& author, const std::string& reason) {
  if (const Result<void> sound = znode::check_remarks(author, reason); !sound) return sound.error();
  const model::PolicyAuthor writer{author, reason};
  return impl_->repeat([&] { return admin::set_policy(impl_->context(), policy, dry_run, writer); });
}

Result<LintReport> Admin::lint(const std::optional<Policy>& policy) {
  return impl_->repeat([&] { return admin::lint(impl_->context(), policy); });
}

Result<Roster> Admin::roster() {
  return impl_->repeat([&] { return tree::read_roster(impl_->context().client); });
}

Result<void> Admin::forget_agent(const std::string& id, bool dry_run) {
  if (!is_topic_name(id))
    return Error(ErrorCode::kInvalidArgument, "that is no agent's id", "see `topicconf status`");
  return impl_->repeat([&] { return fleet::forget_agent(impl_->context().client, id, dry_run); });
}

Result<Rollout> Admin::wait_for_rollout(const WriteReport& report, std::chrono::milliseconds timeout) {
  return impl_->run(fleet::wait_for_rollout(impl_->context(), report, async::bounded(timeout)));
}

Result<Rollout> Admin::wait_for_brokers(const WriteReport& report, std::chrono::milliseconds timeout) {
  return impl_->run(fleet::wait_for_rollout(impl_->context(), report, async::bounded(timeout),
                                            fleet::Awaited::kBrokersToo));
}

}  // namespace topicconf
