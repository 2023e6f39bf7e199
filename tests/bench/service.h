// The daemon as the service runs it: with a cache file, and on the roster.
#pragma once

#include <regex>

#include "bench/stage.h"
#include "support/daemon.h"
#include "support/wait.h"

namespace topicconf::bench {

class Service {
 public:
  Service(const Stage& stage, const Words& more = {}, const std::string& address = {})
      : daemon_(dir_, Words{"--zookeeper", address.empty() ? stage.address() : address, "--state-dir",
                            dir_ / "state", "--id", "bench"} +
                          more),
        address_(stage.address()) {
    await_caught_up();
  }
  ~Service() { daemon_.stop(); }
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;

  /// It shows a lag only once its cache file is written.
  void await_caught_up() const {
    const Words status = {testing::program("topicconf"), "status", "--zookeeper", address_};
    if (!testing::eventually([&] {
          return daemon_.ready() &&
                 std::regex_search(testing::run(status).out, std::regex("bench .*live +0"));
        }))
      throw std::runtime_error("the daemon did not catch up: " + daemon_.err());
  }
  [[nodiscard]] const testing::Daemon& daemon() const { return daemon_; }
  [[nodiscard]] double peak_megabytes() const {
    return static_cast<double>(daemon_.usage("VmHWM")) * 1024 / 1e6;
  }

 private:
  testing::TempDir dir_;
  testing::Daemon daemon_;
  std::string address_;
};

}  // namespace topicconf::bench
