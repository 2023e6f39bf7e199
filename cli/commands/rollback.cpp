#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "cli/change_id.h"
#include "cli/command.h"
#include "cli/consent.h"
#include "cli/output/records.h"
#include "cli/writer.h"

namespace topicconf::cli {
namespace {

void explain_nothing(const Rollback& rollback, const RollbackPlan& plan) {
  print(fmt::format("Nothing was written to the config of topic '{}': it has those overrides already.",
                    rollback.topic));
  if (plan.why_nothing.empty()) return;
  print(plan.further_back.empty()
            ? "The agent's history goes no further back; with --to ID, go to any change in it."
            : "To go further back: " + plan.further_back);
}

/// Gives `rollback` the history that its ID is of. `admin` is opened if that is needed.
Result<void> read_history(Invocation& call, const std::optional<ChangeId>& id,
                          std::optional<Result<Admin>>& admin, Rollback& rollback) {
  const HistoryQuery query{.topic = rollback.topic, .limit = std::numeric_limits<std::size_t>::max()};
  const Result<bool> from_service = reads_service(call, id);
  if (!from_service) return from_service.error();
  if (*from_service) {
    const Result<RemoteAgent> agent = call.open_remote();
    // So that the history has an edit that nobody announced. If this fails, the plan finds the agent behind.
    if (agent) std::ignore = agent->refresh(rollback.topic);
    Result<std::vector<HistoryEntry>> entries = agent ? agent->history(query) : agent.error();
    if (!entries) return entries.error();
    rollback.history = std::move(*entries);
    return {};
  }
  Result<Admin>& opened = admin.emplace(call.open_admin());
  Result<ClusterHistory> history =
      opened ? opened->agent_history(query, id.value_or(ChangeId()).agent) : opened.error();
  if (!history) return history.error();
  rollback.history = std::move(history->entries);
  rollback.agent = history->agents.front();
  return {};
}

/// The records' share of a rollback, whose config has been written unless this is a dry run.
Exit return_records(const Invocation& call, Admin& admin, const Writer& writer, const WriteReport& report,
                    api::Json& json) {
  const WriteOptions options = writer.options();
  RecordsRequest request{
      .topic = report.topics.front().topic, .from = "cut", .config_will_keep = true, .latest_cut_only = true};
  Result<RecordsPlan> plan = admin.plan_records(request, options);
  if (!plan && plan.error().code() == ErrorCode::kNotFound) {
    if (!admin.roster().value_or({}).brokers.empty())
      warn("no record comes back, as " + plan.error().cause());
    return Exit::kDone;
  }
  if (plan && !options.dry_run) {
    // A guard that lags is named below, as its config would delete them again.
    std::ignore = admin.wait_for_rollout(
        report, std::min<std::chrono::milliseconds>(writer.wait_timeout(), std::chrono::seconds(10)));
    request.config_will_keep = false;
    plan = admin.plan_records(request, options);
  }
  if (plan) show_records_plan(call, *plan);
  const bool acts = plan && !options.dry_run && !plan->partitions.empty();
  const Result<RecordsPlan> outcome =
      acts ? admin.restore_records(*plan, writer.wait_timeout(), options) : plan;
  if (!outcome) {
    warn(fmt::format("no record is known to be back, as {}; run {}", outcome.error().cause(),
                     call.here(ShellCommand("topicconf restore").option("--topic", request.topic)).cited()));
    return Exit::kNotConfirmed;
  }
  if (acts) show_records_outcome(call, *outcome, *plan);
  json.set("records", api::records_json(*outcome));
  return exit_for(*outcome, !acts);
}

}  // namespace

Result<Exit> run_rollback(Arguments arguments) {
  Flags flags("topicconf rollback",
              "Undo a topic's latest change, or return it to what an earlier one left; with the records that "
              "the guards' trash holds.",
              "  topicconf rollback orders --dry-run\n  topicconf rollback orders --to 42 --wait");
  Rollback rollback;
  std::optional<ChangeId> to;
  std::optional<ChangeId> before;
  flags.text("TOPIC", "TOPIC", rollback.topic, "The topic");
  declare_change_id(flags, "--to", to,
                    "Restore the overrides as this change, from `topicconf history`, left them");
  declare_change_id(flags, "--before", before, "Restore them as they were before this change");
  bool config_only = false;
  flags.toggle("--config-only", config_only, "Leave the deleted records in the trash, as after a purge");
  Invocation call;
  Writer writer(call);
  writer.declare(flags);
  if (const auto ended = call.parse(flags, arguments)) return *ended;
  if (rollback.topic.empty()) return flags.misuse("a topic must be named");
  if (to && before) return flags.misuse("--to excludes --before");

  if (to) rollback.to = to->number;
  if (before) rollback.before = before->number;

  std::optional<Result<Admin>> opened;
  if (const Result<void> read = read_history(call, to ? to : before, opened, rollback); !read)
    return read.error();
  Result<Admin> admin = opened ? std::move(*opened) : call.open_admin();
  const Result<RollbackPlan> plan = admin ? admin->plan_rollback(rollback, writer.options()) : admin.error();
  if (!plan) return plan.error();

  const std::vector<TopicEdit> edits = {plan->edit};
  const auto lines = [&](const TopicOutcome& outcome) {
    const bool same = outcome.action == Action::kUnchanged ||
                      std::ranges::count(outcome.problems, "unannounced", &Problem::code) > 0;
    same ? explain_nothing(rollback, *plan)
         : print(fmt::format("Completed the {} of topic '{}'.", plan->title, outcome.topic));
  };
  if (!plan->why_nothing.empty()) warn(plan->why_nothing);
  const auto attempt = [&](const WriteOptions& terms) { return admin->alter_topics(edits, terms); };
  const Writer::Sequel sequel = [&](const WriteReport& report, api::Json& json) {
    json.update({{"why_nothing", api::or_null(plan->why_nothing)},
                 {"further_back", api::or_null(plan->further_back)}});
    if (config_only && plan->undoes_cut && report.written)
      accept_with_it(*admin, {.topics = {rollback.topic}, .only_records = true});
    return !config_only && plan->undoes_cut ? return_records(call, *admin, writer, report, json)
                                            : Exit::kDone;
  };
  return writer.finish(*admin, edits, writer.write(plan->options, attempt), lines, sequel);
}

}  // namespace topicconf::cli
