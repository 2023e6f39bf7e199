#include "admin/apply.h"
#include "admin/reverts.h"
#include "admin/write.h"
#include "doctor/doctor.h"
#include "fleet/rollout.h"
#include "plan/apply.h"
#include "plan/rollback.h"
#include "simulation/stage.h"
#include "znode/paths.h"

namespace topicconf::testing {
namespace {

using namespace std::chrono_literals;

class Writer {
 public:
  Writer(Stage& stage, zk::Client& client)
      : stage_(stage), context_{.client = client, .setup = setup_, .timeout = 5s} {}

  async::Task<> run() {
    constexpr int kJobs = 5;
    for (int i = 0; i < kJobs; ++i) {
      co_await async::sleep(stage_.loop, stage_.any_pause());
      topic_ = stage_.any_topic();
      key_ = "write." + std::to_string(++stage_.stamp);
      options_.author = key_;
      const std::uint64_t draw = stage_.below(12);
      const std::vector<std::string> touched = draw == 0 ? topic_names : std::vector{topic_};
      stage_.underway.insert(touched.begin(), touched.end());
      const int era = stage_.model.era(topic_);
      added_.reset();
      async::Task<> job = choose(draw);
      co_await job;
      for (const std::string& topic : touched) stage_.underway.erase(stage_.underway.find(topic));
      if (!added_ || stage_.below(3) != 0) continue;
      const Result<Rollout> rollout = co_await fleet::wait_for_rollout(context_, *added_, 2s);
      if (rollout && era == stage_.model.era(topic_) && !stage_.restored) check_rollout(*rollout);
    }
  }

 private:
  async::Task<> choose(std::uint64_t draw) {
    if (draw == 0) return repair();
    if (draw == 1) return remove();
    if (draw <= 3) return roll_back();
    if (draw <= 5) return apply();
    return draw == 6 || !stage_.tree.exists(znode::config_path(topic_)) ? create() : alter();
  }

  void count(const char* job, const Result<WriteReport>& report) {
    if (report && report->written) ++stage_.tally.jobs[job];
  }
  void record(const char* job, const Result<WriteReport>& report) {
    count(job, report);
    stage_.outcomes.push_back({topic_, key_, report});
    if (report) added_ = *report;
  }

  async::Task<> alter() {
    std::vector<TopicEdit> edits(1);
    edits[0] = {.name = topic_, .set = {{key_, "1"}}};
    if (stage_.below(10) == 0) edits[0].set["retention.ms"] = "soon";
    const admin::Write write = admin::alter_write(edits, options_);
    const Result<WriteReport> report = co_await admin::commit(context_, write);
    record("alter", report);
  }

  async::Task<> create() {
    std::vector<NewTopic> topics(1);
    topics[0] = {.name = topic_, .assignment = {{0}}, .config = stage_.fresh_config()};
    topics[0].config[key_] = "1";
    const admin::Write write = admin::create_write(topics, options_);
    const Result<WriteReport> report = co_await admin::commit(context_, write);
    record("create", report);
  }

  async::Task<> remove() {
    stage_.model.asked_to_delete(topic_, key_);
    const std::vector<std::string> topics(1, topic_);
    const admin::Write write = admin::delete_write(topics, options_);
    const auto asked = stage_.deleting.insert(topic_);
    const Result<WriteReport> report = co_await admin::commit(context_, write);
    stage_.deleting.erase(asked);
    count("delete", report);
  }

  async::Task<> apply() {
    std::vector<DesiredTopic> topics(1);
    topics[0] = {.name = topic_, .config = {{key_, "1"}}};
    const ApplyOptions options{.write = options_};
    const Result<ApplyPlan> plan = co_await admin::plan_apply(context_, topics, options);
    if (!plan) co_return;
    co_await async::sleep(stage_.loop, stage_.any_pause());  // At the prompt.
    WriteOptions waiting = options_;
    waiting.ensure_announced = stage_.below(2) == 0;
    const Result<WriteReport> report = co_await admin::apply(context_, *plan, waiting, no_progress_);
    record("apply", report);
  }

  async::Task<> roll_back() {
    options_.author = "rollback";
    const Rollback rollback{.topic = topic_, .history = stage_.agents.at("one").history(topic_)};
    const Result<RollbackPlan> plan = co_await admin::plan_rollback(context_, rollback, options_);
    if (!plan) co_return;
    const std::vector<TopicEdit> edits(1, plan->edit);
    const admin::Write write = admin::alter_write(edits, plan->options);
    const Result<WriteReport> report = co_await admin::commit(context_, write);
    count("rollback", report);
    const HistoryEntry& latest = rollback.history.front();
    if (report && latest.kind != ChangeKind::kInvalid && report->topics.front().config_before != latest.after)
      throw BrokenPromise("loses no write: a rollback of " + topic_ +
                          " undid a change that the agent had not seen");
  }

  async::Task<> repair() {
    const ExamineOptions everything{.allow_data_loss = true};
    std::optional<LossesUnderWay> losses;
    Result<Examination> found = co_await doctor::examine(context_, everything, losses);
    if (!found || found->repairs.edits.empty()) co_return;
    const WriteOptions options{.author = "doctor", .allow_data_loss = true};
    const Result<void> repaired = co_await doctor::repair(context_, found->repairs, options, no_progress_);
    if (!repaired) co_return;
    ++stage_.tally.jobs["repair"];
    // A restored config is not announced, so only agents that sweep can find it.
    std::erase_if(found->repairs.edits,
                  [&](const ZnodeEdit& edit) { return edit.after && !stage_.unannounced; });
    co_await async::sleep(stage_.loop, stage_.any_pause());
    const Result<void> undone = co_await doctor::undo_repairs(context_, found->repairs, options);
    if (undone && !found->repairs.edits.empty()) ++stage_.tally.jobs["undone repair"];
  }

  void check_rollout(const Rollout& rollout) {
    for (const std::string& agent : rollout.applied) {
      ++stage_.tally.confirmations;
      if (!stage_.started_cold.contains(agent) && !stage_.model.has_reached(agent, topic_, key_))
        throw BrokenPromise(fmt::format("shows who has applied: {} confirmed {} without it", agent, key_));
    }
  }

  Stage& stage_;
  const files::Setup setup_ = must(files::make_setup({.ensemble = "fake"}));
  const tree::Context context_;
  WriteOptions options_{.allow_unknown = true, .allow_data_loss = true};
  const Progress no_progress_;
  std::string topic_;
  std::string key_;
  std::optional<WriteReport> added_;  ///< If the last job added its key.
};

}  // namespace

async::Task<> run_writer(Stage& stage, zk::Client& client) {
  Writer writer(stage, client);
  co_await writer.run();
}

}  // namespace topicconf::testing
