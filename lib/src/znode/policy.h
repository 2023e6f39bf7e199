// The cluster's policy, at /topicconf/policy.
#pragma once

#include <topicconf/policy.h>

#include "model/observation.h"
#include "znode/reply.h"
#include "znode/site.h"

namespace topicconf::znode {

/// From the server's answer to a read of that znode. Only a missing one gives the built-in policy.
Result<Policy> decode_policy(const Site& site, const Reply& reply);

/// The data of /topicconf/policy-author, which is written together with the policy.
std::string encode_policy_author(const model::PolicyAuthor& writer);
/// Nobody, if it is missing or damaged.
model::PolicyAuthor decode_policy_author(const Reply& reply);

}  // namespace topicconf::znode
