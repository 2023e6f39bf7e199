#include "support/zookeeper_server.h"

#include <utility>

#include "support/wait.h"

namespace topicconf::testing {

ZooKeeperServer::ZooKeeperServer(Words settings) : settings_(std::move(settings)) { start(); }

ZooKeeperServer& ZooKeeperServer::shared() {
  static ZooKeeperServer server;
  return server;
}

void ZooKeeperServer::start() {
  // Tests are short, so the JVM's optimising compiler would only take a core from them.
  process_.emplace(Words{source_file("scripts/zookeeper"), dir_.path(), std::to_string(port())} + settings_,
                   Words{"JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1"});
  const bool settled =
      eventually([this] { return !process_->running() || ask("srvr").find("Mode:") != std::string::npos; });
  if (!settled || !process_->running())
    throw std::runtime_error("ZooKeeper did not start; run ./dev setup. " + process_->err());
}

void ZooKeeperServer::wipe() const { std::filesystem::remove_all(dir_ / "data"); }

void ZooKeeperServer::back_up() const {
  std::filesystem::copy(dir_ / "data", dir_ / "backup", std::filesystem::copy_options::recursive);
}

void ZooKeeperServer::restore() const {
  wipe();
  std::filesystem::rename(dir_ / "backup", dir_ / "data");
}

std::int64_t ZooKeeperServer::metric(const std::string& name) const {
  const Socket socket = Socket::connect(port());
  socket.send("mntr");
  const std::string report = socket.receive_all();
  return std::stoll(report.substr(report.find(name + "\t") + name.size()));
}

std::string ZooKeeperServer::ask(std::string_view word) const {
  const Socket socket = Socket::connect(port());
  if (!socket) return {};
  socket.send(word);
  // A server that is still starting may accept a connection, and then neither answer nor close it.
  return socket.receive(std::chrono::milliseconds(200));
}

}  // namespace topicconf::testing
