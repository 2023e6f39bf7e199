#include <fmt/format.h>

#include <topicconf/text.h>
#include <topicconf/units.h>

#include "cli/command.h"
#include "cli/output/table.h"

namespace topicconf::cli {
namespace {

std::string id_or_any(std::optional<BrokerId> id) { return id ? std::to_string(*id) : "any"; }

void print_releases(const ClusterInfo& cluster) {
  if (!cluster.releases)
    return print("Version: there is no sign of Kafka, so configs are judged by the rules of 3.9.");
  const ReleaseRange& oldest = cluster.releases->oldest.range;
  print(oldest.exact()
            ? fmt::format("Version: configs are judged for Kafka {}.", oldest.to_string())
            : fmt::format("Version: not known exactly; the oldest broker runs something from {}. State it "
                          "with `topicconf cluster set --kafka-version X.Y.Z`.",
                          oldest.to_string()));
  std::vector<Row> rows = {{"BROKER", "REGISTERED", "KAFKA", "KNOWN FROM"}};
  for (const KnownBroker& broker : cluster.brokers)
    rows.push_back({id_or_any(broker.id), broker.registered ? "yes" : "no", broker.release.range.to_string(),
                    broker.release.source});
  print_table(rows);
}

void print_values(const std::string& heading, const Settings& values) {
  print(printable(heading + (values.empty() ? ": none is set" : ":")));
  for (const auto& [key, value] : values) print("  " + printable(glossed(key, value)));
}

void print_defaults(const ClusterInfo& cluster) {
  for (const BrokerDefaults& broker : cluster.defaults) {
    print_values(
        fmt::format("Defaults of {}, from {}",
                    broker.broker ? "broker " + id_or_any(broker.broker) : "a broker", broker.source),
        broker.values);
    if (!broker.traits) continue;
    const auto shown = [](const auto& value) { return value ? fmt::to_string(*value) : "unknown"; };
    print(fmt::format(
        "  and num.partitions={}, default.replication.factor={}, remote.log.storage.system.enable={}",
        shown(broker.traits->partitions), shown(broker.traits->replication_factor),
        shown(broker.traits->tiered_storage)));
  }
  if (cluster.defaults.empty()) {
    print(
        "Defaults of the brokers: unknown. The guard publishes them, and so does topicconfd with "
        "--server-properties.");
  } else if (!cluster.unknown_defaults.empty()) {
    print(fmt::format("Defaults of broker {}: unknown", fmt::join(cluster.unknown_defaults, ", ")));
  }
  const std::string shared = "Defaults of the cluster, in /config/brokers/<default>";
  cluster.cluster_defaults ? print_values(shared, *cluster.cluster_defaults)
                           : print(shared + ": unknown, as that cannot be read with these credentials");
}

Result<Exit> show_cluster(const Invocation& call) {
  const ClusterInfo& cluster = call.cluster();
  if (call.json()) {
    print_json(api::cluster_json(cluster));
    return Exit::kDone;
  }
  print(printable("This is " + cluster.name() + "."));
  print(fmt::format("Migration to KRaft: {}\n", to_string(cluster.migration)));
  print_releases(cluster);
  print("");
  print_defaults(cluster);
  for (const Problem& problem : cluster.problems)
    print(printable(fmt::format("{}: {}: {}", to_string(problem.level), problem.subject, problem.message())));
  return Exit::kDone;
}

Result<Exit> state_version(const Invocation& call, Admin& admin, std::optional<KafkaRelease> release,
                           bool dry_run) {
  call.name_cluster();
  const Result<bool> changed = admin.set_kafka_version(release, dry_run);
  if (!changed) return changed.error();
  const std::string what =
      release ? "that brokers with no guard run Kafka " + release->to_string() : "no version";
  if (call.json()) {
    call.print_write(api::stated_version_json(release, *changed, dry_run));
  } else if (!*changed) {
    print("The cluster already states " + what + ".");
  } else {
    print(fmt::format("The cluster {} {}.", dry_run ? "would state" : "now states", what));
  }
  if (release && *changed && !dry_run)
    note("`topicconf doctor` shows any config that this version cannot load");
  return Exit::kDone;
}

}  // namespace

Result<Exit> run_cluster(Arguments arguments) {
  Flags flags(
      "topicconf cluster",
      "Show what is known of the brokers' version and defaults, and from where; or state the version.",
      "  topicconf cluster show\n  topicconf cluster set --kafka-version 2.8.2\n  topicconf cluster unset");
  std::string action;
  bool dry_run = false;
  flags.text("ACTION", "show|set|unset", action, "show, set or unset");
  flags.toggle("--dry-run", dry_run, "Check, and write nothing");
  Invocation call;
  if (const auto ended = call.parse(flags, arguments)) return *ended;
  if (action != "show" && action != "set" && action != "unset")
    return flags.misuse("give one of show, set and unset");
  if (action != "show" && flags.given("--kafka-version") != (action == "set"))
    return flags.misuse(action == "set" ? "set needs --kafka-version" : "unset takes no version");
  Result<Admin> admin = call.open_admin();
  if (!admin) return admin.error();
  if (action == "show") return show_cluster(call);
  return state_version(call, *admin, action == "set" ? call.kafka_version() : std::nullopt, dry_run);
}

}  // namespace topicconf::cli
