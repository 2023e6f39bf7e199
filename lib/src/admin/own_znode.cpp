#include "admin/own_znode.h"

#include "tree/failure.h"
#include "tree/multi.h"
#include "tree/retry.h"
#include "tree/upkeep.h"
#include "znode/paths.h"
#include "znode/policy.h"

namespace topicconf::admin {
namespace {

std::optional<std::string> held_by(const zk::Reply& znode) {
  return znode.ok() ? std::optional(znode.data) : std::nullopt;
}

/// `unanswered` is what the znode was when a write was sent whose reply was lost.
async::Task<Result<PolicyChange>> try_to_replace(zk::Client& client, const OwnZnode& own, bool dry_run,
                                                 std::optional<zk::Reply>& unanswered) {
  const char* path = own.path;
  const std::optional<std::string>& wanted = own.data;
  const Result<znode::Fence> fence = co_await tree::read_fence(client);
  if (!fence) co_return fence.error();
  const zk::Reply old = co_await client.send(zk::get(path));
  if (!old.ok() && !old.missing()) co_return tree::failure(client, old, "read", path);
  if (held_by(old) == wanted)
    co_return PolicyChange{unanswered.has_value(), held_by(unanswered.value_or(old))};
  if (unanswered && unanswered->stat.mzxid != old.stat.mzxid)
    co_return Error(ErrorCode::kOutcomeUnknown, "somebody else changed " + client.full_path(path));

  znode::Transaction transaction;
  const zk::Reply root = co_await client.send(zk::stat(znode::kOwnRoot));
  if (root.missing()) transaction.create(znode::kOwnRoot, znode::kOwnRootData);
  wanted ? transaction.put(path, old, wanted) : transaction.remove(path, old.stat.version);
  if (std::optional<model::PolicyAuthor> author = own.author) {
    if (!wanted) author->removed = old.stat.czxid;
    const zk::Reply last = co_await client.send(zk::stat(znode::kPolicyAuthor));
    transaction.put(znode::kPolicyAuthor, last, znode::encode_policy_author(*author));
    if (old.missing()) transaction.raise_fence();  // For the writes that were planned with no policy.
  }
  const tree::Signature nobody;
  const Result<void> done = co_await tree::commit(client, transaction, *fence, nobody, tree::run_of(dry_run));
  if (done) co_return PolicyChange{true, held_by(old)};
  if (done.error().code() == ErrorCode::kUnavailable && !dry_run) unanswered = old;
  co_return done.error();
}

}  // namespace

async::Task<Result<PolicyChange>> replace_own_znode(const tree::Context& context, const OwnZnode& wanted,
                                                    bool dry_run) {
  std::optional<zk::Reply> unanswered;
  const auto attempt = [&] { return try_to_replace(context.client, wanted, dry_run, unanswered); };
  Result<PolicyChange> change = co_await tree::retry(context.client, context.timeout, attempt);
  if (change || !unanswered) co_return change;
  co_return Error(ErrorCode::kOutcomeUnknown,
                  "outcome unknown: the reply to the write was lost, and then " + change.error().cause(),
                  "look at what is stored before repeating it");
}

}  // namespace topicconf::admin
