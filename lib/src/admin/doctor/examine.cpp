// Walks the tree, part by part.
#include <algorithm>
#include <set>

#include <fmt/format.h>

#include <topicconf/keys.h>
#include <topicconf/units.h>

#include "admin/doctor/doctor.h"
#include "async/wait.h"
#include "base/text.h"
#include "model/image.h"
#include "rules/placement.h"
#include "wire/agent_record.h"
#include "wire/change_entry.h"
#include "wire/cluster_payloads.h"
#include "wire/config_payload.h"
#include "wire/json.h"
#include "wire/paths.h"
#include "znodes/create.h"
#include "znodes/identity.h"
#include "znodes/policy.h"
#include "znodes/roster.h"

namespace topicconf {

std::string_view to_string(Diagnosis::Level level) noexcept {
  constexpr std::array<std::string_view, 3> kNames = {"critical", "serious", "warning"};
  return kNames.at(static_cast<std::size_t>(level));
}

namespace admin::doctor {
namespace {

using namespace std::chrono_literals;
using Children = std::map<std::string, zk::Reply>;

constexpr const char* kDeleteByHand = "delete the znode with zookeeper-shell.sh or zkCli.sh";
constexpr std::chrono::minutes kSlowDeletion{5};
/// An agent reports four times a second, so one that is still behind after this is lagging.
constexpr async::Duration kLagPatience = 2s;

class Exam {
 public:
  Exam(const Context& context, const Survey& survey, const ExamineOptions& options)
      : context_(context),
        client_(context.client),
        survey_(survey),
        options_(options),
        has_kafka_(std::ranges::any_of(survey.brokers, &BrokerInfo::is_kafka)) {}

  async::Task<Result<Diagnoses>> run() {
    for (const auto& [name, topic] : survey_.topics) examine_topic(name, topic);
    if (const Result<Policy> policy = znodes::decode_policy(client_, survey_.stored_policy); !policy)
      add(Level::kSerious, "unreadable-policy", wire::kPolicy, policy.error().cause(),
          "topicconf refuses every write", policy.error().remedy());

    Result<void> done = co_await examine_changes();
    if (done) done = co_await examine_broker_configs();
    if (done) done = co_await examine_deletions();
    if (done) done = co_await examine_agents();
    if (!done) co_return done.error();
    co_return std::move(found_);
  }

 private:
  Diagnosis& add(Level level, std::string check, std::string_view path, std::string cause,
                 std::string consequence, std::string fix) {
    return found_.emplace_back(Diagnosis{level, std::move(check), client_.full_path(path), std::move(cause),
                                         std::move(consequence), std::move(fix)});
  }

  /// A znode that has children or an owner is somebody's, and is not ours to delete.
  static void offer_deletion(Diagnosis& diagnosis, const std::string& path, const zk::Reply& znode) {
    if (!znode.ok() || znode.stat.children > 0 || znode.stat.owner != 0) return;
    diagnosis.fix = "`topicconf doctor --repair` deletes it";
    diagnosis.repair = {path, znode.data, std::nullopt};
  }

  async::Task<Result<Children>> read_children(const char* parent) {
    Children children;
    const auto keep = [&](const std::string& name, zk::Reply reply) {
      children.emplace(name, std::move(reply));
    };
    const Result<void> read = co_await for_each_child(client_, parent, keep);
    if (read) co_return children;
    if (read.error().code() != ErrorCode::kPermissionDenied) co_return read.error();
    add(Level::kWarning, "unreadable", parent, "this client may not list it", "it is not examined",
        read.error().remedy());
    co_return children;
  }

  void examine_topic(const std::string& name, const TopicView& topic) {
    Diagnoses config = examine_config(context_, survey_.brokers, survey_.defaults, name, topic.config);
    // A repair of ours must not announce what would still stop a broker.
    const bool damaged = std::ranges::count(config, "stops-broker", &Diagnosis::check) > 0;
    for (Diagnosis& diagnosis :
         options_.kraft ? examine_for_kraft(context_, name, topic.config) : Diagnoses()) {
      if (damaged) diagnosis.repair.reset();
      config.push_back(std::move(diagnosis));
    }
    std::ranges::move(config, std::back_inserter(found_));

    if (topic.assignment.missing()) {
      add(Level::kWarning, "orphan-config", wire::config_path(name),
          "there is no such topic under /brokers/topics",
          options_.kraft ? "a migration has no topic to attach it to, so it is lost"
                         : "no Kafka broker hosts it, yet each loads it when it starts",
          fmt::format("create the topic with the overrides that `topicconf configs --describe --topic {}` "
                      "shows, as a create discards them; or, if it is not being created or restored, {}",
                      name, kDeleteByHand));
      return;
    }
    const Result<wire::TopicNode> node = wire::decode_topic(topic.assignment.data);
    if (!node) {
      add(topic.assignment.ok() ? Level::kSerious : Level::kWarning, "unreadable-assignment",
          wire::assignment_path(name),
          topic.assignment.ok() ? node.error().cause() : "this client may not read it",
          "its partitions are not known", "restore the znode from a backup of ZooKeeper, or check its ACL");
    } else if (!node->assignment.empty() && !topic.marked) {
      examine_replicas(name, topic,
                       std::ranges::min(node->assignment, {}, &std::vector<BrokerId>::size).size());
    }
  }

  void examine_replicas(const std::string& name, const TopicView& topic, std::size_t replicas) {
    const Result<wire::ConfigPayload> payload =
        wire::decode_config(topic.config.data, *context_.setup.catalogue);
    const std::int32_t in_sync =
        model::layered(name, payload ? payload->settings : Settings(), true, survey_.defaults)
            .get(keys::kMinInsyncReplicas);
    if (std::cmp_less_equal(in_sync, replicas)) return;
    add(Level::kSerious, "min-insync-replicas", wire::config_path(name),
        fmt::format("min.insync.replicas ({}) is above the replication factor ({})", in_sync, replicas),
        "every write with acks=all fails", "lower it with `topicconf configs --alter`, or add replicas");
  }

  async::Task<Result<void>> examine_changes() {
    const Result<Children> entries = co_await read_children(wire::kChanges);
    if (!entries) co_return entries.error();
    std::size_t skipped = 0;
    for (const auto& [name, entry] : *entries) {
      const std::string path = wire::child_path(wire::kChanges, name);
      if (!wire::entry_number(name)) {
        const bool blocks = name < wire::kEntryPrefix;  // Kafka takes the names in order.
        offer_deletion(
            add(blocks ? Level::kCritical : Level::kSerious, "stray-entry", path, "this is no change entry",
                blocks ? "Kafka's brokers stop at it, and apply no change"
                       : "Kafka's brokers stop at it, and never delete old entries",
                kDeleteByHand),
            path, entry);
      } else if (!wire::decode_entry(entry.data)) {
        offer_deletion(add(Level::kWarning, "unreadable-entry", path,
                           entry.ok() ? "it names no topic in any known form" : "this client may not read it",
                           "a change may have gone unapplied, which --reannounce cures; and Kafka before 2.0 "
                           "stops at it",
                           kDeleteByHand),
                       path, entry);
      } else if (!trim(entry.data).starts_with('{')) {
        ++skipped;
      }
    }
    if (skipped > 0 && std::ranges::any_of(survey_.brokers, [](const BrokerInfo& broker) {
          return broker.is_kafka && broker.format > 1;
        })) {
      add(Level::kSerious, "old-entry-form", wire::kChanges,
          fmt::format("{} of its entries are only a topic's name, as Kafka 0.8 wrote them", skipped),
          "the brokers here skip those, and run on older configs",
          "upgrade the tool that writes them, and run `topicconf doctor --reannounce`");
    }
    if (const std::int64_t backlog = std::ssize(*entries); backlog >= wire::kBacklogWarning) {
      add(backlog >= wire::kBulkBacklogLimit ? Level::kCritical : Level::kWarning, "backlog", wire::kChanges,
          fmt::format("it holds {} entries", backlog),
          "Kafka's brokers read them all on every change, and a Java client cannot list more than about "
          "37,000",
          "stop any writer that is in a loop; topicconfd deletes entries as they expire");
    }
    co_return Result<void>();
  }

  /// These znodes hold passwords, so none is quoted or copied to a backup.
  async::Task<Result<void>> examine_broker_configs() {
    const Result<Children> configs = co_await read_children(wire::kConfigBrokers);
    if (!configs) co_return configs.error();
    for (const auto& [name, config] : *configs) {
      const std::string path = wire::child_path(wire::kConfigBrokers, name);
      const Result<wire::Json> json = wire::parse_json(config.data);
      if (name != wire::kDefaultEntity && !to_integer<BrokerId>(name)) {
        add(Level::kCritical, "stops-broker", path, "its name is neither a broker's id nor <default>",
            "every Kafka broker that restarts will fail to start", kDeleteByHand);
      } else if (json && json->contains("config") && json->at("config").is_object() &&
                 !std::ranges::all_of(json->at("config"), &wire::Json::is_string)) {
        add(Level::kCritical, "stops-broker", path, "one of its values is not a JSON string",
            "every Kafka broker that restarts will fail to start", "put that value in quotes");
      }
    }
    co_return Result<void>();
  }

  async::Task<Result<void>> examine_deletions() {
    const Result<Children> markers = co_await read_children(wire::kDeleteTopics);
    if (!markers) co_return markers.error();
    const zk::Reply controller = co_await client_.send(zk::stat(wire::kController));
    if (!controller.answered()) co_return client_.unreachable();
    for (const auto& [name, marker] : *markers) {
      const zk::Reply assignment = co_await client_.send(zk::get(wire::assignment_path(name)));
      if (!assignment.answered()) co_return client_.unreachable();
      const std::string why = why_stuck(marker, assignment, controller);
      if (why.empty()) continue;
      const std::string path = wire::child_path(wire::kDeleteTopics, name);
      Diagnosis& stuck = add(Level::kSerious, "stuck-deletion", path, why,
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
    if (survey_.brokers.empty() || (has_kafka_ && controller.missing()))
      return "no broker or controller is running to delete the topic";
    if (const Result<wire::TopicNode> node = wire::decode_topic(assignment.data)) {
      const std::vector<BrokerId> absent = rules::unregistered(survey_.brokers, node->assignment);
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

  async::Task<Result<void>> examine_agents() {
    Result<Roster> roster = co_await znodes::read_roster(client_);
    if (!roster) co_return roster.error();
    const Position goal = roster->end;
    const auto lags = [&](const RosterAgent& agent) {
      const std::optional<Position>& at = agent.record.position;
      return agent.state == RosterAgent::State::kLive && (!at || at->log != goal.log || at->next < goal.next);
    };
    for (const async::Instant deadline = client_.loop().now() + kLagPatience;
         std::ranges::any_of(roster->agents, lags) && client_.loop().now() < deadline;) {
      co_await async::sleep(client_.loop(), kLagPatience / 10);
      roster = co_await znodes::read_roster(client_);
      if (!roster) co_return roster.error();
    }
    for (const RosterAgent& agent : roster->agents) examine_agent(agent, lags(agent));
    co_return Result<void>();
  }

  void examine_agent(const RosterAgent& agent, bool lags) {
    if (agent.state == RosterAgent::State::kStopped) return;
    const std::string path = wire::child_path(wire::kAgents, agent.id);
    if (lags || agent.state != RosterAgent::State::kLive) {
      const std::string behind =
          agent.lag.value_or(0) > 0 ? fmt::format(", and {} entries behind", *agent.lag) : "";
      add(Level::kWarning, "lagging-agent", path,
          fmt::format("the agent is {}{}", lags ? "not keeping up" : to_string(agent.state), behind),
          "its broker may run on older configs, and --wait cannot succeed",
          fmt::format("see its log; if it is gone for good, run `topicconf status --forget {}`", agent.id));
    }
    if (const auto expiry = agent.record.change_expiry;
        has_kafka_ && expiry && *expiry < wire::kKafkaChangeExpiry) {
      add(Level::kWarning, "short-expiry", path,
          "the agent deletes change entries after " + format_duration(*expiry),
          "Kafka's brokers count on 15m, and one that is cut off for longer misses changes for good",
          "start it with --change-expiry 15m");
    }
  }

  const Context& context_;
  zk::Client& client_;
  const Survey& survey_;
  const ExamineOptions& options_;
  const bool has_kafka_;
  Diagnoses found_;
};

}  // namespace

async::Task<Result<Examination>> examine(const Context& context, const ExamineOptions& options) {
  const std::optional<znodes::Sighting> tree = co_await znodes::look_at_tree(context.client);
  if (!tree) co_return context.client.unreachable();
  const Result<Survey> survey = co_await survey_cluster(context);
  if (!survey) co_return survey.error();
  Exam exam(context, *survey, options);
  Result<Diagnoses> found = co_await exam.run();
  if (!found) co_return found.error();

  std::ranges::stable_sort(*found, {}, &Diagnosis::level);
  Repairs repairs{.cluster = tree->identity};
  std::set<std::string_view> repaired;
  for (const Diagnosis& diagnosis : *found) {
    if (diagnosis.repair && repaired.insert(diagnosis.path).second)
      repairs.edits.push_back(*diagnosis.repair);
  }
  co_return Examination{std::move(*found), std::move(repairs)};
}

}  // namespace admin::doctor
}  // namespace topicconf
