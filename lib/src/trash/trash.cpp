#include "trash/trash.h"

#include <algorithm>
#include <set>

#include "base/guard.h"
#include "base/thread.h"
#include "trash/limits.h"

namespace topicconf::trash {
namespace {

using namespace std::chrono_literals;
using Kind = model::TrashOrder::Kind;

constexpr std::chrono::milliseconds kLookAtDisks = 200ms;
constexpr std::chrono::milliseconds kTrim = 10s;

}  // namespace

Trash::Trash(const Options& options, BrokerId broker_id, LiveLogs& broker, Cluster cluster, const Logger& log)
    : options_(options),
      broker_id_(broker_id),
      broker_(broker),
      cluster_(std::move(cluster)),
      log_(log),
      thread_(start_thread("topicconf-trash", [this] { run(); })) {}

Trash::~Trash() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  stop_.notify_all();
  thread_.join();
  attempt([this] { holds_.save_raises(); });
}

void Trash::attempt(const std::function<void()>& work) const {
  if (const Result<void> done = try_to(work); !done)
    log_.error("the trash has failed at its work: {}", done.error().cause());
}

void Trash::see(const LogFacts& log) {
  attempt([&] { holds_.see(log); });
}

void Trash::keep(const LogKey& key, const LeavingSegment& leaving) {
  attempt([&] { holds_.keep(key, leaving); });
}

void Trash::erase_before(const LogKey& key, std::int64_t offset) {
  attempt([&] { holds_.erase_before(key, offset, true); });
}

void Trash::remove(const LogFacts& log) {
  attempt([&] {
    const model::TopicFate fate = options_.keep.count() > 0 ? find_fate(log.topic) : model::TopicFate();
    holds_.remove(log, fate.is_being_deleted ? std::optional(fate) : std::nullopt);
  });
}

/// The controller's request waits for this, so the logs of one topic share an answer, and all share a
/// silence.
model::TopicFate Trash::find_fate(const std::string& topic) {
  constexpr std::chrono::milliseconds kOneRequest = 200ms;
  const std::lock_guard lock(fate_mutex_);
  const auto last = deletions_.find(topic);
  if (last != deletions_.end() && Clock::now() < last->second.first) return last->second.second;
  std::erase_if(deletions_, [](const auto& deletion) { return deletion.second.first <= Clock::now(); });
  const std::optional<model::TopicFate> fate =
      Clock::now() < next_read_ ? std::nullopt : cluster_.read_fate(topic);
  if (!fate && Clock::now() >= next_read_) next_read_ = Clock::now() + kTrim;
  if (fate && fate->is_being_deleted) deletions_[topic] = {Clock::now() + kOneRequest, *fate};
  // It is better to hold a replica that has only moved than to lose a topic.
  return fate.value_or(model::TopicFate{.is_being_deleted = true});
}

void Trash::distrust(const std::string& cause) {
  const std::lock_guard lock(mutex_);
  if (!fault_.empty()) return;
  fault_ = "its guard cannot follow what this Kafka deletes: " + cause;
  log_.error("the trash may miss records, as the guard cannot follow what this Kafka deletes: {}", cause);
}

TrashTerms Trash::terms() const {
  TrashTerms terms{options_.keep};
  if (options_.keep.count() == 0) return terms;
  for (const std::filesystem::path& directory : options_.directories) {
    if (std::string obstacle = disks_.obstacle(directory); !obstacle.empty())
      terms.obstacles[directory] = std::move(obstacle);
  }
  const std::lock_guard lock(mutex_);
  if (!fault_.empty()) terms.obstacles[""] = fault_;
  return terms;
}

void Trash::run() {
  Clock::time_point next_trim{};
  for (std::unique_lock lock(mutex_); !stopping_;
       stop_.wait_for(lock, kLookAtDisks, [this] { return stopping_; })) {
    lock.unlock();
    attempt([&] {
      holds_.give_way();
      if (std::vector<model::TrashOrder> news = holds_.take_news(); !news.empty())
        cluster_.tell_guards(std::move(news));
      if (Clock::now() < next_trim) return;
      next_trim =
          Clock::now() +
          (options_.keep.count() == 0 ? kTrim : std::min({kTrim, options_.keep / 4, options_.longest_load}));
      trim();
      clear_abandoned();
    });
    lock.lock();
  }
}

void Trash::trim() {
  holds_.save_raises();
  holds_.trim([this](const LogKey& key) {
    return broker_.facts(key.first, key.second, false).value_or(LogFacts()).bytes;
  });
}

void Trash::remember_staging(const model::TrashOrder& order) {
  const std::lock_guard lock(mutex_);
  std::erase_if(staged_, [&](const auto& earlier) {
    return earlier.second.topic == order.topic && earlier.second.partition == order.partition;
  });
  staged_.emplace_back(Clock::now() + options_.longest_load, order);
}

void Trash::clear_abandoned() {
  std::unique_lock lock(mutex_);
  const auto is_due = [this] { return !staged_.empty() && staged_.front().first < Clock::now(); };
  while (is_due()) {
    const std::string topic = staged_.front().second.topic;
    lock.unlock();
    // If the topic was made, Kafka may still be loading its logs.
    const std::optional<model::TopicFate> fate =
        holds_.logs_of(topic).empty() ? cluster_.read_fate(topic) : model::TopicFate();
    lock.lock();
    if (!fate) return;
    for (; is_due() && staged_.front().second.topic == topic; staged_.pop_front()) {
      if (fate->is_absent) attempt([this] { std::ignore = returning_.unstage(staged_.front().second); });
    }
  }
}

Result<void> Trash::carry_out(const model::TrashOrder& order) {
  switch (order.kind) {
    case Kind::kWatch:
      for (const auto& [key, known] : holds_.logs_of(order.topic)) {
        if (const std::optional<LogFacts> log = broker_.facts(key.first, key.second, true))
          holds_.watch(*log);
      }
      return {};
    case Kind::kErase:
      holds_.erase_before({order.topic, order.partition}, order.offset, false);
      return {};
    case Kind::kEmpty:
      // The broker may run a cut of which it has yet to tell.
      for (const auto& [key, known] : holds_.logs_of(order.topic)) broker_.facts(key.first, key.second, true);
      holds_.empty(order.topic);
      log_.info("the trash has been emptied of {}", order.topic);
      return {};
    case Kind::kStage:
      remember_staging(order);
      return returning_.stage(order);
    case Kind::kUnstage:
      return returning_.unstage(order);
    case Kind::kPutBack:
      return returning_.put_back(order);
    case Kind::kRelease:
      return returning_.release(order);
  }
  return Error(ErrorCode::kRefused, "its guard does not know that order; upgrade it");
}

model::HeldLog Trash::describe_hold(const Hold& hold, bool in_full) const {
  const model::TrashNote& note = hold.note;
  model::HeldLog held{.note = note};
  const bool is_cut = !note.deletion && !note.cuts.empty();
  const std::int64_t otherwise = note.deletion ? note.deletion->time_ms : now_ms();
  held.since_ms = is_cut ? note.cuts.front().since_ms : otherwise;
  held.until_ms = (is_cut ? note.cuts.back().since_ms : otherwise) + options_.keep.count();
  for (const auto& [base, segment] : hold.segments) held.bytes += segment.bytes;

  const Segments run = find_run(hold.segments, held.end = end_of(hold));
  held.first = run.empty() ? held.end : run.begin()->first;
  std::vector<SegmentSize> sizes;
  for (const auto& [base, segment] : run) {
    held.compacted = held.compacted || segment.cause == TrashEntry::Cause::kCompaction;
    if (segment.cause == TrashEntry::Cause::kDeletion) sizes.push_back({segment.bytes, segment.newest_ms});
  }
  const std::optional<KnownLog> live = holds_.find_log({note.topic, note.partition});
  held.is_cutting = live && live->identity.id == note.log_id &&
                    std::ranges::any_of(note.cuts, [&](const model::TrashNote::Cut& cut) {
                      return keeps_less(cut.limits, live->identity.limits);
                    });
  if (!in_full) return held;
  held.last_epoch = read_last_epoch(run);
  held.is_past_retention = note.deletion && count_expired(note.deletion->limits, sizes, 0) > 0;
  return held;
}

model::BrokerTrash Trash::answer(const std::vector<std::string>& topics,
                                 const std::vector<model::TrashOrder>& orders) {
  model::BrokerTrash state{.broker = broker_id_};
  const auto report = [&](const std::string& topic, std::int32_t partition, const Result<void>& done) {
    if (!done)
      state.failures.push_back(
          {topic, partition, done.error().cause(), done.error().code() == ErrorCode::kConflict});
  };
  attempt([this] { trim(); });
  for (const model::TrashOrder& order : orders) {
    if (order.broker.value_or(broker_id_) == broker_id_)
      report(order.topic, order.partition, guarded([&] { return carry_out(order); }));
  }
  std::set<std::string> ids;
  for (const std::string& topic : topics) {
    for (const auto& entry : holds_.logs_of(topic)) {
      ids.insert(entry.second.identity.source);
      report(topic, entry.first.second, try_to([&] {
               if (std::optional<model::GuardedLog> log = returning_.survey(entry.first))
                 state.logs.push_back(std::move(*log));
             }));
    }
  }
  for (std::string& id : holds_.ids({topics.begin(), topics.end()})) ids.insert(std::move(id));
  for (const std::string& id : ids) {
    if (const std::optional<Hold> hold = holds_.find(id))
      state.held.push_back(describe_hold(*hold, !topics.empty()));
  }
  return state;
}

}  // namespace topicconf::trash
