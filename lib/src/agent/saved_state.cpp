#include "agent/saved_state.h"

#include <algorithm>

#include <fmt/core.h>

#include "async/wait.h"
#include "base/logger.h"
#include "store/record.h"
#include "zk/connect.h"
#include "znodes/identity.h"

namespace topicconf::agent {
namespace {

using Table = store::CacheFile::Table;

/// How long a start waits to learn whether a new address leads to the same cluster.
constexpr std::chrono::seconds kIdentityPatience{5};

void write_layer(store::RecordWriter& record, const BrokerLayer& layer, const model::Catalogue& catalogue) {
  Settings values;
  for (const auto& [index, value] : layer.values)
    values.emplace(catalogue.key(index).name, model::to_text(catalogue.key(index), value));
  record.number(layer.known ? 1 : 0).settings(values);
}

BrokerLayer read_layer(store::RecordReader& in, const model::Catalogue& catalogue) {
  BrokerLayer layer{.known = in.number() != 0};
  for (const auto& [name, text] : in.settings()) {
    const std::optional<std::size_t> index = catalogue.find(name);
    if (!index) continue;  // A custom key that is no longer declared.
    if (const Result<model::Value> value = model::parse_value(catalogue.key(*index), text))
      layer.values.emplace(*index, *value);
  }
  return layer;
}

std::optional<Header> decode_header(std::string_view record, const model::Catalogue& catalogue) {
  store::RecordReader in(record);
  Header header{.ensemble = std::string(in.text()),
                .scope = {.broker_id = in.number(), .only_topics = std::string(in.text())}};
  header.bearings.identity = {.cluster_id = std::string(in.text()),
                              .czxid = in.number(),
                              .ctime = in.number(),
                              .assignments_czxid = in.number()};
  const Position position{.log = in.number(), .next = static_cast<std::uint32_t>(in.number())};
  if (position.log != 0) header.bearings.position = position;
  header.cluster = read_layer(in, catalogue);
  header.broker = read_layer(in, catalogue);
  if (!in.sound()) return std::nullopt;
  return header;
}

/// Servers are reordered, added and replaced, so one in common is enough.
bool looks_the_same(const Ensemble& now, const std::string& stored) {
  const Result<Ensemble> then = Ensemble::parse(stored);
  return then && then->chroot == now.chroot &&
         std::ranges::find_first_of(now.servers, then->servers) != now.servers.end();
}

Result<void> check_same_cluster(const AgentOptions& options, const Ensemble& ensemble, const Header& header,
                                const std::string& file) {
  if (looks_the_same(ensemble, header.ensemble)) return {};
  const std::unique_ptr<async::Loop> loop = async::make_event_loop();
  const std::unique_ptr<zk::Client> client =
      zk::connect(*loop, ensemble, kIdentityPatience / 2, options.credentials);
  std::optional<znodes::Sighting> found;
  if (async::run_to_end(*loop, client->wait_connected(kIdentityPatience)))
    found = async::run_to_end(*loop, znodes::look_at_tree(*client));
  const std::string origin =
      fmt::format("{} came from {}, and {}", file, header.ensemble, ensemble.to_string());
  if (!found || !found->configs.ok()) {
    return Error(ErrorCode::kUnavailable,
                 origin + " does not answer or has no tree, so it may be another cluster",
                 "correct the address, or use another state directory");
  }
  if (header.bearings.identity.is_same_cluster(found->identity)) return {};
  return Error(ErrorCode::kWrongCluster, origin + " is another cluster",
               "correct the address, use another state directory, or start afresh with --accept-cluster");
}

Result<void> read_all(const AgentOptions& options, const wire::Setup& setup, const Scope& scope,
                      SavedState& state) {
  store::CacheFile& file = *state.file;
  Result<void> read = file.read(Table::kHeader, [&](std::string_view record) {
    state.header = decode_header(record, *setup.catalogue);
    return state.header.has_value();
  });
  if (!read || !state.header) return read;

  Header& header = *state.header;
  if (Result<void> same = check_same_cluster(options, setup.ensemble, header, file.path().string()); !same)
    return same;
  read = file.read(Table::kHistory, [&](std::string_view record) {
    std::optional<HistoryEntry> entry = store::decode_history(record);
    if (entry) state.history.push_back(std::move(*entry));
    return entry.has_value();
  });
  if (!read ||
      header.scope.only_topics != scope.only_topics) {  // It would not hold every topic that is wanted.
    state.header.reset();
    return read;
  }
  if (header.scope.broker_id != scope.broker_id) header.broker = {.known = scope.broker_id < 0};
  const auto defaults = make_defaults(setup.catalogue, setup.file, header.cluster, header.broker);
  return file.read(Table::kTopics, [&](std::string_view record) {
    std::optional<model::Image> image = store::decode_image(record, defaults);
    if (image) state.topics.push_back(std::make_shared<const model::Image>(std::move(*image)));
    return image.has_value();
  });
}

}  // namespace

std::string encode(const Header& header, const model::Catalogue& catalogue) {
  const ClusterIdentity& identity = header.bearings.identity;
  const Position position = header.bearings.position.value_or(Position());
  store::RecordWriter record;
  record.text(header.ensemble).number(header.scope.broker_id).text(header.scope.only_topics);
  record.text(identity.cluster_id)
      .number(identity.czxid)
      .number(identity.ctime)
      .number(identity.assignments_czxid);
  record.number(position.log).number(position.next);
  write_layer(record, header.cluster, catalogue);
  write_layer(record, header.broker, catalogue);
  return record.finish();
}

Result<SavedState> load_state(const AgentOptions& options, const wire::Setup& setup, const Scope& scope) {
  if (options.state_dir.empty()) return SavedState();
  Result<std::unique_ptr<store::CacheFile>> file = store::CacheFile::lock(options.state_dir);
  if (!file) return file.error();
  SavedState state{.file = std::move(*file)};
  const Result<void> read = read_all(options, setup, scope, state);
  if (read) return state;

  const Error& error = read.error();
  const bool replace = error.code() == ErrorCode::kWrongCluster && options.accept_cluster;
  if (error.code() == ErrorCode::kBadData || replace) {
    Logger(options.log)
        .warn("{}; it is set aside as {}, and rebuilt", error.cause(),
              state.file->set_aside(replace ? ".replaced" : ".corrupt").string());
    return SavedState{.file = std::move(state.file)};
  }
  return error.remedy().empty()
             ? Error(error.code(), error.cause(), "move the file away, or use another state directory")
             : error;
}

}  // namespace topicconf::agent
