// What one client asks of every agent, and what they answer. A question is data: the names in it
// are checked as it is decoded.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/history.h>
#include <topicconf/recovery.h>
#include <topicconf/result.h>
#include <topicconf/usage.h>

#include "base/fields.h"
#include "model/replicas.h"
#include "model/trash.h"

namespace topicconf::znode {

struct Question {
  /// What the logs hold: the segments of `topics`, or with none the sizes of all.
  static constexpr const char* kUsage = "usage";
  /// Whether the agent could carry out a revert of `topics`.
  static constexpr const char* kCanRevert = "can-revert";

  /// Which replicas of `topics`, or with none of all, the broker holds.
  static constexpr const char* kReplicas = "replicas";
  static constexpr const char* kHistory = "history";
  /// What a guard's trash holds of `topics`, or with none of all, once it has carried out `orders`.
  static constexpr const char* kTrash = "trash";
  /// Only those orders, from one guard to the others, which give no answer.
  static constexpr const char* kTrashNews = "trash-news";
  /// What the agent remembers of `topics`, or with none of all.
  static constexpr const char* kMemory = "memory";
  static constexpr std::size_t kMostEntries = 10'001;

  std::string kind{};
  std::vector<std::string> topics{};
  HistoryQuery history{};
  std::vector<model::TrashOrder> orders{};
  std::string agent{};  ///< If it is set, no other answers.
  /// A memory is told in this many parts, each with some of the topics. With none, it is told without topics.
  std::size_t parts = 0;
  std::size_t part = 0;
  bool in_depth = false;  ///< As in UsageQuery.
};

std::string encode_question(Question question);
std::optional<Question> decode_question(std::string_view data);

// Each decoder below gives the agent's refusal as its error.
std::string encode_refusal(const std::string& cause);

/// Also the body of /v1/usage.
std::string encode_usage(const BrokerUsage& usage);
Result<BrokerUsage> decode_usage(std::string_view data);
void usage_fields(json::Fields& f, BrokerUsage& usage);
void directory_fields(json::Fields& f, LogDirectory& directory);
void group_fields(json::Fields& f, GroupProgress& progress);

std::string encode_replicas(const model::HeldReplicas& held);
Result<model::HeldReplicas> decode_replicas(std::string_view data);

std::string encode_trash(const model::BrokerTrash& trash);
Result<model::BrokerTrash> decode_trash(std::string_view data);

struct HistoryAnswer {
  std::vector<HistoryEntry> entries{};
  bool in_sync = false;
  std::uint64_t dropped = 0;
};

std::string encode_entries(const HistoryAnswer& answer);
Result<HistoryAnswer> decode_entries(std::string_view data);

struct MemoryAnswer {
  Recovery memory{};
  std::size_t weight = 0;                 ///< How many topics and partitions the whole has.
  std::chrono::milliseconds stale_for{};  ///< By the agent's own clock, so that two can be compared.
};

std::string encode_memory(const MemoryAnswer& answer);
Result<MemoryAnswer> decode_memory(std::string_view data);

struct RevertOffer {
  std::string obstacle{};  ///< Empty if the agent could.
  std::optional<std::chrono::milliseconds> retention_check{};
};

std::string encode_offer(const RevertOffer& offer);
Result<RevertOffer> decode_offer(std::string_view data);

}  // namespace topicconf::znode
