#include <algorithm>

#include <fmt/format.h>

#include <topicconf/manifest.h>

#include "cli/command.h"
#include "cli/writer.h"

namespace topicconf::cli {
namespace {

Result<Exit> show_policy(Invocation& call, std::optional<Policy> policy) {
  if (!policy) {
    Result<Admin> admin = call.open_admin();
    const Result<std::optional<Policy>> stored = admin ? admin->policy() : admin.error();
    if (!stored) return stored.error();
    policy = *stored;
  }
  if (!policy) note("the cluster has no policy, so this built-in one counts");
  print_lines(call.json() ? policy.value_or(Policy()).to_json() + "\n"
                          : format_policy(policy.value_or(Policy())));
  return Exit::kDone;
}

Result<Exit> store_policy(Invocation& call, const std::optional<Policy>& policy,
                          const WriteOptions& options) {
  const bool dry_run = options.dry_run;
  Result<Admin> admin = call.open_admin();
  const Result<PolicyChange> change =
      admin ? admin->set_policy(policy, dry_run, options.author, options.reason) : admin.error();
  if (!change) return change.error();

  const bool replaced = change->changed && !dry_run && !call.json();
  call.name_cluster(replaced && change->previous ? "the previous policy was: " + *change->previous : "");
  if (call.json()) {
    api::Json json = {{"dry_run", dry_run}, {"changed", change->changed}, {"warnings", change->warnings}};
    if (change->previous) json.set("previous", *change->previous);
    call.print_write(json);
  } else if (!change->changed) {
    print(policy ? "The cluster has this policy already." : "The cluster has no policy.");
  } else if (dry_run) {
    print(policy ? "Would store the policy." : "Would remove the policy.");
  } else {
    print(policy ? "Stored the policy. `topicconf lint` shows what breaks it."
                 : "Removed the policy; the built-in one counts.");
  }
  std::ranges::for_each(change->warnings, warn);
  if (policy && !policy->enforces())
    note("no rule has 'severity: error', so this policy blocks no more than the built-in one");
  return Exit::kDone;
}

}  // namespace

Result<Exit> run_policy(Arguments arguments) {
  Flags flags(
      "topicconf policy", "Store, show or remove the cluster's policy, which every write is checked against.",
      "  topicconf policy show > policy.yaml\n  topicconf policy set policy.yaml\n  topicconf policy unset");
  std::string action;
  std::string file;

  flags.text("ACTION", "set|show|unset", action, "set, show or unset");
  flags.text("FILE", "FILE", file, "The policy to set, in YAML; or one to show in full, with no cluster");
  flags.text("--file,-f,--policy", "FILE", file, "");
  Invocation call;
  Writer writer(call);
  writer.declare_signature(flags);
  if (const auto ended = call.parse(flags, arguments)) return *ended;
  if (action != "set" && action != "show" && action != "unset")
    return flags.misuse("give one of set, show and unset");
  if (action == "set" && file.empty()) return flags.misuse("set needs a file");
  if (action == "unset" && !file.empty()) return flags.misuse("unset takes no file");

  std::optional<Policy> policy;
  if (!file.empty()) {
    const Result<Policy> read = read_policy(file, call.custom_keys());
    if (!read) return read.error();
    policy = *read;
  }
  return action == "show" ? show_policy(call, policy) : store_policy(call, policy, writer.options());
}

}  // namespace topicconf::cli
