// Joins an agent to the guard that hosts it. The agent's roster record says only what the guard has found in
// the broker's live logs. Any thread may call any method.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <topicconf/roster.h>

#include "async/wait.h"
#include "model/catalogue.h"
#include "model/cuts.h"
#include "model/image.h"
#include "model/trash.h"

namespace topicconf::detail {

class GuardLink {
 public:
  using Ticket = std::uint64_t;
  using Clock = std::chrono::steady_clock;

  GuardLink(bool enforcing, model::Strictness how) : enforces(enforcing), strictness(std::move(how)) {}

  /// Returns after a look at the logs that began after this call, or when the guard cannot see them.
  async::Task<> ask(async::Loop& loop) {
    const std::function<bool()> is_done = [this, ticket = take_ticket()] {
      const std::lock_guard lock(mutex_);
      return answered_ >= ticket || !latest_;
    };
    co_await answered_changed_.wait(loop, is_done);
  }
  async::Task<> wait_until_it_sees(async::Loop& loop) {
    const std::function<bool()> sees = [this] { return latest().has_value(); };
    co_await answered_changed_.wait(loop, sees);
  }
  /// Nothing while the guard cannot see the logs.
  [[nodiscard]] std::optional<GuardRecord> latest() const {
    const std::lock_guard lock(mutex_);
    return latest_;
  }

  /// For the guard: the newest ticket, as soon as it is not answered, or else at `latest`. While logs may be
  /// changing, it waits only for `glance`.
  Ticket await_question(std::chrono::milliseconds glance, Clock::time_point latest) {
    std::unique_lock lock(mutex_);
    const Clock::time_point soonest = Clock::now() + glance;
    const auto is_asked = [this] { return asked_ > answered_; };
    asked_changed_.wait_until(lock, latest, [&] { return is_asked() || !enforces || Clock::now() < calm_; });
    asked_changed_.wait_until(lock, soonest, is_asked);
    return asked_;
  }
  /// The broker is about to change logs with a config that does not come through the guard.
  void note_unrest() {
    const std::lock_guard lock(mutex_);
    calm_ = Clock::now() + std::chrono::seconds(2);
    asked_changed_.notify_all();
  }
  void answer(Ticket ticket, std::optional<GuardRecord> found) {
    const std::lock_guard lock(mutex_);
    answered_ = ticket;
    latest_ = std::move(found);
    answered_changed_.notify();
  }

  /// For the agent, once the topic's new image can be found.
  void note_published(const std::string& topic) {
    constexpr std::size_t kMostNoted = 10'000;
    const std::lock_guard lock(mutex_);
    if (published_ && published_->size() == kMostNoted) published_.reset();
    if (published_) published_->push_back(topic);
  }
  /// Those since the last call. Nothing if they were too many to keep.
  std::optional<std::vector<std::string>> take_published() {
    const std::lock_guard lock(mutex_);
    return std::exchange(published_, std::vector<std::string>());
  }

  /// Gives the trash's state once it has carried out the orders. It may be slow.
  using TrashDesk = std::function<model::BrokerTrash(const std::vector<std::string>& topics,
                                                     const std::vector<model::TrashOrder>& orders)>;
  /// Whether the broker leads that partition now; nothing if that cannot be told.
  using Leads = std::function<std::optional<bool>(const std::string& topic, std::int32_t partition)>;
  /// Adds to what the files show of `topics`, or with none of all: offsets, leaders and groups.
  using LiveFacts = std::function<void(const std::vector<std::string>& topics, BrokerUsage& usage)>;
  /// With nothing, it waits for the call that is running, and takes no more.
  void set_logs(TrashDesk desk, Leads leads, LiveFacts facts) {
    const std::lock_guard lock(trash_mutex_);
    trash_ = std::move(desk);
    leads_ = std::move(leads);
    live_facts_ = std::move(facts);
  }
  void add_live_facts(const std::vector<std::string>& topics, BrokerUsage& usage) {
    const std::lock_guard lock(trash_mutex_);
    live_facts_ ? live_facts_(topics, usage)
                : void(usage.why_no_groups = "its guard is starting or stopping");
  }
  std::optional<bool> leads(const std::string& topic, std::int32_t partition) {
    const std::lock_guard lock(trash_mutex_);
    return leads_ ? leads_(topic, partition) : std::nullopt;
  }
  std::optional<model::BrokerTrash> ask_trash(const std::vector<std::string>& topics,
                                              const std::vector<model::TrashOrder>& orders) {
    const std::lock_guard lock(trash_mutex_);
    return trash_ ? std::optional(trash_(topics, orders)) : std::nullopt;
  }

  const bool enforces;
  const model::Strictness strictness;
  /// What the broker was started on. It is set before the agent opens.
  struct CommandLine {
    std::filesystem::path file{};  ///< Empty if it is not known.
    Settings overrides{};
  } command_line;

  // The agent sets these as it opens, and they may be called while it lives and has started.
  /// If the topic is still as it was `seen`, the agent has no good config of it from now on.
  std::function<void(const model::Image& seen, const std::string& cause)> distrust;
  std::function<model::BrokerLayer(Source)> layer;
  std::function<void(model::TrashSummary)> set_trash;
  /// Reads it now. Nothing if ZooKeeper does not answer in time.
  std::function<std::optional<model::TopicFate>(const std::string& topic, std::chrono::milliseconds patience)>
      read_fate;
  /// As tree::resume_producer_ids. It waits no longer than that.
  std::function<void(std::chrono::milliseconds patience)> resume_producer_ids;
  /// Hands the orders to every guard that is running, and does not wait.
  std::function<void(std::vector<model::TrashOrder>)> tell_guards;

 private:
  Ticket take_ticket() {
    const std::lock_guard lock(mutex_);
    asked_changed_.notify_all();
    return ++asked_;
  }

  mutable std::mutex mutex_;
  async::Condition answered_changed_;
  std::condition_variable asked_changed_;
  Ticket asked_ = 0;
  Ticket answered_ = 0;
  Clock::time_point calm_{};
  std::optional<GuardRecord> latest_;
  std::optional<std::vector<std::string>> published_;
  std::mutex trash_mutex_;
  TrashDesk trash_;
  Leads leads_;
  LiveFacts live_facts_;
};

}  // namespace topicconf::detail
