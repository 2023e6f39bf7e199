// Reads server.properties for a caller that has some of its settings from elsewhere.
#pragma once

#include <functional>
#include <string_view>

#include <topicconf/server_properties.h>
#include <topicconf/usage.h>

#include "model/catalogue.h"

namespace topicconf::files {

/// What meta.properties in a broker's log directories has said.
struct LogsIdentity {
  std::optional<BrokerId> broker{};
  std::string cluster_id{};
};

/// A bad value of a property for which `is_overridden` holds is only a warning, and reads as unset.
Result<ServerProperties> read_server_properties(const std::filesystem::path& file,
                                                const model::Catalogue& catalogue,
                                                const std::function<bool(std::string_view)>& is_overridden,
                                                const std::optional<LogsIdentity>& logs = std::nullopt);

/// What a broker would run that started on `file` now, with these properties from `--override`.
Result<NextStart> read_next_start(const std::filesystem::path& file, const model::Catalogue& catalogue,
                                  const Settings& overrides);

/// Whether topicconf reads this property of a broker's. No other is resolved or kept.
bool is_read(const model::Catalogue& catalogue, std::string_view name);

}  // namespace topicconf::files
