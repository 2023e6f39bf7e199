#include "cli/output/remarks.h"

#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "cli/command.h"
#include "cli/output/outcome.h"
#include "cli/output/reverts.h"

namespace topicconf::cli {
namespace {

constexpr std::size_t kMostAlike = 3;

/// With its colon, and nothing for the whole cluster.
std::string name_topics(std::span<const std::string> topics, bool is_brief) {
  if (topics.front().empty()) return "";
  const std::size_t named = is_brief && topics.size() > kMostAlike + 1 ? kMostAlike : topics.size();
  return fmt::format("topic{} {}{}: ", topics.size() > 1 ? "s" : "", fmt::join(topics.first(named), ", "),
                     named < topics.size() ? fmt::format(" and {} more", topics.size() - named) : "");
}

}  // namespace

void Remarks::show_losses(const std::vector<TopicOutcome>& changes) {
  for (const TopicOutcome& change : changes) {
    if (change.action == Action::kMarkedForDeletion)
      add(change.topic, {Weight::kLoss, "deletion", "this is a deletion, with all the data"});
    add(change, false);
  }
  // A question must not be about what --quiet has left out.
  for (Remark& remark : pending_) remark.weight = std::max(remark.weight, Weight::kWarning);
  say(false);
}

void Remarks::show(const WriteReport& report) {
  for (const TopicOutcome& outcome : report.topics) add(outcome, report.written);
  for (const Problem& finding : report.findings) add(finding);
  say(report.written);
}

void Remarks::add(const std::string& topic, Remark remark) {
  if (!known_.emplace(topic, remark.text).second) return;
  const auto [same, is_new] = by_text_.emplace(remark.text, pending_.size());
  if (is_new) pending_.push_back(std::move(remark));
  pending_[same->second].topics.push_back(topic);
}

void Remarks::add(const TopicOutcome& outcome, bool written) {
  const std::string& topic = outcome.topic;
  for (const Problem& problem : outcome.problems)
    add(topic, {problem.deletes_data ? Weight::kLoss : Weight::kWarning, problem.code, problem.message()});
  const DeletionForecast forecast = outcome.forecast.value_or(DeletionForecast());
  for (const std::string& sentence : forecast.sentences) add(topic, {Weight::kNote, "forecast", sentence});
  if (outcome.revert)
    add(topic, {Weight::kNote, "revert",
                (written ? "" : "if this is written, ") + say_when_reverted(*outcome.revert)});
  if (!written) return;
  // Nothing else may hold those bytes, so none is left out.
  if (outcome.overwritten)
    add(topic, {Weight::kWarning, topic, "its config znode held: " + *outcome.overwritten});
  if (outcome.undo.cuts_protected)
    add(topic, {Weight::kNote, "protected", "it is protected, and going back may delete its data"});
}

void Remarks::add(const Problem& finding) {
  Problem alone = finding;
  alone.subject.clear();
  add(finding.subject,
      {severity_of(finding) == Severity::kAdvice ? Weight::kNote : Weight::kWarning, finding.code,
       (finding.blocks() ? "the policy is overridden: " : "") + say_finding(alone)});
}

void Remarks::say(bool is_brief) {
  struct Kind {
    std::set<std::string> told;  ///< The topics that stand for it.
    std::set<std::string> untold;
    Weight weight = Weight::kNote;
  };
  std::map<std::string, Kind> kinds;
  const auto tell = [&](Weight weight, const std::vector<std::string>& topics, const std::string& text) {
    // Each topic that loses data is named.
    const std::string line = name_topics(topics, is_brief && weight != Weight::kLoss) + text;
    weight == Weight::kNote ? note(line) : (weight == Weight::kLoss ? shout : aside)("warning", line);
  };
  for (const Remark& remark : pending_) {
    Kind& kind = kinds[remark.kind];
    if (!is_brief || kind.told.size() < kMostAlike) kind.told.insert(remark.topics.front());
    if (kind.told.contains(remark.topics.front())) {
      tell(remark.weight, remark.topics, remark.text);
    } else {
      kind.untold.insert(remark.topics.begin(), remark.topics.end());
      kind.weight = std::max(kind.weight, remark.weight);
    }
  }
  for (const auto& [name, kind] : kinds) {
    if (!kind.untold.empty())
      tell(kind.weight, {kind.untold.begin(), kind.untold.end()},
           fmt::format("likewise, with other figures [{}]", name));
  }
  pending_.clear();
  by_text_.clear();
}

}  // namespace topicconf::cli
