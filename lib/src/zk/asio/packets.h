// ZooKeeper's protocol as bytes. Each packet travels behind its length: the encoders add that, and the
// decoders are given what follows it. A decoder returns nothing for a packet that is malformed.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "zk/protocol.h"

namespace topicconf::zk::packets {

// The numbers of the packets that are no ordinary request's.
inline constexpr std::int32_t kEventXid = -1;
inline constexpr std::int32_t kPingXid = -2;
inline constexpr std::int32_t kAuthXid = -4;
inline constexpr std::int32_t kWatchesXid = -8;

/// The reply to a get of znode::kLongestData: a header, the data behind its length, and a Stat.
inline constexpr std::size_t kLongestGet = 16 + 4 + znode::kLongestData + 68;

/// What a connection begins with, in both directions.
struct Greeting {
  std::int32_t timeout_ms = 0;  ///< From the server, 0 says that the session has expired.
  std::int64_t session = 0;
  std::string password = std::string(16, '\0');
};

struct Watches {
  std::vector<std::string> data;
  std::vector<std::string> absent;  ///< On znodes that do not exist.
  std::vector<std::string> children;
};

std::string encode_greeting(const Greeting& greeting, std::int64_t last_zxid);
std::string encode_request(std::int32_t xid, const Request& request);
std::string encode_ping();
std::string encode_digest(std::string_view credentials);
std::string encode_sasl(std::int32_t xid, std::string_view token);
/// The server fires those of them that it would have fired since `last_zxid`.
std::string encode_watches(const Watches& watches, std::int64_t last_zxid);
std::string encode_close(std::int32_t xid);

/// Every packet from the server but its greeting.
struct Packet {
  std::int32_t xid = 0;
  std::int64_t zxid = 0;
  std::int32_t error = 0;
  std::string_view body;
};

struct Event {
  enum class Type { kCreated = 1, kDeleted = 2, kChanged = 3, kChildren = 4 };
  Type type;  ///< It may be another number.
  std::string path;
};

std::optional<Greeting> decode_greeting(std::string_view bytes);
std::optional<Packet> decode_packet(std::string_view bytes);
std::optional<Reply> decode_reply(Op op, const Packet& packet);
/// For a reply that was too large to keep. A get's must have been shortened to kLongestGet, just before its
/// Stat; any other is kRejected.
std::optional<Reply> decode_shortened(Op op, const Packet& packet);
std::optional<Event> decode_event(const Packet& packet);
std::optional<std::string> decode_sasl(const Packet& packet);

}  // namespace topicconf::zk::packets
