// Making znodes that Kafka's brokers can still update: a new znode copies its parent's ACL.
#pragma once

#include <span>
#include <string>

#include <topicconf/result.h>

#include "async/task.h"
#include "zk/client.h"

namespace topicconf::znodes {

/// The error for a reply about `path` that is not ok. `right` names the permission that it needed.
Error failure(const zk::Client& client, const zk::Reply& reply, std::string_view right,
              std::string_view path);
/// The error for a multi that the server refused.
Error failure(const zk::Client& client, const zk::Reply& reply, std::span<const zk::Request> steps);

/// A server hides the hashes in a digest ACL from a client that lacks the admin right. A copy of such an ACL
/// would lock everybody out.
bool is_masked(const zk::Acl& acl);
Error masked(const zk::Client& client, std::string_view path);

/// The ACL for new children of `parent`.
async::Task<Result<zk::Acl>> inherit_acl(zk::Client& client, std::string parent);

/// Makes /topicconf if it is missing, and returns the ACL for what goes below it: that of /config/topics, so
/// that our znodes are no easier to change than a config.
async::Task<Result<zk::Acl>> ensure_own_root(zk::Client& client);
inline constexpr const char* kOwnRootData = R"({"version":1})";

}  // namespace topicconf::znodes
