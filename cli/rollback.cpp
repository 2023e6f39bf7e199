#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "cli/command.h"
#include "cli/writer.h"

namespace topicconf::cli {
namespace {

struct Target {
  Settings overrides;
  std::string reason;
};

/// `history` is the topic's, newest first.
Result<Target> choose_target(const std::vector<HistoryEntry>& history, std::optional<std::int32_t> id,
                             bool force) {
  const auto refused = [](std::string cause) {
    return Error(ErrorCode::kRefused, std::move(cause),
                 "see `topicconf history`, or set the overrides with `topicconf configs --alter`");
  };
  if (history.empty()) return refused("the agent has seen no change to it");
  const auto entry =
      id ? std::ranges::find_if(history, [&](const HistoryEntry& e) { return std::cmp_equal(e.id, *id); })
         : history.begin();
  if (entry == history.end()) return refused(fmt::format("change {} is not in its history", *id));
  if (std::ranges::find(history.begin(), entry + 1, ChangeKind::kDeleted, &HistoryEntry::kind) != entry + 1) {
    return refused(
        fmt::format("it was deleted in or after change {}, and a new topic inherits nothing", entry->id));
  }
  if (id && entry->kind != ChangeKind::kInvalid)
    return Target{entry->after, fmt::format("rollback to change {}", entry->id)};
  if (id) return refused(fmt::format("change {} left an invalid config", entry->id));
  // Repeating the command, as one does to wait again, must not bring the bad config back.
  if (entry->kind == ChangeKind::kChanged && entry->origin.reason.starts_with("rollback ")) {
    note(fmt::format("the latest change, {}, is a rollback already; to go elsewhere, give --to ID",
                     entry->id));
    return Target{entry->after, fmt::format("rollback to change {}", entry->id)};
  }
  if (entry->skipped > 0 && !force) {
    return Error(ErrorCode::kRefused,
                 fmt::format("change {} stands for {} writes, as the agent saw only the last", entry->id,
                             entry->skipped + 1),
                 "to undo them all, look with --force --dry-run, then add --force");
  }
  if (!entry->restorable)
    return refused(fmt::format("no good config is known from before change {}", entry->id));
  return Target{entry->before, fmt::format("rollback of change {}", entry->id)};
}

}  // namespace

Result<Exit> run_rollback(Arguments arguments) {
  Flags flags(
      "topicconf rollback",
      "Undo a topic's latest change, or return it to what an earlier one left, from an agent's history.",
      "  topicconf rollback orders --dry-run\n  topicconf rollback orders --to 42 --wait");
  std::string topic;
  std::optional<std::int32_t> id;
  flags.text("TOPIC", "TOPIC", topic, "The topic");
  flags.number("--to", id, "Restore the overrides as this change, from `topicconf history`, left them");
  Invocation call;
  Writer writer(call);
  writer.declare(flags);
  if (const auto ended = call.parse(flags, arguments)) return *ended;
  if (topic.empty()) return flags.misuse("a topic must be named");

  const Result<RemoteAgent> agent = call.open_remote();
  const Result<std::vector<HistoryEntry>> history =
      agent ? agent->history({.topic = topic, .limit = std::numeric_limits<std::size_t>::max()})
            : agent.error();
  if (!history) return history.error();
  const Result<Target> target = choose_target(*history, id, writer.options().force);
  if (!target) return target.error().at("cannot roll back " + topic);
  Result<Admin> admin = call.open_admin();
  if (!admin) return admin.error();

  // The agent may lag, so the write holds only if ZooKeeper has what the history ends with.
  const HistoryEntry& newest = history->front();
  const Result<std::vector<StoredConfig>> stored = admin->read_configs({topic});
  if (!stored) return stored.error();
  const StoredConfig& now = stored->front();
  if (newest.kind == ChangeKind::kInvalid ? now.version != newest.version && now.problems.empty()
                                          : !now.readable || now.overrides != newest.after) {
    return Error(
        ErrorCode::kRefused,
        fmt::format("cannot roll back {}: it has changed since change {}, which is the agent's latest", topic,
                    newest.id),
        "wait for the agent to catch up, and look at the history again");
  }

  const std::vector<TopicEdit> edits = {
      {.name = topic, .set = target->overrides, .replace = true, .expected_version = now.version}};
  WriteOptions options = writer.options();
  options.reason = options.reason.empty() ? target->reason : target->reason + ": " + options.reason;
  options.allow_unknown = true;  // The topic has held these keys before.
  return writer.finish(*admin, edits, admin->alter_topics(edits, options), [&](const TopicOutcome& outcome) {
    print(fmt::format("Completed the {} of topic '{}'.", target->reason, outcome.topic));
  });
}

}  // namespace topicconf::cli
