// Reading the records of temporary changes.
#pragma once

#include <functional>
#include <set>
#include <string>

#include "async/task.h"
#include "zk/client.h"
#include "znode/reverts.h"

namespace topicconf::tree {

async::Task<Result<znode::StoredReverts>> read_reverts(
    zk::Client& client, std::function<bool(const std::string&)> is_wanted = {});

/// Keeps a copy of the records current, and reads only those that have changed. It lasts for one session.
class RevertWatch {
 public:
  /// Whether it is one of its own.
  bool on_watch(const std::string& path);
  /// If it fails, `known` is as it was.
  async::Task<Result<void>> update(zk::Client& client, znode::StoredReverts& known);

 private:
  std::set<std::string> watched_;  ///< The topics whose records have not changed since they were read.
};

}  // namespace topicconf::tree
