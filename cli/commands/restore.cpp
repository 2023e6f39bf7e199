#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <topicconf/text.h>
#include <topicconf/topic_name.h>
#include <topicconf/units.h>

#include "cli/command.h"
#include "cli/consent.h"
#include "cli/output/outcome.h"
#include "cli/output/records.h"
#include "cli/output/table.h"
#include "cli/restore_records.h"
#include "cli/writer.h"

namespace topicconf::cli {
namespace {

void print_deleted(const AgentMemory& remains) {
  std::vector<Row> rows = {{"TOPIC", "TIME", "DELETION", "AUTHOR", "NOW", "OVERRIDES"}};
  for (const DeletedTopic& gone : remains.topics) {
    rows.push_back({gone.topic, format_time(gone.time), std::string(to_string(gone.deletion)),
                    gone.author.empty() ? "-" : gone.author, gone.replaced ? "exists" : "gone",
                    gone.overrides ? api::to_line(*gone.overrides) : "-"});
  }
  remains.topics.empty() ? print("The agent remembers no deleted topic.") : print_table(rows);
  note("it remembers each for " + format_duration(remains.kept_for));
}

void print_recovery(const RecoveryPlan::Topic& topic) {
  const TopicOutcome& change = topic.change;
  std::string what = "its config";
  if (change.action == Action::kCreated)
    what += " and " + counted(change.assignment_after.size(), "partition");
  if (!topic.partitions.empty()) what += ", from the brokers' logs";
  if (!topic.topic_id.empty()) what += ", with the id " + topic.topic_id;
  print(printable(fmt::format("+ {}: {}{}", change.topic, what,
                              change.may_delete_data || change.deletes_data ? "  MAY DELETE DATA" : "")));
  print_config_diff(change);
  for (std::size_t i = 0; i < change.assignment_after.size(); ++i) {
    print(fmt::format("  + partition {} on {}{}", i, fmt::join(change.assignment_after[i], ","),
                      topic.partitions.empty() ? ""
                                               : fmt::format("; the newest records are on {}",
                                                             fmt::join(topic.partitions[i].state.isr, ","))));
  }
  for (const Problem& problem : change.problems) print("  ! " + printable(problem.message()));
}

std::string count_topics(const RecoveryPlan& plan) {
  const auto whole = std::ranges::count(plan.topics, Action::kCreated,
                                        [](const RecoveryPlan::Topic& topic) { return topic.change.action; });
  return fmt::format("{} with partitions, and {} with only a config",
                     counted(static_cast<std::size_t>(whole), "topic"), std::ssize(plan.topics) - whole);
}

void print_recovery(const ClusterInfo& cluster, const RecoveryPlan& plan) {
  print(printable("For " + cluster.name() + ":"));
  for (const RecoveryPlan::Counter& counter : plan.counters)
    print(fmt::format("+ {}: Kafka's counter resumes at {}", counter.path, counter.value));
  for (const RecoveryPlan::Defaults& layer : plan.defaults) {
    print("+ " + layer.path + ": its topic defaults; an agent keeps none of its other settings");
    print_config_diff({.config_after = layer.values});
  }
  for (const RecoveryPlan::Topic& topic : plan.topics) print_recovery(topic);
  if (!plan.searched_brokers.empty())
    print(fmt::format("Logs were looked for on broker {}, and on no other.",
                      fmt::join(plan.searched_brokers, ", ")));
  if (!plan.not_kept.empty()) print("It cannot bring back:");
  for (const std::string& lost : plan.not_kept) print("  - " + lost);
  print("Plan: " + count_topics(plan) + ".");
}

bool brings_logs_back(const RecoveryPlan& plan) {
  return !plan.topics.empty() && !plan.topics.back().partitions.empty();
}

class RestoreCommand {
 public:
  Result<Exit> run(Arguments arguments) {
    flags_.texts("--topic", "NAME", terms_, "This topic, or those that match a pattern; may be repeated");
    flags_.text("--as", "NAME", from_trash_.as, "Make a new topic of that one's records in the trash");
    flags_.text("--from", "ID", from_trash_.from,
                "Take this entry of `topicconf trash`, where a topic has several");
    flags_.toggle("--all", all_,
                  "Every topic that has lost a znode, but not those that were deleted on purpose");
    flags_.toggle("--list", list_, "Only show the deleted topics that the agent remembers");
    flags_.toggle("--yes", yes_, "Do not ask first");
    flags_.toggle("--force", force_,
                  "Go ahead despite a silent broker, lost ACLs, or another doubt that the plan names");
    flags_.toggle("--allow-data-loss", allow_data_loss_,
                  "Take a config that may be out of date, and so keep less; --yes is not that");
    writer_.declare_waiting(flags_);
    writer_.declare_entry(flags_);
    if (const auto ended = call_.parse(flags_, arguments)) return *ended;
    if (std::ranges::count(std::array{!terms_.empty(), all_, list_}, true) != 1)
      return flags_.misuse("give one of --topic, --all and --list");

    if (terms_.empty() && (flags_.given("--as") || flags_.given("--from")))
      return flags_.misuse("--as and --from need --topic");
    if (const Result<void> legal = check_topic_name(from_trash_.as); !legal && flags_.given("--as"))
      return legal.error().at("--as");
    const Result<TopicSelector> selector = TopicSelector::parse(terms_);
    if (!selector) return selector.error().at("--topic");

    const Result<void> found = call_.find_local_agent();
    // On another host, the agent's address may lead to another ensemble.
    if (call_.has_local_agent() || flags_.given("--zookeeper")) call_.allow_new_tree();
    std::optional<Result<Admin>> opened;
    if (!terms_.empty()) {
      Result<Admin>& admin = opened.emplace(call_.open_admin());
      if (!admin && (!call_.has_agent() || flags_.given("--as") || flags_.given("--from")))
        return admin.error();
      from_trash_.force = force_;
      if (const auto ended =
              admin ? restore_from_trash(call_, *admin, writer_, terms_, from_trash_, yes_) : std::nullopt)
        return *ended;
    }
    const Result<Recovery> recovery = found ? ask_agent(*selector) : found.error();
    if (!recovery) return recovery.error();
    if (list_) {
      call_.json() ? print_json(api::json_of(recovery->remains)) : print_deleted(recovery->remains);
      return Exit::kDone;
    }
    Result<Admin> admin = opened ? std::move(*opened) : call_.open_admin();
    if (!admin) return admin.error();
    lacks_policy_ = stale_ && !admin->policy().value_or(Policy());
    WriteOptions options = writer_.options();
    options.force = force_;
    options.allow_data_loss = allow_data_loss_;
    const Result<RecoveryPlan> plan = admin->plan_recovery(*recovery, options);
    if (!plan) return plan.error();
    if (!call_.json()) print_recovery(call_.cluster(), *plan);
    report_left_out(plan->left_out);
    if (const Result<void> clear = mind_the_trash(*admin, *plan); !clear) return clear.error();
    api::Json json = api::recovery_json(*plan);
    Result<Exit> exit = carry_out(*admin, *plan, options, json);
    if (call_.json()) call_.print_write(json);
    return exit;
  }

 private:
  Result<Recovery> ask_agent(const TopicSelector& selector) {
    const Result<RemoteAgent> agent = call_.open_remote();
    const Result<AgentStatus> status = agent ? agent->status() : agent.error();
    if (!status) return status.error();
    stale_ = !status->in_sync;
    if (stale_) {
      warn(fmt::format(
          "the agent has been out of sync since {}, and knows of no later change{}",
          format_time(status->stale_since.value_or(std::chrono::system_clock::now())),
          list_ ? "; `topicconf restore --all --dry-run` also shows the topics that it still serves" : ""));
    }
    if (list_) {
      Result<AgentMemory> remains = agent->remains(RemoteAgent::kEveryTopic, false);
      return remains ? Result<Recovery>(Recovery{.remains = std::move(*remains)}) : remains.error();
    }
    Result<Recovery> recovery = agent->recovery();
    if (recovery && !terms_.empty()) recovery->topics = selector;
    return recovery;
  }

  /// An empty topic would take the name from the records that a guard holds.
  Result<void> mind_the_trash(Admin& admin, const RecoveryPlan& plan) {
    const bool makes_empty = std::ranges::any_of(plan.topics, [](const RecoveryPlan::Topic& topic) {
      return topic.change.action == Action::kCreated && topic.partitions.empty();
    });
    const TrashReport trash = all_ || makes_empty ? admin.trash().value_or({}) : TrashReport();
    if (makes_empty && !force_ && !trash.silent.empty())
      return Error(
          ErrorCode::kRefused,
          "nothing was written, as a trash may hold the records on " + to_lines(trash.silent).front(),
          "wait for it; or add --force, to have the topic empty");
    leaves_records_ =
        all_ && std::ranges::any_of(trash.entries, [](const TrashEntry& entry) { return entry.bytes > 0; });
    if (leaves_records_)
      note("--all leaves the deleted records that `topicconf trash` lists; for those, name the topic");
    return {};
  }

  Result<Exit> carry_out(Admin& admin, const RecoveryPlan& plan, WriteOptions options,
                         api::Json& json) const {
    json.update({{"dry_run", options.dry_run}, {"written", false}});
    const bool incomplete = std::ranges::any_of(
        plan.left_out, [](const Problem& problem) { return problem.level > Problem::Level::kAdvice; });
    if (plan.topics.empty() && plan.defaults.empty() && plan.counters.empty()) {
      if (incomplete) return Error(ErrorCode::kRefused, "nothing was restored");
      if (!call_.json())
        print(leaves_records_ ? "There is no znode to restore." : "There is nothing to restore.");
      return Exit::kDone;
    }
    if (brings_logs_back(plan))
      note("Kafka will then elect a controller anew, which is what makes it read the partitions' states");
    if (const Result<void> agreed = agree_to(plan, options); !agreed) return agreed.error();
    // Counters and defaults go first, and a failure does not tell how far they got.
    if (!options.dry_run && !(plan.defaults.empty() && plan.counters.empty()))
      json.set("written", std::optional<bool>());
    const Result<WriteReport> report = admin.recover(plan, options, show_progress(options.dry_run, json));
    if (!report) return report.error();
    json.set("written", report->written);
    std::ranges::for_each(report->warnings, warn);
    if (report->written) say_what_is_next(plan, incomplete);
    const Exit waited = writer_.wait(admin, *report, json);
    return waited == Exit::kDone && incomplete ? Exit::kFindings : waited;
  }

  Result<void> agree_to(const RecoveryPlan& plan, WriteOptions& options) const {
    std::vector<TopicOutcome> losing;
    for (const RecoveryPlan::Topic& topic : plan.topics) {
      if (topic.change.deletes_data && !force_ && !allow_data_loss_) losing.push_back(topic.change);
    }
    if (losing.empty())
      return get_consent(call_, fmt::format("Restore {}?", counted(plan.topics.size(), "topic")),
                         yes_ || options.dry_run);
    if (!options.dry_run) return ask_to_lose_data(call_, losing, losing.size(), options);
    note("what is marked MAY DELETE DATA needs consent; in a script, that takes --allow-data-loss");
    return {};
  }

  void say_what_is_next(const RecoveryPlan& plan, bool incomplete) const {
    if (!call_.json()) print("Restored " + count_topics(plan) + ".");
    if (incomplete) {
      warn(
          "something is still missing. Keep those topics' clients stopped until it is back: one that has a "
          "topic made anew "
          "cuts it off from its records");
    }
    if (brings_logs_back(plan)) {
      note(
          "whether the brokers serve them is not known. Restart any that is not registered, or whose "
          "partitions "
          "stay out of sync, one at a time");
    }
    if (stale_)
      note(
          "if `topicconf status` shows an agent that does not follow the new tree, start it once with "
          "--accept-cluster");
    if (lacks_policy_)
      note(
          "ZooKeeper holds no policy. If you had one, it was lost too: run `topicconf policy set FILE` "
          "again");
  }

  Flags flags_{"topicconf restore",
               "Bring back deleted topics and records from the guards' trash; or lost znodes, from an agent "
               "and the brokers' logs.",
               "  topicconf restore --topic orders\n  topicconf restore --topic orders --as orders-old\n  "
               "topicconf restore --all --dry-run"};
  Invocation call_;
  Writer writer_{call_};
  std::vector<std::string> terms_;
  RecordsRequest from_trash_;
  bool all_ = false;
  bool list_ = false;
  bool yes_ = false;
  bool force_ = false;
  bool allow_data_loss_ = false;
  bool stale_ = false;
  bool leaves_records_ = false;
  bool lacks_policy_ = false;
};

}  // namespace

Result<Exit> run_restore(Arguments arguments) { return RestoreCommand().run(arguments); }

}  // namespace topicconf::cli
