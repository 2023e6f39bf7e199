#include "daemon/child.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <optional>
#include <system_error>
#include <thread>

#include <fmt/core.h>

#include <topicconf/units.h>

#include "base/text.h"

namespace topicconf::daemon {
namespace {

constexpr std::chrono::seconds kStopGrace{4};

/// The C client's socket is not close-on-exec, and glibc can close a whole range only from 2.34. So each
/// descriptor is named, with room for those that other threads open meanwhile.
void close_the_rest(posix_spawn_file_actions_t& files) {
  constexpr int kRoom = 1024;
  int highest = 0;
  std::error_code unlisted;
  for (const auto& open : std::filesystem::directory_iterator("/proc/self/fd", unlisted))
    highest = std::max(highest, to_integer<int>(open.path().filename().string()).value_or(0));
  for (int file = STDERR_FILENO + 1; file <= highest + kRoom; ++file)
    posix_spawn_file_actions_addclose(&files, file);
}

/// Returns errno, or 0.
int spawn(std::string program, const NextPart& input, pid_t& child) {
  // A file in memory, not a pipe: a program that never reads its input cannot block us.
  const int file = memfd_create("change", MFD_CLOEXEC);
  if (file < 0) return errno;
  if (write_parts(file, input) || lseek(file, 0, SEEK_SET) != 0) {
    close(file);
    return ENOMEM;
  }
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, file, STDIN_FILENO);
  close_the_rest(files);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

  const std::array<char*, 2> arguments = {program.data(), nullptr};
  const int error = posix_spawn(&child, program.c_str(), &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  close(file);
  return error;
}

}  // namespace

Result<void> run_child(const std::string& program, const NextPart& input, std::chrono::milliseconds timeout,
                       const std::stop_token& stop) {
  using std::chrono::steady_clock;
  pid_t child = 0;
  if (const int error = spawn(program, input, child); error != 0) {
    return Error(ErrorCode::kInternal,
                 fmt::format("cannot run {}: {}", program, std::generic_category().message(error)),
                 "it must be an executable file; a script needs a #! line");
  }
  const steady_clock::time_point start = steady_clock::now();
  int status = 0;
  std::optional<steady_clock::time_point> stop_by;
  while (waitpid(child, &status, WNOHANG) == 0) {
    const steady_clock::time_point now = steady_clock::now();
    if (stop.stop_requested() && !stop_by) stop_by = now + kStopGrace;
    if ((stop_by && now >= *stop_by) || now - start >= timeout) {
      kill(-child, SIGKILL);
      waitpid(child, &status, 0);
      if (stop.stop_requested())
        return Error(ErrorCode::kUnavailable, program + " was killed, as the daemon is stopping");
      return Error(ErrorCode::kUnavailable,
                   fmt::format("{} was killed after {}", program, format_duration(timeout)),
                   "raise --on-change-timeout");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  if (WIFEXITED(status) && WEXITSTATUS(status) == 0) return {};
  return Error(ErrorCode::kInternal, WIFEXITED(status)
                                         ? fmt::format("{} exited with {}", program, WEXITSTATUS(status))
                                         : fmt::format("{} died of signal {}", program, WTERMSIG(status)));
}

}  // namespace topicconf::daemon
