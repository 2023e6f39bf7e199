#include "support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "support/wait.h"

namespace topicconf::testing {

Words operator+(Words left, const Words& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

std::string program(std::string_view name) {
  const char* elsewhere =
      std::getenv("TOPICCONF_BIN");  // NOLINT(concurrency-mt-unsafe): no test sets the environment
  return (elsewhere == nullptr ? TOPICCONF_BIN_DIR : elsewhere) + ("/" + std::string(name));
}
std::string source_file(std::string_view path) { return TOPICCONF_SOURCE_DIR "/" + std::string(path); }

std::uint64_t knob(const char* name, std::uint64_t fallback) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): no test sets the environment
  return text == nullptr ? fallback : std::stoull(text);
}

Process::Process(const Words& command, const Words& environment) {
  Words words = Words{"setpriv",
                      "--pdeathsig",
                      "KILL",
                      "env",
                      "-u",
                      "TOPICCONF_ZOOKEEPER",
                      "TOPICCONF_CONFIG=" + dir_.write("conf", "socket=/nonexistent")} +
                environment + command;
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  std::array<int, 2> input{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, input.data()) != 0)
    throw std::runtime_error("socketpair");
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input[0], STDIN_FILENO);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, (dir_ / "out").c_str(),
                                   O_WRONLY | O_CREAT | O_APPEND, 0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, (dir_ / "err").c_str(),
                                   O_WRONLY | O_CREAT | O_APPEND, 0600);
  posix_spawn_file_actions_addclosefrom_np(&files,
                                           3);  // The ZooKeeper client's sockets are not close-on-exec.
  const int error = posix_spawnp(&pid_, argv[0], &files, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  close(input[0]);
  input_ = input[1];
  if (error != 0) throw std::runtime_error("cannot start " + command.front());
}

Process::~Process() {
  close_input();
  if (!running()) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Process::type(std::string_view input) const { send(input_, input.data(), input.size(), MSG_NOSIGNAL); }

void Process::close_input() {
  if (input_ >= 0) close(std::exchange(input_, -1));
}

std::int64_t Process::usage(const std::string& field) const {
  const std::string status = read_file("/proc/" + std::to_string(pid_) + "/status");
  return std::stoll(status.substr(status.find(field + ":") + field.size() + 1));
}

std::int64_t count_open_files(pid_t process) {
  return std::distance(std::filesystem::directory_iterator("/proc/" + std::to_string(process) + "/fd"), {});
}

void Process::signal(int number) const {
  if (!exit_) kill(pid_, number);
}

bool Process::running() {
  int status = 0;
  if (!exit_ && waitpid(pid_, &status, WNOHANG) == pid_)
    exit_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return !exit_;
}

int Process::wait() {
  if (!eventually([this] { return !running(); }))
    throw std::runtime_error("a process did not end; it said: " + out() + err());
  return *exit_;
}

Outcome run(const Words& command, const Words& environment) {
  Process process(command, environment);
  process.close_input();
  const int exit = process.wait();
  return {exit, process.out(), process.err()};
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace topicconf::testing
