#include "follow/deletion_watch.h"

#include <algorithm>
#include <utility>

#include <topicconf/topic_name.h>

#include "znode/codec/cluster_payloads.h"
#include "znode/paths.h"

namespace topicconf::follow {
namespace {

/// More markers than any cluster has topics.
constexpr std::uint32_t kAnyNumber = 1U << 30U;
/// The pause after a look, as a multiple of its duration.
constexpr int kLookRestFactor = 2;
constexpr std::ptrdiff_t kMostShown = 1000;

}  // namespace

DeletionWatch::DeletionWatch(Context& context) : context_(context), wake_(context.loop()) {
  if (!context.options.checkpoint) return;
  saved_ = context.options.checkpoint->markers;
  counting_ = saved_ != nullptr;
  unseen_ = saved_ ? saved_->unseen : kAnyNumber;
  if (!saved_) return;
  parent_czxid_ = saved_->parent_czxid;
  creates_ = saved_->creates;
  for (const auto& [topic, request] : saved_->requests) markers_[topic] = {request, true};
}

void DeletionWatch::on_watch(const std::string& path) {
  if (path != znode::kDeleteTopics) return;
  behind_ = true;
  wake_.raise();
}

async::Task<> DeletionWatch::run() {
  async::Loop& loop = context_.loop();
  for (bool done = true;;) {
    co_await wake_.wait(done ? async::kForever : kPollInterval);
    const async::Instant start = loop.now();
    done = co_await look();
    if (unseen_ > 0) context_.events.want_listing();
    context_.events.progressed();
    co_await async::sleep(loop,
                          std::min<async::Duration>((loop.now() - start) * kLookRestFactor, kPollInterval));
  }
}

async::Task<bool> DeletionWatch::look() {
  if (!context_.options.only_topics.empty()) co_return true;
  zk::Client& client = context_.client;
  zk::Reply listing = co_await client.send(zk::list(znode::kDeleteTopics, zk::Watch::kYes));
  // If this client may not read them, every deletion stays unexplained.
  if (!listing.ok() && !listing.missing()) co_return listing.answered();
  const bool missing = listing.missing();
  const std::vector<std::string> topics = take_listing(std::move(listing));
  if (missing) {  // A listing sets no watch on a missing znode.
    const zk::Reply made = co_await client.send(zk::stat(znode::kDeleteTopics, zk::Watch::kYes));
    if (!made.missing()) on_watch(znode::kDeleteTopics);
  }
  const auto step = [&](std::size_t i) { return inspect(topics[i]); };
  const bool answered = co_await async::pipeline(context_.loop(), topics.size(), step);
  forget_finished();
  saved_.reset();
  co_return answered;
}

std::vector<std::string> DeletionWatch::take_listing(zk::Reply listing) {
  std::ranges::sort(listing.names);
  context_.tracker.update([&](AgentStatus& status) {
    status.marked_topics.assign(listing.names.begin(),
                                std::ranges::next(listing.names.begin(), kMostShown, listing.names.end()));
  });
  std::uint32_t fresh = 0;
  for (const std::string& name : listing.names) {
    Marker& marker = markers_[name];
    if (std::exchange(marker.listed, true)) continue;
    marker.carried_out = false;
    marker.assignment.clear();
    ++fresh;
  }
  const std::uint32_t before = listing.stat.czxid == parent_czxid_ ? creates_ : 0;
  if (std::exchange(counting_, true) && listing.stat.creates() > before + fresh)
    unseen_ = std::min(unseen_ + std::min(listing.stat.creates() - before - fresh, kAnyNumber), kAnyNumber);
  parent_czxid_ = listing.stat.czxid;
  creates_ = listing.stat.creates();
  listed_at_ = listing.stat.pzxid;
  behind_ = false;

  std::vector<std::string> topics;
  for (auto& [topic, marker] : markers_) {
    marker.listed = std::ranges::binary_search(listing.names, topic);
    if (!marker.carried_out && (!marker.listed || !marker.inspected) && is_topic_name(topic))
      topics.push_back(topic);
    marker.inspected = marker.inspected && marker.listed;
  }
  std::erase_if(markers_,
                [](const auto& marker) { return !marker.second.listed && !is_topic_name(marker.first); });
  return topics;
}

async::Task<bool> DeletionWatch::inspect(std::string topic) {
  zk::Client& client = context_.client;

  const auto marker_reply = client.send(zk::stat(znode::child_path(znode::kDeleteTopics, topic)));
  const auto config_reply = client.send(zk::stat(znode::config_path(topic)));
  const zk::Reply assignment = co_await client.send(zk::get(znode::assignment_path(topic)));
  const zk::Reply stat = co_await marker_reply;
  const zk::Reply config = co_await config_reply;
  if (!assignment.answered() || !stat.answered() || !config.answered()) co_return false;
  const auto found = markers_.find(topic);
  if (found == markers_.end()) co_return true;
  Marker& marker = found->second;
  if (!marker.listed) {
    // The controller removes a marker last, so if the topic is still there, it has declined.
    marker.carried_out = !assignment.ok() || assignment.stat.czxid > marker.request.zxid;
    if (!marker.carried_out && stat.missing()) markers_.erase(found);
    co_return true;
  }
  context_.assignments_created.witness(topic, assignment);
  context_.configs_created.witness(topic, config);
  if (stat.ok() && stat.stat.czxid != marker.request.zxid) marker.request = {stat.stat.czxid};
  if (marker.request.zxid == 0) marker.request.zxid = listed_at_;
  if (const Result<znode::TopicNode> node = znode::decode_topic(assignment.data); node && stat.ok())
    marker.assignment = node->assignment;
  marker.inspected = true;
  co_return true;
}

void DeletionWatch::note_request(const std::string& topic, model::Markers::Request request) {
  if (!context_.options.only_topics.empty()) return;
  Marker& marker = markers_[topic];
  if (request.zxid < marker.request.zxid) return;
  marker.request = std::move(request);
  marker.carried_out = false;
  saved_.reset();
  if (!marker.listed) wake_.raise();
}

model::Removal DeletionWatch::explain(const std::string& topic, const model::Revision& known) {
  if (const auto found = markers_.find(topic); found != markers_.end()) {
    const Marker& marker = found->second;
    // Until a new marker has been inspected, the request may be an earlier one.
    const bool is_current = marker.request.zxid > known.topic_epoch;
    if (is_current)
      return {Deletion::kRequested,    false,
              marker.request.author,   marker.request.reason,
              marker.assignment,       marker.request.requester,
              marker.request.consented};
    if (marker.listed) return {.deletion = Deletion::kRequested, .assignment = marker.assignment};
  }
  if (behind_) return {};
  if (unseen_ == 0) return {Deletion::kVanished, true};
  if (excused_.size() < unseen_) excused_.insert(topic);
  return {Deletion::kUnknown, !excused_.contains(topic)};
}

std::vector<std::string> DeletionWatch::marked() const {
  std::vector<std::string> topics;
  for (const auto& [topic, marker] : markers_) {
    if (context_.mirror.revision(topic)) topics.push_back(topic);
  }
  return topics;
}

void DeletionWatch::accounted_for(std::uint32_t count) {
  forget_finished();
  if (count == 0) return;
  unseen_ -= std::min(count, unseen_);
  excused_.clear();
  saved_.reset();
}

void DeletionWatch::forget_finished() {
  const auto is_finished = [this](const auto& marker) {
    const std::optional<model::Revision> known = context_.mirror.revision(marker.first);
    return marker.second.carried_out && (!known || known->topic_epoch > marker.second.request.zxid);
  };
  if (std::erase_if(markers_, is_finished) > 0) saved_.reset();
}

std::shared_ptr<const model::Markers> DeletionWatch::saved() {
  if (saved_ || !counting_) return saved_;
  model::Markers markers{parent_czxid_, creates_, unseen_};
  for (const auto& [topic, marker] : markers_) markers.requests.emplace(topic, marker.request);
  return saved_ = std::make_shared<const model::Markers>(std::move(markers));
}

}  // namespace topicconf::follow
