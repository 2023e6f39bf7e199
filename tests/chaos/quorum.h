// A real ensemble of three, and a client's own links to it.
#pragma once

#include <algorithm>
#include <array>
#include <deque>

#include <fmt/format.h>

#include "support/proxy.h"
#include "support/wait.h"
#include "support/zookeeper_server.h"

namespace topicconf::testing {

class Quorum {
 public:
  static constexpr std::size_t kSize = 3;

  Quorum() {
    // Ticks are 100 ms. The limits allow for a JVM that starts on a busy machine.
    Words settings = {"initLimit=100", "syncLimit=15", "snapCount=2000"};
    for (std::size_t i = 0; i < kSize; ++i) {
      settings.push_back(
          fmt::format("server.{}={}:{}", i + 1, peer_ports_.at(i).address(), election_ports_.at(i).number()));
    }
    while (servers.size() < kSize)
      servers.emplace_back(ZooKeeperServer::Options{settings, static_cast<int>(servers.size() + 1)});
    settle();
  }

  /// Waits until every server serves, and returns the leader.
  ZooKeeperServer& settle() {
    ZooKeeperServer* leader = nullptr;
    const auto whole = [&] {
      leader = leader_other_than(nullptr);
      return leader != nullptr &&
             std::ranges::count(servers, "follower", &ZooKeeperServer::mode) == kSize - 1;
    };
    if (!eventually(whole)) throw std::runtime_error("the ensemble did not recover");
    return *leader;
  }

  ZooKeeperServer* leader_other_than(const ZooKeeperServer* fallen) {
    const auto leader = std::ranges::find_if(servers, [&](const ZooKeeperServer& server) {
      return &server != fallen && server.mode() == "leader";
    });
    return leader == servers.end() ? nullptr : &*leader;
  }

  [[nodiscard]] std::string address() const {
    return fmt::format("{},{},{}", servers[0].address(), servers[1].address(), servers[2].address());
  }

  std::deque<ZooKeeperServer> servers;

 private:
  std::array<ReservedPort, kSize> peer_ports_;
  std::array<ReservedPort, kSize> election_ports_;
};

class Links {
 public:
  explicit Links(const Quorum& quorum) {
    for (const ZooKeeperServer& server : quorum.servers) proxies_.emplace_back(server.port());
  }

  [[nodiscard]] std::string address() const {
    return fmt::format("{},{},{}", proxies_[0].address(), proxies_[1].address(), proxies_[2].address());
  }
  void set(Proxy::Mode mode) {
    for (Proxy& proxy : proxies_) proxy.set(mode);
  }
  void arm(const Proxy::Trap& trap) {
    for (Proxy& proxy : proxies_) proxy.arm(trap);
  }

 private:
  std::deque<Proxy> proxies_;
};

}  // namespace topicconf::testing
