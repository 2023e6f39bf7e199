// What to ask of an Admin, and what it reports back.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/cluster.h>
#include <topicconf/key.h>
#include <topicconf/policy.h>
#include <topicconf/problem.h>
#include <topicconf/result.h>
#include <topicconf/reverts.h>
#include <topicconf/settings.h>
#include <topicconf/status.h>
#include <topicconf/usage.h>

namespace topicconf {

inline constexpr std::int32_t kMaxPartitions = 100'000;
inline constexpr std::int32_t kMaxReplicas = 32'767;
/// Partitions times replication factor, of all that one write or plan adds.
inline constexpr std::int64_t kMaxNewReplicas = 2'000'000;

/// Reads `1:2,2:3`: commas part the partitions, colons their replicas.
Result<Assignment> parse_assignment(std::string_view text);

/// What would be stored for a typed value: Kafka's plain form of `7d`, `10GiB`, `unlimited` or
/// `[compact,delete]`. An Admin does this to every value that it is given.
Result<std::string> normalise_value(const KeySpec& key, std::string_view typed);

struct NewTopic {
  std::string name{};
  /// Either the two counts, or an assignment. A count of 0 is taken from the policy's defaults.
  std::int32_t partitions = 0;
  std::int32_t replication_factor = 0;
  Assignment assignment{};
  bool rack_aware = true;
  Settings config{};
  bool if_not_exists = false;  ///< Leave an existing topic as it is, rather than fail.
  bool take_defaults = true;   ///< Whether the policy's default overrides lie under `config`.
  std::vector<std::string> without_defaults{};  ///< Those of them to leave out.
  /// Whether a count that the policy has no default for is the brokers', as through the Admin API.
  bool take_broker_counts = false;
};

struct TopicEdit {
  std::string name{};
  Settings set{};
  std::vector<std::string> remove{};  ///< Beats `set`.
  /// Start from no overrides, not from the stored ones. Only this overwrites a znode that cannot be read.
  bool replace = false;
  bool remove_must_exist = false;  ///< Fail if a key in `remove` is not set.
  /// Fail, rather than merge, unless the config znode has this version; -1 for no znode.
  std::optional<std::int32_t> expected_version{};

  std::optional<std::int32_t> partitions{};  ///< The new total.
  /// For all `partitions`; the rows of existing ones are ignored. If empty, the new ones are placed.
  Assignment assignment{};
  bool rack_aware = true;

  bool config_only = false;  ///< Write the config even if the topic does not exist, as when restoring one.
  /// The overrides that damage replaced, if they are known. What the edit deletes is judged from those.
  std::optional<Settings> last_good{};
};

enum class EntryFormat {
  kAuto,    ///< What the registered brokers understand.
  kV1,      ///< For Kafka 0.9 to 3.9.
  kQuoted,  ///< For Kafka 0.8. It cannot carry an author or a reason.
};

struct WriteOptions {
  // How to write.
  bool dry_run = false;
  /// Skip a topic that does not exist or is being deleted, rather than fail an alter or a delete.
  bool if_exists = false;
  /// If an alter has nothing to change but no retained entry announces the stored config, write one.
  /// Otherwise an agent that has read every entry may still lack it, and waiting for the rollout would prove
  /// nothing.
  bool ensure_announced = false;
  /// For an alter: an agent puts the old values back after this long. It is refused unless one answers that
  /// it could. A later alter of a key to another value drops that key's revert.
  std::optional<std::chrono::milliseconds> revert_after{};
  /// How long a change that deletes data waits for the agents' figures. With zero it does not ask.
  std::chrono::milliseconds forecast_timeout = std::chrono::seconds(1);

  // What the change entries record.
  std::string author{};
  std::string reason{};  ///< At most 1,024 bytes, like `author`.
  /// It goes back to earlier overrides, so it may undo a cut. Its change entries say so.
  bool is_rollback = false;
  EntryFormat entry_format = EntryFormat::kAuto;

  // What may be written.
  /// Also write what passes Kafka's validation but may stop or harm a broker, or fail producers.
  bool force = false;
  bool allow_unknown = false;  ///< Also write new keys that are not declared.
  /// Stands in for the cluster's policy. If the cluster has one, the change entries say that it was not used.
  std::optional<Policy> policy{};
  /// If not empty, the write goes ahead whatever the policy forbids, and its change entries record this
  /// reason. It is no consent to cut a topic that is not protected.
  std::string override_policy{};
  /// Consent to make topics keep less, without which that is refused. It does not lift `protect`.
  bool allow_data_loss = false;
  /// Consent to no more than a person has seen: by topic, the `problems` of a dry run or a plan.
  std::map<std::string, std::vector<Problem>> agreed{};
  /// For a deletion: a pattern chose the topics, so their names are no consent.
  bool by_pattern = false;
};

/// What going back on a change takes, and what it cannot do.
struct UndoTerms {
  // As in WriteOptions, for an alter to the old overrides; for a temporary change, for Admin::revert_now.
  bool force = false;
  bool allow_data_loss = false;
  bool override_policy = false;
  bool cuts_protected = false;  ///< Whether going back is itself a cut of a protected topic.
  std::string limit{};          ///< For a change that deletes data: what an undo brings back, and until when.
};

struct TopicOutcome {
  enum class Action { kUnchanged, kCreated, kAltered, kMarkedForDeletion, kSkipped };

  std::string topic{};
  Action action = Action::kUnchanged;
  Settings config_before{};
  Settings config_after{};
  Assignment assignment_before{};
  Assignment assignment_after{};
  /// The bytes of an unreadable config znode that `replace` overwrote.
  std::optional<std::string> overwritten{};
  /// Consequences that the writer should hear of, such as data that will be deleted.
  std::vector<Problem> problems{};
  bool deletes_data = false;  ///< Whether it will, or may.
  /// Whether the problems rest on Kafka's built-in defaults, because the brokers' own are not known.
  bool assumed_defaults = false;

  /// Whether `deletes_data` is set only for what might happen, as under a default that is not known.
  bool may_delete_data = false;
  std::int64_t marked_czxid = 0;  ///< Of a topic that is marked for deletion, to tell it from a successor.
  std::optional<DeletionForecast> forecast{};  ///< Of a change that cuts retention, or deletes data.
  /// Of a write with `revert_after`. Its times are by this host's clock, and the server's decides.
  std::optional<Revert> revert{};
  UndoTerms undo{};
};
std::string_view to_string(TopicOutcome::Action action) noexcept;

struct WriteReport {
  bool written = false;  ///< False for a dry run, and if nothing needed to change.
  std::vector<TopicOutcome> topics{};
  std::vector<std::string> warnings{};  ///< About the cluster as a whole.
  Position position{};                  ///< An agent at or past this has read the write's change entries.
  std::vector<Problem> findings{};      ///< Of the policy, on what the write leaves.
  std::string unconfirmed{};  ///< After a recovery, which agents are not known to follow the new tree.
};

}  // namespace topicconf
