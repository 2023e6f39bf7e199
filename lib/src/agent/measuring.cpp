// Joins the meter to the agent's callers, and answers those who ask through ZooKeeper.
#include <future>

#include "agent/impl.h"
#include "base/guard.h"

namespace topicconf {

void Agent::Impl::locate_logs(const files::Setup& setup) {
  const std::lock_guard lock(owner_mutex_);
  owner_ = {
      .directories = options.log_dirs.empty() ? setup.server.log_dirs : options.log_dirs,
      .broker = setup.server.broker_id,
      .retention_check = options.retention_check ? options.retention_check : setup.server.retention_check,
      .agent = options.id,
      .is_this_process = options.guard || options.traits};
}

usage::LogOwner Agent::Impl::log_owner() const {
  const std::string cluster_id = tracker.status().cluster.value_or(ClusterIdentity()).cluster_id;
  const std::lock_guard lock(owner_mutex_);
  usage::LogOwner owner = owner_;
  owner.cluster_id = cluster_id;
  return owner;
}

async::Future<std::string> Agent::Impl::answer(const znode::Question& question) {
  const async::Promise<std::string> text;
  async::Future<std::string> future = text.future();
  const auto reply = [this, text](std::string encoded) {
    thread.loop().post([text, encoded = std::move(encoded)] { text.set(encoded); });
  };
  const std::set<std::string> topics(question.topics.begin(), question.topics.end());
  if (question.kind == znode::Question::kHistory) {
    text.set(options.history_limit == 0
                 ? znode::encode_refusal("it keeps no history")
                 : znode::encode_entries({publisher.history(question.history), !publisher.cache().stale(),
                                          publisher.records().history().dropped()}));
  } else if (question.kind == znode::Question::kTrash || question.kind == znode::Question::kTrashNews) {
    const auto work = [guard = options.guard, question] {
      // Nobody reads the answer to news, so it is kept short.
      const std::vector<std::string> wanted =
          question.kind == znode::Question::kTrash ? question.topics : std::vector<std::string>(1);
      const std::optional<model::BrokerTrash> trash = guard->ask_trash(wanted, question.orders);
      return trash ? znode::encode_trash(*trash) : znode::encode_refusal("its guard is starting or stopping");
    };
    if (!meter->work_out(work, reply)) text.set(znode::encode_refusal(usage::kStillReading));
  } else if (question.kind == znode::Question::kReplicas) {
    meter->find_replicas(topics, [reply, defaults = publisher.broker_defaults()](model::HeldReplicas held) {
      held.defaults = defaults;
      reply(znode::encode_replicas(held));
    });
  } else {
    meter->measure(topics, [reply](const BrokerUsage& usage) { reply(znode::encode_usage(usage)); });
  }
  return future;
}

Result<BrokerUsage> Agent::usage(const std::vector<std::string>& topics,
                                 std::chrono::milliseconds timeout) const {
  return guarded([&]() -> Result<BrokerUsage> {
    const auto answer = std::make_shared<std::promise<BrokerUsage>>();
    std::future<BrokerUsage> future = answer->get_future();
    impl_->meter->measure({topics.begin(), topics.end()},
                          [answer](BrokerUsage usage) { answer->set_value(std::move(usage)); });
    if (future.wait_for(async::bounded(timeout)) == std::future_status::ready) return future.get();
    return Error(ErrorCode::kUnavailable, "the log directories were not read in time",
                 "try again, or check the broker's disks");
  });
}

}  // namespace topicconf
