// One TCP connection to a server, with or without TLS, that carries whole packets.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>

#include "zk/asio/tls.h"
#include "zk/resolve.h"

namespace topicconf::zk {

/// It lives on the thread that runs its io_context.
class PacketLink : public std::enable_shared_from_this<PacketLink> {
 public:
  static constexpr std::size_t kTailBytes = 68;  ///< Those of a Stat.

  struct Events {
    std::function<void()> opened;
    /// How much to keep of the packet that is beginning. It may close the link.
    std::function<std::size_t(std::size_t size)> room;
    /// If it lacked room, the bytes before its last `kTailBytes` are missing.
    std::function<void(std::string_view packet, bool is_whole)> received;
    std::function<void()> heard;  ///< Bytes came, if only part of a packet.
    /// With the cause, if TLS refused. Nothing follows.
    std::function<void(const std::optional<Error>& refusal)> broke;
  };

  /// `tls` is null for plain text.
  PacketLink(boost::asio::io_context& io, Address address, const TlsContext& tls, Events events);

  void open(bool check_host);
  /// Only once it has opened.
  void send(std::string_view bytes);
  /// No event follows.
  void close();

  [[nodiscard]] const Address& address() const { return address_; }

 private:
  void read();
  void deliver(std::string_view bytes);
  void write();
  /// False if the operation failed, or the link has been closed.
  bool goes_on(const boost::system::error_code& error);

  Address address_;
  Events events_;
  boost::asio::ip::tcp::socket socket_;
  std::optional<boost::asio::ssl::stream<boost::asio::ip::tcp::socket&>> tls_;
  bool closed_ = false;
  std::array<char, 64 << 10> block_{};
  std::string input_;  ///< What is kept of the packet that is coming in, or of its length.
  struct Incoming {
    std::size_t kept;
    std::size_t to_drop;
    bool is_whole;
  };
  std::optional<Incoming> incoming_;
  std::string queued_;
  std::string writing_;
};

}  // namespace topicconf::zk
