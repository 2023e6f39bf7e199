// What the server is asked when a whole fleet of services does one thing, at two sizes of the fleet.
#include <array>
#include <deque>
#include <functional>
#include <thread>

#include <fmt/format.h>

#include "bench/scenarios.h"
#include "support/daemon.h"
#include "support/wait.h"
#include "znode/paths.h"

namespace topicconf::bench {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

void await(const std::function<bool()>& condition) {
  if (!testing::eventually(condition)) throw std::runtime_error("the fleet did not catch up");
}

/// Each service has a broker of its own.
class Fleet {
 public:
  Fleet(std::size_t size, const Scale& scale) : quiet_(scale.idle / 2) {
    stage_.grow(scale.fleet);
    for (std::size_t i = 0; i < size; ++i) {
      const std::string id = std::to_string(i);
      if (i > 0) stage_.tree().add_broker(static_cast<BrokerId>(i));
      services_.emplace_back(dir_, Words{"--zookeeper", stage_.address(), "--state-dir", dir_ / id, "--id",
                                         id, "--broker-id", id});
    }
    for (const testing::Daemon& service : services_) await([&] { return service.ready(); });
    // They read the brokers, and one another, a few times after their start.
    std::this_thread::sleep_for(7 * scale.idle);
    idle_rate_ = count([] {}) / std::chrono::duration<double>(quiet_).count();
  }

  double scrape() {
    return count([&] {
      for (const testing::Daemon& service : services_) {
        if (service.get("/metrics").body.find("topicconf_recent_cuts") == std::string::npos)
          throw std::runtime_error("a scrape failed");
      }
    });
  }

  double damage() {
    const std::string topic = Stage::topic(0);
    const std::string good = stage_.tree().get(znode::config_path(topic));
    const auto write = [&](const std::string& data, const std::string& state) {
      // Twice, so that a write has been missed, and no service may put an end to the damage.
      stage_.tree().apply(zk::multi(std::vector(2, zk::set(znode::config_path(topic), data))));
      stage_.tree().add_entry(testing::v2_entry("topics/" + topic));
      for (const testing::Daemon& service : services_)
        await([&] { return service.get("/v1/topics/" + topic).json().at("state") == state; });
    };
    const double requests = count([&] { write("{", "invalid"); });
    write(good, "ok");
    return requests;
  }

  /// From just after they are made until all are carried out.
  double revert() {
    Words alter = {testing::program("topicconf"),
                   "configs",
                   "--alter",
                   "--zookeeper",
                   stage_.address(),
                   "--add-config",
                   "flush.ms=5",
                   "--for",
                   "3s"};
    for (std::size_t i = 1; i < stage_.topics(); ++i) alter = alter + Words{"--topic", Stage::topic(i)};
    time_process(alter);
    return count([&] {
      while (!stage_.tree().children(znode::kReverts).empty()) std::this_thread::sleep_for(500ms);
    });
  }

 private:
  /// Through `work` and a quiet time after it, less what the fleet asks when it is idle.
  double count(const std::function<void()>& work) {
    const Clock::time_point began = Clock::now();
    const double before = stage_.requests();
    work();
    std::this_thread::sleep_for(quiet_);
    return stage_.requests() - before -
           idle_rate_ * std::chrono::duration<double>(Clock::now() - began).count();
  }

  Stage stage_;
  testing::TempDir dir_;
  std::deque<testing::Daemon> services_;
  std::chrono::milliseconds quiet_;
  double idle_rate_ = 0;
};

}  // namespace

void measure_growth(const Scale& scale, Results& results) {
  const std::array sizes = {std::max<std::size_t>(scale.fleet / 10, 1), scale.fleet};
  std::vector<Samples> counts;
  for (const std::size_t size : sizes) {
    Fleet fleet(size, scale);
    counts.push_back({fleet.scrape(), fleet.damage(), fleet.revert()});
  }
  const std::array names = {std::string("A scrape of every service"), std::string("One damaged topic"),
                            fmt::format("{} reverts", scale.fleet - 1)};
  for (std::size_t i = 0; i < names.size(); ++i) {
    results.measures.push_back(
        {fmt::format("{}: requests with {} services against {}", names[i], sizes[1], sizes[0]),
         counts[1][i] / counts[0][i], "×", against(counts[1][i], counts[0][i], ""), 12});
  }
}

}  // namespace topicconf::bench
