// The znodes that we share with Kafka, relative to the chroot.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace topicconf::znode {

inline constexpr const char* kConfigTopics = "/config/topics";
inline constexpr const char* kConfigBrokers = "/config/brokers";
inline constexpr const char* kChanges = "/config/changes";
inline constexpr const char* kBrokerTopics = "/brokers/topics";
inline constexpr const char* kBrokerIds = "/brokers/ids";
inline constexpr const char* kDeleteTopics = "/admin/delete_topics";
inline constexpr const char* kReassignPartitions = "/admin/reassign_partitions";
inline constexpr const char* kClusterId = "/cluster/id";
inline constexpr const char* kController = "/controller";
inline constexpr const char* kControllerEpoch = "/controller_epoch";
inline constexpr const char* kProducerIds = "/latest_producer_id_block";
inline constexpr const char* kBrokerSequence = "/brokers/seqid";
inline constexpr const char* kMigration = "/migration";
/// Our own znodes. A stray child of /config would stop Kafka's brokers.
inline constexpr const char* kOwnRoot = "/topicconf";

inline constexpr const char* kGuards = "/topicconf/guards";
inline constexpr const char* kOutputs = "/topicconf/outputs";
inline constexpr const char* kSummary = "/topicconf/summary";
inline constexpr const char* kCluster = "/topicconf/cluster";
inline constexpr const char* kBrokerRecords = "/topicconf/brokers";
inline constexpr const char* kPolicy = "/topicconf/policy";
inline constexpr const char* kPolicyAuthor = "/topicconf/policy-author";
inline constexpr const char* kRestored = "/topicconf/restored";
inline constexpr const char* kAcceptedCuts = "/topicconf/accepted";
inline constexpr const char* kQuestions = "/topicconf/questions";
inline constexpr const char* kAnswers = "/topicconf/answers";
inline constexpr const char* kReverts = "/topicconf/reverts";
/// The child of /config/brokers that holds the whole cluster's defaults.
inline constexpr const char* kDefaultEntity = "<default>";
inline constexpr std::string_view kEntryPrefix = "config_change_";
inline constexpr std::chrono::minutes kChangeExpiry{10};
/// How long Kafka's own brokers keep a change entry. It is not configurable there.
inline constexpr std::chrono::minutes kKafkaChangeExpiry{15};
// Limits on the children of /config/changes.
inline constexpr std::int64_t kBacklogWarning = 1'000;
inline constexpr std::int64_t kBulkBacklogLimit = 20'000;
inline constexpr std::int64_t kSingleBacklogLimit = 30'000;

std::string_view parent_of(std::string_view path);
/// Its last part.
std::string name_of(std::string_view path);
std::string child_path(std::string_view parent, std::string_view name);
std::string config_path(std::string_view topic);
std::string assignment_path(std::string_view topic);
std::string state_path(std::string_view topic, std::size_t partition);
std::string entry_path(std::uint32_t number);

/// The number of a change entry; nothing for any other child. The negative suffixes of a counter that has
/// run out come after all the others.
std::optional<std::uint32_t> entry_number(std::string_view name);

/// The data of /topicconf, and of the parents below it.
inline constexpr const char* kOwnRootData = R"({"version":1})";

}  // namespace topicconf::znode
