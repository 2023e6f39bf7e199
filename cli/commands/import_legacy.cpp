#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <topicconf/manifest.h>

#include "cli/command.h"
#include "cli/consent.h"
#include "cli/output/outcome.h"
#include "cli/output/plan_report.h"
#include "cli/writer.h"

namespace topicconf::cli {
namespace {

/// Takes the topics that the cluster lacks out of `legacy`, and returns their names.
Result<std::set<std::string>> set_aside_absent(Admin& admin, LegacyConfig& legacy) {
  std::vector<std::string> names(legacy.topics.size());
  std::ranges::transform(legacy.topics, names.begin(), &DesiredTopic::name);
  std::set<std::string> absent;
  if (names.empty()) return absent;
  const Result<std::vector<StoredConfig>> stored = admin.read_configs(names);
  if (!stored) return stored.error();
  for (const StoredConfig& config : *stored) {
    if (!config.exists) absent.insert(config.topic);
  }
  std::erase_if(legacy.topics, [&](const DesiredTopic& topic) { return absent.contains(topic.name); });
  return absent;
}

bool replaces_an_override(const TopicOutcome& change) {
  return std::ranges::any_of(differences(change.config_before, change.config_after),
                             [](const Difference& step) { return step.before.has_value(); });
}

/// Returns the lines that can go.
boost::json::array report_lines(const Invocation& call, const std::string& file, const LegacyConfig& legacy,
                                const std::set<std::string>& absent, bool dry_run) {
  boost::json::array removable;
  for (const LegacyConfig::Line& line : legacy.lines) {
    const auto missing = std::ranges::find_first_of(line.topics, absent);
    if (missing != line.topics.end()) {
      warn(fmt::format("{}:{}: keep {} for now: the topic {} does not exist, so it got no override", file,
                       line.number, line.property, *missing));
      continue;
    }
    removable.push_back(api::Json{{"line", line.number}, {"property", line.property}});
    if (!call.json())
      print(fmt::format("{}:{}: {} {} go.", file, line.number, line.property,
                        dry_run ? "could then" : "can now"));
  }
  return removable;
}

Result<Exit> apply_legacy(Invocation& call, const Writer& writer, const std::string& file,
                          LegacyConfig legacy, bool yes) {
  Result<Admin> admin = call.open_admin();
  const Result<std::set<std::string>> absent = admin ? set_aside_absent(*admin, legacy) : admin.error();
  if (!absent) return absent.error();
  WriteOptions options = writer.options();
  Result<ApplyPlan> plan = admin->plan(legacy.topics, {options});
  if (!plan) return plan.error();
  plan->undeclared_topics.clear();  // The file never meant to list everything.
  plan->undeclared_keys.clear();
  call.begin_write();
  show_plan(call, *plan);
  if (const Result<void> possible = check_obstacles(*plan); !possible) return possible.error();

  // An override that is there already is probably newer than the file.
  const bool asks = !yes && std::ranges::any_of(plan->changes, replaces_an_override);
  if (const Result<void> agreed =
          agree_to_plan(call, *plan, asks ? "Replace overrides that are set already?" : "", options);
      !agreed)
    return agreed.error();
  const Result<WriteReport> report = admin->apply(*plan, options, show_progress(options.dry_run));
  if (!report) return report.error();
  report_applied(call, *plan, *report);

  api::Json json = api::plan_json(*plan, legacy.notes, undo_for(call));
  json.update({{"dry_run", options.dry_run}, {"written", report->written}});
  json.set("absent_topics", *absent);
  json.set("removable_lines", report_lines(call, file, legacy, *absent, options.dry_run));
  const Exit exit = writer.wait(*admin, *report, json);
  if (call.json()) call.print_write(json);
  return exit;
}

}  // namespace

Result<Exit> run_import_legacy(Arguments arguments) {
  Flags flags("topicconf import-legacy",
              "Turn the per-topic maps in the server.properties of Kafka 0.7 or 0.8.0 into overrides.",
              "  topicconf import-legacy old/server.properties > topics.yaml\n  topicconf import-legacy "
              "old/server.properties --apply");
  std::string file;
  bool applies = false;
  bool yes = false;
  flags.text("FILE", "FILE", file, "The old server.properties");
  flags.toggle("--apply", applies,
               "Write the overrides of the topics that exist, and name the lines that can go");
  flags.toggle("--yes,-y", yes, "With --apply: do not ask before replacing an override that is set already");
  Invocation call;
  Writer writer(call);
  writer.declare(flags);
  if (const auto ended = call.parse(flags, arguments)) return *ended;
  if (file.empty()) return flags.misuse("a file must be named");

  Result<LegacyConfig> legacy = read_legacy(file);
  if (!legacy) return legacy.error();
  std::ranges::for_each(legacy->notes, note);
  if (legacy->lines.empty()) note(file + " has none of the per-topic maps");
  if (applies) return apply_legacy(call, writer, file, std::move(*legacy), yes);
  call.json() ? print(manifest_json(legacy->topics)) : print_lines(format_manifest(legacy->topics));
  return Exit::kDone;
}

}  // namespace topicconf::cli
