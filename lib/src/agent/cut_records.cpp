// The part of the record keeper that measures losses, and keeps track of the open ones.
#include <ranges>

#include "agent/record_keeper.h"
#include "store/tree_notes.h"
#include "znode/codec/cuts.h"

namespace topicconf::agent {
namespace {

constexpr const char* kAcceptedNote = "accepted";

}  // namespace

void RecordKeeper::recall_cuts() {
  cuts_.set_accepted(znode::decode_accepted(find_note(kAcceptedNote).values[kAcceptedNote]));
  const std::vector<HistoryEntry> entries =
      history_.find({.since = OpenCuts::Clock::now() - OpenCuts::kLongestOpen,
                     .limit = std::numeric_limits<std::size_t>::max(),
                     .everything = true});
  for (const HistoryEntry& entry : std::views::reverse(entries)) cuts_.add(entry, entry.time);
}

RecentCuts RecordKeeper::recent_cuts(const Policy& policy) const {
  return cuts_.list(policy, !find_note(store::kGuardsNote).values.empty());
}

void RecordKeeper::accept_cuts(const model::AcceptedCuts& accepted) {
  cuts_.set_accepted(accepted);
  if (!accepted.until.empty())
    edit_note(kAcceptedNote,
              [text = znode::encode_accepted(accepted)](Settings& note) { note[kAcceptedNote] = text; });
}

void RecordKeeper::measure_with(Measure measure) {
  measures_ = measure != nullptr;
  measure_ = std::move(measure);
  advance();
}

/// A guard's broker gets each change from the guard. Any other may have acted on it long ago.
bool RecordKeeper::is_fresh(std::chrono::system_clock::time_point change) const {
  return in_guard_ || std::chrono::system_clock::now() - change < std::chrono::seconds(10);
}

bool RecordKeeper::awaits_measure() {
  Pending& front = queue_.front();
  if (!measures_ || !front.is_to_be_measured) return false;
  if (is_measuring_) return true;
  std::vector<std::string> topics;
  std::vector<Pending*> batch;  // The queue only grows at its end meanwhile, which moves none of them.
  if (const std::optional<SourceRead>& source = front.source) {
    const auto was = notes_.sources.find(source->name());
    if (was != notes_.sources.end())
      topics = find_cut_topics({was->second.values, source->now.values, source->below, source->shadowed},
                               cache_->table());
    if (topics.empty()) return false;
    batch.push_back(&front);
  }
  if (!measure_) return true;
  for (Pending& pending : queue_) {
    if (!pending.step || !pending.is_to_be_measured) continue;
    topics.push_back(pending.step->after->name);
    batch.push_back(&pending);
  }
  is_measuring_ = true;
  measure_(std::move(topics), [this, batch](const std::shared_ptr<const BrokerUsage>& logs) {
    is_measuring_ = false;
    for (Pending* pending : batch) {
      pending->logs = logs;
      pending->is_to_be_measured = false;
    }
    advance();
  });
  return true;
}

}  // namespace topicconf::agent
