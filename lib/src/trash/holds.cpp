#include "trash/holds.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <stdexcept>
#include <utility>

#include <fmt/core.h>

#include <topicconf/units.h>

#include "base/guard.h"
#include "trash/limits.h"
#include "usage/segment_files.h"

namespace topicconf::trash {
namespace {

namespace fs = std::filesystem;
using Cause = TrashEntry::Cause;
using Order = model::TrashOrder;

/// So a segment that the cleaner has made never takes the place of those that it was made from.
bool overlaps(const Segments& held, std::int64_t base, std::int64_t end) {
  const auto after = held.lower_bound(end);
  return after != held.begin() && std::prev(after)->second.end > base;
}

/// A follower may have taken its start from a leader that met the cut first, and still have the files.
std::int64_t lowest_wanted(const model::TrashNote& note) {
  return std::max(note.floor_is_sure || note.cuts.empty() ? note.floor : 0, note.erased_to);
}

Segment take_first(Hold& hold) { return std::move(hold.segments.extract(hold.segments.begin()).mapped()); }

/// Whether they leave no gap from `base` to `end`.
bool covers(const Segments& held, std::int64_t base, std::int64_t end) {
  auto next = held.upper_bound(base);
  if (next == held.begin()) return false;
  for (--next; next != held.end() && next->first <= base && base < end; ++next)
    base = std::max(base, next->second.end);
  return base >= end;
}

/// Those that lie within `whole`, which takes their place.
std::vector<Segment> take_fragments(Hold& hold, const Segment& whole) {
  std::vector<Segment> fragments;
  for (auto held = hold.segments.lower_bound(whole.base);
       held != hold.segments.end() && held->second.end <= whole.end; held = hold.segments.erase(held))
    fragments.push_back(held->second);
  return fragments;
}

void free_files(const std::vector<Segment>& dropped) {
  for (const Segment& segment : dropped) unlink_segment(segment.stem());
}

bool changes_own_limits(const Settings& before, const Settings& after) {
  return limits_of(before) != limits_of(after);
}

void add_hold(const Hold& hold, model::TrashSummary& all) {
  const model::TrashNote& note = hold.note;
  model::TrashSummary::Topic& topic = all.topics[note.topic];
  const bool is_deleted = note.deletion && !note.deletion->is_undone;
  model::TrashSummary::Held& held = is_deleted ? topic.deleted : topic.cut;
  if (is_deleted || !note.cuts.empty())
    held.latest_ms =
        std::max(held.latest_ms, is_deleted ? note.deletion->time_ms : note.cuts.back().since_ms);
  for (const auto& [base, segment] : hold.segments) {
    all.bytes += segment.bytes;
    if (!is_deleted && hold.doubtful_from && base >= *hold.doubtful_from) continue;
    const std::int64_t since = is_deleted ? note.deletion->time_ms : segment.since_ms;
    held.first_ms = held.first_ms == 0 ? since : std::min(held.first_ms, since);
    if (!is_deleted && segment.cause == Cause::kCompaction) topic.is_compacted = true;
  }
}

}  // namespace

Holds::Holds(const Options& options, Disks& disks, Logger log)
    : keep_ms_(options.keep.count()),
      disks_(disks),
      log_(std::move(log)),
      holds_(load_holds(options.directories, log_)) {}

void Holds::save_raises() {
  std::unique_lock lock(mutex_);
  const std::map<LogKey, int> due = std::exchange(raised_, {});
  lock.unlock();
  for (const auto& [key, failures] : due) {
    const std::lock_guard for_one_log(mutex_);
    const auto known = logs_.find(key);
    if (known == logs_.end()) continue;
    const KnownLog& log = known->second;
    const Result<void> saved = try_to([&] { write_identity(log.folder, log.identity); });
    if (saved) continue;
    raised_[key] = failures + 1;
    // At the first failure, Kafka may just have renamed the folder.
    if (failures == 1)
      log_.warn("the trash cannot note that {}-{} keeps more now, and will go on trying: {}", key.first,
                key.second, saved.error().cause());
  }
}

void Holds::see(const LogFacts& log) {
  const std::optional<usage::LogName> name = usage::parse_log_name(log.folder.filename().native());
  const std::optional<fs::path> directory = disks_.directory_of(log.folder);
  if (keep_ms_ == 0 || !name || !name->live || !directory) return;
  const std::optional<LogIdentity> stored = read_identity(log.folder);
  const Settings limits = limits_of(log.config);

  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = logs_.try_emplace({log.topic, log.partition});
  KnownLog& known = entry->second;
  // One that has moved to another disk is the same log in a new folder.
  if (stored && stored->id != known.identity.id) known.identity = *stored;
  if (known.identity.id.empty()) known.identity.id = make_log_id();
  const bool has_own_cause = !is_new && changes_own_limits(known.overrides, log.overrides);
  const Settings before = std::exchange(known.identity.limits, limits);
  known = {known.identity, log.folder, *directory, log.overrides, is_tiered(log.config)};
  const bool is_cut = !before.empty() && keeps_less(before, limits);
  if (is_cut) {
    const auto hold = holds_.find(known.identity.id);
    if (hold != holds_.end() && log.leads && !hold->second.note.cuts.empty() &&
        !keeps_less(hold->second.note.cuts.back().limits, before))
      hold->second.note.latest_floor = log.start;
    add_cut(known, log, before);
    // Other brokers may not share a default, but delete all the same once they follow this one.
    if (!has_own_cause) to_watch_.insert(log.topic);
  }
  if (stored == known.identity) return;
  // Most changes keep as much as before, and a log must not wait for a disk over those.
  if (stored && !is_cut && !before.empty()) return void(raised_.try_emplace(entry->first));
  write_identity(log.folder, known.identity);
}

void Holds::watch(const LogFacts& log) {
  const std::lock_guard lock(mutex_);
  const auto known = logs_.find({log.topic, log.partition});
  if (known == logs_.end()) return;
  const auto hold = holds_.find(known->second.identity.id);
  constexpr std::int64_t kSameEventMs = 60'000;
  if (hold == holds_.end() || hold->second.note.cuts.empty() ||
      hold->second.note.cuts.back().since_ms < now_ms() - std::min(kSameEventMs, keep_ms_ / 2))
    add_cut(known->second, log, known->second.identity.limits);
}

Hold& Holds::begin_hold(const KnownLog& known, const LogKey& key, std::int64_t floor) {
  const model::TrashNote note{.log_id = known.identity.id,
                              .topic = key.first,
                              .partition = key.second,
                              .floor = floor,
                              .erased_to = known.identity.erased_to};
  return holds_.try_emplace(note.log_id, Hold{note, known.directory}).first->second;
}

void Holds::add_cut(const KnownLog& known, const LogFacts& log, const Settings& limits) {
  if (known.is_tiered) return;
  const bool is_first = !holds_.contains(known.identity.id);
  Hold& hold = begin_hold(known, {log.topic, log.partition}, log.start);
  if (is_first) hold.note.floor_is_sure = log.leads;
  // Followers cannot tell that from the cut, and would hold it if they have yet to delete it.
  if (is_first && known.identity.erased_to > 0)
    to_erase_[{log.topic, log.partition}] = known.identity.erased_to;
  // A config that goes back and forth must not make the note grow.
  const bool compacts = compacts_more(limits, known.identity.limits);
  const auto is_same = [&](const model::TrashNote::Cut& cut) {
    return cut.limits == limits && cut.compacts == compacts;
  };
  std::erase_if(hold.note.cuts, is_same);
  hold.note.cuts.push_back({now_ms(), limits, compacts});
  save(hold);
}

void Holds::keep(const LogKey& key, const LeavingSegment& leaving) {
  const std::lock_guard lock(mutex_);
  const auto known = logs_.find(key);
  const auto found = known == logs_.end() ? holds_.end() : holds_.find(known->second.identity.id);
  if (found == holds_.end() || known->second.is_tiered) return;
  Hold& hold = found->second;
  const auto& cuts = hold.note.cuts;
  // A pass of the cleaner goes on after the config is back, so that does not end the hold.
  const auto explains = [&](const model::TrashNote::Cut& cut) {
    return cut.since_ms + keep_ms_ > now_ms() && (cut.compacts || !leaving.by_cleaner);
  };
  if (leaving.end <= lowest_wanted(hold.note) || std::ranges::none_of(cuts, explains)) return;
  if (leaving.transactional && !std::exchange(hold.note.transactional, true)) save(hold);
  const auto is_in_force = [&](const auto& cut) {
    return keeps_less(cut.limits, known->second.identity.limits);
  };
  if (!hold.doubtful_from && std::ranges::none_of(cuts, is_in_force)) hold.doubtful_from = leaving.base;
  link(hold, known->second.folder,
       {known->second.directory, hold.note.log_id, leaving.base, leaving.end, leaving.newest_ms,
        cuts.back().since_ms, leaving.by_cleaner ? Cause::kCompaction : Cause::kCut});
}

void Holds::link(Hold& hold, const fs::path& folder, Segment segment) {
  const auto is_held = segment.cause == Cause::kCompaction ? overlaps : covers;
  if (segment.end <= segment.base || is_held(hold.segments, segment.base, segment.end)) return;
  // A gap would make all before it useless, so it is the front that gives way.
  std::string obstacle = hold.segments.empty() ? disks_.obstacle(segment.directory) : "";
  if (obstacle.empty()) {
    const Result<void> linked = try_to([&] { link_into_trash(folder, segment); });
    if (linked) {
      free_files(take_fragments(hold, segment));
      return void(hold.segments.emplace(segment.base, std::move(segment)));
    }
    obstacle = linked.error().cause();
  }
  std::error_code unknown;
  const std::uintmax_t bytes = fs::file_size(live_stem(folder, segment.base) + ".log", unknown);
  hold.note.dropped_bytes += unknown ? 0 : static_cast<std::int64_t>(bytes);
  if (unsaved_.insert(hold.note.log_id).second)
    log_.warn("the trash cannot hold what Kafka deletes of {}-{}: {}", hold.note.topic, hold.note.partition,
              obstacle);
}

void Holds::erase_before(const LogKey& key, std::int64_t offset, bool is_news) {
  const std::lock_guard lock(mutex_);
  const auto known = logs_.find(key);
  if (known == logs_.end() || offset <= known->second.identity.erased_to) return;
  LogIdentity& identity = known->second.identity;
  identity.erased_to = offset;
  if (is_news && (holds_.contains(identity.id) || holds_.contains(identity.source))) to_erase_[key] = offset;
  if (const auto hold = holds_.find(identity.id); hold != holds_.end()) {
    hold->second.note.erased_to = offset;
    save(hold->second);
  }
  // Its followers may have a hold although it has none.
  write_identity(known->second.folder, identity);
}

void Holds::remove(const LogFacts& log, const std::optional<model::TopicFate>& fate) {
  const std::optional<LogIdentity> stored = read_identity(log.folder);
  const std::optional<fs::path> directory = disks_.directory_of(log.folder);
  const bool is_held = fate && directory && keep_ms_ > 0 && !is_tiered(log.config);
  const auto segments = is_held ? usage::read_segments(log.folder, {}) : std::vector<usage::SegmentFile>();
  const Result<std::int64_t> end = is_held ? usage::read_end_offset(log.folder) : Result<std::int64_t>(0);

  std::unique_lock lock(mutex_);
  const LogKey key(log.topic, log.partition);
  const auto forgotten = logs_.extract(key);
  // With neither, it is a copy that was on its way to another disk.
  if (!is_held || (!stored && forgotten.empty())) return;
  if (!segments || !end) throw std::runtime_error((segments ? end.error() : segments.error()).cause());
  Hold& hold =
      begin_hold({stored ? *stored : forgotten.mapped().identity, log.folder, *directory}, key, log.start);
  if (!hold.note.deletion) {
    const auto row = static_cast<std::size_t>(log.partition);
    hold.note.deletion = {now_ms(),
                          fate->zxid,
                          static_cast<std::int32_t>(fate->assignment.size()),
                          row < fate->assignment.size() ? fate->assignment[row] : std::vector<BrokerId>(),
                          log.start,
                          *end,
                          log.overrides,
                          limits_of(log.config)};
    hold.note.transactional = hold.note.transactional || log.transactional;
    save(hold);
  }
  const model::TrashNote note = hold.note;
  lock.unlock();  // Other logs must not wait for all of a long one.
  for (auto file = segments->begin(); file != segments->end(); ++file) {
    const std::int64_t next = file + 1 == segments->end() ? *end : file[1].base_offset;
    const std::lock_guard for_one(mutex_);
    if (next > lowest_wanted(note) && note.deletion && holds_.contains(note.log_id))
      link(holds_.at(note.log_id), log.folder,
           {*directory, note.log_id, file->base_offset, next, file->newest, note.deletion->time_ms,
            Cause::kDeletion});
  }
}

std::vector<Order> Holds::take_news() {
  const std::lock_guard lock(mutex_);
  std::vector<Order> news;
  for (const std::string& topic : std::exchange(to_watch_, {})) news.push_back({Order::Kind::kWatch, topic});
  for (const auto& [key, offset] : std::exchange(to_erase_, {}))
    news.push_back(
        {.kind = Order::Kind::kErase, .topic = key.first, .partition = key.second, .offset = offset});
  return news;
}

void Holds::give_way() {
  for (const fs::path& directory : disks_.directories()) {
    std::int64_t shortfall = disks_.shortfall(directory);
    if (shortfall <= 0) continue;
    Dropped dropped;
    std::map<std::string, std::int64_t> by_topic;
    {
      const std::lock_guard lock(mutex_);
      const auto lies_here = [&](const Hold& hold) {
        return std::ranges::any_of(
            hold.segments, [&](const auto& held) { return held.second.directory == directory.native(); });
      };
      // Each log loses its front, so that what remains still joins the live one.
      std::multimap<std::int64_t, Hold*> by_age;
      for (auto& [id, hold] : holds_) {
        if (lies_here(hold)) by_age.emplace(hold.segments.begin()->second.newest_ms, &hold);
      }
      while (shortfall > 0 && !by_age.empty()) {
        Hold& hold = *by_age.extract(by_age.begin()).mapped();
        const Segment& segment = dropped.emplace_back(take_first(hold));
        if (segment.directory == directory.native()) shortfall -= segment.bytes;
        hold.note.dropped_bytes += segment.bytes;
        by_topic[hold.note.topic] += segment.bytes;
        unsaved_.insert(hold.note.log_id);
        if (lies_here(hold)) by_age.emplace(hold.segments.begin()->second.newest_ms, &hold);
      }
    }
    for (const Segment& segment : dropped) {
      std::error_code gone;
      if (fs::hard_link_count(segment.stem() + ".log", gone) > 1 && !gone)
        disks_.expect_freed(segment.directory, segment.bytes);
    }
    free_files(dropped);
    for (const auto& [topic, bytes] : by_topic)
      log_.warn("the trash gives way to live data in {}: it has dropped the oldest {} of {}",
                directory.string(), approximate_size(bytes), topic);
  }
}

void Holds::trim_hold(Hold& hold, std::int64_t live_bytes, Dropped& dropped) const {
  model::TrashNote& note = hold.note;
  const auto is_over = [&, now = now_ms()](std::int64_t since_ms) { return since_ms + keep_ms_ <= now; };
  std::erase_if(note.cuts, [&](const model::TrashNote::Cut& cut) { return is_over(cut.since_ms); });
  hold.doubtful_from.reset();
  std::vector<SegmentSize> sizes;
  for (const auto& [base, segment] : hold.segments) sizes.push_back({segment.bytes, segment.newest_ms});
  std::size_t expired = sizes.size();
  for (const model::TrashNote::Cut& cut : note.cuts)
    expired = expired == 0 ? 0 : std::min(expired, count_expired(cut.limits, sizes, live_bytes));
  for (std::size_t i = 0; !hold.segments.empty(); ++i) {
    const Segment& first = hold.segments.begin()->second;
    // One that was held already stands for the deleted log's own.
    const bool is_of_deletion = note.deletion && first.end > note.deletion->start;
    if (!is_over(is_of_deletion ? note.deletion->time_ms : first.since_ms) &&
        first.end > lowest_wanted(note) &&
        (i >= expired || is_of_deletion || first.cause == Cause::kDeletion))
      break;
    note.expired_to = first.end;
    dropped.push_back(take_first(hold));
  }
}

void Holds::trim(const std::function<std::int64_t(const LogKey&)>& live_bytes) {
  for (const std::string& id : ids({})) {
    std::unique_lock lock(mutex_);
    auto found = holds_.find(id);
    if (found == holds_.end()) continue;
    const LogKey key(found->second.note.topic, found->second.note.partition);
    const auto known = logs_.find(key);
    const bool is_live = known != logs_.end() && known->second.identity.id == id;
    const bool needs_size = is_live && !found->second.segments.empty();
    lock.unlock();
    const std::int64_t bytes = needs_size ? live_bytes(key) : 0;
    lock.lock();
    found = holds_.find(id);
    if (found == holds_.end()) continue;
    Hold& hold = found->second;
    Dropped dropped;
    trim_hold(hold, bytes, dropped);
    const bool is_unsaved = unsaved_.erase(id) > 0 || !dropped.empty();
    const bool is_recent = hold.note.deletion && hold.note.deletion->time_ms + keep_ms_ > now_ms();
    if (hold.segments.empty() && hold.note.cuts.empty() && !is_recent) {
      remove_note(hold);
      holds_.erase(found);
    } else if (is_unsaved) {
      save(hold);
    }
    lock.unlock();
    free_files(dropped);
  }
}

void Holds::empty(const std::string& topic) {
  for (const std::string& id : ids({topic})) {
    std::unique_lock lock(mutex_);
    auto hold = holds_.extract(id);
    if (hold.empty()) continue;
    remove_note(hold.mapped());  // From here on, a restart would finish the job.
    lock.unlock();
    for (const auto& [base, segment] : hold.mapped().segments) unlink_segment(segment.stem());
  }
}

void Holds::release(const std::string& log_id, const std::vector<std::int64_t>& bases, bool moved) {
  Dropped dropped;
  {
    const std::lock_guard lock(mutex_);
    const auto found = holds_.find(log_id);
    if (found == holds_.end()) return;
    model::TrashNote& note = found->second.note;
    for (const std::int64_t base : bases) {
      if (auto segment = found->second.segments.extract(base)) dropped.push_back(std::move(segment.mapped()));
    }
    if (moved && note.deletion) note.deletion->is_undone = true;
    if (moved && !note.deletion && !dropped.empty()) note.moved_to = dropped.back().end;
    save(found->second);
  }
  free_files(dropped);
}

void Holds::save(const Hold& hold) const {
  if (const Result<void> saved = try_to([&] { write_note(hold); }); !saved)
    log_.error("a restart would drop what the trash holds of {}-{}: {}", hold.note.topic, hold.note.partition,
               saved.error().cause());
}

std::map<LogKey, KnownLog> Holds::logs_of(const std::string& topic) const {
  const std::lock_guard lock(mutex_);
  return {logs_.lower_bound({topic, 0}),
          logs_.upper_bound({topic, std::numeric_limits<std::int32_t>::max()})};
}

std::optional<KnownLog> Holds::find_log(const LogKey& key) const {
  const std::lock_guard lock(mutex_);
  return logs_.contains(key) ? std::optional(logs_.at(key)) : std::nullopt;
}

std::optional<Hold> Holds::find(const std::string& log_id) const {
  const std::lock_guard lock(mutex_);
  return holds_.contains(log_id) ? std::optional(holds_.at(log_id)) : std::nullopt;
}

std::vector<std::string> Holds::ids(const std::set<std::string>& topics) const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> found;
  for (const auto& [id, hold] : holds_) {
    if (topics.empty() || topics.contains(hold.note.topic)) found.push_back(id);
  }
  return found;
}

model::TrashSummary Holds::summary() const {
  const std::lock_guard lock(mutex_);
  model::TrashSummary all{std::chrono::milliseconds(keep_ms_)};
  std::set<fs::path> blocked;
  for (const fs::path& directory : disks_.directories()) {
    if (!holds_.empty() && !disks_.obstacle(directory).empty()) blocked.insert(directory);
  }
  for (const auto& [id, hold] : holds_) {
    all.dropped_bytes += hold.note.dropped_bytes;
    // Otherwise it has none of the records, and will get none.
    if (!hold.segments.empty() || !blocked.contains(hold.directory)) add_hold(hold, all);
  }
  return all;
}

std::int64_t Holds::bytes() const {
  const std::lock_guard lock(mutex_);
  std::int64_t sum = 0;
  for (const auto& [id, hold] : holds_) {
    for (const auto& [base, segment] : hold.segments) sum += segment.bytes;
  }
  return sum;
}

}  // namespace topicconf::trash
