#include "cache/pending_changes.h"

#include <utility>

namespace topicconf::cache {
namespace {

ChangeKind kind_of(const Step& step) {
  const model::Image& before = *step.before;
  const model::Image& after = *step.after;
  if (step.initial) return ChangeKind::kInitial;
  if (before.exists && !after.exists) return ChangeKind::kDeleted;
  if (after.state != TopicState::kOk && after.faults != before.faults) return ChangeKind::kInvalid;
  return after.exists && !before.exists ? ChangeKind::kCreated : ChangeKind::kChanged;
}

}  // namespace

bool PendingChanges::is_news(const Step& step) const {
  if (step.initial) return one_topic_ || step.after->exists;
  return (one_topic_ || step.before->exists || step.after->exists) && !step.before->reads_like(*step.after);
}

PendingChanges::Waiting PendingChanges::pack(const Step& step) {
  const bool is_signed = step.origin.names_anybody() || !step.origin.reason.empty();
  return {step.before, step.after, is_signed ? std::make_unique<Origin>(step.origin) : nullptr,
          step.origin.cause, step.initial};
}

Step PendingChanges::unpack(const Waiting& waiting) {
  return {waiting.before, waiting.after, waiting.signature ? *waiting.signature : Origin{waiting.cause},
          waiting.initial};
}

bool PendingChanges::is_renewal(const Step& step) const {
  if (step.origin.cause != Cause::kDefaults || step.initial || !steps_.empty()) return false;
  return renewed_.empty() ||
         (step.before->defaults == old_defaults_ && step.after->defaults == renewed_.back()->defaults);
}

Step PendingChanges::take_renewal() {
  const auto before = std::make_shared<model::Image>(*renewed_.front());
  before->defaults = old_defaults_;
  Step step{before, std::move(renewed_.front()), {Cause::kDefaults}};
  renewed_.pop_front();
  return step;
}

/// Leaves no topic at the front that has changed again since.
void PendingChanges::merge_into_later() {
  while (!renewed_.empty()) {
    const auto waiting = by_topic_.find(std::string_view(renewed_.front()->name));
    if (waiting == by_topic_.end()) return;
    const auto place = *waiting;
    const Step later = unpack(*place);
    *place = pack(take_renewal());
    put(later);
  }
}

void PendingChanges::add(const Step& step) {
  if (!is_renewal(step)) {
    put(step);
    merge_into_later();
  } else if (is_news(step)) {
    old_defaults_ = step.before->defaults;
    renewed_.push_back(step.after);
  }
}

void PendingChanges::put(const Step& step) {
  const auto waiting = by_topic_.find(std::string_view(step.after->name));
  if (waiting == by_topic_.end()) {
    if (is_news(step)) by_topic_.insert(steps_.insert(steps_.end(), pack(step)));
    return;
  }
  const auto place = *waiting;
  Step merged = unpack(*place);
  merged.after = step.after;
  merged.origin = step.origin.is_by_same(merged.origin) ? step.origin : Origin{step.origin.cause};
  if (is_news(merged)) {
    *place = pack(merged);
  } else {
    by_topic_.erase(waiting);
    steps_.erase(place);
  }
}

Change PendingChanges::take(bool stale) {
  const bool has_renewal = !renewed_.empty();
  Step step = has_renewal ? take_renewal() : unpack(steps_.front());
  if (has_renewal) {
    merge_into_later();
  } else if (!step.initial && step.before->exists && step.after->exists &&
             step.before->revision.topic_epoch != step.after->revision.topic_epoch) {
    // A re-created topic: its deletion goes now, and its creation stays at the front.
    step.after = std::make_shared<const model::Image>(
        model::Image{.name = step.after->name, .defaults = step.after->defaults});
    steps_.front().before = step.after;
    step.origin = {step.origin.cause};
  } else {
    by_topic_.erase(steps_.begin());
    steps_.pop_front();
  }
  const ChangeKind kind = kind_of(step);
  return {kind, TopicSnapshot(step.before, stale), TopicSnapshot(step.after, stale), std::move(step.origin)};
}

}  // namespace topicconf::cache
