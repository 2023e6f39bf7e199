#include "support/proxy.h"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <vector>

#include "support/wait.h"

namespace topicconf::testing {
namespace {

std::uint32_t word_at(std::string_view bytes, std::size_t offset) {
  std::uint32_t word = 0;
  for (const char byte : bytes.substr(std::min(offset, bytes.size()), 4))
    word = word << 8U | static_cast<unsigned char>(byte);
  return word;
}

std::string to_word(std::uint32_t word) {
  const std::uint32_t big_endian = htonl(word);
  return {reinterpret_cast<const char*>(&big_endian), sizeof big_endian};
}

std::string framed(const std::string& body) {
  return to_word(static_cast<std::uint32_t>(body.size())) + body;
}

/// Removes one whole frame, with its length, from the front of `buffer`.
std::optional<std::string> take_frame(std::string& buffer) {
  if (buffer.size() < 4 || buffer.size() < 4 + word_at(buffer, 0)) return std::nullopt;
  std::string frame = buffer.substr(0, 4 + word_at(buffer, 0));
  buffer.erase(0, frame.size());
  return frame;
}

/// False at the end of input.
bool fill(const Socket& socket, std::string& buffer) {
  pollfd readable{.fd = socket.fd(), .events = POLLIN};
  if (poll(&readable, 1, 0) <= 0) return true;
  const std::string bytes = socket.receive({});
  buffer += bytes;
  return !bytes.empty();
}

}  // namespace

Proxy::Proxy(std::uint16_t server_port) : server_port_(server_port) {
  listener_.listen();
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Proxy::set(Mode mode) {
  const std::lock_guard lock(mutex_);
  if (mode == Mode::kCut || std::exchange(mode_, mode) == Mode::kSilent) links_.clear();
  mode_ = mode;
}

void Proxy::cut_and_expire() {
  set(Mode::kCut);
  const std::lock_guard lock(mutex_);
  // Take the session over with its id and password, and close it.
  const Socket server = Socket::connect(server_port_);
  server.send(framed(to_word(0) + to_word(0) + to_word(0) + welcome_.substr(8, 4 + 8 + 4 + 16)));
  std::ignore = server.receive(kPatience);
  constexpr std::int32_t kCloseSession = -11;
  server.send(framed(to_word(1) + to_word(static_cast<std::uint32_t>(kCloseSession))));
  std::ignore = server.receive_all();
}

void Proxy::refuse(Opcode opcode) {
  const std::lock_guard lock(mutex_);
  refused_ = opcode;
}

void Proxy::arm(const Trap& trap) {
  const std::lock_guard lock(mutex_);
  trap_ = trap;
  sprung_ = false;
}

bool Proxy::sprung() const {
  const std::lock_guard lock(mutex_);
  return sprung_;
}

void Proxy::release() {
  const std::lock_guard lock(mutex_);
  held_socket_.send(held_);
  std::ignore = held_socket_.receive(kPatience);  // Its reply, or the server's close.
}

int Proxy::count(Opcode opcode) const { return count(opcode, ""); }

int Proxy::count(Opcode opcode, const std::string& prefix) const {
  const std::lock_guard lock(mutex_);
  int total = 0;
  for (const auto& [request, times] : counts_)
    total += request.first == opcode && request.second.starts_with(prefix) ? times : 0;
  return total;
}

int Proxy::requests() const {
  const std::lock_guard lock(mutex_);
  int total = 0;
  for (const auto& [request, times] : counts_) total += request.first == kPing ? 0 : times;
  return total;
}

std::size_t Proxy::bytes() const {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

std::size_t Proxy::largest_reply() const {
  const std::lock_guard lock(mutex_);
  return largest_reply_;
}

void Proxy::reset_counts() {
  const std::lock_guard lock(mutex_);
  bytes_ = largest_reply_ = 0;
  counts_.clear();
}

void Proxy::run(const std::stop_token& stop) {
  std::vector<pollfd> watched;
  while (!stop.stop_requested()) {
    poll(watched.data(), watched.size(), 10);
    const std::lock_guard lock(mutex_);
    if (!watched.empty() && watched.front().revents != 0) {
      Socket client(accept4(listener_.fd(), nullptr, nullptr, SOCK_CLOEXEC));
      Socket server = mode_ == Mode::kCut ? Socket() : Socket::connect(server_port_);
      if (server) links_.push_back({std::move(client), std::move(server)});
    }
    if (mode_ != Mode::kSilent)
      links_.remove_if([this](Link& link) { return !pass_requests(link) || !pass_replies(link); });

    watched = {{.fd = listener_.fd(), .events = POLLIN}};
    for (const Link& link : links_) {
      if (mode_ == Mode::kSilent) break;
      watched.push_back({.fd = link.client.fd(), .events = POLLIN});
      watched.push_back({.fd = link.server.fd(), .events = POLLIN});
    }
  }
}

bool Proxy::pass_requests(Link& link) {
  const bool open = fill(link.client, link.from_client);
  while (const std::optional<std::string> frame = take_frame(link.from_client)) {
    if (!std::exchange(link.greeted, true)) {
      link.server.send(*frame);
    } else if (!pass_request(link, *frame)) {
      return false;
    }
  }
  return open;
}

bool Proxy::pass_request(Link& link, const std::string& frame) {
  const auto opcode = static_cast<int>(word_at(frame, 8));
  bytes_ += frame.size();
  ++counts_[{opcode, frame.size() > 16 ? frame.substr(16, word_at(frame, 12)) : ""}];
  if (opcode == refused_) {
    constexpr std::int32_t kThrottled = -127;
    link.client.send(framed(frame.substr(4, 4) + to_word(0) + to_word(0) +
                            to_word(static_cast<std::uint32_t>(kThrottled))));
    return true;
  }
  if (!trap_ || link.doomed_xid || opcode == kPing || (trap_->opcode && opcode != *trap_->opcode) ||
      trap_->skip-- > 0) {
    link.server.send(frame);
    return true;
  }
  if (trap_->hold) {
    held_ = frame;
    held_socket_ = std::move(link.server);
  } else {
    link.server.send(frame.substr(0, trap_->bytes));
    if (trap_->bytes >= frame.size()) {
      link.doomed_xid = frame.substr(4, 4);
      return true;
    }
  }
  mode_ = std::exchange(trap_, std::nullopt)->then;
  sprung_ = true;
  return false;
}

bool Proxy::pass_replies(Link& link) {
  const bool open = fill(link.server, link.from_server);
  while (const std::optional<std::string> frame = take_frame(link.from_server)) {
    if (!std::exchange(link.welcomed, true)) {
      welcome_ = *frame;
    } else if (frame->substr(4, 4) == link.doomed_xid) {
      mode_ = std::exchange(trap_, std::nullopt)->then;
      sprung_ = true;
      return false;
    }
    bytes_ += frame->size();
    largest_reply_ = std::max(largest_reply_, frame->size());
    link.client.send(*frame);
  }
  return open;
}

}  // namespace topicconf::testing
