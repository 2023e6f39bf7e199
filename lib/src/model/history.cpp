#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/core.h>

#include <topicconf/history.h>
#include <topicconf/text.h>

#include "base/text.h"

namespace topicconf {
namespace {

bool tells_more(const HistoryEntry& entry, const HistoryEntry& than) {
  const auto rank = [](const HistoryEntry& one) {
    return std::tuple(!one.origin.names_anybody(), one.skipped, one.deletion == Deletion::kUnknown, one.time);
  };
  return rank(entry) < rank(than);
}

bool is_by(const Origin& origin, const std::string& name) {
  const std::string principal = origin.requester.value_or(Requester()).principal;
  return origin.author == name || origin.author.starts_with(name + "@") || principal == name ||
         principal == "User:" + name;
}

}  // namespace

std::string to_text(const Requester& requester) {
  if (requester.principal.empty()) return fmt::format("a client of broker {}", requester.broker);
  return printable(fmt::format("{} from {} with client {}, through broker {}", requester.principal,
                               requester.address, quote(requester.client_id), requester.broker));
}

bool HistoryQuery::admits(const HistoryEntry& entry) const {
  if (entry.time < since.value_or(entry.time) || entry.time > until.value_or(entry.time)) return false;
  if (entry.subject == HistorySubject::kGap) return true;
  return (author.empty() || is_by(entry.origin, author)) &&
         (!keeps_less || entry.keeps_less.value_or(true)) &&
         (key.empty() ||
          std::ranges::count(differences(entry.before, entry.after), key, &Difference::key) > 0);
}

void ClusterHistory::add(const std::string& agent, std::vector<HistoryEntry> more) {
  agents.insert(std::ranges::upper_bound(agents, agent), agent);
  std::map<std::string, std::size_t> by_uid;
  for (std::size_t i = 0; i < entries.size(); ++i) by_uid.emplace(entries[i].uid, i);
  for (HistoryEntry& entry : more) {
    entry.agents = {agent};
    const auto same = by_uid.find(entry.uid);
    if (same == by_uid.end() || entry.uid.empty()) {
      entries.push_back(std::move(entry));
      continue;
    }
    HistoryEntry& kept = entries[same->second];
    by_uid.erase(same);
    if (tells_more(entry, kept)) std::swap(entry, kept);
    kept.consented = kept.consented || entry.consented;
    if (kept.cut && entry.cut && kept.cut->is_assumed) std::swap(kept.cut, entry.cut);
    if (kept.cut && entry.cut) kept.cut->add_shares(entry.cut->shares);
    if (!kept.cut && entry.cut) std::tie(kept.keeps_less, kept.cut) = std::tie(entry.keeps_less, entry.cut);
    kept.agents.insert(kept.agents.end(), entry.agents.begin(), entry.agents.end());
  }
  std::ranges::stable_sort(entries, std::greater(), &HistoryEntry::time);
}

}  // namespace topicconf
