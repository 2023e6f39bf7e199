// Whether a change may make a topic keep less. Every writer gets its answer here.
#pragma once

#include <string>
#include <vector>

#include <topicconf/policy.h>

#include "judge/effects.h"

namespace topicconf::judge {

/// The code of the warning that the revert of a temporary change will itself delete data.
inline constexpr const char* kRevertDeletes = "revert-deletes-data";

/// How far whoever asks for a change has agreed that it keeps less.
enum class Consent {
  kNone,
  /// As by a client's request to a broker, or by naming the topic to delete. `data-loss: error` wants more.
  kImplied,
  kGiven,
};

/// Whether a change returns to overrides that the topic had.
enum class GoingBack {
  kNo,
  kByHand,
  kUnattended,  ///< A revert. Nobody reads its warnings, so doubt takes consent too.
};

/// Whether `change` comes from the overrides that a cut would have left, so that going back is an undo.
bool reverses_cut(const KnownBrokers& brokers, const TopicOutcome& change);

/// Those of its problems that take consent. Giving a state topic the overrides that it needs is no loss.
std::vector<Problem> find_losses(const Policy& policy, const TopicOutcome& change);
/// The same, without those that only undo a cut.
std::vector<Problem> find_losses(const KnownBrokers& brokers, const Policy& policy,
                                 const TopicOutcome& change, GoingBack going_back);

/// Why `change` must not have these losses; nothing if it may. While the policy cannot be read, any topic may
/// be protected.
std::optional<Problem> judge_losses(const Result<Policy>& policy, const TopicOutcome& change,
                                    const std::vector<Problem>& losses, Consent consent);

/// Whether the step between two effective configs keeps less. Nothing if that rests on unknown defaults.
std::optional<bool> keeps_less(const TopicSnapshot& before, const TopicSnapshot& after);

/// Whether each loss of `change` is among `seen`.
bool has_only_losses(const TopicOutcome& change, const std::vector<Problem>& seen);
/// Whether `options` allow all that `change` deletes, or have agreed to it.
bool has_consent(const WriteOptions& options, const TopicOutcome& change);

}  // namespace topicconf::judge
