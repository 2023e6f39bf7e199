#include "cli/recall.h"

#include "cli/command.h"

namespace topicconf::cli {
namespace {

Result<Recalled> ask_service(Invocation& call) {
  const Result<RemoteAgent> agent = call.open_remote();
  const Result<AgentStatus> status = agent ? agent->status() : agent.error();
  Result<Recovery> memory = status ? agent->recovery() : status.error();
  if (!memory) return memory.error();
  return Recalled{std::move(*memory), call.allows_new_tree() && call.goes_to(status->ensemble)};
}

}  // namespace

Result<Recalled> recall(Invocation& call, std::optional<Result<Admin>>& admin,
                        const std::vector<std::string>& topics) {
  const Result<bool> has_service = call.finds_service();
  if (!has_service) return has_service.error();
  if (call.named_agent()) return ask_service(call);
  // The service may be new, or long out of date.
  Result<Admin>& opened = admin ? *admin : admin.emplace(call.open_admin());
  Result<Recovery> memory = opened ? opened->recall(topics) : opened.error();
  if (memory) {
    note("this goes by what " + memory->agent + " remembers");
    return Recalled{std::move(*memory)};
  }
  if (!*has_service) return memory.error();
  if (memory.error().code() != ErrorCode::kNotFound)
    warn("this goes by this host's service alone, as " + memory.error().cause());
  return ask_service(call);
}

}  // namespace topicconf::cli
