#include "follow/follower.h"

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include <topicconf/topic_name.h>

#include "base/guard.h"
#include "znode/paths.h"

namespace topicconf::follow {
namespace {

using namespace std::chrono_literals;

constexpr async::Duration kFirstBackoff = 100ms;
constexpr async::Duration kLongestBackoff = 60s;
/// How often an idle agent notes in its cache file that this is still current.
constexpr async::Duration kHeartbeat = 60s;
/// Not at once, or after an election every agent would list the topics in the same instant.
constexpr async::Duration kSweepAfterOutage = 20s;
/// A resync this long after the last one is not a repeat.
constexpr async::Duration kCalm = 2 * kLongestBackoff;

}  // namespace

Follower::Follower(zk::Client& client, Mirror& mirror, StatusTracker& tracker, Duties& duties,
                   Options options, Logger log)
    : context_{client, mirror, tracker, *this, duties, std::move(options), std::move(log)},
      wake_(client.loop()) {
  client.observe(
      {.link = [this](zk::Link link) { on_link(link); },
       .watch =
           [this](const std::string& path) {
             tail_.on_watch(path);
             lister_.on_watch(path);
             deletions_.on_watch(path);
             policy_watch_.on_watch(path);
             cluster_watch_.on_watch(path);
             layer_watch_.on_watch(path);
             layouts_.on_watch(path);
             context_.duties.on_watch(path);
           },
       .subtree = [this](const std::string& path, zk::Happening what) { on_subtree(path, what); }});
  outage_timer_ = client.loop().after(kPollInterval, [this] { report_outage(); });
}

Follower::~Follower() { cancel(); }

void Follower::on_link(zk::Link link) {
  // What a lasting watch would have reported meanwhile is lost.
  if (link == zk::Link::kResumed && lister_.had_lasting_watch() && context_.options.sweep_interval > 0s)
    sweep_timer_ =
        context_.loop().after(context_.loop().jittered(kSweepAfterOutage), [this] { want_sweep(); });
  context_.shared_history.on_link(link);
  // Replies come in order, so this one is there before any config is read.
  if (link == zk::Link::kResumed) history_check_ = async::Job(read_shared_history(), [](const auto&) {});
  lister_.on_link(link);
  if (link == zk::Link::kDown) {
    tail_.on_disconnected();
    report_outage();
  } else {
    outage_timer_.reset();
    context_.tracker.clear_obstacle();
    context_.log.info("connected to {} in {} session", context_.client.ensemble().to_string(),
                      link == zk::Link::kResumed ? "the same" : "a new");
  }
  if (link == zk::Link::kNewSession) {
    want_resync(ResyncCause::kNewSession);
    tail_.on_new_session();
    deletions_.on_new_session();
    restart({});
  } else if (link == zk::Link::kResumed) {
    arrears_.outage = true;
    wake_.raise();
  }
  post_sync_state();
}

async::Task<> Follower::read_shared_history() { co_await context_.shared_history.read(context_.client); }

void Follower::on_subtree(const std::string& path, zk::Happening what) {
  if (path == znode::kConfigTopics) return want_listing();
  if (znode::parent_of(path) != znode::kConfigTopics) return;
  const std::string topic = znode::name_of(path);
  if (what == zk::Happening::kCameOrWent) return is_topic_name(topic) ? want_topic(topic) : want_listing();
  if (is_topic_name(topic) && context_.follows(topic)) want_edit(topic);
}

void Follower::report_outage() {
  context_.tracker.report_obstacle(context_.client.unreachable());
  outage_timer_ = context_.loop().after(kPollInterval, [this] { report_outage(); });
}

void Follower::want_resync(ResyncCause cause) {
  if (!arrears_.resync) arrears_.resync = cause;
  wake_.raise();
  post_sync_state();
}

void Follower::tree_changed() {
  if (std::exchange(phase_, Phase::kSeeking) == Phase::kSeeking) return;
  Journal& journal = context_.mirror.journal();
  journal.entries_read(journal.observed());  // No more will be.
  const auto now = std::chrono::system_clock::now().time_since_epoch() / 1ms;
  journal.note_gap(fmt::format("t{}:tree", now),
                   "the tree of topics was deleted or replaced, so the agent stopped following it");
  want_resync(ResyncCause::kNewLog);
  // The caller is one of the coroutines that a restart destroys.
  restart_timer_ = context_.loop().after({}, [this] { restart({}); });
}

void Follower::cluster_named() {
  arrears_.cluster_id = true;
  wake_.raise();
}

void Follower::accept_cluster() {
  if (phase_ != Phase::kSeeking) return;
  verifier_.accept_next();
  wake_.raise();
}

void Follower::restart(async::Duration pause) {
  main_ = {};
  phase_ = Phase::kSeeking;
  restart_timer_ = context_.loop().after(pause, [this] { main_ = spawn(follow()); });
}

async::Job Follower::spawn(async::Task<> task) {
  // None of these tasks returns, so one that ends has thrown.
  return {std::move(task), [this](const std::exception_ptr& exception) {
            context_.log.error("following failed, and starts again: {}", describe(exception));
            want_resync(ResyncCause::kGap);
            restart_timer_ = context_.loop().after({}, [this] { restart(kPollInterval); });
          }};
}

void Follower::spawn_all(std::vector<async::Task<>> tasks, std::vector<async::Job>& jobs) {
  for (async::Task<>& task : tasks) jobs.push_back(spawn(std::move(task)));
}

bool Follower::caught_up() const {
  return context_.client.connected() && phase_ == Phase::kFollowing && !arrears_.outage && !arrears_.resync;
}

void Follower::post_sync_state() {
  const bool frozen = cluster_watch_.migration() == Migration::kMayBeFrozen;
  const bool in_sync = caught_up() && !frozen;
  if (in_sync) context_.tracker.clear_obstacle();
  if (caught_up()) {
    context_.mirror.set_loaded();
    context_.shared_history.settle();
  }
  context_.mirror.set_in_sync(in_sync);
  progressed();
  context_.tracker.set_sync(context_.client.connected(), in_sync);
  if (const std::optional<Problem> why = describe_migration(cluster_watch_.migration());
      why && frozen && caught_up()) {
    context_.tracker.update([](AgentStatus& status) { status.loaded = true; });
    context_.tracker.report_obstacle(Error(ErrorCode::kMigrated, why->cause, why->remedy));
  }
}

void Follower::progressed() {
  if (!caught_up()) return;
  context_.mirror.journal().checkpoint({verifier_.identity(), tail_.position(), deletions_.saved()});
  layouts_.begin();
  context_.duties.on_progress();
}

bool Follower::fill_progress(AgentRecord& record) const {
  record.position = tail_.position();
  record.listed = lister_.listed();
  return caught_up();
}

bool Follower::cancel() {
  context_.client.observe({});
  main_ = {};
  history_check_ = {};
  restart_timer_.reset();
  outage_timer_.reset();
  return std::exchange(phase_, Phase::kSeeking) != Phase::kSeeking;
}

bool Follower::stop() {
  const bool was_following = cancel();
  post_sync_state();
  return was_following;
}

async::Task<> Follower::follow() {
  // `topicconf restore` needs its answers most while the tree is damaged.
  std::vector<async::Job> answering;
  for (bool found = false; !found;) {
    co_await context_.client.wait_connected(async::kForever);
    found = co_await find_our_place();
    if (!found && !verifier_.may_be_ours()) {
      answering.clear();
    } else if (answering.empty()) {
      spawn_all(context_.duties.in_own_cluster(), answering);
    }
    if (!found && verifier_.refuses()) co_await count_missing_configs();
    if (!found && verifier_.refuses()) co_await context_.duties.on_refusal();
    if (!found) co_await wake_.wait(kPollInterval);
  }
  phase_ = Phase::kFollowing;
  arrears_.outage = false;
  context_.tracker.update([](AgentStatus& status) { status.vanished_topics = 0; });

  std::vector<async::Job> parts;
  parts.push_back(spawn(tail_.run()));
  parts.push_back(spawn(lister_.run()));
  parts.push_back(spawn(deletions_.run()));
  parts.push_back(spawn(sweeper_.run()));
  parts.push_back(spawn(policy_watch_.run()));
  parts.push_back(spawn(cluster_watch_.run()));
  spawn_all(context_.duties.while_following(), parts);
  if (context_.options.remember_layouts) {
    parts.push_back(spawn(layouts_.read_all()));
    parts.push_back(spawn(layouts_.read_newcomers()));
    parts.push_back(spawn(layouts_.read_guards()));
  }
  if (context_.options.watch_layers) parts.push_back(spawn(layer_watch_.run()));

  for (;;) {
    const bool done = co_await catch_up();
    if (!done || (!arrears_.outage && !arrears_.resync))
      co_await wake_.wait(done ? kHeartbeat : kPollInterval);
  }
}

/// Makes up for whatever has been missed. False if that must be tried again.
async::Task<bool> Follower::catch_up() {
  wake_.clear();
  bool done = true;
  if (std::exchange(arrears_.cluster_id, false)) done = co_await verifier_.verify();
  arrears_.cluster_id = arrears_.cluster_id || !done;
  if (done && arrears_.outage) done = co_await check_after_outage();
  if (done && arrears_.resync) done = co_await resync();
  post_sync_state();
  co_return done;
}

/// The position is taken before any topic is read, so that no change can fall between the two. The layers
/// come before any topic too, or it would first be published over the wrong defaults.
async::Task<bool> Follower::find_our_place() {
  const bool ours = co_await verifier_.verify();
  if (!ours) co_return false;
  const bool history_read = co_await context_.shared_history.read(context_.client);
  if (!history_read) co_return false;
  const bool policy_read = co_await policy_watch_.read();
  if (!policy_read) co_return false;
  const bool cluster_read = co_await cluster_watch_.read();
  if (!cluster_read) co_return false;
  const bool markers_read = co_await deletions_.look();
  if (!markers_read) co_return false;
  if (load_cause_ == Cause::kLoad) {
    const ReadContext why;
    const bool layers_read = co_await reader_.read_layers(why);
    if (!layers_read) co_return false;
  }
  co_return co_await tail_.catch_up();
}

/// In a tree that is refused no topic is seen to vanish, though it may have none of them.
async::Task<> Follower::count_missing_configs() {
  context_.tracker.clear(znode::kChanges);  // The tail no longer runs, so its word grows old.
  const zk::Reply configs = co_await context_.client.send(zk::stat(znode::kConfigTopics));
  if (!configs.ok() && !configs.missing()) co_return;
  std::size_t known = 0;
  context_.mirror.for_each_topic([&](std::string_view /*topic*/) { ++known; });
  const std::size_t missing = known - std::min(known, static_cast<std::size_t>(configs.stat.children));
  context_.tracker.update([&](AgentStatus& status) { status.vanished_topics = missing; });
}

async::Task<bool> Follower::check_after_outage() {
  const bool ours = co_await verifier_.verify();
  if (!ours) co_return false;
  policy_watch_.look_again();
  cluster_watch_.look_again();
  co_await tail_.look_again();
  bool done = co_await context_.shared_history.read(context_.client);
  if (done && !arrears_.resync) done = co_await reader_.read_newer_than(context_.shared_history.until());
  arrears_.outage = !done;
  co_return done;
}

async::Task<bool> Follower::resync() {
  async::Loop& loop = context_.loop();
  if (loop.now() - last_resync_ > kCalm) backoff_ = {};
  co_await async::sleep(loop, last_resync_ + loop.jittered(backoff_) - loop.now());

  const ResyncCause cause = std::exchange(arrears_.resync, std::nullopt).value_or(ResyncCause::kGap);
  if (phase_ == Phase::kFollowing) phase_ = Phase::kResyncing;
  const async::Instant start = loop.now();
  const ReadContext why{.origin = {.cause = load_cause_}};
  bool done = true;
  if (load_cause_ == Cause::kResync) done = co_await verifier_.verify();
  if (load_cause_ == Cause::kResync && done) done = co_await reader_.read_layers(why);
  std::optional<TopicList> list;
  if (done) list = co_await lister_.take(TopicLister::Purpose::kResync);
  done = list.has_value();
  if (list) done = co_await lister_.read(*list, why.origin.cause);
  if (done) co_await wait_until_recorded(context_);
  if (phase_ == Phase::kResyncing) phase_ = Phase::kFollowing;
  last_resync_ = loop.now();
  backoff_ = next_backoff(last_resync_ - start);

  if (!done || !list) {
    arrears_.resync = cause;
    co_return false;
  }

  verifier_.finish_load();
  load_cause_ = Cause::kResync;
  context_.tracker.update([&](AgentStatus& status) { ++status.resyncs[cause]; });
  context_.log.info("read {} topics in {} ms ({})", list->topics.size(), (last_resync_ - start) / 1ms,
                    to_string(cause));
  co_return true;
}

/// Doubles with each repeat, up to a bound that grows with the cost of a resync.
async::Duration Follower::next_backoff(async::Duration took) {
  const async::Duration bound = std::clamp<async::Duration>(took * 10, kPollInterval, kLongestBackoff);
  return std::clamp(backoff_ * 2, kFirstBackoff, bound);
}

async::Task<bool> Follower::refresh(std::string topic, async::Duration timeout) {
  async::Loop& loop = context_.loop();
  const async::Instant deadline = loop.now() + timeout;
  const ReadContext why{.origin = {.cause = Cause::kRefresh}};
  while (loop.now() < deadline) {
    const zk::Reply synced = co_await context_.client.send(zk::sync());
    if (synced.answered() && phase_ != Phase::kSeeking && !arrears_.outage) {
      const bool read = co_await reader_.read_topic(topic, why);
      if (read) co_await wait_until_recorded(context_, deadline - timeout / 4);
      if (read) co_return true;
    }
    co_await async::sleep(loop, 20ms);
  }
  co_return false;
}

}  // namespace topicconf::follow
