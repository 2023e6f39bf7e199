// What the subcommands that write share: their flags, and how they tell what happened.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include <topicconf/write.h>

#include "cli/command.h"
#include "cli/kafka_syntax.h"

namespace topicconf::cli {

class Writer {
 public:
  void declare(Flags& flags);
  [[nodiscard]] WriteOptions options() const;

  /// Prints Kafka's lines for one topic.
  using ResultLines = std::function<void(const TopicOutcome&)>;
  /// Prints the report: as JSON, as the diff of a dry run, or as `lines`; then warnings and undo commands.
  /// With --wait, it then waits for the agents.
  /// On a cluster that is moving to KRaft, the error gives the commands that do `request` through a broker.
  template <class Request>
  [[nodiscard]] Result<Exit> finish(const Invocation& call, Admin& admin, const Request& request,
                                    const Result<WriteReport>& report, const ResultLines& lines) const {
    if (report) return present(call, admin, *report, lines);
    return report.error().code() == ErrorCode::kMigrated ? redirect(report.error(), through_broker(request))
                                                         : report.error();
  }

 private:
  [[nodiscard]] Result<Exit> present(const Invocation& call, Admin& admin, const WriteReport& report,
                                     const ResultLines& lines) const;
  static Error redirect(const Error& error, const std::vector<std::string>& commands);

  WriteOptions options_;
  std::string entry_format_ = "auto";
  bool wait_ = false;
  std::chrono::milliseconds wait_timeout_ = std::chrono::seconds(30);
};

}  // namespace topicconf::cli
