#include <algorithm>

#include <fmt/format.h>

#include <topicconf/manifest.h>
#include <topicconf/topic_name.h>

#include "cli/command.h"
#include "common/json.h"

namespace topicconf::cli {
namespace {

class ExportCommand {
 public:
  Result<Exit> run(Arguments arguments) {
    declare();
    if (const auto ended = call_.parse(flags_, arguments)) return *ended;
    const bool from_agent = call_.named_agent() && !flags_.given("--zookeeper");
    if (from_agent && format_name_ != "topicconf")
      return flags_.misuse("an agent knows no partitions, so only --format topicconf can hold what it has");
    if (call_.json() && format_name_ != "topicconf")
      return flags_.misuse("--output json goes only with --format topicconf");
    const Result<TopicSelector> selector = TopicSelector::parse(terms_);
    if (!selector) return selector.error().at("--topic");
    selector_ = *selector;

    if (const Result<void> read = from_agent ? read_agent() : read_cluster(); !read) return read.error();
    if (const std::vector<std::string> idle = selector_.unmatched(seen_); !idle.empty())
      return no_such_topic(idle.front());
    write();
    return exit_;
  }

 private:
  void declare() {
    flags_.choice("--format", {"topicconf", "strimzi", "topicctl"}, format_name_,
                  "The form of the file (default topicconf)");
    flags_.texts("--topic", "NAME", terms_,
                 "Only this topic, or those that match a pattern; may be repeated");
    flags_.toggle("--exclude-internal", exclude_internal_, "Leave out Kafka's internal topics");
    flags_.text("--cluster", "NAME", names_.cluster, "The cluster's name in Strimzi's or topicctl's files");
    flags_.text("--environment", "NAME", names_.environment, "For topicctl");
    flags_.text("--region", "NAME", names_.region, "For topicctl");
  }

  bool is_chosen(const std::string& name) {
    seen_.push_back(name);
    return selector_.matches(name) && !(exclude_internal_ && is_internal_topic(name));
  }

  /// One damaged topic must not keep the others from being saved.
  void leave_out(const std::string& name, const std::string& why) {
    report_error(
        {ErrorCode::kBadData, fmt::format("topic {} is left out: {}", name, why), "see `topicconf doctor`"});
    exit_ = Exit::kFailed;
  }

  void add(DesiredTopic topic) {
    for (auto& [name, text] : topic.config) {
      const KeySpec* key = find_builtin_key(name);
      const Result<std::string> value = key == nullptr ? text : normalise_value(*key, text);
      if (!value) return leave_out(topic.name, value.error().at(name).cause());
      text = *value;
    }
    // A throttle belongs to the reassignment that is running now; in a file it would come back with every
    // apply.
    std::erase_if(topic.config, [](const auto& setting) { return is_throttle_key(setting.first); });
    topic.take_defaults = false;  // Created again, it must get no retention that it did not have.
    topics_.push_back(std::move(topic));
  }

  Result<void> read_cluster() {
    Result<Admin> admin = call_.open_admin();
    const Result<std::vector<TopicDescription>> all = admin ? admin->describe_all() : admin.error();
    if (!all) return all.error();

    for (const TopicDescription& topic : *all) {
      if (!is_chosen(topic.name)) continue;
      if (topic.marked_for_deletion) {
        note(fmt::format("topic {} is left out, as it is being deleted", topic.name));
      } else if (topic.error || !topic.config.problems.empty()) {
        leave_out(topic.name, topic.error ? topic.error->cause() : topic.config.problems.front());
      } else if (!topic.assignment.empty()) {
        add({.name = topic.name,
             .partitions = topic.assignment.size(),
             .replication_factor = topic.assignment.front().size(),
             .config = topic.config.overrides});
      } else if (format_name_ == "topicconf") {
        add({.name = topic.name, .config = topic.config.overrides, .config_only = true});
      } else {
        warn(fmt::format("topic {} is left out, as it has a config but no partitions", topic.name));
      }
    }
    return {};
  }

  Result<void> read_agent() {
    const Result<RemoteAgent> agent = call_.open_remote();
    const Result<std::vector<TopicReport>> all = agent ? agent->topics() : agent.error();
    if (!all) return all.error();
    for (const TopicReport& topic : *all) {
      if (!is_chosen(topic.topic)) continue;
      if (topic.state == TopicState::kUntrusted) {
        leave_out(topic.topic, "the agent knows no good config of it");
      } else {
        add({.name = topic.topic, .config = topic.overrides, .config_only = true});
      }
    }
    if (std::ranges::any_of(*all, &TopicReport::stale))
      note("the agent is not in sync with ZooKeeper, so these are its last good configs");
    return {};
  }

  void write() {
    if (call_.json()) return print(manifest_json(topics_));
    if (format_name_ == "topicconf") return print_lines(format_manifest(topics_));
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

  Flags flags_{
      "topicconf export",
      "Write the cluster's topics as a file for `apply`; with --agent, the overrides in that agent's cache.",
      "  topicconf export > topics.yaml\n  topicconf export --format strimzi --cluster my-cluster\n"
      "  topicconf export --agent /run/topicconf/agent.sock > saved.yaml"};
  Invocation call_;
  std::string format_name_ = "topicconf";
  std::vector<std::string> terms_;
  TopicSelector selector_;
  bool exclude_internal_ = false;
  ManifestNames names_;
  std::vector<std::string> seen_;
  std::vector<DesiredTopic> topics_;
  Exit exit_ = Exit::kDone;
};

}  // namespace

Result<Exit> run_export(Arguments arguments) { return ExportCommand().run(arguments); }

}  // namespace topicconf::cli
