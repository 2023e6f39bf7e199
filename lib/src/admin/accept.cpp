// Lets recent cuts stand.
#include <algorithm>

#include <topicconf/topic_name.h>

#include "admin/impl.h"
#include "tree/failure.h"
#include "tree/multi.h"
#include "tree/roster.h"
#include "znode/codec/cuts.h"
#include "znode/paths.h"

namespace topicconf {
namespace {

using model::AcceptedCuts;

/// Each is accepted up to the time that the agents give it, so that no clock matters, and no later cut is.
RecentCuts choose_cuts(const CutChoice& choice, const RecentCuts& open, AcceptedCuts& accepted) {
  RecentCuts chosen;
  if (open.listed.empty()) return chosen;
  const auto accept = [&](const std::string& name, const RecentCut& up_to) {
    accepted.until[name] = std::max(accepted.until[name], up_to.time);
  };
  std::erase_if(accepted.until, [&](const auto& old) {
    return old.second < open.listed.front().time - std::chrono::days(30);
  });
  if (choice.all) {
    accept(AcceptedCuts::kAll, open.listed.front());
    std::erase_if(accepted.until, [all = accepted.until[AcceptedCuts::kAll]](const auto& old) {
      return old.first != AcceptedCuts::kAll && old.second <= all;
    });
    return open;
  }
  std::vector<std::string> names = choice.topics;
  if (choice.defaults) names.emplace_back(AcceptedCuts::kDefaults);
  std::size_t unlisted = 0;
  for (const std::string& name : names) {
    const std::string key = choice.only_records ? AcceptedCuts::records_of(name) : name;
    // One that is not listed is older than all that are.
    if (open.total > open.listed.size()) {
      accept(key, open.listed.back());
      if (std::ranges::count(open.listed, name, AcceptedCuts::name_of) == 0) ++unlisted;
    }
    for (const RecentCut& cut : open.listed) {
      if (AcceptedCuts::name_of(cut) != name) continue;
      accept(key, cut);
      chosen.add({{cut}});
    }
  }
  chosen.total += unlisted;
  return chosen;
}

async::Task<Result<RecentCuts>> accept_open_cuts(zk::Client& client, const CutChoice& choice, bool dry_run) {
  const Result<Roster> roster = co_await tree::read_roster(client);
  if (!roster) co_return roster.error();
  const zk::Reply stored = co_await client.send(zk::get(znode::kAcceptedCuts));
  if (!stored.ok() && !stored.missing())
    co_return tree::failure(client, stored, "read", znode::kAcceptedCuts);
  const AcceptedCuts before = znode::decode_accepted(stored.data);
  AcceptedCuts accepted = before;
  RecentCuts chosen = choose_cuts(choice, roster->recent_cuts(), accepted);
  if (accepted.until == before.until) co_return chosen;
  znode::Transaction transaction;
  transaction.put(znode::kAcceptedCuts, stored, znode::encode_accepted(accepted));
  const Result<void> written = co_await tree::commit_upkeep(client, transaction, tree::run_of(dry_run));
  if (!written) co_return written.error();
  co_return chosen;
}

}  // namespace

Result<RecentCuts> Admin::accept_cuts(const CutChoice& choice, bool dry_run) {
  for (const std::string& topic : choice.topics) {
    if (const Result<void> legal = check_topic_name(topic); !legal) return legal.error();
  }
  return impl_->repeat([&] { return accept_open_cuts(impl_->context().client, choice, dry_run); });
}

}  // namespace topicconf
