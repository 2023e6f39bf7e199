#include "upkeep/reverter.h"

#include <algorithm>

#include <fmt/format.h>

#include <topicconf/text.h>

#include "plan/revert.h"
#include "tree/commit.h"
#include "tree/multi.h"
#include "tree/retry.h"
#include "tree/upkeep.h"
#include "tree/view.h"
#include "znode/codec/agent_record.h"
#include "znode/paths.h"
#include "znode/policy.h"

namespace topicconf::upkeep {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

/// While there is a record, the agent looks at least this often.
constexpr async::Duration kRevertRefresh = 1min;
/// The agents' turns lie about as far apart as one revert takes, and all come before it is overdue.
constexpr async::Duration kTurnPerAgent = 50ms;
constexpr async::Duration kLatestTurn = kRevertGrace - 2s;
constexpr async::Duration kRevertRetry = 10s;
/// A record that went with the tree has been missed for less than this when the agent stops following.
constexpr async::Duration kMissedLifetime = 10min;
constexpr const char* kRevertSubject = "reverts";

}  // namespace

async::Task<Result<void>> rehearse_revert(zk::Client& client, const std::vector<std::string>& topics) {
  const Result<void> parents = co_await tree::ensure_shared_parents(client);
  if (!parents) co_return parents;
  const Result<znode::Fence> fence = co_await tree::read_fence(client);
  if (!fence) co_return fence.error();
  znode::Transaction transaction;
  transaction.set(znode::kOwnRoot, znode::kOwnRootData);
  transaction.require_absent(znode::child_path(znode::kReverts, ",rehearsal"));
  const auto add = [&](std::size_t i) -> async::Task<bool> {
    const zk::Reply config = co_await client.send(zk::get(znode::config_path(topics[i])));
    transaction.write_config(topics[i], config, config.data);
    co_return config.answered();
  };
  const bool answered = co_await async::pipeline(client.loop(), topics.size(), add);
  if (!answered) co_return client.unreachable();
  const tree::Signature nobody;
  co_return co_await tree::commit(client, transaction, *fence, nobody, tree::Run::kRehearsal);
}

void Reverter::on_watch(const std::string& path) {
  if (watch_.on_watch(path)) wake_.raise();
}

bool Reverter::is_due(const znode::StoredRevert& stored) const {
  return stored.record && std::ranges::any_of(stored.record->keys, [this](const auto& key) {
           return key.second.due <= clock_.now();
         });
}

async::Duration Reverter::time_to_next_look() const {
  if (turn_) return std::max<async::Duration>(turn_->begins - context_.loop().now(), 1ms);
  async::Duration pause = known_.empty() && remembered_.empty() ? async::kForever : kRevertRefresh;
  for (const auto& [topic, stored] : known_) {
    if (!stored.record) continue;
    for (const auto& [name, value] : stored.record->keys) {
      const bool is_stuck = obstacles_.contains(topic) || !options_.revert;
      const milliseconds left =
          value.due - clock_.now() + (is_stuck && value.due <= clock_.now() ? kRevertGrace : 0s);
      pause =
          std::min(pause, is_stuck && left < 0ms ? kRevertRetry : async::bounded(std::max(left, 0ms) + 1ms));
    }
  }
  return pause;
}

async::Task<> Reverter::run() {
  clock_.forget();
  watch_ = {};
  turn_.reset();
  for (;;) {
    wake_.clear();
    const Result<void> read = co_await watch_.update(context_.client, known_);
    bool settled = read.has_value();
    if (read) co_await remember();
    if (read && options_.revert) settled = co_await carry_out_due();
    publish();
    async::Duration pause =
        settled ? time_to_next_look() : context_.loop().jittered(follow::kPollInterval / 2);
    if (!read && !tree::is_passing(read.error())) {
      context_.tracker.report(kRevertSubject, read.error().at("temporary changes cannot be undone here"));
      pause = kRevertRefresh;
    }
    // While it waits for its turn, it looks no more often than this, however many records go.
    const async::Duration rest = turn_ ? std::min(pause, follow::kPollInterval) : 0s;
    if (turn_) co_await async::sleep(context_.loop(), rest);
    co_await wake_.wait(pause - rest);
  }
}

async::Task<> Reverter::remember() {
  const auto is_gone = [this](const auto& one) { return !known_.contains(one.first); };
  if (std::ranges::any_of(remembered_, is_gone)) {
    // Whoever cancels or carries out a revert sets the parent too.
    const zk::Reply parent = co_await context_.client.send(zk::stat(znode::kReverts));
    const bool is_meant =
        !parent.missing() &&
        (!parent.ok() || (parent.stat.version > 0 && parent.stat.mzxid >= parent.stat.pzxid));
    const async::Instant now = context_.loop().now();
    for (auto& one : remembered_) {
      if (is_gone(one) && !one.second.missed) one.second.missed = now;
    }
    std::erase_if(remembered_, [&](const auto& one) {
      return is_gone(one) && (is_meant || now - one.second.missed.value_or(now) > kMissedLifetime);
    });
  }
  for (const auto& [topic, stored] : known_) {
    stored.record ? void(remembered_[topic] = {znode::encode_revert(topic, *stored.record)})
                  : void(remembered_.erase(topic));
  }
  Settings records;
  for (const auto& [topic, one] : remembered_) records[topic] = one.record;
  context_.mirror.journal().note_reverts(std::move(records));
}

async::Task<bool> Reverter::has_turn(std::size_t due) {
  async::Loop& loop = context_.loop();
  if (!turn_ || due < turn_->due) {
    const zk::Reply agents = co_await context_.client.send(zk::stat(znode::kAgents));
    const async::Duration spread =
        std::min(kTurnPerAgent * std::max(agents.stat.children - 1, 0), kLatestTurn);
    const async::Duration wait(loop.random() % static_cast<std::uint64_t>(spread.count() + 1));
    turn_ = {loop.now() + wait + (turn_ ? follow::kPollInterval : 0s), due};
  }
  turn_->due = due;
  if (loop.now() < turn_->begins) co_return false;
  turn_.reset();
  co_return true;
}

async::Task<bool> Reverter::carry_out_due() {
  std::vector<std::string> topics;
  std::size_t due = 0;
  for (const auto& [topic, stored] : known_) {
    if (stored.record) topics.push_back(topic);
    if (is_due(stored)) ++due;
  }
  const bool any_due = due > 0;
  if (!any_due) turn_.reset();
  bool is_ours = true;
  if (any_due) is_ours = co_await has_turn(due);
  if (!is_ours) co_return true;
  obstacles_.clear();
  if (topics.empty()) co_return true;
  async::Task<Result<void>> timing = any_due ? clock_.read() : clock_.read_if_old();
  const Result<void> timed = co_await timing;

  // Agents begin at different places, so that they do not all lose to each other on every topic.
  std::ranges::rotate(topics,
                      topics.begin() + static_cast<std::ptrdiff_t>(context_.loop().random() % topics.size()));
  bool settled = timed || !tree::is_passing(timed.error());
  for (const std::string& topic : topics) {
    if (!any_due || !is_due(known_.at(topic))) continue;
    Result<bool> done = timed ? Result<bool>(true) : timed.error();
    if (done) done = co_await carry_out(topic);
    if (done) {
      known_.erase(topic);  // What is left of it comes with the next reading.
      wake_.raise();
      if (!*done) break;
      continue;
    }
    obstacles_[topic] = done.error().cause();
    settled = settled && !tree::is_passing(done.error());
  }
  co_return settled;
}

async::Task<Result<bool>> Reverter::carry_out(const std::string& topic) {
  files::Setup setup = knowledge_.setup();
  if (setup.has_defaults()) setup.origin = DefaultsOrigin::kAgent;
  // With no time to settle a lost reply, as the record shows at the next try whether the write has landed.
  const tree::Context writer{.client = context_.client, .setup = setup, .timeout = {}};
  const judge::KnownBrokers guess = knowledge_.any_brokers();
  const Result<bool> done = co_await take_step(writer, topic, &guess);
  co_return !done && done.error().code() == ErrorCode::kOutcomeUnknown ? context_.client.unreachable() : done;
}

async::Task<Result<bool>> Reverter::take_step(const tree::Context& writer, const std::string& topic,
                                              const judge::KnownBrokers* guess) {
  const std::vector<std::string> names(1, topic);
  const Result<plan::ClusterView> view = co_await tree::read_cluster(writer, names, false, guess);
  if (!view) co_return view.error();
  if (!view->reverts.contains(topic) || !is_due(view->reverts.at(topic))) co_return false;
  const znode::RevertRecord step = plan::first_step(*view->reverts.at(topic).record);
  Result<plan::Plan> planned = plan::plan_revert(*view, topic, step, false);
  // Most reverts keep as much under any defaults, and need not read every broker's.
  if (guess != nullptr && (!planned || planned->report.topics.front().deletes_data))
    co_return co_await take_step(writer, topic, nullptr);
  if (!planned) co_return planned.error();
  judge::Terms terms = plan::terms_of_step(*view, step);
  terms.options.author = author();
  // Its remedy is for a person who writes.
  for (const Problem& refusal : judge::judge_changes(*view, terms, planned->report.topics)) {
    if (refusal.blocks())
      co_return Error(ErrorCode::kRefused,
                      (refusal.code == kDataLossRule ? "nobody has agreed that " : "") + refusal.cause);
  }
  Result<plan::Approved> approved = plan::Approved::of(*view, terms, std::move(*planned));
  if (!approved) co_return approved.error();
  const Result<WriteReport> made = co_await tree::commit(writer, *view, *approved);
  if (!made) co_return made.error();
  context_.log.info(
      "topic {}: {}", topic,
      judge::is_changed(made->topics.front())
          ? printable(terms.options.reason)
          : "a revert fell due with nothing to put back, as the values or the topic have changed since");
  co_return true;
}

void Reverter::publish() {
  RevertStatus status;
  for (const auto& [topic, stored] : known_) {
    const Revert& revert = status.next.emplace_back(stored.describe(clock_.now()));
    ++(revert.damage.empty() ? status.pending : status.damaged);
    if (revert.overdue) ++status.overdue;
  }
  std::ranges::stable_sort(status.next, {}, &Revert::due);
  status.next.resize(std::min(status.next.size(), RevertStatus::kMostListed));

  if (const std::size_t troubled = status.damaged + status.overdue; troubled > 0) {
    const Revert& first = status.next.front();
    const Problem trouble = znode::describe_trouble(context_.client.site(), first);
    const std::string why = obstacles_.contains(first.topic) ? " (" + obstacles_.at(first.topic) + ")" : "";
    context_.tracker.report(
        kRevertSubject,
        Error(ErrorCode::kBadData,
              fmt::format(
                  "{}{}{}", trouble.cause, why,
                  troubled > 1 ? fmt::format(", and {} more are overdue or damaged", troubled - 1) : ""),
              trouble.remedy));
  } else {
    context_.tracker.clear(kRevertSubject);
  }
  context_.tracker.update([&](AgentStatus& all) { all.reverts = std::move(status); });
}

}  // namespace topicconf::upkeep
