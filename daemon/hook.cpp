#include "daemon/hook.h"

#include <utility>

#include <topicconf/report.h>

#include "daemon/child.h"

namespace topicconf::daemon {

Hook::Hook(const Options& options, Exporter* exporter, LogSink log)
    : options_(options),
      exporter_(exporter),
      log_(std::move(log)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Hook::add(const Change& change) {
  const std::lock_guard lock(mutex_);
  std::vector<Change>& waiting = pending_[change.topic()];
  if (change.kind() == ChangeKind::kDeleted) waiting.clear();
  if (waiting.empty() || waiting.back().kind() == ChangeKind::kDeleted) {
    waiting.push_back(change);
  } else {
    const bool still_new = !waiting.back().before().exists() && change.kind() == ChangeKind::kChanged;
    waiting.back() = Change(still_new ? ChangeKind::kCreated : change.kind(), waiting.back().before(),
                            change.after(), change.origin());
  }
  wake_.notify_one();
}

void Hook::run(const std::stop_token& stop) {
  for (;;) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, stop, [this] { return !pending_.empty(); });
    // Counted from the first change, so that a steady stream cannot put the run off for ever.
    wake_.wait_for(lock, stop, options_.on_change_debounce, [] { return false; });
    if (pending_.empty()) return;  // Only a stop ends the first wait so; what is pending is still run.
    const std::map<std::string, std::vector<Change>> batch = std::exchange(pending_, {});
    lock.unlock();

    std::set<std::string> topics;
    std::string input;
    for (const auto& [topic, changes] : batch) {
      topics.insert(topic);
      for (const Change& change : changes) input += to_json(ChangeReport::of(change)) + "\n";
    }
    if (exporter_ != nullptr) exporter_->flush(topics);
    if (const Result<void> ran = run_child(options_.on_change, input, options_.on_change_timeout, stop);
        !ran) {
      log_(LogLevel::kWarning, ran.error().at("--on-change").message());
    }
  }
}

}  // namespace topicconf::daemon
