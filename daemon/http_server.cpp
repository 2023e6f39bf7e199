#include "daemon/http_server.h"

#include <algorithm>
#include <array>
#include <list>
#include <optional>
#include <thread>
#include <utility>

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <fmt/core.h>

#include "base/text.h"

namespace topicconf::daemon {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using Protocol = asio::generic::stream_protocol;  // Serves TCP and Unix sockets with one set of code.

constexpr std::chrono::seconds kLongestRest{1};

/// By Response::is_slow.
using Workers = std::array<asio::thread_pool, 2>;

struct Listener {
  explicit Listener(asio::io_context& context) : acceptor(context), pause(context) {}

  asio::basic_socket_acceptor<Protocol> acceptor;
  asio::steady_timer pause;
  bool tcp = false;
  std::shared_ptr<int> seat = std::make_shared<int>();  ///< Each connection holds a copy, which counts them.
  std::shared_ptr<int> stream_seat = std::make_shared<int>();  ///< The same, for those that stream.
};

std::string serialise_head(const Response& response, bool keep_alive) {
  const auto reason = http::obsolete_reason(http::int_to_status(response.status));
  std::string head = fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nCache-Control: no-store\r\nX-Content-Type-Options: "
      "nosniff\r\nConnection: {}\r\n",
      response.status, std::string(reason), response.content_type, keep_alive ? "keep-alive" : "close");
  if (!response.stream) head += fmt::format("Content-Length: {}\r\n", response.body.size());
  for (const auto& [name, value] : response.headers) head += fmt::format("{}: {}\r\n", name, value);
  return head + "\r\n";
}

Response or_failure(const std::function<Response()>& make) {
  try {
    return make();
  } catch (const std::exception& failure) {
    return error_response(500, failure.what());
  }
}

Error cannot_listen(const std::string& address, const std::exception& failure) {
  const auto* system = dynamic_cast<const boost::system::system_error*>(&failure);
  return {ErrorCode::kUnavailable,
          fmt::format("cannot listen on {}: {}", address,
                      system != nullptr ? system->code().message() : failure.what()),
          "check that no other agent is running, and that this user may use the address"};
}

// NOLINTBEGIN(misc-no-recursion): each step starts the next from a completion, not from its own stack
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Protocol::socket socket, const Listener& listener, const Handler& handler, Workers& workers,
             std::chrono::milliseconds timeout)
      : socket_(std::move(socket)),
        timer_(socket_.get_executor()),
        seat_(listener.seat),
        listener_streams_(listener.stream_seat),
        tcp_(listener.tcp),
        handler_(handler),
        workers_(workers),
        timeout_(timeout) {}

  void read_request() {
    parser_.emplace().header_limit(kMaxHeaderBytes);
    close_after(timeout_);
    http::async_read_header(
        socket_, input_, *parser_,
        [self = shared_from_this()](error_code error, std::size_t /*bytes*/) { self->on_request(error); });
  }

  void refuse(unsigned status, std::string_view message) {
    // A client that never reads the refusal must not keep its place for long.
    timeout_ = std::min<std::chrono::milliseconds>(timeout_, std::chrono::seconds(1));
    respond(error_response(status, message), false, false);
  }

 private:
  void on_request(error_code error) {
    if (error == http::error::header_limit || error == http::error::buffer_overflow) {
      return refuse(431, fmt::format("the request is longer than the limit of {} bytes", kMaxHeaderBytes));
    }
    if (error == http::error::body_limit || (!error && !parser_->is_done()))
      return refuse(413, "this API is read-only, and takes no body");
    if (error == http::error::end_of_stream ||
        (error && error.category() != make_error_code(http::error::bad_method).category()))
      return close();
    if (error) return refuse(400, "the request is not valid HTTP: " + error.message());

    const auto& message = parser_->get();
    Request request{.method = std::string(message.method_string()), .over_tcp = tcp_};
    if (!request.set_target({message.target().data(), message.target().size()}))
      return refuse(400, "the request's target is not a valid path; begin it with a slash");
    for (const auto& field : message)
      request.headers.emplace(to_lower(std::string(field.name_string())), std::string(field.value()));
    respond(or_failure([&] { return handler_(request); }), message.keep_alive(), request.method == "HEAD");
  }

  void respond_later(const Response& promised, bool keep_alive, bool head_only) {
    timer_.cancel();  // The client is not the one who is slow.
    asio::post(workers_.at(promised.is_slow ? 1 : 0),
               [self = shared_from_this(), home = socket_.get_executor(), make = promised.deferred,
                is_slow = promised.is_slow, keep_alive, head_only]() mutable {
                 const auto began = std::chrono::steady_clock::now();
                 // The reference moves along, so that the connection is never destroyed on the worker.
                 asio::post(home, [connection = std::move(self), response = or_failure(make), keep_alive,
                                   head_only] { connection->respond(response, keep_alive, head_only); });
                 // So no client keeps those who are asked busy for over half of their time.
                 if (is_slow)
                   std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(
                       std::chrono::steady_clock::now() - began, kLongestRest));
               });
  }

  void respond(const Response& response, bool keep_alive, bool head_only) {
    if (response.deferred) return respond_later(response, keep_alive, head_only);
    if (response.stream && !head_only) {
      // Streams never end, so without this they could leave no connection for a health check.
      if (static_cast<std::size_t>(listener_streams_.use_count()) > kMaxStreams)
        return refuse(503, fmt::format("the limit of {} streams is reached", kMaxStreams));
      stream_seat_ = listener_streams_.lock();
    }
    keep_alive_ = keep_alive && !response.stream;
    if (!head_only) stream_ = response.stream;
    if (stream_) drain();
    write(serialise_head(response, keep_alive_) + (head_only ? "" : response.body));
  }

  void write(std::string bytes) {
    output_ = std::move(bytes);
    close_after(timeout_);
    asio::async_write(socket_, asio::buffer(output_),
                      [self = shared_from_this()](error_code error, std::size_t /*bytes*/) {
                        self->output_ = {};
                        if (error) return self->close();
                        if (self->stream_) return self->pull();
                        if (self->keep_alive_) return self->read_request();
                        // Closing with input unread would reset the connection, and the client might never
                        // see the response.
                        std::ignore = self->socket_.shutdown(Protocol::socket::shutdown_send, error);
                        self->drain();
                      });
  }

  void pull() {
    if (!output_.empty() || !stream_) return;
    std::string part = stream_->next([weak = weak_from_this(), executor = socket_.get_executor()] {
      asio::post(executor, [weak] {
        if (const auto self = weak.lock()) self->pull();
      });
    });
    if (part.empty()) {
      close_after(std::chrono::years(1));
    } else {
      write(std::move(part));
    }
  }

  /// Discards input until the client leaves.
  void drain() {
    socket_.async_read_some(asio::buffer(discarded_),
                            [self = shared_from_this()](error_code error, std::size_t /*bytes*/) {
                              error ? self->close() : self->drain();
                            });
  }

  void close_after(std::chrono::milliseconds time) {
    timer_.expires_after(time);
    timer_.async_wait([weak = weak_from_this()](error_code cancelled) {
      if (const auto self = weak.lock(); self && !cancelled) self->close();
    });
  }

  void close() {
    error_code ignored;
    std::ignore = socket_.close(ignored);
    stream_.reset();
  }

  Protocol::socket socket_;
  asio::steady_timer timer_;
  std::shared_ptr<int> seat_;
  std::weak_ptr<int> listener_streams_;
  std::shared_ptr<int> stream_seat_;
  bool tcp_;
  const Handler& handler_;
  Workers& workers_;
  std::chrono::milliseconds timeout_;

  boost::beast::flat_buffer input_{2 * kMaxHeaderBytes};
  std::optional<http::request_parser<http::empty_body>> parser_;
  std::string output_;
  std::array<char, 1024> discarded_{};
  std::shared_ptr<Stream> stream_;
  bool keep_alive_ = false;
};

}  // namespace

class HttpServer::Impl {
 public:
  Impl(Handler handler, std::chrono::milliseconds timeout)
      : handler_(std::move(handler)), timeout_(timeout) {}
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() {
    context_.stop();
    if (thread_.joinable()) thread_.join();
    std::error_code ignored;
    if (!socket_path_.empty()) std::filesystem::remove(socket_path_, ignored);
  }

  Endpoint listen_tcp(const Endpoint& address) {
    asio::ip::tcp::endpoint bound =
        *asio::ip::tcp::resolver(context_).resolve(address.host, std::to_string(address.port)).begin();
    const Protocol::endpoint local = bind(bound, true).acceptor.local_endpoint();
    std::memcpy(bound.data(), local.data(), local.size());
    return {.host = bound.address().to_string(), .port = bound.port()};
  }

  void listen_unix(const std::filesystem::path& path) {
    const asio::local::stream_protocol::endpoint local(path.string());
    const Protocol::endpoint address(local.data(), std::min(local.size(), local.capacity()));
    if (std::filesystem::is_socket(path)) {
      Protocol::socket probe(context_);
      error_code error;
      if (probe.connect(address, error) == asio::error::connection_refused) std::filesystem::remove(path);
    }
    bind(address, false);
    socket_path_ = path;
    // Who may connect is decided by the directory's mode.
    std::filesystem::permissions(path, static_cast<std::filesystem::perms>(0666));
  }

  void start() {
    for (Listener& listener : listeners_) accept(listener);
    thread_ = std::thread([this] { context_.run(); });
  }

 private:
  Listener& bind(const Protocol::endpoint& address, bool tcp) {
    Listener& listener = listeners_.emplace_back(context_);
    listener.tcp = tcp;
    listener.acceptor.open(address.protocol());
    if (tcp) listener.acceptor.set_option(asio::socket_base::reuse_address(true));
    listener.acceptor.bind(address);
    listener.acceptor.listen();
    return listener;
  }

  void accept(Listener& listener) {
    listener.acceptor.async_accept([this, &listener](error_code error, Protocol::socket socket) {
      if (error) {  // Probably out of descriptors: do not spin.
        listener.pause.expires_after(std::chrono::milliseconds(100));
        return listener.pause.async_wait([this, &listener](error_code /*cancelled*/) { accept(listener); });
      }
      // Past the limit a client gets an explanation; far past it, not even that.
      const auto open = static_cast<std::size_t>(listener.seat.use_count() - 1);
      if (open < kMaxConnections + kMaxConnections / 4) {
        const auto connection =
            std::make_shared<Connection>(std::move(socket), listener, handler_, workers_, timeout_);
        open < kMaxConnections
            ? connection->read_request()
            : connection->refuse(503, fmt::format("the limit of {} connections is reached", kMaxConnections));
      }
      accept(listener);
    });
  }

  Handler handler_;
  std::chrono::milliseconds timeout_;
  asio::io_context context_{1};
  Workers workers_{asio::thread_pool(1),
                   asio::thread_pool(1)};  ///< After `context_`, to which its work belongs.
  std::list<Listener> listeners_;
  std::filesystem::path socket_path_;
  std::thread thread_;
};
// NOLINTEND(misc-no-recursion)

HttpServer::HttpServer(Handler handler, std::chrono::milliseconds timeout)
    : impl_(std::make_unique<Impl>(std::move(handler), timeout)) {}

HttpServer::~HttpServer() = default;

Result<Endpoint> HttpServer::listen(const Endpoint& address) {
  try {
    return impl_->listen_tcp(address);
  } catch (const std::exception& failure) {
    return cannot_listen(address.to_string(), failure);
  }
}

Result<void> HttpServer::listen(const std::filesystem::path& socket) {
  try {
    impl_->listen_unix(socket);
    return {};
  } catch (const std::exception& failure) {
    return cannot_listen(socket.string(), failure);
  }
}

void HttpServer::start() { impl_->start(); }

}  // namespace topicconf::daemon
