#include "follow/entry_reader.h"

#include <algorithm>
#include <utility>

#include "async/wait.h"
#include "znode/paths.h"

namespace topicconf::follow {
namespace {

using Entity = znode::ChangeEntry::Entity;

constexpr const char* kEntriesSubject = "entries";

void observe(LatencyHistogram& histogram, std::chrono::duration<double> took) {
  const auto& bounds = LatencyHistogram::kBoundsSeconds;
  ++histogram.counts.at(
      static_cast<std::size_t>(std::ranges::lower_bound(bounds, took.count()) - bounds.begin()));
  histogram.sum_seconds += took.count();
}

ReadContext watched() { return {.origin = {.cause = Cause::kWatch}}; }

}  // namespace

async::Task<std::optional<EntryReader::Applied>> EntryReader::apply(
    const std::vector<std::uint32_t>& numbers) {
  Batch batch{context_.loop().now()};
  std::vector<zk::Reply> replies(numbers.size());
  const auto path_of = [&](std::size_t i) { return znode::entry_path(numbers[i]); };
  const auto keep = [&](std::size_t i, zk::Reply reply) { replies[i] = std::move(reply); };
  zk::BulkReader bulk(context_.client);
  const bool read = co_await bulk.read(numbers.size(), path_of, keep);
  if (!read) co_return std::nullopt;
  for (std::size_t i = 0; i < numbers.size(); ++i) take(numbers[i], replies[i], batch);
  replies.clear();
  co_return co_await finish(batch);
}

bool EntryReader::edits_fit_one_request() const {
  return context_.client.has_bulk() && set_aside_.empty() && edited_.size() <= zk::kBlindBatch;
}

async::Task<std::optional<EntryReader::Applied>> EntryReader::apply_with_edits(std::uint32_t next) {
  Batch batch{context_.loop().now()};
  const std::set<std::string> topics = std::exchange(edited_, {});
  const auto entries = static_cast<std::uint32_t>(topics.size() + 1);
  std::vector<std::string> paths;
  paths.reserve(entries + topics.size());
  for (std::uint32_t i = 0; i < entries; ++i) paths.push_back(znode::entry_path(next + i));
  for (const std::string& topic : topics) paths.push_back(znode::config_path(topic));
  const auto pending = context_.client.send(zk::multi_get(std::move(paths)));
  const zk::Reply reply = co_await pending;
  if (!reply.ok() || !std::ranges::all_of(reply.parts, &zk::Reply::answered)) {
    context_.events.want_sweep();
    co_return std::nullopt;
  }

  for (std::uint32_t i = 0; i < entries && !reply.parts[i].missing(); ++i)
    take(next + i, reply.parts[i], batch);
  const bool more_may_follow = batch.applied.present == entries;
  auto config = reply.parts.begin() + entries;
  for (const std::string& topic : topics) {
    if (const auto named = batch.named.find({Entity::kTopic, topic}); named != batch.named.end()) {
      if (reader_.take_topic(topic, named->second, *config)) batch.named.erase(named);
    } else if (more_may_follow) {
      edited_.insert(topic);
    } else {
      take_edit(topic, *config, batch.named);
    }
    ++config;
  }
  co_return co_await finish(batch);
}

/// An edit that no entry has announced so far.
void EntryReader::take_edit(const std::string& topic, const zk::Reply& config, Named& named) {
  const std::optional<model::Revision> known = context_.mirror.revision(topic);
  if (known && config.ok() && known->config_mzxid == config.stat.mzxid) return;
  // A create or a delete may be only half done.
  if (!known || known->config_czxid != config.stat.czxid) return context_.events.want_topic(topic);
  if (!reader_.take_topic(topic, watched(), config)) named[{Entity::kTopic, topic}] = watched();
}

void EntryReader::on_disconnected() {
  edited_.clear();
  set_aside_.clear();
  // The next server may have been restored, and then its entries have the zxids of other writes.
  Journal& journal = context_.mirror.journal();
  journal.entries_read(std::min(last_held_, journal.observed()));
}

async::Task<bool> EntryReader::apply_set_aside() {
  std::vector<std::string> names;
  for (const std::string& topic : std::exchange(set_aside_, {})) {
    if (!edited_.contains(topic)) names.push_back(topic);  // A later edit may have an entry that is unread.
  }
  Batch batch{context_.loop().now()};
  const auto path_of = [&](std::size_t i) { return znode::config_path(names[i]); };
  const auto keep = [&](std::size_t i, const zk::Reply& config) { take_edit(names[i], config, batch.named); };
  zk::BulkReader bulk(context_.client);
  const bool read = co_await bulk.read(names.size(), path_of, keep);
  std::optional<Applied> applied;
  if (read) applied = co_await finish(batch);
  co_return applied.has_value();
}

async::Task<std::optional<EntryReader::Applied>> EntryReader::finish(Batch& batch) {
  std::vector<const Named::value_type*> topics;
  for (const Named::value_type& named : batch.named) {
    if (named.first.first != Entity::kTopic) continue;
    topics.push_back(&named);
    edited_.erase(named.first.second);
    set_aside_.erase(named.first.second);
  }
  const Reader::Wanted wanted{topics.size(),
                              [&](std::size_t i) -> const std::string& { return topics[i]->first.second; },
                              [&](std::size_t i) { return topics[i]->second; }};
  zk::BulkReader bulk(context_.client);
  bool read = co_await reader_.read_topics(bulk, wanted);
  for (const Named::value_type& named : batch.named) {
    if (read && named.first.first != Entity::kTopic)
      read = co_await reader_.read_layer(named.first.second, named.second);
  }
  if (!read) co_return std::nullopt;
  if (batch.applied.present + batch.applied.absent == 0) co_return batch.applied;

  context_.mirror.journal().entries_applied();
  if (batch.unreadable == 0 && batch.names_some) context_.tracker.clear(kEntriesSubject);
  context_.tracker.update([&](AgentStatus& status) {
    status.entries_read += batch.applied.present;
    status.entries_unreadable += batch.unreadable;
    if (batch.names_some) observe(status.apply_latency, context_.loop().now() - batch.start);
  });
  co_return batch.applied;
}

void EntryReader::take(std::uint32_t number, const zk::Reply& reply, Batch& batch) {
  batch.applied.last_zxid = reply.stat.czxid;
  ++(reply.missing() ? batch.applied.absent : batch.applied.present);
  if (reply.missing()) return;
  if (std::optional<znode::ChangeEntry> entry = znode::decode_entry(reply.data)) {
    take(std::move(*entry), reply.stat, batch.named);
    batch.names_some = !batch.named.empty();
  } else if (batch.unreadable++ == 0) {
    note_unreadable(znode::entry_path(number), reply);
  }
}

void EntryReader::take(znode::ChangeEntry entry, const zk::Stat& stat, Named& named) {
  if (entry.entity == Entity::kOther) return;
  if (!entry.requester && (entry.write || !entry.author.empty())) ++context_.own_entries;
  Journal& journal = context_.mirror.journal();
  for (const auto& [topic, config_czxid] : entry.deletes) {
    if (!context_.follows(topic)) continue;
    deletions_.note_request(topic,
                            {stat.czxid, entry.author, entry.reason, entry.requester, entry.consented});
    journal.note_entry(topic, {stat.czxid, stat.ctime, entry.author, entry.reason, std::nullopt, config_czxid,
                               entry.requester, entry.consented});
    named[{Entity::kTopic, topic}].origin.cause = Cause::kEntry;
  }
  if (entry.entity == Entity::kTopic && !context_.follows(entry.name)) return;
  const std::int64_t write_zxid = entry.written > 0 ? std::min(entry.written, stat.czxid) : stat.czxid;
  if (entry.entity == Entity::kTopic && !entry.deletes.contains(entry.name))
    journal.note_entry(entry.name, {write_zxid, stat.ctime, entry.author, entry.reason,
                                    std::move(entry.write), std::nullopt, entry.requester, entry.consented});
  ReadContext& why = named[{entry.entity, entry.name}];
  why.origin = {Cause::kEntry, std::move(entry.author), std::move(entry.reason), std::move(entry.requester)};
  why.entry_zxid = stat.czxid;
  why.write_zxid = write_zxid;
}

void EntryReader::note_unreadable(const std::string& path, const zk::Reply& reply) {
  context_.events.want_sweep();
  if (reply.ok()) {
    context_.log.warn("{} names no topic in any known form; sweeping for the change that it may stand for",
                      context_.client.full_path(path));
  } else {
    context_.tracker.report(kEntriesSubject, context_.client.denied("read", path));
  }
}

void EntryReader::hold() {
  last_held_ = context_.mirror.journal().observed() + 1;
  const async::Instant until = context_.loop().now() + kEntryGrace;
  // Edits that come close together share one, which bounds the requests that end them.
  if (!holds_.empty() && until <= holds_.back().until) return;
  holds_.push_back({until + kEntryGrace / 4, context_.mirror.journal().observed()});
}

std::uint64_t EntryReader::count_settled() {
  while (!holds_.empty() && holds_.front().until <= context_.loop().now()) holds_.pop_front();
  return holds_.empty() ? context_.mirror.journal().observed() : holds_.front().changes_before;
}

async::Instant EntryReader::next_settling() {
  const Journal& journal = context_.mirror.journal();
  if (journal.recorded() == journal.observed()) holds_.clear();
  while (holds_.size() > 1 && holds_[1].changes_before <= journal.recorded()) holds_.pop_front();
  return holds_.empty() ? async::Instant::max() : holds_.front().until;
}

}  // namespace topicconf::follow
