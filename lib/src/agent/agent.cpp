#include <algorithm>
#include <utility>

#include <topicconf/agent.h>
#include <topicconf/topic_name.h>

#include "agent/publisher.h"
#include "async/loop_thread.h"
#include "base/guard.h"
#include "follow/follower.h"
#include "wire/setup.h"
#include "zk/connect.h"

namespace topicconf {
namespace {

Result<follow::Options> follow_options(const AgentOptions& options, const ServerProperties& server) {
  if (const Result<void> sound = zk::check_session(options.session_timeout, options.digest); !sound)
    return sound.error();
  const std::chrono::milliseconds zero{};
  if (options.change_expiry <= zero || options.collect_interval <= zero || options.sweep_interval < zero ||
      options.ready_timeout < zero) {
    return Error(ErrorCode::kInvalidArgument,
                 "a time is negative, or the change expiry or collect interval is zero",
                 "give positive times; to stop collecting, turn it off");
  }
  for (const std::string& topic : options.only_topics) {
    if (const Result<void> legal = check_topic_name(topic); !legal) return legal.error();
  }
  return follow::Options{.broker_id = options.broker_id ? options.broker_id : server.broker_id,
                         .only_topics = {options.only_topics.begin(), options.only_topics.end()},
                         .sweep_interval = async::bounded(options.sweep_interval),
                         .collect = options.collect,
                         .change_expiry = async::bounded(options.change_expiry),
                         .collect_interval = async::bounded(options.collect_interval)};
}

}  // namespace

class Agent::Impl {
 public:
  Impl(const AgentOptions& options, const wire::Setup& setup, const follow::Options& follow)
      : log(options.log),
        only_topics(follow.only_topics),
        board(setup.ensemble.to_string(), log),
        publisher(setup.catalogue, setup.file, setup.ensemble.chroot, log),
        thread(log),
        client(zk::connect(thread.loop(), setup.ensemble, options.session_timeout, options.digest)),
        follower(*client, publisher, board, follow, log) {
    thread.start("topicconf");
  }
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() {
    publisher.cache().close();  // First, while a running callback can still be served by the loop.
    thread.stop();
    publisher.set_in_sync(false);
  }

  [[nodiscard]] Result<void> check_name(std::string_view name) const {
    if (only_topics.empty() || only_topics.contains(name)) return check_topic_name(name);
    return Error(ErrorCode::kInvalidArgument, "this agent does not follow that topic",
                 "add it to only_topics");
  }

  [[nodiscard]] Error timed_out() const {
    return board.obstacle().value_or(
        Error(ErrorCode::kUnavailable, "ZooKeeper at " + board.status().ensemble + " did not answer in time",
              "check the address and the ensemble's health, or allow more time"));
  }

  const Logger log;
  const std::set<std::string, std::less<>> only_topics;
  follow::Board board;
  agent::Publisher publisher;
  async::LoopThread thread;
  // These two live on the loop.
  std::unique_ptr<zk::Client> client;
  follow::Follower follower;
};

Agent::Agent(std::unique_ptr<Impl> impl) noexcept : impl_(std::move(impl)) {}
Agent::Agent(Agent&& other) noexcept = default;
Agent& Agent::operator=(Agent&& other) noexcept = default;
Agent::~Agent() = default;

Result<Agent> Agent::open(const AgentOptions& options) {
  return guarded([&]() -> Result<Agent> {
    const Result<wire::Setup> setup =
        wire::make_setup(options.ensemble, options.server_properties, options.defaults, options.custom_keys);
    if (!setup) return setup.error();
    const Result<follow::Options> follow = follow_options(options, setup->server);
    if (!follow) return follow.error();
    Agent agent(std::make_unique<Impl>(options, *setup, *follow));
    if (options.ready_timeout.count() == 0) return agent;
    if (const Result<void> ready = agent.wait_until_in_sync(options.ready_timeout); !ready)
      return ready.error();
    return agent;
  });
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

std::vector<TopicSnapshot> Agent::topics() const {
  const bool stale = !in_sync();
  std::vector<TopicSnapshot> topics;
  for (model::ImagePtr& image : impl_->publisher.cache().table().all())
    topics.emplace_back(std::move(image), stale);
  std::ranges::sort(topics, {}, &TopicSnapshot::name);
  return topics;
}

Result<TopicSnapshot> Agent::refresh(std::string_view name, std::chrono::milliseconds timeout) {
  return guarded([&]() -> Result<TopicSnapshot> {
    const Result<TopicHandle> handle = topic(name);
    if (!handle) return handle.error();
    const async::Duration limit = async::bounded(timeout);
    const std::optional<bool> read =
        impl_->thread.call<bool>(limit, [impl = impl_.get(), topic = std::string(name), limit] {
          return impl->follower.refresh(topic, limit);
        });
    if (!read.value_or(false)) return impl_->timed_out();
    return handle->snapshot();
  });
}

Subscription Agent::subscribe(ChangeCallback callback, Replay replay) {
  return impl_->publisher.cache().subscribe(nullptr, std::move(callback), replay);
}

AgentStatus Agent::status() const {
  AgentStatus status = impl_->board.status();
  impl_->publisher.complete(status);
  return status;
}

bool Agent::in_sync() const noexcept { return !impl_->publisher.cache().stale(); }

Result<void> Agent::wait_until_in_sync(std::chrono::milliseconds timeout) const {
  if (impl_->board.wait_until_in_sync(async::bounded(timeout))) return {};
  return impl_->timed_out();
}

void Agent::accept_cluster() {
  impl_->board.clear_obstacle();  // So that a wait which follows does not end on the old one.
  impl_->thread.loop().post([impl = impl_.get()] { impl->follower.accept_cluster(); });
}

}  // namespace topicconf
