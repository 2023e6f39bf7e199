#include "cli/recall.h"

#include "cli/command.h"

namespace topicconf::cli {

Result<Recovery> recall(Invocation& call, std::optional<Result<Admin>>& admin,
                        const std::vector<std::string>& topics) {
  const Result<bool> from_service = call.finds_service();
  if (!from_service) return from_service.error();
  if (*from_service) {
    const Result<RemoteAgent> agent = call.open_remote();
    return agent ? agent->recovery() : agent.error();
  }
  Result<Admin>& opened = admin ? *admin : admin.emplace(call.open_admin());
  Result<Recovery> memory = opened ? opened->recall(topics) : opened.error();
  if (memory) note("this goes by what " + memory->agent + " remembers");
  return memory;
}

}  // namespace topicconf::cli
