#include "daemon/metrics.h"

#include <algorithm>
#include <vector>

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace topicconf::daemon {

// The agent keeps the counts, so each scrape fills a registry of its own.
std::string to_metrics(const AgentStatus& status, const RosterSummary* roster) {
  prometheus::Registry registry;
  const auto gauges = [&](const std::string& name, const char* help) -> auto& {
    return prometheus::BuildGauge().Name("topicconf_" + name).Help(help).Register(registry);
  };
  const auto counters = [&](const std::string& name, const char* help) -> auto& {
    return prometheus::BuildCounter().Name("topicconf_" + name + "_total").Help(help).Register(registry);
  };
  const auto gauge = [&](const char* name, auto value, const char* help) {
    gauges(name, help).Add({}).Set(static_cast<double>(value));
  };
  const auto counter = [&](const char* name, std::uint64_t value, const char* help) {
    counters(name, help).Add({}).Increment(static_cast<double>(value));
  };

  const auto now = std::chrono::system_clock::now();
  gauge("connected", status.connected, "Whether the ZooKeeper session is up.");
  gauge("in_sync", status.in_sync, "Whether the cache is known to follow ZooKeeper.");
  gauge("stale_seconds", std::chrono::duration<double>(now - status.stale_since.value_or(now)).count(),
        "How long the agent has been out of sync.");
  gauge("cache_durable", status.durable, "Whether the cache is being written to disk.");
  gauge("problems", status.problems.size(), "Problems listed in /v1/status.");
  gauge("topics", status.topics, "Topics in the cache.");
  gauge("vanished_topics", status.vanished_topics,
        "Topics that went in the last day with no deletion marker, and are not back.");
  auto& failing =
      gauges("output_failing", "Whether the cache file, the export, the hook or the audit log is failing.");
  for (const char* output : {"cache", "export-dir", "on-change", "audit-log"})
    failing.Add({{"output", output}})
        .Set(static_cast<double>(std::ranges::count(status.failures, output, &OutputFailure::output)));
  gauge("lag_entries", status.lag, "Change entries seen and not yet applied.");
  gauge("backlog_entries", status.backlog, "Children of /config/changes.");

  auto& invalid = gauges("invalid_topics", "Topics whose stored config is unusable.");
  for (const TopicState state : {TopicState::kInvalid, TopicState::kUntrusted}) {
    const auto count = std::ranges::count_if(status.invalid_topics,
                                             [&](const auto& topic) { return topic.second == state; });
    invalid.Add({{"state", std::string(to_string(state))}}).Set(static_cast<double>(count));
  }
  if (roster != nullptr) {
    auto& guarded = gauges("broker_guarded", "Whether the guard protects this registered Kafka broker.");
    for (const BrokerId id : roster->coverage.guarded) guarded.Add({{"broker", std::to_string(id)}}).Set(1);
    for (const auto* ids : {&roster->coverage.partly_guarded, &roster->coverage.unguarded}) {
      for (const BrokerId id : *ids) guarded.Add({{"broker", std::to_string(id)}}).Set(0);
    }
    auto& differing = gauges("broker_differing_topics",
                             "Topics whose logs on this broker run another config than ZooKeeper's.");
    auto& held = gauges("trash_bytes", "What the trash of this broker holds.");
    auto& dropped = gauges("trash_dropped_bytes", "What that trash should still hold, and had no room for.");
    for (const RosterSummary::Guard& guard : roster->guards) {
      const prometheus::Labels broker = {{"broker", std::to_string(guard.broker)}};
      differing.Add(broker).Set(static_cast<double>(guard.differing_total));
      held.Add(broker).Set(static_cast<double>(guard.trash_bytes));
      dropped.Add(broker).Set(static_cast<double>(guard.trash_dropped_bytes));
    }
  }
  RecentCuts cuts = status.recent_cuts;
  if (roster != nullptr) cuts.add(roster->cuts);
  gauge("recent_cuts", cuts.total, "Cuts and deletions that nobody has consented to, undone or accepted.");
  gauge("critical_topics", std::ranges::count(status.damage, Problem::Level::kCritical, &Problem::level),
        "Invalid topics, up to 100, that may harm a Kafka broker with no guard.");
  gauge("reverts_pending", status.reverts.pending, "Topics with a temporary value.");
  gauge("reverts_overdue", status.reverts.overdue, "Topics whose revert is past its time.");
  gauge("reverts_damaged", status.reverts.damaged, "Revert records that cannot be used.");
  gauge("policy_unreadable", status.policy.state == PolicyStatus::State::kUnreadable,
        "Whether the stored policy cannot be read.");
  gauge("policy_topics", status.policy.topics, "Topics that break a rule of the policy.");
  auto& findings = gauges("policy_findings", "Breaches of the policy's rules on names and configs.");
  for (const PolicyStatus::Count& count : status.policy.counts)
    findings.Add({{"rule", count.rule}, {"severity", std::string(to_string(count.severity))}})
        .Set(static_cast<double>(count.findings));

  auto& resyncs = counters("resyncs", "Times that every topic was read again.");
  for (int i = 0; i <= static_cast<int>(ResyncCause::kRollback); ++i) {
    const auto cause = static_cast<ResyncCause>(i);
    resyncs.Add({{"cause", std::string(to_string(cause))}})
        .Increment(status.resyncs.contains(cause) ? static_cast<double>(status.resyncs.at(cause)) : 0);
  }

  counter("changes_applied", status.changes_applied, "Changes to topics that were published.");
  counter("entries_read", status.entries_read, "Change entries read.");
  counter("entries_unreadable", status.entries_unreadable, "Change entries in no known form.");
  counter("entries_collected", status.entries_collected, "Expired change entries that this agent deleted.");
  counter("drift_announced", status.drift_announced,
          "Change entries written for edits that nobody announced.");
  counter("damage_restored", status.damage_restored, "Last good configs that this agent wrote back.");
  counter("sweeps", status.sweeps, "Completed sweeps.");
  counter("subscriber_failures", status.subscriber_failures, "Exceptions from subscribers.");

  const auto& bounds = LatencyHistogram::kBoundsSeconds;
  const LatencyHistogram& latency = status.apply_latency;
  prometheus::BuildHistogram()
      .Name("topicconf_apply_latency_seconds")
      .Help("Time from hearing of change entries until their configs are published.")
      .Register(registry)
      .Add({}, std::vector<double>(bounds.begin(), bounds.end()))
      .ObserveMultiple({latency.counts.begin(), latency.counts.end()}, latency.sum_seconds);
  return prometheus::TextSerializer().Serialize(registry.Collect());
}

}  // namespace topicconf::daemon
