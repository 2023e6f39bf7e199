#include "znodes/create.h"

#include <algorithm>

#include <fmt/core.h>

#include "wire/paths.h"

namespace topicconf::znodes {

Error failure(const zk::Client& client, const zk::Reply& reply, std::string_view right,
              std::string_view path) {
  if (!reply.answered()) return client.unreachable();
  if (reply.missing()) return client.no_tree(path);
  if (reply.status == zk::Status::kNoAuth) return client.denied(right, path);
  if (reply.status == zk::Status::kRejected) {
    return {ErrorCode::kRefused, fmt::format("ZooKeeper refused a request about {}", client.full_path(path)),
            "check the size of the data, the znode's ACL and the ensemble's quotas"};
  }
  return {ErrorCode::kConflict, fmt::format("another writer changed {} first", client.full_path(path)),
          "try again"};
}

Error failure(const zk::Client& client, const zk::Reply& reply, std::span<const zk::Request> steps) {
  const zk::Request& step = steps[reply.failed_step];
  // A znode that was there when the multi was planned has been deleted since.
  if (reply.missing()) return failure(client, {.status = zk::Status::kBadVersion}, "", step.path);
  if (reply.status != zk::Status::kNoAuth) return failure(client, reply, "", step.path);
  if (step.op == zk::Op::kCreate) return client.denied("create", zk::parent_of(step.path));
  if (step.op == zk::Op::kRemove) return client.denied("delete", zk::parent_of(step.path));
  return client.denied(step.op == zk::Op::kSet ? "write" : "read", step.path);
}

bool is_masked(const zk::Acl& acl) {
  return std::ranges::any_of(
      acl, [](const zk::Grant& grant) { return grant.scheme == "digest" && grant.id.ends_with(":x"); });
}

Error masked(const zk::Client& client, std::string_view path) {
  return client.denied("admin", path).at("cannot copy an ACL for a new znode");
}

async::Task<Result<zk::Acl>> inherit_acl(zk::Client& client, std::string parent) {
  zk::Reply reply = co_await client.send(zk::get_acl(parent));
  if (!reply.ok()) co_return failure(client, reply, "read", parent);
  if (is_masked(reply.acl)) co_return masked(client, parent);
  co_return std::move(reply.acl);
}

async::Task<Result<zk::Acl>> ensure_own_root(zk::Client& client) {
  Result<zk::Acl> acl = co_await inherit_acl(client, wire::kConfigTopics);
  if (!acl) co_return acl;
  const zk::Reply root = co_await client.send(zk::stat(wire::kOwnRoot));
  if (!root.missing()) co_return acl;
  const zk::Reply made = co_await client.send(zk::create(wire::kOwnRoot, kOwnRootData, *acl));
  if (!made.ok() && made.status != zk::Status::kNodeExists) co_return failure(client, made, "create", "/");
  co_return acl;
}

}  // namespace topicconf::znodes
