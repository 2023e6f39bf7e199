#include "daemon/pending_runs.h"

#include <algorithm>
#include <fstream>
#include <utility>

#include "api/json.h"
#include "daemon/files.h"

namespace topicconf::daemon {
namespace {

constexpr std::size_t kSpareLines = 1000;

/// From the values before `first` to those after `second`.
std::vector<Difference> chain(const std::vector<Difference>& first, std::vector<Difference> second) {
  for (const Difference& step : first) {
    const auto later = std::ranges::find(second, step.key, &Difference::key);
    if (later == second.end()) {
      second.push_back(step);
    } else if (later->after == step.before) {
      second.erase(later);
    } else {
      later->before = step.before;
    }
  }
  std::ranges::sort(second, {}, &Difference::key);
  return second;
}

}  // namespace

std::string PendingRuns::to_text(const Line& line) {
  const OfDefault* shared = std::get_if<OfDefault>(&line);
  if (shared == nullptr) return std::get<std::string>(line);
  ChangeReport change = *shared->like;
  change.after = TopicReport::of(shared->after, TopicReport::Detail::kOverrides);
  return to_json(change);
}

NextPart PendingRuns::in_parts(const Lines& lines) {
  return [at = lines.begin(), end = lines.end()]() mutable {
    constexpr std::size_t kPartBytes = 65536;
    std::string text;
    for (; at != end && text.size() < kPartBytes; ++at) {
      for (const Line& line : at->second) text.append(to_text(line)).append("\n");
    }
    return text;
  };
}

PendingRuns::PendingRuns(std::filesystem::path file) : file_(std::move(file)) {
  std::ifstream left(file_);
  for (std::string line; std::getline(left, line);) {
    if (std::optional<ChangeReport> change = api::parse<ChangeReport>(line))
      merge(waiting_, std::move(*change));
  }
  rewrite();  // A kill may have left half a line.
}

void PendingRuns::merge(Lines& lines, ChangeReport change) {
  std::vector<Line>& waiting = lines[change.after.topic];
  if (change.kind == ChangeKind::kDeleted) waiting.clear();
  const std::optional<ChangeReport> last =
      waiting.empty() ? std::nullopt : api::parse<ChangeReport>(to_text(waiting.back()));
  if (last && last->kind != ChangeKind::kDeleted) {
    if (last->kind == ChangeKind::kCreated && change.kind == ChangeKind::kChanged)
      change.kind = ChangeKind::kCreated;
    change.differences = chain(last->differences, std::move(change.differences));
    if (!last->origin.is_by_same(change.origin)) change.origin = {change.origin.cause};
    waiting.pop_back();
  }
  std::get<std::string>(waiting.emplace_back(to_json(change))).shrink_to_fit();
}

void PendingRuns::add(const Change& change, const ChangeReport& report) {
  if (report.origin.cause == Cause::kDefaults && report.kind == ChangeKind::kChanged &&
      !waiting_.contains(change.topic())) {
    if (!last_of_default_ || last_of_default_->differences != report.differences)
      last_of_default_ = std::make_shared<const ChangeReport>(report);
    waiting_[change.topic()].emplace_back(OfDefault{change.after(), last_of_default_});
  } else {
    merge(waiting_, report);
  }
  if (file_.empty()) return;
  if (++appended_ > 2 * waiting_.size() + kSpareLines) return rewrite();
  if (const std::error_code failure = append_to_file(file_, to_json(report) + "\n", Sync::kNo))
    failure_ = failure;
}

PendingRuns::Run PendingRuns::begin_run() {
  running_ = std::exchange(waiting_, {});
  Run run{.input = in_parts(running_)};
  for (const auto& [topic, changes] : running_) run.topics.insert(topic);
  return run;
}

void PendingRuns::end_run(bool succeeded) {
  Lines ran = std::exchange(running_, {});
  if (succeeded) return rewrite();
  for (const auto& [topic, changes] : std::exchange(waiting_, std::move(ran))) {
    for (const Line& line : changes) merge(waiting_, api::parse<ChangeReport>(to_text(line)).value());
  }
}

void PendingRuns::rewrite() {
  appended_ = 0;
  if (file_.empty()) return;
  if (running_.empty() && waiting_.empty()) {
    std::filesystem::remove(file_, failure_);
    return;
  }
  failure_ = replace_file(file_, [first = in_parts(running_), second = in_parts(waiting_)] {
    const std::string part = first();
    return part.empty() ? second() : part;
  });
}

}  // namespace topicconf::daemon
