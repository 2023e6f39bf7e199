#include "agent/setup.h"

#include <fmt/core.h>

#include <topicconf/server_properties.h>
#include <topicconf/topic_name.h>

#include "zk/connect.h"

namespace topicconf::agent {
namespace {

Result<follow::Options> follow_options(const AgentOptions& options, const ServerProperties& server) {
  const std::chrono::milliseconds zero{};
  if (options.change_expiry <= zero || options.collect_interval <= zero || options.sweep_interval < zero ||
      options.ready_timeout < zero) {
    return Error(ErrorCode::kInvalidArgument,
                 "a time is negative, or the change expiry or collect interval is zero",
                 "give positive times; to stop collecting, turn it off");
  }
  for (const std::string& topic : options.only_topics) {
    if (const Result<void> legal = check_topic_name(topic); !legal) return legal.error();
  }
  return follow::Options{.broker_id = options.broker_id ? options.broker_id : server.broker_id,
                         .only_topics = {options.only_topics.begin(), options.only_topics.end()},
                         .sweep_interval = async::bounded(options.sweep_interval),
                         .collect = options.collect,
                         .change_expiry = async::bounded(options.change_expiry),
                         .collect_interval = async::bounded(options.collect_interval)};
}

}  // namespace

Result<Setup> make_setup(const AgentOptions& options) {
  auto catalogue = model::Catalogue::make(options.custom_keys);
  if (!catalogue) return catalogue.error();
  Result<ServerProperties> server = ServerProperties();
  if (!options.server_properties.empty())
    server = ServerProperties::read(options.server_properties, options.custom_keys);
  if (!server) return server.error();

  if (options.ensemble.empty() && server->zookeeper_connect.empty() && !options.server_properties.empty()) {
    return Error(ErrorCode::kInvalidArgument,
                 fmt::format("{} has no zookeeper.connect", options.server_properties.string()),
                 "name the ensemble (--zookeeper); a broker in KRaft mode keeps no configs in ZooKeeper");
  }
  Result<Ensemble> ensemble =
      Ensemble::parse(options.ensemble.empty() ? server->zookeeper_connect : options.ensemble);
  if (!ensemble) return ensemble.error();
  if (const Result<void> sound = zk::check_session(options.session_timeout, options.digest); !sound)
    return sound.error();

  Result<model::Layer> file = model::read_host_defaults(**catalogue, options.defaults);
  if (!file) return file.error().at("defaults");
  file->merge(*model::read_host_defaults(**catalogue, server->defaults));
  Result<follow::Options> follow = follow_options(options, *server);
  if (!follow) return follow.error();
  return Setup{std::move(*ensemble), std::move(*catalogue), std::move(*file), std::move(*follow)};
}

}  // namespace topicconf::agent
