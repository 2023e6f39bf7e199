#include <unistd.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include <fmt/format.h>

#include <topicconf/agent.h>
#include <topicconf/damage.h>
#include <topicconf/topic_name.h>

#include "agent/impl.h"
#include "agent/same_cluster.h"
#include "base/guard.h"
#include "files/setup.h"
#include "fleet/trash.h"
#include "judge/defaults.h"
#include "tree/counters.h"
#include "tree/roster.h"
#include "zk/connect.h"

namespace topicconf {
namespace {

constexpr std::chrono::seconds kGoodbyePatience{2};
constexpr std::chrono::seconds kSubscriberTime{5};
/// A change is usually in the history one request after it is published.
constexpr std::chrono::milliseconds kRecordPatience{250};

Result<files::Setup> make_setup(const AgentOptions& options,
                                std::optional<files::LogsIdentity> logs = std::nullopt) {
  files::SetupOptions wanted = files::SetupOptions::of(options);
  wanted.logs = std::move(logs);
  wanted.has_session_timeout = options.keep_session_timeout;
  wanted.strictness =
      options.guard ? options.guard->strictness : model::Strictness{.for_kafka = options.restore_invalid};
  Result<files::Setup> setup = files::make_setup(wanted);
  if (!setup) return setup;
  for (const std::string& warning : setup->server.warnings) Logger(options.log).warn("{}", warning);
  // So that a cache is served by the right rules before ZooKeeper answers.
  if (const std::optional<KafkaRelease> release = options.kafka_version) {
    const KnownRelease own{
        {*release, *release}, "this broker", options.guard ? "its guard" : "--kafka-version", true};
    setup->catalogue = setup->catalogue->for_releases(ClusterReleases{own, own});
  }
  return setup;
}

AgentOptions with_brokers_settings(AgentOptions options, const files::Setup& setup) {
  options.credentials = setup.server.credentials_for(setup.ensemble, std::move(options.credentials));
  if (setup.server.tls && !options.credentials.tls)
    Logger(options.log)
        .warn("{} has none of the ports in zookeeper.connect, so it is reached without TLS",
              setup.ensemble.to_string());
  if (!options.keep_session_timeout && options.session_timeout == AgentOptions().session_timeout)
    options.session_timeout = setup.server.session_timeout.value_or(options.session_timeout);
  return options;
}

Result<agent::WorkerOptions> worker_options(const AgentOptions& options, const ServerProperties& server) {
  if (const Result<void> sound = zk::check_session(options.session_timeout, options.credentials); !sound)
    return sound.error();
  const std::chrono::milliseconds zero{};
  if (options.change_expiry.value_or(options.collect_interval) <= zero || options.collect_interval <= zero ||
      options.sweep_interval < zero || options.ready_timeout < zero) {
    return Error(ErrorCode::kInvalidArgument,
                 "a time is negative, or the change expiry or collect interval is zero",
                 "give positive times; to stop collecting, turn it off");
  }
  if (!options.id.empty() && (!is_topic_name(options.id) || !options.only_topics.empty())) {
    return Error(ErrorCode::kInvalidArgument, "the agent's id is malformed, or it follows only some topics",
                 "use ASCII letters, digits, '.', '_' and '-', on an agent that follows them all");
  }
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  for (const std::string& topic : options.only_topics) {
    if (const Result<void> legal = check_topic_name(topic); !legal) return legal.error();
  }
  agent::WorkerOptions work{{.broker_id = server.broker_id,
                             .only_topics = {options.only_topics.begin(), options.only_topics.end()},
                             .sweep_interval = async::bounded(options.sweep_interval),
                             .id = options.id,
                             .accept_cluster = options.accept_cluster},
                            {.collect = options.collect,
                             .collect_interval = async::bounded(options.collect_interval),
                             .announce_drift = options.announce_drift,
                             .restore_invalid = options.restore_invalid,
                             .revert = options.revert},
                            {.host = host.data(), .guard = options.guard}};
  if (options.change_expiry) work.upkeep.change_expiry = async::bounded(*options.change_expiry);
  return work;
}

}  // namespace

Agent::Impl::Impl(AgentOptions given, const files::Setup& setup, const agent::WorkerOptions& work,
                  agent::StorageOptions storage)
    : options(std::move(given)),
      log(options.log),
      only_topics(work.follow.only_topics),
      tracker(
          {.id = work.follow.id,
           .broker_id = work.follow.broker_id,
           .ensemble = setup.ensemble.to_string(),
           .cluster = work.follow.checkpoint ? std::optional(work.follow.checkpoint->identity) : std::nullopt,
           .loaded = work.follow.checkpoint.has_value(),
           .stale_since =
               storage.saved.header ? std::optional(storage.saved.header->current_at) : std::nullopt},
          log),
      publisher(setup, std::move(storage), log, options.borrow_defaults, options.command_flags),
      thread(log),
      logs_identity_{setup.server.broker_id, setup.server.cluster_id} {
  locate_logs(setup);
  if (store::Writer* writer = publisher.records().writer()) writer->start();
  if (!log_owner().directories.empty())
    publisher.records().measure_with(std::bind_front(&Impl::measure_loss, this));
}

Agent::Impl::~Impl() {
  publisher.cache().close();  // First, while a running callback can still be served by the loop.
  files_.stop();
  meter->stop();
  if (started && !options.id.empty()) thread.run(kGoodbyePatience, [this] { return worker->leave(); });
  thread.stop();
  std::ignore = try_to([this] {
    publisher.set_in_sync(false);
    publisher.records().measure_with(nullptr);
    publisher.records().entries_read(publisher.records().observed());
  });
}

void Agent::Impl::connect(const Ensemble& ensemble, const agent::WorkerOptions& work) {
  const zk::Work reads = only_topics.empty() ? zk::Work::kAllTopics : zk::Work::kFewZnodes;
  client = zk::connect(thread.loop(), ensemble, options.session_timeout, options.credentials,
                       options.guard ? zk::Work::kGuard : reads);
  agent::WorkerOptions whole = work;
  if (!options.server_properties.empty())
    whole.follow.reload_defaults = [this] {
      files_.loop().post([this] { reload_in_background(std::nullopt); });
    };
  whole.fleet.answer = [this](const znode::Question& question) { return answer(question); };
  whole.upkeep.brokers_seen = [this] { return publisher.records().brokers_seen(); };
  whole.follow.remember_layouts = options.remember_layouts && options.keep_deleted.count() > 0;
  whole.fleet.retention_check = [this] { return log_owner().retention_check; };
  if (options.guard) {
    publisher.cache().set_witness(std::bind_front(&detail::GuardLink::note_published, options.guard));
    options.guard->distrust = [this](const model::Image& seen, const std::string& cause) {
      run_on_loop([&] { publisher.distrust(seen, cause); });
    };
    options.guard->set_trash = [this](model::TrashSummary trash) {
      publisher.records().set_trash(std::move(trash));
    };
    options.guard->layer = [this](Source source) { return publisher.layer(source); };
    options.guard->read_fate = [this](const std::string& topic, std::chrono::milliseconds patience) {
      const auto read = [this, topic] { return fleet::read_fate(*client, topic); };
      return thread.call<std::optional<model::TopicFate>>(patience, read).value_or(std::nullopt);
    };
    options.guard->resume_producer_ids = [this](std::chrono::milliseconds patience) {
      thread.run(patience,
                 [this] { return tree::resume_producer_ids(*client, publisher.records().remains().counts); });
    };
    options.guard->tell_guards = [this](std::vector<model::TrashOrder> orders) {
      thread.run({}, [this, orders = std::move(orders)] { return fleet::tell_guards(*client, orders); });
    };
  }
  worker.emplace(*client, publisher, tracker, std::move(whole), log);
}

AgentOptions Agent::Impl::current_options() const {
  AgentOptions current = options;
  current.defaults = defaults_;
  current.traits = traits_;
  return current;
}

Result<void> Agent::Impl::reload(const AgentOptions& wanted) {
  const Result<files::Setup> setup = make_setup(wanted, logs_identity_);
  if (!setup) return setup.error();
  const AgentStatus running = tracker.status();
  if (setup->ensemble.to_string() != running.ensemble || setup->server.broker_id != running.broker_id)
    log.warn("a new zookeeper.connect or broker.id takes effect only at the next start");
  if (!started) return Error(ErrorCode::kRefused, "the agent is paused", "call start first");
  defaults_ = wanted.defaults;
  traits_ = wanted.traits;
  locate_logs(*setup);
  run_on_loop([&] {
    publisher.reload(*setup);
    if (worker) worker->follower().publish_defaults();
  });
  if (options.server_properties.empty()) return {};
  meter->find_cluster_id([this, known = logs_identity_.cluster_id](std::string id) {
    if (id != known) files_.loop().post([this, id = std::move(id)] { reload_in_background(id); });
  });
  return {};
}

void Agent::Impl::reload_in_background(const std::optional<std::string>& logs_cluster_id) {
  const std::lock_guard lock(reload_mutex);
  if (logs_cluster_id) logs_identity_.cluster_id = *logs_cluster_id;
  if (const Result<void> done = reload(current_options()); !done)
    log.error("the broker has restarted, but the old defaults stay in force: {}", done.error().message());
}

void Agent::Impl::start() {
  std::call_once(once_, [this] {
    thread.start("topicconf");
    started = true;
    if (!options.server_properties.empty()) files_.start("topicconf-files");
    if (!options.id.empty() && !log_owner().directories.empty()) meter->start();
  });
}

void Agent::Impl::run_on_loop(const std::function<void()>& work) {
  thread.run(async::kForever, [&]() -> async::Task<> {
    work();
    co_return;
  });
}

AgentMemory Agent::Impl::remains(bool with_layouts) {
  publisher.records().catch_up(kRecordPatience);
  AgentMemory remains = publisher.remains();
  remains.broker = tracker.status().broker_id;
  if (with_layouts) remains.layouts = publisher.records().layouts();
  return remains;
}

Result<void> Agent::Impl::check_name(std::string_view name) const {
  if (only_topics.empty() || only_topics.contains(name)) return check_topic_name(name);
  return Error(ErrorCode::kInvalidArgument, "this agent does not follow that topic", "add it to only_topics");
}

Error Agent::Impl::timed_out() const {
  return tracker.obstacle().value_or(
      Error(ErrorCode::kUnavailable, "ZooKeeper at " + tracker.status().ensemble + " did not answer in time",
            "check the address and the ensemble's health, or allow more time"));
}

Agent::Agent(std::unique_ptr<Impl> impl) noexcept : impl_(std::move(impl)) {}
Agent::Agent(Agent&& other) noexcept = default;
Agent& Agent::operator=(Agent&& other) noexcept = default;
Agent::~Agent() = default;

Result<Agent> Agent::open(const AgentOptions& options) {
  return guarded([&]() -> Result<Agent> {
    const Result<files::Setup> setup = make_setup(options);
    if (!setup) return setup.error();
    const AgentOptions whole = with_brokers_settings(options, *setup);
    Result<agent::WorkerOptions> work = worker_options(whole, setup->server);
    if (!work) return work.error();
    if (!work->follow.broker_id && !options.server_properties.empty()) {
      Logger(options.log)
          .warn(
              "{} gives no broker.id, and no meta.properties could be read, so this broker's own defaults "
              "under /config/brokers are left out; give the id (--broker-id)",
              options.server_properties.string());
    }
    const store::Scope scope{work->follow.broker_id.value_or(-1),
                             fmt::to_string(fmt::join(work->follow.only_topics, ","))};
    Result<store::SavedState> saved = store::load_state(
        {options.state_dir, options.accept_cluster, options.log}, *setup, scope,
        [&](const store::Header& header, const std::string& file) {
          // A guard's cache belongs with its broker's logs, whichever tree the broker is started on.
          return options.guard ? Result<void>()
                               : agent::check_same_cluster(whole, setup->ensemble, header, file);
        });
    if (!saved) return saved.error();
    if (saved->header) work->follow.checkpoint = saved->header->checkpoint;

    Agent agent(std::make_unique<Impl>(
        whole, *setup, *work,
        agent::StorageOptions{options.history_limit, scope, std::move(*saved), options.keep_deleted,
                              options.on_history, options.id, options.guard != nullptr,
                              !options.log_dirs.empty() || !setup->server.log_dirs.empty()}));
    agent.impl_->connect(setup->ensemble, *work);
    if (!options.start_paused) agent.start();
    if (options.ready_timeout.count() == 0 || options.start_paused || work->follow.checkpoint) return agent;
    if (const Result<void> ready = agent.wait_until_in_sync(options.ready_timeout);
        !ready && ready.error().code() != ErrorCode::kMigrated)
      return ready.error();
    return agent;
  });
}

void Agent::start() { impl_->start(); }

void Agent::stop() {
  if (!impl_->started || !impl_->worker) return;
  impl_->thread.run(kGoodbyePatience, [impl = impl_.get()] { return impl->worker->leave(); });
  impl_->publisher.cache().drain(kSubscriberTime);
}

Result<TopicHandle> Agent::topic(std::string_view name) const {
  if (const Result<void> legal = impl_->check_name(name); !legal) return legal.error();
  return impl_->publisher.cache().handle(name);
}

std::optional<TopicSnapshot> Agent::find(std::string_view name) const noexcept {
  const bool stale = !in_sync();  // First: the image must be no older than the verdict.
  model::ImagePtr image = impl_->publisher.cache().table().find(name);
  if (!image) return std::nullopt;
  return TopicSnapshot(std::move(image), stale);
}

std::optional<std::int64_t> Agent::bits_of(std::string_view name, std::size_t key) const noexcept {
  return impl_->publisher.cache().table().bits(name, key);
}

std::vector<TopicSnapshot> Agent::topics() const {
  std::vector<TopicSnapshot> topics = unsorted_topics();
  std::ranges::sort(topics, {}, &TopicSnapshot::name);
  return topics;
}

std::vector<TopicSnapshot> Agent::unsorted_topics() const {
  return impl_->publisher.cache().table().snapshots(!in_sync());
}

TopicSnapshot Agent::defaults() const {
  const bool stale = !in_sync();
  return {impl_->publisher.cache().table().absent(""), stale};
}

std::vector<HistoryEntry> Agent::history(const HistoryQuery& query) const {
  if (in_sync()) impl_->publisher.records().catch_up(kRecordPatience);
  return impl_->publisher.history(query);
}

AgentMemory Agent::remains(bool with_layouts) const { return impl_->remains(with_layouts); }

std::shared_ptr<Output> Agent::add_output(std::string name) {
  return impl_->publisher.add_output(std::move(name));
}

bool Agent::wait_for_subscribers(std::chrono::milliseconds timeout) const {
  return responsive(timeout) && impl_->publisher.cache().drain(timeout);
}

Result<TopicSnapshot> Agent::refresh(std::string_view name, std::chrono::milliseconds timeout) {
  return guarded([&]() -> Result<TopicSnapshot> {
    const Result<TopicHandle> handle = topic(name);
    if (!handle) return handle.error();
    if (!impl_->worker) return in_sync() ? Result<TopicSnapshot>(handle->snapshot()) : impl_->timed_out();
    const async::Duration limit = async::bounded(timeout);
    const std::optional<bool> read =
        impl_->thread.call<bool>(limit, [impl = impl_.get(), topic = std::string(name), limit] {
          return impl->worker->follower().refresh(topic, limit);
        });
    if (!read.value_or(false)) return impl_->timed_out();
    return handle->snapshot();
  });
}

std::optional<Problem> Agent::damage(const TopicSnapshot& topic) const {
  if (topic.state() == TopicState::kOk) return std::nullopt;
  const AgentStatus status = impl_->tracker.status();
  return describe_damage(topic, status.coverage, status.ensemble, impl_->options.command_flags);
}

Result<void> Agent::check_undamaged(std::string_view name, std::chrono::milliseconds timeout) {
  return guarded([&]() -> Result<void> {
    const std::optional<TopicSnapshot> before = find(name);
    if (in_sync()) static_cast<void>(refresh(name, timeout));  // If it fails, what is known must do.
    const std::optional<TopicSnapshot> now = find(name);
    if (!now || now->image()->damage == model::Damage::kDenied) return {};
    const std::string risk = "an alter on top of that would drop its other overrides";
    if (const std::optional<Problem> problem = damage(*now);
        problem && now->image()->damage != model::Damage::kOnlyAgents)
      return Error(ErrorCode::kBadData, fmt::format("{}, and {}", now->image()->faults.at(0), risk),
                   problem->remedy);
    if (now->image()->properties_text) {
      return Error(ErrorCode::kBadData,
                   fmt::format("the config of {} is properties text, and {}", name, risk),
                   "rewrite it with `topicconf doctor --repair`");
    }
    // Only a guard that has the topic's logs can know that such a config has lost something.
    if (const Result<Roster> all = agent::is_bare(*now->image()) && in_sync() ? roster(timeout) : Roster()) {
      if (const RosterAgent* witness = all->find_rejecter(name); witness != nullptr) {
        return Error(
            ErrorCode::kBadData,
            fmt::format("the agent {} holds the config of {} for damage, and {}", witness->id, name, risk),
            "write all of its overrides again, with `topicconf configs --alter --replace`");
      }
    }
    // Two writes that changed nothing are damage, and another agent's restore.
    const bool came_back =
        before && now->version() > before->version() + 1 && now->overrides() == before->overrides();
    if (!came_back && !impl_->publisher.just_mended(now->name())) return {};
    return Error(ErrorCode::kBadData,
                 fmt::format("the config of {} was damaged a moment ago, and {}", name, risk),
                 "it is mended now, so send the request again in a second");
  });
}

Result<void> Agent::check_defaults(const DefaultsEdit& edit) const {
  const Result<Policy> rules = policy();
  return rules ? check_defaults(edit, *rules) : rules.error();
}

Result<void> Agent::check_defaults(const DefaultsEdit& edit, const Policy& rules) const {
  return guarded([&] {
    const cache::Table& table = impl_->publisher.cache().table();
    return judge::check_defaults(rules, impl_->publisher.layers(), table.all(), *table.defaults(), edit,
                                 impl_->tracker.status().loaded);
  });
}

Subscription Agent::subscribe(ChangeCallback callback, Replay replay) {
  return impl_->publisher.cache().subscribe(nullptr, std::move(callback), replay);
}

Result<Policy> Agent::policy() const { return impl_->publisher.policy_tracker().policy(); }

Result<Roster> Agent::roster(std::chrono::milliseconds timeout) const {
  return guarded([&]() -> Result<Roster> {
    if (!impl_->client) return Roster();
    const auto read = [client = impl_->client.get()] { return tree::read_roster(*client); };
    return impl_->thread.call<Result<Roster>>(async::bounded(timeout), read).value_or(impl_->timed_out());
  });
}

Result<RosterSummary> Agent::roster_summary(std::chrono::milliseconds timeout) const {
  return guarded([&]() -> Result<RosterSummary> {
    if (!impl_->worker) return RosterSummary();
    const auto read = [impl = impl_.get()] { return impl->worker->summarize_roster(); };
    return impl_->thread.call<Result<RosterSummary>>(async::bounded(timeout), read)
        .value_or(impl_->timed_out());
  });
}

std::vector<std::string> Agent::command_flags() const { return impl_->publisher.command_flags(); }

AgentStatus Agent::status() const {
  AgentStatus status = impl_->tracker.status();
  impl_->publisher.complete(status);
  return status;
}

bool Agent::in_sync() const noexcept { return !impl_->publisher.cache().stale(); }

Result<void> Agent::wait_until_in_sync(std::chrono::milliseconds timeout) const {
  if (impl_->tracker.wait_until_in_sync(async::bounded(timeout))) return {};
  return impl_->timed_out();
}

bool Agent::responsive(std::chrono::milliseconds timeout) const {
  return impl_->thread.run(async::bounded(timeout), []() -> async::Task<> { co_return; });
}

Result<void> Agent::reload() {
  return guarded([&] {
    const std::lock_guard lock(impl_->reload_mutex);
    return impl_->reload(impl_->current_options());
  });
}

Result<void> Agent::set_defaults(const Settings& defaults, const std::optional<BrokerTraits>& traits) {
  return guarded([&] {
    const std::lock_guard lock(impl_->reload_mutex);
    AgentOptions wanted = impl_->options;
    wanted.defaults = defaults;
    wanted.traits = traits;
    return impl_->reload(wanted);
  });
}

void Agent::accept_cluster() {
  impl_->tracker.clear_obstacle();  // So that a wait which follows does not end on the old one.
  impl_->thread.loop().post([impl = impl_.get()] {
    if (impl->worker) impl->worker->follower().accept_cluster();
  });
}

}  // namespace topicconf
