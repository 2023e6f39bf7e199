// Keeps what outlasts a change: the history, the deleted topics, and the cache file.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "agent/cut_marks.h"
#include "agent/open_cuts.h"
#include "async/wait.h"
#include "cache/cache.h"
#include "follow/mirror.h"
#include "store/deleted_topics.h"
#include "store/history.h"
#include "store/history_entries.h"
#include "store/saved_state.h"
#include "store/writer.h"

namespace topicconf::agent {

struct StorageOptions {
  std::size_t history_limit = 0;
  store::Scope scope{};
  store::SavedState saved{};
  std::chrono::milliseconds keep_deleted{};
  std::function<void(const HistoryEntry&)> on_history{};
  std::string agent{};
  bool in_guard = false;
  bool measures = false;  ///< Whether RecordKeeper::measure_with will be called.
};

/// Measures those topics on this broker, and calls back on the loop, soon and once; with null if it cannot.
using Measure = std::function<void(std::vector<std::string> topics,
                                   std::function<void(std::shared_ptr<const BrokerUsage>)>)>;

/// A layer of defaults, or the policy, as it has just been read.
struct SourceRead {
  HistorySubject subject = HistorySubject::kPolicy;
  store::SourceNote now{};
  std::optional<BrokerId> broker{};
  std::vector<std::string> shadowed{};  ///< The keys that higher layers set.
  Settings below{};                     ///< What the lower layers set.
  Origin origin{Cause::kDefaults};
  /// If the znode is missing: the czxid of the one whose removal `origin` speaks for.
  std::int64_t removed = 0;

  /// That of its note.
  [[nodiscard]] std::string name() const;
};

/// Everything goes through one queue, in order, so the file never holds a topic or a position without the
/// history that led to it.
class RecordKeeper final : public follow::Journal {
 public:
  /// Leaves the topics in `storage.saved`.
  RecordKeeper(StorageOptions& storage, std::string ensemble, std::shared_ptr<cache::Cache> cache,
               const Logger& log);

  // For any thread.
  [[nodiscard]] const store::History& history() const noexcept { return history_; }
  [[nodiscard]] const store::DeletedTopics& deleted() const noexcept { return deleted_; }
  [[nodiscard]] RecentCuts recent_cuts(const Policy& policy) const;
  void set_trash(model::TrashSummary trash) { cuts_.set_trash(std::move(trash)); }
  /// Null without a cache file. The owner starts it.
  [[nodiscard]] store::Writer* writer() noexcept { return writer_ ? &*writer_ : nullptr; }
  [[nodiscard]] std::optional<Error> disk_problem() const {
    return writer_ ? writer_->problem() : std::nullopt;
  }
  /// Those that were registered at any time for which deleted topics are kept.
  [[nodiscard]] std::vector<BrokerId> brokers_seen() const;
  [[nodiscard]] std::map<std::string, std::vector<TopicLayout>> layouts() const;
  /// All of it but the defaults, the broker and the layouts.
  [[nodiscard]] AgentMemory remains() const;
  /// Waits until all that has been published is recorded, but no longer than `limit`.
  void catch_up(std::chrono::milliseconds limit) const;
  /// From now on, no change is written before the subscribers have heard of it.
  void let_subscribers_go_first() { subscribers_first_ = true; }

  // For the loop's thread.
  /// Finds the open cuts in the cache file's history, once the topics and the defaults are in place.
  void recall_cuts();
  void accept_cuts(const model::AcceptedCuts& accepted);
  /// A loss waits for this before it is recorded. With nothing, none waits any more.
  void measure_with(Measure measure);
  /// Publishes the step with `publish`, and records it. One that `is_initial` makes no history.
  void observe(store::TopicStep step, bool is_initial, const std::function<void()>& publish);
  [[nodiscard]] bool has_entries_for(std::string_view topic) const { return trails_.contains(topic); }
  void observe(SourceRead source);
  void set_layers(const model::BrokerLayer& cluster, const model::BrokerLayer& broker);
  void set_releases(const std::optional<ClusterReleases>& releases);
  /// The agent was in sync until now.
  void note_current();

  void note_layout(const std::string& topic, TopicLayout layout) override;
  [[nodiscard]] bool has_layout(const std::string& topic) const override;
  void note_counts(const ZnodeCounts& counts) override;
  void note_acl(bool is_closed) override;
  void note_reverts(Settings reverts) override;
  /// With nothing, its znode is missing: by accident, unless it `was_removed`.
  void note_policy(std::optional<std::string> stored, bool was_removed);
  void note_guards(GuardCoverage coverage) override;

  void note_entry(const std::string& topic, model::EntryRead entry) override;
  void entries_applied() override;
  void note_gap(std::string uid, std::string what) override;
  void note_brokers(std::vector<BrokerId> registered) override;
  [[nodiscard]] std::uint64_t observed() const override { return observed_; }
  [[nodiscard]] std::uint64_t recorded() const override { return recorded_; }
  void entries_read(std::uint64_t count) override;
  void checkpoint(const model::Checkpoint& checkpoint) override;
  async::Task<> wait_until_recorded(async::Loop& loop, async::Instant deadline) override;

  /// As in fleet::AgentFacts.
  async::Task<bool> wait_until_stored(async::Loop& loop);
  [[nodiscard]] bool is_durable() const { return writer_ && !writer_->problem(); }

 private:
  /// A step, a source, or else something that only has to keep its place in the order.
  struct Pending {
    std::optional<store::TopicStep> step{};
    std::function<void(store::Update&)> act{};
    std::optional<SourceRead> source{};
    bool is_to_be_measured = false;
    std::shared_ptr<const BrokerUsage> logs{};
  };
  struct Noted {
    model::EntryRead entry;
    std::uint64_t batch = 0;
  };

  void then(std::function<void(store::Update&)> act);
  void advance();
  [[nodiscard]] bool has_its_entries(const store::TopicStep& step) const;
  [[nodiscard]] bool is_announced(const store::TopicStep& step) const;
  /// Whether the logs are still as a change of that time found them.
  [[nodiscard]] bool is_fresh(std::chrono::system_clock::time_point change) const;
  /// Whether the front of the queue has to wait for a measurement, which this begins.
  bool awaits_measure();
  void record(const store::TopicStep& step, const BrokerUsage* logs, store::Update& update);
  void record(const SourceRead& source, const BrokerUsage* logs, store::Update& update);
  void add(HistoryEntry entry, store::Update& update);
  void keep_note(const std::string& name, const store::SourceNote& note, store::Update& update);
  [[nodiscard]] store::SourceNote find_note(const std::string& name) const;
  void edit_note(const char* name, std::function<void(Settings&)> edit);
  void edit_layouts(const std::string& topic, const std::function<void(std::vector<TopicLayout>&)>& edit,
                    store::Update& update);
  void keep_counts(const ZnodeCounts& counts, store::Update& update);
  /// Where another cluster is followed from now on.
  void forget_tree(store::Update& update);
  void save_header(store::Update& update) const;
  void fill(store::Batch& batch) const;

  const std::shared_ptr<cache::Cache> cache_;
  const std::function<void(const HistoryEntry&)> on_history_;
  const bool tells_;  ///< Whether anything is made of the steps but the cache file.
  store::History history_;
  store::DeletedTopics deleted_;
  OpenCuts cuts_;
  const bool in_guard_;
  bool measures_;
  Measure measure_;
  bool is_measuring_ = false;

  std::deque<Pending> queue_;
  std::map<std::string, std::map<std::int64_t, Noted>, std::less<>> trails_;  ///< Entries, by topic and zxid.
  std::uint64_t batch_ = 0;
  std::uint64_t cleared_ = 0;  ///< The steps up to this one wait for no entry.
  store::Header header_;
  bool has_checkpoint_ = false;
  std::chrono::system_clock::time_point expired_at_;

  std::atomic<std::uint64_t> observed_ = 0;
  std::atomic<std::uint64_t> recorded_ = 0;
  std::atomic<bool> subscribers_first_ = false;
  mutable std::mutex mutex_;  ///< For changes to the next, which the loop reads without it.
  store::Notes notes_;
  mutable std::condition_variable progressed_;
  async::Condition recorded_more_;
  async::Condition stored_more_;
  std::optional<store::Writer> writer_;  ///< Last, as its thread uses the rest.
};

}  // namespace topicconf::agent
