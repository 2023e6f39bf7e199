// Listing and emptying the guards' trash, and bringing records back from it.
#pragma once

#include <string>
#include <vector>

#include <topicconf/topic_selector.h>
#include <topicconf/trash.h>
#include <topicconf/write.h>

#include "async/task.h"
#include "tree/context.h"

namespace topicconf::admin {

async::Task<Result<TrashReport>> list_trash(const tree::Context& context, const TopicSelector& topics);
async::Task<Result<TrashReport>> empty_trash(const tree::Context& context,
                                             const std::vector<std::string>& topics);

async::Task<Result<RecordsPlan>> plan_records(const tree::Context& context, const RecordsRequest& request,
                                              const WriteOptions& options);
async::Task<Result<RecordsPlan>> restore_records(const tree::Context& context, const RecordsPlan& shown,
                                                 const WriteOptions& options, async::Duration patience);

}  // namespace topicconf::admin
