// `topicconf plan` and `topicconf apply`.
#include <algorithm>
#include <fstream>

#include <fmt/format.h>

#include <topicconf/manifest.h>

#include "cli/command.h"
#include "cli/consent.h"
#include "cli/output/outcome.h"
#include "cli/output/plan_report.h"
#include "cli/topic_files.h"
#include "cli/writer.h"

namespace topicconf::cli {
namespace {

class ApplyCommand {
 public:
  ApplyCommand(Flags flags, bool writes) : flags_(std::move(flags)), writes_(writes) {}

  Result<Exit> run(Arguments arguments) {
    declare();
    if (const auto ended = call_.parse(flags_, arguments)) return *ended;
    if (flags_.given("--out") && out_.empty()) return flags_.misuse("--out is empty");
    if (const Result<void> cleared = clear_out(); !cleared) return cleared.error();
    const Result<Manifest> manifest = read_files();
    if (!manifest) return manifest.error();

    Result<Admin> admin = call_.open_admin();
    const Result<ApplyPlan> plan = admin ? make_plan(*admin, *manifest) : admin.error();
    if (!plan) return plan.error();
    if (writes_) call_.begin_write();
    show_plan(call_, *plan);
    std::ranges::for_each(manifest->notes, note);

    api::Json json = call_.json() ? api::plan_json(*plan, manifest->notes, undo_for(call_)) : api::Json();
    const Result<void> possible = check_obstacles(*plan);
    Result<Exit> exit = plan->changes.empty() && plan->unmet.empty() ? Exit::kDone : Exit::kFindings;
    if (!possible) {
      exit = possible.error();
    } else if (writes_) {
      exit = carry_out(*admin, *plan, json);
    } else if (const Result<void> saved = conclude_plan(*plan); !saved) {
      exit = saved.error();
    }
    if (call_.json()) call_.print_write(json);
    return exit;
  }

 private:
  void declare() {
    files_.declare(flags_);
    flags_.toggle("--prune-keys", prune_keys_,
                  "Remove overrides that the files do not declare, except replication throttles");
    if (writes_)
      flags_.texts("--plan", "FILE", files_.names,
                   "A plan from `plan --out`, which is carried out only if nothing has moved");
    if (!writes_) flags_.text("--out", "FILE", out_, "Save the plan, for `apply --plan`");
    if (writes_)
      flags_.toggle("--yes,-y", yes_, "Do not ask first, unless data is lost; required without a terminal");
    writes_ ? writer_.declare(flags_) : writer_.declare_checks(flags_);
  }

  [[nodiscard]] Result<Manifest> read_files() const {
    if (files_.names.empty()) return flags_.misuse("name the files with -f");
    Result<Manifest> manifest = files_.read(call_);
    if (!manifest) return manifest;
    if (flags_.given("--plan") && !manifest->plan)
      return Error(ErrorCode::kInvalidArgument,
                   fmt::format("{} is no saved plan", fmt::join(files_.names, ", ")),
                   "make one with `topicconf plan --out FILE`, or name topic files with -f");
    if (manifest->plan && (prune_keys_ || !files_.cluster.empty()))
      return flags_.misuse("a saved plan is carried out as it is, without --prune-keys or --cluster");
    return manifest;
  }

  Result<ApplyPlan> make_plan(Admin& admin, const Manifest& manifest) const {
    if (manifest.plan) return admin.renew(*manifest.plan, writer_.options());
    return admin.plan(manifest.topics, {writer_.options(), prune_keys_, manifest.ignore});
  }

  [[nodiscard]] Result<void> conclude_plan(const ApplyPlan& plan) const {
    const bool needs_consent = !check_findings(plan.findings, true);
    const auto is_forbidden = [](const Problem& finding) {
      return finding.blocks() && finding.code != kDataLossRule;
    };
    if (writer_.options().override_policy.empty() && std::ranges::any_of(plan.findings, is_forbidden))
      warn("the policy forbids this plan, so apply will refuse it without --override-policy REASON");
    if (needs_consent)
      warn(
          "this plan keeps less, so apply will ask on a terminal, and elsewhere refuse it without "
          "--allow-data-loss");
    if (out_.empty()) return {};
    std::ofstream file(out_);
    file << format_plan(plan) << std::flush;
    if (!file) {
      return Error(
          ErrorCode::kRefused,
          fmt::format("the plan cannot be saved as {}: {}", out_, std::generic_category().message(errno)),
          "name another file with --out");
    }
    ShellCommand apply = ShellCommand("topicconf apply").option("--plan", out_);
    if (writer_.options().allow_data_loss) apply.word("--allow-data-loss");
    note("to carry out this plan: " + call_.here(apply).text());
    return {};
  }

  /// Only an earlier plan may be overwritten. It goes first, so that a failure leaves none to be applied.
  [[nodiscard]] Result<void> clear_out() const {
    std::error_code failure;
    if (out_.empty() || !std::filesystem::is_regular_file(out_, failure) ||
        std::filesystem::is_empty(out_, failure))
      return {};
    const Result<Manifest> old = read_manifests({out_});
    if (!old || !old->plan)
      return Error(ErrorCode::kAlreadyExists, out_ + " exists, and is no saved plan",
                   "name another file with --out");
    std::filesystem::remove(out_, failure);
    return {};
  }

  Result<Exit> carry_out(Admin& admin, const ApplyPlan& plan, api::Json& json) const {
    WriteOptions options = writer_.options();
    json.update({{"dry_run", options.dry_run}, {"written", false}});
    const std::string question =
        yes_ || plan.changes.empty() ? "" : fmt::format("Change {}?", counted(plan.changes.size(), "topic"));
    if (const Result<void> agreed = agree_to_plan(call_, plan, question, options); !agreed)
      return agreed.error();

    const Result<WriteReport> report = admin.apply(plan, options, show_progress(options.dry_run, json));
    if (!report) return report.error();
    json.set("written", report->written);

    if (!plan.unmet.empty())
      warn(counted(plan.unmet.size(), "topic") + " will still differ, until a reassignment");
    if (!call_.json() && report->written && !plan.changes.empty())
      print(fmt::format("Applied {}.", counted(plan.changes.size(), "change")));
    report_applied(call_, plan, *report);
    return writer_.wait(admin, *report, json);
  }

  Flags flags_;
  bool writes_;
  Invocation call_;
  Writer writer_{call_};
  TopicFiles files_;
  std::string out_;
  bool prune_keys_ = false;
  bool yes_ = false;
};

}  // namespace

Result<Exit> run_plan(Arguments arguments) {
  Flags flags("topicconf plan",
              "Show how topic files differ from the cluster. It changes no topic, and exits 2 if they do.",
              "  topicconf plan -f topics.yaml\n  topicconf plan -f topics/ --prune-keys --output json");
  return ApplyCommand(std::move(flags), false).run(arguments);
}

Result<Exit> run_apply(Arguments arguments) {
  Flags flags(
      "topicconf apply",
      "Create and alter topics to match files. It never deletes a topic, and is safe to repeat.",
      "  topicconf apply -f topics.yaml\n  topicconf apply -f topics/ --yes --reason 'release 42' --wait");
  return ApplyCommand(std::move(flags), true).run(arguments);
}

}  // namespace topicconf::cli
