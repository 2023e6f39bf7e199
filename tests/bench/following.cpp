// How fast an agent loads and follows, and what that costs it and the server.
#include <map>
#include <numeric>
#include <thread>

#include <fmt/format.h>

#include "bench/scenarios.h"
#include "support/daemon.h"
#include "support/wait.h"

namespace topicconf::bench {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::microseconds kGap = 2ms;

/// One contender's rounds, pooled.
class Rounds {
 public:
  /// A `durable` agent has a cache file, and is on the roster.
  Rounds(std::string name, Words command, bool durable = false)
      : name_(std::move(name)), command_(std::move(command)), durable_(durable) {}

  /// One more sample of the time to start.
  void start_only() {
    const testing::TempDir state;
    Contender contender(command(state));
    starts_.push_back(contender.start_ms());
    contender.stop();
  }

  /// A new process, a warm-up that is long enough for a JVM, and the timed changes.
  void play(Stage& stage, std::size_t changes) {
    const testing::TempDir state;
    Contender contender(command(state));
    starts_.push_back(contender.start_ms());
    contender.collect(stage.change(10 * changes, kGap / 5));
    stage.trim();
    contender.collect(stage.change(changes / 10, kGap));
    stage.settle();

    const double before = stage.requests();
    const Samples round = contender.latencies(stage.change(changes, kGap));
    requests_.push_back((stage.requests() - before) / static_cast<double>(changes) -
                        1);  // Less the write itself.
    latencies_.insert(latencies_.end(), round.begin(), round.end());
    megabytes_.push_back(contender.peak_megabytes());
    contender.stop();
  }

  [[nodiscard]] Standing standing() const {
    return {name_, median(latencies_), percentile(latencies_, 99), median(starts_), median(megabytes_)};
  }
  [[nodiscard]] double requests_per_change() const { return median(requests_); }

 private:
  [[nodiscard]] Words command(const testing::TempDir& state) const {
    return command_ + (durable_ ? Words{"--state-dir", state.path()} : Words{});
  }

  std::string name_;
  Words command_;
  bool durable_;
  Samples starts_, latencies_, requests_, megabytes_;
};

/// In turns, so that a drift of the machine's speed touches all alike.
void play_in_turns(Stage& stage, const Scale& scale, std::initializer_list<Rounds*> field) {
  for (std::size_t round = 0; round < scale.rounds; ++round) {
    for (Rounds* contender : field) contender->play(stage, scale.changes);
  }
}

Measure ratio(std::string name, double ours, double theirs, std::optional<double> at_most) {
  return {std::move(name), ours / theirs, "×", against(ours, theirs, "ms"), at_most};
}

Measure burst(Stage& stage) {
  const testing::TempDir state;
  Contender agent(stage.agent() + Words{"--state-dir", state.path()});
  const Events sent = stage.change(stage.topics(), 1ms, stage.topics());
  const std::int64_t behind = agent.collect(sent, sent.size()).back().time_ns - sent.back().time_ns;
  return {fmt::format("Caught up after a burst on {} topics", sent.size()), static_cast<double>(behind) / 1e6,
          "ms", "", 100};
}

/// With a cache file, and on the roster, as the service runs.
class Service {
 public:
  explicit Service(const Stage& stage)
      : daemon_(dir_, {"--zookeeper", stage.address(), "--state-dir", dir_ / "state", "--id", "bench"}) {
    const Words caught_up = {testing::program("topicconf"), "status", "--zookeeper", stage.address()};
    // It shows a lag only once its cache file is written.
    if (!testing::eventually([&] {
          return daemon_.ready() && testing::run(caught_up).out.find("live   0") != std::string::npos;
        }))
      throw std::runtime_error("the daemon did not load: " + daemon_.err());
  }
  ~Service() { daemon_.stop(); }
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;

  [[nodiscard]] double peak_megabytes() const {
    return static_cast<double>(daemon_.usage("VmHWM")) * 1024 / 1e6;
  }

  /// Fills its history and its feed of events, and lists the topics as the console does.
  void work(Stage& stage, std::size_t changes) const {
    const std::string last = std::to_string(stage.change(changes, 1ms, changes).back().value);
    if (!testing::eventually([&] { return daemon_.retention(Stage::topic(changes - 1)) == last; }))
      throw std::runtime_error("the daemon fell behind");
    std::ignore = daemon_.get("/v1/topics?limit=50&sort=retention.ms");
  }

 private:
  testing::TempDir dir_;
  testing::Daemon daemon_;
};

Measure idle(const Stage& stage, std::chrono::seconds time) {
  const Service service(stage);
  const double before = stage.requests();
  std::this_thread::sleep_for(time);
  return {"Requests a second when idle", (stage.requests() - before - 1) / static_cast<double>(time.count()),
          "", "", 2};
}

void measure_memory(Stage& stage, const Scale& scale, std::vector<Measure>& out) {
  for (const Stage::Values values : {Stage::Values::kAlike, Stage::Values::kAllDiffer}) {
    stage.rewrite(values);
    const Service service(stage);
    const bool alike = values == Stage::Values::kAlike;
    out.push_back({fmt::format("The daemon's peak memory, {} topics, all {}", stage.topics(),
                               alike ? "alike" : "different"),
                   service.peak_megabytes(), "MB", "", 64});
    if (alike) continue;
    service.work(stage, scale.small);
    out.push_back({fmt::format("The same after {} changes and a sorted listing", scale.small),
                   service.peak_megabytes(), "MB", "", 64});
  }
}

Measure warm_start(const Stage& stage, const Scale& scale, double from_zookeeper) {
  const testing::TempDir dir;
  const Words command = stage.agent() + Words{"--state-dir", dir.path()};
  Contender(command).stop();
  Samples starts;
  while (starts.size() < scale.rounds) starts.push_back(Contender(command).start_ms());
  return {.name = fmt::format("Start from the cache file, {} topics: faster than from ZooKeeper by",
                              stage.topics()),
          .value = from_zookeeper / median(starts),
          .unit = "×",
          .detail = against(median(starts), from_zookeeper, "ms"),
          .at_least = 10};
}

}  // namespace

void measure_following(const Scale& scale, Results& results) {
  std::vector<Measure>& out = results.measures;
  Stage stage;
  stage.grow(scale.small);
  for (std::size_t round = 0; round < scale.rounds; ++round)
    Contender(stage.floor()).stop();  // Warms the server's JIT.

  Rounds floor("Floor", stage.floor());
  Rounds plain("topicconf", stage.agent());
  Rounds durable("topicconf, durable", stage.agent(), true);
  Rounds curator("Curator 5.7", stage.jvm("curator"));
  Rounds kafka("Kafka 3.9", stage.jvm("kafka"));
  play_in_turns(stage, scale, {&floor, &plain, &durable, &curator, &kafka});
  // Starts of under a second vary by half, so five are too few to compare.
  for (std::size_t extra = 0; extra < 5 * scale.rounds; ++extra) {
    for (Rounds* contender : {&floor, &plain, &durable}) contender->start_only();
  }
  results.field = {floor.standing(), plain.standing(), durable.standing(), curator.standing(),
                   kafka.standing()};
  const Standing small = durable.standing();
  out.push_back(ratio("Change, median, against the floor", small.median, floor.standing().median, 1.6));
  out.push_back(ratio("Change, p99, against Curator", small.p99, curator.standing().p99, 1));
  out.push_back(ratio(fmt::format("Start to loaded, {} topics, against the floor", scale.small), small.start,
                      floor.standing().start, 1.2));
  out.push_back(burst(stage));
  out.push_back(idle(stage, scale.idle));

  stage.grow(scale.large);
  Rounds large_floor("Floor", stage.floor());
  Rounds large_durable("topicconf, durable", stage.agent(), true);
  play_in_turns(stage, scale, {&large_floor, &large_durable});
  const Standing large = large_durable.standing();
  out.push_back(
      ratio(fmt::format("Change, median, {} topics and entries against {}", scale.large, scale.small),
            large.median, small.median, 1.2));
  out.push_back(ratio("The same, against the floor there", large.median, large_floor.standing().median, 1.6));
  out.push_back({"Requests for each change there", large_durable.requests_per_change(), "", "", 5});
  out.push_back(ratio(fmt::format("Start to loaded, {} topics, against the floor", scale.large), large.start,
                      large_floor.standing().start, 1.2));
  out.push_back(warm_start(stage, scale, large.start));
  measure_memory(stage, scale, out);
}

void measure_fleet(const Scale& scale, Results& results) {
  Stage stage;
  stage.grow(scale.small / 10);
  Contender fleet(stage.agent() + Words{"--fleet", std::to_string(scale.fleet)});

  // Each change goes to a topic of its own, so that no agent can merge two.
  const std::size_t changes = scale.changes / 20;
  fleet.collect(stage.change(changes, 100ms, changes), changes * scale.fleet);
  const double requests = stage.requests();
  const double cpu = stage.server_cpu_ms();
  const Events sent = stage.change(changes, 300ms, changes);
  std::map<std::int64_t, std::int64_t> last_seen;
  for (const Event& seen : fleet.collect(sent, changes * scale.fleet)) last_seen[seen.value] = seen.time_ns;

  Samples spread;
  for (const Event& change : sent)
    spread.push_back(static_cast<double>(last_seen.at(change.value) - change.time_ns) / 1e6);
  const auto count = static_cast<double>(changes);
  const std::string agents = fmt::format("{} agents: ", scale.fleet);
  results.measures.push_back({agents + "until the last has a change, median", median(spread), "ms",
                              "at worst " + figure(percentile(spread, 100)) + " ms"});
  results.measures.push_back(
      {agents + "requests for each change", (stage.requests() - requests) / count, ""});
  results.measures.push_back(
      {agents + "the server's CPU time for each change", (stage.server_cpu_ms() - cpu) / count, "ms"});
}

}  // namespace topicconf::bench
