// Walks the tree, part by part.
#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include <topicconf/keys.h>
#include <topicconf/topic_name.h>
#include <topicconf/units.h>

#include "admin/policy.h"
#include "admin/reverts.h"
#include "base/text.h"
#include "doctor/doctor.h"
#include "judge/consequences.h"
#include "model/image.h"
#include "model/placement.h"
#include "tree/failure.h"
#include "tree/identity.h"
#include "znode/codec/change_entry.h"
#include "znode/paths.h"
#include "znode/policy.h"

namespace topicconf::doctor {
namespace {

using Children = std::map<std::string, zk::Reply>;

constexpr std::chrono::minutes kSlowDeletion{5};

class Exam {
 public:
  Exam(const Context& context, const tree::Survey& survey, const ExamineOptions& options)
      : context_(context), client_(context.client), survey_(survey), options_(options) {}

  /// Also fills in all of `examination` but its cases and repairs.
  async::Task<Result<Cases>> run(Examination& examination) {
    for (const auto& [name, topic] : survey_.topics) {
      const znode::Config& config = topic.config;
      if (is_topic_name(name) && config.form != znode::ConfigForm::kDenied &&
          (config.form == znode::ConfigForm::kBlank || !config.may_announce()))
        examination.without_config.push_back(name);
    }
    for (const auto& [name, topic] : survey_.topics) examine_topic(name, topic);
    if (!policy_)
      add(Level::kSerious, "unreadable-policy", znode::kPolicy, policy_.error().cause(),
          "topicconf refuses every write, and holds back repairs that keep less", policy_.error().remedy());

    std::vector<std::string> names;
    std::ranges::copy(std::views::keys(survey_.topics), std::back_inserter(names));
    examination.notes = admin::find_protection_gaps(policy_.value_or(Policy()), survey_.info, names);
    if (survey_.topics.empty() && survey_.brokers.empty())
      examination.notes.emplace_back(
          "this tree has no topic and no registered broker. If it once had, follow runbook-znodes.md in the "
          "manual before you start any broker");

    add_all(examine_brokers(context_, survey_));
    if (options_.kraft) add_all(examine_brokers_for_kraft(context_, survey_.info));
    Result<void> done = co_await examine_changes();
    if (done) done = co_await examine_broker_configs();
    if (done) done = co_await examine_deletions();
    if (done) done = co_await examine_reverts();
    if (!done) co_return done.error();
    Result<Roster> roster = co_await examine_roster(context_, options_.require_guards, found_);
    done = roster ? Result<void>() : roster.error();
    if (done) done = co_await examine_access(context_, survey_, found_);
    if (!done) co_return done.error();
    for (Case& one : found_) {
      if (one.problem.deletes_data && !roster->coverage.all_guarded()) one.problem.level = Level::kCritical;
    }
    examination.roster = std::move(*roster);
    co_return std::move(found_);
  }

  async::Task<Result<void>> examine_reverts() {
    const Result<std::vector<Revert>> reverts = co_await admin::list_reverts(context_);
    if (!reverts) co_return reverts.error();
    for (const Revert& revert : *reverts) {
      Problem problem = znode::describe_trouble(context_.site, revert);
      if (!revert.overdue && revert.damage.empty()) {
        if (!options_.kraft) continue;
        problem.code = "pending-revert";
        problem.cause =
            fmt::format("topic {} has a temporary value, and no agent can undo it once the migration begins",
                        revert.topic);
      }
      found_.push_back({std::move(problem)});
    }
    co_return Result<void>();
  }

  /// A starting broker loads every config, whether or not it hosts the topic.
  async::Task<Result<Cases>> preflight(Examination& examination) {
    for (const auto& [name, topic] : survey_.topics) {
      for (Case& one : examine_config(context_, survey_, name, topic.config, terms_of(name))) {
        one.problem.deletes_data = one.problem.deletes_data && may_host(topic);
        found_.push_back(std::move(one));
      }
    }
    const Result<void> done = co_await examine_broker_configs();
    if (!done) co_return done.error();
    for (Case& one : found_) {
      if (one.problem.code == "unreadable" || one.problem.code == judge::kDoubtful)
        examination.unchecked.push_back(one.problem.subject + ": " + one.problem.cause);
      if (one.problem.deletes_data) one.problem.level = Level::kCritical;
    }
    std::erase_if(found_, [](const Case& one) { return one.problem.level != Level::kCritical; });
    co_return std::move(found_);
  }

 private:
  Case& add(Level level, std::string check, std::string_view path, std::string cause, std::string consequence,
            std::string fix) {
    return found_.emplace_back(Case{{std::move(check), level, client_.full_path(path), std::move(cause),
                                     std::move(fix), std::move(consequence)}});
  }

  void add_all(Cases more) { std::ranges::move(more, std::back_inserter(found_)); }

  [[nodiscard]] RepairTerms terms_of(const std::string& topic) const {
    const auto known = options_.last_good.find(topic);
    return {known == options_.last_good.end() ? nullptr : &known->second, policy_,
            options_.allow_data_loss ? judge::Consent::kGiven : judge::Consent::kNone};
  }

  [[nodiscard]] bool may_host(const znode::Topic& topic) const {
    const std::optional<BrokerId> broker = context_.setup.server.broker_id;
    if (topic.assignment.missing() || topic.marked) return false;
    return !broker || !topic.node ||
           std::ranges::any_of(topic.node->assignment, [&](const std::vector<BrokerId>& replicas) {
             return std::ranges::count(replicas, *broker) > 0;
           });
  }

  /// A znode that has children or an owner is somebody's, and is not ours to delete.
  void offer_deletion(Case& diagnosis, const std::string& path, const zk::Reply& znode) const {
    if (!znode.ok() || znode.stat.children > 0 || znode.stat.owner != 0) return;
    diagnosis.problem.remedy = context_.site.cite(ShellCommand("topicconf doctor --repair")) + " deletes it";
    diagnosis.repair = {path, znode.data, std::nullopt};
  }

  async::Task<Result<Children>> read_children(const char* parent) {
    Children children;
    const auto keep = [&](const std::string& name, zk::Reply reply) {
      children.emplace(name, std::move(reply));
    };
    const Result<void> read = co_await tree::for_each_child(client_, parent, keep);
    if (read) co_return children;
    if (read.error().code() != ErrorCode::kPermissionDenied) co_return read.error();
    add(Level::kWarning, "unreadable", parent, "this client may not list it", "it is not examined",
        read.error().remedy());
    co_return children;
  }

  void examine_topic(const std::string& name, const znode::Topic& topic) {
    Cases config = examine_config(context_, survey_, name, topic.config, terms_of(name));
    // A repair of ours must not announce what would still stop a broker, or respell what one misreads.
    const bool damaged = std::ranges::any_of(config, [](const Case& one) {
      return one.problem.level == Level::kCritical || one.problem.code == judge::kUnsafe;
    });
    for (Case& diagnosis : options_.kraft ? examine_for_kraft(context_, name, topic.config) : Cases()) {
      if (damaged) diagnosis.repair.reset();
      config.push_back(std::move(diagnosis));
    }

    add_all(std::move(config));

    if (topic.assignment.missing()) {
      std::string fix = delete_by_hand(context_, znode::config_path(name), topic.config.znode);
      if (is_topic_name(name)) {
        fix = fmt::format(
            "if its assignment was deleted by mistake, run {}, which keeps its id and its records; to make "
            "it anew, create it with "
            "the overrides that {} shows, as a create discards them; otherwise {}",
            context_.site.cite(ShellCommand("topicconf restore").option("--topic", name)),
            context_.site.cite(ShellCommand("topicconf configs --describe").option("--topic", name)), fix);
      }
      add(Level::kWarning, "orphan-config", znode::config_path(name),
          "there is no such topic under /brokers/topics",
          options_.kraft ? "a migration has no topic to attach it to, so it is lost"
                         : "Kafka does not take it for a topic, yet each broker loads it when it starts",
          fix);
      return;
    }
    const Result<znode::TopicNode>& node = topic.node;
    if (!node) {
      add(topic.assignment.ok() ? Level::kSerious : Level::kWarning, "unreadable-assignment",
          znode::assignment_path(name),
          topic.assignment.ok() ? node.error().cause() : "this client may not read it",
          "its partitions are not known", "restore the znode from a backup of ZooKeeper, or check its ACL");
    } else if (!node->assignment.empty() && !topic.marked) {
      examine_replicas(name, topic,
                       std::ranges::min(node->assignment, {}, &std::vector<BrokerId>::size).size());
    }
  }

  void examine_replicas(const std::string& name, const znode::Topic& topic, std::size_t replicas) {
    const std::int32_t in_sync =
        tree::with_min_insync(name, topic.config.settings, survey_.defaults).get(keys::kMinInsyncReplicas);
    if (std::cmp_less_equal(in_sync, replicas)) return;
    add(Level::kSerious, "min-insync-replicas", znode::config_path(name),
        fmt::format("min.insync.replicas ({}) is above the replication factor ({})", in_sync, replicas),
        judge::say_too_few_replicas(survey_.info.releases),
        "lower it with `topicconf configs --alter`, or add replicas");
  }

  async::Task<Result<void>> examine_changes() {
    const Result<Children> entries = co_await read_children(znode::kChanges);
    if (!entries) co_return entries.error();
    std::size_t skipped = 0;
    for (const auto& [name, entry] : *entries) {
      const std::string path = znode::child_path(znode::kChanges, name);
      if (!znode::entry_number(name)) {
        const bool blocks = name < znode::kEntryPrefix;  // Kafka takes the names in order.
        offer_deletion(
            add(blocks ? Level::kCritical : Level::kSerious, "stray-entry", path, "this is no change entry",
                blocks ? "Kafka's brokers stop at it, and apply no change"
                       : "Kafka's brokers stop at it, and never delete old entries",
                delete_by_hand(context_, path, entry)),
            path, entry);
      } else if (!znode::decode_entry(entry.data)) {
        offer_deletion(add(Level::kWarning, "unreadable-entry", path,
                           entry.ok() ? "it names no topic in any known form" : "this client may not read it",
                           "a change may have gone unapplied, which --reannounce cures; and Kafka before 2.0 "
                           "stops at it",
                           delete_by_hand(context_, path, entry)),
                       path, entry);
      } else if (!trim(entry.data).starts_with('{')) {
        ++skipped;
      }
    }
    if (skipped > 0 && std::ranges::any_of(survey_.brokers, [](const BrokerInfo& broker) {
          return broker.is_kafka && broker.format > 1;
        })) {
      add(Level::kSerious, "old-entry-form", znode::kChanges,
          fmt::format("{} of its entries are only a topic's name, as Kafka 0.8 wrote them", skipped),
          "the brokers here skip those, and run on older configs",
          "upgrade the tool that writes them, and run " +
              context_.site.cite(ShellCommand("topicconf doctor --reannounce")));
    }
    if (const std::int64_t backlog = std::ssize(*entries); backlog >= znode::kBacklogWarning) {
      add(backlog >= znode::kBulkBacklogLimit ? Level::kCritical : Level::kWarning, "backlog",
          znode::kChanges, fmt::format("it holds {} entries", backlog),
          "Kafka's brokers read them all on every change, and a Java client cannot list more than about "
          "37,000",
          "stop any writer that is in a loop; topicconfd deletes entries as they expire");
    }
    co_return Result<void>();
  }

  /// A preflight cares only for those of the broker that is about to start.
  [[nodiscard]] bool is_read_by_brokers(const std::string& entity) const {
    const std::optional<BrokerId> own = context_.setup.server.broker_id;
    return !options_.preflight || !own || entity == znode::kDefaultEntity || entity == std::to_string(*own);
  }

  /// These znodes hold passwords, so none is quoted or copied to a backup.
  async::Task<Result<void>> examine_broker_configs() {
    const Result<Children> configs = co_await read_children(znode::kConfigBrokers);
    if (!configs) co_return configs.error();
    for (const auto& [name, config] : *configs) {
      const std::string path = znode::child_path(znode::kConfigBrokers, name);
      if (options_.kraft) add_all(examine_defaults_for_kraft(context_, path, config));
      if (name != znode::kDefaultEntity && !to_integer<BrokerId>(name)) {
        add(Level::kCritical, "stops-broker", path, "its name is neither a broker's id nor <default>",
            "every Kafka broker that restarts will fail to start", delete_by_hand(context_, path, config));
      } else if (options_.preflight && config.status == zk::Status::kNoAuth) {
        add(Level::kWarning, "unreadable", path, "this client may not read it", "it is not examined",
            "use the broker's credentials");
      } else if (znode::kafka_reading(config.data) == znode::KafkaReading::kFailure) {
        add(Level::kCritical, "stops-broker", path, "one of its values is not a JSON string",
            "every Kafka broker that restarts will fail to start", "put that value in quotes");
      } else if (const Result<znode::ConfigPayload> read =
                     znode::decode_config(config.data, survey_.catalogue());
                 config.ok() && is_read_by_brokers(name) &&
                 (!read || read->form == znode::ConfigForm::kProperties ||
                  znode::is_emptied(read->form, config.stat.version))) {
        add(Level::kSerious, "ignored-config", path, "it is no sound JSON config",
            "a broker with no guard reads no settings there, and falls back on its server.properties, "
            "retention included",
            "write all of its settings again, with kafka-configs.sh --entity-type brokers")
            .problem.deletes_data = true;
      }
    }
    co_return Result<void>();
  }

  async::Task<Result<void>> examine_deletions() {
    const Result<Children> markers = co_await read_children(znode::kDeleteTopics);
    if (!markers) co_return markers.error();
    const zk::Reply controller = co_await client_.send(zk::stat(znode::kController));
    if (!controller.answered()) co_return client_.unreachable();
    for (const auto& [name, marker] : *markers) {
      const zk::Reply assignment = co_await client_.send(zk::get(znode::assignment_path(name)));
      if (!assignment.answered()) co_return client_.unreachable();
      const std::string why = why_stuck(marker, assignment, controller);
      if (why.empty()) continue;
      const std::string path = znode::child_path(znode::kDeleteTopics, name);
      Case& stuck = add(Level::kSerious, "stuck-deletion", path, why,
                        "the name cannot be used again, and the topic's data may stay on disk",
                        "start every broker that holds a replica, with delete.topic.enable=true; to "
                        "keep the topic instead, delete this znode");
      if (assignment.missing()) offer_deletion(stuck, path, marker);
    }
    co_return Result<void>();
  }

  /// Empty if the deletion may simply be under way.
  [[nodiscard]] std::string why_stuck(const zk::Reply& marker, const zk::Reply& assignment,
                                      const zk::Reply& controller) const {
    if (assignment.missing()) return "the topic is gone, but its deletion marker was left";
    const bool has_kafka = std::ranges::any_of(survey_.brokers, &BrokerInfo::is_kafka);
    if (survey_.brokers.empty() || (has_kafka && controller.missing()))
      return "no broker or controller is running to delete the topic";
    if (const Result<znode::TopicNode> node = znode::decode_topic(assignment.data)) {
      const std::vector<BrokerId> absent = model::unregistered(survey_.brokers, node->assignment);
      if (!absent.empty())
        return fmt::format("the deletion waits for brokers that are not registered: {}",
                           fmt::join(absent, ", "));
      if (node->reassigning) return "the deletion waits for a reassignment";
    }
    const auto age =
        std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch()) -
        std::chrono::milliseconds(marker.stat.ctime);
    return age > kSlowDeletion ? "the topic was marked for deletion " + approximate_duration(age) + " ago"
                               : "";
  }

  const Context& context_;
  zk::Client& client_;
  const tree::Survey& survey_;
  const ExamineOptions& options_;
  const Result<Policy>& policy_ = survey_.stored_policy;
  Cases found_;
};

void examine_this_broker(const Context& context, const tree::TreeStat& tree,
                         const Result<tree::Survey>& survey, Examination& examination) {
  const std::string& id = tree.identity.cluster_id;
  if (id.empty() && !tree.id.missing()) {
    examination.unchecked.push_back(
        fmt::format("the cluster's id, as {} cannot be read", context.client.full_path(znode::kClusterId)));
  } else if (std::optional<Problem> lost = examine_cluster_id(context, id)) {
    examination.cases.push_back({std::move(*lost)});
  }
  if (!survey && !tree.configs.missing()) return;
  const znode::Topics none;
  if (std::optional<Problem> lost =
          examine_own_logs(context, id, survey ? survey->topics : none, examination.unchecked))
    examination.cases.push_back({std::move(*lost)});
  for (Problem& lost : survey ? examine_blank_configs(context, *survey) : std::vector<Problem>())
    examination.cases.push_back({std::move(lost)});
}

void add_losses(const LossesUnderWay& losses, Cases& found, Examination& examination) {
  for (const Problem& problem : losses.problems) found.push_back({problem});
  std::ranges::copy(losses.unchecked, std::back_inserter(examination.unchecked));
  std::ranges::copy(losses.notes, std::back_inserter(examination.notes));
}

}  // namespace

std::string delete_by_hand(const Context& context, std::string_view path, const zk::Reply& znode) {
  const Ensemble servers{.servers = context.client.ensemble().servers};
  return "delete the znode, with " +
         ShellCommand("zookeeper-shell.sh")
             .words({servers.to_string(), znode.stat.children > 0 ? "deleteall" : "delete",
                     context.client.full_path(path)})
             .cited();
}

async::Task<Result<Examination>> examine(const Context& context, const ExamineOptions& options,
                                         std::optional<LossesUnderWay>& losses) {
  const std::optional<tree::TreeStat> tree = co_await tree::look_at_tree(context.client);
  if (!tree) co_return context.client.unreachable();
  const Result<tree::Survey> survey = co_await tree::survey_cluster(context);
  Examination examination{.repairs = {.cluster = tree->identity}};
  if (options.preflight || !context.setup.server.log_dirs.empty())
    examine_this_broker(context, *tree, survey, examination);
  if (!survey) {
    // A broker makes the tree that it lacks, and may read what this client may not.
    const ErrorCode code = survey.error().code();
    if (!options.preflight || (code != ErrorCode::kWrongCluster && code != ErrorCode::kPermissionDenied))
      co_return survey.error();
    examination.unchecked.push_back(survey.error().cause());
    co_return examination;
  }
  Exam exam(context, *survey, options);
  async::Task<Result<Cases>> walk = options.preflight ? exam.preflight(examination) : exam.run(examination);
  Result<Cases> found = co_await std::move(walk);
  if (!found) co_return found.error();
  if (options.preflight) {
    if (std::optional<Problem> cut = examine_start(context, *survey, options.allow_data_loss))
      found->push_back({std::move(*cut)});
  } else {
    Result<LossesUnderWay> under_way = losses.value_or(LossesUnderWay());
    if (!losses) under_way = co_await examine_losses(context, *survey);
    if (!under_way) co_return under_way.error();
    add_losses(losses.emplace(std::move(*under_way)), *found, examination);
  }

  std::ranges::stable_sort(*found, std::greater(), [](const Case& one) { return one.problem.level; });
  std::set<std::pair<std::string, bool>> repaired;  // A znode's data and its ACL are repaired apart.
  for (Case& one : *found) {
    if (one.repair && repaired.emplace(one.repair->path, one.repair->acl_after.empty()).second)
      examination.repairs.edits.push_back(*one.repair);
    examination.cases.push_back(std::move(one));
  }
  co_return examination;
}

}  // namespace topicconf::doctor
