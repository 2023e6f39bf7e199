#include "cli/command.h"

#include <algorithm>
#include <cstdio>
#include <tuple>

#include <fmt/core.h>

#include <topicconf/text.h>

namespace topicconf::cli {
namespace {

/// A failure to write shows in the stream's error flag, which main checks.
void write_line(std::FILE* stream, std::string_view line) {
  std::ignore = std::fwrite(line.data(), 1, line.size(), stream);
  std::ignore = std::fputc('\n', stream);
}

void aside(std::string_view label, std::string_view text) {
  std::ignore = std::fflush(stdout);  // Keeps the order when both streams go to one file.
  write_line(stderr, fmt::format("{}: {}", label, printable(text)));
}

}  // namespace

Result<bool> Invocation::parse(Flags& flags, Arguments arguments) {
  connection_.declare(flags);
  flags.duration("--timeout", timeout_, "How long to wait for ZooKeeper");
  flags.choice("--output", {"text", "json"}, output_, "The form of the result");
  Result<bool> proceed = flags.parse(arguments);
  if (proceed && timeout_.count() == 0) return flags.misuse("--timeout must be more than 0");
  return proceed;
}

Result<Admin> Invocation::open_admin() {
  if (const Result<void> complete = connection_.complete(); !complete) return complete.error();
  AdminOptions options{.timeout = timeout_};
  connection_.apply_to(options);
  return Admin::connect(options);
}

Result<Agent> Invocation::open_agent(AgentOptions options) {
  using namespace std::chrono_literals;
  if (const Result<void> complete = connection_.complete(); !complete) return complete.error();
  connection_.apply_to(options);
  options.collect = false;
  options.ready_timeout = timeout_;
  // A silent server costs two thirds of this, which must leave time to get past two of them.
  options.session_timeout =
      std::clamp<std::chrono::milliseconds>(timeout_ / 5 * 2, 100ms, options.session_timeout);
  return Agent::open(options);
}

void print(std::string_view line) { write_line(stdout, line); }
void note(std::string_view text) { aside("note", text); }
void warn(std::string_view text) { aside("warning", text); }
void report_error(const Error& error) { aside("error", error.message()); }

void note_assumed_defaults() {
  note("Kafka's built-in defaults were assumed; give --server-properties for the broker's own");
}

}  // namespace topicconf::cli
