#include "trash/returning.h"

#include <algorithm>
#include <ranges>
#include <stdexcept>

#include <fmt/core.h>

#include <topicconf/units.h>

#include "base/guard.h"
#include "trash/fronts.h"
#include "trash/limits.h"
#include "usage/segment_files.h"

namespace topicconf::trash {
namespace {

namespace fs = std::filesystem;
using Order = model::TrashOrder;

Error changed_meanwhile() {
  return {ErrorCode::kConflict, "its log changed meanwhile, or is moving to another disk"};
}

void add_places(const Segments& held, std::vector<SegmentPlace>& places) {
  for (const auto& [base, segment] : held) places.push_back({segment.stem(), base, segment.bytes, true});
}

/// Those of a live log from `first_base` on. Any before it are leaving, or were left by a failure.
std::vector<usage::SegmentFile> read_live(const fs::path& folder, std::int64_t first_base) {
  Result<std::vector<usage::SegmentFile>> files = usage::read_segments(folder, {});
  if (!files) throw std::runtime_error(files.error().cause());
  std::erase_if(*files, [&](const usage::SegmentFile& file) { return file.base_offset < first_base; });
  return std::move(*files);
}

/// Drops those that end by `offset`.
void cut_front(Segments& segments, std::int64_t offset) {
  std::erase_if(segments, [&](const auto& held) { return held.second.end <= offset; });
}

Result<void> hide_aborts(std::span<const SegmentPlace> places, const std::vector<Transaction>& found,
                         std::int64_t end) {
  if (index_aborts(places, found, end)) return {};
  return Error(ErrorCode::kRefused,
               "this release of Kafka forgot a transaction that was open at the cut, and would show its "
               "aborted records");
}

fs::path folder_for(const Hold& hold, const Order& order) {
  const fs::path directory =
      hold.segments.empty() ? hold.directory : fs::path(hold.segments.rbegin()->second.directory);
  return directory / fmt::format("{}-{}", order.topic, order.partition);
}

bool is_staged_from(const fs::path& folder, const std::string& log_id) {
  const std::optional<LogIdentity> identity = read_identity(folder);
  return identity && identity->source == log_id && identity->limits.empty();
}

}  // namespace

Segments find_run(const Segments& segments, std::int64_t end) {
  Segments run;
  for (auto next = std::make_reverse_iterator(segments.lower_bound(end));
       next != segments.rend() && next->second.end >= end; ++next) {
    run.emplace(next->first, front_of(next->second, end));
    end = next->first;
  }
  return run;
}

std::int64_t end_of(const Hold& hold) {
  if (hold.note.deletion) return hold.note.deletion->end;
  return hold.segments.empty() ? 0 : hold.segments.rbegin()->second.end;
}

std::int32_t read_last_epoch(const Segments& run) {
  for (const auto& [base, segment] : run | std::views::reverse) {
    const usage::Batch last = usage::read_last_batch(segment.stem(), {base, segment.bytes}).value_or({});
    if (last.bytes > 0) return last.leader_epoch;
  }
  return -1;
}

std::optional<Returning::Whole> Returning::look_at(const LogKey& key) {
  const std::optional<LogFacts> facts = broker_.facts(key.first, key.second, true);

  const std::optional<KnownLog> known = holds_.find_log(key);
  if (!facts || !known) return std::nullopt;
  Whole whole{*known, *facts};
  for (const std::string& id : {known->identity.id, known->identity.source}) {
    whole.held.merge(holds_.find(id).value_or(Hold()).segments);
  }
  whole.held = find_run(whole.held, facts->first_base);
  add_places(whole.held, whole.places);
  std::vector<SegmentSize> sizes;
  for (const auto& [base, segment] : whole.held) sizes.push_back({segment.bytes, segment.newest_ms});
  for (const usage::SegmentFile& file : read_live(facts->folder, facts->first_base)) {
    whole.places.push_back({live_stem(facts->folder, file.base_offset), file.base_offset, file.bytes});
    sizes.push_back({file.bytes, file.newest});
  }
  if (whole.places.empty()) return std::nullopt;  // Its folder has just been renamed.
  const std::size_t expired = count_expired(known->identity.limits, sizes, 0);
  whole.kept_from = expired < sizes.size() ? whole.places[expired].base : facts->end;
  return whole;
}

std::optional<model::GuardedLog> Returning::survey(const LogKey& key) {
  const std::optional<Whole> whole = look_at(key);
  if (!whole) return std::nullopt;
  const LogIdentity& identity = whole->known.identity;
  const LogFacts& log = whole->facts;
  return model::GuardedLog{key.first,
                           key.second,
                           identity.id,
                           identity.source,
                           log.start,
                           log.end,
                           log.leads,
                           identity.limits,
                           whole->places.front().base,
                           std::min(whole->kept_from, log.start),
                           identity.erased_to};
}

Result<void> Returning::check_room(const Segments& segments, const fs::path& directory) const {
  std::int64_t copied = 0;
  for (const auto& [base, segment] : segments)
    copied += segment.directory == directory.native() && !segment.whole_end ? 0 : segment.bytes;
  if (copied == 0 || copied < disks_.room(directory)) return {};
  return Error(ErrorCode::kRefused, fmt::format("some must be copied, and {} has no room for {} more",
                                                directory.string(), approximate_size(copied)));
}

Handles Returning::count_unloaded() {
  std::erase_if(unloaded_, [this](const auto& staged) {
    return holds_.find_log(staged.first) || !fs::exists(staged.second.first);
  });
  Handles all;
  for (const auto& [key, staged] : unloaded_) all += staged.second;
  return all;
}

Result<void> Returning::put_back(const Order& order) {
  std::optional<Whole> whole = look_at({order.topic, order.partition});
  if (!whole) return changed_meanwhile();
  const LogFacts& log = whole->facts;
  const std::int64_t start = std::max({order.offset, whole->known.identity.erased_to, whole->kept_from});
  if (start >= log.start) return {};
  if (order.transactional) {
    const std::vector<Transaction> found = find_transactions(whole->places, log.start);
    if (std::ranges::count(found, Transaction::Outcome::kOpen, &Transaction::outcome) > 0)
      return Error(ErrorCode::kConflict, "a transaction that began among those records is still open");
    if (Result<void> hidden = hide_aborts(whole->places, found, log.start); !hidden) return hidden;
  }
  cut_front(whole->held, start);
  if (Result<void> fits = check_room(whole->held, whole->known.directory); !fits) return fits;
  if (Result<void> fits = open_files_.take(log.folder, count_handles(whole->held)); !fits) return fits;

  const auto suffix = [&](std::int64_t base) { return base < start ? kProvisional : ""; };
  std::vector<std::int64_t> bases;
  const Result<void> done = guarded([&]() -> Result<void> {
    // The newest go first, so that whatever a crash leaves still joins the log.
    for (const auto& [base, segment] : whole->held | std::views::reverse) {
      bases.push_back(base);
      link_into_log(segment, log.folder, suffix(base));
    }
    return broker_.put_back(log, bases, start) ? Result<void>() : changed_meanwhile();
  });
  if (done) return done;
  const std::int64_t first_in_use = broker_.facts(log.topic, log.partition, true).value_or(log).first_base;
  for (const std::int64_t base : bases | std::views::reverse) {
    if (base >= first_in_use) break;
    unlink_segment(live_stem(log.folder, base), suffix(base));
    unlink_segment(live_stem(log.folder, base), ".deleted");
  }
  return done;
}

Result<void> Returning::stage(const Order& order) {
  const std::optional<Hold> hold = holds_.find(order.log_id);
  if (!hold) return Error(ErrorCode::kNotFound, "its trash no longer holds the partition");
  if (const std::optional<KnownLog> there = holds_.find_log({order.topic, order.partition})) {
    // A restart has loaded what an earlier try left.
    if (there->identity.source == order.log_id) return {};
    return Error(ErrorCode::kAlreadyExists,
                 "it has a log of that name already, in " + there->folder.string());
  }
  const fs::path folder = folder_for(*hold, order);
  if (is_staged_from(folder, order.log_id)) {
    // Another run may have made the topic, and Kafka may be loading this. A deleted log no longer grows.
    if (fs::file_time_type::clock::now() - fs::last_write_time(folder) > longest_load_) {
      fs::remove_all(folder);
    } else if (hold->note.deletion) {
      broker_.prefer_directory(order.topic, order.partition, fs::absolute(folder.parent_path()));
      return {};
    } else {
      return Error(ErrorCode::kAlreadyExists,
                   "another restore is making that topic; give another name, or wait " +
                       format_duration(longest_load_));
    }
  }
  if (fs::exists(folder)) return Error(ErrorCode::kAlreadyExists, folder.string() + " is in the way");

  const std::int64_t end = end_of(*hold);
  Segments run = find_run(hold->segments, end);
  const std::int32_t epoch = read_last_epoch(run);
  std::vector<Transaction> transactions;
  if (order.transactional) {
    std::vector<SegmentPlace> places;
    add_places(run, places);
    const std::size_t held = places.size();
    const std::optional<KnownLog> live = holds_.find_log({hold->note.topic, hold->note.partition});
    if (live && live->identity.id == order.log_id) {
      for (const usage::SegmentFile& file : read_live(live->folder, end))
        places.push_back({live_stem(live->folder, file.base_offset), file.base_offset, file.bytes});
    }
    transactions = find_transactions(places, end);
    std::vector<Transaction> within = transactions;
    std::erase_if(within, [&](const Transaction& one) { return one.marker >= end; });
    if (Result<void> hidden = hide_aborts(std::span(places).first(held), within, end); !hidden) return hidden;
  }
  const std::int64_t time_ms = run.empty() ? 0 : run.rbegin()->second.newest_ms;
  // A new log begins with its first segment, so one that begins too early is put back once the log is live.
  run.erase(run.begin(), run.lower_bound(order.offset));
  if (Result<void> fits = check_room(run, folder.parent_path()); !fits) return fits;
  Handles handles = count_handles(run);
  // For write_last_segments: an empty one, and perhaps one of markers, with its index of aborts.
  handles += transactions.empty() ? kSegmentHandles : Handles{.files = 3, .maps = 4};
  if (Result<void> fits = open_files_.take(folder, handles); !fits) return fits;

  // If a crash leaves this, Kafka takes it for a log that was deleted, and removes it.
  const fs::path draft = folder.parent_path() / fmt::format("topicconf-draft-0.{}-delete", make_log_id());
  const Result<void> made = try_to([&] {
    fs::create_directory(draft);
    for (const auto& [base, segment] : run) link_into_log(segment, draft, "");
    const std::int64_t next = write_last_segments(draft, end, transactions, epoch, time_ms);
    // With no epoch, a follower would drop all that it has, and fetch it again.
    if (epoch >= 0 && !run.empty())
      replace_file(draft / "leader-epoch-checkpoint", fmt::format("0\n1\n{} {}\n", epoch, next - 1));
    write_identity(draft, {make_log_id(), order.log_id});
    broker_.prefer_directory(order.topic, order.partition, fs::absolute(folder.parent_path()));
    fs::rename(draft, folder);
    unloaded_[{order.topic, order.partition}] = {folder, handles};
  });
  if (!made) fs::remove_all(draft);
  return made;
}

Result<void> Returning::unstage(const Order& order) {
  if (holds_.find_log({order.topic, order.partition})) return {};
  for (const fs::path& directory : disks_.directories()) {
    const fs::path folder = directory / fmt::format("{}-{}", order.topic, order.partition);
    if (is_staged_from(folder, order.log_id)) fs::remove_all(folder);
  }
  return {};
}

Result<void> Returning::release(const Order& order) {
  const std::optional<Whole> whole = look_at({order.topic, order.partition});
  if (!whole) return {};
  const LogIdentity& identity = whole->known.identity;
  for (const std::string& id : {identity.id, identity.source}) {
    const bool moved = id != identity.id;
    const Segments held = holds_.find(id).value_or(Hold()).segments;
    std::vector<std::int64_t> bases;
    for (const SegmentPlace& live : whole->places) {
      const auto same = held.find(live.base);
      if (!live.is_held && same != held.end() && same->second.bytes == live.bytes &&
          same->second.end > std::max(whole->kept_from, whole->facts.start) &&
          (moved || same->second.cause != TrashEntry::Cause::kCompaction))
        bases.push_back(live.base);
    }
    holds_.release(id, bases, moved);
  }
  return {};
}

}  // namespace topicconf::trash
