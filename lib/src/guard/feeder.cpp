#include "guard/feeder.h"

#include <algorithm>

#include <topicconf/topic_name.h>

#include "agent/decode_reading.h"
#include "guard/holds.h"
#include "zk/protocol.h"
#include "znode/codec/config_payload.h"
#include "znode/paths.h"

namespace topicconf::guard {
namespace {

using Found = follow::ConfigRead::Found;

bool is_of(const model::ImagePtr& image, const model::Stamp& read) {
  return image && !is_denied(image) && image->revision.config_czxid == read.czxid &&
         (read.czxid == 0 || image->revision.config_mzxid == read.mzxid);
}

/// Judges the broker's own read as the agent would judge one of its own.
model::ImagePtr judge_read(const model::Image& previous, const follow::ConfigRead& read) {
  const model::Stamp& znode = read.stamp;
  const bool missing = znode.czxid == 0;
  const model::Revision& known = previous.revision;
  // Only the assignment could show that a new znode is a new topic's, so it is trusted only if it is sound.
  const bool same_topic = missing || known.config_czxid == 0 || znode.czxid == known.config_czxid ||
                          !znode::plain_config(read.data);
  const model::Revision revision{
      .topic_epoch = same_topic && previous.exists ? known.topic_epoch : znode.czxid,
      .config_czxid = znode.czxid,
      .config_mzxid = missing ? known.config_mzxid + 1 : znode.mzxid,
      .version = znode.version};
  return std::make_shared<const model::Image>(agent::next_image(previous, revision, read, ""));
}

}  // namespace

std::optional<Error> find_refusal(const Agent& agent) {
  const Result<void> following = agent.wait_until_in_sync({});
  if (following || following.error().code() != ErrorCode::kWrongCluster) return std::nullopt;
  return following.error();
}

Feeder::Feeder(Agent& agent, detail::GuardLink& link, LiveBroker& broker,
               std::map<std::string, Unexplained> unexplained, Logger log)
    : agent_(agent),
      link_(link),
      broker_(broker),
      own_layer_(std::to_string(agent.status().broker_id.value_or(-1))),
      log_(std::move(log)),
      was_in_sync_(agent.in_sync()),
      unexplained_(std::move(unexplained)) {}

std::optional<std::string> Feeder::vet(std::string_view path, follow::ConfigRead read) {
  if (!link_.enforces) return std::nullopt;
  // An agent that is not in sync may hold a copy from before a restore of ZooKeeper.
  if (!agent_.in_sync()) read.shared_until = 0;
  const std::string name(path.substr(path.rfind('/') + 1));
  std::optional<Settings> held;
  if (znode::parent_of(path) == znode::kConfigTopics) {
    // Any other name can have no log, but a bad value there would still stop the start.
    held = is_topic_name(name) ? vet_topic(name, read) : Settings();
    // One with no overrides is held through the defaults.
    if (held && !held->empty() && is_held_blind(name)) held = without_limits(std::move(*held));
  } else if (znode::parent_of(path) == znode::kConfigBrokers &&
             (name == znode::kDefaultEntity || name == own_layer_)) {
    held = vet_defaults(name == own_layer_ ? Source::kBroker : Source::kCluster, path, read);
  }
  return held ? std::optional(znode::encode_config(*held)) : std::nullopt;
}

std::optional<Settings> Feeder::vet_topic(const std::string& topic, const follow::ConfigRead& read) {
  model::ImagePtr image = image_of(agent_, topic);
  const bool denied = read.found == Found::kDenied;
  const bool known = !denied && agent_.in_sync() && is_of(image, read.stamp);
  if (!known) image = denied ? newest(topic) : hear(topic, read);
  const std::optional<Settings> earlier = unexplained(topic, image);
  if (!earlier && image && image->state == TopicState::kOk)
    return known ? std::nullopt : std::optional(image->overrides.stored(image->catalogue()));
  if (std::optional<Settings> overrides = wanted_overrides(image)) return overrides;

  const TopicSnapshot defaults = agent_.defaults();
  Settings rest = salvage(defaults.image()->catalogue(), read.data);
  rest.merge(earlier.value_or(Settings()));
  if (image) rest.merge(image->overrides.stored(image->catalogue()));
  return without_limits(std::move(rest));
}

model::ImagePtr Feeder::hear(const std::string& topic, const follow::ConfigRead& read) {
  model::ImagePtr own = image_of(agent_, topic);
  const model::ImagePtr previous = newest(topic);
  model::ImagePtr heard = judge_read(previous ? *previous : *agent_.topic(topic)->snapshot().image(), read);
  if (own && !is_denied(own)) {
    const std::int64_t czxid = own->revision.config_czxid;
    const bool sound = heard->state == TopicState::kOk;
    // The agent can tell what became of a znode, and whether a write was missed.
    if ((!sound || czxid != read.stamp.czxid) && read_again(topic))
      return image_of(agent_, topic) ? newest(topic) : hear(topic, read);
    // The logs may be those of the topic that the agent knows, and the znode that of a namesake.
    const bool namesake =
        find_refusal(agent_) || (czxid != read.stamp.czxid && czxid != 0 && read.stamp.czxid != 0 && sound);
    if (namesake && !has_lost_its_logs(topic))
      heard = read.found == Found::kMissing ? previous : safer_of(previous, heard);
    if (heard == previous) return heard;
  }
  const std::lock_guard lock(mutex_);
  model::ImagePtr latest = newest_locked(topic);
  const bool outdated = latest && agent_.in_sync() && read.stamp.czxid != 0 && !is_denied(latest) &&
                        read.stamp.mzxid < latest->revision.config_mzxid;
  if (outdated) return latest;
  ahead_[topic] = {heard, std::move(own)};
  return heard;
}

std::optional<Settings> Feeder::unexplained(const std::string& topic, const model::ImagePtr& image) {
  const std::lock_guard lock(mutex_);
  const auto found = unexplained_.find(topic);
  if (found == unexplained_.end()) return std::nullopt;
  const bool sound = image && image->state == TopicState::kOk && image->damage == model::Damage::kNone;
  if (!sound || (is_bare(image) && found->second.even_if_sound)) return found->second.known;
  unexplained_.erase(found);
  return std::nullopt;
}

std::optional<Settings> Feeder::vet_defaults(Source layer, std::string_view path,
                                             const follow::ConfigRead& read) {
  if (read.found == Found::kDenied) return std::nullopt;
  link_.note_unrest();
  const TopicSnapshot defaults = agent_.defaults();
  const model::BrokerLayer own = link_.layer(layer);
  const std::lock_guard lock(defaults_mutex_);
  const bool has_heard_more = !agent_.in_sync() && heard_layers_.contains(layer);
  const model::BrokerLayer& heard = heard_layers_[layer] = agent::next_layer(
      defaults.image()->catalogue(), has_heard_more ? heard_layers_.at(layer) : own, layer, read, path);
  model::BrokerLayer judged = heard;
  if (has_started_blind()) judged.state = model::BrokerLayer::State::kUnsure;
  std::optional<Settings> held = held_defaults(judged, read, defaults);
  if (held) has_held_defaults_ = true;
  return held;
}

bool Feeder::has_started_blind() {
  if (!link_.enforces) return false;
  if (was_in_sync_ || agent_.in_sync()) {
    was_in_sync_ = true;
    return false;
  }
  if (!has_refused_ && find_refusal(agent_)) has_refused_ = true;
  return has_refused_;
}

/// A topic that the agent has never known has no old records here.
bool Feeder::is_held_blind(const std::string& topic) {
  return has_started_blind() && image_of(agent_, topic);
}

std::optional<Settings> Feeder::wanted(const model::ImagePtr& image) {
  std::optional<Settings> overrides = wanted_overrides(image);
  return overrides && is_held_blind(image->name) ? without_limits(std::move(*overrides)) : overrides;
}

model::ImagePtr Feeder::newest(const std::string& topic) {
  const std::lock_guard lock(mutex_);
  return newest_locked(topic);
}

model::ImagePtr Feeder::newest_locked(const std::string& topic) {
  model::ImagePtr own = image_of(agent_, topic);
  const auto found = ahead_.find(topic);
  if (found == ahead_.end()) return own;
  const Heard& heard = found->second;
  const model::Revision& at = heard.image->revision;
  const bool level = agent_.in_sync() && is_of(own, {.czxid = at.config_czxid, .mzxid = at.config_mzxid});
  if (!level && (!own || own == heard.own || is_denied(own) || own->revision.config_mzxid < at.config_mzxid))
    return heard.image;
  ahead_.erase(found);
  return own;
}

void Feeder::feed(const std::string& topic) {
  const std::lock_guard lock(handler_mutex_);
  fed_.erase(topic);
  if (const std::optional<Settings> overrides = wanted(newest(topic))) apply_locked(topic, *overrides);
}

void Feeder::feed_once(const std::string& topic) {
  constexpr std::size_t kMostRemembered = 10'000;
  const std::lock_guard lock(handler_mutex_);
  const model::ImagePtr image = newest(topic);
  const auto last = fed_.extract(topic);
  const std::optional<Settings> overrides = wanted(image);
  if (!overrides) return;
  const Fed now{image->revision.config_mzxid, broker_.defaults_version(), *overrides};
  if (last && last.mapped() == now) return;
  if (fed_.size() == kMostRemembered) fed_.clear();
  if (apply_locked(topic, *overrides) && now.defaults_version > 0) fed_.emplace(topic, now);
}

void Feeder::hold_unknown(const std::string& topic, const std::vector<Settings>& logs) {
  const std::lock_guard lock(handler_mutex_);
  const model::ImagePtr image = newest(topic);
  const std::optional<Settings> earlier = unexplained(topic, image);
  if (!(has_no_good_config(image) || (earlier && is_bare(image))) ||
      std::ranges::count(logs, Settings()) == 0)
    return;
  const auto whole = std::ranges::find_if(logs, [](const Settings& log) { return !log.empty(); });
  fed_.erase(topic);
  apply_locked(topic, whole == logs.end() ? without_limits(earlier.value_or(Settings())) : *whole);
}

/// The handler lays the overrides over the defaults as it finds them. Kafka changes those on the thread that
/// calls the handler, and so never at the same time, but we are on another.
bool Feeder::apply_locked(const std::string& topic, const Settings& overrides) {
  std::string objection;
  for (std::int64_t before = -1, now = 0; objection.empty() && (now = broker_.defaults_version()) != before;
       before = now)
    objection = broker_.apply(topic, overrides);
  if (!objection.empty())
    log_.error("the broker did not take the config of {}: {}; mend it with `topicconf configs --alter`",
               topic, objection);
  return objection.empty();
}

bool Feeder::read_again(const std::string& topic) {
  const model::ImagePtr before = newest(topic);
  if (!agent_.in_sync()) return false;
  const Result<TopicSnapshot> read = agent_.refresh(topic, kReadPatience);
  if (!read) return false;
  // That read began after the broker's, so it is the newer one even if ZooKeeper was restored between them.
  const std::lock_guard lock(mutex_);
  const auto heard = ahead_.find(topic);
  if (heard != ahead_.end() && heard->second.image == before && !is_denied(read->image()))
    ahead_.erase(heard);
  return true;
}

std::vector<std::string> Feeder::topics_ahead() {
  const std::lock_guard lock(mutex_);
  if (agent_.in_sync()) {
    was_in_sync_ = true;
    logs_gone_.clear();
  }
  std::vector<std::string> topics;
  for (auto next = ahead_.begin(); next != ahead_.end();) {
    const std::string topic = next++->first;
    const model::ImagePtr own = image_of(agent_, topic);
    if (!is_denied(own) && newest_locked(topic) != own) topics.push_back(topic);
  }
  return topics;
}

void Feeder::forget(const std::string& topic) {
  const std::lock_guard lock(mutex_);
  unexplained_.erase(topic);
  if (!agent_.in_sync()) logs_gone_.insert(topic);
}

bool Feeder::has_lost_its_logs(const std::string& topic) {
  const std::lock_guard lock(mutex_);
  return logs_gone_.contains(topic);
}

}  // namespace topicconf::guard
