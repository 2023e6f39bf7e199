#include <algorithm>

#include <fmt/core.h>

#include "api/programs/cluster_json.h"
#include "cli/command.h"

namespace topicconf::cli {

Result<Exit> run_accept(Arguments arguments) {
  Flags flags("topicconf accept",
              "Let a cut or a deletion stand that was made with another tool, so that it is reported no "
              "more. The trash keeps its records.",
              "  topicconf accept --topic orders\n  topicconf accept --all --dry-run");
  CutChoice choice;
  bool dry_run = false;
  flags.texts("--topic", "NAME", choice.topics, "That of this topic; may be repeated");
  flags.toggle("--defaults", choice.defaults, "Those that a change of the brokers' defaults has made");
  flags.toggle("--all", choice.all, "All that `topicconf status` counts");
  flags.toggle("--dry-run", dry_run, "Show them, and write nothing");
  Invocation call;
  if (const auto ended = call.parse(flags, arguments)) return *ended;
  if (choice.all == (choice.defaults || !choice.topics.empty()))
    return flags.misuse("give --topic or --defaults, or else --all");

  Result<Admin> admin = call.open_admin();
  const Result<RecentCuts> accepted = admin ? admin->accept_cuts(choice, dry_run) : admin.error();
  if (!accepted) return accepted.error();
  call.name_cluster();
  if (call.json()) {
    call.print_write(
        {{"dry_run", dry_run}, {"accepted", api::cuts_json(*accepted, call.command_flags(), {})}});
    return Exit::kDone;
  }
  const char* verb = dry_run ? "Would accept" : "Accepted";
  for (const RecentCut& cut : accepted->listed) {
    print(fmt::format("{} the {} of {}: {}.", verb, cut.is_deletion ? "deletion" : "cut",
                      cut.topic.empty() ? "the defaults" : "topic " + printable(cut.topic),
                      to_text(cut.cut)));
  }
  if (const std::size_t unlisted = accepted->total - accepted->listed.size(); unlisted > 0) {
    print(choice.all
              ? fmt::format("{} {} earlier ones too.", verb, unlisted)
              : fmt::format("{} any earlier cut of the {} that the roster does not list.", verb, unlisted));
  }
  if (accepted->total == 0) print("The roster lists no such cut.");
  return Exit::kDone;
}

}  // namespace topicconf::cli
