// Child processes. Each dies with its Process, and with the test program.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/temp_dir.h"

namespace topicconf::testing {

using Words = std::vector<std::string>;
Words operator+(Words left, const Words& right);

/// A program of this build or of $TOPICCONF_BIN, and a file of the source tree.
std::string program(std::string_view name);
std::string source_file(std::string_view path);

/// A number from the environment, with which a run is made longer or repeated.
std::uint64_t knob(const char* name, std::uint64_t fallback);

std::int64_t count_open_files(pid_t process);

class Process {
 public:
  /// `environment` holds NAME=VALUE additions. No child finds a ZooKeeper or a service of this host.
  explicit Process(const Words& command, const Words& environment = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] std::string out() const { return read_file(dir_ / "out"); }
  [[nodiscard]] std::string err() const { return read_file(dir_ / "err"); }
  void type(std::string_view input) const;
  void close_input();

  /// A figure of /proc/PID/status, such as Threads, or VmRSS in KiB.
  [[nodiscard]] std::int64_t usage(const std::string& field) const;

  void signal(int number) const;
  bool running();
  /// The exit code, or 128 plus the signal. Throws if the process does not end.
  int wait();

 private:
  TempDir dir_;
  pid_t pid_ = -1;
  int input_ = -1;
  std::optional<int> exit_;
};

struct Outcome {
  int exit = 0;
  std::string out;
  std::string err;
};
Outcome run(const Words& command, const Words& environment = {});

std::vector<std::string> lines_of(const std::string& text);

}  // namespace topicconf::testing
