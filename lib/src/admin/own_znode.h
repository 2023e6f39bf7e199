// Storing one of the cluster's own settings, such as its policy.
#pragma once

#include <optional>
#include <string>

#include <topicconf/admin.h>

#include "async/task.h"
#include "model/observation.h"
#include "tree/context.h"

namespace topicconf::admin {

struct OwnZnode {
  const char* path;                             ///< A child of /topicconf.
  std::optional<std::string> data;              ///< Nothing removes it.
  std::optional<model::PolicyAuthor> author{};  ///< Only the policy has one.
};

/// After a lost reply it tells what became of the write, or fails with kOutcomeUnknown.
async::Task<Result<PolicyChange>> replace_own_znode(const tree::Context& context, const OwnZnode& wanted,
                                                    bool dry_run);

}  // namespace topicconf::admin
