#include "bench/stage.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <thread>

#include <fmt/format.h>

#include "async/wait.h"
#include "bench/contenders/witness.h"
#include "support/expect.h"
#include "support/jvm.h"
#include "support/wait.h"
#include "zk/connect.h"
#include "znode/paths.h"

namespace topicconf::bench {
namespace {

using namespace std::chrono_literals;

double to_ms(std::int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e6; }

std::string config(std::int64_t retention, std::size_t variety = 0) {
  return testing::config_json({{"retention.ms", std::to_string(retention)},
                               {"max.message.bytes", std::to_string(2'000'000 + variety)},
                               {"segment.ms", std::to_string(3'600'000 + variety)}});
}

zk::Request entry(const std::string& topic) {
  return zk::create("/config/changes/config_change_", testing::v2_entry("topics/" + topic),
                    testing::open_acl(), zk::Mode::kSequential);
}

using Steps = std::vector<zk::Request>;

async::Task<> send_in_turn(zk::Client& client, const Steps& steps, std::size_t& done) {
  for (const zk::Request& step : steps) {
    const zk::Reply reply = co_await client.send(step);
    if (!reply.ok()) co_return;
  }
  ++done;
}

/// Fills in the time of each of `sent`.
async::Task<bool> send_paced(zk::Client& client, const std::vector<Steps>& changes, async::Duration gap,
                             Events& sent) {
  co_await client.wait_connected(testing::kPatience);
  std::vector<async::Job> jobs;
  jobs.reserve(changes.size());
  std::size_t done = 0;
  async::Instant due = client.loop().now();
  for (std::size_t i = 0; i < changes.size(); ++i, due += gap) {
    co_await async::sleep(client.loop(), due - client.loop().now());
    sent[i].time_ns = monotonic_ns();
    jobs.emplace_back(send_in_turn(client, changes[i], done), [](const std::exception_ptr& /*failure*/) {});
  }
  while (!jobs.back().done()) co_await async::sleep(client.loop(), 1ms);
  co_return done == changes.size();
}

}  // namespace

double percentile(Samples samples, double rank) {
  std::ranges::sort(samples);
  return samples.at(static_cast<std::size_t>(std::ceil(static_cast<double>(samples.size()) * rank / 100)) -
                    1);
}

// Not a testing::Process, whose wrappers and polling would be a large part of a few milliseconds.
Cost run_timed(const Words& command, const std::set<int>& expected) {
  std::vector<char*> argv;
  for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  const testing::TempDir dir;
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, (dir / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, (dir / "err").c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t pid = 0;
  int status = -1;
  rusage usage{};
  const std::int64_t start = monotonic_ns();
  if (posix_spawnp(&pid, argv[0], &files, nullptr, argv.data(), environ) == 0) wait4(pid, &status, 0, &usage);
  const double took = to_ms(monotonic_ns() - start);
  posix_spawn_file_actions_destroy(&files);
  if (!WIFEXITED(status) || !expected.contains(WEXITSTATUS(status)))
    throw std::runtime_error(command.front() + " failed: " + testing::read_file(dir / "err"));
  const auto in_ms = [](const timeval& time) {
    return to_ms(time.tv_sec * 1'000'000'000 + time.tv_usec * 1000);
  };
  return {took, in_ms(usage.ru_utime) + in_ms(usage.ru_stime)};
}

Contender::Contender(const Words& command) : started_ns_(monotonic_ns()), process_(command) {
  start_ms_ = to_ms(std::stoll(read_line().substr(std::string_view("ready ").size())) - started_ns_);
}

double Contender::peak_megabytes() const { return static_cast<double>(process_.usage("VmHWM")) * 1024 / 1e6; }

Events Contender::collect(const Events& sent, std::size_t count) {
  process_.type(fmt::format("{} {}\n", sent.back().value, count));
  std::istringstream answer(read_line().substr(std::string_view("seen").size()));
  Events seen;
  for (Event event{}; answer >> event.value >> event.time_ns;) seen.push_back(event);
  return seen;
}

Samples Contender::latencies(const Events& sent) {
  const Events seen = collect(sent);
  Samples samples;
  auto first = seen.begin();
  for (const Event& change : sent) {
    while (first->value < change.value) ++first;
    samples.push_back(to_ms(first->time_ns - change.time_ns));
  }
  return samples;
}

void Contender::stop() {
  process_.close_input();
  process_.wait();
}

std::string Contender::read_line() {
  std::string line;
  bool ended = false;
  for (int minutes = 0; minutes < 5 && !ended; ++minutes) {  // A hundred agents can take that long to load.
    ended = testing::eventually([&] {
      line = process_.out().substr(consumed_);
      return line.ends_with('\n') || !process_.running();
    });
  }
  if (!ended || !line.ends_with('\n'))
    throw std::runtime_error("a contender did not answer: " + process_.err());
  consumed_ += line.size();
  return line;
}

Stage::Stage(const Words& settings)
    : server_({.settings = Words{"snapCount=10000000"} + settings, .environment = {"ZOOKEEPER_HEAP=2g"}}),
      tree_(server_.address()) {
  tree_.init();
  tree_.add_broker(0);
}

std::string Stage::topic(std::size_t index) { return fmt::format("topic-{:06}", index); }

void Stage::grow(std::size_t topics, With with) {
  std::vector<zk::Request> multis;
  for (; topics_ < topics; ++topics_) {
    const std::string name = topic(topics_);
    const std::string assignment = znode::assignment_path(name);
    if (multis.empty() || topics_ % 100 == 0) multis.push_back(zk::multi({}));
    const auto create = [&](const std::string& path, const std::string& data) {
      multis.back().steps.push_back(zk::create(path, data, testing::open_acl()));
    };
    create(znode::config_path(name), config(86'400'000, topics_));
    create(assignment, R"({"version":1,"partitions":{"0":[0]}})");
    if (with == With::kEntries) {
      multis.back().steps.push_back(entry(name));
      continue;
    }
    create(assignment + "/partitions", "");
    create(assignment + "/partitions/0", "");
    create(znode::state_path(name, 0),
           R"({"controller_epoch":1,"leader":0,"version":1,"leader_epoch":0,"isr":[0]})");
  }
  tree_.apply_all(multis);
}

void Stage::trim() {
  const std::vector<std::string> entries = tree_.children(znode::kChanges);
  std::vector<zk::Request> multis;
  for (std::size_t i = 0; i + topics_ < entries.size(); ++i) {
    if (i % 500 == 0) multis.push_back(zk::multi({}));
    multis.back().steps.push_back(zk::remove(znode::child_path(znode::kChanges, entries[i])));
  }
  tree_.apply_all(multis);
}

void Stage::settle() const {
  for (double before = 0; requests() - before > 10; std::this_thread::sleep_for(200ms)) before = requests();
}

Events Stage::change(std::size_t count, std::chrono::microseconds gap, std::size_t spread, Write write) {
  Events sent;
  std::vector<Steps> changes;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string name = topic(i % spread);
    sent.push_back({.value = ++last_value_});
    const Steps steps = {zk::set(znode::config_path(name), config(last_value_)), entry(name)};
    changes.push_back(write == Write::kOneMulti ? Steps{zk::multi(steps)} : steps);
  }
  const std::unique_ptr<async::Loop> loop = async::make_event_loop();
  const std::unique_ptr<zk::Client> client =
      zk::connect(*loop, testing::must(Ensemble::parse(address())), 18s, {});
  if (!async::run_to_end(*loop, send_paced(*client, changes, gap, sent)))
    throw std::runtime_error("a write failed");
  return sent;
}

Words Stage::floor(const Words& parents) const {
  return Words{testing::program("bench-floor"), address(), znode::config_path(topic(0))} + parents;
}

Words Stage::limit() const { return {testing::program("bench-limit"), std::to_string(port())}; }

Words Stage::agent() const { return {testing::program("bench-agent"), address()}; }

Words Stage::jvm(const std::string& listener) const {
  return testing::java({"topicconf.Contender", listener, address()});
}

double Stage::requests() const { return static_cast<double>(server_.metric("zk_packets_received")); }

double Stage::server_cpu_ms() const {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(server_.process().pid(), &clock) != 0 || clock_gettime(clock, &time) != 0)
    throw std::runtime_error("cannot read the server's CPU time");
  return static_cast<double>(time.tv_sec) * 1e3 + to_ms(time.tv_nsec);
}

}  // namespace topicconf::bench
