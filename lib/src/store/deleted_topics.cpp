#include "store/deleted_topics.h"

#include <algorithm>
#include <tuple>

namespace topicconf::store {
namespace {

/// About what a topic costs in memory besides its record.
constexpr std::size_t kOverhead = 160;

void loss_fields(auto& record, auto& loss) {
  auto& topic = loss.topic;
  record(topic.topic, topic.time, topic.deletion, topic.author, topic.reason);
  record(topic.overrides, topic.earlier, topic.may_be_outdated, topic.replaced, topic.cluster_id);
  record(loss.epoch, loss.alarming, loss.had_assignment, topic.assignment);
}

std::size_t hash_of_cluster(const std::string& id) { return id.empty() ? 0 : std::hash<std::string>()(id); }

}  // namespace

std::string encode(const Loss& loss) {
  RecordWriter record;
  loss_fields(record, loss);
  return record(loss.topic.requester).finish();
}

std::optional<Loss> decode_loss(std::string_view record) {
  RecordReader in(record);
  Loss loss;
  loss_fields(in, loss);
  if (in.has_more()) in(loss.topic.requester);
  if (!in.sound()) return std::nullopt;
  return loss;
}

DeletedTopics::DeletedTopics(std::chrono::milliseconds lifetime)
    : lifetime_(std::min<std::chrono::milliseconds>(lifetime, std::chrono::years(50))) {}

Record DeletedTopics::put(const Loss& loss) {
  const DeletedTopic& topic = loss.topic;
  Kept& kept = kept_[topic.topic];
  if (kept.record) bytes_ -= kept.record->size() + kOverhead;
  std::string record = encode(loss);
  record.shrink_to_fit();
  kept = {std::make_shared<const std::string>(std::move(record)),
          topic.time,
          hash_of_cluster(topic.cluster_id),
          loss.alarming,
          topic.replaced,
          topic.deletion == Deletion::kRequested && !topic.earlier};
  bytes_ += kept.record->size() + kOverhead;
  return kept.record;
}

DeletedTopics::Map::iterator DeletedTopics::drop(Map::iterator kept, Rows& changes) {
  bytes_ -= kept->second.record->size() + kOverhead;
  changes.deleted[kept->first] = nullptr;
  return kept_.erase(kept);
}

void DeletedTopics::recall(std::string_view record) {
  const std::lock_guard lock(mutex_);
  put(decode_loss(record).value());
}

void DeletedTopics::add(Loss loss, Rows& changes) {
  if (lifetime_.count() <= 0) return;
  const std::lock_guard lock(mutex_);
  loss.topic.cluster_id = cluster_id_;
  if (const auto kept = kept_.find(loss.topic.topic); kept != kept_.end()) {
    Loss old = decode_loss(*kept->second.record).value();
    if (old.epoch == loss.epoch && !old.topic.replaced) {  // It lost its assignment first.
      old.topic.overrides = loss.topic.overrides;
      if (loss.topic.deletion != Deletion::kRequested || old.topic.deletion == Deletion::kRequested)
        loss = old;
    } else if (old.topic.deletion != Deletion::kRequested && old.topic.overrides != loss.topic.overrides &&
               !old.topic.earlier) {
      // Somebody may be deleting a stand-in that a producer had made, so as to restore the real one.
      old.topic.earlier = old.topic.overrides;
    }
    loss.topic.earlier = old.topic.earlier;
  }
  changes.deleted[loss.topic.topic] = put(loss);
  if (bytes_ > kMostBytes) make_room(changes);
}

void DeletedTopics::make_room(Rows& changes) {
  std::vector<Map::iterator> order;
  for (auto kept = kept_.begin(); kept != kept_.end(); ++kept) order.push_back(kept);
  std::ranges::sort(order, {}, [](Map::iterator kept) {
    return std::tuple(!kept->second.requested, !kept->second.replaced, kept->second.time);
  });
  for (const Map::iterator kept : order) {
    if (bytes_ > kMostBytes / 10 * 9) drop(kept, changes);
  }
}

void DeletedTopics::replace(const std::string& topic, const Settings& overrides, bool has_assignment,
                            Rows& changes) {
  const std::lock_guard lock(mutex_);
  const auto kept = kept_.find(topic);
  if (kept == kept_.end()) return;
  Loss loss = decode_loss(*kept->second.record).value();
  if (loss.had_assignment && !has_assignment) return;
  const bool is_restored = loss.topic.earlier.value_or(loss.topic.overrides.value_or(overrides)) == overrides;
  // One that vanished stays listed even so: `restore` must look whether its logs have the new topic's id.
  if (is_restored && (loss.topic.deletion == Deletion::kRequested || !loss.had_assignment))
    return void(drop(kept, changes));
  if (is_restored) loss.topic.overrides = loss.topic.earlier = std::nullopt;
  loss.topic.replaced = true;
  changes.deleted[topic] = put(loss);
}

void DeletedTopics::expire(Rows& changes) {
  const std::lock_guard lock(mutex_);
  const Clock::time_point oldest = Clock::now() - lifetime_;
  for (auto kept = kept_.begin(); kept != kept_.end();)
    kept = kept->second.time < oldest ? drop(kept, changes) : std::next(kept);
}

void DeletedTopics::set_cluster(std::string id) {
  const std::lock_guard lock(mutex_);
  cluster_ = hash_of_cluster(id);
  cluster_id_ = std::move(id);
}

bool DeletedTopics::is_shown(const Kept& kept, Clock::time_point now) const {
  return kept.time >= now - lifetime_ && (kept.cluster == 0 || cluster_ == 0 || kept.cluster == cluster_);
}

bool DeletedTopics::has(const std::string& topic) const {
  const std::lock_guard lock(mutex_);
  return kept_.contains(topic);
}

std::vector<DeletedTopic> DeletedTopics::list() const {
  std::vector<Record> records;  // Decoded without the lock, which the follower needs.
  {
    const std::lock_guard lock(mutex_);
    const Clock::time_point now = Clock::now();
    for (const auto& [name, kept] : kept_) {
      if (is_shown(kept, now)) records.push_back(kept.record);
    }
  }
  std::vector<DeletedTopic> topics;
  topics.reserve(records.size());
  for (const Record& record : records) topics.push_back(decode_loss(*record).value().topic);
  std::ranges::stable_sort(topics, std::greater(), &DeletedTopic::time);
  return topics;
}

DeletedTopics::Counts DeletedTopics::count() const {
  const std::lock_guard lock(mutex_);
  const Clock::time_point now = Clock::now();
  Counts counts;
  for (const auto& [name, kept] : kept_) {
    if (kept.replaced || !is_shown(kept, now)) continue;
    ++counts.deleted;
    if (kept.alarming && now - kept.time < std::chrono::days(1)) ++counts.vanished;
  }
  return counts;
}

void DeletedTopics::copy_to(Rows& rows) const {
  const std::lock_guard lock(mutex_);
  for (const auto& [name, kept] : kept_) rows.deleted.emplace_hint(rows.deleted.end(), name, kept.record);
}

}  // namespace topicconf::store
