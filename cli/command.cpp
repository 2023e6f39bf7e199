#include "cli/command.h"

#include <fmt/core.h>

namespace topicconf::cli {
void print_json(const api::Json& json) { print_lines(api::to_line(json) + "\n"); }

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void report_error(const Error& error) { shout("error", error.message()); }

Error no_such_topic(const std::string& name) {
  return {ErrorCode::kNotFound, fmt::format("Topic '{}' does not exist", name),
          "check the name with `topicconf topics --list`"};
}

void report_problem(const Problem& problem) {
  const bool is_grave = problem.level >= Problem::Level::kSerious;
  (is_grave ? shout : aside)(to_string(problem.level), problem.message());
}

void warn_of_migration(const RemoteAgent& agent) {
  const Result<AgentStatus> status = agent.status();
  if (const std::optional<Problem> migration = status ? describe_migration(status->migration) : std::nullopt)
    warn(migration->cause);
}

void note_assumed_defaults() {
  note_once(
      "Kafka's built-in defaults were assumed; give --server-properties for the broker's own, here or to an "
      "agent beside it");
}

}  // namespace topicconf::cli
