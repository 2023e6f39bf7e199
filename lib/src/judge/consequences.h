// What a legal change will do that its author may not expect.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/kafka_release.h>
#include <topicconf/keys.h>
#include <topicconf/problem.h>
#include <topicconf/snapshot.h>

namespace topicconf::judge {

/// Those whose values decide what a broker deletes.
inline constexpr std::array kDeletingKeys = {keys::kRetentionTime.name,    keys::kRetentionBytes.name,
                                             keys::kMinCompactionLag.name, keys::kDeleteRetentionTime.name,
                                             keys::kCleanupPolicy.name,    keys::kUncleanLeaderElection.name};

/// Compares effective configs. For a new topic, `before` does not exist. `replicas` is 0 if unknown.
std::vector<Problem> find_consequences(const TopicSnapshot& before, const TopicSnapshot& after,
                                       std::size_t replicas);
/// For overwriting a bad config. Running brokers still hold the last good one, which nobody can read, so
/// whatever `after` lets them delete may be news.
std::vector<Problem> find_repair_consequences(const TopicSnapshot& after);

/// What a min.insync.replicas above the replication factor does, which changed in Kafka 3.7.
std::string say_too_few_replicas(const std::optional<ClusterReleases>& releases);

struct Forecast {
  std::vector<Problem> consequences;
  /// Whether they may rest on a built-in default, which the brokers may have set otherwise.
  bool rests_on_defaults = false;
};

// The codes of those consequences that other code acts on.
/// It deletes data only if a default that is not known makes it so.
inline constexpr const char* kMayDeleteData = "may-delete-data";
inline constexpr const char* kRetentionCut = "retention-cut";
inline constexpr const char* kCleanupPolicyChange = "cleanup-policy";
inline constexpr const char* kCompactionBegins = "compaction-begins";
inline constexpr const char* kUnknownConfig = "unknown-config";
inline constexpr const char* kUncleanElection = "unclean-election";
inline constexpr const char* kVendorKey = "vendor-key";
inline constexpr const char* kTooFewReplicas = "min-insync-replicas";

/// The consequences of a change, or those of a repair if `before` is invalid or was not what the brokers
/// read.
Forecast forecast(const TopicSnapshot& before, bool was_in_force, const TopicSnapshot& after,
                  std::size_t replicas);

}  // namespace topicconf::judge
