#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <topicconf/text.h>

#include "cli/backup_file.h"
#include "cli/command.h"
#include "cli/consent.h"
#include "cli/output/guards.h"
#include "cli/writer.h"

namespace topicconf::cli {
namespace {

void print_problem(const Problem& found) {
  const std::string line = printable(
      fmt::format("{}: {}: {} [{}]", to_string(found.level), found.subject, found.cause, found.code));
  print(found.level >= Problem::Level::kSerious ? danger(line) : line);
  if (!found.consequence.empty()) print("  consequence: " + printable(found.consequence));
  print("  fix: " + printable(found.remedy));
}

void print_verdict(const Examination& found, bool preflight) {
  if (!found.cases.empty() || !preflight) {
    const std::string verdict =
        (found.cases.empty() ? "No problems" : counted(found.cases.size(), "problem")) + " found.";
    const std::vector<BrokerId> unguarded =
        found.roster ? found.roster->coverage.unguarded : std::vector<BrokerId>();
    return print(fmt::format(
        "{}{}{}", verdict, found.unchecked.empty() ? "" : " That leaves out what is NOT CHECKED.",
        unguarded.empty() ? ""
                          : fmt::format(" Kafka {} {} UNGUARDED, so an accident there cannot be undone.",
                                        name_brokers(unguarded), unguarded.size() == 1 ? "is" : "are")));
  }
  print(found.unchecked.empty() ? "No topic or broker config would stop this broker, or drop its overrides."
                                : "The preflight is incomplete: it lets the broker start, but does not vouch "
                                  "for what is NOT CHECKED.");
}

void print_edit(const ZnodeEdit& edit) {
  if (!edit.acl_after.empty()) {
    print("set the ACL of " + printable(edit.path));
    for (const auto& [sign, grants] :
         {std::pair("  - ", edit.acl_before), std::pair("  + ", edit.acl_after)}) {
      // A digest's hash is as good as a weak password.
      for (const std::string& grant : grants)
        print(sign + printable(grant.starts_with("digest:") ? grant.substr(0, grant.find(':', 7)) + ":..." +
                                                                  grant.substr(grant.rfind(':'))
                                                            : grant));
    }
    return;
  }
  constexpr std::size_t kLongestShown = 2000;
  std::string_view verb = edit.before ? "rewrite" : "create";
  if (!edit.after) verb = "delete";
  print(fmt::format("{} {}", verb, printable(edit.path)));
  for (const auto& [sign, data] :
       {std::pair('-', edit.before.value_or("")), std::pair('+', edit.after.value_or(""))}) {
    if (!data.empty())
      print(fmt::format("  {} {}{}", sign, printable(data.substr(0, kLongestShown)),
                        data.size() > kLongestShown ? "..." : ""));
  }
}

json::Value paths_json(const std::vector<ZnodeEdit>& edits) {
  return api::array_of(edits, std::mem_fn(&ZnodeEdit::path));
}

class DoctorCommand {
 public:
  Result<Exit> run(Arguments arguments) {
    declare();
    if (const auto ended = call_.parse(flags_, arguments)) return *ended;
    if (const Result<void> sound = check_flags(); !sound) return sound.error();
    // What is offered is shown before anything is asked.
    examine_.allow_data_loss = allow_data_loss_ || (repair_ && !yes_ && can_ask(call_));
    if (!examine_.preflight) std::ignore = call_.find_local_agent();  // For its last good configs.
    if (!examine_.preflight && !writes()) call_.allow_new_tree();     // It is then a finding.
    Result<Admin> admin = call_.open_admin();
    if (!admin) return admin.error();
    if (writes()) call_.name_cluster();
    if (flags_.given("--restore")) return restore(*admin);
    if (reannounce_) return reannounce(*admin);

    const Result<Examination> found = examine(*admin);
    if (!found) return found.error();
    if (!call_.json()) {
      for (const Examination::Case& one : found->cases) print_problem(one.problem);
      print_verdict(*found, examine_.preflight);
    }
    for (const std::string& part : found->unchecked) warn("NOT CHECKED: " + part);
    std::ranges::for_each(found->notes, note);
    if (found->roster) note_coverage(*found->roster);
    if (!call_.knows_defaults()) note_assumed_defaults();
    return repair_ ? repair(*admin, *found) : conclude(*found, api::Json());
  }

 private:
  void declare() {
    flags_.section("Examining");
    flags_.toggle("--kraft", examine_.kraft,
                  "Also list what will break after a migration to KRaft and Kafka 4");
    flags_.toggle("--preflight", examine_.preflight,
                  "Find only what would stop this broker, or drop its overrides; for ExecStartPre");
    flags_.toggle("--require-guards", examine_.require_guards,
                  "Take a Kafka broker that is not guarded in full for a problem");
    flags_.section("Repairing");
    flags_.toggle("--repair", repair_,
                  "Fix what has one right answer, after saving every znode that it touches");
    flags_.toggle("--allow-data-loss", allow_data_loss_,
                  "Repair, restore or start even what makes a topic keep less; --yes is not that");
    flags_.text("--backup", "FILE", backup_, "Where to save them (default: topicconf-repair-TIME.json)");
    flags_.text("--restore", "FILE", restored_, "Put back the znodes in such a file");
    flags_.toggle("--yes,-y", yes_, "Do not ask before a repair or a restore; required without a terminal");
    flags_.section("Reannouncing");
    flags_.toggle("--reannounce", reannounce_,
                  "Write a change entry for each sound config, so that stale Kafka brokers catch up");
    flags_.texts("--topic", "NAME", terms_,
                 "With --reannounce: only this topic, or those that match a pattern");
    flags_.number("--rate", rate_, "With --reannounce: entries a second (default 100)");
    writer_.declare_entry(flags_);
  }

  [[nodiscard]] bool writes() const { return repair_ || reannounce_ || flags_.given("--restore"); }

  [[nodiscard]] Result<void> check_flags() const {
    const bool restores = flags_.given("--restore");
    if (std::ranges::count(std::array{repair_, restores, reannounce_}, true) > 1)
      return flags_.misuse("give only one of --repair, --restore and --reannounce");
    if (examine_.kraft && (restores || reannounce_))
      return flags_.misuse("--kraft goes alone, or with --repair");
    if (examine_.preflight &&
        (repair_ || restores || reannounce_ || examine_.kraft || examine_.require_guards))
      return flags_.misuse("--preflight goes alone");
    if (flags_.given("--backup") && !repair_) return flags_.misuse("--backup goes only with --repair");
    if ((flags_.given("--topic") || flags_.given("--rate")) && !reannounce_)
      return flags_.misuse("--topic and --rate go only with --reannounce");
    if (rate_ < 1) return flags_.misuse("--rate must be 1 or more");
    return {};
  }

  Result<Examination> examine(Admin& admin) const {
    const Result<RemoteAgent> agent = call_.open_remote();
    return agent ? admin.examine(examine_, *agent) : admin.examine(examine_);
  }

  [[nodiscard]] Exit conclude(const Examination& found, api::Json json) const {
    json.update(api::doctor_json(found));
    if (call_.json()) repair_ ? call_.print_write(json) : call_.print_result(json);
    const auto counts = [this](const Examination::Case& one) {
      return !examine_.preflight || one.problem.level == Problem::Level::kCritical;
    };
    return std::ranges::any_of(found.cases, counts) ? Exit::kFindings : Exit::kDone;
  }

  Result<Exit> repair(Admin& admin, const Examination& found) const {
    WriteOptions options = writer_.options();
    if (options.reason.empty()) options.reason = "doctor --repair";
    const auto loses = [](const Examination::Case& one) { return one.repair && !one.side_effects.empty(); };
    const bool shows_loss = std::ranges::any_of(found.cases, loses);
    options.allow_data_loss = allow_data_loss_ || (examine_.allow_data_loss && shows_loss);

    if (!call_.json()) print_repairs(found);
    if (options.dry_run && !found.repairs.edits.empty()) {
      if (const Result<void> possible = admin.repair(found.repairs, options); !possible)
        return possible.error();
    }
    api::Json json = {{"dry_run", options.dry_run}, {"repairs", paths_json(found.repairs.edits)}};
    if (found.repairs.edits.empty() || options.dry_run) return conclude(found, json);

    const std::string znodes = counted(found.repairs.edits.size(), "znode");
    const std::string risk = shows_loss ? ", which MAY DELETE DATA" : "";
    if (const Result<void> agreed = get_consent(call_, "Repair " + znodes + risk + "?", yes_); !agreed)
      return agreed.error();
    const std::string backup = backup_.empty() ? default_backup_file() : backup_;
    if (const Result<void> saved = save_backup(backup, found.repairs); !saved) return saved.error();
    note("the znodes are saved; to undo: " +
         call_.here(ShellCommand("topicconf doctor").option("--restore", backup)).text());

    const Result<void> repaired = admin.repair(found.repairs, options, show_progress(options.dry_run));
    const Result<Examination> left = repaired ? examine(admin) : repaired.error();
    if (!left) return left.error();
    if (!call_.json())
      print(fmt::format("Repaired {}; {} left.", znodes, counted(left->cases.size(), "problem")));
    json.set("backup", backup);
    return conclude(*left, json);
  }

  static void print_repairs(const Examination& found) {
    if (found.cases.empty()) return;
    print(found.repairs.edits.empty()
              ? "Nothing can be repaired as things stand; each fix says what it takes."
              : "\nRepairs:");
    std::set<std::pair<std::string, bool>> shown;
    for (const Examination::Case& diagnosis : found.cases) {
      if (!diagnosis.repair ||
          !shown.emplace(diagnosis.problem.subject, diagnosis.repair->acl_after.empty()).second)
        continue;
      ZnodeEdit edit = *diagnosis.repair;
      edit.path = diagnosis.problem.subject;
      print_edit(edit);
      for (const Problem& loss : diagnosis.side_effects)
        holds_results()
            ? shout("warning", fmt::format("the repair of {} may delete data: {}", edit.path, loss.message()))
            : print(danger("  ! MAY DELETE DATA: " + printable(loss.message())));
    }
  }

  Result<void> put_back(Admin& admin, const Repairs& saved, const std::string& question) const {
    WriteOptions options = writer_.options();
    options.allow_data_loss = allow_data_loss_;
    Result<void> done = get_consent(call_, question, yes_ || options.dry_run);
    if (done) done = admin.undo_repairs(saved, options);
    if (done || done.error().code() != ErrorCode::kPolicyViolation || !can_ask(call_) ||
        !admin.undo_repairs(saved, {.dry_run = true, .allow_data_loss = true}))
      return done;
    warn(done.error().cause());
    done = get_consent(call_, "Let those records be deleted?", false);
    options.allow_data_loss = true;
    return done ? admin.undo_repairs(saved, options) : done;
  }

  Result<Exit> restore(Admin& admin) const {
    const bool dry_run = writer_.options().dry_run;
    const Result<Repairs> saved = read_backup(restored_);
    const Result<std::vector<ZnodeEdit>> edits = saved ? admin.plan_undo_repairs(*saved) : saved.error();
    if (!edits) return edits.error();
    for (const ZnodeEdit& edit : *edits) {
      if (!call_.json()) print_edit(edit);
    }
    const std::string znodes = counted(edits->size(), "znode");
    if (!edits->empty()) {
      const auto is_acl = [](const ZnodeEdit& edit) { return !edit.acl_after.empty(); };
      if (std::ranges::any_of(*edits, is_acl)) warn("this opens znodes to anybody again");
      if (!std::ranges::all_of(*edits, is_acl))
        warn("this brings back the damage that was repaired, and a Kafka broker may then fail to start");
      const Result<void> done = put_back(admin, *saved, "Restore " + znodes + "?");
      if (!done) return done.error();
    }
    if (call_.json()) {
      call_.print_write({{"dry_run", dry_run}, {"restored", paths_json(*edits)}});
    } else {
      print(edits->empty() ? "Nothing was written: the znodes are as the backup has them already."
                           : fmt::format("{} {}.", dry_run ? "Would restore" : "Restored", znodes));
    }
    return Exit::kDone;
  }

  Result<Exit> reannounce(Admin& admin) const {
    const Result<TopicSelector> selector = TopicSelector::parse(terms_);
    const Result<std::vector<TopicListing>> listed =
        selector ? admin.list_topics(*selector) : selector.error().at("--topic");
    if (!listed) return listed.error();
    std::vector<std::string> names(listed->size());
    std::ranges::transform(*listed, names.begin(), &TopicListing::name);
    if (const std::vector<std::string> idle = selector->unmatched(names); !idle.empty())
      return no_such_topic(idle.front());

    WriteOptions options = writer_.options();
    if (options.reason.empty()) options.reason = "doctor --reannounce";
    const Result<WriteReport> report =
        admin.reannounce(names, static_cast<std::size_t>(*rate_), options, show_progress(options.dry_run));
    if (!report) return report.error();
    std::vector<std::string> announced;
    std::vector<std::string> skipped;
    for (const TopicOutcome& outcome : report->topics) {
      (outcome.action == Action::kSkipped ? skipped : announced).push_back(outcome.topic);
      for (const Problem& problem : outcome.problems)
        warn(fmt::format("topic {}: {}", outcome.topic, problem.message()));
    }
    std::ranges::for_each(report->warnings, warn);
    call_.json()
        ? call_.print_write({{"dry_run", options.dry_run}, {"announced", announced}, {"skipped", skipped}})
        : print(fmt::format("{} {}.", options.dry_run ? "Would announce" : "Announced",
                            counted(announced.size(), "topic")));
    if (!terms_.empty() && announced.empty())
      return Error(ErrorCode::kRefused, "none of those topics can safely be announced",
                   "see `topicconf doctor`");
    return Exit::kDone;
  }

  Flags flags_{
      "topicconf doctor",
      "Find what will hurt, worst first, and exit 2 if there is anything. By itself it changes nothing.",
      "  topicconf doctor --server-properties /etc/kafka/server.properties\n  topicconf doctor "
      "--repair\n  topicconf doctor --kraft"};
  Invocation call_;
  Writer writer_{call_};
  ExamineOptions examine_;
  bool repair_ = false;
  bool reannounce_ = false;
  bool yes_ = false;
  bool allow_data_loss_ = false;
  std::string backup_;
  std::string restored_;
  std::vector<std::string> terms_;
  std::optional<std::int32_t> rate_ = 100;
};

}  // namespace

Result<Exit> run_doctor(Arguments arguments) { return DoctorCommand().run(arguments); }

}  // namespace topicconf::cli
