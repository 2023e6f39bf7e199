// Judges a host's request as the command would: by a dry run of the same write.
#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include <topicconf/admin.h>
#include <topicconf/agent.h>

namespace topicconf::c {

/// Any thread may call it. Its session opens at the first dry run.
class Validator {
 public:
  explicit Validator(const AgentOptions& agent);

  void set_defaults(const Settings& defaults, const std::optional<BrokerTraits>& traits);
  /// `write` must not write. The ensemble must still hold the tree that `agent` follows.
  Result<WriteReport> run(const Agent& agent, const std::function<Result<WriteReport>(Admin&)>& write);

 private:
  /// Those for a new session, if the present one will not do.
  std::optional<AdminOptions> options_if_outdated(const Agent& agent);

  std::mutex options_mutex_;
  AdminOptions options_;
  bool outdated_ = false;
  std::timed_mutex admin_mutex_;
  std::optional<Admin> admin_;
};

}  // namespace topicconf::c
