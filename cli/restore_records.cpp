#include "cli/restore_records.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "cli/consent.h"
#include "cli/output/records.h"

namespace topicconf::cli {
namespace {

/// It fails with kNotFound if the trash has no part in any.
Result<std::vector<RecordsPlan>> plan_each(Admin& admin, const std::vector<std::string>& terms,
                                           RecordsRequest request, const WriteOptions& options) {
  const Result<TopicSelector> selector = TopicSelector::parse(terms);
  if (!selector) return selector.error().at("--topic");
  std::set<std::string> names = selector->literals();
  if (names.size() != 1 && !(request.as.empty() && request.from.empty()))
    return Error(ErrorCode::kInvalidArgument, "--as and --from take one topic, by its name",
                 "leave out the pattern, and the others");
  const bool by_name = !names.empty();
  const Result<TrashReport> report = by_name ? TrashReport() : admin.trash(*selector);
  if (!report) return report.error();
  for (const TrashEntry& entry : report->entries) names.insert(entry.topic);
  if (!names.empty() && !report->silent.empty() && !request.force)
    return Error(ErrorCode::kRefused,
                 "which topics the trash holds is not known for " + to_lines(report->silent).front(),
                 "wait for it, name the topics, or add --force");

  std::vector<RecordsPlan> plans;
  std::vector<std::string> planned;
  Error absence(ErrorCode::kNotFound, "no guard's trash holds such a topic");
  for (const std::string& name : names) {
    request.topic = name;
    Result<RecordsPlan> plan = admin.plan_records(request, options);
    if (!plan && plan.error().code() != ErrorCode::kNotFound) return plan.error();
    if (!plan) {
      absence = plan.error();
      continue;
    }
    if (!by_name && plan->partitions.empty() && exit_for(*plan, true) == Exit::kDone) continue;
    plans.push_back(std::move(*plan));
    planned.push_back(name);
  }
  if (plans.empty()) return absence;
  if (const std::vector<std::string> others = selector->unmatched(planned);
      !others.empty() || (by_name && planned.size() < names.size()))
    return Error(
        ErrorCode::kRefused,
        fmt::format("the trash has a part in {}, but not in all that --topic names, and nothing was written",
                    planned.front()),
        "see `topicconf trash`, and restore the others by themselves");
  if (!by_name)
    note(
        "here the pattern takes only topics that the trash holds; for any that have lost znodes, give their "
        "names or --all");
  return plans;
}

Result<Exit> carry_out(const Invocation& call, Admin& admin, const Writer& writer,
                       std::vector<RecordsPlan>& plans, bool yes, api::Json& json) {
  const WriteOptions options = writer.options();
  const auto has_work = [](const RecordsPlan& plan) { return !plan.partitions.empty(); };
  Exit exit = Exit::kDone;
  if (options.dry_run || std::ranges::none_of(plans, has_work)) {
    for (const RecordsPlan& plan : plans) exit = std::max(exit, exit_for(plan, true));
    if (std::ranges::any_of(plans, has_work)) return exit;
    if (exit != Exit::kDone) return Error(ErrorCode::kRefused, "nothing was restored");
    if (!call.json()) print("There is nothing to restore: the replicas lack nothing that the trash holds.");
    return exit;
  }
  if (std::ranges::any_of(plans, &RecordsPlan::creates))
    note("Kafka will then elect a controller anew, which is what makes it read the partitions' states");
  const std::string question = fmt::format(
      "Restore {}?", counted(static_cast<std::size_t>(std::ranges::count_if(plans, has_work)), "topic"));
  if (const Result<void> agreed = get_consent(call, question, yes); !agreed) return agreed.error();
  json.set("written", std::optional<bool>());  // A failure does not tell how far it got.
  for (RecordsPlan& plan : plans) {
    Result<RecordsPlan> outcome =
        has_work(plan) ? admin.restore_records(plan, writer.wait_timeout(), options) : plan;
    if (!outcome) return outcome.error();
    show_records_outcome(call, *outcome, plan);
    plan = std::move(*outcome);
    exit = std::max(exit, exit_for(plan, false));
  }
  json.set("written", true);
  return exit;
}

}  // namespace

std::optional<Result<Exit>> restore_from_trash(const Invocation& call, Admin& admin, const Writer& writer,
                                               const std::vector<std::string>& terms,
                                               const RecordsRequest& request, bool yes) {
  Result<std::vector<RecordsPlan>> plans = plan_each(admin, terms, request, writer.options());
  if (!plans && plans.error().code() == ErrorCode::kNotFound && request.as.empty() && request.from.empty()) {
    if (!admin.roster().value_or({}).brokers.empty()) note(plans.error().cause());
    return std::nullopt;
  }
  if (!plans) return plans.error();
  call.name_cluster();
  for (const RecordsPlan& plan : *plans) show_records_plan(call, plan);
  api::Json json = {{"dry_run", writer.options().dry_run}, {"written", false}};
  Result<Exit> exit = carry_out(call, admin, writer, *plans, yes, json);
  json.set("records", api::array_of(*plans, api::records_json));
  if (call.json()) call.print_write(json);
  return exit;
}

}  // namespace topicconf::cli
