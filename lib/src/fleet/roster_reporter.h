// Keeps this agent's record on the roster, so that a writer can wait until every agent has applied its
// change.
#pragma once

#include <functional>
#include <string>

#include <topicconf/roster.h>

#include "async/task.h"
#include "async/wait.h"
#include "fleet/member.h"

namespace topicconf::fleet {

class RosterReporter {
 public:
  /// Fills in the position and the listing that have been published; false while out of sync.
  using Progress = std::function<bool(AgentRecord&)>;

  RosterReporter(follow::Context& context, AgentFacts& facts, const Options& options, Progress progress);

  async::Task<> run();
  /// Says goodbye, so that writers stop waiting for this agent. `run` must have been cancelled.
  async::Task<> leave();
  /// For an agent that has stopped following, so that it does not look caught up. `run` must have been
  /// cancelled. It writes only where this session is on the roster already, or where a guard's broker is.
  async::Task<> withdraw_position();
  void wake() { wake_.raise(); }
  void on_watch(const std::string& path);

 private:
  [[nodiscard]] std::string encode(AgentRecord record) const;
  async::Task<Result<void>> join();
  async::Task<Result<void>> report();
  /// After a report that began when the follower had read so many of our own writers' entries.
  async::Task<> rest(std::uint64_t own_entries);
  async::Task<Result<void>> write(const AgentRecord& record, const std::optional<GuardRecord>& guard,
                                  const OutputRecord& outputs);
  /// Writes the last record again. `outputs` go with it, or the open cuts and the alarm of vanished topics
  /// would lapse until the next report.
  async::Task<Result<void>> write_again(const OutputRecord& outputs);
  /// Follows the host's outputs as they catch up with `record`.
  OutputRecord look_at_outputs(const AgentRecord& record);
  /// Has the guard look at the logs, and counts what differs as rejected. Nothing if it cannot.
  async::Task<std::optional<GuardRecord>> ask_guard(AgentRecord& record);
  [[nodiscard]] bool may_speak() const { return !options_.guard || options_.guard->latest(); }

  follow::Context& context_;
  AgentFacts& facts_;
  const Options& options_;
  Progress progress_;
  const std::string path_;
  const std::string instance_path_;
  async::Signal wake_;
  AgentRecord record_;
  AgentRecord unconfirmed_;  ///< What `record_` was before the guard had its say.
  std::optional<GuardRecord> guard_record_;
  OutputRecord outputs_;
  OutputRecord::Progress delivered_;
  /// What the outputs will have delivered when they reach these marks.
  std::optional<std::pair<OutputRecord::Progress, std::vector<std::uint64_t>>> awaited_;
  struct {
    int reports = 0;
    std::uint64_t own_entries = 0;
    async::Instant rested{};
  } stream_;
  bool joined_ = false;
  bool ever_joined_ = false;
  bool withdrawn_ = false;
};

}  // namespace topicconf::fleet
