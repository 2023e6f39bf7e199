// One real Kafka broker in a JVM of its own, with the jar on its class path. See tests/brokers/java.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/settings.h>

#include "support/process.h"
#include "support/socket.h"
#include "support/temp_dir.h"

namespace topicconf::testing {

/// The line of docs/guard.md.
Settings guard_settings();
/// `more`, for a broker that makes a retention pass only when it is asked to "clean". Otherwise its first
/// comes 30 seconds after its start, whatever the interval. Older releases than 3.8 cannot put that one off.
Settings with_passes_on_request(Settings more);

/// The folder of a release's jars, which has its ZooKeeper too.
std::string kafka_jars(const std::string& release);

/// Those on which the guard is tested: $TOPICCONF_GUARDED_RELEASES, with spaces between them, or else the
/// three of CI.
std::vector<std::string> guarded_releases();

std::string java8_home();

class KafkaBroker {
 public:
  /// Its default retention is one hour, and it deletes nothing until `clean` is called.
  KafkaBroker(std::string release, const std::string& ensemble, int id, const Settings& more = {});

  /// False if the broker failed to start.
  [[nodiscard]] bool start();
  /// The two halves of `start`, so that several can start at once.
  void launch();
  [[nodiscard]] bool await_start();
  void stop();
  /// As in a crash.
  void kill() { process_.reset(); }
  void signal(int number) const { process_.value().signal(number); }
  [[nodiscard]] pid_t pid() const { return process_.value().pid(); }
  [[nodiscard]] std::string log() const { return process_.value().err(); }
  [[nodiscard]] std::string address() const { return port_.address(); }

  /// Runs one of the release's own tools, such as `kafka.admin.TopicCommand`.
  [[nodiscard]] Outcome tool(const Words& arguments) const;
  /// What comes before the class in such a command.
  [[nodiscard]] Words java_command() const;
  /// Writes `settings` out, and gives the file's path.
  [[nodiscard]] std::string properties_file() const;

  /// Throws if the peer does.
  std::string ask(const Words& request);
  /// What the peer threw; empty if it did not.
  std::string refusal(const Words& request);
  /// The next answer, for a request that gives two.
  std::string hear();

  /// What the topic's live logs run, each value once. Empty if there is no log.
  std::string runs(const std::string& topic, const std::string& key = "retention.ms") {
    return ask({"values", topic, key});
  }
  /// Those that are left after one of the broker's retention passes.
  std::int64_t records_after_retention(const std::string& topic);
  /// Records that are two hours old.
  void produce(const std::string& topic, int count, int partition = 0);
  /// Records of 1,000 bytes, whose ages run evenly from the first to the last.
  void spread(const std::string& topic, int partition, int count, std::chrono::milliseconds first,
              std::chrono::milliseconds last);
  /// Through the Admin API. Returns once the logs exist.
  void create(const std::string& topic, const Settings& config);

  Settings settings;  ///< For the next start.
  Words java;         ///< The command that starts a JVM.
  std::string jar = program("../java/topicconf.jar");
  /// For a quick start. The suites `kafka` and `jvm` run our classes with the bytecode verifier.
  Words jvm_options = {"-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
                       "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"};

 private:
  /// Nothing if the process has ended.
  std::optional<std::string> next_line();
  void send(const Words& request);

  const std::string release_;
  TempDir dir_;
  ReservedPort port_;
  std::optional<Process> process_;
  std::size_t consumed_ = 0;
};

}  // namespace topicconf::testing
