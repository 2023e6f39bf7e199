#include <utility>

#include <topicconf/admin.h>
#include <topicconf/ensemble.h>
#include <topicconf/topic_name.h>

#include "admin/apply.h"
#include "admin/describe.h"
#include "admin/doctor/doctor.h"
#include "admin/init.h"
#include "admin/policy.h"
#include "admin/rollout.h"
#include "admin/transaction.h"
#include "base/guard.h"
#include "zk/connect.h"
#include "znodes/brokers.h"
#include "znodes/identity.h"
#include "znodes/retry.h"
#include "znodes/roster.h"

namespace topicconf {
namespace {

/// A missing tree passes, so that it can be set up.
async::Task<Result<void>> check_cluster(zk::Client& client, const ClusterIdentity& expected) {
  const std::optional<znodes::Sighting> found = co_await znodes::look_at_tree(client);
  if (!found) co_return client.unreachable();
  if (!found->configs.ok() || expected.is_same_cluster(found->identity)) co_return Result<void>();
  co_return Error(ErrorCode::kWrongCluster,
                  client.ensemble().to_string() + " holds another cluster than the agent's cache came from",
                  "name the agent's ensemble with --zookeeper; or, to work on this one, give --zookeeper "
                  "without --agent");
}

}  // namespace

/// The loop runs on the caller's thread, and only during a call.
class Admin::Impl {
 public:
  Impl(const AdminOptions& options, wire::Setup setup)
      : setup_(std::move(setup)),
        client_(
            zk::connect(*loop_, setup_.ensemble, session_timeout_for(options.timeout), options.credentials)),
        context_{.client = *client_,
                 .setup = setup_,
                 .timeout = async::bounded(options.timeout),
                 .defaults_given = !options.server_properties.empty() || !options.defaults.empty()} {}

  [[nodiscard]] const admin::Context& context() const { return context_; }

  /// For what is safe to repeat: runs the task that `attempt` returns, again after each transport fault.
  template <class Attempt>
  auto repeat(Attempt attempt) {
    return run(znodes::retry(*client_, context_.timeout, attempt));
  }

  template <class T>
  Result<T> run(async::Task<Result<T>> task) {
    return guarded([&] { return async::run_to_end(*loop_, std::move(task)); });
  }
  Result<WriteReport> commit(const admin::Write& write) { return run(admin::commit(context_, write)); }

  bool wait_connected() { return async::run_to_end(*loop_, client_->wait_connected(context_.timeout)); }

 private:
  wire::Setup setup_;
  std::unique_ptr<async::Loop> loop_ = async::make_event_loop();
  std::unique_ptr<zk::Client> client_;
  admin::Context context_;
};

Admin::Admin(std::unique_ptr<Impl> impl) noexcept : impl_(std::move(impl)) {}
Admin::Admin(Admin&& other) noexcept = default;
Admin& Admin::operator=(Admin&& other) noexcept = default;
Admin::~Admin() = default;

Result<Admin> Admin::connect(const AdminOptions& options) {
  return guarded([&]() -> Result<Admin> {
    Result<wire::Setup> setup =
        wire::make_setup(options.ensemble, options.server_properties, options.defaults, options.custom_keys);
    if (!setup) return setup.error();
    if (options.broker_id) setup->server.broker_id = options.broker_id;
    if (options.timeout.count() <= 0)
      return Error(ErrorCode::kInvalidArgument, "the timeout is not positive", "give one such as 10s");
    if (const Result<void> sound =
            zk::check_session(session_timeout_for(options.timeout), options.credentials);
        !sound)
      return sound.error();
    auto impl = std::make_unique<Impl>(options, std::move(*setup));
    if (!impl->wait_connected()) return impl->context().client.unreachable();
    if (options.expected_cluster) {
      const Result<void> same =
          impl->repeat([&] { return check_cluster(impl->context().client, *options.expected_cluster); });
      if (!same) return same.error();
    }
    return Admin(std::move(impl));
  });
}

Result<std::vector<std::string>> Admin::init(bool dry_run) {
  return impl_->repeat([&] { return admin::init_tree(impl_->context().client, dry_run); });
}

Result<WriteReport> Admin::create_topics(const std::vector<NewTopic>& topics, const WriteOptions& options) {
  return impl_->commit(admin::create_write(impl_->context(), topics, options));
}

Result<WriteReport> Admin::alter_topics(const std::vector<TopicEdit>& edits, const WriteOptions& options) {
  return impl_->commit(admin::alter_write(impl_->context(), edits, options));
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
  return impl_->run(admin::apply(impl_->context(), plan, options, progress));
}

Result<Examination> Admin::examine(const ExamineOptions& options) {
  return impl_->repeat([&] { return admin::doctor::examine(impl_->context(), options); });
}

Result<void> Admin::repair(const Repairs& repairs, const WriteOptions& options, const Progress& progress) {
  return impl_->run(admin::doctor::repair(impl_->context(), repairs, options, progress));
}

Result<void> Admin::restore(const Repairs& repairs, bool dry_run) {
  return impl_->run(admin::doctor::restore(impl_->context(), repairs, dry_run));
}

Result<WriteReport> Admin::reannounce(const std::vector<std::string>& topics, std::size_t per_second,
                                      const WriteOptions& options, const Progress& progress) {
  if (per_second == 0) return Error(ErrorCode::kInvalidArgument, "the rate is 0", "use 1 or more");
  return impl_->run(admin::doctor::reannounce(impl_->context(), topics, per_second, options, progress));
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

Result<std::vector<BrokerInfo>> Admin::brokers() {
  return impl_->repeat([&] { return znodes::read_brokers(impl_->context().client); });
}

Result<std::vector<TopicDescription>> Admin::describe_all() {
  return impl_->repeat([&] { return admin::describe_all(impl_->context()); });
}

Result<std::optional<Policy>> Admin::policy() {
  return impl_->repeat([&] { return admin::read_policy(impl_->context().client); });
}

Result<PolicyChange> Admin::set_policy(const std::optional<Policy>& policy, bool dry_run) {
  return impl_->repeat([&] { return admin::write_policy(impl_->context().client, policy, dry_run); });
}

Result<LintReport> Admin::lint(const std::optional<Policy>& policy) {
  return impl_->repeat([&] { return admin::lint(impl_->context(), policy); });
}

Result<Roster> Admin::roster() {
  return impl_->repeat([&] { return znodes::read_roster(impl_->context().client); });
}

Result<void> Admin::forget_agent(const std::string& id, bool dry_run) {
  if (!is_topic_name(id))
    return Error(ErrorCode::kInvalidArgument, "that is no agent's id", "see `topicconf status`");
  return impl_->repeat([&] { return admin::forget_agent(impl_->context().client, id, dry_run); });
}

Result<Rollout> Admin::wait_for_rollout(const WriteReport& report, std::chrono::milliseconds timeout) {
  return impl_->run(admin::wait_for_rollout(impl_->context(), report, async::bounded(timeout)));
}

}  // namespace topicconf
