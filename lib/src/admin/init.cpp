#include "admin/init.h"

#include <map>
#include <set>

#include "wire/paths.h"
#include "znodes/create.h"

namespace topicconf::admin {

async::Task<Result<std::vector<std::string>>> init_tree(zk::Client& client, bool dry_run) {
  std::set<std::string> wanted;  // Sorted, so parents come first.
  for (const char* leaf : {wire::kConfigTopics, wire::kConfigBrokers, wire::kChanges, wire::kBrokerIds,
                           wire::kBrokerTopics, wire::kDeleteTopics}) {
    for (std::string path = client.full_path(leaf); wanted.insert(path).second;)
      path = std::string(zk::parent_of(path));
  }

  std::ignore = client.send(zk::sync());
  std::map<std::string, zk::Reply, std::less<>> acls;
  std::vector<std::string> missing;
  std::vector<zk::Request> steps;
  for (const std::string& path : wanted) {
    zk::Reply& acl = acls[path];
    acl = co_await client.send_unrooted(zk::get_acl(path));
    if (!acl.answered()) co_return client.unreachable();
    if (!acl.missing()) continue;

    const std::string parent(zk::parent_of(path));
    acl = acls[parent];
    if (!acl.ok() || znodes::is_masked(acl.acl)) co_return zk::denied("create and admin", parent);
    missing.push_back(path);
    steps.push_back(zk::create(path, std::nullopt, acl.acl));
  }
  if (dry_run || steps.empty()) co_return missing;

  const zk::Reply made = co_await client.send_unrooted(zk::multi(steps));
  if (made.status == zk::Status::kNoAuth)
    co_return zk::denied("create", zk::parent_of(steps.at(made.failed_step).path));
  if (!made.ok()) co_return znodes::failure(client, made, "create", "/");
  co_return missing;
}

}  // namespace topicconf::admin
