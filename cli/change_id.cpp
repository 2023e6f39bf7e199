#include "cli/change_id.h"

#include <fmt/core.h>

#include <topicconf/topic_name.h>

#include "base/text.h"

namespace topicconf::cli {

void declare_change_id(Flags& flags, const char* name, std::optional<ChangeId>& target, const char* help) {
  const auto read = [&target](const std::string& text) -> Result<void> {
    const std::size_t colon = text.find(':');
    const std::string agent = colon == std::string::npos ? "" : text.substr(0, colon);
    const std::optional<std::uint64_t> number = to_integer<std::uint64_t>(text.substr(colon + 1));
    if (!number || (colon != std::string::npos && !is_topic_name(agent)))
      return Error(ErrorCode::kInvalidArgument, quote(text) + " is not the ID of a change",
                   "give one as `topicconf history` shows it, such as 7 or kafka-1:7");
    target = {agent, *number};
    return {};
  };
  flags.value(name, "ID", read, help);
}

Result<bool> reads_service(Invocation& call, const std::optional<ChangeId>& id) {
  if (id && !id->agent.empty()) return false;
  Result<bool> has_service = call.finds_service();
  if (!has_service || *has_service || !id) return has_service;
  return Error(
      ErrorCode::kInvalidArgument,
      fmt::format("each agent numbers its changes by itself, and {} does not say whose it is", id->number),
      "give the whole ID from `topicconf history`, such as kafka-1:7; or name the service with --agent");
}

}  // namespace topicconf::cli
