// The one way to write to ZooKeeper. The change entries, the fence, the policy's version, the limit on the
// change log and the ACLs are added here. A test keeps all other code from making a write request.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <topicconf/write.h>

#include "model/observation.h"
#include "tree/fence.h"
#include "znode/topic.h"
#include "znode/transaction.h"

namespace topicconf::tree {

/// What goes into the change entries.
struct Signature {
  std::string author{};
  std::string reason{};
  bool rollback = false;
  EntryFormat format = EntryFormat::kAuto;
  bool by_hand = false;  ///< Then it may collect entries to make room. An agent leaves that to its collector.
};

enum class Run { kForReal, kRehearsal };

inline Run run_of(bool dry_run) { return dry_run ? Run::kRehearsal : Run::kForReal; }

/// A transaction that is complete. It can be sent again after a lost reply: two copies cannot both pass.
class Multi {
 public:
  static async::Task<Result<Multi>> fenced(zk::Client& client, const znode::Transaction& transaction,
                                           const znode::Fence& fence, const Signature& signature, Run run);
  /// For upkeep: the roster, expired entries and a Broker's own znodes. It refuses to write a config, an
  /// entry, a deletion marker or the policy.
  static async::Task<Result<Multi>> unfenced(zk::Client& client, const znode::Transaction& transaction);

  [[nodiscard]] async::Future<zk::Reply> send() const;
  [[nodiscard]] Result<void> outcome(const zk::Reply& reply) const;
  /// Asks the server whether this client may send it, and changes nothing.
  [[nodiscard]] async::Task<Result<void>> rehearse() const;
  /// Its entries carry this; empty if it has none that can.
  [[nodiscard]] const std::string& write_id() const { return write_id_; }
  /// What its writer should hear of.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  Multi(zk::Client& client, const znode::Transaction& transaction);
  Result<void> add_entries(const znode::Transaction& transaction, const znode::Fence& fence,
                           const Signature& signature);
  /// Adds the ACLs, and checks the size. `acls` are those that have been read already.
  async::Task<Result<void>> finish(std::map<std::string, zk::Reply> acls, std::size_t topics);

  zk::Client* client_;
  std::vector<zk::Request> steps_;
  std::string write_id_;
  std::map<std::size_t, std::string> short_entries_;  ///< By step.
  std::vector<std::string> warnings_;
};

// Each sends once. If a znode was not as expected, the error is kConflict; after a lost reply, kUnavailable.
async::Task<Result<void>> commit(zk::Client& client, const znode::Transaction& transaction,
                                 const znode::Fence& fence, const Signature& signature,
                                 Run run = Run::kForReal);
async::Task<Result<void>> commit_upkeep(zk::Client& client, const znode::Transaction& transaction,
                                        Run run = Run::kForReal);
struct NewZnode {
  std::string path;
  std::optional<std::string> data;
  zk::Acl acl;
};
/// For the znodes of a new tree and its chroot, whose paths are the server's own.
async::Task<Result<void>> commit_tree(zk::Client& client, const std::vector<NewZnode>& znodes, Run run);

/// For one of those that has no children.
async::Task<Result<void>> remove_from_tree(zk::Client& client, const std::string& path);

/// No multi can hold this.
async::Task<Result<void>> commit_acl(zk::Client& client, const std::string& path, const zk::Acl& acl);

}  // namespace topicconf::tree
