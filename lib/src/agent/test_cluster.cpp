#include <map>
#include <set>

#include <topicconf/testing.h>
#include <topicconf/topic_name.h>

#include "agent/impl.h"
#include "base/guard.h"
#include "znode/codec/config_payload.h"

namespace topicconf {

class TestCluster::Impl {
 public:
  Impl(const AgentOptions& options, const files::Setup& setup)
      : agent(std::make_unique<Agent::Impl>(options, setup, agent::WorkerOptions(),
                                            agent::StorageOptions{.history_limit = options.history_limit,
                                                                  .keep_deleted = options.keep_deleted})) {
    agent.start();
    set_policy(Policy(), false);
    set_outage(false);
  }

  void set(const std::string& topic, const Settings& overrides) {
    Znode& znode = znodes_[topic];
    znode.data = znode::encode_config(overrides);
    znode.revision.config_mzxid = ++zxid_;
    if (znode.revision.version++ < 0) znode.revision.topic_epoch = znode.revision.config_czxid = zxid_;
    changed(topic);
  }

  Result<void> remove(const std::string& topic) {
    if (znodes_.erase(topic) == 0)
      return Error(ErrorCode::kNotFound, "the test cluster has no such topic", "set it first");
    changed(topic);
    return {};
  }

  void set_policy(const Policy& policy, bool stored) {
    model::Stamp stamp;
    if (stored)
      stamp = {1, ++zxid_, std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1),
               0};
    agent.impl_->run_on_loop([&] { agent.impl_->publisher.apply_policy(policy, stamp, {}); });
  }

  void set_outage(bool outage) {
    outage_ = outage;
    if (!outage) deliver(Cause::kResync);
    Agent::Impl& parts = *agent.impl_;
    parts.run_on_loop([&] { parts.publisher.set_in_sync(!outage); });
    parts.tracker.set_sync(!outage, !outage);
  }

  Agent agent;

 private:
  struct Znode {
    std::string data;
    model::Revision revision;
  };

  void changed(const std::string& topic) {
    unread_.insert(topic);
    if (!outage_) deliver(Cause::kEntry);
  }

  void deliver(Cause cause) {
    agent::Publisher& publisher = agent.impl_->publisher;
    agent.impl_->run_on_loop([&] {
      for (const std::string& topic : std::exchange(unread_, {})) {
        if (const auto znode = znodes_.find(topic); znode != znodes_.end()) {
          publisher.apply_topic(topic, znode->second.revision,
                                {.data = znode->second.data, .announced = true, .origin = {cause}});
        } else if (publisher.revision(topic)) {
          publisher.remove_topic(topic, {.origin = {cause}, .removal = {Deletion::kRequested}});
        }
      }
      publisher.journal().entries_read(publisher.journal().observed());
    });
    publisher.cache().drain();
  }

  std::map<std::string, Znode> znodes_;
  std::set<std::string> unread_;
  std::int64_t zxid_ = 0;
  bool outage_ = false;
};

TestCluster::TestCluster(std::unique_ptr<Impl> impl) noexcept : impl_(std::move(impl)) {}
TestCluster::TestCluster(TestCluster&& other) noexcept = default;
TestCluster& TestCluster::operator=(TestCluster&& other) noexcept = default;
TestCluster::~TestCluster() = default;

Result<TestCluster> TestCluster::open(const TestClusterOptions& options) {
  return guarded([&]() -> Result<TestCluster> {
    const AgentOptions agent{.ensemble = "test-cluster",
                             .defaults = options.defaults,
                             .custom_keys = options.custom_keys,
                             .log = options.log};
    const Result<files::Setup> setup = files::make_setup(files::SetupOptions::of(agent));
    if (!setup) return setup.error();
    return TestCluster(std::make_unique<Impl>(agent, *setup));
  });
}

Agent& TestCluster::agent() noexcept { return impl_->agent; }

Result<void> TestCluster::set(std::string_view topic, const Settings& overrides) {
  Result<void> legal = check_topic_name(topic);
  if (legal) impl_->set(std::string(topic), overrides);
  return legal;
}

Result<void> TestCluster::remove(std::string_view topic) { return impl_->remove(std::string(topic)); }

void TestCluster::set_policy(const Policy& policy) { impl_->set_policy(policy, true); }

void TestCluster::set_outage(bool outage) { impl_->set_outage(outage); }

}  // namespace topicconf
