// A toy broker that links libtopicconf. It keeps one log in memory for each topic, feeds it a record ten
// times a second, and says when a config changes what it does.
//
//     example-broker ENSEMBLE [ID]
#include <atomic>
#include <chrono>
#include <csignal>
#include <deque>
#include <iostream>
#include <map>
#include <string>
#include <syncstream>

#include <topicconf/agent.h>
#include <topicconf/broker.h>

namespace {

namespace tc = topicconf;
using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

constexpr milliseconds kTick{100};
constexpr std::size_t kMostRecords = 100'000;

std::osyncstream say(const std::string& topic) {
  std::osyncstream line(std::cout);
  line << std::emit_on_flush << topic << ": ";
  return line;
}

/// A key of the broker's own. It is set and read like Kafka's.
const tc::Key<int>& record_bytes() {
  static const tc::Key<int> kKey({.name = "example.record.bytes",
                                  .default_value = 1000,
                                  .check = tc::between(1, 10'000'000),
                                  .doc = "The size of the records that the example broker makes up."});
  return kKey;
}

class Log {
 public:
  explicit Log(tc::TopicHandle config)
      : config_(std::move(config)), subscription_(config_.subscribe([this](const tc::Change& change) {
          // This runs on the agent's callback thread, first for the current config.
          if (change.kind() == tc::ChangeKind::kDeleted) deleted_ = true;
          if (!change.after().exists() || !change.touches(tc::keys::kRetentionTime)) return;
          const tc::Limit<milliseconds> retention = change.after().get(tc::keys::kRetentionTime);
          say(change.topic()) << "keeping records for "
                              << (retention.unlimited()
                                      ? "ever"
                                      : std::to_string(retention.value_or({}).count()) + " ms")
                              << std::endl;
        })) {}

  [[nodiscard]] bool deleted() const { return deleted_ && !config_.snapshot().stale(); }

  /// The hot path: each read is an atomic load and an index.
  void append() {
    const bool fits = config_.get(record_bytes()) <= config_.get(tc::keys::kMaxMessageBytes);
    if (fits && records_.size() < kMostRecords) records_.push_back(Clock::now());
    report(admission_,
           fits ? "accepting records" : "rejecting records: they are larger than max.message.bytes");
  }

  void trim() {
    const tc::TopicSnapshot config = config_.snapshot();  // Both values below come from one version.
    // Deleting cannot be undone, so it waits out an outage or a config that was never good.
    if (!config.trusted()) {
      return report(trimming_, config.stale() ? "deleting nothing: the config is stale"
                                              : "deleting nothing: the config is untrusted");
    }
    report(trimming_, "enforcing retention");
    if (!config.get(tc::keys::kCleanupPolicy).deletes) return;

    const tc::Limit<milliseconds> retention = config.get(tc::keys::kRetentionTime);
    const std::size_t dropped = std::erase_if(records_, [&](Clock::time_point written) {
      return retention.exceeded_by(std::chrono::duration_cast<milliseconds>(Clock::now() - written));
    });
    if (dropped > 0 && std::exchange(announced_retention_, retention) != retention) {
      say(config.name()) << "deleted " << dropped << " old records, and holds " << records_.size()
                         << std::endl;
    }
  }

 private:
  void report(std::string& last, const std::string& now) {
    if (std::exchange(last, now) != now) say(config_.snapshot().name()) << now << std::endl;
  }

  tc::TopicHandle config_;
  std::deque<Clock::time_point> records_;
  std::string admission_ = "accepting records";
  std::string trimming_ = "enforcing retention";
  tc::Limit<milliseconds> announced_retention_{milliseconds(-1)};
  std::atomic<bool> deleted_ = false;
  tc::Subscription subscription_;  // Last, so that it ends first: after that its callback cannot be running.
};

/// Leads each partition of a topic that prefers this broker, those added later too. A toy has no followers,
/// so it is the whole ISR.
class Leader {
 public:
  Leader(tc::Broker& broker, tc::BrokerId id, const std::string& topic)
      : subscription_(
            broker.subscribe(topic, [this, &broker, id, topic](const tc::Result<tc::Assignment>& rows) {
              for (std::size_t partition = 0; rows && partition < rows->size() && !failed_; ++partition) {
                if ((*rows)[partition].empty() || (*rows)[partition].front() != id) continue;
                failed_ = !broker.publish_state(topic, static_cast<std::int32_t>(partition),
                                                {.leader = id, .isr = {id}});
              }
            })) {}

  /// A new Leader hears of the partitions again, and so tries again.
  [[nodiscard]] bool failed() const { return failed_ || !subscription_; }

 private:
  std::atomic<bool> failed_ = false;
  tc::Result<tc::Subscription> subscription_;
};

void lead(tc::Broker& broker, tc::BrokerId id, const std::map<std::string, Log>& logs,
          std::map<std::string, Leader>& leaders) {
  if (!broker.registered()) return;
  std::erase_if(leaders,
                [&](const auto& entry) { return entry.second.failed() || !logs.contains(entry.first); });
  for (const auto& [topic, log] : logs) leaders.try_emplace(topic, broker, id, topic);
}

void tick(tc::Agent& agent, std::map<std::string, Log>& logs) {
  std::erase_if(logs, [](const auto& entry) {
    if (entry.second.deleted()) say(entry.first) << "dropped its log" << std::endl;
    return entry.second.deleted();
  });
  // A real broker hears of a new topic from its controller, and calls agent.refresh(topic) before it makes
  // the log.
  for (const tc::TopicSnapshot& topic : agent.topics()) {
    if (!logs.contains(topic.name())) logs.try_emplace(topic.name(), *agent.topic(topic.name()));
  }
  for (auto& [name, log] : logs) {
    log.append();
    log.trim();
  }
}

tc::Result<void> run(const std::string& ensemble, tc::BrokerId id) {
  const tc::LogSink log = [](tc::LogLevel level, std::string_view text) {
    if (level >= tc::LogLevel::kWarning) say("warning") << text << std::endl;
  };
  tc::Result<tc::Agent> agent =
      tc::Agent::open({.ensemble = ensemble, .broker_id = id, .custom_keys = {record_bytes()}, .log = log});
  if (!agent) return agent.error();
  // The toy serves no clients; a real broker gives the address that it listens on.
  tc::Result<tc::Broker> broker = tc::Broker::join({.ensemble = ensemble,
                                                    .id = id,
                                                    .host = "localhost",
                                                    .port = 9092,
                                                    .timeout = std::chrono::seconds(3),
                                                    .log = log});
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGINT);
  sigaddset(&stop, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);
  if (!broker) say("only following configs") << broker.error().cause() << std::endl;
  say("broker " + std::to_string(id)) << "ready" << std::endl;

  std::map<std::string, Log> logs;
  std::map<std::string, Leader> leaders;
  const timespec pause{.tv_sec = 0, .tv_nsec = std::chrono::nanoseconds(kTick).count()};
  while (sigtimedwait(&stop, nullptr, &pause) < 0) {
    tick(*agent, logs);
    if (broker) lead(*broker, id, logs, leaders);
  }
  return {};
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string id = argc == 3 ? argv[2] : "0";
  if (argc < 2 || argc > 3 || argv[1][0] == '-' || id.empty() ||
      id.find_first_not_of("0123456789") != std::string::npos) {
    std::cerr << "Usage: example-broker HOST:PORT[/chroot] [BROKER_ID]\n";
    return 1;
  }
  const tc::Result<void> result = run(argv[1], std::stoi(id));
  if (!result) std::cerr << "error: " << result.error().message() << '\n';
  return result ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << "error: " << failure.what() << '\n';
  return 1;
}
