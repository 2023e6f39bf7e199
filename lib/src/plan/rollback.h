// Which overrides to go back to, from an agent's history.
#pragma once

#include <topicconf/rollback.h>

#include "judge/brokers.h"
#include "znode/codec/change_entry.h"
#include "znode/site.h"
#include "znode/topic.h"

namespace topicconf::plan {

/// `now` is the config, and `announced` its entry, if that is still there.
Result<RollbackPlan> plan_rollback(const znode::Site& site, const Rollback& asked, const znode::Config& now,
                                   const znode::Announcement& announced, const WriteOptions& options);

/// Whether `target` keeps more, on some broker, than what the latest change left; or if that is `target`,
/// found.
bool undoes_cut(const judge::KnownBrokers& brokers, const Rollback& rollback, const Settings& target);

}  // namespace topicconf::plan
