#include "zk/asio/link.h"

#include <fcntl.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include <boost/asio/write.hpp>
#include <boost/endian/conversion.hpp>

namespace topicconf::zk {

namespace asio = boost::asio;
using boost::system::error_code;

PacketLink::PacketLink(asio::io_context& io, Address address, const TlsContext& tls, Events events)
    : address_(std::move(address)), events_(std::move(events)), socket_(io) {
  if (!tls) return;
  SSL_CTX_up_ref(tls.get());
  asio::ssl::context context(tls.get());  // The stream keeps its own hold on what this wraps.
  tls_.emplace(socket_, context);
}

void PacketLink::open(bool check_host) {
  const auto begin = [self = shared_from_this()](const error_code& error) {
    if (!self->goes_on(error)) return;
    self->read();
    self->events_.opened();
  };
  const asio::ip::tcp::endpoint endpoint(asio::ip::make_address(address_.ip), address_.server.port);
  socket_.async_connect(endpoint, [self = shared_from_this(), begin, check_host](error_code error) {
    if (!error) std::ignore = self->socket_.set_option(asio::ip::tcp::no_delay(true), error);
    if (error || !self->tls_ || self->closed_) return begin(error);
    if (!expect_server(self->tls_->native_handle(), self->address_, check_host))
      return begin(asio::error::invalid_argument);
    self->tls_->async_handshake(asio::ssl::stream_base::client, begin);
  });
  fcntl(socket_.native_handle(), F_SETFD, FD_CLOEXEC);
}

void PacketLink::send(std::string_view bytes) {
  queued_ += bytes;
  if (writing_.empty()) write();
}

void PacketLink::close() {
  closed_ = true;
  error_code ignored;
  std::ignore = socket_.close(ignored);
}

bool PacketLink::goes_on(const error_code& error) {
  if (closed_ || !error) return !closed_;
  close();
  const unsigned long code =
      error.category() == asio::error::get_ssl_category() ? static_cast<unsigned>(error.value()) : 0;
  events_.broke(tls_ ? explain_tls_failure(tls_->native_handle(), code, address_.server) : std::nullopt);
  return false;
}

void PacketLink::read() {
  const auto done = [self = shared_from_this()](const error_code& error, std::size_t size) {
    if (!self->goes_on(error)) return;
    self->events_.heard();
    self->deliver({self->block_.data(), size});
    if (!self->closed_) self->read();
  };
  tls_ ? tls_->async_read_some(asio::buffer(block_), done)
       : socket_.async_read_some(asio::buffer(block_), done);
}

void PacketLink::deliver(std::string_view bytes) {
  const auto fill_to = [&](std::size_t size) {
    const std::string_view part = bytes.substr(0, size - std::min(size, input_.size()));
    input_ += part;
    bytes.remove_prefix(part.size());
    return input_.size() >= size;
  };
  while (!closed_) {
    if (!incoming_) {
      if (!fill_to(4)) return;
      const std::size_t size =
          boost::endian::load_big_u32(reinterpret_cast<const unsigned char*>(input_.data()));
      const std::size_t kept = std::min(size, events_.room(size));
      if (closed_) return;
      incoming_ = {kept, size - kept, kept == size};
      input_.clear();
      input_.reserve(kept);
    }
    if (incoming_->to_drop > 0) {
      if (!fill_to(incoming_->kept - kTailBytes)) return;
      const std::size_t dropped = std::min(incoming_->to_drop, bytes.size());
      bytes.remove_prefix(dropped);
      incoming_->to_drop -= dropped;
    }
    if (incoming_->to_drop > 0 || !fill_to(incoming_->kept)) return;
    events_.received(input_, std::exchange(incoming_, std::nullopt)->is_whole);
    input_.clear();
    if (input_.capacity() > 4 * block_.size()) input_.shrink_to_fit();  // After a large listing.
  }
}

void PacketLink::write() {
  writing_ = std::exchange(queued_, {});
  // A failure is left for the read to find, which may first get the server's reason.
  const auto done = [self = shared_from_this()](const error_code& error, std::size_t /*size*/) {
    if (error || self->closed_) return;
    self->writing_.clear();
    if (!self->queued_.empty()) self->write();
  };
  tls_ ? asio::async_write(*tls_, asio::buffer(writing_), done)
       : asio::async_write(socket_, asio::buffer(writing_), done);
}

}  // namespace topicconf::zk
