#include "tree/counters.h"

#include <algorithm>

#include "tree/counts.h"
#include "tree/failure.h"
#include "tree/multi.h"
#include "znode/codec/cluster_payloads.h"
#include "znode/counts.h"
#include "znode/paths.h"

namespace topicconf::tree {
namespace {

/// Two of the counters are ZooKeeper's own, which rise by one with each write.
constexpr std::int64_t kMostCounterSteps = 1000;

znode::Transaction plan_raise(const RecoveryPlan::Counter& counter, const zk::Reply& znode,
                              const znode::Fence& fence) {
  const std::string& path = counter.path;
  const std::int64_t steps = std::min(counter.value - znode::to_count(path, znode).value, kMostCounterSteps);
  znode::Transaction transaction;
  // The root may be open to all where Kafka's znodes are not.
  if (znode.missing())
    transaction.create(path, std::nullopt, zk::Mode::kPersistent, fence.parents.at(znode::kConfigTopics).acl);
  if (path == znode::kProducerIds) {
    transaction.set(path, znode::encode_producer_ids(counter.value), znode.stat.version);
  } else if (path == znode::kControllerEpoch) {
    transaction.set(path, std::to_string(counter.value), znode.stat.version);
    // One in office could write nothing more, and would stay.
    if (fence.has_controller) transaction.remove(znode::kController);
    if (!fence.has_controller) transaction.require_absent(znode::kController);
  } else {
    for (std::int64_t step = 0; step < steps; ++step)
      path == znode::kChanges ? transaction.require_absent(znode::child_path(path, "skipped"))
                              : transaction.set(path, "");
  }
  return transaction;
}

/// True once it is high enough.
async::Task<Result<bool>> raise_once(zk::Client& client, const RecoveryPlan::Counter& counter) {
  Result<znode::Fence> fence = co_await read_fence(client);
  if (!fence) co_return fence.error();
  const zk::Reply znode = co_await client.send(zk::get(counter.path));
  if (!znode.ok() && !znode.missing()) co_return failure(client, znode, "read", counter.path);
  if (znode::to_count(counter.path, znode).value >= counter.value) co_return true;
  const znode::Transaction transaction = plan_raise(counter, znode, *fence);
  if (counter.path == znode::kControllerEpoch) {  // The write is then its own fence.
    if (znode.stat.mzxid != fence->controller_epoch.stat.mzxid) co_return false;
    fence->controller_epoch.status = zk::Status::kNoNode;
  }
  const Signature nobody;
  const Result<void> written = co_await commit(client, transaction, *fence, nobody);
  if (!written) co_return written.error();
  co_return false;
}

}  // namespace

async::Task<Result<void>> raise_counters(zk::Client& client,
                                         const std::vector<RecoveryPlan::Counter>& counters) {
  for (const RecoveryPlan::Counter& counter : counters) {
    for (Result<bool> done = false; !*done;) {
      done = co_await raise_once(client, counter);
      if (!done) co_return done.error().at("cannot raise " + client.full_path(counter.path));
    }
  }
  co_return Result<void>();
}

async::Task<> resume_producer_ids(zk::Client& client, ZnodeCounts remembered) {
  Result<plan::CounterEvidence> evidence = co_await read_counter_evidence(client, remembered);
  if (!evidence || evidence->now[znode::kProducerIds].value != 0) co_return;
  std::vector<RecoveryPlan::Counter> lost = plan::plan_counters(*evidence);
  std::erase_if(lost,
                [](const RecoveryPlan::Counter& counter) { return counter.path != znode::kProducerIds; });
  std::ignore = co_await raise_counters(client, lost);  // A restore finds out if this has failed.
}

}  // namespace topicconf::tree
