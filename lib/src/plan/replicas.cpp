#include "plan/replicas.h"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

namespace topicconf::plan {
namespace {

/// A state is written for each change of leader, and each time that a replica falls out of sync or returns.
constexpr std::int64_t kVersionsPerEpoch = 4;
constexpr std::int64_t kVersionMargin = 50;
constexpr std::int64_t kHighestVersion = 1'000'000;
constexpr const char* kMoveAway =
    "stop the brokers that hold logs of another topic of this name, move those folders away, and restore "
    "again";

using LogEnd = std::pair<std::int32_t, std::int64_t>;  // The leader epoch, and the offset.

struct FoundLog {
  BrokerId broker = 0;
  std::size_t partition = 0;
  std::string topic_id{};
  bool running = false;
  LogEnd before{};
  LogEnd now{};
  std::optional<bool> leads{};
};
using FoundLogs = std::vector<FoundLog>;

std::span<const model::HeldReplica> held_of(const HeldByBroker& brokers, BrokerId id,
                                            const std::string& topic) {
  if (!brokers.contains(id) || !brokers.at(id).topics.contains(topic)) return {};
  return brokers.at(id).topics.at(topic);
}

FoundLogs find_logs(const BrokerAnswers& answers, const std::string& topic) {
  FoundLogs logs;
  for (const auto& [id, held] : answers.now) {
    const std::span<const model::HeldReplica> earlier = held_of(answers.before, id, topic);
    for (const model::HeldReplica& now : held_of(answers.now, id, topic)) {
      const auto same = std::ranges::find(earlier, now.partition, &model::HeldReplica::partition);
      const model::HeldReplica& before = same == earlier.end() ? now : *same;
      logs.push_back({id, static_cast<std::size_t>(now.partition), now.topic_id, held.running,
                      LogEnd(before.leader_epoch, before.end_offset),
                      LogEnd(now.leader_epoch, now.end_offset), now.leads});
    }
  }
  return logs;
}

bool was_replica(const TopicLayout& layout, const FoundLog& log) {
  return log.partition < layout.partitions.size() &&
         std::ranges::count(layout.partitions[log.partition].replicas, log.broker) > 0;
}

/// A log that bears the topic's id is its own even where the agent knew of no replica.
bool belongs_to(const TopicLayout& layout, const FoundLog& log) {
  if (layout.topic_id.empty() || log.topic_id.empty()) return was_replica(layout, log);
  return log.topic_id == layout.topic_id;
}

/// Of the topics that have had this name, the one that has all of their records. Nothing if no log is of any.
Result<std::optional<TopicLayout>> choose_layout(std::span<const TopicLayout> layouts, FoundLogs logs) {
  std::erase_if(logs, [&](const FoundLog& log) {
    return std::ranges::none_of(layouts, [&](const TopicLayout& layout) { return belongs_to(layout, log); });
  });
  if (logs.empty()) return std::nullopt;
  std::optional<TopicLayout> best;
  std::pair<std::ptrdiff_t, std::size_t> best_fit;
  for (const TopicLayout& layout : layouts) {
    const auto is_own = [&](const FoundLog& log) { return belongs_to(layout, log); };
    const std::pair fit(std::ranges::count_if(logs, is_own), layout.partitions.size());
    if (fit < best_fit ||
        std::ranges::any_of(logs, [&](const FoundLog& log) { return log.now.second > 0 && !is_own(log); }))
      continue;
    best = layout;
    best_fit = fit;
  }
  if (best) return best;
  return Error(ErrorCode::kRefused, "several topics have had this name, and more than one has left records",
               kMoveAway);
}

/// For want of a remembered one.
TopicLayout guess_layout(const FoundLogs& logs, const std::string& topic) {
  std::map<std::size_t, std::vector<BrokerId>> holders;
  for (const FoundLog& log : logs) holders[log.partition].push_back(log.broker);
  TopicLayout layout;
  for (std::size_t number = 0; holders.contains(number); ++number) {
    std::vector<BrokerId>& replicas = holders[number];
    const std::size_t turn = number + std::hash<std::string>()(topic) % replicas.size();
    std::ranges::rotate(replicas, replicas.begin() + static_cast<std::ptrdiff_t>(turn % replicas.size()));
    layout.partitions.push_back({std::move(replicas)});
  }
  return layout;
}

/// The agent may have read the topic before the controller gave it an id.
Result<void> settle_id(const FoundLogs& logs, TopicLayout& layout) {
  std::map<std::string, std::set<BrokerId>> ids;
  for (const FoundLog& log : logs) {
    if (!log.topic_id.empty() && (was_replica(layout, log) || belongs_to(layout, log)))
      ids[log.topic_id].insert(log.broker);
  }
  if (layout.topic_id.empty() && !ids.empty()) layout.topic_id = ids.begin()->first;
  if (ids.size() == ids.count(layout.topic_id)) return {};
  std::vector<std::string> claims;
  claims.reserve(ids.size());
  for (const auto& [id, holders] : ids)
    claims.push_back(fmt::format("{} on broker {}", id, fmt::join(holders, ", ")));
  return Error(ErrorCode::kRefused,
               fmt::format("its logs have different topic ids: {}", fmt::join(claims, "; ")), kMoveAway);
}

std::vector<BrokerId> brokers_of(const FoundLogs& logs) {
  std::vector<BrokerId> ids(logs.size());
  std::ranges::transform(logs, ids.begin(), &FoundLog::broker);
  return ids;
}

Error doubt_of(const FoundLog& stranger) {
  return {
      ErrorCode::kRefused,
      fmt::format(
          "broker {} was not known to hold partition {}, and its log of it would be left out, though that "
          "may have the newest records",
          stranger.broker, stranger.partition),
      "if that log is of an earlier topic, stop the broker and move the folder away"};
}

/// Puts one partition together.
class PartitionBuilder {
 public:
  PartitionBuilder(const BrokerAnswers& answers, const TopicLayout& layout, std::size_t number,
                   const FoundLogs& logs)
      : answers_(answers), layout_(layout), number_(number) {
    if (number < layout.partitions.size()) known_ = layout.partitions[number];
    for (const FoundLog& log : logs) {
      if (log.partition != number) continue;
      (belongs_to(layout, log) ? own_ : others_).push_back(log);
      highest_epoch_ = std::max(highest_epoch_, log.now.first);
    }
    for (const FoundLog& log : own_) reached_ = std::max(reached_, log.before);
    std::ranges::copy_if(own_, std::back_inserter(newest_),
                         [&](const FoundLog& log) { return log.now >= reached_; });
    // With no epochs, a longer log may end in records of an earlier leader that nobody acknowledged.
    const auto leaders = std::ranges::find(own_, known_.leader, &FoundLog::broker);
    leader_is_outrun_ = leaders != own_.end() && leaders->now < reached_ && reached_.first < 0;
    if (leader_is_outrun_) newest_ = {*leaders};
    std::ranges::copy_if(newest_, std::back_inserter(running_), &FoundLog::running);
  }

  Result<void> add_to(RecoveryPlan::Topic& topic, std::vector<Error>& doubts) const {
    const std::vector<BrokerId> replicas = choose_replicas();
    if (replicas.empty())
      return Error(ErrorCode::kRefused, fmt::format("no broker that answered holds partition {}", number_),
                   "run an agent beside every broker, with its log directories");
    const Result<BrokerId> leader = choose_leader(replicas);
    if (!leader) return leader.error();
    add_doubts(doubts);
    const std::int64_t epoch = std::max({highest_epoch_, known_.leader_epoch, 0});
    RecoveryPlan::Partition partition{.state = {*leader, {*leader}},
                                      .leader_epoch = static_cast<std::int32_t>(std::min<std::int64_t>(
                                          epoch + kEpochMargin, std::numeric_limits<std::int32_t>::max()))};
    // A running leader may not hear of this state, so nobody else may be elected until it has said so itself.
    if (running_.empty() && !newest_.empty()) partition.state.isr = brokers_of(newest_);
    if (answers_.compare_versions && std::ranges::any_of(own_, &FoundLog::running)) {
      const std::int64_t unseen = std::min<std::int64_t>(epoch - known_.leader_epoch, kEpochMargin);
      partition.version = static_cast<std::int32_t>(
          std::min(known_.version + kVersionsPerEpoch * unseen + kVersionMargin, kHighestVersion));
    }
    topic.partitions.push_back(std::move(partition));
    topic.change.assignment_after.push_back(replicas);
    return {};
  }

 private:
  /// As remembered, in their order. Those that it has been moved to since take the place of any with no log.
  [[nodiscard]] std::vector<BrokerId> choose_replicas() const {
    std::vector<BrokerId> replicas = known_.replicas;
    const std::vector<BrokerId> holders = brokers_of(own_);
    for (const FoundLog& log : own_) {
      if (was_replica(layout_, log)) continue;
      const auto vacant =
          std::ranges::find_if(replicas, [&](BrokerId id) { return std::ranges::count(holders, id) == 0; });
      if (vacant != replicas.end()) {
        *vacant = log.broker;
      } else if (log.now >= reached_ || known_.replicas.empty()) {
        replicas.push_back(log.broker);
      }
    }
    return replicas;
  }

  [[nodiscard]] Result<BrokerId> choose_leader(const std::vector<BrokerId>& replicas) const {
    const std::vector<BrokerId> fit =
        own_.empty() ? replicas : brokers_of(running_.empty() ? newest_ : running_);
    if (fit.empty())
      return Error(ErrorCode::kRefused, fmt::format("partition {} was truncated while it was read", number_),
                   "restore again");
    const bool still_fit = std::ranges::count(fit, known_.leader) > 0;
    const BrokerId leader = still_fit ? known_.leader : *std::ranges::find_first_of(replicas, fit);
    if (running_.size() <= 1) return leader;
    // Guards can tell whether their brokers lead.
    if (std::ranges::all_of(running_, [](const FoundLog& log) { return log.leads.has_value(); })) {
      const auto leading = std::ranges::count(running_, true, &FoundLog::leads);
      if (leading == 0) return leader;
      if (leading == 1) return std::ranges::find(running_, true, &FoundLog::leads)->broker;
    }

    // Any of them may be leading. A new leader notes its epoch in its log, so without one it is the last
    // known.
    const bool grows = std::ranges::any_of(own_, [](const FoundLog& log) { return log.now != log.before; });
    const std::int32_t epoch = std::ranges::max(running_, {}, &FoundLog::now).now.first;
    const bool has_stopped = std::ranges::any_of(
        own_, [&](const FoundLog& log) { return log.broker == known_.leader && !log.running; });
    if ((still_fit || has_stopped) && known_.leader_epoch >= epoch && (epoch >= 0 || !grows)) return leader;
    const bool all_obey = !answers_.compare_versions && std::ranges::all_of(fit, [&](BrokerId id) {
      return answers_.registered.contains(id);
    });
    if (all_obey && !grows) return leader;
    return Error(
        ErrorCode::kRefused,
        fmt::format(
            "brokers {} are running, and which of them leads partition {} is not known, so it could get "
            "two leaders",
            fmt::join(fit, ", "), number_),
        "stop all of them but one, restore again, and then start them; restoring.md in the manual says how a "
        "service answers for a stopped broker");
  }

  void add_doubts(std::vector<Error>& doubts) const {
    constexpr const char* kCheckDisks =
        "check that its disks are mounted, and that the agent beside it reads them";
    if (leader_is_outrun_) {
      doubts.emplace_back(ErrorCode::kRefused,
                          fmt::format("broker {} last led partition {}, and would again, though another "
                                      "has more records, and no epoch tells whose are the newer",
                                      known_.leader, number_),
                          "compare the ends of those logs, and move the wrong one away");
    }
    if (!own_.empty() && known_.leader >= 0 &&
        std::ranges::count(own_, known_.leader, &FoundLog::broker) == 0) {
      doubts.emplace_back(ErrorCode::kRefused,
                          fmt::format("broker {} last led partition {}, and its log was not found, so one "
                                      "that is behind may lead",
                                      known_.leader, number_),
                          kCheckDisks);
    }
    if (own_.empty()) {
      doubts.emplace_back(
          ErrorCode::kRefused,
          fmt::format("partition {} was on broker {}, and no log of it was found, so it would be empty",
                      number_, fmt::join(known_.replicas, ", ")),
          kCheckDisks);
    }
    const bool has_id = std::ranges::any_of(own_, [](const FoundLog& log) { return !log.topic_id.empty(); });
    for (const FoundLog& log : others_) {
      const bool is_stray = log.topic_id.empty() ? has_id : !layout_.topic_id.empty();
      if (!is_stray && log.now.second > 0 && log.now >= reached_) doubts.push_back(doubt_of(log));
    }
  }

  const BrokerAnswers& answers_;
  const TopicLayout& layout_;
  const std::size_t number_;
  TopicLayout::Partition known_;
  FoundLogs own_;
  FoundLogs others_;
  FoundLogs newest_;   ///< Those of `own_` that lack no record.
  FoundLogs running_;  ///< Of those.
  LogEnd reached_{-1, 0};
  std::int32_t highest_epoch_ = -1;
  bool leader_is_outrun_ = false;
};

}  // namespace

Result<std::vector<Error>> reassemble(const BrokerAnswers& answers, std::span<const TopicLayout> remembered,
                                      RecoveryPlan::Topic& topic) {
  const FoundLogs logs = find_logs(answers, topic.change.topic);
  std::vector<Error> doubts;
  if (logs.empty()) return doubts;
  const Result<std::optional<TopicLayout>> chosen = choose_layout(remembered, logs);
  if (!chosen) return chosen.error();
  if (!*chosen) {
    doubts.emplace_back(
        ErrorCode::kRefused,
        "the agent remembers no partitions that its logs are of, so they may be too few, or those of "
        "an earlier topic",
        "ask an agent that has run for longer, with --agent");
  }
  TopicLayout layout = *chosen ? **chosen : guess_layout(logs, topic.change.topic);
  if (const Result<void> settled = settle_id(logs, layout); !settled) return settled.error();
  std::size_t count = layout.partitions.size();
  for (const FoundLog& log : logs) {
    if (belongs_to(layout, log) || !*chosen) count = std::max(count, log.partition + 1);
  }
  for (std::size_t number = 0; number < count; ++number) {
    const Result<void> added = PartitionBuilder(answers, layout, number, logs).add_to(topic, doubts);
    if (!added) return added.error();
  }
  for (const FoundLog& log : logs) {
    if (log.partition >= count && (log.topic_id.empty() || layout.topic_id.empty()))
      doubts.push_back(doubt_of(log));
  }
  topic.topic_id = layout.topic_id;
  return doubts;
}

}  // namespace topicconf::plan
