// What is wrong with a tree, and the repairs that have one right answer. See Admin::examine.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <topicconf/cluster.h>
#include <topicconf/problem.h>
#include <topicconf/result.h>
#include <topicconf/roster.h>
#include <topicconf/settings.h>

namespace topicconf {

/// One znode's step. It is taken only while the znode holds `before`.
struct ZnodeEdit {
  std::string path{};                   ///< Below the chroot.
  std::optional<std::string> before{};  ///< Absent where the znode is.
  std::optional<std::string> after{};
  /// If these are set, it changes only the ACL. A grant is written as `world:anyone:cdrwa`.
  std::vector<std::string> acl_before{};
  std::vector<std::string> acl_after{};
  std::int64_t czxid = 0;  ///< Of a config, which must not have been re-created. 0 if it is not known.
  /// Of a damaged config: the overrides that the damage replaced, if they are known. No backup holds them.
  std::optional<Settings> last_good{};

  bool operator==(const ZnodeEdit&) const = default;
};

/// Saved before a repair, it is also the backup.
struct Repairs {
  ClusterIdentity cluster{};
  std::vector<ZnodeEdit> edits{};

  /// An error names `origin` and the line.
  static Result<Repairs> from_json(std::string_view text, std::string_view origin);
  [[nodiscard]] std::string to_json() const;
};

/// Records that are being lost, or are about to be, with no change at all.
struct LossesUnderWay {
  std::vector<Problem> problems{};  ///< The worst first. The subject of each is a topic, or a broker's file.
  // As in Examination.
  std::vector<std::string> unchecked{};
  std::vector<std::string> notes{};
};

struct Examination {
  /// The subject of its problem is a znode, as the server knows it, a topic or a file. docs/doctor.md lists
  /// the codes.
  struct Case {
    Problem problem;
    std::optional<ZnodeEdit> repair{};
    std::vector<Problem> side_effects{};  ///< What the repair lets the brokers delete.
  };

  std::vector<Case> cases{};  ///< The worst first.
  Repairs repairs{};
  /// Topics whose config znode is damaged, blank or missing. An agent may know what it held.
  std::vector<std::string> without_config{};
  std::optional<Roster> roster{};        ///< Not read for a preflight.
  std::vector<std::string> unchecked{};  ///< What could not be looked at, and why.
  std::vector<std::string> notes{};  ///< What is no fault, but limits the policy, the agents or this check.
};

/// What an agent has kept of a topic that it holds to be invalid.
struct LastGood {
  Settings overrides{};
  bool certain = false;  ///< As TopicReport::restorable. Only then is it offered as a repair.
};

struct ExamineOptions {
  bool kraft = false;  ///< Also find what will break after a migration to KRaft and Kafka 4.
  /// Find only what would stop the start of the broker in AdminOptions, or drop the overrides of its topics.
  bool preflight = false;
  std::map<std::string, LastGood> last_good{};  ///< By topic.
  bool allow_data_loss = false;  ///< As in WriteOptions. Without it, no repair that keeps less is offered.
  bool require_guards = false;   ///< Makes a problem of a Kafka broker that is not guarded in full.
};

}  // namespace topicconf
