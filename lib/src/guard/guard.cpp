#include "guard/guard.h"

#include <algorithm>
#include <functional>
#include <utility>

#include <fmt/core.h>

#include <topicconf/keys.h>

#include "base/guard.h"
#include "guard/holds.h"

namespace topicconf::guard {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kGlance = 50ms;
constexpr std::chrono::milliseconds kRound = 1s;
/// How often every topic is considered, whether or not anything is known to have changed it.
constexpr std::chrono::milliseconds kAudit = 10s;

bool all_run(const std::vector<Settings>& logs, const Settings& wanted) {
  // Kafka leaves this key out where its protocol version makes it meaningless.
  Settings lesser = wanted;
  lesser.erase(std::string(keys::kMessageFormatVersion.name));
  return std::ranges::all_of(logs, [&](const Settings& log) { return log == wanted || log == lesser; });
}

/// With nothing to hold them against, logs do not differ; the roster lists such a topic as rejected.
bool agree(const std::vector<Settings>& logs, const model::ImagePtr& image,
           const std::optional<Settings>& wanted) {
  const bool is_known = image && (image->revision.topic_epoch != 0 || !is_bare(image));
  return (!wanted && (!is_known || image->state != TopicState::kOk)) ||
         all_run(logs, wanted.value_or(Settings()));
}

GuardRecord with_problem(GuardRecord facts, const std::optional<Problem>& problem) {
  if (problem) facts.problems.push_back(*problem);
  return facts;
}

}  // namespace

Guard::Guard(Agent& agent, std::shared_ptr<detail::GuardLink> link, LiveBroker& broker, trash::LiveLogs& logs,
             const StartFindings& findings, GuardRecord facts, const Logger& log)
    : agent_(agent),
      link_(std::move(link)),
      broker_(broker),
      unexplained_at_start_(findings.unexplained),
      has_unvetted_defaults_(!facts.starts_early),
      log_(log),
      feeder_(agent, *link_, broker, findings.unexplained, log),
      standing_(agent, *link_, with_problem(std::move(facts), findings.no_cache), log),
      trash_(findings.trash, agent.status().broker_id.value_or(-1), logs,
             {[this](const std::string& topic) { return link_->read_fate(topic, kReadPatience); },
              link_->tell_guards},
             log) {
  const auto leads = [&logs](const std::string& topic, std::int32_t partition) {
    std::optional<trash::LogFacts> found;
    std::ignore = try_to([&] { found = logs.facts(topic, partition, false); });
    return found ? std::optional(found->leads) : std::nullopt;
  };
  link_->set_logs(std::bind_front(&trash::Trash::answer, &trash_), leads,
                  std::bind_front(&LiveUsage::add_to, &live_usage_));
  link_->note_unrest();
  if (!link_->enforces) return;
  const auto on_change = [this](const Change& change) {
    // A new topic's logs read its config by themselves.
    const bool edited = change.kind() == ChangeKind::kChanged || change.kind() == ChangeKind::kInvalid;
    if (edited && wanted_overrides(change.before().image()) != wanted_overrides(change.after().image()))
      feeder_.feed_once(change.topic());
  };
  subscription_ = agent.subscribe(on_change, Replay::kNothing);
}

Guard::~Guard() {
  link_->answer(answered_, std::nullopt);
  link_->set_logs(nullptr, nullptr, nullptr);
}

/// A tiered log that loads without its settings takes its first local segment for its start. Once it has them
/// again, Kafka deletes every remote segment before that.
Result<void> Guard::check_loaded_logs() {
  if (!link_->enforces) return {};
  for (const std::string& topic : look()) {
    const auto unexplained = unexplained_at_start_.find(topic);
    const Settings meant = unexplained != unexplained_at_start_.end()
                               ? unexplained->second.known
                               : wanted_overrides(feeder_.newest(topic)).value_or(Settings());
    if (!agent_.defaults().suppose(topic, meant).get(keys::kRemoteStorageEnable) ||
        std::ranges::count(broker_.overrides(topic), Settings()) == 0)
      continue;
    const std::optional<TopicSnapshot> now = agent_.find(topic);
    const std::optional<Problem> damage = now ? agent_.damage(*now) : std::nullopt;
    return Error(
        ErrorCode::kRefused,
        fmt::format("topicconf stops this start: the logs of {} were loaded on a damaged config, and "
                    "serving them would delete the topic's records in tiered storage",
                    topic),
        fmt::format("{}{}, and start the broker again", damage ? damage->remedy + "; then " : "",
                    kStartEarly));
  }
  return {};
}

std::vector<std::string> Guard::look() {
  std::vector<std::string> changed = broker_.changed_topics();
  for (const std::string& topic : changed) hosted_[topic].reset();
  unsure_.insert(changed.begin(), changed.end());
  return changed;
}

std::vector<std::string> Guard::find_suspects(const std::vector<std::string>& ahead) {
  const auto is_suspect = [this](const std::string& topic) {
    const auto found = hosted_.find(topic);
    return found != hosted_.end() && (!found->second || *found->second != feeder_.newest(topic));
  };
  const std::optional<std::vector<std::string>> published = link_->take_published();
  if (published && Clock::now() < next_audit_) {
    unsure_.insert(published->begin(), published->end());
  } else {
    next_audit_ = Clock::now() + kAudit;
    for (const auto& [topic, compared] : hosted_) {
      if (compared != feeder_.newest(topic)) unsure_.insert(topic);
    }
  }
  unsure_.insert(ahead.begin(), ahead.end());
  std::erase_if(unsure_, std::not_fn(is_suspect));
  std::vector<std::string> suspects(unsure_.begin(), unsure_.end());
  unsure_.insert(ahead.begin(), ahead.end());  // The feeder may drop what it has heard, with no word to us.
  return suspects;
}

void Guard::watch() {
  const detail::GuardLink::Ticket ticket = link_->await_question(pause_, next_round_);
  const bool thorough = ticket != answered_ || Clock::now() >= next_round_;
  // A question follows each change at once. Logs that are about to get it are not worth a reading and a
  // mending.
  if (ticket != answered_) std::ignore = agent_.wait_for_subscribers(kGlance);
  const Clock::time_point began = Clock::now();
  std::vector<std::string> suspects = look();
  // However many logs there are, looking at them takes a hundredth of the time.
  pause_ = std::clamp(std::chrono::duration_cast<std::chrono::milliseconds>(100 * (Clock::now() - began)),
                      kGlance, kRound);
  bool may_read = true;
  if (thorough) {
    next_round_ = Clock::now() + kRound;
    const std::vector<std::string> ahead = feeder_.topics_ahead();
    for (const std::string& topic : ahead) may_read = may_read && feeder_.read_again(topic);
    suspects = find_suspects(ahead);
  }
  for (const std::string& topic : suspects) may_read = compare(topic, may_read) && may_read;
  if (!thorough) return;

  const bool has_lost_its_listener = broker_.has_lost_its_listener();
  keep_defaults_current(has_lost_its_listener);
  GuardRecord record = standing_.record(differing_, held_without_limit_, has_lost_its_listener);
  record.trash = trash_.terms();
  model::TrashSummary held = trash_.summary();
  record.trash_bytes = held.bytes;
  record.trash_dropped_bytes = held.dropped_bytes;
  link_->set_trash(std::move(held));
  link_->answer(answered_ = ticket, std::move(record));
}

/// Kafka reads its defaults when an entry tells it to. It does not if its listener has died, nor when damage
/// that we held is mended with no entry.
void Guard::keep_defaults_current(bool has_lost_its_listener) {
  const std::vector layers = {link_->layer(Source::kCluster), link_->layer(Source::kBroker)};
  const auto is_sound = [](const auto& layer) { return layer.state == model::BrokerLayer::State::kSound; };
  if (!link_->enforces || !agent_.in_sync()) return;
  if (std::exchange(has_unvetted_defaults_, false)) return broker_.reload_defaults();
  if (layers == reloaded_layers_ || !std::ranges::all_of(layers, is_sound)) return;
  // Any other reading could drop settings of a deleted znode that the broker still has.
  if (!feeder_.has_held_defaults() && !has_lost_its_listener) return;
  reloaded_layers_ = layers;
  broker_.reload_defaults();
}

bool Guard::compare(const std::string& topic, bool may_read) {
  std::vector<Settings> logs = broker_.overrides(topic);
  if (logs.empty()) {
    hosted_.erase(topic);
    differing_.erase(topic);
    held_without_limit_.erase(topic);
    feeder_.forget(topic);
    return true;
  }
  if (link_->enforces) feeder_.hold_unknown(topic, logs);
  model::ImagePtr image = feeder_.newest(topic);
  const bool is_blind = feeder_.has_started_blind();
  bool settled = true;
  if (!agree(logs, image, feeder_.wanted(image))) {
    // The logs may know better than the agent, if the topic has just been re-created. So it reads again, and
    // without that only a log that damage or another tree has stripped is put right.
    settled = may_read && feeder_.read_again(topic);
    const bool stripped = std::ranges::count(logs, Settings()) > 0 &&
                          (image->state == TopicState::kInvalid || find_refusal(agent_));
    if (link_->enforces && settled) mend(topic);
    if (link_->enforces && !settled && stripped) feeder_.feed(topic);
    image = feeder_.newest(topic);
    logs = broker_.overrides(topic);
  }
  if (settled && !is_blind) hosted_[topic] = image;
  held_without_limit_.erase(topic);
  if (link_->enforces && is_held_without_limit(image)) held_without_limit_.insert(topic);
  conclude(topic, agree(logs, image, feeder_.wanted(image)));
  return settled;
}

void Guard::mend(const std::string& topic) {
  const model::ImagePtr image = feeder_.newest(topic);
  if (!image || !is_bare(image)) return feeder_.feed(topic);
  // Kafka deletes a topic's logs before its znodes. So those that are still here after that reading, and have
  // overrides, have outlived their config.
  look();
  if (!all_run(broker_.overrides(topic), {})) link_->distrust(*image, kRanOnOverrides);
}

void Guard::conclude(const std::string& topic, bool same) {
  if (same) {
    differing_.erase(topic);
  } else if (differing_.insert(topic).second) {
    log_.warn("the logs of {} do not run the config that this guard last read from ZooKeeper", topic);
  }
}

}  // namespace topicconf::guard
