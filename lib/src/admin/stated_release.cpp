#include "admin/stated_release.h"

#include <fmt/core.h>

#include "admin/own_znode.h"
#include "tree/fence.h"
#include "tree/inference.h"
#include "znode/paths.h"

namespace topicconf::admin {
namespace {

/// In a rolling upgrade it is enough that the release fits one broker.
Result<void> check_fits(tree::Evidence evidence, KafkaRelease release) {
  evidence.reports.clear();
  evidence.stated = release;
  std::optional<KnownRelease> misfit;
  for (const KnownBroker& broker : tree::infer(evidence, std::nullopt).brokers) {
    if (broker.release.stated) return {};
    misfit = broker.release;
  }
  if (!misfit) return {};
  return Error(ErrorCode::kRefused,
               fmt::format("no broker of this cluster can be Kafka {}: by {}, {} runs {}",
                           release.to_string(), misfit->source, misfit->holder, misfit->range.to_string()),
               "state the version that the oldest broker runs now");
}

}  // namespace

async::Task<Result<bool>> state_release(const tree::Context& context, std::optional<KafkaRelease> release,
                                        bool dry_run) {
  zk::Client& client = context.client;
  const Result<znode::Fence> fence = co_await tree::read_fence(client);
  if (!fence) co_return fence.error();
  const Result<tree::Evidence> evidence = co_await tree::read_evidence(client, tree::Scope());
  if (!evidence) co_return evidence.error();
  if (const Result<void> fits = release ? check_fits(*evidence, *release) : Result<void>(); !fits)
    co_return fits.error();
  std::optional<std::string> wanted;
  if (release) wanted = znode::encode_stated_release(*release);
  const OwnZnode stated{znode::kCluster, wanted};
  const Result<PolicyChange> change = co_await replace_own_znode(context, stated, dry_run);
  if (!change) co_return change.error();
  co_return change->changed;
}

}  // namespace topicconf::admin
