#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/admin.h>
#include <topicconf/result.h>

#include "tree/view.h"

namespace topicconf::admin {

/// Znodes and their data, by path.
using Leaves = std::map<std::string, std::optional<std::string>>;
/// Creates those that are missing, with their parents and the chroot, in one multi. Gives their full paths.
async::Task<Result<std::vector<std::string>>> make_paths(const tree::Context& context, const Leaves& leaves,
                                                         bool dry_run);

async::Task<Result<InitReport>> init(const tree::Context& context, const InitOptions& options);

async::Task<Result<bool>> is_open(zk::Client& client);

}  // namespace topicconf::admin
