// A real ZooKeeper, from Debian's package.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "support/process.h"
#include "support/socket.h"
#include "support/temp_dir.h"

namespace topicconf::testing {

class ZooKeeperServer {
 public:
  /// Returns once it serves. `settings` are further lines of zoo.cfg.
  explicit ZooKeeperServer(Words settings = {});
  /// The one that tests share, each under its own chroot, when they need not disturb it.
  static ZooKeeperServer& shared();

  [[nodiscard]] std::uint16_t port() const { return port_.number(); }
  [[nodiscard]] std::string address() const { return port_.address(); }

  void start();
  void kill() { process_.reset(); }
  // These three need a stopped server.
  void wipe() const;
  void back_up() const;
  void restore() const;

  /// A figure from `mntr`, such as zk_watch_count.
  [[nodiscard]] std::int64_t metric(const std::string& name) const;

 private:
  [[nodiscard]] std::string ask(std::string_view word) const;

  Words settings_;
  TempDir dir_;
  ReservedPort port_;
  std::optional<Process> process_;
};

}  // namespace topicconf::testing
