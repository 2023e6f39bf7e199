#include "follow/announcer.h"

#include <algorithm>

#include "wire/change_entry.h"
#include "wire/paths.h"
#include "znodes/brokers.h"
#include "znodes/create.h"

namespace topicconf::follow {
namespace {

using namespace std::chrono_literals;

/// Time for Kafka's tools, which write the entry second, and for another agent to get there first.
constexpr async::Duration kGrace = 2s;
constexpr async::Duration kPace = 100ms;
constexpr async::Duration kRetryPause = 10s;
constexpr const char* kSubject = "drift";

}  // namespace

void Announcer::add(const std::string& topic, const zk::Reply& config) {
  if (!context_.options.announce_drift) return;
  waiting_.insert_or_assign(
      topic, Drift{config.stat.mzxid, config.data, context_.loop().now() + context_.loop().jittered(kGrace)});
  wake_.raise();
}

void Announcer::announced(const std::string& topic, std::int64_t zxid) {
  const auto drift = waiting_.find(topic);
  if (drift != waiting_.end() && zxid >= drift->second.mzxid) waiting_.erase(drift);
}

async::Task<> Announcer::run() {
  async::Loop& loop = context_.loop();
  for (;;) {
    const auto next =
        std::ranges::min_element(waiting_, {}, [](const auto& drift) { return drift.second.due; });
    if (next == waiting_.end() || next->second.due > loop.now()) {
      if (next == waiting_.end()) context_.board.clear(kSubject);
      co_await wake_.wait(next == waiting_.end() ? async::kForever : next->second.due - loop.now());
      continue;
    }
    const std::string topic = next->first;
    const std::int64_t mzxid = next->second.mzxid;
    const Result<void> done = co_await announce(topic);
    if (done) announced(topic, mzxid);
    const bool refused = !done && done.error().code() != ErrorCode::kUnavailable;
    if (refused)
      context_.board.report(kSubject, done.error().at("cannot announce an edit that nobody announced"));
    co_await async::sleep(loop, refused ? kRetryPause : kPace);
  }
}

async::Task<Result<void>> Announcer::announce(std::string topic) {
  zk::Client& client = context_.client;
  const Result<void> writable = co_await znodes::check_not_migrated(client);
  if (!writable) co_return writable;
  const Result<std::vector<BrokerInfo>> brokers = co_await znodes::read_brokers(client);
  if (!brokers) co_return brokers.error();
  const Result<EntryFormat> format = znodes::choose_entry_format(*brokers, EntryFormat::kAuto);
  if (!format) co_return format.error();
  const Result<zk::Acl> acl = co_await znodes::inherit_acl(client, wire::kChanges);
  if (!acl) co_return acl.error();
  const zk::Reply log = co_await client.send(zk::stat(wire::kChanges));
  if (log.stat.children >= wire::kBulkBacklogLimit) {
    co_return Error(ErrorCode::kRefused, client.full_path(wire::kChanges) + " is too full",
                    "it is tried again as entries expire");
  }

  // Announcing a znode that has been broken since would make Kafka drop every override.
  const zk::Reply config = co_await client.send(zk::get(wire::config_path(topic)));
  if (!config.answered()) co_return client.unreachable();
  const auto drift = waiting_.find(topic);
  if (drift == waiting_.end() || drift->second.data != config.data) co_return Result<void>();
  if (const std::string harm = context_.replica.harm(topic, *brokers); !harm.empty()) {
    context_.log.warn("an edit of {} is left unannounced: {}", topic, harm);
    co_return Result<void>();
  }
  const wire::ChangeEntry entry{.name = topic,
                                .author = "topicconf agent " + context_.options.id,
                                .reason = "an edit that nobody announced"};
  const std::string data =
      *format == EntryFormat::kQuoted ? wire::encode_quoted_entry(topic) : wire::encode_entry(entry);
  const zk::Reply made = co_await client.send(
      zk::create(wire::child_path(wire::kChanges, wire::kEntryPrefix), data, *acl, zk::Mode::kSequential));
  if (!made.ok()) co_return znodes::failure(client, made, "create", wire::kChanges);
  context_.log.info("announced an edit of {} that nobody had announced", topic);
  context_.board.update([](AgentStatus& status) { ++status.drift_announced; });
  co_return Result<void>();
}

}  // namespace topicconf::follow
