#include "cli/topic_files.h"

#include <algorithm>

#include <fmt/format.h>

namespace topicconf::cli {

void TopicFiles::declare(Flags& flags) {
  flags.texts("--file,-f", "FILE|DIR", names,
              "Topic files: our own, Strimzi's or topicctl's; - for standard input. May be repeated");
  flags.texts("FILES", "FILES", names, "");  // What a shell makes of -f *.yaml.
  flags.text("--cluster", "NAME", cluster, "Only the Strimzi and topicctl topics that name this cluster");
}

Result<Manifest> TopicFiles::read(const Invocation& call) const {
  std::vector<std::filesystem::path> paths(names.begin(), names.end());
  std::ranges::replace(paths, "-", "/dev/stdin");
  const auto variable = [](const std::string& name) {
    const std::string value = common::environment(name.c_str());
    return value.empty() ? std::nullopt : std::optional(value);
  };
  std::vector<Error> faults;
  const auto keep = [&](const Error& fault) { faults.push_back(fault); };
  Result<Manifest> manifest = read_manifests(paths, {cluster, call.custom_keys(), variable, keep});
  if (faults.size() > 1) {
    std::ranges::for_each(faults, report_error);
    return Error(ErrorCode::kInvalidArgument, "the files have " + counted(faults.size(), "fault"),
                 "nothing is planned until they are mended");
  }
  if (manifest && manifest->topics.empty() && !manifest->plan)
    warn(fmt::format("no topic is declared in {}", fmt::join(names, ", ")));
  return manifest;
}

}  // namespace topicconf::cli
