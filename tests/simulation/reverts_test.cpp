// Temporary changes under kills, cuts, outages and rival writers. After every write, a plain model that
// shares no code with the product checks what it did.
#include "admin/reverts.h"

#include <iostream>

#include <nlohmann/json.hpp>

#include "simulation/model.h"
#include "support/process.h"
#include "support/simulated_agent.h"
#include "znode/paths.h"

namespace topicconf::testing {
namespace {

using namespace std::chrono_literals;
using Counts = std::map<std::string, int>;

/// Every value is written once, so a value tells which write it came from.
class RevertWorld {
 public:
  RevertWorld(std::uint64_t seed, bool checks_versions, Counts& counts) : loop_(seed), counts_(counts) {
    zookeeper_.clock_offset = std::chrono::hours(below(2) == 0 ? 0 : 1'000'000);  // Decades behind or ahead.
    tree_.init();
    for (const std::string& topic : topics_) recreate(topic);
    if (below(2) == 0) zookeeper_.abilities = zk::Abilities::kBulk;
    zookeeper_.on_request = [this](const zk::Request& /*request*/) {
      using Fault = FakeZooKeeper::Fault;
      if (below(1000) >= cuts_in_thousand_) return Fault::kNone;
      ++counts_["cuts"];
      return below(2) == 0 ? Fault::kCutBefore : Fault::kCutAfter;
    };
    zookeeper_.intercept = [this, checks_versions](zk::Request request,
                                                   const FakeZooKeeper::Execute& execute) {
      for (zk::Request& step : request.steps) {
        if (!checks_versions && step.path != "/") step.version = zk::kAnyVersion;
      }
      zk::Reply reply = execute(request);
      if (reply.ok() && zk::is_write(request.op))
        observe(request.op == zk::Op::kMulti ? request.steps : std::vector{request});
      return reply;
    };
  }
  ~RevertWorld() { agents_.clear(); }
  RevertWorld(const RevertWorld&) = delete;
  RevertWorld& operator=(const RevertWorld&) = delete;

  void run() {
    for (const char* id : {"one", "two", "three"}) restart(id);
    const auto keep = [](const std::exception_ptr& failure) {
      if (failure) std::rethrow_exception(failure);
    };
    std::vector<async::Job> jobs;
    jobs.emplace_back(make_trouble(), keep);
    for (int i = 0; i < 2; ++i) jobs.emplace_back(write(*clients_.emplace_back(zookeeper_.client())), keep);
    if (!loop_.run_until([&] { return std::ranges::all_of(jobs, &async::Job::done); }, 1h))
      throw BrokenPromise("every call ends");
    cuts_in_thousand_ = 0;
    loop_.run_until([this] { return tree_.children(znode::kReverts).empty(); }, 2min);
    if (!broken_.empty()) throw BrokenPromise(broken_);
    if (!owed_.empty() || !tree_.children(znode::kReverts).empty())
      throw BrokenPromise("at least once: a revert is left");
  }

 private:
  using Place = std::pair<std::string, std::string>;  ///< A topic and a key.
  struct Owed {
    std::optional<std::string> original;
    async::Instant due;
  };

  std::uint64_t below(std::uint64_t bound) { return loop_.random() % bound; }
  const std::string& any_topic() { return topics_.at(below(topics_.size())); }
  std::string any_key() { return below(2) == 0 ? "retention.ms" : "segment.ms"; }
  async::Duration any_pause() {
    return loop_.jittered(std::array<async::Duration, 4>{2ms, 30ms, 400ms, 1500ms}.at(below(4)));
  }
  Settings stored(const std::string& topic) {
    return nlohmann::json::parse(tree_.get(znode::config_path(topic)))["config"];
  }

  void restart(const std::string& id) {
    agents_.erase(id);
    agents_.try_emplace(id, zookeeper_, SimulatedOptions{.id = id, .revert = true});
  }

  /// With the same values, which must not come back to it.
  void recreate(const std::string& topic) {
    if (configs_.contains(topic)) tree_.delete_topic(topic);
    tree_.create_topic(topic, configs_.try_emplace(topic, Settings{{"retention.ms", "1"}}).first->second);
    std::erase_if(owed_, [&](const auto& one) { return one.first.first == topic; });
  }

  void observe(const std::vector<zk::Request>& steps) {
    const auto entry = std::ranges::find(steps, zk::Mode::kSequential, &zk::Request::mode);
    if (entry == steps.end()) {
      const std::string& path = steps.front().path;
      // Only a cancel is a removal and a touch of the parent, with no check.
      if (steps.size() == 2 && steps.front().op == zk::Op::kRemove &&
          znode::parent_of(path) == znode::kReverts)
        counts_["cancelled"] += static_cast<int>(
            std::erase_if(owed_, [&](const auto& one) { return path.ends_with("/" + one.first.first); }));
      return;
    }
    const nlohmann::json said = nlohmann::json::parse(entry->data.value());
    const std::string topic = said["entity_name"];
    const std::string reason = said.value("reason", "");
    const Settings now = stored(topic);
    const std::vector<Difference> changes = differences(std::exchange(configs_[topic], now), now);
    if (changes.empty()) broken_ = "at most once: an entry announces nothing new: " + reason;
    for (const Difference& change : changes) observe_change({topic, change.key}, change, reason);
  }

  void observe_change(const Place& place, const Difference& change, const std::string& reason) {
    const auto owed = owed_.find(place);
    if (reason.starts_with("temporary")) {
      if (!lasting_.contains(change.after.value_or(""))) {
        broken_ = "loses no write: an older value of " + place.second + " came back";
        return;
      }
      const Owed next{owed == owed_.end() ? change.before : owed->second.original,
                      loop_.now() + lasting_.at(change.after.value())};
      ++counts_[owed == owed_.end() ? "temporary" : "temporary again"];
      owed_.insert_or_assign(place, next);
      return;
    }
    if (reason.starts_with("revert")) {
      const bool hastened = has(reason, "hastened");
      ++counts_[hastened ? "hastened" : "reverted"];
      if (owed == owed_.end()) {
        broken_ = "at most once: " + place.second + " was reverted, and none was owed";
      } else if (change.after != owed->second.original) {
        broken_ = "to the first original: " + place.second + " became " + change.after.value_or("unset");
      } else if (!hastened &&
                 loop_.now() + 2ms < owed->second.due) {  // The server's clock counts milliseconds.
        broken_ = "never early: " + place.second;
      }
    }
    owed_.erase(place);
  }

  async::Task<> write(zk::Client& client) {
    const tree::Context context{.client = client, .setup = setup_, .timeout = 5s};
    for (int i = 0; i < 8; ++i) {
      co_await async::sleep(loop_, any_pause());
      const std::string topic = any_topic();
      const std::uint64_t draw = below(10);
      std::vector<TopicEdit> edits(1);
      edits[0] = {.name = topic, .set = {{any_key(), std::to_string(++stamp_)}}};
      WriteOptions options{.forecast_timeout = 0s, .allow_data_loss = true};
      if (draw >= 3)
        options.revert_after = lasting_[std::to_string(stamp_)] =
            std::chrono::ceil<std::chrono::milliseconds>(any_pause());
      const auto underway = underway_.insert(topic);
      const admin::Write one =
          draw == 1 ? admin::revert_write(context, topic, options) : admin::alter_write(edits, options);
      if (draw == 0) {
        std::ignore = co_await admin::cancel_revert(context, topic, false);
      } else {
        std::ignore = co_await admin::commit(context, one);
      }
      underway_.erase(underway);
    }
  }

  async::Task<> make_trouble() {
    for (int i = 0; i < 12; ++i) {
      co_await async::sleep(loop_, any_pause());
      const std::string topic = any_topic();
      const std::uint64_t draw = below(8);
      if (draw <= 2) {
        ++counts_["kills"];
        restart(std::array{"one", "two", "three"}.at(draw));
      } else if (draw == 3) {
        zookeeper_.expire_sessions();
      } else if (draw == 4) {
        zookeeper_.set_reachable(false);
        co_await async::sleep(loop_, below(3) == 0 ? 2 * FakeZooKeeper::kSessionTimeout : any_pause());
        zookeeper_.set_reachable(true);
      } else if (draw == 5 && is_calm(topic)) {
        ++counts_["re-created"];
        recreate(topic);
      } else {  // Kafka, which checks no version.
        const std::string key = any_key();
        configs_[topic][key] = std::to_string(++stamp_);
        tree_.alter(topic, configs_[topic]);
        counts_["superseded"] += static_cast<int>(owed_.erase({topic, key}));
      }
    }
  }

  /// No check can protect a write that is under way while Kafka re-creates its topic; see the architecture.
  [[nodiscard]] bool is_calm(const std::string& topic) const {
    return !underway_.contains(topic) && std::ranges::none_of(owed_, [&](const auto& one) {
      return one.first.first == topic && one.second.due <= loop_.now() + 2ms;
    });
  }

  VirtualLoop loop_;
  Counts& counts_;
  FakeZooKeeper zookeeper_{loop_};
  Tree tree_ = zookeeper_.tree();
  const files::Setup setup_ = must(files::make_setup({.ensemble = "fake"}));
  const std::vector<std::string> topics_ = {"a", "b"};
  std::uint64_t cuts_in_thousand_ = std::array<std::uint64_t, 3>{0, 5, 25}.at(below(3));
  std::map<std::string, SimulatedAgent> agents_;
  std::vector<std::unique_ptr<zk::Client>> clients_;
  std::multiset<std::string> underway_;
  int stamp_ = 1;

  std::map<std::string, Settings> configs_;
  std::map<std::string, std::chrono::milliseconds> lasting_;  ///< By the temporary value.
  std::map<Place, Owed> owed_;
  std::string broken_;
};

TEST(RevertSimulation, EachRevertHappensExactlyOnce) {
  const std::uint64_t first = knob("TOPICCONF_SEED", 1);
  const std::uint64_t count = knob("TOPICCONF_SCHEDULES", 3000) / 6;
  Counts counts;
  for (std::uint64_t seed = first; seed < first + count; ++seed)
    EXPECT_NO_THROW(RevertWorld(seed, true, counts).run()) << "TOPICCONF_SEED=" << seed;
  std::cout << count << " schedules of reverts\n";
  for (const char* event : {"temporary", "temporary again", "reverted", "hastened", "cancelled", "superseded",
                            "re-created", "kills", "cuts"}) {
    std::cout << "  " << event << ": " << counts[event] << '\n';
    EXPECT_TRUE(counts[event] > 0 || count < 100) << event;
  }
}

TEST(RevertSimulation, FailsWithoutTheVersionCheck) {
  Counts counts;
  const auto run_many = [&] {
    for (std::uint64_t seed = 1; seed <= 300; ++seed) RevertWorld(seed, false, counts).run();
  };
  EXPECT_THROW(run_many(), BrokenPromise);
}

}  // namespace
}  // namespace topicconf::testing
