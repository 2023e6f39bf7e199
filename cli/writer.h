// What the subcommands that write share: their flags, and how they tell what happened.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include <topicconf/write.h>

#include "cli/command.h"
#include "cli/kafka_syntax.h"
#include "cli/output/remarks.h"

namespace topicconf::cli {

class Writer {
 public:
  explicit Writer(Invocation& call) : call_(call) {}

  void declare(Flags& flags);
  /// Only --wait and its like.
  void declare_waiting(Flags& flags);
  /// Only those that decide what may be written.
  void declare_checks(Flags& flags);
  /// Only --dry-run, and those that go into a change entry.
  void declare_entry(Flags& flags);
  /// Only --dry-run, --author and --reason.
  void declare_signature(Flags& flags);
  [[nodiscard]] WriteOptions options() const;
  [[nodiscard]] std::chrono::milliseconds wait_timeout() const { return wait_timeout_; }

  /// Calls `attempt`. If only consent is lacking, it shows what would be lost, and asks or refuses.
  using Attempt = std::function<Result<WriteReport>(const WriteOptions&)>;
  [[nodiscard]] Result<WriteReport> write(WriteOptions options, const Attempt& attempt) const;

  /// Prints Kafka's lines for one topic.
  using ResultLines = std::function<void(const TopicOutcome&)>;
  /// What a command does once its write is reported. It may add to the JSON.
  using Sequel = std::function<Exit(const WriteReport&, api::Json&)>;
  /// Prints the report: as JSON, as the diff of a dry run, or as `lines`; then warnings and undo commands.
  /// With --wait, it then waits for the agents.
  /// On a cluster that is moving to KRaft, the error gives the commands that do `request` through a broker.
  template <class Request>
  [[nodiscard]] Result<Exit> finish(Admin& admin, const Request& request, const Result<WriteReport>& report,
                                    const ResultLines& lines, const Sequel& sequel = {}) const {
    if (report || report.error().code() != ErrorCode::kMigrated) return finish(admin, report, lines, sequel);
    call_.name_cluster();
    return redirect(report.error(), through_broker(request));
  }
  /// For a write that Kafka's tools cannot make.
  [[nodiscard]] Result<Exit> finish(Admin& admin, const Result<WriteReport>& report, const ResultLines& lines,
                                    const Sequel& sequel = {}) const;

  /// With --wait, waits for the agents, tells how that went, and adds it to `json`.
  Exit wait(Admin& admin, const WriteReport& report, api::Json& json) const;

 private:
  static Error redirect(const Error& error, const std::vector<std::string>& commands);

  Invocation& call_;
  mutable Remarks remarks_;  ///< So that what was shown before a question is not shown after it.
  WriteOptions options_;
  std::string entry_format_ = "auto";
  bool wait_ = false;
  bool wait_brokers_ = false;
  std::chrono::milliseconds wait_timeout_ = std::chrono::seconds(30);
};

}  // namespace topicconf::cli
