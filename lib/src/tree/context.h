// What every reading of the state, and every write, works with.
#pragma once

#include <string>
#include <vector>

#include <topicconf/usage.h>

#include "files/setup.h"
#include "zk/client.h"

namespace topicconf::tree {

enum class NewTreeAcl {
  kInherited,
  kKafkas,      ///< The brokers have zookeeper.set.acl=true.
  kImpossible,  ///< They have, but this client has no identity to give the rights to.
};

struct Context {
  zk::Client& client;
  const files::Setup& setup;
  async::Duration timeout;
  znode::Site site = client.site();
  NewTreeAcl new_tree_acl = NewTreeAcl::kInherited;
  NewTreeAcl closed_tree_acl = NewTreeAcl::kImpossible;  ///< For one that is known to have had an ACL.
  UsageRelay usage_relay{};
};

}  // namespace topicconf::tree
