// Bringing many topics to a declared state.
#pragma once

#include <topicconf/apply.h>

#include "admin/view.h"

namespace topicconf::admin {

async::Task<Result<ApplyPlan>> plan_apply(const Context& context, const std::vector<DesiredTopic>& topics,
                                          const ApplyOptions& options);
async::Task<Result<WriteReport>> apply(const Context& context, const ApplyPlan& plan,
                                       const WriteOptions& options, const Progress& progress);

ApplyPlan::Basis basis_of(const TopicView& view);

}  // namespace topicconf::admin
