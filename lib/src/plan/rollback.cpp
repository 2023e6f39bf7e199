#include "plan/rollback.h"

#include <algorithm>

#include <fmt/core.h>

#include "judge/consequences.h"
#include "model/image.h"

namespace topicconf::plan {
namespace {

using History = std::vector<HistoryEntry>;

Error cannot_go_back(std::string cause) {
  return {ErrorCode::kRefused, std::move(cause),
          "see `topicconf history`, or set the overrides with `topicconf configs --alter`"};
}

/// The agent may lag, so a rollback holds only if ZooKeeper has what the history ends with.
bool ends_with(const HistoryEntry& newest, const znode::Config& now) {
  if (newest.kind != ChangeKind::kInvalid) return now.readable() && now.settings == newest.after;
  const bool sound = now.readable() && now.bad_values.empty() && now.form != znode::ConfigForm::kProperties;
  return !sound || (now.znode.ok() ? now.znode.stat.version : -1) == newest.version;
}

/// Whether the latest change was a rollback; nothing if that cannot be told. Only its entry says for sure,
/// and entries expire. But a change to overrides that are new in the history was none.
std::optional<bool> was_rollback(const History& history, const znode::Config& now,
                                 const znode::Announcement& announced) {
  const HistoryEntry& latest = history.front();
  if (latest.kind != ChangeKind::kChanged) return false;
  if (latest.version == now.znode.stat.version) {
    if (announced.same_write && announced.entry.rollback) return announced.entry.rollback;
    if (!announced.quoted && announced.entry.write_id.empty()) return false;  // Another tool's.
  }
  for (const HistoryEntry& entry : history) {
    if (entry.kind == ChangeKind::kDeleted) break;
    if (entry.restorable && entry.before == latest.after) return std::nullopt;
  }
  return false;
}

/// As `topicconf history` shows it.
std::string show_id(const Rollback& rollback, std::uint64_t id) {
  return rollback.agent.empty() ? std::to_string(id) : fmt::format("{}:{}", rollback.agent, id);
}

std::string rollback_command(const Rollback& rollback, std::uint64_t before,
                             const std::vector<std::string>& flags) {
  const std::string& topic = rollback.topic;
  ShellCommand command("topicconf rollback");
  if (!topic.starts_with('-')) command.word(topic);
  command.option("--before", show_id(rollback, before)).words(flags);
  return (topic.starts_with('-') ? command.words({"--", topic}) : command).text();
}

Error may_be_rollback(const znode::Site& site, const Rollback& rollback,
                      std::optional<std::uint64_t> further_back) {
  const auto command = [&](std::uint64_t id) {
    return ShellCommand(rollback_command(rollback, id, site.command_flags)).cited();
  };
  const std::uint64_t latest = rollback.history.front().id;
  return {ErrorCode::kRefused,
          fmt::format("nothing was written: the latest change, {}, went back to earlier overrides, so it may "
                      "be a rollback already",
                      show_id(rollback, latest)),
          fmt::format("{}to undo it all the same, run {}",
                      further_back ? "to go further back, run " + command(*further_back) + "; " : "",
                      command(latest))};
}

/// The change that first led to the overrides of now, from others than those that were just left.
std::optional<std::uint64_t> find_further_back(const History& history) {
  const HistoryEntry& latest = history.front();
  for (const HistoryEntry& entry : history) {
    if (entry.kind == ChangeKind::kDeleted) break;
    if (entry.restorable && entry.after == latest.after && entry.before != latest.before &&
        entry.before != entry.after)
      return entry.id;
  }
  return std::nullopt;
}

Result<void> choose_target(const Rollback& rollback, bool force, RollbackPlan& plan) {
  const History& history = rollback.history;
  const std::uint64_t number = rollback.to.value_or(rollback.before.value_or(history.front().id));
  const auto entry = std::ranges::find(history, number, &HistoryEntry::id);
  const std::string id = show_id(rollback, number);
  if (entry == history.end()) return cannot_go_back(fmt::format("change {} is not in its history", id));
  if (std::ranges::count(history.begin(), entry + 1, ChangeKind::kDeleted, &HistoryEntry::kind) > 0)
    return cannot_go_back(
        fmt::format("it was deleted in or after change {}, and a new topic inherits nothing", id));

  if (rollback.to || !plan.why_nothing.empty()) {
    if (entry->kind == ChangeKind::kInvalid)
      return cannot_go_back(fmt::format("change {} left an invalid config", id));
    plan.edit.set = entry->after;
    plan.title = fmt::format("rollback to change {}", id);
    return {};
  }
  if (entry->skipped > 0 && !force) {
    return Error(
        ErrorCode::kRefused,
        fmt::format("change {} stands for {} writes, as the agent saw only the last", id, entry->skipped + 1),
        "to undo them all, look with --force --dry-run, then add --force");
  }
  if (!entry->restorable)
    return cannot_go_back(fmt::format("no good config is known from before change {}", id));
  plan.edit.set = entry->before;
  plan.title = fmt::format("rollback {} change {}", entry == history.begin() ? "of" : "to before", id);
  return {};
}

}  // namespace

Result<RollbackPlan> plan_rollback(const znode::Site& site, const Rollback& asked, const znode::Config& now,
                                   const znode::Announcement& announced, const WriteOptions& options) {
  const std::string place = "cannot roll back " + asked.topic;
  // A gap or a change of defaults holds no overrides to go back to.
  Rollback rollback = asked;
  std::erase_if(rollback.history,
                [](const HistoryEntry& entry) { return entry.subject != HistorySubject::kTopic; });
  if (rollback.history.empty()) return cannot_go_back("the agent has seen no change to it").at(place);
  RollbackPlan plan{.edit = {.name = rollback.topic,
                             .replace = true,
                             .expected_version = now.znode.ok() ? now.znode.stat.version : -1},
                    .options = options};
  const std::optional<bool> done =
      rollback.to || rollback.before ? false : was_rollback(rollback.history, now, announced);
  if (done.value_or(false))
    plan.why_nothing = fmt::format("the latest change, {}, is a rollback already",
                                   show_id(rollback, rollback.history.front().id));
  if (const Result<void> chosen = choose_target(rollback, options.force, plan); !chosen)
    return chosen.error().at(place);
  if (!ends_with(rollback.history.front(), now)) {
    return Error(ErrorCode::kRefused,
                 fmt::format("{}: it has changed since change {}, which is the agent's latest", place,
                             show_id(rollback, rollback.history.front().id)),
                 "wait for the agent to catch up, and look at the history again");
  }
  if (const HistoryEntry& latest = rollback.history.front();
      latest.kind == ChangeKind::kInvalid && latest.restorable && latest.skipped == 0)
    plan.edit.last_good = latest.before;
  const std::optional<std::uint64_t> further_back = find_further_back(rollback.history);
  if (!done) return may_be_rollback(site, rollback, further_back).at(place);
  if (further_back) plan.further_back = rollback_command(rollback, *further_back, site.command_flags);
  plan.options.reason = options.reason.empty() ? plan.title : plan.title + ": " + options.reason;
  plan.options.allow_unknown = true;  // The topic has held these keys before.
  plan.options.is_rollback = true;
  return plan;
}

bool undoes_cut(const judge::KnownBrokers& brokers, const Rollback& rollback, const Settings& target) {
  const auto latest = std::ranges::find(rollback.history, HistorySubject::kTopic, &HistoryEntry::subject);
  if (latest == rollback.history.end()) return false;
  const Settings& undone = latest->after == target ? latest->before : latest->after;
  return std::ranges::any_of(brokers.variants, [&](const judge::KnownBrokers::Variant& variant) {
    const auto config = [&](const Settings& overrides) {
      return model::layered(rollback.topic, overrides, true, variant.defaults);
    };
    return std::ranges::any_of(judge::find_consequences(config(target), config(undone), 0),
                               &Problem::deletes_data);
  });
}

}  // namespace topicconf::plan
