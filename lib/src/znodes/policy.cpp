#include "znodes/policy.h"

#include "wire/paths.h"

namespace topicconf::znodes {

Result<Policy> decode_policy(const zk::Client& client, const zk::Reply& reply) {
  if (reply.missing()) return Policy();
  if (!reply.ok()) return client.denied("read", wire::kPolicy).at("the stored policy cannot be read");
  Result<Policy> policy = Policy::from_json(reply.data, client.full_path(wire::kPolicy));
  if (policy) return policy;
  return Error(ErrorCode::kBadData, "the stored policy cannot be read: " + policy.error().cause(),
               "replace it with `topicconf policy set FILE`, or remove it with `topicconf policy unset`");
}

}  // namespace topicconf::znodes
