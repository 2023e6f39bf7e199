#include <algorithm>

#include <fmt/format.h>

#include <topicconf/server_properties.h>
#include <topicconf/text.h>

#include "cli/command.h"
#include "cli/output/outcome.h"
#include "cli/topic_files.h"

namespace topicconf::cli {
namespace {

Result<LintReport> lint_files(const Invocation& call, const TopicFiles& files, WriteOptions options) {
  Result<Manifest> manifest = files.read(call);
  if (!manifest) return manifest.error();
  if (manifest->plan)
    return Error(ErrorCode::kInvalidArgument, "a saved plan is judged only against its cluster",
                 "give it to `topicconf apply --dry-run`");
  std::ranges::for_each(manifest->notes, note);
  const Result<TopicSelector> ignored = TopicSelector::parse(manifest->ignore);
  if (!ignored) return ignored.error();
  if (!manifest->ignore.empty())
    std::erase_if(manifest->topics, [&](const DesiredTopic& topic) { return ignored->matches(topic.name); });
  const AdminOptions brokers = call.stated_options();
  std::ranges::for_each(
      ServerProperties::read(brokers.server_properties, brokers.custom_keys).value_or({}).warnings, warn);
  options.policy = call.local_policy();
  return lint_declared(manifest->topics, options, brokers);
}

Result<LintReport> lint_cluster(Invocation& call) {
  Result<Admin> admin = call.open_admin();
  return admin ? admin->lint(call.local_policy()) : admin.error();
}

}  // namespace

Result<Exit> run_lint(Arguments arguments) {
  Flags flags("topicconf lint",
              "Judge every topic by the policy; or with -f, topic files, with no cluster. It exits 2 if it "
              "finds anything.",
              "  topicconf lint --server-properties /etc/kafka/server.properties\n  topicconf lint --policy "
              "policy.yaml -f topics/ --severity error");
  TopicFiles files;
  files.declare(flags);
  WriteOptions options;
  flags.toggle("--allow-unknown", options.allow_unknown,
               "With -f: pass keys that are not known, as `apply` then would");
  flags.toggle("--force", options.force, "With -f: the same for what may harm a broker");
  std::string least = "advice";
  flags.choice("--severity", {"advice", "warning", "error"}, least, "Leave out findings below this");
  Invocation call;
  call.declare_policy(flags);
  if (const auto ended = call.parse(flags, arguments)) return *ended;

  const bool of_files = !files.names.empty();
  if (!of_files && (flags.given("--cluster") || options.allow_unknown || options.force))
    return flags.misuse("--cluster, --allow-unknown and --force go only with -f");

  Result<LintReport> report = of_files ? lint_files(call, files, options) : lint_cluster(call);
  if (!report) return report.error();
  std::vector<Problem>& findings = report->findings;
  if (least != "advice") {
    std::erase_if(findings, [&](const Problem& finding) {
      return severity_of(finding) < (least == "error" ? Severity::kError : Severity::kWarning);
    });
  }

  if (call.json()) {
    call.print_result(api::lint_json(*report));
  } else {
    std::ranges::for_each(findings, print_finding);
    for (const std::string& problem : report->problems) print("problem: " + printable(problem));
    print(fmt::format("{} in {}{}.", counted(findings.size(), "finding"), counted(report->topics, "topic"),
                      report->problems.empty()
                          ? ""
                          : ", and " + counted(report->problems.size(), "problem") +
                                (of_files ? " that a write would refuse" : " for `topicconf doctor`")));
  }
  for (const std::string& gap : to_lines(report->unmeasured)) note("sizes were not measured: " + gap);
  if (of_files)
    note(fmt::format(
        "no cluster was asked{}; only `topicconf plan` shows what the files would change or delete",
        call.local_policy() ? "" : ", so the built-in policy stood in for its own"));
  if (of_files ? call.stated_options().server_properties.empty() : !call.knows_defaults())
    note_assumed_defaults();
  return findings.empty() && report->problems.empty() ? Exit::kDone : Exit::kFindings;
}

}  // namespace topicconf::cli
