#include <algorithm>

#include <fmt/format.h>

#include <topicconf/export.h>
#include <topicconf/manifest.h>
#include <topicconf/text.h>
#include <topicconf/topic_name.h>

#include "cli/command.h"
#include "cli/output/reverts.h"
#include "cli/recall.h"

namespace topicconf::cli {
namespace {

class ExportCommand {
 public:
  Result<Exit> run(Arguments arguments) {
    declare();
    if (const auto ended = call_.parse(flags_, arguments)) return *ended;
    const bool from_agent = last_good_ || (call_.named_agent() && !flags_.given("--zookeeper"));
    if (from_agent && format_name_ != "topicconf")
      return flags_.misuse("an agent knows no partitions, so only --format topicconf can hold what it has");
    if (call_.json() && format_name_ != "topicconf")
      return flags_.misuse("--output json goes only with --format topicconf");
    if (with_id_ && format_name_ != "topicconf")
      return flags_.misuse("--with-cluster-id goes only with --format topicconf");
    const Result<TopicSelector> selector = TopicSelector::parse(terms_);
    if (!selector) return selector.error().at("--topic");
    selector_ = *selector;

    Result<Export> exported = from_agent ? read_agent() : read_cluster();
    if (!exported) return exported.error();
    if (const std::vector<std::string> idle = selector_.unmatched(seen_); !idle.empty())
      return no_such_topic(idle.front());
    topics_ = std::move(exported->topics);
    if (with_id_ && cluster_id_.empty())
      return Error(ErrorCode::kNotFound, "this cluster has no id, which Kafka gives it from 0.10.1 on",
                   "leave out --with-cluster-id");
    for (DesiredTopic& topic : topics_) topic.cluster_id = with_id_ ? cluster_id_ : "";
    Exit exit = Exit::kDone;
    for (const Problem& problem :
         exported->left_out) {  // One damaged topic must not keep the others from being saved.
      const bool damaged = problem.level >= Problem::Level::kSerious;
      damaged ? report_error({ErrorCode::kBadData, problem.cause, problem.remedy}) : note(problem.message());
      if (damaged) exit = Exit::kFailed;
    }
    write();
    return exit;
  }

 private:
  void declare() {
    flags_.choice("--format", {"topicconf", "strimzi", "topicctl"}, format_name_,
                  "The form of the file (default topicconf)");
    flags_.texts("--topic", "NAME", terms_,
                 "Only this topic, or those that match a pattern; may be repeated");
    flags_.toggle("--exclude-internal", exclude_internal_, "Leave out Kafka's internal topics");
    flags_.toggle("--last-good", last_good_,
                  "Take the last good overrides from a guard or a service, even if ZooKeeper has lost them");
    flags_.toggle("--with-cluster-id", with_id_,
                  "Write a cluster-id, so that the file is refused on any other cluster");
    flags_.text("--cluster", "NAME", names_.cluster, "The cluster's name in Strimzi's or topicctl's files");
    flags_.text("--environment", "NAME", names_.environment, "For topicctl");
    flags_.text("--region", "NAME", names_.region, "For topicctl");
  }

  bool is_chosen(const std::string& name) {
    seen_.push_back(name);
    return selector_.matches(name) && !(exclude_internal_ && is_internal_topic(name));
  }

  void warn_of_temporary(const std::vector<Revert>& reverts) const {
    for (const Revert& revert : reverts) {
      if (!selector_.matches(revert.topic) || std::ranges::all_of(revert.keys, &Revert::Key::superseded))
        continue;
      warn(fmt::format(
          "topic {} is exported with a temporary value, which a later apply would set for good: {}",
          revert.topic, say_when_reverted(revert)));
    }
  }

  Result<Export> read_cluster() {
    Result<Admin> admin = call_.open_admin();
    Result<std::vector<TopicDescription>> all = admin ? admin->describe_all() : admin.error();
    if (!all) return all.error();
    cluster_id_ = call_.cluster().cluster_id;
    std::erase_if(*all, [this](const TopicDescription& topic) { return !is_chosen(topic.name); });
    const Result<std::vector<Revert>> reverts = admin->reverts();
    reverts ? warn_of_temporary(*reverts)
            : warn("temporary values cannot be told: " + reverts.error().message());
    return Export::of(*all);
  }

  Result<Export> read_agent() {
    std::optional<Result<Admin>> admin;
    call_.allow_new_tree();
    Result<Recalled> recalled = recall(call_, admin);
    if (!recalled) return recalled.error();
    Recovery& memory = recalled->memory;
    cluster_id_ = memory.cluster.value_or(ClusterIdentity()).cluster_id;
    if (const Result<RemoteAgent> agent = call_.open_remote()) {
      warn_of_migration(*agent);
      warn_of_temporary(agent->status().value_or({}).reverts.next);
    } else {
      for (const auto& [topic, record] : memory.remains.reverts) {
        if (selector_.matches(topic))
          warn(fmt::format(
              "topic {} may be exported with a temporary value, which a later apply would set for good",
              topic));
      }
    }
    if (memory.stale_since)
      warn(
          comments_.emplace_back("the agent is not in sync with ZooKeeper, so these are its last good "
                                 "configs, and may be incomplete"));
    std::erase_if(memory.cached, [this](const TopicReport& topic) { return !is_chosen(topic.topic); });
    Export exported = Export::of(memory.cached);
    take_remains(memory.remains, exported);
    return exported;
  }

  void take_remains(const AgentMemory& remains, Export& exported) {
    const auto is_missing = [&](const DeletedTopic& gone) {
      return gone.deletion != Deletion::kRequested && selector_.matches(gone.topic) &&
             !std::ranges::binary_search(seen_, gone.topic);
    };
    if (const auto first = std::ranges::find_if(remains.topics, is_missing); first != remains.topics.end()) {
      const auto count = static_cast<std::size_t>(std::ranges::count_if(remains.topics, is_missing));
      const bool vanished = std::ranges::any_of(remains.topics, [&](const DeletedTopic& gone) {
        return gone.deletion == Deletion::kVanished && is_missing(gone);
      });
      const std::string cause = fmt::format(
          "this export {} incomplete: it lacks {} that nobody is known to have deleted, such as {}",
          vanished ? "is" : "may be", counted(count, "topic"), first->topic);
      exported.left_out.push_back({"vanished-topics",
                                   vanished ? Problem::Level::kSerious : Problem::Level::kWarning, "", cause,
                                   "see `topicconf restore --list`"});
      comments_.push_back(cause);
    }
    for (const auto& [key, value] : remains.cluster_defaults)
      comments_.push_back(fmt::format("cluster default: {}={}", key, value));
    for (const auto& [key, value] : remains.broker_defaults)
      comments_.push_back(
          fmt::format("default of broker {}: {}={}", remains.broker.value_or(-1), key, value));
  }

  void write() {
    for (const std::string& comment : comments_)
      call_.json() ? note(comment) : print("# " + printable(comment));
    if (call_.json()) return print(manifest_json(topics_));
    if (format_name_ == "topicconf") return print_lines(format_manifest(topics_));
    std::erase_if(topics_, [](const DesiredTopic& topic) {
      if (topic.config_only)
        warn(fmt::format("topic {} is left out, as it has a config but no partitions", topic.name));
      return topic.config_only;
    });
    if (format_name_ == "strimzi") {
      if (names_.cluster.empty())
        note("Strimzi's operator takes only topics with its cluster's label; give --cluster NAME");
      return print_lines(format_manifest(topics_, ManifestFormat::kStrimzi, names_));
    }
    bool complete = true;
    for (std::string* name : {&names_.cluster, &names_.environment, &names_.region}) {
      complete = complete && !name->empty();
      if (name->empty()) *name = "default";
    }
    if (!complete)
      note("topicctl needs the names in its cluster file; give --cluster, --environment and --region");
    print_lines(format_manifest(topics_, ManifestFormat::kTopicctl, names_));
  }

  Flags flags_{"topicconf export",
               "Write the cluster's topics as a file for `apply`; with --last-good or --agent, the overrides "
               "in an agent's cache.",
               "  topicconf export > topics.yaml\n  topicconf export --format strimzi --cluster my-cluster\n"
               "  topicconf export --last-good > saved.yaml"};
  Invocation call_;
  std::string format_name_ = "topicconf";
  std::vector<std::string> terms_;
  TopicSelector selector_;
  bool exclude_internal_ = false;
  bool last_good_ = false;
  bool with_id_ = false;
  std::string cluster_id_;
  ManifestNames names_;
  std::vector<std::string> seen_;
  std::vector<std::string> comments_;  ///< What a topic file has no place for.
  std::vector<DesiredTopic> topics_;
};

}  // namespace

Result<Exit> run_export(Arguments arguments) { return ExportCommand().run(arguments); }

}  // namespace topicconf::cli
