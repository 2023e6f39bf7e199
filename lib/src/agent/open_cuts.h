// The cuts of an agent's history that nobody has consented to, undone or accepted.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include <topicconf/policy.h>

#include "cache/table.h"
#include "model/cuts.h"

namespace topicconf::agent {

/// Any thread may call any method.
class OpenCuts {
 public:
  using Clock = std::chrono::system_clock;
  /// No trash is meant to hold records for longer.
  static constexpr std::chrono::days kLongestOpen{30};

  OpenCuts(const cache::Table& table, std::string agent, bool has_trash)
      : table_(table), agent_(std::move(agent)), has_trash_(has_trash) {}

  /// Takes every entry of the history, oldest first. The time to undo it runs from when it was `noticed`.
  void add(const HistoryEntry& entry, Clock::time_point noticed);
  void set_accepted(model::AcceptedCuts accepted);
  void set_trash(model::TrashSummary trash);

  /// Without the topics for which the policy asks no consent. If the cluster `has_guards`, an agent with no
  /// trash leaves it to them to say whether records are back.
  [[nodiscard]] RecentCuts list(const Policy& policy, bool has_guards) const;

 private:
  struct Open {
    RecentCut cut{};
    Clock::time_point noticed{};
    /// The first of its entries, while a rollback to before that would undo nothing else.
    std::optional<std::uint64_t> first_id{};
    Clock::time_point ended = Clock::time_point::max();  ///< When the config or the name was back.
  };

  /// The topic, and whether it was deleted. A layer of defaults has a name that no topic can have.
  using Key = std::pair<std::string, bool>;
  /// By topic.
  using Held = std::map<std::string, model::TrashSummary::Topic>;

  void begin(const Key& key, const HistoryEntry& entry, Clock::time_point noticed);
  void add_change(const HistoryEntry& entry, Clock::time_point noticed);
  void check_force(Open& open, const Settings& overrides, Clock::time_point noticed) const;
  [[nodiscard]] bool is_over(const Open& open, Clock::time_point now) const;
  /// Whether the records that it took are in the trash, as those of `topic`.
  [[nodiscard]] bool holds_for(const Open& open, const std::string& topic,
                               const model::TrashSummary::Topic& held) const;
  [[nodiscard]] Held find_held(const Open& open) const;
  [[nodiscard]] bool is_listed(const Open& open, bool has_guards) const;
  [[nodiscard]] RecentCut complete(const Open& open) const;

  const cache::Table& table_;
  const std::string agent_;
  const bool has_trash_;
  mutable std::mutex mutex_;
  std::map<Key, Open> open_;
  model::AcceptedCuts accepted_;
  model::TrashSummary trash_;
};

}  // namespace topicconf::agent
