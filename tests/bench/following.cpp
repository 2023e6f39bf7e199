// How fast an agent loads and follows, and what that costs it and the server.
#include <map>
#include <thread>

#include <fmt/format.h>

#include "bench/scenarios.h"
#include "bench/service.h"

namespace topicconf::bench {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::microseconds kGap = 2ms;
/// With five rounds of so many thousands, a p99 rests on the slowest hundred.
constexpr std::size_t kTimed = 2;

/// One contender's rounds, pooled.
class Rounds {
 public:
  /// An agent of ours gets a new cache file each time.
  Rounds(std::string name, Words command, std::vector<Write> writes = {Write::kOneMulti, Write::kTwoSteps})
      : name_(std::move(name)), command_(std::move(command)), writes_(std::move(writes)) {}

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
    for (const Write write : writes_) {
      stage.settle();
      const double before = stage.requests();
      const Samples round = contender.latencies(stage.change(kTimed * changes, kGap, 1, write));
      if (write == Write::kOneMulti)  // Less the write itself.
        requests_.push_back((stage.requests() - before) / static_cast<double>(kTimed * changes) - 1);
      latencies_[write].insert(latencies_[write].end(), round.begin(), round.end());
    }
    megabytes_.push_back(contender.peak_megabytes());
    contender.stop();
  }

  [[nodiscard]] double latency(Write write, double rank = 50) const {
    return percentile(latencies_.at(write), rank);
  }
  [[nodiscard]] double start() const { return median(starts_); }
  [[nodiscard]] double requests_per_change() const { return median(requests_); }
  [[nodiscard]] Standing standing() const {
    return {name_,
            latency(Write::kOneMulti),
            latency(Write::kOneMulti, 99),
            latency(Write::kTwoSteps),
            latency(Write::kTwoSteps, 99),
            start(),
            median(megabytes_)};
  }

 private:
  [[nodiscard]] Words command(const testing::TempDir& state) const {
    return command_ + (name_.starts_with("topicconf") ? Words{"--state-dir", state.path()} : Words{});
  }

  std::string name_;
  Words command_;
  std::vector<Write> writes_;
  std::map<Write, Samples> latencies_;
  Samples starts_, requests_, megabytes_;
};

/// The contenders that are measured at every size.
struct Field {
  Field(const Stage& stage, const std::vector<Write>& writes)
      : limit("Limit", stage.limit(), writes),
        floor("Bare C client", stage.floor(), writes),
        ours("topicconf", stage.agent(), writes) {}

  void start_in_turns(std::size_t times) {
    for (std::size_t turn = 0; turn < times; ++turn) {
      for (Rounds* contender : {&limit, &floor, &ours}) contender->start_only();
    }
  }

  void compare_starts(std::size_t topics, std::vector<Measure>& out) const {
    const std::string start = fmt::format("Start to loaded, {} topics", topics);
    out.push_back(ratio(start + ", against the limit", ours.start(), limit.start(), 2.5));
    out.push_back(gain(start + ": faster than the bare C client by", ours.start(), floor.start(), 8));
  }

  Rounds limit, floor, ours;
};

/// In turns, so that a drift of the machine's speed touches all alike.
void play_in_turns(Stage& stage, const Scale& scale, std::initializer_list<Rounds*> field) {
  for (std::size_t round = 0; round < scale.rounds; ++round) {
    for (Rounds* contender : field) contender->play(stage, scale.changes);
  }
}

void compare_changes(const Rounds& ours, const Rounds& curator, std::vector<Measure>& out) {
  for (const auto& [write, name] :
       {std::pair(Write::kOneMulti, "One multi"), std::pair(Write::kTwoSteps, "Two steps")}) {
    for (const auto& [rank, label] : {std::pair(50, "median"), std::pair(99, "p99")}) {
      out.push_back(ratio(fmt::format("{}, {}, against Curator", name, label), ours.latency(write, rank),
                          curator.latency(write, rank), 1));
    }
  }
}

/// One that is small enough to keep the C client.
void measure_ordinary_cluster(Stage& stage, const Scale& scale, std::vector<Measure>& out) {
  stage.grow(scale.small / 20);
  Field field(stage, {Write::kOneMulti});
  field.floor.play(stage, scale.changes);
  field.ours.play(stage, scale.changes);
  field.start_in_turns(3 * scale.rounds);
  const std::string name = fmt::format("{} topics, against the bare C client: ", stage.topics());
  out.push_back(ratio(name + "start to loaded", field.ours.start(), field.floor.start(), 2));
  out.push_back(ratio(name + "one multi, median", field.ours.latency(Write::kOneMulti),
                      field.floor.latency(Write::kOneMulti), 1.6));
}

Measure burst(Stage& stage) {
  const testing::TempDir state;
  Contender agent(stage.agent() + Words{"--state-dir", state.path()});
  const Events sent = stage.change(stage.topics(), 1ms, stage.topics());
  const std::int64_t behind = agent.collect(sent, sent.size()).back().time_ns - sent.back().time_ns;
  return {fmt::format("Caught up after a burst on {} topics", sent.size()), static_cast<double>(behind) / 1e6,
          "ms", "", 100};
}

Measure idle(const Stage& stage, std::chrono::seconds time) {
  const Service service(stage);
  stage.settle();  // It first reads where each topic's partitions lie.
  const double before = stage.requests();
  std::this_thread::sleep_for(time);
  return {"Requests a second when idle", (stage.requests() - before - 1) / static_cast<double>(time.count()),
          "", "", 2};
}

void measure_warm_start(const Stage& stage, const Scale& scale, std::vector<Measure>& out) {
  const testing::TempDir dir;
  const auto start = [&](const char* mode) {
    Contender contender(stage.agent() + Words{mode, dir.path()});
    contender.stop();
    return contender.start_ms();
  };
  start("--in-sync");
  Samples stale;
  Samples in_sync;
  Samples requests;
  while (stale.size() < (scale.rounds + 1) / 2) {
    stale.push_back(start("--state-dir"));
    const double before = stage.requests();
    in_sync.push_back(start("--in-sync"));
    requests.push_back(stage.requests() - before);
  }
  const std::string name = fmt::format("Warm restart, {} topics: ", stage.topics());
  out.push_back({name + "to stale values", median(stale), "ms"});
  out.push_back({name + "to in sync", median(in_sync), "ms"});
  out.push_back({name + "requests", median(requests), "", "", 500});
}

}  // namespace

void measure_following(const Scale& scale, Results& results) {
  std::vector<Measure>& out = results.measures;
  Stage stage;
  measure_ordinary_cluster(stage, scale, out);
  stage.grow(scale.small);
  stage.trim();
  for (std::size_t round = 0; round < scale.rounds; ++round) {  // Warms the server's JIT.
    for (const Words& command : {stage.floor(), stage.limit()}) Contender(command).stop();
  }

  Field small(stage, {Write::kOneMulti, Write::kTwoSteps});
  Rounds curator("Curator 5.7", stage.jvm("curator"));
  Rounds kafka("Kafka 3.9", stage.jvm("kafka"));
  play_in_turns(stage, scale, {&small.limit, &small.floor, &small.ours, &curator, &kafka});
  small.start_in_turns(3 * scale.rounds);  // Starts of under a second vary by half, so five are too few.
  for (const Rounds* contender : {&small.limit, &small.floor, &small.ours, &curator, &kafka})
    results.field.push_back(contender->standing());
  compare_changes(small.ours, curator, out);
  small.compare_starts(scale.small, out);
  out.push_back(burst(stage));
  out.push_back(idle(stage, scale.idle));

  stage.grow(scale.large);
  stage.trim();
  Field large(stage, {Write::kOneMulti});
  large.start_in_turns(scale.rounds);
  large.compare_starts(scale.large, out);
  large.ours.play(stage, scale.changes);
  out.push_back(
      ratio(fmt::format("One multi, median, {} topics and entries against {}", scale.large, scale.small),
            large.ours.latency(Write::kOneMulti), small.ours.latency(Write::kOneMulti), 1.2));
  out.push_back({"Requests for each change there", large.ours.requests_per_change(), "", "", 5});
  measure_warm_start(stage, scale, out);
}

}  // namespace topicconf::bench
