#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>

#include <topicconf/text.h>
#include <topicconf/topic_name.h>

#include "cli/command.h"
#include "cli/consent.h"
#include "cli/output/outcome.h"
#include "cli/output/records.h"
#include "cli/output/recovery.h"
#include "cli/recall.h"
#include "cli/restore_records.h"
#include "cli/writer.h"

namespace topicconf::cli {
namespace {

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
    flags_.toggle(
        "--all", all_,
        "All that has lost its znodes, up to the whole tree, but no topic that was deleted on purpose");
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

    if (const Result<bool> found = call_.finds_service(); !found && terms_.empty()) return found.error();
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
    Result<Recalled> recalled = ask_agents(opened, *selector);
    if (!recalled) return recalled.error();
    if (list_) {
      AgentMemory& remains = recalled->memory.remains;
      remains.layouts.clear();
      call_.json() ? print_json(api::json_of(remains)) : print_deleted(remains);
      return Exit::kDone;
    }
    Result<Admin> admin = opened ? std::move(*opened) : call_.open_admin();
    if (!admin) return admin.error();
    const Recovery& memory = recalled->memory;
    // An agent that is in sync, or elsewhere, shows that this address is a slip.
    const bool may_be_lost = all_ && memory.cluster && memory.stale_since && recalled->is_at_this_address;
    if (const auto ended = may_be_lost ? make_lost_tree(*admin, memory) : std::nullopt) return *ended;
    return restore_znodes(*admin, memory);
  }

 private:
  Result<Recalled> ask_agents(std::optional<Result<Admin>>& admin, const TopicSelector& selector) {
    const std::set<std::string> named = selector.literals();
    Result<Recalled> recalled = recall(call_, admin, {named.begin(), named.end()});
    if (!recalled) return recalled;
    if (const auto& stale_since = recalled->memory.stale_since) {
      warn(fmt::format(
          "the agent has been out of sync since {}, and knows of no later change{}",
          format_time(*stale_since),
          list_ ? "; `topicconf restore --all --dry-run` also shows the topics that it still serves" : ""));
    }
    if (!terms_.empty()) recalled->memory.topics = selector;
    return recalled;
  }

  /// The brokers' logs can be searched only once there is a tree, so this asks by itself. Gives the command's
  /// result if it ends here.
  std::optional<Result<Exit>> make_lost_tree(Admin& admin, const Recovery& recovery) const {
    InitOptions options{.dry_run = true,
                        .agents_cluster_id = recovery.cluster.value_or(ClusterIdentity()).cluster_id,
                        .counts = recovery.remains.counts,
                        .was_closed = recovery.remains.is_closed};
    const Result<InitReport> missing = admin.init(options);
    if (!missing) return missing.error();
    if (missing->created.empty()) return std::nullopt;
    call_.begin_write();
    if (!call_.json()) print_lost_tree(recovery, missing->created);
    if (writer_.options().dry_run) {
      call_.json() ? call_.print_write({{"dry_run", true}, {"written", false}, {"created", missing->created}})
                   : print("Would make the tree, and then plan the rest from the brokers' logs.");
      return Exit::kDone;
    }
    if (const Result<void> agreed = get_consent(call_, "Make the empty tree, and plan the rest?", yes_);
        !agreed)
      return agreed.error();
    options.dry_run = false;
    const Result<InitReport> made = admin.init(options);
    if (!made) return made.error();
    if (!call_.json())
      print("Made the tree, and raised " + counted(made->counters.size(), "counter") + " of Kafka's.");
    return std::nullopt;
  }

  Result<Exit> restore_znodes(Admin& admin, const Recovery& recovery) {
    WriteOptions options = writer_.options();
    options.force = force_;
    options.allow_data_loss = allow_data_loss_;
    const Result<RecoveryPlan> plan = admin.plan_recovery(recovery, options);
    if (!plan) return plan.error();
    call_.begin_write();
    if (!call_.json()) print_recovery(call_.cluster(), *plan);
    report_left_out(plan->left_out);
    if (const Result<void> clear = mind_the_trash(admin, *plan); !clear) return clear.error();
    api::Json json = api::recovery_json(*plan);
    Result<Exit> exit = carry_out(admin, *plan, options, json);
    if (call_.json()) call_.print_write(json);
    return exit;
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
    if (plan.topics.empty() && !plan.has_more_than_topics()) {
      if (incomplete) return Error(ErrorCode::kRefused, "nothing was restored");
      if (!call_.json())
        print(leaves_records_ ? "There is no znode to restore." : "There is nothing to restore.");
      return Exit::kDone;
    }
    if (brings_logs_back(plan))
      note("Kafka will then elect a controller anew, which is what makes it read the partitions' states");
    if (const Result<void> agreed = agree_to(plan, options); !agreed) return agreed.error();
    // Counters and defaults go first, and a failure does not tell how far they got.
    if (!options.dry_run && plan.has_more_than_topics()) json.set("written", std::optional<bool>());
    const Result<WriteReport> report = admin.recover(plan, options, show_progress(options.dry_run, json));
    if (!report) return report.error();
    json.set("written", report->written);
    std::ranges::for_each(report->warnings, warn);
    if (report->written) say_what_is_left(admin, plan, incomplete, report->unconfirmed, json);
    const Exit waited =
        report->unconfirmed.empty() ? writer_.wait(admin, *report, json) : Exit::kNotConfirmed;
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

  void say_what_is_left(Admin& admin, const RecoveryPlan& plan, bool incomplete,
                        const std::string& unconfirmed, api::Json& json) const {
    std::vector<std::string> left;
    if (!unconfirmed.empty())
      left.push_back("See `topicconf status` before any restart: " + unconfirmed + ".");
    if (incomplete) {
      left.emplace_back(
          "Bring back what is still missing, as the warnings say, and run this again. Until then keep those "
          "topics' clients stopped: one that has a topic made anew cuts it off from its records.");
    }
    for (const std::string& lost : plan.not_kept)
      left.push_back("Put back what no agent keeps: " + lost + ".");
    std::vector<BrokerId> unregistered = plan.searched_brokers;
    for (const BrokerInfo& broker : admin.brokers().value_or({})) std::erase(unregistered, broker.id);
    // Until the tree is whole, a restart helps nothing.
    if (!unregistered.empty() && (plan.hands_over || (brings_logs_back(plan) && !incomplete))) {
      left.push_back(
          fmt::format("Restart broker {}, one at a time: none of them is registered, and a partition is "
                      "offline until its leader is.",
                      fmt::join(unregistered, ", ")));
    } else if (brings_logs_back(plan)) {
      left.emplace_back(
          "Check that the brokers serve the topics, and restart any whose partitions stay out of sync.");
    }
    json.set("left", left);
    if (call_.json()) return;
    print("Restored " + count_topics(plan) + ".");
    if (!left.empty()) print("What is left to do:");
    for (std::size_t i = 0; i < left.size(); ++i) print(fmt::format("  {}. {}", i + 1, left[i]));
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

  bool leaves_records_ = false;
};

}  // namespace

Result<Exit> run_restore(Arguments arguments) { return RestoreCommand().run(arguments); }

}  // namespace topicconf::cli
