#include "plan/recovery.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <topicconf/keys.h>
#include <topicconf/units.h>

#include "model/image.h"
#include "plan/config.h"
#include "plan/counters.h"
#include "plan/lost_topics.h"
#include "plan/plan.h"
#include "plan/recovery_bars.h"
#include "plan/recovery_steps.h"
#include "plan/replicas.h"
#include "znode/paths.h"

namespace topicconf::plan {
namespace {

using Level = Problem::Level;
using Action = TopicOutcome::Action;
using Doubts = Result<std::vector<Error>>;

constexpr KafkaRelease kFirstToCompareVersions{{3, 3, 0}};
constexpr std::size_t kMostDoubtsShown = 5;

std::string show_overrides(const Settings& overrides) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : overrides) parts.push_back(glossed(key, value));
  return parts.empty() ? "no overrides" : fmt::to_string(fmt::join(parts, ", "));
}

Settings keeps_all(Settings overrides) {
  for (const std::string_view key : {keys::kRetentionTime.name, keys::kRetentionBytes.name})
    overrides[std::string(key)] = "-1";
  return overrides;
}

class RecoveryPlanner {
 public:
  RecoveryPlanner(const ClusterView& view, const ClusterReplicas& replicas, std::vector<Bar> bars, bool named,
                  bool force)
      : view_(view),
        replicas_(replicas),
        bars_(std::move(bars)),
        named_(named),
        force_(force),
        answers_{.before = replicas.before, .now = replicas.brokers} {
    if (const std::optional<ClusterReleases>& releases = view.info.releases)
      answers_.compare_versions = releases->newest.range.last >= kFirstToCompareVersions;
    for (const BrokerInfo& broker : view.brokers) answers_.registered.insert(broker.id);
    for (const auto& [id, held] : replicas.brokers) {
      if (!replicas.silent.contains(id)) plan_.searched_brokers.push_back(id);
    }
  }

  void add(const Candidate& candidate) {
    const DeletedTopic& known = candidate.known;
    const znode::Topic& stored = view_.topics.at(known.topic);
    if (const std::string id = find_other_id(known.topic, stored); !id.empty())
      return report_cut_off(known.topic, id);
    if (is_stand_in(candidate, stored)) return report_stand_in(known.topic);
    const bool is_whole = !stored.assignment.missing() && !stored.config.znode.missing();
    if (is_whole && candidate.lost_states.empty() && !candidate.in_lost_tree) return leave_alone(known);
    if (stored.marked)
      return leave_out(known.topic, "being-deleted", named_ ? Level::kSerious : Level::kAdvice,
                       pending_deletion(view_, known.topic));
    RecoveryPlan::Topic topic{
        {.topic = known.topic}, {}, {}, stored.config.znode.stat.mzxid, stored.assignment.stat.czxid};
    const bool needs_logs = stored.assignment.missing() || !candidate.lost_states.empty();
    const Doubts found =
        needs_logs ? reassemble(answers_, candidate.layouts, topic) : Doubts(std::vector<Error>());
    if (!named_ && stored.assignment.missing() && !is_wanted(candidate, !found || !topic.partitions.empty()))
      return;
    if (const Result<void> chosen = choose_config(known, stored, topic.change); !chosen)
      return leave_out(known.topic, "no-config", Level::kSerious, chosen.error());
    if (known.earlier && !topic.partitions.empty()) prefer_safer(*known.earlier, topic.change);
    // An earlier run may have gone by an agent that knew less.
    if (candidate.in_lost_tree && known.overrides && known.deletion != Deletion::kRequested)
      prefer_safer(*known.overrides, topic.change);
    if (stored.assignment.missing()) choose_assignment(known, found, topic);
    if (!candidate.lost_states.empty()) choose_states(candidate, found, topic);
    if (topic.change.action == Action::kUnchanged) return;
    end_temporary(resume_revert(candidate, topic.change), topic.change);
    add_warnings(candidate, topic);
    plan_.topics.push_back(std::move(topic));
  }

  RecoveryPlan finish() && {
    // The controller is elected with the last batch, so those that need it come last.
    std::ranges::stable_partition(plan_.topics,
                                  [](const RecoveryPlan::Topic& topic) { return topic.partitions.empty(); });
    for (const Bar& bar : bars_) {
      if (!holds(bar) || (barred_.empty() && bar.if_forced)) continue;
      plan_.left_out.insert(plan_.left_out.end(), bar.problems.begin(), bar.problems.end());
      if (barred_.empty()) {
        plan_.left_out.back().remedy = bar.remedy;
        continue;
      }
      plan_.left_out.push_back(
          {"no-assignment", Level::kSerious, barred_.size() == 1 ? barred_.front() : "",
           fmt::format("the partitions of {}{} stay missing, as {}", barred_.front(),
                       barred_.size() == 1 ? "" : fmt::format(" and {} more", barred_.size() - 1),
                       bar.reason),
           bar.remedy});
    }
    return std::move(plan_);
  }

 private:
  void leave_out(const std::string& topic, const char* code, Level level, const Error& why) {
    plan_.left_out.push_back(
        {code, level, topic, fmt::format("topic {}: {}", topic, why.cause()), why.remedy()});
  }

  /// The id in any of its logs that is not the topic's own; empty if there is none.
  [[nodiscard]] std::string find_other_id(const std::string& topic, const znode::Topic& stored) const {
    if (!stored.node || stored.node->topic_id.empty()) return {};
    for (const auto& [broker, held] : replicas_.brokers) {
      const auto logs = held.topics.find(topic);
      if (logs == held.topics.end()) continue;
      for (const model::HeldReplica& log : logs->second) {
        if (!log.topic_id.empty() && log.topic_id != stored.node->topic_id) return log.topic_id;
      }
    }
    return {};
  }

  void report_cut_off(const std::string& topic, const std::string& id) {
    leave_out(topic, "wrong-topic-id", Level::kCritical,
              {ErrorCode::kRefused,
               fmt::format("it was made anew with another id than that of its logs, {}, so the brokers "
                           "refuse to serve them",
                           id),
               remove_and_restore(topic)});
  }

  [[nodiscard]] bool holds_records(BrokerId broker, const std::string& topic, std::size_t partition) const {
    const auto held = replicas_.brokers.find(broker);
    return held != replicas_.brokers.end() && held->second.topics.contains(topic) &&
           std::ranges::any_of(held->second.topics.at(topic), [&](const model::HeldReplica& log) {
             return std::cmp_equal(log.partition, partition) && log.end_offset > 0;
           });
  }

  /// Whether a client has had it made in the new tree, with less than the lost one had, or elsewhere.
  [[nodiscard]] bool is_stand_in(const Candidate& candidate, const znode::Topic& stored) const {
    if (!candidate.in_lost_tree || !stored.node || candidate.layouts.empty() ||
        candidate.known.deletion == Deletion::kRequested)
      return false;
    const std::vector<TopicLayout::Partition>& lost = candidate.layouts.back().partitions;
    const Assignment& now = stored.node->assignment;
    if (now.size() < lost.size()) return true;
    for (std::size_t i = 0; i < lost.size(); ++i) {
      const auto is_left_out = [&](BrokerId id) {
        return std::ranges::count(now[i], id) == 0 && holds_records(id, candidate.known.topic, i);
      };
      if (std::ranges::any_of(lost[i].replicas, is_left_out)) return true;
    }
    // In a reassignment, a partition had more replicas than it was meant to.
    const auto count = [](const TopicLayout::Partition& partition) { return partition.replicas.size(); };
    return !lost.empty() &&
           std::cmp_less(judge::fewest_replicas(now).value_or(0), count(std::ranges::min(lost, {}, count)));
  }

  void report_stand_in(const std::string& topic) {
    leave_out(topic, "made-anew", Level::kSerious,
              {ErrorCode::kAlreadyExists,
               "it was made anew after the loss, without some of its partitions or replicas",
               remove_and_restore(topic)});
  }

  [[nodiscard]] std::string remove_and_restore(const std::string& topic) const {
    return fmt::format(
        "stop its clients, delete {} and all below it with a ZooKeeper client, and restore again; do "
        "not delete the topic through Kafka, which may delete its old logs",
        view_.site.full_path(znode::assignment_path(topic)));
  }

  void leave_alone(const DeletedTopic& known) {
    if (known.earlier && known.earlier != known.overrides) {
      leave_out(known.topic, "stand-in", Level::kWarning,
                {ErrorCode::kAlreadyExists,
                 "it has been made again, and is not overwritten; the one that vanished had " +
                     show_overrides(*known.earlier),
                 "set those with `topicconf configs --alter`, if they are still wanted"});
    } else if (named_) {
      leave_out(known.topic, "live-topic", Level::kWarning,
                {ErrorCode::kAlreadyExists, "it exists, and is not overwritten",
                 "to undo a change or damage, use `topicconf rollback`"});
    }
  }

  /// For a topic that has no assignment and was not named.
  bool is_wanted(const Candidate& candidate, bool has_logs) {
    const DeletedTopic& known = candidate.known;
    const bool config_stands = !view_.topics.at(known.topic).config.znode.missing();
    const bool searched_all = replicas_.silent.empty() && !replicas_.brokers.empty();
    const std::string by_name = "to bring it back all the same, name it with --topic";
    if (known.deletion == Deletion::kRequested && has_logs) {
      leave_out(known.topic, "logs-remain", Level::kWarning,
                {ErrorCode::kRefused,
                 "its deletion was asked for, but Kafka did not carry that out, as its logs are still there",
                 by_name});
      return false;
    }
    if (known.deletion == Deletion::kRequested) {
      leave_out(known.topic, "deleted-on-purpose", Level::kAdvice,
                {ErrorCode::kRefused, "it was deleted on purpose", by_name});
      return false;
    }
    // Kafka deletes a topic's logs before its znodes.
    if (has_logs || known.deletion == Deletion::kVanished) return true;
    if (candidate.is_cached && (config_stands || !searched_all))
      return !config_stands || !replicas_.silent.empty();
    leave_out(
        known.topic, "perhaps-on-purpose", Level::kWarning,
        {ErrorCode::kRefused, "it may have been deleted on purpose, and no log of it was found", by_name});
    return false;
  }

  Result<void> choose_config(const DeletedTopic& known, const znode::Topic& stored,
                             TopicOutcome& change) const {
    if (stored.config.form == znode::ConfigForm::kDenied)
      return view_.site.denied("read", znode::config_path(known.topic));
    if (stored.config.may_announce()) {
      change.config_before = change.config_after = stored.config.settings;
      return {};
    }
    const std::string remedy =
        "write its overrides with `topicconf apply`, as `config-only`, and restore again";
    if (!known.overrides) return Error(ErrorCode::kBadData, "the agent knew no good config of it", remedy);
    const znode::Config next =
        znode::Config::decode({.data = znode::encode_config(*known.overrides)}, view_.catalogue());
    if (!next.may_announce())
      return Error(ErrorCode::kBadData,
                   "these brokers would not load its last config, " + show_overrides(*known.overrides),
                   remedy);
    change.action = Action::kAltered;
    change.config_after = *known.overrides;
    if (stored.config.znode.ok()) change.overwritten = stored.config.znode.data;
    if (!known.may_be_outdated) return {};
    const std::string doubt = "the agent may have missed its last changes";
    const std::string compare = "compare `topicconf history --all-agents`";
    const bool may_cut = keeps_less(change.config_after, keeps_all(change.config_after), change);
    // Of a znode that went while the agent was out of sync it can never be sure, and none at all is worse.
    if (may_cut && !force_ && stored.config.znode.ok())
      return Error(ErrorCode::kRefused,
                   fmt::format("{}, and the config that it knows may keep less: {}", doubt,
                               show_overrides(change.config_after)),
                   compare + ", and " + remedy + "; to take this one, add --force");
    judge::warn(change, {.code = "outdated", .cause = doubt, .remedy = compare, .deletes_data = may_cut});
    return {};
  }

  [[nodiscard]] bool keeps_less(const Settings& config, const Settings& than, TopicOutcome change) const {
    change.config_after = config;
    return std::ranges::any_of(judge::forecast_on_brokers(view_, than, true, 0, change),
                               &Problem::deletes_data);
  }

  /// The logs may be those of the earlier topic, which a stand-in's overrides must not cut short.
  void prefer_safer(const Settings& earlier, TopicOutcome& change) const {
    if (!keeps_less(change.config_after, earlier, change)) return;
    const bool also_cuts = keeps_less(earlier, change.config_after, change);
    judge::warn(change, {.code = "later-topic",
                         .cause = fmt::format("these are the overrides of the topic that first vanished, as "
                                              "they keep more{}; the one that was made in its place had {}",
                                              also_cuts ? " in one way, though less in another" : "",
                                              show_overrides(change.config_after)),
                         .deletes_data = also_cuts});
    change.action = Action::kAltered;
    change.config_after = earlier;
  }

  [[nodiscard]] bool holds(const Bar& bar) const { return !force_ || !bar.if_forced; }

  /// With an unclean election, being out of sync does not keep a replica from leading.
  [[nodiscard]] std::optional<Error> find_unclean_election(const RecoveryPlan::Topic& topic) const {
    const TopicOutcome& change = topic.change;
    if (!model::layered(change.topic, change.config_after, true, view_.defaults)
             .get(keys::kUncleanLeaderElection))
      return std::nullopt;
    for (std::size_t i = 0; i < topic.partitions.size(); ++i) {
      const PartitionState& state = topic.partitions[i].state;
      if (state.isr.size() == change.assignment_after[i].size() ||
          answers_.registered.contains(state.leader.value_or(-1)))
        continue;
      return Error(
          ErrorCode::kRefused,
          fmt::format(
              "it allows unclean elections, and the leader of partition {} is not registered, so another "
              "replica may lead and truncate it",
              i),
          "set unclean.leader.election.enable=false in its config until the brokers are back");
    }
    return std::nullopt;
  }

  /// False, and says why, if the partitions that were found must not come back.
  bool may_bring_back(Doubts doubts, RecoveryPlan::Topic& topic) {
    const std::string& name = topic.change.topic;
    if (std::ranges::any_of(bars_, [&](const Bar& bar) { return holds(bar); })) {
      barred_.push_back(name);
      return false;
    }
    if (doubts && !fits_one_transaction(topic))
      doubts = Error(ErrorCode::kRefused,
                     fmt::format("its {} partitions do not fit in one transaction", topic.partitions.size()),
                     "take its znodes from a backup of ZooKeeper");
    if (std::optional<Error> unclean = doubts ? find_unclean_election(topic) : std::nullopt)
      doubts->push_back(*unclean);
    if (!doubts) {
      leave_out(name, "no-assignment", Level::kSerious, doubts.error());
      return false;
    }
    for (const Error& doubt : std::span(*doubts).first(std::min(doubts->size(), kMostDoubtsShown))) {
      force_
          ? judge::warn(topic.change, {.code = "in-doubt", .cause = doubt.cause(), .deletes_data = true})
          : leave_out(name, "in-doubt", Level::kSerious,
                      {doubt.code(), doubt.cause(), doubt.remedy() + "; to go ahead as it is, add --force"});
    }
    return force_ || doubts->empty();
  }

  void choose_assignment(const DeletedTopic& known, const Doubts& found, RecoveryPlan::Topic& topic) {
    TopicOutcome& change = topic.change;
    const bool kafka_deleted_it = known.deletion == Deletion::kRequested && found && topic.partitions.empty();
    if (!kafka_deleted_it && !may_bring_back(found, topic)) {
      change.assignment_after.clear();
      topic.partitions.clear();
      topic.topic_id.clear();
      return;
    }
    if (kafka_deleted_it) change.assignment_after = known.assignment;
    if (change.assignment_after.empty()) {
      const bool searched = !replicas_.brokers.empty();
      const Error why(ErrorCode::kNotFound,
                      searched ? "no log of it was found, so it has no partitions"
                               : "it has no partitions, as no broker's logs could be searched",
                      searched ? "to make it anew, give its overrides to `topicconf topics --create`"
                               : "run an agent beside each broker, and restore again");
      // Where there has been no sign of any broker, the config is all there is to bring back.
      if (change.action == Action::kUnchanged || searched || !replicas_.silent.empty()) {
        leave_out(known.topic, "no-logs", Level::kWarning, why);
      } else {
        judge::warn(change, {.code = "no-logs", .cause = why.cause(), .remedy = why.remedy()});
      }
      return;
    }
    change.action = Action::kCreated;
    if (kafka_deleted_it)
      judge::warn(change, "no-records",
                  "Kafka has deleted its records, so it comes back empty, under a new id");
    for (const Bar& bar : bars_) {
      if (bar.if_forced && !kafka_deleted_it) judge::warn(change, *bar.if_forced);
    }
  }

  /// Without them, the next controller would take every replica for in sync, and begin again at epoch 0.
  void choose_states(const Candidate& candidate, Doubts found, RecoveryPlan::Topic& topic) {
    TopicOutcome& change = topic.change;
    const Assignment assignment = view_.topics.at(change.topic).partitions();
    const auto is_replica = [](const RecoveryPlan::Partition& partition,
                               const std::vector<BrokerId>& replicas) {
      return std::ranges::all_of(partition.state.isr,
                                 [&](BrokerId id) { return std::ranges::count(replicas, id) > 0; });
    };
    if (found && !std::ranges::equal(topic.partitions, assignment, is_replica))
      found = Error(
          ErrorCode::kRefused,
          "its partitions have lost their states, and the logs that were found do not fit them",
          "see that a guard or a service runs beside each broker, and restore again before any restarts");
    if (!may_bring_back(found, topic)) {
      change.assignment_after.clear();
      topic.partitions.clear();
      return;
    }
    change.action = Action::kAltered;
    change.assignment_before = change.assignment_after = assignment;
    topic.lost_states = candidate.lost_states;
    for (std::size_t i = 0; i < assignment.size(); ++i) {
      if (!std::ranges::binary_search(topic.lost_states, znode::state_path(change.topic, i)))
        topic.partitions[i].version = 0;
    }
  }

  /// A pending revert comes back with its topic. Gives the other values that were set only for a time.
  std::map<std::string, Candidate::Temporary> resume_revert(const Candidate& candidate,
                                                            const TopicOutcome& change) {
    std::optional<znode::RevertRecord> pending = candidate.revert;
    if (const auto stored = view_.reverts.find(change.topic); stored != view_.reverts.end()) {
      if (change.action != Action::kCreated) return {};  // It still holds.
      if (stored->second.record) pending = *stored->second.record;
    }
    std::map<std::string, Candidate::Temporary> others = candidate.temporary;
    if (!pending) return others;
    std::erase_if(others, [&](const auto& key) { return pending->keys.contains(key.first); });
    if (change.action == Action::kCreated || view_.topics.at(change.topic).assignment.ok())
      plan_.reverts[change.topic] = znode::encode_revert(change.topic, *pending);
    return others;
  }

  /// No agent will revert these, so the value that keeps more comes back.
  void end_temporary(const std::map<std::string, Candidate::Temporary>& keys, TopicOutcome& change) const {
    for (const auto& [key, temporary] : keys) {
      if (znode::find_override(change.config_after, key) != temporary.value) continue;
      Settings reverted = change.config_after;
      temporary.original ? void(reverted[key] = *temporary.original) : void(reverted.erase(key));
      const std::string cause = glossed(key, temporary.value) + " was set only for a time, and ";
      if (keeps_less(reverted, change.config_after, change) &&
          !keeps_less(change.config_after, reverted, change)) {
        judge::warn(change, {.code = "temporary",
                             .cause = cause + "now stays, as the earlier value keeps less",
                             .remedy = "alter it when its time is up"});
      } else {
        judge::warn(change, "temporary", cause + "is undone now");
        change.config_after = std::move(reverted);
      }
    }
  }

  void add_warnings(const Candidate& candidate, RecoveryPlan::Topic& topic) const {
    TopicOutcome& change = topic.change;
    if (const std::optional<Settings>& earlier = candidate.known.earlier;
        earlier && earlier != change.config_after)
      judge::warn(change, "earlier-topic",
                  "an earlier topic of this name vanished, and had " + show_overrides(*earlier));
    // A broker that has started since has been running it on the defaults.
    if (topic.config_zxid != 0 || topic.assignment_zxid == 0) return;
    for (Problem effect : judge::forecast_on_brokers(view_, Settings(), true, 0, change)) {
      effect.cause.insert(0, "on a broker that has started since: ");
      if (effect.deletes_data) judge::warn(change, "retention-returns", effect.cause);
    }
  }

  const ClusterView& view_;
  const ClusterReplicas& replicas_;
  std::vector<Bar> bars_;
  const bool named_;
  const bool force_;
  BrokerAnswers answers_;
  std::vector<std::string> barred_;
  RecoveryPlan plan_;
};

}  // namespace

RecoveryPlan plan_recovery(const ClusterView& view, const std::map<std::string, Candidate>& candidates,
                           const ClusterReplicas& replicas, const CounterEvidence& counters, bool named,
                           bool force) {
  RecoveryPlanner planner(view, replicas, find_bars(counters, replicas), named, force);
  for (const auto& [name, candidate] : candidates) planner.add(candidate);
  RecoveryPlan plan = std::move(planner).finish();
  plan.counters = plan_counters(counters);
  plan.not_kept = describe_unkept(view.site, counters);
  plan.forced = force;
  return plan;
}

}  // namespace topicconf::plan
