// What ZooKeeper says of a znode, as plain data.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace topicconf::znode {

enum class Status {
  // The server's answers.
  kOk,
  kNoNode,
  kNodeExists,
  kNotEmpty,
  kBadVersion,
  kNoAuth,
  kRejected,  ///< A malformed path, a request that is too large, or another refusal that a retry cannot cure.
  // Transport faults.
  kNotSent,  ///< There was no connection, so the request had no effect.
  kLost,     ///< The connection failed, and the request may have taken effect.
};

struct Stat {
  std::int64_t czxid = 0;
  std::int64_t mzxid = 0;
  std::int64_t pzxid = 0;
  std::int64_t ctime = 0;  ///< Milliseconds, on the leader's wall clock.
  std::int64_t mtime = 0;
  std::int64_t owner = 0;  ///< The session that holds an ephemeral node, else 0.
  std::int32_t version = 0;
  std::int32_t cversion = 0;
  std::int32_t children = 0;

  /// How many children were ever created, which is the next sequential number. `cversion` counts creates and
  /// deletes, and turns negative near 2^30 creates, hence the unsigned sum.
  [[nodiscard]] std::uint32_t creates() const {
    return (static_cast<std::uint32_t>(cversion) + static_cast<std::uint32_t>(children)) / 2;
  }
  [[nodiscard]] std::uint32_t deletes() const { return creates() - static_cast<std::uint32_t>(children); }
};

struct Grant {
  static constexpr int kRead = 1, kWrite = 2, kCreate = 4, kDelete = 8, kAdmin = 16, kAll = 31;

  int permissions = kAll;
  std::string scheme = "world";
  std::string id = "anyone";
  bool operator==(const Grant&) const = default;
};

using Acl = std::vector<Grant>;

enum class Mode { kPersistent, kSequential, kEphemeral };

inline constexpr std::int32_t kAnyVersion = -1;

/// A server drops the connection, with no error, on a request of 1 MiB; Java clients read a little less.
inline constexpr std::size_t kMaxRequestBytes = 1'000'000;

/// A server can be set to store more than this, but a read may then give only so many of the first bytes.
inline constexpr std::size_t kLongestData = std::size_t{16} << 20U;
inline bool may_be_cut_short(std::string_view data) { return data.size() >= kLongestData; }

struct Reply {
  Status status = Status::kOk;
  std::string data;  ///< Null data reads as empty.
  Stat stat;         ///< A create gives none.
  /// The children of a listing; or the paths that a create, or a multi's creates, made.
  std::vector<std::string> names;
  Acl acl;
  std::size_t failed_step = 0;  ///< Of a multi that the server refused.
  std::vector<Reply> parts;     ///< Of a kMultiGet that succeeded: a get's answer for each of its paths.

  [[nodiscard]] bool ok() const { return status == Status::kOk; }
  [[nodiscard]] bool missing() const { return status == Status::kNoNode; }
  /// False after a transport fault, when the request is worth repeating.
  [[nodiscard]] bool answered() const { return status != Status::kNotSent && status != Status::kLost; }
};

}  // namespace topicconf::znode
