// Another client of the same znodes, which writes what it likes: Kafka, an operator, or a careless script.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <topicconf/settings.h>

#include "zk/client.h"

namespace topicconf::testing {

zk::Acl open_acl();
/// The ACL entry of `kDigest`, with every right.
zk::Grant owner_grant();
inline constexpr const char* kDigest = "owner:secret";

// Written by hand, so that the tests do not depend on our encoders.
std::string config_json(const Settings& settings);
std::string v2_entry(const std::string& entity_path);

/// Every call blocks. All but `send` throw if the server refuses.
class Tree {
 public:
  using Send = std::function<std::vector<zk::Reply>(const std::vector<zk::Request>&)>;

  explicit Tree(Send send) : send_(std::move(send)) {}
  /// On a real server. `ensemble` may have a chroot, which `init` creates.
  explicit Tree(const std::string& ensemble, const std::string& digest = kDigest);

  zk::Reply send(const zk::Request& request) { return send_({request}).front(); }
  zk::Reply apply(const zk::Request& request);
  /// Pipelined.
  void apply_all(const std::vector<zk::Request>& requests);

  /// Sets or creates, with any missing parents.
  void put(const std::string& path, const std::optional<std::string>& data = std::nullopt);
  /// With all that is below it.
  void erase(const std::string& path);
  std::string get(const std::string& path) { return apply(zk::get(path)).data; }
  bool exists(const std::string& path) { return send(zk::stat(path)).ok(); }
  std::vector<std::string> children(const std::string& path);
  /// Every path with its version and data, to show that nothing was written.
  std::string dump(const std::string& path = "/");

  void init();
  /// As Kafka does it: the config, then the assignment, and no entry.
  void create_topic(const std::string& name, const Settings& config = {});
  void delete_topic(const std::string& name);
  /// With no entry.
  void put_config(const std::string& topic, const Settings& config) {
    put("/config/topics/" + topic, config_json(config));
  }
  /// The config, then an entry. Returns the entry's path.
  std::string alter(const std::string& topic, const Settings& config);
  std::string add_entry(const std::optional<std::string>& data);
  void add_broker(int id, int format = 5, const std::string& rack = "");

 private:
  Send send_;
};

}  // namespace topicconf::testing
