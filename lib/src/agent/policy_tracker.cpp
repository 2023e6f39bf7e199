#include "agent/policy_tracker.h"

#include <algorithm>

#include <topicconf/text.h>

#include "judge/consequences.h"
#include "judge/losses.h"

namespace topicconf::agent {
namespace {

std::vector<Problem> findings_of(const Result<Policy>& policy, const model::ImagePtr& image) {
  if (!policy || !image || !image->exists) return {};
  return policy->monitor(TopicSnapshot(image, false));
}

std::pair<int, std::string> rank_of(const std::vector<Problem>& findings) {
  const Problem& gravest = *std::ranges::max_element(findings, {}, &Problem::level);
  return {-static_cast<int>(severity_of(gravest)), gravest.subject};
}

}  // namespace

void PolicyTracker::set_policy(const Result<Policy>& policy, bool stored) {
  using State = PolicyStatus::State;
  const bool differs = policy && (!policy_ || policy_->to_json() != policy->to_json() ||
                                  state_ == (stored ? State::kBuiltin : State::kStored));
  if (differs && state_ != State::kUnknown)
    log_.info("the policy has {}", stored ? "changed" : "been removed");
  {
    const std::lock_guard lock(mutex_);
    if (differs || !policy_) policy_ = policy;
    state_ = stored ? State::kStored : State::kBuiltin;
    if (!policy) state_ = State::kUnreadable;
  }
  if (differs) recount();
}

void PolicyTracker::recount() {
  if (!policy_) return;
  Tally tally;
  table_.for_each([&](const model::ImagePtr& image) { tally.add(findings_of(policy_, image)); });
  const std::lock_guard lock(mutex_);
  std::swap(tally_, tally);
}

void PolicyTracker::update(const model::ImagePtr& before, const model::ImagePtr& after, bool tell) {
  if (tell && before && after && before->exists && after->exists) warn_of_loss(before, after);
  const std::vector<Problem> old = findings_of(policy_, before);
  const std::vector<Problem> now = findings_of(policy_, after);
  if (old.empty() && now.empty()) return;
  for (const Problem& finding : now) {
    if (tell && severity_of(finding) > Severity::kAdvice &&
        std::ranges::count(old, finding.code, &Problem::code) == 0)
      log_.warn("applied, although it breaks the policy: {}", printable(describe_finding(finding)));
  }
  const std::lock_guard lock(mutex_);
  tally_.remove(old);
  tally_.add(now);
}

void PolicyTracker::warn_of_loss(const model::ImagePtr& before, const model::ImagePtr& after) const {
  const Policy policy = policy_.value_or(Policy());
  if (!policy.protects(after->name)) return;
  const auto in_force = [](const model::ImagePtr& image) {
    return model::layered(image->name, image->overrides.stored(image->catalogue()), true, image->defaults);
  };
  for (const Problem& loss :
       judge::find_losses(policy, judge::suppose_change(in_force(before), in_force(after)))) {
    if (loss.code != judge::kMayDeleteData)
      log_.warn("applied to the protected topic {}: {}", after->name, loss.cause);
  }
}

void PolicyTracker::warn_of_losses(const std::shared_ptr<const model::Defaults>& before) const {
  if (!policy_ || !before->known) return;
  table_.for_each([&](const model::ImagePtr& image) {
    if (!policy_->protects(image->name)) return;
    model::Image earlier = *image;
    earlier.defaults = before;
    warn_of_loss(std::make_shared<const model::Image>(std::move(earlier)), image);
  });
}

Result<Policy> PolicyTracker::policy() const {
  const std::lock_guard lock(mutex_);
  return policy_;
}

PolicyStatus PolicyTracker::status() const {
  std::unique_lock lock(mutex_);
  PolicyStatus status{.state = state_, .topics = tally_.topics.size()};
  for (const auto& [kind, count] : tally_.counts) status.counts.push_back({kind.first, kind.second, count});
  const std::vector<std::pair<int, std::string>> listed(
      tally_.topics.begin(),
      std::ranges::next(tally_.topics.begin(), PolicyStatus::kMostListed, tally_.topics.end()));
  const Result<Policy> policy = policy_;
  lock.unlock();
  for (const auto& [rank, topic] : listed)
    std::ranges::move(findings_of(policy, table_.find(topic)), std::back_inserter(status.findings));
  std::ranges::stable_sort(status.findings, std::greater(), &Problem::level);
  std::ranges::stable_sort(status.counts, std::greater(), &PolicyStatus::Count::severity);
  return status;
}

void PolicyTracker::Tally::add(const std::vector<Problem>& findings) {
  if (!findings.empty()) topics.insert(rank_of(findings));
  for (const Problem& finding : findings) ++counts[{finding.code, severity_of(finding)}];
}

void PolicyTracker::Tally::remove(const std::vector<Problem>& findings) {
  if (!findings.empty()) topics.erase(rank_of(findings));
  for (const Problem& finding : findings) {
    const std::pair kind(finding.code, severity_of(finding));
    if (--counts.at(kind) == 0) counts.erase(kind);
  }
}

}  // namespace topicconf::agent
