#include "upkeep/collector.h"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include <topicconf/units.h>

#include "async/wait.h"
#include "base/text.h"
#include "follow/policy_watch.h"
#include "tree/expiry.h"
#include "znode/codec/cluster_payloads.h"
#include "znode/paths.h"

namespace topicconf::upkeep {
namespace {

using std::chrono::milliseconds;

constexpr const char* kPermissionSubject = "collector";
constexpr const char* kStraySubject = "stray";
constexpr const char* kExpirySubject = "expiry";

}  // namespace

async::Task<> Collector::run() {
  landmarks_.clear();
  wake_.clear();
  co_await wake_.wait(options_.collect_interval);
  for (;;) {
    co_await check_for_kafka();
    co_await follow::PolicyWatch::check_acls(context_);
    co_await pass();
    co_await async::sleep(context_.loop(), context_.loop().jittered(options_.collect_interval));
  }
}

/// Where there are more entries than any writer of ours lets there be, a listing would take megabytes of
/// every agent, each minute. The counter gives their numbers then, if it gives the first and the last.
async::Task<std::vector<std::uint32_t>> Collector::count_off(const zk::Stat& log) {
  std::vector<std::uint32_t> numbers;
  if (log.children <= znode::kSingleBacklogLimit) co_return numbers;
  const auto oldest = context_.client.send(zk::stat(znode::entry_path(log.deletes())));
  const zk::Reply last = co_await context_.client.send(zk::stat(znode::entry_path(log.creates() - 1)));
  const zk::Reply first = co_await oldest;
  if (first.ok() && last.ok()) numbers.resize(static_cast<std::size_t>(log.children));
  std::iota(numbers.begin(), numbers.end(), log.deletes());
  co_return numbers;
}

async::Task<std::optional<std::vector<std::uint32_t>>> Collector::list_entries() {
  zk::Client& client = context_.client;
  const zk::Reply listing = co_await client.send(zk::list(znode::kChanges));
  if (listing.status == zk::Status::kNoAuth) {
    context_.tracker.report(kPermissionSubject,
                            client.denied("read", znode::kChanges).at("cannot collect old entries"));
  }
  if (!listing.ok()) co_return std::nullopt;
  follower_.audit(listing);
  report_strays(listing);

  co_return tree::entry_numbers(listing.names);
}

async::Task<> Collector::pass() {
  zk::Client& client = context_.client;
  const zk::Reply log = co_await client.send(zk::stat(znode::kChanges));
  std::vector<std::uint32_t> numbers = co_await count_off(log.stat);
  if (numbers.empty()) {
    std::optional<std::vector<std::uint32_t>> listed = co_await list_entries();
    if (!listed || !log.ok()) co_return;
    numbers = std::move(*listed);
  }
  if (std::exchange(log_, log.stat.czxid) != log_ || numbers.empty()) landmarks_.clear();
  if (numbers.empty()) co_return;
  landmarks_.erase(landmarks_.begin(), landmarks_.lower_bound(numbers.front()));
  if (!landmarks_.contains(numbers.back())) {
    const zk::Reply newest = co_await client.send(zk::stat(znode::entry_path(numbers.back())));
    if (newest.ok()) landmarks_[numbers.back()] = {.ctime = newest.stat.ctime, .seen = context_.loop().now()};
  }

  const async::Duration expiry = co_await choose_expiry(numbers.front());
  const auto is_expired = [&](std::uint32_t number, const zk::Stat& entry) {
    return expired(number, entry, expiry);
  };
  const tree::Collected collected = co_await tree::delete_expired(client, numbers, is_expired);
  context_.tracker.update([&](AgentStatus& status) { status.entries_collected += collected.deleted; });
  if (collected.denied) {
    landmarks_.erase(std::next(landmarks_.begin()), landmarks_.end());  // They would pile up for ever.
    context_.tracker.report(kPermissionSubject,
                            client.denied("delete", znode::kChanges).at("cannot collect old entries"));
  } else if (collected.deleted > 0) {
    context_.tracker.clear(kPermissionSubject);
  }
}

async::Task<async::Duration> Collector::choose_expiry(std::uint32_t oldest) {
  if (options_.change_expiry) co_return *options_.change_expiry;
  // The roster is read only when an entry's fate depends on it.
  const zk::Reply entry = co_await context_.client.send(zk::stat(znode::entry_path(oldest)));
  bool waits = true;
  if (entry.ok() && expired(oldest, entry.stat, znode::kChangeExpiry))
    waits = co_await knows_unguarded_broker();
  co_return waits ? znode::kKafkaChangeExpiry : znode::kChangeExpiry;
}

/// A broker that is cut off needs the entries most, and is not registered. So those that were lately count
/// too.
async::Task<bool> Collector::knows_unguarded_broker() {
  const zk::Reply epoch = co_await context_.client.send(zk::stat(znode::kControllerEpoch));
  const Result<RosterSummary> roster = co_await context_.duties.summarize_roster();
  if (!roster || !roster->coverage.unguarded.empty()) co_return true;
  if (roster->coverage == GuardCoverage()) co_return !epoch.missing();
  std::vector<BrokerId> absent;
  if (options_.brokers_seen) absent = options_.brokers_seen();
  for (const BrokerId id : roster->known_brokers) std::erase(absent, id);
  co_return !absent.empty();
}

bool Collector::expired(std::uint32_t number, const zk::Stat& entry, async::Duration expiry) const {
  const auto landmark = landmarks_.lower_bound(number);
  if (landmark == landmarks_.end()) return false;
  // A ctime is rounded down, so the difference of two may be up to a millisecond too large.
  const milliseconds head_start(landmark->second.ctime - entry.ctime - 1);
  const auto waited = std::chrono::floor<milliseconds>(context_.loop().now() - landmark->second.seen);
  return head_start + waited >= std::chrono::ceil<milliseconds>(expiry);
}

void Collector::report_strays(const zk::Reply& listing) {
  const auto stray =
      std::ranges::find_if(listing.names, [](const std::string& name) { return !znode::entry_number(name); });
  if (stray == listing.names.end()) return context_.tracker.clear(kStraySubject);
  context_.tracker.report(
      kStraySubject,
      Error(ErrorCode::kBadData,
            fmt::format("{} has the stray child {}, which can stop Kafka brokers from applying changes",
                        context_.client.full_path(znode::kChanges), quote(*stray)),
            "delete that znode"));
}

async::Task<> Collector::check_for_kafka() {
  const auto expiry =
      std::chrono::ceil<milliseconds>(options_.change_expiry.value_or(znode::kKafkaChangeExpiry));
  if (expiry >= znode::kKafkaChangeExpiry) co_return;
  const zk::Reply ids = co_await context_.client.send(zk::list(znode::kBrokerIds));
  if (ids.names.empty()) co_return;
  // Our own brokers never share a tree with Kafka's, so one registration tells.
  const zk::Reply first =
      co_await context_.client.send(zk::get(znode::child_path(znode::kBrokerIds, ids.names.front())));
  const Result<BrokerInfo> broker = znode::decode_broker(0, first.data);
  if (!broker || !broker->is_kafka) co_return;
  context_.tracker.report(
      kExpirySubject,
      Error(
          ErrorCode::kRefused,
          fmt::format(
              "change entries expire after {}, but the Kafka brokers here count on 15m to ride out an outage",
              format_duration(expiry)),
          "leave the setting out, or set --change-expiry 15m"));
}

}  // namespace topicconf::upkeep
