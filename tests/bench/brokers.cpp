// From a write until a real broker's log runs the value: a guarded Kafka 3.9 beside a stock one.
#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>
#include <sstream>
#include <thread>

#include <fmt/core.h>

#include "bench/scenarios.h"
#include "support/site.h"

namespace topicconf::bench {
namespace {

using testing::Site;
using Clock = std::chrono::steady_clock;

std::string nth_topic(std::size_t index) { return fmt::format("t-{:06}", index); }

class BrokerUnderTest {
 public:
  BrokerUnderTest(testing::ZooKeeperServer& server, const Settings& settings, std::size_t topics)
      : site("3.9.2", settings, server) {
    site.broker.jvm_options = {"-Xmx1g"};
    site.start();
    grow(topics);
  }

  /// Each has one log.
  void grow(std::size_t topics) {
    for (std::size_t i = std::exchange(topics_, topics); i < topics; ++i) {
      site.tree.put_config(nth_topic(i), {});
      site.tree.put("/brokers/topics/" + nth_topic(i), R"({"version":1,"partitions":{"0":[1]}})");
    }
    while (site.broker.ask({"logs", "t-*"}) != std::to_string(topics)) site.catch_up();
  }

  /// Changes the first `count` topics, each with its entry in one multi: `gap` apart, or with none all at
  /// once. Gives the time from each write until its log runs the value.
  Samples change(std::size_t count, Clock::duration gap = {}) {
    const std::string value = std::to_string(++last_value_);
    std::vector<zk::Request> writes;
    writes.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
      writes.push_back(zk::multi(
          {zk::set("/config/topics/" + nth_topic(i), testing::config_json({{"retention.ms", value}})),
           zk::create("/config/changes/config_change_", testing::v2_entry("topics/" + nth_topic(i)),
                      testing::open_acl(), zk::Mode::kSequential)}));
    }
    site.broker.ask({"await", count == 1 ? nth_topic(0) : "t-*", "retention.ms", value});
    const Clock::time_point began = Clock::now();
    std::vector<Clock::time_point> sent(count, began);
    if (gap == Clock::duration()) site.tree.apply_all(writes);
    for (std::size_t i = 0; gap != Clock::duration() && i < count; ++i) {
      std::this_thread::sleep_until(began + gap * i);
      sent[i] = Clock::now();
      site.tree.apply(writes[i]);
    }
    writing = milliseconds(Clock::now() - began);

    Samples delays;
    std::istringstream seen(site.broker.hear());
    for (std::int64_t time = 0; seen >> time;)
      delays.push_back(
          milliseconds(std::chrono::nanoseconds(time) - sent.at(delays.size()).time_since_epoch()));
    return delays;
  }

  /// Leaves the broker idle, with no entries to read.
  void settle() {
    site.catch_up();
    std::vector<zk::Request> removals;
    for (const std::string& entry : site.tree.children("/config/changes"))
      removals.push_back(zk::remove("/config/changes/" + entry));
    site.tree.apply_all(removals);
    site.catch_up();
  }

  double records_a_second(std::size_t records) {
    return static_cast<double>(records) * 1e9 /
           std::stod(site.broker.ask({"flood", nth_topic(0), std::to_string(records)}));
  }

  Site site;
  double writing = 0;  ///< How long the writes of the last `change` took, in milliseconds.

 private:
  static double milliseconds(Clock::duration time) {
    return std::chrono::duration<double, std::milli>(time).count();
  }

  std::size_t topics_ = 0;
  std::int64_t last_value_ = 1'000'000'000;
};

/// The guarded broker, then the stock one; and what was measured of each.
using Brokers = std::array<BrokerUnderTest, 2>;
using Both = std::array<Samples, 2>;

double ratio_of(const Both& samples) { return median(samples[0]) / median(samples[1]); }

std::string compare(const Both& delays) {
  return fmt::format("{}; p99 {}", against(median(delays[0]), median(delays[1]), "ms"),
                     against(percentile(delays[0], 99), percentile(delays[1], 99), "ms"));
}

// In each of these the brokers take turns, and a first round only warms the JVMs.

Measure burst(Brokers& brokers, const Scale& scale, Clock::duration gap) {
  Both delays;
  Samples rates;
  for (std::size_t round = 0; round <= scale.rounds; ++round) {
    for (std::size_t i = 0; i < brokers.size(); ++i) {
      const Samples each = brokers[i].change(scale.changes, gap);
      brokers[i].settle();
      if (round == 0) continue;
      delays[i].insert(delays[i].end(), each.begin(), each.end());
      rates.push_back(1000 * static_cast<double>(scale.changes) / brokers[i].writing);
    }
  }
  return {.name = fmt::format("A burst of {} changes, {} {} a second: guarded is faster by", scale.changes,
                              gap == Clock::duration() ? "sent at once and stored at" : "at",
                              figure(median(rates))),
          .value = 1 / ratio_of(delays),
          .unit = "×",
          .detail = compare(delays),
          .at_least = gap == Clock::duration() ? 5 : 100};
}

Measure quiet(Brokers& brokers, const Scale& scale) {
  Both delays;
  for (std::chrono::seconds spent{}; spent < 6 * scale.idle; ++spent) {
    for (std::size_t i = 0; i < brokers.size(); ++i) {
      const Clock::time_point next = Clock::now() + std::chrono::milliseconds(500);
      delays[i].push_back(brokers[i].change(1).at(0));
      std::this_thread::sleep_until(next);
    }
  }
  return {.name = "One change a second: guarded against stock",
          .value = ratio_of(delays),
          .unit = "×",
          .detail = compare(delays),
          .at_most = 1};
}

Measure throughput(Brokers& brokers, const Scale& scale, const char* trash) {
  Both rates;
  for (std::size_t round = 0; round <= 4 * scale.rounds; ++round) {
    for (std::size_t i = 0; i < brokers.size(); ++i) {
      const double rate = brokers[i].records_a_second(10 * scale.large);
      if (round > 0) rates[i].push_back(rate / 1000);
    }
  }
  const auto quartiles = [](const Samples& samples) {
    return fmt::format("{} to {}", figure(percentile(samples, 25)), figure(percentile(samples, 75)));
  };
  return {.name = fmt::format("Produce throughput, with {} trash: guarded against stock", trash),
          .value = ratio_of(rates),
          .unit = "×",
          .detail = fmt::format("{}; quartiles {} against {}",
                                against(median(rates[0]), median(rates[1]), "thousand records a second"),
                                quartiles(rates[0]), quartiles(rates[1]))};
}

/// Of the guard's threads, in seconds. They also run Kafka's own handler of a config.
double guards_cpu_time(pid_t broker) {
  double nanoseconds = 0;
  for (const auto& thread : std::filesystem::directory_iterator(fmt::format("/proc/{}/task", broker))) {
    if (testing::read_file(thread.path() / "comm").starts_with("topicconf"))
      nanoseconds += std::stod("0" + testing::read_file(thread.path() / "schedstat"));
  }
  return nanoseconds / 1e9;
}

std::vector<Measure> guards_cpu(BrokerUnderTest& guarded, const Scale& scale) {
  const std::size_t logs = 5 * scale.changes;
  guarded.grow(logs);
  guarded.settle();
  std::size_t changes = 0;
  const auto share = [&](bool changing) {
    const double before = guards_cpu_time(guarded.site.broker.pid());
    const Clock::time_point began = Clock::now();
    for (Clock::time_point next = began; next < began + 3 * scale.idle;
         std::this_thread::sleep_until(next += std::chrono::milliseconds(200))) {
      if (changing)
        guarded.site.tree.alter(nth_topic(changes % logs),
                                testing::retention_of(std::to_string(2'000'000'000 + changes)));
      ++changes;
    }
    return 100 * (guards_cpu_time(guarded.site.broker.pid()) - before) /
           std::chrono::duration<double>(Clock::now() - began).count();
  };
  share(true);  // Meanwhile it reads the new topics' partitions.
  const double busy = share(true);
  return {{fmt::format("The guard's CPU with {} logs, at five changes a second", logs), busy, "% of a core",
           "", 2},
          {"The same with no changes", share(false), "% of a core"}};
}

struct Stall {
  double took = 0;
  double longest_wait = 0;  ///< Of a producer to the same partition. Both are in milliseconds.
};

Stall while_producing(Site& site, const std::function<void()>& work) {
  site.broker.ask({"probe", "long"});
  const Clock::time_point began = Clock::now();
  work();
  const std::chrono::duration<double, std::milli> took = Clock::now() - began;
  return {took.count(), std::stod(site.broker.ask({"longest-wait"})) / 1e6};
}

/// One retention pass deletes all the segments of one partition.
std::vector<Measure> cut(Brokers& brokers, const Scale& scale) {
  std::array<Stall, 2> passes;
  for (std::size_t i = 0; i < brokers.size(); ++i) {
    Site& site = brokers[i].site;
    site.broker.create("long",
                       {{"retention.ms", "-1"}, {"segment.bytes", "200"}, {"segment.index.bytes", "1024"}});
    site.broker.ask({"number", "long", "0", std::to_string(scale.small), "1"});
    // Kafka closes the segments after the pass, and long before the undo, which may need those descriptors.
    site.tree.alter("long", {{"retention.ms", "1000"}, {"file.delete.delay.ms", "10000"}});
    site.catch_up();
    passes[i] = while_producing(site, [&] { site.broker.ask({"clean"}); });
  }
  return {{fmt::format("Linking {} segments: what it adds to Kafka's retention pass", scale.small),
           passes[0].took - passes[1].took, "ms", against(passes[0].took, passes[1].took, "ms"), 1000},
          {"The longest wait of a producer to that partition: what it adds",
           passes[0].longest_wait - passes[1].longest_wait, "ms",
           against(passes[0].longest_wait, passes[1].longest_wait, "ms"), 100}};
}

std::vector<Measure> undo(Site& site, const Scale& scale) {
  const Stall stall = while_producing(site, [&] {
    const testing::Outcome done = site.cli({"rollback", "long"});
    if (done.exit != 0 || done.out.find("offsets 0 to") == std::string::npos)
      throw std::runtime_error(done.out + done.err);
  });
  return {{fmt::format("`rollback` of those {} segments, from start to exit", scale.small), stall.took, "ms",
           "", 5000},
          {"The longest wait of a producer meanwhile", stall.longest_wait, "ms", "", 100}};
}

}  // namespace

void measure_brokers(const Scale& scale, Results& results) {
  testing::ZooKeeperServer server({.environment = {}});
  Brokers brokers = {BrokerUnderTest(server, testing::guard_settings(), scale.changes),
                     BrokerUnderTest(server, {}, scale.changes)};
  results.measures.push_back(burst(brokers, scale, {}));
  results.measures.push_back(burst(brokers, scale, std::chrono::milliseconds(2)));
  results.measures.push_back(quiet(brokers, scale));
  results.measures.push_back(throughput(brokers, scale, "an empty"));
  std::ranges::copy(cut(brokers, scale), std::back_inserter(results.measures));
  results.measures.push_back(throughput(brokers, scale, "that in the"));
  std::ranges::copy(undo(brokers[0].site, scale), std::back_inserter(results.measures));
  std::ranges::copy(guards_cpu(brokers[0], scale), std::back_inserter(results.measures));
}

}  // namespace topicconf::bench
