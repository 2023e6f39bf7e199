#include "follow/policy_watch.h"

#include "znode/acl.h"
#include "znode/codec/agent_record.h"
#include "znode/paths.h"
#include "znode/policy.h"
#include "znode/topic.h"

namespace topicconf::follow {

async::Task<bool> PolicyWatch::read() {
  zk::Client& client = context_.client;
  pause_ = kPollInterval;
  const auto watched = client.send(zk::stat(znode::kPolicy, zk::Watch::kYes));
  const auto stored = client.send(zk::get(znode::kPolicy));
  const zk::Reply author = co_await client.send(zk::get(znode::kPolicyAuthor));
  const zk::Reply reply = co_await stored;
  const zk::Reply watch = co_await watched;
  if (!watch.answered() || !reply.answered() || !author.answered()) co_return false;

  const Result<Policy> policy = znode::decode_policy(client.site(), reply);
  context_.mirror.apply_policy(policy, znode::stamp_of(reply), znode::decode_policy_author(author));
  policy ? context_.tracker.clear(znode::kPolicy) : context_.tracker.report(znode::kPolicy, policy.error());
  pause_ = reply.status == zk::Status::kNoAuth ? 10 * kPollInterval
                                               : async::kForever;  // No watch tells of a new ACL.
  co_return true;
}

async::Task<> PolicyWatch::check_acls(Context& context) {
  constexpr const char* kAclSubject = "acl";
  const zk::Reply model = co_await context.client.send(zk::get_acl(znode::kConfigTopics));
  if (!model.ok()) co_return;
  for (const char* path : {znode::kOwnRoot, znode::kPolicy, znode::kAgents, znode::kGuards, znode::kOutputs,
                           znode::kCluster, znode::kBrokerRecords, znode::kReverts, znode::kQuestions,
                           znode::kAnswers, znode::kPolicyAuthor, znode::kRestored, znode::kAcceptedCuts}) {
    if ((znode::rights_of_anybody(model.acl) & znode::kWritingRights) != 0) break;
    const zk::Reply own = co_await context.client.send(zk::get_acl(path));
    if (!own.answered()) co_return;
    if (znode::excess_rights(own.acl, model.acl) == 0) continue;
    co_return context.tracker.report(kAclSubject,
                                     Error(ErrorCode::kRefused,
                                           "anybody may change " + context.client.full_path(path) +
                                               ", although topic configs are guarded by an ACL",
                                           "run `topicconf doctor --repair`"));
  }
  context.tracker.clear(kAclSubject);
}

async::Task<> PolicyWatch::run() {
  for (;;) {
    co_await check_acls(context_);
    co_await wake_.wait(pause_);
    co_await read();
  }
}

void PolicyWatch::on_watch(const std::string& path) {
  if (path == znode::kPolicy) wake_.raise();
}

}  // namespace topicconf::follow
