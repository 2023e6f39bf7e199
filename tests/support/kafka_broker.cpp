#include "support/kafka_broker.h"

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <sstream>
#include <stdexcept>
#include <thread>

#include <fmt/format.h>

#include <topicconf/properties.h>

#include "support/wait.h"

namespace topicconf::testing {

std::string java8_home() {
  const char* home = std::getenv("JAVA8_HOME");  // NOLINT(concurrency-mt-unsafe): no test sets it
  return home != nullptr ? home : source_file("build/java8");
}

std::string kafka_jars(const std::string& release) {
  std::string jars =
      source_file(release == "3.9.2" ? "tests/kafka/target/lib" : "tests/brokers/target/" + release);
  if (!std::filesystem::exists(jars))
    throw std::runtime_error("Kafka's jars are missing; run ./dev test --kafka");
  return jars;
}

std::vector<std::string> guarded_releases() {
  const char* chosen =
      std::getenv("TOPICCONF_GUARDED_RELEASES");  // NOLINT(concurrency-mt-unsafe): no test sets it
  std::istringstream words(chosen != nullptr ? chosen : "1.1.1 2.8.2 3.9.2");
  return {std::istream_iterator<std::string>(words), {}};
}

Settings guard_settings() { return {{"kafka.metrics.reporters", "topicconf.kafka.Guard"}}; }

Settings with_passes_on_request(Settings more) {
  more.insert({{"log.retention.check.interval.ms", "600000"}, {"log.initial.task.delay.ms", "600000"}});
  return more;
}

KafkaBroker::KafkaBroker(std::string release, const std::string& ensemble, int id, const Settings& more)
    : settings(more),
      java{release >= "2.8" ? "java" : java8_home() + "/bin/java"},
      release_(std::move(release)) {
  settings.insert({{"broker.id", std::to_string(id)},
                   {"zookeeper.connect", ensemble},
                   {"zookeeper.connection.timeout.ms", "60000"},
                   {"zookeeper.session.timeout.ms", "30000"},
                   {"listeners", "PLAINTEXT://" + port_.address()},
                   {"log.dirs", dir_ / "logs"},
                   {"log.retention.ms", "3600000"},
                   {"log.index.size.max.bytes", "65536"},
                   {"log.cleaner.dedupe.buffer.size", "4194304"},
                   {"controlled.shutdown.enable", "false"},
                   {"auto.create.topics.enable", "false"},
                   {"topicconf.trash.min.free", "1MB"},  // However full this machine is.
                   {"topicconf.ready.timeout.ms", "60000"}});
  if (release_.starts_with("0.8"))
    settings.insert({{"host.name", "127.0.0.1"}, {"port", std::to_string(port_.number())}});
}

bool KafkaBroker::start() {
  launch();
  return await_start();
}

Words KafkaBroker::java_command() const {
  const std::string class_path =
      fmt::format("{}:{}/*:{}", source_file("tests/brokers/target/classes"), kafka_jars(release_), jar);
  return java +
         Words{"-XX:-UsePerfData", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", class_path} +
         jvm_options;
}

Outcome KafkaBroker::tool(const Words& arguments) const { return run(java_command() + arguments); }

std::string KafkaBroker::properties_file() const {
  return dir_.write("server.properties", format_properties(settings));
}

void KafkaBroker::launch() {
  Words command = java_command() + Words{"topicconf.BrokerPeer"};
  for (const auto& [key, value] : settings) command.push_back(fmt::format("{}={}", key, value));
  consumed_ = 0;
  process_.emplace(command);
}

bool KafkaBroker::await_start() { return next_line().has_value(); }

void KafkaBroker::stop() {
  ask({"stop"});
  process_.value().close_input();
  process_.value().wait();
}

std::optional<std::string> KafkaBroker::next_line() {
  Process& process = process_.value();
  // A stock broker can take minutes over a burst of changes, so the peer has the time limit.
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    const bool running = process.running();
    const std::string output = process.out();
    if (const std::size_t end = output.find('\n', consumed_); end != std::string::npos) {
      const std::size_t start = std::exchange(consumed_, end + 1);
      return output.substr(start, end - start);
    }
    if (!running) return std::nullopt;
  }
}

void KafkaBroker::send(const Words& request) {
  process_.value().type(fmt::format("{}\n", fmt::join(request, "\t")));
}

std::string KafkaBroker::hear() {
  const std::optional<std::string> answer = next_line();
  const std::string line = answer ? *answer : "the broker has ended: " + log();
  if (!line.starts_with("ok\t")) throw std::runtime_error(line);
  return line.substr(3);
}

std::string KafkaBroker::ask(const Words& request) {
  send(request);
  return hear();
}

std::string KafkaBroker::refusal(const Words& request) {
  try {
    ask(request);
    return "";
  } catch (const std::runtime_error& thrown) {
    return thrown.what();
  }
}

std::int64_t KafkaBroker::records_after_retention(const std::string& topic) {
  ask({"clean"});
  return std::stoll(ask({"records", topic}));
}

void KafkaBroker::produce(const std::string& topic, int count, int partition) {
  ask({"produce", topic, std::to_string(partition), std::to_string(count)});
}

void KafkaBroker::spread(const std::string& topic, int partition, int count, std::chrono::milliseconds first,
                         std::chrono::milliseconds last) {
  ask({"spread", topic, std::to_string(partition), std::to_string(count), std::to_string(first.count()),
       std::to_string(last.count())});
}

void KafkaBroker::create(const std::string& topic, const Settings& config) {
  Words request = {"create", topic, address(), "1"};
  for (const auto& [key, value] : config) request.push_back(fmt::format("{}={}", key, value));
  ask(request);
  if (!eventually([&] { return !runs(topic).empty(); }))
    throw std::runtime_error("the broker made no log of " + topic);
}

}  // namespace topicconf::testing
