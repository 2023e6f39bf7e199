#include "api/json.h"

#include "znode/codec/agent_record.h"
#include "znode/codec/cuts.h"
#include "znode/codec/memory.h"
#include "znode/codec/question.h"

namespace topicconf::api {
namespace {

using json::Named;
using znode::AsTime;

constexpr Named<TopicState> kStateNames{TopicState::kUntrusted};
constexpr Named<ChangeKind> kKindNames{ChangeKind::kInvalid, ChangeKind::kChanged};

/// `2.4 to 2.6`, or one release.
struct AsRange {
  static json::Value write(const ReleaseRange& range) { return json::write(range.to_string()); }
  static void read(const json::Value& json, ReleaseRange& range) {
    const std::string_view text = json.as_string().subview();
    range = {KafkaRelease::parse(text.substr(0, text.find(' '))).value_or({}),
             KafkaRelease::parse(text.substr(text.rfind(' ') + 1)).value_or({})};
  }
};

void difference_fields(Fields& f, Difference& step) {
  f("key", step.key);
  f("old", step.before);
  f("new", step.after);
}

/// A change that a watch told of is a `refresh` that is `watched`.
void origin_fields(Fields& f, Origin& origin) {
  bool watched = origin.cause == Cause::kWatch;
  Cause cause = watched ? Cause::kRefresh : origin.cause;
  Named<Cause>{Cause::kDefaults, Cause::kResync}.keep(f, "cause", cause, origin.unknown_cause);
  f.sparse("watched", watched);
  if (f.reading()) origin.cause = watched ? Cause::kWatch : cause;
  f.sparse("author", origin.author);
  f.sparse("reason", origin.reason);
  f.sparse("requester", origin.requester, znode::requester_fields);
}

void agent_fields(Fields& f, RosterAgent& agent) {
  f("id", agent.id);
  f.shown("state", to_string(agent.state));
  f("lag", agent.lag);
  f("broker_id", agent.record.broker_id);
  f("host", agent.record.host);
  f("durable", agent.record.durable);
  f("reported", agent.reported, AsTime());
  f("rejected", agent.record.rejected);
  f("rejected_total", agent.record.rejected_total);
  f("guard", agent.guard, [](Fields& inner, GuardRecord& guard) {
    inner.shown("mode", guard.enforces ? "enforce" : "observe");
    inner.shown("protects", guard.protects());
    znode::guard_findings_fields(inner, guard);
  });
  f("failures", agent.outputs.failures, znode::failure_fields);
}

void policy_fields(Fields& f, PolicyStatus& policy) {
  f("state", policy.state,
    Named<PolicyStatus::State>{PolicyStatus::State::kUnreadable, PolicyStatus::State::kUnknown});
  f("topics", policy.topics);
  f("counts", policy.counts, [](Fields& each, PolicyStatus::Count& count) {
    each("rule", count.rule);
    each("severity", count.severity, Named<Severity>{Severity::kError, Severity::kWarning});
    each("findings", count.findings);
  });
  f("findings", policy.findings, finding_fields);
}

void resync_fields(Fields& f, std::map<ResyncCause, std::uint64_t>& resyncs) {
  std::map<std::string, std::uint64_t> by_name;
  for (const auto& [cause, count] : resyncs) by_name.emplace(to_string(cause), count);
  f("resyncs", by_name);
  for (const auto& [name, count] : by_name) {
    if (const auto cause = Named<ResyncCause>{ResyncCause::kRollback}.find(name); cause && f.reading())
      resyncs[*cause] = count;
  }
}

}  // namespace

void fields(Fields& f, Problem& problem) {
  f("code", problem.code);
  f("level", problem.level, Named<Problem::Level>{Problem::Level::kCritical});
  f("subject", problem.subject, json::NullIfEmpty());
  f("cause", problem.cause);
  f("remedy", problem.remedy);
  f("deletes_data", problem.deletes_data);
  f.sparse("consequence", problem.consequence);
  f.sparse("no_worse", problem.no_worse);
}

void finding_fields(Fields& f, Problem& finding) {
  f.shown("topic", finding.subject, json::NullIfEmpty());
  f.shown("rule", finding.code);
  f.shown("severity", to_string(severity_of(finding)));
  fields(f, finding);
}

void fields(Fields& f, TopicReport& topic) {
  f("topic", topic.topic);
  f("state", topic.state, kStateNames);
  f("stale", topic.stale);
  f("version", topic.version);
  f("problems", topic.problems);
  f("overrides", topic.overrides);
  if (f.has("defaults_known", !topic.defaults_known)) f("defaults_known", topic.defaults_known);
  if (f.has("restorable", topic.state == TopicState::kInvalid)) f("restorable", topic.restorable);
  f.sparse("defaults_assumed", topic.defaults_assumed);
  f.sparse("damage", topic.damage, kFields);
  f.sparse("effective", topic.effective, [](Fields& each, TopicReport::Effective& effective) {
    each("value", effective.value);
    each("source", effective.source, Named<Source>{Source::kDefault});
  });
}

void fields(Fields& f, ReportPage& page) {
  f("topics", page.topics, kFields);
  f("next", page.next);
}

void fields(Fields& f, ChangeReport& change) {
  kKindNames.keep(f, "event", change.kind, change.unknown_kind);
  fields(f, change.after);
  f("changes", change.differences, difference_fields);
  origin_fields(f, change.origin);
}

void fields(Fields& f, HistoryEntry& entry) {
  f("id", entry.id);
  f("time", entry.time, AsTime());
  f("topic", entry.topic);
  std::string unknown_kind;
  kKindNames.keep(f, "event", entry.kind, unknown_kind);
  f("version", entry.version);
  f("skipped", entry.skipped);
  f("before", entry.before);
  f("after", entry.after);
  f("restorable", entry.restorable);
  if (!unknown_kind.empty()) entry.restorable = false;
  f.shown("changes", differences(entry.before, entry.after), difference_fields);
  origin_fields(f, entry.origin);
  f.sparse("problem", entry.problem);
  f("uid", entry.uid);
  f("subject", entry.subject, Named<HistorySubject>{HistorySubject::kAssignment, HistorySubject::kGap});
  if (f.has("deletion", entry.kind == ChangeKind::kDeleted))
    f("deletion", entry.deletion, znode::kDeletionNames);
  f.sparse("broker_id", entry.broker);
  f.sparse("shadowed", entry.shadowed);
  f.sparse("agents", entry.agents);
  f.added("keeps_less", entry.keeps_less);
  f.sparse("cut", entry.cut, znode::cut_fields);
  f.sparse("consented", entry.consented);
}

void fields(Fields& f, Unmeasured& gap) {
  f("broker_id", gap.broker);
  f("agent", gap.agent, json::NullIfEmpty());
  f("reason", gap.reason);
}

void fields(Fields& f, ClusterUsage& usage) {
  f("brokers", usage.brokers, [](Fields& each, BrokerUsage& broker) {
    znode::usage_fields(each, broker);
    each("trash", broker.trash, [](Fields& inner, TrashTerms& terms) {
      inner("keep_ms", terms.keep);
      inner("obstacles", terms.obstacles);
    });
  });
  f("unmeasured", usage.unmeasured, kFields);
  f("groups", usage.groups, znode::group_fields);
  f("unknown_groups", usage.unknown_groups, kFields);
}

void fields(Fields& f, ClusterHistory& history) {
  const auto reason_fields = [](Fields& each, ClusterHistory::Silent& one) {
    each("agent", one.agent);
    each("reason", one.reason);
  };
  f("history", history.entries, kFields);
  f("agents", history.agents);
  f("silent", history.silent, reason_fields);
  f("partial", history.partial, reason_fields);
}

void fields(Fields& f, AgentMemory& remains) { znode::memory_fields(f, remains); }

void fields(Fields& f, RecoveryPlan::Counter& counter) {
  f("path", counter.path);
  f("value", counter.value);
}

void fields(Fields& f, Roster& roster) {
  std::vector<BrokerId> kafka_brokers;
  for (const BrokerInfo& broker : roster.brokers) {
    if (broker.is_kafka) kafka_brokers.push_back(broker.id);
  }
  f("backlog", roster.backlog);
  f("next", roster.end.next);
  f("agents", roster.agents, agent_fields);
  f("brokers_without_agent", roster.brokers_without_agent);
  f.shown("kafka_brokers", kafka_brokers);
  f("guarded_brokers", roster.coverage.guarded);
  f("partly_guarded_brokers", roster.coverage.partly_guarded);
  f("unguarded_brokers", roster.coverage.unguarded);
  f("silent_brokers", roster.silent_brokers);
}

void fields(Fields& f, Revert& revert) {
  f("topic", revert.topic);
  f.shown("due", revert.keys.empty() ? std::nullopt : std::optional(revert.due()), AsTime());
  f("overdue", revert.overdue);
  f("keys", revert.keys, [](Fields& each, Revert::Key& key) {
    each("key", key.name);
    each("temporary", key.temporary);
    each("original", key.original);
    each("due", key.due, AsTime());
    each("superseded", key.superseded);
  });
  f("author", revert.author);
  f("reason", revert.reason);
  f("damage", revert.damage, json::NullIfEmpty());
}

void fields(Fields& f, AgentStatus& status) {
  f("id", status.id);
  f("broker_id", status.broker_id);
  f("ensemble", status.ensemble);
  znode::identity_fields(f, status.cluster);
  f("connected", status.connected);
  f("loaded", status.loaded);
  f("in_sync", status.in_sync);
  f("stale_since", status.stale_since, AsTime());
  f("durable", status.durable);
  f("defaults_assumed", status.defaults_assumed);
  f("kafka_version", status.kafka_version, AsRange());
  f("migration", status.migration, Named<Migration>{Migration::kMayBeFrozen});
  f("topics", status.topics);
  f("invalid_topics", status.invalid_topics, kStateNames);
  f("damage", status.damage, kFields);
  f("problems", status.problems);
  f("position", status.position, znode::position_fields);
  f("backlog", status.backlog);
  f("lag", status.lag);
  resync_fields(f, status.resyncs);
  f("changes_applied", status.changes_applied);
  f("entries_read", status.entries_read);
  f("entries_unreadable", status.entries_unreadable);
  f("entries_collected", status.entries_collected);
  f("drift_announced", status.drift_announced);
  f("damage_restored", status.damage_restored);
  f("sweeps", status.sweeps);
  f("subscriber_failures", status.subscriber_failures);
  f("failures", status.failures, znode::failure_fields);
  f("deleted_topics", status.deleted_topics);
  f("vanished_topics", status.vanished_topics);
  f("history_dropped", status.history_dropped);
  f.added("recent_cuts", status.recent_cuts, znode::recent_cuts_fields);
  f.added("marked_for_deletion", status.marked_topics);
  f("policy", status.policy, policy_fields);
  f("reverts", status.reverts, [](Fields& inner, RevertStatus& reverts) {
    inner("pending", reverts.pending);
    inner("overdue", reverts.overdue);
    inner("damaged", reverts.damaged);
    inner("next", reverts.next, kFields);
  });
}

std::optional<std::vector<HistoryEntry>> parse_history(std::string_view text) {
  const Result<json::Value> page = json::parse(text);
  return page ? json::read_as<std::vector<HistoryEntry>>(json::member(*page, "history"), kFields)
              : std::nullopt;
}

std::optional<BrokerUsage> parse_usage(std::string_view text) {
  Result<BrokerUsage> usage = znode::decode_usage(text);
  return usage ? std::optional(std::move(*usage)) : std::nullopt;
}

}  // namespace topicconf::api
