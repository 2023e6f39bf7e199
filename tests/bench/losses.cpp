// What the doctor's checks of logs and groups cost, on three guarded Kafka 3.9 brokers.
#include <deque>

#include <fmt/format.h>

#include "bench/scenarios.h"
#include "support/site.h"

namespace topicconf::bench {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kPartitionsEach = 10;

std::string topic_of(std::size_t index) { return fmt::format("t-{:04}", index); }

/// One replica of each partition, dealt in turn.
std::string assignment_of(std::size_t topic) {
  std::vector<std::string> rows;
  rows.reserve(kPartitionsEach);
  for (std::size_t i = 0; i < kPartitionsEach; ++i)
    rows.push_back(fmt::format(R"("{}":[{}])", i, (topic + i) % 3));
  return fmt::format(R"({{"version":1,"partitions":{{{}}}}})", fmt::join(rows, ","));
}

void commit(std::deque<testing::KafkaBroker>& brokers, std::size_t group, std::size_t topics,
            const char* offset) {
  const Words request = {
      "stood", topic_of(group % topics), fmt::format("g-{}", group), std::to_string(kPartitionsEach), offset,
      "0"};
  const auto takes_it = [&](testing::KafkaBroker& broker) { return broker.ask(request) == "0"; };
  if (!testing::eventually([&] { return std::ranges::any_of(brokers, takes_it); }))
    throw std::runtime_error("no broker takes the offsets");
}

}  // namespace

void measure_losses(const Scale& scale, Results& results) {
  const std::size_t topics = scale.small / 2 / kPartitionsEach;
  const std::size_t groups = scale.small / 10;
  testing::ZooKeeperServer& server = testing::ZooKeeperServer::shared();
  const std::string ensemble = server.address() + "/losses";
  testing::Tree tree(ensemble);
  tree.init();
  Settings settings = testing::guard_settings();
  settings.insert({{"offsets.topic.replication.factor", "1"}, {"log.retention.ms", "36000000"}});
  std::deque<testing::KafkaBroker> brokers;
  for (int id = 0; id < 3; ++id) {
    brokers.emplace_back("3.9.2", ensemble, id, settings).jvm_options = {"-Xmx1g"};
    if (!brokers.back().start()) throw std::runtime_error("a broker did not start: " + brokers.back().log());
  }
  for (std::size_t i = 0; i < topics; ++i) {
    tree.put_config(topic_of(i), {});
    tree.put("/brokers/topics/" + topic_of(i), assignment_of(i));
  }
  for (std::size_t logs = 0; logs < topics * kPartitionsEach;) {
    logs = 0;
    for (testing::KafkaBroker& broker : brokers) logs += std::stoul(broker.ask({"logs", "t-*"}));
  }
  for (std::size_t i = 0; i < topics; ++i)
    brokers[0].ask({"scatter", topic_of(i), std::to_string(kPartitionsEach), "5", std::to_string(6h / 1ms)});
  brokers[0].ask({"stand", topic_of(0), "g-0", "5"});  // Kafka makes the groups' topic for this.

  const auto time_doctor = [&](const std::string& name, const char* offset, int exit) {
    for (std::size_t group = 0; group < groups; ++group) commit(brokers, group, topics, offset);
    Samples times;
    while (times.size() < 2 * scale.rounds) {
      const auto began = std::chrono::steady_clock::now();
      const testing::Outcome doctor =
          testing::run({testing::program("topicconf"), "doctor", "--zookeeper", ensemble});
      times.push_back(
          std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - began).count());
      if (doctor.exit != exit || doctor.err.find("NOT CHECKED: consumer groups") != std::string::npos)
        throw std::runtime_error("the doctor has not found what it should: " + doctor.out + doctor.err);
    }
    results.measures.push_back({fmt::format("The whole `doctor`, with {} partitions and {} groups, {}",
                                            topics * kPartitionsEach, groups, name),
                                median(times), "ms",
                                fmt::format("the first took {} ms, and the slowest {}", figure(times.front()),
                                            figure(std::ranges::max(times))),
                                1000});
  };
  time_doctor("all caught up", "5", 0);
  time_doctor("all falling behind", "0", 2);
}

}  // namespace topicconf::bench
