// Keeping the cluster's policy, and auditing the cluster by one.
#pragma once

#include <topicconf/admin.h>

#include "tree/view.h"

namespace topicconf::admin {

async::Task<Result<std::optional<Policy>>> read_policy(zk::Client& client);
/// Patterns under `protect` that match none of `topics`, and Kafka brokers that may not enforce it.
std::vector<std::string> find_protection_gaps(const Policy& policy, const ClusterInfo& cluster,
                                              const std::vector<std::string>& topics);
/// Those gaps are its warnings.
async::Task<Result<PolicyChange>> set_policy(const tree::Context& context,
                                             const std::optional<Policy>& policy, bool dry_run,
                                             const model::PolicyAuthor& author);
async::Task<Result<LintReport>> lint(const tree::Context& context, const std::optional<Policy>& local);

}  // namespace topicconf::admin
