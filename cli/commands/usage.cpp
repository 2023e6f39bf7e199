#include <algorithm>

#include <fmt/format.h>

#include <topicconf/text.h>
#include <topicconf/topic_name.h>
#include <topicconf/units.h>

#include "cli/command.h"
#include "cli/output/table.h"

namespace topicconf::cli {
namespace {

std::string size_or_unknown(std::optional<std::int64_t> bytes) {
  return bytes ? approximate_size(*bytes) : "unknown";
}

std::string age_in_words(std::optional<std::chrono::milliseconds> age) {
  if (!age) return "-";
  return age->count() < 0 ? "in the future" : approximate_duration(*age);
}

/// With `mixed`, some of it was measured over a shorter time.
std::string growth_in_words(std::optional<std::int64_t> bytes, std::chrono::milliseconds window,
                            bool mixed = false) {
  if (!bytes) return "unknown";
  return fmt::format("{}{} in {}{}", *bytes < 0 ? "-" : "+", approximate_size(std::abs(*bytes)),
                     mixed ? "up to " : "", approximate_duration(window));
}

void print_largest(const ClusterUsage& usage, std::size_t top, bool of_one_broker) {
  const std::vector<TopicUsage> topics = usage.topics();
  std::vector<Row> rows = {{"TOPIC", "SIZE", "OLDEST", "GROWTH", "DISK FREE"}};
  for (const TopicUsage& topic : std::span(topics).first(std::min(top, topics.size()))) {
    const bool mixed = std::ranges::any_of(usage.brokers, [&](const BrokerUsage& broker) {
      return broker.topics.contains(topic.topic) &&
             approximate_duration(broker.growth_window) != approximate_duration(topic.growth_window);
    });
    if (!of_one_broker)
      rows.push_back({topic.topic, approximate_size(topic.bytes), age_in_words(topic.oldest),
                      growth_in_words(topic.growth, topic.growth_window, mixed), ""});
    for (const BrokerUsage& broker : usage.brokers) {
      if (!broker.topics.contains(topic.topic)) continue;
      const TopicLogs& logs = broker.topics.at(topic.topic);
      rows.push_back({of_one_broker ? topic.topic : "  " + broker.name(), approximate_size(logs.bytes()),
                      age_in_words(logs.oldest()), growth_in_words(logs.growth, broker.growth_window),
                      size_or_unknown(broker.least_free(logs))});
    }
  }
  topics.empty() ? print("The brokers that were measured hold no such logs.") : print_table(rows);
  if (topics.size() > top)
    print(fmt::format("These are the largest {} of {}; see --top.", top, counted(topics.size(), "topic")));
}

void print_disks(const ClusterUsage& usage) {
  std::vector<Row> rows = {{"DISK OF", "FREE", "OF", "NOT LIVE", "TRASH", "DIRECTORY"}};
  for (const BrokerUsage& broker : usage.brokers) {
    for (const LogDirectory& directory : broker.directories) {
      rows.push_back({broker.name(), size_or_unknown(directory.free_bytes),
                      size_or_unknown(directory.total_bytes), approximate_size(directory.other_bytes),
                      approximate_size(directory.trash_bytes), directory.path});
    }
  }
  print("");
  print_table(rows);
}

Result<ClusterUsage> narrow_to_broker(ClusterUsage usage, BrokerId id) {
  std::erase_if(usage.brokers, [&](const BrokerUsage& broker) { return broker.broker != id; });
  const bool is_measured = !usage.brokers.empty();
  std::erase_if(usage.unmeasured,
                [&](const Unmeasured& gap) { return gap.broker ? gap.broker != id : is_measured; });
  if (is_measured || !usage.unmeasured.empty()) return usage;
  return Error(ErrorCode::kNotFound, fmt::format("the cluster has no broker {}", id),
               "see `topicconf cluster show`");
}

class UsageCommand {
 public:
  Result<Exit> run(Arguments arguments) {
    flags_.number("--top", top_, "How many topics to list (default 10)");
    flags_.text("--topic", "NAME", topic_, "Only this topic");
    flags_.size("--free", free_,
                "Give the retention that frees this much: of --topic, or of the largest topics on --broker");
    flags_.number("--broker", broker_, "Count only what is on this broker");
    if (const auto ended = call_.parse(flags_, arguments)) return *ended;
    if (top_ < 1) return flags_.misuse("--top must be 1 or more");
    if (const Result<void> legal = check_topic_name(topic_); !legal && flags_.given("--topic"))
      return legal.error();
    if (free_ && topic_.empty() && !broker_) return flags_.misuse("--free needs --topic or --broker");
    if (free_ == 0) return flags_.misuse("--free must be more than 0");

    std::ignore = call_.find_local_agent();  // It only stands in for the others.
    Result<Admin> admin = call_.open_admin();
    if (free_ && !topic_.empty()) return admin ? advise(*admin) : admin.error();
    Result<ClusterUsage> usage = admin ? admin->usage(topic_) : admin.error();
    if (!usage && usage.error().code() == ErrorCode::kUnavailable) usage = ask_own_agent(usage.error());
    if (usage && broker_) usage = narrow_to_broker(std::move(*usage), *broker_);
    if (!usage) return usage.error();
    if (free_) return admin ? advise_for_broker(*admin, *usage) : admin.error();
    if (call_.json()) call_.print_result(api::usage_json(*usage, top()));
    if (const Result<void> shown = show(*usage); !shown) return shown.error();
    return Exit::kDone;
  }

 private:
  [[nodiscard]] std::size_t top() const { return static_cast<std::size_t>(top_.value_or(1)); }

  /// A full disk may have stopped ZooKeeper too.
  [[nodiscard]] Result<ClusterUsage> ask_own_agent(const Error& outage) const {
    const Result<RemoteAgent> agent = call_.open_remote();
    Result<BrokerUsage> own =
        agent ? agent->usage(topic_.empty() ? std::vector<std::string>() : std::vector{topic_})
              : agent.error();
    if (!own) return outage;
    ClusterUsage usage{.unmeasured = {{.reason = "no other agent can be asked: " + outage.cause()}}};
    usage.add(std::move(*own));
    return usage;
  }

  [[nodiscard]] Result<void> show(const ClusterUsage& usage) const {
    const bool nothing = usage.brokers.empty() && !usage.unmeasured.empty();
    if (!call_.json() && !nothing) {
      print_largest(usage, top(), broker_.has_value());
      if (topic_.empty()) print_disks(usage);
    }
    for (const std::string& gap : to_lines(usage.unmeasured)) warn("not measured: " + gap);
    if (nothing) {
      return Error(ErrorCode::kUnavailable, "no broker's logs could be measured",
                   "run the guard, or topicconfd with --server-properties, beside each broker");
    }
    if (!usage.unmeasured.empty()) warn("the sizes leave that out, so the true ones may be larger");
    return {};
  }

  [[nodiscard]] std::string cut_command(const std::string& topic, const FreeingAdvice::Cut& cut) const {
    return call_
        .here(ShellCommand("topicconf configs --alter")
                  .option("--topic", topic)
                  .option("--add-config", fmt::format("{}={}", cut.key, cut.value))
                  .word("--allow-data-loss"))
        .text();
  }

  [[nodiscard]] api::Json cuts_json(const std::string& topic, const FreeingAdvice& advice) const {
    return api::freeing_json(advice, [&](const FreeingAdvice::Cut& cut) { return cut_command(topic, cut); });
  }

  void print_cut(std::string_view opening, const std::string& topic, const FreeingAdvice::Cut& cut) const {
    print(fmt::format("\n{} {}:", opening, glossed(cut.key, std::to_string(cut.value))));
    for (const std::string& sentence : cut.forecast.sentences) print("  " + printable(sentence));
    for (const std::string& caution : cut.cautions) print("  CAUTION: " + caution);
    print("  " + cut_command(topic, cut));
    if (std::ranges::any_of(cut.forecast.brokers,
                            [](const auto& part) { return part.held_for.has_value(); })) {
      print("  Then, to have that space at once and give up the undo:");
      print("  " + call_.here(ShellCommand("topicconf trash --empty").option("--topic", topic)).text());
    }
  }

  Result<Exit> advise(Admin& admin) const {
    const Result<FreeingAdvice> advice = admin.advise_freeing(topic_, free_.value_or(0), broker_);
    if (!advice) return advice.error();
    if (call_.json()) {
      api::Json json = api::usage_json(advice->usage, 1);
      json.update(cuts_json(topic_, *advice));
      call_.print_result(json);
    }
    if (const Result<void> shown = show(advice->usage); !shown) return shown.error();
    const Exit exit = advice->cuts.empty() ? Exit::kFindings : Exit::kDone;
    if (call_.json()) return exit;
    for (const FreeingAdvice::Cut& cut : advice->cuts)
      print_cut(&cut == &advice->cuts.front() ? "With" : "Or with", topic_, cut);
    print(advice->cuts.empty() ? "\nNo cut is advised: " + printable(advice->why_none) : kHowToRevert);
    return exit;
  }

  /// From the largest topics on, and from each about half at most.
  Result<Exit> advise_for_broker(Admin& admin, const ClusterUsage& usage) const {
    const Result<std::optional<Policy>> policy = admin.policy();
    const Result<void> shown = policy ? show(usage) : policy.error();
    if (!shown) return shown.error();
    const std::vector<TopicUsage> topics = usage.topics();
    std::int64_t missing = free_.value_or(0);
    boost::json::array advised;
    for (const TopicUsage& topic : std::span(topics).first(std::min(top(), topics.size()))) {
      if (missing <= 0 || topic.bytes < 2 || policy->value_or(Policy()).protects(topic.topic)) continue;
      Result<FreeingAdvice> advice =
          admin.advise_freeing(topic.topic, std::min(missing, topic.bytes / 2), broker_);
      if (!advice && advice.error().code() == ErrorCode::kUnavailable) return advice.error();
      if (!advice || advice->cuts.empty()) {
        note(fmt::format("topic {} is left out: {}", topic.topic,
                         advice ? advice->why_none : advice.error().cause()));
        continue;
      }
      advice->cuts.resize(1);
      for (const DeletionForecast::Broker& part : advice->cuts.front().forecast.brokers)
        missing -= part.broker == broker_ ? part.bytes.value_or(0) : 0;
      api::Json json = cuts_json(topic.topic, *advice);
      json.set("topic", topic.topic);
      advised.push_back(std::move(json));
      if (!call_.json()) print_cut("For " + topic.topic + ", with", topic.topic, advice->cuts.front());
    }
    const std::int64_t freed = free_.value_or(0) - missing;
    api::Json json = api::usage_json(usage, top());
    json.update({{"advice", advised}, {"freed_bytes", freed}});
    call_.json()
        ? call_.print_result(json)
        : print(fmt::format("\nTogether that frees about {} on broker {}.{}", approximate_size(freed),
                            broker_.value_or(-1),
                            missing > 0 ? " For the rest, raise --top, or cut one topic deeper with --topic."
                                        : kHowToRevert));
    return missing > 0 ? Exit::kFindings : Exit::kDone;
  }

  static constexpr const char* kHowToRevert = "\nAdd --for TIME to have the old value put back by itself.";
  Flags flags_{"topicconf usage", "Show the largest topics, as the agents find them on the brokers' disks.",
               "  topicconf usage --top 20\n  topicconf usage --topic orders --free 200GB\n  topicconf usage "
               "--broker 2\n  topicconf usage --broker 2 --free 200GB"};
  Invocation call_;
  std::optional<std::int32_t> top_ = 10;
  std::string topic_;
  std::optional<std::int64_t> free_;
  std::optional<std::int32_t> broker_;
};

}  // namespace

Result<Exit> run_usage(Arguments arguments) { return UsageCommand().run(arguments); }

}  // namespace topicconf::cli
