#include "zk/asio/packets.h"

#include <array>

#include <boost/endian/conversion.hpp>

#include "zk/asio/byte_reader.h"

namespace topicconf::zk::packets {
namespace {

enum Opcode : std::int32_t {
  kError = -1,
  kCloseSession = -11,
  kCreate = 1,
  kDelete = 2,
  kExists = 3,
  kGetData = 4,
  kSetData = 5,
  kGetAcl = 6,
  kSetAcl = 7,
  kSync = 9,
  kPing = 11,
  kGetChildren = 12,
  kCheck = 13,
  kMulti = 14,
  kRemoveWatches = 18,
  kMultiRead = 22,
  kAuth = 100,
  kSetWatches = 101,
  kSasl = 102,
  kAddWatch = 106,
};

/// By Op.
constexpr std::array kOpcodes = {kGetData,       kExists,    kGetChildren, kGetAcl,   kSync,
                                 kRemoveWatches, kMultiRead, kAddWatch,    kAddWatch, kCreate,
                                 kSetData,       kSetAcl,    kDelete,      kCheck,    kMulti};

class Out {
 public:
  Out() = default;
  Out(std::int32_t xid, Opcode opcode) { int32(xid).int32(opcode); }

  Out& int32(std::int32_t value) { return put(value); }
  Out& int64(std::int64_t value) { return put(value); }
  Out& flag(bool value) { return put(static_cast<std::int8_t>(value ? 1 : 0)); }
  Out& text(std::string_view value) {
    count(value.size());
    bytes_ += value;
    return *this;
  }
  Out& data(const std::optional<std::string>& value) { return value ? text(*value) : int32(-1); }
  Out& count(std::size_t size) { return int32(static_cast<std::int32_t>(size)); }
  Out& acl(const Acl& grants) {
    count(grants.size());
    for (const Grant& grant : grants) int32(grant.permissions).text(grant.scheme).text(grant.id);
    return *this;
  }

  std::string finish() {
    boost::endian::store_big_u32(reinterpret_cast<unsigned char*>(bytes_.data()),
                                 static_cast<std::uint32_t>(bytes_.size() - 4));
    return std::move(bytes_);
  }

 private:
  template <class T>
  Out& put(T value) {
    boost::endian::native_to_big_inplace(value);
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    return *this;
  }

  std::string bytes_ = std::string(4, '\0');
};

class In : public ByteReader {
 public:
  using ByteReader::ByteReader;

  std::int32_t int32() { return get<std::int32_t>(); }
  std::int64_t int64() { return get<std::int64_t>(); }
  bool flag() { return get<std::int8_t>() != 0; }
  std::string text() { return std::string(take(count(1))); }
  /// Of items that take at least `item_bytes` each, so that no packet makes us allocate more than its own
  /// size. Null is -1.
  std::size_t count(std::size_t item_bytes) {
    const std::int32_t number = int32();
    require(number == -1 || (number >= 0 && static_cast<std::size_t>(number) <= rest().size() / item_bytes));
    return sound() && number > 0 ? static_cast<std::size_t>(number) : 0;
  }
  Stat stat() {
    Stat stat;
    stat.czxid = int64();
    stat.mzxid = int64();
    stat.ctime = int64();
    stat.mtime = int64();
    stat.version = int32();
    stat.cversion = int32();
    int32();  // The ACL's version.
    stat.owner = int64();
    int32();  // The data's length.
    stat.children = int32();
    stat.pzxid = int64();
    return stat;
  }

  template <class T>
  [[nodiscard]] std::optional<T> result(T value) const {
    return sound() ? std::optional(std::move(value)) : std::nullopt;
  }
};

Opcode opcode_of(const Request& request) { return kOpcodes.at(static_cast<std::size_t>(request.op)); }

void put_body(Out& out, const Request& request) {
  constexpr std::int32_t kDataWatch = 2;
  constexpr std::array kFlagsByMode = {0, 2, 1};
  if (request.op != Op::kMulti && request.op != Op::kMultiGet) out.text(request.path);
  switch (request.op) {
    case Op::kGet:
    case Op::kStat:
    case Op::kList:
      out.flag(request.watch == Watch::kYes);
      break;
    case Op::kUnwatch:
      out.int32(kDataWatch);
      break;
    case Op::kMultiGet:
      for (const std::string& path : request.paths)
        out.int32(kGetData).flag(false).int32(-1).text(path).flag(false);
      out.int32(-1).flag(true).int32(-1);
      break;
    case Op::kWatchChildren:
    case Op::kWatchSubtree:
      out.int32(request.op == Op::kWatchSubtree ? 1 : 0);
      break;
    case Op::kCreate:
      out.data(request.data).acl(request.acl).int32(kFlagsByMode.at(static_cast<std::size_t>(request.mode)));
      break;
    case Op::kSet:
      out.data(request.data).int32(request.version);
      break;
    case Op::kSetAcl:
      out.acl(request.acl).int32(request.version);
      break;
    case Op::kRemove:
    case Op::kCheck:
      out.int32(request.version);
      break;
    case Op::kMulti:
      for (const Request& step : request.steps)
        put_body(out.int32(opcode_of(step)).flag(false).int32(-1), step);
      out.int32(-1).flag(true).int32(-1);
      break;
    case Op::kGetAcl:
    case Op::kSync:
      break;
  }
}

/// If a step failed, every step's result is an error: 0 for those before it, although they were rolled back.
void take_multi(In& in, Reply& reply) {
  for (std::size_t step = 0; in.sound(); ++step) {
    const std::int32_t opcode = in.int32();
    const bool done = in.flag();
    in.int32();
    if (done) return;
    if (opcode == kCreate) reply.names.push_back(in.text());
    if (opcode == kSetData) in.stat();
    if (const std::int32_t error = opcode == kError ? in.int32() : 0; error != 0 && reply.ok()) {
      reply.status = to_status(error);
      reply.failed_step = step;
    }
  }
}

/// Each step has a result of its own.
void take_multi_get(In& in, Reply& reply) {
  while (in.sound()) {
    const std::int32_t opcode = in.int32();
    const bool done = in.flag();
    in.int32();
    if (done) return;
    Reply& part = reply.parts.emplace_back();
    if (opcode == kGetData) {
      part.data = in.text();
      part.stat = in.stat();
    } else {
      const Status status = to_status(in.int32());
      part.status = status == Status::kOk ? Status::kLost : status;
    }
  }
}

}  // namespace

std::string encode_greeting(const Greeting& greeting, std::int64_t last_zxid) {
  return Out()
      .int32(0)
      .int64(last_zxid)
      .int32(greeting.timeout_ms)
      .int64(greeting.session)
      .text(greeting.password)
      .flag(false)
      .finish();
}

std::string encode_request(std::int32_t xid, const Request& request) {
  Out out(xid, opcode_of(request));
  put_body(out, request);
  return out.finish();
}

std::string encode_ping() { return Out(kPingXid, kPing).finish(); }

std::string encode_digest(std::string_view credentials) {
  return Out(kAuthXid, kAuth).int32(0).text("digest").text(credentials).finish();
}

std::string encode_sasl(std::int32_t xid, std::string_view token) {
  return Out(xid, kSasl).text(token).finish();
}

std::string encode_watches(const Watches& watches, std::int64_t last_zxid) {
  Out out(kWatchesXid, kSetWatches);
  out.int64(last_zxid);
  for (const std::vector<std::string>* paths : {&watches.data, &watches.absent, &watches.children}) {
    out.count(paths->size());
    for (const std::string& path : *paths) out.text(path);
  }
  return out.finish();
}

std::string encode_close(std::int32_t xid) { return Out(xid, kCloseSession).finish(); }

std::optional<Greeting> decode_greeting(std::string_view bytes) {
  In in(bytes);
  if (in.int32() != 0) return std::nullopt;  // The protocol's version.
  return in.result(Greeting{in.int32(), in.int64(), in.text()});
}

std::optional<Packet> decode_packet(std::string_view bytes) {
  In in(bytes);
  return in.result(Packet{in.int32(), in.int64(), in.int32(), in.rest()});
}

std::optional<Reply> decode_reply(Op op, const Packet& packet) {
  Reply reply{.status = to_status(packet.error)};
  // So a server says that it failed to carry one out, as one with WatchManagerOptimized does for a lasting
  // watch.
  constexpr std::int32_t kMarshallingError = -5;
  if (packet.error == kMarshallingError && needs_bulk(op)) reply.status = Status::kRejected;
  if (!reply.ok()) return reply;
  In in(packet.body);
  if (op == Op::kGet) reply.data = in.text();
  if (op == Op::kCreate) reply.names.push_back(in.text());
  if (op == Op::kMulti) take_multi(in, reply);
  if (op == Op::kMultiGet) take_multi_get(in, reply);
  if (op == Op::kList) {
    reply.names.resize(in.count(4));
    for (std::string& name : reply.names) name = in.text();
  }
  if (op == Op::kGetAcl) {
    reply.acl.resize(in.count(12));
    for (Grant& grant : reply.acl) grant = {in.int32(), in.text(), in.text()};
  }
  if (op == Op::kGet || op == Op::kStat || op == Op::kList || op == Op::kGetAcl || op == Op::kSet)
    reply.stat = in.stat();
  return in.result(std::move(reply));
}

std::optional<Reply> decode_shortened(Op op, const Packet& packet) {
  if (op != Op::kGet) return Reply{.status = is_write(op) ? Status::kLost : Status::kRejected};
  In in(packet.body);
  in.int32();
  return in.result(Reply{.data = std::string(in.take(znode::kLongestData)), .stat = in.stat()});
}

std::optional<Event> decode_event(const Packet& packet) {
  In in(packet.body);
  const auto type = static_cast<Event::Type>(in.int32());
  in.int32();  // The session's state.
  return in.result(Event{type, in.text()});
}

std::optional<std::string> decode_sasl(const Packet& packet) {
  In in(packet.body);
  return in.result(in.text());
}

}  // namespace topicconf::zk::packets
