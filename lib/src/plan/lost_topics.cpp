#include "plan/lost_topics.h"

#include <ranges>

#include <topicconf/topic_name.h>

#include "plan/plan.h"
#include "znode/codec/change_entry.h"

namespace topicconf::plan {
namespace {

void find_temporary_values(const std::vector<HistoryEntry>& history,
                           std::map<std::string, Candidate>& candidates) {
  for (const HistoryEntry& entry : std::views::reverse(history)) {
    const auto candidate = candidates.find(entry.topic);
    if (candidate == candidates.end() || entry.kind != ChangeKind::kChanged) continue;
    for (const Difference& step : differences(entry.before, entry.after)) {
      std::map<std::string, Candidate::Temporary>& keys = candidate->second.temporary;
      if (step.after && entry.origin.reason.find(znode::kTemporaryMark) != std::string::npos) {
        keys.try_emplace(step.key, Candidate::Temporary{.original = step.before}).first->second.value =
            *step.after;
      } else {
        keys.erase(step.key);
      }
    }
  }
}

}  // namespace

bool has_lost_tree(const Recovery& recovery, const ClusterIdentity& found) {
  return recovery.stale_since && recovery.cluster &&
         recovery.cluster->compare(found) >= ClusterIdentity::Match::kTopicsRemade;
}

std::map<std::string, Candidate> find_candidates(const Recovery& recovery, const ClusterIdentity& found) {
  std::map<std::string, Candidate> candidates;
  for (const DeletedTopic& gone : recovery.remains.topics) candidates[gone.topic] = {gone};
  for (const TopicReport& report : recovery.cached) {
    const auto at = candidates.try_emplace(report.topic, Candidate{{.topic = report.topic}}).first;
    DeletedTopic& known = at->second.known;
    if (known.replaced) {
      const bool is_stand_in = known.earlier || known.deletion != Deletion::kRequested;
      at->second.has_returned = is_stand_in;
      known = {.topic = report.topic,
               .earlier = is_stand_in && !known.earlier ? known.overrides : known.earlier};
    }
    known.overrides = report.state == TopicState::kUntrusted ? std::nullopt : std::optional(report.overrides);
    known.may_be_outdated = report.state == TopicState::kInvalid && !report.restorable;
    at->second.is_cached = true;
  }
  std::erase_if(candidates, [&](const auto& candidate) {
    return !is_topic_name(candidate.first) || (recovery.topics && !recovery.topics->matches(candidate.first));
  });
  for (const auto& [topic, layouts] : recovery.remains.layouts) {
    if (candidates.contains(topic)) candidates.at(topic).layouts = layouts;
  }
  for (const auto& [topic, text] : recovery.remains.reverts) {
    Result<znode::RevertRecord> record = znode::decode_revert(topic, text, 0);
    if (record && candidates.contains(topic)) candidates.at(topic).revert = std::move(*record);
  }
  find_temporary_values(recovery.history, candidates);
  for (auto& [topic, candidate] : candidates) candidate.in_lost_tree = has_lost_tree(recovery, found);
  return candidates;
}

}  // namespace topicconf::plan
