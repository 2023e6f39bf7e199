// Kafka's counters, and the other znodes whose loss a restore must know of, each as one number.
#pragma once

#include <array>
#include <optional>
#include <string>

#include <topicconf/recovery.h>

#include "znode/reply.h"

namespace topicconf::znode {

/// A znode whose children no agent keeps.
struct Unkept {
  const char* path;
  const char* holds;
  bool is_acl = false;
};

inline constexpr std::array<Unkept, 15> kUnkept = {{
    {"/kafka-acl/Topic", "the ACLs of topics", true},
    {"/kafka-acl/Group", "the ACLs of groups", true},
    {"/kafka-acl/Cluster", "the ACLs of the cluster", true},
    {"/kafka-acl/TransactionalId", "the ACLs of transactional ids", true},
    {"/kafka-acl/DelegationToken", "the ACLs of delegation tokens", true},
    {"/kafka-acl/User", "the ACLs of users", true},
    {"/kafka-acl-extended/prefixed/Topic", "the prefixed ACLs of topics", true},
    {"/kafka-acl-extended/prefixed/Group", "the prefixed ACLs of groups", true},
    {"/kafka-acl-extended/prefixed/TransactionalId", "the prefixed ACLs of transactional ids", true},
    {"/config/users", "the users' quotas and SCRAM credentials"},
    {"/config/clients", "the clients' quotas"},
    {"/config/ips", "the quotas of addresses"},
    {"/config/brokers", "any dynamic settings of the brokers, other than their topic defaults"},
    {"/delegation_token/tokens", "the delegation tokens"},
    {"/consumers", "the offsets of consumers that commit to ZooKeeper"},
}};

/// Of a counter, how far it has come. Of any other znode, how many children it has.
ZnodeCount to_count(const std::string& path, const Reply& znode);

}  // namespace topicconf::znode
