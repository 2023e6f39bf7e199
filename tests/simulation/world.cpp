#include "simulation/world.h"

#include <algorithm>
#include <array>
#include <set>

#include "admin/rollout.h"
#include "admin/transaction.h"
#include "simulation/model.h"
#include "support/simulated_agent.h"
#include "wire/paths.h"

namespace topicconf::testing {
namespace {

using namespace std::chrono_literals;
using Fault = FakeZooKeeper::Fault;

const std::vector<std::string> topic_names = {"a", "b", "c"};
constexpr int kWriters = 3;
constexpr int kWritesEach = 4;
constexpr int kMishaps = 14;
/// The longest backoff of a resync, and a sweep, fit in this.
constexpr async::Duration kHealing = 90s;

class World {
 public:
  World(std::uint64_t seed, Sabotage sabotage, Tally& tally)
      : loop_(seed), sabotage_(sabotage), tally_(tally) {
    tree_.init();
    for (const std::string& topic : topic_names) tree_.create_topic(topic, fresh_config());
    model_.observe(Model::By::kOthers);
    backup_ = zookeeper_.data();
    zookeeper_.on_request = [this](const zk::Request& /*request*/) { return draw_fault(); };
    zookeeper_.intercept = [this](const zk::Request& request, const auto& execute) {
      return pass(request, execute);
    };
  }

  void run() {
    for (const char* id : {"one", "two"}) start_agent(id);
    std::vector<async::Job> jobs;
    const auto rethrow = [this](const std::exception_ptr& failure) {
      if (failure) failure_ = failure;
    };
    jobs.emplace_back(make_trouble(), rethrow);
    for (int i = 0; i < kWriters; ++i)
      jobs.emplace_back(write(*clients_.emplace_back(zookeeper_.client())), rethrow);
    if (!run_checked([&] { return std::ranges::all_of(jobs, &async::Job::done); }, 1h))
      throw BrokenPromise("every call ends: a writer hangs");

    cuts_in_ten_thousand_ = 0;
    const async::Instant healed = loop_.now();
    run_checked([&] { return loop_.now() > healed + 3s && !first_difference(); }, kHealing);
    if (const std::exception_ptr difference = first_difference()) std::rethrow_exception(difference);
    for (const Outcome& outcome : outcomes_) check_outcome(outcome);
  }

 private:
  struct Outcome {
    std::string topic;
    std::string key;
    Result<WriteReport> report;
  };

  std::uint64_t below(std::uint64_t bound) { return loop_.random() % bound; }
  const std::string& any_topic() { return topic_names[below(topic_names.size())]; }
  Settings fresh_config() { return {{"retention.ms", std::to_string(++stamp_)}}; }
  /// Mostly short enough to fall inside somebody's round of requests.
  async::Duration any_pause() { return loop_.jittered(std::array{1ms, 4ms, 40ms, 900ms}.at(below(4))); }

  void start_agent(const std::string& id) {
    agents_.erase(id);
    model_.forget(id);
    // Sweeps would hide a missed entry, so only schedules that need them have them.
    agents_.try_emplace(id, zookeeper_,
                        follow::Options{.sweep_interval = unannounced_ ? 20s : 0s,
                                        .collect = id == "one",
                                        .change_expiry = 500ms,
                                        .collect_interval = 1s,
                                        .id = id});
  }

  Fault draw_fault() {
    ++tally_.requests;
    if (below(10'000) >= cuts_in_ten_thousand_) return Fault::kNone;
    ++tally_.cuts;
    return below(2) == 0 ? Fault::kCutBefore : Fault::kCutAfter;
  }

  zk::Reply pass(zk::Request request, const FakeZooKeeper::Execute& execute) {
    if (sabotage_ == Sabotage::kNoVersionCheck) {
      for (zk::Request& step : request.steps) step.version = zk::kAnyVersion;
    }
    zk::Reply reply = execute(request);
    if (request.op == zk::Op::kMulti) model_.observe(Model::By::kUs);
    if (request.op != zk::Op::kGet) return reply;
    if (sabotage_ == Sabotage::kNoGapDetection && reply.missing() && request.path.starts_with(wire::kChanges))
      return {.data = v2_entry("clients/other")};
    if (sabotage_ == Sabotage::kNoLastGood && reply.data == "{" && underway_.empty())
      reply.data = config_json({});
    return reply;
  }

  bool run_checked(const std::function<bool()>& done, async::Duration limit) {
    return loop_.run_until(
        [&] {
          if (failure_) std::rethrow_exception(failure_);
          check_readings();
          return done();
        },
        limit);
  }

  void check_readings() {
    for (auto& [id, agent] : agents_) {
      if (!agent.has_news()) continue;
      for (const std::string& topic : topic_names) model_.check_reading(id, agent.topic(topic));
    }
  }

  [[nodiscard]] std::exception_ptr first_difference() const {
    try {
      for (const auto& [id, agent] : agents_) {
        if (!agent.in_sync()) throw BrokenPromise("converges: " + id + " is not in sync");
        for (const std::string& topic : topic_names) model_.check_converged(id, agent.topic(topic));
      }
      return nullptr;
    } catch (const BrokenPromise&) {
      return std::current_exception();
    }
  }

  async::Task<> write(zk::Client& client) {
    const admin::Context context{.client = client, .setup = setup_, .timeout = 5s};
    const WriteOptions options{.allow_unknown = true};
    for (int i = 0; i < kWritesEach; ++i) {
      co_await async::sleep(loop_, any_pause());
      const std::string key = "write." + std::to_string(++stamp_);
      std::vector<TopicEdit> edits(1);
      edits[0] = {.name = any_topic(), .set = {{key, "1"}}};
      if (below(10) == 0) edits[0].set["retention.ms"] = "soon";
      const std::string& topic = edits[0].name;

      const admin::Write alter = admin::alter_write(context, edits, options);
      const auto underway = underway_.insert(topic);
      const int era = model_.era(topic);
      const Result<WriteReport> report = co_await admin::commit(context, alter);
      underway_.erase(underway);
      outcomes_.push_back({topic, key, report});
      if (!report || below(3) != 0) continue;

      const Result<Rollout> rollout = co_await admin::wait_for_rollout(context, *report, 2s);
      if (rollout && era == model_.era(topic) && !restored_) check_rollout(*rollout, topic, key);
    }
  }

  void check_rollout(const Rollout& rollout, const std::string& topic, const std::string& key) {
    for (const std::string& agent : rollout.applied) {
      ++tally_.confirmations;
      if (!restarted_.contains(agent) && !model_.has_reached(agent, topic, key))
        throw BrokenPromise(fmt::format("shows who has applied: {} confirmed {} without it", agent, key));
    }
  }

  void check_outcome(const Outcome& outcome) {
    const int times = model_.times_added(outcome.topic, outcome.key);
    const bool unknown = !outcome.report && outcome.report.error().code() == ErrorCode::kOutcomeUnknown;
    if (outcome.report) ++tally_.writes;
    if (times == (outcome.report ? 1 : 0) || (unknown && times == 1)) return;
    throw BrokenPromise(fmt::format("loses no write: {} took effect {} times, and the writer heard: {}",
                                    outcome.key, times,
                                    outcome.report ? "done" : outcome.report.error().message()));
  }

  async::Task<> make_trouble() {
    for (int i = 0; i < kMishaps; ++i) {
      co_await async::sleep(loop_, any_pause());
      if (below(4) != 0) {
        meddle();
        continue;
      }
      // An outage, shorter or longer than a session, in which the rest of the world goes on.
      zookeeper_.set_reachable(false);
      for (std::uint64_t left = below(4); left > 0; --left) meddle();
      const async::Duration outage = below(4) == 0 ? 2 * FakeZooKeeper::kSessionTimeout : any_pause();
      co_await async::sleep(loop_, outage);
      if (below(2) == 0) collect_everything();
      zookeeper_.set_reachable(true);
    }
  }

  /// What Kafka, an operator or a failing machine might do.
  void meddle() {
    const std::string& topic = any_topic();
    switch (below(12)) {
      case 0:
        return overwrite(topic, "{");
      case 1:
        return overwrite(topic, config_json({{"retention.ms", "soon"}}));
      case 2:
        return recreate(topic);
      case 3:
        return collect_everything();
      case 4:  // It takes a number, and is no entry.
        return tree_.put(wire::child_path(wire::kChanges, "stray" + std::to_string(++stamp_)));
      case 5:
        return zookeeper_.expire_sessions();
      case 6:
        return start_agent(*restarted_.insert(below(2) == 0 ? "one" : "two").first);
      case 7:
        return back_up_or_restore();
      default:
        return overwrite(topic, config_json(fresh_config()));
    }
  }

  void overwrite(const std::string& topic, const std::string& data) {
    if (!tree_.exists(wire::config_path(topic))) return recreate(topic);
    tree_.put(wire::config_path(topic), data);
    if (!unannounced_ || below(2) == 0) tree_.add_entry(v2_entry("topics/" + topic));
    model_.observe(Model::By::kOthers);
  }

  /// No check can protect a write that is under way while Kafka re-creates its topic; see the architecture.
  void recreate(const std::string& topic) {
    if (tree_.exists(wire::config_path(topic))) {
      tree_.delete_topic(topic);
      model_.observe(Model::By::kOthers);
      if (below(2) == 0) return;
    }
    if (underway_.contains(topic)) return;
    tree_.create_topic(topic, fresh_config());
    model_.observe(Model::By::kOthers);
  }

  void collect_everything() {
    for (const std::string& name : tree_.children(wire::kChanges))
      tree_.erase(wire::child_path(wire::kChanges, name));
  }

  /// Nor one that is under way during a restore, which reuses versions.
  void back_up_or_restore() {
    if (!unannounced_ || !underway_.empty()) {
      backup_ = zookeeper_.data();
      return;
    }
    zookeeper_.restore(backup_);
    restored_ = true;
    model_.observe(Model::By::kRestore);
  }

  VirtualLoop loop_;
  Sabotage sabotage_;
  Tally& tally_;
  /// Whether this schedule has changes that no entry announces: silent edits and restores.
  const bool unannounced_ = below(3) == 0;
  std::uint64_t cuts_in_ten_thousand_ = std::array<std::uint64_t, 4>{0, 30, 150, 500}.at(below(4));

  FakeZooKeeper zookeeper_{loop_};
  Tree tree_ = zookeeper_.tree();
  FakeData backup_;
  Model model_{tree_, topic_names};
  const wire::Setup setup_ = must(wire::make_setup("fake", {}, {}, {}));
  std::map<std::string, SimulatedAgent> agents_;
  std::vector<std::unique_ptr<zk::Client>> clients_;

  int stamp_ = 0;

  std::multiset<std::string> underway_;
  std::set<std::string> restarted_;
  bool restored_ = false;
  std::vector<Outcome> outcomes_;
  std::exception_ptr failure_;
};

}  // namespace

void simulate(std::uint64_t seed, Sabotage sabotage, Tally& tally) { World(seed, sabotage, tally).run(); }

}  // namespace topicconf::testing
