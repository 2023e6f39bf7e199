// What the subcommands share: how they are called, and how they print.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include <topicconf/admin.h>
#include <topicconf/agent.h>
#include <topicconf/result.h>

#include "common/connection.h"
#include "common/flags.h"

namespace topicconf::cli {

using common::Arguments;
using common::Flags;

enum class Exit { kDone = 0, kFailed = 1 };

Result<Exit> run_init(Arguments arguments);
Result<Exit> run_get(Arguments arguments);
Result<Exit> run_watch(Arguments arguments);
Result<Exit> run_topics(Arguments arguments);
Result<Exit> run_configs(Arguments arguments);

/// The flags of every subcommand.
class Invocation {
 public:
  /// Declares the common flags, after the subcommand's own, and parses. False if help was printed instead.
  Result<bool> parse(Flags& flags, Arguments arguments);

  [[nodiscard]] bool json() const { return output_ == "json"; }
  [[nodiscard]] const common::Connection& connection() const { return connection_; }

  Result<Admin> open_admin();
  /// An agent that only reads.
  Result<Agent> open_agent(AgentOptions options);

 private:
  common::Connection connection_;
  std::chrono::milliseconds timeout_ = std::chrono::seconds(10);
  std::string output_ = "text";
};

// Results go to stdout, and all else to stderr. Each adds a newline.
void print(std::string_view line);
void note(std::string_view text);
void warn(std::string_view text);
void report_error(const Error& error);
/// Says that built-in defaults stood in for the broker's.
void note_assumed_defaults();

}  // namespace topicconf::cli
