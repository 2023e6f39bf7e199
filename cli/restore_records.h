// The part of `restore` that goes by the guards' trash.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/writer.h"

namespace topicconf::cli {

/// For the topics that `terms` select; `request` gives all but the name. Nothing if the trash has no part in
/// them.
std::optional<Result<Exit>> restore_from_trash(const Invocation& call, Admin& admin, const Writer& writer,
                                               const std::vector<std::string>& terms,
                                               const RecordsRequest& request, bool yes);

}  // namespace topicconf::cli
