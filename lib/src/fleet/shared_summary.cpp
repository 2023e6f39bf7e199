#include "fleet/shared_summary.h"

#include "async/wait.h"
#include "tree/roster.h"
#include "znode/codec/agent_record.h"
#include "znode/paths.h"

namespace topicconf::fleet {
namespace {

using std::chrono::milliseconds;

/// So few cost little, and each gets the roster as it is now.
constexpr std::int32_t kFewAgents = 8;
/// Then a fleet of any size spends about thirty requests a second on the records, at most.
constexpr milliseconds kLifetimePerAgent{100};
/// How long an agent that has said that it is reading has to store the result.
constexpr milliseconds kReaderTime{1500};
constexpr milliseconds kLookAgain{150};

}  // namespace

async::Task<Result<RosterSummary>> SharedSummary::read() {
  const zk::Reply agents = co_await client_.send(zk::stat(znode::kAgents));
  if (!agents.answered()) co_return client_.unreachable();
  if (agents.stat.children <= kFewAgents) co_return co_await read_alone();
  const async::Duration lifetime = kLifetimePerAgent * agents.stat.children;
  if (own_ && client_.loop().now() - own_->second < lifetime) {
    own_->first.age = std::chrono::ceil<milliseconds>(client_.loop().now() - own_->second);
    co_return own_->first;
  }
  std::optional<Result<RosterSummary>> shared;
  if (is_member_) shared = co_await read_shared(lifetime);
  if (shared) co_return std::move(*shared);
  co_return co_await read_alone();
}

async::Task<std::optional<Result<RosterSummary>>> SharedSummary::read_shared(async::Duration lifetime) {
  Result<void> done = co_await clock_.read_if_old();
  const async::Instant deadline = client_.loop().now() + kReaderTime;
  while ((done || done.error().code() == ErrorCode::kConflict) && client_.loop().now() < deadline) {
    const zk::Reply found = co_await client_.send(zk::get(znode::kSummary));
    if (!found.ok() && !found.missing()) break;
    const milliseconds now = clock_.now();
    // One from the future is of a server whose clock has gone back. Our own reading of that lags a little.
    const auto is_within = [&](milliseconds time, async::Duration span) {
      return time > now - std::chrono::ceil<milliseconds>(span) && time < now + kReaderTime;
    };
    if (std::optional<znode::StoredSummary> stored = znode::decode_summary(found.data);
        stored && is_within(stored->read, lifetime)) {
      stored->summary.age = std::max(now - stored->read, milliseconds());
      co_return std::move(stored->summary);
    }
    if (found.data == znode::kOwnRootData && is_within(milliseconds(found.stat.mtime), kReaderTime)) {
      co_await async::sleep(client_.loop(), kLookAgain);
      continue;
    }
    znode::Transaction claim;
    claim.put(znode::kSummary, found, znode::kOwnRootData);
    done = co_await tree::commit_upkeep(client_, claim);
    if (!done) continue;
    Result<RosterSummary> summary = co_await read_alone();
    if (!summary) co_return summary;
    const std::string data = znode::encode_summary({now, *summary});
    std::ignore = co_await tree::set_znode(client_, znode::kSummary, data);
    co_return summary;
  }
  co_return std::nullopt;
}

async::Task<Result<RosterSummary>> SharedSummary::read_alone() {
  const async::Instant began = client_.loop().now();
  const Result<Roster> roster = co_await tree::read_roster(client_);
  if (!roster) co_return roster.error();
  co_return own_.emplace(RosterSummary::of(*roster), began).first;
}

}  // namespace topicconf::fleet
