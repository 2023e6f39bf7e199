#include "tree/reverts.h"

#include "async/wait.h"
#include "tree/failure.h"

namespace topicconf::tree {
namespace {

async::Task<Result<znode::StoredReverts>> read_records(zk::Client& client,
                                                       const std::vector<std::string>& topics,
                                                       zk::Watch watch) {
  znode::StoredReverts found;
  const auto read = [&](std::size_t i) -> async::Task<bool> {
    const std::string path = znode::child_path(znode::kReverts, topics[i]);
    std::optional<async::Future<zk::Reply>> watching;
    if (watch == zk::Watch::kYes) watching.emplace(client.send(zk::stat(path, watch)));
    const async::Future<zk::Reply> record = client.send(zk::get(path));
    zk::Reply watched;
    if (watching) watched = co_await *watching;
    zk::Reply reply = co_await record;
    if (!watched.answered() || !reply.answered()) co_return false;
    if (!reply.missing()) found.emplace(topics[i], znode::StoredRevert::decode(topics[i], std::move(reply)));
    co_return true;
  };
  const bool answered = co_await async::pipeline(client.loop(), topics.size(), read);
  if (!answered) co_return client.unreachable();
  co_return found;
}

}  // namespace

async::Task<Result<znode::StoredReverts>> read_reverts(zk::Client& client,
                                                       std::function<bool(const std::string&)> is_wanted) {
  zk::Reply listing = co_await client.send(zk::list(znode::kReverts));
  if (!listing.ok() && !listing.missing()) co_return failure(client, listing, "read", znode::kReverts);
  if (is_wanted) std::erase_if(listing.names, std::not_fn(is_wanted));
  co_return co_await read_records(client, listing.names, zk::Watch::kNo);
}

bool RevertWatch::on_watch(const std::string& path) {
  return path == znode::kReverts ||
         (znode::parent_of(path) == znode::kReverts && watched_.erase(znode::name_of(path)) > 0);
}

async::Task<Result<void>> RevertWatch::update(zk::Client& client, znode::StoredReverts& known) {
  const zk::Reply parent = co_await client.send(zk::stat(znode::kReverts, zk::Watch::kYes));
  if (!parent.answered()) co_return client.unreachable();
  const zk::Reply listing = co_await client.send(zk::list(znode::kReverts, zk::Watch::kYes));
  if (!listing.ok() && !listing.missing()) co_return failure(client, listing, "read", znode::kReverts);
  std::vector<std::string> wanted;
  std::set<std::string> unchanged;
  for (const std::string& topic : listing.names) {
    const auto last = known.find(topic);
    // No watch tells of a change to an ACL, which may be all that an unusable record needs.
    const bool is_current = !watched_.insert(topic).second && last != known.end() && last->second.record;
    is_current ? void(unchanged.insert(topic)) : wanted.push_back(topic);
  }
  Result<znode::StoredReverts> read = co_await read_records(client, wanted, zk::Watch::kYes);
  if (!read) {
    for (const std::string& topic : wanted) watched_.erase(topic);
    co_return read.error();
  }
  std::erase_if(known, [&](const auto& record) { return !unchanged.contains(record.first); });
  known.merge(*read);
  co_return Result<void>();
}

}  // namespace topicconf::tree
