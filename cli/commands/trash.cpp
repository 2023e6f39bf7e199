#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <topicconf/units.h>

#include "cli/command.h"
#include "cli/consent.h"
#include "cli/output/table.h"

namespace topicconf::cli {
namespace {

/// One line for each entry of a topic, on all brokers together.
void print_trash(const TrashReport& report) {
  std::vector<Row> rows = {{"TOPIC", "CAUSE", "SINCE", "UNTIL", "HELD", "DROPPED", "BROKERS", "ID"}};
  for (const auto& [all, brokers] : report.sums()) {
    rows.push_back({all.topic, std::string(to_string(all.cause)), format_time(all.since),
                    format_time(all.until), all.bytes > 0 ? approximate_size(all.bytes) : "nothing",
                    all.dropped_bytes > 0 ? approximate_size(all.dropped_bytes) : "-",
                    fmt::to_string(fmt::join(brokers, ",")), all.id});
  }
  report.entries.empty()
      ? print(fmt::format("The trash on broker {} holds nothing of that.", fmt::join(report.brokers, ", ")))
      : print_table(rows);
}

class TrashCommand {
 public:
  Result<Exit> run(Arguments arguments) {
    flags_.texts("--topic", "NAME", terms_,
                 "Only this topic, or those that match a pattern; may be repeated");
    flags_.toggle("--empty", empty_, "Free it now, for good, and hold no more of the cuts so far");
    flags_.toggle("--allow-data-loss", allow_data_loss_,
                  "Empty it without asking; required without a terminal");
    flags_.toggle("--dry-run", dry_run_, "Show what --empty would free, and free nothing");
    if (const auto ended = call_.parse(flags_, arguments)) return *ended;
    if ((allow_data_loss_ || dry_run_) && !empty_)
      return flags_.misuse("--allow-data-loss and --dry-run go only with --empty");
    const Result<TopicSelector> selector = TopicSelector::parse(terms_);
    if (!selector) return selector.error().at("--topic");
    Result<Admin> admin = call_.open_admin();
    const Result<TrashReport> report = admin ? admin->trash(*selector) : admin.error();
    if (!report) return report.error();
    if (!call_.json() && !report->brokers.empty()) print_trash(*report);
    for (const std::string& gap : to_lines(report->silent)) warn("what is held is not known for " + gap);
    for (const std::string& gap : to_lines(report->unprotected))
      warn("a cut or a deletion cannot be undone on " + gap);
    if (report->brokers.empty())
      return Error(ErrorCode::kUnavailable, "no guard answered, and only guards keep a trash",
                   "see `topicconf status`, and guard.md in the manual");
    if (empty_) return empty(*admin, *report, selector->literals());
    if (call_.json()) call_.print_result(api::trash_json(*report));
    return report->silent.empty() ? Exit::kDone : Exit::kNotConfirmed;
  }

 private:
  /// A topic that is `named` is emptied even if nothing of it is listed, as a guard may be about to hold
  /// some.
  Result<Exit> empty(Admin& admin, const TrashReport& report, std::set<std::string> named) const {
    call_.name_cluster();
    std::int64_t bytes = 0;
    for (const TrashEntry& entry : report.entries) {
      named.insert(entry.topic);
      bytes += entry.bytes;
    }
    const std::string topics = counted(named.size(), "topic");
    const std::string held = fmt::format("{} of {}", approximate_size(bytes), topics);
    if (!dry_run_ && !allow_data_loss_ && !report.entries.empty()) {
      if (!can_ask(call_))
        return Error(ErrorCode::kPolicyViolation,
                     fmt::format("nothing was freed, as erasing {} for good needs consent", held),
                     "if that is meant, add --allow-data-loss");
      if (const Result<void> agreed = get_consent(call_, fmt::format("Erase {} for good?", held), false);
          !agreed)
        return agreed.error();
    }
    const bool acts = !dry_run_ && (allow_data_loss_ || !report.entries.empty()) && !named.empty();
    const Result<TrashReport> left = acts ? admin.empty_trash({named.begin(), named.end()}) : report;
    if (!left && left.error().code() != ErrorCode::kOutcomeUnknown) return left.error();
    const bool confirmed = left && left->silent.empty() && (!acts || left->entries.empty());
    api::Json json = api::trash_json(report);
    json.update({{"dry_run", dry_run_}, {"written", acts}, {"confirmed", confirmed}});
    if (call_.json()) call_.print_write(json);
    if (!acts) return confirmed ? Exit::kDone : Exit::kNotConfirmed;
    if (!left) {
      warn(left.error().message());
      return Exit::kNotConfirmed;
    }
    if (!confirmed) {
      for (const std::string& gap : to_lines(left->silent)) warn("it was not emptied on " + gap);
      if (!left->entries.empty()) warn("some is still held; see the brokers' logs, and run this again");
      return Exit::kNotConfirmed;
    }
    accept_with_it(admin, {.topics = {named.begin(), named.end()}});
    if (!call_.json()) print(fmt::format("Emptied the trash of {}.", bytes > 0 ? held : topics));
    note(
        "Kafka keeps its own names for what it has just deleted, for a minute by default, and the space is "
        "free once those go");
    return Exit::kDone;
  }

  Flags flags_{"topicconf trash",
               "Show the records that Kafka has deleted early and the guards still hold, or free them.",
               "  topicconf trash\n  topicconf trash --topic orders --empty"};
  Invocation call_;
  std::vector<std::string> terms_;
  bool empty_ = false;
  bool allow_data_loss_ = false;
  bool dry_run_ = false;
};

}  // namespace

Result<Exit> run_trash(Arguments arguments) { return TrashCommand().run(arguments); }

}  // namespace topicconf::cli
