#include "agent/record_keeper.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/text.h"
#include "store/tree_notes.h"
#include "znode/paths.h"

namespace topicconf::agent {
namespace {

using WallClock = std::chrono::system_clock;

constexpr std::chrono::seconds kSubscriberPatience{1};
constexpr std::chrono::minutes kExpiryInterval{10};

store::Record to_record(std::string bytes) { return std::make_shared<const std::string>(std::move(bytes)); }

std::int64_t now_in_ms() { return WallClock::now().time_since_epoch() / std::chrono::milliseconds(1); }

}  // namespace

std::string SourceRead::name() const {
  return fmt::format("{}{}", to_string(subject), broker ? fmt::format("-{}", *broker) : "");
}

RecordKeeper::RecordKeeper(StorageOptions& storage, std::string ensemble, std::shared_ptr<cache::Cache> cache,
                           const Logger& log)
    : cache_(std::move(cache)),
      on_history_(std::move(storage.on_history)),
      tells_(storage.history_limit > 0 || storage.keep_deleted.count() > 0 || on_history_),
      history_(storage.history_limit),
      deleted_(storage.keep_deleted),
      cuts_(cache_->table(), storage.agent, storage.in_guard),
      in_guard_(storage.in_guard),
      measures_(storage.measures),
      header_(storage.saved.header.value_or(store::Header())),
      notes_(std::move(storage.saved.notes)) {
  store::SavedState& saved = storage.saved;
  header_.ensemble = std::move(ensemble);
  header_.scope = storage.scope;
  deleted_.set_cluster(header_.checkpoint.identity.cluster_id);
  store::Update trimmed;
  for (std::string& record : std::exchange(saved.history, {}))
    history_.recall(std::move(record), trimmed.rows);
  for (const std::string& record : std::exchange(saved.deleted, {})) deleted_.recall(record);
  if (!saved.file) return;

  const bool whole = !saved.header || saved.file->format() < store::kFormatVersion;
  const auto wait_for_subscribers = [this] {
    if (subscribers_first_) cache_->drain(kSubscriberPatience);
  };
  writer_.emplace(std::move(saved.file),
                  store::Writer::Source{[this](store::Batch& batch) { fill(batch); }, wait_for_subscribers,
                                        [this] { stored_more_.notify(); }},
                  whole, log);
  if (!trimmed.rows.history.empty()) writer_->put(std::move(trimmed));
  if (!saved.damage.empty())
    note_gap(fmt::format("t{}:cache", now_in_ms()),
             "the earlier history was lost with the cache file: " + saved.damage);
}

void RecordKeeper::fill(store::Batch& batch) const {
  batch.topics = cache_->table().all();
  history_.copy_to(batch.rows);
  deleted_.copy_to(batch.rows);
  const std::lock_guard lock(mutex_);
  for (const auto& [name, source] : notes_.sources)
    batch.rows.notes[name] = to_record(store::encode(name, source));
  if (notes_.markers) batch.rows.notes[store::kMarkersNote] = to_record(store::encode(*notes_.markers));
}

async::Task<> RecordKeeper::wait_until_recorded(async::Loop& loop, async::Instant deadline) {
  const std::function<bool()> is_recorded = [this, wanted = observed_.load()] { return recorded_ >= wanted; };
  co_await recorded_more_.wait(loop, is_recorded, deadline);
}

async::Task<bool> RecordKeeper::wait_until_stored(async::Loop& loop) {
  if (!writer_) co_return false;
  const std::function<bool()> is_stored = [this, mark = writer_->hurry()] { return writer_->settled(mark); };
  co_await stored_more_.wait(loop, is_stored);
  co_return is_durable();
}

void RecordKeeper::catch_up(std::chrono::milliseconds limit) const {
  const std::uint64_t wanted = observed_;
  std::unique_lock lock(mutex_);
  progressed_.wait_for(lock, limit, [&] { return recorded_ >= wanted; });
}

void RecordKeeper::observe(store::TopicStep step, bool is_initial, const std::function<void()>& publish) {
  if ((is_initial && recorded_ == observed_) || !tells_) {
    publish();
    if (is_initial && deleted_.has(step.after->name))
      then([this, step](store::Update& update) { record(step, nullptr, update); });
    if (writer_) writer_->put({step.after});
    return;
  }
  if (is_initial) step.cause = Cause::kLoad;
  queue_.push_back({std::move(step)});
  ++observed_;  // First, so that whoever sees the change can wait for its entry in the history.
  publish();
  Pending& pending = queue_.back();
  pending.is_to_be_measured =
      measures_ && is_fresh(pending.step.value().time) && is_loss(pending.step.value());
  advance();
}

void RecordKeeper::then(std::function<void(store::Update&)> act) {
  queue_.push_back({std::nullopt, std::move(act)});
  advance();
}

bool RecordKeeper::has_its_entries(const store::TopicStep& step) const {
  if (recorded_ < cleared_ || step.cause == Cause::kLoad) return true;
  const auto trail = trails_.find(step.after->name);
  return trail != trails_.end() && trail->second.rbegin()->first >= step.zxid;
}

bool RecordKeeper::is_announced(const store::TopicStep& step) const {
  const auto trail = trails_.find(step.after->name);
  if (trail == trails_.end()) return false;
  const auto next = trail->second.lower_bound(step.zxid);
  if (next == trail->second.end()) return false;
  // An entry that came with a later write of ours announces that write.
  const model::EntryRead& entry = next->second.entry;
  return entry.zxid == step.zxid || (!entry.write && !entry.deletes);
}

void RecordKeeper::advance() {
  while (!queue_.empty() && (!queue_.front().step || has_its_entries(*queue_.front().step)) &&
         !awaits_measure()) {
    Pending next = std::move(queue_.front());
    queue_.pop_front();
    if (next.step && next.step->cause == Cause::kWatch)
      next.step->cause = is_announced(*next.step) ? Cause::kEntry : Cause::kSweep;
    store::Update update;
    if (next.step) record(*next.step, next.logs.get(), update);
    if (next.source) record(*next.source, next.logs.get(), update);
    if (next.act) next.act(update);
    const store::Rows& rows = update.rows;
    if (writer_ && (update.image || !update.header.empty() || !rows.history.empty() ||
                    !rows.deleted.empty() || !rows.notes.empty()))
      writer_->put(std::move(update));
    if (!next.step) continue;
    const std::lock_guard lock(mutex_);
    ++recorded_;
    progressed_.notify_all();
  }
  recorded_more_.notify();
}

void RecordKeeper::note_entry(const std::string& topic, model::EntryRead entry) {
  if (!tells_) return;
  const std::int64_t zxid = entry.zxid;
  trails_[topic].insert_or_assign(zxid, Noted{std::move(entry), batch_});
  advance();
}

void RecordKeeper::entries_applied() {
  // Any step that needs one of them is ahead in the queue.
  then([this, batch = batch_++](store::Update& /*update*/) {
    for (auto& [topic, trail] : trails_)
      std::erase_if(trail, [&](const auto& noted) { return noted.second.batch <= batch; });
    std::erase_if(trails_, [](const auto& trail) { return trail.second.empty(); });
  });
}

void RecordKeeper::entries_read(std::uint64_t count) {
  cleared_ = std::max(cleared_, count);
  advance();
}

void RecordKeeper::record(const store::TopicStep& step, const BrokerUsage* logs, store::Update& update) {
  const model::Image& before = *step.before;
  const model::Image& after = *step.after;
  update.image = step.after;
  std::vector<model::EntryRead> entries;
  if (const auto trail = trails_.find(after.name); trail != trails_.end()) {
    for (auto noted = trail->second.begin(); noted != trail->second.end() && noted->first <= step.zxid;
         noted = trail->second.erase(noted))
      entries.push_back(std::move(noted->second.entry));
    if (trail->second.empty()) trails_.erase(trail);
  }
  if (before.exists || step.cause != Cause::kLoad) {
    const bool needs_uids = before.exists ? before.revision.config_czxid == 0 : !entries.empty();
    store::Narration account = store::narrate(
        step, std::move(entries), needs_uids ? history_.uids(after.name) : std::vector<std::string>());
    for (HistoryEntry& entry : account.entries) {
      mark_topic_entry(entry, after.defaults, logs);
      add(std::move(entry), update);
    }
    const auto retire = [](std::vector<TopicLayout>& layouts) {
      if (!layouts.empty()) layouts.back().czxid = 0;
    };
    for (store::Loss& loss : account.losses) {
      const bool requested = loss.topic.deletion == Deletion::kRequested;
      deleted_.add(std::move(loss), update.rows);
      if (requested && has_layout(after.name)) edit_layouts(after.name, retire, update);
    }
  }
  const bool has_assignment = after.revision.assignment_zxid > 0;
  const bool is_back = before.revision.topic_epoch != after.revision.topic_epoch ||
                       (has_assignment && before.revision.assignment_zxid <= 0);
  if (after.exists && is_back && deleted_.has(after.name))
    deleted_.replace(after.name, after.overrides.stored(after.catalogue()), has_assignment, update.rows);
}

void RecordKeeper::add(HistoryEntry entry, store::Update& update) {
  entry.time = std::chrono::floor<std::chrono::milliseconds>(entry.time);
  history_.add(entry, update.rows);
  cuts_.add(entry, WallClock::now());
  if (on_history_) on_history_(entry);
}

void RecordKeeper::note_gap(std::string uid, std::string what) {
  if (!tells_) return;
  const HistoryEntry gap{.time = WallClock::now(),
                         .origin = {Cause::kResync},
                         .problem = std::move(what),
                         .uid = std::move(uid),
                         .subject = HistorySubject::kGap};
  then([this, gap](store::Update& update) { add(gap, update); });
}

void RecordKeeper::keep_note(const std::string& name, const store::SourceNote& note, store::Update& update) {
  update.rows.notes[name] = to_record(store::encode(name, note));
  const std::lock_guard lock(mutex_);
  notes_.sources[name] = note;
}

void RecordKeeper::note_brokers(std::vector<BrokerId> registered) {
  then([this, registered = std::move(registered)](store::Update& update) {
    const Settings was = find_note(store::kBrokersNote).values;
    Settings now;
    for (const BrokerId id : brokers_seen()) {
      const std::string& missed = was.at(std::to_string(id));
      now[std::to_string(id)] = missed.empty() ? std::to_string(now_in_ms()) : missed;
    }
    for (const BrokerId id : registered) now[std::to_string(id)] = "";
    if (now != was) keep_note(store::kBrokersNote, {now}, update);
  });
}

std::vector<BrokerId> RecordKeeper::brokers_seen() const {
  const store::SourceNote known = find_note(store::kBrokersNote);
  std::vector<BrokerId> ids;
  const std::int64_t now = now_in_ms();
  for (const auto& [id, missed] : known.values) {
    if (now - to_integer<std::int64_t>(missed).value_or(now) <= deleted_.lifetime().count())
      ids.push_back(to_integer<BrokerId>(id).value());
  }
  return ids;
}

void RecordKeeper::observe(SourceRead source) {
  if (!tells_) return;
  const bool is_measurable =
      measures_ && source.subject != HistorySubject::kPolicy &&
      is_fresh(WallClock::time_point(std::chrono::milliseconds(source.now.stamp.mtime)));
  queue_.push_back({.source = std::move(source), .is_to_be_measured = is_measurable});
  advance();
}

void RecordKeeper::record(const SourceRead& source, const BrokerUsage* logs, store::Update& update) {
  const std::string name = source.name();
  const store::SourceNote& now = source.now;
  const auto known = notes_.sources.find(name);
  const bool is_first = known == notes_.sources.end();
  const store::SourceNote was = is_first ? now : known->second;
  const bool same_write = was.stamp.mzxid == now.stamp.mzxid;
  if (!is_first && same_write && was.values == now.values) return;
  keep_note(name, now, update);
  // Another release may spell the same policy otherwise.
  if (is_first || (same_write && source.subject == HistorySubject::kPolicy)) return;

  const bool is_written = now.stamp.czxid != 0;
  HistoryEntry entry{
      .time =
          is_written ? WallClock::time_point(std::chrono::milliseconds(now.stamp.mtime)) : WallClock::now(),
      .version = now.stamp.version,
      .skipped =
          std::max(now.stamp.version - (was.stamp.czxid == now.stamp.czxid ? was.stamp.version : -1) - 1, 0),
      .origin = {source.origin.cause},
      .uid = is_written ? store::make_uid(now.stamp.mzxid, name)
                        : store::make_uid(was.stamp.czxid, name, "deleted"),
      .subject = source.subject,
      .broker = source.broker};
  if (source.subject == HistorySubject::kServerProperties)
    entry.uid = fmt::format("t{}:{}", now_in_ms(), name);
  if (is_written ? entry.skipped == 0 : source.removed == was.stamp.czxid) entry.origin = source.origin;
  entry.keeps_less = false;
  if (source.subject != HistorySubject::kPolicy)
    mark_defaults_entry(entry, {was.values, now.values, source.below, source.shadowed}, cache_->table(),
                        logs);
  for (const Difference& step : differences(was.values, now.values)) {
    if (step.before) entry.before.emplace(step.key, *step.before);
    if (step.after) entry.after.emplace(step.key, *step.after);
    if (std::ranges::count(source.shadowed, step.key) > 0) entry.shadowed.push_back(step.key);
  }
  if (entry.before == entry.after) {
    if (entry.skipped == 0) return;
    entry.subject = HistorySubject::kGap;
    entry.keeps_less.reset();
    entry.uid += ":gap";
    entry.problem =
        fmt::format("the agent read only the last of {} writes of the {}, which left it as it was",
                    entry.skipped + 1, name);
  }
  add(std::move(entry), update);
}

void RecordKeeper::set_layers(const model::BrokerLayer& cluster, const model::BrokerLayer& broker) {
  then([this, cluster, broker](store::Update& update) {
    header_.cluster = cluster;
    header_.broker = broker;
    save_header(update);
  });
}

void RecordKeeper::checkpoint(const model::Checkpoint& checkpoint) {
  if (!writer_ && !tells_) return;
  then([this, checkpoint, now = WallClock::now()](store::Update& update) {
    const std::string& last_id = header_.checkpoint.identity.cluster_id;
    if (!last_id.empty() && last_id != checkpoint.identity.cluster_id) forget_tree(update);
    if (checkpoint.position && notes_.sources.contains(store::kCountsNote))
      keep_counts({{znode::kChanges, {checkpoint.position->log, checkpoint.position->next}}}, update);
    header_.checkpoint = checkpoint;
    header_.current_at = now;
    has_checkpoint_ = true;
    save_header(update);
    deleted_.set_cluster(checkpoint.identity.cluster_id);
    if (now - expired_at_ > kExpiryInterval) {
      expired_at_ = now;
      deleted_.expire(update.rows);
    }
    if (!writer_ || !checkpoint.markers || checkpoint.markers == notes_.markers) return;
    update.rows.notes[store::kMarkersNote] = to_record(store::encode(*checkpoint.markers));
    const std::lock_guard lock(mutex_);
    notes_.markers = checkpoint.markers;
  });
}

void RecordKeeper::set_releases(const std::optional<ClusterReleases>& releases) {
  then([this, note = store::to_note(releases)](store::Update& update) {
    keep_note(store::kReleasesNote, note, update);
  });
}

void RecordKeeper::note_current() {
  then([this, now = WallClock::now()](store::Update& update) {
    header_.current_at = now;
    save_header(update);
  });
}

void RecordKeeper::save_header(store::Update& update) const {
  if (writer_ && has_checkpoint_)
    update.header = store::encode(header_, *cache_->table().defaults()->catalogue);
}

}  // namespace topicconf::agent
