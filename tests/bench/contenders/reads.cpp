// The cost of one read in a broker, beside what a broker would otherwise write for itself.
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <unordered_map>

#include <benchmark/benchmark.h>

#include <topicconf/testing.h>

namespace topicconf::bench {
namespace {

constexpr std::size_t kHandles = 1000;
constexpr std::size_t kNames = 10'000;

/// As a host would declare it by hand: a field for each key.
struct PlainConfig {
  std::array<std::int64_t, keys::kCount> values{};
};

struct World {
  World() {
    while (names.size() < kNames) {
      const std::string& name = names.emplace_back("topic-" + std::to_string(100'000 + names.size()));
      set(name, 1'000'000);
      plain[name] = std::make_shared<PlainConfig>();
    }
  }

  void set(const std::string& name, std::size_t bytes) {
    const Settings overrides = {{"max.message.bytes", std::to_string(bytes)},
                                {"retention.ms", "86400000"},
                                {"segment.ms", "3600000"}};
    if (!cluster.set(name, overrides)) std::abort();
  }

  TestCluster cluster = *TestCluster::open();
  std::vector<std::string> names;
  std::shared_mutex mutex;
  std::unordered_map<std::string, std::shared_ptr<PlainConfig>> plain;
};

World& world() {
  static World shared;
  return shared;
}

/// Each pass reads every item once, so that the loop's own bookkeeping is not what is timed.
template <class Item, class Read>
void cycle(benchmark::State& state, const std::vector<Item>& items, Read read) {
  while (state.KeepRunningBatch(std::ssize(items))) {
    for (const Item& item : items) benchmark::DoNotOptimize(read(item));
  }
}

void pointer(benchmark::State& state) {
  std::vector<const PlainConfig*> configs;
  while (configs.size() < kHandles) configs.push_back(world().plain.at(world().names[configs.size()]).get());
  cycle(state, configs,
        [](const PlainConfig* config) { return config->values[keys::kMaxMessageBytes.index]; });
}

void handle(benchmark::State& state) {
  std::vector<TopicHandle> handles;
  while (handles.size() < kHandles)
    handles.push_back(*world().cluster.agent().topic(world().names[handles.size()]));
  cycle(state, handles, [](const TopicHandle& topic) { return topic.get(keys::kMaxMessageBytes); });
}

/// The writer changes one of the handles' topics every millisecond.
void handle_with_writer(benchmark::State& state) {
  std::jthread writer;
  if (state.thread_index() == 0) {
    writer = std::jthread([](const std::stop_token& stop) {
      for (std::size_t change = 0; !stop.stop_requested(); ++change) {
        world().set(world().names[change % kHandles], change);
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
    });
  }
  handle(state);
}

// Lookups read a key that is inherited, which is our slower case.
void locked_map(benchmark::State& state) {
  cycle(state, world().names, [&all = world()](const std::string& name) {
    const std::shared_lock lock(all.mutex);
    return all.plain.find(name)->second->values[keys::kSegmentBytes.index];
  });
}

void by_name(benchmark::State& state) {
  cycle(state, world().names, [&agent = world().cluster.agent()](const std::string& name) {
    return *agent.get(name, keys::kSegmentBytes);
  });
}

void snapshot_by_name(benchmark::State& state) {
  cycle(state, world().names, [&agent = world().cluster.agent()](const std::string& name) {
    return agent.find(name)->get(keys::kSegmentBytes);
  });
}

BENCHMARK(pointer)->Threads(1);
BENCHMARK(handle)->Threads(1)->Threads(2);
BENCHMARK(handle_with_writer)->Threads(2);
BENCHMARK(locked_map)->Threads(1)->Threads(2);
BENCHMARK(by_name)->Threads(1)->Threads(2);
BENCHMARK(snapshot_by_name)->Threads(1)->Threads(2);

}  // namespace
}  // namespace topicconf::bench

BENCHMARK_MAIN();
