#include "cli/output/records.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include <topicconf/text.h>

#include "cli/output/outcome.h"

namespace topicconf::cli {
namespace {

std::vector<Problem> find_short_replicas(const RecordsPlan& plan, std::string_view verb) {
  std::vector<Problem> problems;
  for (const RecordsPlan::Partition& partition : plan.partitions) {
    for (const RecordsPlan::Replica& replica : partition.replicas) {
      if (replica.problem.empty()) continue;
      problems.push_back({.code = "short-replica",
                          .cause = fmt::format("partition {}: broker {} {}: {}", partition.partition,
                                               replica.broker, verb, replica.problem)});
    }
  }
  return problems;
}

bool is_loss(const Problem& problem) { return problem.level > Problem::Level::kAdvice; }

}  // namespace

void show_records_plan(const Invocation& call, const RecordsPlan& plan) {
  if (!call.json() && !plan.partitions.empty()) {
    const std::string origin = plan.target == plan.request.topic ? "" : " of " + plan.request.topic;
    print(fmt::format("{} {}: {} from the trash{}", plan.creates ? '+' : '~', plan.target,
                      plan.creates ? "its config, partitions and records," : "records", origin));
    print_config_diff({.config_after = plan.config});
    for (const RecordsPlan::Partition& one : plan.partitions) {
      std::vector<BrokerId> brokers;
      for (const RecordsPlan::Replica& replica : one.replicas) {
        if (replica.problem.empty()) brokers.push_back(replica.broker);
      }
      print(fmt::format("  + partition {}: {}, on broker {}", one.partition,
                        one.first_offset < one.end_offset
                            ? fmt::format("offsets {} to {}", one.first_offset, one.end_offset - 1)
                            : "no records",
                        fmt::join(brokers, ", ")));
    }
  }
  report_left_out(find_short_replicas(plan, "cannot be confirmed whole"));
  report_left_out(plan.left_out);
}

void show_records_outcome(const Invocation& call, const RecordsPlan& outcome, const RecordsPlan& shown) {
  std::vector<Problem> news = outcome.left_out;
  std::erase_if(news,
                [&](const Problem& problem) { return std::ranges::count(shown.left_out, problem) > 0; });
  report_left_out(news);
  if (outcome.confirmed()) {
    if (call.json() || outcome.partitions.empty()) return;
    const bool is_all = std::ranges::none_of(outcome.left_out, is_loss);
    return print(fmt::format("Restored {} records of {}, in {}; every replica has confirmed.",
                             is_all ? "the" : "those", outcome.target,
                             counted(outcome.partitions.size(), "partition")));
  }
  report_left_out(find_short_replicas(outcome, "is not confirmed whole"));
  warn(
      fmt::format("if a replica that lacks the records comes to lead, the others delete them again. Mend the "
                  "cause, and run {}. A replica whose trash lacks "
                  "them copies them from its leader if you reassign the partition away from it, and back",
                  call.here(ShellCommand("topicconf restore").option("--topic", outcome.target)).cited()));
}

Exit exit_for(const RecordsPlan& records, bool is_plan) {
  if (!is_plan && !records.confirmed()) return Exit::kNotConfirmed;
  return std::ranges::any_of(records.left_out, is_loss) || !find_short_replicas(records, "").empty()
             ? Exit::kFindings
             : Exit::kDone;
}

void report_left_out(const std::vector<Problem>& problems) {
  constexpr std::size_t kMostShown = 20;
  std::map<std::string, std::size_t> counts;
  for (const Problem& problem : problems) {
    if (++counts[problem.code] <= kMostShown)
      (problem.level == Problem::Level::kAdvice ? note : warn)(problem.message());
  }
  for (const auto& [code, count] : counts) {
    if (count > kMostShown)
      warn(fmt::format("{} more are left out as {}; --output json lists them", count - kMostShown, code));
  }
}

}  // namespace topicconf::cli
