#include "c/validator.h"

namespace topicconf::c {

Validator::Validator(const AgentOptions& agent)
    : options_{.ensemble = agent.ensemble,
               .broker_id = agent.broker_id,
               .defaults = agent.defaults,
               .custom_keys = agent.custom_keys,
               .credentials = agent.credentials,
               .kafka_version = agent.kafka_version,
               .traits = agent.traits} {}

void Validator::set_defaults(const Settings& defaults, const std::optional<BrokerTraits>& traits) {
  const std::lock_guard lock(mutex_);
  options_.defaults = defaults;
  options_.traits = traits;
  admin_.reset();
}

Result<WriteReport> Validator::run(const Agent& agent,
                                   const std::function<Result<WriteReport>(Admin&)>& write) {
  const std::lock_guard lock(mutex_);
  if (!admin_ || !agent.in_sync()) {
    admin_.reset();
    options_.expected_cluster = agent.status().cluster;
    Result<Admin> admin = Admin::connect(options_);
    if (!admin) return admin.error();
    admin_.emplace(std::move(*admin));
  }
  return write(*admin_);
}

}  // namespace topicconf::c
